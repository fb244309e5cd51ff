//! A range guard that holds for every value: it is joined with "or" where "and" was meant, or
//! chained in a language that has no chains.

use itertools::Itertools;

use super::{Flaw, plain_name};
use crate::logic::ValueSet;
use crate::model::{Cmp, Code, Expr, Finding, Num, Op};
use crate::program::{Action, Condition, Flow, Source};
use crate::study::{Study, tested_term};

pub fn check(study: &Study) -> Vec<Flaw> {
    let Some(flow) = &study.flow else { return Vec::new() };
    let joined = flow.junctions.iter().filter_map(|junction| flaw(study, flow, junction));
    joined.chain(flow.conditions.iter().filter_map(|it| chain(flow, it))).collect()
}

/// `0 <= x <= 100`, where the first comparison gives the 0 or 1 that the second is about.
fn chain(flow: &Flow, condition: &Condition) -> Option<Flaw> {
    let (inner, cmp, limit) = condition.test.as_comparison()?;
    let is_chain = cmp.is_ordering() && inner.as_comparison().is_some_and(|it| it.1.is_ordering());
    let limit = limit.value().filter(|_| is_chain && condition.origin == Source::Own)?.as_num()?;
    let outcomes = [0, 1].map(|truth| cmp.accepts(Num::from(truth).cmp(&limit)));
    let (code, values) = match outcomes.into_iter().all_equal_value().ok()? {
        true => (Code::AlwaysTrue, "every"),
        false => (Code::Unreachable, "no"),
    };
    let message = format!(
        "`{}` holds for {values} value: it compares true or false with {limit}. \
         Join two comparisons with \"and\"",
        flow.text(condition.span)
    );
    Some(Finding::new(code, condition.span, message).into())
}

/// The term of which two alternatives of an "or" between them take every value.
pub fn exhausted_term(flow: &Flow, junction: &Condition) -> Option<Expr> {
    let alternatives =
        junction.test.operands_of(&Op::Or).filter(|_| junction.origin == Source::Own)?;
    let sets = alternatives.iter().filter(|it| is_comparison(it)).filter_map(|test| {
        let term = tested_term(test)?;
        Some((test, ValueSet::as_written(test, &term)?, term))
    });
    // Two equations leave much out, and a long list of them has many pairs.
    let is_wide = |test: &Expr| test.as_comparison().is_none_or(|it| it.1 != Cmp::Eq);
    let sets = sets.collect_vec();
    let pairs = sets.iter().array_combinations().filter(|[a, b]| is_wide(a.0) || is_wide(b.0));
    pairs.filter(|[a, b]| a.2 == b.2).find_map(|[(a, first, term), (b, second, _)]| {
        let left_out = first.union(second).complement();
        let step = term.ty(&flow.inputs).present().step();
        let is_about_order =
            [a, b].iter().any(|it| it.as_comparison().is_some_and(|it| it.1.is_ordering()));
        // `x < 0 or x >= 0` is how NaN is tested for, and `x == 0 or x != 0` is no range.
        let is_slip = first.meets(second) || (step.is_some() && is_about_order);

        let is_total = left_out.is_empty()
            || (is_about_order && left_out.numbers.on_grid(step.as_ref()).is_empty());
        (is_slip && is_total).then(|| term.clone())
    })
}

/// Java writes `a != b` of texts as `!a.equals(b)`.
fn is_comparison(test: &Expr) -> bool {
    test.as_comparison().is_some() || test.not().as_comparison().is_some_and(|it| it.1 == Cmp::Eq)
}

fn flaw(study: &Study, flow: &Flow, junction: &Condition) -> Option<Flaw> {
    let term = exhausted_term(flow, junction)?;
    let is_decided_by_it = |test: &Expr| *test == junction.test || *test == junction.test.not();
    let decision = flow
        .decisions
        .iter()
        .position(|it| it.span.contains(junction.span) && is_decided_by_it(&it.test));
    let kills_code = decision.is_some_and(|at| {
        let decision = &flow.decisions[at];
        let has_alternative = flow.ladders.iter().any(|it| {
            it.arms.contains(&at) && (it.arms.last() != Some(&at) || it.rest.is_otherwise())
        });
        decision.test != junction.test
            || has_alternative
            || matches!(decision.action, Action::Returns(_) | Action::Raises(_))
    });
    let is_proved = kills_code && study.solver.is_impossible(&junction.test.not());
    let (code, effect) = if is_proved {
        (Code::Unreachable, ", so the code for the other case never runs")
    } else {
        (Code::AlwaysTrue, "")
    };
    let of_term = plain_name(&term).map(|it| format!(" of {it}")).unwrap_or_default();
    let message = format!(
        "`{}` holds for every value{of_term}{effect}. Was \"and\" meant?",
        flow.text(junction.span)
    );
    let mut finding = Finding::new(code, junction.span, message);
    finding.fixes.extend(super::unreachable::swap_junction(flow, junction));
    Some(finding.into())
}

#[cfg(test)]
mod tests {
    use crate::fixture::{Fixture, check};

    #[test]
    fn a_range_joined_with_or() {
        let guard = |ty: &str, test: &str| {
            format!("//- a.py\ndef f(n: {ty}):\n    if {test}:\n        return 1\n    return 2\n")
        };
        check(&guard("int", "n >= 0 or n <= 9"), &["unreachable at `n >= 0 or n <= 9`"]);
        check(&guard("float", "n >= 0 or n <= 9"), &["always-true at `n >= 0 or n <= 9`"]);
        check(&guard("str", "n != 'a' or n != 'b'"), &["unreachable at `n != 'a' or n != 'b'`"]);
        check(&guard("float", "n >= 0 or n < 0"), &[]);
        check(&guard("int", "n < 0 or n > 9"), &[]);
    }

    #[test]
    fn a_chain_in_a_language_without_them() {
        let guard = |test: &str| format!("//- a.js\nfunction f(n) {{ return {test} ? 1 : 2 }}");
        check(&guard("0 <= n <= 100"), &["always-true at `0 <= n <= 100`"]);
        check(&guard("10 > n > 5"), &["unreachable at `10 > n > 5`"]);
        check(&guard("n > 5 > 0"), &[]);
        check("//- a.py\ndef f(n):\n    return 0 <= n <= 100\n", &[]);
    }

    #[test]
    fn a_value_from_several_branches_is_not_spelled_out() {
        let code = "def f(n: int):\n    m = 4 if n == 3 else n\n    return m > 4 or m < 8\n";
        let findings = Fixture::new(&format!("//- a.py\n{code}")).document().findings();
        assert!(findings[0].message.starts_with("`m > 4 or m < 8` holds for every value. "));
    }
}
