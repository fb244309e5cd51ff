//! Techniques for machines. Each case is a path of moves from the start, so each is feasible.

mod balance;
mod goals;
mod round_trips;
mod switches;
mod tour;
mod w_method;

use itertools::Itertools;

pub(super) use self::goals::Goal;
use super::arguments::AimKind;
use super::graph::{Graph, START};
use crate::model::Sequences;
use crate::study::listed;

/// The name and summary of each. `classes`, `boundary` and `table` serve machines too.
pub const SEQUENCE_TECHNIQUES: &[(&str, &str)] = &[
    ("states", "every state of a machine"),
    ("transitions", "every transition of a machine, in the fewest events"),
    ("transition-pairs", "every two transitions that can follow each other"),
    ("switch", "every N + 1 transitions in a row, where N is the strength"),
    ("round-trips", "every loop that passes no state twice"),
    ("forbidden", "every forbidden or ignored event in every state"),
    ("w-method", "every transition, with its target told apart by outputs alone"),
    ("random-walks", "seeded walks through a machine"),
];
const DEFAULT: [&str; 5] = ["transitions", "forbidden", "classes", "boundary", "table"];
const WALKS: usize = 10;
const WALK_LENGTH: usize = 30;
const MAX_WALK_LENGTH: usize = 10_000;

pub struct Request<'a> {
    pub techniques: &'a [String],
    pub strength: Option<usize>,
    pub seed: u64,
    /// Paths that are tested or recorded already.
    pub taken: &'a [Vec<usize>],
}

/// The moves of a case, and the labels of what it covers.
type Path = (Vec<usize>, Vec<String>);

/// The cases, and notes on what they leave out.
pub fn sequences(graph: &Graph, request: &Request) -> Result<(Sequences, Vec<String>), String> {
    let named = request.techniques.iter().map(String::as_str).unique().collect_vec();
    let names = if named.is_empty() { DEFAULT.to_vec() } else { named };
    let (mut goals, mut paths, mut notes) = (Vec::new(), Vec::<Path>::new(), Vec::new());
    for &name in &names {
        match name {
            "states" => goals.push(Goal::State),
            "transitions" => goals.push(Goal::Transition),
            "forbidden" => goals.push(Goal::Refusal),
            "classes" => goals.push(Goal::Data(AimKind::Class)),
            "boundary" => goals.push(Goal::Data(AimKind::Edge)),
            "table" | "mcdc" | "cause-effect" => goals.push(Goal::Data(AimKind::Cause)),
            "transition-pairs" => paths.extend(switches::paths(graph, 1, request.taken)?),
            "switch" => {
                paths.extend(switches::paths(graph, request.strength.unwrap_or(1), request.taken)?)
            }
            "round-trips" => paths.extend(round_trips::paths(graph, request.taken, &mut notes)),
            "w-method" => {
                paths.extend(w_method::paths(graph, request.strength.unwrap_or(0), &mut notes)?)
            }
            "random-walks" => paths.extend(random_walks(graph, request)),
            _ => {
                let known = SEQUENCE_TECHNIQUES.iter().map(|it| it.0).chain(DEFAULT).unique();
                return Err(format!("`{name}` is not for machines, which have {}", listed(known)));
            }
        }
    }
    paths.retain(|(path, _)| !request.taken.iter().any(|it| it.starts_with(path)));
    let paths = goals::paths(graph, &goals, request.taken).into_iter().chain(paths);
    let cases = paths.map(|(path, covers)| graph.sequence(&path, covers)).collect();
    notes.extend(graph.left_open());
    let (subject, hides_states) = (graph.study.subject.clone().into_owned(), names == ["w-method"]);
    Ok((Sequences { subject, start: graph.start(), cases, hides_states }, notes))
}

fn random_walks(graph: &Graph, request: &Request) -> Vec<Path> {
    let mut random = fastrand::Rng::with_seed(request.seed);
    let length = request.strength.unwrap_or(WALK_LENGTH).min(MAX_WALK_LENGTH);
    let mut walk = || {
        let mut node = START;
        let steps = std::iter::from_fn(|| {
            let moves = graph.accepted(node).collect_vec();
            // The same on every platform, which a draw of a `usize` is not.
            let next = *moves.get(random.u32(..moves.len().max(1) as u32) as usize)?;
            node = graph.moves[next].to;
            Some(next)
        });
        steps.take(length).collect_vec()
    };
    let walks = (0..WALKS).map(|_| walk()).unique().filter(|it| !it.is_empty());
    let covered = |path: Vec<usize>| {
        let covers =
            path.iter().flat_map(|at| Goal::Transition.met_by(graph, *at)).unique().collect();
        (path, covers)
    };
    walks.map(covered).collect()
}

impl Graph<'_> {
    /// The moves from a node, but for refusals, each of which ends its case.
    fn accepted(&self, node: usize) -> impl Iterator<Item = usize> {
        self.nodes[node].moves.iter().copied().filter(|at| !self.moves[*at].is_refused)
    }

    /// The transitions of a move in words, whatever its values are.
    fn label(&self, at: usize) -> String {
        self.moves[at].step.fired.iter().map(|(it, leaf)| self.title(*it, *leaf)).join(" and ")
    }
}
