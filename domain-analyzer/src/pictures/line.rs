//! A number line: a row of bars for each region, over evenly spaced ticks.
//!
//! Places count from the left: tick `n` is at `2n + 1`, and the even places lie between ticks.

use foldhash::HashMap;
use itertools::Itertools;

use super::Scene;
use super::axis::{Axis, Slot};
use super::scheme::{Kind, Region, Scheme, Sort};
use crate::logic::ValueSet;
use crate::model::{Expr, Num, Span};
use crate::study::{Edge, Study};
use crate::suite::{Status, status};

/// Ticks beyond which a line is no help.
const MAX_TICKS: usize = 130;
/// Nodes in all that one line asks the solver, beyond which it is given up to keep a hover quick.
const MAX_EFFORT: usize = 1000;

pub struct Line {
    pub title: String,
    pub ticks: Vec<Tick>,
    /// The last place on the number line. Ticks beyond it are values such as null.
    pub last_number: Option<usize>,
    pub rows: Vec<Row>,
}

pub struct Tick {
    pub label: String,
    pub edge: Option<Mark>,
}

/// The least tested of the edges at a tick.
pub struct Mark {
    /// `None` where there can be no tests.
    pub status: Option<Status>,
    /// Another edge at this value has a test.
    pub is_partly_tested: bool,
    pub label: String,
    pub span: Span,
}

pub struct Row {
    pub name: String,
    pub kind: Kind,
    pub span: Span,
    pub bars: Vec<Bar>,
}

pub struct Bar {
    pub from: (usize, End),
    pub to: (usize, End),
    /// The region may hold only some of the inputs here, since it tests other things too.
    pub is_partial: bool,
    pub span: Span,
    pub note: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum End {
    Endless,
    Open,
    Closed,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cover {
    None,
    Some,
    All,
}

impl Line {
    /// `None` unless the term makes a difference to some region.
    pub fn of(scene: &Scene, scheme: &Scheme, term: &Expr) -> Option<Self> {
        let (study, axis) = (scene.study, Axis::new(scene.study, scheme, term));
        let edges = axis.edges(study);
        let stops = axis.stops(edges.iter().map(|(number, _)| number.clone()));
        let others = axis.others();
        if axis.is_untested() || !(1..=MAX_TICKS).contains(&(stops.len() + others.len())) {
            return None;
        }
        let nothing = || Slot { set: ValueSet::default(), label: String::new() };
        let mut slots = if stops.is_empty() { vec![nothing()] } else { axis.numbers(&stops) };
        slots.extend(others.into_iter().flat_map(|slot| [slot, nothing()]));
        let mark = |stop: &Num| {
            let here = edges.iter().filter(|(number, _)| number == stop);
            let marks = here.map(|(_, edge)| Mark::of(scene, edge)).collect_vec();
            let has_test = marks.iter().any(|mark| mark.status == Some(Status::Tested));
            let least = marks.into_iter().min_by_key(|mark| mark.status)?;
            Some(Mark {
                is_partly_tested: has_test && least.status != Some(Status::Tested),
                ..least
            })
        };
        let ticks = slots.iter().skip(1).step_by(2).enumerate();
        let ticks = ticks
            .map(|(at, slot)| Tick {
                label: slot.label.clone(),
                edge: stops.get(at).and_then(mark),
            })
            .collect();
        let last_number = (!stops.is_empty()).then_some(2 * stops.len());
        let rows = Tracer::new(study, &axis, &slots, last_number).rows(scheme);
        let title = format!("{:?} by {}", scheme.sort, axis.name());
        (!rows.is_empty()).then_some(Self { title, ticks, last_number, rows })
    }

    pub fn has_partial_bars(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.bars).any(|bar| bar.is_partial)
    }
}

impl Mark {
    fn of(scene: &Scene, edge: &Edge) -> Self {
        let status = scene.tests.map(|tests| status(scene.study, &edge.met_by(scene.study), tests));
        Self { status, is_partly_tested: false, label: edge.label(), span: edge.limit.span }
    }
}

/// Follows regions along an axis.
struct Tracer<'a> {
    study: &'a Study<'a>,
    axis: &'a Axis,
    slots: &'a [Slot],
    has_values: Vec<bool>,
    last_number: Option<usize>,
    solved: HashMap<(Expr, Expr), Cover>,
    effort: usize,
}

impl<'a> Tracer<'a> {
    fn new(
        study: &'a Study,
        axis: &'a Axis,
        slots: &'a [Slot],
        last_number: Option<usize>,
    ) -> Self {
        let is_allowed = |slot: &Slot| {
            (axis.is_plain() && study.subject.constraints.is_empty())
                || study.solver.witness(&axis.test(slot)).is_some()
        };
        let has_values = slots.iter().map(|it| axis.has_values(it) && is_allowed(it)).collect();
        Self { study, axis, slots, has_values, last_number, solved: HashMap::default(), effort: 0 }
    }

    /// From left to right, and then a row for the gaps and one for the overlaps.
    fn rows(&mut self, scheme: &Scheme) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        let (mut varies, mut is_telling) = (false, false);
        for region in &scheme.regions {
            let covers = self.covers(region);
            if self.effort > MAX_EFFORT {
                return Vec::new();
            }
            let real = std::iter::zip(&covers, &self.has_values).filter(|(_, is_real)| **is_real);
            let is_even = real.map(|(cover, _)| cover).all_equal();
            varies |= !is_even;
            // A result or a flaw that is the same all along is about some other term.
            let is_aside = is_even && (region.kind.is_flaw() || scheme.sort == Sort::Results);
            if is_aside && region.kind.is_flaw() {
                continue;
            }
            let Region { name, kind, span, .. } = region.clone();
            let bars = self.bars(region, &covers);
            if bars.is_empty() && (is_aside || !self.study.solver.is_impossible(&region.test)) {
                continue;
            }
            is_telling |= !is_aside && !kind.is_flaw();
            match rows.iter_mut().find(|row| kind.is_flaw() && row.kind == kind) {
                Some(row) => row.bars.extend(bars),
                None => rows.push(Row { name, kind, span, bars }),
            }
        }
        let start = |row: &Row| row.bars.first().map_or(usize::MAX, |bar| bar.from.0);
        rows.sort_by_key(|row| (row.kind.is_flaw(), start(row)));
        if varies && is_telling { rows } else { Vec::new() }
    }

    fn covers(&mut self, region: &Region) -> Vec<Cover> {
        let mut covers = (0..self.slots.len()).map(|at| self.cover(&region.test, at)).collect_vec();
        // Nothing lies between neighbouring values, so a bar that holds both goes on.
        for at in (2..self.last_number.unwrap_or(0)).step_by(2) {
            if !self.has_values[at] && !self.slots[at].set.is_empty() {
                covers[at] = covers[at].max(covers[at - 1].min(covers[at + 1]));
            }
        }
        covers
    }

    fn cover(&mut self, test: &Expr, at: usize) -> Cover {
        let (slot, solver) = (&self.slots[at], &self.study.solver);
        let is_between_values = !self.axis.has_values(slot);
        if !slot.set.meets(&self.axis.range) || !(self.has_values[at] || is_between_values) {
            return Cover::None;
        }
        let rest = self.axis.within(slot, test);
        match rest.as_bool() {
            Some(true) => return Cover::All,
            None if !is_between_values => {}
            _ => return Cover::None,
        }
        let is_apart = rest.input_mask() & self.axis.term.input_mask() == 0
            && self.study.subject.constraints.is_empty();
        let here = if is_apart { Expr::truth(true) } else { self.axis.test(slot) };
        *self.solved.entry((here, rest)).or_insert_with_key(|(here, rest)| {
            self.effort += here.size() + rest.size();
            if self.effort > MAX_EFFORT {
                return Cover::None;
            }
            match solver.witness(&here.and(rest)) {
                None => Cover::None,
                Some(_) if solver.is_impossible(&here.and(&rest.not())) => Cover::All,
                Some(_) => Cover::Some,
            }
        })
    }

    fn bars(&self, region: &Region, covers: &[Cover]) -> Vec<Bar> {
        let is_number = |at: usize| Some(at) <= self.last_number;
        let runs = (0..covers.len()).chunk_by(|at| (covers[*at], is_number(*at)));
        let bar = |cover: Cover, places: Vec<usize>| {
            let (first, last) = (*places.first()?, *places.last()?);
            let end = |at: usize, beyond: usize| match at {
                _ if at % 2 == 1 => (at, End::Closed),
                _ if at == 0 && beyond == 0 => (at, End::Endless),
                _ if !is_number(beyond) => (at, End::Endless),
                _ => (beyond, End::Open),
            };
            (cover != Cover::None && places.iter().any(|at| self.has_values[*at])).then(|| Bar {
                from: end(first, first.saturating_sub(1)),
                to: end(last, last + 1),
                is_partial: cover == Cover::Some,
                span: region.span,
                note: region.note.clone(),
            })
        };
        runs.into_iter().filter_map(|((cover, _), places)| bar(cover, places.collect())).collect()
    }
}
