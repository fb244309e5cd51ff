//! The methods of texts and numbers that only a run works out.

use crate::model::*;

pub fn of_text(text: &str, name: &str, args: &[Value]) -> Option<Value> {
    let text =
        Some(text).filter(|it| it.bytes().all(|it| matches!(it, b' '..=b'~' | b'\t' | b'\n')))?;
    let size = text.len() as i64;
    let clamped = |at: &Value| Some(at.as_i64()?.clamp(0, size) as usize);
    let from_the_end = |at: &Value| at.as_i64().map(|at| if at < 0 { at + size } else { at });
    let found = |at: Option<usize>| Value::int(at.map_or(-1, |at| at as i64));
    let args: Vec<Value> = args.iter().map(|it| it.plain().clone()).collect();
    Some(match (name, &args[..]) {
        ("toString" | "valueOf" | "normalize", []) => Value::text(text),
        ("toLowerCase", []) => Value::text(text.to_lowercase()),
        ("toUpperCase", []) => Value::text(text.to_uppercase()),
        ("trim", []) => Value::text(text.trim()),
        ("trimStart" | "trimLeft", []) => Value::text(text.trim_start()),
        ("trimEnd" | "trimRight", []) => Value::text(text.trim_end()),
        ("includes", [Value::Text(part)]) => Value::Bool(text.contains(&**part)),
        ("endsWith", [Value::Text(part)]) => Value::Bool(text.ends_with(&**part)),
        ("startsWith", [Value::Text(part), from @ ..]) => {
            Value::Bool(text[from.first().map_or(Some(0), clamped)?..].starts_with(&**part))
        }
        ("indexOf", [Value::Text(part), from]) => {
            let from = clamped(from)?;
            found(text[from..].find(&**part).map(|at| from + at))
        }
        ("lastIndexOf", [Value::Text(part)]) => found(text.rfind(&**part)),
        ("codePointAt", [at]) => usize::try_from(at.as_i64()?)
            .ok()
            .and_then(|at| text.as_bytes().get(at))
            .map_or(Value::Undefined, |it| Value::int((*it).into())),
        ("at", [at]) => usize::try_from(from_the_end(at)?)
            .ok()
            .and_then(|at| text.get(at..=at))
            .map_or(Value::Undefined, Value::text),
        ("substr", [from, count @ ..]) => {
            let rest = &text[from_the_end(from)?.clamp(0, size) as usize..];
            Value::text(&rest[..count.first().map_or(Some(text.len()), clamped)?.min(rest.len())])
        }
        ("concat", [Value::Text(more)]) => {
            Op::Add.apply(&[Value::text(text), Value::Text(more.clone())]).ok()?
        }
        ("replace", [Value::Text(old), Value::Text(new)]) if !new.contains('$') => {
            Value::text(text.replacen(&**old, new, 1))
        }
        ("replaceAll", [Value::Text(old), Value::Text(new)])
            if !new.contains('$') && text.len() * new.len() <= MAX_ITEMS =>
        {
            Value::text(text.replace(&**old, new))
        }
        _ => return None,
    })
}

pub fn of_number(number: &Value, name: &str, args: &[Value]) -> Option<Value> {
    let natural = || number.as_i64().filter(|it| *it >= 0);
    Some(match (name, args.first().map(Value::as_i64)) {
        ("valueOf", None) => number.clone(),
        ("toString", None | Some(Some(10))) => Value::text(super::objects::key(number)?),
        ("toString", Some(Some(16))) => Value::text(format!("{:x}", natural()?)),
        ("toString", Some(Some(2))) => Value::text(format!("{:b}", natural()?)),
        _ => return None,
    })
}

/// `JSON.stringify` of a value that holds nothing which it would leave out.
pub fn json(value: &Value) -> Option<String> {
    Some(match value.plain() {
        Value::Null | Value::Bool(_) | Value::Int(_) => value.plain().to_string(),
        Value::Text(text) => serde_json::to_string(&**text).ok()?,
        Value::List(Shape::List, items) => {
            format!("[{}]", items.iter().map(json).collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => {
            let entry = |(name, it): &(Name, Value)| {
                Some(format!("{}:{}", json(&Value::Text(name.clone()))?, json(it)?))
            };
            let entries =
                super::objects::in_order(value)?.iter().map(entry).collect::<Option<Vec<_>>>()?;
            format!("{{{}}}", entries.join(","))
        }
    })
}
