//! For runs: a file with the items that its macros declare.
//!
//! They are written after its end, so that its own items and scopes keep their spans and numbers.

use std::sync::Arc;

use itertools::Itertools;

use super::lower::Reparsed;
use super::names::{Item, Place, Unit};
use super::outline::{Outline, gates, last_name};
use super::{Rust, features, macro_rules};
use crate::files::Sources;
use crate::languages::{SourceFile, Syntax};
use crate::model::{FilePath, Span};

/// Macros that call macros.
const MAX_DEPTH: usize = 12;
/// Of all that is added to one file.
const MAX_BYTES: usize = 300_000;

impl Unit {
    pub fn expanded(self: &Arc<Self>, sources: &Sources) -> Arc<Self> {
        let path = &self.file.path;
        let read = || Some(Arc::new(with_expansions(sources, &Self::open(sources, path)?)?));
        let is_due = !self.outline.invocations.is_empty() && self.outline.expansions.is_empty();
        let found = is_due.then(|| Option::clone(&*sources.memo(path, "expanded", read)?));
        found.flatten().unwrap_or(self.clone())
    }

    /// The item that has this span, also if a macro declares it.
    pub fn find(sources: &Sources, path: &FilePath, span: Span) -> Option<Item> {
        let unit = Self::open(sources, path)?;
        let unit = if span.end > unit.file.text.len() { unit.expanded(sources) } else { unit };
        unit.outline.entries.iter().position(|it| it.span == span).map(|at| unit.item(at))
    }
}

impl Place {
    pub fn expanded(&self, sources: &Sources) -> Self {
        Self { unit: self.unit.expanded(sources), scope: self.scope }
    }
}

impl Item {
    pub fn is_expanded(&self) -> bool {
        self.unit.outline.expansions.first().is_some_and(|it| it.0.start <= self.span.start)
    }

    /// The same, read again so that a result which rests on it is dropped when its file changes.
    pub fn reread(&self, sources: &Sources) -> Option<Self> {
        if self.unit.is_prelude() {
            return Some(self.clone());
        }
        let unit = Unit::open(sources, &self.unit.file.path)?;
        let unit = if self.is_expanded() { unit.expanded(sources) } else { unit };
        (self.at < unit.outline.entries.len()).then(|| Self { unit, ..self.clone() })
    }
}

fn with_expansions(sources: &Sources, unit: &Arc<Unit>) -> Option<Unit> {
    let root = Some(unit.file.root()).filter(|it| !it.has_error())?;
    let (mut text, mut expansions) = (format!("{}\n", unit.file.text), Vec::new());
    let mut expander = Expander { sources, unit, bytes_left: MAX_BYTES };
    for call in unit.outline.invocations.iter().map(|it| root.covering(*it)) {
        if let Some(code) = expander.items(call, &[], 0).filter(|it| !it.is_empty()) {
            let span = Span::new(text.len(), text.len() + code.len());
            expansions.push((span, unit.outline.scope_at(call.span())));
            text += &code;
        }
    }
    (!expansions.is_empty()).then_some(())?;
    let file = Arc::new(SourceFile::parse(&unit.file.path, &text.into(), &Rust, false)?);
    Some(Unit { outline: Outline::with_expansions(&file, expansions), file })
}

struct Expander<'a> {
    sources: &'a Sources<'a>,
    unit: &'a Arc<Unit>,
    bytes_left: usize,
}

impl Expander<'_> {
    /// What a call declares. Each item gets the `#[cfg]`s that the call is under.
    fn items(&mut self, call: Syntax, outer: &[&str], depth: usize) -> Option<String> {
        let statement = call.parent().filter(|it| it.kind() == "expression_statement");
        let gates = [outer, &gates(statement.unwrap_or(call))].concat();
        let fails =
            |it: &&str| features::holds(self.sources, &self.unit.file.path, it) == Some(false);
        (depth < MAX_DEPTH && !gates.iter().any(fails)).then_some(())?;
        let (name, tokens) = (last_name(call.field("macro")?), call.child("token_tree")?);
        let code = macro_rules::expand(self.sources, self.unit, &name, tokens, depth)?;
        self.bytes_left = self.bytes_left.checked_sub(code.len())?;
        let parsed = Reparsed::alone(&code)?;
        let root = Some(parsed.root()).filter(|it| !it.has_error() && !it.is_too_deep())?;
        Some(self.list(root, &gates, depth + 1))
    }

    fn list(&mut self, list: Syntax, gates: &[&str], depth: usize) -> String {
        let (mut text, mut attributes) = (String::new(), String::new());
        let gating = gates.iter().map(|it| format!("#[{it}]")).join("");
        for part in list.children() {
            let call = Some(part).filter(|it| it.kind() == "macro_invocation");
            let call = call.or(part
                .child("macro_invocation")
                .filter(|_| part.kind() == "expression_statement"));
            let body = part.field("body").filter(|it| it.kind() == "declaration_list");
            text += &match (part.kind(), call, body) {
                ("attribute_item", ..) => {
                    attributes += part.text();
                    continue;
                }
                ("empty_statement", ..) => String::new(),
                (_, Some(call), _) => self.items(call, gates, depth).unwrap_or_default(),
                (_, _, Some(body)) => {
                    let head = &part.text()[..body.span().start - part.span().start];
                    format!("{gating}{attributes}{head}{{\n{}}}\n", self.list(body, &[], depth))
                }
                _ => format!("{gating}{attributes}{}\n", part.text()),
            };
            attributes.clear();
        }
        text
    }
}
