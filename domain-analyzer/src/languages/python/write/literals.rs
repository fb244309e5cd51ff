//! Values as Python expressions.

use itertools::Itertools;

use super::Imports;
use super::imports::{is_identifier, is_private};
use crate::languages::python::natives::float_digits;
use crate::model::*;

/// The digits that `decimal` computes with.
const DECIMAL_PRECISION: usize = 28;
/// A text of one character is written as a product from this length on.
const LONG_REPEAT: usize = 20;

/// Whether [`literal`] can write all of it.
pub fn is_writable(value: &Value) -> bool {
    match value {
        Value::Unknown | Value::Undefined => false,
        Value::Decimal(number, _) => {
            number.places().is_some() && value.to_string().len() <= DECIMAL_PRECISION
        }
        Value::Time(TimeKind::Date, _) => value.as_date().is_some_and(|date| date.year() >= 1),
        Value::Time(TimeKind::DateTime | TimeKind::Months, _) => false,
        Value::List(Shape::Set, items) => items.iter().all(|it| is_writable(it) && is_hashable(it)),
        Value::List(_, items) => items.iter().all(is_writable),
        Value::Map(entries) => {
            entries.iter().all(|(k, v)| is_writable(k) && is_hashable(k) && is_writable(v))
        }
        Value::Named(named) => match &named.home {
            Some(home) => !is_bundled(home),
            None => !named.name.contains('.') && named.name.is_ascii() && &*named.name != "View",
        },
        Value::Record(of, _) if of.build == Build::Impossible => false,
        Value::Record(..) if value.stubbed().is_some() => value.stubbed().is_some_and(is_writable),
        Value::Record(of, _) if of.home.as_deref().is_some_and(is_bundled) => false,
        Value::Record(of, values) => arguments(of, values).all(|(name, it)| {
            // Python mangles a private name, and lets no field hide the last two.
            let is_reserved = is_private(name) || ["__dict__", "__class__"].contains(&name);
            is_writable(it)
                && (is_identifier(name) && !is_reserved || of.build == Build::Dictionary)
        }),
        _ => true,
    }
}

/// Whether a result equals its own literal.
pub fn is_comparable(value: &Value) -> bool {
    let is_as_made = |(field, value): (&Field, &Value)| match &field.source {
        FieldSource::Argument { .. } => is_comparable(value) && !has_nan(value),
        FieldSource::Initial(initial) => value == initial && value.is_known(),
    };
    is_writable(value)
        && match value {
            Value::List(_, items) => items.iter().all(is_comparable),
            Value::Map(entries) => {
                entries.iter().all(|(key, it)| is_comparable(key) && is_comparable(it))
            }
            Value::Record(of, values) => {
                !matches!(of.build, Build::Constructor(_))
                    && std::iter::zip(&of.fields, values.iter()).all(is_as_made)
            }
            _ => true,
        }
}

pub fn has_nan(value: &Value) -> bool {
    match value {
        Value::Float(float) => float.is_nan(),
        Value::List(_, items) | Value::Record(_, items) => items.iter().any(has_nan),
        Value::Map(entries) => entries.iter().any(|(_, it)| has_nan(it)),
        _ => false,
    }
}

pub fn literal(value: &Value, imports: &mut Imports) -> String {
    write(value, imports, false)
}

/// With `pytest.approx` around its floats.
pub fn approximate(value: &Value, imports: &mut Imports) -> String {
    write(value, imports, true)
}

pub fn quoted(text: &str) -> String {
    let quote = if text.contains('"') && !text.contains('\'') { '\'' } else { '"' };
    let escaped = |character: char| match character {
        '"' if quote == '"' => "\\\"".to_owned(),
        '\\' | '\n' | '\r' | '\t' => character.escape_default().to_string(),
        ' '..='~' => character.to_string(),
        _ if character.is_alphanumeric() => character.to_string(),
        '\0'..='\u{ff}' => format!("\\x{:02x}", character as u32),
        '\0'..='\u{ffff}' => format!("\\u{:04x}", character as u32),
        _ => format!("\\U{:08x}", character as u32),
    };
    format!("{quote}{}{quote}", text.chars().map(escaped).collect::<String>())
}

fn write(value: &Value, imports: &mut Imports, approximate: bool) -> String {
    match value {
        Value::Unknown | Value::Undefined => "...".into(),
        Value::Null => "None".into(),
        Value::Bool(truth) => if *truth { "True" } else { "False" }.into(),
        Value::Int(whole) => whole.to_string(),
        Value::Float(float) if approximate && !float.is_infinite() => {
            let option = if float.is_nan() { ", nan_ok=True" } else { "" };
            // Without the noise in its last digits.
            let short = format!("{float:.11e}").parse().map_or(Value::Float(*float), Value::Float);
            format!("{}.approx({}{option})", imports.module("pytest"), literal(&short, imports))
        }
        Value::Float(float) if float.is_finite() => float_digits(*float),
        Value::Float(float) => format!("float(\"{}\")", float.to_string().to_lowercase()),
        Value::Decimal(..) => format!("{}(\"{value}\")", imports.member("decimal", "Decimal")),
        Value::Char(character) => quoted(&character.to_string()),
        Value::Text(text) => match text.chars().all_equal_value() {
            Ok(only) if text.chars().count() >= LONG_REPEAT => {
                format!("{} * {}", quoted(&only.to_string()), text.chars().count())
            }
            _ => quoted(text),
        },
        Value::Time(kind, seconds) => time(value, *kind, *seconds, imports),
        Value::Member(of, at) => match &of.home {
            Some(home) => format!("{}.{}", imports.defined(home, &of.name), of.members[*at].0),
            None => quoted(&of.members[*at].0),
        },
        Value::List(Shape::List, items)
            if items.len() >= LONG_REPEAT
                && items.iter().all_equal()
                && !items[0].is_compound() =>
        {
            format!("[{}] * {}", write(&items[0], imports, approximate), items.len())
        }
        Value::List(shape, items) => {
            let written = items
                .iter()
                .map(|it| write(it, imports, approximate && *shape != Shape::Set))
                .join(", ");
            match (shape, items.len()) {
                (Shape::List, _) => format!("[{written}]"),
                (Shape::Tuple, 1) => format!("({written},)"),
                (Shape::Tuple, _) => format!("({written})"),
                (Shape::Set, 0) => "set()".into(),
                (Shape::Set, _) => format!("{{{written}}}"),
            }
        }
        Value::Range { start, stop, step: 1 } => format!("range({start}, {stop})"),
        Value::Range { start, stop, step } => format!("range({start}, {stop}, {step})"),
        Value::Map(entries) => {
            let entry = |(key, it): &(Value, Value)| {
                format!("{}: {}", literal(key, imports), write(it, imports, approximate))
            };
            format!("{{{}}}", entries.iter().map(entry).join(", "))
        }
        Value::Record(of, values) => match value.stubbed() {
            Some(result) => {
                let result = literal(result, imports);
                match &*of.name {
                    Value::SPY => format!(
                        "{}(return_value={result})",
                        imports.member("unittest.mock", "Mock")
                    ),
                    Value::MANAGER => {
                        format!("{}({result})", imports.member("contextlib", "nullcontext"))
                    }
                    _ => format!("lambda *_, **__: {result}"),
                }
            }
            None => record(of, values, imports),
        },
        Value::Bytes(_) => value.to_string(),
        Value::Named(named) => match &named.home {
            Some(home) => imports.defined(home, &named.name),
            None => named.name.to_string(),
        },
    }
}

fn time(value: &Value, kind: TimeKind, seconds: i64, imports: &mut Imports) -> String {
    let (class, arguments) = match (kind, value.as_date()) {
        (_, Some(date)) => ("date", format!("{}, {}, {}", date.year(), date.month(), date.day())),
        (TimeKind::TimeOfDay, _) => {
            ("time", format!("{}, {}, {}", seconds / 3600, seconds / 60 % 60, seconds % 60))
        }
        _ => {
            let parts = [
                ("days", seconds / TimeKind::DAY),
                ("hours", seconds / 3600 % 24),
                ("minutes", seconds / 60 % 60),
                ("seconds", seconds % 60),
            ];
            let mut parts = parts
                .iter()
                .filter(|(_, count)| *count != 0)
                .map(|(unit, count)| format!("{unit}={count}"));
            ("timedelta", if seconds == 0 { "0".into() } else { parts.join(", ") })
        }
    };
    format!("{}({arguments})", imports.member("datetime", class))
}

fn record(of: &RecordType, values: &[Value], imports: &mut Imports) -> String {
    let class = match (&of.build, &of.home) {
        (Build::Dictionary, _) => {
            let entries = arguments(of, values).map(|(name, it)| (Value::text(name), it.clone()));
            return literal(&Value::Map(entries.collect_vec().into()), imports);
        }
        (_, Some(home)) => imports.defined(home, &of.name),
        (_, None) => imports.member("types", "SimpleNamespace"),
    };
    let written = arguments(of, values)
        .map(|(name, it)| format!("{name}={}", literal(it, imports)))
        .join(", ");
    format!("{class}({written})")
}

/// What a record is made with, without the defaults.
fn arguments<'a>(
    of: &'a RecordType,
    values: &'a [Value],
) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let given =
        std::iter::zip(&of.fields, values).filter_map(|(field, value)| match &field.source {
            FieldSource::Argument { name, default } if default.as_ref() != Some(value) => {
                Some((&**name, value))
            }
            _ => None,
        });
    given.unique_by(|(name, _)| *name)
}

fn is_hashable(value: &Value) -> bool {
    match value {
        Value::List(Shape::Tuple, items) => items.iter().all(is_hashable),
        _ => !value.is_compound(),
    }
}
