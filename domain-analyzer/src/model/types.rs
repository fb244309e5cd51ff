//! The types of inputs and results.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::{Expr, FilePath, Maker, Name, Num, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Not declared. The analysis infers a type from how the value is used.
    Any,
    /// Declared, but not something that a test can build: a socket, a callback.
    Opaque,
    Bool,
    /// Unbounded without a width.
    Int(Option<Width>),
    /// One character, which compares and adds as its code.
    Char,
    /// An exact number with so many digits after the point.
    Decimal(u32),
    Float,
    /// Whole or not, as in JavaScript. Values are chosen whole, proofs hold for fractions too.
    Number,
    Text,
    Time(TimeKind),
    Enum(Arc<EnumType>),
    List(Shape, Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    Record(Arc<RecordType>),
    Optional(Arc<Type>, Absent),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Width {
    pub bits: u32,
    pub signed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimeKind {
    Date,
    TimeOfDay,
    Duration,
    /// The type of the time between two dates. Its values are durations.
    Days,
    /// A date with a time of day, in no zone.
    DateTime,
    /// A duration in whole months, which it counts in place of seconds.
    Months,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    List,
    Tuple,
    Set,
}

/// What stands for a missing value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Absent {
    Null,
    Undefined,
    Either,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EnumType {
    /// Empty for the `enum(...)` of a spec.
    pub name: Name,
    /// The file that a test imports it from.
    pub home: Option<FilePath>,
    /// Each member's name and value. The value is `Unknown` where there is none.
    pub members: Vec<(Name, Value)>,
    /// Members compare and add as their values do: an `IntEnum`, Go's `iota`.
    pub transparent: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RecordType {
    /// Empty for a record that is known only by its fields.
    pub name: Name,
    pub home: Option<FilePath>,
    /// Arguments come in the order in which the constructor takes them.
    pub fields: Vec<Field>,
    pub build: Build,
    /// What must hold of `Expr::item(0)`, the record, for it to be built without an error.
    pub allowed: Option<Expr>,
    /// A run calls it, for the fields that it works out.
    pub maker: Option<Maker>,
}

/// How a test makes a record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Build {
    /// By naming the fields: a struct or object literal, a dataclass.
    Literal,
    /// By calling the constructor or factory of this name with the fields that are arguments.
    Constructor(Name),
    /// As a map from the fields' names. Its values are `Value::Map`.
    Dictionary,
    Impossible,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    /// The type as the source spells it, for languages whose tests must name it.
    pub spelled: Option<Name>,
    pub source: FieldSource,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldSource {
    /// A test passes it under this name, which may differ from the field's.
    Argument { name: Name, default: Option<Value> },
    /// A new record starts with this value, which may be `Unknown`.
    Initial(Value),
}

impl Type {
    pub const INT: Self = Self::Int(None);

    pub fn list(item: Self) -> Self {
        Self::List(Shape::List, Arc::new(item))
    }

    /// This type or null.
    pub fn optional(self) -> Self {
        self.or_absent(Absent::Null)
    }

    pub fn or_absent(self, absent: Absent) -> Self {
        match self {
            Self::Optional(inner, was) if was != absent => Self::Optional(inner, Absent::Either),
            Self::Optional(..) => self,
            _ => Self::Optional(Arc::new(self), absent),
        }
    }

    /// The type of the value when it is there.
    pub fn present(&self) -> &Self {
        match self {
            Self::Optional(inner, _) => inner,
            _ => self,
        }
    }

    /// Itself and the types inside it, a shared one each time.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            match next {
                Self::List(_, inner) | Self::Optional(inner, _) => pending.push(inner),
                Self::Map(key, value) => pending.extend([&**key, value]),
                Self::Record(of) => pending.extend(of.fields.iter().map(|it| &it.ty)),
                _ => {}
            }
            Some(next)
        })
    }

    /// Whether values lie on a number line.
    pub fn is_numeric(&self) -> bool {
        use Type::*;
        matches!(self, Int(_) | Char | Decimal(_) | Float | Number | Time(_))
    }

    /// The distance between neighbouring values, where the type fixes one.
    pub fn step(&self) -> Option<Num> {
        match self {
            Self::Time(TimeKind::Date | TimeKind::Days) => Some(Num::from(TimeKind::DAY)),
            Self::Int(_) | Self::Char | Self::Time(_) => Some(Num::ONE),
            Self::Decimal(places) => Some(Num::power_of_ten(-(*places as i32))),
            _ => None,
        }
    }

    /// The least and greatest values, where the type has them.
    pub fn limits(&self) -> Option<(Num, Num)> {
        let between = |least: i64, greatest: i64| Some((least.into(), greatest.into()));
        match self {
            Self::Int(Some(width)) => Some((width.least(), width.greatest())),
            Self::Char => between(0, char::MAX as i64),
            Self::Time(TimeKind::TimeOfDay) => between(0, TimeKind::DAY - 1),
            // From 0001-01-01 to 9999-12-31, which every language can write.
            Self::Time(TimeKind::Date | TimeKind::DateTime) => {
                between(-719_162 * TimeKind::DAY, 2_932_896 * TimeKind::DAY)
            }
            _ => None,
        }
    }

    /// The value of this type that lies at a point of the number line.
    pub fn value_at(&self, point: &Num) -> Value {
        let word = point.to_i64();
        let value = match self {
            Self::Float => Some(Value::Float(point.to_f64())),
            Self::Decimal(places) => Some(Value::Decimal(point.clone(), *places)),
            Self::Time(TimeKind::Days) => {
                word.map(|seconds| Value::Time(TimeKind::Duration, seconds))
            }
            Self::Time(kind) => word.map(|seconds| Value::Time(*kind, seconds)),
            Self::Char => word.and_then(|code| char::from_u32(code as u32)).map(Value::Char),
            _ if point.is_whole() => Some(Value::Int(point.clone())),
            _ => Some(Value::Float(point.to_f64())),
        };
        value.unwrap_or(Value::Unknown)
    }

    /// A literal that names no type, as a value of this one: with its fields in their order,
    /// and with those that the literal leaves out.
    pub fn adopt(&self, value: &Value) -> Value {
        match (self.present(), value) {
            (Self::Record(of), Value::Record(given, values))
                if of.build == Build::Literal && given.name.is_empty() =>
            {
                let field = |field: &Field| match (given.field(&field.name), &field.source) {
                    (Some((at, _)), _) => field.ty.adopt(&values[at]),
                    (None, FieldSource::Argument { default, .. }) => {
                        default.clone().unwrap_or(Value::Unknown)
                    }
                    (None, FieldSource::Initial(value)) => value.clone(),
                };
                Value::Record(of.clone(), Arc::new(of.fields.iter().map(field).collect()))
            }
            (Self::Record(of), Value::Record(given, values))
                if of.name == given.name && of.fields.len() == values.len() =>
            {
                let fields =
                    std::iter::zip(&of.fields, values.iter()).map(|(field, it)| field.ty.adopt(it));
                Value::Record(given.clone(), Arc::new(fields.collect()))
            }
            (Self::Map(_, item), Value::Record(given, values)) if given.name.is_empty() => {
                let keys = given.fields.iter().map(|it| Value::Text(it.name.clone()));
                Value::Map(Arc::new(keys.zip(values.iter().map(|it| item.adopt(it))).collect()))
            }
            (Self::List(_, item), Value::List(shape, items)) => {
                Value::List(*shape, Arc::new(items.iter().map(|it| item.adopt(it)).collect()))
            }
            (Self::Enum(of), _) if of.transparent => {
                of.values().find(|it| it.plain() == value).unwrap_or(value.clone())
            }
            _ => value.clone(),
        }
    }

    /// A type that holds the values of both.
    pub fn join(&self, other: &Self) -> Self {
        use Type::*;
        match (self, other) {
            _ if self == other => self.clone(),
            (Optional(inner, absent), rest) | (rest, Optional(inner, absent)) => {
                let rest = rest.present();
                let both = if **inner == Any { rest.clone() } else { inner.join(rest) };
                both.or_absent(*absent)
            }
            (Int(_) | Char, Int(_) | Char) => Self::INT,
            (Decimal(a), Decimal(b)) => Decimal(*a.max(b)),
            (Decimal(places), Int(_)) | (Int(_), Decimal(places)) => Decimal(*places),
            (Float, Int(_) | Number | Decimal(_)) | (Int(_) | Number | Decimal(_), Float) => Float,
            (Number, Int(_) | Decimal(_)) | (Int(_) | Decimal(_), Number) => Number,
            _ => Any,
        }
    }
}

impl Width {
    pub const fn signed(bits: u32) -> Self {
        Self { bits, signed: true }
    }

    pub const fn unsigned(bits: u32) -> Self {
        Self { bits, signed: false }
    }

    /// How many values there are.
    pub fn count(self) -> Num {
        Num::power_of_two(self.bits)
    }

    pub fn holds(self, number: &Num) -> bool {
        let is_plainly_small =
            number.to_i64().is_some_and(|it| it >= 0 && number.bits() < self.bits as usize);
        is_plainly_small || (number.is_whole() && (self.least()..=self.greatest()).contains(number))
    }

    pub fn least(self) -> Num {
        if self.signed { -&Num::power_of_two(self.bits - 1) } else { Num::ZERO }
    }

    pub fn greatest(self) -> Num {
        &Num::power_of_two(self.bits - u32::from(self.signed)) - &Num::ONE
    }
}

impl TimeKind {
    /// Dates, times and durations all count seconds.
    pub const DAY: i64 = 86_400;
}

impl EnumType {
    pub fn member(self: &Arc<Self>, name: &str) -> Option<Value> {
        let index = self.members.iter().position(|(member, _)| **member == *name)?;
        Some(Value::Member(self.clone(), index))
    }

    pub fn values(self: &Arc<Self>) -> impl Iterator<Item = Value> {
        (0..self.members.len()).map(|index| Value::Member(self.clone(), index))
    }
}

impl RecordType {
    /// A record that is known only by its fields.
    pub fn anonymous(fields: Vec<Field>, build: Build) -> Self {
        Self { name: Name::default(), home: None, fields, build, allowed: None, maker: None }
    }

    /// Whether a record of this type is sure to be built without an error.
    pub fn accepts(&self, record: &Value) -> bool {
        self.allowed.as_ref().is_none_or(|test| test.allows(record))
    }

    /// Whether the values of both stand for the same fields. Without a name, only the fields tell.
    pub fn is_shaped_like(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|of| of.fields.iter().map(|it| &it.name));
        self.name == other.name && (!self.name.is_empty() || ours.eq(theirs))
    }

    pub fn field(&self, name: &str) -> Option<(usize, &Field)> {
        self.fields.iter().find_position(|field| *field.name == *name)
    }
}

impl Field {
    /// A field that a test sets under its own name.
    pub fn new(name: impl Into<Name>, ty: Type) -> Self {
        let name = name.into();
        let source = FieldSource::Argument { name: name.clone(), default: None };
        Self { name, ty, spelled: None, source }
    }

    pub fn is_settable(&self) -> bool {
        matches!(self.source, FieldSource::Argument { .. })
    }
}

/// In the notation of the spec language.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any | Self::Opaque => write!(f, "any"),
            Self::Bool => write!(f, "bool"),
            Self::Int(_) => write!(f, "int"),
            Self::Char => write!(f, "char"),
            Self::Decimal(places) => write!(f, "decimal({places})"),
            Self::Float => write!(f, "float"),
            Self::Number => write!(f, "number"),
            Self::Text => write!(f, "string"),
            Self::Time(TimeKind::Date) => write!(f, "date"),
            Self::Time(TimeKind::TimeOfDay) => write!(f, "time"),
            Self::Time(TimeKind::Duration | TimeKind::Days) => write!(f, "duration"),
            Self::Time(TimeKind::DateTime) => write!(f, "datetime"),
            Self::Time(TimeKind::Months) => write!(f, "months"),
            Self::Enum(of) => write!(f, "enum({})", of.members.iter().map(|m| &m.0).join(", ")),
            Self::List(_, item) => write!(f, "list<{item}>"),
            Self::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Self::Record(record) => {
                let mut fields = record.fields.iter().map(|it| format!("{}: {}", it.name, it.ty));
                write!(f, "record({})", fields.join(", "))
            }
            Self::Optional(inner, _) => write!(f, "optional<{inner}>"),
        }
    }
}
