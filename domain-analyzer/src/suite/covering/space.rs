//! The rows that a model's rules allow.
//!
//! Rules that share columns become one diagram if that is small, and then need no backtracking.
//! A row is always whole and allowed: its free cells prove that its fixed ones can occur together.

use itertools::Itertools;

use super::diagram::{ALWAYS, Builder, Diagram, Need, Node};
use super::{Cell, Refusal, Row};
use crate::model::choices::Condition;

/// For all the rules, each on its own.
const MAX_BUILD_STEPS: usize = 5_000_000;
/// For merging the rules that share columns, beyond which they stay apart.
const MAX_MERGE_STEPS: usize = 2_000;
/// For one question.
const MAX_SEARCH_STEPS: usize = 100_000_000;

pub struct Compiled<'a> {
    builder: Builder<'a>,
    roots: Vec<Node>,
}

impl<'a> Compiled<'a> {
    pub fn new<'c>(
        sizes: &'a [usize],
        conditions: impl IntoIterator<Item = &'c Condition>,
    ) -> Result<Self, Refusal> {
        let rules = conditions.into_iter().flat_map(conjuncts).collect_vec();
        let scopes = rules.iter().map(|it| it.factors().into_iter().unique().collect());
        let Layout { clusters, depths } = Layout::of(sizes, &scopes.collect_vec());
        let mut builder = Builder::new(sizes, depths);
        builder.steps = MAX_BUILD_STEPS;
        let nodes: Option<Vec<Node>> = rules.iter().map(|it| builder.build(it, true)).collect();
        let nodes = nodes.ok_or(Refusal::Tangled)?;
        let merged = |rules: &Vec<usize>| {
            let parts = rules.iter().map(|rule| nodes[*rule]);
            builder.steps = MAX_MERGE_STEPS;
            let whole = parts.clone().try_fold(ALWAYS, |whole, part| builder.both(whole, part));
            whole.map_or_else(|| parts.collect(), |whole| vec![whole])
        };
        let roots = clusters.iter().flat_map(merged).collect();
        Ok(Self { builder, roots })
    }

    /// The rows with only the `kept` values, which are numbered anew. `None` if there is no row.
    pub fn space(&self, kept: &[Vec<usize>]) -> Result<Option<Space>, Refusal> {
        if kept.iter().any(Vec::is_empty) {
            return Ok(None);
        }
        let diagrams = self.roots.iter().map(|it| self.builder.extract(*it, kept)).collect_vec();
        let mut diagrams_of = vec![Vec::new(); kept.len()];
        for (at, diagram) in diagrams.iter().enumerate() {
            diagram.columns.iter().for_each(|column| diagrams_of[*column].push(at));
        }
        let mut blank = Row { values: vec![0; kept.len()], fixed: vec![false; kept.len()] };
        let mut space = Space {
            sizes: kept.iter().map(Vec::len).collect(),
            blank: blank.clone(),
            suspects: (0..diagrams.len()).collect(),
            diagrams,
            diagrams_of,
            blamed_at: vec![0; kept.len()],
            work: 0,
            trail: Vec::new(),
            changes: Vec::new(),
            steps: MAX_SEARCH_STEPS,
        };
        let has_row = space.repair(&mut blank);
        space.blank.values = blank.values;
        space.check()?;
        Ok(has_row.then_some(space))
    }
}

fn conjuncts(condition: &Condition) -> Vec<&Condition> {
    match condition {
        Condition::All(parts) => parts.iter().flat_map(conjuncts).collect(),
        _ => vec![condition],
    }
}

/// Columns in the order of a walk along the rules, which keeps those of one rule close together.
struct Layout {
    /// The rules of each set of columns that rules link.
    clusters: Vec<Vec<usize>>,
    depths: Vec<usize>,
}

impl Layout {
    fn of(sizes: &[usize], scopes: &[Vec<usize>]) -> Self {
        let mut rules_of = vec![Vec::new(); sizes.len()];
        for (rule, scope) in scopes.iter().enumerate() {
            scope.iter().for_each(|column| rules_of[*column].push(rule));
        }
        let mut depths = vec![0; sizes.len()];
        let (mut clusters, mut is_placed, mut depth) = (Vec::new(), vec![false; scopes.len()], 0);
        for first in 0..scopes.len() {
            let (mut rules, mut next) = (Vec::new(), vec![first]);
            while let Some(rule) = next.pop() {
                if std::mem::replace(&mut is_placed[rule], true) {
                    continue;
                }
                rules.push(rule);
                for &column in &scopes[rule] {
                    if depths[column] == 0 {
                        depth += 1;
                        depths[column] = depth;
                        next.extend(rules_of[column].iter().rev());
                    }
                }
            }
            clusters.extend((!rules.is_empty()).then_some(rules));
        }
        Self { clusters, depths }
    }
}

pub struct Space {
    pub sizes: Vec<usize>,
    /// An allowed row with no fixed cell.
    pub blank: Row,
    /// How many nodes have been visited, as a measure of time.
    pub work: usize,
    diagrams: Vec<Diagram>,
    diagrams_of: Vec<Vec<usize>>,
    /// The diagrams with a column that the present question has changed.
    suspects: Vec<usize>,
    /// For each column, the `work` at the last dead end that it had a part in.
    blamed_at: Vec<usize>,
    /// The cells that the present question has fixed, with the values that they had.
    trail: Vec<Cell>,
    changes: Vec<Cell>,
    /// Once none is left, every answer is "no" and [`Self::check`] fails.
    steps: usize,
}

impl Space {
    /// Fails if a question was too hard, since the answers are then not to be trusted.
    pub fn check(&self) -> Result<(), Refusal> {
        if self.steps == 0 { Err(Refusal::Tangled) } else { Ok(()) }
    }

    /// The cells that must change for the row to hold these ones. The row is left as it was.
    pub fn changes(&mut self, row: &mut Row, cells: &[Cell]) -> Option<&[Cell]> {
        if self.steps == 0 || !row.has_room_for(cells) {
            return None;
        }
        self.steps = MAX_SEARCH_STEPS;
        self.trail.clear();
        self.suspects.clear();
        for &(column, value) in cells {
            if row.value(column) != value {
                self.suspects.extend(&self.diagrams_of[column]);
            }
            if !row.fixed[column] {
                self.trail.push((column, row.value(column)));
                row.fix(column, value);
            }
        }
        let is_allowed = self.repair(row);
        self.changes.clear();
        for &(column, before) in &self.trail {
            if before != row.value(column) {
                self.changes.push((column, row.value(column)));
            }
            row.free(column, before);
        }
        is_allowed.then_some(&self.changes)
    }

    /// Fixes these cells of the row, if it can hold them.
    pub fn impose(&mut self, row: &mut Row, cells: &[Cell]) -> bool {
        let Some(changes) = self.changes(row, cells) else { return false };
        changes.iter().for_each(|&(column, value)| row.free(column, value));
        cells.iter().for_each(|&(column, _)| row.fixed[column] = true);
        true
    }

    /// A row with as many of these cells as can occur together, the earlier ones first.
    pub fn row_with(&mut self, cells: impl IntoIterator<Item = Cell>) -> Row {
        let mut row = self.blank.clone();
        cells.into_iter().for_each(|cell| _ = self.impose(&mut row, &[cell]));
        row
    }

    pub fn allows(&mut self, cells: &[Cell]) -> bool {
        let mut blank = std::mem::take(&mut self.blank);
        let is_allowed = self.changes(&mut blank, cells).is_some();
        self.blank = blank;
        is_allowed
    }

    /// Fixes free cells until the row satisfies every diagram. A failure leaves it as it was.
    fn repair(&mut self, row: &mut Row) -> bool {
        let mut change = None;
        for suspect in self.suspects.iter().rev() {
            let diagram = &mut self.diagrams[*suspect];
            self.work += 1;
            match diagram.need(row, &self.sizes, &mut self.work) {
                Need::Nothing => {}
                Need::Change(column, value) => change = change.or(Some((column, value))),
                Need::Impossible => {
                    diagram.columns.iter().for_each(|it| self.blamed_at[*it] = self.work);
                    return false;
                }
            }
        }
        let Some((column, suggested)) = change else { return true };
        let (before, suspects) = (row.value(column), self.suspects.len());
        self.trail.push((column, before));
        self.suspects.extend(&self.diagrams_of[column]);
        for value in (suggested..self.sizes[column]).chain(0..suggested) {
            let started = self.work;
            self.steps = self.steps.saturating_sub(self.suspects.len());
            row.fix(column, value);
            if self.steps > 0 && self.repair(row) {
                return true;
            }
            // No other value helps where this column had no part in the failure.
            if self.blamed_at[column] <= started {
                break;
            }
        }
        self.suspects.truncate(suspects);
        self.trail.pop();
        row.free(column, before);
        false
    }
}
