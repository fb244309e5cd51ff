//! Completion and the outline for a machine.

use itertools::Itertools;

use crate::model::machine::{EventSource, ROOT};
use crate::model::{Span, Subject};
use crate::specs::fence::machine_ast::STATEMENTS;
use crate::specs::fence::write::label;
use crate::specs::{Completion, Symbol, TokenKind};

/// What may follow these words of a line. `None` where it is what may in a spec.
pub fn completions(
    earlier: &[Subject],
    subject: &Subject,
    words: &[&str],
    offset: usize,
) -> Option<Vec<Completion>> {
    let machine = subject.machine.as_ref()?;
    let item = |label: String, kind| Completion { label, kind, detail: None };
    let keywords = |words: &[&str]| {
        words.iter().map(|it| item(it.to_string(), TokenKind::Keyword)).collect_vec()
    };
    // The word that is being typed declares nothing yet.
    let is_written = |span: Span| !span.touches(Span::at(offset));
    let states = machine.states[1..].iter().filter(|it| is_written(it.span));
    let states = states
        .map(|it| item(it.id.split('.').map(label).join("."), TokenKind::Class))
        .collect_vec();
    let events = machine.events.iter().filter(|it| is_written(it.span));
    let events = events.map(|it| item(label(&it.name), TokenKind::Member)).collect_vec();
    let clauses = ["->", "on", "if", "when", "else", "do", "output", "send", "in", "="];
    let clause = words.iter().rfind(|it| clauses.contains(it)).or(words.first());
    let wants_name = words.last().is_some_and(|it| *it == "," || Some(it) == clause);
    let is_refusal = matches!(words, ["forbid" | "ignore", ..]);
    Some(match (words, clause.copied().unwrap_or_default()) {
        (["input" | "let" | "require" | "partition", ..], _) => return None,
        ([], _) => [states, keywords(STATEMENTS), keywords(&["input", "let"])].concat(),
        (["events" | "var", .., ":"], _) => crate::specs::fence::parser::TYPES
            .iter()
            .map(|it| item(it.to_string(), TokenKind::Type))
            .collect(),
        (["use"] | ["use", .., ","], _) => earlier
            .iter()
            .filter(|it| it.machine.is_some())
            .map(|it| item(label(&it.name), TokenKind::Spec))
            .collect(),
        (["events" | "var" | "use" | "state" | "recordings" | "complete", ..], _) => Vec::new(),
        (_, "->" | "initial" | "final" | "states") if wants_name => states,
        (_, "in") if is_refusal && wants_name => states,
        (_, "forbid" | "ignore") if wants_name => [events, keywords(&["others"])].concat(),
        (_, "on" | "send") if wants_name => events,
        (_, "forbid" | "ignore") => keywords(&["in", "if", "else"]),
        (_, "->") => keywords(&["on", "if", "do"]),
        (_, "on") => keywords(&["if", "else", "do", "output", "send"]),
        (_, "if" | "when" | "do" | "output" | "=" | "in" | "else" | "entry" | "exit") => {
            let own = machine
                .events
                .iter()
                .filter(|it| words.contains(&&*it.name))
                .flat_map(|it| &it.args);
            let args = own.map(|(name, _)| item(label(name), TokenKind::Input));
            let variables = machine
                .variables
                .iter()
                .map(|(it, _)| item(label(&subject.inputs[*it].name), TokenKind::Variable));
            args.chain(variables)
                .chain(keywords(&["and", "or", "not", "do", "output", "send"]))
                .collect()
        }
        _ => Vec::new(),
    })
}

/// Its events, and its states within each other.
pub fn outline(subject: &Subject) -> Vec<Symbol> {
    let Some(machine) = &subject.machine else { return Vec::new() };
    let events = machine
        .events
        .iter()
        .filter(|it| it.source == EventSource::Outside && subject.span.contains(it.span));
    let events = events.map(|it| symbol(&it.name, TokenKind::Member, it.span, Vec::new()));
    events.chain(states(subject, ROOT)).collect()
}

fn states(subject: &Subject, parent: usize) -> Vec<Symbol> {
    let all = &subject.as_machine().states;
    let own = all[parent].children.iter().filter(|it| subject.span.contains(all[**it].span));
    own.map(|at| symbol(&all[*at].id, TokenKind::Class, all[*at].span, states(subject, *at)))
        .collect()
}

fn symbol(name: &str, kind: TokenKind, name_span: Span, children: Vec<Symbol>) -> Symbol {
    let span = children.iter().fold(name_span, |span, it| span.to(it.span));
    Symbol { name: label(name.trim()), kind, detail: None, span, name_span, children }
}
