//! `Date`, as far as it does not depend on the time zone.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;

use crate::model::*;

pub const DATE: &str = "Date";
const TIME: &str = "(time)";

pub fn at(milliseconds: i64) -> Value {
    Value::internal(DATE, [(TIME, Value::int(milliseconds))])
}

pub fn time(date: &Value) -> Option<i64> {
    date.field(TIME)?.as_i64()
}

/// `new Date(value)`
pub fn of(value: &Value) -> Option<Value> {
    let milliseconds = match value.as_text() {
        Some(day) if day.len() == "2000-01-01".len() => {
            Value::date(day.parse().ok()?).as_num()?.to_i64()? * 1000
        }
        Some(text) => {
            let instant = text
                .parse::<Timestamp>()
                .ok()
                .filter(|it| format!("{it:.3}") == text || format!("{it:.0}") == text);
            instant?.as_millisecond()
        }
        None => value.as_i64().or_else(|| time(value))?,
    };
    Timestamp::from_millisecond(milliseconds).ok().map(|_| at(milliseconds))
}

/// `Date.UTC`, where each part may run over into the next.
pub fn utc(parts: &[Value]) -> Option<Value> {
    let part = |at: usize, default| {
        parts.get(at).map_or(Some(default), Value::as_i64).filter(|it| it.abs() < 100_000)
    };
    let months = part(0, 0).filter(|it| *it >= 100)? * 12 + part(1, 0)?;
    let first =
        Date::new(months.div_euclid(12).try_into().ok()?, months.rem_euclid(12) as i8 + 1, 1)
            .ok()?;
    let seconds = Value::date(first).as_num()?.to_i64()?
        + (part(2, 1)? - 1) * TimeKind::DAY
        + part(3, 0)? * 3600
        + part(4, 0)? * 60
        + part(5, 0)?;
    Some(Value::int(seconds * 1000 + part(6, 0)?))
}

pub fn method(date: &Value, name: &str) -> Option<Value> {
    let instant = Timestamp::from_millisecond(time(date)?).ok()?;
    let utc = Offset::UTC.to_datetime(instant);
    Some(Value::int(match name {
        "getTime" | "valueOf" => instant.as_millisecond(),
        "getUTCFullYear" => utc.year().into(),
        "getUTCMonth" => i64::from(utc.month()) - 1,
        "getUTCDate" => utc.day().into(),
        "getUTCDay" => utc.weekday().to_sunday_zero_offset().into(),
        "getUTCHours" => utc.hour().into(),
        "getUTCMinutes" => utc.minute().into(),
        "getUTCSeconds" => utc.second().into(),
        "getUTCMilliseconds" => utc.millisecond().into(),
        "toISOString" if utc.year() >= 0 => return Some(Value::text(format!("{instant:.3}"))),
        _ => return None,
    }))
}

/// An operation that takes dates for their times.
pub fn compute(op: &Op, operands: &[Value]) -> Option<Meaning> {
    let takes_numbers = matches!(op, Op::Sub) || matches!(op, Op::Compare(it) if it.is_ordering());
    let number = |it: &Value| time(it).map(Value::int).or_else(|| it.as_f64().map(|_| it.clone()));
    let numbers =
        operands.iter().map(number).collect::<Option<Vec<_>>>().filter(|_| takes_numbers)?;
    Meaning::of(op.apply_to_doubles(&numbers))
}
