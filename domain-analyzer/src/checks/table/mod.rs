//! The checks of a decision table. They ask its grid, and the solver only where cells relate inputs.

mod gap;
mod loose_gap;
mod merge;
mod overlap;
mod unused;

use std::cell::OnceCell;

use super::{Flaw, capped};
use crate::logic::grid::{Grid, Region};
use crate::model::*;
use crate::study::Study;

pub fn check(study: &Study) -> Vec<Flaw> {
    if study.subject.tables.is_empty() || study.solver.is_impossible(&Expr::truth(true)) {
        return Vec::new();
    }
    let flaws = |at| {
        let table = Checked::new(study, at);
        let checks = [overlap::check, gap::check, unused::check, merge::check];
        checks.into_iter().flat_map(move |check| check(&table))
    };
    (0..study.subject.tables.len()).flat_map(flaws).collect()
}

/// A test for each column, of each rule that a table lacks.
pub fn missing_rules(study: &Study, table: usize) -> Vec<Vec<Expr>> {
    gap::missing_rules(&Checked::new(study, table))
}

struct Checked<'a> {
    study: &'a Study<'a>,
    at: usize,
    table: &'a Table,
    grid: &'a Grid,
    /// Any input that can occur.
    plain: OnceCell<Option<Vec<Value>>>,
}

impl<'a> Checked<'a> {
    fn new(study: &'a Study, at: usize) -> Self {
        let (table, grid) = (&study.subject.tables[at], study.grid(at));
        Self { study, at, table, grid, plain: OnceCell::new() }
    }

    /// An input in a region for which the goal holds.
    fn witness(&self, region: &Region, goal: &Expr) -> Option<Vec<Value>> {
        let picked = || {
            let plain = self.plain.get_or_init(|| self.study.solver.witness(&Expr::truth(true)));
            let mut values = plain.clone()?;
            for (axis, atoms) in std::iter::zip(&self.grid.axes, region) {
                values[axis.term.as_input()?] = axis.simplest(atoms)?;
            }
            (goal.holds(&values) == Some(true) && self.study.solver.admits(&values))
                .then_some(values)
        };
        picked().or_else(|| self.study.solver.witness(goal))
    }

    fn name(&self, rule: usize) -> String {
        format!("rule {}", self.table.rules[rule].number)
    }

    fn removal(&self, rule: usize) -> Fix {
        Fix {
            title: format!("Remove {}", self.name(rule)),
            repair: Repair::RemoveRule { table: self.at, rule },
        }
    }

    /// Whether two rules are known to give the same.
    fn agree(&self, rule: usize, other: usize) -> bool {
        let [a, b] = [rule, other].map(|it| &self.table.rules[it].outcome);
        a == b && *a != Outcome::Open
    }
}
