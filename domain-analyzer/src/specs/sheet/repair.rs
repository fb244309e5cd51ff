//! The text of quick fixes, in the manner of the cells that are there.

use itertools::Itertools;

use super::cells::{self, Typed};
use super::field::Field;
use super::layout::{Layout, prefix_and_number};
use super::values::{TRUTHS, truth};
use super::write::cell_text;
use super::{Entry, Sheet};
use crate::logic::ValueSet;
use crate::model::{Edit, Expr, Repair, Span, Subject, Value};
use crate::specs::lines::{line_end, line_of};

/// How a format writes a row.
pub struct Notation<'a> {
    pub cell: &'a dyn Fn(&str) -> String,
    pub separator: &'a str,
    pub ends: [&'a str; 2],
}

pub fn edits(
    text: &str,
    sheets: &[Sheet],
    subject: &Subject,
    repair: &Repair,
    notation: &Notation,
) -> Option<Vec<Edit>> {
    let table = subject.tables.first()?;
    let holds_it =
        |sheet: &&Sheet| sheet.rows.iter().flatten().any(|it| it.span.start == table.span.start);
    let sheet = sheets.iter().find(holds_it)?;
    let layout = &sheet.layout()?;
    let writer = Writer { sheet, layout, subject, notation };
    match repair {
        Repair::SetTest { span, test, .. } if !span.range().is_empty() => {
            let column =
                layout.inputs.iter().position(|it| it.entries.iter().any(|it| it.span == *span))?;
            // The rules below would change with the name of their group.
            (!layout.inputs[column].has_groups).then_some(())?;
            Some(vec![Edit::replace(*span, writer.cell(column, test)?)])
        }
        Repair::RemoveRule { rule, .. } if !layout.rules_are_columns => {
            let names_group = |it: &Field| it.has_groups && !it.entries[*rule].text.is_empty();
            let line = line_of(text, *layout.rules.get(*rule)?);
            (!layout.inputs.iter().any(names_group)).then(|| vec![Edit::remove_line(text, line)])
        }
        Repair::AddRules { rows, .. } => {
            let rules = rows.iter().enumerate().map(|(at, tests)| writer.rule(at, tests));
            let rules: Vec<Vec<String>> = rules.collect::<Option<_>>()?;
            Some(match layout.rules_are_columns {
                true => as_columns(text, layout, &rules, notation),
                false => vec![as_rows(text, layout, &rules, notation)?],
            })
        }
        _ => None,
    }
}

struct Writer<'a> {
    sheet: &'a Sheet<'a>,
    layout: &'a Layout<'a>,
    subject: &'a Subject,
    notation: &'a Notation<'a>,
}

impl Writer<'_> {
    /// The cells of a new rule, after so many other new ones.
    fn rule(&self, added: usize, tests: &[Expr]) -> Option<Vec<String>> {
        let Layout { rows, labels, inputs, outputs, rules_are_columns, .. } = self.layout;
        let mut cells =
            vec![String::new(); if *rules_are_columns { rows.len() } else { rows[0].len() }];
        labels.iter().for_each(|it| cells[it.place] = (self.notation.cell)(&next_label(it, added)));
        outputs.iter().for_each(|it| cells[it.place] = "?".into());
        for (column, test) in tests.iter().enumerate() {
            cells[inputs[column].place] = self.cell(column, test)?;
        }
        Some(cells)
    }

    /// Two cells, where a range takes two columns.
    fn cell(&self, column: usize, test: &Expr) -> Option<String> {
        let (field, term) =
            (&self.layout.inputs[column], &self.subject.tables[0].columns[column].term);
        let spelled = |it: &Value| spelled(it, field, self.layout);
        let Some(pair) = self.sheet.pairs.iter().find(|it| it.column == field.place) else {
            let written = cell_text(test, term, &self.subject.inputs, &spelled).ok()?;
            return Some((self.notation.cell)(if written == "-" {
                self.wildcard()
            } else {
                &written
            }));
        };
        let numbers = ValueSet::as_written(test, term)?.numbers;
        let ends = pair.cells(&numbers, self.subject.inputs[column].ty.present())?;
        let written = |it: Value| (self.notation.cell)(&spelled(&it).unwrap_or(it.to_string()));
        Some(ends.map(|it| it.map(written).unwrap_or_default()).join(self.notation.separator))
    }

    /// How the table says "anything".
    fn wildcard(&self) -> &str {
        let is_wildcard =
            |it: &&str| matches!(cells::read(it, self.layout.habits), Typed::Any { .. });
        let mut texts = self.layout.inputs.iter().flat_map(|it| &it.texts).copied();
        texts.find(is_wildcard).filter(|it| !it.is_empty()).unwrap_or("any")
    }
}

fn as_rows(
    text: &str,
    layout: &Layout,
    rules: &[Vec<String>],
    notation: &Notation,
) -> Option<Edit> {
    let last = line_of(text, *layout.rules.last()?);
    let (line, [open, close]) = (last.of(text), notation.ends);
    let margin = if open.is_empty() {
        ""
    } else {
        &line[..line.len() - line.trim_start_matches([' ', '\t', '>']).len()]
    };
    let row = |cells: &Vec<String>| {
        format!("{}{margin}{open}{}{close}", line_end(text), cells.join(notation.separator))
    };
    Some(Edit::insert(last.end, rules.iter().map(row).join("")))
}

fn as_columns(
    text: &str,
    layout: &Layout,
    rules: &[Vec<String>],
    notation: &Notation,
) -> Vec<Edit> {
    let append = |line: Span, lacking: usize, cells: &mut dyn Iterator<Item = &str>| {
        let bar = notation.separator.trim();
        let is_closed = !notation.ends[1].is_empty() && line.of(text).trim_end().ends_with(bar);
        let cells =
            std::iter::repeat_n("", lacking).chain(cells).collect_vec().join(notation.separator);
        let start = if is_closed { " " } else { notation.separator };
        Edit::insert(
            line.start + line.of(text).trim_end_matches(' ').len(),
            format!("{start}{cells}{}", notation.ends[1]),
        )
    };
    let lacking = |row: &[Entry]| {
        row.iter()
            .tuple_windows()
            .filter(|(a, b)| b.span.range().is_empty() && a.span.end == b.span.start)
            .count()
    };
    let rows = layout.rows.iter().enumerate().map(|(at, row)| {
        append(
            line_of(text, row[0].span.to(row[row.len() - 1].span)),
            lacking(row),
            &mut rules.iter().map(|it| it[at].as_str()),
        )
    });
    // Markdown's line of dashes must grow with its header.
    let below_header = line_of(text, layout.header).end + line_end(text).len();
    let dashes = (!notation.ends[1].is_empty()).then(|| {
        append(line_of(text, Span::at(below_header)), 0, &mut rules.iter().map(|_| "---"))
    });
    rows.chain(dashes).collect()
}

fn next_label(labels: &Field, added: usize) -> String {
    let split = labels.texts.iter().map(|it| prefix_and_number(it));
    let last =
        split.filter_map(|(prefix, number)| Some((number.parse::<usize>().ok()?, prefix))).max();
    let (number, prefix) = last.unwrap_or((labels.ids.len(), "rule "));
    if labels.texts == [""] {
        String::new()
    } else {
        format!("{prefix}{}", number.saturating_add(added + 1))
    }
}

/// `None` where the usual spelling will do.
fn spelled(value: &Value, field: &Field, layout: &Layout) -> Option<String> {
    match value {
        Value::Bool(wanted) => {
            let known = field.texts.iter().find(|it| truth(it).is_some())?;
            let word =
                TRUTHS.iter().find(|pair| pair.iter().any(|it| it.eq_ignore_ascii_case(known)))?
                    [usize::from(!wanted)];
            let capitals = known.chars().take_while(char::is_ascii_uppercase).count();
            let (head, tail) = word.split_at(if capitals > 1 { word.len() } else { capitals });
            Some(head.to_uppercase() + tail)
        }
        Value::Text(_) | Value::Member(..) => {
            (!field.tests().any(|it| it.is_quoted)).then(|| value.unquoted())
        }
        Value::Decimal(..) if layout.habits.decimal_comma => {
            Some(value.to_string().replace('.', ","))
        }
        _ => None,
    }
}
