//! Which obligations the user's tests already meet.

use std::cell::OnceCell;

use itertools::Itertools;

use crate::model::predicate::Independence;
use crate::model::{ExistingCase, Expr, Obligation, Value, all_of};
use crate::study::{Study, same_result};

/// The best comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Untested,
    /// A test may meet it, with an argument that cannot be read.
    Perhaps,
    /// Only a skipped case meets it.
    Todo,
    Tested,
}

pub fn status(study: &Study, goal: &Expr, tests: &[ExistingCase]) -> Status {
    status_by(goal, tests, |part| study.solver.as_a_test_sees(part))
}

/// As [`status`], given what a test sees of each part of the goal.
pub fn status_by(goal: &Expr, tests: &[ExistingCase], see: impl Fn(&Expr) -> Expr) -> Status {
    let mut best = Status::Untested;
    // The last part of a goal is its own, and rules out the most tests.
    let parts: Vec<_> = goal.conjuncts().iter().rev().map(|it| (it, OnceCell::new())).collect();
    for test in tests {
        let truths =
            parts.iter().map(|(part, seen)| seen.get_or_init(|| see(part)).holds(&test.inputs));
        best = best.max(match all_of(truths) {
            Some(true) if test.skipped => Status::Todo,
            Some(true) if test.is_sure => return Status::Tested,
            Some(false) => Status::Untested,
            _ => Status::Perhaps,
        });
    }
    best
}

/// Whether two tests that run show a condition to affect its decision.
pub fn holds_pair(study: &Study, pair: &Independence, tests: &[ExistingCase]) -> bool {
    let cases =
        tests.iter().filter(|it| it.is_run()).map(|it| study.solver.as_in_a_test(&it.inputs));
    let unlike = cases.unique_by(|it| pair.predicate.truths(it));
    !pair.pairs(&unlike.collect_vec()).is_empty()
}

/// Whether the tests that run are sure to meet an obligation.
pub fn is_met(study: &Study, obligation: &Obligation, tests: &[ExistingCase]) -> bool {
    match &obligation.pair {
        Some(pair) => holds_pair(study, pair, tests),
        None => {
            status(study, &obligation.met_by, tests) == Status::Tested
                || tests.iter().any(|it| it.is_run() && has_given(obligation, &it.inputs))
        }
    }
}

/// Whether a case has the values that an obligation gives. Some, such as NaN, equal nothing.
pub fn has_given(obligation: &Obligation, inputs: &[Value]) -> bool {
    let slack = Slack { is_todo: false, is_named: false };
    !obligation.given.is_empty()
        && obligation.given.iter().all(|(at, it)| is_same(it, &inputs[*at], slack))
}

/// Whether the tests hold a case with these very arguments. Where a row has the case's name, it
/// is enough that they agree as far as they can be read back.
pub fn is_present(
    arguments: &[Value],
    tests: &[ExistingCase],
    names_it: impl Fn(&ExistingCase) -> bool,
) -> bool {
    tests.iter().any(|test| {
        let agrees = |is_named: bool| {
            let slack = Slack { is_todo: test.skipped, is_named };
            std::iter::zip(arguments, &test.inputs)
                .all(|(ours, theirs)| is_same(ours, theirs, slack))
        };
        agrees(false) || agrees(true) && names_it(test)
    })
}

#[derive(Clone, Copy)]
struct Slack {
    is_todo: bool,
    is_named: bool,
}

/// In a to-do, what the user has to supply may be written in any way.
fn is_same(ours: &Value, theirs: &Value, slack: Slack) -> bool {
    match (ours, theirs) {
        _ if slack.is_todo && !ours.is_known() => true,
        // An error is read back without its message.
        (_, Value::Unknown) | (Value::Text(_), Value::Text(_)) if slack.is_named => true,
        (Value::Record(of, fields), Value::Record(other, written)) => std::iter::zip(
            &of.fields,
            fields.iter(),
        )
        .filter(|(field, _)| field.is_settable())
        .all(|(field, ours)| {
            other.field(&field.name).is_some_and(|(at, _)| is_same(ours, &written[at], slack))
        }),
        (Value::List(_, ours), Value::List(_, theirs)) => {
            ours.len() == theirs.len()
                && std::iter::zip(ours.iter(), theirs.iter()).all(|(a, b)| is_same(a, b, slack))
        }
        (Value::Map(ours), Value::Map(theirs)) => {
            let is_held = |(key, value): &(Value, Value)| {
                theirs.iter().any(|it| it.0 == *key && is_same(value, &it.1, slack))
            };
            ours.len() == theirs.len() && ours.iter().all(is_held)
        }
        (Value::Record(..) | Value::Map(_), Value::Record(..) | Value::Map(_)) => {
            ours.to_json() == theirs.to_json()
        }
        _ => {
            ours == theirs
                || ours.equals(theirs) == Some(true)
                || (ours.is_absent() && same_result(ours, theirs) == Some(true))
        }
    }
}
