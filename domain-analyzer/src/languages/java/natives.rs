//! Conversions and library functions that have no `Op`.
//!
//! A `float` is held as the double that is spelled the same: `0.1f` as `0.1`. That keeps the order
//! of floats, so their comparisons need no conversion, and it is what a test would write.

use crate::model::*;

macro_rules! natives {
    ($(
        $id:ident = $name:literal, $result:expr,
        $($args:pat $(if $guard:expr)? => $value:expr),+;
    )+) => {
        $(pub static $id: Native = Native {
            name: $name,
            result: || $result,
            run: |args| match args {
                $($args $(if $guard)? => Ok($value),)+
                _ if args.contains(&Value::Null) => Err(Fault::WrongType),
                _ => Ok(Value::Unknown),
            },
        };)+
    };
}

/// A longer array is a buffer, whose items no branch is about.
const MAX_NEW_ITEMS: usize = 256;
const INT: Type = Type::Int(Some(Width::signed(32)));
const LONG: Type = Type::Int(Some(Width::signed(64)));

use Value::{Bool, Char, Float, Int, Null, Text};

natives! {
    // Fails as a call on null does.
    DEREFERENCE = "dereference", Type::Any, [value] if *value != Null => Value::Undefined;
    // Some collections refuse to be asked for null, and others do not.
    LOOK_UP = "key", Type::Any, [Null] => Value::Unknown, [_] => Value::Undefined;

    WITHOUT_NULL = "copyOf", Type::Any,
        [Value::List(_, items)] if !items.contains(&Null) => Value::Undefined,
        [Value::Map(entries)] if entries.iter().all(|it| it.0 != Null && it.1 != Null) => Value::Undefined;

    TO_CHAR = "(char)", Type::Char, [Int(code)] => Type::Char.value_at(code);
    TO_INT = "(int)", INT, [Float(number)] => Value::int((*number as i32).into());
    TO_LONG = "(long)", LONG, [Float(number)] => Value::int(*number as i64);
    TO_FLOAT = "(float)", Type::Float,
        [Float(number)] => shortest(*number as f32),
        [Int(whole)] => whole.to_i64().map_or(Value::Unknown, |it| shortest(it as f32));
    FLOAT_TO_DOUBLE = "(double)", Type::Float, [Float(number)] => Float(f64::from(*number as f32));
    TO_STRING = "String.valueOf", Type::Text, [value] => spelled(value);

    REMAINDER = "remainder", Type::Float, [Float(a), Float(b)] => Float(a % b);
    FLOOR = "Math.floor", Type::Float, [Float(number)] => Float(number.floor());
    CEIL = "Math.ceil", Type::Float, [Float(number)] => Float(number.ceil());
    RINT = "Math.rint", Type::Float, [Float(number)] => Float(number.round_ties_even());
    SQRT = "Math.sqrt", Type::Float, [Float(number)] => Float(number.sqrt());
    ROUND = "Math.round", LONG, [Float(number)] => {
        Value::int((number.floor() + f64::from(number - number.floor() >= 0.5)) as i64)
    };
    IS_NAN = "isNaN", Type::Bool, [Float(number)] => Bool(number.is_nan());
    IS_INFINITE = "isInfinite", Type::Bool, [Float(number)] => Bool(number.is_infinite());
    IS_FINITE = "isFinite", Type::Bool, [Float(number)] => Bool(number.is_finite());
    SIGNUM = "signum", INT, [number] if *number != Null => sign(number, &Value::int(0));
    COMPARE = "compare", INT, [a, b] if *a != Null && *b != Null => sign(a, b);
    HALF_UP = "setScale", Type::Decimal(2), [number, Int(places)] if *number != Null => {
        half_up(number, places).unwrap_or(Value::Unknown)
    };

    IS_DIGIT = "isDigit", Type::Bool, [Char(it)] if it.is_ascii() => Bool(it.is_ascii_digit());
    IS_LETTER = "isLetter", Type::Bool, [Char(it)] if it.is_ascii() => Bool(it.is_alphabetic());
    IS_LETTER_OR_DIGIT = "isLetterOrDigit", Type::Bool,
        [Char(it)] if it.is_ascii() => Bool(it.is_alphanumeric());
    IS_UPPER_CASE = "isUpperCase", Type::Bool,
        [Char(it)] if it.is_ascii() => Bool(it.is_uppercase());
    IS_LOWER_CASE = "isLowerCase", Type::Bool,
        [Char(it)] if it.is_ascii() => Bool(it.is_lowercase());
    IS_WHITESPACE = "isWhitespace", Type::Bool,
        [Char(it)] if it.is_ascii() => Bool(matches!(it, '\t'..='\r' | '\x1c'..=' '));
    TO_UPPER_CASE = "toUpperCase", Type::Char,
        [Char(it)] if it.is_ascii() => Char(it.to_ascii_uppercase());
    TO_LOWER_CASE = "toLowerCase", Type::Char,
        [Char(it)] if it.is_ascii() => Char(it.to_ascii_lowercase());

    NEW_ARRAY = "new array", Type::list(Type::Any), [Int(size), item] => {
        let size = size.to_i64().and_then(|it| usize::try_from(it).ok());
        let size = size.filter(|it| *it <= MAX_NEW_ITEMS);
        size.map_or(Value::Unknown, |size| Value::list(vec![item.clone(); size]))
    };
    TO_CHAR_ARRAY = "toCharArray", Type::list(Type::Char),
        [Text(text)] if text.is_ascii() => Value::list(text.chars().map(Char).collect());
    INDEX_OF = "indexOf", INT, [Text(text), part @ (Text(_) | Char(_))] if text.is_ascii() => {
        position(text.find(&part.unquoted()))
    };
    LAST_INDEX_OF = "lastIndexOf", INT,
        [Text(text), part @ (Text(_) | Char(_))] if text.is_ascii() => {
            position(text.rfind(&part.unquoted()))
        };
    REPLACE = "replace", Type::Text,
        [Text(text), old @ (Text(_) | Char(_)), new @ (Text(_) | Char(_))]
            if text.is_ascii() && text.len() * new.unquoted().len() <= MAX_ITEMS => {
            Value::text(text.replace(&old.unquoted(), &new.unquoted()))
        };
}

/// The tests of `Character`, `Float` and `Double`, each under its own name.
pub static PREDICATES: &[&Native] = &[
    &IS_NAN,
    &IS_INFINITE,
    &IS_FINITE,
    &IS_DIGIT,
    &IS_LETTER,
    &IS_LETTER_OR_DIGIT,
    &IS_UPPER_CASE,
    &IS_LOWER_CASE,
    &IS_WHITESPACE,
];

/// A `float` as the model holds it.
pub fn shortest(float: f32) -> Value {
    float.to_string().parse().map_or(Value::Unknown, Float)
}

fn spelled(value: &Value) -> Value {
    // Beyond these, Java writes an exponent, and its versions differ in the last digits.
    let is_plain =
        |it: &f64| (*it == 0.0 || (1e-3..1e7).contains(&it.abs())) && it.to_string().len() < 9;
    match value {
        Null | Bool(_) | Int(_) | Char(_) | Text(_) | Value::Member(..) => {
            Value::text(value.unquoted())
        }
        Float(number) if is_plain(number) => Value::text(value.to_string()),
        _ => Value::Unknown,
    }
}

fn sign(a: &Value, b: &Value) -> Value {
    a.order(b).map_or(Value::Unknown, |order| Value::int(order as i64))
}

fn position(found: Option<usize>) -> Value {
    Value::int(found.map_or(-1, |at| at as i64))
}

fn half_up(number: &Value, places: &Num) -> Option<Value> {
    let places = u8::try_from(places.to_i64()?).ok()?;
    let (number, unit) = (number.as_num()?, Num::power_of_ten(-i32::from(places)));
    let size = (&number.abs() + &(&unit / &Num::from(2))).floor_to(&unit);
    Some(Value::Decimal(if number.is_negative() { -&size } else { size }, places.into()))
}
