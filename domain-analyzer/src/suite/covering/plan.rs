//! From a model's plan to its arrays: the valid choices, nested groups, then the special choices.

use std::cmp::Reverse;
use std::time::Instant;

use fastrand::Rng;
use itertools::Itertools;

use super::array::Array;
use super::demand::{Demand, Family};
use super::space::{Compiled, Space};
use super::{Refusal, Request, Row, listing};
use crate::model::Role;
use crate::model::choices::*;

/// The choices of each factor that an array may use.
pub type Kept = Vec<Vec<usize>>;

pub fn valid_choices(model: &Model) -> Kept {
    let valid = |it: &Factor| it.choices.iter().positions(|it| it.role == Role::Valid).collect();
    model.factors.iter().map(valid).collect()
}

fn combined_factors(model: &Model) -> Vec<usize> {
    model.factors.iter().positions(|factor| !factor.is_result).collect()
}

/// A factor is combined at its own strength with those of no greater strength.
pub fn families(model: &Model, strength: usize) -> Vec<Family> {
    let strength_of = |factor: &usize| model.factors[*factor].strength.unwrap_or(strength);
    let mut factors = combined_factors(model);
    factors.sort_by_key(|factor| Reverse(strength_of(factor)));
    let mut families = Vec::new();
    for (at, factor) in factors.iter().enumerate() {
        let (later, more) = (&factors[at + 1..], strength_of(factor).saturating_sub(1));
        families.push(Family { with: vec![*factor], ..Family::of(later.to_vec(), more) });
        if more >= later.len() {
            break;
        }
    }
    let of_group = |it: &Group| Family::of(it.factors.clone(), it.strength.unwrap_or(strength));
    families.extend(model.plan.groups.iter().map(of_group));
    families
}

/// A nested group takes part in no set with more of its factors than its strength.
pub fn demand(
    model: &Model,
    strength: usize,
    families: &[Family],
    sizes: &[usize],
) -> Result<Demand, Refusal> {
    Demand::new(families, sizes, |set| fits(model, strength, set))
}

fn fits(model: &Model, strength: usize, set: &[usize]) -> bool {
    let inside = |group: &Group| set.iter().filter(|it| group.factors.contains(it)).count();
    let fits = |group: &Group| inside(group) <= group.strength.unwrap_or(strength);
    let mut groups = model.plan.groups.iter();
    groups.clone().all(|it| !it.is_nested || fits(it))
        || groups.any(|it| fits(it) && inside(it) == set.len())
}

pub struct Planner<'a> {
    model: &'a Model,
    compiled: &'a Compiled<'a>,
    request: &'a Request<'a>,
    random: Rng,
}

/// One array to make.
struct Job<'a> {
    compiled: &'a Compiled<'a>,
    kept: &'a Kept,
    tested: &'a [Picks],
    seeds: &'a [Picks],
    /// Among how many arrays the default effort is shared.
    shares: usize,
    /// The array of the valid choices gets the time for shrinking.
    is_main: bool,
}

impl<'a> Planner<'a> {
    pub fn new(model: &'a Model, compiled: &'a Compiled<'a>, request: &'a Request<'a>) -> Self {
        Self { model, compiled, request, random: Rng::with_seed(request.seed) }
    }

    pub fn rows(&mut self) -> Result<Vec<Picks>, Refusal> {
        let (model, valid) = (self.model, valid_choices(self.model));
        let specials = model.factors.iter().enumerate().flat_map(|(factor, it)| {
            it.choices.iter().positions(|it| it.role != Role::Valid).map(move |it| (factor, it))
        });
        let specials = specials.collect_vec();
        let (compiled, tested) = (self.compiled, self.request.tested);
        let main =
            Job { compiled, kept: &valid, tested, seeds: &model.seeds, shares: 1, is_main: true };
        let mut rows = match model.plan.criterion {
            Criterion::Strength(strength) => self.valid_rows(&main, strength)?,
            criterion => self.listed(&main, criterion)?,
        };
        for &(factor, choice) in &specials {
            let mut alone = vec![None; valid.len()];
            alone[factor] = Some(choice);
            if model.specials == Specials::Alone {
                rows.push(alone);
                continue;
            }
            let mut kept = valid.clone();
            kept[factor] = vec![choice];
            let seeds = model.seeds.iter().filter(|it| it[factor] == Some(choice));
            let seeds = &seeds.cloned().collect_vec();
            let job = Job { kept: &kept, seeds, shares: specials.len(), is_main: false, ..main };
            rows.extend(match model.plan.criterion {
                Criterion::Strength(strength) => {
                    let all = families(model, strength);
                    let own = all.iter().filter_map(|it| it.through(factor)).collect_vec();
                    self.array(&job, |sizes| demand(model, strength, &own, sizes))?
                }
                Criterion::Base => self.listed(&job, Criterion::Base)?.drain(..).take(1).collect(),
                Criterion::All => self.listed(&job, Criterion::All)?,
            });
        }
        Ok(rows)
    }

    fn valid_rows(&mut self, job: &Job, strength: usize) -> Result<Vec<Picks>, Refusal> {
        let (model, families) = (self.model, families(self.model, strength));
        let plain = |sizes: &[usize]| demand(model, strength, &families, sizes);
        let mut rows = self.nested_rows(job, strength)?;
        if rows.is_empty() {
            return self.array(job, plain);
        }
        // Rules may leave tuples that the groups' own rows cannot hold. One that lies partly in a
        // group is let go, since it would undo the limit on that group's rows.
        let groups = &model.plan.groups;
        let straddles = |set: &[usize], group: &Group| {
            group.is_nested && !set.iter().map(|it| group.factors.contains(it)).all_equal()
        };
        let mut rest = families.clone();
        rest.push(Family::of(combined_factors(model), 1));
        let rest = |sizes: &[usize]| {
            Demand::new(&rest, sizes, |set| {
                let is_inside = |it: &Group| set.iter().all(|factor| it.factors.contains(factor));
                fits(model, strength, set)
                    && (groups.iter().any(is_inside) || !groups.iter().any(|it| straddles(set, it)))
            })
        };
        let tested = &[job.tested, &rows].concat();
        let is_held = |seed: &Picks| rows.iter().any(|row| extends(row, seed));
        let seeds = &job.seeds.iter().filter(|seed| !is_held(seed)).cloned().collect_vec();
        rows.extend(self.array(&Job { tested, seeds, is_main: false, ..*job }, rest)?);
        Ok(rows)
    }

    /// Gives each nested group a column of its own, whose values are the rows of its array.
    fn nested_rows(&mut self, job: &Job, strength: usize) -> Result<Vec<Picks>, Refusal> {
        let model = self.model;
        let groups = model.plan.groups.iter().filter(|group| group.is_nested).collect_vec();
        if groups.is_empty() {
            return Ok(Vec::new());
        }
        let (mut sizes, mut kept, mut links) = (model.sizes(), job.kept.clone(), Vec::new());
        let mut units = combined_factors(model);
        for group in &groups {
            let inside = Family::of(group.factors.clone(), group.strength.unwrap_or(strength));
            let family = [inside, Family::of(neighbours(model, group), 1)];
            let own = Job { is_main: false, ..*job };
            let rows = self.array(&own, |sizes| Demand::new(&family, sizes, |_| true))?;
            let cells = |row: &Picks| {
                group.factors.iter().filter_map(|it| Some((*it, row[*it]?))).collect_vec()
            };
            let (rows, column) = (rows.iter().map(cells).unique().collect_vec(), sizes.len());
            for cell in rows.iter().flatten().unique() {
                let holders = rows.iter().map(|row| row.contains(cell)).collect();
                let holds = Condition::is(cell.0, sizes[cell.0], cell.1);
                links.push(Condition::Among(column, holders).implies(holds));
            }
            units.retain(|unit| !group.factors.contains(unit));
            units.push(column);
            sizes.push(rows.len());
            kept.push((0..rows.len()).collect());
        }
        let rules = links.iter().chain(model.rules.iter().map(|rule| &rule.condition));
        let compiled = Compiled::new(&sizes, rules)?;
        let family = [Family::of(units.clone(), strength)];
        let job = Job { compiled: &compiled, kept: &kept, tested: &[], ..*job };
        let mut rows = self.array(&job, |sizes| Demand::new(&family, sizes, |_| true))?;
        // Rules can crowd values of other factors out of the rows that combine the groups. Those
        // values then meet each group's factors, and not each of its rows, if that saves the rows.
        let columns = units.split_off(units.len() - groups.len());
        let least = rows.iter().map(|row| &row[model.factors.len()..]).unique().count();
        if groups.len() == strength && strength > 1 && rows.len() > least {
            let mut loose = families(model, strength);
            loose.push(Family::of(columns, strength));
            let is_wanted = |set: &[usize]| fits(model, strength, set);
            let fewer = self.array(&job, |sizes| Demand::new(&loose, sizes, is_wanted))?;
            rows = if fewer.len() <= least { fewer } else { rows };
        }
        rows.iter_mut().for_each(|row| row.truncate(model.factors.len()));
        Ok(rows)
    }

    fn array(
        &mut self,
        job: &Job,
        demand: impl Fn(&[usize]) -> Result<Demand, Refusal>,
    ) -> Result<Vec<Picks>, Refusal> {
        let Some(mut space) = job.compiled.space(job.kept)? else { return Ok(Vec::new()) };
        let demand = demand(&space.sizes)?;
        let seed = |picks: Picks| {
            space.row_with(picks.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?))))
        };
        let seeds = renumbered(job.seeds, job.kept).into_iter().map(seed).collect_vec();
        let (seeded, weights) = (seeds.len(), self.weights(job.kept));
        let time = self.request.shrink.filter(|_| job.is_main);
        let array = Array {
            space: &mut space,
            demand: &demand,
            tested: &renumbered(job.tested, job.kept),
            seeds,
            weights: weights.clone(),
            shares: job.shares,
            deadline: time.and_then(|time| Instant::now().checked_add(time)),
            random: &mut self.random,
        };
        let mut rows = array.rows();
        let weight = |row: &Row| -> u64 {
            weights.iter().enumerate().map(|(at, it)| u64::from(it[row.value(at)])).sum()
        };
        let seeded = seeded.min(rows.len());
        rows[seeded..].sort_by_cached_key(|row| Reverse(weight(row)));
        self.picks(rows, &mut space, job.kept)
    }

    fn listed(&self, job: &Job, criterion: Criterion) -> Result<Vec<Picks>, Refusal> {
        let Some(mut space) = job.compiled.space(job.kept)? else { return Ok(Vec::new()) };
        let columns = combined_factors(self.model);
        let rows = match criterion {
            Criterion::Base => listing::base(&mut space, &columns, &self.weights(job.kept)),
            _ => listing::all(&mut space, &columns)?,
        };
        let mut rows = self.picks(rows, &mut space, job.kept)?;
        rows.retain(|row| !job.tested.contains(row));
        Ok(rows)
    }

    fn weights(&self, kept: &Kept) -> Vec<Vec<u32>> {
        let weight = |factor: usize, choice: usize| {
            self.model.factors.get(factor).map_or(1, |it| it.choices[choice].weight)
        };
        let of_factor = |(at, kept): (usize, &Vec<usize>)| {
            kept.iter().map(|choice| weight(at, *choice)).collect()
        };
        kept.iter().enumerate().map(of_factor).collect()
    }

    /// Rows in the model's numbers. A result that the other factors leave open has no choice.
    fn picks(&self, rows: Vec<Row>, space: &mut Space, kept: &Kept) -> Result<Vec<Picks>, Refusal> {
        let is_result = |at: usize| self.model.factors.get(at).is_some_and(|it| it.is_result);
        let fixed = (0..kept.len()).map(|at| !is_result(at) && at < self.model.factors.len());
        let fixed = fixed.collect_vec();
        let picks = |mut row: Row| {
            row.fixed.clone_from(&fixed);
            let pick = |at: usize| {
                let possible = |value: &usize| space.changes(&mut row, &[(at, *value)]).is_some();
                let is_open = is_result(at) && (0..kept[at].len()).filter(possible).count() > 1;
                (!is_open).then(|| kept[at][row.value(at)])
            };
            (0..kept.len()).map(pick).collect()
        };
        let rows = rows.into_iter().map(picks).collect();
        space.check().map(|()| rows)
    }
}

/// The factors that rules tie to a group, whose rows must leave room for each of their choices.
/// One with more choices than any in the group is left out, since it would add rows to it.
fn neighbours(model: &Model, group: &Group) -> Vec<usize> {
    let size = |factor: &usize| model.factors[*factor].choices.len();
    let largest = group.factors.iter().map(size).max().unwrap_or(0);
    let scopes = model.rules.iter().map(|rule| rule.condition.factors());
    let tied = scopes.filter(|scope| scope.iter().any(|it| group.factors.contains(it))).flatten();
    tied.filter(|it| !group.factors.contains(it) && size(it) <= largest).unique().collect()
}

/// The rows that have only kept choices, in the numbers of those.
pub fn renumbered(rows: &[Picks], kept: &Kept) -> Vec<Picks> {
    let renumber = |row: &Picks| {
        let cell = |(at, kept): (usize, &Vec<usize>)| match row.get(at).copied().flatten() {
            Some(choice) => kept.iter().position(|it| *it == choice).map(Some),
            None => Some(None),
        };
        kept.iter().enumerate().map(cell).collect()
    };
    rows.iter().filter_map(renumber).collect()
}
