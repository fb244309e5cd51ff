//! The methods of arrays, texts, `Set` and `Map`, where only a run shows which they are.

use std::sync::Arc;

use super::objects;
use crate::languages::typescript::natives::METHODS;
use crate::model::*;

pub const MAP: &str = "Map";
/// The field that holds the keys and values of a `Map`. No test can read it.
const PAIRS: &str = "#pairs";

pub fn map(pairs: Vec<(Value, Value)>) -> Value {
    Value::opaque(MAP)
        .with_field(&PAIRS.into(), Value::Map(Arc::new(pairs)))
        .unwrap_or(Value::Unknown)
}

pub fn pairs(map: &Value) -> Option<&[(Value, Value)]> {
    if let Value::Map(pairs) = map.field(PAIRS)? { Some(pairs) } else { None }
}

pub fn method(name: &str, operands: &[Value]) -> Option<Meaning> {
    let (receiver, args) = operands.split_first()?;
    let own = match (receiver, name, args) {
        (Value::Unknown, ..) => return None,
        (Value::List(Shape::List, items), ..) => of_array(receiver, items.to_vec(), name, args),
        (Value::List(Shape::Set, items), ..) => {
            return of_set(receiver, items.to_vec(), name, args);
        }
        (Value::Record(..), ..) if objects::kind(receiver) == Some(MAP) => {
            return of_map(receiver, name, args);
        }
        (_, "bind", [_, ..]) if objects::kind(receiver) == Some(objects::FUNCTION) => {
            Some(Meaning::Gives(Value::opaque(objects::FUNCTION)))
        }
        (Value::Record(..) | Value::Map(_), "hasOwnProperty", [key]) => {
            let key = objects::key(key).filter(|it| !objects::is_inherited(it))?;
            return objects::has(receiver, &key).map(Meaning::truth);
        }
        (Value::Record(..) | Value::Map(_), ..) => return None,
        (Value::Text(text), ..) => of_text(text, name, args).map(Meaning::Gives),
        (Value::Int(_) | Value::Float(_) | Value::Bool(_), "toString", []) => {
            Meaning::of(Op::ToText.apply_to_doubles(operands))
        }
        _ => None,
    };
    own.or_else(|| {
        Meaning::of(
            Op::Native(METHODS.iter().find(|it| it.name == name)?).apply_to_doubles(operands),
        )
    })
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
                _ => (*it != Value::Unknown).then(|| vec![it.clone()]),
            };
            items.extend(args.iter().map(spread).collect::<Option<Vec<_>>>()?.concat());
            return (items.len() <= MAX_ITEMS).then(|| Meaning::Gives(Value::list(items)));
        }
        ("indexOf", [item]) => {
            return Some(Meaning::Gives(Value::int(
                find(items.iter(), item)?.map_or(-1, |at| at as i64),
            )));
        }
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
        ("sort", [] | [_])
            if items.len() < 2 && args.iter().all(|it| objects::kind(it).is_some()) =>
        {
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

fn of_text(text: &str, name: &str, args: &[Value]) -> Option<Value> {
    let texts = args.iter().map(Value::as_text).collect::<Option<Vec<_>>>();
    let is_ordinary = text.bytes().all(|it| matches!(it, b' '..=b'~' | b'\t' | b'\n'));
    Some(match (name, &texts.filter(|_| is_ordinary)?[..]) {
        ("toString" | "valueOf" | "normalize", []) => Value::text(text),
        ("toLowerCase", []) => Value::text(text.to_lowercase()),
        ("toUpperCase", []) => Value::text(text.to_uppercase()),
        ("trimStart", []) => Value::text(text.trim_start()),
        ("trimEnd", []) => Value::text(text.trim_end()),
        ("lastIndexOf", [part]) => Value::int(text.rfind(part).map_or(-1, |at| at as i64)),
        ("replace", [old, new]) if !new.contains('$') => Value::text(text.replacen(old, new, 1)),
        ("replaceAll", [old, new]) if !new.contains('$') && text.len() * new.len() <= MAX_ITEMS => {
            Value::text(text.replace(old, new))
        }
        _ => return None,
    })
}
