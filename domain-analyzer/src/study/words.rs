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
    let is_plain = |part: &Expr| match part.operation() {
        Some((Op::If, _)) => false,
        Some((Op::Matches(pattern), _)) => pattern.source().len() <= 2 * MAX_SIZE,
        _ => part.value() != Some(&Value::Unknown),
    };
    expr.size() <= MAX_SIZE && expr.parts().all(is_plain)
}

/// "a", "a and b", "a, b and c"
pub fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => items.concat(),
    }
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

fn as_range(first: &Expr, second: &Expr) -> Option<String> {
    let bound = |test: &Expr| {
        let (inner, is_negated) =
            test.operands_of(&Op::Not).map_or((test, false), |it| (&it[0], true));
        let (term, cmp, limit) = inner.as_comparison()?;
        Some((term.clone(), if is_negated { cmp.negated() } else { cmp }, limit.clone()))
    };
    let mut bounds = [bound(first)?, bound(second)?];
    bounds.sort_by_key(|(_, cmp, _)| matches!(cmp, Cmp::Lt | Cmp::Le));
    let [(term, above, low), (same, below, high)] = bounds;
    match (above, below) {
        _ if term != same => None,
        (Cmp::Ge, Cmp::Le) if low == high => Some(format!("{term} = {low}")),
        (Cmp::Gt | Cmp::Ge, Cmp::Lt | Cmp::Le) => {
            Some(format!("{low} {} {term} {} {high}", above.mirrored().symbol(), below.symbol()))
        }
        _ => None,
    }
}
