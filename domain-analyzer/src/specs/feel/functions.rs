//! The built-in functions that bounds and outputs use.

use itertools::Itertools;
use jiff::civil::Date;

use super::expressions::is_null;
use super::{Argument, longest_name};
use crate::model::{Expr, Native, Num, Op, Rounding, Shape, TimeKind, Type, Unit, Value};

/// Those that are one of the model's operations, with their number of arguments.
pub(super) const OPERATIONS: &[(&str, usize, Op)] = &[
    ("abs", 1, Op::Abs),
    ("ceiling", 1, Op::ToInt(Rounding::Ceiling)),
    ("contains", 2, Op::Contains),
    ("string length", 1, Op::Len(Unit::Chars)),
    ("count", 1, Op::Len(Unit::Chars)),
    ("ends with", 2, Op::EndsWith),
    ("floor", 1, Op::ToInt(Rounding::Floor)),
    ("list contains", 2, Op::Contains),
    ("lower case", 1, Op::Lower),
    ("modulo", 2, Op::Remainder(Rounding::Floor)),
    ("not", 1, Op::Not),
    ("starts with", 2, Op::StartsWith),
    ("upper case", 1, Op::Upper),
];

static DECIMAL: Native = Native {
    name: "decimal",
    result: || Type::Decimal(0),
    run: |args| Ok(of_constants("decimal", args).unwrap_or(Value::Unknown)),
};

/// The length of the name of several words that a call starts with, or 0.
pub(super) fn name_at(text: &str) -> usize {
    let names =
        OPERATIONS.iter().map(|it| it.0).chain(["date and time", "years and months duration"]);
    let length = longest_name(text, names);
    if text[length..].trim_start().starts_with('(') { length } else { 0 }
}

pub(super) fn call(name: &str, arguments: Vec<Argument>) -> Option<Expr> {
    let args: Vec<Expr> = arguments
        .into_iter()
        .map(|(name, it)| name.is_none().then_some(it))
        .collect::<Option<_>>()?;
    if let Some((.., op)) = OPERATIONS.iter().find(|it| (it.0, it.1) == (name, args.len())) {
        return Some(if is_null(&args[0]) {
            args[0].clone()
        } else {
            Expr::apply(op.clone(), args)
        });
    }
    let list = || {
        if args.len() == 1 {
            args[0].clone()
        } else {
            Expr::apply(Op::MakeList(Shape::List), args.clone())
        }
    };
    match name {
        "decimal" => Some(Expr::apply(Op::Native(&DECIMAL), args)),
        // A decimal input has no spelling of its own.
        "string" if args.iter().any(|it| it.value().is_none()) => {
            Some(Expr::apply(Op::ToText, args))
        }
        "min" => Some(Expr::apply(Op::Min, args)),
        "max" => Some(Expr::apply(Op::Max, args)),
        "sum" => Some(Expr::apply(Op::Sum, vec![list()])),
        _ => of_constants(
            name,
            &args.iter().map(|it| it.value().cloned()).collect::<Option<Vec<_>>>()?,
        )
        .map(Expr::constant),
    }
}

fn of_constants(name: &str, args: &[Value]) -> Option<Value> {
    use TimeKind::{DateTime, Duration, Months, TimeOfDay};
    use Value::{Text, Time};
    const DAY: i64 = TimeKind::DAY;
    const DATE: TimeKind = TimeKind::Date;
    let whole = |it: &Value| it.as_num()?.to_i64();
    Some(match (name, args) {
        ("date" | "time" | "date and time" | "duration", [Text(text)]) => {
            of_constants(name, &[temporal(text)?])?
        }
        ("date", [Time(DATE | DateTime, seconds)]) => Time(DATE, seconds - seconds.rem_euclid(DAY)),
        ("date", [year, month, day]) => Value::date(
            Date::new(
                whole(year)?.try_into().ok()?,
                whole(month)?.try_into().ok()?,
                whole(day)?.try_into().ok()?,
            )
            .ok()?,
        ),
        ("time", [Time(TimeOfDay | DateTime, seconds)]) => Time(TimeOfDay, seconds.rem_euclid(DAY)),
        ("time", [hour, minute, second]) => {
            temporal(&format!("{:02}:{:02}:{:02}", whole(hour)?, whole(minute)?, whole(second)?))?
        }
        ("time", [clock @ .., Time(Duration, offset)]) => {
            let utc = whole(&of_constants(name, clock)?)? - offset;
            (0..DAY).contains(&utc).then_some(Time(TimeOfDay, utc))?
        }
        ("date and time", [Time(DATE | DateTime, seconds)]) => Time(DateTime, *seconds),
        ("date and time", [Time(DATE | DateTime, day), Time(TimeOfDay, time)]) => {
            Time(DateTime, day - day.rem_euclid(DAY) + time)
        }
        ("duration", [duration @ Time(Duration | Months, _)]) => duration.clone(),
        ("years and months duration", [Time(DATE | DateTime, from), Time(DATE | DateTime, to)]) => {
            let [from, to] = [from, to].map(|it| Time(DATE, it - it.rem_euclid(DAY)).as_date());
            Time(Months, from?.until((jiff::Unit::Month, to?)).ok()?.get_months().into())
        }
        ("number", [Text(text), separators @ ..]) => {
            let [groups, point] = [0, 1].map(|at| separators.get(at).and_then(Value::as_text));
            let digits = groups.map_or(text.to_string(), |it| text.replace(it, ""));
            Value::Decimal(Num::parse(&digits.replace(point.unwrap_or("."), "."))?, 0)
        }
        ("string", [Value::Null]) => Value::Null,
        ("string", [value]) if !value.is_compound() => Value::text(value.unquoted()),
        ("decimal", [number, places]) => {
            rounded(&number.as_num()?, u8::try_from(whole(places)?).ok()?)
        }
        ("flatten", [list]) => Value::list(flattened(list)),
        _ => return None,
    })
}

/// A half goes to the even neighbour.
fn rounded(number: &Num, places: u8) -> Value {
    let (step, two) = (Num::power_of_ten(-i32::from(places)), Num::from(2));
    let below = number.floor_to(&step);
    let is_odd = !(&below / &(&step * &two)).is_whole();
    let order = (&(number - &below) * &two).cmp(&step);
    let nearest = if order.is_gt() || (order.is_eq() && is_odd) { &below + &step } else { below };
    if places == 0 { Value::Int(nearest) } else { Value::Decimal(nearest, places.into()) }
}

fn flattened(value: &Value) -> Vec<Value> {
    let Value::List(_, items) = value else { return vec![value.clone()] };
    items.iter().flat_map(flattened).collect_vec()
}

/// A date, a time, both or a duration in ISO 8601. A time with an offset is moved to UTC.
pub fn temporal(text: &str) -> Option<Value> {
    let kind = match text.trim_start_matches('-').as_bytes() {
        [b'P', ..] if !text.contains(['D', 'T', 'W']) => TimeKind::Months,
        [b'P', ..] => TimeKind::Duration,
        [_, _, b':', ..] => {
            let Value::Time(_, seconds @ 0..TimeKind::DAY) =
                temporal(&format!("1970-01-01T{text}"))?
            else {
                return None;
            };
            return Some(Value::Time(TimeKind::TimeOfDay, seconds));
        }
        [_, _, _, _, b'-', _, _, b'-', _, _] => TimeKind::Date,
        [_, _, _, _, b'-', ..] => TimeKind::DateTime,
        _ => return None,
    };
    Value::parse_time(kind, text)
}
