//! Finds inputs for goals by evolution, where exact reasoning cannot: it varies the inputs that
//! came closest to something new, by branch distance. It is seeded, and bounded by steps.

mod archive;
mod choose;
mod hunt;
mod numbers;
mod plainness;
mod pool;
mod real;
mod shift;
mod texts;
mod vary;

use foldhash::HashSet;
use itertools::Itertools;

use self::archive::Archive;
pub use self::choose::Find;
pub use self::hunt::Hunt;
pub use self::plainness::{replaced, shorter};
use self::real::Real;
pub use self::vary::Variation;
use crate::criteria::{Goals, Observation};
use crate::model::Value;

/// Steps for one run on an input that is only tried.
const TRIAL_STEPS: usize = 4000;

/// An input, and the goals to try it for.
pub struct Trial {
    pub arguments: Vec<Value>,
    pub goals: Vec<usize>,
}

/// What inputs are tried on: the interpreter, or the real function.
pub trait Bench {
    /// One for each trial, or fewer if it gave up. With `once`, a goal that one trial has met need
    /// not be tried by the later ones.
    fn observe(&self, trials: &[Trial], once: bool) -> Vec<Observation>;
}

impl Bench for Goals<'_> {
    fn observe(&self, trials: &[Trial], once: bool) -> Vec<Observation> {
        let mut is_met = vec![false; self.list.len()];
        let observe = |trial: &Trial| {
            let wanted = trial.goals.iter().copied().filter(|at| !is_met[*at]);
            let seen = Goals::observe(self, &trial.arguments, wanted, TRIAL_STEPS);
            if once && seen.ends_well(self.function.program) {
                seen.met.iter().for_each(|at| is_met[*at] = true);
            }
            seen
        };
        trials.iter().map(observe).collect()
    }
}

#[derive(Clone, Copy)]
pub struct Effort {
    pub steps: usize,
    /// Steps without a new goal after which it gives up.
    pub patience: usize,
    /// Inputs in one generation.
    pub brood: usize,
}

impl Effort {
    /// Unnoticed in an editor.
    pub const QUICK: Self = Self { steps: 60_000, patience: 30_000, brood: 16 };
    /// Before the real function takes over.
    pub const BRIEF: Self = Self { steps: 1_000_000, patience: 400_000, brood: 32 };
    pub const THOROUGH: Self = Self { steps: 4_000_000, patience: 1_200_000, brood: 32 };
    /// Each generation costs a process.
    pub const REAL: Self = Self { steps: 70_000, patience: 8_000, brood: 700 };
}

pub struct Search<'a> {
    goals: &'a Goals<'a>,
    bench: &'a dyn Bench,
    /// Whether an input may be a case at all.
    admits: &'a dyn Fn(&[Value]) -> bool,
    variation: Variation<'a>,
    archive: Archive,
    tried: HashSet<Vec<Value>>,
    steps: usize,
}

impl<'a> Search<'a> {
    pub fn new(
        goals: &'a Goals<'a>,
        bench: &'a dyn Bench,
        seed: u64,
        admits: &'a dyn Fn(&[Value]) -> bool,
    ) -> Self {
        let (variation, archive) =
            (Variation::new(goals.function.study, seed), Archive::new(goals.list.len()));
        Self { goals, bench, admits, variation, archive, tried: HashSet::default(), steps: 0 }
    }

    /// Leaves goals out of the search.
    pub fn forgo(&mut self, goals: impl IntoIterator<Item = usize>) {
        self.archive.forgo(goals);
    }

    /// The goals that no input was found for so far.
    pub fn open(&self) -> Vec<usize> {
        self.archive.open()
    }

    pub fn is_open(&self, goal: usize) -> bool {
        self.archive.is_open[goal]
    }

    /// Tries these inputs, the plainest first. False if the bench gave up.
    pub fn offer(&mut self, inputs: impl IntoIterator<Item = Vec<Value>>) -> bool {
        let new =
            inputs.into_iter().filter(|it| self.tried.insert(it.clone()) && (self.admits)(it));
        let costed = new.map(|it| (self.variation.cost(&it), it)).sorted_by_key(|it| it.0);
        let goals = self.archive.open();
        let (costs, trials): (Vec<_>, Vec<_>) = costed
            .map(|(cost, arguments)| (cost, Trial { arguments, goals: goals.clone() }))
            .unzip();
        let observations = self.bench.observe(&trials, true);
        let is_whole = observations.len() == trials.len();
        for ((trial, cost), seen) in trials.into_iter().zip(costs).zip(observations) {
            self.steps += seen.steps;
            let ends_well = seen.ends_well(self.goals.function.program);
            let is_welcome = ends_well && self.archive.welcomes(&seen);
            if self.variation.admit_kinds(&trial.arguments, is_welcome) {
                self.archive.add(trial.arguments, cost, ends_well, &seen);
            }
        }
        is_whole
    }

    /// Goes on until every goal is met or its effort is spent.
    pub fn evolve(&mut self, effort: Effort, is_cancelled: &dyn Fn() -> bool) {
        /// What it costs to make an input and to judge it.
        const OVERHEAD: usize = 25;
        let (mut open, mut last_gain) = (self.archive.open().len(), self.steps);
        let end = self.steps + effort.steps;
        while open > 0 && self.steps < end.min(last_gain + effort.patience) && !is_cancelled() {
            let mut brood = Vec::new();
            while brood.len() < effort.brood / 2
                && let Some((parent, gap)) = self.archive.next_closer()
            {
                let aimed = shift::shifted(parent, self.variation.inputs, gap);
                brood.extend(aimed.into_iter().filter(|it| !self.tried.contains(it)));
            }
            brood.extend((0..effort.brood / 2).map(|_| self.child()));
            self.steps += OVERHEAD * brood.len();
            if !self.offer(brood) {
                return;
            }
            let left = self.archive.open().len();
            if left < open {
                (open, last_gain) = (left, self.steps);
            }
        }
    }

    fn child(&mut self) -> Vec<Value> {
        let Some((parent, gap)) = self.archive.parent(&mut self.variation.random) else {
            return self.variation.fresh_arguments();
        };
        let mate = self.archive.any(&mut self.variation.random);
        self.variation.child(parent, mate, gap)
    }

    /// The inputs that did something that no plainer one did, to seed another search.
    pub fn elite(&self) -> Vec<Vec<Value>> {
        self.archive.elite().map(|it| it.arguments.clone()).collect()
    }

    /// Whether the interpreter left out code for an input that the search had a use for.
    pub fn has_blind_spots(&self) -> bool {
        self.archive.elite().any(|it| !it.is_exact) || !self.archive.elite().any(|it| it.ends_well)
    }
}
