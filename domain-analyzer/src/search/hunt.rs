//! The whole way from goals to inputs: the solver, then evolution, then the real function.

use itertools::Itertools;

use super::{Effort, Find, Real, Search};
use crate::criteria::{Goals, Mark};
use crate::files::Sources;
use crate::model::Value;

/// Goals that are handed to the solver. Each may cost a look at the whole function.
const MAX_SOLVED: usize = 600;
const MAX_SOLVED_MUTANTS: usize = 60;
/// Steps in which an input is made plainer.
const POLISH: usize = 12;

pub struct Hunt<'a> {
    pub goals: &'a Goals<'a>,
    pub sources: &'a Sources<'a>,
    pub seed: u64,
    /// Whether an input may be a case at all.
    pub admits: &'a dyn Fn(&[Value]) -> bool,
    /// It may take longer than an editor's user would wait.
    pub is_thorough: bool,
    /// The user's code may be run.
    pub runs: bool,
}

impl Hunt<'_> {
    /// A find for each `given` input, then new ones. The `seeds` are only tried.
    pub fn finds(&self, given: &[Vec<Value>], seeds: Vec<Vec<Value>>) -> Vec<Find> {
        let (goals, is_cancelled) = (self.goals, || self.sources.host.cancelled());
        let is_mutant = |at: &usize| matches!(goals.list[*at].mark, Mark::Kills(_));
        let proposals = |open: &[usize]| {
            open.iter().flat_map(|at| goals.function.proposals(&goals.list[*at])).collect_vec()
        };
        let mut search = Search::new(goals, goals, self.seed, self.admits);
        search.offer(given.iter().cloned());
        search.offer(seeds);
        if self.is_thorough {
            for goal in
                search.open().into_iter().filter(|at| !is_mutant(at)).take(MAX_SOLVED).collect_vec()
            {
                if search.is_open(goal) {
                    search.offer(proposals(&[goal]));
                }
            }
        }
        search.evolve(Effort::QUICK, &is_cancelled);
        if !self.is_thorough {
            return search.choose(given, POLISH);
        }
        let survivors = search.open().into_iter().filter(is_mutant).take(MAX_SOLVED_MUTANTS);
        let (equivalent, left): (Vec<_>, Vec<_>) =
            survivors.partition(|at| goals.function.obstacle(&goals.list[*at]).is_some());
        search.forgo(equivalent.iter().copied());
        search.offer(proposals(&left));
        let real = |search: &Search| {
            (self.runs && search.has_blind_spots())
                .then(|| Real::new(goals, self.sources))
                .flatten()
        };
        search.evolve(
            if real(&search).is_some() { Effort::BRIEF } else { Effort::THOROUGH },
            &is_cancelled,
        );
        let confirmed = real(&search).and_then(|bench| {
            let mut again = Search::new(goals, &bench, self.seed, self.admits);
            again.forgo(equivalent);
            let plainest = search.choose(given, POLISH).into_iter().map(|it| it.arguments);
            again.offer(plainest.chain(search.elite())).then_some(())?;
            again.evolve(Effort::REAL, &is_cancelled);
            Some(again.choose(given, 1)).filter(|it| it.len() >= given.len().max(1))
        });
        confirmed.unwrap_or_else(|| search.choose(given, POLISH))
    }
}
