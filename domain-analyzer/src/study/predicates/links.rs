//! Which values the conditions of a decision can have together.

use std::cell::RefCell;

use foldhash::HashMap;
use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use crate::model::predicate::Predicate;
use crate::model::{Expr, Op};
use crate::study::Study;

/// A condition and its value.
pub type Literal = (usize, bool);

/// Questions to the solver about one decision, after which nothing new counts as possible.
const MAX_QUESTIONS: usize = 4_000;

pub struct Links<'a> {
    study: &'a Study<'a>,
    predicate: &'a Predicate,
    /// Conditions of different families share no input and no constraint.
    pub families: Vec<usize>,
    answers: RefCell<HashMap<Vec<Literal>, bool>>,
}

impl<'a> Links<'a> {
    pub fn new(study: &'a Study, predicate: &'a Predicate) -> Self {
        let given = study.solver.with_guesses(&predicate.reach).and(&study.subject.domain());
        let tests = predicate.conditions.iter().map(|it| &it.1).chain(given.conjuncts());
        let read = tests.map(places).collect_vec();
        let readers: HashMap<&Expr, usize> = (read.iter().enumerate())
            .flat_map(|(at, places)| places.iter().map(move |place| (*place, at)))
            .collect();
        let mut families = UnionFind::new(read.len());
        for (at, places) in read.iter().enumerate() {
            // `order.total` also rests on what is asked of `order`.
            for other in places.iter().flat_map(|it| it.parts()).filter_map(|it| readers.get(it)) {
                families.union(at, *other);
            }
        }
        Self { study, predicate, families: families.into_labeling(), answers: RefCell::default() }
    }

    /// Some of the literals for which no input is found, none of which can be left out.
    pub fn conflict(&self, literals: &[Literal]) -> Option<Vec<Literal>> {
        let family = |it: &Literal| self.families[it.0];
        let sorted = literals.iter().copied().sorted_by_key(family).collect_vec();
        let mut kin = sorted.chunk_by(|a, b| family(a) == family(b));
        let mut conflict = kin.find(|it| !self.is_possible(it))?.to_vec();
        for at in (0..conflict.len()).rev() {
            let rest = [&conflict[..at], &conflict[at + 1..]].concat();
            if !self.is_possible(&rest) {
                conflict = rest;
            }
        }
        Some(conflict)
    }

    fn is_possible(&self, literals: &[Literal]) -> bool {
        let mut answers = self.answers.borrow_mut();
        let may_ask = answers.len() < MAX_QUESTIONS;
        *answers.entry(literals.to_vec()).or_insert_with(|| {
            let solver = &self.study.solver;
            solver.renew();
            may_ask && solver.witness(&self.predicate.goal(literals.iter().copied())).is_some()
        })
    }
}

/// The inputs and fields of inputs that an expression reads.
fn places(expr: &Expr) -> Vec<&Expr> {
    let is_place = |part: &Expr| {
        part.operation().map_or(part.as_input().is_some(), |it| matches!(it.0, Op::Field(_)))
    };
    match expr.operation() {
        _ if expr.parts().all(is_place) => vec![expr],
        Some((_, operands)) => operands.iter().flat_map(places).collect(),
        None => Vec::new(),
    }
}
