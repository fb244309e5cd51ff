//! Looks for arguments with an outcome, where a function is lowered for runs and its types say all
//! that a test can build.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use super::{Oracle, close_run};
use crate::model::*;
use crate::program::{Ending, completed, observe_closely, sample};
use crate::study::Study;

const MAX_TRIES: usize = 240;
/// After so many it starts from other arguments.
const TRIES_A_START: usize = 40;
const MAX_STEPS: usize = 150_000;
/// Outcomes that no test can check, after which the rest are taken to be alike.
const MAX_UNTESTABLE: usize = 16;
const MAX_FOUND: usize = 2;

/// Arguments for a few cases that each have another expected value.
pub fn search(
    study: &Study,
    oracle: &Oracle,
    function: &Program,
    starts: &[Vec<Value>],
) -> Vec<Vec<Value>> {
    // The solver may build an object in a way that no run follows.
    let open = [vec![Value::Unknown; function.params.len()]];
    let starts = starts.iter().take(1).chain(&open).chain(starts.iter().skip(1));
    let starts =
        starts.map(|it| completed(function, it)).filter(|it| it.iter().all(Value::is_known));
    let starts: Vec<Vec<Value>> = starts.dedup().collect();
    if starts.first().is_none_or(Vec::is_empty) {
        return Vec::new();
    }
    let mut changer = Changer { rng: Rng::with_seed(0), dialect: function.dialect };
    let mut found: Vec<(Vec<Value>, Expected)> = Vec::new();
    let (mut best, mut furthest, mut steps) = (Vec::<Value>::new(), 0, 0);
    for attempt in 0..MAX_TRIES {
        if attempt % TRIES_A_START == 0 {
            (best, furthest) = (starts[attempt / TRIES_A_START % starts.len()].clone(), 0);
        }
        let mut arguments = best.clone();
        if attempt % TRIES_A_START > 0 {
            let at = changer.rng.usize(..arguments.len());
            arguments[at] = changer.changed(&best[at], &function.params[at].ty);
            arguments = completed(function, &arguments);
        }
        if !study.solver.admits(&study.solver.as_in_a_test(&arguments)) {
            continue;
        }
        let run = observe_closely(function, &arguments, study.library);
        steps += run.steps;
        if run.steps >= furthest || changer.rng.u8(..8) == 0 {
            (best, furthest) = (arguments.clone(), run.steps);
        }
        let has_ended = !matches!(run.ending, Ending::Stuck(_) | Ending::Faults(_));
        if has_ended && close_run::outcome(function, &mut arguments, study.library).is_none() {
            steps += MAX_STEPS / MAX_UNTESTABLE;
        } else if has_ended {
            let expected = oracle.for_arguments(&mut arguments);
            if super::explore::is_sensible(&expected) && found.iter().all(|it| it.1 != expected) {
                found.push((arguments, expected));
            }
        }
        let has_enough = found.len() == MAX_FOUND || !found.is_empty() && attempt > TRIES_A_START;
        if has_enough || steps > MAX_STEPS {
            break;
        }
    }
    found.into_iter().map(|(arguments, _)| arguments).collect()
}

struct Changer {
    rng: Rng,
    dialect: &'static Dialect,
}

impl Changer {
    /// The value with one part changed, or another value of its type.
    fn changed(&mut self, value: &Value, ty: &Type) -> Value {
        let part = if self.rng.u8(..5) > 0 { self.with_changed_part(value, ty) } else { None };
        part.unwrap_or_else(|| self.another(ty))
    }

    fn with_changed_part(&mut self, value: &Value, ty: &Type) -> Option<Value> {
        match (value, ty.present()) {
            (Value::Record(of, fields), _) => {
                let settable =
                    Vec::from_iter((0..fields.len()).filter(|at| of.fields[*at].is_settable()));
                let (at, mut fields) = (self.rng.choice(settable)?, fields.to_vec());
                fields[at] = self.changed(&fields[at], &of.fields[at].ty);
                Some(Value::Record(of.clone(), Arc::new(fields))).filter(|it| of.accepts(it))
            }
            (Value::List(shape, items), Type::List(_, item)) if self.rng.bool() => {
                let (at, mut items) = (self.rng.choice(0..items.len())?, items.to_vec());
                items[at] = self.changed(&items[at], item);
                Some(Value::List(*shape, Arc::new(items)))
            }
            (Value::Member(..), _) if self.rng.bool() => {
                value.with_data(&self.with_changed_part(value.data()?, &Type::Any)?)
            }
            _ => None,
        }
    }

    fn another(&mut self, ty: &Type) -> Value {
        let choices = match ty {
            Type::Optional(inner, _) if self.rng.bool() => return self.another(inner),
            Type::Optional(..) => vec![Value::Null],
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Type::Int(Some(Width { signed: false, .. })) => {
                [0, 0, 1, 1, 2, 3, 8, 48, 97].map(Value::int).to_vec()
            }
            Type::Int(_) | Type::Float => {
                [0, 0, 1, 2, 3, -1, 10].map(|it: i64| ty.value_at(&it.into())).to_vec()
            }
            Type::Char => ['a', '1', ' ', 'A'].map(Value::Char).to_vec(),
            Type::Text => ["", "a", "1", "a b", "a.b", "A"].map(Value::text).to_vec(),
            Type::Enum(of) => of.values().filter(Value::is_known).collect(),
            // Such as a buffer that has to hold a header.
            Type::List(shape, item) if item.is_numeric() && self.rng.u8(..5) == 0 => {
                let lists = [8, 32].map(|count| vec![self.another(item); count]);
                lists.map(|it| Value::List(*shape, Arc::new(it))).to_vec()
            }
            Type::List(shape, item) => {
                let items = (0..self.rng.usize(..4)).map(|_| self.another(item));
                vec![Value::List(*shape, Arc::new(items.filter(Value::is_known).collect()))]
            }
            _ => Vec::new(),
        };
        self.rng.choice(choices).unwrap_or_else(|| sample(ty, self.dialect))
    }
}
