//! The text of quick fixes, in the manner of the cells that are there.

use itertools::Itertools;

use super::field::Field;
use super::layout::Layout;
use super::values::{TRUTHS, truth};
use super::write::cell_text;
use super::{Entry, Sheet};
use crate::logic::ValueSet;
use crate::model::{Edit, Expr, Repair, Span, Subject, Value};
use crate::specs::fence::line_end;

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
    let layout = sheet.layout()?;
    let cell = |column: usize, test: &Expr| {
        let field = &layout.inputs[column];
        if let Some(pair) = sheet.pairs.iter().find(|it| it.column == field.place) {
            let set = ValueSet::as_written(test, &table.columns[column].term)?;
            let ends = pair.cells(&set.numbers, subject.inputs[column].ty.present())?;
            let written = |it: Value| {
                (notation.cell)(&spelled(&it, field, &layout).unwrap_or(it.to_string()))
            };
            return Some(
                ends.map(|it| it.map(written).unwrap_or_default()).join(notation.separator),
            );
        }
        let written = cell_text(test, &table.columns[column].term, &subject.inputs, &|it| {
            spelled(it, field, &layout)
        })
        .ok()?;
        let is_wildcard = |it: &&&str| {
            matches!(super::cells::read(it, layout.habits), super::cells::Typed::Any { .. })
        };
        let usual = layout
            .inputs
            .iter()
            .flat_map(|it| &it.texts)
            .find(is_wildcard)
            .filter(|it| !it.is_empty());
        Some((notation.cell)(if written == "-" { usual.unwrap_or(&"any") } else { &written }))
    };
    match repair {
        Repair::SetTest { span, test, .. } => {
            let column =
                layout.inputs.iter().position(|it| it.entries.iter().any(|it| it.span == *span))?;
            (!span.range().is_empty()).then_some(vec![Edit::replace(*span, cell(column, test)?)])
        }
        Repair::RemoveRule { rule, .. } if !layout.rules_are_columns => {
            let line = line_of(text, *layout.rules.get(*rule)?);
            Some(vec![Edit::remove_line(text, line)])
        }
        Repair::AddRules { rows, .. } => {
            let size =
                if layout.rules_are_columns { layout.rows.len() } else { layout.rows[0].len() };
            let rule = |(at, tests): (usize, &Vec<Expr>)| {
                let mut cells = vec![String::new(); size];
                layout
                    .labels
                    .iter()
                    .for_each(|it| cells[it.place] = (notation.cell)(&next_label(it, at)));
                layout.outputs.iter().for_each(|it| cells[it.place] = "?".into());
                for (column, test) in tests.iter().enumerate() {
                    cells[layout.inputs[column].place] = cell(column, test)?;
                }
                Some(cells)
            };
            let rules: Vec<Vec<String>> =
                rows.iter().enumerate().map(rule).collect::<Option<_>>()?;
            Some(if layout.rules_are_columns {
                as_columns(text, &layout, &rules, notation)
            } else {
                vec![as_rows(text, &layout, &rules, notation)?]
            })
        }
        _ => None,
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

fn line_of(text: &str, span: Span) -> Span {
    let start = text[..span.start].rfind(['\r', '\n']).map_or(0, |at| at + 1);
    Span::new(start, text[span.end..].find(['\r', '\n']).map_or(text.len(), |at| span.end + at))
}

fn next_label(labels: &Field, added: usize) -> String {
    let split = labels
        .texts
        .iter()
        .map(|it| it.split_at(it.trim_end_matches(|it: char| it.is_ascii_digit()).len()));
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
