//! Looks for the fewest rows that pair every condition of a formula.
//!
//! Unique-cause pairs for n conditions need n + 1 rows, which then form a tree: each row is an
//! earlier one with one condition flipped. Such trees are grown greedily, from random rows and
//! from parts of the best so far, until one is that small or none has been better for long.

use std::rc::Rc;

use fastrand::Rng;
use foldhash::HashMap;
use itertools::Itertools;

use super::diagram::{ALL, Diagram, NONE, Set};
use super::links::Literal;
use crate::model::predicate::{Circuit, Evaluation, Pairing};

/// Attempts without a better result, for each condition, after which the search ends.
const PATIENCE: usize = 40;
/// In values of conditions that are worked out or compared.
const MAX_STEPS: usize = 30_000_000;

/// Gives some of the literals that cannot hold together, if there are such.
pub type Conflict<'a> = dyn Fn(&[Literal]) -> Option<Vec<Literal>> + 'a;

struct Row {
    /// Also for the conditions that are not read, whose values need not be possible.
    values: Vec<bool>,
    /// The conditions that change the result of these values.
    flips: Vec<bool>,
    /// With only such values as an input can bring about.
    real: Evaluation,
}

pub struct Search<'a> {
    circuit: &'a Circuit,
    size: usize,
    short_circuits: bool,
    conflict: &'a Conflict<'a>,
    diagram: Diagram,
    holds: Set,
    /// For each condition, the rows that read it.
    read: Vec<Set>,
    /// The rows without a known conflict, and those without one among the values that they read.
    whole: Set,
    traced: Set,
    rows: HashMap<Vec<bool>, Option<Rc<Row>>>,
    /// The possible rows that have been met, in order.
    met: Vec<Rc<Row>>,
    /// For each condition that has a pair: the strictest kind, and one such pair.
    wanted: Vec<Option<(Pairing, [Rc<Row>; 2])>>,
    random: Rng,
    steps: usize,
}

impl<'a> Search<'a> {
    pub fn new(
        circuit: &'a Circuit,
        count: usize,
        short_circuits: bool,
        conflict: &'a Conflict,
    ) -> Self {
        let (mut diagram, mut read) = (Diagram::new(), vec![NONE; count]);
        let holds = diagram.of(circuit, if short_circuits { ALL } else { NONE }, &mut read);
        Self {
            circuit,
            size: circuit.occurrences().len(),
            short_circuits,
            conflict,
            diagram,
            holds,
            read: if short_circuits { read } else { vec![ALL; count] },
            whole: ALL,
            traced: ALL,
            rows: HashMap::default(),
            met: Vec::new(),
            wanted: Vec::new(),
            random: Rng::with_seed(0),
            steps: 0,
        }
    }

    pub fn has_met_conflicts(&self) -> bool {
        self.whole != ALL
    }

    /// Without any pair, there is a row for each possible result.
    pub fn fewest_rows(&mut self) -> Vec<Evaluation> {
        let count = self.read.len();
        for condition in 0..count {
            let pair = [Pairing::ShortCircuit, Pairing::Masking]
                .into_iter()
                .find_map(|pairing| Some((pairing, self.pair(condition, pairing)?)));
            self.wanted.push(pair);
        }
        let least = self.wanted.iter().flatten().filter(|it| it.0 != Pairing::Masking).count() + 1;
        let (mut best, mut fruitless) = (self.grow(Vec::new()), 0);
        while best.len() > least.max(2) && fruitless < PATIENCE * count && self.steps < MAX_STEPS {
            let mut start = if self.random.bool() { best.clone() } else { Vec::new() };
            self.random.shuffle(&mut start);
            start.truncate(self.random.usize(0..best.len()));
            let rows = self.grow(start);
            fruitless = if rows.len() < best.len() { 0 } else { fruitless + 1 };
            best = std::cmp::min_by_key(rows, best, Vec::len);
        }
        if best.is_empty() {
            let results = [self.holds, self.diagram.not(self.holds)];
            best = results.into_iter().filter_map(|it| self.sample(it, None, false)).collect();
        }
        best.iter().map(|row| row.real.clone()).collect()
    }

    /// Adds rows until every condition has its pair, and leaves out those that are in none.
    fn grow(&mut self, mut pending: Vec<Rc<Row>>) -> Vec<Rc<Row>> {
        let (mut rows, mut pairs) = (Vec::<Rc<Row>>::new(), vec![None; self.wanted.len()]);
        loop {
            for new in pending.drain(..) {
                for (at, row) in rows.iter().enumerate() {
                    for condition in self.paired(row, &new) {
                        pairs[condition].get_or_insert([at, rows.len()]);
                    }
                }
                rows.push(new);
            }
            let is_open = |at: &usize| self.wanted[*at].is_some() && pairs[*at].is_none();
            let open = (0..pairs.len()).filter(is_open).collect_vec();
            let Some(&any) = self.random.choice(&open) else { break };
            let Some((pairing, known)) = self.wanted[any].clone() else { break };
            match self.partner(&rows, &open) {
                Some(partner) => pending.push(partner),
                None => pending.extend(self.pair(any, pairing).unwrap_or(known)),
            }
        }
        pairs
            .into_iter()
            .flatten()
            .flatten()
            .sorted()
            .map(|at| rows[at].clone())
            .unique_by(Rc::as_ptr)
            .collect()
    }

    /// The conditions for which two rows are a pair of the wanted kind.
    fn paired(&mut self, a: &Row, b: &Row) -> Vec<usize> {
        self.steps += a.values.len();
        let is_wanted =
            |it: &(usize, Pairing)| self.wanted[it.0].as_ref().is_some_and(|to| it.1 <= to.0);
        a.real.pairings(&b.real).into_iter().filter(is_wanted).map(|it| it.0).collect()
    }

    /// A row that completes a pair, and from which the most conditions can be reached anew.
    fn partner(&mut self, rows: &[Rc<Row>], open: &[usize]) -> Option<Rc<Row>> {
        const MAX_COMPARED: usize = 24;
        let mut moves =
            rows.iter().cartesian_product(open).filter(|(row, at)| row.flips[**at]).collect_vec();
        self.random.shuffle(&mut moves);
        let beyond = open.iter().filter(|at| rows.iter().all(|it| !it.flips[**at])).collect_vec();
        let partners = moves.into_iter().filter_map(|(row, &at)| {
            let partner = match self.wanted[at].as_ref()?.0 {
                Pairing::Masking => {
                    let (start, met) = (self.random.usize(..self.met.len()), self.met.iter());
                    self.steps += self.met.len();
                    let mut others = met.cycle().skip(start).take(self.met.len());
                    let is_opposite = |it: &&Rc<Row>| {
                        it.real.decides[at]
                            && it.values[at] != row.values[at]
                            && it.real.result != row.real.result
                    };
                    others.find(is_opposite)?.clone()
                }
                _ => self.flipped(row, at)?,
            };
            self.paired(row, &partner).contains(&at).then_some(partner)
        });
        partners
            .take(MAX_COMPARED)
            .max_by_key(|row| beyond.iter().filter(|at| row.flips[***at]).count())
    }

    /// A random pair for a condition.
    fn pair(&mut self, condition: usize, pairing: Pairing) -> Option<[Rc<Row>; 2]> {
        let flipped = self.diagram.flip(self.holds, condition);
        let decides = self.diagram.differ(self.holds, flipped);
        if pairing != Pairing::Masking {
            let row = self.sample(decides, Some(condition), false)?;
            return Some([self.flipped(&row, condition)?, row]);
        }
        let literal = self.diagram.literal((condition, true));
        let inverts = self.diagram.differ(literal, self.holds);
        [self.diagram.not(inverts), inverts].into_iter().find_map(|direction| {
            let both = self.diagram.both(decides, direction);
            let [on, off] = [true, false].map(|truth| {
                let side = self.diagram.literal((condition, truth));
                let side = self.diagram.both(both, side);
                self.sample(side, None, true)
            });
            Some([on?, off?])
        })
    }

    /// A possible row of a set, which is also possible with `flip` flipped. Each row that turns
    /// out not to be teaches a conflict, and so is not drawn again.
    fn sample(&mut self, set: Set, flip: Option<usize>, is_whole: bool) -> Option<Rc<Row>> {
        loop {
            let possible = if is_whole { self.whole } else { self.traced };
            let flipped = flip.map_or(ALL, |at| self.diagram.flip(possible, at));
            let set = [possible, flipped].iter().fold(set, |set, it| self.diagram.both(set, *it));
            let wanted = self.read.iter().map(|_| self.random.bool()).collect();
            let row = self.diagram.member(set, wanted).map(|values| self.row(values))?;
            let is_enough =
                |row: &Rc<Row>| !is_whole || row.real.truths.iter().all(Option::is_some);
            let row = row
                .filter(is_enough)
                .filter(|it| flip.is_none_or(|at| self.flipped(it, at).is_some()));
            if row.is_some() || possible == if is_whole { self.whole } else { self.traced } {
                return row;
            }
        }
    }

    fn flipped(&mut self, row: &Row, condition: usize) -> Option<Rc<Row>> {
        let mut values = row.values.clone();
        values[condition] ^= true;
        self.row(values)
    }

    /// `None` if no input brings these values about.
    fn row(&mut self, values: Vec<bool>) -> Option<Rc<Row>> {
        self.steps += values.len();
        if let Some(known) = self.rows.get(&values) {
            return known.clone();
        }
        self.steps += self.size * values.len();
        let mut truths = values.iter().copied().map(Some).collect_vec();
        let mut real = self.circuit.evaluate(truths.clone(), self.short_circuits);
        let flips = real.as_ref()?.decides.clone();
        while let Some(row) = &real
            && let Some(conflict) = (self.conflict)(&row.literals().collect_vec())
        {
            self.learn(&conflict);
            let unread = conflict.iter().rfind(|(at, _)| !row.is_read[*at]);
            real = unread.and_then(|(at, _)| {
                truths[*at] = None;
                self.circuit.evaluate(truths.clone(), true)
            });
        }
        let row = real.map(|real| Rc::new(Row { values: values.clone(), flips, real }));
        self.met.extend(row.clone());
        self.rows.insert(values, row.clone());
        row
    }

    fn learn(&mut self, conflict: &[Literal]) {
        let (mut present, mut read) = (ALL, ALL);
        for literal in conflict {
            let set = self.diagram.literal(*literal);
            present = self.diagram.both(present, set);
            read = self.diagram.both(read, self.read[literal.0]);
        }
        let read = self.diagram.both(read, present);
        self.whole = self.diagram.choose(present, NONE, self.whole);
        self.traced = self.diagram.choose(read, NONE, self.traced);
    }
}
