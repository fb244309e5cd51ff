//! Covering arrays: few rows that hold every allowed combination of the choices of any t factors.
//!
//! The rules are compiled once (`space`). An array is grown a column at a time (`grow`), from
//! nothing or from an orthogonal array, and then loses rows (`shrink`). All of it works on the
//! numbers of factors and choices, which are called columns and values here.

mod array;
mod conflicts;
mod demand;
mod diagram;
mod grow;
mod listing;
mod orthogonal;
mod plan;
mod shrink;
mod space;
mod tally;
#[cfg(test)]
mod tests;

use std::time::Duration;

use itertools::Itertools;

pub use self::conflicts::{Conflict, conflicts, needed};
use self::demand::{Demand, MAX_TUPLES, tuple_number};
use self::plan::Planner;
use self::space::Compiled;
use crate::model::choices::{Criterion, Model, Picks};

/// A column and a value.
pub type Cell = (usize, usize);

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// Rows that exist already, so that what they hold is not demanded.
    pub tested: &'a [Picks],
    pub seed: u64,
    /// Time to spend on removing rows, beyond the default number of steps.
    pub shrink: Option<Duration>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("there are {0} tuples to cover, and the limit is {MAX_TUPLES}: lower the strength")]
    Tuples(u128),
    #[error(
        "the suite would have more than {0} rows: lower the strength, or combine fewer choices"
    )]
    Rows(usize),
    #[error("the constraints are too tangled to decide which combinations they allow")]
    Tangled,
}

/// The rows that the model's plan asks for. There is none if its rules contradict each other.
pub fn cover(model: &Model, request: &Request) -> Result<Vec<Picks>, Refusal> {
    let sizes = model.sizes();
    if let Criterion::Strength(strength) = model.plan.criterion {
        Demand::check(&plan::families(model, strength), &sizes)?;
    }
    let compiled = Compiled::new(&sizes, model.rules.iter().map(|rule| &rule.condition))?;
    Planner::new(model, &compiled, request).rows()
}

/// How many of the plan's tuples of valid choices these rows hold. Base choice counts no tuples.
pub fn tuples_held(model: &Model, rows: &[Picks]) -> Option<usize> {
    let strength = match model.plan.criterion {
        Criterion::Strength(strength) => strength,
        Criterion::All => model.factors.len(),
        Criterion::Base => return None,
    };
    let valid = plan::valid_choices(model);
    let (rows, sizes) = (plan::renumbered(rows, &valid), valid.iter().map(Vec::len).collect_vec());
    let demand = plan::demand(model, strength, &plan::families(model, strength), &sizes).ok()?;
    let held = |set: &[u32]| {
        rows.iter().filter_map(|row| tuple_number(set, &sizes, |it| row[it])).unique().count()
    };
    Some(demand.sets().unique_by(|set| set.iter().sorted().collect_vec()).map(held).sum())
}

/// A value in every column. Those that are not fixed may change to make room for others.
#[derive(Clone, Default)]
struct Row {
    values: Vec<u32>,
    fixed: Vec<bool>,
}

impl Row {
    fn value(&self, column: usize) -> usize {
        self.values[column] as usize
    }

    fn fixed_value(&self, column: usize) -> Option<usize> {
        self.fixed[column].then(|| self.value(column))
    }

    fn fix(&mut self, column: usize, value: usize) {
        (self.values[column], self.fixed[column]) = (value as u32, true);
    }

    fn free(&mut self, column: usize, value: usize) {
        (self.values[column], self.fixed[column]) = (value as u32, false);
    }

    fn has_room_for(&self, cells: &[Cell]) -> bool {
        cells.iter().all(|&(column, value)| !self.fixed[column] || self.value(column) == value)
    }

    /// The number of its tuple in these columns.
    fn tuple(&self, columns: &[u32], sizes: &[usize]) -> usize {
        tuple_number(columns, sizes, |column| Some(self.value(column))).unwrap_or_default()
    }
}
