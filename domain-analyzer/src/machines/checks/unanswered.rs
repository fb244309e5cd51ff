//! An event that a state does not answer, in a machine that is evidently meant to be complete.

use itertools::Itertools;

use super::{MAX_FINDINGS, witnessed};
use crate::machines::graph::{Attempt, Graph};
use crate::model::machine::*;
use crate::model::{Code, Expr, Finding, Repair};

/// How much of the state table has to be filled for the rest to look forgotten.
const MIN_PERCENT_FILLED: usize = 80;

pub fn check(graph: &Graph) -> Vec<Finding> {
    let machine = graph.machine;
    let is_outside = |it: &usize| machine.events[*it].source == EventSource::Outside;
    let events = (0..machine.events.len()).filter(is_outside).collect_vec();
    let nodes = (0..graph.nodes.len()).unique_by(|it| graph.leaves(*it));
    let answered =
        |node: usize| graph.stepper.events(graph.leaves(node)).into_iter().filter(is_outside);
    // A state that answers nothing is final or a dead end.
    let rows = nodes
        .map(|it| (it, answered(it).collect_vec()))
        .filter(|it| !it.1.is_empty())
        .collect_vec();
    let full = rows.iter().filter(|(_, row)| row.len() == events.len()).count();
    let filled: usize = rows.iter().map(|(_, row)| row.len()).sum();
    let looks_complete = machine.choice != Choice::Free
        && !machine.states.iter().any(|it| it.is_borrowed || it.kind == StateKind::Parallel)
        && 2 * full >= rows.len()
        && 100 * filled >= MIN_PERCENT_FILLED * rows.len() * events.len();
    if !machine.is_complete && !looks_complete {
        return Vec::new();
    }
    let holes = rows.iter().flat_map(|(node, row)| {
        events.iter().filter(|it| row.binary_search(it).is_err()).map(|event| (*node, *event))
    });
    holes.take(MAX_FINDINGS).map(|(node, event)| finding(graph, node, event)).collect()
}

fn finding(graph: &Graph, node: usize, event: usize) -> Finding {
    let (machine, leaves) = (graph.machine, graph.leaves(node));
    let Event { name, args, .. } = &machine.events[event];
    let (state, states) = (&machine.states[leaves[0]], machine.ids(leaves));
    let span = if state.is_borrowed { graph.study.subject.name_span } else { state.span };
    let message = format!("The state `{states}` does not say what `{name}` does");
    let mut finding = Finding::new(Code::Gap, span, message);
    for (title, reply) in [("Ignore", Reply::Ignore), ("Forbid", Reply::Forbid)] {
        let repair = Repair::Answer { state: leaves[0], event, reply };
        finding = finding.fix(format!("{title} {name} in {}", state.id), repair);
    }
    let plain = graph.study.solver.witness(&Expr::truth(true)).unwrap_or_default();
    let args = args.iter().filter_map(|(_, input)| plain.get(*input).cloned()).collect();
    witnessed(graph, finding, node, Some(&Attempt { from: node, event, args, group: 0 }))
}
