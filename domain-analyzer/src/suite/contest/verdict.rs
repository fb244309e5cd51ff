//! Who is wrong in a round: the spec says so if it can, and else the majority.

use itertools::Itertools;

use super::{Contest, Round};
use crate::languages::running::{Outcome, alike};
use crate::study::convert;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Blame {
    /// It is one of several sides, and none has the majority.
    Differs,
    Outvoted,
    AgainstSpec,
    /// By the acceptance test of this text.
    Rejected(String),
}

impl Contest<'_> {
    /// One for each party.
    pub fn blames(&self, round: &Round) -> Vec<Option<Blame>> {
        let known =
            round.outcomes.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)));
        let known = known.collect_vec();
        let is_spec = |at: usize| self.parties[at].study.flow.is_none();
        let specs = (0..self.parties.len()).filter(|at| is_spec(*at)).collect_vec();
        let sides =
            known.iter().map(|one| known.iter().filter(|it| self.agree(*one, **it)).count());
        let majority = sides.max().filter(|most| 2 * most > known.len());
        let blame = |at: usize| {
            let own = (at, round.outcomes[at].as_ref()?);
            if let Some(stated) = known.iter().find(|it| is_spec(it.0)) {
                let against = (!self.agree(*stated, own)).then_some(Blame::AgainstSpec);
                return against
                    .or_else(|| self.rejection(&specs, round, own.1).filter(|_| !is_spec(at)));
            }
            if self.has_judge() {
                return self.rejection(&specs, round, own.1);
            }
            let side = known.iter().filter(|it| self.agree(own, **it)).count();
            majority.map_or(Some(Blame::Differs), |most| (side < most).then_some(Blame::Outvoted))
        };
        (0..self.parties.len()).map(blame).collect()
    }

    /// Whether enough is known of a round for it to count as a test.
    pub fn is_decided(&self, round: &Round) -> bool {
        let opinions = round.outcomes.iter().flatten().count() + usize::from(self.has_judge());
        opinions > 1 && !self.awaits_function(round)
    }

    /// Whether the outcome of some function is not known.
    pub fn awaits_function(&self, round: &Round) -> bool {
        let mut parties = std::iter::zip(self.parties, &round.outcomes);
        parties.any(|(party, outcome)| outcome.is_none() && party.study.flow.is_some())
    }

    fn has_judge(&self) -> bool {
        self.parties.iter().any(|it| !it.study.subject.acceptance.is_empty())
    }

    fn rejection(&self, specs: &[usize], round: &Round, outcome: &Outcome) -> Option<Blame> {
        let test = specs.iter().find_map(|at| {
            let (spec, inputs) =
                (&self.parties[*at].study, self.links[*at].arguments(&round.inputs));
            match outcome {
                Outcome::Returns(result) => spec.rejection(&inputs, result),
                _ if round.outcomes[*at].is_some() => None,
                _ => spec
                    .subject
                    .acceptance
                    .first()
                    .filter(|_| outcome.fault().is_some() && spec.is_valid(&inputs)),
            }
        });
        test.map(|it| Blame::Rejected(it.text.clone()))
    }

    fn agree(&self, (one, a): (usize, &Outcome), (other, b): (usize, &Outcome)) -> bool {
        let dialect =
            |at: usize| self.parties[at].study.program().map(|it| std::ptr::from_ref(it.dialect));
        let (is_one_language, has_spec) =
            (dialect(one) == dialect(other), dialect(one).and(dialect(other)).is_none());
        let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
        match (a, b) {
            (Outcome::Returns(a), Outcome::Returns(b)) => {
                alike(a, b)
                    || has_spec
                        && (alike(&convert(a, &b.ty()), b) || alike(a, &convert(b, &a.ty())))
            }
            (Outcome::Returns(_), _) | (_, Outcome::Returns(_)) => false,
            (Outcome::Lost, _) | (_, Outcome::Lost) => a == b,
            // Each language has its own errors.
            _ if !is_one_language => true,
            (Outcome::Raises(a), Outcome::Raises(b)) => {
                last(a) == last(b) || is_vague(a) || is_vague(b)
            }
            (Outcome::Raises(name), Outcome::Fails(how))
            | (Outcome::Fails(how), Outcome::Raises(name)) => how.contains(&last(name)),
            _ => true,
        }
    }
}

/// An error whose name is not known.
fn is_vague(error: &str) -> bool {
    ["", "error", "Err"].contains(&error)
}
