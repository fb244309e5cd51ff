//! Two rules with the same outcome that differ in one cell, and so could be one rule.

use foldhash::{HashMap, HashMapExt};
use itertools::Itertools;

use super::{Checked, capped};
use crate::checks::Flaw;
use crate::model::*;
use crate::study::as_cell;

pub fn check(it: &Checked) -> Vec<Flaw> {
    let (grid, rules) = (it.grid, &it.table.rules);
    if !it.table.policy.is_single_hit() || it.table.has_unknown_ranks() {
        return Vec::new();
    }
    let mut alike = HashMap::<_, Vec<usize>>::with_capacity(rules.len());
    for rule in (0..rules.len()).filter(|it| rules[*it].outcome != Outcome::Open) {
        alike.entry(&rules[rule].outcome).or_default().push(rule);
    }
    let (mut pairs, mut is_paired) = (Vec::new(), vec![false; rules.len()]);
    for group in alike.values().filter(|it| it.len() > 1) {
        for column in 0..grid.axes.len() {
            let elsewhere = |rule| {
                grid.cells(rule)
                    .enumerate()
                    .filter(|it| it.0 != column)
                    .map(|it| it.1)
                    .collect_vec()
            };
            let plain =
                group.iter().copied().filter(|it| !grid.is_vague[*it] && !grid.is_empty(*it));
            let mut lines = HashMap::<_, Vec<usize>>::default();
            plain.for_each(|rule| lines.entry(elsewhere(rule)).or_default().push(rule));
            for line in lines.into_values().filter(|it| it.len() > 1) {
                for (a, b) in
                    line.into_iter().sorted_by_key(|it| grid.cell(*it, column)).tuple_windows()
                {
                    if !is_paired[a] && !is_paired[b] && can_merge(it, a.min(b), a.max(b), column) {
                        (is_paired[a], is_paired[b]) = (true, true);
                        pairs.push((a.max(b), a.min(b), column));
                    }
                }
            }
        }
    }
    capped(pairs.into_iter().sorted(), "pairs could merge", |(second, first, column)| {
        Some(report(it, first, second, column))
    })
}

/// Ranges must join, and no rule with another outcome may lose inputs when the second moves up.
fn can_merge(it: &Checked, first: usize, second: usize, column: usize) -> bool {
    let [a, b] = [first, second].map(|rule| it.grid.cell(rule, column));
    let is_passed = |third| {
        it.table.policy.masks() && (first..second).contains(&third) && !it.agree(first, third)
    };
    !a.meets(b)
        && a.union(b).intersect(&it.grid.axes[column].numbers()).runs().count() <= 1
        && (!it.table.policy.masks() || it.grid.rivals(second, is_passed).is_empty())
}

fn report(it: &Checked, first: usize, second: usize, column: usize) -> Flaw {
    let ([earlier, later], axis) =
        ([first, second].map(|at| &it.table.rules[at]), &it.grid.axes[column]);
    let test = axis.test(&it.grid.cell(first, column).union(it.grid.cell(second, column)));
    let both = format!("{} and {}", earlier.number, later.number);
    let message = format!(
        "Rules {both} have the same outcome, and could be one rule with `{}` for {}",
        as_cell(&test, &axis.term),
        it.table.columns[column].name
    );
    let widen = Repair::SetTest { span: earlier.cells[column].span, term: axis.term.clone(), test };
    let span = if it.table.marks_cells { later.cells[column].span } else { later.span };
    Finding::new(Code::Mergeable, span, message)
        .related(&it.study.subject.path, earlier.span, "This is the other rule")
        .fix(format!("Merge rules {both}"), Repair::Several(vec![widen, it.removal(second).repair]))
        .into()
}
