//! A state that cannot be reached, and a transition that can never fire.

use foldhash::HashSet;
use itertools::Itertools;

use super::MAX_FINDINGS;
use crate::machines::graph::Graph;
use crate::model::machine::*;
use crate::model::{Code, Expr, Finding};

/// The states and transitions that may have a part in some run.
pub struct Live {
    pub states: Vec<bool>,
    pub transitions: Vec<bool>,
}

pub fn check(graph: &Graph) -> Vec<Finding> {
    let (machine, live) = (graph.machine, Live::of(graph));
    let states = machine.states.iter().enumerate().filter(|(at, state)| {
        let is_outermost = state.parent.is_some_and(|it| live.states[it]);
        !live.states[*at] && is_outermost && !state.is_history() && !state.is_borrowed
    });
    let states = states.map(|(_, state)| {
        let message = format!("No sequence of events reaches the state `{}`", state.id);
        Finding::new(Code::Unreachable, state.span, message)
    });
    // An arrow of a diagram may stand for several, as `event="*"` does. It is alive if one is.
    let alive = machine.transitions.iter().zip(&live.transitions);
    let alive = alive.filter(|(_, fires)| **fires && machine.rigour != Rigour::Spec);
    let alive: HashSet<_> = alive.map(|(it, _)| it.span.start).collect();
    // What is forbidden or ignored may well never come about.
    let transitions = machine.transitions.iter().enumerate().filter(|(at, it)| {
        !live.transitions[*at] && live.states[it.source] && it.goes() && !it.is_borrowed
    });
    let transitions = transitions.filter(|(_, it)| !alive.contains(&it.span.start));
    let transitions = transitions.map(|(at, transition)| {
        let message = format!("`{}` can never fire", machine.describe(at, transition.source));
        Finding::new(Code::Unreachable, transition.span, message)
    });
    states.chain(transitions).take(MAX_FINDINGS).collect()
}

impl Live {
    pub fn of(graph: &Graph) -> Self {
        let machine = graph.machine;
        let mut live = Self {
            states: vec![false; machine.states.len()],
            transitions: vec![false; machine.transitions.len()],
        };
        for step in graph.steps() {
            step.entered.iter().for_each(|state| live.states[*state] = true);
            step.fired.iter().for_each(|(transition, _)| live.transitions[*transition] = true);
        }
        if !graph.is_exact() {
            live.widen(graph);
        }
        live
    }

    /// Adds all that the arrows lead to, unless a guard is proved to fail whatever the values.
    fn widen(&mut self, graph: &Graph) {
        let machine = graph.machine;
        let leaving =
            (0..self.transitions.len()).into_group_map_by(|it| machine.transitions[*it].source);
        let (mut pending, mut is_seen) = (vec![ROOT], vec![false; self.states.len()]);
        while let Some(state) = pending.pop() {
            if std::mem::replace(&mut is_seen[state], true) {
                continue;
            }
            self.states[state] = true;
            pending.extend(machine.starts(state).into_iter().chain(machine.states[state].parent));
            for &at in leaving.get(&state).into_iter().flatten() {
                self.transitions[at] = self.transitions[at] || may_fire(graph, at);
                if self.transitions[at] {
                    pending.extend(machine.transitions[at].targets());
                }
            }
        }
    }
}

fn may_fire(graph: &Graph, at: usize) -> bool {
    let (machine, transition) = (graph.machine, &graph.machine.transitions[at]);
    let is_fallback = |at: usize| matches!(machine.transitions[at].guard, Guard::Otherwise);
    let precedes = |other: &&usize| {
        let is_earlier = machine.choice == Choice::First && **other < at;
        !is_fallback(**other)
            && !machine.transitions[**other].awaits_end
            && (is_fallback(at) || is_earlier)
    };
    let others = graph.stepper.answers(transition.source, transition.event).iter().filter(precedes);
    let is_left = Expr::all(others.map(|it| machine.transitions[*it].test().not()));
    !graph.study.solver.is_impossible(&transition.test().and(&is_left))
}
