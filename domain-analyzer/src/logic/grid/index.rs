//! Finds the rules near a region without looking at the others.

use super::Grid;

/// Rules that are too few to be worth a cut.
const LEAF: usize = 8;
/// Rules that are looked at to choose a cut.
const SAMPLE: usize = 24;

pub enum Index {
    Leaf(Vec<usize>),
    /// The rules below the cut, across it and above it.
    Split(Cut, Box<[Index; 3]>),
}

#[derive(Clone, Copy)]
pub struct Cut {
    pub column: usize,
    /// The first atom above it.
    pub at: u32,
    /// Of every eight rules, about how many lie across it.
    pub crossing: usize,
}

impl Index {
    pub fn of(grid: &Grid, rules: Vec<usize>) -> Self {
        let cut = (rules.len() > LEAF).then(|| Cut::best(grid, &rules, |it| *it)).flatten();
        let Some(cut) = cut.filter(|it| it.crossing < 7) else { return Self::Leaf(rules) };
        let mut sides: [Vec<usize>; 3] = Default::default();
        for rule in rules {
            let (start, end) = grid.hull(rule)[cut.column];
            sides[usize::from(end > cut.at) + usize::from(start >= cut.at)].push(rule);
        }
        Self::Split(cut, Box::new(sides.map(|side| Self::of(grid, side))))
    }

    /// Visits at least every rule that meets the hull of a region.
    pub fn near(&self, hull: &[(u32, u32)], visit: &mut impl FnMut(usize)) {
        match self {
            Self::Leaf(rules) => rules.iter().for_each(|rule| visit(*rule)),
            Self::Split(cut, sides) => {
                let (start, end) = hull[cut.column];
                if start < cut.at {
                    sides[0].near(hull, visit);
                }
                sides[1].near(hull, visit);
                if end > cut.at {
                    sides[2].near(hull, visit);
                }
            }
        }
    }
}

impl Cut {
    /// One with many rules on either side of it, and few across it.
    pub fn best<T>(grid: &Grid, rules: &[T], rule: impl Fn(&T) -> usize) -> Option<Self> {
        let sample = rules.iter().step_by(rules.len().div_ceil(SAMPLE));
        let (count, mut best) = (sample.len(), None::<(usize, Self)>);
        let mut hulls: [&[(u32, u32)]; SAMPLE] = [&[]; SAMPLE];
        std::iter::zip(&mut hulls, sample).for_each(|(hull, it)| *hull = grid.hull(rule(it)));
        let hulls = &hulls[..count];
        let (mut starts, mut ends) = ([0; SAMPLE], [0; SAMPLE]);
        let (starts, ends) = (&mut starts[..count], &mut ends[..count]);
        for column in 0..grid.axes.len() {
            let (mut last_start, mut first_end) = (0, u32::MAX);
            for ((start, end), hull) in starts.iter_mut().zip(ends.iter_mut()).zip(hulls) {
                (*start, *end) = hull[column];
                (last_start, first_end) = (last_start.max(*start), first_end.min(*end));
            }
            if last_start < first_end {
                continue;
            }
            starts.sort_unstable();
            ends.sort_unstable();
            let mut below = 0;
            for (before, at) in starts.iter().copied().enumerate() {
                below += ends[below..].iter().take_while(|end| **end <= at).count();
                if below == 0 || starts[before - 1] == at {
                    continue;
                }
                let across = before - below;
                let cost = (1 + 8 * across) * SAMPLE * SAMPLE / below.min(count - before);
                if best.is_none_or(|(least, _)| cost < least) {
                    best = Some((cost, Self { column, at, crossing: 8 * across / count }));
                }
            }
            // No cut is much better than one that no rule lies across.
            if best.is_some_and(|(cost, _)| cost <= SAMPLE * SAMPLE * 4 / count.max(4)) {
                break;
            }
        }
        best.map(|(_, cut)| cut)
    }
}
