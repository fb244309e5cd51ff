//! How far a value is from one that a person would have chosen, and steps towards such a one.

use std::sync::Arc;

use itertools::Itertools;

use super::Variation;
use super::numbers::number;
use super::vary::{fits, list};
use crate::logic::plain_value;
use crate::model::*;

/// What an argument of a strange kind costs.
const STRANGE: usize = 1000;
/// The same for a kind that the function takes, but that was not inferred.
const MISFIT: usize = 20;
/// Places of a text or a list at which a change is tried.
const MAX_PLACES: usize = 24;

impl Variation<'_> {
    pub(super) fn cost(&self, arguments: &[Value]) -> usize {
        let each = arguments.iter().enumerate().map(|(at, it)| match &self.defaults[at] {
            Some(default) if default == it => 0,
            _ if self.is_strange(at, it) => STRANGE + self.ugliness(it),
            _ if !fits(it, &self.inputs[at].ty) => MISFIT + self.ugliness(it),
            _ => 1 + self.ugliness(it),
        });
        each.sum()
    }

    fn ugliness(&self, value: &Value) -> usize {
        match value {
            Value::Text(text)
                if self.pool.examples.iter().chain(&self.pool.words).any(|it| **it == **text) =>
            {
                2
            }
            Value::Text(text) => text.chars().map(oddness).sum(),
            Value::Char(character) => oddness(*character),
            Value::List(_, items) | Value::Record(_, items) => {
                items.iter().map(|it| 2 + self.ugliness(it)).sum()
            }
            Value::Map(entries) => {
                entries.iter().map(|(k, v)| 2 + self.ugliness(k) + self.ugliness(v)).sum()
            }
            // A zero hides faults in what it is added to or multiplied with.
            _ if value.as_f64() == Some(0.0) => 4,
            Value::Int(_) | Value::Float(_) | Value::Decimal(..) => {
                let digits = |it: char| match it {
                    '0' => 1,
                    '1' | '5' => 2,
                    '2'..='9' => 3,
                    _ => 4,
                };
                value.to_string().trim_end_matches(".0").chars().map(digits).sum()
            }
            _ => 1,
        }
    }

    /// Arguments that differ in one place and cost less, the plainest first.
    pub(super) fn plainer(&self, arguments: &[Value]) -> Vec<Vec<Value>> {
        let changed = arguments.iter().enumerate().flat_map(|(at, argument)| {
            let default = self.defaults[at].clone().filter(Value::is_known);
            default
                .into_iter()
                .chain(
                    (!fits(argument, &self.inputs[at].ty))
                        .then(|| plain_value(&self.inputs[at].ty)),
                )
                .chain(simpler(argument, &self.inputs[at].ty))
                .map(move |it| replaced(arguments, at, it))
        });
        let before = self.cost(arguments);
        let costed = changed.unique().map(|it| (self.cost(&it), it)).filter(|it| it.0 < before);
        costed.sorted_by_key(|it| it.0).map(|it| it.1).collect()
    }
}

fn oddness(character: char) -> usize {
    match character {
        'a' | '0' | '1' => 2,
        'b'..='z' | '2'..='9' | 'A' | ' ' => 3,
        '!'..='~' | '\t' | '\n' => 4,
        _ => 12,
    }
}

pub fn replaced<T: Clone>(all: &[T], at: usize, new: T) -> Vec<T> {
    [&all[..at], &[new], &all[at + 1..]].concat()
}

/// Without a half, or without one item.
pub fn shorter<T: Clone>(all: &[T]) -> impl Iterator<Item = Vec<T>> {
    let halves = [&all[..all.len() / 2], &all[all.len() / 2..]].map(<[T]>::to_vec);
    halves
        .into_iter()
        .chain((0..all.len().min(MAX_PLACES)).map(|at| [&all[..at], &all[at + 1..]].concat()))
}

fn simpler(value: &Value, ty: &Type) -> Vec<Value> {
    match value {
        Value::Text(text) => {
            let chars = text.chars().collect_vec();
            let plain = |it: char| match it {
                '0' => '0',
                '1'..='9' => '1',
                'A'..='Z' => 'A',
                _ => 'a',
            };
            let all = |is_changed: fn(&char) -> bool| {
                chars.iter().map(|it| if is_changed(it) { plain(*it) } else { *it }).collect_vec()
            };
            let wholesale = [
                all(char::is_ascii_alphanumeric),
                all(char::is_ascii_alphabetic),
                all(char::is_ascii_digit),
            ];
            let singly = chars
                .iter()
                .enumerate()
                .take(MAX_PLACES)
                .map(|(at, it)| replaced(&chars, at, plain(*it)));
            shorter(&chars)
                .chain(wholesale)
                .chain(singly)
                .map(|it| Value::text(String::from_iter(it)))
                .collect()
        }
        Value::List(shape, items) => {
            let of = if let Type::List(_, of) = ty.present() { of } else { &Type::Any };
            let singly = items.iter().enumerate().take(MAX_PLACES).flat_map(|(at, item)| {
                simpler(item, of).into_iter().take(6).map(move |it| replaced(items, at, it))
            });
            shorter(items).chain(singly).map(|it| list(*shape, it)).collect()
        }
        Value::Record(of, fields) => {
            let settable = of.fields.iter().enumerate().filter(|it| it.1.is_settable());
            let singly = settable.flat_map(|(at, field)| {
                simpler(&fields[at], &field.ty).into_iter().map(move |it| replaced(fields, at, it))
            });
            singly.map(|it| Value::Record(of.clone(), Arc::new(it))).collect()
        }
        Value::Map(entries) => {
            let (fewer, of) = match ty.present() {
                Type::Map(_, of) => (shorter(entries).collect(), &**of),
                _ => (Vec::new(), &Type::Any),
            };
            let singly = entries.iter().enumerate().flat_map(|(at, (key, value))| {
                simpler(value, of)
                    .into_iter()
                    .map(move |it| replaced(entries, at, (key.clone(), it)))
            });
            fewer.into_iter().chain(singly).map(|it| Value::Map(Arc::new(it))).collect()
        }
        Value::Int(_) | Value::Float(_) | Value::Decimal(..) => {
            let Some(old) = value.as_num() else { return Vec::new() };
            let steps = (-3..(old.floor().bits() as i32 * 3 / 10 + 1)).rev().map(Num::power_of_ten);
            let rounded = steps.flat_map(|step| [old.floor_to(&step), old.ceil_to(&step)]);
            let points = [1, 5, 2, 10, 0]
                .map(Num::from)
                .into_iter()
                .chain([old.abs(), &old / &Num::from(10)])
                .chain(rounded);
            let ty = if matches!(ty.present(), Type::Int(_)) {
                ty.present().clone()
            } else {
                value.ty()
            };
            points.unique().filter_map(|it| number(&ty, &it)).collect()
        }
        _ => Vec::new(),
    }
}
