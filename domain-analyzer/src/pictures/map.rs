//! A map: which region holds each combination of two terms, while the others are held still.

use itertools::Itertools;

use super::Scene;
use super::axis::Slot;
use super::plane::{Plane, Side};
use super::scheme::{Region, Scheme, numbers_in};
use crate::logic::anchor;
use crate::model::{Cmp, Expr, Num, Value};
use crate::study::{Study, listed, shown};

/// Pairs of terms, and values for the other terms, that are tried for the best map.
const MAX_TRIES: usize = 4;

pub struct Map {
    pub title: String,
    pub x: Scale,
    pub y: Scale,
    /// A row for each label of `y`, from the top.
    pub cells: Vec<Vec<Cell>>,
    /// Those that some cell shows.
    pub regions: Vec<Region>,
    /// What a reader must know to take the map rightly.
    pub notes: Vec<String>,
}

pub struct Scale {
    pub term: Expr,
    pub name: String,
    pub labels: Vec<String>,
}

pub struct Cell {
    pub content: Content,
    pub tests: Vec<Point>,
}

/// A test in its cell.
pub struct Point {
    pub x: Spot,
    pub y: Spot,
    /// "weight = 5.0, zone = home"
    pub label: String,
}

/// Where a value lies in the range of a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Spot {
    LowEdge,
    Inside,
    HighEdge,
}

impl Spot {
    fn of(value: &Value, slot: &Slot, edges: &[Num]) -> Option<Self> {
        let (number, numbers) = (value.as_num()?, &slot.set.numbers);
        let (start, end) = numbers.ends().filter(|_| numbers.as_point().is_none())?;
        let ends = [(start, Self::LowEdge), (end, Self::HighEdge)].into_iter();
        let distances =
            ends.filter_map(|(cut, spot)| Some(((cut.number()? - &number).abs(), spot)));
        let (distance, spot) = distances.min_by_key(|(distance, _)| distance.clone())?;
        (distance.is_zero() || edges.contains(&number)).then_some(spot)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Content {
    Region(usize),
    /// No such input can occur.
    Impossible,
    /// It depends on more than the two terms, or is settled elsewhere.
    Open,
}

type Grid = Vec<Vec<Content>>;

impl Map {
    pub fn of(scene: &Scene, scheme: &Scheme, terms: &[Expr]) -> Option<Self> {
        let planes = Plane::candidates(scene, scheme, terms).take(MAX_TRIES);
        let mut second_best = None;
        for map in planes.filter_map(|plane| Self::on(scene, scheme, terms, &plane)) {
            let shows_flaws = map.regions.iter().any(|region| region.kind.is_flaw());
            if shows_flaws || scheme.flaws().next().is_none() {
                return Some(map);
            }
            second_best.get_or_insert(map);
        }
        second_best
    }

    fn on(scene: &Scene, scheme: &Scheme, terms: &[Expr], plane: &Plane) -> Option<Self> {
        let study = scene.study;
        let whole_or_parts = |term: &Expr| match plane.is_apart_from(term) {
            true => vec![term.clone()],
            false => numbers_in(study, term),
        };
        let others = terms.iter().flat_map(whole_or_parts).filter(|it| plane.is_apart_from(it));
        let others = others.unique().collect_vec();
        let goals = scheme.flaws().chain(scheme.regions.iter().rev());
        let goals = goals.take(if others.is_empty() { 1 } else { MAX_TRIES });
        let grids = goals
            .filter_map(|region| held_values(study, &region.test, &others))
            .map(|held| (grid(study, scheme, plane, &held), held));
        let (grid, held) = grids.min_by_key(|(grid, _)| {
            let shown = regions_in(grid);
            let flaws = shown.iter().filter(|at| scheme.regions[**at].kind.is_flaw()).count();
            std::cmp::Reverse((flaws, shown.len()))
        })?;
        if !is_telling(&grid) {
            return None;
        }
        let shown = regions_in(&grid);
        let cell = |content: &Content| match content {
            Content::Region(at) => Content::Region(shown.partition_point(|it| it < at)),
            other => *other,
        };
        let row = |row: &Vec<Content>| {
            row.iter().map(|it| Cell { content: cell(it), tests: Vec::new() }).collect()
        };
        let scale = |side: &Side| Scale {
            term: side.axis.term.clone(),
            name: side.axis.name(),
            labels: side.slots.iter().map(|slot| slot.label.clone()).collect(),
        };
        let mut map = Self {
            title: format!(
                "{:?} by {} and {}",
                scheme.sort,
                plane.x.axis.name(),
                plane.y.axis.name()
            ),
            x: scale(&plane.x),
            y: scale(&plane.y),
            cells: grid.iter().map(row).collect(),
            regions: shown.iter().map(|at| scheme.regions[*at].clone()).collect(),
            notes: notes(plane, &others, &held),
        };
        map.place_tests(scene, plane);
        if plane.y.axis.ty.present().is_numeric() {
            map.y.labels.reverse();
            map.cells.reverse();
        }
        Some(map)
    }

    /// A test is left off if its other inputs take it to another region than the cell's.
    fn place_tests(&mut self, scene: &Scene, plane: &Plane) {
        let edges =
            |side: &Side| side.axis.edges(scene.study).into_iter().map(|it| it.0).collect_vec();
        let (x_edges, y_edges) = (edges(&plane.x), edges(&plane.y));
        for test in scene.tests.into_iter().flatten().filter(|it| it.is_run()) {
            let values = scene.study.solver.as_in_a_test(&test.inputs);
            let place = |side: &Side, edges: &[Num]| {
                let value = Some(side.axis.term.eval(&values)).filter(Value::is_known)?;
                let (at, slot) = side.slots.iter().find_position(|it| it.set.contains(&value))?;
                let spot = Spot::of(&value, slot, edges).unwrap_or(Spot::Inside);
                Some((at, spot, format!("{} = {}", side.axis.name(), shown(&value))))
            };
            let Some((column, x, across)) = place(&plane.x, &x_edges) else { continue };
            let Some((row, y, down)) = place(&plane.y, &y_edges) else { continue };
            let cell = &mut self.cells[row][column];
            if let Content::Region(at) = cell.content
                && self.regions[at].test.holds(&values) == Some(true)
            {
                cell.tests.push(Point { x, y, label: format!("{across}, {down}") });
            }
        }
    }

    pub fn has(&self, is_wanted: impl Fn(&Cell) -> bool) -> bool {
        self.cells.iter().flatten().any(is_wanted)
    }
}

/// An input in a region, with round values for the other numbers where the region allows them.
fn held_values(study: &Study, region: &Expr, others: &[Expr]) -> Option<Vec<Value>> {
    let typical = |term: &Expr| {
        let (ty, range) =
            (study.whole(study.ty(term)).present().clone(), study.range(term).numbers);
        let is_stated = range.bounds()?.1 != ty.limits().as_ref().map_or(&anchor(&ty), |it| &it.1);
        let number = range.typical(ty.step().as_ref(), &anchor(&ty)).filter(|_| is_stated)?;
        Some(term.compare_to(Cmp::Eq, ty.value_at(&number)))
    };
    let round = Expr::all(others.iter().filter_map(typical));
    study.solver.witness(&region.and(&round)).or_else(|| study.solver.witness(region))
}

fn grid(study: &Study, scheme: &Scheme, plane: &Plane, held: &[Value]) -> Grid {
    let Plane { x, y } = plane;
    let domain = plane.holding(held, &study.subject.domain());
    let tests = scheme.regions.iter().map(|it| plane.holding(held, &it.test)).collect_vec();
    let row = |row| {
        let domain = y.axis.within(row, &domain);
        let tests = tests.iter().map(|test| y.axis.within(row, test)).collect_vec();
        let cell = |column| {
            let holds = |test: &Expr| x.axis.within(column, test).holds(&[]);
            if holds(&domain) == Some(false) {
                return Content::Impossible;
            }
            // From the back, so that a flaw wins over the regions that it lies in.
            let region = tests.iter().rposition(|test| holds(test) == Some(true));
            region.map_or(Content::Open, Content::Region)
        };
        x.slots.iter().map(cell).collect()
    };
    y.slots.iter().map(row).collect()
}

/// In order.
fn regions_in(grid: &Grid) -> Vec<usize> {
    let region = |it: &Content| if let Content::Region(at) = it { Some(*at) } else { None };
    grid.iter().flatten().filter_map(region).sorted().dedup().collect()
}

/// Both terms make a difference, and most cells are settled.
fn is_telling(grid: &Grid) -> bool {
    let open = grid.iter().flatten().filter(|it| **it == Content::Open).count();
    regions_in(grid).len() > 1
        && !grid.iter().all_equal()
        && !grid.iter().all(|row| row.iter().all_equal())
        && 2 * open < grid.iter().flatten().count()
}

fn notes(plane: &Plane, others: &[Expr], held: &[Value]) -> Vec<String> {
    let values = others.iter().map(|term| (term, term.eval(held))).filter(|it| it.1.is_known());
    let values = listed(values.map(|(term, value)| match value {
        Value::Bool(truth) => format!("{term} is {truth}"),
        value => format!("{term} = {}", shown(&value)),
    }));
    let sampled = [&plane.x, &plane.y].into_iter().filter(|side| side.is_sampled);
    let sampled = listed(sampled.map(|side| side.axis.name()));
    [
        (!values.is_empty()).then(|| format!("Where {values}.")),
        (!sampled.is_empty()).then(|| format!("Cells are single values of {sampled}.")),
    ]
    .into_iter()
    .flatten()
    .collect()
}
