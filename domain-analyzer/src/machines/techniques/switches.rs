//! N-switch coverage: every N + 1 transitions that can follow each other. It is a tour of a
//! network whose nodes also remember the last N.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Path;
use super::tour::{Link, tour};
use crate::machines::graph::{Graph, START};

/// Links times the transitions that each stands for.
const MAX_SIZE: usize = 1_000_000;

pub fn paths(graph: &Graph, switches: usize, taken: &[Vec<usize>]) -> Result<Vec<Path>, String> {
    // Moves that differ only in their values go by the first of them.
    let mut firsts = HashMap::default();
    let kinds =
        graph.moves.iter().enumerate().map(|(at, it)| *firsts.entry(&it.step.fired).or_insert(at));
    let kinds = kinds.collect_vec();
    let width = switches.saturating_add(1);
    let chains_of = |path: &[usize]| {
        path.windows(width).map(|it| it.iter().map(|at| kinds[*at]).collect_vec()).collect_vec()
    };
    let met: HashSet<Vec<usize>> = taken.iter().flat_map(|it| chains_of(it)).collect();

    let mut nodes = vec![(START, Vec::new())];
    let mut numbers = HashMap::from_iter([(nodes[0].clone(), 0)]);
    let (mut links, mut moves, mut goals) = (Vec::new(), Vec::new(), HashMap::default());
    let mut from = 0;
    while let Some((node, recent)) = nodes.get(from).cloned() {
        for at in graph.accepted(node) {
            let chain = [&recent[..], &[kinds[at]]].concat();
            let next = (graph.moves[at].to, chain[chain.len().saturating_sub(switches)..].to_vec());
            let to = *numbers.entry(next).or_insert_with_key(|next| {
                nodes.push(next.clone());
                nodes.len() - 1
            });
            // A whole run that is too short for a chain is a goal too.
            let is_last = graph.accepted(graph.moves[at].to).next().is_none();
            let is_goal = (chain.len() == width || is_last) && !met.contains(&chain);
            let count = goals.len();
            let goals = Vec::from_iter(is_goal.then(|| *goals.entry(chain).or_insert(count)));
            links.push(Link { from, to, goals });
            moves.push(at);
        }
        if links.len().saturating_mul(recent.len() + 1) > MAX_SIZE {
            return Err(format!(
                "there are too many chains of {width} transitions; lower the strength"
            ));
        }
        from += 1;
    }
    let path = |walk: Vec<usize>| {
        let path = walk.into_iter().map(|it| moves[it]).collect_vec();
        let chains = path.windows(width.min(path.len()));
        let labels = chains.map(|it| it.iter().map(|at| graph.label(*at)).join(", then "));
        let covers = labels.unique().collect();
        (path, covers)
    };
    Ok(tour(&links).into_iter().map(path).collect())
}
