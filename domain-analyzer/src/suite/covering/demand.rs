//! The sets of columns whose tuples a suite must hold.

use itertools::Itertools;

use super::Refusal;

pub const MAX_TUPLES: u128 = 100_000_000;
pub const MAX_ROWS: usize = 1_000_000;

/// Every set that has the columns `with`, and so many more from `among`.
#[derive(Clone)]
pub struct Family {
    pub with: Vec<usize>,
    pub among: Vec<usize>,
    pub more: usize,
}

impl Family {
    pub fn of(among: Vec<usize>, strength: usize) -> Self {
        Self { with: Vec::new(), more: strength.min(among.len()), among }
    }

    /// Those of its sets that have this column.
    pub fn through(&self, column: usize) -> Option<Self> {
        let mut family = self.clone();
        if !self.with.contains(&column) {
            family.among.remove(self.among.iter().position(|it| *it == column)?);
            family.more = self.more.checked_sub(1)?;
            family.with.push(column);
        }
        Some(family)
    }

    /// Counted without listing the sets.
    fn tuples(&self, sizes: &[usize]) -> u128 {
        let mut of_length = vec![0u128; self.more + 1];
        of_length[0] = self.with.iter().fold(1, |all, it| all.saturating_mul(sizes[*it] as u128));
        for column in &self.among {
            for length in (1..=self.more).rev() {
                let longer = of_length[length - 1].saturating_mul(sizes[*column] as u128);
                of_length[length] = of_length[length].saturating_add(longer);
            }
        }
        of_length[self.more]
    }
}

pub struct Demand {
    /// The columns of all sets, one set after another.
    columns: Vec<u32>,
    starts: Vec<u32>,
    /// The most columns in a set.
    pub strength: usize,
}

impl Demand {
    /// Refuses families that are past the limit, before any memory is spent on them.
    pub fn check(families: &[Family], sizes: &[usize]) -> Result<(), Refusal> {
        let tuples = families.iter().fold(0u128, |all, it| all.saturating_add(it.tuples(sizes)));
        if tuples > MAX_TUPLES { Err(Refusal::Tuples(tuples)) } else { Ok(()) }
    }

    pub fn new(
        families: &[Family],
        sizes: &[usize],
        is_wanted: impl Fn(&[usize]) -> bool,
    ) -> Result<Self, Refusal> {
        Self::check(families, sizes)?;
        let mut demand = Self { columns: Vec::new(), starts: vec![0], strength: 0 };
        for family in families {
            for more in family.among.iter().copied().combinations(family.more) {
                let set = [&family.with[..], &more].concat();
                if set.iter().map(|column| sizes[*column]).product::<usize>() > MAX_ROWS {
                    return Err(Refusal::Rows(MAX_ROWS));
                }
                if !set.is_empty() && is_wanted(&set) {
                    demand.columns.extend(set.iter().map(|column| *column as u32));
                    demand.starts.push(demand.columns.len() as u32);
                    demand.strength = demand.strength.max(set.len());
                }
            }
        }
        Ok(demand)
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn set(&self, set: usize) -> &[u32] {
        &self.columns[self.starts[set] as usize..self.starts[set + 1] as usize]
    }

    pub fn sets(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.count()).map(|set| self.set(set))
    }
}

/// How many tuples these columns have.
pub fn tuple_count(columns: &[u32], sizes: &[usize]) -> usize {
    columns.iter().map(|column| sizes[*column as usize]).product()
}

/// The number of the tuple that a row has in these columns, if it has a value in each.
pub fn tuple_number(
    columns: &[u32],
    sizes: &[usize],
    value: impl Fn(usize) -> Option<usize>,
) -> Option<usize> {
    let mut columns = columns.iter().map(|column| *column as usize);
    columns.try_fold(0, |number, column| Some(number * sizes[column] + value(column)?))
}

/// The cells of the tuple with this number, the last column first.
pub fn tuple_cells(
    columns: &[u32],
    sizes: &[usize],
    mut number: usize,
) -> impl Iterator<Item = super::Cell> {
    columns.iter().rev().map(move |column| {
        let size = sizes[*column as usize];
        let value = number % size;
        number /= size;
        (*column as usize, value)
    })
}
