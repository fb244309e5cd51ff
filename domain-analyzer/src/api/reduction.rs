//! Makes a suite smaller without losing an obligation: a generated one, or the user's own.

use std::fmt;

use foldhash::HashSet;
use itertools::Itertools;

use super::document::no_such;
use super::listed_tests::ListedTest;
use super::{Document, Error, Generated};
use crate::criteria::{CRITERIA, Function, Goals, Mark, criterion};
use crate::model::*;
use crate::program::Ending;
use crate::study::{Study, counted, listed};
pub use crate::suite::reduce::Part;
use crate::suite::reduce::{Candidate, Need, reduce};
use crate::techniques::TECHNIQUES;

/// What is kept unless the user says otherwise. With less, the tests of an edge would be redundant.
pub const USUALLY_KEPT: [&str; 3] = ["branch", "boundary", "mutation"];
/// What decides between suites that cost the same.
const MERITS: [&str; 4] = ["mutation", "condition", "loops", "all-uses"];
/// A case costs one, and one more for each time that it takes so many steps.
const STEPS_FOR_A_CASE: usize = 2000;

#[derive(Debug)]
pub struct Reduction {
    pub subject: String,
    pub kept: Vec<String>,
    /// Those that the whole suite meets, and so the reduced one too.
    pub obligations: usize,
    /// Killed by the reduced suite, and by the whole one.
    pub mutants: (usize, usize),
    pub tests: Vec<(ListedTest, Part)>,
}

struct Judged {
    parts: Vec<Part>,
    obligations: usize,
    mutants: (usize, usize),
}

impl Document<'_> {
    /// Which of the user's cases are needed for the obligations of these techniques.
    pub fn reduction(&self, subject: usize, kept: &[String]) -> Result<Reduction, Error> {
        let (pair, problem) = self.pair(self.study(subject)?);
        let unbound = || {
            Error(problem.unwrap_or(format!("`{}` is bound to no function", pair.own.subject.name)))
        };
        let (study, function) =
            pair.function().and_then(|it| Some((it, it.program()?))).ok_or_else(unbound)?;
        self.sources.host.progress(&format!("Weighing the tests of {}", function.name));
        let tests = self
            .calls_of(function)
            .into_iter()
            .filter(|it| it.is_sure && !it.skipped)
            .collect_vec();
        let calls = tests.iter().map(|it| it.inputs.clone()).collect_vec();
        let Judged { parts, obligations, mutants } = judge(study, &calls, &[], kept)?;
        let tests = tests.iter().map(|it| self.listed(function, it)).zip(parts).collect();
        Ok(Reduction {
            subject: function.name.clone(),
            kept: kept.to_vec(),
            obligations,
            mutants,
            tests,
        })
    }

    /// Drops the cases that the obligations of these techniques can do without.
    pub fn reduce(
        &self,
        subject: usize,
        generated: &mut Generated,
        kept: &[String],
    ) -> Result<(), Error> {
        let calls = generated.cases.iter().map(|it| it.inputs.clone()).collect_vec();
        let study = self.study(subject)?;
        let is_open = |it: &Case| study.flow.is_some() && matches!(it.expected, Expected::Todo(_));
        let open = generated.cases.iter().positions(is_open).collect_vec();
        let parts = judge(&study, &calls, &open, kept)?.parts;
        for cases in
            generated.suite.iter_mut().map(|it| &mut it.cases).chain([&mut generated.cases])
        {
            let mut parts = parts.iter();
            cases.retain(|_| parts.next() != Some(&Part::Redundant));
        }
        Ok(())
    }
}

/// The names that [`Document::reduction`] takes.
pub fn keepable() -> Vec<&'static str> {
    CRITERIA.iter().map(|it| it.name).chain(TECHNIQUES.iter().map(|it| it.name)).unique().collect()
}

/// The `open` calls are to-dos: they stay, and meet nothing.
fn judge(
    study: &Study,
    calls: &[Vec<Value>],
    open: &[usize],
    kept: &[String],
) -> Result<Judged, Error> {
    if let Some(name) = kept.iter().find(|it| !keepable().contains(&it.as_str())) {
        return Err(Error(format!(
            "among the techniques {}",
            no_such(name, keepable().into_iter())
        )));
    }
    let goals = |names: &[&str]| {
        let criteria = names.iter().filter_map(|it| criterion(it)).collect_vec();
        let mut function = Function::of(study)?;
        function.tested = calls.to_vec();
        Some(function.goals(&criteria))
    };
    let names = kept.iter().map(String::as_str).collect_vec();
    let (required, merits) = (goals(&names), goals(&MERITS));
    let weigh = |(at, call): (usize, &Vec<Value>)| match &merits {
        _ if open.contains(&at) => Candidate { is_kept_anyway: true, ..Candidate::default() },
        Some(merits) => candidate(merits, call),
        None => Candidate { cost: 1, ..Candidate::default() },
    };
    let candidates = calls.iter().enumerate().map(weigh).collect_vec();
    // A case that cannot be followed takes the place of no other.
    let judged = candidates.iter().positions(|it| !it.is_kept_anyway).collect_vec();

    let mut needs: Vec<Need> = vec![Vec::new(); required.as_ref().map_or(0, |it| it.list.len())];
    for (goals, &at) in required.iter().cartesian_product(&judged) {
        let seen = goals.observe_all(&calls[at]);
        seen.met.iter().chain(&seen.likely).for_each(|goal| needs[*goal].push(vec![at]));
    }
    let is_wanted =
        |name: &str| names.contains(&name) && (required.is_none() || criterion(name).is_none());
    let values = judged.iter().map(|at| study.solver.as_in_a_test(&calls[*at])).collect_vec();
    let obligations =
        TECHNIQUES.iter().filter(|it| is_wanted(it.name)).flat_map(|it| (it.obligations)(study));
    let mut pairs_seen = HashSet::default();
    for obligation in obligations {
        let pairs = obligation
            .pair
            .as_ref()
            .map(|it| (it, it.pairs(&values)))
            .filter(|it| !it.1.is_empty());
        let singles = values.iter().positions(|it| obligation.met_by.holds(it) == Some(true));
        needs.push(match pairs {
            // Both halves of a pair are one obligation.
            Some((pair, _))
                if !pairs_seen
                    .insert((std::sync::Arc::as_ptr(&pair.predicate), pair.condition)) =>
            {
                continue;
            }
            Some((_, pairs)) => {
                pairs.into_iter().map(|(a, b)| vec![judged[a], judged[b]]).collect()
            }
            None => singles.map(|at| vec![judged[at]]).collect(),
        });
    }
    let obligations = needs.iter().filter(|it| !it.is_empty()).count();
    // Some test must stay, even of a function that decides nothing.
    needs.push(judged.iter().map(|at| vec![*at]).collect());

    let parts = reduce(&candidates, &needs);
    let killed = |by: fn(&Part) -> bool| {
        std::iter::zip(&candidates, &parts)
            .filter(|it| by(it.1))
            .flat_map(|it| &it.0.kills)
            .unique()
            .count()
    };
    Ok(Judged {
        obligations,
        mutants: (killed(|it| *it != Part::Redundant), killed(|_| true)),
        parts,
    })
}

fn candidate(merits: &Goals, call: &[Value]) -> Candidate {
    let seen = merits.observe_all(call);
    let is_followed = !seen.trace.has_guessed && !matches!(seen.trace.ending, Ending::Stuck(_));
    let (kills, covers) =
        seen.met.iter().partition(|at| matches!(merits.list[**at].mark, Mark::Kills(_)));
    let is_read =
        call.iter().skip(merits.function.program.has_receiver().into()).all(Value::is_known);
    Candidate {
        cost: 1 + seen.trace.steps / STEPS_FOR_A_CASE,
        kills,
        covers,
        is_kept_anyway: !is_followed || !is_read,
    }
}

impl fmt::Display for Reduction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { subject, kept, obligations, mutants: (killed, killable), tests } = self;
        if tests.is_empty() {
            return writeln!(f, "{subject} has no tests");
        }
        let of = |part: Part| tests.iter().filter(move |it| it.1 == part).map(|it| &it.0);
        let (redundant, unjudged) = (of(Part::Redundant).count(), of(Part::Unjudged).count());
        writeln!(
            f,
            "{subject}: {} of {} keep {} of {}, and kill {killed} of the {} that all kill",
            tests.len() - redundant,
            counted(tests.len(), "case"),
            counted(*obligations, "obligation"),
            listed(kept),
            counted(*killable, "mutant"),
        )?;
        if unjudged > 0 {
            writeln!(f, "Kept, since they cannot be followed: {}", counted(unjudged, "case"))?;
        }
        writeln!(f, "{}", if redundant == 0 { "None is redundant" } else { "Redundant:" })?;
        of(Part::Redundant).try_for_each(|test| writeln!(f, "  {test}"))
    }
}
