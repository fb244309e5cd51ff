//! The values that a function's source suggests: its constants, patterns and documented examples.

use std::sync::Arc;

use itertools::Itertools;
use regex_syntax::hir::Hir;

use crate::model::*;
use crate::program::{Part, walk};

const MAX_HELPERS: usize = 12;
/// Of each sort.
const MAX_VALUES: usize = 200;
const MAX_WORD: usize = 64;

#[derive(Default)]
pub struct Pool {
    pub numbers: Vec<Num>,
    pub words: Vec<String>,
    pub characters: Vec<char>,
    /// Texts that comments show the function being called with.
    pub examples: Vec<String>,
    pub patterns: Vec<Hir>,
    /// Constants of other sorts, such as dates.
    pub others: Vec<Value>,
}

impl Pool {
    pub fn of(function: &Arc<Program>, library: &dyn Library) -> Self {
        let (mut pool, mut programs, mut next) = (Self::default(), vec![function.clone()], 0);
        while let Some(program) = programs.get(next).cloned() {
            next += 1;
            let messages = walk(&program.body).filter_map(|part| match part {
                Part::Stmt(Stmt { kind: StmtKind::Raise { .. }, span }) => Some(*span),
                _ => None,
            });
            let messages = messages.collect_vec();
            for part in walk(&program.body) {
                let Part::Node(node) = part else { continue };
                match &node.kind {
                    _ if messages.iter().any(|it| it.contains(node.span)) => {}
                    NodeKind::Const(value) => pool.add(value),
                    NodeKind::Apply(Op::Matches(pattern), _) => {
                        pool.patterns.push(pattern.hir().clone())
                    }
                    NodeKind::Outside(name, _) => pool.add_definition(&program.text, name),
                    NodeKind::Call(call) if programs.len() <= MAX_HELPERS => {
                        let callee = library
                            .function(call)
                            .filter(|new| !programs.iter().any(|it| it.is(new)));
                        programs.extend(callee);
                    }
                    _ => {}
                }
            }
            program.params.iter().flat_map(|it| &it.default).for_each(|it| pool.add(it));
        }
        pool.add_examples(function);
        pool.numbers = pool.numbers.into_iter().unique().take(MAX_VALUES).collect();
        pool.words = pool.words.into_iter().unique().take(MAX_VALUES).collect();
        pool.characters = pool.characters.into_iter().unique().take(MAX_VALUES).collect();
        pool
    }

    /// The constants that bound the inputs and classes of a spec.
    pub fn add_limits(&mut self, spec: &Subject) {
        let classes = spec.partitions.iter().flat_map(|it| &it.classes).map(|it| it.test.clone());
        let rules = spec.tables.iter().flat_map(|it| &it.rules).map(Rule::test);
        for test in classes.chain(rules).chain([spec.domain()]) {
            for part in test.parts() {
                part.value().into_iter().for_each(|it| self.add(it));
                if let Some((Op::Matches(pattern), _)) = part.operation() {
                    self.patterns.push(pattern.hir().clone());
                }
            }
        }
    }

    fn add(&mut self, value: &Value) {
        match value {
            Value::Text(text) => self.add_text(text),
            Value::Char(character) => self.characters.push(*character),
            Value::Time(..) => self.others.push(value.clone()),
            Value::List(_, items) | Value::Record(_, items) => {
                items.iter().take(MAX_VALUES).for_each(|it| self.add(it))
            }
            Value::Map(entries) => entries
                .iter()
                .take(MAX_VALUES)
                .flat_map(|(k, v)| [k, v])
                .for_each(|it| self.add(it)),
            Value::Range { start, stop, .. } => self.numbers.extend([*start, *stop].map(Num::from)),
            _ => self.numbers.extend(value.as_num()),
        }
    }

    fn add_text(&mut self, text: &str) {
        let looks_like_a_pattern = text.contains(['\\', '[', '|', '^']) && text.len() > 2;
        let pattern = looks_like_a_pattern
            .then(|| regex_syntax::parse(&text.replace(r"\Z", "")).ok())
            .flatten();
        self.patterns.extend(pattern);
        if text.len() <= MAX_WORD && !text.is_empty() {
            self.words.push(text.to_owned());
            self.numbers
                .extend(Num::parse(text).filter(|_| text.bytes().all(|it| it.is_ascii_digit())));
        }
        self.characters.extend(text.chars().take(MAX_WORD));
    }

    /// The texts in what defines a variable that is no constant, such as a compiled pattern.
    fn add_definition(&mut self, file: &str, name: &str) {
        let defines = |line: &&str| {
            line.split_once('=').is_some_and(|it| it.0.split([' ', ':']).contains(&name))
        };
        let mut lines = file.lines().skip_while(|it| !defines(it));
        let first = lines.next();
        let rest = lines.take_while(|it| it.starts_with([' ', '\t'])).take(20);
        let texts = first.into_iter().chain(rest).flat_map(quoted).collect_vec();
        self.add_text(&texts.concat());
        texts.iter().for_each(|it| self.add_text(it));
    }

    fn add_examples(&mut self, function: &Program) {
        let call = format!("{}(", function.short_name());
        let is_comment =
            |line: &str| [">>>", "//", "*", "#"].iter().any(|it| line.trim_start().starts_with(it));
        let own = function
            .span
            .of(&function.text)
            .lines()
            .filter(|it| it.contains(">>>") || it.contains("``"));
        let calls = function.text.lines().filter(|it| is_comment(it) && it.contains(&call));
        // What a sibling is shown to take is often what this one takes.
        let siblings = function.text.lines().filter(|it| it.contains(">>>")).take(8);
        for line in calls.chain(own).chain(siblings).take(40) {
            let texts = quoted(line).filter(|it| it.len() <= MAX_WORD && !it.contains('\\'));
            self.examples.extend(texts.map(String::from));
        }
        self.examples = self.examples.drain(..).unique().collect();
    }
}

/// What stands between quotes on a line.
fn quoted(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let open = line.find(['"', '\''])?;
        let (text, rest) = line[open + 1..].split_once(&line[open..=open])?;
        line = rest;
        Some(text)
    })
}
