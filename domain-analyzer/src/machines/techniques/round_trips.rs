//! Round trips: every loop that comes back to its state and passes no other twice.

use foldhash::HashSet;
use itertools::Itertools;

use super::Path;
use crate::machines::graph::Graph;
use crate::machines::stepper::Firing;

const MAX_TRIPS: usize = 2000;
const MAX_STEPS: usize = 1_000_000;

pub fn paths(graph: &Graph, taken: &[Vec<usize>], notes: &mut Vec<String>) -> Vec<Path> {
    let mut search = Search {
        graph,
        known: HashSet::default(),
        trips: Vec::new(),
        steps: 0,
        passed: HashSet::default(),
        trail: Vec::new(),
    };
    for path in taken {
        for start in 0..path.len() {
            let home = graph.leaves(graph.moves[path[start]].attempt.from);
            let length =
                path[start..].iter().position(|at| graph.leaves(graph.moves[*at].to) == home);
            search.known.extend(length.map(|it| signature(graph, &path[start..=start + it])));
        }
    }
    (0..graph.nodes.len()).for_each(|home| search.go(home, home));
    if search.is_spent() {
        notes.push(format!(
            "There are too many round trips to list: these are {} of them",
            search.trips.len()
        ));
    }
    search.trips
}

/// The same for a loop wherever it is entered.
fn signature(graph: &Graph, trip: &[usize]) -> Vec<Firing> {
    trip.iter().flat_map(|at| &graph.moves[*at].step.fired).copied().sorted().collect()
}

struct Search<'a> {
    graph: &'a Graph<'a>,
    known: HashSet<Vec<Firing>>,
    trips: Vec<Path>,
    steps: usize,
    passed: HashSet<&'a [usize]>,
    trail: Vec<usize>,
}

impl Search<'_> {
    fn is_spent(&self) -> bool {
        self.steps > MAX_STEPS || self.trips.len() >= MAX_TRIPS
    }

    fn go(&mut self, home: usize, node: usize) {
        let graph = self.graph;
        for at in graph.accepted(node).unique_by(|at| &graph.moves[*at].step.fired) {
            if self.is_spent() {
                return;
            }
            let to = graph.moves[at].to;
            self.steps += 1;
            self.trail.push(at);
            // Without variables, a loop through an earlier node has been found from there.
            let is_new = to > home || !graph.machine.variables.is_empty();
            if graph.leaves(to) == graph.leaves(home) {
                self.keep(home);
            } else if is_new && self.passed.insert(graph.leaves(to)) {
                self.go(home, to);
                self.passed.remove(graph.leaves(to));
            }
            self.trail.pop();
        }
    }

    fn keep(&mut self, home: usize) {
        let graph = self.graph;
        self.steps += self.trail.len();
        if self.known.insert(signature(graph, &self.trail)) {
            let label = self.trail.iter().map(|at| graph.label(*at)).join(", then ");
            let path = [graph.way_to(home), self.trail.clone()].concat();
            self.trips.push((path, vec![format!("round trip: {label}")]));
        }
    }
}
