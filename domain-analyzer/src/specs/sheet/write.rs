//! Tables as rows of cells that read back the same, and cells that stay text.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::model::*;
use crate::specs::directive;
use crate::specs::feel::write::{self as feel, Written};

pub struct Rows {
    pub name: String,
    /// The note that holds its policy and its function.
    pub order: String,
    /// The header, then the rules.
    pub rows: Vec<Vec<String>>,
}

pub fn tables(subjects: &[Subject]) -> Result<Vec<Rows>, String> {
    subjects
        .iter()
        .flat_map(|subject| {
            subject.tables.iter().map(move |it| rows(subject, &it.in_plain_order()))
        })
        .collect()
}

fn rows(subject: &Subject, table: &Table) -> Result<Rows, String> {
    let inputs = &subject.inputs[..];
    let test = |test: &Expr, term: &Expr| {
        cell_text(test, term, inputs, &|_| None).map(|it| if it == "-" { "any".into() } else { it })
    };
    let heading = |column: &Column| {
        let domain = column.term.as_input().and_then(|at| inputs[at].domain.as_ref());
        let domain = domain
            .map(|it| {
                test(
                    &it.substitute(
                        &column.term.compare_to(Cmp::Eq, Value::Null),
                        &Expr::truth(false),
                    ),
                    &column.term,
                )
            })
            .transpose()?;
        let ty = type_name(&column.term.ty(inputs)).map(|ty| {
            format!(": {ty}{}", domain.map(|it| format!(" in {it}")).unwrap_or_default())
        });
        Ok(format!("{}{}", column.name, ty.unwrap_or_default()))
    };
    let outputs = table.outputs.iter().map(|it| Ok(format!("→ {it}")));
    let header = table.columns.iter().map(heading).chain(outputs).collect();
    let rule = |rule: &Rule| {
        let cells = std::iter::zip(&rule.cells, &table.columns)
            .map(|(cell, column)| test(cell.test(), &column.term));
        let output = |at: usize| match &rule.outcome {
            Outcome::Returns(values) => values
                .get(at)
                .filter(|it| it.as_undecided().is_none())
                .and_then(|it| feel::expression(it, inputs).ok()),
            Outcome::Raises(_) => Some(rule.outcome.to_string()),
            Outcome::Open => None,
        };
        cells
            .chain((0..table.outputs.len()).map(|at| Ok(output(at).unwrap_or("?".into()))))
            .collect()
    };
    let rows = std::iter::once(header)
        .chain(table.rules.iter().map(rule))
        .collect::<Result<_, String>>()?;
    let policy = table.policy.name().to_lowercase();
    // A sheet's columns are its inputs, and a computed one is no parameter of the function.
    let are_inputs = table.columns.iter().all(|it| it.term.as_input().is_some());
    let target = directive::target(subject).filter(|_| are_inputs);
    let order = [directive::MARK.into(), policy].into_iter().chain(target).join(" ");
    Ok(Rows { name: subject.name.clone(), order, rows })
}

/// `spelled` may give a value another spelling than the usual one.
pub(super) fn cell_text(
    test: &Expr,
    term: &Expr,
    inputs: &[Input],
    spelled: &dyn Fn(&Value) -> Option<String>,
) -> Written {
    let usual = |value: &Value| match value {
        Value::Time(TimeKind::TimeOfDay, TimeKind::DAY) => Ok("24:00".into()),
        Value::Time(..) => Ok(value.to_string()),
        _ => feel::literal(value),
    };
    feel::test(test, term, inputs, &|it| spelled(it).map_or_else(|| usual(it), Ok))
}

fn type_name(ty: &Type) -> Option<String> {
    Some(match ty {
        Type::Optional(inner, _) => format!("{}?", type_name(inner)?),
        Type::Number => Type::INT.to_string(),
        Type::Char => Type::Text.to_string(),
        Type::Enum(of) => {
            format!("enum({})", of.members.iter().map(|it| Value::Text(it.0.clone())).join(", "))
        }
        Type::Any | Type::Opaque | Type::List(..) | Type::Map(..) | Type::Record(_) => return None,
        plain => plain.to_string(),
    })
}

/// A sheet takes a cell that starts with an apostrophe as text.
pub fn without_formula(cell: String) -> String {
    let is_number = cell.parse::<f64>().is_ok_and(f64::is_finite);
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    if is_formula || cell.starts_with(['\t', '\r']) { format!("'{cell}") } else { cell }
}

/// A Markdown table, which also reads well in a terminal.
pub fn padded(mut rows: Vec<Vec<String>>) -> String {
    // A wider cell stands out of line, so that it does not widen every row.
    const MAX_WIDTH: usize = 120;
    let mut widths = vec![3; rows.first().map_or(0, Vec::len)];
    for row in &rows {
        std::iter::zip(&mut widths, row)
            .for_each(|(width, cell)| *width = cell.width().clamp(*width, MAX_WIDTH));
    }
    rows.insert(1, widths.iter().map(|width| "-".repeat(*width)).collect());
    let cell = |(text, width): (&String, &usize)| {
        format!("| {text}{} ", " ".repeat(width.saturating_sub(text.width())))
    };
    rows.iter()
        .map(|row| std::iter::zip(row, &widths).map(cell).collect::<String>() + "|\n")
        .collect()
}

/// Escapes only what a renderer would act on, so that `a < b` and `too_old` stay readable.
pub fn without_markup(text: &str) -> String {
    let (mut escaped, mut before) = (String::new(), ' ');
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let after = characters.peek().copied().unwrap_or(' ');
        let is_markup = match character {
            '\\' | '|' | '`' | '~' | '$' => true,
            '*' => before != ' ' || after != ' ',
            '_' => !before.is_alphanumeric() || !after.is_alphanumeric(),
            '<' | '&' => after.is_alphabetic() || "/!?#".contains(after),
            '(' => before == ']',
            _ => false,
        };
        escaped.extend(is_markup.then_some('\\'));
        escaped.push(if character.is_control() { ' ' } else { character });
        before = character;
    }
    escaped
}
