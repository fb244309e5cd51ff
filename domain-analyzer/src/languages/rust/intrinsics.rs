//! What programs for runs and the prelude cannot say in other operations.

use std::cmp::Ordering;
use std::sync::Arc;

use super::natives::{narrow, native};
use super::records::ordering;
use crate::model::Value::{
    Bool, Char, Float, Int, List, Member, Null, Record, Text, Undefined, Unknown,
};
use crate::model::{MAX_ITEMS, Native, Num, Type, Value};

/// `Some(None)` is undefined, since null is `None`.
pub static SOME: Native = native!("some", Type::Any, [value] => match value {
    Null => Undefined,
    Undefined => Unknown,
    _ => value.clone(),
});

pub static CONTENT: Native = native!("content", Type::Any, [value] => if *value == Undefined { Null } else { value.clone() });

/// A value whose type is not known, if it is an integer.
pub static WHOLE: Native = native!("whole", Type::INT, [whole @ Int(_)] => whole.clone());

pub static WITH_DATA: Native =
    native!("with_data", Type::Any, [variant, data] => variant.with_data(data).unwrap_or(Unknown));

pub static DATA: Native =
    native!("data", Type::Any, [variant] => variant.data().cloned().unwrap_or(Unknown));

/// `([part], keys, whole)`. A key is a field's name, an index, or the two ends of a slice.
pub static PUT: Native = native!("put", Type::Any, [List(_, part), List(_, keys), whole] => {
    put(whole, keys, &part[0]).unwrap_or(Unknown)
});

/// As the derived `PartialOrd` compares, or null. Structs and enums only if the last is true.
pub static ORDER: Native = native!("order", Type::Any, [a, b, Bool(is_derived)] => {
    match order(a, b, *is_derived) {
        Some(Some(order)) => Member(ordering(), (order as i8 + 1) as usize),
        Some(None) => Null,
        None => Unknown,
    }
});

/// `(value, what follows the colon of its hole, bits)`
pub static FORMAT: Native = native!("format", Type::Text, [value, Text(spec), bits] => {
    format(value, spec, bits.as_i64()).map_or(Unknown, Value::text)
});

pub const LISTED: Native =
    native!("listed", Type::Any, [items] => items.items(MAX_ITEMS).map_or(Unknown, Value::list));

/// Those that the prelude calls as `intrinsic::NAME`.
pub static NAMED: [Native; 16] = [
    native!("stuck", Type::Any, [] => Unknown),
    native!("range", Type::Any, [start, stop] => match (start.as_i64(), stop.as_i64()) {
        (Some(start), Some(stop)) => Value::Range { start, stop, step: 1 },
        _ => Unknown,
    }),
    LISTED,
    native!("head", Type::Any, [items] => Value::list(match items {
        List(_, items) => items.iter().take(1).cloned().collect(),
        &Value::Range { start, stop, .. } => (start..stop).take(1).map(Value::int).collect(),
        _ => return Ok(Unknown),
    })),
    native!("tail", Type::Any, [items] => match items {
        List(_, items) => Value::list(items.iter().skip(1).cloned().collect()),
        &Value::Range { start, stop, step } => Value::Range { start: start.saturating_add(1), stop, step },
        _ => Unknown,
    }),
    native!("joined", Type::Any, [a, b] => crate::model::Op::Add.apply(&[a.clone(), b.clone()])?),
    native!("between", Type::Any, [Text(text), from, to] => {
        let ends = from.as_i64().zip(to.as_i64());
        ends.map_or(Unknown, |(from, to)| text.get(from as usize..to as usize).map_or(Null, Value::text))
    }),
    native!("utf8", Type::Any, [List(_, bytes)] => {
        let bytes: Option<Vec<u8>> = bytes.iter().map(|it| it.as_i64()?.try_into().ok()).collect();
        bytes.map_or(Unknown, |it| String::from_utf8(it).map_or(Null, Value::text))
    }),
    native!("char", Type::Any, [code] => {
        code.as_i64().map_or(Unknown, |it| char::from_u32(it as u32).map_or(Null, Char))
    }),
    native!("lower", Type::Any, [Text(text)] => Value::text(text.to_lowercase())),
    native!("upper", Type::Any, [Text(text)] => Value::text(text.to_uppercase())),
    native!("double", Type::Any, [Text(text)] => text.parse().map_or(Null, Float)),
    native!("to_bits", Type::Any, [Float(x)] => {
        Num::parse(&x.to_bits().to_string()).filter(|_| !x.is_nan()).map_or(Unknown, Int)
    }),
    native!("from_bits", Type::Any, [Int(bits)] => {
        bits.to_string().parse().map_or(Unknown, |it| Float(f64::from_bits(it)))
    }),
    native!("is_sign_negative", Type::Any, [Float(x)] => {
        if x.is_nan() { Unknown } else { Bool(x.is_sign_negative()) }
    }),
    // Its last digit may differ from machine to machine, so only what is exact everywhere.
    native!("power", Type::Any, [Float(x), exponent] => {
        let power = exponent.as_f64().filter(|it| it.fract() == 0.0 && *it >= 0.0 && x.fract() == 0.0);
        power.map(|it| x.powf(it)).filter(|it| it.abs() < 1e7).map_or(Unknown, narrow)
    }),
];

fn put(whole: &Value, keys: &[Value], new: &Value) -> Option<Value> {
    let Some((key, rest)) = keys.split_first() else { return Some(new.clone()) };
    let replaced = |parts: &[Value], at: usize| {
        let mut parts = parts.to_vec();
        parts[at] = put(parts.get(at)?, rest, new)?;
        Some(Arc::new(parts))
    };
    let index = |it: &Value| usize::try_from(it.as_i64()?).ok();
    Some(match (whole, key) {
        (Member(..), _) => whole.with_data(&put(whole.data()?, keys, new)?)?,
        (Record(of, fields), Text(name)) => {
            Record(of.clone(), replaced(fields, of.field(name)?.0)?)
        }
        (List(_, items), List(_, ends)) => {
            let range = index(&ends[0]).unwrap_or(0)..index(&ends[1]).unwrap_or(items.len());
            let List(_, part) = put(&Value::list(items.get(range.clone())?.to_vec()), rest, new)?
            else {
                return None;
            };
            Value::list([&items[..range.start], &part, &items[range.end..]].concat())
        }
        (List(shape, items), _) => List(*shape, replaced(items, index(key)?)?),
        _ => return None,
    })
}

fn order(a: &Value, b: &Value, is_derived: bool) -> Option<Option<Ordering>> {
    let in_turn = |a: &[Value], b: &[Value]| {
        let mut orders = std::iter::zip(a, b).map(|(a, b)| order(a, b, is_derived));
        orders
            .find(|it| *it != Some(Some(Ordering::Equal)))
            .unwrap_or(Some(Some(a.len().cmp(&b.len()))))
    };
    match (a, b) {
        (Unknown | Undefined, _) | (_, Unknown | Undefined) => None,
        (Int(_), Int(_)) | (Float(_), Float(_)) | (Char(_), Char(_)) | (Text(_), Text(_)) => {
            Some(a.order(b))
        }
        (Bool(a), Bool(b)) => Some(Some(a.cmp(b))),
        (List(_, a), List(_, b)) => in_turn(a, b),
        _ if !is_derived => None,
        (Null, _) | (_, Null) => Some(Some((*a != Null).cmp(&(*b != Null)))),
        (Record(of, a), Record(other, b)) if of.name == other.name => of
            .fields
            .iter()
            .map(|it| &it.name)
            .eq(other.fields.iter().map(|it| &it.name))
            .then(|| in_turn(a, b))?,
        (Member(_, at), Member(_, other)) if at == other => match (a.data(), b.data()) {
            (Some(a), Some(b)) => order(a, b, true),
            (data, other) => data.or(other).is_none().then_some(Some(Ordering::Equal)),
        },
        // Variants go by their discriminants, which only those without data state.
        (Member(of, at), Member(other, other_at)) => {
            match (a.data().or(b.data()), &of.members[*at].1) {
                (Some(_), _) => Some(Some(at.cmp(other_at))),
                (None, number) => number.order(&other.members[*other_at].1).map(Some),
            }
        }
        _ => None,
    }
}

fn format(value: &Value, spec: &str, bits: Option<i64>) -> Option<String> {
    let aligned = spec.char_indices().take(2).filter(|(_, it)| "<^>".contains(*it)).last();
    let fill = aligned.filter(|(at, _)| *at > 0).and(spec.chars().next()).unwrap_or(' ');
    let mut rest = aligned.map_or(spec, |(at, _)| &spec[at + 1..]);
    let [has_plus, is_alternate, has_zeros] =
        ['+', '#', '0'].map(|flag| rest.strip_prefix(flag).map(|it| rest = it).is_some());
    let (numbers, kind) = rest
        .split_at(rest.find(|it: char| it != '.' && !it.is_ascii_digit()).unwrap_or(rest.len()));
    let (width, precision) = numbers.split_once('.').unwrap_or((numbers, ""));
    let (width, precision) =
        (width.parse::<u8>().map(usize::from), precision.parse::<u8>().map(usize::from));
    (width.is_ok() || numbers.is_empty() || numbers.starts_with('.')).then_some(())?;
    (precision.is_ok() || !numbers.contains('.')).then_some(())?;
    let unsigned = || value.to_string().parse::<u128>().ok();
    let (prefix, body) = match (value, kind, precision) {
        (Int(_), "" | "?", _) | (Bool(_), "" | "?", Err(_)) => ("", value.to_string()),
        (Int(_), "x", _) => ("0x", format!("{:x}", unsigned()?)),
        (Int(_), "X", _) => ("0x", format!("{:X}", unsigned()?)),
        (Int(_), "b", _) => ("0b", format!("{:b}", unsigned()?)),
        (Int(_), "o", _) => ("0o", format!("{:o}", unsigned()?)),
        (Float(x), ..) if x.is_nan() && !spec.is_empty() => return None,
        (Float(x), "", Ok(places)) if bits == Some(32) => ("", format!("{:.places$}", *x as f32)),
        (Float(x), "", Ok(places)) => ("", format!("{x:.places$}")),
        (Float(x), "", _) => ("", x.to_string()),
        (Text(_) | Char(_), "", Err(_)) => ("", value.unquoted()),
        (Text(text), "?", _) if spec == "?" => ("", format!("{text:?}")),
        (Char(character), "?", _) if spec == "?" => ("", format!("{character:?}")),
        _ => return None,
    };
    let is_number = matches!(value, Int(_) | Float(_));
    let (sign, digits) = match body.strip_prefix('-').filter(|_| is_number) {
        Some(digits) => ("-", digits),
        None => (if has_plus && is_number { "+" } else { "" }, &*body),
    };
    let head = format!("{sign}{}", if is_alternate { prefix } else { "" });
    let missing = width.unwrap_or(0).saturating_sub(head.len() + digits.chars().count());
    if has_zeros && is_number {
        return Some(format!("{head}{}{digits}", "0".repeat(missing)));
    }
    let before = match aligned.map_or(if is_number { '>' } else { '<' }, |(_, it)| it) {
        '>' => missing,
        '^' => missing / 2,
        _ => 0,
    };
    let padding = |count| fill.to_string().repeat(count);
    Some(format!("{}{head}{digits}{}", padding(before), padding(missing - before)))
}
