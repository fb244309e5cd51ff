//! The built-in functions and forms that the lowering leaves to a run.

use std::sync::Arc;

use super::containers::{merged, ordered_items};
use super::instances::Instance;
use crate::model::*;

/// The attributes of numbers, texts and containers, but for those with underscores around them.
const ATTRIBUTES: &str = "add append as_integer_ratio bit_count bit_length capitalize casefold \
    center clear conjugate copy count denominator difference difference_update discard encode \
    endswith expandtabs extend find format format_map from_bytes fromhex fromkeys get hex imag \
    index insert intersection intersection_update items join keys ljust lower lstrip maketrans \
    numerator partition pop popitem real remove removeprefix removesuffix replace reverse rfind \
    rindex rjust rpartition rsplit rstrip setdefault sort split splitlines startswith strip \
    swapcase symmetric_difference symmetric_difference_update title to_bytes translate union \
    update upper values zfill";

pub fn call(instance: Option<Instance>, name: &str, operands: &[Value]) -> Option<Meaning> {
    let has = |attribute: &Value| {
        let name = attribute.as_text()?;
        instance
            .as_ref()
            .map_or_else(|| has_attribute(&operands[0], name), |it| it.has_attribute(name))
    };
    Some(match (name, operands) {
        ("as it is", [value]) => Meaning::Gives(value.clone()),
        ("unless it matches", [Value::Bool(false), result]) => Meaning::Gives(result.clone()),
        ("true ones", [items]) => {
            let truths = ordered_items(items)?
                .into_iter()
                .map(|it| Some(Truth::Python.of(&it)?.then_some(it)));
            Meaning::Gives(Value::list(
                truths.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect(),
            ))
        }
        ("fits", [whole @ (Value::List(..) | Value::Text(_)), count, Value::Bool(has_star)]) => {
            let (length, count) = (ordered_items(whole)?.len() as i64, count.as_i64()?);
            let fits = length == count || *has_star && length + 1 >= count;
            if fits { Meaning::Gives(Value::Null) } else { Meaning::Fails(Fault::BadValue) }
        }
        ("object", []) => Meaning::Gives(Value::opaque("object")),
        ("function", []) => Meaning::Gives(Value::opaque("function")),
        ("hasattr", [_, name]) => Meaning::truth(has(name)?),
        ("getattr", [_, name]) if has(name) == Some(false) => Meaning::Fails(Fault::MissingField),
        ("getattr", [_, name, default]) if has(name) == Some(false) => {
            Meaning::Gives(default.clone())
        }
        ("getattr", [object, name, ..]) => match &instance {
            Some(instance) => instance.attribute(name.as_text()?)?,
            None => Meaning::Gives(object.field(name.as_text()?)?.clone()),
        },
        ("setattr", [object, name, value]) => {
            let meaning = super::set_attribute(instance, object, &name.as_text()?.into(), value);
            meaning.filter(|it| !matches!(it, Meaning::Runs(..)))?
        }
        ("callable", [Value::Record(of, _)]) if of.build != Build::Literal || of.home.is_some() => {
            Meaning::truth(Some(true).filter(|_| &*of.name == "function" && of.home.is_none())?)
        }
        ("callable", [value]) if value.is_known() => Meaning::truth(false),
        ("class name", [value]) => {
            Meaning::Gives(Value::text(value.class()?.name.rsplit('.').next()?))
        }
        ("is like", [value, other]) => {
            let class = format!("class {}", other.class()?.name);
            let is_plain = value.is_known()
                && !matches!(value, Value::Record(of, _) if of.build != Build::Literal);
            Meaning::truth(instance.map_or(is_plain.then_some(false), |it| it.is_instance(&class))?)
        }
        ("joined list" | "joined tuple", parts) => {
            let shape = if name == "joined list" { Shape::List } else { Shape::Tuple };
            let items = parts.iter().map(ordered_items).collect::<Option<Vec<_>>>()?.concat();
            Meaning::Gives(Value::List(
                shape,
                Arc::new(Some(items).filter(|it| it.len() <= MAX_ITEMS)?),
            ))
        }
        ("joined dict", parts) => Meaning::Gives(merged(parts)?),

        _ => return None,
    })
}

fn has_attribute(value: &Value, name: &str) -> Option<bool> {
    let is_special =
        name.starts_with("__") && !["__html__", "__rich__", "__fspath__"].contains(&name);
    let is_of_containers = ["__iter__", "__getitem__", "__len__", "__contains__"].contains(&name);
    let is_built_in = ATTRIBUTES.split(' ').any(|it| it == name) || name.starts_with("is");
    match value {
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_) if is_of_containers => {
            Some(false)
        }
        Value::Text(_) | Value::List(Shape::List | Shape::Tuple, _) | Value::Map(_)
            if is_of_containers =>
        {
            Some(true)
        }
        _ if is_special => None,
        Value::Null => Some(false),
        Value::Record(of, _) if of.build == Build::Literal && of.home.is_none() => {
            Some(of.field(name).is_some())
        }
        Value::Bool(_)
        | Value::Int(_)
        | Value::Float(_)
        | Value::Text(_)
        | Value::List(..)
        | Value::Map(_) => (!is_built_in).then_some(false),
        _ => None,
    }
}
