//! Compares a function with what it was at some revision.

use std::fmt;

use itertools::Itertools;

use super::listed_tests::ListedTest;
use super::{Comparison, Document, Error, Options};
use crate::model::*;
use crate::study::{counted, shown};
use crate::suite::contest::{Contest, Round};
use crate::suite::footsteps::Footsteps;

#[derive(Debug)]
pub struct Regression {
    pub subject: String,
    /// Each difference has the earlier answer, and then the present one.
    pub comparison: Comparison,
    /// The comparison does not show these, since it passes every argument.
    pub defaults: Vec<NewDefault>,
    pub tests: Vec<(ListedTest, Reach)>,
}

/// A parameter whose default has changed.
#[derive(Debug)]
pub struct NewDefault {
    position: usize,
    pub name: Name,
    pub before: Value,
    pub now: Value,
}

/// How far a test is touched by a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    ChangesResult,
    Reaches,
    /// An argument cannot be read, or the way depends on what is not modelled.
    MayReach,
}

impl Document<'_> {
    /// `None` for a spec, and for a function that is new or has not changed in what it does.
    pub fn regression(
        &self,
        subject: usize,
        earlier: &Document,
        options: &Options,
    ) -> Result<Option<Regression>, Error> {
        let Some(before) = self.counterpart(subject, earlier) else { return Ok(None) };
        let Some((old, new)) = earlier.lowered(before).zip(self.lowered(subject)) else {
            return Ok(None);
        };
        let steps = [Footsteps::of(&old, &earlier.sources), Footsteps::of(&new, &self.sources)];
        if steps[0].whole() == steps[1].whole() {
            return Ok(None);
        }
        let parties =
            [earlier.party(before, "before", options)?, self.party(subject, "now", options)?];
        let contest = Contest::new(&parties, options.run, options.allow_effects).map_err(Error)?;
        let tests = self.calls_of(&new).into_iter().filter(|it| !it.skipped).collect_vec();
        let shared = |test: &ExistingCase| contest.links[1].inputs(&test.inputs);
        let is_whole = |inputs: &Vec<Value>| inputs.iter().all(Value::is_known);
        let tested = tests.iter().map(shared).filter(is_whole).collect_vec();
        let rounds = contest.play(tested.clone()).map_err(Error)?;
        let defaults = new_defaults(&old, &new);
        let reach = |test: &ExistingCase| {
            let inputs = shared(test);
            let (before, is_sure) = steps[0].along(&contest.links[0].arguments(&inputs));
            let (now, is_also_sure) = steps[1].along(&test.inputs);
            let parts = std::iter::zip(&before, &now).any(|(a, b)| a != b);
            let differs =
                |it: &Round| it.inputs == inputs && contest.blames(it).iter().any(Option::is_some);
            match is_sure && is_also_sure {
                _ if !test.is_sure => Some(Reach::MayReach),
                _ if rounds.iter().any(differs) => Some(Reach::ChangesResult),
                true if before != now => Some(Reach::Reaches),
                // It cannot be told whether the argument is written or left out.
                true => defaults
                    .iter()
                    .any(|it| test.inputs[it.position] == it.now)
                    .then_some(Reach::MayReach),
                false => Some(if parts { Reach::Reaches } else { Reach::MayReach }),
            }
        };
        let reaching = tests.iter().filter_map(|it| Some((self.listed(&new, it), reach(it)?)));
        let exits = |round: &Round| {
            let ways = std::iter::zip(&parties, &contest.links).map(|(party, link)| {
                let values = party.study.solver.as_in_a_test(&link.arguments(&round.inputs));
                party
                    .study
                    .flow
                    .iter()
                    .flat_map(|it| &it.exits)
                    .position(|it| it.reach.holds(&values) == Some(true))
            });
            ways.collect_vec()
        };
        Ok(Some(Regression {
            subject: new.name.clone(),
            tests: reaching.sorted_by_key(|it| it.1).collect(),
            comparison: Comparison::of(&contest, tested, options, exits)?,
            defaults,
        }))
    }

    /// The subject of the same name, and of the same rank among its overloads.
    fn counterpart(&self, subject: usize, other: &Document) -> Option<usize> {
        let headings = self.headings();
        let name = headings.get(subject)?.name;
        let rank = headings[..subject].iter().filter(|it| it.name == name).count();
        other.headings().iter().positions(|it| it.name == name).nth(rank)
    }

    /// Every subject, also those that test nothing.
    pub fn all_subjects(&self) -> Vec<usize> {
        (0..self.headings().len()).collect()
    }

    pub(super) fn lowered(&self, subject: usize) -> Option<std::sync::Arc<Program>> {
        let super::document::Content::Code(file) = &self.content else { return None };
        file.lower(&self.sources, file.functions().get(subject)?)
    }
}

fn new_defaults(old: &Program, new: &Program) -> Vec<NewDefault> {
    let changed = new.params.iter().enumerate().filter_map(|(position, param)| {
        let before = old.params.iter().find(|it| it.name == param.name)?.default.clone()?;
        let now = param.default.clone().filter(|it| *it != before)?;
        Some(NewDefault { position, name: param.name.clone(), before, now })
    });
    changed.collect()
}

impl fmt::Display for Regression {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { subject, comparison, defaults, tests } = self;
        match comparison.differences.is_empty() {
            true if comparison.tried == 0 => writeln!(f, "{subject} has changed")?,
            true => writeln!(
                f,
                "{subject} has changed, with the same result on {}",
                counted(comparison.tried, "input")
            )?,
            false => writeln!(f, "{subject} gives other results:")?,
        }
        for difference in &comparison.differences {
            let answers =
                difference.answers.iter().map(|it| format!("{} it {}", it.name, it.outcome));
            writeln!(f, "  for {}: {}", difference.example(), answers.format(", "))?;
        }
        for NewDefault { name, before, now, .. } in defaults {
            writeln!(f, "The default of {name} was {}, and is now {}", shown(before), shown(now))?;
        }
        comparison.reservation().iter().try_for_each(|it| writeln!(f, "{it}"))?;
        writeln!(
            f,
            "{}",
            if tests.is_empty() {
                "No test reaches the change"
            } else {
                "Tests that reach the change:"
            }
        )?;
        tests.iter().try_for_each(|(test, reach)| match reach {
            Reach::ChangesResult => writeln!(f, "  {test} gets another result"),
            Reach::Reaches => writeln!(f, "  {test}"),
            Reach::MayReach => writeln!(f, "  {test} may reach it"),
        })
    }
}
