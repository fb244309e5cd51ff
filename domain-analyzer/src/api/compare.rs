//! Compares functions and specs back to back.

use std::fmt;

use itertools::Itertools;

use super::{Document, Error, Options};
use crate::languages::running::Outcome;
use crate::model::*;
use crate::study::{counted, shown};
pub use crate::suite::contest::Blame;
use crate::suite::contest::{Contest, Party, Round};

#[derive(Debug)]
pub struct Comparison {
    /// The inputs for which every function's outcome is known and could be compared, and the others.
    pub tried: usize,
    pub undecided: usize,
    /// The simplest first, and one for each way in which the sides are divided.
    pub differences: Vec<Difference>,
    /// Why inputs are undecided.
    pub advice: Option<String>,
    /// They return nothing, so what they are for is not compared.
    pub are_procedures: bool,
}

#[derive(Debug)]
pub struct Difference {
    pub inputs: Vec<(Name, Value)>,
    pub answers: Vec<Answer>,
}

/// What one function or spec gives.
#[derive(Debug)]
pub struct Answer {
    pub name: String,
    pub outcome: Outcome,
    pub blame: Option<Blame>,
}

/// A subject of a document, and what to call it.
pub type Entrant<'a> = (&'a Document<'a>, usize, String);

/// A subject that stands alone is compared with its spec, or with its function.
pub fn compare(entrants: &[Entrant], options: &Options) -> Result<Comparison, Error> {
    let mut parties: Vec<Party> = entrants
        .iter()
        .map(|(document, subject, name)| document.party(*subject, name, options))
        .try_collect()?;
    if let [(document, subject, name)] = entrants {
        let (pair, problem) = document.pair(document.study(*subject)?);
        let alone = || {
            format!(
                "{name} has no spec and no function to go with it; name another to compare it with"
            )
        };
        let (study, _) = pair.other.ok_or_else(|| Error(problem.unwrap_or_else(alone)))?;
        let kind = if study.flow.is_some() { "" } else { "the spec " };
        let name = format!("{kind}{}", study.subject.name);
        parties.push(Party { name, study, sources: &document.sources, seeds: Vec::new() });
    }
    let contest = Contest::new(&parties, options.run, options.allow_effects).map_err(Error)?;
    Comparison::of(&contest, Vec::new(), options, |round| contest.blames(round))
}

impl Document<'_> {
    pub(super) fn party(
        &self,
        subject: usize,
        name: &str,
        options: &Options,
    ) -> Result<Party<'_>, Error> {
        self.sources.host.progress(&format!("Finding inputs for {name}"));
        let own = self.generate(subject, &Options { seed: options.seed, ..Options::default() })?;
        let seeds = own.cases.into_iter().map(|case| case.inputs).collect();
        Ok(Party { name: name.into(), study: self.study(subject)?, sources: &self.sources, seeds })
    }
}

impl Comparison {
    /// Differences of the same `kind` are listed once.
    pub(super) fn of<K: Eq + std::hash::Hash>(
        contest: &Contest,
        given: Vec<Vec<Value>>,
        options: &Options,
        kind: impl Fn(&Round) -> K,
    ) -> Result<Self, Error> {
        contest.parties[0].sources.host.progress("Comparing");
        let rounds =
            contest.play(given.into_iter().chain(contest.suspects(options.seed))).map_err(Error)?;
        let tried = rounds.iter().filter(|it| contest.is_decided(it)).count();
        let differences = contest.differences(&rounds, kind).map_err(Error)?;
        let advice = match rounds.iter().any(|it| contest.awaits_function(it)) {
            true => (!options.run).then_some("that takes running the code"),
            false => Some("the spec states no outcome for them"),
        };
        Ok(Self {
            tried,
            undecided: rounds.len() - tried,
            differences: differences.iter().map(|it| Difference::of(contest, it)).collect(),
            advice: rounds.iter().find_map(|it| it.withheld.clone()).or(advice.map(String::from)),
            are_procedures: contest.parties.iter().all(|it| it.study.is_procedure()),
        })
    }

    /// That not all is known, if so.
    pub fn reservation(&self) -> Option<String> {
        let advice = self.advice.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
        let undecided = (self.undecided > 0)
            .then(|| format!("{} could not be compared{advice}", counted(self.undecided, "input")));
        let effects = self
            .are_procedures
            .then(|| "Nothing is returned, and what a call changes is not compared".into());
        undecided.into_iter().chain(effects).reduce(|first, second| format!("{first}\n{second}"))
    }
}

impl Difference {
    fn of(contest: &Contest, round: &Round) -> Self {
        let names = contest.shared.subject.inputs.iter().map(|it| it.name.clone());
        let answers = itertools::izip!(contest.parties, &round.outcomes, contest.blames(round));
        let answer = |(party, outcome, blame): (&Party, &Option<Outcome>, _)| {
            Some(Answer { name: party.name.clone(), outcome: outcome.clone()?, blame })
        };
        Self {
            inputs: names.zip(round.inputs.clone()).collect(),
            answers: answers.filter_map(answer).collect(),
        }
    }

    /// "age = 65, member = false"
    pub fn example(&self) -> String {
        let known = self.inputs.iter().filter(|it| it.1 != Value::Unknown);
        let example = known.map(|(name, it)| format!("{name} = {}", shown(it))).join(", ");
        if example.is_empty() { "any input".into() } else { example }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.differences.is_empty() && self.tried > 0 {
            writeln!(f, "No difference on {}", counted(self.tried, "input"))?;
        }
        for difference in &self.differences {
            writeln!(f, "For {}:", difference.example())?;
            for Answer { name, outcome, blame } in &difference.answers {
                let remark = match blame {
                    None | Some(Blame::Differs) => String::new(),
                    Some(Blame::Outvoted) => ", and is outvoted".into(),
                    Some(Blame::AgainstSpec) => ", against the spec".into(),
                    Some(Blame::Rejected(test)) => format!(", which fails `ensure {test}`"),
                };
                writeln!(f, "  {name} {outcome}{remark}")?;
            }
        }
        self.reservation().iter().try_for_each(|it| writeln!(f, "{it}"))
    }
}
