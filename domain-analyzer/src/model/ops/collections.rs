//! Operations on lists, maps and records, and on text as a sequence.

use std::sync::Arc;

use itertools::Itertools;

use super::{Cmp, Computed, Fault, Lookup, MAX_ITEMS, Op, Unit, mismatch};
use crate::model::{Shape, Value, all_of, any_of};

/// Levels of collections within collections.
const MAX_DEPTH: usize = 64;

pub fn apply(op: &Op, args: &[Value]) -> Computed {
    let value = result(op, args)?;
    // Parts are shared, so a few such steps can make more of them than anything could go through.
    let may_grow = op.is_constructor() || *op == Op::Mul;
    Ok(if may_grow && !fits(&value, MAX_DEPTH, &mut { MAX_ITEMS }) {
        Value::Unknown
    } else {
        value
    })
}

fn fits(value: &Value, depth: usize, items_left: &mut usize) -> bool {
    let mut part_fits = |part: &Value| {
        depth > 0
            && items_left.checked_sub(1).is_some_and(|left| {
                *items_left = left;
                fits(part, depth - 1, items_left)
            })
    };
    match value {
        Value::List(_, parts) | Value::Record(_, parts) => parts.iter().all(part_fits),
        Value::Map(entries) => entries.iter().all(|(key, it)| part_fits(key) && part_fits(it)),
        _ => true,
    }
}

/// The same for all values that some language takes for one key, as `1`, `1.0` and `True`.
fn as_key(value: &Value) -> Value {
    match value.plain() {
        Value::List(shape, items) => {
            Value::List(*shape, Arc::new(items.iter().map(as_key).collect()))
        }
        Value::Bool(truth) => Value::int((*truth).into()),
        number @ (Value::Float(_) | Value::Decimal(..)) => {
            match number.as_num().and_then(|it| it.to_i64()) {
                Some(whole) => Value::int(whole),
                None => number.as_f64().map_or(Value::Unknown, Value::Float),
            }
        }
        number @ Value::Int(_) if number.as_i64().is_none() => {
            number.as_f64().map_or(Value::Unknown, Value::Float)
        }
        other => other.clone(),
    }
}

fn result(op: &Op, args: &[Value]) -> Computed {
    use Value::{List, Map, Text};
    let pair = |a: Value, b: &Value| List(Shape::Tuple, Arc::new(vec![a, b.clone()]));
    Ok(match (op, args) {
        (Op::MakeList(Shape::Set), _) if !args.iter().unique().map(as_key).all_unique() => {
            Value::Unknown
        }
        (Op::MakeList(Shape::Set), _) => {
            List(Shape::Set, Arc::new(args.iter().unique().cloned().collect()))
        }
        (Op::MakeList(shape), _) => List(*shape, Arc::new(args.to_vec())),
        (Op::MakeRecord(of), _) if of.fields.len() == args.len() => {
            Value::Record(of.clone(), Arc::new(args.to_vec()))
        }
        (Op::MakeMap, _) if args.iter().step_by(2).map(as_key).all_unique() => {
            Map(Arc::new(args.iter().cloned().tuples().collect()))
        }
        (Op::MakeRecord(_) | Op::MakeMap, _) => Value::Unknown,
        (Op::MakeRange, [start, stop, step]) => match [start, stop, step].map(Value::as_i64) {
            [_, _, Some(0)] => return Err(Fault::BadValue),
            [Some(start), Some(stop), Some(step)] => Value::Range { start, stop, step },
            _ => mismatch(args)?,
        },
        (Op::Add, [Text(a), Text(b)]) if a.len() + b.len() <= MAX_ITEMS => {
            Value::text(format!("{a}{b}"))
        }
        (Op::Add, [List(shape, a), List(other, b)])
            if shape == other && *shape != Shape::Set && a.len() + b.len() <= MAX_ITEMS =>
        {
            List(*shape, Arc::new([a.as_slice(), b].concat()))
        }
        (Op::Mul, [items, count]) => repeat(items, count).unwrap_or(Value::Unknown),
        (Op::Len(unit), [container]) => match length(*unit, container.plain()) {
            Some(length) => Value::int(length as i64),
            None => mismatch(args)?,
        },
        (Op::Contains, [container, item]) => contains(container, item)?,
        (Op::Index(lookup), [container, key]) => index(*lookup, container, key)?,
        (Op::Slice(lookup), [container, from, to]) => slice(*lookup, container, from, to)?,
        (Op::Field(name), [Value::Record(of, values)]) => {
            of.field(name).map_or(Value::Unknown, |(at, _)| values[at].clone())
        }
        (Op::Field(name), [Value::Member(of, at)]) => match &**name {
            "name" => Text(of.members[*at].0.clone()),
            "value" => of.members[*at].1.clone(),
            _ => Value::Unknown,
        },
        (Op::Entries, [Map(entries)]) => {
            Value::list(entries.iter().map(|(key, value)| pair(key.clone(), value)).collect())
        }
        (Op::Entries, [List(Shape::List | Shape::Tuple, items)]) => {
            Value::list((0..).zip(items.iter()).map(|(at, it)| pair(Value::int(at), it)).collect())
        }
        (Op::Sum, [List(_, items)]) => {
            items.iter().try_fold(Value::int(0), |sum, it| Op::Add.apply(&[sum, it.clone()]))?
        }
        (Op::Chain(cmp), [List(_, items)]) => all_pairs(*cmp, items.iter().tuple_windows()),
        (Op::Distinct, [List(_, items)]) => {
            all_pairs(Cmp::Ne, items.iter().array_combinations().map(|[a, b]| (a, b)))
        }
        _ => mismatch(args)?,
    })
}

impl Unit {
    pub fn count(self, text: &str) -> usize {
        match self {
            Self::Chars => text.chars().count(),
            Self::Utf16 => text.encode_utf16().count(),
            Self::Bytes => text.len(),
        }
    }
}

fn all_pairs<'a>(cmp: Cmp, pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Value {
    all_of(pairs.map(|(a, b)| cmp.test(a, b).ok().flatten())).into()
}

fn length(unit: Unit, container: &Value) -> Option<usize> {
    match container {
        Value::Text(text) => Some(unit.count(text)),
        Value::List(_, items) => Some(items.len()),
        _ => container.items(MAX_ITEMS).map(|items| items.len()),
    }
}

fn repeat(items: &Value, count: &Value) -> Option<Value> {
    let count = count.as_i64()?.max(0) as usize;
    let size = count.checked_mul(length(Unit::Bytes, items)?).filter(|size| *size <= MAX_ITEMS)?;
    match items {
        Value::Text(text) => Some(Value::text(text.repeat(count))),
        Value::List(shape, items) => {
            Some(Value::List(*shape, Arc::new(items.iter().cycle().take(size).cloned().collect())))
        }
        _ => None,
    }
}

fn contains(container: &Value, item: &Value) -> Computed {
    Ok(match (container.plain(), item.plain()) {
        (Value::Text(text), part @ (Value::Text(_) | Value::Char(_))) => {
            Value::Bool(text.contains(&part.unquoted()))
        }
        (Value::List(_, items), _) => any_of(items.iter().map(|it| it.equals(item))).into(),
        (Value::Map(entries), _) => any_of(entries.iter().map(|(key, _)| key.equals(item))).into(),
        (&Value::Range { start, stop, step }, _) => {
            Value::Bool(item.as_num().and_then(|number| number.to_i64()).is_some_and(|number| {
                let inside = if step > 0 { start..stop } else { stop + 1..start + 1 };
                inside.contains(&number) && (number as i128 - start as i128) % step as i128 == 0
            }))
        }
        _ => mismatch(&[container.clone(), item.clone()])?,
    })
}

fn index(lookup: Lookup, container: &Value, key: &Value) -> Computed {
    let miss = |fault| if lookup == Lookup::Lenient { Ok(Value::Undefined) } else { Err(fault) };
    if let Value::Map(entries) = container {
        for (candidate, value) in entries.iter() {
            match candidate.equals(key) {
                Some(true) => return Ok(value.clone()),
                Some(false) => {}
                None => return Ok(Value::Unknown),
            }
        }
        return miss(Fault::MissingKey);
    }
    let (Some(at), Some(length)) = (key.as_i64(), sequence_length(lookup, container)) else {
        return mismatch(std::slice::from_ref(container));
    };
    let at = if at < 0 && lookup == Lookup::FromEnd { at + length } else { at };
    if !(0..length).contains(&at) {
        return miss(Fault::OutOfRange);
    }
    let item = match container {
        Value::List(_, items) => items.get(at as usize).cloned(),
        Value::Text(text) => text.chars().nth(at as usize).map(|character| match lookup {
            Lookup::Strict => Value::Char(character),
            _ => Value::text(character.to_string()),
        }),
        _ => None,
    };
    Ok(item.unwrap_or(Value::Unknown))
}

fn slice(lookup: Lookup, container: &Value, from: &Value, to: &Value) -> Computed {
    let Some(length) = sequence_length(lookup, container) else {
        return mismatch(std::slice::from_ref(container));
    };
    let position = |bound: &Value, open: i64| match bound.as_i64() {
        None => bound.is_absent().then_some(open),
        Some(at) if lookup == Lookup::Strict => Some(at),
        Some(at) => Some(if at < 0 { at + length } else { at }.clamp(0, length)),
    };
    let (Some(from), Some(to)) = (position(from, 0), position(to, length)) else {
        return Ok(Value::Unknown);
    };
    if lookup == Lookup::Strict && !(0 <= from && from <= to && to <= length) {
        return Err(Fault::OutOfRange);
    }
    let (skip, take) = (from as usize, (to - from).max(0) as usize);
    Ok(match container {
        Value::Text(text) => Value::text(text.chars().skip(skip).take(take).collect::<String>()),
        Value::List(shape, items) => Value::List(*shape, Arc::new(items[skip..][..take].to_vec())),
        _ => Value::Unknown,
    })
}

/// Only Python indexes text by character, so other languages get ASCII alone.
fn sequence_length(lookup: Lookup, container: &Value) -> Option<i64> {
    match container {
        Value::Text(text) if lookup == Lookup::FromEnd || text.is_ascii() => {
            Some(text.chars().count() as i64)
        }
        Value::List(Shape::List | Shape::Tuple, items) => Some(items.len() as i64),
        _ => None,
    }
}
