//! Values as text: `str`, `repr`, `format` and `%`.

use itertools::Itertools;

use super::collections::only;
use super::numbers::{exactly, rounded};
use super::text;
use crate::model::*;

/// Widths and precisions beyond which a format is left open.
const MAX_WIDTH: usize = 200;

pub static STR: Native = native!("str", Type::Text, |args| text(plain(only(args)?)?));
pub static REPR: Native = native!("repr", Type::Text, |args| text(repr(only(args)?)?));
pub static FORMAT: Native = native!("format", Type::Text, |args| match args {
    [value, spec] => text(format(value, spec.as_text()?)?),
    _ => None,
});
pub static PERCENT: Native = native!("%", Type::Text, |args| match args {
    [template, Value::List(Shape::Tuple, values)] => text(percent(template.as_text()?, values)?),
    [template, Value::Map(entries)] => text(named_percent(template.as_text()?, entries)?),
    [template, value] => text(percent(template.as_text()?, std::slice::from_ref(value))?),
    _ => None,
});

/// The shortest digits that read back as a finite float, laid out as Python does.
pub fn float_digits(float: f64) -> String {
    let scientific = format!("{float:e}");
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    match exponent.parse::<i32>().unwrap_or_default() {
        -4..16 if float.fract() == 0.0 => format!("{float}.0"),
        -4..16 => float.to_string(),
        exponent => format!("{mantissa}e{exponent:+03}"),
    }
}

fn plain(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.to_string()),
        Value::Time(TimeKind::Date | TimeKind::TimeOfDay, _) => Some(value.to_string()),
        _ => repr(value),
    }
}

fn repr(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => "None".into(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Value::Int(whole) => whole.to_string(),
        Value::Float(float) if float.is_finite() => float_digits(*float),
        Value::Float(float) => float.to_string().to_lowercase(),
        Value::Text(text)
            if text.bytes().all(|it| matches!(it, b' '..=b'~') && !b"'\\".contains(&it)) =>
        {
            format!("'{text}'")
        }
        Value::List(Shape::List, items) => {
            format!("[{}]", items.iter().map(repr).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::List(Shape::Tuple, items) => {
            let comma = if items.len() == 1 { "," } else { "" };
            format!("({}{comma})", items.iter().map(repr).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Map(entries) => {
            let entry = |(key, it): &(Value, Value)| Some(format!("{}: {}", repr(key)?, repr(it)?));
            format!("{{{}}}", entries.iter().map(entry).collect::<Option<Vec<_>>>()?.join(", "))
        }
        _ => return None,
    })
}

/// `[[fill]align][sign][0][width][,][.precision][kind]`
fn format(value: &Value, spec: &str) -> Option<String> {
    if spec.is_empty() {
        return plain(value);
    }
    let is_align = |it: char| "<>^".contains(it);
    let (fill, align, rest) = match spec.chars().take(2).collect_vec()[..] {
        [fill, align] if is_align(align) => (fill, Some(align), &spec[fill.len_utf8() + 1..]),
        [align, ..] if is_align(align) => (' ', Some(align), &spec[1..]),
        _ => (' ', None, spec),
    };
    let (plus, rest) = rest.split_at(rest.starts_with(['+', ' ']).into());
    let (width, rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let (comma, rest) = rest.split_at(rest.starts_with([',', '_']).into());
    let (precision, kind) =
        rest.split_at(rest.trim_end_matches(|it: char| !it.is_ascii_digit()).len());
    let small = |digits: &str| digits.parse().ok().filter(|it| *it <= MAX_WIDTH);
    let precision =
        if precision.is_empty() { None } else { Some(small(precision.strip_prefix('.')?)?) };
    let pads_with_zeros = width.starts_with('0');
    if pads_with_zeros && (align.is_some() || !comma.is_empty()) {
        return None;
    }
    let (sign, body) = match (value, kind, precision) {
        (Value::Text(text), "" | "s", None) if [plus, comma] == ["", ""] && !pads_with_zeros => {
            ("", text.to_string())
        }
        _ => {
            let (is_negative, digits) = digits(value, kind, precision)?;
            (if is_negative { "-" } else { plus }, grouped(&digits, comma, kind)?)
        }
    };
    let missing = if width.is_empty() { 0 } else { small(width)? }
        .saturating_sub(sign.len() + body.chars().count());
    let pad = |count: usize| fill.to_string().repeat(count);
    Some(match align.unwrap_or(if matches!(value, Value::Text(_)) { '<' } else { '>' }) {
        _ if pads_with_zeros => format!("{sign}{}{body}", "0".repeat(missing)),
        '<' => format!("{sign}{body}{}", pad(missing)),
        '>' => format!("{}{sign}{body}", pad(missing)),
        _ => format!("{}{sign}{body}{}", pad(missing / 2), pad(missing - missing / 2)),
    })
}

/// Whether a number is negative, and its digits.
fn digits(value: &Value, kind: &str, precision: Option<usize>) -> Option<(bool, String)> {
    let number = exactly(value).filter(|_| !matches!(value, Value::Member(..)))?;
    let is_negative = value.as_f64()?.is_sign_negative();
    let fixed = |magnitude: f64| {
        let places = precision.unwrap_or(6) as u32;
        Some(rounded(&Num::from_f64_exactly(magnitude)?, places as i32).with_places(places))
    };
    let digits = match (value, kind, precision) {
        (Value::Int(_), "" | "d", None) => number.abs().to_string(),
        (Value::Int(_), "x", None) => format!("{:x}", number.abs().to_integer()),
        (Value::Int(_), "X", None) => format!("{:X}", number.abs().to_integer()),
        (Value::Int(_), "o", None) => format!("{:o}", number.abs().to_integer()),
        (Value::Int(_), "b", None) => format!("{:b}", number.abs().to_integer()),
        (Value::Float(float), "", None) => {
            Some(float_digits(float.abs())).filter(|it| !it.contains('e'))?
        }
        (Value::Decimal(..), "f", Some(places)) => {
            rounded(&number.abs(), places as i32).with_places(places as u32)
        }
        (Value::Int(_) | Value::Float(_), "f", _) => fixed(value.as_f64()?.abs())?,
        (Value::Int(_) | Value::Float(_), "%", _) => fixed(value.as_f64()?.abs() * 100.0)? + "%",
        _ => return None,
    };
    Some((is_negative, digits))
}

fn grouped(digits: &str, separator: &str, kind: &str) -> Option<String> {
    let (whole, rest) = digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
    let groups = whole.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(separator);
    (separator.is_empty() || !kind.contains(['x', 'X', 'o', 'b'])).then(|| groups + rest)
}

fn percent(template: &str, values: &[Value]) -> Option<String> {
    let (mut result, mut rest, mut values) = (String::new(), template, values.iter());
    while let Some((before, after)) = rest.split_once('%') {
        let (options, after) =
            after.split_at(after.find(|it: char| !"0123456789.+-".contains(it))?);
        let (kind, after) = after.split_at_checked(1)?;
        let (align, options) = match options.strip_prefix('-') {
            Some(options) => ("<", options),
            None => (if ["s", "r"].contains(&kind) { ">" } else { "" }, options),
        };
        let value = match kind {
            "%" if options.is_empty() => Value::text("%"),
            "s" => Value::text(plain(values.next()?)?),
            "r" => Value::text(repr(values.next()?)?),
            "d" | "i" => Value::Int(exactly(values.next()?)?.trunc()),
            "f" | "x" | "X" | "o" => {
                values.next().filter(|it| !matches!(it, Value::Decimal(..)))?.clone()
            }
            _ => return None,
        };
        let kind = if "fxXo".contains(kind) { kind } else { "" };
        result.extend([before, &format(&value, &format!("{align}{options}{kind}"))?]);
        rest = after;
    }
    values.next().is_none().then(|| result + rest)
}

/// `"%(name)s" % entries`
fn named_percent(template: &str, entries: &[(Value, Value)]) -> Option<String> {
    let mut pieces = Some(template).filter(|it| !it.contains("%%"))?.split("%(");
    let (mut plain, mut values) = (pieces.next()?.to_owned(), Vec::new());
    for piece in pieces {
        let (name, rest) = piece.split_once(')')?;
        values.push(entries.iter().find(|(key, _)| key.as_text() == Some(name))?.1.clone());
        plain.extend(["%", rest]);
    }
    percent(&plain, &values)
}
