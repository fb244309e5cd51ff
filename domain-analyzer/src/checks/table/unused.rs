//! Rules that no input matches, that other rules mask, or that add nothing to another rule.

use itertools::Itertools;

use super::{Checked, capped};
use crate::checks::Flaw;
use crate::model::*;
use crate::study::listed;

/// Rules that are named as the cause of a finding.
const MAX_CAUSES: usize = 8;

enum Unused {
    Dead,
    Masked(Vec<usize>),
    Subsumed(usize),
}

pub fn check(it: &Checked) -> Vec<Flaw> {
    let ranks = (0..it.table.rules.len()).map(|rule| it.table.rank(rule)).collect_vec();
    let compares = it.table.policy != Policy::Unique && !it.table.has_unknown_ranks();
    let fault = |rule: usize| {
        let is_dead = it.grid.is_empty(rule)
            || !it.grid.is_exact(rule)
                && it.study.solver.is_impossible(&it.table.rules[rule].test());
        if is_dead {
            return Some(Unused::Dead);
        }
        let rivals = compares.then(|| it.grid.rivals(rule, |_| true))?;
        let winners = rivals.iter().copied().filter(|other| ranks[*other] < ranks[rule]);
        // Under PRIORITY a rule with the same outcome hides nothing.
        let winners = winners
            .filter(|other| it.table.policy == Policy::First || !it.agree(rule, *other))
            .collect_vec();
        if it.table.policy.masks() && is_masked(it, rule, &winners) {
            return Some(Unused::Masked(winners));
        }
        let mut others = rivals.iter().copied();
        others.find(|other| is_spare(it, &ranks, rule, *other, &rivals)).map(Unused::Subsumed)
    };
    let faults = (0..it.table.rules.len()).filter_map(|rule| Some((rule, fault(rule)?)));
    let (spare, lost): (Vec<_>, Vec<_>) =
        faults.partition(|it| matches!(it.1, Unused::Subsumed(_)));
    let report = |(rule, fault)| Some(report(it, rule, fault).into());
    let mut flaws = capped(lost.into_iter(), "rules are never used", report);
    flaws.extend(capped(spare.into_iter(), "rules add nothing", report));
    flaws
}

fn is_masked(it: &Checked, rule: usize, winners: &[usize]) -> bool {
    let plain = winners.iter().copied().filter(|other| !it.grid.is_vague[*other]).collect_vec();
    let by_solver = || {
        let passed = winners.iter().map(|other| it.table.rules[*other].test().not());
        it.study.solver.is_impossible(&Expr::all(passed.chain([it.table.rules[rule].test()])))
    };
    let is_settled = it.grid.is_exact(rule) && plain.len() == winners.len();
    !winners.is_empty() && (it.grid.is_covered(rule, &plain) || !is_settled && by_solver())
}

/// Whether the table would give the same without `rule`, thanks to `other`.
fn is_spare(
    it: &Checked,
    ranks: &[(Vec<usize>, usize)],
    rule: usize,
    other: usize,
    rivals: &[usize],
) -> bool {
    if !it.agree(rule, other) || !it.grid.is_within(rule, other) {
        return false;
    }
    let steps_in = |third: &usize| {
        (&ranks[rule]..&ranks[other]).contains(&&ranks[*third]) && !it.agree(rule, *third)
    };
    match it.table.policy {
        // Of two duplicates, the later one is reported.
        _ if it.grid.is_within(other, rule) => other < rule,
        Policy::Any => true,
        policy => policy.masks() && !rivals.iter().any(steps_in),
    }
}

fn report(it: &Checked, rule: usize, fault: Unused) -> Finding {
    let (own, path) = (&it.table.rules[rule], &it.study.subject.path);
    let mut finding = match fault {
        Unused::Dead => {
            let empty =
                it.grid.cells(rule).position(|it| it.is_empty()).filter(|_| it.table.marks_cells);
            let span = empty.map_or(own.span, |column| own.cells[column].span);
            Finding::new(Code::Unreachable, span, format!("No input matches rule {}", own.number))
        }
        Unused::Masked(winners) => {
            let causes = fewest(it, rule, winners);
            let named = causes.iter().take(MAX_CAUSES).map(|at| &it.table.rules[*at]);
            let more = (causes.len() > MAX_CAUSES).then(|| "others".to_owned());
            let message = format!(
                "Rule {} is never used: all its inputs go to {} {} {}",
                own.number,
                if causes.len() == 1 { "rule" } else { "rules" },
                listed(named.clone().map(|it| it.number.to_string()).chain(more)),
                if it.table.policy == Policy::First { "first" } else { "by priority" }
            );
            let finding = Finding::new(Code::Unreachable, own.span, message);
            named.fold(finding, |finding, it| finding.related(path, it.span, "This comes first"))
        }
        Unused::Subsumed(other) => {
            let how = if it.grid.is_within(other, rule) { "a duplicate of" } else { "subsumed by" };
            let message = format!(
                "Rule {} is {how} {}, which has the same outcome",
                own.number,
                it.name(other)
            );
            Finding::new(Code::Redundant, own.span, message).related(
                path,
                it.table.rules[other].span,
                "This says it too",
            )
        }
    };
    if !it.table.policy.is_single_hit() {
        finding.severity = Severity::Information;
    }
    finding.fixes.push(it.removal(rule));
    finding
}

/// Of the rules that together mask a rule, few that still do.
fn fewest(it: &Checked, rule: usize, mut winners: Vec<usize>) -> Vec<usize> {
    const MAX_TRIED: usize = 64;
    if let Some(alone) = winners.iter().find(|other| is_masked(it, rule, &[**other])) {
        return vec![*alone];
    }
    for at in (0..winners.len()).rev().take(MAX_TRIED) {
        let dropped = winners.remove(at);
        if !is_masked(it, rule, &winners) {
            winners.insert(at, dropped);
        }
    }
    winners
}
