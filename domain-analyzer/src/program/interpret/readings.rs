//! Looks at an object as a test does where fields are private: by calling its getters.

use std::sync::Arc;

use super::{MAX_STEPS, Machine};
use crate::model::*;

/// For building one object, or for one getter.
const FEW_STEPS: usize = 10_000;

/// What a test looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Looked {
    Result,
    /// The argument at this position, before or after the call.
    Before(usize),
    After(usize),
}

/// The object that a test gets for a value, if its constructors end soon and raise nothing.
pub fn built(value: &Value, dialect: &Dialect, library: &dyn Library) -> Option<Value> {
    Machine::new(library, FEW_STEPS).admit(value, false, dialect).ok()
}

/// The name and the result of each reader whose result is known, up to one that changes the object.
pub fn readings(
    function: &Program,
    arguments: &[Value],
    looked: Looked,
    readers: &[Arc<Program>],
    library: &dyn Library,
) -> Vec<(Name, Value)> {
    let (mut machine, mut found) = (Machine::new(library, MAX_STEPS), Vec::new());
    let Some(object) = machine.looked_at(function, arguments, looked) else { return found };
    let state = machine.heap.snapshot(&object, true);
    for reader in readers {
        machine.steps_left = FEW_STEPS;
        let result = machine.enter(reader, vec![object.clone()], None);
        if machine.heap.snapshot(&object, true) != state {
            break;
        }
        let result = result.ok().map(|it| machine.heap.snapshot(&it, true));
        found.extend(result.filter(Value::is_known).map(|it| (reader.name.as_str().into(), it)));
    }
    found
}

impl Machine<'_> {
    fn looked_at(&mut self, function: &Program, given: &[Value], looked: Looked) -> Option<Value> {
        let arguments = given.iter().map(|it| self.admit(it, false, function.dialect).ok());
        let arguments = arguments.collect::<Option<Vec<_>>>()?;
        self.is_building = false;
        if let Looked::Before(at) = looked {
            return arguments.get(at).cloned();
        }
        let result = self.run(function, arguments.clone(), None).ok()?;
        if let Looked::After(at) = looked { arguments.get(at).cloned() } else { result }
    }
}
