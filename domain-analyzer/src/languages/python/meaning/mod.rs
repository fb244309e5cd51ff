//! What a call or an operation does with the values of a run.

mod built_ins;
mod containers;
mod instances;

use super::names::{Names, Symbol};
use super::outline::callee;
use crate::files::Sources;
use crate::model::*;
use instances::Instance;

pub fn of(sources: &Sources, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
    let instance = operands.first().and_then(|it| Instance::of(sources, it));
    match (need, operands) {
        (Need::Outside(variable), _) => outside(sources, caller, variable),
        (Need::Call(call), [object, value]) if call.name.ends_with('=') => {
            set_attribute(instance, object, &call.name.trim_end_matches('=').into(), value)
        }
        (Need::Store(Step::Field(name)), [object, value]) => {
            set_attribute(instance, object, name, value)
        }
        (Need::Call(call), _) if call.is_built_in => {
            built_ins::call(instance, &call.name, operands)
        }
        (Need::Call(call), _) => match instance {
            _ if call.receiver.is_none() => None,
            Some(instance) => instance.call(caller, call),
            None => containers::method(&call.name, operands).filter(|_| call.named.is_empty()),
        },
        (Need::Store(step), _) => {
            let name = if matches!(step, Step::Push) { "append" } else { "__setitem__" };
            instance.map_or_else(
                || containers::method(name, operands),
                |it| it.method(name).map(Meaning::runs),
            )
        }
        (Need::Operation(op), _) => instance
            .map_or_else(|| containers::operation(op, operands), |it| it.operation(op, operands)),
    }
}

fn outside(sources: &Sources, caller: &Program, variable: &Node) -> Option<Meaning> {
    let NodeKind::Outside(name, ty) = &variable.kind else { return None };
    if *ty == Type::Opaque {
        return Some(Meaning::Constant(Value::opaque("object")));
    }
    let names = Names::of(sources, &caller.path)?;
    if let Symbol::Value(it) = names.lookup(name)
        && !it.short_name().contains(char::is_lowercase)
        && it.syntax().kind() == "call"
    {
        // Its capitals say that the object stays as it is.
        let names = names.around(&it);
        let is_object =
            matches!(names.symbol(callee(it.syntax())), Symbol::Class(_)) && !names.is_changed(&it);
        return Some(Meaning::runs(
            super::lower::evaluation(&names, it.syntax()).filter(|_| is_object)?.into(),
        ));
    }
    let attribute = name.strip_prefix("cls.").filter(|_| caller.kind == FunctionKind::Static)?;
    let class = caller.name.rsplit_once('.')?.0;
    let Symbol::Value(definition) = names.lookup(&format!("{class}.{attribute}")) else {
        return None;
    };
    let is_member =
        matches!(names.lookup(class), Symbol::Class(it) if names.enum_type(&it).is_some());
    names.constant(&definition).filter(|_| !is_member).map(Meaning::Constant)
}

fn set_attribute(
    instance: Option<Instance>,
    object: &Value,
    name: &Name,
    value: &Value,
) -> Option<Meaning> {
    match (instance, object) {
        (Some(instance), _) if !instance.stores_plainly(name) => {
            instance.setter(name).map(Meaning::runs)
        }
        (None, Value::Record(of, _)) if of.build != Build::Literal => None,
        _ => Some(Meaning::Changes {
            contents: object.with_field(name, value.clone())?,
            result: Value::Null,
        }),
    }
}
