//! The functions of the standard library that have no `Op`.
//!
//! An `f32` is held as the `f64` with the same shortest digits, so `0.1_f32` is `0.1`. That keeps
//! its order, and arithmetic goes through [`WIDEN`] and [`NARROW`].

use crate::model::{Native, Type, Value, Width};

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
