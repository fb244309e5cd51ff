//! Operations on text.

use super::{Computed, Fault, Numeral, Op, mismatch};
use crate::model::{Num, Value};

pub fn apply(op: &Op, args: &[Value]) -> Computed {
    if let (Op::ToText, [value @ (Value::Int(_) | Value::Char(_) | Value::Text(_))]) = (op, args) {
        return Ok(Value::text(value.unquoted()));
    }
    // Converting what is a number already.
    match (op, args) {
        (Op::Parse(Numeral::Int), [Value::Int(_)]) => return Ok(args[0].clone()),
        (Op::Parse(Numeral::Float), [Value::Int(_) | Value::Float(_)]) => {
            return Op::ToFloat.apply(args);
        }
        _ => {}
    }
    let Some(text) = args.first().and_then(Value::as_text) else {
        return if *op == Op::ToText { Ok(Value::Unknown) } else { mismatch(args) };
    };
    // Languages fold case and trim differently beyond these.
    let ordinary = || text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n' | b'\r'));
    Ok(match (op, &args[1..]) {
        (Op::Parse(numeral), []) => parse(*numeral, text)?,
        (Op::Parses(numeral), []) => match parse(*numeral, text) {
            Ok(Value::Unknown) => Value::Unknown,
            outcome => Value::Bool(outcome.is_ok()),
        },
        (Op::StartsWith, [part @ (Value::Text(_) | Value::Char(_))]) => {
            Value::Bool(text.starts_with(&part.unquoted()))
        }
        (Op::EndsWith, [part @ (Value::Text(_) | Value::Char(_))]) => {
            Value::Bool(text.ends_with(&part.unquoted()))
        }
        (Op::Matches(pattern), []) => pattern.matches(text).into(),
        (Op::Lower, []) if ordinary() => Value::text(text.to_ascii_lowercase()),
        (Op::Upper, []) if ordinary() => Value::text(text.to_ascii_uppercase()),
        (Op::Trim, []) if ordinary() => Value::text(text.trim()),
        _ => mismatch(args)?,
    })
}

/// Settles the plain numerals and plain words on which all languages agree.
fn parse(numeral: Numeral, text: &str) -> Computed {
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_word = text.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !["inf", "infinity", "nan"].contains(&text.to_ascii_lowercase().as_str());
    let number = match numeral {
        _ if is_word => return Err(Fault::BadValue),
        Numeral::Int if digits(unsigned) => Num::parse(text).map(Value::Int),
        Numeral::Float if digits(whole) && digits(fraction) => text.parse().ok().map(Value::Float),
        _ => None,
    };
    Ok(number.unwrap_or(Value::Unknown))
}
