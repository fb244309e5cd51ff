//! What a call or an operation does with the values of a run.

mod collections;
mod dates;
mod functions;
mod globals;
mod instances;
mod objects;
mod regex;
mod texts;
mod variables;

pub use collections::{map, pairs};
pub use dates::{at as date, time};
pub use functions::bundled;
pub use globals::type_of;
pub use objects::{UNCONVERTED, lacks_prototype};

use super::lower::NEW;
use super::names::Names;
use super::natives::INSTANCE_OF;

use crate::files::Sources;
use crate::model::*;
use instances::Instance;

pub fn of(sources: &Sources, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
    let names = Names::of(sources, &caller.path)?;
    let instance = operands
        .first()
        .filter(|it| it.internal_kind().is_none())
        .and_then(|it| Instance::of(&names, it));
    let get = |object: &Value, name: &str| match &instance {
        Some(instance) => instance.get(name),
        None => objects::get(object, name).map(Meaning::Gives),
    };
    let set = |object: &Value, name: &str, value: &Value| match &instance {
        Some(instance) if instance.has_accessor(name)? => instance.setter(name).map(Meaning::runs),
        _ => Some(Meaning::Changes {
            contents: objects::with(object, name, value)?,
            result: Value::Undefined,
        }),
    };
    // A setter would be given the key too.
    let plainly = |meaning: Option<Meaning>| meaning.filter(|it| !matches!(it, Meaning::Runs(..)));
    match (need, operands) {
        (Need::Outside(variable), _) => variables::value(&names, variable),
        (Need::Call(call), [args @ .., callee]) if call.callee.is_some() => match &*call.name {
            NEW => functions::construct(&names, callee, args),
            _ => functions::call(
                sources,
                callee,
                &Value::Unknown,
                args,
                functions::is_awaited(caller, call),
            ),
        },
        (Need::Call(call), [object, key, value])
            if call.is_built_in && &*call.name == "store item" =>
        {
            plainly(set(object, &objects::key(key)?, value))
        }
        (Need::Call(call), [value]) if call.is_built_in && &*call.name == "await" => {
            let is_plain = matches!(
                value,
                Value::Null
                    | Value::Undefined
                    | Value::Bool(_)
                    | Value::Int(_)
                    | Value::Float(_)
                    | Value::Text(_)
                    | Value::Member(..)
                    | Value::List(..)
            );
            let has_no_then = || {
                matches!(
                    get(value, "then"),
                    Some(Meaning::Gives(Value::Undefined) | Meaning::Constant(Value::Undefined))
                )
            };
            (is_plain || has_no_then()).then(|| Meaning::Gives(value.clone()))
        }
        (Need::Call(call), [object, value]) if call.name.ends_with('=') => {
            set(object, call.name.trim_end_matches('='), value)
        }
        (Need::Call(call), [object, key]) if call.is_built_in && &*call.name == "[]" => {
            get(object, &objects::key(key)?)
        }
        (Need::Call(call), [object, key]) if call.is_built_in && &*call.name == "in" => {
            let key = objects::key(key)?;
            instance
                .map_or_else(|| objects::has(object, &key), |it| it.has(&key))
                .map(Meaning::truth)
        }
        (Need::Call(call), _) if call.is_built_in && call.receiver.is_none() => {
            objects::built_in(sources, &call.name, operands)
        }
        (Need::Call(call), _) if call.receiver.is_some() => {
            call_of(&names, caller, call, instance, operands)
        }
        (Need::Store(Step::Field(name)), [object, value]) => set(object, name, value),
        (Need::Store(Step::Index(_)), [object, key, value]) => {
            plainly(set(object, &objects::key(key)?, value))
        }
        (Need::Operation(Op::Field(name)), [object]) => get(object, name),
        (Need::Operation(Op::Len(_)), [object]) => get(object, "length"),
        (Need::Operation(Op::Index(_)), [object, key]) => get(object, &objects::key(key)?),
        (Need::Operation(Op::Is(_)), [object])
            if object.internal_kind().is_some_and(|it| it != regex::MATCH) =>
        {
            Some(Meaning::truth(false))
        }
        (Need::Operation(op @ (Op::Sub | Op::Compare(_))), _) => dates::compute(op, operands),
        (Need::Operation(Op::Slice(_)), [found, bounds @ ..]) => {
            Meaning::of(Op::Slice(Lookup::Lenient).apply_to_doubles(
                &[std::slice::from_ref(found.field(regex::GROUPS)?), bounds].concat(),
            ))
        }
        (Need::Operation(Op::Is(_)), _) => {
            instance?.is_all_known().then_some(Meaning::truth(false))
        }
        (Need::Operation(Op::Native(it)), [object, class]) if **it == INSTANCE_OF => {
            let class = names.lookup(class.as_text()?, caller.span);
            instances::is_instance(&names, object, instance, class).map(Meaning::truth)
        }
        // A method that was taken for one of a text or a list.
        (Need::Operation(Op::Native(it)), _) => match instance {
            Some(instance) => instance.method(it.name).map(Meaning::runs),
            None => match operands
                .split_first()
                .and_then(|(it_is, args)| Some((objects::own_field(it_is, it.name)?, args)))
            {
                Some((function, args)) => {
                    functions::call(sources, function, &operands[0], args, false)
                }
                None => collections::method(sources, it.name, operands),
            },
        },
        _ => None,
    }
}

fn call_of(
    names: &Names,
    caller: &Program,
    call: &Call,
    instance: Option<Instance>,
    operands: &[Value],
) -> Option<Meaning> {
    let (sources, (receiver, args)) = (names.sources, operands.split_first()?);
    let is_inherited = call.receiver.as_ref()?.span.of(&caller.text) == "super";
    let is_awaited = functions::is_awaited(caller, call);
    let reads = || sources.function(call).is_some_and(|it| it.kind == FunctionKind::Property);
    match (instance, objects::own_field(receiver, &call.name)) {
        (None, _) if reads() => objects::get(receiver, &call.name).map(Meaning::Gives),
        (_, Some(function)) if !is_inherited && !reads() => {
            functions::call(sources, function, receiver, args, is_awaited)
        }
        (Some(instance), _) => match instance.call(caller, call)? {
            Meaning::Runs(method, _) if method.is_async || method.is_generator => {
                functions::entered(method, operands.to_vec(), None, is_awaited)
            }
            other => Some(other),
        },
        (None, _) => collections::method(sources, &call.name, operands),
    }
}
