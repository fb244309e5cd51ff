//! The feasible paths through a function, listed on demand.

use super::Flow;
use crate::logic::Solver;
use crate::model::{Expr, Value};

pub struct Path {
    /// Each decision on the way, and whether its test holds.
    pub choices: Vec<(usize, bool)>,
    pub test: Expr,
    pub witness: Vec<Value>,
}

/// Up to `limit` paths that have a witness, those that take a branch before those that pass it by.
pub fn paths(flow: &Flow, solver: &Solver, limit: usize) -> Vec<Path> {
    let start = Expr::truth(true);
    let first = solver
        .witness(&start)
        .map(|witness| (0, Path { choices: Vec::new(), test: start, witness }));
    let (mut pending, mut complete) = (Vec::from_iter(first), Vec::new());
    while let Some((from, path)) = pending.pop().filter(|_| complete.len() < limit) {
        let mut later = flow.decisions.iter().enumerate().skip(from);
        let next = later.find(|(_, it)| {
            it.test.value().is_none() && it.reach.holds(&path.witness) == Some(true)
        });
        let Some((at, decision)) = next else {
            complete.push(path);
            continue;
        };
        let sides = [false, true].into_iter().filter_map(|holds| {
            let test =
                path.test.and(&if holds { decision.test.clone() } else { decision.test.not() });
            let is_known = decision.test.holds(&path.witness) == Some(holds);
            let witness = if is_known { path.witness.clone() } else { solver.witness(&test)? };
            Some((
                at + 1,
                Path { choices: [&path.choices[..], &[(at, holds)]].concat(), test, witness },
            ))
        });
        let sides: Vec<_> = sides.collect();
        if sides.is_empty() {
            pending.push((at + 1, path));
        }
        pending.extend(sides);
    }
    complete
}
