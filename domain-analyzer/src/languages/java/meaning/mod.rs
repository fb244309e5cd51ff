//! What a call does with the values of one run. The analysis takes each of these for an unknown.

mod library;

use std::sync::Arc;

use itertools::Itertools;

use super::lower;
use super::names::{Class, Method, Unit};
use super::types::{Ty, instance_fields, zero};
use crate::files::Sources;
use crate::model::*;

/// The calls that stand for something other than a method. No method can have their names.
pub mod calls {
    /// Gives its operand: an upcast, the value of a volatile field.
    pub const SAME: &str = "<same>";
    /// `==` and `!=` of two references.
    pub const IS: &str = "<==>";
    pub const IS_NOT: &str = "<!=>";
    pub const COPY: &str = "<copy>";
    /// `(value, qualified name of a class)`
    pub const CAST: &str = "<cast>";
    pub const INSTANCE_OF: &str = "<instanceof>";
    /// Gives every field of a new object its zero.
    pub const CLEAR: &str = "<clear>";
    /// Runs the initializers of the class that the call refers to, after its implicit `super()`.
    pub const INITIALIZE: &str = "<initialize>";
    /// `(object, getter, field)`: stops a run in which a subclass has replaced the getter.
    pub const IS_GETTER: &str = "<getter>";
}

pub fn of_call(sources: &Sources, call: &Call, operands: &[Value]) -> Option<Meaning> {
    let gives = |value: &Value| Some(Meaning::Gives(value.clone()));
    match (&*call.name, operands) {
        (calls::SAME, [value]) | (calls::CAST, [value @ Value::Null, _]) => gives(value),
        (calls::COPY, [Value::List(shape, items)]) => {
            gives(&Value::List(*shape, items.to_vec().into()))
        }
        (calls::COPY, [Value::Map(entries)]) => gives(&Value::Map(entries.to_vec().into())),
        (calls::IS | calls::IS_NOT, [a, b]) => {
            gives(&Value::Bool(is_same(a, b)? == (&*call.name == calls::IS)))
        }
        (calls::CAST, [value, class]) => {
            gives(value).filter(|_| is_instance(sources, value, class) == Some(true))
        }
        (calls::INSTANCE_OF, [value, class]) => {
            gives(&Value::Bool(is_instance(sources, value, class)?))
        }
        (calls::CLEAR, [object @ Value::Record(of, _)]) => {
            let declared = instance_fields(sources, &class_of(sources, object)?);
            // The model has one field of each name.
            declared.iter().map(|it| &it.name).all_unique().then_some(())?;
            let zero_of = |field: &Field| {
                declared
                    .iter()
                    .find(|it| it.name == field.name)
                    .map_or(Value::Unknown, |it| zero(&it.ty(sources)))
            };
            let contents =
                Value::Record(of.clone(), Arc::new(of.fields.iter().map(zero_of).collect()));
            Some(Meaning::Changes { contents, result: Value::Undefined })
        }
        (
            calls::INITIALIZE,
            [_, Value::Text(name), Value::Text(file), Value::Bool(calls_super)],
        ) => {
            let class = class_named(sources, &std::path::Path::new(&**file).into(), name)?;
            Some(Meaning::Runs(lower::initializers(sources, &class, *calls_super)?, |it| it))
        }
        (calls::IS_GETTER, [object, getter, field]) => {
            let getters = class_of(sources, object)?.methods_named(sources, getter.as_text()?);
            let getter = getters.iter().find(|it| it.parameters().is_empty())?;
            gives(object).filter(|_| {
                getter.gotten_field(sources).is_some_and(|it| Some(&*it.name) == field.as_text())
            })
        }
        _ => library::of_call(&call.name, operands)
            .or_else(|| dispatched(sources, call, operands.first()?)),
    }
}

fn class_named(sources: &Sources, file: &FilePath, name: &str) -> Option<Class> {
    Unit::of(sources, file)?.classes().filter(|it| *it.name == *name).exactly_one().ok()
}

fn class_of(sources: &Sources, object: &Value) -> Option<Class> {
    match object {
        Value::Record(of, _) => class_named(sources, of.home.as_ref()?, &of.name),
        Value::Member(of, _) => class_named(sources, of.home.as_ref()?, &of.name),
        _ => None,
    }
}

/// Equal texts and numbers may be one object or two, and so may two copies of a constant.
fn is_same(a: &Value, b: &Value) -> Option<bool> {
    match (a, b) {
        (Value::Unknown, _) | (_, Value::Unknown) => None,
        (Value::Record(_, a), Value::Record(_, b)) if Arc::ptr_eq(a, b) => Some(true),
        (Value::Null | Value::Member(..), _) => Some(a == b),
        _ => (a.is_compound() != b.is_compound() || (!a.is_compound() && a != b)).then_some(false),
    }
}

fn is_instance(sources: &Sources, value: &Value, class: &Value) -> Option<bool> {
    const OF_TEXTS: [&str; 4] = ["Object", "String", "CharSequence", "Comparable"];
    let name = class.as_text()?;
    let built_in = name.strip_prefix("java.lang.");
    let is_marker = name.ends_with(".Serializable") || name.starts_with("java.lang.constant.");
    match value {
        Value::Null => Some(false),
        Value::Text(_) => (!is_marker).then(|| built_in.is_some_and(|it| OF_TEXTS.contains(&it))),
        _ => {
            let ancestry = class_of(sources, value)?.ancestry(sources);
            // A supertype without sources may lead to any class but the project's own.
            let is_own = !name.starts_with("java")
                && ancestry[0]
                    .unit
                    .qualified_class(sources, name)
                    .is_some_and(|it| matches!(Ty::of(it, &[]), Ty::Class(_)));
            let is_complete = ancestry.iter().all(|it| it.knows_its_parents(sources))
                && built_in.is_none()
                && !is_marker;
            let is_listed = ancestry.iter().any(|it| it.qualified_name() == name);
            (is_listed || is_own || is_complete).then_some(is_listed)
        }
    }
}

/// The method that the receiver's own class has for an overridable one.
fn dispatched(sources: &Sources, call: &Call, receiver: &Value) -> Option<Meaning> {
    let declared =
        Method::referred(sources, call.reference.as_ref().filter(|_| call.overridable)?)?;
    let own = || {
        let wanted = declared.signature(sources);
        let overrides = |it: &Method| {
            let params = &it.signature(sources).params;
            params.len() == wanted.params.len()
                && std::iter::zip(params, &wanted.params)
                    .all(|(own, it)| own == it || matches!(it, Ty::Variable { .. }))
        };
        let methods = class_of(sources, receiver)?.methods_named(sources, &declared.name);
        let nearest = methods.iter().find(|it| overrides(it))?;
        let rivals = methods.iter().filter(|it| it.class == nearest.class && overrides(it));
        let reference = Some(rivals.exactly_one().ok()?.reference());
        sources.function(&Call { reference, ..Call::to("") }).filter(|it| it.is_plain())
    };
    // The declared body would be a guess.
    Some(Meaning::Runs(own().unwrap_or_else(|| lower::unknown_override(&declared)), |it| it))
}
