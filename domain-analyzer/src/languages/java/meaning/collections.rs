//! Lists, sets, maps and arrays in a run. An `ArrayDeque`, which equals no list, is a tuple.

use std::sync::Arc;

use super::library::jdk_object;
use crate::model::Value::{Bool, Int, List, Map, Null, Text, Undefined};
use crate::model::*;

/// The outer `None` is for items whose `equals` is not known.
fn find<'a>(items: impl Iterator<Item = &'a Value>, wanted: &Value) -> Option<Option<usize>> {
    let is_plain =
        |it: &Value| matches!(it, Text(_) | Bool(_) | Value::Char(_) | Value::Member(..));
    for (at, item) in items.enumerate() {
        // An `Integer` equals no `Long`.
        let is_settled = is_plain(wanted) || matches!(wanted, Int(_)) && item != wanted;
        if *item == Value::Unknown || !is_settled {
            return None;
        }
        if item == wanted {
            return Some(Some(at));
        }
    }
    // Some collections refuse null.
    (is_plain(wanted) || matches!(wanted, Int(_) | Value::Record(..))).then_some(None)
}

fn position(value: &Value) -> Option<usize> {
    usize::try_from(value.as_i64()?).ok()
}

pub fn of_list(
    shape: Shape,
    whole: &Value,
    items: &[Value],
    name: &str,
    args: &[Value],
) -> Option<Meaning> {
    let in_order = || (shape != Shape::Set || items.len() < 2).then(|| Value::list(items.to_vec()));
    let value = match (name, args) {
        ("size", []) => Value::int(items.len() as i64),
        ("isEmpty", []) => Bool(items.is_empty()),
        ("contains", [item]) => Bool(find(items.iter(), item)?.is_some()),
        ("containsAll", [List(_, others)]) => {
            all_of(others.iter().map(|it| find(items.iter(), it).map(|it| it.is_some())))
                .map(Bool)?
        }
        ("indexOf", [item]) => Value::int(find(items.iter(), item)?.map_or(-1, |at| at as i64)),
        ("get", [at]) => items.get(position(at)?)?.clone(),
        ("peek" | "peekFirst", []) => items.first().cloned().unwrap_or(Null),
        ("peekLast", []) => items.last().cloned().unwrap_or(Null),
        ("getFirst", []) => items.first()?.clone(),
        ("getLast", []) => items.last()?.clone(),
        ("ensureCapacity", [size]) if position(size)? <= MAX_ITEMS => Undefined,
        ("clone", []) => in_order()?,
        ("iterator", []) => {
            jdk_object("Iterator", Value::list(vec![whole.clone(), in_order()?, Value::int(0)]))
        }
        _ => {
            let mut items = items.to_vec();
            let result = change(shape, &mut items, name, args)?;
            return Some(Meaning::Changes { contents: List(shape, Arc::new(items)), result });
        }
    };
    Some(Meaning::Gives(value))
}

fn change(shape: Shape, items: &mut Vec<Value>, name: &str, args: &[Value]) -> Option<Value> {
    if shape == Shape::Tuple && args.iter().any(|it| matches!(it, Null | Value::Unknown)) {
        return None;
    }
    let size = items.len();
    match (name, args) {
        ("add", [item]) if shape == Shape::Set => {
            let is_new = find(items.iter(), item).filter(|_| item.is_key())?.is_none();
            items.extend(is_new.then(|| item.clone()));
        }
        ("add" | "addLast" | "offer", [item]) => items.push(item.clone()),
        ("add", [at, item]) => items.insert(position(at).filter(|it| *it <= size)?, item.clone()),
        ("addFirst" | "push", [item]) => items.insert(0, item.clone()),
        ("addAll", [List(kind, more)])
            if *kind != Shape::Set || shape == Shape::Set || more.len() < 2 =>
        {
            more.iter().try_for_each(|it| {
                change(shape, items, "add", std::slice::from_ref(it)).map(drop)
            })?;
        }
        ("clear", []) => items.clear(),
        ("remove item", [item]) => _ = find(items.iter(), item)?.map(|at| items.remove(at)),
        ("remove", [at]) if shape == Shape::List => {
            return Some(items.remove(position(at).filter(|it| *it < size)?));
        }
        ("poll" | "pollFirst" | "pollLast", []) if size == 0 => return Some(Null),
        ("poll" | "pollFirst" | "pop" | "remove" | "removeFirst", []) => {
            return (size > 0).then(|| items.remove(0));
        }
        ("pollLast" | "removeLast", []) => return items.pop(),
        _ => return None,
    }
    Some(Bool(items.len() != size))
}

/// A new collection, given a capacity or the items of another.
pub fn filled(empty: &Value, given: &Value) -> Option<Value> {
    match (empty, given) {
        (_, Int(_)) => position(given).filter(|it| *it <= MAX_ITEMS).map(|_| empty.clone()),
        (List(shape, _), List(..)) => {
            let mut items = Vec::new();
            change(*shape, &mut items, "addAll", std::slice::from_ref(given))?;
            Some(List(*shape, Arc::new(items)))
        }
        (Map(_), Map(entries)) => Some(Map(Arc::new(entries.to_vec()))),
        _ => None,
    }
}

pub fn of_map(entries: &[(Value, Value)], name: &str, args: &[Value]) -> Option<Meaning> {
    let at = args.first().map_or(Some(None), |key| find(entries.iter().map(|it| &it.0), key))?;
    let (old, mut entries) = (at.map_or(Null, |at| entries[at].1.clone()), entries.to_vec());
    let gives = |value| Some(Meaning::Gives(value));
    let entry = |(key, value): (Value, Value)| jdk_object("Entry", Value::list(vec![key, value]));
    match (name, args) {
        ("size", []) => return gives(Value::int(entries.len() as i64)),
        ("isEmpty", []) => return gives(Bool(entries.is_empty())),
        ("containsKey", [_]) => return gives(Bool(at.is_some())),
        ("get", [_]) => return gives(old),
        // Only a loop asks for these, and the order of two entries is not known.
        (_, []) if entries.len() > 1 && name != "clear" => return None,
        ("keySet", []) => return gives(Value::list(entries.into_iter().map(|it| it.0).collect())),
        ("values", []) => return gives(Value::list(entries.into_iter().map(|it| it.1).collect())),
        ("entrySet", []) => return gives(Value::list(entries.into_iter().map(entry).collect())),
        ("putIfAbsent", [_, _]) if old == Value::Unknown => return None,
        // It counts as a change, which an unmodifiable map refuses.
        ("putIfAbsent", [_, _]) if old != Null => {}
        ("put" | "putIfAbsent", [key, value]) if key.is_key() && *value != Null => {
            at.map(|at| entries.remove(at));
            entries.push((key.clone(), value.clone()));
        }
        ("remove" | "remove item", [_]) => _ = at.map(|at| entries.remove(at)),
        ("clear", []) => entries.clear(),
        _ => return None,
    }
    Some(Meaning::Changes { contents: Map(Arc::new(entries)), result: old })
}

pub fn of_arrays(name: &str, operands: &[Value]) -> Option<Meaning> {
    let is_whole = |it: &Value| matches!(it, Int(_) | Value::Char(_));
    let is_plain = |it: &Value| is_whole(it) || matches!(it, Text(_) | Bool(_) | Null);
    Some(Meaning::Gives(match (name, operands) {
        ("equals", [Null, other] | [other, Null]) if *other != Value::Unknown => {
            Bool(*other == Null)
        }
        ("equals", [List(_, a), List(_, b)])
            if a.len() != b.len() || a.iter().chain(b.iter()).all(is_plain) =>
        {
            Bool(a == b)
        }
        ("copyOfRange", [List(_, items), from, to]) => {
            Value::list(items.get(position(from)?..position(to)?)?.to_vec())
        }
        ("sort", [List(_, items)]) if items.iter().all(is_whole) => {
            let mut items = items.to_vec();
            items.sort_by_key(Value::as_num);
            return Some(Meaning::Changes { contents: Value::list(items), result: Undefined });
        }
        _ => return None,
    }))
}
