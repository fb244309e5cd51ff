//! Plain objects, and the built-in functions that the lowering leaves to a run.

use std::sync::Arc;

use super::{collections, dates, functions, globals, regex, texts};
use crate::files::Sources;
use crate::languages::typescript::natives::EQUAL_IF_CONVERTED;
use crate::model::*;

pub const FUNCTION: &str = "function";
/// Stops a run in which `==` may hold of its operands where `===` does not.
pub const UNCONVERTED: &str = "unconverted";
/// Starts the name of a field whose key is a symbol.
pub const SYMBOL: &str = "@@";
const NO_PROTOTYPE: &str = "@@no prototype";

/// The built-in class of a function or a `Map`.
pub fn kind(value: &Value) -> Option<&str> {
    let Value::Record(of, _) = value else { return None };
    value.internal_kind().or((of.home.is_none() && !of.name.is_empty()).then_some(&of.name))
}

pub fn key(value: &Value) -> Option<String> {
    if let Value::Named(named) = value {
        return (globals::type_of(value) == Some("symbol"))
            .then(|| format!("{SYMBOL}{}", named.name));
    }
    Some(Op::ToText.apply_to_doubles(std::slice::from_ref(value)).ok()?.as_text()?.to_owned())
}

/// The own fields of an object, but for those that a literal has left out.
pub fn entries(object: &Value) -> Option<Vec<(Name, Value)>> {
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

/// The same, where their order is sure. Keys that are numbers would come first.
pub fn in_order(object: &Value) -> Option<Vec<(Name, Value)>> {
    entries(object).filter(|it| it.iter().all(|(name, _)| name.parse::<u32>().is_err()))
}

/// A field of an object of the user's.
pub fn own_field<'a>(object: &'a Value, name: &str) -> Option<&'a Value> {
    let field = match object {
        Value::Map(entries) => {
            entries.iter().find(|it| it.0.as_text() == Some(name)).map(|it| &it.1)
        }
        _ => object.field(name).filter(|_| kind(object).is_none()),
    };
    field.filter(|it| **it != Value::Undefined)
}

/// `Object.create(null)`
pub fn without_prototype() -> Value {
    with(&Value::empty_record(), NO_PROTOTYPE, &Value::Null).unwrap_or(Value::Unknown)
}

pub fn lacks_prototype(object: &Value) -> bool {
    object.field(NO_PROTOTYPE).is_some()
}

fn has_symbols(object: &Value) -> bool {
    matches!(object, Value::Record(of, _) if of.fields.iter().any(|it| it.name.starts_with(SYMBOL) && *it.name != *NO_PROTOTYPE))
}

fn literal(entries: impl IntoIterator<Item = (Name, Value)>) -> Option<Value> {
    entries
        .into_iter()
        .try_fold(Value::empty_record(), |object, (name, it)| object.with_field(&name, it))
}

pub fn has(object: &Value, name: &str) -> Option<bool> {
    let is_hidden = name.starts_with(SYMBOL) && object.field(name).is_some();
    let is_own = entries(object)?.iter().any(|(it, _)| **it == *name);
    Some(is_own || is_hidden || is_inherited(name) && !lacks_prototype(object))
}

pub fn get(object: &Value, name: &str) -> Option<Value> {
    // Such as `isVector`, which no built-in value has.
    let is_mark = name.starts_with('_')
        || name.starts_with("@@Symbol.for(")
        || name
            .strip_prefix("is")
            .is_some_and(|it| it.starts_with(char::is_uppercase) && it != "WellFormed");
    match object {
        Value::Unknown | Value::Null | Value::Undefined | Value::Named(_) => None,
        _ if name == "constructor" && own_field(object, name).is_none() => {
            globals::value(globals::name_of_class(object)?)
        }
        _ if is_inherited(name) => None,
        Value::List(..) | Value::Text(_) if name == "@@Symbol.iterator" => {
            Some(Value::opaque(FUNCTION))
        }
        Value::List(Shape::List, _) | Value::Text(_) if name == "length" => {
            Op::Len(Unit::Utf16).apply(std::slice::from_ref(object)).ok()
        }
        Value::Record(..) if kind(object) == Some(regex::MATCH) => {
            let groups = object.field(regex::GROUPS)?;
            match name.parse() {
                Ok(at) => Op::Index(Lookup::Lenient).apply(&[groups.clone(), Value::int(at)]).ok(),
                _ if name == "length" => get(groups, name),
                _ => object.field(&format!("({name})")).filter(|_| name == "index").cloned(),
            }
        }
        Value::Record(..) if kind(object) == Some(regex::REGEXP) => object
            .field("(source)")
            .filter(|it| {
                name == "source"
                    && it.as_text().is_some_and(|it| !it.is_empty() && !it.contains(['/', '\n']))
            })
            .cloned(),
        Value::Record(..) if object.stubbed().is_some() || kind(object) == Some(dates::DATE) => {
            is_mark.then_some(Value::Undefined)
        }
        Value::Record(..) if name.starts_with(SYMBOL) && object.field(name).is_some() => {
            object.field(name).cloned()
        }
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
        // No literal that a test writes equals it now.
        _ if name.starts_with(SYMBOL) => {
            let Value::Record(mut of, values) = object.with_field(&name.into(), value.clone())?
            else {
                return None;
            };
            let at = of.field(name)?.0;
            Arc::make_mut(&mut of).fields[at].source = FieldSource::Initial(Value::Unknown);
            Some(Value::Record(of, values))
        }
        Value::Map(_) => literal(entries(object)?)?.with_field(&name.into(), value.clone()),
        _ => object.with_field(&name.into(), value.clone()),
    }
}

fn assigned(target: &Value, sources: &[Value]) -> Option<Value> {
    let present = sources.iter().filter(|it| !it.is_absent());
    let all = present
        .map(|it| entries(it).filter(|_| !has_symbols(it)))
        .collect::<Option<Vec<_>>>()?
        .concat();
    all.iter().try_fold(target.clone(), |object, (name, it)| with(&object, name, it))
}

pub fn built_in(sources: &Sources, name: &str, operands: &[Value]) -> Option<Meaning> {
    let value = match (name, operands) {
        (FUNCTION, _) => Value::opaque(FUNCTION),
        ("regex", [Value::Text(source), Value::Text(flags)]) => regex::literal(source, flags),
        ("symbol", [Value::Text(place)]) => globals::symbol(place),
        ("-", _) => return dates::compute(&Op::Sub, operands),
        ("JSON.stringify", [value]) => Value::text(texts::json(value)?),
        (Call::RAISED, [error]) => error.field("(class)")?.clone(),
        (Call::ITERATOR, [whole]) if whole.field(Value::POSITION).is_some() => whole.clone(),
        (Call::ITERATOR, [whole]) => return collections::iterate(sources, whole, "entries"),
        (Call::NEXT, [iterator]) => return collections::next(iterator),
        ("Array.from" | "joined array", _)
            if operands.iter().any(|it| {
                it.field(Value::POSITION).is_some() || collections::pairs(it).is_some()
            }) =>
        {
            return operands.iter().position(|it| it.class().is_some()).map(Meaning::Iterates);
        }
        ("Array.from", [Value::Text(_)]) => Value::list(operands[0].items(MAX_ITEMS)?),
        ("Array.from", [whole, change]) => {
            let length = || {
                usize::try_from(whole.field("length")?.as_i64()?).ok().filter(|it| {
                    *it <= MAX_ITEMS / 100 && entries(whole).is_some_and(|it| it.len() == 1)
                })
            };
            let items = match whole {
                Value::List(_, items) => items.to_vec(),
                _ => vec![Value::Undefined; length()?],
            };
            return functions::of_library(sources, "mapped", &[Value::list(items), change.clone()]);
        }
        ("other items", [whole, at]) => {
            let whole = whole.field(regex::GROUPS).unwrap_or(whole);
            let Value::List(Shape::List, items) = whole else { return None };
            Value::list(items.iter().skip(at.as_i64()? as usize).cloned().collect())
        }
        ("other fields", [whole, taken @ ..]) if !has_symbols(whole) => literal(
            entries(whole)?
                .into_iter()
                .filter(|(name, _)| !taken.contains(&Value::Text(name.clone()))),
        )?,
        ("Object.keys", [Value::List(Shape::List, items)]) if !items.contains(&Value::Unknown) => {
            Value::list((0..items.len()).map(|at| Value::text(at.to_string())).collect())
        }
        _ if name.starts_with("new ") => return globals::construct(&name[4..], operands),
        ("Object.hasOwn" | "Object.prototype.hasOwnProperty.call", [object, name]) => {
            Value::Bool(has(object, &key(name).filter(|it| !is_inherited(it))?)?)
        }
        (UNCONVERTED, _) => Op::Native(&EQUAL_IF_CONVERTED)
            .apply(operands)
            .ok()
            .filter(|it| *it == Value::Bool(false))?,
        ("harmless", _) => Value::Unknown,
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
            let entries = in_order(object)?;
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
        ("delete", [name]) if !has_symbols(object) && !lacks_prototype(object) => {
            let name = key(name)?;
            let contents = literal(entries(object)?.into_iter().filter(|(it, _)| **it != *name))?;
            return Some(Meaning::Changes { contents, result: Value::Bool(true) });
        }
        _ => return None,
    };
    Some(Meaning::Changes { contents, result: object.clone() })
}
