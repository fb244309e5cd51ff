//! Two rules that match the same input, where the hit policy forbids that.

use itertools::Itertools;

use super::{Checked, capped};
use crate::checks::overlap::give_way;
use crate::checks::{Flaw, for_inputs};
use crate::logic::grid::Region;
use crate::model::*;

pub fn check(it: &Checked) -> Vec<Flaw> {
    if !matches!(it.table.policy, Policy::Unique | Policy::Any) {
        return Vec::new();
    }
    let clashes = |&[first, second]: &[usize; 2]| {
        let disagreement = disagreement(it.table, first, second);
        match disagreement.as_ref().map_or(Some(true), Expr::as_bool) {
            Some(false) => false,
            Some(true) if it.grid.is_exact(first) && it.grid.is_exact(second) => true,
            _ => it.witness(&shared(it, first, second), &goal(it.table, first, second)).is_some(),
        }
    };
    let pairs = (0..it.table.rules.len()).flat_map(|second| {
        it.grid.rivals(second, |first| first < second).into_iter().map(move |first| [first, second])
    });
    capped(pairs.filter(clashes), "pairs overlap", |[first, second]| report(it, first, second))
}

fn shared(it: &Checked, first: usize, second: usize) -> Region {
    std::iter::zip(it.grid.cells(first), it.grid.cells(second))
        .map(|(a, b)| a.intersect(b))
        .collect()
}

fn goal(table: &Table, first: usize, second: usize) -> Expr {
    let cells = table.rules[first].cells.iter().chain(&table.rules[second].cells);
    Expr::all(cells.map(|cell| cell.test().clone()).chain(disagreement(table, first, second)))
}

/// `None` where the outcomes do not matter.
fn disagreement(table: &Table, first: usize, second: usize) -> Option<Expr> {
    (table.policy == Policy::Any).then(|| {
        match [first, second].map(|it| &table.rules[it].outcome) {
            [Outcome::Returns(a), Outcome::Returns(b)] => Expr::any(
                std::iter::zip(a, b).filter(|(a, b)| a != b).map(|(a, b)| a.compare(Cmp::Ne, b)),
            ),
            [a, b] => Expr::truth(a != b && ![a, b].contains(&&Outcome::Open)),
        }
    })
}

fn report(it: &Checked, first: usize, second: usize) -> Option<Flaw> {
    let (study, grid, [earlier, later]) =
        (it.study, it.grid, [first, second].map(|at| &it.table.rules[at]));
    let (shared, goal) = (shared(it, first, second), goal(it.table, first, second));
    let witness = it.witness(&shared, &goal)?;
    let region = match grid.is_vague[first] || grid.is_vague[second] {
        true => Expr::all(
            std::iter::zip(&earlier.cells, &later.cells)
                .map(|(a, b)| study.shortened(&a.test().and(b.test()))),
        ),
        false => Expr::all(grid.tests(&shared)),
    };
    let inner = [[second, first], [first, second]]
        .into_iter()
        .filter(|[a, b]| grid.is_within(*a, *b))
        .collect_vec();
    let message = format!(
        "Rules {} and {} both claim {}{}{}",
        earlier.number,
        later.number,
        for_inputs(study, &region, &witness),
        if it.table.policy == Policy::Any { ", with different outcomes" } else { "" },
        match inner[..] {
            [] => String::new(),
            [[a, b]] => format!(": {} is subsumed by {}", it.name(a), it.name(b)),
            _ => ": their tests are duplicates".into(),
        }
    );
    let culprit = culprit(it, first, second).filter(|_| it.table.marks_cells);
    let span = |rule: &Rule| culprit.map_or(rule.span, |column| rule.cells[column].span);
    let mut flaw = Flaw::shown_by(study, &witness, &goal, Code::Overlap, span(later), message)
        .with(|it| it.related(&study.subject.path, span(earlier), "This claims it too"));
    let narrowed = |[yielding, other]: [usize; 2]| {
        let juts_out =
            |column: &usize| !grid.cell(yielding, *column).is_within(grid.cell(other, *column));
        let column = (0..grid.axes.len())
            .filter(juts_out)
            .exactly_one()
            .ok()
            .filter(|_| !grid.is_vague[other])?;
        let [own, taken] = [yielding, other].map(|rule| &it.table.rules[rule].cells[column]);
        give_way(study, &it.name(yielding), own.test(), own.span, taken.test())
    };
    let spare =
        inner.first().filter(|_| it.agree(first, second)).map(|[rule, _]| it.removal(*rule));
    let narrowings = [[second, first], [first, second]].into_iter().filter_map(narrowed);
    flaw.finding.fixes = spare.into_iter().chain(narrowings).collect();
    Some(flaw)
}

/// The column in which the two rules come closest to being apart.
fn culprit(it: &Checked, first: usize, second: usize) -> Option<usize> {
    (0..it.grid.axes.len()).min_by_key(|column| {
        let [a, b] = [first, second].map(|rule| it.grid.cell(rule, *column));
        let shared: u32 = a.intersect(b).runs().map(|(start, end)| end - start).sum();
        (a == b, a.is_within(b) || b.is_within(a), shared)
    })
}
