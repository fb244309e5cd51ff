//! The methods and operators of built-in values, where only a run shows which they are.

use std::sync::Arc;

use crate::languages::python::{lower, natives};
use crate::model::*;

/// The methods that go through all of their argument.
pub const TAKE_ITEMS: &str = "extend join update union difference intersection issuperset issubset";

type Entries = Vec<(Value, Value)>;

pub fn method(name: &str, operands: &[Value]) -> Option<Meaning> {
    let (receiver, args) = operands.split_first()?;
    let own = match receiver {
        Value::Null => return Some(Meaning::Fails(Fault::MissingField)),
        Value::Map(entries) => of_dict(entries.to_vec(), name, args),
        Value::List(Shape::List, items) => of_list(items.to_vec(), name, args),
        Value::List(Shape::Set, items) => of_set(items.to_vec(), name, args),
        Value::Text(_) => of_text(name, operands),
        Value::Unknown | Value::Record(..) => return None,
        _ => None,
    };
    own.or_else(|| Meaning::of(Op::Native(natives::method(name, &receiver.ty())?).apply(operands)))
}

pub fn operation(op: &Op, operands: &[Value]) -> Option<Meaning> {
    use Value::{Bool, List, Map};
    let as_number = |it: &Value| it.as_bool().map_or(it.clone(), |it| Value::int(it.into()));
    match (op, operands) {
        (Op::Remainder(_), [Value::Text(_), _]) => {
            Meaning::of(Op::Native(&natives::PERCENT).apply(operands))
        }
        (Op::Field(name), [Value::Time(..)]) => {
            Meaning::of(Op::Native(natives::time_field(name)?).apply(operands))
        }
        (Op::Field(name), [set @ List(Shape::Set, _)]) if &**name == "add" => {
            Some(Meaning::Gives(super::attributes::bound(set.clone(), Value::text("add"))))
        }
        (Op::Is(Kind::Int), [Bool(_)]) => Some(Meaning::truth(true)),
        (Op::Parse(_), [truth @ Bool(_)]) => Meaning::of(op.apply(&[as_number(truth)])),
        (Op::Parse(Numeral::Int), [Value::Decimal(..)]) => {
            Meaning::of(Op::ToInt(Rounding::TowardZero).apply(operands))
        }
        (Op::Len(_), [Bool(_) | Value::Int(_) | Value::Float(_)])
        | (Op::Parse(_), [List(..) | Map(_)]) => Some(Meaning::Fails(Fault::WrongType)),
        (Op::StartsWith | Op::EndsWith, [whole, List(Shape::Tuple, parts)]) => {
            let holds = |part: &Value| op.apply(&[whole.clone(), part.clone()]).ok()?.as_bool();
            Some(Meaning::truth(
                parts.iter().map(holds).collect::<Option<Vec<_>>>()?.contains(&true),
            ))
        }
        (Op::Index(_), [range @ Value::Range { .. }, at]) => {
            Meaning::of(op.apply(&[Value::list(range.items(MAX_ITEMS)?), at.clone()]))
        }
        (Op::Compare(cmp), [List(Shape::Set, a), List(Shape::Set, b)]) => {
            let is_within = |a: &[Value], b: &[Value]| {
                all_of(a.iter().map(|it| Some(find(b.iter(), it)?.is_some())))
            };
            let order = match (is_within(a, b)?, is_within(b, a)?) {
                (false, false) => return Some(Meaning::truth(*cmp == Cmp::Ne)),
                (is_less, is_more) => is_more.cmp(&is_less),
            };
            Some(Meaning::truth(cmp.accepts(order)))
        }
        (Op::Compare(_) | Op::Add | Op::Sub | Op::Mul, [Bool(_), _] | [_, Bool(_)])
            if operands.iter().all(|it| it.class().is_none()) =>
        {
            Meaning::of(op.apply(&Vec::from_iter(operands.iter().map(as_number))))
        }
        (Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)), [Map(a), Map(b)]) => {
            let holds = |(key, it): &(Value, Value)| {
                position(b, key)?.map_or(Some(false), |at| b[at].1.equals(it))
            };
            Some(Meaning::truth(
                (a.len() == b.len() && all_of(a.iter().map(holds))?) == (*cmp == Cmp::Eq),
            ))
        }
        (Op::Compare(cmp), [List(shape, a), List(other, b)])
            if shape == other && *shape != Shape::Set =>
        {
            for (a, b) in std::iter::zip(a.iter(), b.iter()) {
                if !a.equals(b)? {
                    return operation(op, &[a.clone(), b.clone()])
                        .or_else(|| Meaning::of(op.apply(&[a.clone(), b.clone()])));
                }
            }
            Some(Meaning::truth(cmp.accepts(a.len().cmp(&b.len()))))
        }
        (Op::Bits(Bitwise::Or), [List(Shape::Set, _), List(Shape::Set, _)]) => {
            method("union", operands)
        }
        (Op::Bits(Bitwise::And), [List(Shape::Set, _), List(Shape::Set, _)]) => {
            method("intersection", operands)
        }
        (Op::Sub, [List(Shape::Set, _), List(Shape::Set, _)]) => method("difference", operands),
        (Op::Truthy(_), [range @ Value::Range { .. }]) => {
            Some(Meaning::truth(!range.items(MAX_ITEMS)?.is_empty()))
        }
        (Op::Parse(Numeral::Int), [Value::Float(_)]) => {
            Meaning::of(Op::ToInt(Rounding::TowardZero).apply(operands))
        }
        _ => None,
    }
}

/// An attribute of a number that is no method.
pub fn number_attribute(number: &Value, name: &str) -> Option<Meaning> {
    Some(Meaning::Gives(match (number, name) {
        (Value::Int(_), "real" | "numerator") | (Value::Float(_), "real") => number.clone(),
        (_, "real" | "imag" | "numerator" | "denominator") => Value::Unknown,
        _ => return None,
    }))
}

/// The items, unless they come in no known order.
pub fn ordered_items(value: &Value) -> Option<Vec<Value>> {
    Op::Native(&natives::LIST).apply(std::slice::from_ref(value)).ok()?.items(MAX_ITEMS)
}

/// Dictionaries as one, the later taking precedence.
pub fn merged(parts: &[Value]) -> Option<Value> {
    let mut entries = Entries::new();
    for part in parts {
        let Value::Map(more) = part else { return None };
        for (key, value) in more.iter() {
            insert(&mut entries, key, value)?;
        }
    }
    Some(Value::Map(Arc::new(entries)))
}

/// The outer `None` is for a question that is left open.
fn find<'a>(items: impl Iterator<Item = &'a Value>, wanted: &Value) -> Option<Option<usize>> {
    for (at, item) in items.enumerate() {
        if item.equals(wanted)? {
            return Some(Some(at));
        }
    }
    Some(None)
}

fn position(entries: &Entries, key: &Value) -> Option<Option<usize>> {
    find(entries.iter().map(|(it, _)| it), Some(key).filter(|it| it.is_key())?)
}

fn insert(entries: &mut Entries, key: &Value, value: &Value) -> Option<()> {
    match position(entries, key)? {
        Some(at) => entries[at].1 = value.clone(),
        None => entries.push((key.clone(), value.clone())),
    }
    Some(())
}

fn of_dict(mut entries: Entries, name: &str, args: &[Value]) -> Option<Meaning> {
    let default = args.get(1).cloned().unwrap_or(Value::Null);
    let result = match (name, args) {
        ("copy", []) => return Some(Meaning::Gives(Value::Map(Arc::new(entries)))),
        ("get", [key] | [key, _]) => {
            return Some(Meaning::Gives(
                position(&entries, key)?.map_or(default, |at| entries[at].1.clone()),
            ));
        }
        ("pop" | "__delitem__", [key] | [key, _]) => match position(&entries, key)? {
            Some(at) => entries.remove(at).1,
            None if args.len() == 1 => return Some(Meaning::Fails(Fault::MissingKey)),
            None => default,
        },
        ("setdefault", [key] | [key, _]) => match position(&entries, key)? {
            Some(at) => entries[at].1.clone(),
            None => insert(&mut entries, key, &default).map(|()| default)?,
        },
        ("update", [more]) => {
            let contents = merged(&[Value::Map(Arc::new(entries)), more.clone()])?;
            return Some(Meaning::Changes { contents, result: Value::Null });
        }
        ("__setitem__", [key, value]) => insert(&mut entries, key, value).map(|()| Value::Null)?,
        ("popitem", []) => match entries.pop() {
            Some((key, value)) => Value::List(Shape::Tuple, Arc::new(vec![key, value])),
            None => return Some(Meaning::Fails(Fault::MissingKey)),
        },
        ("clear", []) => {
            entries.clear();
            Value::Null
        }
        _ => return None,
    };
    Some(Meaning::Changes { contents: Value::Map(Arc::new(entries)), result })
}

fn of_list(mut items: Vec<Value>, name: &str, args: &[Value]) -> Option<Meaning> {
    let (length, mut result) = (items.len() as i64, Value::Null);
    let from_end = |at: &Value| at.as_i64().map(|at| if at < 0 { at + length } else { at });
    match (name, args) {
        ("copy", []) => return Some(Meaning::Gives(Value::list(items))),
        ("append", [item]) => items.push(item.clone()),
        ("extend", [more]) => items.extend(ordered_items(more)?),
        ("insert", [at, item]) => {
            items.insert(from_end(at)?.clamp(0, length) as usize, item.clone())
        }
        ("pop" | "__delitem__", [] | [_]) | ("__setitem__", [_, _]) => {
            let at = args.first().map_or(Some(length - 1), from_end)?;
            match args.get(1) {
                _ if !(0..length).contains(&at) => return Some(Meaning::Fails(Fault::OutOfRange)),
                Some(new) => items[at as usize] = new.clone(),
                None => result = items.remove(at as usize),
            }
        }
        ("remove", [item]) => match find(items.iter(), item)? {
            Some(at) => _ = items.remove(at),
            None => return Some(Meaning::Fails(Fault::BadValue)),
        },
        ("reverse", []) => items.reverse(),
        ("clear", []) => items.clear(),
        ("sort", []) => {
            items =
                Op::Native(&natives::SORTED).apply(&[Value::list(items)]).ok()?.items(MAX_ITEMS)?
        }
        _ => return None,
    }
    (items.len() <= MAX_ITEMS).then(|| Meaning::Changes { contents: Value::list(items), result })
}

/// A frozenset is a set here, so what it refuses is not seen.
fn of_set(mut items: Vec<Value>, name: &str, args: &[Value]) -> Option<Meaning> {
    let set = |items| Value::List(Shape::Set, Arc::new(items));
    let others = match (name, args) {
        ("add" | "discard" | "remove", [item]) => vec![item.clone()],
        ("copy", []) => Vec::new(),
        ("clear", []) => {
            return Some(Meaning::Changes { contents: set(Vec::new()), result: Value::Null });
        }
        (_, [more]) => more.items(MAX_ITEMS)?,
        _ => return None,
    };
    let mut shared = Vec::new();
    for other in Some(&others).filter(|it| it.iter().all(Value::is_key))? {
        match (find(items.iter(), other)?, name) {
            (Some(at), "discard" | "remove" | "difference" | "intersection") => {
                shared.push(items.remove(at))
            }
            (Some(_), _) => shared.push(other.clone()),
            (None, "add" | "update" | "union") => items.push(other.clone()),
            (None, "remove") => return Some(Meaning::Fails(Fault::MissingKey)),
            (None, _) => {}
        }
    }
    Some(match name {
        "add" | "discard" | "remove" | "update" => {
            Meaning::Changes { contents: set(items), result: Value::Null }
        }
        "copy" | "union" | "difference" => Meaning::Gives(set(items)),
        "intersection" => Meaning::Gives(set(shared)),
        "isdisjoint" => Meaning::truth(shared.is_empty()),
        "issubset" => {
            Meaning::truth(all_of(items.iter().map(|it| Some(find(others.iter(), it)?.is_some())))?)
        }
        "issuperset" => Meaning::truth(shared.len() == others.len()),
        _ => return None,
    })
}

fn of_text(name: &str, operands: &[Value]) -> Option<Meaning> {
    let op = match (name, operands.len()) {
        ("startswith", 2) => Op::StartsWith,
        ("endswith", 2) => Op::EndsWith,
        ("startswith", 3) => {
            let rest = [operands[0].clone(), operands[2].clone(), Value::Null];
            let rest = Op::Slice(Lookup::FromEnd).apply(&rest).ok()?;
            return of_text(name, &[rest, operands[1].clone()]).filter(|_| {
                operands[1].weight() > 0 || operands[1].as_text().is_some_and(|it| !it.is_empty())
            });
        }
        ("lower" | "casefold", 1) => Op::Lower,
        ("upper", 1) => Op::Upper,
        (_, 1) => lower::character_test(name)?,
        _ => return None,
    };
    Meaning::of(op.apply(operands)).or_else(|| operation(&op, operands))
}
