//! Sets of a column's atoms, by their numbers.

use itertools::Itertools;

/// The numbers from `start` up to but without `end`, less some holes. Most sets have none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atoms {
    pub(super) start: u32,
    pub(super) end: u32,
    /// The numbers in between at which membership flips.
    holes: Option<Box<[u32]>>,
}

impl Atoms {
    pub fn range(start: u32, end: u32) -> Self {
        if start < end { Self { start, end, holes: None } } else { Self::default() }
    }

    /// The runs come in the order of their starts, and may be empty, touch or overlap.
    pub fn of_runs(runs: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let (mut set, mut holes) = (Self::default(), Vec::new());
        for (start, end) in runs.into_iter().filter(|(start, end)| start < end) {
            if set.is_empty() {
                set.start = start;
            } else if start > set.end {
                holes.extend([set.end, start]);
            }
            set.end = set.end.max(end);
        }
        Self { holes: (!holes.is_empty()).then(|| holes.into()), ..set }
    }

    pub fn runs(&self) -> impl Iterator<Item = (u32, u32)> {
        self.flips().tuples()
    }

    /// With its holes.
    pub fn width(&self) -> u32 {
        self.end - self.start
    }

    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    pub fn holds(&self, atom: u32) -> bool {
        (self.start..self.end).contains(&atom)
            && self
                .holes
                .as_ref()
                .is_none_or(|it| it.partition_point(|flip| *flip <= atom) % 2 == 0)
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        let is_near = (self.start < other.end) & (other.start < self.end);
        match self.holes.is_none() && other.holes.is_none() {
            true => is_near,
            false => is_near && self.combined(other, |a, b| a && b).next().is_some(),
        }
    }

    /// For a set that is not empty.
    #[inline]
    pub fn is_within(&self, other: &Self) -> bool {
        let is_inside = (other.start <= self.start) & (self.end <= other.end);
        match other.holes {
            None => is_inside,
            Some(_) => is_inside && self.combined(other, |a, b| a && !b).next().is_none(),
        }
    }

    pub fn intersect(&self, other: &Self) -> Self {
        match self.holes.is_none() && other.holes.is_none() {
            true => Self::range(self.start.max(other.start), self.end.min(other.end)),
            false => Self::of_runs(self.combined(other, |a, b| a && b).tuples()),
        }
    }

    pub fn minus(&self, other: &Self) -> Self {
        if self.holes.is_none() && other.holes.is_none() {
            let (below, above) = (self.end.min(other.start), self.start.max(other.end));
            return Self::of_runs([(self.start, below), (above, self.end)]);
        }
        Self::of_runs(self.combined(other, |a, b| a && !b).tuples())
    }

    pub fn union(&self, other: &Self) -> Self {
        Self::of_runs(self.runs().merge(other.runs()))
    }

    fn flips(&self) -> impl Iterator<Item = u32> {
        let end = |it| (!self.is_empty()).then_some(it);
        end(self.start).into_iter().chain(self.holes.iter().flatten().copied()).chain(end(self.end))
    }

    fn combined(&self, other: &Self, keeps: fn(bool, bool) -> bool) -> impl Iterator<Item = u32> {
        let (mut in_self, mut in_other, mut kept) = (false, false, false);
        self.flips().merge_join_by(other.flips(), u32::cmp).filter_map(move |flip| {
            in_self ^= flip.has_left();
            in_other ^= flip.has_right();
            let was = std::mem::replace(&mut kept, keeps(in_self, in_other));
            (was != kept).then(|| flip.reduce(|flip, _| flip))
        })
    }
}
