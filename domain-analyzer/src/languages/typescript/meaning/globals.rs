//! The global classes and functions as values, and symbols.

use std::sync::Arc;

use super::{collections, dates, functions, objects, regex};
use crate::files::Sources;
use crate::languages::typescript::natives::FUNCTIONS;
use crate::model::*;

const ERRORS: &str = "Error RangeError TypeError SyntaxError";
/// Those that every runner has.
const FUNCTION_NAMES: &str = "Array ArrayBuffer BigInt Boolean Date Function Map Number Object \
    Promise Proxy RegExp Set String Symbol Uint8Array WeakMap WeakSet Array.isArray Array.from \
    Array.prototype.slice Array.prototype.push Array.prototype.concat Array.prototype.splice \
    Object.assign Object.create Object.entries Object.freeze Object.getPrototypeOf Object.keys \
    Object.values Object.prototype.hasOwnProperty Object.prototype.toString Math.abs Math.ceil \
    Math.floor Math.max Math.min";
const OBJECT_NAMES: &str = "JSON Math Reflect Array.prototype Object.prototype";
const SYMBOL_NAMES: &str = "Symbol.iterator Symbol.asyncIterator Symbol.toStringTag";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

pub fn value(name: &str) -> Option<Value> {
    let is_listed =
        [ERRORS, FUNCTION_NAMES, OBJECT_NAMES, SYMBOL_NAMES].iter().any(|it| is_among(it, name));
    (is_listed || FUNCTIONS.iter().any(|it| it.name == name)).then(|| Value::named(None, name))
}

pub fn name(value: &Value) -> Option<&str> {
    let Value::Named(named) = value else { return None };
    named.home.is_none().then_some(&named.name)
}

/// Two with the same mark are one.
pub fn symbol(mark: &str) -> Value {
    Value::named(None, format!("Symbol.for({mark})"))
}

pub fn type_of(value: &Value) -> Option<&'static str> {
    match name(value) {
        Some(name) if name.starts_with("Symbol.for(") || is_among(SYMBOL_NAMES, name) => {
            Some("symbol")
        }
        Some(name) if is_among(OBJECT_NAMES, name) => Some("object"),
        _ => (matches!(value, Value::Named(_)) || functions::is_function(value))
            .then_some("function"),
    }
}

pub fn construct(class: &str, args: &[Value]) -> Option<Meaning> {
    let length =
        |it: &Value| usize::try_from(it.as_i64()?).ok().filter(|it| *it <= MAX_ITEMS / 100);
    let args = if matches!(args, [Value::Undefined] if class != "Array" && class != "Date") {
        &[]
    } else {
        args
    };
    Some(Meaning::Gives(match (class, args) {
        ("Map" | "WeakMap", []) => collections::map(Vec::new()),
        ("Set", []) => Value::List(Shape::Set, Arc::default()),
        ("Array", []) => Value::list(Vec::new()),
        // A hole is no value.
        ("Array", [size]) => Value::list(vec![Value::Unknown; length(size)?]),
        ("Set", [Value::List(_, items)]) => collections::set_of(items)?,
        ("Map", [Value::List(_, pairs)]) => collections::map_of(pairs)?,
        ("Set" | "Map", [items]) if items.class().is_some() => return Some(Meaning::Iterates(0)),
        ("RegExp", [source, flags @ ..]) => {
            regex::value(source.as_text()?, flags.first().map_or(Some(""), Value::as_text)?)?
        }
        ("Date", [time]) => dates::of(time)?,
        (_, [] | [Value::Text(_) | Value::Unknown]) if is_among(ERRORS, class) => {
            Value::error(Value::named(None, class))
        }
        _ => return None,
    }))
}

pub fn call(sources: &Sources, name: &str, this: &Value, args: &[Value]) -> Option<Meaning> {
    let with_this = || [std::slice::from_ref(this), args].concat();
    let op = match (name, args) {
        ("Object.prototype.toString", []) => {
            return Some(Meaning::Gives(Value::text(format!("[object {}]", tag(this)?))));
        }
        ("Object.prototype.hasOwnProperty", _) => {
            return objects::built_in(sources, "Object.hasOwn", &with_this());
        }
        _ if name.starts_with("Array.prototype.")
            && matches!(this, Value::List(Shape::List, _)) =>
        {
            return collections::method(sources, name.rsplit('.').next()?, &with_this())
                .filter(|it| matches!(it, Meaning::Gives(_)));
        }
        ("Array.isArray", [value]) if *value != Value::Unknown => {
            return Some(Meaning::truth(
                tag(value).map_or(value.class().map(|_| false), |it| Some(it == "Array"))?,
            ));
        }
        ("Boolean", [_, ..]) => Op::Truthy(Truth::JavaScript),
        ("String", [_, ..]) => Op::ToText,
        ("Math.abs", [_]) => Op::Abs,
        ("Math.floor", [_]) => Op::ToInt(Rounding::Floor),
        ("Math.ceil", [_]) => Op::ToInt(Rounding::Ceiling),
        ("Math.max", [_, _, ..]) => return Meaning::of(Op::Max.apply_to_doubles(args)),
        ("Math.min", [_, _, ..]) => return Meaning::of(Op::Min.apply_to_doubles(args)),
        _ => match FUNCTIONS.iter().find(|it| it.name == name) {
            Some(native) => return Meaning::of(Op::Native(native).apply_to_doubles(args)),
            None => {
                return function(name, args).or_else(|| {
                    objects::built_in(sources, name, args)
                        .filter(|it| matches!(it, Meaning::Gives(_)))
                });
            }
        },
    };
    Meaning::of(op.apply_to_doubles(&args[..1]))
}

fn function(name: &str, args: &[Value]) -> Option<Meaning> {
    Some(Meaning::Gives(match (name, args) {
        ("Array", [_]) => return construct(name, args),
        ("Symbol.for", [Value::Text(key)]) => symbol(key),
        ("Number", [number @ (Value::Int(_) | Value::Float(_)), ..]) => number.clone(),
        ("String.fromCharCode" | "String.fromCodePoint", [code]) => {
            Value::text(char::from(u8::try_from(code.as_i64()?).ok()?).to_string())
        }
        ("Object.create", [Value::Null]) => objects::without_prototype(),
        ("Object.getPrototypeOf", [object]) => match name_of_class(object) {
            Some(class) => value(&format!("{class}.prototype"))?,
            None => (self::name(object) == Some("Object.prototype")
                || objects::lacks_prototype(object))
            .then_some(Value::Null)?,
        },
        ("Object.fromEntries", [Value::List(_, pairs)]) => {
            pairs.iter().try_fold(Value::empty_record(), |object, pair| {
                let [key, value] = &pair.items(2)?[..] else { return None };
                objects::with(&object, &objects::key(key)?, value)
            })?
        }
        ("Date.UTC", [_, _, ..]) => dates::utc(args)?,
        _ => return None,
    }))
}

/// The built-in class that made a value.
pub fn name_of_class(value: &Value) -> Option<&str> {
    tag(value).filter(|it| !value.is_absent() && !objects::lacks_prototype(value) && *it != "Error")
}

/// What `Object.prototype.toString` calls a value.
fn tag(value: &Value) -> Option<&str> {
    Some(match value.plain() {
        Value::Null => "Null",
        Value::Undefined => "Undefined",
        Value::Bool(_) => "Boolean",
        Value::Int(_) | Value::Float(_) => "Number",
        Value::Text(_) => "String",
        Value::List(Shape::Set, _) => "Set",
        Value::List(Shape::List, _) => "Array",
        _ if value.stubbed().is_some() => "Function",
        _ if objects::entries(value).is_some() && value.field("@@Symbol.toStringTag").is_none() => {
            "Object"
        }
        _ => objects::kind(value).filter(|it| [regex::REGEXP, dates::DATE].contains(it))?,
    })
}
