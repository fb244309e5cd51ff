//! A state that cannot be left, though it is not final.

use foldhash::HashSet;
use itertools::Itertools;

use super::{MAX_FINDINGS, witnessed};
use crate::machines::graph::Graph;
use crate::model::machine::*;
use crate::model::{Code, Finding, Severity};

pub fn check(graph: &Graph) -> Vec<Finding> {
    let (machine, can_be_left) = (graph.machine, can_be_left(graph));
    let is_end = |leaf: usize| {
        let is_alone = |it: usize| machine.substates(it).nth(1).is_none();
        machine.outwards(leaf).any(|it| machine.states[it].is_final)
            || machine.states[leaf].parent.is_none_or(is_alone)
    };
    let trapped = (0..graph.nodes.len()).filter_map(|node| {
        let open = || graph.leaves(node).iter().copied().filter(|it| !is_end(*it));
        let trap = open().find(|it| !can_be_left.contains(it) && !machine.states[*it].is_borrowed);
        let is_stuck = graph.is_exact() && is_stuck(graph, node);
        Some((trap.or(open().next().filter(|_| is_stuck))?, node))
    });
    // A diagram that marks no end at all leaves its ends to the reader.
    let marks_ends = machine.rigour == Rigour::Spec || machine.states.iter().any(|it| it.is_final);
    let finding = |(leaf, node): (usize, usize)| {
        let (state, states) = (&machine.states[leaf], machine.ids(graph.leaves(node)));
        let message = match can_be_left.contains(&leaf) || state.is_borrowed {
            true => format!("No event leads on from `{states}` here, though it is not final"),
            false => format!("The state `{}` cannot be left, though it is not final", state.id),
        };
        let span = if state.is_borrowed { graph.study.subject.name_span } else { state.span };
        let severity = if marks_ends { Severity::Warning } else { Severity::Hint };
        Finding {
            severity,
            ..witnessed(graph, Finding::new(Code::DeadEnd, span, message), node, None)
        }
    };
    trapped.unique_by(|(leaf, _)| *leaf).take(MAX_FINDINGS).map(finding).collect()
}

/// Whether no event changes anything, as when the parts of a system wait for each other.
fn is_stuck(graph: &Graph, node: usize) -> bool {
    graph.nodes[node].moves.iter().all(|it| graph.moves[*it].to == node)
}

fn can_be_left(graph: &Graph) -> HashSet<usize> {
    let machine = graph.machine;
    if graph.is_exact() {
        let left = graph.moves.iter().flat_map(|it| {
            let after = graph.leaves(it.to);
            graph.leaves(it.attempt.from).iter().filter(move |leaf| !after.contains(leaf))
        });
        return left.copied().collect();
    }
    let leaving = machine.transitions.iter().filter(|it| {
        it.targets().iter().any(|to| *to != it.source || !machine.states[*to].children.is_empty())
    });
    let sources: HashSet<usize> = leaving.map(|it| it.source).collect();
    let is_shared = |it: usize| machine.states[it].kind == StateKind::Parallel;
    let has_way_out =
        |state: &usize| machine.outwards(*state).any(|it| sources.contains(&it) || is_shared(it));
    (0..machine.states.len()).filter(has_way_out).collect()
}
