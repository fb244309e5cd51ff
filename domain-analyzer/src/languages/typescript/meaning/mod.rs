//! What a call or an operation does with the values of a run.

mod collections;
mod instances;
mod objects;

use super::names::{Bound, Names};
use super::natives::INSTANCE_OF;
use super::outline::{first_child, is_callable, is_class};
use crate::files::Sources;
use crate::model::*;
use instances::Instance;

pub fn of(sources: &Sources, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
    let names = Names::of(sources, &caller.path)?;
    let instance = operands.first().and_then(|it| Instance::of(&names, it));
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
        (Need::Outside(variable), _) => outside(&names, variable),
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
            objects::built_in(&call.name, operands)
        }
        (Need::Call(call), _) if call.receiver.is_some() => match instance {
            Some(instance) => instance.call(caller, call),
            None => collections::method(&call.name, operands),
        },
        (Need::Store(Step::Field(name)), [object, value]) => set(object, name, value),
        (Need::Store(Step::Index(_)), [object, key, value]) => {
            plainly(set(object, &objects::key(key)?, value))
        }
        (Need::Operation(Op::Field(name)), [object]) => get(object, name),
        (Need::Operation(Op::Len(_)), [object]) => get(object, "length"),
        (Need::Operation(Op::Index(_)), [object, key]) => get(object, &objects::key(key)?),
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
            None => collections::method(it.name, operands),
        },
        _ => None,
    }
}

/// A function, or an object that its module keeps, of whose fields nothing is known.
fn outside(names: &Names, variable: &Node) -> Option<Meaning> {
    let NodeKind::Outside(name, _) = &variable.kind else { return None };
    if let Some(constant) = named_constant(names, name, variable.span) {
        return Some(constant);
    }
    let definition = names.lookup(name, variable.span).definition(names)?;
    let written = definition.syntax();

    if is_callable(written) || is_class(written) {
        return Some(Meaning::Constant(Value::opaque(objects::FUNCTION)));
    }
    let binding = names.module.binding(name, variable.span, super::names::Space::Values)?;
    let is_own = matches!(binding.kind, Bound::Value(span) if span.contains(written.span()));
    let class = names.symbol(written.field("constructor").filter(|_| is_own)?).definition(names)?;
    let Type::Record(of) = names.instance_type(Some(&class).filter(|it| is_class(it.syntax()))?)
    else {
        return None;
    };
    of.maker.as_ref().filter(|it| it.is_foreseen)?;
    of.fields
        .iter()
        .try_fold(of.blank(), |it, field| it.with_field(&field.name, Value::Unknown))
        .map(Meaning::Gives)
}

/// `const ORIGIN = new Point()` or `Point.ORIGIN = ...`, whose capitals say that it stays as it is.
fn named_constant(names: &Names, name: &str, at: Span) -> Option<Meaning> {
    let (owner, last) = name.rsplit_once('.').unwrap_or((name, name));
    let definition =
        names.lookup(owner, at).definition(names).filter(|_| !last.contains(char::is_lowercase))?;
    let (names, class) = (names.around(&definition), definition.syntax());
    let value = if owner == name {
        Some(class).filter(|it| it.kind() == "new_expression")?
    } else {
        let target = format!("{}.{last}", class.field("name")?.text());
        let statements = names.file().root().children().into_iter().filter_map(first_child);
        let mut assignments = statements.filter(|it| it.kind() == "assignment_expression");
        let is_set_once = names.file().text.matches(&format!("{target} =")).count() == 1;
        assignments
            .find(|it| is_set_once && it.field("left").is_some_and(|it| it.text() == target))?
            .field("right")?
    };
    Some(Meaning::runs(super::lower::evaluation(&names, value)?.into()))
}
