//! Functions of lists, sets and dictionaries.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use super::{Answer, answer};
use crate::model::*;

pub static LIST: Native = native!("list", list_type(), |args| list(ordered(only(args)?)?));
pub static SET: Native = native!("set", of_shape(Shape::Set), set);
pub static DICT: Native = native!("dict", Op::MakeMap.result_type(&[]), dict);
pub static SORTED: Native = native!("sorted", list_type(), sorted);
pub static REVERSED: Native = native!("reversed", list_type(), |args| {
    list(ordered(only(args)?)?.into_iter().rev().collect())
});
pub static ENUMERATE: Native = native!("enumerate", list_type(), enumerate);
pub static ZIP: Native = native!("zip", list_type(), zip);
pub static ITEMS: Native = native!("dict.items", Type::list(of_shape(Shape::Tuple)), |args| {
    matches!(args, [Value::Map(_)]).then(|| Op::Entries.apply(args))
});
pub static KEYS: Native = native!("dict.keys", list_type(), |args| match args {
    [map @ Value::Map(_)] => list(ordered(map)?),
    _ => None,
});
pub static VALUES: Native = native!("dict.values", list_type(), |args| match args {
    [Value::Map(entries)] => list(entries.iter().map(|(_, value)| value.clone()).collect()),
    _ => None,
});
/// `(whole, from, to, step)`
pub static STEPPED_SLICE: Native = native!("slice", Type::Any, stepped_slice);
/// Takes whether a sequence fits the targets that it is unpacked to.
pub static UNPACK: Native = native!("unpack", Type::Any, |args| {
    Some(if only(args)?.as_bool()? { Ok(Value::Null) } else { Err(Fault::BadValue) })
});
/// `(value, name)`, where a class of the project is named `class Name`.
pub static IS_INSTANCE: Native = native!("isinstance", Type::Bool, |args| match args {
    [value, class] => answer(is_instance(value, class.as_text()?).into()),
    _ => None,
});

pub(super) static FUNCTIONS: &[Native] = &[
    native!("tuple", of_shape(Shape::Tuple), |args| answer(tuple(ordered(only(args)?)?))),
    native!("frozenset", of_shape(Shape::Set), set),
    native!("bisect.bisect", Type::INT, |args| bisect(args, Cmp::Le)),
    native!("bisect.bisect_right", Type::INT, |args| bisect(args, Cmp::Le)),
    native!("bisect.bisect_left", Type::INT, |args| bisect(args, Cmp::Lt)),
];

pub(super) static METHODS: &[Native] = &[
    native!("list.count", Type::INT, |args| {
        answer(Value::int(equal_items(args)?.into_iter().filter(|it| *it).count() as i64))
    }),
    native!("list.index", Type::INT, |args| {
        let position = equal_items(args)?.into_iter().position(|it| it);
        Some(position.map(|it| Value::int(it as i64)).ok_or(Fault::BadValue))
    }),
];

fn list_type() -> Type {
    of_shape(Shape::List)
}

fn of_shape(shape: Shape) -> Type {
    Type::List(shape, Arc::new(Type::Any))
}

pub(super) fn only(args: &[Value]) -> Option<&Value> {
    if let [only] = args { Some(only) } else { None }
}

fn list(items: Vec<Value>) -> Answer {
    answer(Value::list(items))
}

pub(super) fn tuple(items: Vec<Value>) -> Value {
    Value::List(Shape::Tuple, Arc::new(items))
}

/// The items, unless they come in no known order.
pub(super) fn ordered(items: &Value) -> Option<Vec<Value>> {
    match items {
        Value::List(Shape::Set, all) if all.len() > 1 => None,
        _ => items.items(MAX_ITEMS),
    }
}

/// Whether keys that are equal are also written the same, which `1` and `1.0` are not.
fn are_plain_keys<'a>(keys: impl Iterator<Item = &'a Value>) -> bool {
    keys.map(|key| key.is_key().then(|| key.ty()))
        .all_equal_value()
        .map_or_else(|it| it.0.is_none(), |ty| ty.is_some())
}

fn set(args: &[Value]) -> Answer {
    let items = only(args)?.items(MAX_ITEMS)?;
    are_plain_keys(items.iter()).then(|| Op::MakeList(Shape::Set).apply(&items))
}

fn dict(args: &[Value]) -> Answer {
    let pairs = match only(args)? {
        map @ Value::Map(_) => return answer(map.clone()),
        pairs => ordered(pairs)?,
    };
    let pair = |pair: &Value| ordered(pair)?.into_iter().collect_tuple();
    let entries: Vec<(Value, Value)> = pairs.iter().map(pair).collect::<Option<_>>()?;
    are_plain_keys(entries.iter().map(|(key, _)| key))
        .then(|| Op::MakeMap.apply(&entries.into_iter().flat_map(<[Value; 2]>::from).collect_vec()))
}

fn sorted(args: &[Value]) -> Answer {
    let mut items = args.first()?.items(MAX_ITEMS)?;
    let is_reversed = args.get(1).map_or(Some(false), Value::as_bool)?;
    items.iter().try_for_each(|item| item.order(&items[0]).map(drop))?;
    items.sort_by(|a, b| {
        if is_reversed { b.order(a) } else { a.order(b) }.unwrap_or(Ordering::Equal)
    });
    list(items)
}

fn enumerate(args: &[Value]) -> Answer {
    let start = args.get(1).map_or(Some(0), Value::as_i64).filter(|it| *it < i64::MAX / 2)?;
    list(
        (start..)
            .zip(ordered(args.first()?)?)
            .map(|(at, item)| tuple(vec![Value::int(at), item]))
            .collect(),
    )
}

fn zip(args: &[Value]) -> Answer {
    let columns: Vec<Vec<Value>> = args.iter().map(ordered).collect::<Option<_>>()?;
    let rows = 0..columns.iter().map(Vec::len).min()?;
    list(
        rows.map(|row| tuple(columns.iter().map(|column| column[row].clone()).collect())).collect(),
    )
}

fn stepped_slice(args: &[Value]) -> Answer {
    let [whole, from, to, step] = args else { return None };
    let (items, step) = (ordered(whole)?, if step.is_absent() { 1 } else { step.as_i64()? });
    let length = items.len() as i64;
    let (first, last) = if step < 0 { (-1, length - 1) } else { (0, length) };
    let position = |bound: &Value, open: i64| match bound.as_i64() {
        Some(at) => Some(if at < 0 { at + length } else { at }.clamp(first, last)),
        None => bound.is_absent().then_some(open),
    };
    let (start, stop) = match step {
        0 => return Some(Err(Fault::BadValue)),
        1.. => (position(from, first)?, position(to, last)?),
        _ => (position(from, last)?, position(to, first)?),
    };
    let positions = Value::Range { start, stop, step }.items(MAX_ITEMS)?;
    let picked = positions.iter().filter_map(|at| items.get(at.as_i64()? as usize).cloned());
    match whole {
        Value::Text(_) => super::text(picked.map(|it| it.unquoted()).collect::<String>()),
        Value::List(shape @ (Shape::List | Shape::Tuple), _) => {
            answer(Value::List(*shape, Arc::new(picked.collect())))
        }
        _ => None,
    }
}

fn bisect(args: &[Value], goes_before: Cmp) -> Answer {
    let [items, value] = args else { return None };
    let items = ordered(items)?;
    let (mut low, mut high) = (0, items.len());
    while low < high {
        let middle = (low + high) / 2;
        match goes_before.accepts(items[middle].order(value)?) {
            true => low = middle + 1,
            false => high = middle,
        }
    }
    answer(Value::int(low as i64))
}

fn equal_items(args: &[Value]) -> Option<Vec<bool>> {
    let [items, wanted] = args else { return None };
    ordered(items)?.iter().map(|item| item.equals(wanted)).collect()
}

fn is_instance(value: &Value, class: &str) -> Option<bool> {
    let abstracts = ["collections.abc.", "typing.", "numbers.", "datetime.", "decimal."];
    let short = abstracts.iter().find_map(|module| class.strip_prefix(module)).unwrap_or(class);
    let classes = match value {
        Value::Record(of, _) if of.home.is_some() => {
            return (class.strip_prefix("class ")? == &*of.name).then_some(true);
        }
        Value::Member(of, _) => {
            return (class.strip_prefix("class ")? == &*of.name).then_some(true);
        }
        Value::Bool(_) | Value::Int(_) => "Number Real Rational Integral",
        Value::Float(_) => "Number Real",
        Value::Decimal(..) => "Number Decimal",
        Value::Time(TimeKind::Date, _) => "date",
        Value::Time(TimeKind::TimeOfDay, _) => "time",
        Value::Time(TimeKind::Duration, _) => "timedelta",
        Value::Named(_) | Value::Bytes(_) => return None,
        // It may stand for a frozenset.
        Value::List(Shape::Set, _) => return None,
        Value::Record(of, _) if of.build != Build::Literal => return None,
        Value::Text(_) | Value::List(..) | Value::Range { .. } => {
            "Iterable Sized Collection Sequence"
        }
        Value::Map(_) => "Iterable Sized Collection Mapping",
        _ => "",
    };
    let known = "Number Real Rational Integral Decimal date time timedelta datetime Iterable Sized \
        Collection Sequence Mapping bytes bytearray memoryview complex set frozenset slice type \
        fractions.Fraction pathlib.Path os.PathLike";
    let is_in = |names: &str| names.split(' ').any(|name| name == short);
    (class.starts_with("class ") || is_in(known)).then(|| is_in(classes))
}
