//! Bytes, and the methods of texts that take keywords.

use std::sync::Arc;

use super::calling::Args;
use super::{containers, gives, lists};
use crate::languages::python::natives;
use crate::model::*;

/// The arguments start with the receiver.
pub fn method(name: &str, arguments: &Args) -> Option<Meaning> {
    let (positional, named) = arguments.split();
    let named = Vec::from_iter(named);
    let argument = |at: usize, name: &str| {
        positional.get(at).or_else(|| named.iter().find(|it| **it.0 == *name).map(|it| it.1))
    };
    let encoding = || argument(1, "encoding").map_or(Some("utf-8"), Value::as_text);
    let keywords = match name {
        "encode" | "decode" => "encoding errors",
        "split" | "rsplit" => "sep maxsplit",
        "splitlines" => "keepends",
        _ => "",
    };
    if name != "format" && !named.iter().all(|it| lists(keywords, it.0)) {
        return None;
    }
    match (positional.first()?, name) {
        (Value::Text(template), "format") => format(template, &positional[1..], &named),
        (Value::Text(text), "encode") => gives(encoded(text, encoding()?)?),
        (Value::Bytes(bytes), "decode") => gives(decoded(bytes, encoding()?)?),
        // Their items are numbers.
        (Value::Bytes(_), "join") if matches!(positional, [_, Value::Bytes(_)]) => None,
        (Value::Bytes(_), _) => as_texts(&arguments.values, |values| {
            let arguments = Args { values: values.to_vec(), names: arguments.names.clone() };
            method(name, &arguments).or_else(|| containers::method(name, arguments.unnamed()?))
        }),
        (whole @ Value::Text(_), "split" | "rsplit") if !named.is_empty() => {
            let separator = argument(1, "sep").cloned().unwrap_or(Value::Null);
            let limit = argument(2, "maxsplit").cloned().unwrap_or(Value::int(-1));
            containers::method(name, &[whole.clone(), separator, limit])
        }
        (whole @ Value::Text(_), "splitlines") if !named.is_empty() => {
            containers::method(name, &[whole.clone(), argument(1, "keepends")?.clone()])
        }
        _ => None,
    }
}

pub fn operation(op: &Op, operands: &[Value]) -> Option<Meaning> {
    let whole = operands.iter().find(|it| matches!(it, Value::Bytes(_)))?;
    let on_texts = |values: &[Value]| {
        Meaning::of(op.apply(values)).or_else(|| containers::operation(op, values))
    };
    match (op, operands) {
        (Op::Index(_) | Op::Contains, [Value::Bytes(_), at @ Value::Int(_)]) => {
            Meaning::of(op.apply(&[Value::list(whole.items(MAX_ITEMS)?), at.clone()]))
        }
        (Op::Add | Op::Mul | Op::Slice(_) | Op::Contains | Op::Parse(_), _)
        | (
            Op::StartsWith | Op::EndsWith | Op::Lower | Op::Upper | Op::Trim | Op::Matches(_),
            [Value::Bytes(_), ..],
        ) => as_texts(operands, on_texts).filter(|_| !matches!(op, Op::Matches(_))),
        (Op::Native(it), [_, Value::Bytes(_)]) if it.name == "str.join" => None,
        (Op::Native(it), [Value::Bytes(_), ..])
            if it.name.starts_with("str.") || lists("ord int slice", it.name) =>
        {
            as_texts(operands, on_texts)
        }
        _ => None,
    }
}

/// Does with bytes what is done with texts, unless the two differ on these.
fn as_texts(operands: &[Value], work: impl Fn(&[Value]) -> Option<Meaning>) -> Option<Meaning> {
    fn swapped(value: &Value, to_text: bool) -> Option<Value> {
        let is_alike = |it: char| {
            !matches!(it, '\x1c'..='\x1f' | '\u{85}' | '\u{a0}')
                && (it.is_ascii() || !it.is_alphanumeric())
        };
        Some(match value {
            Value::Bytes(bytes) => {
                Value::Text(Some(bytes.clone()).filter(|it| it.chars().all(is_alike))?)
            }
            Value::Text(text) => Value::Bytes(Some(text.clone()).filter(|_| !to_text)?),
            Value::List(shape, items) => Value::List(
                *shape,
                Arc::new(items.iter().map(|it| swapped(it, to_text)).collect::<Option<_>>()?),
            ),
            other => other.clone(),
        })
    }
    match work(&operands.iter().map(|it| swapped(it, true)).collect::<Option<Vec<_>>>()?)? {
        Meaning::Gives(result) => gives(swapped(&result, false)?),
        failure @ Meaning::Fails(_) => Some(failure),
        _ => None,
    }
}

/// `bytes(...)`
pub fn bytes(operands: &[Value]) -> Option<Meaning> {
    let numbers = match operands {
        [] => Vec::new(),
        [same @ Value::Bytes(_)] => return gives(same.clone()),
        [Value::Text(text), Value::Text(encoding), ..] => return gives(encoded(text, encoding)?),
        [Value::List(Shape::List | Shape::Tuple, numbers)] => numbers.to_vec(),
        _ => return None,
    };
    let byte = |number: &Value| Some(char::from(u8::try_from(number.as_i64()?).ok()?));
    gives(Value::Bytes(numbers.iter().map(byte).collect::<Option<String>>()?.into()))
}

/// The greatest character that an encoding writes as it is, or `None` for UTF-8.
fn last_character(encoding: &str) -> Option<Option<char>> {
    match &*encoding.to_lowercase().replace(['-', '_'], "") {
        "utf8" => Some(None),
        "ascii" | "usascii" => Some(Some('\x7f')),
        "latin1" | "iso88591" => Some(Some('\u{ff}')),
        _ => None,
    }
}

fn encoded(text: &Arc<str>, encoding: &str) -> Option<Value> {
    Some(Value::Bytes(match last_character(encoding)? {
        Some(last) => Some(text.clone()).filter(|it| it.chars().all(|it| it <= last))?,
        None => text.bytes().map(char::from).collect::<String>().into(),
    }))
}

fn decoded(bytes: &Arc<str>, encoding: &str) -> Option<Value> {
    Some(Value::Text(match last_character(encoding)? {
        Some(last) => Some(bytes.clone()).filter(|it| it.chars().all(|it| it <= last))?,
        None => String::from_utf8(bytes.chars().map(|it| it as u8).collect()).ok()?.into(),
    }))
}

/// `str` and `repr` cannot fail on a value, also where their text is not known.
pub fn shown_somehow(op: &Op) -> Option<Meaning> {
    let shows = matches!(op, Op::Native(it) if lists("str repr", it.name));
    gives(Value::Unknown).filter(|_| shows)
}

/// `template % values`, where the texts of some may not be known.
pub fn percent(operands: &[Value]) -> Option<Meaning> {
    let [template, Value::List(shape, values)] = operands else { return None };
    let known =
        values.iter().map(|it| if *it == Value::Unknown { Value::text("") } else { it.clone() });
    let filled = [template.clone(), Value::List(*shape, Arc::new(known.collect()))];
    let text = Meaning::of(Op::Native(&natives::PERCENT).apply(&filled))?;
    if values.contains(&Value::Unknown) { gives(Value::Unknown) } else { Some(text) }
}

fn format(template: &str, positional: &[Value], named: &[(&Name, &Value)]) -> Option<Meaning> {
    let (mut result, mut rest, mut automatic) = (Some(String::new()), template, 0..);
    while let Some(at) = rest.find(['{', '}']) {
        let (before, mark, after) = (&rest[..at], &rest[at..=at], &rest[at + 1..]);
        let piece = match after.strip_prefix(mark) {
            Some(after) => (rest = after, Value::text(mark)).1,
            None => {
                let field;
                (field, rest) =
                    after.split_once('}').filter(|it| mark == "{" && !it.0.contains('{'))?;
                let (field, spec) = field.split_once(':').unwrap_or((field, ""));
                let (field, conversion) = field.split_once('!').unwrap_or((field, ""));
                let value = match (field, field.parse::<usize>()) {
                    ("", _) => positional.get(automatic.next()?)?,
                    (_, Ok(at)) => positional.get(at)?,
                    _ => named.iter().find(|it| **it.0 == *field)?.1,
                };
                let converted = match conversion {
                    "" => value.clone(),
                    "s" => Op::Native(&natives::STR).apply(std::slice::from_ref(value)).ok()?,
                    "r" => Op::Native(&natives::REPR).apply(std::slice::from_ref(value)).ok()?,
                    _ => return None,
                };
                let shown =
                    Op::Native(&natives::FORMAT).apply(&[converted, Value::text(spec)]).ok();
                shown.filter(|it| {
                    *it != Value::Unknown || spec.is_empty() && value.class().is_none()
                })?
            }
        };
        result = result.zip(piece.as_text()).map(|(start, piece)| [&start, before, piece].concat());
    }
    gives(result.map_or(Value::Unknown, |it| Value::text(it + rest)))
}
