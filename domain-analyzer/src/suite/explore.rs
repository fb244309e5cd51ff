//! Looks for arguments whose outcome is known, where the solver's all lead into unknown code.
//!
//! It changes one part of the arguments at a time, and keeps the change if the run gets further.

use super::Oracle;
use super::outcomes::with_stand_ins;
use super::varying::Varier;
use crate::logic::plain_value;
use crate::model::*;
use crate::program::{Ending, observe};
use crate::study::Study;

const MAX_TRIES: usize = 400;
/// After so many it starts from other arguments.
const TRIES_A_START: usize = 50;
const MAX_STEPS: usize = 150_000;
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
    let mut tried = foldhash::HashSet::default();
    let (mut found, mut steps): (Vec<(Vec<Value>, Expected)>, _) = (Vec::new(), 0);
    let (mut best, mut furthest) = (Vec::new(), (false, 0));
    for attempt in 0..MAX_TRIES {
        let mut arguments: Vec<Value> = match attempt % TRIES_A_START {
            0 => {
                starts[attempt / TRIES_A_START % starts.len()].iter().map(with_stand_ins).collect()
            }
            _ => varier.varied(&best, furthest.0),
        };
        if attempt % TRIES_A_START == 0 {
            (best, furthest, varier.missing) = (arguments.clone(), (false, 0), None);
            tried.remove(&arguments);
        }
        if !tried.insert(arguments.clone())
            || !study.solver.admits(&study.solver.as_in_a_test(&arguments))
        {
            continue;
        }
        let run = observe(function, &arguments, study.library);
        steps += run.steps;
        let reach = (!run.arguments.is_empty(), run.steps);
        if reach >= furthest || reach.0 == furthest.0 && varier.rng.u8(..8) == 0 {
            (best, furthest, varier.missing) = (arguments.clone(), reach, run.missing);
        }
        if !matches!(run.ending, Ending::Stuck(_) | Ending::Faults(_)) {
            let expected = oracle.for_arguments(&mut arguments);
            if is_sensible(&expected) && found.iter().all(|(_, it)| *it != expected) {
                found.push((arguments, expected));
            }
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

/// What comes of a value of the wrong kind is not worth recording.
pub fn is_sensible(expected: &Expected) -> bool {
    match expected {
        Expected::Returns(value, _) => !value.to_string().contains("NaN"),
        other => matches!(other, Expected::Raises(..)),
    }
}
