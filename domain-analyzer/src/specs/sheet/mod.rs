//! Decision tables in rows of cells, as Markdown, CSV and xlsx files hold them.

mod cells;
mod csv;
mod field;
mod inputs;
mod layout;
mod outputs;
mod pairs;
mod recognise;
pub mod repair;
mod values;
mod workbook;
pub mod write;

use std::borrow::Cow;

use itertools::Itertools;

pub use self::csv::Csv;
use self::layout::Layout;
pub use self::workbook::{SheetCell, Xlsx, cell_at, workbook_text};
use super::Reading;
use super::directive::{self, Note};
use crate::model::*;

/// Cells that are not understood, beyond which the rest of a table's are not named.
const MAX_NAMED: usize = 20;

/// What may be one table.
pub struct Sheet<'a> {
    pub name: String,
    /// Where the name stands, if the file holds it.
    pub name_span: Option<Span>,
    /// The text above it.
    pub notes: Vec<Note<'a>>,
    /// All of one length.
    pub rows: Vec<Vec<Entry<'a>>>,
    /// Its cells are separated by them, which goes with a decimal comma.
    pub has_semicolons: bool,
    /// The columns that were two.
    pub pairs: Vec<pairs::Pair>,
}

#[derive(Clone)]
pub struct Entry<'a> {
    /// Without blanks around it, quoting and markup.
    pub text: Cow<'a, str>,
    pub span: Span,
}

impl Sheet<'_> {
    /// Whether a note says that it is a decision table, or that it is none.
    fn is_ordered(&self) -> Option<bool> {
        let orders = || directive::orders(&self.notes).map(|it| it.0);
        let is_one = orders().any(|it| !it.starts_with("ignore"))
            || directive::policy(&self.notes).is_some();
        if orders().any(|it| it == "ignore") { Some(false) } else { is_one.then_some(true) }
    }

    /// `None` for an ordinary table.
    fn layout(&self) -> Option<Layout<'_>> {
        match self.is_ordered() {
            Some(is_one) => is_one.then(|| Layout::of(self))?,
            None => Layout::of(self)
                .filter(recognise::is_decision_table)
                .filter(|it| self.pairs.is_empty() || recognise::are_pairs_tested(it)),
        }
    }

    /// Adds its subject, if it is a decision table.
    pub fn read(&self, path: &FilePath, reading: &mut Reading) {
        let Some(layout) = self.layout() else { return };
        let last = layout.rows.last().and_then(|it| it.last()).map_or(layout.header, |it| it.span);
        let name_span = self.name_span.unwrap_or(layout.header);
        let mut subject = Subject::new(
            self.name.clone(),
            path.clone(),
            name_span.to(last).to(layout.header),
            name_span,
        );
        subject.binding = directive::binding(path, &self.notes);
        let policy = layout
            .policy
            .or(directive::policy(&self.notes))
            .unwrap_or_else(|| implied_policy(&layout));
        let names = distinct_names(layout.inputs.iter().map(|it| it.heading().name));
        let reader = |(at, field)| {
            inputs::Reader::new(field, Expr::input(at, Name::clone(&names[at])), policy)
        };
        let readers = layout.inputs.iter().enumerate().map(reader).collect_vec();
        subject.inputs = std::iter::zip(&readers, &names)
            .map(|(it, name)| it.input(name.clone(), layout.habits))
            .collect();
        subject.constraints = inputs::ties(&subject.inputs, layout.habits);

        let outcomes = outputs::outcomes(&layout.outputs, &subject.inputs, layout.habits);
        let rule = |(number, (span, outcome)): (usize, (&Span, Outcome))| Rule {
            number,
            span: *span,
            cells: Vec::with_capacity(names.len()),
            outcome,
        };
        let mut table = Table {
            span: layout.header,
            policy,
            outputs: distinct_names(layout.outputs.iter().map(|it| it.heading().name)),
            rules: (1..).zip(layout.rules.iter().zip(outcomes)).map(rule).collect(),
            priorities: layout.outputs.iter().map(outputs::priorities).collect(),
            marks_cells: true,
            ..Table::default()
        };
        let mut unread = Vec::new();
        for (at, (field, reader)) in std::iter::zip(&layout.inputs, &readers).enumerate() {
            let distinct = reader.cells(policy, &subject.inputs);
            let has_unread = distinct.iter().any(|it| it.as_undecided().is_some());
            for (rule, (id, entry)) in
                table.rules.iter_mut().zip(field.ids.iter().zip(&field.entries))
            {
                let is_unread = has_unread && distinct[*id].as_undecided().is_some();
                unread.extend(is_unread.then_some((at, *entry)));
                rule.cells.push(distinct[*id].at(entry.span));
            }
            table.expects.extend(reader.expects().into_iter().map(|test| (at, test)));
            table.columns.push(Column { name: names[at].to_string(), term: reader.term.clone() });
        }
        reading.findings.extend(
            unread
                .into_iter()
                .take(MAX_NAMED)
                .map(|(at, entry)| not_understood(&subject, at, entry)),
        );
        subject.tables.push(table);
        reading.subjects.push(subject);
    }
}

/// A last rule that takes everything shows that the rules are tried in order.
fn implied_policy(layout: &Layout) -> Policy {
    let takes_all = |it: &field::Field| {
        matches!(
            it.ids.last().map(|id| &it.typed[*id]),
            Some(cells::Typed::Any { .. } | cells::Typed::Otherwise)
        )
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

/// The name of a table that has none of its own.
pub fn file_name(path: &FilePath) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
