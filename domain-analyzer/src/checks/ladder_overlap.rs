//! Two ranges of a ladder that claim the same value.
//!
//! Ordered branches overlap by design (`< 10`, then `< 20`), and so does a special case that comes
//! before the range around it. Neither is reported.

use itertools::Itertools;

use super::ranges::{Range, Ranges};
use super::{Flaw, plain_name};
use crate::logic::ValueSet;
use crate::model::{Code, Expr};
use crate::program::{Decision, Flow, Ladder, Source};
use crate::study::{Study, same_result, tested_term};

pub fn check(study: &Study) -> Vec<Flaw> {
    let Some(flow) = &study.flow else { return Vec::new() };
    let mut flaws = Vec::new();
    for ladder in &flow.ladders {
        flaws.extend(shared_members(study, flow, ladder));
        for ranges in Ranges::of(study, flow, ladder) {
            let pairs = ranges.arms.iter().filter(|arm| arm.is_range()).array_combinations();
            flaws.extend(pairs.filter_map(|[first, second]| {
                overlap(study, flow, ladder, &ranges, first, second)
            }));
        }
    }
    flaws
}

/// Two lists of values with a member in common, which so never gets to the later branch.
fn shared_members(study: &Study, flow: &Flow, ladder: &Ladder) -> Vec<Flaw> {
    let arms = ladder
        .arms
        .iter()
        .map(|at| &flow.decisions[*at])
        .filter(|it| ladder.exclusive && it.origin == Source::Own);
    let lists = arms.filter_map(|arm| {
        let term = tested_term(&arm.test)?;
        let set = ValueSet::as_written(&arm.test, &term).filter(ValueSet::is_several_values)?;
        Some((arm, term, set))
    });
    let flaw = |[(first, term, earlier), (second, same, later)]: [&(&Decision, Expr, ValueSet);
                    2]| {
        let is_within = |a: &ValueSet, b: &ValueSet| !a.meets(&b.complement());
        let is_nested = || is_within(earlier, later) || is_within(later, earlier);
        if term != same
            || !earlier.meets(later)
            || is_nested()
            || first.action.is_like(&second.action)
        {
            return None;
        }
        let region = Expr::all([&first.reach, &first.test, &second.test].map(Expr::clone));
        let witness = study.solver.witness(&region)?;
        let [earlier, later] = [first, second].map(|arm| flow.text(arm.span));
        let name = plain_name(term).map(|it| format!("{it} = ")).unwrap_or_default();
        let message = format!(
            "`{earlier}` and `{later}` both claim {name}{}. The first wins",
            term.eval(&witness)
        );
        let flaw = Flaw::shown_by(study, &witness, &region, Code::Overlap, second.span, message);
        Some(flaw.with(|it| it.related(&study.subject.path, first.span, "This claims it too")))
    };
    lists.collect_vec().iter().array_combinations().filter_map(flaw).collect()
}

fn overlap(
    study: &Study,
    flow: &Flow,
    ladder: &Ladder,
    ranges: &Ranges,
    first: &Range,
    second: &Range,
) -> Option<Flaw> {
    let written = first.set.intersect(&second.set);
    let is_nested = first.set.is_within(&second.set) || second.set.is_within(&first.set);
    let shares_a_bound = written.as_point().is_some() && (first.is_closed() || second.is_closed());
    // Flags and surcharges apply together by design, but not for one value alone.
    let is_stated =
        shares_a_bound || (first.is_closed() && second.is_closed() && !ladder.accumulates);
    let is_overwritten = !ladder.exclusive
        && !ladder.accumulates
        && first.set.is_within(&second.set)
        && is_always_followed(study, first.decision, second.decision);
    if written.is_empty()
        || ((is_nested || !is_stated) && !is_overwritten)
        || first.decision.action.is_like(&second.decision.action)
    {
        return None;
    }
    let shared = ranges.on_grid(&written);
    let region = first.decision.reach.and(&ranges.context).and(&ranges.test(&shared));
    let witness = study.solver.witness(&region)?;
    // The pieces of a continuous curve meet in a point.
    let [a, b] =
        [first, second].map(|arm| arm.decision.action.result().map(|it| it.eval(&witness)));
    if shares_a_bound && a.zip(b).is_some_and(|(a, b)| same_result(&a, &b) == Some(true)) {
        return None;
    }
    let [earlier, later] = ranges.names(flow, [first, second]);
    let outcome = match ladder {
        Ladder { exclusive: true, .. } => "The first wins",
        Ladder { accumulates: true, .. } => "Both apply",
        _ if is_overwritten => "The second always overwrites the first",
        _ => "The second wins",
    };
    let message = format!(
        "`{earlier}` and `{later}` both claim {}. {outcome}",
        ranges.in_words(study, flow, &shared, &witness)
    );
    let mut flaw =
        Flaw::shown_by(study, &witness, &region, Code::Overlap, second.decision.span, message)
            .with(|it| it.related(&study.subject.path, first.decision.span, "This claims it too"));
    let open =
        |arm: &Range| ranges.toggle(study, flow, arm, written.as_point()?, "Open the edge of");
    flaw.finding.fixes = [second, first].into_iter().filter_map(open).collect();
    Some(flaw)
}

/// Whether an arm is taken whenever an earlier one was.
fn is_always_followed(study: &Study, first: &Decision, second: &Decision) -> bool {
    let [first, second] = [first, second].map(|arm| arm.reach.and(&arm.test));
    study.solver.is_impossible(&first.and(&second.not()))
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    fn ladder(first: &str, second: &str) -> String {
        format!(
            "//- a.py\ndef f(n: int):\n    if {first}:\n        return 1\n    if {second}:\n        return 2\n    return 3\n"
        )
    }

    #[test]
    fn closed_ranges_that_share_a_value() {
        check(&ladder("0 <= n <= 12", "12 <= n <= 17"), &["overlap at `12 <= n <= 17`: n = 12"]);
        check(&ladder("n <= 12", "12 <= n <= 17"), &["overlap at `12 <= n <= 17`: n = 12"]);
    }

    #[test]
    fn lists_that_share_a_member() {
        check(&ladder("n in (1, 3, 10)", "n in (4, 10)"), &["overlap at `n in (4, 10)`: n = 10"]);
        check(&ladder("n in (1, 3)", "n in (1, 3, 10)"), &[]);
    }

    #[test]
    fn order_and_special_cases_are_by_design() {
        check(&ladder("n < 10", "n < 20"), &[]);
        check(&ladder("5 <= n <= 7", "0 <= n <= 17"), &[]);
        check(&ladder("n == 0", "0 <= n <= 17"), &[]);
    }

    #[test]
    fn a_wider_range_overwrites_the_one_before_it() {
        let grade = |first: &str, second: &str| {
            let body = format!("g = 0\n  {first}: g = 1\n  {second}: g = 2\n  if n < 0: g = 3");
            format!("//- a.py\ndef f(n: int):\n  {body}\n  return g\n")
        };
        check(&grade("if n >= 90", "if n >= 80"), &["overlap at `n >= 80`: n = 90"]);
        check(&grade("if n >= 80", "if n >= 90"), &[]);
        check(&grade("if n >= 90", "elif n >= 80"), &[]);
    }

    #[test]
    fn rows_of_a_table_that_share_a_bound() {
        let code = "BANDS = [(0, 10, 'a'), (10, 20, 'b')]\ndef f(n: int):\n    for low, high, name in BANDS:\n        if low <= n <= high:\n            return name\n    return 'c'\n";
        check(&format!("//- a.py\n{code}"), &["overlap at `(10, 20, 'b')`: n = 10"]);
    }
}
