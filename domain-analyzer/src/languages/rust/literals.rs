//! The values of literals, and of the constants of the built-in types.

use super::natives::narrow;
use super::types::{Storage, Ty, standard};
use crate::languages::Syntax;
use crate::model::{Num, Op, Value};

pub fn value(literal: Syntax) -> Option<(Value, Ty)> {
    let text = literal.text();
    let is_bytes = text.starts_with('b');
    let characters = match literal.kind() {
        "boolean_literal" => return Some((Value::Bool(text == "true"), Ty::Bool)),
        "integer_literal" | "float_literal" => return number(&text.replace('_', "")),
        "negative_literal" | "unary_expression" if text.starts_with('-') => {
            let (magnitude, ty) = number(&text[1..].trim().replace('_', ""))?;
            return Some((Op::Neg.apply(&[magnitude]).ok()?, ty));
        }
        "char_literal" => {
            let character = unescape(between(text, '\'')?)?.chars().next()?;
            let byte = (Value::int(character as i64), Ty::U8);
            return Some(if is_bytes { byte } else { (Value::Char(character), Ty::Char) });
        }
        _ if text.starts_with('c') => return None,
        "string_literal" => unescape(&between(text, '"')?.replace("\r\n", "\n"))?,
        "raw_string_literal" => between(text, '"')?.replace("\r\n", "\n"),
        _ => return None,
    };
    if !is_bytes {
        return Some((Value::text(characters), Ty::Ref(Ty::Str.into())));
    }
    let bytes = characters.chars().map(|it| Value::int(it as i64)).collect();
    Some((Value::list(bytes), Ty::Ref(Ty::list(Storage::Slice, Ty::U8).into())))
}

fn between(text: &str, quote: char) -> Option<&str> {
    Some(text.split_once(quote)?.1.rsplit_once(quote)?.0)
}

fn number(text: &str) -> Option<(Value, Ty)> {
    let (radix, text) = match text.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0o", rest)) => (8, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (10, text),
    };
    let suffix = text.find(|it| matches!(it, 'i' | 'u') || (it == 'f' && radix == 10));
    let (digits, suffix) = text.split_at(suffix.unwrap_or(text.len()));
    let is_float = radix == 10 && digits.contains(['.', 'e', 'E']);
    let ty =
        Ty::primitive(suffix).unwrap_or(if is_float { Ty::Float(None) } else { Ty::Int(None) });
    let value = match ty {
        Ty::Float(Some(32)) => narrow(digits.parse().ok()?),
        Ty::Float(_) => Value::Float(digits.parse().ok()?),
        _ => Value::Int(Num::from_radix(digits, radix)?),
    };
    Some((value, ty))
}

fn unescape(mut rest: &str) -> Option<String> {
    let mut text = String::new();
    let code = |digits: &str| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
    while let Some((plain, escape)) = rest.split_once('\\') {
        let (letter, after) = escape.split_at_checked(1)?;
        let character;
        (character, rest) = match letter {
            "n" => (Some('\n'), after),
            "r" => (Some('\r'), after),
            "t" => (Some('\t'), after),
            "0" => (Some('\0'), after),
            "\n" => (None, after.trim_ascii_start()),
            "x" => (Some(code(after.get(..2)?)?), after.get(2..)?),
            "u" => {
                let (digits, after) = after.strip_prefix('{')?.split_once('}')?;
                (Some(code(digits)?), after)
            }
            _ => (letter.chars().next(), after),
        };
        text.extend(plain.chars().chain(character));
    }
    Some(text + rest)
}

/// `u8::MAX` and its like. The limits of `usize` depend on the platform, and so are unknown.
pub fn built_in(path: &str) -> Option<(Value, Ty)> {
    let (owner, name) = standard(path).unwrap_or(path).split_once("::")?;
    let ty = Ty::primitive(owner)?;
    let value = match (&ty, name) {
        (Ty::Int(Some(it)), "MIN" | "MAX") if it.is_pointer_sized => Value::Unknown,
        (Ty::Int(Some(it)), "MIN") => Value::Int(it.width.least()),
        (Ty::Int(Some(it)), "MAX") => Value::Int(it.width.greatest()),
        (Ty::Int(Some(it)), "BITS") if !it.is_pointer_sized => {
            return Some((Value::int(it.width.bits.into()), Ty::primitive("u32")?));
        }
        (Ty::Char, "MAX") => Value::Char(char::MAX),
        (Ty::Float(bits), _) => {
            let is_single = *bits == Some(32);
            let greatest = if is_single { f32::MAX.into() } else { f64::MAX };
            let float = match name {
                "NAN" => f64::NAN,
                "INFINITY" => f64::INFINITY,
                "NEG_INFINITY" => f64::NEG_INFINITY,
                "MAX" => greatest,
                "MIN" => -greatest,
                "EPSILON" if is_single => f32::EPSILON.into(),
                "EPSILON" => f64::EPSILON,
                "consts::PI" => std::f64::consts::PI,
                _ => return None,
            };
            if is_single { narrow(float) } else { Value::Float(float) }
        }
        _ => return None,
    };
    Some((value, ty))
}
