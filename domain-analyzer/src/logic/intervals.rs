//! Exact sets of numbers.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::model::{Cmp, Num, WholeRange};

/// A place between numbers, where an interval starts or ends.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cut {
    Bottom,
    Below(Num),
    Above(Num),
    Top,
}

/// The cuts at which membership flips, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Intervals(Vec<Cut>);

impl Cut {
    pub fn number(&self) -> Option<&Num> {
        match self {
            Self::Below(number) | Self::Above(number) => Some(number),
            _ => None,
        }
    }

    /// How the numbers after this cut compare with it.
    pub fn as_lower_bound(&self) -> Option<(Cmp, &Num)> {
        Some((if matches!(self, Self::Below(_)) { Cmp::Ge } else { Cmp::Gt }, self.number()?))
    }

    pub fn as_upper_bound(&self) -> Option<(Cmp, &Num)> {
        self.as_lower_bound().map(|(cmp, bound)| (cmp.negated(), bound))
    }

    fn rank(&self) -> (i8, Option<&Num>, bool) {
        match self {
            Self::Bottom => (-1, None, false),
            Self::Below(number) => (0, Some(number), false),
            Self::Above(number) => (0, Some(number), true),
            Self::Top => (1, None, false),
        }
    }
}

impl Ord for Cut {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let is_above = |it: &Self| matches!(it, Self::Above(_));
        match (self.number(), other.number()) {
            (Some(a), Some(b)) => a.cmp(b).then(is_above(self).cmp(&is_above(other))),
            _ => self.rank().0.cmp(&other.rank().0),
        }
    }
}

impl PartialOrd for Cut {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Intervals {
    pub fn all() -> Self {
        Self::between(Cut::Bottom, Cut::Top)
    }

    pub fn between(start: Cut, end: Cut) -> Self {
        Self(if start < end { vec![start, end] } else { Vec::new() })
    }

    pub fn closed(least: Num, greatest: Num) -> Self {
        Self::between(Cut::Below(least), Cut::Above(greatest))
    }

    pub fn of_range(WholeRange { low, high }: WholeRange) -> Self {
        let cut = |(cmp, bound): (Cmp, i64)| match cmp {
            Cmp::Ge | Cmp::Lt => Cut::Below(bound.into()),
            _ => Cut::Above(bound.into()),
        };
        Self::between(cut(low), cut(high))
    }

    pub fn point(number: Num) -> Self {
        Self::closed(number.clone(), number)
    }

    pub fn points(numbers: impl IntoIterator<Item = Num>) -> Self {
        let sorted = numbers.into_iter().sorted().dedup();
        Self(sorted.flat_map(|number| [Cut::Below(number.clone()), Cut::Above(number)]).collect())
    }

    /// The numbers that compare so with a bound.
    pub fn comparing(cmp: Cmp, bound: Num) -> Self {
        match cmp {
            Cmp::Lt => Self::between(Cut::Bottom, Cut::Below(bound)),
            Cmp::Le => Self::between(Cut::Bottom, Cut::Above(bound)),
            Cmp::Gt => Self::between(Cut::Above(bound), Cut::Top),
            Cmp::Ge => Self::between(Cut::Below(bound), Cut::Top),
            Cmp::Eq => Self::point(bound),
            Cmp::Ne => Self::point(bound).complement(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The start and the end of each interval.
    pub fn pieces(&self) -> impl DoubleEndedIterator<Item = (&Cut, &Cut)> + Clone {
        self.0.chunks_exact(2).map(|piece| (&piece[0], &piece[1]))
    }

    /// Each interval as a set of its own.
    pub fn split(&self) -> impl Iterator<Item = Self> {
        self.0.chunks_exact(2).map(|piece| Self(piece.to_vec()))
    }

    /// The first and the last cut.
    pub fn ends(&self) -> Option<(&Cut, &Cut)> {
        self.0.first().zip(self.0.last())
    }

    /// The lowest and the highest bound, if both are finite.
    pub fn bounds(&self) -> Option<(&Num, &Num)> {
        let (start, end) = self.ends()?;
        start.number().zip(end.number())
    }

    pub fn as_point(&self) -> Option<&Num> {
        self.bounds().filter(|(least, greatest)| least == greatest).map(|(point, _)| point)
    }

    pub fn contains(&self, number: &Num) -> bool {
        self.0.partition_point(|cut| cut.rank() <= (0, Some(number), false)) % 2 == 1
    }

    pub fn complement(&self) -> Self {
        self.combine(&Self::all(), |here, anywhere| anywhere && !here)
    }

    pub fn intersect(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && b)
    }

    pub fn union(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a || b)
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a && !b)
    }

    pub fn meets(&self, other: &Self) -> bool {
        self.flips(other, |a, b| a && b).next().is_some()
    }

    pub fn is_within(&self, other: &Self) -> bool {
        self.flips(other, |a, b| a && !b).next().is_none()
    }

    fn combine(&self, other: &Self, keeps: fn(bool, bool) -> bool) -> Self {
        Self(self.flips(other, keeps).cloned().collect())
    }

    fn flips<'a>(
        &'a self,
        other: &'a Self,
        keeps: fn(bool, bool) -> bool,
    ) -> impl Iterator<Item = &'a Cut> {
        let (mut in_self, mut in_other, mut kept) = (false, false, false);
        self.0.iter().merge_join_by(&other.0, |a, b| a.cmp(b)).filter_map(move |cut| {
            in_self ^= cut.has_left();
            in_other ^= cut.has_right();
            let was = std::mem::replace(&mut kept, keeps(in_self, in_other));
            (was != kept).then(|| cut.reduce(|cut, _| cut))
        })
    }

    /// The multiples of `step` in the set, as closed intervals that do not touch.
    pub fn on_grid(&self, step: Option<&Num>) -> Self {
        let Some(step) = step else { return self.clone() };
        let mut cuts: Vec<Cut> = Vec::new();
        for (start, end) in self.pieces() {
            let start = match start {
                Cut::Below(least) => Cut::Below(least.ceil_to(step)),
                Cut::Above(bound) => Cut::Below(&bound.floor_to(step) + step),
                unbounded => unbounded.clone(),
            };
            let end = match end {
                Cut::Above(greatest) => Cut::Above(greatest.floor_to(step)),
                Cut::Below(bound) => Cut::Above(&bound.ceil_to(step) - step),
                unbounded => unbounded.clone(),
            };
            if start >= end {
                continue;
            }
            match (cuts.last().and_then(Cut::number), start.number()) {
                (Some(last), Some(next)) if &(last + step) == next => _ = cuts.pop(),
                _ => cuts.push(start),
            }
            cuts.push(end);
        }
        Self(cuts)
    }

    /// The member that a person would write: a whole number close to `anchor`, or else one with
    /// few digits in the middle of an interval.
    pub fn simplest(&self, step: Option<&Num>, anchor: &Num) -> Option<Num> {
        let whole = step.filter(|step| step.is_whole()).unwrap_or(&Num::ONE);
        self.nearest(whole, anchor).or_else(|| self.on_grid(step).middle(step))
    }

    /// A round member well inside the set: the stand-in for a class.
    pub fn typical(&self, step: Option<&Num>, anchor: &Num) -> Option<Num> {
        let set = self.on_grid(step);
        let start_of_search = set.simplest(step, anchor)?;
        let piece = set.split().find(|piece| piece.contains(&start_of_search))?;
        let unit = step.filter(|step| step.is_whole()).unwrap_or(&Num::ONE);
        let reach =
            |bound: &Num| bound.abs().min(&Num::from(1000) * unit).max(&Num::from(10) * unit);
        let (start, end) = piece.ends()?;
        let (low, high) = match (start.number(), end.number()) {
            (Some(low), Some(high)) => (low.clone(), high.clone()),
            (Some(low), None) => (low.clone(), low + &reach(low)),
            (None, Some(high)) if *high > Num::ONE => {
                (Num::ZERO.max(high - &reach(high)), high.clone())
            }
            (None, Some(high)) => (high - &reach(high), high.clone()),
            (None, None) => return Some(start_of_search),
        };
        Self::between(Cut::Above(low), Cut::Below(high)).middle(step).or(Some(start_of_search))
    }

    fn nearest(&self, step: &Num, target: &Num) -> Option<Num> {
        let target = target.floor_to(step);
        let closest = |(start, end): (&Cut, &Cut)| {
            let raised = start.number().map_or(&target, |least| least.max(&target));
            end.number().map_or(raised, |greatest| greatest.min(raised)).clone()
        };
        // Reversed, so that of two equally close members the greater wins.
        self.on_grid(Some(step)).pieces().rev().map(closest).min_by_key(|it| (it - &target).abs())
    }

    /// The member with the fewest digits, and of those the most central, of the last interval.
    fn middle(&self, step: Option<&Num>) -> Option<Num> {
        let piece = self.split().last()?;
        let (low, high) = piece.bounds()?;
        let centre = &(low + high) / &Num::from(2);
        if low == high {
            return Some(centre);
        }
        let coarsest = (high - low).to_f64().log10().clamp(-400.0, 400.0).floor() as i32;
        let round = (coarsest - 2..=coarsest).rev().map(Num::power_of_ten);
        let mut grids = round.filter(|grid| step.is_none_or(|step| (grid / step).is_whole()));
        let near_centre = |grid: &Num| piece.nearest(grid, &(&centre + &(grid / &Num::from(2))));
        grids.find_map(|grid| near_centre(&grid)).or_else(|| near_centre(step?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn num(text: &str) -> Num {
        Num::parse(text).unwrap()
    }

    fn open(low: &str, high: &str) -> Intervals {
        Intervals::between(Cut::Above(num(low)), Cut::Below(num(high)))
    }

    #[test]
    fn neighbouring_integer_ranges_leave_no_hole() {
        let both =
            Intervals::closed(1.into(), 5.into()).union(&Intervals::closed(6.into(), 9.into()));
        assert_eq!(both.complement().pieces().count(), 3);
        assert_eq!(both.complement().on_grid(Some(&Num::ONE)).pieces().count(), 2);
        assert_eq!(both.on_grid(Some(&Num::ONE)), Intervals::closed(1.into(), 9.into()));
    }

    #[test]
    fn the_simplest_member_has_few_digits() {
        assert_eq!(open("24.9", "25").simplest(None, &Num::ONE), Some(num("24.95")));
        assert_eq!(open("24.9", "27").simplest(None, &Num::ONE), Some(num("25")));
        assert_eq!(open("0", "1").simplest(Some(&num("0.01")), &Num::ONE), Some(num("0.5")));
        assert_eq!(open("0", "1").simplest(Some(&Num::ONE), &Num::ONE), None);
    }

    #[test]
    fn a_typical_member_keeps_away_from_the_edges() {
        let typical = |set: Intervals| set.typical(Some(&Num::ONE), &Num::ONE).unwrap().to_string();
        assert_eq!(typical(Intervals::closed(1.into(), 61.into())), "30");
        assert_eq!(typical(Intervals::comparing(Cmp::Gt, 120.into())), "200");
        assert_eq!(typical(Intervals::comparing(Cmp::Lt, 0.into())), "-10");
        assert_eq!(typical(Intervals::point(7.into())), "7");
    }
}
