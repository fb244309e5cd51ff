//! One covering array: the better of two starts, made smaller, with its free cells steered.

use std::time::Instant;

use fastrand::Rng;

use super::Row;
use super::demand::Demand;
use super::grow::{column_order, grow};
use super::orthogonal::Field;
use super::shrink::{Effort, shrink};
use super::space::Space;
use super::tally::Tally;
use crate::model::choices::Picks;

/// The default effort is so many steps, and more for each step of one pass over the array.
const BASE_STEPS: usize = 600_000;
const STEPS_PER_PASS: usize = 6;
const MAX_STEPS: usize = 30_000_000;
/// An array that takes longer to count is made smaller only on request.
const MAX_PASS: usize = 100_000_000;

pub struct Array<'a> {
    pub space: &'a mut Space,
    pub demand: &'a Demand,
    /// Their tuples are not demanded.
    pub tested: &'a [Picks],
    /// They come first, and keep their fixed cells.
    pub seeds: Vec<Row>,
    /// For each column and value.
    pub weights: Vec<Vec<u32>>,
    /// Among how many arrays the default effort is shared.
    pub shares: usize,
    pub deadline: Option<Instant>,
    pub random: &'a mut Rng,
}

impl Array<'_> {
    pub fn rows(mut self) -> Vec<Row> {
        let mut rows = self.start();
        for (at, row) in rows.iter_mut().enumerate() {
            for column in 0..row.values.len() {
                if !row.fixed[column] {
                    let value = self.weighted_value(column);
                    self.space.impose(row, &[(column, value)]);
                }
            }
            row.fixed.clone_from(&self.seeds.get(at).unwrap_or(&self.space.blank).fixed);
        }
        let pass = rows.len() * self.demand.count();
        if pass > MAX_PASS && self.deadline.is_none() {
            return rows;
        }
        let base = BASE_STEPS * self.demand.strength.saturating_sub(1).max(1).pow(2);
        let steps = (base / self.shares + STEPS_PER_PASS * pass).min(MAX_STEPS);
        let tally = Tally::new(self.demand, &self.space.sizes, rows, self.tested);
        let effort = Effort { steps, deadline: self.deadline };
        let rows = shrink(tally, self.space, &effort, self.random);
        if self.weights.iter().flatten().all(|weight| *weight == 1) {
            rows
        } else {
            self.steer(rows)
        }
    }

    fn start(&mut self) -> Vec<Row> {
        let mut best = grow(self.space, self.demand, self.tested, self.seeds.clone(), self.random);
        let (sizes, strength) = (self.space.sizes.clone(), self.demand.strength);
        let order = column_order(&sizes);
        if strength < 2 || order.len() <= strength || !self.seeds.is_empty() {
            return best;
        }
        let least = sizes[order[1]].max(strength).max(3);
        for field in (least..least * 3 / 2).filter_map(Field::new).take(3) {
            if field.order.checked_pow(strength as u32).is_none_or(|rows| rows >= best.len()) {
                break;
            }
            let row = |values: Vec<usize>| {
                let cells = std::iter::zip(order.iter().copied(), values);
                self.space.row_with(cells.filter(|(column, value)| *value < sizes[*column]))
            };
            let rows = field.array(strength).map(row).collect();
            let rows = grow(self.space, self.demand, self.tested, rows, self.random);
            if rows.len() < best.len() {
                best = rows;
            }
        }
        best
    }

    /// Draws anew, by weight, each cell that no tuple depends on.
    fn steer(&mut self, rows: Vec<Row>) -> Vec<Row> {
        let mut tally = Tally::new(self.demand, &self.space.sizes, rows, self.tested);
        for row in 0..tally.rows.len() {
            for column in 0..self.weights.len() {
                let cell = (column, self.weighted_value(column));
                if tally.losses(row)[column] == 0
                    && self.space.changes(&mut tally.rows[row], &[cell]) == Some(&[cell])
                {
                    tally.change(row, cell);
                }
            }
        }
        tally.rows
    }

    fn weighted_value(&mut self, column: usize) -> usize {
        let weights = self.weights[column].iter().map(|weight| u64::from(*weight));
        let mut left = self.random.u64(..weights.clone().sum::<u64>().max(1));
        weights
            .take_while(|weight| left.checked_sub(*weight).map(|rest| left = rest).is_some())
            .count()
    }
}
