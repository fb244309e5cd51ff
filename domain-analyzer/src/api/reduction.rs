//! Makes a suite smaller without losing an obligation: a generated one, or the user's own.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;

use super::bindings::Pair;
use super::document::no_such;
use super::listed_tests::ListedTest;
use super::{Coverage, Document, Error, Generated};
use crate::criteria::{Function, Goals, Mark, criterion};
use crate::model::*;
use crate::program::Ending;
use crate::study::{Study, counted, listed};
use crate::suite::has_given;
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

/// A case to judge.
struct Trial {
    /// Of the subject.
    inputs: Vec<Value>,
    /// Of its function, if it has one.
    arguments: Vec<Value>,
    /// It is skipped, so it stays and meets nothing.
    is_todo: bool,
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
        let function = pair.function().and_then(Study::program).ok_or_else(unbound)?;
        self.sources.host.progress(&format!("Weighing the tests of {}", function.name));
        let tests = self.calls_of(function).into_iter().filter(ExistingCase::is_run).collect_vec();
        let call = |test: &ExistingCase| Trial {
            inputs: pair.inputs(&test.inputs),
            arguments: test.inputs.clone(),
            is_todo: false,
        };
        let Judged { parts, obligations, mutants } =
            judge(&pair, &tests.iter().map(call).collect_vec(), kept)?;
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
        let (pair, _) = self.pair(self.study(subject)?.composed());
        if let Some(why) = why_not_reduced(&pair, kept) {
            generated.notes.push(Note::Remark(format!("It is not reduced, since {why}")));
            return Ok(());
        }
        let call = |(at, case): (usize, &Case)| {
            let needs_set_up = generated.set_ups.get(at).is_some_and(Option::is_some);
            let is_skipped = needs_set_up || matches!(case.expected, Expected::Todo(_));
            Trial {
                inputs: case.inputs.clone(),
                arguments: pair.arguments(&case.inputs),
                is_todo: is_skipped && pair.function().is_some(),
            }
        };
        let parts =
            judge(&pair, &generated.cases.iter().enumerate().map(call).collect_vec(), kept)?.parts;
        drop_redundant(&mut generated.cases, &parts);
        drop_redundant(&mut generated.set_ups, &parts);
        generated.suite.iter_mut().for_each(|it| drop_redundant(&mut it.cases, &parts));
        Ok(())
    }
}

fn why_not_reduced(pair: &Pair, kept: &[String]) -> Option<String> {
    if pair.own.subject.machine.is_some() || pair.own.subject.model.is_some() {
        return Some("its cases are made together, as few as can be found".into());
    }
    let lacks_code = pair.function().is_none() && kept.iter().all(|it| criterion(it).is_some());
    lacks_code
        .then(|| format!("it is bound to no function, whose code {} would be about", listed(kept)))
}

fn drop_redundant<T>(each_case: &mut Vec<T>, parts: &[Part]) {
    let mut parts = parts.iter();
    each_case.retain(|_| parts.next() != Some(&Part::Redundant));
}

/// Criteria are judged on the function, and the other techniques on the subject itself.
fn judge(pair: &Pair, calls: &[Trial], kept: &[String]) -> Result<Judged, Error> {
    if let Some(name) = kept.iter().find(|it| !Coverage::names().contains(&it.as_str())) {
        let known = Coverage::names().into_iter();
        return Err(Error(format!("among the techniques {}", no_such(name, known))));
    }
    let goals = |names: &[&str]| {
        let mut function = Function::of(pair.function()?)?;
        function.tested = calls.iter().map(|it| it.arguments.clone()).collect();
        Some(function.goals(&names.iter().filter_map(|it| criterion(it)).collect_vec()))
    };
    let names = kept.iter().map(String::as_str).collect_vec();
    let merits = goals(&MERITS);
    let weigh = |call: &Trial| match &merits {
        _ if call.is_todo => Candidate { is_kept_anyway: true, ..Candidate::default() },
        Some(merits) => candidate(merits, &call.arguments),
        None => Candidate { cost: 1, ..Candidate::default() },
    };
    let candidates = calls.iter().map(weigh).collect_vec();
    let demands = Demands::of(&pair.own, goals(&names), &names);
    let mut needs = demands.needs(calls, &candidates);
    let obligations = needs.iter().filter(|it| !it.is_empty()).count();
    // Some test must stay, even of a function that decides nothing.
    needs.push(candidates.iter().positions(|it| !it.is_kept_anyway).map(|at| vec![at]).collect());

    let parts = reduce(&candidates, &needs);
    let killed = |by: fn(&Part) -> bool| {
        let counted = std::iter::zip(&candidates, &parts).filter(|it| by(it.1));
        counted.flat_map(|it| &it.0.kills).unique().count()
    };
    let mutants = (killed(|it| *it != Part::Redundant), killed(|_| true));
    Ok(Judged { obligations, mutants, parts })
}

/// What the kept techniques ask for.
struct Demands<'a> {
    study: &'a Study<'a>,
    goals: Option<Goals<'a>>,
    obligations: Vec<Obligation>,
}

/// All that the demands see of a case.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Profile {
    goals: Vec<usize>,
    /// For each obligation.
    meets: Vec<bool>,
    /// For each that is a pair, how the conditions of its decision come out.
    truths: Vec<Option<Vec<Option<bool>>>>,
}

impl<'a> Demands<'a> {
    fn of(study: &'a Study<'a>, goals: Option<Goals<'a>>, names: &[&str]) -> Self {
        let techniques =
            TECHNIQUES.iter().filter(|it| names.contains(&it.name) && criterion(it.name).is_none());
        let obligations = techniques.flat_map(|it| (it.obligations)(study)).collect();
        Self { study, goals, obligations }
    }

    fn profile(&self, call: &Trial) -> Profile {
        let seen = self.goals.iter().map(|it| it.observe_all(&call.arguments));
        let values = self.study.solver.as_in_a_test(&call.inputs);
        let meets =
            |it: &Obligation| it.met_by.holds(&values) == Some(true) || has_given(it, &call.inputs);
        let pairs = self.obligations.iter().flat_map(|it| &it.pair);
        Profile {
            goals: seen.flat_map(|it| [it.met, it.likely].concat()).collect(),
            meets: self.obligations.iter().map(meets).collect(),
            truths: pairs.map(|it| it.predicate.truths(&values)).collect(),
        }
    }

    fn needs(&self, calls: &[Trial], candidates: &[Candidate]) -> Vec<Need> {
        // A case that cannot be followed takes the place of no other.
        let judged = candidates.iter().positions(|it| !it.is_kept_anyway);
        let mut judged = judged.map(|at| (at, self.profile(&calls[at]))).collect_vec();
        // Of cases that are alike, a second shows that the first is not essential. More would only
        // multiply the pairs.
        let mut counts = foldhash::HashMap::<_, usize>::default();
        judged.retain(|(at, profile)| {
            *counts
                .entry((&candidates[*at], profile.clone()))
                .and_modify(|it| *it += 1)
                .or_insert(1)
                <= 2
        });

        let mut needs = vec![Need::new(); self.goals.as_ref().map_or(0, |it| it.list.len())];
        for (at, profile) in &judged {
            profile.goals.iter().for_each(|goal| needs[*goal].push(vec![*at]));
        }
        let values = judged
            .iter()
            .map(|it| self.study.solver.as_in_a_test(&calls[it.0].inputs))
            .collect_vec();
        let mut paired = foldhash::HashSet::default();
        for (number, obligation) in self.obligations.iter().enumerate() {
            let pairs = obligation.pair.as_ref().map(|it| (it, it.pairs(&values)));
            match pairs.filter(|it| !it.1.is_empty()) {
                // Both halves of a pair are one obligation.
                Some((it, _)) if !paired.insert((Arc::as_ptr(&it.predicate), it.condition)) => {}
                Some((_, pairs)) => {
                    needs.push(pairs.iter().map(|&(a, b)| vec![judged[a].0, judged[b].0]).collect())
                }
                None => {
                    let singles = judged.iter().filter(|it| it.1.meets[number]);
                    needs.push(singles.map(|it| vec![it.0]).collect());
                }
            }
        }
        needs
    }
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
