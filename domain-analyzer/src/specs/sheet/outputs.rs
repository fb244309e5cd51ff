//! The outcomes of a sheet's rules.

use itertools::Itertools;

use super::cells::is_dash;
use super::field::{Field, Kind, is_tick};
use super::values::{Habits, truth};
use crate::model::{Expr, Input, Outcome, Type, Value};
use crate::specs::feel;

#[derive(Clone)]
enum Said {
    Nothing,
    Open,
    Raises(crate::model::Name),
    Value(Expr),
}

pub fn outcomes(outputs: &[Field], inputs: &[Input], habits: Habits) -> Vec<Outcome> {
    let distinct = outputs.iter().map(|it| said(it, inputs, habits)).collect_vec();
    let outcome = |rule: usize| {
        let cells =
            || std::iter::zip(outputs, &distinct).map(|(field, said)| &said[field.ids[rule]]);
        let value = |it: &Said| match it {
            Said::Value(value) => Some(value.clone()),
            Said::Nothing => Some(Expr::constant(Value::Null)),
            _ => None,
        };
        match cells().find_map(|it| if let Said::Raises(error) = it { Some(error) } else { None }) {
            Some(error) => Outcome::Raises(error.clone()),
            None if cells().all(|it| matches!(it, Said::Nothing)) => Outcome::Open,
            None => {
                cells().map(value).collect::<Option<_>>().map_or(Outcome::Open, Outcome::Returns)
            }
        }
    };
    (0..outputs.first().map_or(0, |it| it.ids.len())).map(outcome).collect()
}

/// The members of an output's `enum`, which are in the order of their priority.
pub fn priorities(output: &Field) -> Vec<Value> {
    let Some(Type::Enum(of)) = output.heading().ty else { return Vec::new() };
    of.members.iter().map(|it| Value::Text(it.0.clone())).collect()
}

/// For each distinct cell.
fn said(field: &Field, inputs: &[Input], habits: Habits) -> Vec<Said> {
    let is_ticked = field.is_ticked();
    let is_text = field.heading().ty.is_some_and(|it| Kind::of(&it) == Kind::Word);
    let are_truths = field
        .texts
        .iter()
        .all(|it| truth(it).is_some() || is_dash(it) || *it == "?" || it.starts_with("raises "));
    let constant = |text: &str| {
        let number =
            habits.number(text).filter(|it| it.1.is_empty() && !is_code(text)).map(|it| it.0);
        let truth = truth(text)
            .filter(|_| are_truths || ["true", "false"].contains(&text))
            .map(Value::Bool);
        number.or(truth).or_else(|| habits.time(text)).filter(|_| !is_text)
    };
    // A word that names an input is that word, unless the input is a number.
    let computed = |text: &str| {
        let is_word =
            |it: &Expr| it.as_input().is_some_and(|at| !inputs[at].ty.present().is_numeric());
        let is_meant = |it: &Expr| {
            it.value().is_none()
                || text.starts_with(['"', '[', '{', '@'])
                || text.ends_with(')')
                || text == "null"
        };
        feel::expression(text, &mut &*inputs).filter(|it| !is_word(it) && is_meant(it))
    };
    let read = |text: &&str| match (*text, text.strip_prefix("raises ")) {
        ("?", _) => Said::Open,
        _ if is_ticked => Said::Value(Expr::truth(is_tick(text))),
        _ if is_dash(text) => Said::Nothing,
        (_, Some(error)) if !error.trim().contains(' ') => Said::Raises(error.trim().into()),
        _ => Said::Value(
            constant(text)
                .map(Expr::constant)
                .or_else(|| computed(text))
                .unwrap_or_else(|| Expr::constant(Value::text(*text))),
        ),
    };
    field.texts.iter().map(read).collect()
}

/// `007`
fn is_code(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
}
