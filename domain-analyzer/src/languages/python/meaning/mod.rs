//! What a call or an operation does with the values of a run.

mod attributes;
mod built_ins;
mod calling;
mod containers;
mod kinds;
mod lineage;
mod operators;
mod texts;
mod variables;

use crate::files::Sources;
use crate::model::*;
use calling::Args;

/// The code that asks.
struct Asker<'a> {
    sources: &'a Sources<'a>,
    caller: &'a Program,
}

pub fn of(sources: &Sources, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
    let asker = Asker { sources, caller };
    match (need, operands) {
        (Need::Outside(variable), _) => asker.outside(variable),
        (Need::Call(call), [arguments @ .., callee]) if call.callee.is_some() => {
            asker.call(callee, Args::named(arguments, call))
        }
        (Need::Call(call), [object, value]) if call.name.ends_with('=') => {
            asker.set_attribute(object, &call.name.trim_end_matches('=').into(), value)
        }
        (Need::Store(Step::Field(name)), [object, value]) => {
            asker.set_attribute(object, name, value)
        }
        (Need::Call(call), _) if call.is_built_in => asker.built_in(&call.name, operands),
        (Need::Call(call), [receiver, arguments @ ..]) if call.receiver.is_some() => {
            asker.method_call(call, receiver, Args::named(arguments, call))
        }
        (Need::Store(step), [receiver, arguments @ ..]) => {
            let name = if matches!(step, Step::Push) { "append" } else { "__setitem__" };
            asker.method(receiver, name, Args::of(arguments))
        }
        (Need::Operation(op), _) => asker.operation(op, operands),
        (Need::InPlace(op), _) => asker.in_place(op, operands),
        _ => None,
    }
}

fn gives(value: Value) -> Option<Meaning> {
    Some(Meaning::Gives(value))
}

/// Whether a list of words has this one.
fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}
