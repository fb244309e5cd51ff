//! The situations that a machine can get into, and the moves between them, found breadth first.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::arguments::Arguments;
use super::stepper::{Fault, Situation, Step, Stepper};
use crate::model::machine::*;
use crate::model::{Exchange, Sequence, Stimulus, Value};
use crate::study::Study;

/// In moves. Beyond it, only situations with something new are explored.
const MAX_WORK: usize = 20_000;
/// From then on, how much more work the new values of each variable may cause.
const MAX_WORK_FOR_A_VARIABLE: usize = 10_000;
/// What a question to the solver costs, in moves.
const QUESTION: usize = 8;

pub const START: usize = 0;

pub struct Graph<'a> {
    pub machine: &'a Machine,
    pub study: &'a Study<'a>,
    pub(super) stepper: Stepper<'a>,
    pub(super) arguments: Arguments<'a>,
    pub(super) nodes: Vec<Node>,
    pub(super) moves: Vec<Move>,
    /// What happens before the first event.
    pub(super) opening: Step,
    /// Each fault with the first move that shows it, unless it takes none.
    pub(super) faults: Vec<(Fault, Option<Attempt>)>,
    known_faults: HashSet<Fault>,
    numbers: HashMap<Situation, usize>,
    is_whole: bool,
}

pub(super) struct Node {
    pub situation: Situation,
    /// The last move of the shortest way here.
    way: Option<usize>,
    pub moves: Vec<usize>,
    pub is_explored: bool,
}

/// An event in a situation.
#[derive(Clone)]
pub(super) struct Attempt {
    pub from: usize,
    pub event: usize,
    pub args: Vec<Value>,
    /// For the aims of its arguments.
    pub group: usize,
}

pub(super) struct Move {
    pub attempt: Attempt,
    pub to: usize,
    pub step: Step,
    pub is_refused: bool,
}

impl<'a> Graph<'a> {
    pub fn explore(machine: &'a Machine, study: &'a Study<'a>) -> Self {
        let stepper = Stepper::new(machine, &study.subject.inputs);
        let (start, opening) = stepper.start();
        let mut graph = Self {
            machine,
            study,
            stepper,
            arguments: Arguments::new(machine, study),
            nodes: Vec::new(),
            moves: Vec::new(),
            opening: opening.clone(),
            faults: Vec::new(),
            known_faults: HashSet::default(),
            numbers: HashMap::default(),
            is_whole: true,
        };
        graph.note(&opening, None);
        graph.node(start, None);
        let (mut novelty, mut next) = (Novelty::default(), START);
        while let Some(node) = graph.nodes.get(next) {
            let before = graph.work();
            let (is_new, variables) = novelty.of(&node.situation);
            if before <= MAX_WORK || is_new {
                graph.expand(next);
                novelty.charge(&variables, graph.work().saturating_sub(before.max(MAX_WORK)));
            } else {
                graph.is_whole = false;
            }
            next += 1;
        }
        graph
    }

    fn work(&self) -> usize {
        self.moves.len() + QUESTION * self.arguments.questions()
    }

    /// Whether what the graph lacks cannot happen.
    pub fn is_exact(&self) -> bool {
        self.is_whole && self.arguments.is_exact
    }

    fn node(&mut self, situation: Situation, way: Option<usize>) -> usize {
        *self.numbers.entry(situation).or_insert_with_key(|situation| {
            let situation = situation.clone();
            self.nodes.push(Node { situation, way, moves: Vec::new(), is_explored: false });
            self.nodes.len() - 1
        })
    }

    pub(super) fn expand(&mut self, from: usize) {
        if std::mem::replace(&mut self.nodes[from].is_explored, true) {
            return;
        }
        let Situation { leaves, values, .. } = self.nodes[from].situation.clone();
        for event in self.stepper.events(&leaves) {
            if self.machine.events[event].source == EventSource::Inside {
                continue;
            }
            let candidates = self.stepper.candidates(&leaves, event);
            let group = self.arguments.group(event, &candidates);
            let samples = self.arguments.samples(group, &values);
            let attempts =
                samples.iter().map(|args| Attempt { from, event, args: args.clone(), group });
            let (answered, open): (Vec<_>, Vec<_>) = attempts.partition(|it| self.attempt(it));
            if let Some(gap) = open.into_iter().find(|it| self.is_gap(it, &answered, &candidates)) {
                self.note_fault(Fault::Gap(candidates[0]), Some(&gap));
            }
        }
    }

    /// Adds the moves of an attempt, and says whether the machine has an answer to it.
    pub(super) fn attempt(&mut self, attempt: &Attempt) -> bool {
        let from = &self.nodes[attempt.from].situation;
        let mut is_answered = false;
        for (situation, step) in self.stepper.take(from, attempt.event, &attempt.args) {
            self.note(&step, Some(attempt));
            is_answered |= !step.fired.is_empty() || step.is_unsure;
            if !step.fired.is_empty() && !step.faults.iter().any(|it| it.is_fatal()) {
                let to = self.node(situation, Some(self.moves.len()));
                let is_refused = self.stepper.ends_in_refusal(&step);
                self.nodes[attempt.from].moves.push(self.moves.len());
                self.moves.push(Move { attempt: attempt.clone(), to, step, is_refused });
            }
        }
        is_answered
    }

    /// A diagram's guards need not cover everything, but should leave no sliver between them.
    fn is_gap(&self, open: &Attempt, answered: &[Attempt], candidates: &[usize]) -> bool {
        let transitions = || candidates.iter().map(|it| &self.machine.transitions[*it]);
        if self.machine.choice == Choice::Free || transitions().any(|it| it.awaits_end) {
            return false;
        } else if self.machine.rigour == Rigour::Spec {
            return true;
        }
        let tested = transitions().flat_map(|it| it.test().inputs()).unique().exactly_one().ok();
        let args = &self.machine.events[open.event].args;
        let Some(at) = args.iter().position(|(_, input)| Some(*input) == tested) else {
            return false;
        };
        let is_ranged =
            |test: &crate::model::Expr| test.as_comparison().is_some_and(|it| it.1.is_ordering());
        let sides = answered.iter().filter_map(|it| it.args[at].order(&open.args[at]));
        transitions().any(|it| it.test().parts().any(is_ranged)) && !sides.into_iter().all_equal()
    }

    fn note(&mut self, step: &Step, attempt: Option<&Attempt>) {
        self.is_whole &= !step.is_unsure && !step.faults.iter().any(|it| it.is_fatal());
        step.faults.iter().for_each(|fault| self.note_fault(*fault, attempt));
    }

    fn note_fault(&mut self, fault: Fault, attempt: Option<&Attempt>) {
        if self.known_faults.insert(fault) {
            self.faults.push((fault, attempt.cloned()));
        }
    }

    /// The moves of the shortest way from the start.
    pub(super) fn way_to(&self, node: usize) -> Vec<usize> {
        let earlier = |at: &usize| self.nodes[self.moves[*at].attempt.from].way;
        let mut way = std::iter::successors(self.nodes[node].way, earlier).collect_vec();
        way.reverse();
        way
    }

    pub(super) fn leaves(&self, node: usize) -> &[usize] {
        &self.nodes[node].situation.leaves
    }

    /// What happens before the first event, and then in each move.
    pub(super) fn steps(&self) -> impl Iterator<Item = &Step> {
        std::iter::once(&self.opening).chain(self.moves.iter().map(|it| &it.step))
    }

    /// A transition in words that no other has, as it applies in a state.
    pub fn title(&self, transition: usize, state: usize) -> String {
        let words = self.machine.describe(transition, state);
        let own = &self.machine.transitions[transition];
        let others = self.stepper.answers(own.source, own.event).iter();
        let is_twin =
            |at: &&usize| **at < transition && self.machine.describe(**at, state) == words;
        match others.filter(is_twin).count() {
            0 => words,
            twins => format!("{words} ({})", twins + 1),
        }
    }

    pub fn start(&self) -> String {
        self.machine.names(self.leaves(START))
    }

    pub(super) fn stimulus(&self, Attempt { event, args, .. }: &Attempt) -> Stimulus {
        let event = &self.machine.events[*event];
        let names = event.args.iter().map(|(name, _)| name.clone());
        Stimulus { event: event.name.clone(), args: names.zip(args.iter().cloned()).collect() }
    }

    pub(super) fn exchange(&self, at: usize) -> Exchange {
        let Move { attempt, to, step, is_refused } = &self.moves[at];
        let output = match step.outputs.as_slice() {
            [] => None,
            [only] => Some(only.clone()),
            several => Some(Value::list(several.to_vec())),
        };
        let (stimulus, state) = (self.stimulus(attempt), self.machine.names(self.leaves(*to)));
        Exchange {
            stimulus,
            state,
            output: output.filter(Value::is_known),
            is_refused: *is_refused,
        }
    }

    pub(super) fn sequence(&self, path: &[usize], covers: Vec<String>) -> Sequence {
        let is_faulty = |at: &usize| !self.moves[*at].step.faults.is_empty();
        let faulty =
            path.iter().position(is_faulty).filter(|_| self.machine.rigour != Rigour::Sketch);
        let doubt = faulty.map(|at| format!("settle the finding on step {} in the model", at + 1));
        Sequence { steps: path.iter().map(|at| self.exchange(*at)).collect(), covers, doubt }
    }
}

/// Tells the situations that are still worth exploring once there are too many: so a counter
/// reaches its limit, whatever the other variables do.
#[derive(Default)]
struct Novelty {
    states: HashSet<usize>,
    values: HashSet<(usize, usize, Value)>,
    work: HashMap<usize, usize>,
}

impl Novelty {
    /// Whether it has something new, and the variables whose values are new in its states.
    fn of(&mut self, Situation { leaves, values, .. }: &Situation) -> (bool, Vec<usize>) {
        let new_states = leaves.iter().filter(|it| self.states.insert(**it)).count();
        let is_new = |(input, value): &(usize, &Value)| {
            let has_room = self.work.get(input).is_none_or(|it| *it < MAX_WORK_FOR_A_VARIABLE);
            let insert = |leaf: &&usize| self.values.insert((**leaf, *input, (*value).clone()));
            value.is_known() && has_room && leaves.iter().filter(insert).count() > 0
        };
        let variables = values.iter().enumerate().filter(is_new).map(|it| it.0).collect_vec();
        (new_states > 0 || !variables.is_empty(), variables)
    }

    fn charge(&mut self, variables: &[usize], work: usize) {
        variables.iter().for_each(|it| *self.work.entry(*it).or_default() += work);
    }
}
