//! Expands the crate's own `macro_rules!`, as text.

use std::sync::Arc;

use itertools::Itertools;

use super::super::super::impls;
use super::super::super::names::Unit;
use super::super::super::types::Ty;
use super::super::macros::Reparsed;
use super::super::{Lowering, Typed};
use crate::languages::Syntax;
use crate::model::Span;

const MAX_BYTES: usize = 20_000;

/// What a variable of a rule has matched: once, or once for each round of a repetition.
type Matches = Vec<(String, Vec<String>)>;

impl Lowering<'_> {
    pub(in super::super) fn expansion(
        &mut self,
        span: Span,
        name: &str,
        tokens: Syntax,
        hint: &Ty,
    ) -> Option<Typed> {
        let (unit, place) = self.definition(name)?;
        let definition = unit.file.root().covering(place);
        let mut rules = definition.children().into_iter().filter(|it| it.kind() == "macro_rule");
        let text = rules.find_map(|rule| {
            let (mut matches, given) = (Vec::new(), inside(tokens));
            let is_match =
                consume(&inside(rule.field("left")?), &given, &mut matches) == Some(given.len());
            is_match.then(|| {
                rule.field("right").and_then(|it| transcribed(it, &matches, self.macro_depth))
            })
        })??;
        let code = Arc::new(
            Reparsed::alone(&format!("({{{text}\n}})")).filter(|_| text.len() < MAX_BYTES)?,
        );
        self.enter_fragment(&code, span);
        Some(self.raw(code.expression()?, hint))
    }

    /// The one macro of this name, in this file or else in the crate.
    fn definition(&self, name: &str) -> Option<(Arc<Unit>, Span)> {
        let within = |unit: &Arc<Unit>| {
            let mut found = Vec::new();
            unit.file.root().walk(|it| {
                let is_it = it.kind() == "macro_definition"
                    && it.field("name").is_some_and(|it| it.text() == name);
                found.extend(is_it.then(|| (unit.clone(), it.span())));
                it.text().contains("macro_rules")
            });
            found
        };
        let units = match self.unit.outline.macros.contains_key(name) {
            true => vec![self.unit.clone()],
            false if self.unit.is_prelude() => return None,
            false => {
                impls::mentioning(self.sources, &self.unit, name, &[format!("macro_rules! {name}")])
            }
        };
        units.iter().flat_map(within).exactly_one().ok()
    }
}

/// The tokens between its brackets.
fn inside(tree: Syntax) -> Vec<Syntax> {
    let mut tokens = tree.tokens();
    tokens.retain(|it| !it.kind().ends_with("comment"));
    let first = if tree.text().starts_with('$') { 2 } else { 1 };
    let last = tokens.iter().rposition(|it| matches!(it.kind(), ")" | "]" | "}")).unwrap_or(0);
    tokens.get(first..last).unwrap_or_default().to_vec()
}

/// What stands between the rounds of `$(...),*`.
fn separator(repetition: Syntax<'_>) -> &str {
    let after = repetition.text().rsplit(')').next().unwrap_or_default().trim();
    after.strip_suffix(['*', '+', '?']).unwrap_or(after).trim()
}

/// How many tokens a pattern takes.
fn consume(pattern: &[Syntax], tokens: &[Syntax], matches: &mut Matches) -> Option<usize> {
    let mut at = 0;
    for (number, part) in pattern.iter().enumerate() {
        let rest = &tokens[at..];
        at += match part.kind() {
            "token_binding_pattern" => {
                let (name, kind) = (part.field("name")?.text(), part.field("type")?.text());
                let next = pattern.get(number + 1).map(|it| it.text());
                let count = fragment_length(kind, rest, next).filter(|it| *it > 0)?;
                let (whole, start) = (rest[0].parent()?, rest[0].span().start);
                let text = &whole.text()[start - whole.span().start..]
                    [..rest[count - 1].span().end - start];
                let text =
                    if kind == "expr" && count > 1 { format!("({text})") } else { text.into() };
                match matches.iter_mut().find(|(it, _)| it == name) {
                    Some((_, rounds)) => rounds.push(text),
                    None => matches.push((name.into(), vec![text])),
                }
                count
            }
            "token_repetition_pattern" => repeat(*part, rest, matches)?,
            "token_tree_pattern" => {
                let group = rest
                    .first()
                    .filter(|it| it.kind() == "token_tree" && it.text()[..1] == part.text()[..1])?;
                let given = inside(*group);
                (consume(&inside(*part), &given, matches)? == given.len()).then_some(1)?
            }
            _ => (rest.first()?.text() == part.text()).then_some(1)?,
        };
    }
    Some(at)
}

fn repeat(repetition: Syntax, tokens: &[Syntax], matches: &mut Matches) -> Option<usize> {
    let (pattern, between, mut at) = (inside(repetition), separator(repetition), 0);
    loop {
        let gap = usize::from(at > 0 && !between.is_empty());
        let is_joined = gap == 0 || tokens.get(at).is_some_and(|it| it.text() == between);
        let mut attempt = matches.clone();
        let round =
            is_joined.then(|| consume(&pattern, &tokens[at + gap..], &mut attempt)).flatten();
        match round.filter(|it| *it > 0) {
            Some(count) => (at, *matches) = (at + gap + count, attempt),
            None => return (at > 0 || !repetition.text().ends_with('+')).then_some(at),
        }
    }
}

/// A comma within `<...>` or a closure's bars cuts it short, so that what it makes does not parse.
fn fragment_length(kind: &str, tokens: &[Syntax], next: Option<&str>) -> Option<usize> {
    let first = tokens.first()?;
    let ends = |it: &Syntax| matches!(it.text(), "," | ";" | "=>") || Some(it.text()) == next;
    match kind {
        "tt" | "block" => Some(1),
        "ident" => matches!(first.kind(), "identifier" | "self" | "primitive_type").then_some(1),
        "literal" => first.kind().ends_with("_literal").then_some(1),
        "expr" | "pat" | "pat_param" | "ty" | "path" if first.text() != "@" => {
            Some(tokens.iter().position(ends).unwrap_or(tokens.len()))
        }
        _ => None,
    }
}

/// The right side of a rule. Its own variables are renamed, so that they hide none of the caller's.
fn transcribed(body: Syntax, matches: &Matches, depth: usize) -> Option<String> {
    let mut own = Vec::new();
    let words = body
        .text()
        .split(|it: char| !it.is_alphanumeric() && !"_$".contains(it))
        .filter(|it| !it.is_empty() && *it != "mut");
    for (before, word) in words.tuple_windows() {
        let is_bound = matches!(before, "let" | "for") && word.starts_with(char::is_lowercase);
        own.extend(is_bound.then_some(word));
    }
    Transcriber { matches, own, depth }.tokens(body, None)
}

struct Transcriber<'a> {
    matches: &'a Matches,
    own: Vec<&'a str>,
    depth: usize,
}

impl Transcriber<'_> {
    fn rounds_of(&self, name: &str) -> &[String] {
        self.matches.iter().find(|(it, _)| it == name).map_or(&[], |(_, rounds)| rounds)
    }

    fn tokens(&self, tree: Syntax, round: Option<usize>) -> Option<String> {
        let (mut text, mut end) = (String::new(), None);
        for token in inside(tree) {
            let is_member = text.ends_with('.') && !text.ends_with("..") || text.ends_with("::");
            text += if end == Some(token.span().start) { "" } else { " " };
            end = Some(token.span().end);
            text += &match (token.kind(), token.text()) {
                (_, "$crate") => "crate".into(),
                ("metavariable", name) => match self.rounds_of(name) {
                    [only] => only.clone(),
                    rounds => rounds.get(round?)?.clone(),
                },
                ("token_repetition", _) if round.is_none() => {
                    let mut count = 0;
                    token.walk(|it| {
                        count = count.max(if it.kind() == "metavariable" {
                            self.rounds_of(it.text()).len()
                        } else {
                            0
                        });
                        true
                    });
                    let rounds: Option<Vec<_>> =
                        (0..count).map(|it| self.tokens(token, Some(it))).collect();
                    rounds?.join(separator(token))
                }
                ("token_repetition", _) => return None,
                ("token_tree", all) => {
                    format!("{}{}{}", &all[..1], self.tokens(token, round)?, &all[all.len() - 1..])
                }
                ("identifier", name) if self.own.contains(&name) && !is_member => {
                    format!("{name}_{}", self.depth)
                }
                (_, other) => other.into(),
            };
        }
        Some(text)
    }
}
