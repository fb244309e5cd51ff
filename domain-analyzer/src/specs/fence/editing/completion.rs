//! What may be typed at a place. It goes by the tokens before it, since its own line is half typed.

use itertools::Itertools;

use crate::model::{Span, Type};
use crate::specs::fence::ast::{LetKind, POLICIES, Partition, STATEMENTS, Spec, Table};
use crate::specs::fence::index::Declaration;
use crate::specs::fence::lexer::{self, Kind, Token};
use crate::specs::fence::lower::{FUNCTIONS, RESULT};
use crate::specs::fence::parser::TYPES;
use crate::specs::fence::{Analysis, write};
use crate::specs::lines::is_line_end;
use crate::specs::term::Term;
use crate::specs::{Completion, TokenKind};

pub fn at(text: &str, offset: usize) -> Vec<Completion> {
    let analysis = Analysis::of(text);
    let tokens = &analysis.parsed.tokens;
    let mut before = &tokens[..tokens.partition_point(|token| token.span.start < offset)];
    if let [earlier @ .., last] = before {
        let on_its_line = !Span::new(last.span.start, offset).of(text).contains(is_line_end);
        match last.kind {
            Kind::Comment | Kind::Unclosed if on_its_line => return Vec::new(),
            Kind::Text if offset < last.span.end => return Vec::new(),
            Kind::Literal if offset <= last.span.end => return Vec::new(),
            Kind::Word | Kind::Quoted if offset <= last.span.end => before = earlier,
            _ => {}
        }
    }
    let is_inside =
        |span: Span| span.start < offset && (offset < span.end || !span.of(text).ends_with('}'));
    let spec = analysis.parsed.specs.iter().rfind(|spec| spec.span.start < offset);
    let Some(spec) = spec.filter(|spec| is_inside(spec.span) && offset > spec.name.span.end) else {
        let is_new_line = before
            .last()
            .is_none_or(|it| Span::new(it.span.end, offset).of(text).contains(is_line_end));
        return if is_new_line {
            keywords(&["spec", "machine", "flow", "system"])
        } else {
            Vec::new()
        };
    };
    let line_start = text.get(..offset).and_then(|it| it.rfind(is_line_end)).unwrap_or(0);
    let start = analysis.parsed.starts.iter().rfind(|start| **start < offset).copied().unwrap_or(0);
    let in_brackets = |tokens: &[Token]| {
        let count = |symbol| tokens.iter().filter(|it| it.kind == Kind::Symbol(symbol)).count();
        count("(") > count(")") + count("]")
    };
    let from = |start: usize| &before[before.partition_point(|token| token.span.start < start)..];
    let typed = from(if in_brackets(from(start)) { start } else { start.max(line_start) });
    let place = Place { text, analysis: &analysis, spec, offset, typed };
    place.completions().into_iter().unique_by(|it| it.label.clone()).collect()
}

struct Place<'a> {
    text: &'a str,
    analysis: &'a Analysis,
    spec: &'a Spec,
    offset: usize,
    /// The statement, class or row so far, without the word that is being typed.
    typed: &'a [Token],
}

impl Place<'_> {
    fn completions(&self) -> Vec<Completion> {
        let words = self.typed.iter().map(|token| token.span.of(self.text)).collect_vec();
        let starts_before = |span: Span| span.start < self.offset;
        let is_open =
            |span: Span, closed: bool| starts_before(span) && (self.offset < span.end || !closed);
        let next_start =
            |span: Span| self.analysis.parsed.starts.iter().find(|start| **start >= span.end);
        let reaches = |span: Span| next_start(span).is_none_or(|next| self.offset <= *next);
        let table =
            self.spec.tables.iter().rfind(|it| {
                is_open(it.span, it.span.of(self.text).ends_with('}')) && reaches(it.span)
            });
        let partition = self
            .spec
            .partitions
            .iter()
            .rfind(|it| is_open(it.span, it.close.is_some()) && reaches(it.span));
        let tested = partition.and_then(|it| self.analysis.index.tested_at(it.name.span));
        let words = match words.iter().rposition(|word| *word == "{") {
            Some(brace) if !matches!(words[..brace], [.., "in" | "enum" | "record"]) => {
                &words[brace + 1..]
            }
            _ => &words[..],
        };
        let subjects = &self.analysis.reading.subjects;
        let (earlier, rest) =
            subjects.split_at(subjects.partition_point(|it| it.span < self.spec.span));
        if let Some(found) = super::machines::completions(earlier, &rest[0], words, self.offset)
            .filter(|_| partition.is_none())
        {
            return found;
        }
        match (words, table) {
            ([.., "."], _) => self.after_dot(),
            (["table"] | ["table", _], _) => {
                keywords(&POLICIES.iter().map(|it| it.0).collect_vec())
            }
            (_, Some(table)) => self.in_table(table),
            (["spec", _], _) => keywords(&["for"]),
            (["partition", _], _) => keywords(&["of"]),
            (
                ["spec", ..]
                | ["input" | "environment" | "let" | "partition"]
                | ["let", _]
                | [.., "raises"],
                _,
            ) => Vec::new(),
            (["cause" | "effect"] | ["cause" | "effect", _], _) if partition.is_none() => {
                Vec::new()
            }
            ([_, "masks"] | [_, "masks", .., ","], _) => self.effects(),
            ([name], _)
                if partition.is_none() && !STATEMENTS.contains(name) && self.starts_statement() =>
            {
                keywords(&["masks", "requires"])
            }
            (["combine"], _) => {
                keywords(&["pairwise", "strength", "each", "base", "all", "weight"])
            }
            (["input" | "environment", rest @ ..], _) if !rest.contains(&"when") => {
                self.in_input(rest)
            }
            ([], _) if partition.is_some() => keywords(&["invalid", "single"]),
            ([], _) => keywords(STATEMENTS),
            ([.., "->"], _) => [keywords(&["raises"]), self.values()].concat(),
            _ if partition.is_some() && !words.contains(&":") => Vec::new(),
            ([.., ":"], _) if partition.is_some() => {
                [self.tests(tested, false), keywords(&["otherwise"])].concat()
            }
            _ => self.in_expression(tested),
        }
    }

    fn starts_statement(&self) -> bool {
        self.typed.first().is_some_and(|it| self.analysis.parsed.starts.contains(&it.span.start))
    }

    fn effects(&self) -> Vec<Completion> {
        let effects = self.spec.lets.iter().filter(|it| it.kind == LetKind::Effect);
        effects.map(|it| item(&write::name(&it.name.name), TokenKind::Variable, None)).collect()
    }

    fn in_input(&self, words: &[&str]) -> Vec<Completion> {
        let declares_members = words
            .iter()
            .rposition(|it| *it == "enum")
            .is_some_and(|at| !words[at..].contains(&")"));
        match words {
            _ if declares_members || !words.contains(&":") => Vec::new(),
            [.., ":" | "optional"] | [.., "list" | "optional", "<"] => {
                TYPES.iter().map(|name| item(name, TokenKind::Type, None)).collect()
            }
            [.., "(" | ","] if words.contains(&"record") => Vec::new(),
            _ if words.contains(&"in") => self.values(),
            _ => keywords(&["in", "when"]),
        }
    }

    fn in_table(&self, table: &Table) -> Vec<Completion> {
        let bars = self.typed.iter().filter(|token| token.kind == Kind::Symbol("|")).count();
        let Some(column) = bars.checked_sub(1) else { return Vec::new() };
        let is_header =
            table.rows.first().is_none_or(|row| row.span.end >= self.typed[0].span.start);
        let last = self.typed.last().map_or("", |token| token.span.of(self.text));
        match table.columns.get(column) {
            _ if last == "raises" || (is_header && last == "->") => Vec::new(),
            _ if is_header => self.values(),
            None => [keywords(&["raises"]), self.values()].concat(),
            Some(node) => {
                let tested =
                    node.as_ref().and_then(|node| self.analysis.index.tested_at(node.span));
                if matches!(last, "|" | "," | "(") {
                    self.tests(tested, true)
                } else {
                    self.in_expression(tested)
                }
            }
        }
    }

    fn in_expression(&self, tested: Option<&Term>) -> Vec<Completion> {
        let is_link = |it: &Token| {
            matches!(
                it.span.of(self.text),
                "==" | "=" | "!=" | "in" | "is" | "<" | "<=" | ">" | ">="
            )
        };
        let compared = self
            .typed
            .iter()
            .rposition(|it| is_link(it) || matches!(it.span.of(self.text), "and" | "or" | "=>"));
        let compared = compared
            .filter(|at| is_link(&self.typed[*at]))
            .and_then(|at| self.type_of(&self.typed[..at]));
        match self.typed.last() {
            Some(last) if ends_value(last, self.text) => keywords(&["and", "or", "in", "matches"]),
            _ => [
                members(compared.as_ref().or(tested.map(|it| &it.ty))),
                self.values(),
                keywords(&["not", "if"]),
            ]
            .concat(),
        }
    }

    /// What a cell or the test of a class may start with.
    fn tests(&self, tested: Option<&Term>, with_classes: bool) -> Vec<Completion> {
        let classes = tested.filter(|_| with_classes).map(|term| self.classes_of(term));
        let is_text = tested.is_some_and(|term| *term.ty.present() == Type::Text);
        let starts = keywords(if is_text { &["not", "matches"] } else { &["not"] });
        [classes.unwrap_or_default(), members(tested.map(|term| &term.ty)), starts, self.values()]
            .concat()
    }

    fn classes_of(&self, term: &Term) -> Vec<Completion> {
        let index = &self.analysis.index;
        let is_own = |partition: &&Partition| {
            let terms = [index.tested_at(partition.name.span), index.tested_at(partition.span)];
            terms.into_iter().flatten().any(|it| it.expr == term.expr)
        };
        self.spec.partitions.iter().filter(is_own).flat_map(|it| self.classes(it)).collect()
    }

    fn classes(&self, partition: &Partition) -> Vec<Completion> {
        let classes = partition.classes.iter().map(|class| {
            let test = class.test.as_ref().map(|test| test.span.of(self.text).to_owned());
            item(&write::name(&class.name.name), TokenKind::Class, test)
        });
        classes.collect()
    }

    fn after_dot(&self) -> Vec<Completion> {
        let path = &self.typed[..self.typed.len() - 1];
        let mut found = match self.type_of(path).as_ref().map(Type::present) {
            Some(Type::Record(of)) => {
                let fields = of.fields.iter();
                fields
                    .map(|it| {
                        item(&write::label(&it.name), TokenKind::Field, Some(it.ty.to_string()))
                    })
                    .collect()
            }
            ty => members(ty),
        };
        let prefix = path.last().map_or("", |token| token.span.of(self.text));
        let partitions = self.spec.partitions.iter().filter(|it| *it.name.name == *prefix);
        found.extend(partitions.flat_map(|partition| self.classes(partition)));
        found
    }

    /// The type of the name, or the path of fields, that these tokens end with.
    fn type_of(&self, tokens: &[Token]) -> Option<Type> {
        let (last, earlier) = tokens.split_last()?;
        let written = last.span.of(self.text);
        let name =
            if last.kind == Kind::Quoted { lexer::unquote(written) } else { written.to_owned() };
        if let [path @ .., Token { kind: Kind::Symbol("."), .. }] = earlier {
            let Type::Record(of) = self.type_of(path)?.present().clone() else { return None };
            return Some(of.field(&name)?.1.ty.clone());
        }
        let list = match self.items().find(|(item, _)| *item == name) {
            _ if written == "]" => {
                &earlier[..earlier.iter().rposition(|it| it.kind == Kind::Symbol("["))?]
            }
            Some((_, list)) if list.last()?.span.end < last.span.start => list,
            _ => return self.variables().find(|it| *it.name == name)?.ty.clone(),
        };
        if let Type::List(_, item) = self.type_of(list)?.present() {
            Some(Type::clone(item))
        } else {
            None
        }
    }

    /// Each `item in list:` that has been typed.
    fn items(&self) -> impl Iterator<Item = (&str, &[Token])> {
        (0..self.typed.len()).filter_map(|at| {
            let [function, _, item, link, rest @ ..] = &self.typed[at..] else { return None };
            let colon = rest.iter().position(|token| token.kind == Kind::Symbol(":"))?;
            let is_quantifier = matches!(function.span.of(self.text), "all" | "any" | "none");
            (is_quantifier && link.span.of(self.text) == "in")
                .then(|| (item.span.of(self.text), &rest[..colon]))
        })
    }

    fn variables(&self) -> impl Iterator<Item = &Declaration> {
        let spec = self.spec;
        let named = spec.partitions.iter().filter(|it| it.named).map(|it| it.name.span);
        let spans = spec
            .inputs
            .iter()
            .map(|it| it.name.span)
            .chain(spec.lets.iter().map(|it| it.name.span));
        let spans: foldhash::HashSet<Span> = spans.chain(named).collect();
        self.analysis.index.declarations.iter().filter(move |it| spans.contains(&it.span))
    }

    fn values(&self) -> Vec<Completion> {
        let items = self.items().map(|(name, _)| item(name, TokenKind::Variable, None));
        let variables = self
            .variables()
            .map(|it| item(&write::name(&it.name), it.kind, it.ty.as_ref().map(Type::to_string)));
        let functions = FUNCTIONS.iter().map(|(name, parameters)| {
            item(name, TokenKind::Function, Some(format!("{name}({})", parameters.join(", "))))
        });
        let is_about_result =
            self.typed.first().is_some_and(|it| it.span.of(self.text) == "ensure");
        let result = is_about_result.then(|| item(RESULT, TokenKind::Variable, None));
        items.chain(result).chain(variables).chain(functions).collect()
    }
}

fn ends_value(token: &Token, text: &str) -> bool {
    match token.kind {
        Kind::Word => !matches!(
            token.span.of(text),
            "require"
                | "requires"
                | "when"
                | "exclusive"
                | "inclusive"
                | "at_least_one"
                | "one_of"
                | "of"
                | "and"
                | "or"
                | "not"
                | "in"
                | "is"
                | "if"
                | "then"
                | "else"
                | "matches"
        ),
        kind => matches!(kind, Kind::Quoted | Kind::Literal | Kind::Text | Kind::Symbol(")" | "]")),
    }
}

/// The values of a type that have names.
fn members(ty: Option<&Type>) -> Vec<Completion> {
    match ty {
        Some(Type::Optional(inner, _)) => [members(Some(inner)), keywords(&["null"])].concat(),
        Some(Type::Enum(of)) => {
            of.members.iter().map(|it| item(&write::name(&it.0), TokenKind::Member, None)).collect()
        }
        Some(Type::Bool) => keywords(&["true", "false"]),
        _ => Vec::new(),
    }
}

fn keywords(words: &[&str]) -> Vec<Completion> {
    words.iter().map(|word| item(word, TokenKind::Keyword, None)).collect()
}

fn item(label: &str, kind: TokenKind, detail: Option<String>) -> Completion {
    Completion { label: label.to_owned(), kind, detail }
}
