//! Finds the rules near a region without looking at the others.

use itertools::partition;

use super::Grid;

/// The start and the end of each cell.
type Hull = [(u32, u32)];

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
    pub fn of(grid: &Grid, rules: &mut [usize]) -> Self {
        let cut = (rules.len() > LEAF).then(|| Cut::best(grid, rules, |it| *it)).flatten();
        let Some(cut) = cut.filter(|it| it.crossing < 7) else { return Self::Leaf(rules.into()) };
        let count = partition(&mut *rules, |it| grid.hull(*it)[cut.column].1 <= cut.at);
        let (below, rest) = rules.split_at_mut(count);
        let count = partition(&mut *rest, |it| grid.hull(*it)[cut.column].0 < cut.at);
        let (across, above) = rest.split_at_mut(count);
        Self::Split(cut, Box::new([below, across, above].map(|side| Self::of(grid, side))))
    }

    /// Visits the rules whose hulls meet one.
    pub fn meeting(&self, grid: &Grid, hull: &Hull, visit: &mut impl FnMut(usize)) {
        match self {
            Self::Leaf(rules) => {
                rules.iter().copied().filter(|it| meet(hull, grid.hull(*it))).for_each(visit)
            }
            Self::Split(cut, sides) => {
                let (start, end) = hull[cut.column];
                if start < cut.at {
                    sides[0].meeting(grid, hull, visit);
                }
                sides[1].meeting(grid, hull, visit);
                if end > cut.at {
                    sides[2].meeting(grid, hull, visit);
                }
            }
        }
    }

    /// The rules whose hulls meet, both ways round and in order. `None` beyond the `most`.
    pub fn close_pairs(&self, grid: &Grid, most: usize) -> Option<Vec<(usize, usize)>> {
        let mut pairs = Vec::new();
        self.pair_up(grid, &mut Vec::new(), &mut pairs, most)?;
        pairs.sort_unstable();
        Some(pairs)
    }

    /// Most rules lie across no cut, and are compared with few others. It adds its own to `passed`.
    fn pair_up(
        &self,
        grid: &Grid,
        passed: &mut Vec<usize>,
        pairs: &mut Vec<(usize, usize)>,
        most: usize,
    ) -> Option<()> {
        match self {
            Self::Leaf(rules) => {
                passed.extend(rules);
                for (at, &rule) in rules.iter().enumerate() {
                    let near =
                        rules[..at].iter().filter(|it| meet(grid.hull(rule), grid.hull(**it)));
                    near.for_each(|&it| pairs.extend([(rule, it), (it, rule)]));
                    (pairs.len() <= most).then_some(())?;
                }
            }
            Self::Split(_, sides) => {
                let ([below, across, above], start) = (&**sides, passed.len());
                across.pair_up(grid, passed, pairs, most)?;
                for &rule in &passed[start..] {
                    let mut add = |it| pairs.extend([(rule, it), (it, rule)]);
                    below.meeting(grid, grid.hull(rule), &mut add);
                    above.meeting(grid, grid.hull(rule), &mut add);
                    (pairs.len() <= most).then_some(())?;
                }
                below.pair_up(grid, passed, pairs, most)?;
                above.pair_up(grid, passed, pairs, most)?;
            }
        }
        Some(())
    }
}

/// Without branches, since the column that parts two rules cannot be foreseen.
fn meet(a: &Hull, b: &Hull) -> bool {
    std::iter::zip(a, b).fold(true, |all, (a, b)| all & (a.0 < b.1) & (b.0 < a.1))
}

impl Cut {
    /// One with many rules on either side of it, and few across it.
    pub fn best<T>(grid: &Grid, rules: &[T], rule: impl Fn(&T) -> usize) -> Option<Self> {
        let sample = rules.iter().step_by(rules.len().div_ceil(SAMPLE));
        let (count, mut hulls) = (sample.len(), [&[][..]; SAMPLE]);
        std::iter::zip(&mut hulls, sample).for_each(|(hull, it)| *hull = grid.hull(rule(it)));
        let hulls = &hulls[..count];
        let mut best = None::<(f32, Self)>;
        for column in 0..grid.axes.len() {
            let cut = match count {
                ..=8 => Self::best_of::<8>(hulls, column),
                9..=16 => Self::best_of::<16>(hulls, column),
                _ => Self::best_of::<SAMPLE>(hulls, column),
            };
            best = cut.filter(|it| best.is_none_or(|(least, _)| it.0 < least)).or(best);
            // No cut is much better than one that no rule lies across.
            if best.is_some_and(|(cost, _)| cost <= 4.0 / count.max(4) as f32) {
                break;
            }
        }
        best.map(|(_, cut)| cut)
    }

    /// With its cost. It tries each rule's start at once, in arrays that compile to vector code.
    fn best_of<const LANES: usize>(hulls: &[&Hull], column: usize) -> Option<(f32, Self)> {
        let (mut starts, mut ends) = ([0; LANES], [i32::MAX; LANES]);
        for ((start, end), hull) in starts.iter_mut().zip(&mut ends).zip(hulls) {
            (*start, *end) = (hull[column].0 as i32, hull[column].1 as i32);
        }
        (starts.iter().max() >= ends.iter().min()).then_some(())?;
        let (mut below, mut above) = ([0; LANES], [0; LANES]);
        for (start, end) in std::iter::zip(&starts, &ends).take(hulls.len()) {
            for lane in 0..LANES {
                below[lane] += i32::from(*end <= starts[lane]);
                above[lane] += i32::from(*start >= starts[lane]);
            }
        }
        let across = |lane: usize| hulls.len() as i32 - below[lane] - above[lane];
        let costs: [f32; LANES] = std::array::from_fn(|lane| {
            (1 + 8 * across(lane)) as f32 / below[lane].min(above[lane]) as f32
        });
        let order = |lane: &usize| u64::from(costs[*lane].to_bits()) << 32 | starts[*lane] as u64;
        let lane = (0..hulls.len()).min_by_key(order)?;
        let crossing = 8 * across(lane) as usize / hulls.len();
        Some((costs[lane], Self { column, at: starts[lane] as u32, crossing }))
    }
}
