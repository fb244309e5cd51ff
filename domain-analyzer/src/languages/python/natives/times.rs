//! Dates, times of day and durations.

use jiff::civil::Date;

use super::collections::only;
use super::{Answer, answer, text};
use crate::model::*;

pub(super) static FUNCTIONS: &[Native] = &[
    native!("datetime.date", Type::Time(TimeKind::Date), date),
    native!("datetime.time", Type::Time(TimeKind::TimeOfDay), time),
    native!("calendar.isleap", Type::Bool, |args| {
        let year = only(args)?.as_i64()?;
        answer(Value::Bool(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)))
    }),
];

pub(super) static FIELDS: &[Native] = &[
    native!("year", Type::INT, |args| of_date(args, |it| it.year().into())),
    native!("month", Type::INT, |args| of_date(args, |it| it.month().into())),
    native!("day", Type::INT, |args| of_date(args, |it| it.day().into())),
    native!("hour", Type::INT, |args| int(seconds(args, TimeKind::TimeOfDay)? / 3600)),
    native!("minute", Type::INT, |args| int(seconds(args, TimeKind::TimeOfDay)? / 60 % 60)),
    native!("second", Type::INT, |args| int(seconds(args, TimeKind::TimeOfDay)? % 60)),
    native!("microseconds", Type::INT, |args| seconds(args, TimeKind::Duration).and(int(0))),
    native!("days", Type::INT, |args| int(
        seconds(args, TimeKind::Duration)?.div_euclid(TimeKind::DAY)
    )),
    native!("seconds", Type::INT, |args| int(
        seconds(args, TimeKind::Duration)?.rem_euclid(TimeKind::DAY)
    )),
];

pub(super) static METHODS: &[Native] = &[
    native!("date.weekday", Type::INT, |args| of_date(args, |it| it
        .weekday()
        .to_monday_zero_offset()
        .into())),
    native!("date.isoweekday", Type::INT, |args| of_date(args, |it| it
        .weekday()
        .to_monday_one_offset()
        .into())),
    native!("date.isoformat", Type::Text, |args| text(only(args)?.as_date()?.to_string())),
    native!("timedelta.total_seconds", Type::Float, |args| {
        answer(Value::Float(seconds(args, TimeKind::Duration)? as f64))
    }),
];

fn int(whole: i64) -> Answer {
    answer(Value::int(whole))
}

fn of_date(args: &[Value], part: fn(Date) -> i64) -> Answer {
    int(part(only(args)?.as_date()?))
}

fn seconds(args: &[Value], wanted: TimeKind) -> Option<i64> {
    if let [Value::Time(kind, seconds)] = args
        && *kind == wanted
    {
        Some(*seconds)
    } else {
        None
    }
}

fn small_numbers(args: &[Value]) -> Option<Vec<i16>> {
    args.iter().map(|it| it.as_i64()?.try_into().ok()).collect()
}

fn date(args: &[Value]) -> Answer {
    let [year, month, day] = small_numbers(args)?[..] else { return None };
    let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok();
    Some(date.filter(|_| year >= 1).map(Value::date).ok_or(Fault::BadValue))
}

fn time(args: &[Value]) -> Answer {
    let parts = small_numbers(args).filter(|parts| parts.len() <= 3)?;
    let units = [(3600, 24), (60, 60), (1, 60)];
    let seconds = std::iter::zip(parts, units).map(|(count, (unit, limit))| {
        (0..limit).contains(&count).then_some(i64::from(count) * unit)
    });
    Some(
        seconds
            .sum::<Option<i64>>()
            .map(|it| Value::Time(TimeKind::TimeOfDay, it))
            .ok_or(Fault::BadValue),
    )
}
