//! The findings of a machine. A witness is the shortest sequence of events that shows one.

mod dead_end;
mod faults;
mod unanswered;
mod unreachable;

use itertools::Itertools;

pub(super) use self::unreachable::Live;
use super::graph::{Attempt, Graph};
use crate::model::{Finding, Stimulus, Value};

/// Findings of one kind in one machine, beyond which the rest are left out.
const MAX_FINDINGS: usize = 500;
/// Events of a witness that a message spells out.
const MAX_SHOWN: usize = 12;

pub fn findings(graph: &Graph) -> Vec<Finding> {
    let mut findings = faults::check(graph);
    // What looks missing may be in a line that could not be read.
    if !graph.study.subject.has_broken_parts() {
        findings.extend(unreachable::check(graph));
        findings.extend(dead_end::check(graph));
        findings.extend(unanswered::check(graph));
    }
    findings
}

/// Adds the way to a situation, and the event that is then at fault, if one is.
fn witnessed(graph: &Graph, mut finding: Finding, node: usize, last: Option<&Attempt>) -> Finding {
    let way = graph.way_to(node);
    let attempts = way.iter().map(|at| &graph.moves[*at].attempt).chain(last);
    let events = attempts.map(|it| graph.stimulus(it)).collect_vec();
    let shown = events[events.len().saturating_sub(MAX_SHOWN)..].iter().join(", ");
    match events.len() {
        0 => finding.message += ". This is so from the start",
        1..=MAX_SHOWN => finding.message += &format!(". Example: {shown}"),
        count => finding.message += &format!(". Example, of {count} events: …, {shown}"),
    }
    let mut witness = vec![
        ("events".into(), Value::list(events.iter().map(Stimulus::to_value).collect())),
        ("state".into(), Value::text(graph.machine.names(graph.leaves(node)))),
    ];
    witness.extend(last.map(|it| ("event".into(), Value::text(graph.stimulus(it).event))));
    Finding { witness: Some(witness), ..finding }
}
