//! Keeps few of the inputs that a search found, and makes them plainer.

use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::HashSet;
use itertools::Itertools;

use super::{Search, Trial};
use crate::criteria::Observation;
use crate::model::Value;

/// Plainer inputs that are tried in the place of one, at a time.
const MAX_PLAINER: usize = 40;

/// An input, and the goals that it is there for.
pub struct Find {
    pub arguments: Vec<Value>,
    pub goals: Vec<usize>,
    /// It surely meets them, and the function ends in a way that a test may assert.
    pub is_sure: bool,
    /// Its result is known without running the function.
    pub is_exact: bool,
}

impl Find {
    /// Whether it makes a case with an expected value.
    pub fn is_settled(&self, will_run: bool) -> bool {
        self.is_sure && (self.is_exact || will_run)
    }
}

fn all_met(seen: &Observation) -> impl Iterator<Item = usize> {
    seen.met.iter().chain(&seen.likely).copied()
}

impl Search<'_> {
    /// A find for each of the `given` inputs, and then few more that meet what those leave open.
    /// Those are made plainer in up to `rounds` steps.
    pub fn choose(&self, given: &[Vec<Value>], rounds: usize) -> Vec<Find> {
        let reached = self.archive.champions().map(|(at, _)| at).collect_vec();
        let champions = self.archive.champions().map(|(_, it)| it).unique_by(|it| Rc::as_ptr(it));
        let candidates = champions
            .sorted_by_key(|it| it.cost)
            .map(|it| &it.arguments)
            .filter(|it| !given.contains(it));
        let trial =
            |arguments: &Vec<Value>| Trial { arguments: arguments.clone(), goals: reached.clone() };
        let trials = given.iter().chain(candidates).map(trial).collect_vec();
        let seen = self.bench.observe(&trials, false);
        let ends_well = |at: usize| seen[at].ends_well(self.goals.function.program);

        let chosen = few_that_meet(&reached, &seen, given.len(), ends_well);
        let mut claimed = HashSet::default();
        let find = |at: usize| {
            let goals = all_met(&seen[at]).filter(|it| {
                if ends_well(at) { claimed.insert(*it) } else { !claimed.contains(it) }
            });
            let goals = goals.sorted().collect_vec();
            Find {
                arguments: trials[at].arguments.clone(),
                is_sure: ends_well(at) && !goals.iter().any(|it| seen[at].likely.contains(it)),
                is_exact: seen[at].trace.is_exact(),
                goals,
            }
        };
        let mut finds = chosen.into_iter().map(find).collect_vec();
        if let Some(new) = finds.get_mut(given.len()..) {
            self.polish(new, rounds);
        }
        finds
    }

    /// Puts plainer inputs in the place of the finds, as long as they meet the same goals.
    fn polish(&self, finds: &mut [Find], rounds: usize) {
        let mut rough = finds.iter().positions(|it| it.is_sure).collect_vec();
        for _ in 0..rounds {
            let trials = rough.iter().flat_map(|&at| {
                let plainer = self
                    .variation
                    .plainer(&finds[at].arguments)
                    .into_iter()
                    .filter(|it| (self.admits)(it));
                let goals = &finds[at].goals;
                plainer
                    .take(MAX_PLAINER)
                    .map(move |arguments| (at, Trial { arguments, goals: goals.clone() }))
            });
            let (owners, trials): (Vec<_>, Vec<_>) = trials.unzip();
            rough.clear();
            if trials.is_empty() {
                return;
            }
            let seen = self.bench.observe(&trials, false);
            for ((at, trial), seen) in owners.into_iter().zip(trials).zip(seen) {
                let is_as_good = seen.met.len() == trial.goals.len()
                    && seen.ends_well(self.goals.function.program)
                    && seen.trace.is_exact() >= finds[at].is_exact;
                if is_as_good
                    && !rough.contains(&at)
                    && finds.iter().all(|it| it.arguments != trial.arguments)
                {
                    finds[at].arguments = trial.arguments;
                    rough.push(at);
                }
            }
        }
    }
}

/// The first `given` of the runs, and then greedily those that meet the most of what is left.
fn few_that_meet(
    goals: &[usize],
    seen: &[Observation],
    given: usize,
    ends_well: impl Fn(usize) -> bool,
) -> Vec<usize> {
    let mut open: HashSet<usize> = goals.iter().copied().collect();
    let mut chosen = (0..given.min(seen.len())).collect_vec();
    for at in chosen.iter().filter(|at| ends_well(**at)) {
        all_met(&seen[*at]).for_each(|goal| _ = open.remove(&goal));
    }
    let rank = |at: usize, open: &HashSet<usize>| {
        let gain = all_met(&seen[at]).filter(|it| open.contains(it)).count();
        (gain > 0).then(|| (ends_well(at), seen[at].trace.is_exact(), gain, Reverse(at)))
    };
    while let Some((.., Reverse(best))) = (0..seen.len()).filter_map(|at| rank(at, &open)).max() {
        all_met(&seen[best]).for_each(|goal| _ = open.remove(&goal));
        chosen.extend((!chosen.contains(&best)).then_some(best));
    }
    // An early choice may have been made needless by the later ones.
    for at in chosen.clone().into_iter().filter(|at| *at >= given).rev() {
        let others = chosen.iter().filter(|it| **it != at && ends_well(**it));
        let rest: HashSet<usize> = others.flat_map(|it| all_met(&seen[*it])).collect();
        if all_met(&seen[at]).all(|goal| rest.contains(&goal)) {
            chosen.retain(|it| *it != at);
        }
    }
    chosen
}
