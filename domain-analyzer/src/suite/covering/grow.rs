//! A first array, in parameter order: add a column to the rows, then rows for what is left.

use std::cmp::Reverse;

use fastrand::Rng;
use itertools::Itertools;

use super::demand::{Demand, tuple_cells, tuple_count, tuple_number};
use super::space::Space;
use super::{Cell, Row};
use crate::model::choices::Picks;

/// The columns with the most values come first.
pub fn column_order(sizes: &[usize]) -> Vec<usize> {
    (0..sizes.len()).sorted_by_key(|column| Reverse(sizes[*column])).collect()
}

/// Fills and adds to the rows, until they and the `tested` ones hold every allowed tuple.
pub fn grow(
    space: &mut Space,
    demand: &Demand,
    tested: &[Picks],
    mut rows: Vec<Row>,
    random: &mut Rng,
) -> Vec<Row> {
    let sizes = space.sizes.clone();
    let order = column_order(&sizes);
    let mut ranks = vec![0; order.len()];
    order.iter().enumerate().for_each(|(rank, column)| ranks[*column] = rank);
    let mut ending_at = vec![Vec::new(); order.len()];
    for (at, set) in demand.sets().enumerate() {
        let last = set.iter().map(|column| ranks[*column as usize]).max().unwrap_or(0);
        ending_at[last].push(at as u32);
    }
    for (rank, sets) in ending_at.iter().enumerate().filter(|(_, sets)| !sets.is_empty()) {
        let sets = sets.iter().map(|set| demand.set(*set as usize));
        let mut open = Open::new(order[rank], &sizes, sets);
        tested.iter().for_each(|row| open.close(|column| row[column]));
        rows.iter().for_each(|row| open.close_row(row));
        for row in rows.iter_mut().filter(|row| !row.fixed[order[rank]]) {
            open.extend_row(row, space, random);
        }
        open.place_rest(&mut rows, &order[..=rank], space);
    }
    rows
}

/// The tuples that end in one column, and are in no row yet.
struct Open<'a> {
    column: usize,
    sizes: &'a [usize],
    /// Those that still have an open tuple.
    sets: Vec<Set>,
    /// The columns of the sets, without `column`.
    others: Vec<u32>,
    /// Tuples that differ only in `column` are neighbours.
    is_open: Vec<bool>,
}

#[derive(Clone)]
struct Set {
    others: std::ops::Range<usize>,
    first_tuple: usize,
    open: usize,
}

impl<'a> Open<'a> {
    fn new<'d>(column: usize, sizes: &'a [usize], sets: impl Iterator<Item = &'d [u32]>) -> Self {
        let (mut others, mut tuples) = (Vec::new(), 0);
        let set = |columns: &[u32]| {
            let (start, open) = (others.len(), tuple_count(columns, sizes));
            others.extend(columns.iter().filter(|it| **it as usize != column));
            tuples += open;
            Set { others: start..others.len(), first_tuple: tuples - open, open }
        };
        let sets = sets.map(set).collect();
        Self { column, sizes, sets, others, is_open: vec![true; tuples] }
    }

    fn close_row(&mut self, row: &Row) {
        self.close(|column| row.fixed_value(column));
    }

    fn close(&mut self, value: impl Fn(usize) -> Option<usize>) {
        let Some(last) = value(self.column) else { return };
        self.sets.retain_mut(|set| {
            if let Some(number) = tuple_number(&self.others[set.others.clone()], self.sizes, &value)
            {
                let tuple = set.first_tuple + number * self.sizes[self.column] + last;
                set.open -= usize::from(std::mem::take(&mut self.is_open[tuple]));
            }
            set.open > 0
        });
    }

    /// Gives the row the allowed value that closes the most tuples, if any closes one.
    fn extend_row(&mut self, row: &mut Row, space: &mut Space, random: &mut Rng) {
        let size = self.sizes[self.column];
        let mut gains = vec![0u32; size];
        for set in &self.sets {
            let others = &self.others[set.others.clone()];
            if let Some(number) = tuple_number(others, self.sizes, |it| row.fixed_value(it)) {
                let tuples = &self.is_open[set.first_tuple + number * size..][..size];
                std::iter::zip(&mut gains, tuples).for_each(|(gain, it)| *gain += u32::from(*it));
            }
        }
        let first = random.usize(..size);
        while let Some(best) =
            (first..size).chain(0..first).filter(|it| gains[*it] > 0).max_by_key(|it| gains[*it])
        {
            if space.impose(row, &[(self.column, best)]) {
                return self.close_row(row);
            }
            gains[best] = 0;
        }
    }

    /// Puts each tuple that is open and allowed into the first row with room for it.
    fn place_rest(&mut self, rows: &mut Vec<Row>, columns: &[usize], space: &mut Space) {
        let has_room = |row: &Row| columns.iter().any(|column| !row.fixed[*column]);
        let mut roomy = rows.iter().positions(has_room).collect_vec();
        let (size, mut cells) = (self.sizes[self.column], Vec::<Cell>::new());
        for set in self.sets.clone() {
            for number in 0..tuple_count(&self.others[set.others.clone()], self.sizes) * size {
                if !self.is_open[set.first_tuple + number] {
                    continue;
                }
                cells.clear();
                cells.push((self.column, number % size));
                cells.extend(tuple_cells(
                    &self.others[set.others.clone()],
                    self.sizes,
                    number / size,
                ));
                if !space.allows(&cells) {
                    continue;
                }
                let found = roomy.iter().position(|at| {
                    rows[*at].has_room_for(&cells) && space.impose(&mut rows[*at], &cells)
                });
                let place = found.unwrap_or_else(|| {
                    roomy.push(rows.len());
                    rows.push(space.row_with(cells.iter().copied()));
                    roomy.len() - 1
                });
                let row = &rows[roomy[place]];
                self.close_row(row);
                if !has_room(row) {
                    roomy.remove(place);
                }
            }
        }
    }
}
