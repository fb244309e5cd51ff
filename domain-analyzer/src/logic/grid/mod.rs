//! A table whose cells each test one column, as boxes of small whole numbers.
//!
//! Questions about such boxes need no solver, which keeps a table of thousands of rules quick.

mod atoms;
mod axis;
mod cover;
mod index;
mod missing;

use std::cell::{Cell, OnceCell};

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

pub use self::atoms::Atoms;
pub use self::axis::Axis;
pub use self::cover::Pieces;
use self::index::Index;
use super::{Budget, Intervals, ValueSet};
use crate::model::{Expr, Subject, Table};

/// Steps for covering regions with rules, and more for each rule.
const STEPS: (usize, usize) = (20_000_000, 2_000);

/// For each rule, the pairs of rules that are worth keeping.
const CLOSE_PAIRS: usize = 16;

/// Some atoms of each column.
pub type Region = Vec<Atoms>;

pub struct Grid {
    pub axes: Vec<Axis>,
    /// The distinct cells.
    sets: Vec<Atoms>,
    /// Indexes of sets, rule after rule.
    cells: Vec<u32>,
    /// The start and end of each cell, rule after rule. Searches read these far more than the sets.
    hulls: Vec<(u32, u32)>,
    /// The rules with a cell that is no set of its column's values. It counts as all of them.
    pub is_vague: Vec<bool>,
    /// Every combination of atoms can occur: the columns are inputs, and nothing ties them.
    pub is_free: bool,
    /// The inputs that the table must answer.
    expected: Region,
    index: OnceCell<Index>,
    /// The rules whose hulls meet, both ways round and in order. `None` if there are too many.
    close_pairs: OnceCell<Option<Vec<(usize, usize)>>>,
    budget: Budget,
}

impl Grid {
    pub fn new(subject: &Subject, table: &Table) -> Self {
        let (width, height) = (table.columns.len(), table.rules.len());
        let inputs = table.columns.iter().map(|it| it.term.as_input());
        let mut grid = Self {
            axes: Vec::new(),
            sets: Vec::new(),
            cells: vec![0; width * height],
            hulls: Vec::new(),
            is_vague: vec![false; height],
            is_free: subject.constraints.is_empty()
                && inputs.clone().all(|it| it.is_some())
                && inputs.clone().all_unique(),
            expected: Vec::new(),
            index: OnceCell::new(),
            close_pairs: OnceCell::new(),
            budget: Budget(Cell::new(STEPS.0 + STEPS.1 * height)),
        };
        let known = subject.domain();
        let is_plain = |test: &Expr| test.inputs().len() == 1;
        grid.is_free &= known.value().is_some() || known.conjuncts().iter().all(is_plain);
        for column in 0..width {
            grid.add_column(subject, table, column, &known);
        }
        let sets = grid.cells.iter().map(|id| &grid.sets[*id as usize]);
        grid.hulls = sets.map(|it| (it.start, it.end)).collect();
        grid
    }

    fn add_column(&mut self, subject: &Subject, table: &Table, column: usize, known: &Expr) {
        let term = &table.columns[column].term;
        let ty = term.ty(&subject.inputs);
        let mut domain = ValueSet::of_type(&ty);
        for test in known.conjuncts().iter().filter(|it| it.input_mask() & term.input_mask() != 0) {
            match ValueSet::as_written(test, term) {
                Some(set) => domain = domain.intersect(&set),
                None => self.is_free = false,
            }
        }
        let (mut ids, mut sets) = (HashMap::with_capacity(table.rules.len() / 2), Vec::new());
        for (at, rule) in table.rules.iter().enumerate() {
            let cell = &rule.cells[column];
            let id = *ids.entry(cell.identity()).or_insert_with(|| {
                let range = cell.range().map(|it| Intervals::of_range(it).into());
                sets.push(range.or_else(|| ValueSet::as_written(cell.test(), term)));
                sets.len() - 1
            });
            self.is_vague[at] |= sets[id].is_none();
            self.cells[at * table.columns.len() + column] = (self.sets.len() + id) as u32;
        }
        let expects = table.expects.iter().filter(|it| it.0 == column);
        let expects = expects.filter_map(|it| ValueSet::as_written(&it.1, term)).collect_vec();
        let axis = Axis::new(term.clone(), ty, &domain, sets.iter().flatten().chain(&expects));
        self.sets
            .extend(sets.iter().map(|it| it.as_ref().map_or(axis.whole(), |it| axis.atoms(it))));
        self.expected
            .push(expects.iter().fold(axis.whole(), |all, it| all.intersect(&axis.atoms(it))));
        self.axes.push(axis);
    }

    #[inline]
    pub fn cell(&self, rule: usize, column: usize) -> &Atoms {
        &self.sets[self.cells[rule * self.axes.len() + column] as usize]
    }

    pub fn cells(&self, rule: usize) -> impl Iterator<Item = &Atoms> {
        let width = self.axes.len();
        self.cells[rule * width..][..width].iter().map(|id| &self.sets[*id as usize])
    }

    #[inline]
    fn hull(&self, rule: usize) -> &[(u32, u32)] {
        &self.hulls[rule * self.axes.len()..][..self.axes.len()]
    }

    pub fn region(&self, rule: usize) -> Region {
        self.cells(rule).cloned().collect()
    }

    /// Whether the rule is just its box, every point of which can occur.
    pub fn is_exact(&self, rule: usize) -> bool {
        self.is_free && !self.is_vague[rule]
    }

    pub fn is_empty(&self, rule: usize) -> bool {
        self.cells(rule).any(Atoms::is_empty)
    }

    /// True only with a proof.
    pub fn is_within(&self, rule: usize, other: usize) -> bool {
        !self.is_vague[other]
            && std::iter::zip(self.cells(rule), self.cells(other)).all(|(a, b)| a.is_within(b))
    }

    /// The part of a region that the table must answer.
    pub fn expected(&self, region: &Region) -> Region {
        std::iter::zip(region, &self.expected).map(|(a, b)| a.intersect(b)).collect()
    }

    /// A test for each column.
    pub fn tests(&self, region: &Region) -> Vec<Expr> {
        std::iter::zip(&self.axes, region).map(|(axis, atoms)| axis.test(atoms)).collect()
    }

    fn meets(&self, rule: usize, region: &Region) -> bool {
        std::iter::zip(self.cells(rule), region).all(|(cell, atoms)| cell.meets(atoms))
    }

    /// The rules whose boxes meet a region, in their order.
    pub fn meeting(&self, region: &Region) -> Vec<usize> {
        let hull = region.iter().map(|it| (it.start, it.end)).collect_vec();
        self.found(&hull, |rule| self.meets(rule, region))
    }

    /// The other rules whose boxes meet that of a rule, among those that are wanted.
    pub fn rivals(&self, rule: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let meets =
            |other| std::iter::zip(self.cells(rule), self.cells(other)).all(|(a, b)| a.meets(b));
        let fits = |other| is_wanted(other) && meets(other);
        let most = CLOSE_PAIRS * self.is_vague.len();
        let Some(pairs) = self.close_pairs.get_or_init(|| self.index().close_pairs(self, most))
        else {
            return self.found(self.hull(rule), |it| it != rule && fits(it));
        };
        let own = pairs[pairs.partition_point(|it| it.0 < rule)..].iter();
        own.take_while(|it| it.0 == rule).map(|it| it.1).filter(|it| fits(*it)).collect()
    }

    /// The rules that meet a region, or would if each range of it were an atom longer.
    pub fn bordering(&self, region: &Region) -> Vec<usize> {
        let longer = |(atoms, axis): (&Atoms, &Axis)| {
            let runs = atoms.runs().map(|(start, end)| (start.saturating_sub(1), end + 1));
            atoms.union(&Atoms::of_runs(runs).intersect(&axis.numbers()))
        };
        self.meeting(&std::iter::zip(region, &self.axes).map(longer).collect())
    }

    fn found(&self, hull: &[(u32, u32)], fits: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut found = Vec::new();
        self.index().meeting(self, hull, &mut |rule| found.extend(fits(rule).then_some(rule)));
        found.sort_unstable();
        found
    }

    fn index(&self) -> &Index {
        let alive = (0..self.is_vague.len()).filter(|it| !self.is_empty(*it));
        self.index.get_or_init(|| Index::of(self, &mut alive.collect_vec()))
    }
}
