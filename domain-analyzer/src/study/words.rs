//! Predicates as a tester would say them.

use itertools::Itertools;

use crate::model::{Cmp, Expr, Op, Value};
use crate::program::one_line;

/// `24.9 < bmi < 25 and zone = home`
pub fn in_words(test: &Expr) -> String {
    match test.operation() {
        Some((Op::And, parts)) => {
            let mut parts = parts.iter().peekable();
            let mut words = Vec::new();
            while let Some(part) = parts.next() {
                let range = parts.peek().and_then(|next| as_range(part, next));
                parts.next_if(|_| range.is_some());
                words.push(range.unwrap_or_else(|| bracketed(part)));
            }
            words.join(" and ")
        }
        Some((Op::Or, parts)) => parts.iter().map(in_words).join(" or "),
        Some((Op::Not, [inner])) => match inner.as_comparison() {
            Some((left, cmp, right)) => in_words(&left.compare(cmp.negated(), right)),
            None if inner.operands_of(&Op::And).is_some() => format!("not ({})", in_words(inner)),
            None => format!("not {}", bracketed(inner)),
        },
        Some((Op::Compare(Cmp::Eq), [left, right])) => format!("{left} = {right}"),
        _ => one_line(&test.to_string()),
    }
}

/// A test of a term without the term, as the cell of a table has it.
pub fn as_cell(test: &Expr, term: &Expr) -> String {
    let of_term =
        |part: &Expr| part.as_comparison().filter(|it| it.0 == term).map(|it| (it.1, it.2.clone()));
    match (of_term(test), test.operation()) {
        _ if test.as_bool() == Some(true) => "-".into(),
        _ if test == term => "true".into(),
        _ if *test == term.not() => "false".into(),
        (Some((Cmp::Eq, value)), _) => value.to_string(),
        (Some((cmp, value)), _) => format!("{} {value}", cmp.symbol()),
        (_, Some((Op::Or, parts))) => parts.iter().map(|part| as_cell(part, term)).join(", "),
        (_, Some((Op::And, parts))) => {
            match parts.iter().map(of_term).collect::<Option<Vec<_>>>().as_deref() {
                Some([(lower @ (Cmp::Gt | Cmp::Ge), low), (upper @ (Cmp::Lt | Cmp::Le), high)]) => {
                    let (open, close) = (
                        if *lower == Cmp::Ge { '[' } else { '(' },
                        if *upper == Cmp::Le { ']' } else { ')' },
                    );
                    format!("{open}{low}..{high}{close}")
                }
                Some(all) if all.iter().all(|it| it.0 == Cmp::Ne) => {
                    format!("not({})", all.iter().map(|it| &it.1).join(", "))
                }
                _ => in_words(test),
            }
        }
        _ => in_words(test),
    }
}

/// Whether an expression reads well. One that is merged from branches does not.
pub fn is_readable(expr: &Expr) -> bool {
    const MAX_SIZE: usize = 24;
    expr.size() <= MAX_SIZE && expr.parts().all(|part| part.operands_of(&Op::If).is_none())
}

/// "a", "a and b", "a, b and c"
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// "1 case", "2 cases"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn shown(value: &Value) -> String {
    one_line(&value.to_string())
}

fn bracketed(test: &Expr) -> String {
    if test.operands_of(&Op::Or).is_some() {
        format!("({})", in_words(test))
    } else {
        in_words(test)
    }
}

fn as_range(lower: &Expr, upper: &Expr) -> Option<String> {
    let ((term, above, low), (same, below, high)) =
        (lower.as_comparison()?, upper.as_comparison()?);
    let is_range = term == same && matches!((above, below), (Cmp::Gt | Cmp::Ge, Cmp::Lt | Cmp::Le));
    is_range
        .then(|| format!("{low} {} {term} {} {high}", above.mirrored().symbol(), below.symbol()))
}
