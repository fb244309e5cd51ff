//! Paths: all of them up to a loop bound, or a basis from which every other can be combined.

use itertools::Itertools;

use super::mark::decisions;
use super::{Criterion, Function, Goal, MAX_STEPS, Mark};
use crate::model::{Expr, Span};

/// Paths of one function beyond which the rest are left out.
const MAX_PATHS: usize = 1000;

type Path = Vec<(Span, bool)>;

pub static PATHS: Criterion = Criterion {
    name: "paths",
    summary: "every feasible path of a function, with loops up to --loop-bound rounds",
    topic: "paths",
    goals: |function| {
        let (possible, impossible): (Vec<_>, Vec<_>) =
            listed(function).into_iter().partition(|it| it.1.is_some());
        let kept =
            possible.into_iter().take(MAX_PATHS).chain(impossible.into_iter().take(MAX_PATHS));
        kept.map(|(path, test)| goal(function, path, test)).collect()
    },
};

pub static BASIS_PATHS: Criterion = Criterion {
    name: "basis-paths",
    summary: "as many independent paths as a function has, at most its cyclomatic number",
    topic: "basis paths",
    goals: |function| {
        let tested = function.tested_runs().into_iter().filter_map(|trace| {
            let path: Path = decisions(trace.calls.first()?).collect();
            Mark::Path(path.clone()).is_in(&trace).then_some((path, None))
        });
        // A path for which an input is at hand comes before one that may be impossible.
        let solver = &function.study.solver;
        let is_shown = |(path, test): &(Path, Option<Expr>)| {
            solver.renew();
            let witness = test.as_ref().and_then(|it| solver.witness(it));
            witness.is_some_and(|it| {
                Mark::Path(path.clone())
                    .is_in(&function.trace(&it[..function.study.arity()], MAX_STEPS))
            })
        };
        let possible = listed(function).into_iter().filter(|it| it.1.is_some());
        let (shown, open): (Vec<_>, Vec<_>) = possible.partition(is_shown);
        let mut basis = Basis::default();
        let independent = tested.chain(shown).chain(open).filter(|(path, _)| basis.admit(path));
        independent.map(|(path, test)| goal(function, path, test)).collect()
    },
};

/// Each path, the shortest first, with what holds of its inputs unless there are none.
fn listed(function: &Function) -> Vec<(Path, Option<Expr>)> {
    let routes = function.routes().list.iter().filter(|it| !it.is_general);
    let tests = routes.map(|it| {
        (decisions(&it.events).collect_vec(), it.conflict.is_none().then(|| it.test.clone()))
    });
    let paths = tests.into_group_map().into_iter();
    let merged =
        paths.map(|(path, tests)| (path, tests.into_iter().flatten().reduce(|a, b| a.or(&b))));
    merged
        .sorted_by_key(|(path, _)| (path.len(), path.iter().map(|it| (it.0, !it.1)).collect_vec()))
        .collect()
}

fn goal(function: &Function, path: Path, hint: Option<Expr>) -> Goal {
    let steps = path.iter().map(|(span, truth)| function.outcome(*span, *truth)).join(", ");
    let label = if path.is_empty() { "the only path".into() } else { format!("path: {steps}") };
    let span = path.last().map_or(function.program.name_span, |it| it.0);
    Goal { label, span, mark: Mark::Path(path), hint }
}

/// Paths as counts of their branches, in echelon form.
#[derive(Default)]
struct Basis {
    branches: Vec<(Span, bool)>,
    rows: Vec<(usize, Vec<f64>)>,
}

impl Basis {
    /// Adds a path, unless it is a combination of the earlier ones.
    fn admit(&mut self, path: &Path) -> bool {
        const NOISE: f64 = 1e-6;
        let new =
            path.iter().unique().filter(|it| !self.branches.contains(it)).copied().collect_vec();
        self.branches.extend(new);
        let counts = self
            .branches
            .iter()
            .map(|branch| path.iter().filter(|it| *it == branch).count() as f64);
        // The first column is the way in, which every path takes once.
        let mut row = std::iter::once(1.0).chain(counts).collect_vec();
        for (pivot, earlier) in &self.rows {
            let times = row[*pivot] / earlier[*pivot];
            std::iter::zip(&mut row, earlier).for_each(|(it, other)| *it -= times * other);
        }
        let pivot = row.iter().position(|it| it.abs() > NOISE);
        self.rows.extend(pivot.map(|pivot| (pivot, row)));
        pivot.is_some()
    }
}
