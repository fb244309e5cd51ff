//! The values of one term, cut into slots within which no test of that term changes.

use foldhash::HashMap;
use itertools::Itertools;

use super::scheme::{Scheme, is_root};
use crate::logic::{Cut, Intervals, ValueSet};
use crate::model::*;
use crate::program::one_line;
use crate::study::{Edge, Study, as_cell};

/// A type's own limit ends a line if it is as near as 255 or midnight. Beyond, the line runs on.
const MAX_NEAR_LIMIT: i64 = 100_000;

pub struct Axis {
    pub term: Expr,
    pub ty: Type,
    pub range: ValueSet,
    /// The conditions that test nothing but the term, in the order of the source.
    conditions: Vec<Expr>,
    sets: HashMap<Expr, ValueSet>,
}

#[derive(Clone)]
pub struct Slot {
    pub set: ValueSet,
    pub label: String,
}

impl Axis {
    pub fn new(study: &Study, scheme: &Scheme, term: &Expr) -> Self {
        let ty = study.whole(study.ty(term));
        let step = ty.present().step();
        let is_value = |bound: &Num| step.as_ref().is_none_or(|step| (bound / step).is_whole());
        let set = |condition: &Expr| {
            let mut set = ValueSet::as_written(condition, term)?;
            if !bounds(&set.numbers).all(is_value) {
                set.numbers = set.numbers.on_grid(step.as_ref());
            }
            Some((condition.clone(), set))
        };
        let sets: Vec<(Expr, ValueSet)> = scheme.conditions().filter_map(set).collect();
        let conditions = sets.iter().map(|(condition, _)| condition.clone()).collect();
        let (term, range) = (term.clone(), study.range(term));
        Self { term, ty, range, conditions, sets: sets.into_iter().collect() }
    }

    pub fn name(&self) -> String {
        one_line(&self.term.to_string())
    }

    pub fn is_untested(&self) -> bool {
        self.conditions.is_empty()
    }

    /// Whether it is an input, a field or a length, and so can have any value in its range.
    pub fn is_plain(&self) -> bool {
        is_root(&self.term) || matches!(self.term.operation(), Some((Op::Len(_), _)))
    }

    pub fn settles(&self, condition: &Expr) -> bool {
        self.sets.contains_key(condition)
    }

    /// The edges of the term that a test can reach, each with its number.
    pub fn edges<'a>(&self, study: &'a Study) -> Vec<(Num, &'a Edge)> {
        let own = study.edges().iter().filter(|it| it.limit.left == self.term && it.is_settable);
        own.filter_map(|it| Some((it.limit.moved(study, it.offset).value()?.as_num()?, it)))
            .collect()
    }

    /// The numbers at which a test changes or the range ends, and some more, in order.
    pub fn stops(&self, more: impl IntoIterator<Item = Num>) -> Vec<Num> {
        let limits = self.ty.present().limits();
        let is_far_limit = |it: &&Num| {
            it.abs() > Num::from(MAX_NEAR_LIMIT)
                && limits.as_ref().is_some_and(|(low, high)| [low, high].contains(it))
        };
        let ends =
            bounds(&self.range.numbers).filter(|it| !is_far_limit(it)).cloned().collect_vec();
        let tested = self.sets.values().flat_map(|set| bounds(&set.numbers)).cloned();
        let inside = tested.chain(more).filter(|it| self.range.numbers.contains(it));
        inside.chain(ends).sorted().dedup().collect()
    }

    pub fn point(&self, number: &Num) -> Slot {
        let label = match self.ty.present() {
            Type::Float if number.places().is_some_and(|it| it < 10) && number.bits() < 64 => {
                number.to_string()
            }
            ty => ty.value_at(number).to_string(),
        };
        Slot { set: Intervals::point(number.clone()).into(), label }
    }

    /// What lies before the first stop, then each stop with what follows it.
    pub fn numbers(&self, stops: &[Num]) -> Vec<Slot> {
        let stretch = |from: Option<&Num>, to: Option<&Num>| {
            let from = from.cloned().map_or(Cut::Bottom, Cut::Above);
            let between = Intervals::between(from, to.cloned().map_or(Cut::Top, Cut::Below));
            Slot { set: between.intersect(&self.range.numbers).into(), label: String::new() }
        };
        let each = stops.iter().enumerate();
        let rest = each.flat_map(|(at, it)| [self.point(it), stretch(Some(it), stops.get(at + 1))]);
        std::iter::once(stretch(None, stops.first())).chain(rest).collect()
    }

    /// The values that are no numbers, in the groups that the tests tell apart.
    pub fn others(&self) -> Vec<Slot> {
        let mut rest = self.range.clone();
        rest.numbers = Intervals::default();
        let in_order = rest.pieces();
        let mut groups = vec![rest];
        for set in self.conditions.iter().map(|condition| &self.sets[condition]) {
            let halves =
                groups.iter().flat_map(|it| [set, &set.complement()].map(|by| it.intersect(by)));
            groups = halves.filter(|half| !half.is_empty()).collect();
        }
        groups.sort_by_cached_key(|group| in_order.iter().position(|it| it.meets(group)));
        groups.into_iter().filter(|it| !it.is_empty()).map(|set| self.labelled(set)).collect()
    }

    /// As few slots as the tests allow.
    pub fn bands(&self) -> Vec<Slot> {
        let slots = self.numbers(&self.stops([])).into_iter().filter(|it| self.has_values(it));
        let truths = |slot: &Slot| self.sets.values().map(|set| set.meets(&slot.set)).collect_vec();
        let alike = slots.chunk_by(truths);
        let bands = alike.into_iter().filter_map(|(_, slots)| {
            let set = slots.fold(ValueSet::default(), |all, slot| all.union(&slot.set));
            let (start, end) = set.numbers.ends()?;
            Some(self.labelled(Intervals::between(start.clone(), end.clone()).into()))
        });
        bands.chain(self.others()).collect()
    }

    fn labelled(&self, set: ValueSet) -> Slot {
        let label = match set.within(&self.ty).numbers.as_point() {
            Some(number) => self.point(number).label,
            None if set.is_endless() => "other".into(),
            None => as_cell(&set.to_test(&self.term, &self.ty, &self.range), &self.term),
        };
        Slot { set, label }
    }

    /// False for the stretch between two neighbouring integers, and outside the range.
    pub fn has_values(&self, slot: &Slot) -> bool {
        !slot.set.intersect(&self.range).within(&self.ty).is_empty()
    }

    pub fn test(&self, slot: &Slot) -> Expr {
        slot.set.within(&self.ty).to_test(&self.term, &self.ty, &self.range)
    }

    /// What is left of a test once the term is known to lie in a slot.
    pub fn within(&self, slot: &Slot, test: &Expr) -> Expr {
        let value = slot.set.numbers.as_point().map(|it| self.ty.present().value_at(it));
        test.rewrite(&mut |part| match self.sets.get(part) {
            Some(set) => Some(Expr::truth(set.meets(&slot.set))),
            None => value.clone().filter(|_| *part == self.term).map(Expr::constant),
        })
    }
}

fn bounds(set: &Intervals) -> impl Iterator<Item = &Num> {
    set.pieces().flat_map(|(start, end)| [start, end]).filter_map(Cut::number)
}
