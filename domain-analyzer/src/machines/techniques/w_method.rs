//! Chow's W method, for a system whose states are seen only through its outputs: after every
//! transition, each of a set of sequences that between them tell all states apart.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashSet;
use itertools::Itertools;

use super::Path;
use crate::machines::graph::Graph;
use crate::model::Value;

const MAX_SITUATIONS: usize = 300;
const MAX_CASES: usize = 100_000;

/// An event and its arguments.
type Input<'a> = (usize, &'a [Value]);

/// `extra` is how many more states than the model the real system may have.
pub fn paths(graph: &Graph, extra: usize, notes: &mut Vec<String>) -> Result<Vec<Path>, String> {
    if graph.nodes.len() > MAX_SITUATIONS {
        return Err(format!(
            "the W method takes at most {MAX_SITUATIONS} states, counting each value of a variable"
        ));
    } else if graph.moves.iter().all(|it| it.step.outputs.is_empty() && !it.is_refused) {
        return Err(
            "the W method tells states apart by their outputs, and this machine has none".into()
        );
    }
    let telling = telling_sequences(graph, notes);
    let end = |path: &[usize]| path.last().map_or(0, |at| graph.moves[*at].to);
    let mut layer = (0..graph.nodes.len()).map(|it| graph.way_to(it)).collect_vec();
    let mut prefixes = layer.clone();
    for _ in 0..=extra.min(MAX_SITUATIONS) {
        let longer = |path: &Vec<usize>| {
            graph.nodes[end(path)].moves.iter().map(|at| [&path[..], &[*at]].concat()).collect_vec()
        };
        layer = layer.iter().flat_map(longer).collect();
        prefixes.extend(layer.iter().cloned());
        if prefixes.len() * telling.len() > MAX_CASES {
            return Err(format!("the W method would need more than {MAX_CASES} cases"));
        }
    }
    let mut cases: BTreeMap<Vec<usize>, Vec<String>> = BTreeMap::new();
    for (prefix, inputs) in prefixes.iter().cartesian_product(&telling) {
        let path = [prefix.clone(), follow(graph, end(prefix), inputs)].concat();
        cases.entry(path).or_default().extend(prefix.last().map(|at| graph.label(*at)));
    }
    // A case that another begins with is part of that one, which comes right after it.
    let joined = cases.into_iter().coalesce(|short, long| match long.0.starts_with(&short.0) {
        true => Ok((long.0, short.1.into_iter().chain(long.1).unique().collect())),
        false => Err((short, long)),
    });
    Ok(joined.collect())
}

fn telling_sequences<'a>(graph: &'a Graph, notes: &mut Vec<String>) -> Vec<Vec<Input<'a>>> {
    let (mut telling, mut alike) = (vec![Vec::new()], HashSet::default());
    for [a, b] in (0..graph.nodes.len()).array_combinations() {
        let tells = |inputs: &Vec<Input>| {
            let mut steps = std::iter::zip(follow(graph, a, inputs), follow(graph, b, inputs));
            steps.any(|(first, second)| differ(graph, first, second))
        };
        if !alike.contains(&(a, b)) && !telling.iter().any(tells) {
            telling.extend(tell_apart(graph, (a, b), &mut alike));
        }
    }
    let names =
        alike.iter().sorted().map(|(a, b)| [*a, *b].map(|it| graph.machine.ids(graph.leaves(it))));
    let pair = names.into_iter().find(|[a, b]| a != b);
    notes.extend(pair.map(|[a, b]| format!("No outputs tell `{a}` from `{b}`")));
    telling
}

/// The shortest sequence that both nodes answer, and differently. If there is none, all the pairs
/// on the way are alike.
fn tell_apart<'a>(
    graph: &'a Graph,
    pair: (usize, usize),
    alike: &mut HashSet<(usize, usize)>,
) -> Option<Vec<Input<'a>>> {
    let (mut seen, mut pending) =
        (HashSet::from_iter([pair]), VecDeque::from([(pair, Vec::new())]));
    while let Some(((a, b), inputs)) = pending.pop_front() {
        for &first in &graph.nodes[a].moves {
            let Some(second) = answer(graph, b, input(graph, first)) else { continue };
            let inputs = [&inputs[..], &[input(graph, first)]].concat();
            let ends = [first, second].map(|at| graph.moves[at].to);
            let next = (ends[0].min(ends[1]), ends[0].max(ends[1]));
            if differ(graph, first, second) {
                return Some(inputs);
            } else if next.0 != next.1 && !alike.contains(&next) && seen.insert(next) {
                pending.push_back((next, inputs));
            }
        }
    }
    alike.extend(seen);
    None
}

fn input<'a>(graph: &'a Graph, at: usize) -> Input<'a> {
    (graph.moves[at].attempt.event, &graph.moves[at].attempt.args)
}

fn answer(graph: &Graph, node: usize, wanted: Input) -> Option<usize> {
    graph.nodes[node].moves.iter().copied().find(|at| input(graph, *at) == wanted)
}

fn differ(graph: &Graph, first: usize, second: usize) -> bool {
    let [first, second] = [first, second].map(|at| &graph.moves[at]);
    (&first.step.outputs, first.is_refused) != (&second.step.outputs, second.is_refused)
}

/// The moves for as many of the inputs as the machine answers.
fn follow(graph: &Graph, mut node: usize, inputs: &[Input]) -> Vec<usize> {
    let step = |input: &Input| answer(graph, node, *input).inspect(|at| node = graph.moves[*at].to);
    inputs.iter().map_while(step).collect()
}
