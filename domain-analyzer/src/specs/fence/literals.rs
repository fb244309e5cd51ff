//! How numbers, dates, times and durations are spelled.

use jiff::civil::Date;

use crate::model::{Num, TimeKind, Value};

const MAX_LENGTH: usize = 500;

/// Seconds, and the spellings. The first spelling is the one that is written.
const UNITS: &[(i64, &[&str])] = &[
    (7 * TimeKind::DAY, &["w", "week", "weeks"]),
    (TimeKind::DAY, &["d", "day", "days"]),
    (3600, &["h", "hr", "hrs", "hour", "hours"]),
    (60, &["m", "min", "mins", "minute", "minutes"]),
    (1, &["s", "sec", "secs", "second", "seconds"]),
];

pub fn is_unit(word: &str) -> bool {
    unit(word).is_some()
}

fn unit(word: &str) -> Option<i64> {
    UNITS.iter().find(|(_, spellings)| spellings.contains(&word)).map(|(seconds, _)| *seconds)
}

/// The error says what the text is not.
pub fn read(text: &str) -> Result<Value, &'static str> {
    if text.len() > MAX_LENGTH {
        Err("a number of a size that can be checked")
    } else if let Some(number) = number(text) {
        Ok(number)
    } else if text.matches('-').count() == 2 {
        time(TimeKind::Date, text).ok_or("a date. Write year-month-day, as in 2024-01-31")
    } else if text.contains(':') {
        time(TimeKind::TimeOfDay, text).ok_or("a time of day. Write it as in 09:30 or 23:59:59")
    } else {
        duration(text).ok_or("a number, or a duration in whole seconds such as 90s, 2h30m or 7d")
    }
}

fn number(text: &str) -> Option<Value> {
    if let Ok(small) = text.parse() {
        return Some(Value::int(small));
    }
    let digits = text.replace('_', "");
    if let Some(hexadecimal) = digits.strip_prefix("0x") {
        return Num::from_radix(hexadecimal, 16).map(Value::Int);
    }
    let number = Num::parse(&digits)?;
    Some(match digits.split_once('.') {
        Some((_, fraction)) if !digits.contains(['e', 'E']) => {
            Value::Decimal(number, fraction.len() as u32)
        }
        _ if number.is_whole() => Value::Int(number),
        _ => Value::Decimal(number.clone(), number.places()?),
    })
}

/// In the language's own spelling or in ISO 8601.
pub fn time(kind: TimeKind, text: &str) -> Option<Value> {
    let parts =
        |separator| text.split(separator).map(|it| it.parse().ok()).collect::<Option<Vec<u16>>>();
    match kind {
        TimeKind::Date => {
            let [year @ 1..=9999, month @ 1..=12, day @ 1..=31] = parts('-')?[..] else {
                return None;
            };
            Date::new(year as i16, month as i8, day as i8).ok().map(Value::date)
        }
        TimeKind::TimeOfDay => {
            let (hour, minute, second) = match parts(':')?[..] {
                [hour, minute @ 0..60] => (hour, minute, 0),
                [hour, minute @ 0..60, second @ 0..60] => (hour, minute, second),
                _ => return None,
            };
            let seconds = i64::from(hour) * 3600 + i64::from(minute * 60 + second);
            // 24:00 is the end of the day, as in `[18:00..24:00)`.
            (seconds <= TimeKind::DAY).then_some(Value::Time(kind, seconds))
        }
        TimeKind::DateTime | TimeKind::Months => Value::parse_time(kind, text),
        TimeKind::Duration | TimeKind::Days => {
            duration(text).or_else(|| Value::parse_time(kind, text))
        }
    }
}

fn duration(text: &str) -> Option<Value> {
    let text: String = text.chars().filter(|c| !c.is_whitespace() && *c != '_').collect();
    let (mut rest, mut seconds) = (text.as_str(), Num::ZERO);
    loop {
        let (count, after) = rest.split_at(rest.find(char::is_alphabetic)?);
        let (word, after) =
            after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
        seconds = &seconds + &(&Num::parse(count)? * &Num::from(unit(word)?));
        rest = after;
        if rest.is_empty() {
            let seconds =
                seconds.to_i64().filter(|it| it.unsigned_abs() < 10_000 * 366 * 86_400)?;
            return Some(Value::Time(TimeKind::Duration, seconds));
        }
    }
}

pub fn write_time(kind: TimeKind, seconds: i64) -> String {
    match kind {
        TimeKind::Date => Value::Time(kind, seconds).to_string(),
        TimeKind::DateTime => format!("datetime(\"{}\")", Value::Time(kind, seconds)),
        TimeKind::Months => format!("months(\"{}\")", Value::Time(kind, seconds)),
        TimeKind::TimeOfDay => {
            let minutes = format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60);
            if seconds % 60 == 0 { minutes } else { format!("{minutes}:{:02}", seconds % 60) }
        }
        TimeKind::Duration | TimeKind::Days if seconds == 0 => "0s".to_owned(),
        TimeKind::Duration | TimeKind::Days => {
            let mut text = String::from(if seconds < 0 { "-" } else { "" });
            let mut rest = seconds.unsigned_abs();
            for (length, spellings) in &UNITS[1..] {
                let count = rest / length.unsigned_abs();
                if count > 0 {
                    text += &format!("{count}{}", spellings[0]);
                }
                rest %= length.unsigned_abs();
            }
            text
        }
    }
}

/// A text in quotes, on one line.
pub fn write_text(text: &str) -> String {
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => quoted.extend(['\\', character]),
            '\n' | '\r' | '\t' => quoted.extend(character.escape_default()),
            _ if character.is_control() => quoted += &format!("\\u{:04x}", character as u32),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
