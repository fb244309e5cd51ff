//! Inputs that no rule of a single-hit table matches.

use itertools::Itertools;

use super::{Checked, capped, loose_gap};
use crate::checks::gap::widen;
use crate::checks::{Flaw, for_inputs};
use crate::logic::grid::{Pieces, Region};
use crate::model::*;
use crate::study::in_words;

/// Missing rules beyond which no quick fix adds them all.
const MAX_ADDED: usize = 1000;

pub fn check(it: &Checked) -> Vec<Flaw> {
    if it.table.incomplete || it.table.default.is_some() || !it.table.policy.is_single_hit() {
        return Vec::new();
    }
    let (mut flaws, is_all) = if needs_solver(it) {
        let (gaps, is_all) = loose_gap::gaps(it);
        (
            gaps.into_iter().map(|(tests, witness)| report(it, tests, &witness, &[])).collect(),
            is_all,
        )
    } else {
        let Pieces { listed, unlisted, is_all } = on_grid(it, false);
        let gaps = listed.iter().map(Some).chain(std::iter::repeat_n(None, unlisted));
        (capped(gaps, "rules are missing", |gap| report_region(it, gap?)), is_all)
    };
    if let Some(last) = flaws.last_mut().filter(|_| !is_all) {
        last.finding.message += ". There are more gaps than can be counted";
    }
    let count: usize = flaws.iter().map(|it| it.finding.count.unwrap_or(1)).sum();
    if is_all && (2..=MAX_ADDED).contains(&count) {
        let all = Fix {
            title: format!("Add all {count} missing rules"),
            repair: Repair::FillGaps { table: it.at },
        };
        flaws.iter_mut().for_each(|flaw| flaw.finding.fixes.insert(0, all.clone()));
    }
    flaws
}

pub fn missing_rules(it: &Checked) -> Vec<Vec<Expr>> {
    match needs_solver(it) {
        true => loose_gap::gaps(it).0.into_iter().map(|(tests, _)| tests).collect(),
        false => on_grid(it, true).listed.iter().map(|gap| it.grid.tests(gap)).collect(),
    }
}

/// A cell that is not understood may match anything, which is how the grid takes it.
fn needs_solver(it: &Checked) -> bool {
    let relates = |(cell, column): (&Cell, &Column)| {
        cell.as_undecided().is_none()
            && crate::logic::ValueSet::as_written(cell.test(), &column.term).is_none()
    };
    let mut vague = std::iter::zip(&it.table.rules, &it.grid.is_vague).filter(|it| *it.1);
    let mut classes = it.study.subject.partitions.iter().flat_map(|it| &it.classes);
    classes.any(|class| class.outcome.is_some())
        || vague.any(|(rule, _)| std::iter::zip(&rule.cells, &it.table.columns).any(relates))
}

fn on_grid(it: &Checked, lists_all: bool) -> Pieces {
    let mut gaps = it.grid.missing_rules(lists_all || !it.grid.is_free);
    gaps.listed.retain(|gap| it.grid.is_free || witness(it, gap, &it.grid.tests(gap)).is_some());
    gaps
}

fn witness(it: &Checked, gap: &Region, tests: &[Expr]) -> Option<Vec<Value>> {
    let expects = it.table.expects.iter().map(|(_, test)| test);
    it.witness(&it.grid.expected(gap), &Expr::all(expects.chain(tests).cloned()))
}

fn report_region(it: &Checked, gap: &Region) -> Option<Flaw> {
    let tests = it.grid.tests(gap);
    let witness = witness(it, gap, &tests)?;
    let beside = |rule: usize| {
        let cells = || std::iter::zip(it.grid.cells(rule), gap);
        let column = cells().positions(|(cell, hole)| !cell.meets(hole)).exactly_one().ok()?;
        Some(Neighbour {
            rule,
            column,
            lines_up: cells().filter(|(cell, hole)| cell != hole).count() == 1,
        })
    };
    let neighbours = it.grid.bordering(gap).into_iter().filter_map(beside).collect_vec();
    Some(report(it, tests, &witness, &neighbours))
}

/// A rule that stops right at a gap, in one column.
struct Neighbour {
    rule: usize,
    column: usize,
    /// In the other columns it is the same as the gap.
    lines_up: bool,
}

fn report(it: &Checked, tests: Vec<Expr>, witness: &[Value], neighbours: &[Neighbour]) -> Flaw {
    let (study, region) = (it.study, Expr::all(tests.iter().cloned()));
    let cell = |beside: &Neighbour| &it.table.rules[beside.rule].cells[beside.column];
    let closest = neighbours.iter().min_by_key(|it| !it.lines_up).filter(|_| it.table.marks_cells);
    let span = closest.map_or(it.table.span, |it| cell(it).span);
    let message = format!("No rule matches {}", for_inputs(study, &region, witness));
    let mut flaw = Flaw::shown_by(study, witness, &region, Code::Gap, span, message);
    for beside in neighbours.iter().filter(|it| it.lines_up) {
        let own = cell(beside);
        let Some(fix) =
            widen(study, &it.name(beside.rule), own.test(), own.span, &tests[beside.column])
        else {
            continue;
        };
        let rule = it.table.rules[beside.rule].span;
        flaw = flaw
            .with(|it| it.related(&study.subject.path, rule, "This rule stops next to the gap"));
        flaw.finding.fixes.push(fix);
    }
    let title = format!("Add a rule for {}", in_words(&region));
    flaw.finding
        .fixes
        .insert(0, Fix { title, repair: Repair::AddRules { table: it.at, rows: vec![tests] } });
    flaw
}
