//! Back-to-back testing: several functions and specs are given the same inputs.

mod simplest;
mod suspects;
mod verdict;

use std::hash::Hash;

use foldhash::HashSet;
use itertools::Itertools;

pub use verdict::Blame;

use super::stated;
use crate::files::Sources;
use crate::languages::running::{Outcome, Rules, observe};
use crate::model::*;
use crate::program::{Callees, Ending, Watch, trace};
use crate::study::{Link, Study};

/// Steps of the interpreter for one input.
const MAX_STEPS: usize = 30_000;
/// Inputs for one run of a real function, and how many of them may hang.
const MAX_RUN: usize = 400;
const MAX_LOST: usize = 3;
/// Times that a difference is made simpler. Running costs a build each time.
const ROUNDS: usize = 100;
const ROUNDS_WITH_RUNS: usize = 8;
const MAX_DIFFERENCES: usize = 10;

/// A function or a spec.
pub struct Party<'a> {
    pub name: String,
    pub study: Study<'a>,
    pub sources: &'a Sources<'a>,
    /// The inputs of its own suite.
    pub seeds: Vec<Vec<Value>>,
}

pub struct Contest<'a> {
    pub parties: &'a [Party<'a>],
    /// The inputs that all parties take.
    pub shared: Study<'a>,
    pub links: Vec<Link>,
    /// Without them no code is run.
    rules: Option<Rules>,
}

/// What each party does for some shared inputs, as far as that is known.
#[derive(Clone)]
pub struct Round {
    pub inputs: Vec<Value>,
    pub outcomes: Vec<Option<Outcome>>,
    /// Why a party was not run, if one was not.
    pub withheld: Option<String>,
    was_run: bool,
}

impl<'a> Contest<'a> {
    /// The error says whose inputs do not fit the others'.
    pub fn new(parties: &'a [Party<'a>], run: bool, allows_effects: bool) -> Result<Self, String> {
        let leader =
            parties.iter().min_by_key(|it| (it.study.flow.is_some(), it.own_inputs().len()));
        let leader = leader.ok_or("there is nothing to compare")?;
        let shared = Study::of_spec(leader.shared_with(parties), leader.sources);
        let links = parties.iter().map(|it| Link::new(&shared, &it.study)).try_collect()?;
        let rules = run.then_some(Rules { allows_effects, max_lost: MAX_LOST });
        Ok(Self { parties, shared, links, rules })
    }

    /// Plays those of the inputs that every party can take, the simplest first.
    pub fn play(&self, inputs: impl IntoIterator<Item = Vec<Value>>) -> Result<Vec<Round>, String> {
        let fitting = inputs.into_iter().unique().filter_map(|inputs| {
            let arguments = self.links.iter().map(|link| link.arguments(&inputs)).collect_vec();
            let is_taken =
                std::iter::zip(self.parties, &arguments).all(|(party, it)| party.takes(it));
            is_taken.then_some((inputs, arguments))
        });
        let (inputs, arguments): (Vec<_>, Vec<_>) = fitting.unzip();
        let round = |inputs| Round { inputs, outcomes: Vec::new(), withheld: None, was_run: false };
        let mut rounds = inputs.into_iter().map(round).collect_vec();
        for (at, party) in self.parties.iter().enumerate() {
            let arguments = arguments.iter().map(|it| &it[at][..]).collect_vec();
            let outcomes = party.worked_out(&arguments);
            std::iter::zip(&mut rounds, outcomes).for_each(|(round, it)| round.outcomes.push(it));
            self.run(party, &arguments, &mut rounds)?;
        }
        Ok(rounds)
    }

    /// Fills in the last outcome of each round from the real function.
    fn run(
        &self,
        party: &Party,
        arguments: &[&[Value]],
        rounds: &mut [Round],
    ) -> Result<(), String> {
        let Some((rules, function)) = self.rules.zip(party.study.program()) else { return Ok(()) };
        let open = rounds.iter().positions(|it| it.outcomes.last() == Some(&None)).take(MAX_RUN);
        let open =
            open.sorted_by_cached_key(|at| simplest::size(&rounds[*at].inputs)).collect_vec();
        if let Some(why) = function.obstacle.as_ref().filter(|_| !open.is_empty()) {
            return Err(format!("`{}` cannot be run: {why}", function.name));
        }
        let suite = Suite::of_calls(function, open.iter().map(|at| arguments[*at].to_vec()));
        for (at, outcome) in std::iter::zip(open, observe(party.sources, &suite, rules)?.outcomes) {
            let round = &mut rounds[at];
            round.was_run = true;
            if let Outcome::Withheld(why) = &outcome {
                round.withheld = Some(format!("{} was {why}", party.name));
            }
            round.outcomes.pop();
            round.outcomes.push(Some(outcome).filter(Outcome::is_comparable));
        }
        Ok(())
    }

    /// For each kind of round in which someone is blamed, the simplest that can be found.
    pub fn differences<K: Eq + Hash>(
        &self,
        rounds: &[Round],
        kind: impl Fn(&Round) -> K,
    ) -> Result<Vec<Round>, String> {
        let simplest = |rounds: Vec<Round>| {
            let failing =
                rounds.into_iter().filter(|it| self.blames(it).iter().any(Option::is_some));
            let sorted =
                failing.sorted_by_cached_key(|it| (it.has_lost(), simplest::size(&it.inputs)));
            sorted.unique_by(&kind).take(MAX_DIFFERENCES).collect_vec()
        };
        let (mut best, mut tried, mut runs) = (simplest(rounds.to_vec()), HashSet::default(), 0);
        for _ in 0..ROUNDS {
            let simpler = best
                .iter()
                .filter(|it| !it.has_lost())
                .flat_map(|it| simplest::simpler(&it.inputs));
            let new = self.play(simpler.filter(|it| tried.insert(it.clone())).collect_vec())?;
            runs += usize::from(new.iter().any(|it| it.was_run));
            let is_done = new.is_empty() || runs == ROUNDS_WITH_RUNS;
            best = simplest([best, new].concat());
            if is_done {
                break;
            }
        }
        Ok(best)
    }
}

impl Round {
    fn has_lost(&self) -> bool {
        self.outcomes.contains(&Some(Outcome::Lost))
    }
}

impl Party<'_> {
    /// A spec as it is. For a function its parameters, and its receiver if all the parties have it.
    fn shared_with(&self, parties: &[Party]) -> Subject {
        let own = &*self.study.subject;
        if self.study.flow.is_none() {
            return own.clone();
        }
        let is_shared =
            |it: &&Input| parties.iter().all(|other| other.receiver() == Some(&it.name));
        let inputs = own.inputs.first().filter(is_shared).into_iter().chain(self.own_inputs());
        Subject {
            inputs: inputs.map(|it| Input { domain: None, ..it.clone() }).collect(),
            ..Subject::new(own.name.clone(), own.path.clone(), own.span, own.name_span)
        }
    }

    fn receiver(&self) -> Option<&Name> {
        self.study.program().filter(|it| it.has_receiver()).map(|it| &it.params[0].name)
    }

    /// Those that a call passes between its brackets.
    fn own_inputs(&self) -> Vec<&Input> {
        let is_passed = |at: &usize| {
            self.study.program().is_none_or(|it| it.params[*at].passing != Passing::Rest)
        };
        let places = (usize::from(self.receiver().is_some())..self.study.arity()).filter(is_passed);
        places.map(|at| &self.study.subject.inputs[at]).collect()
    }

    fn takes(&self, arguments: &[Value]) -> bool {
        let fits = |(input, it): (&Input, &Value)| {
            input.default.as_ref() == Some(it) || fits(it, &input.ty)
        };
        std::iter::zip(&self.study.subject.inputs, arguments).all(fits)
            && self.study.solver.admits(&self.study.solver.as_in_a_test(arguments))
    }

    /// What the spec states, or the interpreter is sure of.
    fn worked_out(&self, calls: &[&[Value]]) -> Vec<Option<Outcome>> {
        let (claims, callees) = (self.study.claims(), Callees::new(self.study.library));
        let outcome = |arguments: &&[Value]| {
            let Some(function) = self.study.program() else {
                return match stated(&claims, arguments)? {
                    Expected::Returns(value, _) => Some(Outcome::Returns(value)),
                    Expected::Raises(error, _) => Some(Outcome::Raises(error)),
                    Expected::Todo(_) => None,
                };
            };
            (!self.sources.host.cancelled()).then_some(())?;
            let run = trace(
                function,
                arguments,
                &callees,
                Watch { max_steps: MAX_STEPS, keeps_events: false, has_stand_ins: false },
            );
            let dialect = function.dialect;
            run.is_exact().then_some(())?;
            match run.ending {
                Ending::Returns(value) => Some(Outcome::Returns(value)),
                Ending::FallsOff => Some(Outcome::Returns(dialect.nothing.0.clone())),
                Ending::Raises(error) => Some(Outcome::Raises(error)),
                Ending::Faults(fault) => match (dialect.errors)(fault).first() {
                    Some(error) => Some(Outcome::Fails((*error).into())),
                    None => dialect.enforces_types.then(|| Outcome::Fails(fault.to_string())),
                },
                Ending::Stuck(_) => None,
            }
        };
        calls.iter().map(|it| outcome(it).filter(Outcome::is_comparable)).collect()
    }
}

/// Whether a value is one of a type's, and not just one that the language would let through.
fn fits(value: &Value, ty: &Type) -> bool {
    match (value, ty.present()) {
        (Value::Unknown, _) | (_, Type::Any) => true,
        (Value::Null | Value::Undefined, _) => matches!(ty, Type::Optional(..)),
        (Value::Int(whole), Type::Int(width)) => width.is_none_or(|it| it.holds(whole)),
        (Value::Int(_) | Value::Float(_), Type::Number) => {
            value.as_f64().is_some_and(|it| it.abs() < MAX_SAFE_INTEGER as f64)
        }
        (Value::Float(float), Type::Float) => float.is_finite(),
        (Value::List(_, items), Type::List(_, item)) => items.iter().all(|it| fits(it, item)),
        (Value::Record(of, values), Type::Record(_)) => std::iter::zip(&of.fields, values.iter())
            .all(|(field, it)| !field.is_settable() || fits(it, &field.ty)),
        (Value::Map(_), Type::Record(_)) => true,
        (_, ty) => std::mem::discriminant(&value.ty()) == std::mem::discriminant(ty),
    }
}
