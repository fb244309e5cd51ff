//! Edges that no test is on.

use itertools::Itertools;

use crate::model::{Code, ExistingCase, Expr, Finding, Op, Value};
use crate::study::{Edge, Limit, Study, listed};
use crate::suite::{Status, status};

pub fn check(study: &Study, tests: &[ExistingCase]) -> Vec<Finding> {
    let is_open = |limit: &Limit, offset: i64| {
        let goal = limit.met_by(study, offset);
        !limit.repeats
            && !is_unknown(&study.solver.as_a_test_sees(&goal))
            && status(study, &goal, tests) == Status::Untested
    };
    let edges = study.edges_where(is_open);
    let untested = edges.iter().filter(|it| it.is_settable).into_group_map_by(|it| it.limit.span);
    let finding = |(span, edges): (_, Vec<&Edge>)| {
        let points = listed(edges.iter().map(|edge| &edge.value).unique());
        let owner = &edges[0].limit.owner;
        let (owner, at) = (
            if study.flow.is_some() { format!("`{owner}`") } else { owner.clone() },
            if edges.len() == 1 { "an edge" } else { "the edges" },
        );
        let mut finding = Finding::new(
            Code::MissingBoundary,
            span,
            format!("No test has {points}, {at} of {owner}"),
        );
        finding.witness = Some(study.named(&edges[0].witness, &edges[0].point));
        finding
    };
    untested.into_iter().sorted_by_key(|(span, _)| *span).map(finding).collect()
}

/// Whether no arguments can be seen to make a test true. It spares the search for them.
fn is_unknown(test: &Expr) -> bool {
    fn has_no_value(expr: &Expr) -> bool {
        match expr.operation() {
            Some((Op::And | Op::Or, parts)) => parts.iter().all(has_no_value),
            Some((Op::If, [test, branches @ ..])) => {
                has_no_value(test) || branches.iter().all(has_no_value)
            }
            Some((Op::Every(_), parts)) => has_no_value(&parts[0]),
            Some((op, parts)) => !op.is_constructor() && parts.iter().any(has_no_value),
            None => expr.value() == Some(&Value::Unknown),
        }
    }
    test.conjuncts().iter().any(has_no_value)
}

#[cfg(test)]
mod tests {
    use crate::fixture::check;

    fn project(test: &str) -> String {
        let function = "def f(n):\n    return 'low' if n < 50 else 'high'\n";
        format!(
            "//- a.py\n{function}//- test_a.py\nfrom a import f\ndef test_f(other):\n    {test}\n"
        )
    }

    #[test]
    fn only_a_function_with_tests_misses_edges() {
        check(&project("assert f(50)"), &["missing-boundary at `n < 50`: n = 49"]);
        check(&project("for n in (49, 50): assert f(n)"), &[]);
        check(&project("pass"), &[]);
    }

    #[test]
    fn an_argument_that_cannot_be_read_may_be_the_edge() {
        check(&project("assert f(50) and f(other)"), &[]);
    }
}
