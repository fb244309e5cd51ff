//! Steps towards the least input: the shortest, and then the one whose numbers are nearest to 0.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::{Num, Value};
use crate::search::{replaced, shorter};

/// Places of a text or a list at which a change is tried.
const MAX_PLACES: usize = 16;
/// The whole numbers that are always tried.
const SMALL: i64 = 12;

/// How many parts and digits after a point it has, and how far they are from plain.
pub fn size(values: &[Value]) -> (usize, Num) {
    let of_one = |value: &Value| match value {
        Value::Text(text) => {
            (text.chars().count(), Num::from(text.chars().map(oddness).sum::<i64>()))
        }
        Value::Char(character) => (0, oddness(*character).into()),
        Value::List(_, items) | Value::Record(_, items) => {
            let (parts, distance) = size(items);
            (parts + items.len(), distance)
        }
        Value::Map(entries) => size(
            &entries.iter().map(|it| Value::list(vec![it.0.clone(), it.1.clone()])).collect_vec(),
        ),
        Value::Bool(truth) => (0, i64::from(*truth).into()),
        Value::Member(_, at) => (0, (*at as i64).into()),
        // A null is no simple example of anything.
        Value::Null | Value::Undefined => (2, Num::ZERO),
        _ => value.as_num().map_or((0, Num::ZERO), |number| {
            let sign = Num::from(i64::from(number < Num::ZERO));
            (
                number.places().unwrap_or(u8::MAX.into()) as usize,
                &(&number.abs() + &number.abs()) + &sign,
            )
        }),
    };
    values.iter().map(of_one).fold((0, Num::ZERO), |sum, it| (sum.0 + it.0, &sum.1 + &it.1))
}

fn oddness(character: char) -> i64 {
    let order = "a01bA ".find(character).map(|at| at as i64);
    order.unwrap_or(i64::from(u32::from(character)) + if character.is_control() { 200 } else { 0 })
}

/// Inputs of less size.
pub fn simpler(values: &[Value]) -> Vec<Vec<Value>> {
    // Numbers that must stay equal, or a step apart, can only move together.
    let numbers = values.iter().filter(|it| matches!(it, Value::Int(_))).filter_map(Value::as_num);
    let least = numbers.min_by_key(Num::abs);
    let shifts =
        least.iter().flat_map(|least| nearer(least).into_iter().map(move |it| least - &it));
    let shifted = shifts.map(|by| {
        let shift = |it: &Value| {
            if let Value::Int(whole) = it { Value::Int(whole - &by) } else { it.clone() }
        };
        values.iter().map(shift).collect()
    });
    let before = size(values);
    each_changed(values).into_iter().chain(shifted).filter(|it| size(it) < before).collect()
}

fn each_changed(values: &[Value]) -> Vec<Vec<Value>> {
    let places = values.iter().enumerate().take(MAX_PLACES);
    places
        .flat_map(|(at, value)| changed(value).into_iter().map(move |it| replaced(values, at, it)))
        .collect()
}

fn changed(value: &Value) -> Vec<Value> {
    match value {
        Value::Bool(_) => vec![Value::Bool(false)],
        Value::Member(of, at) => of.values().take(*at).collect(),
        Value::Text(text) => {
            let chars = text.chars().collect_vec();
            let plainer =
                (0..chars.len().min(MAX_PLACES)).cartesian_product(['a', '0', '1', 'b', 'A']);
            let plainer = plainer.map(|(at, it)| replaced(&chars, at, it));
            shorter(&chars).chain(plainer).map(|it| Value::text(String::from_iter(it))).collect()
        }
        Value::List(shape, items) => shorter(items)
            .chain(each_changed(items))
            .map(|it| Value::List(*shape, Arc::new(it)))
            .collect(),
        Value::Record(of, fields) => {
            let keeps_the_rest = |new: &Vec<Value>| {
                itertools::izip!(&of.fields, fields.iter(), new)
                    .all(|(field, a, b)| field.is_settable() || a == b)
            };
            let changed = each_changed(fields).into_iter().filter(keeps_the_rest);
            changed.map(|it| Value::Record(of.clone(), Arc::new(it))).collect()
        }
        Value::Map(entries) => {
            let (keys, values): (Vec<_>, Vec<_>) = entries.iter().cloned().unzip();
            let changed =
                each_changed(&values).into_iter().map(|it| keys.iter().cloned().zip(it).collect());
            shorter(entries).chain(changed).map(|it| Value::Map(Arc::new(it))).collect()
        }
        Value::Int(_) | Value::Float(_) | Value::Decimal(..) => {
            value.as_num().iter().flat_map(nearer).map(|it| value.ty().value_at(&it)).collect()
        }
        _ => Vec::new(),
    }
}

/// Small numbers, this one with fewer digits, and the whole ones on a halving way to it from 0.
fn nearer(number: &Num) -> Vec<Num> {
    let (whole, two) = (number.floor(), Num::from(2));
    let halves = std::iter::successors(Some(whole.abs()), |it| {
        (*it > Num::ONE).then(|| (it / &two).floor())
    });
    let halves = halves.flat_map(|it| [&whole - &it, &whole + &it, it]);
    let steps =
        (0..number.places().unwrap_or(0).min(8)).map(|places| Num::power_of_ten(-(places as i32)));
    let rounded = steps.flat_map(|step| [number.floor_to(&step), number.ceil_to(&step)]);
    let bound = &number.abs() + &Num::ONE;
    (-1..=SMALL)
        .map(Num::from)
        .chain(halves)
        .chain(rounded)
        .filter(|it| it.abs() < bound)
        .unique()
        .collect()
}
