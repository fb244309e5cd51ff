//! Looks for arguments whose outcome is known, where the solver's all lead into unknown code.
//!
//! It changes one part of the arguments at a time, and keeps the change if the run gets further.

use super::Oracle;
use super::outcomes::with_stand_ins;
use super::varying::Varier;
use crate::logic::plain_value;
use crate::model::*;
use crate::program::{Observation, observe_within};
use crate::study::Study;

const MAX_TRIES: usize = 400;
/// After so many it starts from other arguments.
const TRIES_A_START: usize = 50;
const MAX_STEPS: usize = 150_000;
const STEPS_A_RUN: usize = 15_000;
const MAX_FOUND: usize = 2;

/// Arguments for a few cases that each have another expected value.
pub fn explore(study: &Study, oracle: &Oracle, starts: &[Vec<Value>]) -> Vec<Vec<Value>> {
    let Some(function) =
        study.program().filter(|it| !it.wrapped || it.is_generator || it.obstacle.is_none())
    else {
        return Vec::new();
    };
    let is_open = function.dialect.has_open_objects();
    let plain = study.subject.inputs[..study.arity()]
        .iter()
        .map(|it| it.default.clone().unwrap_or_else(|| plain_value(&it.ty)));
    let starts = [&[plain.collect()], starts].concat();
    if let Some(for_runs) = study.library.for_runs(function) {
        return super::typed_search::search(study, oracle, &for_runs, &starts);
    }
    if !is_open || starts[0].is_empty() || function.has_receiver() && starts[0][0] == Value::Unknown
    {
        return Vec::new();
    }
    let receiver = function.has_receiver().then(|| with_stand_ins(&starts[0][0]));
    let mut varier = Varier::new(study, function, receiver);
    let is_admitted = |it: &Vec<Value>| study.solver.admits(&study.solver.as_in_a_test(it));
    let mut tried = foldhash::HashSet::default();
    let (mut found, mut steps): (Vec<(Vec<Value>, Expected)>, _) = (Vec::new(), 0);
    let (mut start, mut best) = (Vec::new(), None::<(Vec<Value>, Observation)>);
    for attempt in 0..MAX_TRIES {
        if attempt % TRIES_A_START == 0 {
            (start, best) =
                (as_in_a_call(function, &starts[attempt / TRIES_A_START % starts.len()]), None);
            tried.remove(&spelled(&start));
        }
        let arguments = match &best {
            Some((arguments, run)) => varier.varied(arguments, run),
            None if attempt % TRIES_A_START == 0 => start.clone(),
            None => varier.at_random(&start, true),
        };
        if !tried.insert(spelled(&arguments)) || !is_admitted(&arguments) {
            continue;
        }
        let run = try_out(study, function, &arguments, &mut steps);
        let expected = run.has_ended().then(|| oracle.for_arguments(&mut arguments.clone()));
        if let Some(expected) =
            expected.filter(|it| is_sensible(it) && found.iter().all(|known| known.1 != *it))
        {
            let mut plainest = varier.simplified(
                arguments.clone(),
                &start,
                oracle,
                (&run, &expected),
                is_admitted,
            );
            oracle.for_arguments(&mut plainest);
            found.push((plainest, expected));
        }
        let furthest = best.as_ref().map_or((false, 0), |it| it.1.reach());
        if run.reach() >= furthest || run.reach().0 == furthest.0 && varier.rng.u8(..8) == 0 {
            best = Some((arguments, run));
        }
        if found.len() == MAX_FOUND
            || steps > MAX_STEPS
            || !found.is_empty() && attempt > 2 * TRIES_A_START
        {
            break;
        }
    }
    found.into_iter().map(|(arguments, _)| arguments).collect()
}

/// With stand-ins for what cannot be built, and nothing for the parameters that gather the rest.
pub fn as_in_a_call(function: &Program, values: &[Value]) -> Vec<Value> {
    let argument = |(param, it): (&Param, &Value)| match param.passing {
        Passing::Rest => param.when_left_out(),
        _ => with_stand_ins(it),
    };
    std::iter::zip(&function.params, values).map(argument).collect()
}

/// A short run, whose steps are added to `spent`. One that does not end has got nowhere.
pub fn try_out(
    study: &Study,
    function: &Program,
    arguments: &[Value],
    spent: &mut usize,
) -> Observation {
    let run = observe_within(STEPS_A_RUN, function, arguments, study.library);
    *spent += run.steps;
    Observation { steps: run.steps % STEPS_A_RUN, ..run }
}

/// Equal values may differ in the names of their fields.
fn spelled(arguments: &[Value]) -> String {
    Value::list(arguments.to_vec()).to_string()
}

/// What comes of a value of the wrong kind is not worth recording.
pub fn is_sensible(expected: &Expected) -> bool {
    match expected {
        Expected::Returns(value, _) => !value.to_string().contains("NaN"),
        other => matches!(other, Expected::Raises(..)),
    }
}
