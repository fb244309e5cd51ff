//! The functions of the standard library that have no `Op`.
//!
//! An `f32` is held as the `f64` with the same shortest digits, so `0.1_f32` is `0.1`. That keeps
//! its order, and arithmetic goes through [`WIDEN`] and [`NARROW`].

use crate::model::Value::{Char, Text};
use crate::model::{MAX_ITEMS, Native, Type, Value, Width, all_of};

/// The nearest `f32`.
pub fn narrow(float: f64) -> Value {
    (float as f32).to_string().parse().map_or(Value::Unknown, Value::Float)
}

macro_rules! native {
    ($name:literal, $result:expr, $args:pat => $value:expr) => {
        Native {
            name: $name,
            result: || $result,
            run: |args| Ok(if let $args = args { $value } else { Value::Unknown }),
        }
    };
}

pub(super) use native;

pub static NARROW: Native = native!("f32", Type::Float, [Value::Float(x)] => narrow(*x));

pub static WIDEN: Native = native!("f64", Type::Float, [Value::Float(x)] => {
    x.to_string().parse::<f32>().map_or(Value::Unknown, |it| Value::Float(it.into()))
});

/// Hides a value from proofs, where it would be another on a 32-bit platform.
pub static POINTER_SIZED: Native = native!("usize", Type::INT, [whole] => whole.clone());

pub static TO_CHAR: Native =
    native!("char", Type::Char, [Value::Int(it)] => Type::Char.value_at(it));

pub static CHARS: Native = native!("chars", Type::list(Type::Char), [Value::Text(text)] => {
    Value::list(text.chars().map(Value::Char).collect())
});

const BYTE: Type = Type::Int(Some(Width::unsigned(8)));

pub static BYTES: Native = native!("bytes", Type::list(BYTE), [Value::Text(text)] => {
    Value::list(text.bytes().map(|it| Value::int(it.into())).collect())
});

pub static REVERSED: Native = native!("rev", Type::list(Type::Any), [Value::List(_, items)] => {
    Value::list(items.iter().rev().cloned().collect())
});

/// `(list, index, item)`
pub static WITH_ITEM: Native = native!("with", Type::list(Type::Any), [Value::List(_, items), at, new] => {
 let mut items = items.to_vec();
 let item = at.as_i64().and_then(|at| items.get_mut(usize::try_from(at).ok()?));
 item.map(|it| *it = new.clone()).map_or(Value::Unknown, |()| Value::list(items))
});
/// As `#[derive(PartialEq)]` compares two structs.
pub static SAME_FIELDS: Native = native!("eq", Type::Bool, [Value::Record(of, a), Value::Record(other, b)] => {
 let alike = of.fields.iter().zip(a.iter()).map(|(field, it)| it.equals(&b[other.field(&field.name)?.0]));
    all_of(alike).into()
});
pub static OF_LISTS: [Native; 2] = [
    native!("starts_with", Type::Bool, [Value::List(_, all), Value::List(_, part)] => Value::Bool(all.starts_with(part))),
    native!("ends_with", Type::Bool, [Value::List(_, all), Value::List(_, part)] => Value::Bool(all.ends_with(part))),
];

/// Methods whose results are exact on every platform.
pub static OF_FLOATS: [Native; 8] = [
    native!("floor", Type::Float, [Value::Float(x)] => Value::Float(x.floor())),
    native!("ceil", Type::Float, [Value::Float(x)] => Value::Float(x.ceil())),
    native!("round", Type::Float, [Value::Float(x)] => Value::Float(x.round())),
    native!("trunc", Type::Float, [Value::Float(x)] => Value::Float(x.trunc())),
    native!("sqrt", Type::Float, [Value::Float(x)] => Value::Float(x.sqrt())),
    native!("is_nan", Type::Bool, [Value::Float(x)] => Value::Bool(x.is_nan())),
    native!("is_finite", Type::Bool, [Value::Float(x)] => Value::Bool(x.is_finite())),
    native!("is_infinite", Type::Bool, [Value::Float(x)] => Value::Bool(x.is_infinite())),
];

pub static OF_CHARS: [Native; 6] = [
    native!("is_alphabetic", Type::Bool, [Value::Char(c)] => Value::Bool(c.is_alphabetic())),
    native!("is_alphanumeric", Type::Bool, [Value::Char(c)] => Value::Bool(c.is_alphanumeric())),
    native!("is_numeric", Type::Bool, [Value::Char(c)] => Value::Bool(c.is_numeric())),
    native!("is_whitespace", Type::Bool, [Value::Char(c)] => Value::Bool(c.is_whitespace())),
    native!("is_uppercase", Type::Bool, [Value::Char(c)] => Value::Bool(c.is_uppercase())),
    native!("is_lowercase", Type::Bool, [Value::Char(c)] => Value::Bool(c.is_lowercase())),
];

/// Each also takes the number of bits.
pub static OF_INTEGERS: [Native; 7] = [
    native!("count_ones", Type::INT, [it, bits] => counted(it, bits, |it, _| Some(it.count_ones()))),
    native!("leading_zeros", Type::INT, [it, bits] => counted(it, bits, |it, bits| Some(it.leading_zeros() + bits - 128))),
    native!("trailing_zeros", Type::INT, [it, bits] => counted(it, bits, |it, bits| Some(it.trailing_zeros().min(bits)))),
    native!("ilog2", Type::INT, [it, _] => whole(it.as_i64().and_then(i64::checked_ilog2))),
    native!("signum", Type::INT, [it, _] => whole(it.as_i64().map(i64::signum))),
    native!("is_power_of_two", Type::Bool, [it, _] => it.as_i64().map(|it| it.count_ones() == 1).into()),
    native!("next_power_of_two", Type::INT, [it, _] => {
    whole(it.as_i64().and_then(|it| u32::try_from(it).ok()?.checked_next_power_of_two()))
    }),
];

/// A pattern is a text or a character.
pub static OF_TEXTS: [Native; 12] = [
    native!("trim_start", Type::Text, [Text(text)] => Value::text(text.trim_start())),
    native!("trim_end", Type::Text, [Text(text)] => Value::text(text.trim_end())),
    native!("is_ascii", Type::Bool, [Text(text)] => Value::Bool(text.is_ascii())),
    native!("eq_ignore_ascii_case", Type::Bool, [Text(a), Text(b)] => Value::Bool(a.eq_ignore_ascii_case(b))),
    native!("replace", Type::Text, [Text(text), old @ (Text(_) | Char(_)), Text(new)] => {
    if text.len() * new.len() > MAX_ITEMS { Value::Unknown } else { Value::text(text.replace(&old.unquoted(), new)) }
    }),
    native!("find", Type::INT.optional(), [Text(text), part @ (Text(_) | Char(_))] => {
    text.find(&part.unquoted()).map_or(Value::Null, |at| Value::int(at as i64))
    }),
    native!("rfind", Type::INT.optional(), [Text(text), part @ (Text(_) | Char(_))] => {
    text.rfind(&part.unquoted()).map_or(Value::Null, |at| Value::int(at as i64))
    }),
    native!("strip_prefix", Type::Text.optional(), [Text(text), part @ (Text(_) | Char(_))] => {
    text.strip_prefix(&part.unquoted()).map_or(Value::Null, Value::text)
    }),
    native!("strip_suffix", Type::Text.optional(), [Text(text), part @ (Text(_) | Char(_))] => {
    text.strip_suffix(&part.unquoted()).map_or(Value::Null, Value::text)
    }),
    native!("split", Type::list(Type::Text), [Text(text), part @ (Text(_) | Char(_))] => {
    texts(text.split(&part.unquoted()))
    }),
    native!("split_whitespace", Type::list(Type::Text), [Text(text)] => texts(text.split_whitespace())),
    native!("lines", Type::list(Type::Text), [Text(text)] => texts(text.lines())),
];

fn texts<'a>(parts: impl Iterator<Item = &'a str>) -> Value {
    Value::list(parts.map(Value::text).collect())
}

fn whole(number: Option<impl Into<i64>>) -> Value {
    number.map_or(Value::Unknown, |it| Value::int(it.into()))
}

/// Counts among the bits of an integer's two's complement.
fn counted(number: &Value, bits: &Value, count: fn(u128, u32) -> Option<u32>) -> Value {
    let both = number.as_i64().zip(bits.as_i64());
    whole(both.and_then(|(number, bits)| {
        count(number as u128 & (u128::MAX >> (128 - bits)), bits as u32)
    }))
}
