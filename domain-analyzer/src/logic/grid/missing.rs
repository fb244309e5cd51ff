//! A table's gaps, as few rules that meet neither each other nor the rules that are there.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use itertools::Itertools;

use super::{Atoms, Grid, Pieces, Region};

/// Listed pieces of gaps beyond which the search ends.
const MAX_PIECES: usize = 500_000;
/// Pieces beyond which nobody reads them all, and they are left as they were found.
const MAX_MERGED: usize = 400;
/// Gaps beyond which they are merged, but not grown one by one.
const MAX_GROWN: usize = 64;

impl Grid {
    /// Unless `lists_all`, most of a great many are only counted.
    pub fn missing_rules(&self, lists_all: bool) -> Pieces {
        let rules = (0..self.is_vague.len()).collect_vec();
        let kept = if lists_all { MAX_PIECES } else { MAX_MERGED + 1 };
        let pieces = self.uncovered(self.expected.clone(), &rules, kept, MAX_PIECES);
        if pieces.listed.len() > MAX_MERGED {
            return pieces;
        }
        let merged = merged(pieces.listed);
        let few = (merged.len() <= MAX_GROWN).then(|| self.grown(&merged)).flatten();
        let apart = few.unwrap_or(merged).into_iter().flat_map(|it| self.by_range(it));
        Pieces { listed: apart.sorted().collect(), unlisted: 0, is_all: pieces.is_all }
    }

    /// Makes each gap in turn as large as it can be. `None` if that takes more rules.
    fn grown(&self, gaps: &[Region]) -> Option<Vec<Region>> {
        let (mut pending, mut grown) = (gaps.to_vec(), Vec::<Region>::new());
        while let Some(mut gap) = pending.pop() {
            if grown.len() == gaps.len() {
                return None;
            }
            for (column, axis) in self.axes.iter().enumerate() {
                let own = std::mem::replace(&mut gap[column], axis.whole());
                let rules = self.meeting(&gap).into_iter().map(|rule| self.cell(rule, column));
                let others = grown.iter().filter(|it| meet(it, &gap)).map(|it| &it[column]);
                let taken = Atoms::of_runs(rules.chain(others).flat_map(Atoms::runs).sorted());
                if !taken.is_empty() {
                    let free = self.expected[column].minus(&taken);
                    let numbers = free.intersect(&axis.numbers());
                    let distant = numbers.runs().filter(|it| !own.meets(&Atoms::range(it.0, it.1)));
                    gap[column] = free.minus(&Atoms::of_runs(distant));
                }
            }
            pending = merged(pending.into_iter().flat_map(|it| without(it, &gap)).collect());
            grown.push(gap);
        }
        Some(merged(grown))
    }

    /// A rule for each range of the first column that has several, which reads better.
    fn by_range(&self, gap: Region) -> Vec<Region> {
        let is_scattered = |(atoms, axis): (&Atoms, &super::Axis)| {
            atoms.is_within(&axis.numbers()) && atoms.runs().count() > 1
        };
        let Some(column) = std::iter::zip(&gap, &self.axes).position(is_scattered) else {
            return vec![gap];
        };
        gap[column]
            .runs()
            .map(|(start, end)| with(&gap, column, Atoms::range(start, end)))
            .collect()
    }
}

fn meet(a: &Region, b: &Region) -> bool {
    std::iter::zip(a, b).all(|(a, b)| a.meets(b))
}

fn with(region: &Region, column: usize, atoms: Atoms) -> Region {
    let mut region = region.clone();
    region[column] = atoms;
    region
}

fn without(mut region: Region, taken: &Region) -> Vec<Region> {
    if !meet(&region, taken) {
        return vec![region];
    }
    let mut parts = Vec::new();
    for (column, taken) in taken.iter().enumerate() {
        let outside = region[column].minus(taken);
        parts.extend((!outside.is_empty()).then(|| with(&region, column, outside)));
        region[column] = region[column].intersect(taken);
    }
    parts
}

/// Joins regions that differ in one column, until none do.
fn merged(regions: Vec<Region>) -> Vec<Region> {
    let hash = |column: usize, atoms: &Atoms| FixedState::default().hash_one((column, atoms));
    let total =
        |region: &Region| region.iter().enumerate().fold(0, |all, it| all ^ hash(it.0, it.1));
    let columns = regions.first().map_or(0, Vec::len);
    let mut regions = regions.into_iter().map(|it| (total(&it), it)).collect_vec();
    let (mut column, mut idle, mut seen) = (0, 0, HashMap::default());
    while idle < columns {
        let (mut kept, count) = (Vec::<(u64, Region)>::with_capacity(regions.len()), regions.len());
        for (total, region) in regions {
            let rest = total ^ hash(column, &region[column]);
            let is_alike =
                |it: &Region| (0..columns).all(|at| at == column || it[at] == region[at]);
            let first = *seen.entry(rest).or_insert(kept.len());
            match kept.get_mut(first) {
                Some((total, twin)) if is_alike(twin) => {
                    twin[column] = twin[column].union(&region[column]);
                    *total = rest ^ hash(column, &twin[column]);
                }
                _ => kept.push((total, region)),
            }
        }
        seen.clear();
        idle = if kept.len() < count { 1 } else { idle + 1 };
        (regions, column) = (kept, (column + 1) % columns);
    }
    regions.into_iter().map(|(_, region)| region).collect()
}
