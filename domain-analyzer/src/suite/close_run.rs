//! Outcomes from a function that is lowered for runs alone.

use super::outcomes;
use crate::model::*;
use crate::program::{Ending, completed, observe_closely};

/// The outcome, if it is known and a test can check it. Then the arguments are completed too.
pub fn outcome(
    function: &Program,
    arguments: &mut [Value],
    library: &dyn Library,
) -> Option<Expected> {
    let function = &library.for_runs(function)?;
    let completed = completed(function, arguments);
    completed.iter().all(Value::is_known).then_some(())?;
    let run = observe_closely(function, &completed, library);
    // The function as it is lowered for the checks would not see the doubt, and give a wrong value.
    let not_modelled = |code| Some(Expected::Todo(Todo::NotModelled(code)));
    match &run.ending {
        Ending::Stuck(code) if run.has_lost_items => return not_modelled(Some(code.clone())),
        Ending::Returns(value) if run.has_lost_items && !value.is_known() => {
            return not_modelled(None);
        }
        _ => {}
    }
    let returns = |value| Expected::Returns(value, Origin::CurrentBehaviour);
    let candidates = match run.ending {
        Ending::Stuck(_) | Ending::Faults(_) => return None,
        Ending::Raises(error) => vec![Expected::Raises(error, Origin::CurrentBehaviour)],
        Ending::Returns(value) if function.promises_value => {
            let whole = Some(value.clone()).filter(is_wholly_known);
            let result = whole.into_iter().chain(outcomes::comparable(&value)).map(returns);
            result.chain(outcomes::states(function, &run.arguments)).collect()
        }
        _ => outcomes::states(function, &run.arguments),
    };
    // Where no test can call it, its result is still worth showing.
    let is_fit = |it: &Expected| match function.obstacle {
        Some(_) => !matches!(it, Expected::Returns(_, Origin::Afterwards(_))),
        None => library.can_test(function, &completed, it),
    };
    let expected = candidates.into_iter().find(is_fit)?;
    arguments.clone_from_slice(&completed);
    Some(expected)
}

fn is_wholly_known(value: &Value) -> bool {
    match value {
        Value::Record(of, parts) => of.build == Build::Literal && parts.iter().all(is_wholly_known),
        Value::List(_, parts) => parts.iter().all(is_wholly_known),
        _ => value.is_known(),
    }
}
