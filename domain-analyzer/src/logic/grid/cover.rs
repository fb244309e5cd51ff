//! What some rules leave of a region, found by splitting it where the rules fall apart.

use super::index::Cut;
use super::{Atoms, Grid, Region};

/// Rules that are taken one at a time, without a search for a cut.
const FEW: usize = 3;

/// A rule that meets the region, with the number of columns in which it does not cover it.
#[derive(Clone, Copy)]
struct Candidate {
    rule: usize,
    open: usize,
}

struct Search<'a> {
    grid: &'a Grid,
    region: Region,
    found: Pieces,
    kept: usize,
    wanted: usize,
}

/// Regions that do not meet each other.
#[derive(Default)]
pub struct Pieces {
    pub listed: Vec<Region>,
    /// Those that were only counted.
    pub unlisted: usize,
    /// The search came to its end.
    pub is_all: bool,
}

impl Grid {
    /// Parts of a region that none of the rules meets. So many are `kept`, and the rest are counted.
    /// The search ends once it has kept as many as are `wanted`.
    pub fn uncovered(&self, region: Region, rules: &[usize], kept: usize, wanted: usize) -> Pieces {
        let candidate = |&rule: &usize| {
            let cells = std::iter::zip(&region, self.cells(rule));
            Candidate { rule, open: cells.filter(|(atoms, cell)| !atoms.is_within(cell)).count() }
        };
        let meeting = rules.iter().filter(|it| self.meets(**it, &region));
        let candidates: Vec<Candidate> = meeting.map(candidate).collect();
        let mut search = Search { grid: self, region, found: Pieces::default(), kept, wanted };
        let is_all = search.region.iter().any(Atoms::is_empty) || search.run(&candidates);
        Pieces { is_all, ..search.found }
    }

    /// True only with a proof.
    pub fn is_covered(&self, rule: usize, by: &[usize]) -> bool {
        let rest = self.uncovered(self.region(rule), by, 1, 1);
        rest.listed.is_empty() && rest.is_all
    }
}

impl Search<'_> {
    /// False if it stopped early.
    fn run(&mut self, candidates: &[Candidate]) -> bool {
        if self.found.listed.len() == self.kept && candidates.len() <= 1 {
            // One rule leaves a piece for each column in which it does not cover the region.
            self.found.unlisted += candidates.first().map_or(1, |it| it.open);
            return true;
        }
        let Some(widest) = candidates.iter().min_by_key(|it| it.open) else {
            self.found.listed.push(self.region.clone());
            return self.found.listed.len() < self.wanted;
        };
        if widest.open == 0 {
            return true;
        }
        if !self.grid.budget.spend(candidates.len() + self.region.len()) {
            return false;
        }
        let (column, divider) = self.divider(candidates, widest.rule);
        let whole = std::mem::take(&mut self.region[column]);
        let goes_on = [whole.intersect(&divider), whole.minus(&divider)].into_iter().all(|part| {
            // Without branches, since the side that a rule is on cannot be foreseen.
            let (mut remaining, mut count) = (candidates.to_vec(), 0);
            for it in candidates {
                let cell = self.grid.cell(it.rule, column);
                let closes = part.is_within(cell) & !whole.is_within(cell);
                remaining[count] = Candidate { open: it.open - usize::from(closes), ..*it };
                count += usize::from(cell.meets(&part));
            }
            self.region[column] = part;
            self.run(&remaining[..count])
        });
        self.region[column] = whole;
        goes_on
    }

    /// Where no cut parts the rules well, a cell of the rule that is closest to covering all.
    fn divider(&self, candidates: &[Candidate], widest: usize) -> (usize, Atoms) {
        if let Some(cut) = (candidates.len() > FEW)
            .then(|| Cut::best(self.grid, candidates, |it| it.rule))
            .flatten()
            .filter(|it| it.crossing < 3)
        {
            return (cut.column, Atoms::range(0, cut.at));
        }
        let is_open =
            |rule, column: usize| !self.region[column].is_within(self.grid.cell(rule, column));
        let columns = (0..self.region.len()).rev().filter(|column| is_open(widest, *column));
        let busy =
            |column: &usize| candidates.iter().filter(|it| is_open(it.rule, *column)).count();
        // A sliver goes first, so that the rule's other cells cut up nothing but the sliver.
        let is_sliver = |column: &usize| {
            let whole = &self.region[*column];
            whole.intersect(self.grid.cell(widest, *column)).width() * 4 <= whole.width()
        };
        let sliver = columns.clone().find(is_sliver);
        let column = sliver.or_else(|| columns.max_by_key(busy)).unwrap_or_default();
        (column, self.grid.cell(widest, column).clone())
    }
}
