//! Plain objects, and the built-in functions that the lowering leaves to a run.

use std::sync::Arc;

use super::collections;
use crate::model::*;

pub const FUNCTION: &str = "function";

/// What every object has from its prototype.
pub fn is_inherited(name: &str) -> bool {
    let names = "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf";
    name.starts_with("__") && name.ends_with("__") || names.split(' ').any(|it| it == name)
}

/// The built-in class of a function or a `Map`.
pub fn kind(value: &Value) -> Option<&str> {
    let Value::Record(of, _) = value else { return None };
    (of.home.is_none() && !of.name.is_empty()).then_some(&of.name)
}

pub fn key(value: &Value) -> Option<String> {
    Some(Op::ToText.apply_to_doubles(std::slice::from_ref(value)).ok()?.as_text()?.to_owned())
}

/// The own fields of an object, but for those that a literal has left out.
fn entries(object: &Value) -> Option<Vec<(Name, Value)>> {
    match object {
        Value::Map(entries) => {
            entries.iter().map(|(name, it)| Some((key(name)?.into(), it.clone()))).collect()
        }
        Value::Record(of, values) if of.build == Build::Literal => {
            let is_there = |(field, it): &(&Field, &Value)| match &field.source {
                FieldSource::Argument { default, .. } => default.as_ref() != Some(it),
                FieldSource::Initial(_) => false,
            };
            let fields = std::iter::zip(&of.fields, values.iter()).filter(is_there);
            Some(fields.map(|(field, it)| (field.name.clone(), it.clone())).collect())
        }
        _ => None,
    }
}

fn literal(entries: impl IntoIterator<Item = (Name, Value)>) -> Option<Value> {
    entries
        .into_iter()
        .try_fold(Value::empty_record(), |object, (name, it)| object.with_field(&name, it))
}

pub fn has(object: &Value, name: &str) -> Option<bool> {
    Some(is_inherited(name) || entries(object)?.iter().any(|(it, _)| **it == *name))
}

pub fn get(object: &Value, name: &str) -> Option<Value> {
    // Such as `isVector`, which no built-in value has.
    let is_mark = name.starts_with('_')
        || name
            .strip_prefix("is")
            .is_some_and(|it| it.starts_with(char::is_uppercase) && it != "WellFormed");
    match object {
        Value::Unknown | Value::Null | Value::Undefined => None,
        _ if is_inherited(name) => None,
        Value::List(Shape::Set, items) if name == "size" => Some(Value::int(items.len() as i64)),
        Value::Record(..) if kind(object) == Some(collections::MAP) && name == "size" => {
            Some(Value::int(collections::pairs(object)?.len() as i64))
        }
        Value::Record(..) | Value::Map(_) => Some(
            entries(object)?
                .into_iter()
                .find(|(it, _)| **it == *name)
                .map_or(Value::Undefined, |it| it.1),
        ),
        Value::Bool(_) | Value::Int(_) | Value::Float(_) if name == "length" => {
            Some(Value::Undefined)
        }
        _ => is_mark.then_some(Value::Undefined),
    }
}

/// The contents of an object once a field or an item is set.
pub fn with(object: &Value, name: &str, value: &Value) -> Option<Value> {
    match object {
        _ if name == "__proto__" || kind(object).is_some() => None,
        Value::List(Shape::List, items) if name == "length" => {
            Some(Value::list(items.get(..usize::try_from(value.as_i64()?).ok()?)?.to_vec()))
        }
        Value::List(Shape::List, items) if name == items.len().to_string() => {
            Some(Value::list([&items[..], std::slice::from_ref(value)].concat()))
        }
        Value::Map(_) => literal(entries(object)?)?.with_field(&name.into(), value.clone()),
        _ => object.with_field(&name.into(), value.clone()),
    }
}

fn assigned(target: &Value, sources: &[Value]) -> Option<Value> {
    let present = sources.iter().filter(|it| !it.is_absent());
    let all = present.map(entries).collect::<Option<Vec<_>>>()?.concat();
    all.iter().try_fold(target.clone(), |object, (name, it)| with(&object, name, it))
}

pub fn built_in(name: &str, operands: &[Value]) -> Option<Meaning> {
    let value = match (name, operands) {
        (FUNCTION, _) => Value::opaque(FUNCTION),
        ("unless it matches", [Value::Bool(false), result]) => result.clone(),
        ("Object.hasOwn" | "Object.prototype.hasOwnProperty.call", [object, name]) => {
            Value::Bool(has(object, &key(name).filter(|it| !is_inherited(it))?)?)
        }
        ("harmless", _) => Value::Unknown,
        ("new Map", []) => collections::map(Vec::new()),
        ("new Set", []) => Value::List(Shape::Set, Arc::default()),
        ("new Array", []) => Value::list(Vec::new()),
        ("Array.from", [Value::List(_, items)]) => Value::list(items.to_vec()),
        ("joined array", parts) => {
            let lists = parts
                .iter()
                .map(|it| matches!(it, Value::List(..)).then(|| it.items(MAX_ITEMS))?);
            Value::list(
                Some(lists.collect::<Option<Vec<_>>>()?.concat())
                    .filter(|it| it.len() <= MAX_ITEMS)?,
            )
        }
        ("joined object", parts) => assigned(&Value::empty_record(), parts)?,
        ("one field", [name, value]) => with(&Value::empty_record(), &key(name)?, value)?,
        ("Object.keys" | "Object.values" | "Object.entries", [object]) => {
            // Keys that are numbers would come first.
            let entries = entries(object)
                .filter(|it| it.iter().all(|(name, _)| name.parse::<u32>().is_err()))?;
            let part = |(key, value): (Name, Value)| match name {
                "Object.keys" => Value::Text(key),
                "Object.values" => value,
                _ => Value::list(vec![Value::Text(key), value]),
            };
            Value::list(entries.into_iter().map(part).collect())
        }
        _ => return change(name, operands),
    };
    Some(Meaning::Gives(value))
}

fn change(name: &str, operands: &[Value]) -> Option<Meaning> {
    let (object, rest) = operands.split_first()?;
    let described = |object: Value, (name, descriptor): (Name, Value)| {
        with(&object, &name, descriptor.field("value")?)
    };
    let contents = match (name, rest) {
        ("Object.assign", sources) if object.class().is_none() => assigned(object, sources)?,
        ("Object.defineProperty", [name, descriptor]) => described(
            object.class().and(Some(object.clone()))?,
            (key(name)?.into(), descriptor.clone()),
        )?,
        ("Object.defineProperties", [descriptors]) if object.class().is_some() => {
            entries(descriptors)?.into_iter().try_fold(object.clone(), described)?
        }
        ("delete", [name]) => {
            let name = key(name)?;
            let contents = literal(entries(object)?.into_iter().filter(|(it, _)| **it != *name))?;
            return Some(Meaning::Changes { contents, result: Value::Bool(true) });
        }
        _ => return None,
    };
    Some(Meaning::Changes { contents, result: object.clone() })
}
