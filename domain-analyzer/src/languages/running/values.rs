//! Reads the values that drivers report, and compares them.
//!
//! A value is a list of its kind and its parts:
//!
//! | kind | parts |
//! |---|---|
//! | `plain` | null, a Boolean or a text |
//! | `undefined` | none |
//! | `int`, `float`, `decimal`, `char`, `date`, `time` | how it is written |
//! | `duration` | seconds |
//! | `list`, `tuple`, `set` | the items |
//! | `dict` | each key, then its value |
//! | `record` | an object of the fields, for a value of no class |
//! | `object` | the home and the name of its class, and an object of the fields |
//! | `member` | the home and the name of its enum, and its own name |
//! | `other` | what kind of thing it is |

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value as Json;

use super::Lookup;
use crate::model::*;

/// Floats are equal if they differ by no more than this share.
const TOLERANCE: f64 = 1e-9;

/// The error names the kind of value that no test can write.
pub fn decode(encoded: &Json, class: &Lookup<Option<Type>>) -> Result<Value, String> {
    let parts = encoded.as_array().map(Vec::as_slice).unwrap_or_default();
    let (kind, rest) = parts.split_first().ok_or("value")?;
    let kind = kind.as_str().unwrap_or_default();
    let text = rest.first().and_then(Json::as_str).unwrap_or_default();
    let items = || rest.iter().map(|it| decode(it, class)).collect::<Result<Vec<_>, _>>();
    let value = match (kind, rest) {
        ("plain", [Json::String(_)]) => Some(Value::text(text)),
        ("plain", [other]) => Some(other.as_bool().map_or(Value::Null, Value::Bool)),
        ("undefined", _) => Some(Value::Undefined),
        ("int", _) => Num::parse(text).map(Value::Int),
        ("float", _) => text.parse().ok().map(Value::Float),
        ("decimal", _) => {
            let places = text.split_once('.').map_or(0, |(_, fraction)| fraction.len() as u32);
            Num::parse(text).map(|number| Value::Decimal(number, places))
        }
        ("char", _) => text.chars().next().map(Value::Char),
        ("date", _) => Value::parse_time(TimeKind::Date, text),
        ("time", _) => Value::parse_time(TimeKind::TimeOfDay, text),
        ("duration", [seconds]) => seconds.as_i64().map(|it| Value::Time(TimeKind::Duration, it)),
        ("list", _) => Some(Value::list(items()?)),
        ("tuple", _) => Some(Value::List(Shape::Tuple, Arc::new(items()?))),
        ("set", _) => {
            let items = items()?.into_iter().sorted_by_cached_key(Value::to_string);
            Some(Value::List(Shape::Set, Arc::new(items.collect())))
        }
        ("dict", _) => Some(Value::Map(Arc::new(items()?.into_iter().tuples().collect()))),
        ("record", [Json::Object(fields)]) => {
            let values: Vec<_> = fields.values().map(|it| decode(it, class)).try_collect()?;
            let fields = fields.keys().zip(&values).map(|(name, it)| Field::new(&**name, it.ty()));
            let of = RecordType::anonymous(fields.collect(), Build::Literal);
            Some(Value::Record(Arc::new(of), Arc::new(values)))
        }
        ("member" | "object", [_, Json::String(name), content]) => {
            let instance = class(text, name).and_then(|ty| instance(&ty, content, class));
            return instance.ok_or(name.clone());
        }
        _ => return Err(text.to_owned()),
    };
    value.ok_or(kind.to_owned())
}

fn instance(ty: &Type, content: &Json, class: &Lookup<Option<Type>>) -> Option<Value> {
    match ty.present() {
        Type::Enum(of) => of.member(content.as_str()?),
        Type::Record(of) => {
            let field = |field: &Field| decode(content.get(&*field.name)?, class).ok();
            let values = of.fields.iter().map(|it| field(it).unwrap_or(Value::Unknown));
            Some(Value::Record(of.clone(), Arc::new(values.collect())))
        }
        _ => None,
    }
}

pub fn is_whole(value: &Value) -> bool {
    match value {
        Value::List(_, parts) | Value::Record(_, parts) => parts.iter().all(is_whole),
        Value::Map(entries) => entries.iter().all(|(key, it)| is_whole(key) && is_whole(it)),
        _ => *value != Value::Unknown,
    }
}

/// Whether two results are the same, but for rounding and for how each language holds them.
pub fn alike(a: &Value, b: &Value) -> bool {
    let all = |a: &[Value], b: &[Value]| {
        a.len() == b.len() && std::iter::zip(a, b).all(|(a, b)| alike(a, b))
    };
    let by_spelling = matches!(a, Value::Record(..)) || matches!(b, Value::Record(..));
    match (Form::of(a, by_spelling), Form::of(b, by_spelling)) {
        (Form::Items(a), Form::Items(b)) => all(&a, &b),
        (Form::Entries(a), Form::Entries(b)) => a.keys == b.keys && all(&a.values, &b.values),
        (Form::Single, Form::Single) => are_alike_singles(a, b),
        _ => false,
    }
}

fn are_alike_singles(a: &Value, b: &Value) -> bool {
    use Value::*;
    match (a, b) {
        (Member(..), Member(..) | Text(_)) | (Text(_), Member(..))
            if spelling(&a.unquoted()) == spelling(&b.unquoted()) =>
        {
            true
        }
        (Char(_), Text(_)) | (Text(_), Char(_)) => a.unquoted() == b.unquoted(),
        (Float(_), _) | (_, Float(_)) => a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| {
            let is_near = (a - b).abs() <= (TOLERANCE * a.abs().max(b.abs())).max(1e-12);
            a == b || a.is_nan() && b.is_nan() || is_near && a.is_finite() && b.is_finite()
        }),
        _ => a == b || a.is_absent() && b.is_absent() || a.equals(b) == Some(true),
    }
}

/// `NET_PRICE`, `netPrice` and `NetPrice` are one name in three languages.
fn spelling(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

enum Form {
    Single,
    Items(Vec<Value>),
    Entries(Entries),
}

struct Entries {
    keys: Vec<String>,
    values: Vec<Value>,
}

impl Form {
    fn of(value: &Value, by_spelling: bool) -> Self {
        let key = |it: &Value| if by_spelling { spelling(&it.unquoted()) } else { it.unquoted() };
        let entries: Vec<(String, Value)> = match value {
            Value::List(Shape::Set, items) => {
                return Self::Items(
                    items.iter().cloned().sorted_by_cached_key(Value::to_string).collect(),
                );
            }
            Value::List(_, items) => return Self::Items(items.to_vec()),
            Value::Record(of, items) if of.name.is_empty() && of.field("0").is_some() => {
                return Self::Items(items.to_vec());
            }
            Value::Record(of, items) => {
                of.fields.iter().map(|it| spelling(&it.name)).zip(items.to_vec()).collect()
            }
            Value::Map(entries) => entries.iter().map(|(k, v)| (key(k), v.clone())).collect(),
            _ => return Self::Single,
        };
        let (keys, values) = entries.into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).unzip();
        Self::Entries(Entries { keys, values })
    }
}
