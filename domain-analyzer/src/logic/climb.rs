//! The last resort: changes one value at a time, and keeps what brings the goal closer.

use std::sync::Arc;

use itertools::Itertools;

use super::Budget;
use super::assemble::plain_value;
use crate::model::{Cmp, Expr, Input, Kind, Num, Op, Type, Value};

/// Steps beyond which the search is given up.
pub const MAX_STEPS: usize = 8000;
const NODES_PER_STEP: usize = 4;

/// Inputs that satisfy a goal, found from `start`. It proves nothing when it fails.
pub fn climb(
    goal: &Expr,
    inputs: &[Input],
    start: Vec<Value>,
    budget: &Budget,
) -> Option<Vec<Value>> {
    if goal.holds(&start) == Some(true) {
        return Some(start);
    }
    let constants = goal.parts().filter_map(Expr::value);
    let flattened = constants
        .flat_map(|it| it.items(16).filter(|_| it.as_text().is_none()).unwrap_or(vec![it.clone()]));
    let pool: Vec<Value> = flattened.unique().take(24).collect();
    let places: Vec<&Expr> = goal.parts().filter(|part| is_place(part)).unique().collect();

    let (mut closest, mut best) = (distance(goal, true, &start), start);
    while closest > 0.0 {
        let before = closest;
        for place in &places {
            let others = places.iter().map(|other| other.eval(&best));
            let pool: Vec<Value> = pool.iter().cloned().chain(others).collect();
            let ty = place.ty(inputs);
            let candidates = neighbours(&place.eval(&best), &ty, &pool)
                .into_iter()
                .chain(other_kinds(goal, place));
            let base = best.clone();
            for candidate in candidates {
                budget
                    .spend(1 + (goal.size() + inputs.len() + candidate.weight()) / NODES_PER_STEP)
                    .then_some(())?;
                let mut changed = base.clone();
                set(&mut changed, place, candidate);
                let now = distance(goal, true, &changed);
                if now < closest {
                    (closest, best) = (now, changed);
                }
            }
        }
        if closest == before {
            return None;
        }
    }
    Some(best)
}

/// An input, or a field or a constant key of one.
fn is_place(expr: &Expr) -> bool {
    match expr.operation() {
        Some((Op::Field(_), [record])) => is_place(record),
        Some((Op::Index(_), [container, key])) => key.value().is_some() && is_place(container),
        _ => expr.as_input().is_some(),
    }
}

fn set(values: &mut [Value], place: &Expr, new: Value) {
    let Some((op, [whole, rest @ ..])) = place.operation() else {
        if let Some(input) = place.as_input() {
            values[input] = new;
        }
        return;
    };
    let mut changed = whole.eval(values);
    let key = rest.first().and_then(Expr::value);
    let slot = match (op, &mut changed) {
        (Op::Field(name), Value::Record(of, fields)) => {
            let settable = of.field(name).filter(|(_, field)| field.is_settable());
            settable.and_then(|(at, _)| Arc::make_mut(fields).get_mut(at))
        }
        (_, Value::List(_, items)) => {
            key.and_then(Value::as_i64).and_then(|at| Arc::make_mut(items).get_mut(at as usize))
        }
        (_, Value::Map(entries)) => {
            Arc::make_mut(entries).iter_mut().find(|it| Some(&it.0) == key).map(|it| &mut it.1)
        }
        _ => None,
    };
    if let Some(slot) = slot {
        *slot = new;
        set(values, whole, changed);
    }
}

/// Values of the kinds that the goal asks about, and one that is of none of them.
fn other_kinds(goal: &Expr, place: &Expr) -> Vec<Value> {
    let asked = goal.parts().filter_map(|part| match part.operation()? {
        (Op::Is(kind), [operand]) if operand == place => Some(*kind),
        _ => None,
    });
    let kinds = asked.flat_map(|kind| [kind, Kind::Text, Kind::Int]).unique();
    kinds.map(|kind| plain_value(&kind.ty())).collect()
}

/// Values of a type that are one step from this one, the plainest first.
pub fn neighbours(value: &Value, ty: &Type, pool: &[Value]) -> Vec<Value> {
    match (value, ty.present()) {
        (Value::Null | Value::Undefined, present) => vec![plain_value(present)],
        (Value::Bool(truth), _) => vec![Value::Bool(!truth)],
        (Value::Member(of, _), _) => of.values().collect(),
        (Value::Text(text), _) => texts_near(text, pool).into_iter().map(Value::text).collect(),
        (Value::List(shape, items), Type::List(_, of)) => lists_near(items, of, pool)
            .into_iter()
            .map(|it| Value::List(*shape, Arc::new(it)))
            .collect(),
        (_, ty) if ty.is_numeric() || *ty == Type::Any => {
            let near =
                value.as_num().map(|number| numbers_near(&number, ty, pool)).unwrap_or_default();
            near.iter().map(|number| ty.value_at(number)).filter(Value::is_known).collect()
        }
        _ => Vec::new(),
    }
}

fn numbers_near(number: &Num, ty: &Type, pool: &[Value]) -> Vec<Num> {
    let unit = ty.step().unwrap_or(Num::ONE);
    let fine = (*ty == Type::Float)
        .then(|| [0.5, 0.1, 0.01].map(Num::from_f64))
        .into_iter()
        .flatten()
        .flatten();
    let strides =
        [1, 2, 3, 5, 10, 30, 100, 1000, 10_000, 1_000_000].map(|times| &unit * &Num::from(times));
    let moved =
        strides.into_iter().chain(fine).flat_map(|stride| [number + &stride, number - &stride]);
    let stated =
        pool.iter().filter_map(Value::as_num).flat_map(|it| [&it + &unit, &it - &unit, it]);
    let is_valid = |it: &Num| {
        (*ty == Type::Float || (it / &unit).is_whole())
            && ty.limits().is_none_or(|(least, greatest)| (least..=greatest).contains(it))
    };
    moved.chain(stated).chain([-number, number + number]).filter(is_valid).unique().collect()
}

fn texts_near(text: &str, pool: &[Value]) -> Vec<String> {
    let stated =
        pool.iter().filter(|it| matches!(it, Value::Text(_) | Value::Char(_))).map(Value::unquoted);
    let parts: Vec<String> =
        stated.chain(["a", "1", "A", " ", "!"].map(String::from)).unique().collect();
    let joined = parts
        .iter()
        .flat_map(|part| [part.clone(), format!("{text}{part}"), format!("{part}{text}")]);
    let mut near: Vec<String> =
        joined.chain([String::new(), text.repeat(2), text.to_uppercase()]).collect();
    near.extend(pool.iter().filter_map(Value::as_i64).map(|number| number.to_string()));
    for (at, character) in text.char_indices().take(12) {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let adjacent = [character as u32 + 1, (character as u32).max(33) - 1]
            .into_iter()
            .filter_map(char::from_u32);
        let swapped =
            adjacent.map(String::from).chain(parts.iter().cloned()).chain([String::new()]);
        near.extend(swapped.map(|part| format!("{before}{part}{after}")));
    }
    near
}

fn lists_near(items: &[Value], of: &Type, pool: &[Value]) -> Vec<Vec<Value>> {
    let last = items.last().cloned().unwrap_or_else(|| plain_value(of));
    let added = neighbours(&last, of, pool).into_iter().take(2).chain([last]);
    let mut near: Vec<Vec<Value>> = added.map(|new| [items, &[new]].concat()).collect();
    near.extend(items.split_last().map(|(_, shorter)| shorter.to_vec()));
    for (at, item) in items.iter().enumerate().take(if items.len() > 100 { 0 } else { 6 }) {
        let with = |new: Value| [&items[..at], &[new], &items[at + 1..]].concat();
        near.extend(neighbours(item, of, pool).into_iter().map(with));
    }
    near
}

/// Zero if the test is `wanted`, and smaller the closer it is to that.
fn distance(test: &Expr, wanted: bool, values: &[Value]) -> f64 {
    match test.operation() {
        Some((Op::Not, [inner])) => distance(inner, !wanted, values),
        Some((op @ (Op::And | Op::Or), parts)) => {
            let each = parts.iter().map(|part| distance(part, wanted, values));
            if (*op == Op::And) == wanted { each.sum() } else { each.fold(f64::MAX, f64::min) }
        }
        _ => match (test.holds(values), test.as_comparison()) {
            (Some(truth), _) if truth == wanted => 0.0,
            (None, _) => 2.0,
            (_, Some((left, cmp, right))) => {
                let cmp = if wanted { cmp } else { cmp.negated() };
                comparison_distance(&left.eval(values), cmp, &right.eval(values))
            }
            _ => 1.0,
        },
    }
}

/// How far a comparison that fails is from holding: above 0, and at most 1.
pub fn comparison_distance(left: &Value, cmp: Cmp, right: &Value) -> f64 {
    let apart = match (left.as_f64().zip(right.as_f64()), left.as_text().zip(right.as_text())) {
        _ if cmp == Cmp::Ne => 0.0,
        (Some((a, b)), _) if (a - b).is_finite() => (a - b).abs(),
        (_, Some((a, b))) if a.len() + b.len() < 200 => strsim::levenshtein(a, b) as f64,
        _ => return 1.0,
    };
    let scaled = (apart + 0.01).ln_1p();
    scaled / (scaled + 1.0)
}
