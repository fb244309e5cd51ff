//! A file, its specs and their statements.

use super::{Parser, Within};
use crate::model::Span;
use crate::model::cause_effect::TieKind;
use crate::model::choices::Criterion;
use crate::specs::TokenKind;
use crate::specs::fence::ast::*;
use crate::specs::fence::lexer::{self, Kind};
use crate::specs::fence::problems::excerpt;

/// Words that are kept for statements that the language does not have yet.
pub const PLANNED: &[&str] = &["accept"];

impl Parser<'_> {
    pub(super) fn file(&mut self) -> Vec<Spec> {
        let mut specs: Vec<Spec> = Vec::new();
        while self.at < self.limit {
            self.begin(Within::Statement);
            match self.peek() {
                word if word == "spec" || word == "machine" || self.starts_flow(self.at) => {
                    specs.push(self.spec());
                    continue;
                }
                _ => {
                    // A brace too many may have cut these lines off from their spec.
                    specs.last_mut().into_iter().for_each(|spec| spec.lacks_constraint = true);
                    let found = self.here().of(self.text);
                    let message = format!("Expected `spec NAME {{`, but found {}", excerpt(found));
                    self.problems.unknown::<()>(
                        (found, self.here()),
                        &message,
                        ["spec", "machine"],
                        "",
                    );
                    self.bump();
                }
            }
            while self.at < self.limit && !self.is_at_spec() {
                self.bump();
            }
        }
        specs
    }

    pub(super) fn is_at_spec(&self) -> bool {
        self.token(self.at).starts_line && self.starts_spec(self.at)
    }

    fn unsupported(&mut self) {
        let keyword = self.mark(TokenKind::Keyword);
        let message = format!("`{}` is not supported yet", keyword.of(self.text));
        self.problems.report::<()>(keyword, message);
    }

    fn spec(&mut self) -> Spec {
        let keyword = self.operator();
        let mut spec = Spec {
            name: Word { name: "spec".into(), span: keyword, quoted: false },
            span: keyword,
            binding: None,
            inputs: Vec::new(),
            lets: Vec::new(),
            requires: Vec::new(),
            ensures: Vec::new(),
            partitions: Vec::new(),
            tables: Vec::new(),
            combines: Vec::new(),
            machine: None,
            weights: Vec::new(),
            ties: Vec::new(),
            masks: Vec::new(),
            incomplete: false,
            lacks_constraint: false,
        };
        let opened = self.spec_head(&mut spec).is_some() || self.skip_to_block();
        let head = keyword.of(self.text);
        if head != "spec" {
            self.machine(&mut spec, head);
        }
        while self.at < self.limit && self.spelling(self.at) != "}" && !self.is_at_spec() {
            self.begin(Within::Statement);
            if !self.eat(";") && self.statement(&mut spec).is_none() {
                self.recover();
            }
        }
        if opened || self.spelling(self.at) == "}" {
            self.close(keyword.to(spec.name.span), head);
        }
        spec.span = self.since(keyword);
        spec
    }

    fn spec_head(&mut self, spec: &mut Spec) -> Option<()> {
        if self.kind() == Kind::End {
            return self.expected("the name of the spec");
        }
        spec.name = self.label("the name of the spec")?;
        if self.eat_operator(&["for"]) {
            spec.binding = Some(self.binding(&spec.name)?);
        }
        self.open("to open the spec")
    }

    pub(super) fn open(&mut self, purpose: &str) -> Option<()> {
        if self.eat_operator(&["{"]) { Some(()) } else { self.expect("{", purpose) }
    }

    /// After a fault in the first line of a block, moves into the block if that line opens one.
    pub(super) fn skip_to_block(&mut self) -> bool {
        while !self.token(self.at).starts_line && self.spelling(self.at) != "}" {
            if self.bump().of(self.text) == "{" {
                return true;
            }
        }
        false
    }

    fn binding(&mut self, spec: &Word) -> Option<Binding> {
        if self.kind() != Kind::Text {
            return self.expected("a file in quotes, as in `for \"shop.py\"::price`");
        }
        let start = self.bump();
        let file = lexer::unquote(start.of(self.text));
        let mut parts: Vec<String> = file.split("::").map(str::to_owned).collect();
        let file = parts.remove(0);
        while self.eat("::") || (!parts.is_empty() && self.eat(".")) {
            let part = self.word("the name of a function")?;
            self.marks.push((part.span, TokenKind::Function));
            parts.push(part.name.to_string());
        }
        let function = if parts.is_empty() { spec.name.to_string() } else { parts.join(".") };
        Some(Binding { file, function, implied: parts.is_empty(), span: self.since(start) })
    }

    pub(super) fn statement(&mut self, spec: &mut Spec) -> Option<()> {
        match self.peek() {
            "input" | "environment" => self.input(spec),
            "let" => self.definition(spec),
            "require" => {
                self.operator();
                let test = self.expression().filter(|_| self.finish().is_some());
                spec.lacks_constraint |= test.is_none();
                spec.requires.push(test?);
                Some(())
            }
            "ensure" => {
                self.operator();
                spec.ensures.push(self.expression().filter(|_| self.finish().is_some())?);
                Some(())
            }
            "partition" => {
                spec.partitions.push(self.partition(None)?);
                Some(())
            }
            "table" => {
                spec.tables.push(self.table()?);
                Some(())
            }
            "combine" if self.spelling(self.at + 1) == "weight" => {
                let weights = self.weights();
                spec.incomplete |= weights.is_none();
                spec.weights.extend(weights?);
                Some(())
            }
            "combine" => {
                let combine = self.combine();
                spec.incomplete |= combine.is_none();
                spec.combines.push(combine?);
                Some(())
            }
            "cause" => self.vertex(spec, LetKind::Cause),
            "effect" => self.vertex(spec, LetKind::Effect),
            "exclusive" => self.tie(spec, TieKind::Exclusive),
            "inclusive" | "at_least_one" => self.tie(spec, TieKind::Inclusive),
            "one_of" => self.tie(spec, TieKind::OneOf),
            _ if self.spelling(self.at + 1) == "requires" => self.tie(spec, TieKind::Requires),
            _ if self.spelling(self.at + 1) == "masks" => self.masks(spec),
            _ => self.other_statement(spec),
        }
    }

    /// `combine pairwise`, or `combine strength 3 of a, b, c`
    fn combine(&mut self) -> Option<Combine> {
        let keyword = self.operator();
        let criterion = match self.peek_in_line() {
            "each" => Criterion::Strength(1),
            "pairwise" => Criterion::Strength(2),
            "base" => Criterion::Base,
            "all" => Criterion::All,
            "strength" => {
                self.operator();
                let strength = self.here().of(self.text).parse().ok().filter(|it| *it > 0);
                Criterion::Strength(strength.or_else(|| self.expected("a strength from 1"))?)
            }
            _ => {
                return self
                    .expected("`each`, `base`, `pairwise`, `strength N`, `all` or `weight N`");
            }
        };
        if self.kind() == Kind::Word {
            self.operator()
        } else {
            self.bump()
        };
        let mut inputs = Vec::new();
        while self.eat_operator(&[if inputs.is_empty() { "of" } else { "," }]) {
            inputs.push(self.word("the name of an input")?);
        }
        let span = self.since(keyword);
        self.finish().map(|()| Combine { criterion, inputs, span })
    }

    /// `combine weight 10 of paper == a4, several`
    fn weights(&mut self) -> Option<Vec<(Node, u32)>> {
        self.operator();
        self.operator();
        let weight = self.here().of(self.text).parse().ok().filter(|it| *it > 0);
        let weight = weight.or_else(|| self.expected("a weight from 1"))?;
        self.bump();
        let mut weights = Vec::new();
        while self.eat_operator(&[if weights.is_empty() { "of" } else { "," }]) {
            weights.push((self.expression()?, weight));
        }
        if weights.is_empty() {
            return self.expected("`of` and a class or a condition");
        }
        self.finish().map(|()| weights)
    }

    fn other_statement(&mut self, spec: &mut Spec) -> Option<()> {
        let (first, span) = (self.here().of(self.text), self.here());
        if PLANNED.contains(&first) {
            self.unsupported();
            return None;
        }
        // One word alone is a statement that has just been begun.
        spec.incomplete |= self.kind() != Kind::Word || !self.token(self.at + 1).starts_line;
        let message = format!("{} does not start a statement", excerpt(first));
        let advice =
            "Expected `input`, `let`, `require`, `partition`, `table`, `cause` or `effect`";
        self.problems.unknown((first, span), &message, STATEMENTS.iter().copied(), advice)
    }

    fn input(&mut self, spec: &mut Spec) -> Option<()> {
        let keyword = self.operator();
        let mut names = Vec::new();
        let mut when = None;
        let ty = self.input_head(&mut names).and_then(|ty| {
            if self.peek_in_line() != "when" {
                return Some(ty);
            }
            self.operator();
            when = Some(self.expression()?);
            Some(Type { kind: TypeKind::Optional(ty.into()), domain: None })
        });
        let is_environment = keyword.of(self.text) == "environment";
        let opened = match ty {
            Some(_) => self.eat_operator(&["{"]),
            None => self.brackets == 0 && self.skip_to_block(),
        };
        let ty = ty.filter(|_| opened || self.finish().is_some());
        let mut blocks = Vec::new();
        if let Some(name) = names.first().filter(|_| opened) {
            blocks = self.input_blocks(name);
        }
        spec.incomplete |= ty.is_none();
        let whole = ty.is_some() || !blocks.is_empty();
        for name in names {
            spec.partitions.extend(blocks.iter().map(|block| Partition {
                name: if block.named { block.name.clone() } else { name.clone() },
                of: Some(Node::name(name.clone())),
                ..block.clone()
            }));
            spec.inputs.push(Input {
                name,
                span: self.since(keyword),
                ty: ty.clone(),
                is_environment,
                when: when.clone(),
            });
        }
        whole.then_some(())
    }

    fn input_head(&mut self, names: &mut Vec<Word>) -> Option<Type> {
        loop {
            names.push(self.variable("the name of the input")?);
            if !self.eat(",") {
                break;
            }
        }
        self.expect(":", "and a type")?;
        self.input_type()
    }

    fn definition(&mut self, spec: &mut Spec) -> Option<()> {
        let keyword = self.operator();
        let name = self.variable("a name")?;
        let value = match self.eat_operator(&["="]) {
            true => self.tests().filter(|_| self.finish().is_some()),
            false => self.expected("`=` and a value"),
        };
        let whole = value.is_some();
        spec.lets.push(Let {
            name,
            span: self.since(keyword),
            value,
            kind: LetKind::Value,
            colon: None,
        });
        whole.then_some(())
    }

    pub(super) fn variable(&mut self, what: &str) -> Option<Word> {
        let word = self.word(what)?;
        if RESERVED.iter().any(|keyword| word.is(keyword)) {
            return self.keyword_as_name(&word.name, word.span);
        }
        Some(word)
    }

    fn keyword_as_name<T>(&mut self, name: &str, span: Span) -> Option<T> {
        let message = format!("`{name}` is a keyword. Choose another name, or put it in backticks");
        self.problems.replace(span, message, &format!("`{name}`"))
    }
}
