//! What a call does with the values of one run. The analysis takes each of these for an unknown.

mod collections;
mod jdk;
mod library;
mod objects;
pub mod statics;
mod texts;

use std::sync::Arc;

use itertools::Itertools;

pub use library::jdk_object;
pub use objects::class_literal;
use objects::is_instance;

use super::names::{Class, Method, Unit};
use super::samples::stubs;
use super::types::{Ty, instance_fields, zero};
use super::{lower, natives};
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
    pub const LOCK: &str = "<lock>";
    /// Stops a run in which an operand is null.
    pub const PRESENT: &str = "<present>";
    pub const ANONYMOUS: &str = "<anonymous>";
    /// `(empty collection, its capacity or its first items)`
    pub const FILLED: &str = "<filled>";
    /// `(qualified name of a class)`
    pub const CLASS: &str = "<class>";
    pub use super::objects::ARRAY;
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
        (calls::IS, _) => objects::identity(operands, Cmp::Eq),
        (calls::IS_NOT, _) => objects::identity(operands, Cmp::Ne),
        (calls::LOCK, [Value::Null]) => Some(Meaning::Fails(Fault::WrongType)),
        (calls::LOCK, [lock]) => gives(lock),
        (calls::PRESENT, _) => {
            // A test passes null for what it cannot build.
            let may_be_null = |it: &Value| matches!(it, Value::Null | Value::Unknown);
            gives(&Value::Undefined).filter(|_| !operands.iter().any(may_be_null))
        }
        (calls::ANONYMOUS, _) => gives(&jdk_object("anonymous", Value::Unknown)),
        (calls::FILLED, [empty, given]) => collections::filled(empty, given).map(Meaning::Gives),
        (calls::CLASS, [name]) => gives(&class_literal(name.as_text()?)),
        (Call::SHARE, [object]) => statics::shared(sources, object),
        (calls::CAST, [value, class]) => {
            gives(value).filter(|_| is_instance(sources, value, class) == Some(true))
        }
        (calls::INSTANCE_OF, [value, class]) => {
            gives(&Value::Bool(is_instance(sources, value, class)?))
        }
        (calls::CLEAR, [object @ Value::Record(of, _)]) => {
            let declared = instance_fields(sources, &class_of(sources, object)?);
            let zero_of = |field: &Field| {
                declared
                    .iter()
                    .find(|it| it.slot(sources) == field.name)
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
                getter
                    .gotten_field(sources)
                    .is_some_and(|it| Some(&*it.slot(sources)) == field.as_text())
            })
        }
        (name, _) if call.is_built_in => {
            let listed = if call.receiver.is_some() { jdk::method } else { jdk::function };
            objects::method(sources, name, operands)
                .or_else(|| listed(name, operands))
                .or_else(|| by_name(sources, call, operands))
        }
        _ => library::of_call(&call.name, operands)
            .or_else(|| dispatched(sources, call, operands.first()?))
            .or_else(|| by_name(sources, call, operands)),
    }
}

fn class_named(sources: &Sources, file: &FilePath, name: &str) -> Option<Class> {
    Unit::of(sources, file)?.classes().filter(|it| *it.name == *name).exactly_one().ok()
}

pub fn class_of(sources: &Sources, object: &Value) -> Option<Class> {
    match object {
        Value::Record(of, _) => class_named(sources, of.home.as_ref()?, &of.name),
        Value::Member(of, _) => class_named(sources, of.home.as_ref()?, &of.name),
        _ => None,
    }
}

/// The version of a method that the objects of a class run.
pub fn own_version(sources: &Sources, class: &Class, declared: &Method) -> Option<Method> {
    let wanted = declared.signature(sources);
    let overrides = |it: &Method| {
        let params = &it.signature(sources).params;
        params.len() == wanted.params.len()
            && std::iter::zip(params, &wanted.params)
                .all(|(own, it)| own == it || matches!(it, Ty::Variable { .. }))
    };
    let methods = class.methods_named(sources, &declared.name);
    let nearest = methods.iter().find(|it| overrides(it))?;
    methods
        .iter()
        .filter(|it| it.class == nearest.class && overrides(it))
        .exactly_one()
        .ok()
        .cloned()
}

/// The method that the receiver's own class has for an overridable one.
fn dispatched(sources: &Sources, call: &Call, receiver: &Value) -> Option<Meaning> {
    let declared =
        Method::referred(sources, call.reference.as_ref().filter(|_| call.overridable)?)?;
    let own = || {
        let class = class_of(sources, receiver)?;
        let version = own_version(sources, &class, &declared)?;
        // Only a test's stub is an object of an abstract class.
        if !version.has_body && stubs::is_abstract(&class) {
            return Some(Meaning::Gives(stubs::result(sources, &version)));
        }
        code(sources, &version).map(Meaning::runs)
    };
    // The declared body would be a guess.
    Some(own().unwrap_or_else(|| Meaning::runs(lower::unknown_override(&declared))))
}

/// A method without arguments that the lowering could not find, as one of a library's interface.
fn by_name(sources: &Sources, call: &Call, operands: &[Value]) -> Option<Meaning> {
    let ([receiver], None) = (operands, &call.reference) else { return None };
    let methods = class_of(sources, receiver)
        .filter(|_| call.receiver.is_some())?
        .methods_named(sources, &call.name);
    let method = methods.iter().find(|it| {
        it.parameters().is_empty() && !it.modifiers.is_static && it.modifiers.is_public
    })?;
    let code = code(sources, method)?;
    // The caller has not converted what it gives.
    let is_alike = !call.result.present().is_numeric()
        || std::mem::discriminant(call.result.present())
            == std::mem::discriminant(code.result.present());
    (is_alike
        && !method.signature(sources).result.is("Optional")
        && *code.result.present() != Type::Float)
        .then(|| Meaning::runs(code))
}

fn code(sources: &Sources, method: &Method) -> Option<Arc<Program>> {
    sources
        .function(&Call { reference: Some(method.reference()), ..Call::to("") })
        .filter(|it| it.is_plain())
}
