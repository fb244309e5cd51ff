//! Makes an array smaller: remove a row, and move its tuples into the others by tabu search.

use std::time::Instant;

use fastrand::Rng;
use itertools::Itertools;

use super::space::Space;
use super::tally::{Missing, Tally};
use super::{Cell, Row};

/// The fewest moves for which a changed cell is left alone.
const TENURE: usize = 2;

/// The search goes on until both have run out.
pub struct Effort {
    pub steps: usize,
    pub deadline: Option<Instant>,
}

/// The smallest whole array that was found. A row with a fixed cell is never removed.
pub fn shrink(tally: Tally, space: &mut Space, effort: &Effort, random: &mut Rng) -> Vec<Row> {
    let tabu_until = vec![0; tally.rows.len() * space.sizes.len()];
    let mut search = Search { tally, space, random, tabu_until, moves: 0 };
    loop {
        let tally = &search.tally;
        let whole = tally.live.iter().map(|row| tally.rows[*row].clone()).collect();
        let spare = tally.live.iter().filter(|row| !tally.rows[**row].fixed.contains(&true));
        let cost = |row: &&usize| tally.losses(**row).iter().map(|it| *it as u64).sum::<u64>();
        match spare.min_by_key(cost) {
            Some(&row) if tally.live.len() > tally.least_rows => search.tally.remove(row),
            _ => return whole,
        }
        search.tally.steps += search.tabu_until.len() / 4;
        if !search.restore(effort) {
            return whole;
        }
    }
}

struct Search<'a, 'd> {
    tally: Tally<'d>,
    space: &'a mut Space,
    random: &'a mut Rng,
    /// For each row and column, the move until which the cell is left alone.
    tabu_until: Vec<usize>,
    moves: usize,
}

impl Search<'_, '_> {
    /// Changes cells until no tuple is missing. False if the effort runs out first.
    fn restore(&mut self, effort: &Effort) -> bool {
        loop {
            if self.tally.missing.is_empty() {
                return true;
            }
            let is_late = || effort.deadline.is_none_or(|deadline| Instant::now() >= deadline);
            if self.tally.steps > effort.steps && is_late() {
                return false;
            }
            self.moves += 1;
            let missing = self.random.usize(..self.tally.missing.len());
            self.tally.stress(missing);
            let Some((row, changes)) = self.best_move(missing) else { continue };
            for cell in changes {
                self.tally.change(row, cell);
                let tenure = TENURE + self.random.usize(..3);
                self.tabu_until[row * self.space.sizes.len() + cell.0] = self.moves + tenure;
            }
        }
    }

    /// The row that takes a missing tuple at the least cost, and the cells that change in it.
    fn best_move(&mut self, missing: usize) -> Option<(usize, Vec<Cell>)> {
        let cells = self.tally.missing[missing].cells.clone();
        let count = self.tally.live.len();
        self.tally.steps += count + 20;
        let (mut best, mut least, work) = (None, i64::MAX, self.space.work);
        let shares_cell = |other: &Missing| other.cells.iter().any(|cell| cells.contains(cell));
        let related = self.tally.missing.iter().positions(shares_cell).collect_vec();
        self.tally.steps += self.tally.missing.len() / 2;
        let first = self.random.usize(..count.max(1));
        for place in (first..count).chain(0..first) {
            let row = self.tally.live[place];
            let Some(cost) = self.cost(row, &cells, &related).filter(|cost| *cost < least) else {
                continue;
            };
            self.tally.steps += 10;
            let Some(changes) = self.space.changes(&mut self.tally.rows[row], &cells) else {
                continue;
            };
            let forced = changes.iter().filter(|cell| !cells.contains(cell));
            let cost = cost + forced.map(|it| self.tally.losses(row)[it.0] as i64).sum::<i64>();
            if cost < least {
                (best, least) = (Some((row, changes.to_vec())), cost);
            }
        }
        self.tally.steps += (self.space.work - work) / 2;
        best
    }

    /// About the weight that goes missing if the row takes these cells. `None` if that is tabu.
    fn cost(&mut self, at: usize, cells: &[Cell], related: &[usize]) -> Option<i64> {
        let (row, losses) = (&self.tally.rows[at], self.tally.losses(at));
        let (mut loss, mut differing, mut changed) = (0, 0, (0, 0));
        for &(column, value) in cells.iter().filter(|cell| row.value(cell.0) != cell.1) {
            if self.tabu_until[at * losses.len() + column] > self.moves {
                return None;
            }
            loss += losses[column] as i64;
            (differing, changed) = (differing + 1, (column, value));
        }
        if differing > 1 {
            return Some(loss);
        }
        let gained = related.iter().map(|it| &self.tally.missing[*it]).filter(|missing| {
            missing
                .cells
                .iter()
                .all(|cell| *cell == changed || row.value(cell.0) == cell.1 && cell.0 != changed.0)
        });
        let gain: i64 = gained.map(|missing| self.tally.weight(missing) as i64).sum();
        self.tally.steps += related.len();
        Some(loss - gain)
    }
}
