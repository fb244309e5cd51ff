//! Solves linear relations exactly: Fourier–Motzkin elimination, and branching for the holes in
//! domains and between integers.

use std::collections::BTreeMap;

use super::formula::Relation;
use super::intervals::Intervals;
use super::linear::Linear;
use super::terms::{Aim, Terms, Var};
use super::{Answer, Budget};
use crate::model::{Cmp, Num};

/// Rows beyond which elimination is given up. It can square their number at each step.
const MAX_ROWS: usize = 400;
const MAX_BRANCH_DEPTH: usize = 24;

pub type Domains = BTreeMap<Var, Intervals>;
pub type Point = BTreeMap<Var, Num>;

pub struct Relations<'a> {
    pub terms: &'a Terms,
    pub budget: &'a Budget,
}

/// A variable, and the rows that bound it by those that are eliminated later.
type Stage = (Var, Vec<Relation>);

impl Relations<'_> {
    /// A value for each variable of the relations.
    pub fn solve(&self, relations: &[Relation], domains: &Domains) -> Answer<Point> {
        let vars = relations.iter().flat_map(|it| &it.sum.terms).map(|(var, _)| *var);
        let domain = |var: Var| (var, domains.get(&var).unwrap_or(self.terms.domain(var)).clone());
        let domains = vars.map(domain).collect();
        // A proof needs no simple point, and most of its questions have an easy one.
        let easy = (self.terms.aim != Aim::Witness).then(|| self.greedy(relations, &domains));
        easy.flatten().map_or_else(|| self.branch(relations.to_vec(), domains, 0), Answer::Found)
    }

    /// Gives each variable in turn a value that suits those before it.
    fn greedy(&self, relations: &[Relation], domains: &Domains) -> Option<Point> {
        let mut point = Point::new();
        for (var, domain) in domains {
            let rows = relations.iter().filter(|row| row.sum.factor(var).is_some());
            let narrow = |all: Intervals, row| all.intersect(&solutions(row, *var, &point));
            point.insert(*var, self.terms.pick(*var, &rows.fold(domain.clone(), narrow))?);
        }
        let holds = |row: &Relation| row.cmp.accepts(value_of(&row.sum, &point).cmp(&Num::ZERO));
        relations.iter().all(holds).then_some(point)
    }

    fn branch(&self, relations: Vec<Relation>, domains: Domains, depth: usize) -> Answer<Point> {
        if depth > MAX_BRANCH_DEPTH {
            return Answer::Undecided;
        }
        let stages = match self.eliminate(&relations, &domains) {
            Answer::Found(stages) => stages,
            Answer::None => return Answer::None,
            Answer::Undecided => return Answer::Undecided,
        };
        let unequal = || relations.iter().filter(|it| it.cmp == Cmp::Ne);
        let mut point = Point::new();
        for (var, rows) in stages.iter().rev() {
            let allowed =
                |all: Intervals, row: &Relation| all.intersect(&solutions(row, *var, &point));
            let range = rows.iter().fold(Intervals::all(), allowed);
            let members = range.intersect(&domains[var]);
            let distinct = unequal().fold(members.clone(), allowed);
            let Some(value) = self.terms.pick(*var, &distinct).or(self.terms.pick(*var, &members))
            else {
                let Some(hole) = range.simplest(None, &Num::ZERO) else { return Answer::Undecided };
                return Answer::first([Cmp::Gt, Cmp::Lt], |side| {
                    let half = domains[var].intersect(&Intervals::comparing(side, hole.clone()));
                    let mut domains = domains.clone();
                    domains.insert(*var, half.on_grid(self.terms.step(*var)));
                    self.branch(relations.clone(), domains, depth + 1)
                });
            };
            point.insert(*var, value);
        }
        let is_broken = |it: &Relation| it.cmp == Cmp::Ne && value_of(&it.sum, &point).is_zero();
        let Some(broken) = relations.iter().position(is_broken) else {
            return Answer::Found(point);
        };
        Answer::first([Cmp::Lt, Cmp::Gt], |side| {
            let mut relations = relations.clone();
            relations[broken].cmp = side;
            self.branch(relations, domains.clone(), depth + 1)
        })
    }

    fn eliminate(&self, relations: &[Relation], domains: &Domains) -> Answer<Vec<Stage>> {
        let mut rows = Vec::new();
        let mut fresh: Vec<Relation> =
            relations.iter().filter(|it| it.cmp != Cmp::Ne).cloned().collect();
        for (var, domain) in domains {
            let Some(bounds) = bounding_rows(*var, domain) else { return Answer::None };
            fresh.extend(bounds);
        }
        let mut left: Vec<Var> = domains.keys().copied().collect();
        let mut stages = Vec::new();
        loop {
            if rows.len() + fresh.len() > MAX_ROWS || !self.budget.spend(fresh.len() + 1) {
                return Answer::Undecided;
            }
            if !fresh.drain(..).all(|row| self.add(&mut rows, row)) {
                return Answer::None;
            }
            let Some(var) = self.next_to_eliminate(&rows, &left) else {
                return Answer::Found(stages);
            };
            left.retain(|it| *it != var);
            let bounding: Vec<Relation> =
                rows.extract_if(.., |it| it.sum.factor(&var).is_some()).collect();
            fresh = without(var, &bounding);
            stages.push((var, bounding));
        }
    }

    /// Adds a row as `<`, `<=` or `==`, tightened to the grid. False if it cannot hold.
    fn add(&self, rows: &mut Vec<Relation>, mut row: Relation) -> bool {
        let Some((_, first)) = row.sum.terms.iter().min_by_key(|(var, _)| *var) else {
            return row.cmp.accepts(row.sum.constant.cmp(&Num::ZERO));
        };
        let is_flipped = matches!(row.cmp, Cmp::Gt | Cmp::Ge);
        let scale = &Num::from(if is_flipped { -1 } else { 1 }) / &first.abs();
        row.sum = row.sum.scaled(&scale);
        row.cmp = if is_flipped { row.cmp.mirrored() } else { row.cmp };
        if let Some(grid) = self.grid(&row) {
            let floor = row.sum.constant.floor_to(&grid);
            match row.cmp {
                Cmp::Eq if floor != row.sum.constant => return false,
                Cmp::Lt => (row.sum.constant, row.cmp) = (&floor + &grid, Cmp::Le),
                _ => row.sum.constant = row.sum.constant.ceil_to(&grid),
            }
        }
        let is_twin = |it: &&mut Relation| it.cmp != Cmp::Eq && it.sum.is_parallel_to(&row.sum);
        let strength = |it: &Relation| (it.sum.constant.clone(), it.cmp == Cmp::Lt);
        match rows.iter_mut().find(is_twin).filter(|_| row.cmp != Cmp::Eq) {
            Some(twin) if strength(twin) < strength(&row) => *twin = row,
            Some(_) => {}
            None => rows.push(row),
        }
        true
    }

    /// What the variable part of a row is always a multiple of.
    fn grid(&self, row: &Relation) -> Option<Num> {
        let widen = |grid: Num, (var, factor): &(Var, Num)| {
            Some(grid.gcd(&(factor * self.terms.step(*var)?)))
        };
        row.sum.terms.iter().try_fold(Num::ZERO, widen)
    }

    /// First a variable that an equation gives exactly, since no integer is lost that way. Then
    /// fractions before integers, and late terms before early ones, which so get the simple values.
    fn next_to_eliminate(&self, rows: &[Relation], left: &[Var]) -> Option<Var> {
        let given_by = |row: &Relation| {
            let grid = self.grid(row);
            let is_unit = |(var, factor): &&(Var, Num)| match self.terms.step(*var) {
                Some(step) => grid == Some((factor * step).abs()),
                None => true,
            };
            row.sum.terms.iter().filter(is_unit).map(|(var, _)| *var).max()
        };
        let given = rows.iter().filter(|row| row.cmp == Cmp::Eq).find_map(given_by);
        given.or_else(|| {
            left.iter().copied().max_by_key(|var| (self.terms.step(*var).is_none(), *var))
        })
    }
}

/// The rows for the ends of a domain, or `None` if it is empty.
fn bounding_rows(var: Var, domain: &Intervals) -> Option<Vec<Relation>> {
    let row = |cmp: Cmp, bound: &Num| Relation {
        sum: Linear::variable(var).minus(&Linear::constant(bound.clone())),
        cmp,
    };
    if let Some(point) = domain.as_point() {
        return Some(vec![row(Cmp::Eq, point)]);
    }
    let (start, end) = domain.ends()?;
    let lower = start.as_lower_bound().map(|(cmp, bound)| row(cmp, bound));
    Some(
        lower.into_iter().chain(end.as_upper_bound().map(|(cmp, bound)| row(cmp, bound))).collect(),
    )
}

/// What rows say of their other variables.
fn without(var: Var, rows: &[Relation]) -> Vec<Relation> {
    let factor = |row: &Relation| row.sum.factor(&var).cloned().unwrap_or(Num::ONE);
    let cancel = |row: &Relation, with: &Relation| Relation {
        sum: row.sum.clone().plus(&with.sum, &-&(&factor(row) / &factor(with))),
        cmp: if with.cmp == Cmp::Lt { Cmp::Lt } else { row.cmp },
    };
    if let Some(equation) = rows.iter().find(|row| row.cmp == Cmp::Eq) {
        return rows.iter().map(|row| cancel(row, equation)).collect();
    }
    let (lower, upper): (Vec<_>, Vec<_>) = rows.iter().partition(|row| factor(row).is_negative());
    itertools::iproduct!(lower, upper).map(|(low, high)| cancel(low, high)).collect()
}

/// The values of `var` that satisfy a row. All of them while another of its variables is open.
fn solutions(row: &Relation, var: Var, point: &Point) -> Intervals {
    let is_settled = row.sum.terms.iter().all(|(it, _)| *it == var || point.contains_key(it));
    let Some(factor) = row.sum.factor(&var).filter(|_| is_settled) else { return Intervals::all() };
    let cmp = if factor.is_negative() { row.cmp.mirrored() } else { row.cmp };
    Intervals::comparing(cmp, -&(&value_of(&row.sum, point) / factor))
}

/// Counts a variable without a value as zero.
fn value_of(sum: &Linear<Var>, point: &Point) -> Num {
    let products = sum.terms.iter().filter_map(|(var, factor)| Some(factor * point.get(var)?));
    products.fold(sum.constant.clone(), |total, product| &total + &product)
}
