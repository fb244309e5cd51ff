//! Few rows of a decision that hold an independence pair for each condition.
//!
//! Operands that have nothing in common are solved apart, and their rows are joined at one row
//! of each. That alone gives n + 1 rows where each of n conditions is read once. What cannot be
//! taken apart is left to a search.

use std::collections::BTreeMap;

use itertools::Itertools;
use petgraph::unionfind::UnionFind;

use super::links::{Links, Literal};
use super::renumbered;
use super::search::Search;
use crate::model::predicate::{Circuit, Evaluation, Gate, Pairing, Predicate};
use crate::study::Study;

#[derive(Clone)]
struct Row {
    literals: Vec<Literal>,
    result: bool,
}

/// A row leaves out a condition that it does not read, if no value of it is possible there.
pub fn independent_rows(study: &Study, predicate: &Predicate) -> Vec<Evaluation> {
    let planner = Planner { links: Links::new(study, predicate), predicate };
    let evaluated = |row: Row| {
        let mut truths = vec![None; predicate.conditions.len()];
        row.literals.into_iter().for_each(|(at, truth)| truths[at] = Some(truth));
        predicate.circuit.evaluate(truths, predicate.short_circuits)
    };
    planner.rows(&predicate.circuit).into_iter().filter_map(evaluated).collect()
}

struct Planner<'a> {
    links: Links<'a>,
    predicate: &'a Predicate,
}

impl Planner<'_> {
    fn rows(&self, circuit: &Circuit) -> Vec<Row> {
        match circuit {
            Circuit::Not(inner) => {
                self.rows(inner).into_iter().map(|it| Row { result: !it.result, ..it }).collect()
            }
            Circuit::Join(gate, parts) => match self.unrelated(*gate, parts).as_slice() {
                [_] => self.searched(circuit),
                groups => joined(*gate, groups.iter().map(|it| self.rows(it)).collect()),
            },
            Circuit::Condition(_) => self.searched(circuit),
        }
    }

    /// The operands, in groups that share no family of conditions.
    fn unrelated(&self, gate: Gate, parts: &[Circuit]) -> Vec<Circuit> {
        let (mut groups, mut owners) = (UnionFind::new(parts.len()), BTreeMap::new());
        for (at, part) in parts.iter().enumerate() {
            for condition in part.occurrences() {
                groups.union(at, *owners.entry(self.links.families[condition]).or_insert(at));
            }
        }
        let labels = groups.into_labeling();
        let group = |label: &usize| {
            Circuit::join(
                gate,
                labels.iter().positions(|it| it == label).map(|at| parts[at].clone()),
            )
        };
        labels.iter().unique().map(group).collect()
    }

    /// Pairs that differ in nothing else are the clearer. Short circuits are used where they
    /// give more pairs, fewer masked ones or fewer rows.
    fn searched(&self, circuit: &Circuit) -> Vec<Row> {
        let (circuit, used) = renumbered(circuit);
        let conflict = |literals: &[Literal]| {
            let outer = literals.iter().map(|(at, truth)| (used[*at], *truth)).collect_vec();
            let conflict = self.links.conflict(&outer)?;
            Some(
                literals
                    .iter()
                    .filter(|it| conflict.contains(&(used[it.0], it.1)))
                    .copied()
                    .collect(),
            )
        };
        let search = |short_circuits| Search::new(&circuit, used.len(), short_circuits, &conflict);
        let mut strict = search(false);
        let mut rows = strict.fewest_rows();
        if self.predicate.short_circuits && strict.has_met_conflicts() {
            let shortfall = |rows: &Vec<Evaluation>| {
                let pairs = Pairs::among(rows.iter().enumerate());
                let pairings = (0..used.len()).map(|at| pairs.strictest(at).map(|it| it.0));
                let masked = pairings.clone().filter(|it| *it == Some(Pairing::Masking)).count();
                (rows.is_empty(), pairings.filter(Option::is_none).count(), masked, rows.len())
            };
            rows = std::cmp::min_by_key(rows, search(true).fewest_rows(), shortfall);
        }
        let row = |it: &Evaluation| Row {
            literals: it.literals().map(|(at, truth)| (used[at], truth)).collect(),
            result: it.result,
        };
        rows.iter().map(row).collect()
    }
}

/// Each row of each operand, while the others rest at a row that leaves the result to it.
fn joined(gate: Gate, operands: Vec<Vec<Row>>) -> Vec<Row> {
    let is_neutral = |row: &Row| gate.neutral().is_none_or(|it| it == row.result);
    let rests = operands.iter().map(|it| it.iter().position(is_neutral).unwrap_or(0)).collect_vec();
    let row = |moved: Option<(usize, usize)>| {
        let place = |at: usize| moved.filter(|it| it.0 == at).map_or(rests[at], |it| it.1);
        let parts = operands.iter().enumerate().map(|(at, rows)| rows.get(place(at)));
        let parts: Vec<&Row> = parts.collect::<Option<_>>()?;
        let result = match gate.neutral() {
            Some(neutral) => parts.iter().all(|it| it.result == neutral) == neutral,
            None => parts.iter().fold(false, |odd, it| odd != it.result),
        };
        Some(Row { literals: parts.iter().flat_map(|it| it.literals.clone()).collect(), result })
    };
    let places =
        operands.iter().enumerate().flat_map(|(at, it)| (0..it.len()).map(move |row| (at, row)));
    let moves = places.filter(|(at, row)| *row != rests[*at]).map(Some);
    std::iter::once(None).chain(moves).filter_map(row).collect()
}

/// The independence pairs among numbered cases, by condition.
pub struct Pairs(BTreeMap<usize, Vec<(Pairing, [usize; 2])>>);

impl Pairs {
    pub fn among<'a>(cases: impl Iterator<Item = (usize, &'a Evaluation)> + Clone) -> Self {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for [a, b] in cases.array_combinations() {
            for (condition, pairing) in a.1.pairings(b.1) {
                pairs.entry(condition).or_default().push((pairing, [a.0, b.0]));
            }
        }
        Self(pairs)
    }

    pub fn of(&self, condition: usize) -> &[(Pairing, [usize; 2])] {
        self.0.get(&condition).map_or(&[], Vec::as_slice)
    }

    pub fn strictest(&self, condition: usize) -> Option<(Pairing, [usize; 2])> {
        self.of(condition).iter().min().copied()
    }
}
