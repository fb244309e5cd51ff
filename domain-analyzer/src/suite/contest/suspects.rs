//! The inputs on which the parties are likely to differ, the likeliest first.

use itertools::Itertools;

use super::{Contest, Party};
use crate::logic::{Solver, World};
use crate::model::*;
use crate::program::ExitKind;
use crate::search::Variation;
use crate::study::{Link, Study};

/// Random inputs for each party.
const RANDOM: usize = 600;
const MAX_EXITS: usize = 200;

/// When a party leaves in some way, and with what value if it returns one.
type Exit = (Expr, Option<Expr>);

impl Contest<'_> {
    pub fn suspects(&self, seed: u64) -> Vec<Vec<Value>> {
        let likely = std::iter::zip(self.parties, &self.links).flat_map(|(party, link)| {
            let edges = party.study.edges().iter().map(|edge| &edge.witness);
            party.seeds.iter().chain(edges).map(|it| link.inputs(it))
        });
        let likely = self.solved().into_iter().chain(likely).unique().collect_vec();
        let random = std::iter::zip(self.parties, &self.links).map(|(party, link)| {
            let mut variation = Variation::new(&party.study, seed);
            let parents = likely.iter().map(|it| link.arguments(it)).collect_vec();
            let fractional = fractional_inputs(&party.study);
            let draw = |at: usize| match parents.get(at / 2 % parents.len().max(1)) {
                Some(parent) if at % 2 == 1 => variation.child(parent.clone(), &[], 0.0),
                _ if at % 4 == 2 => in_tenths(variation.fresh_arguments(), &fractional),
                _ => variation.fresh_arguments(),
            };
            (0..RANDOM).map(draw).map(|it| link.inputs(&it)).collect_vec()
        });
        let random = random.collect_vec();
        let in_turn = (0..RANDOM).flat_map(|at| random.iter().map(move |it| it[at].clone()));
        likely.iter().cloned().chain(in_turn).collect()
    }

    /// For each way out of each party, an input on which another ends otherwise or is rejected.
    fn solved(&self) -> Vec<Vec<Value>> {
        let subject = &self.shared.subject;
        let solver = Solver::new(subject, World::Typed, subject.inputs.clone());
        let exits = std::iter::zip(self.parties, &self.links)
            .map(|(party, link)| exits(party, link))
            .collect_vec();
        let result = Expr::input(subject.inputs.len(), "result");
        let mut goals = Vec::new();
        for (at, own) in exits.iter().enumerate() {
            for (reach, value) in own.iter().take(MAX_EXITS) {
                for others in exits.iter().enumerate().filter(|it| it.0 != at).map(|it| it.1) {
                    let unlike =
                        others.iter().map(|(reach, other)| reach.and(&unlike(value, other)));
                    goals.push(reach.and(&Expr::any(unlike)));
                }
                let tests = subject.acceptance.iter().cartesian_product(value);
                goals.extend(
                    tests.map(|(it, value)| reach.and(&it.test.substitute(&result, value).not())),
                );
            }
        }
        let solve = |goal: &Expr| {
            solver.renew();
            solver.witness(goal)
        };
        goals
            .iter()
            .take_while(|_| !self.parties[0].sources.host.cancelled())
            .filter_map(solve)
            .collect()
    }
}

/// The numbers that are taken to be whole, though what comes of them is compared with a fraction.
fn fractional_inputs(study: &Study) -> Vec<usize> {
    let is_fraction = |it: &Expr| matches!(it.value(), Some(Value::Float(it)) if it.fract() != 0.0);
    let tests = study.flow.iter().flat_map(|it| &it.conditions).map(|it| &it.test);
    let mut places = Vec::new();
    for test in tests {
        if test.as_comparison().is_some_and(|(a, _, b)| is_fraction(a) || is_fraction(b)) {
            places.extend(test.parts().filter_map(|it| it.as_input()));
        }
    }
    places.retain(|at| *at < study.arity() && study.subject.inputs[*at].ty == Type::Number);
    places
}

fn in_tenths(mut arguments: Vec<Value>, places: &[usize]) -> Vec<Value> {
    for &at in places {
        if let Some(whole) =
            arguments[at].as_f64().filter(|_| matches!(arguments[at], Value::Int(_)))
        {
            arguments[at] = Value::Float(whole / 10.0);
        }
    }
    arguments
}

/// In terms of the shared inputs.
fn exits(party: &Party, link: &Link) -> Vec<Exit> {
    let (study, parameters) = (&party.study, link.parameters());
    let shared = |expr: &Expr| {
        let unknown = || Expr::constant(Value::Unknown);
        study.solver.with_guesses(expr).rewrite(&mut |part| {
            Some(parameters.get(part.as_input()?).cloned().unwrap_or_else(unknown))
        })
    };
    let of_spec = study.claims().into_iter().filter(|_| study.flow.is_none()).map(|claim| {
        match claim.outcome {
            Outcome::Returns(only) if only.len() == 1 => {
                (shared(&claim.region), Some(shared(&only[0])))
            }
            _ => (shared(&claim.region), None),
        }
    });
    let of_function = study.flow.iter().flat_map(|it| &it.exits).map(|exit| match &exit.kind {
        ExitKind::Returns(value) => (shared(&exit.reach), Some(shared(value))),
        _ => (shared(&exit.reach), None),
    });
    of_spec.chain(of_function).collect()
}

fn unlike(a: &Option<Expr>, b: &Option<Expr>) -> Expr {
    match (a, b) {
        _ if a == b => Expr::truth(false),
        (Some(a), Some(b)) => a.differs_from(b),
        _ => Expr::truth(true),
    }
}
