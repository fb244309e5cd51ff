//! Library functions and conversions that can be run, but have no `Op`. Bytes and runes are
//! integers. Beyond ASCII, Go's Unicode tables may differ from ours, so the result is unknown.

use itertools::Itertools;

use super::types::{BYTE, INT, RUNE, Ty, UINT64};
use crate::model::{MAX_ITEMS, Native, Op, Shape, Type, Value, Width};

/// A native whose body gives `None` for what it does not model.
macro_rules! native {
    ($name:literal, $result:expr, |$($arg:ident),*| $body:expr) => {
        Native {
            name: $name,
            result: || $result,
            run: |args| {
                let [$($arg),*] = args else { return Ok(Value::Unknown) };
                let run = || -> Option<Value> { Some($body) };
                Ok(run().unwrap_or(Value::Unknown))
            },
        }
    };
}

pub(super) use native;

const BYTES: fn() -> Type = || Type::list(Type::Int(Some(Width::unsigned(8))));
const RUNES: fn() -> Type = || Type::list(Type::Int(Some(Width::signed(32))));

/// A `float32` is held as the double that is written the same: 0.1, not 0.10000000149.
pub static TO_FLOAT32: Native =
    native!("float32", Type::Float, |x| Value::Float(to_float32(x.as_f64()?)?));
pub static FROM_FLOAT32: Native =
    native!("float64", Type::Float, |x| Value::Float(f64::from(x.as_f64()? as f32)));
/// A conversion that overflows only on 32-bit machines, so that no proof may rest on it.
pub static TO_WORD: Native = native!("int", Type::INT, |x| x.clone());

/// `(list of one item, length)`
pub static MAKE: Native = native!("make", Type::list(Type::Any), |one, length| {
    Op::Mul.apply(&[one.clone(), length.clone()]).ok()?
});
pub static TO_BYTES: Native = native!("[]byte", BYTES(), |s| numbers(s.as_text()?.bytes()));
pub static TO_RUNES: Native =
    native!("[]rune", RUNES(), |s| numbers(s.as_text()?.chars().map(u32::from)));
pub static RUNE_OFFSETS: Native = native!("offsets", Type::list(Type::INT), |s| {
    numbers(s.as_text()?.char_indices().map(|(at, _)| at as i64))
});
pub static BEFORE: Native = native!("before", Type::Text, |s, separator| {
    s.as_text()?.split_once(separator.as_text()?).map_or(s.clone(), |it| Value::text(it.0))
});
pub static AFTER: Native = native!("after", Type::Text, |s, separator| {
    Value::text(s.as_text()?.split_once(separator.as_text()?).map_or("", |it| it.1))
});
pub static FROM_RUNE: Native = native!("string", Type::Text, |r| Value::text(rune(r)?.to_string()));
pub static FROM_BYTES: Native = native!("stringOfBytes", Type::Text, |list| {
    let bytes = list.items(MAX_ITEMS)?.into_iter().map(|it| u8::try_from(it.as_i64()?).ok());
    Value::text(String::from_utf8(bytes.collect::<Option<_>>()?).ok()?)
});
pub static FROM_RUNES: Native = native!("stringOfRunes", Type::Text, |list| {
    Value::text(list.items(MAX_ITEMS)?.iter().map(rune).collect::<Option<String>>()?)
});

/// Each with the types of its parameters and its result: `s`tring, `l`ist of strings, `i`nt,
/// `r`une, `b`yte, `u`int, a `w`ord of 64 bits, `f`loat64, `t`ruth.
static FUNCTIONS: &[(&str, Native)] = &[
    (
        "ss i",
        native!("strings.Index", Type::INT, |s, part| place(s.as_text()?.find(part.as_text()?))),
    ),
    (
        "ss i",
        native!("strings.LastIndex", Type::INT, |s, part| {
            place(s.as_text()?.rfind(part.as_text()?))
        }),
    ),
    (
        "sb i",
        native!("strings.IndexByte", Type::INT, |s, byte| {
            place(s.as_text()?.bytes().position(|it| Some(it.into()) == byte.as_i64()))
        }),
    ),
    ("sr i", native!("strings.IndexRune", Type::INT, |s, r| place(s.as_text()?.find(ascii(r)?)))),
    (
        "sr t",
        native!("strings.ContainsRune", Type::Bool, |s, r| {
            Value::Bool(s.as_text()?.contains(ascii(r)?))
        }),
    ),
    (
        "ss t",
        native!("strings.ContainsAny", Type::Bool, |s, set| {
            Value::Bool(s.as_text()?.contains(&*characters(set)?))
        }),
    ),
    (
        "ss i",
        native!("strings.Count", Type::INT, |s, part| {
            Value::int(s.as_text()?.matches(part.as_text()?).count() as i64)
        }),
    ),
    (
        "ss t",
        native!("strings.EqualFold", Type::Bool, |a, b| {
            Value::Bool(ascii_text(a)?.eq_ignore_ascii_case(ascii_text(b)?))
        }),
    ),
    (
        "ss s",
        native!("strings.TrimPrefix", Type::Text, |s, part| {
            s.as_text()?.strip_prefix(part.as_text()?).map_or(s.clone(), Value::text)
        }),
    ),
    (
        "ss s",
        native!("strings.TrimSuffix", Type::Text, |s, part| {
            s.as_text()?.strip_suffix(part.as_text()?).map_or(s.clone(), Value::text)
        }),
    ),
    (
        "ss s",
        native!("strings.Trim", Type::Text, |s, set| {
            Value::text(s.as_text()?.trim_matches(&*characters(set)?))
        }),
    ),
    (
        "ss s",
        native!("strings.TrimLeft", Type::Text, |s, set| {
            Value::text(s.as_text()?.trim_start_matches(&*characters(set)?))
        }),
    ),
    (
        "ss s",
        native!("strings.TrimRight", Type::Text, |s, set| {
            Value::text(s.as_text()?.trim_end_matches(&*characters(set)?))
        }),
    ),
    (
        "sss s",
        native!("strings.ReplaceAll", Type::Text, |s, old, new| {
            let (s, new) = (s.as_text()?, new.as_text()?);
            (s.len() * new.len() <= MAX_ITEMS).then_some(())?;
            Value::text(s.replace(old.as_text()?, new))
        }),
    ),
    (
        "si s",
        native!("strings.Repeat", Type::Text, |s, count| {
            let (s, count) = (s.as_text()?, usize::try_from(count.as_i64()?).ok()?);
            (s.len().checked_mul(count)? <= MAX_ITEMS).then(|| Value::text(s.repeat(count)))?
        }),
    ),
    (
        "ss l",
        native!("strings.Split", Type::list(Type::Text), |s, separator| {
            let separator = separator.as_text().filter(|it| !it.is_empty())?;
            Value::list(s.as_text()?.split(separator).map(Value::text).collect())
        }),
    ),
    (
        "s l",
        native!("strings.Fields", Type::list(Type::Text), |s| {
            Value::list(s.as_text()?.split_whitespace().map(Value::text).collect())
        }),
    ),
    (
        "ls s",
        native!("strings.Join", Type::Text, |list, separator| {
            let parts = list.items(MAX_ITEMS)?;
            let parts: Vec<_> = parts.iter().map(Value::as_text).collect::<Option<_>>()?;
            Value::text(parts.join(separator.as_text()?))
        }),
    ),
    ("r t", native!("unicode.IsDigit", Type::Bool, |r| Value::Bool(ascii(r)?.is_numeric()))),
    ("r t", native!("unicode.IsLetter", Type::Bool, |r| Value::Bool(ascii(r)?.is_alphabetic()))),
    ("r t", native!("unicode.IsUpper", Type::Bool, |r| Value::Bool(ascii(r)?.is_uppercase()))),
    ("r t", native!("unicode.IsLower", Type::Bool, |r| Value::Bool(ascii(r)?.is_lowercase()))),
    ("r t", native!("unicode.IsSpace", Type::Bool, |r| Value::Bool(ascii(r)?.is_whitespace()))),
    (
        "r r",
        native!(
            "unicode.ToUpper",
            Type::INT,
            |r| Value::int(ascii(r)?.to_ascii_uppercase() as i64)
        ),
    ),
    (
        "r r",
        native!(
            "unicode.ToLower",
            Type::INT,
            |r| Value::int(ascii(r)?.to_ascii_lowercase() as i64)
        ),
    ),
    (
        "r i",
        native!("unicode/utf8.RuneLen", Type::INT, |r| Value::int(
            rune(r).map_or(-1, |it| it.len_utf8() as i64)
        )),
    ),
    ("r t", native!("unicode/utf8.ValidRune", Type::Bool, |r| Value::Bool(rune(r).is_some()))),
    (
        "s t",
        native!("unicode/utf8.ValidString", Type::Bool, |s| Value::Bool(
            s.as_text().map(|_| true)?
        )),
    ),
    (
        "u i",
        native!("math/bits.Len", Type::INT, |x| Value::int((64 - word(x)?.leading_zeros()).into())),
    ),
    (
        "w i",
        native!("math/bits.Len64", Type::INT, |x| Value::int(
            (64 - word(x)?.leading_zeros()).into()
        )),
    ),
    (
        "u i",
        native!("math/bits.LeadingZeros", Type::INT, |x| Value::int(
            word(x)?.leading_zeros().into()
        )),
    ),
    (
        "w i",
        native!("math/bits.LeadingZeros64", Type::INT, |x| Value::int(
            word(x)?.leading_zeros().into()
        )),
    ),
    (
        "w i",
        native!("math/bits.TrailingZeros64", Type::INT, |x| Value::int(
            word(x)?.trailing_zeros().into()
        )),
    ),
    (
        "w i",
        native!("math/bits.OnesCount64", Type::INT, |x| Value::int(word(x)?.count_ones().into())),
    ),
    (
        "ss i",
        native!("strings.IndexAny", Type::INT, |s, set| place(
            s.as_text()?.find(&*characters(set)?)
        )),
    ),
    (
        "sb i",
        native!("strings.LastIndexByte", Type::INT, |s, byte| place(
            s.as_text()?.rfind(ascii(byte)?)
        )),
    ),
    ("ss i", native!("strings.Compare", Type::INT, |a, b| Value::int(a.order(b)? as i64))),
    (
        "f t",
        native!("math.Signbit", Type::Bool, |x| Value::Bool(
            x.as_f64().filter(|it| !it.is_nan())?.is_sign_negative()
        )),
    ),
    ("f f", native!("math.Floor", Type::Float, |x| Value::Float(x.as_f64()?.floor()))),
    ("f f", native!("math.Ceil", Type::Float, |x| Value::Float(x.as_f64()?.ceil()))),
    ("f f", native!("math.Trunc", Type::Float, |x| Value::Float(x.as_f64()?.trunc()))),
    ("f f", native!("math.Round", Type::Float, |x| Value::Float(x.as_f64()?.round()))),
    ("f f", native!("math.Sqrt", Type::Float, |x| Value::Float(x.as_f64()?.sqrt()))),
    ("ff f", native!("math.Mod", Type::Float, |x, y| Value::Float(x.as_f64()? % y.as_f64()?))),
    ("f t", native!("math.IsNaN", Type::Bool, |x| Value::Bool(x.as_f64()?.is_nan()))),
    (
        "fi t",
        native!("math.IsInf", Type::Bool, |x, sign| {
            let (x, sign) = (x.as_f64()?, sign.as_f64()?);
            Value::Bool(x.is_infinite() && (sign == 0.0 || x * sign > 0.0))
        }),
    ),
    (
        "i f",
        native!("math.Inf", Type::Float, |sign| Value::Float(
            f64::INFINITY.copysign(sign.as_f64()?)
        )),
    ),
];

/// A function of the standard library, with the types of its parameters and its result.
pub fn function(name: &str) -> Option<(&'static Native, &'static str)> {
    FUNCTIONS.iter().find(|(_, it)| it.name == name).map(|(signature, native)| (native, *signature))
}

/// The types of the parameters and of the result in a signature.
pub fn signature(letters: &str) -> (Vec<Ty>, Ty) {
    let types = letters.chars().filter(|it| *it != ' ').map(|letter| match letter {
        's' => Ty::String,
        'l' => Ty::Slice(Ty::String.into()),
        'i' => INT,
        'r' => RUNE,
        'b' => BYTE,
        'w' => UINT64,
        'u' => Ty::Int("uint", Width::unsigned(64)),
        'f' => Ty::Float64,
        _ => Ty::Bool,
    });
    let mut types = types.collect_vec();
    let result = types.pop().unwrap_or(Ty::Unknown);
    (types, result)
}

pub fn to_float32(double: f64) -> Option<f64> {
    (double as f32).to_string().parse().ok()
}

fn numbers(items: impl Iterator<Item = impl Into<i64>>) -> Value {
    Value::List(Shape::List, items.map(|it| Value::int(it.into())).collect_vec().into())
}

fn place(found: Option<usize>) -> Value {
    Value::int(found.map_or(-1, |at| at as i64))
}

fn word(number: &Value) -> Option<u64> {
    number.unquoted().parse().ok()
}

fn rune(code: &Value) -> Option<char> {
    char::from_u32(u32::try_from(code.as_i64()?).ok()?)
}

fn ascii(code: &Value) -> Option<char> {
    rune(code).filter(char::is_ascii)
}

fn ascii_text(text: &Value) -> Option<&str> {
    text.as_text().filter(|it| it.is_ascii())
}

fn characters(text: &Value) -> Option<Vec<char>> {
    Some(text.as_text()?.chars().collect())
}
