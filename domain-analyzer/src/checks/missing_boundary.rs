//! Edges that no test is on.

use itertools::Itertools;

use crate::model::{Code, ExistingCase, Finding, Value};
use crate::study::{Edge, Study, listed};
use crate::suite::{Status, status};

pub fn check(study: &Study, tests: &[ExistingCase]) -> Vec<Finding> {
    // A call none of whose arguments can be read may be on any edge.
    let is_unread = |test: &ExistingCase| test.inputs.iter().all(|it| *it == Value::Unknown);
    if tests.iter().any(is_unread) {
        return Vec::new();
    }
    let is_open = |edge: &&Edge| {
        edge.is_settable
            && !edge.limit.repeats
            && status(study, &edge.met_by(study), tests) == Status::Untested
    };
    let untested = study.edges().iter().filter(is_open).into_group_map_by(|edge| edge.limit.span);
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
