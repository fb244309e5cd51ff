//! The routes through a function, one by one and round by round, the impossible ones too.
//!
//! The executor merges branches, so it cannot say what one path does. This follows each by itself.
//! Past the loop bound, one round on unknown values stands in for any number of them. So whatever
//! a real run does, some possible route does too.

mod follow;

use itertools::Itertools;

use self::follow::{Turn, follow};
use super::{Event, Flow};
use crate::logic::Solver;
use crate::model::{Expr, Span};

#[derive(Default)]
pub struct Routes {
    pub list: Vec<Route>,
    /// No possible route was left out.
    pub is_complete: bool,
}

pub struct Route {
    pub events: Vec<Event>,
    /// Holds of at least every input that takes it.
    pub test: Expr,
    /// It stands for many paths: those past the loop bound, or through a handler.
    pub is_general: bool,
    /// The proof that no input takes it.
    pub conflict: Option<Conflict>,
}

/// Outcomes of tests that cannot all occur. The last is the one that makes a route impossible.
pub type Conflict = Vec<(Span, bool)>;

impl Routes {
    /// Up to `limit` possible routes. Past as many impossible ones, a branch that cannot be taken
    /// is followed along one route only.
    pub fn of(flow: Option<&Flow>, solver: &Solver, loop_bound: usize, limit: usize) -> Self {
        let Some(flow) = flow else { return Self::default() };
        let (mut list, mut possible) = (Vec::<Route>::new(), 0);
        // The choices to begin with, and the conflict among all but the last of them.
        let mut pending: Vec<(Vec<bool>, Option<Conflict>)> = vec![(Vec::new(), None)];
        while let Some((start, mut conflict)) = pending.pop() {
            if possible == limit {
                return Self { list, is_complete: false };
            }
            solver.renew();
            let (events, turns, is_general) = follow(flow, solver, loop_bound, &start);
            let choices = turns.iter().map(|it| it.choice).collect_vec();
            for at in start.len().saturating_sub(1)..turns.len() {
                let has_room = list.len() - possible + pending.len() < limit;
                if at >= start.len() && (conflict.is_none() || has_room) {
                    pending.push(([&choices[..at], &[!choices[at]]].concat(), conflict.clone()));
                }
                conflict = conflict.or_else(|| conflict_of(&turns[..=at], solver));
            }
            possible += usize::from(conflict.is_none());
            let test = Expr::all(turns.iter().map(|it| it.test.clone()));
            list.push(Route { events, test, is_general, conflict });
        }
        Self { list, is_complete: true }
    }

    pub fn possible(&self) -> impl Iterator<Item = &Route> {
        self.list.iter().filter(|it| it.conflict.is_none())
    }
}

/// The fewest of the earlier turns that rule out the last, if they do.
fn conflict_of(turns: &[Turn], solver: &Solver) -> Option<Conflict> {
    let (last, earlier) = turns.split_last().filter(|it| it.0.test.as_bool() != Some(true))?;
    let ways: [fn(&Turn) -> &Expr; 2] = [|it| &it.merged, |it| &it.test];
    let rules_out = |kept: &[&Turn], test: fn(&Turn) -> &Expr| {
        let all = Expr::all(kept.iter().chain([&last]).map(|it| test(it).clone()));
        all.as_bool() == Some(false) || solver.is_impossible(&all)
    };
    let mut kept = earlier.iter().collect_vec();
    rules_out(&kept, ways[1]).then_some(())?;
    // A merged test still shows the branches that gave a variable its value.
    let way = ways.into_iter().find(|it| rules_out(&kept, *it)).unwrap_or(ways[1]);
    for at in (0..kept.len()).rev() {
        let turn = kept.remove(at);
        if way(turn).as_bool() != Some(true) && !rules_out(&kept, way) {
            kept.insert(at, turn);
        }
    }
    Some(kept.into_iter().chain([last]).map(|it| (it.span, it.choice)).collect())
}
