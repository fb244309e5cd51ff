//! The calls that `lower/library/signatures.rs` lists, by the values that they are given.

use super::library::{jdk_object, jdk_state};
use super::{collections, texts};
use crate::model::Value::{Bool, Float, Int, List, Map, Null, Text, Undefined};
use crate::model::*;

pub fn method(name: &str, operands: &[Value]) -> Option<Meaning> {
    let (receiver, args) = operands.split_first()?;
    match receiver {
        Text(text) => texts::of_string(text, name, args).map(Meaning::Gives),
        List(shape, items) => collections::of_list(*shape, receiver, items, name, args),
        Map(entries) => collections::of_map(entries, name, args),
        _ => of_object(receiver, name, args),
    }
}

fn of_object(object: &Value, name: &str, args: &[Value]) -> Option<Meaning> {
    let (kind, state) = jdk_state(object).filter(|it| *it.1 != Value::Unknown)?;
    let becomes = |state, result| {
        Some(Meaning::Changes { contents: object.with_field(&"state".into(), state)?, result })
    };
    let value = match (kind, name, state) {
        ("StringBuilder" | "StringBuffer" | "StringWriter", _, Text(text)) => {
            return becomes(Value::text(texts::built(text, name, args)?), object.clone());
        }
        ("Iterator", _, List(_, parts)) => {
            let [List(_, now), items @ List(_, first), at] = &parts[..] else { return None };
            // A change to the collection would make it throw.
            let at = usize::try_from(at.as_i64()?).ok().filter(|_| now == first)?;
            if name == "next" {
                let state =
                    Value::list(vec![parts[0].clone(), items.clone(), Value::int(at as i64 + 1)]);
                return becomes(state, first.get(at)?.clone());
            }
            Bool(at < first.len())
        }
        ("Entry", _, List(_, pair)) => pair.get(usize::from(name == "getValue"))?.clone(),
        (_, "get", _) if kind.starts_with("Atomic") => state.clone(),
        _ if kind.starts_with("Atomic") => {
            let (state, result) = atomic(state, name, args)?;
            return becomes(state, result);
        }
        // The rest are as `samples/jdk.rs` writes them.
        ("StringReader" | "ByteArrayInputStream", "read", _) => Value::int(-1),
        ("StringReader" | "ByteArrayInputStream", "close", _) => {
            return becomes(Value::Unknown, Undefined);
        }
        ("Date", "getTime", _) | ("Comparator", "compare", _) => Value::int(0),
        ("Predicate", "test", _) => Bool(true),
        ("ReentrantLock", "lock", _) => return becomes(Value::text("held"), Undefined),
        ("ReentrantLock", "unlock", Text(state)) if &**state == "held" => {
            return becomes(Value::text(""), Undefined);
        }
        ("Runnable" | "Consumer" | "Supplier" | "Function", ..) => Null,
        _ => return None,
    };
    Some(Meaning::Gives(value))
}

/// The new value, and the result.
fn atomic(old: &Value, name: &str, args: &[Value]) -> Option<(Value, Value)> {
    // It would wrap in one class and not in the other.
    let plus = |more: i64| {
        i32::try_from(old.as_i64()?.checked_add(more)?).ok().map(|it| Value::int(it.into()))
    };
    let both = |new: Value| (new.clone(), new);
    Some(match (name, args) {
        ("set", [new]) => (new.clone(), Undefined),
        ("incrementAndGet", []) => both(plus(1)?),
        ("decrementAndGet", []) => both(plus(-1)?),
        ("addAndGet", [more]) => both(plus(more.as_i64()?)?),
        ("getAndIncrement", []) => (plus(1)?, old.clone()),
        ("compareAndSet", [wanted @ (Null | Bool(_) | Value::Member(..)), new]) => {
            (if wanted == old { new } else { old }.clone(), Bool(wanted == old))
        }
        _ => return None,
    })
}

/// A static method or a constructor, by the name of its class and its own.
pub fn function(name: &str, operands: &[Value]) -> Option<Meaning> {
    let (class, name) = name.split_once('.')?;
    let value = match (class, name, operands) {
        ("Arrays", ..) => return collections::of_arrays(name, operands),
        ("String", "new", _) => texts::of_characters(operands)?,
        ("String", "format", [Text(template), values @ ..]) => texts::format(template, values)?,
        // These cannot fail, and what they give differs from machine to machine.
        ("System" | "Thread" | "Locale" | "TimeZone" | "Charset" | "Calendar" | "Logger", ..)
            if !operands.contains(&Null)
                && !operands.contains(&Value::text(""))
                && operands.iter().all(Value::is_known) =>
        {
            Value::Unknown
        }
        (_, "new", [state]) => jdk_object(class, state.clone()),
        ("Character" | "Byte" | "Short", "compare", [a, b]) => {
            Value::int(a.as_i64()? - b.as_i64()?)
        }
        ("Character", ..) => texts::of_character(name, operands)?,
        _ => of_numbers(class, name, operands)?,
    };
    Some(Meaning::Gives(value))
}

fn of_numbers(class: &str, name: &str, operands: &[Value]) -> Option<Value> {
    if operands.iter().any(|it| matches!(it, Float(it) if it.is_nan())) {
        return None;
    }
    Some(match (class, name, operands) {
        (_, "compare", [Bool(a), Bool(b)]) => Value::int(a.cmp(b) as i64),
        (_, "compare", [Float(a), Float(b)]) => Value::int(a.total_cmp(b) as i64),
        ("Float", _, [Float(it)]) => Value::int(((*it as f32).to_bits() as i32).into()),
        ("Double", _, [Float(it)]) => Value::int(it.to_bits() as i64),
        (_, "hashCode", [Int(it)]) if class == "Integer" => Int(it.clone()),
        (_, "hashCode", [it]) => Value::int(((it.as_i64()? ^ (it.as_i64()? >> 32)) as i32).into()),
        (_, "toHexString", [it]) => Value::text(format!("{:x}", it.as_i64()?)),
        (_, "toBinaryString", [it]) => Value::text(format!("{:b}", it.as_i64()? as i32)),
        (_, "highestOneBit", [it]) => {
            Value::int((it.as_i64()? as u32).checked_ilog2().map_or(0, |it| 1i32 << it).into())
        }
        (_, "toString", [it, radix]) => match (it.as_i64().filter(|it| *it >= 0)?, radix.as_i64()?)
        {
            (it, 10) => Value::text(it.to_string()),
            (it, 16) => Value::text(format!("{it:x}")),
            _ => return None,
        },
        ("Math", "signum", [Float(it)]) => Float(if *it == 0.0 { *it } else { it.signum() }),
        // It is exact only where whole numbers give one that a double holds.
        ("Math", "pow", [Float(base), Float(power)])
            if base.fract() == 0.0
                && power.fract() == 0.0
                && *base > 0.0
                && (0.0..64.0).contains(power) =>
        {
            Float((*base as u64).checked_pow(*power as u32).filter(|it| *it <= MAX_SAFE_INTEGER)?
                as f64)
        }
        _ => return None,
    })
}
