//! Techniques whose goals are each met by one move. They share one tour.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::Path;
use super::tour::{Link, tour};
use crate::machines::arguments::AimKind;
use crate::machines::graph::{Graph, Move};
use crate::machines::stepper::Step;
use crate::model::machine::ROOT;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    State,
    /// That of a state with others inside counts once for each of those.
    Transition,
    /// A forbidden or ignored event.
    Refusal,
    Data(AimKind),
}

impl Goal {
    /// The labels of the goals of this kind that a move meets.
    pub fn met_by(self, graph: &Graph, at: usize) -> Vec<String> {
        let Move { attempt, step, .. } = &graph.moves[at];
        let Self::Data(kind) = self else { return self.met_in(graph, step) };
        let mut values = graph.nodes[attempt.from].situation.values.clone();
        for ((_, input), value) in
            std::iter::zip(&graph.machine.events[attempt.event].args, &attempt.args)
        {
            values[*input] = value.clone();
        }
        let aims = graph.arguments.aims(attempt.group).iter().filter(|it| it.kind == kind);
        aims.filter(|it| it.goal.holds(&values) == Some(true)).map(|it| it.label.clone()).collect()
    }

    pub fn met_in(self, graph: &Graph, step: &Step) -> Vec<String> {
        let machine = graph.machine;
        match self {
            Self::State => {
                let entered = step.entered.iter().filter(|it| **it != ROOT);
                entered.map(|it| format!("state {}", machine.states[*it].id)).collect()
            }
            Self::Transition | Self::Refusal => {
                let is_wanted =
                    |at: usize| machine.transitions[at].goes() == (self == Self::Transition);
                let fired = step.fired.iter().filter(|(it, _)| is_wanted(*it));
                fired.map(|(it, leaf)| graph.title(*it, *leaf)).collect()
            }
            Self::Data(_) => Vec::new(),
        }
    }
}

pub fn paths(graph: &Graph, goals: &[Goal], taken: &[Vec<usize>]) -> Vec<Path> {
    let labels =
        |at: usize| goals.iter().flat_map(|it| it.met_by(graph, at)).unique().collect_vec();
    let labels = (0..graph.moves.len()).map(labels).collect_vec();
    let opening = goals.iter().flat_map(|it| it.met_in(graph, &graph.opening)).collect_vec();
    let mut met: HashSet<&String> = taken.iter().flatten().flat_map(|at| &labels[*at]).collect();
    met.extend(&opening);

    let mut numbers: HashMap<&String, usize> = HashMap::default();
    let (refused, accepted): (Vec<_>, Vec<_>) =
        (0..labels.len()).partition(|at| graph.moves[*at].is_refused);
    let links = accepted.iter().map(|&at| {
        let goals = labels[at].iter().filter(|it| !met.contains(it)).map(|label| {
            let next = numbers.len();
            *numbers.entry(label).or_insert(next)
        });
        Link { from: graph.moves[at].attempt.from, to: graph.moves[at].to, goals: goals.collect() }
    });
    let walks = tour(&links.collect_vec()).into_iter();
    let mut paths = Vec::new();
    for walk in walks.map(|walk| walk.into_iter().map(|it| accepted[it]).collect_vec()) {
        let covers = walk.iter().flat_map(|at| &labels[*at]).unique().collect_vec();
        met.extend(&covers);
        paths.push((walk, covers.into_iter().cloned().collect_vec()));
    }
    for at in refused {
        if labels[at].iter().any(|it| !met.contains(it)) {
            met.extend(&labels[at]);
            let way = [graph.way_to(graph.moves[at].attempt.from), vec![at]].concat();
            paths.push((way, labels[at].clone()));
        }
    }
    match paths.first_mut() {
        _ if !taken.is_empty() || opening.is_empty() => {}
        Some((_, covers)) => *covers = opening.iter().chain(&*covers).unique().cloned().collect(),
        None => paths.push((Vec::new(), opening.clone())),
    }
    paths
}
