//! Mutation: a case that tells each mutant from the original by its result.

use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

use super::{Criterion, Function, Mark, Observation};
use crate::model::{Expr, Program, Span, Value, all_of};
use crate::program::{Changes, Ending, ExitKind, Flow, Mutant, Source, Watch, mutants, trace};
use crate::study::same_result;

/// Mutants of one function beyond which the rest are left out.
const MAX_MUTANTS: usize = 1000;
/// A mutant that takes so many times the steps of the original is taken to hang.
const PATIENCE: usize = 10;
/// Floats that are closer than this may pass for equal in a test.
const TOLERANCE: f64 = 1e-5;

pub static MUTATION: Criterion = Criterion {
    name: "mutation",
    summary: "a case that tells each mutant of a function from the original by its result",
    topic: "mutants",
    goals: |function| {
        let goal = |mutant: Mutant| {
            let place = mutant.edit.as_ref().map_or(mutant.span, |it| it.span);
            let what = format!("tells {}", mutant.contrast(&function.program.text));
            function.goal(what, place, Mark::Kills(Rc::new(mutant)))
        };
        mutants(function.program).into_iter().take(MAX_MUTANTS).map(goal).collect()
    },
};

/// Runs a mutant on arguments that the original was seen to run on, and notes what came of it.
pub fn try_out(
    function: &Function,
    mutant: &Mutant,
    goal: usize,
    arguments: &[Value],
    seen: &mut Observation,
) {
    let program = function.program;
    if !seen.ends_well(program) || !mutant.may_differ(&seen.trace) {
        return;
    }
    let original = &seen.trace;
    let watch = Watch {
        max_steps: 500 + PATIENCE * original.steps,
        keeps_events: false,
        has_stand_ins: original.has_stand_ins,
    };
    let changed = trace(mutant.program(program), arguments, &function.callees, watch);
    seen.steps += changed.steps + 5;
    let is_refused = mutant.is_arithmetic() && changed.unmodelled == Some(mutant.span);
    let is_same = match (result(program, &original.ending), result(program, &changed.ending)) {
        (Some(a), Some(b)) => looks_the_same(a, b),
        _ => Some(original.ending == changed.ending),
    };
    let is_followed = !original.has_guessed && !changed.has_guessed;
    match is_same {
        Some(false) if is_followed => seen.met.push(goal),
        None if is_refused && original.is_exact() => seen.met.push(goal),
        Some(false) => seen.likely.push(goal),
        None if original.escaped != changed.escaped || original.ending != changed.ending => {
            seen.likely.push(goal)
        }
        _ => seen.near.push((goal, changed.last.start)),
    }
}

fn result<'a>(program: &Program, ending: &'a Ending) -> Option<&'a Value> {
    match ending {
        Ending::Returns(value) => Some(value),
        Ending::FallsOff => Some(&program.dialect.nothing.0),
        _ => None,
    }
}

/// Whether a test that expects the one passes on the other.
fn looks_the_same(a: &Value, b: &Value) -> Option<bool> {
    let each = |a: &[Value], b: &[Value]| {
        all_of(
            std::iter::zip(a, b)
                .map(|(a, b)| looks_the_same(a, b))
                .chain([Some(a.len() == b.len())]),
        )
    };
    match (a, b) {
        (Value::Float(_), _) | (_, Value::Float(_)) if a != b => match a.as_f64().zip(b.as_f64()) {
            Some((x, y)) if x.is_finite() && y.is_finite() => {
                Some((x - y).abs() <= TOLERANCE * x.abs().max(1e-3))
            }
            _ => a.equals(b),
        },
        (Value::List(_, a), Value::List(_, b)) => each(a, b),
        (Value::Record(of, a), Value::Record(other, b)) if of.is_shaped_like(other) => each(a, b),
        (Value::Map(_), Value::Map(_)) | (Value::Record(..), Value::Record(..))
            if a.is_known() && b.is_known() =>
        {
            Some(a.to_json() == b.to_json())
        }
        _ => same_result(a, b),
    }
}

impl Function<'_> {
    /// A predicate that holds of at least every input on which the mutant ends otherwise.
    pub(super) fn difference(&self, mutant: &Mutant) -> Option<Expr> {
        const MAX_EXITS: usize = 40;
        let flow = self.study.flow.as_ref().filter(|it| it.exits.len() <= MAX_EXITS)?;
        let changed = Flow::of(&Arc::new(mutant.program(self.program).clone()), self.study.library);
        // Opaque inputs of the two are not the same ones, so nothing may rest on them.
        let is_plain = |it: &Expr| it.inputs().iter().all(|at| *at < self.study.arity());
        let is_whole =
            flow.inputs.len() == self.study.arity() && changed.inputs.len() == self.study.arity();
        let exits = (is_whole && !Changes::by(&self.program.body).memory).then(|| {
            let pairs = flow.exits.iter().cartesian_product(&changed.exits);
            Expr::any(pairs.map(|(a, b)| {
                Expr::all([unlike(&a.kind, &b.kind), a.reach.clone(), b.reach.clone()])
            }))
        });
        let infection = || {
            let span: Span = mutant.comparison?.span;
            let only = |flow: &Flow| {
                let found =
                    flow.conditions.iter().filter(|it| it.span == span).exactly_one().ok()?;
                let is_sure =
                    !found.repeats && found.origin == Source::Own && is_plain(&found.test);
                is_sure.then(|| (found.reach.clone(), found.test.clone()))
            };
            let ((reach, before), (_, after)) = (only(flow)?, only(&changed)?);
            Some(reach.and(&before.xor(&after)))
        };
        exits.into_iter().chain(infection()).reduce(|a, b| b.and(&a))
    }
}

fn unlike(a: &ExitKind, b: &ExitKind) -> Expr {
    match (a, b) {
        _ if a == b => Expr::truth(false),
        (ExitKind::Returns(a), ExitKind::Returns(b)) => a.differs_from(b),
        _ => Expr::truth(true),
    }
}
