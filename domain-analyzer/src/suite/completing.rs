//! Gives the arguments of a case what the function goes on to ask of them, beyond what it tests.

use super::explore::{as_in_a_call, is_sensible, try_out};
use super::varying::Varier;
use super::{Oracle, Pick};
use crate::model::*;
use crate::program::{Ending, Observation};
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
    let mut last = Vec::new();
    for pick in picks.filter(|it| !function.has_receiver() || it.values[0] != Value::Unknown) {
        if steps > MAX_STEPS {
            return;
        }
        let meets_goals = |arguments: &Vec<Value>| {
            let values = study.solver.as_in_a_test(arguments);
            study.solver.admits(&values)
                && pick.meets.iter().all(|at| obligations[*at].goal.holds(&values) == Some(true))
        };
        let start = as_in_a_call(function, &pick.values);
        let like_the_last =
            Vec::from_iter(start.iter().zip(&last).map(|(it, last)| joined(it, last)));
        let mut best = Some(like_the_last)
            .filter(|it| !it.is_empty() && meets_goals(it))
            .unwrap_or(start.clone());
        let (mut run, mut in_vain) = (try_out(study, function, &best, &mut steps), 0);
        for _ in 0..MAX_TRIES {
            if !lacks_something(function, &run.ending) || in_vain == PATIENCE || steps > MAX_STEPS {
                break;
            }
            in_vain += 1;
            let Some(next) = varier.mended(&best, &run).filter(meets_goals) else { continue };
            let next_run = try_out(study, function, &next, &mut steps);
            let wants = |run: &Observation| run.hitches.first().map(|it| it.want.clone());
            let is_further = next_run.reach() > run.reach();
            if is_further || next_run.reach() == run.reach() && wants(&next_run) != wants(&run) {
                in_vain = if is_further { 0 } else { in_vain };
                (best, run) = (next, next_run);
            }
        }
        let expected = run.has_ended().then(|| oracle.for_arguments(&mut best.clone()));
        if let Some(expected) = expected.filter(is_sensible) {
            last.clone_from(&best);
            let mut plainest =
                varier.simplified(best, &start, oracle, (&run, &expected), meets_goals);
            oracle.for_arguments(&mut plainest);
            if meets_goals(&plainest) {
                pick.values = study.solver.as_in_a_test(&plainest);
            }
        }
    }
}

/// A stand-in with the fields of another that it lacks.
fn joined(own: &Value, other: &Value) -> Value {
    let (Value::Record(of, _), Value::Record(others, values)) = (own, other) else {
        return own.clone();
    };
    let fields = std::iter::zip(&others.fields, values.iter())
        .filter(|_| of.name.is_empty() && others.name.is_empty());
    fields.fold(own.clone(), |whole, (field, value)| {
        let value = whole.field(&field.name).map_or(value.clone(), |it| joined(it, value));
        whole.with_field(&field.name, value).unwrap_or(whole)
    })
}

/// Any other fault may be the function's own, which other arguments would only hide.
fn lacks_something(function: &Program, ending: &Ending) -> bool {
    match ending {
        Ending::Faults(Fault::MissingField | Fault::MissingKey | Fault::WrongType) => true,
        Ending::Faults(_) => function.is_detached(),
        other => matches!(other, Ending::Stuck(_)),
    }
}
