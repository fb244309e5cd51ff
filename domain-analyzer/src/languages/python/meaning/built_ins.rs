//! The built-in functions and forms that the lowering leaves to a run, and what the models ask.

use std::sync::Arc;

use super::calling::Args;
use super::containers::{merged, ordered_items};
use super::lineage::Lineage;
use super::{Asker, gives, lists, texts};
use crate::languages::python::names::Symbol;
use crate::languages::python::natives;
use crate::model::*;

impl Asker<'_> {
    pub fn built_in(&self, name: &str, operands: &[Value]) -> Option<Meaning> {
        let takes_items = lists("true_ones fits joined_list joined_tuple", &name.replace(' ', "_"));
        match operands.iter().position(|it| it.class().is_some()) {
            Some(at) if takes_items => Some(Meaning::Iterates(at)),
            _ => on_items(name, operands)
                .or_else(|| self.on_attributes(name, operands))
                .or_else(|| self.on_classes(name, operands))
                .or_else(|| self.of_the_language(name, operands)),
        }
    }

    fn on_attributes(&self, name: &str, operands: &[Value]) -> Option<Meaning> {
        let [owner, Value::Text(attribute), rest @ ..] = operands else { return None };
        match (name, rest) {
            ("getattr" | "attribute", []) => self.attribute(owner, attribute),
            ("getattr", [default]) => match self.attribute(owner, attribute)? {
                Meaning::Fails(_) => gives(default.clone()),
                Meaning::Enters(_) => self.protocol("attribute_or", Args::of(operands)),
                found => Some(found),
            },
            ("hasattr", []) => match self.attribute(owner, attribute)? {
                Meaning::Enters(_) => self.protocol("has_attribute", Args::of(operands)),
                found => Some(Meaning::truth(!matches!(found, Meaning::Fails(_)))),
            },
            ("setattr", [value]) => self.set_attribute(owner, attribute, value),
            _ => None,
        }
    }

    fn on_classes(&self, name: &str, operands: &[Value]) -> Option<Meaning> {
        let truth = match (name, operands) {
            ("type", [value]) => return gives(self.type_of(value)?),
            ("isinstance", [value, class]) => self.is_instance(value, class)?,
            ("issubclass", [class, other]) => self.is_subclass(class, other)?,
            ("callable", [value]) => self.is_callable(value)?,
            ("is_async", [value]) => self.is_async(value)?,
            ("is_instance", [value]) if *value != Value::Unknown => {
                value.class().is_some() && value.internal_kind().is_none()
            }
            ("is made up", [owner, field @ ..]) => {
                let part = field.first().and_then(|it| owner.field(it.as_text()?));
                std::iter::once(owner)
                    .chain(part)
                    .any(|it| *it != Value::Unknown && it.class().is_none())
            }
            ("is_function", [value @ Value::Named(named)]) => self
                .type_of(value)
                .map(|it| it.to_string() == "types.FunctionType")
                .or(named.home.is_none().then_some(false))?,
            ("is_function", [value]) if *value != Value::Unknown => {
                value.internal_kind() == Some("function")
            }
            (Call::CATCHES, [Value::Named(error), Value::Named(caught)]) => {
                self.is_subclass(&self.class_written(error)?, &self.class_written(caught)?)?
            }
            _ => return None,
        };
        Some(Meaning::truth(truth))
    }

    /// The class that a file means by a name.
    fn class_written(&self, written: &Named) -> Option<Value> {
        match self.symbol(written)? {
            Symbol::Class(class) => Some(class.definition.named()),
            Symbol::External(name) => Some(Value::named(None, name)),
            _ => None,
        }
    }

    fn of_the_language(&self, name: &str, operands: &[Value]) -> Option<Meaning> {
        let class = || Lineage::of_instance(self.sources, operands.first()?);
        match (name, operands) {
            (Call::ITERATOR | "iterator" | "iter", [whole]) => self.iterator(whole),
            (Call::NEXT | "advance", [iterator]) => match iterator.field(Value::ITEMS) {
                Some(_) => advanced(iterator),
                None => self.protocol("advance", Args::of(operands)),
            },
            (Call::RAISED, []) => gives(Value::Null),
            (Call::RAISED, [error]) => match (error.field("(class)"), error) {
                (Some(class), _) => gives(class.clone()),
                (_, Value::Named(_))
                    if self.is_subclass(error, &Value::named(None, "BaseException"))? =>
                {
                    gives(error.clone())
                }
                _ => gives(class().filter(Lineage::is_error)?.named()),
            },
            ("unpacked", [whole]) if whole.class().is_some() => Some(Meaning::Iterates(0)),
            ("unpacked", [whole]) => gives(whole.clone()),
            ("set slice", _) => self.protocol("set_slice", Args::of(operands)),
            ("is a named tuple", [value]) => self.as_tuple(value).map(Meaning::Gives),
            ("await", [coroutine]) => self.awaited(coroutine),
            ("enter", [manager]) if manager.is_stub(Value::MANAGER) => {
                gives(manager.stubbed()?.clone())
            }
            ("exit" | "passes errors on", [manager]) if manager.is_stub(Value::MANAGER) => {
                Some(Meaning::truth(true))
            }
            (Value::SPY, [spy, arguments @ ..]) => {
                let count = spy.field(Value::CALL_COUNT).and_then(Value::as_i64).unwrap_or(0);
                let arguments = Value::List(Shape::Tuple, arguments.to_vec().into());
                let contents = spy
                    .with_field(&Value::CALL_COUNT.into(), Value::int(count + 1))?
                    .with_field(&Value::LAST_CALL.into(), arguments)?;
                Some(Meaning::Changes { contents, result: spy.stubbed()?.clone() })
            }
            ("enter", [manager]) => self.special(manager, "__enter__", Args::of(&[])),
            ("exit", [manager]) => self.special(
                manager,
                "__exit__",
                Args::of(&[Value::Null, Value::Null, Value::Null]),
            ),
            ("passes errors on", _) => {
                Some(Meaning::truth(true)).filter(|_| class().is_some_and(|it| it.is_model()))
            }
            ("value", [Value::Named(variable)]) => self.held_by(variable),
            ("ellipsis", []) => gives(Value::named(None, "Ellipsis")),
            ("object", []) => gives(Value::opaque("object")),
            ("hash" | "id", [value]) if value.is_key() || name == "id" => gives(Value::Unknown),
            (Call::HAS_OWN_MAKER, [Value::Named(class)]) => {
                Lineage::of(self.sources, class)?.has_own("__new__").then(|| Meaning::truth(true))
            }
            ("not yet kept", [owner, Value::Text(name)]) => {
                gives(Value::Null).filter(|_| owner.field(name).is_none())
            }
            (Call::CACHE_KEY, _) => {
                gives(Value::Null).filter(|_| operands.iter().all(|it| self.is_hashable(it)))
            }
            ("bytes", _) => texts::bytes(operands),
            ("bytes literal", [Value::Text(text)]) => gives(Value::Bytes(text.clone())),
            ("percent", [_, _]) => texts::percent(operands),
            ("groups", _) => Meaning::of(natives::regex::groups(operands)?),
            ("spans", _) => Meaning::of(natives::regex::spans(operands)?),
            ("fields", [Value::Record(of, values)]) => {
                let declared =
                    std::iter::zip(&of.fields, values.iter()).filter(|it| it.0.is_settable());
                let is_whole =
                    of.build == Build::Literal && of.fields.iter().all(Field::is_settable);
                gives(Value::list(declared.map(|it| it.1.clone()).collect())).filter(|_| is_whole)
            }
            ("copy", [Value::Record(of, values)]) => {
                let hooks =
                    ["__reduce__", "__reduce_ex__", "__getstate__", "__setstate__", "__new__"];
                class().filter(|it| {
                    !it.has_model() && !it.is_error() && !hooks.iter().any(|name| it.has(name))
                })?;
                gives(Value::Record(of.clone(), Arc::new(values.to_vec())))
            }
            _ => None,
        }
    }

    fn is_hashable(&self, value: &Value) -> bool {
        let is_plain = |class: Lineage| !class.has("__eq__") && !class.has("__hash__");
        value.is_key() || Lineage::of_instance(self.sources, value).is_some_and(is_plain)
    }

    fn iterator(&self, whole: &Value) -> Option<Meaning> {
        let alone = Args::of(std::slice::from_ref(whole));
        match (whole, Lineage::of_instance(self.sources, whole)) {
            _ if whole.internal_kind() == Some("iterator") => gives(whole.clone()),
            (Value::Named(class), _) => gives(Value::iterator(
                Lineage::of(self.sources, class)?.members()?.values().collect(),
            )),
            (_, Some(class)) if class.has_own("__iter__") => {
                self.special(whole, "__iter__", Args::of(&[]))
            }
            (Value::Record(..), class) => match self.as_tuple(whole) {
                Some(tuple) => gives(Value::iterator(tuple.items(MAX_ITEMS)?)),
                None => class
                    .filter(|it| !it.has("__iter__") && it.has("__getitem__"))
                    .and(self.protocol("items_by_index", alone)),
            },
            (Value::Null | Value::Bool(_) | Value::Int(_) | Value::Float(_), _) => {
                Some(Meaning::Fails(Fault::WrongType))
            }
            _ => self.protocol("items_of", alone),
        }
    }
}

/// Takes the next item of one of the interpreter's own iterators.
fn advanced(iterator: &Value) -> Option<Meaning> {
    let at = iterator.field(Value::POSITION)?.as_i64()?;
    let item = match iterator.field(Value::ITEMS)? {
        Value::List(_, items) => items.get(at as usize).cloned(),
        _ => None,
    };
    let contents = match item {
        Some(_) => iterator.with_field(&Value::POSITION.into(), Value::int(at + 1))?,
        None => iterator.with_field(&Value::ITEMS.into(), Value::Null)?,
    };
    Some(Meaning::Changes { contents, result: Value::list(Vec::from_iter(item)) })
}

fn on_items(name: &str, operands: &[Value]) -> Option<Meaning> {
    match (name, operands) {
        ("true ones", [items]) => {
            let truths = ordered_items(items)?
                .into_iter()
                .map(|it| Some(Truth::Python.of(&it)?.then_some(it)));
            gives(Value::list(truths.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect()))
        }
        ("fits", [whole @ (Value::List(..) | Value::Text(_)), count, Value::Bool(has_star)]) => {
            let (length, count) = (ordered_items(whole)?.len() as i64, count.as_i64()?);
            let fits = length == count || *has_star && length + 1 >= count;
            Some(if fits { Meaning::Gives(Value::Null) } else { Meaning::Fails(Fault::BadValue) })
        }
        ("joined list" | "joined tuple", parts) => {
            let shape = if name == "joined list" { Shape::List } else { Shape::Tuple };
            let items = parts.iter().map(ordered_items).collect::<Option<Vec<_>>>()?.concat();
            gives(Value::List(shape, Arc::new(Some(items).filter(|it| it.len() <= MAX_ITEMS)?)))
        }
        ("is a list", [Value::List(Shape::List, _)]) => gives(Value::Null),
        ("joined dict", parts) => gives(merged(parts)?),
        _ => None,
    }
}
