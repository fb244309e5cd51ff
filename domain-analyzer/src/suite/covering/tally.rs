//! Which rows hold each tuple, kept up to date as cells change.

use super::demand::{Demand, tuple_cells, tuple_count, tuple_number};
use super::{Cell, Row};
use crate::model::choices::Picks;

pub struct Tally<'a> {
    demand: &'a Demand,
    sizes: Vec<usize>,
    /// A row keeps its number when another is removed.
    pub rows: Vec<Row>,
    /// The numbers of the rows that are not removed.
    pub live: Vec<usize>,
    tuples: Vec<Tuple>,
    first_tuples: Vec<u32>,
    sets_of: Vec<Vec<u32>>,
    /// For each row and column, the weight of the tuples that no other row holds.
    losses: Vec<u32>,
    /// The tuples that some row held, and none holds now.
    pub missing: Vec<Missing>,
    /// No array with fewer rows holds all the tuples.
    pub least_rows: usize,
    /// A measure of the time spent, which repeats exactly.
    pub steps: usize,
}

#[derive(Clone, Copy)]
struct Tuple {
    count: u32,
    /// The exclusive or of the rows that hold it, which is the row itself when there is one.
    holders: u32,
    /// It grows while the tuple is missing, which leads the search out of dead ends. It is
    /// zero for a tuple that is ruled out, which a row may hold between two changes.
    weight: u32,
}

pub struct Missing {
    tuple: usize,
    pub cells: Vec<Cell>,
}

impl<'a> Tally<'a> {
    pub fn new(demand: &'a Demand, sizes: &[usize], rows: Vec<Row>, tested: &[Picks]) -> Self {
        let mut tally = Self {
            demand,
            sizes: sizes.to_vec(),
            live: (0..rows.len()).collect(),
            tuples: Vec::new(),
            first_tuples: Vec::new(),
            sets_of: vec![Vec::new(); sizes.len()],
            losses: vec![0; rows.len() * sizes.len()],
            missing: Vec::new(),
            least_rows: 0,
            steps: 0,
            rows,
        };
        (0..demand.count()).for_each(|set| tally.count(set, tested));
        tally
    }

    fn count(&mut self, set: usize, tested: &[Picks]) {
        let (columns, first) = (self.demand.set(set), self.tuples.len());
        self.first_tuples.push(first as u32);
        columns.iter().for_each(|column| self.sets_of[*column as usize].push(set as u32));
        let unheld = Tuple { count: 0, holders: 0, weight: 0 };
        self.tuples.resize(first + tuple_count(columns, &self.sizes), unheld);
        let tuples = &mut self.tuples[first..];
        for number in
            tested.iter().filter_map(|row| tuple_number(columns, &self.sizes, |it| row[it]))
        {
            // Two, so that no row is ever its only holder.
            tuples[number].count = 2;
        }
        let mut needed = 0;
        for (at, row) in self.rows.iter().enumerate() {
            let tuple = &mut tuples[row.tuple(columns, &self.sizes)];
            needed += usize::from(tuple.count == 0);
            *tuple =
                Tuple { count: tuple.count + 1, holders: tuple.holders ^ at as u32, weight: 1 };
        }
        self.least_rows = self.least_rows.max(needed);
        for tuple in tuples.iter().filter(|tuple| tuple.count == 1) {
            let losses = &mut self.losses[tuple.holders as usize * self.sizes.len()..];
            columns.iter().for_each(|column| losses[*column as usize] += 1);
        }
    }

    /// For each column, what changing the row's cell would cost.
    pub fn losses(&self, row: usize) -> &[u32] {
        &self.losses[row * self.sizes.len()..][..self.sizes.len()]
    }

    pub fn weight(&self, missing: &Missing) -> u32 {
        self.tuples[missing.tuple].weight
    }

    pub fn stress(&mut self, missing: usize) {
        self.tuples[self.missing[missing].tuple].weight += 1;
    }

    pub fn remove(&mut self, row: usize) {
        self.live.retain(|it| *it != row);
        for set in 0..self.demand.count() {
            let number = self.rows[row].tuple(self.demand.set(set), &self.sizes);
            self.release(set, number, row);
        }
        self.steps += self.demand.count();
    }

    pub fn change(&mut self, row: usize, (column, value): Cell) {
        for at in 0..self.sets_of[column].len() {
            let set = self.sets_of[column][at] as usize;
            let (mut old, mut new) = (0, 0);
            for other in self.demand.set(set).iter().map(|it| *it as usize) {
                let present = self.rows[row].value(other);
                old = old * self.sizes[other] + present;
                new = new * self.sizes[other] + if other == column { value } else { present };
            }
            self.release(set, old, row);
            self.hold(set, new, row);
        }
        self.rows[row].free(column, value);
        self.steps += 2 * self.sets_of[column].len();
    }

    #[inline]
    fn release(&mut self, set: usize, number: usize, row: usize) {
        let at = self.first_tuples[set] as usize + number;
        let tuple = &mut self.tuples[at];
        tuple.count -= 1;
        tuple.holders ^= row as u32;
        let Tuple { count, holders, weight } = *tuple;
        if count == 1 {
            self.add_loss(set, holders as usize, weight as i32);
        } else if count == 0 && weight > 0 {
            self.add_loss(set, row, -(weight as i32));
            let cells = tuple_cells(self.demand.set(set), &self.sizes, number).collect();
            self.missing.push(Missing { tuple: at, cells });
        }
    }

    #[inline]
    fn hold(&mut self, set: usize, number: usize, row: usize) {
        let at = self.first_tuples[set] as usize + number;
        let tuple = &mut self.tuples[at];
        let Tuple { count, holders, weight } = *tuple;
        tuple.count += 1;
        tuple.holders ^= row as u32;
        if count == 1 {
            self.add_loss(set, holders as usize, -(weight as i32));
        } else if count == 0 {
            self.add_loss(set, row, weight as i32);
            if let Some(place) = self.missing.iter().position(|it| it.tuple == at) {
                self.missing.swap_remove(place);
            }
        }
    }

    fn add_loss(&mut self, set: usize, row: usize, weight: i32) {
        for column in self.demand.set(set) {
            let loss = &mut self.losses[row * self.sizes.len() + *column as usize];
            *loss = loss.wrapping_add_signed(weight);
        }
    }
}
