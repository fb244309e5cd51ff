//! Functions of numbers.

use super::collections::only;
use super::{Answer, answer, text};
use crate::model::*;

pub static ROUND_TO_PLACES: Native = native!("round to places", Type::Any, round_to_places);

pub(super) static FUNCTIONS: &[Native] = &[
    native!("round", Type::INT, |args| answer(Value::Int(half_to_even(&exactly(only(args)?)?)))),
    native!("hex", Type::Text, |args| in_radix(args, "0x", 16)),
    native!("oct", Type::Text, |args| in_radix(args, "0o", 8)),
    native!("bin", Type::Text, |args| in_radix(args, "0b", 2)),
    native!("int", Type::INT, parse_in_radix),
    native!("decimal.Decimal", Type::Decimal(2), decimal),
    native!("math.isnan", Type::Bool, |args| answer(Value::Bool(float(args)?.is_nan()))),
    native!("math.isinf", Type::Bool, |args| answer(Value::Bool(float(args)?.is_infinite()))),
    native!("math.isfinite", Type::Bool, |args| answer(Value::Bool(float(args)?.is_finite()))),
    native!("math.sqrt", Type::Float, |args| real(args, f64::sqrt)),
    native!("math.log", Type::Float, |args| real(args, f64::ln)),
    native!("math.log2", Type::Float, |args| real(args, f64::log2)),
    native!("math.log10", Type::Float, |args| real(args, f64::log10)),
    native!("math.sin", Type::Float, |args| real(args, f64::sin)),
    native!("math.cos", Type::Float, |args| real(args, f64::cos)),
    native!("math.exp", Type::Float, |args| finite(float(args)?.exp())),
    native!("math.pow", Type::Float, |args| floats(args).and_then(|(x, y)| finite(x.powf(y)))),
    native!("math.copysign", Type::Float, |args| floats(args)
        .and_then(|(x, y)| finite(x.copysign(y)))),
    native!("math.gcd", Type::INT, |args| match args {
        [Value::Int(a), Value::Int(b)] => answer(Value::Int(a.gcd(b).abs())),
        _ => None,
    }),
    native!("math.isqrt", Type::INT, |args| {
        Some(only(args)?.as_i64()?.checked_isqrt().map(Value::int).ok_or(Fault::BadValue))
    }),
    native!("math.prod", Type::Any, |args| {
        let items = only(args)?.items(MAX_ITEMS)?;
        Some(items.into_iter().try_fold(Value::int(1), |product, it| Op::Mul.apply(&[product, it])))
    }),
];

pub(super) static METHODS: &[Native] = &[
    native!("float.is_integer", Type::Bool, |args| match args {
        [Value::Float(float)] => answer(Value::Bool(float.fract() == 0.0)),
        _ => None,
    }),
    native!("int.bit_length", Type::INT, |args| {
        answer(Value::int((64 - only(args)?.as_i64()?.unsigned_abs().leading_zeros()).into()))
    }),
    native!("Decimal.quantize", Type::Decimal(2), |args| match args {
        [number @ Value::Decimal(..), Value::Decimal(_, places)] => {
            round_to_places(&[number.clone(), Value::int((*places).into())])
        }
        _ => None,
    }),
];

fn as_float(number: &Value) -> Option<f64> {
    number.as_f64().filter(|_| !matches!(number, Value::Time(..)))
}

fn float(args: &[Value]) -> Option<f64> {
    as_float(only(args)?)
}

fn floats(args: &[Value]) -> Option<(f64, f64)> {
    let [x, y] = args else { return None };
    as_float(x).zip(as_float(y))
}

fn finite(result: f64) -> Answer {
    result.is_finite().then_some(Ok(Value::Float(result)))
}

/// A function that refuses the arguments for which it has no finite result.
fn real(args: &[Value], function: fn(f64) -> f64) -> Answer {
    let argument = float(args).filter(|it| it.is_finite())?;
    finite(function(argument)).or(Some(Err(Fault::BadValue)))
}

pub(super) fn exactly(number: &Value) -> Option<Num> {
    match number.plain() {
        Value::Float(float) => Num::from_f64_exactly(*float),
        Value::Int(number) | Value::Decimal(number, _) => Some(number.clone()),
        _ => None,
    }
}

fn half_to_even(number: &Num) -> Num {
    let (below, two) = (number.floor(), Num::from(2));
    let is_even = (&below / &two).is_whole();
    match (&(number - &below) * &two).cmp(&Num::ONE) {
        std::cmp::Ordering::Less => below,
        std::cmp::Ordering::Equal if is_even => below,
        _ => &below + &Num::ONE,
    }
}

pub(super) fn rounded(number: &Num, places: i32) -> Num {
    let unit = Num::power_of_ten(-places);
    &half_to_even(&(number / &unit)) * &unit
}

fn round_to_places(args: &[Value]) -> Answer {
    let [number, places] = args else { return None };
    let places = places.as_i64().filter(|places| places.abs() <= 20)? as i32;
    let result = rounded(&exactly(number)?, places);
    answer(match number.plain() {
        Value::Float(float) => Value::Float(result.to_f64().copysign(*float)),
        Value::Decimal(..) => Value::Decimal(result, places.try_into().ok()?),
        _ => Value::Int(result),
    })
}

fn in_radix(args: &[Value], prefix: &str, radix: u8) -> Answer {
    let Value::Int(whole) = only(args)?.plain() else { return None };
    let sign = if whole.is_negative() { "-" } else { "" };
    text(format!("{sign}{prefix}{}", whole.abs().to_integer().in_radix(radix)))
}

fn parse_in_radix(args: &[Value]) -> Answer {
    let [digits, radix] = args else { return None };
    let (digits, radix) = (digits.as_text()?, radix.as_i64().filter(|it| (2..=36).contains(it))?);
    // Signs, spaces, underscores and prefixes are left open.
    let has_prefix = digits.starts_with('0') && digits.contains(['x', 'o', 'b', 'X', 'O', 'B']);
    let is_plain = digits.chars().all(|it| it.is_ascii_alphanumeric()) && !has_prefix;
    is_plain.then(|| Num::from_radix(digits, radix as u32).map(Value::Int).ok_or(Fault::BadValue))
}

fn decimal(args: &[Value]) -> Answer {
    answer(match only(args)? {
        Value::Int(whole) => Value::Decimal(whole.clone(), 0),
        same @ Value::Decimal(..) => same.clone(),
        other => parse_decimal(other.as_text()?)?,
    })
}

pub fn parse_decimal(digits: &str) -> Option<Value> {
    let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let number = Num::parse(digits).filter(|_| !digits.contains(['e', 'E']))?;
    Some(Value::Decimal(number, places as u32))
}
