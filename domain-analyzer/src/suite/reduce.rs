//! Chooses few cases that still meet every obligation that all of them meet.

use std::cmp::Reverse;

use itertools::Itertools;

/// Choices that are tried. The first are the greedy ones, so stopping early loses little.
const MAX_TRIES: usize = 20_000;

/// The sets of cases that would each meet one obligation: single cases, or pairs for MC/DC.
pub type Need = Vec<Vec<usize>>;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Candidate {
    pub cost: usize,
    /// The mutants that it kills.
    pub kills: Vec<usize>,
    /// What else it covers.
    pub covers: Vec<usize>,
    /// Not all is known of it, so it stays.
    pub is_kept_anyway: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    /// Some obligation cannot be met without it.
    Essential,
    Chosen,
    Unjudged,
    Redundant,
}

/// Suites are ranked by cost, then by mutants killed, then by coverage. So no suite that was tried
/// is as good in all three, and better in one.
type Rank = (usize, Reverse<usize>, Reverse<usize>);

/// The part that each candidate plays.
pub fn reduce(candidates: &[Candidate], needs: &[Need]) -> Vec<Part> {
    let needs = needs.iter().filter(|it| !it.is_empty()).unique().collect_vec();
    let is_essential = |at: usize| needs.iter().any(|need| need.iter().all(|it| it.contains(&at)));
    let first = |(at, it): (usize, &Candidate)| match is_essential(at) {
        true => Part::Essential,
        false if it.is_kept_anyway => Part::Unjudged,
        false => Part::Redundant,
    };
    let mut parts = candidates.iter().enumerate().map(first).collect_vec();
    let kept = parts.iter().map(|it| *it != Part::Redundant).collect_vec();
    let mut chooser = Chooser { candidates, needs: &needs, given: &kept, best: None, tries: 0 };
    chooser.extend(kept.clone(), &needs);
    let chosen = chooser.best.map(|it| it.1).unwrap_or_default();
    for (part, _) in
        std::iter::zip(&mut parts, chosen).filter(|it| it.1 && *it.0 == Part::Redundant)
    {
        *part = Part::Chosen;
    }
    parts
}

struct Chooser<'a> {
    candidates: &'a [Candidate],
    needs: &'a [&'a Need],
    given: &'a [bool],
    best: Option<(Rank, Vec<bool>)>,
    tries: usize,
}

fn is_met(need: &Need, kept: &[bool]) -> bool {
    need.iter().any(|cases| cases.iter().all(|at| kept[*at]))
}

impl Chooser<'_> {
    /// Meets the need that leaves the least choice, in each way, and goes on from there.
    fn extend(&mut self, kept: Vec<bool>, needs: &[&Need]) {
        let open = needs.iter().copied().filter(|it| !is_met(it, &kept)).collect_vec();
        let Some(need) = open.iter().min_by_key(|it| it.len()) else { return self.offer(kept) };
        if self
            .best
            .as_ref()
            .is_some_and(|(best, _)| self.tries > MAX_TRIES || self.rank(&kept).0 >= best.0)
        {
            return;
        }
        self.tries += need.len();
        let ways = need.iter().map(|cases| {
            let mut more = kept.clone();
            cases.iter().for_each(|at| more[*at] = true);
            more
        });
        let promise = |more: &Vec<bool>| {
            (open.iter().filter(|it| !is_met(it, more)).count(), self.rank(more))
        };
        for more in ways.sorted_by_cached_key(promise) {
            self.extend(more, &open);
        }
    }

    /// An early choice may have been made needless by the later ones.
    fn offer(&mut self, mut kept: Vec<bool>) {
        for at in (0..kept.len()).rev() {
            if kept[at] && !self.given[at] {
                kept[at] = false;
                kept[at] = !self.needs.iter().all(|it| is_met(it, &kept));
            }
        }
        let rank = self.rank(&kept);
        if self.best.as_ref().is_none_or(|(best, _)| rank < *best) {
            self.best = Some((rank, kept));
        }
    }

    fn rank(&self, kept: &[bool]) -> Rank {
        let kept = || std::iter::zip(self.candidates, kept).filter(|it| *it.1).map(|it| it.0);
        let distinct =
            |of: fn(&Candidate) -> &Vec<usize>| Reverse(kept().flat_map(of).unique().count());
        (kept().map(|it| it.cost).sum(), distinct(|it| &it.kills), distinct(|it| &it.covers))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_suite_that_meets_the_needs_dominates_the_chosen_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut some = |most: usize, below: usize| {
                (0..random.usize(1..=most)).map(|_| random.usize(..below)).collect_vec()
            };
            let candidate = |_| Candidate {
                cost: 1 + some(1, 2)[0],
                kills: some(3, 9),
                covers: some(3, 9),
                is_kept_anyway: false,
            };
            let candidates = (0..8).map(candidate).collect_vec();
            let needs: Vec<Need> =
                (0..6).map(|_| (0..some(1, 4)[0] + 1).map(|_| some(2, 8)).collect()).collect();
            let kept =
                reduce(&candidates, &needs).iter().map(|it| *it != Part::Redundant).collect_vec();
            let meets = |kept: &Vec<bool>| needs.iter().all(|it| is_met(it, kept));
            assert!(meets(&kept));
            let judge =
                Chooser { candidates: &candidates, needs: &[], given: &[], best: None, tries: 0 };
            let all = (0..256).map(|bits| (0..8).map(|at| bits >> at & 1 == 1).collect_vec());
            assert_eq!(all.filter(meets).map(|it| judge.rank(&it)).min(), Some(judge.rank(&kept)));
        }
    }
}
