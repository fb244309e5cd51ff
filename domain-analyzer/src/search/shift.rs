//! Aimed steps: a comparison that misses by some gap is likely met if an input moves by as much.

use std::sync::Arc;

use itertools::Itertools;

use super::numbers::number;
use super::plainness::replaced;
use super::vary::list;
use crate::model::*;

/// Places of a text or a list that are moved.
const MAX_PLACES: usize = 20;
const MAX_GROWTH: i64 = 300;
/// Digits before a place that take its carry.
const MAX_DIGITS: usize = 18;

/// The arguments with one number, digit or length moved, to close a gap or to come next to it.
pub fn shifted(arguments: &[Value], inputs: &[Input], gap: f64) -> Vec<Vec<Value>> {
    let steps = match gap {
        0.0 => vec![1.0, -1.0],
        _ if gap.abs() <= 1.0 => vec![-gap, gap],
        _ => vec![-gap, gap.signum() - gap, gap],
    };
    let places = steps.into_iter().filter_map(Num::from_f64).cartesian_product(0..arguments.len());
    let moved = places.flat_map(|(step, at)| {
        moved(&arguments[at], &inputs[at].ty, &step)
            .into_iter()
            .map(move |it| replaced(arguments, at, it))
    });
    moved.collect()
}

fn moved(value: &Value, ty: &Type, step: &Num) -> Vec<Value> {
    let whole = step.to_i64();
    match value {
        Value::Text(text) => {
            let chars = text.chars().collect_vec();
            let places = (0..chars.len().min(MAX_PLACES))
                .filter_map(|at| with_digit_moved(&chars, at, whole?));
            // Much of what is checked in a text is that the rest of it is a numeral.
            let letters = chars.iter().positions(|it| !it.is_ascii_digit()).take(MAX_PLACES);
            let numerals = letters.filter(|_| whole == Some(1)).map(|at| {
                let rest = chars[at..].iter().map(|it| if it.is_ascii_digit() { *it } else { '0' });
                chars[..at].iter().copied().chain(rest).collect()
            });
            places
                .chain(numerals)
                .chain(resized(&chars, whole, '0'))
                .map(|it| Value::text(String::from_iter(it)))
                .collect()
        }
        Value::List(shape, items) => {
            let of = if let Type::List(_, of) = ty.present() { of } else { &Type::Any };
            let places = items.iter().enumerate().take(MAX_PLACES / 2);
            let singly = places.flat_map(|(at, it)| {
                moved(it, of, step).into_iter().map(move |it| replaced(items, at, it))
            });
            let resized = items.last().and_then(|last| resized(items, whole, last.clone()));
            singly.chain(resized).map(|it| list(*shape, it)).collect()
        }
        Value::Record(of, fields) => {
            let settable = of.fields.iter().enumerate().filter(|it| it.1.is_settable());
            let singly = settable.flat_map(|(at, field)| {
                moved(&fields[at], &field.ty, step)
                    .into_iter()
                    .map(move |it| replaced(fields, at, it))
            });
            singly.map(|it| Value::Record(of.clone(), Arc::new(it))).collect()
        }
        _ => {
            let ty = match ty.present() {
                Type::Any | Type::Number if !step.is_whole() => Type::Float,
                declared @ Type::Int(_) => declared.clone(),
                _ => value.ty(),
            };
            value.as_num().and_then(|it| number(&ty, &(&it + step))).into_iter().collect()
        }
    }
}

fn resized<T: Clone>(items: &[T], by: Option<i64>, filler: T) -> Option<Vec<T>> {
    let length = items.len().checked_add_signed(by.filter(|it| *it <= MAX_GROWTH)? as isize)?;
    Some(items.iter().cloned().chain(std::iter::repeat(filler)).take(length).collect())
}

/// Adds to the numeral that ends at a place, or else to the code of the character there.
fn with_digit_moved(chars: &[char], at: usize, step: i64) -> Option<Vec<char>> {
    let width =
        chars[..=at].iter().rev().take(MAX_DIGITS).take_while(|it| it.is_ascii_digit()).count();
    if width == 0 {
        let code = u32::try_from(i64::from(u32::from(chars[at])).checked_add(step)?).ok()?;
        return Some(replaced(chars, at, char::from_u32(code).filter(|it| !it.is_control())?));
    }
    let start = at + 1 - width;
    let old: i64 = String::from_iter(&chars[start..=at]).parse().ok()?;
    let new = format!("{:0width$}", old.checked_add(step).filter(|it| *it >= 0)?);
    Some([&chars[..start], &new.chars().collect_vec(), &chars[at + 1..]].concat())
}
