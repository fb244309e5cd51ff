//! Tries the arguments that a language knows a test can build, where the solver's lead nowhere.

use fastrand::Rng;

use super::{Oracle, Pick};
use crate::model::*;
use crate::program::{Ending, observe};
use crate::study::Study;

const MAX_TRIES: usize = 120;
/// Once something is found, and for each case that lacks an object.
const FEW_TRIES: usize = 30;
const MAX_STEPS: usize = 300_000;
const MAX_FOUND: usize = 3;

pub struct Sampler<'a> {
    study: &'a Study<'a>,
    oracle: &'a Oracle<'a>,
    function: &'a Program,
    /// For each parameter.
    samples: Vec<Vec<Value>>,
    rng: Rng,
    steps: usize,
}

impl<'a> Sampler<'a> {
    /// `None` for a language that has no samples.
    pub fn new(study: &'a Study<'a>, oracle: &'a Oracle<'a>) -> Option<Self> {
        let function =
            study.program().filter(|it| !it.wrapped && !it.dialect.has_open_objects())?;
        let samples = study.library.samples(function)?;
        let sampler = Self { study, oracle, function, samples, rng: Rng::with_seed(0), steps: 0 };
        sampler.samples.iter().all(|it| !it.is_empty()).then_some(sampler)
    }

    /// Gives a case other objects, where its goals do not rest on them and it then has an outcome.
    pub fn complete(&mut self, pick: &mut Pick, obligations: &[Obligation]) {
        let (solver, mut fixed) = (&self.study.solver, pick.values[..self.samples.len()].to_vec());
        let meets_goals = |arguments: &[Value]| {
            let values = solver.as_in_a_test(arguments);
            pick.meets.iter().all(|at| obligations[*at].goal.holds(&values) == Some(true))
        };
        for at in 0..fixed.len() {
            if matches!(fixed[at], Value::Record(..) | Value::Null) {
                let object = std::mem::replace(&mut fixed[at], Value::Unknown);
                if !meets_goals(&fixed) {
                    fixed[at] = object;
                }
            }
        }
        if !fixed.contains(&Value::Unknown) || !meets_goals(&fixed) {
            return;
        }
        for attempt in 0..FEW_TRIES / 3 {
            let mut arguments = fixed.clone();
            for at in (0..fixed.len()).filter(|at| fixed[*at] == Value::Unknown) {
                arguments[at] =
                    if attempt == 0 { self.samples[at][0].clone() } else { self.any(at) };
            }
            if self.outcome(&mut arguments).1.is_some() {
                pick.values = solver.as_in_a_test(&arguments);
                return;
            }
        }
    }

    /// Arguments for a few cases that each have another outcome. It changes one argument at a time,
    /// and keeps the change if the run gets further.
    pub fn explore(mut self, starts: &[Vec<Value>]) -> Vec<Vec<Value>> {
        let mut best: Vec<Value> = self.samples.iter().map(|it| it[0].clone()).collect();
        for (at, value) in starts.iter().flat_map(|it| it.iter().enumerate()) {
            let is_new =
                value.is_known() && !value.is_absent() && !self.samples[at].contains(value);
            self.samples[at].extend(is_new.then(|| value.clone()));
        }
        let (mut found, mut tried, mut furthest) = (Vec::<(_, Expected)>::new(), Vec::new(), 0);
        for attempt in 0..MAX_TRIES {
            let mut arguments = best.clone();
            let changed = self.rng.usize(..=arguments.len());
            for at in
                (0..best.len()).filter(|at| attempt > 0 && [*at, best.len()].contains(&changed))
            {
                arguments[at] = self.any(at);
            }
            if tried.contains(&arguments) {
                continue;
            }
            tried.push(arguments.clone());
            let (steps, expected) = self.outcome(&mut arguments);
            if steps >= furthest || self.rng.u8(..6) == 0 {
                (best, furthest) = (arguments.clone(), steps);
            }
            let raises = |it: &Expected| matches!(it, Expected::Raises(..));
            let is_new = |new: &Expected| {
                found.iter().all(|(_, it)| it != new && !(raises(it) && raises(new)))
            };
            found.extend(expected.filter(is_new).map(|it| (arguments, it)));
            if found.len() == MAX_FOUND
                || attempt > FEW_TRIES && found.iter().any(|it| !raises(&it.1))
            {
                break;
            }
        }
        found.into_iter().map(|(arguments, _)| arguments).collect()
    }

    fn any(&mut self, at: usize) -> Value {
        self.samples[at][self.rng.usize(..self.samples[at].len())].clone()
    }

    /// How far a run gets, and what is expected of it if that is known.
    fn outcome(&mut self, arguments: &mut [Value]) -> (usize, Option<Expected>) {
        let is_refused = |(param, value): (&Param, &Value)| {
            param.allowed.as_ref().is_some_and(|it| !it.allows(value))
        };
        if self.steps > MAX_STEPS
            || std::iter::zip(&self.function.params, &*arguments).any(is_refused)
        {
            return (0, None);
        }
        let run = observe(self.function, arguments, self.study.library);
        self.steps += run.steps;
        let ends = !matches!(run.ending, Ending::Stuck(_) | Ending::Faults(_));
        let expected = ends.then(|| self.oracle.for_arguments(arguments));
        (run.steps, expected.filter(|it| !matches!(it, Expected::Todo(_))))
    }
}
