//! Makes a subject of a sheet.

use itertools::Itertools;

use super::cells::Typed;
use super::field::Field;
use super::inputs::Reader;
use super::layout::Layout;
use super::ties::ties;
use super::{Entry, Sheet, outputs};
use crate::model::*;
use crate::specs::{Reading, directive};

/// Cells that are not understood, beyond which the rest of a table's are not named.
const MAX_NAMED: usize = 20;

impl Sheet<'_> {
    /// Adds its subject, if it is a decision table.
    pub fn read(&self, path: &FilePath, reading: &mut Reading) {
        let Some(mut layout) = self.layout() else { return };
        let stated = layout.policy.or(directive::policy(&self.notes));
        layout.inputs.iter_mut().for_each(|it| it.read_as_scale(stated.is_some()));
        let policy = stated.unwrap_or_else(|| implied_policy(&layout));

        let names = distinct_names(layout.inputs.iter().map(|it| it.heading().name));
        let reader =
            |(at, field)| Reader::new(field, Expr::input(at, Name::clone(&names[at])), policy);
        let readers = layout.inputs.iter().enumerate().map(reader).collect_vec();
        let mut subject = self.empty_subject(path, &layout);
        subject.inputs = std::iter::zip(&readers, &names)
            .map(|(it, name)| it.input(name.clone(), layout.habits))
            .collect();
        subject.constraints = ties(&subject.inputs, layout.habits);

        let (mut table, mut unread) =
            (outcomes_alone(&layout, policy, &subject.inputs), Vec::new());
        for (at, (field, reader)) in std::iter::zip(&layout.inputs, &readers).enumerate() {
            let distinct = reader.cells(policy, &subject.inputs);
            let cells =
                || std::iter::zip(&field.ids, &field.entries).map(|(id, it)| (&distinct[*id], *it));
            for (rule, (cell, entry)) in table.rules.iter_mut().zip(cells()) {
                rule.cells.push(cell.at(entry.span));
            }
            if distinct.iter().any(|it| it.as_undecided().is_some()) {
                unread.extend(
                    cells().filter(|it| it.0.as_undecided().is_some()).map(|it| (at, it.1)),
                );
            }
            table.expects.extend(reader.expects().into_iter().map(|test| (at, test)));
            table.columns.push(Column { name: names[at].to_string(), term: reader.term.clone() });
        }
        let unread = unread.into_iter().take(MAX_NAMED);
        reading.findings.extend(unread.map(|(at, entry)| not_understood(&subject, at, entry)));
        subject.tables.push(table);
        reading.subjects.push(subject);
    }

    fn empty_subject(&self, path: &FilePath, layout: &Layout) -> Subject {
        let last = layout.rows.last().and_then(|it| it.last()).map_or(layout.header, |it| it.span);
        let name_span = self.name_span.unwrap_or(layout.header);
        let span = name_span.to(last).to(layout.header);
        let binding = directive::binding(path, &self.notes);
        Subject { binding, ..Subject::new(self.name.clone(), path.clone(), span, name_span) }
    }
}

/// The table without its columns.
fn outcomes_alone(layout: &Layout, policy: Policy, inputs: &[Input]) -> Table {
    let outcomes = outputs::outcomes(&layout.outputs, inputs, layout.habits);
    let rule = |(number, (span, outcome)): (usize, (&Span, Outcome))| Rule {
        number,
        span: *span,
        cells: Vec::with_capacity(inputs.len()),
        outcome,
    };
    Table {
        span: layout.header,
        policy,
        outputs: distinct_names(layout.outputs.iter().map(|it| it.heading().name)),
        rules: (1..).zip(layout.rules.iter().zip(outcomes)).map(rule).collect(),
        priorities: layout.outputs.iter().map(outputs::priorities).collect(),
        marks_cells: true,
        ..Table::default()
    }
}

/// A last rule that takes everything shows that the rules are tried in order.
fn implied_policy(layout: &Layout) -> Policy {
    let takes_all = |it: &Field| {
        matches!(it.ids.last().map(|id| &it.typed[*id]), Some(Typed::Any { .. } | Typed::Otherwise))
    };
    if layout.inputs.iter().all(takes_all) { Policy::First } else { Policy::Unique }
}

fn distinct_names<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Name> {
    let mut seen = foldhash::HashMap::<&str, usize>::default();
    let numbered = |name: &'a str| match *seen.entry(name).and_modify(|it| *it += 1).or_insert(1) {
        1 => name.into(),
        count => format!("{name} {count}").into(),
    };
    names.map(|it| if it.is_empty() { "result" } else { it }).map(numbered).collect()
}

fn not_understood(subject: &Subject, input: usize, entry: &Entry) -> Finding {
    let (input, text) = (&subject.inputs[input], crate::program::one_line(&entry.text));
    let message = format!(
        "`{text}` is not understood as a test of {}: {}, so what this rule matches is not decided",
        input.name, input.ty
    );
    let finding = Finding::new(Code::Unsupported, entry.span, message);
    Finding { subject: Some(subject.name.clone()), ..finding }
}
