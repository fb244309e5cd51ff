//! Gives the arguments of a case what the function goes on to ask of them, beyond what it tests.

use super::explore::{as_in_a_call, is_sensible, try_out};
use super::varying::Varier;
use super::{Oracle, Pick};
use crate::model::*;
use crate::program::Ending;
use crate::study::Study;

const MAX_TRIES: usize = 60;
/// Changes in a row that lead no further, after which a case stays a to-do.
const PATIENCE: usize = 8;
/// For all the cases of a function.
const MAX_STEPS: usize = 100_000;

/// Changes the picks that then have an outcome, and still meet their goals.
pub fn complete<'p>(
    study: &Study,
    oracle: &Oracle,
    obligations: &[Obligation],
    picks: impl Iterator<Item = &'p mut Pick>,
) {
    let Some(function) = study.program().filter(|it| it.dialect.is_duck_typed()) else { return };
    let (mut varier, mut steps) = (Varier::new(study, function, None), 0);
    for pick in picks.filter(|it| !function.has_receiver() || it.values[0] != Value::Unknown) {
        let meets_goals = |arguments: &Vec<Value>| {
            let values = study.solver.as_in_a_test(arguments);
            study.solver.admits(&values)
                && pick.meets.iter().all(|at| obligations[*at].goal.holds(&values) == Some(true))
        };
        let mut best = as_in_a_call(function, &pick.values);
        let (mut run, mut in_vain) = (try_out(study, function, &best, &mut steps), 0);
        for _ in 0..MAX_TRIES {
            if !lacks_something(&run.ending) || in_vain == PATIENCE || steps > MAX_STEPS {
                break;
            }
            in_vain += 1;
            let Some(next) = varier.mended(&best, &run).filter(meets_goals) else { continue };
            let next_run = try_out(study, function, &next, &mut steps);
            if next_run.reach() >= run.reach() {
                in_vain *= usize::from(next_run.reach() == run.reach());
                (best, run) = (next, next_run);
            }
        }
        if run.has_ended() && is_sensible(&oracle.for_arguments(&mut best)) && meets_goals(&best) {
            pick.values = study.solver.as_in_a_test(&best);
        }
    }
}

/// Any other fault may be the function's own, which other arguments would only hide.
fn lacks_something(ending: &Ending) -> bool {
    use Fault::*;
    matches!(ending, Ending::Stuck(_) | Ending::Faults(MissingField | MissingKey | WrongType))
}
