//! The methods of arrays, texts, `Set` and `Map`, where only a run shows which they are.

use std::sync::Arc;

use super::{dates, functions, globals, objects, regex, texts};
use crate::files::Sources;
use crate::languages::typescript::natives::METHODS;
use crate::model::*;

pub const MAP: &str = "Map";
/// The field that holds the keys and values of a `Map`. No test can read it.
const PAIRS: &str = "(pairs)";
/// The methods of arrays that `library.js` has.
const WITH_CALLBACKS: &str =
    "every filter find findIndex findLast findLastIndex flatMap forEach map reduce some sort";

pub fn map(pairs: Vec<(Value, Value)>) -> Value {
    Value::internal(MAP, [(PAIRS, Value::Map(Arc::new(pairs)))])
}

pub fn pairs(map: &Value) -> Option<&[(Value, Value)]> {
    if let Value::Map(pairs) = map.field(PAIRS)? { Some(pairs) } else { None }
}

pub fn set_of(items: &[Value]) -> Option<Value> {
    let mut kept = Vec::new();
    for item in items {
        kept.extend(
            find(kept.iter(), item)
                .filter(|_| *item != Value::Unknown)?
                .is_none()
                .then(|| item.clone()),
        );
    }
    Some(Value::List(Shape::Set, Arc::new(kept)))
}

pub fn map_of(pairs: &[Value]) -> Option<Value> {
    pairs.iter().try_fold(map(Vec::new()), |whole, pair| {
        match (pair, of_map(&whole, "set", &pair.items(2)?)?) {
            (Value::List(Shape::List, _), Meaning::Changes { contents, .. }) => Some(contents),
            _ => None,
        }
    })
}

pub fn method(sources: &Sources, name: &str, operands: &[Value]) -> Option<Meaning> {
    let (receiver, args) = operands.split_first()?;
    let takes_function = args.first().and_then(globals::type_of) == Some("function");
    let own = match (receiver, name, args) {
        (Value::Unknown, ..) => return None,
        (_, "call" | "apply" | "bind", _) if globals::type_of(receiver) == Some("function") => {
            return functions::method(sources, name, operands);
        }
        (Value::Named(_), ..) => {
            return globals::call(
                sources,
                &format!("{}.{name}", globals::name(receiver)?),
                receiver,
                args,
            );
        }
        (_, "keys" | "values" | "entries", []) => return iterate(sources, receiver, name),
        (Value::List(Shape::List, _), "reduce", [_, _]) | (Value::List(Shape::List, _), _, [_])
            if takes_function && WITH_CALLBACKS.split(' ').any(|it| it == name) =>
        {
            return functions::of_library(sources, name, operands);
        }
        (_, "forEach", [_])
            if takes_function
                && (pairs(receiver).is_some()
                    || matches!(receiver, Value::List(Shape::Set, _))) =>
        {
            return functions::of_library(sources, "forEachEntry", operands);
        }
        (Value::List(Shape::List, items), ..) => of_array(receiver, items.to_vec(), name, args),
        (Value::List(Shape::Set, items), ..) => {
            return of_set(receiver, items.to_vec(), name, args);
        }
        (Value::Record(..), ..) if objects::kind(receiver) == Some(MAP) => {
            return of_map(receiver, name, args);
        }
        (Value::Record(..), _, []) if objects::kind(receiver) == Some(dates::DATE) => {
            return dates::method(receiver, name).map(Meaning::Gives);
        }
        (Value::Record(..) | Value::Map(_), "hasOwnProperty", [key])
            if !objects::lacks_prototype(receiver) =>
        {
            let key = objects::key(key).filter(|it| !is_inherited(it))?;
            return objects::has(receiver, &key).map(Meaning::truth);
        }
        (Value::Record(..) | Value::Map(_), ..) => return regex::method(sources, name, operands),
        (Value::Text(text), ..) => texts::of_text(text, name, args)
            .map(Meaning::Gives)
            .or_else(|| regex::method(sources, name, operands)),
        (Value::Int(_) | Value::Float(_) | Value::Bool(_), ..) => {
            texts::of_number(receiver, name, args).map(Meaning::Gives)
        }
        _ => None,
    };
    own.or_else(|| match name {
        "slice" if args.len() <= 2 => {
            let mut operands = operands.to_vec();
            operands.resize(3, Value::Undefined);
            Meaning::of(Op::Slice(Lookup::Lenient).apply_to_doubles(&operands))
        }
        _ => Meaning::of(
            Op::Native(METHODS.iter().find(|it| it.name == name)?).apply_to_doubles(operands),
        ),
    })
}

/// An iterator over the keys, values or entries of an array, a `Set` or a `Map`.
pub fn iterate(sources: &Sources, whole: &Value, parts: &str) -> Option<Meaning> {
    let all: Vec<(Value, Value)> = match whole {
        Value::List(Shape::Set, items) => items.iter().map(|it| (it.clone(), it.clone())).collect(),
        Value::List(_, items) => (0..).map(Value::int).zip(items.iter().cloned()).collect(),
        _ => pairs(whole)?.to_vec(),
    };
    let part = |(key, value)| match parts {
        "keys" => key,
        "values" => value,
        _ => Value::list(vec![key, value]),
    };
    functions::of_library(
        sources,
        "iterate",
        &[whole.clone(), Value::list(all.into_iter().map(part).collect())],
    )
}

/// A list of an iterator's next item.
pub fn next(iterator: &Value) -> Option<Meaning> {
    let at = iterator.field(Value::POSITION)?.as_i64()?;
    let item = match iterator.field(Value::ITEMS)? {
        Value::List(_, items) => items.get(at as usize).cloned(),
        _ => None,
    };
    let contents = match item {
        Some(_) => iterator.with_field(&Value::POSITION.into(), Value::int(at + 1)),
        None => iterator.with_field(&Value::ITEMS.into(), Value::Null),
    };
    Some(Meaning::Changes { contents: contents?, result: Value::list(Vec::from_iter(item)) })
}

/// The outer `None` is for a question that is left open, as that of two objects is.
fn find<'a>(items: impl Iterator<Item = &'a Value>, wanted: &Value) -> Option<Option<usize>> {
    for (at, item) in items.enumerate() {
        let is_open =
            item.is_compound() && wanted.is_compound() || wanted.as_f64().is_some_and(f64::is_nan);
        if Some(item).filter(|_| !is_open)?.equals(wanted)? {
            return Some(Some(at));
        }
    }
    Some(None)
}

fn of_array(array: &Value, mut items: Vec<Value>, name: &str, args: &[Value]) -> Option<Meaning> {
    let length = items.len() as i64;
    let position = |at: &Value| {
        at.as_i64().map(|at| if at < 0 { at + length } else { at }.clamp(0, length) as usize)
    };
    let result = match (name, args) {
        ("concat", _) => {
            let spread = |it: &Value| match it {
                Value::List(Shape::List, more) => Some(more.to_vec()),
                _ => (*it != Value::Unknown && it.field(regex::GROUPS).is_none())
                    .then(|| vec![it.clone()]),
            };
            items.extend(args.iter().map(spread).collect::<Option<Vec<_>>>()?.concat());
            return (items.len() <= MAX_ITEMS).then(|| Meaning::Gives(Value::list(items)));
        }
        ("indexOf", [item]) => {
            return Some(Meaning::Gives(Value::int(
                find(items.iter(), item)?.map_or(-1, |at| at as i64),
            )));
        }
        ("at", [at]) => {
            let at = at.as_i64().map(|at| if at < 0 { at + length } else { at })?;
            return Some(Meaning::Gives(
                usize::try_from(at)
                    .ok()
                    .and_then(|at| items.get(at))
                    .cloned()
                    .unwrap_or(Value::Undefined),
            ));
        }
        ("flat", []) => return of_array(array, Vec::new(), "concat", &items),
        ("includes", [item]) => return Some(Meaning::truth(find(items.iter(), item)?.is_some())),
        ("push" | "unshift", _) => {
            let at = if name == "push" { items.len() } else { 0 };
            items.splice(at..at, args.iter().cloned());
            Value::int(items.len() as i64)
        }
        ("pop", []) => items.pop().unwrap_or(Value::Undefined),
        ("shift", []) if items.is_empty() => Value::Undefined,
        ("shift", []) => items.remove(0),
        ("splice", [from, rest @ ..]) => {
            let (from, count) =
                (position(from)?, rest.first().map_or(Some(length), Value::as_i64)?);
            let to = items.len().min(from + count.clamp(0, length) as usize);
            Value::list(items.splice(from..to, rest.iter().skip(1).cloned()).collect())
        }
        ("reverse", []) => {
            items.reverse();
            array.clone()
        }
        ("sort", []) => {
            let key = |it: &Value| {
                objects::key(it).filter(|key| {
                    key.is_ascii() && !it.is_absent() && !matches!(it, Value::Named(_))
                })
            };
            items.iter().all(|it| key(it).is_some()).then(|| items.sort_by_key(key))?;
            array.clone()
        }
        ("fill", [item]) => {
            items.fill(item.clone());
            array.clone()
        }
        _ => return None,
    };
    Some(Meaning::Changes { contents: Value::list(items), result })
}

fn of_set(set: &Value, mut items: Vec<Value>, name: &str, args: &[Value]) -> Option<Meaning> {
    let at = args.first().map_or(Some(None), |it| find(items.iter(), it))?;
    let result = match (name, args) {
        ("has", [_]) => return Some(Meaning::truth(at.is_some())),
        ("add", [item]) => {
            items.extend(at.is_none().then(|| item.clone()));
            set.clone()
        }
        ("delete", [_]) => Value::Bool(at.map(|at| items.remove(at)).is_some()),
        ("clear", []) => {
            items.clear();
            Value::Undefined
        }
        _ => return None,
    };
    Some(Meaning::Changes { contents: Value::List(Shape::Set, Arc::new(items)), result })
}

fn of_map(receiver: &Value, name: &str, args: &[Value]) -> Option<Meaning> {
    let mut pairs = pairs(receiver)?.to_vec();
    let at = args.first().map_or(Some(None), |key| find(pairs.iter().map(|it| &it.0), key))?;
    let result = match (name, args) {
        ("has", [_]) => return Some(Meaning::truth(at.is_some())),
        ("get", [_]) => {
            return Some(Meaning::Gives(at.map_or(Value::Undefined, |at| pairs[at].1.clone())));
        }
        ("set", [key, value]) => {
            match at {
                Some(at) => pairs[at].1 = value.clone(),
                None => pairs.push((key.clone(), value.clone())),
            }
            receiver.clone()
        }
        ("delete", [_]) => Value::Bool(at.map(|at| pairs.remove(at)).is_some()),
        ("clear", []) => {
            pairs.clear();
            Value::Undefined
        }
        _ => return None,
    };
    Some(Meaning::Changes { contents: map(pairs), result })
}
