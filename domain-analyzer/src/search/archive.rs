//! The inputs that a search keeps: for each thing that a run can do, the one that came closest.

use std::collections::VecDeque;
use std::rc::Rc;

use fastrand::Rng;
use foldhash::HashMap;
use itertools::Itertools;

use crate::criteria::Observation;
use crate::model::{Span, Value};
use crate::program::{Ending, Event};

/// Features beyond which no new ones are kept.
const MAX_FEATURES: usize = 5000;

pub struct Entry {
    pub arguments: Vec<Value>,
    pub cost: usize,
    pub ends_well: bool,
    pub is_exact: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Feature {
    Outcome(Span, bool),
    Rounds(Span, usize),
    /// A comparison came out below, at or above its limit, in a run with this way out. An edge
    /// shows only in a run that gets past the other tests.
    Side(Span, std::cmp::Ordering, Exit),
    /// The mutant of this goal went another way.
    Strays(usize),
}

/// The last statement of a run, and its result if that is a truth.
type Exit = (usize, Option<bool>);

struct Record {
    feature: Feature,
    entry: Rc<Entry>,
    distance: f64,
    /// With its sign, for a comparison.
    gap: f64,
    /// Children since it last came closer.
    tries: usize,
}

pub struct Archive {
    records: Vec<Record>,
    places: HashMap<Feature, usize>,
    /// For each goal, the first input that met it.
    champions: Vec<Option<Rc<Entry>>>,
    pub is_open: Vec<bool>,
    /// The records of mutants that strayed, some of which may be dead by now.
    strays: Vec<usize>,
    has_good_run: bool,
    /// The records of comparisons that have come closer since they were last aimed from.
    closer: VecDeque<usize>,
}

impl Archive {
    pub fn new(goals: usize) -> Self {
        Self {
            records: Vec::new(),
            places: HashMap::default(),
            champions: vec![None; goals],
            is_open: vec![true; goals],
            strays: Vec::new(),
            has_good_run: false,
            closer: VecDeque::new(),
        }
    }

    pub fn forgo(&mut self, goals: impl IntoIterator<Item = usize>) {
        goals.into_iter().for_each(|at| self.is_open[at] = false);
    }

    pub fn open(&self) -> Vec<usize> {
        self.is_open.iter().positions(|it| *it).collect()
    }

    pub fn champions(&self) -> impl Iterator<Item = (usize, &Rc<Entry>)> {
        self.champions.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)))
    }

    pub fn elite(&self) -> impl Iterator<Item = &Rc<Entry>> {
        let closest = self.records.iter().map(|it| &it.entry);
        self.champions.iter().flatten().chain(closest).unique_by(|it| Rc::as_ptr(it))
    }

    /// Whether a run is reason enough to take on arguments of another kind than was inferred.
    pub fn welcomes(&self, seen: &Observation) -> bool {
        let is_new = |event: &Event| match *event {
            Event::Decision(span, truth) | Event::Condition(span, truth) => self
                .places
                .get(&Feature::Outcome(span, truth))
                .is_none_or(|at| !self.records[*at].entry.ends_well),
            _ => false,
        };
        seen.trace.is_exact()
            && (!self.has_good_run || seen.trace.calls.iter().flatten().any(is_new))
    }

    pub fn add(&mut self, arguments: Vec<Value>, cost: usize, ends_well: bool, seen: &Observation) {
        let trace = &seen.trace;
        let entry = Rc::new(Entry { arguments, cost, ends_well, is_exact: trace.is_exact() });
        self.has_good_run |= ends_well && matches!(trace.ending, Ending::Returns(_));
        for &goal in seen.met.iter().chain(&seen.likely) {
            // An input on which the function fails is a last resort.
            if self.is_open[goal] && (ends_well || self.champions[goal].is_none()) {
                (self.champions[goal], self.is_open[goal]) = (Some(entry.clone()), !ends_well);
            }
        }
        let truth = if let Ending::Returns(value) = &trace.ending { value.as_bool() } else { None };
        let exit = (if ends_well { trace.last.start } else { 0 }, truth);
        for event in trace.events() {
            let (feature, gap) = match *event {
                Event::Decision(span, truth) | Event::Condition(span, truth) => {
                    (Feature::Outcome(span, truth), 0.0)
                }
                Event::Rounds(span, rounds) => (Feature::Rounds(span, rounds.min(4)), 0.0),
                Event::Comparison(span, gap) if !gap.is_nan() => {
                    (Feature::Side(span, (gap + 0.0).total_cmp(&0.0), exit), gap)
                }
                _ => continue,
            };
            self.offer(feature, gap.abs(), gap, &entry);
        }
        for &(goal, reach) in &seen.near {
            self.offer(Feature::Strays(goal), -(reach as f64), 0.0, &entry);
        }
        self.offer(Feature::Outcome(Span::at(exit.0), truth == Some(true)), 0.0, 0.0, &entry);
    }

    fn offer(&mut self, feature: Feature, distance: f64, gap: f64, entry: &Rc<Entry>) {
        /// How much less plain an input may be that takes over from one that led nowhere.
        const DRIFT: usize = 12;
        const STALE: usize = 8;
        let Some(&at) = self.places.get(&feature) else {
            if self.records.len() < MAX_FEATURES {
                self.strays
                    .extend(matches!(feature, Feature::Strays(_)).then_some(self.records.len()));
                self.closer
                    .extend(matches!(feature, Feature::Side(..)).then_some(self.records.len()));
                self.places.insert(feature, self.records.len());
                self.records.push(Record {
                    feature,
                    entry: entry.clone(),
                    distance,
                    gap,
                    tries: 0,
                });
            }
            return;
        };
        let record = &mut self.records[at];
        let (old, new) = ((!record.entry.ends_well, record.distance), (!entry.ends_well, distance));
        let drifts = matches!(feature, Feature::Strays(_))
            && record.tries >= STALE
            && entry.cost <= record.entry.cost + DRIFT;
        let is_plainer = entry.cost < record.entry.cost && !matches!(feature, Feature::Strays(_));
        if new < old || (new == old && (is_plainer || drifts)) {
            if new < old && matches!(feature, Feature::Side(..)) && !self.closer.contains(&at) {
                self.closer.push_back(at);
            }
            let tries = if new < old || drifts { 0 } else { record.tries };
            *record = Record { feature, entry: entry.clone(), distance, gap, tries };
        }
    }

    /// An input to vary, and the gap that it has to close. One that was tried less goes first.
    pub fn parent(&mut self, random: &mut Rng) -> Option<(Vec<Value>, f64)> {
        let (records, is_open) = (&self.records, &self.is_open);
        self.strays
            .retain(|at| matches!(records[*at].feature, Feature::Strays(goal) if is_open[goal]));
        let at = match random.usize(..5) {
            _ if records.is_empty() => return None,
            0 | 1 if !self.strays.is_empty() => self.strays[random.usize(..self.strays.len())],
            _ => {
                let drawn = std::iter::repeat_with(|| random.usize(..records.len())).take(3);
                let is_spent =
                    |it: &Record| matches!(it.feature, Feature::Strays(goal) if !is_open[goal]);
                drawn.min_by_key(|at| (is_spent(&records[*at]), records[*at].tries))?
            }
        };
        let record = &mut self.records[at];
        record.tries += 1;
        Some((record.entry.arguments.clone(), record.gap))
    }

    /// An input that has not been aimed from yet, and its gap.
    pub fn next_closer(&mut self) -> Option<(&[Value], f64)> {
        let record = &self.records[self.closer.pop_front()?];
        Some((&record.entry.arguments, record.gap))
    }

    pub fn any(&self, random: &mut Rng) -> &[Value] {
        random.choice(&self.records).map_or(&[], |it| &it.entry.arguments)
    }
}
