//! The values of inputs, constants and results.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use itertools::Itertools;
use jiff::civil::{Date, DateTime, Time, date};
use jiff::{SignedDuration, ToSpan};
use serde_json::{Value as Json, json};

use super::{Absent, EnumType, Name, Named, Num, RecordType, Shape, TimeKind, Type};

/// The largest integer that a double holds exactly, and so that JSON readers keep.
pub const MAX_SAFE_INTEGER: u64 = 1 << 53;
const EPOCH: Date = date(1970, 1, 1);

/// `==` tells whether two values are written the same. [`Value::equals`] is a program's equality.
#[derive(Clone, Debug)]
pub enum Value {
    /// Something that the analysis could not work out.
    Unknown,
    Null,
    Undefined,
    Bool(bool),
    Int(Num),
    Char(char),
    /// A number, and how many digits to show after its point.
    Decimal(Num, u32),
    Float(f64),
    Text(Arc<str>),
    /// Seconds since 1970, since midnight, or of length.
    Time(TimeKind, i64),
    Member(Arc<EnumType>, usize),
    List(Shape, Arc<Vec<Value>>),
    /// The integers from `start`, up to but without `stop`.
    Range {
        start: i64,
        stop: i64,
        step: i64,
    },
    Map(Arc<Vec<(Value, Value)>>),
    /// One value for each field of the type.
    Record(Arc<RecordType>, Arc<Vec<Value>>),
    /// One character for each byte. Only a run has these.
    Bytes(Arc<str>),
    Named(Arc<Named>),
}

impl Value {
    pub fn int(whole: i64) -> Self {
        Self::Int(whole.into())
    }

    pub fn text(text: impl Into<Arc<str>>) -> Self {
        Self::Text(text.into())
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self::List(Shape::List, Arc::new(items))
    }

    pub fn date(date: Date) -> Self {
        Self::Time(TimeKind::Date, date.duration_since(EPOCH).as_secs())
    }

    /// Reads the ISO 8601 form that `Display` writes.
    pub fn parse_time(kind: TimeKind, text: &str) -> Option<Self> {
        let duration = match kind {
            TimeKind::Date => return text.parse().ok().map(Self::date),
            TimeKind::TimeOfDay => text.parse::<Time>().ok()?.duration_since(Time::midnight()),
            TimeKind::DateTime => match text.parse::<jiff::Timestamp>() {
                Ok(instant) => instant.as_duration(),
                Err(_) => text.parse::<DateTime>().ok()?.duration_since(EPOCH.into()),
            },
            TimeKind::Months => {
                let span = text.parse::<jiff::Span>().ok()?;
                let months = i64::from(span.get_years()) * 12 + i64::from(span.get_months());
                return span.years(0).months(0).is_zero().then_some(Self::Time(kind, months));
            }
            TimeKind::Duration | TimeKind::Days => {
                let days_are_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
                text.parse::<jiff::Span>().ok()?.to_duration(days_are_24_hours).ok()?
            }
        };
        (duration.subsec_nanos() == 0).then(|| Self::Time(kind, duration.as_secs()))
    }

    pub fn as_date(&self) -> Option<Date> {
        let Self::Time(TimeKind::Date, seconds) = self else { return None };
        EPOCH.checked_add(SignedDuration::from_secs(*seconds)).ok()
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(truth) = self { Some(*truth) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self.plain() { Some(text) } else { None }
    }

    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Int(whole) = self.plain() { whole.to_i64() } else { None }
    }

    /// Where the value lies on the number line.
    pub fn as_num(&self) -> Option<Num> {
        match self.plain() {
            Self::Int(number) | Self::Decimal(number, _) => Some(number.clone()),
            Self::Char(character) => Some(Num::from(*character as i64)),
            Self::Float(float) => Num::from_f64(*float),
            Self::Time(_, seconds) => Some(Num::from(*seconds)),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self.plain() {
            Self::Float(float) => Some(*float),
            other => other.as_num().map(|number| number.to_f64()),
        }
    }

    /// The value behind a member of a transparent enum, or else the value itself.
    pub fn plain(&self) -> &Self {
        match self {
            Self::Member(of, index) if of.transparent => &of.members[*index].1,
            _ => self,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Null | Self::Undefined)
    }

    /// Roughly what it costs to go through it once.
    pub fn weight(&self) -> usize {
        match self {
            Self::Text(text) | Self::Bytes(text) => text.len() / 2,
            Self::List(_, items) => items.len(),
            Self::Map(entries) => entries.len(),
            _ => 0,
        }
    }

    /// Whether it has parts that a program can change.
    pub fn is_compound(&self) -> bool {
        matches!(self, Self::List(..) | Self::Map(_) | Self::Record(..))
    }

    /// Whether all of it is known that a test would have to write.
    pub fn is_known(&self) -> bool {
        match self {
            Self::Unknown => false,
            Self::List(_, items) => items.iter().all(Self::is_known),
            Self::Map(entries) => entries.iter().all(|(k, v)| k.is_known() && v.is_known()),
            Self::Record(of, _) if of.home.as_deref().is_some_and(super::is_bundled) => false,
            Self::Record(of, values) => std::iter::zip(&of.fields, values.iter())
                .all(|(field, value)| !field.is_settable() || value.is_known()),
            _ => self.data().is_none_or(Self::is_known),
        }
    }

    /// What a loop over the value sees, unless that is more than `limit` items.
    pub fn items(&self, limit: usize) -> Option<Vec<Self>> {
        let over = limit + 1;
        let items: Vec<Self> = match self {
            Self::List(_, items) => items.iter().take(over).cloned().collect(),
            Self::Map(entries) => entries.iter().take(over).map(|(key, _)| key.clone()).collect(),
            Self::Text(text) => {
                text.chars().take(over).map(|c| Self::text(c.to_string())).collect()
            }
            Self::Bytes(bytes) => bytes.chars().take(over).map(|it| Self::int(it as i64)).collect(),
            &Self::Range { start, stop, step } => {
                std::iter::successors(Some(start), |item| item.checked_add(step))
                    .take_while(|item| if step > 0 { *item < stop } else { *item > stop })
                    .take(over)
                    .map(Self::int)
                    .collect()
            }
            _ => return None,
        };
        (items.len() <= limit).then_some(items)
    }

    /// Whether a program finds the two equal, or `None` where that depends on more than we know.
    pub fn equals(&self, other: &Self) -> Option<bool> {
        use Value::*;
        let all_equal = |a: &[Self], b: &[Self]| match a.len() == b.len() {
            true => all_of(std::iter::zip(a, b).map(|(a, b)| a.equals(b))),
            false => Some(false),
        };
        match (self.plain(), other.plain()) {
            (Unknown, _) | (_, Unknown) => None,
            (Bool(_), Int(_) | Float(_)) | (Int(_) | Float(_), Bool(_)) => None,
            (Member(a, i), Member(b, j)) => {
                let alike = a.name == b.name || a.name.is_empty() || b.name.is_empty();
                Some(alike && a.members[*i].0 == b.members[*j].0)
            }
            (List(Shape::Set, _), List(Shape::Set, _)) | (Map(_), Map(_)) => {
                (self == other && self.is_known()).then_some(true)
            }
            (List(shape, a), List(other_shape, b)) if shape == other_shape => all_equal(a, b),
            (Record(of, a), Record(other, b))
                if of == other && of.home.is_none() && self.stubbed().is_none() =>
            {
                all_equal(a, b)
            }
            (Record(..), Record(..)) | (Range { .. }, Range { .. }) => None,
            (Float(nan), _) | (_, Float(nan)) if nan.is_nan() => Some(false),
            (a, b) => Some(a.order(b).map_or(a == b, Ordering::is_eq)),
        }
    }

    /// `None` for values that have no order: different kinds, or NaN.
    pub fn order(&self, other: &Self) -> Option<Ordering> {
        use Value::*;
        match (self.plain(), other.plain()) {
            (Int(a), Int(b)) => Some(a.cmp(b)),
            (Float(a), Float(b)) => a.partial_cmp(b),
            (Text(a), Text(b)) | (Bytes(a), Bytes(b)) => Some(a.cmp(b)),
            (Time(kind, a), Time(other_kind, b)) if kind == other_kind => Some(a.cmp(b)),
            (Time(..), _) | (_, Time(..)) => None,
            (a @ Float(float), b) | (a, b @ Float(float)) if !float.is_finite() => {
                a.as_f64()?.partial_cmp(&b.as_f64()?)
            }
            // The digits that a large float is written with are not all of it.
            (Int(a), Float(b)) if b.abs() >= 1e15 => Some(a.cmp(&Num::from_f64_exactly(*b)?)),
            (Float(_), Int(_)) => other.order(self).map(Ordering::reverse),
            (a, b) => Some(a.as_num()?.cmp(&b.as_num()?)),
        }
    }

    pub fn ty(&self) -> Type {
        fn common<'a>(values: impl Iterator<Item = &'a Value>) -> Arc<Type> {
            Arc::new(values.map(Value::ty).reduce(|a, b| a.join(&b)).unwrap_or(Type::Any))
        }
        match self {
            Self::Unknown => Type::Any,
            Self::Null => Type::Any.optional(),
            Self::Undefined => Type::Any.or_absent(Absent::Undefined),
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::INT,
            Self::Char(_) => Type::Char,
            Self::Decimal(_, places) => Type::Decimal(*places),
            Self::Float(_) => Type::Float,
            Self::Text(_) => Type::Text,
            Self::Time(kind, _) => Type::Time(*kind),
            Self::Member(of, _) => Type::Enum(of.clone()),
            Self::List(shape, items) => Type::List(*shape, common(items.iter())),
            Self::Range { .. } => Type::list(Type::INT),
            Self::Map(entries) => Type::Map(
                common(entries.iter().map(|(key, _)| key)),
                common(entries.iter().map(|(_, value)| value)),
            ),
            Self::Record(of, _) => Type::Record(of.clone()),
            Self::Bytes(_) | Self::Named(_) => Type::Opaque,
        }
    }

    /// What JSON would round or cannot write becomes a string.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Unknown | Self::Null | Self::Undefined => Json::Null,
            Self::Bool(truth) => json!(truth),
            Self::Int(whole) => match whole.to_i64() {
                Some(small) if small.unsigned_abs() <= MAX_SAFE_INTEGER => json!(small),
                _ => json!(self.to_string()),
            },
            Self::Float(float) if float.is_finite() => json!(float),
            Self::List(_, items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => {
                entries.iter().map(|(k, v)| (k.unquoted(), v.to_json())).collect()
            }
            Self::Record(..) => {
                self.arguments().map(|(k, v)| (k.to_string(), v.to_json())).collect()
            }
            _ => json!(self.unquoted()),
        }
    }

    /// As `Display`, but text stands bare, as in the cell of a sheet.
    pub fn unquoted(&self) -> String {
        match self {
            Self::Text(text) => text.to_string(),
            Self::Char(character) => character.to_string(),
            _ => self.to_string(),
        }
    }

    /// The fields of a record that a test sets.
    fn arguments(&self) -> impl Iterator<Item = (&Name, &Self)> {
        let record = if let Self::Record(of, values) = self { Some((of, values)) } else { None };
        record
            .into_iter()
            .flat_map(|(of, values)| std::iter::zip(&of.fields, values.iter()))
            .filter(|(field, _)| field.is_settable())
            .map(|(field, value)| (&field.name, value))
    }
}

/// Three-valued "and": one false settles it, whatever else is unknown.
pub fn all_of(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut all = Some(true);
    for truth in truths {
        match truth {
            Some(false) => return Some(false),
            Some(true) => {}
            None => all = None,
        }
    }
    all
}

/// Three-valued "or".
pub fn any_of(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    all_of(truths.into_iter().map(|truth| truth.map(|it| !it))).map(|none| !none)
}

impl From<Option<bool>> for Value {
    fn from(truth: Option<bool>) -> Self {
        truth.map_or(Self::Unknown, Self::Bool)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        use Value::*;
        match (self, other) {
            (Unknown, Unknown) | (Null, Null) | (Undefined, Undefined) => true,
            (Bool(a), Bool(b)) => a == b,
            (Int(a), Int(b)) | (Decimal(a, _), Decimal(b, _)) => a == b,
            (Char(a), Char(b)) => a == b,
            (Float(a), Float(b)) => a.to_bits() == b.to_bits(),
            (Text(a), Text(b)) | (Bytes(a), Bytes(b)) => a == b,
            (Named(a), Named(b)) => a == b,
            (Time(k, a), Time(l, b)) => (k, a) == (l, b),
            (Member(a, i), Member(b, j)) => (i, &a.name) == (j, &b.name),
            (List(k, a), List(l, b)) => (k, a) == (l, b),
            (Range { start, stop, step }, Range { start: a, stop: b, step: c }) => {
                (start, stop, step) == (a, b, c)
            }
            (Map(a), Map(b)) => a == b,
            (Record(k, a), Record(l, b)) => k.is_shaped_like(l) && a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Unknown | Self::Null | Self::Undefined => {}
            Self::Bool(truth) => truth.hash(state),
            Self::Int(number) | Self::Decimal(number, _) => number.hash(state),
            Self::Char(character) => character.hash(state),
            Self::Float(float) => float.to_bits().hash(state),
            Self::Text(text) | Self::Bytes(text) => text.hash(state),
            Self::Named(named) => named.hash(state),
            Self::Time(kind, seconds) => (kind, seconds).hash(state),
            Self::Member(of, index) => (&of.name, index).hash(state),
            Self::List(shape, items) => (shape, items).hash(state),
            Self::Range { start, stop, step } => (start, stop, step).hash(state),
            Self::Map(entries) => entries.hash(state),
            Self::Record(of, values) => (&of.name, values).hash(state),
        }
    }
}

/// For messages and tables. Test code is written by each language.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Unknown => write!(f, "?"),
            Self::Null => write!(f, "null"),
            Self::Undefined => write!(f, "undefined"),
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Int(whole) => write!(f, "{whole}"),
            Self::Char(character) => write!(f, "{character:?}"),
            Self::Decimal(number, places) => write!(f, "{}", number.with_places(*places)),
            Self::Float(f64::INFINITY) => write!(f, "Infinity"),
            Self::Float(f64::NEG_INFINITY) => write!(f, "-Infinity"),
            Self::Float(float) => write!(f, "{float:?}"),
            Self::Text(text) => json!(**text).to_string().chars().try_for_each(|it| match it {
                _ if it.is_control() => write!(f, "\\u{:04x}", it as u32),
                _ => write!(f, "{it}"),
            }),
            Self::Time(TimeKind::Date, _) => match self.as_date() {
                Some(date) => write!(f, "{date}"),
                None => write!(f, "?"),
            },
            Self::Time(TimeKind::TimeOfDay, seconds) => {
                write!(f, "{}", Time::midnight().wrapping_add(SignedDuration::from_secs(*seconds)))
            }
            Self::Time(TimeKind::Duration | TimeKind::Days, seconds) => {
                let duration = SignedDuration::from_secs(*seconds);
                let in_days = jiff::SpanRound::new().largest(jiff::Unit::Day).days_are_24_hours();
                match 0.days().try_seconds(*seconds).and_then(|span| span.round(in_days)) {
                    Ok(span) => write!(f, "{span}"),
                    Err(_) => write!(f, "{duration}"),
                }
            }
            Self::Time(TimeKind::DateTime, seconds) => {
                let since = SignedDuration::from_secs(*seconds);
                write!(f, "{}", DateTime::from(EPOCH).saturating_add(since))
            }
            Self::Time(TimeKind::Months, months) => {
                let (sign, months) = (if *months < 0 { "-" } else { "" }, months.unsigned_abs());
                write!(f, "{sign}P{}Y{}M", months / 12, months % 12)
            }
            Self::Bytes(bytes) => {
                let bytes = Vec::from_iter(bytes.chars().map(|it| it as u8));
                write!(f, "b\"{}\"", bytes.escape_ascii())
            }
            Self::Named(named) => write!(f, "{}", named.name),
            Self::Member(of, index) => write!(f, "{}", of.members[*index].0),
            Self::List(_, items) => write!(f, "[{}]", items.iter().join(", ")),
            Self::Range { start, stop, step: 1 } => write!(f, "[{start}..{stop})"),
            Self::Range { start, stop, step } => write!(f, "[{start}..{stop}) by {step}"),
            Self::Map(entries) => {
                write!(f, "{{{}}}", entries.iter().map(|(k, v)| format!("{k}: {v}")).join(", "))
            }
            Self::Record(of, _) => {
                let fields = self.arguments().map(|(k, v)| format!("{k}: {v}")).join(", ");
                write!(f, "{}{{{fields}}}", of.name)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_read_back_as_they_print() {
        for (kind, text) in [
            (TimeKind::Date, "2024-02-29"),
            (TimeKind::Date, "0001-01-01"),
            (TimeKind::TimeOfDay, "23:59:59"),
            (TimeKind::Duration, "P1DT2H30M"),
            (TimeKind::Duration, "-PT1S"),
        ] {
            assert_eq!(Value::parse_time(kind, text).unwrap().to_string(), text);
        }
    }

    #[test]
    fn json_keeps_every_digit() {
        let values = Value::list(vec![
            Value::int(1 << 53),
            Value::int((1 << 53) + 1),
            Value::Decimal(Num::from(5), 2),
            Value::Float(f64::NAN),
            Value::Float(24.95),
        ]);
        let expected = json!([1i64 << 53, "9007199254740993", "5.00", "NaN", 24.95]);
        assert_eq!(values.to_json(), expected);
    }

    #[test]
    fn numbers_are_equal_across_kinds_but_nan_is_not() {
        assert_eq!(Value::int(5).equals(&Value::Float(5.0)), Some(true));
        assert_eq!(Value::int(5).equals(&Value::text("5")), Some(false));
        assert_eq!(Value::Float(f64::NAN).equals(&Value::Float(f64::NAN)), Some(false));
    }
}
