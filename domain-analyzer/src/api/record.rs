//! Records what the real function does, as the expected values of its cases.

use itertools::Itertools;

use super::{Document, Error, Options};
use crate::languages::running::{Outcome, Rules, alike, observe};
use crate::model::*;
use crate::study::{listed, shown};

/// How many inputs are named for one fault.
const MAX_NAMED: usize = 3;

impl Document<'_> {
    /// Runs the cases that no spec speaks of, and gives what the user should know of the run.
    pub(super) fn record(
        &self,
        suite: &mut Suite,
        cases: &mut [Case],
        options: &Options,
    ) -> Result<Vec<Note>, Error> {
        let is_modelled = |it: &Case| {
            matches!(
                it.expected,
                Expected::Returns(_, Origin::CurrentBehaviour)
                    | Expected::Raises(_, Origin::CurrentBehaviour)
            )
        };
        let is_open = |it: &Case| {
            matches!(it.expected, Expected::Todo(Todo::NotModelled(_) | Todo::Fails(_)))
        };
        let chosen =
            suite.cases.iter().positions(|it| is_open(it) || is_modelled(it)).collect_vec();
        if chosen.is_empty() {
            return Ok(Vec::new());
        }
        let to_run = Suite {
            cases: chosen.iter().map(|at| suite.cases[*at].clone()).collect(),
            ..suite.clone()
        };
        let observed = match observe(
            &self.sources,
            &to_run,
            Rules { allows_effects: options.allow_effects, max_lost: usize::MAX },
        ) {
            Ok(observed) => observed,
            Err(why) if to_run.cases.iter().any(is_open) || self.sources.host.cancelled() => {
                return Err(Error(why));
            }
            Err(why) => {
                return Ok(vec![Note::Warning(format!(
                    "The results were worked out, not recorded: {why}"
                ))]);
            }
        };
        for (at, outcome) in std::iter::zip(chosen, &observed.outcomes) {
            if overrules(outcome, &suite.cases[at].expected) {
                suite.cases[at].expected = outcome.expected();
                cases[at].expected = outcome.expected();
            }
        }
        Ok(notes(&to_run, &observed.outcomes)
            .into_iter()
            .chain(observed.warning)
            .map(Note::Warning)
            .collect())
    }
}

/// What was worked out stays unless the run contradicts it, as it knows more names and types.
fn overrules(outcome: &Outcome, expected: &Expected) -> bool {
    match (outcome, expected) {
        (_, Expected::Todo(_)) => true,
        (Outcome::Returns(real), Expected::Returns(value, _)) => {
            real.is_known() && !alike(real, value)
        }
        (Outcome::Raises(_), Expected::Raises(..)) => false,
        (Outcome::Unwritable(_) | Outcome::Withheld(_) | Outcome::Uncallable, _) => false,
        _ => true,
    }
}

fn notes(suite: &Suite, outcomes: &[Outcome]) -> Vec<String> {
    let remark = |outcome: &Outcome| match outcome {
        Outcome::Withheld(reason) => Some(format!("It was {reason}")),
        Outcome::Unsteady => Some("The result differs from run to run".into()),
        _ => outcome.fault().map(|fault| format!("Likely a fault: {fault}")),
    };
    let remarks = outcomes.iter().map(remark).collect_vec();
    let note = |remark: &String| {
        let cases =
            std::iter::zip(&suite.cases, &remarks).filter(|it| it.1.as_ref() == Some(remark));
        let calls = cases.map(|(case, _)| call_in_words(&suite.function, &case.inputs));
        match remark.starts_with("It was not run") {
            true => format!("{remark}, and its unknown results are to-dos"),
            false => format!("{remark}, for {}", listed(calls.take(MAX_NAMED))),
        }
    };
    remarks.iter().flatten().unique().map(note).collect()
}

pub(super) fn call_in_words(function: &Program, inputs: &[Value]) -> String {
    format!("{}({})", function.short_name(), inputs.iter().map(shown).join(", "))
}
