//! Takes one event, and all that follows from it without another: the meaning of a machine.

use std::collections::VecDeque;

use foldhash::HashMap;
use itertools::Itertools;

use crate::model::machine::*;
use crate::model::{Expr, Input, Value};

/// Transitions that one event may set off, beyond which they are taken to be an endless loop.
const MAX_CHAIN: usize = 1000;

/// All that the future of a machine depends on.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Situation {
    /// The active states that have no children, in order.
    pub leaves: Vec<usize>,
    /// One for each input. Between steps only the variables are known.
    pub values: Vec<Value>,
    /// What each history state leads back to.
    memory: Vec<(usize, Vec<usize>)>,
}

/// A transition, and the innermost state that it was taken from.
pub type Firing = (usize, usize);

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub fired: Vec<Firing>,
    pub entered: Vec<usize>,
    pub outputs: Vec<Value>,
    pub faults: Vec<Fault>,
    /// A guard rested on a value that is not known.
    pub is_unsure: bool,
}

/// Most hold the transitions at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    Overlap(usize, usize),
    Gap(usize),
    OutOfRange { transition: usize, variable: usize },
    Endless(usize),
    Unreceived { transition: Option<usize>, event: usize },
}

pub struct Stepper<'a> {
    machine: &'a Machine,
    inputs: &'a [Input],
    /// The transitions of each state and event.
    answers: HashMap<(usize, Option<usize>), Vec<usize>>,
    /// The events that each state has a transition for.
    events: Vec<Vec<usize>>,
}

/// A step that is under way.
#[derive(Clone, Default)]
struct Run {
    now: Situation,
    step: Step,
    /// Each raised event with its arguments, and the transition that raised it.
    queue: VecDeque<(usize, Vec<Value>, Option<usize>)>,
}

impl Fault {
    /// Whether the machine is in no situation at all after it.
    pub fn is_fatal(self) -> bool {
        matches!(self, Self::OutOfRange { .. } | Self::Endless(_))
    }
}

impl<'a> Stepper<'a> {
    pub fn new(machine: &'a Machine, inputs: &'a [Input]) -> Self {
        let mut answers: HashMap<_, Vec<usize>> = HashMap::default();
        let mut events = vec![Vec::new(); machine.states.len()];
        for (at, transition) in machine.transitions.iter().enumerate() {
            answers.entry((transition.source, transition.event)).or_default().push(at);
            events[transition.source].extend(transition.event);
        }
        Self { machine, inputs, answers, events }
    }

    pub fn answers(&self, state: usize, event: Option<usize>) -> &[usize] {
        self.answers.get(&(state, event)).map_or(&[], Vec::as_slice)
    }

    /// The events for which these states or those around them have a transition.
    pub fn events(&self, leaves: &[usize]) -> Vec<usize> {
        let active = leaves.iter().flat_map(|leaf| self.machine.outwards(*leaf));
        active.flat_map(|state| &self.events[state]).copied().sorted().dedup().collect()
    }

    /// The transitions that may take an event, those of inner states first.
    pub fn candidates(&self, leaves: &[usize], event: usize) -> Vec<usize> {
        let active = leaves.iter().flat_map(|leaf| self.machine.outwards(*leaf));
        active.flat_map(|state| self.answers(state, Some(event))).copied().unique().collect()
    }

    pub fn start(&self) -> (Situation, Step) {
        let mut run = Run::default();
        run.now.values = vec![Value::Unknown; self.inputs.len()];
        for (variable, value) in &self.machine.variables {
            run.now.values[*variable] = value.clone();
        }
        self.enter(&mut run, ROOT, &[]);
        run.now.leaves.sort_unstable();
        self.settle(vec![run]).swap_remove(0)
    }

    /// Each way in which the machine may take an event. One that fires nothing is no answer.
    pub fn take(&self, from: &Situation, event: usize, args: &[Value]) -> Vec<(Situation, Step)> {
        let mut run = Run { now: from.clone(), ..Run::default() };
        self.bind(&mut run, event, args);
        match self.offer(&mut run, Some(event)) {
            taken if taken.is_empty() => vec![(from.clone(), run.step)],
            taken => self.settle(taken),
        }
    }

    fn bind(&self, run: &mut Run, event: usize, args: &[Value]) {
        for ((_, input), value) in std::iter::zip(&self.machine.events[event].args, args) {
            run.now.values[*input] = value.clone();
        }
    }

    /// Goes on until no transition fires by itself and no raised event is left.
    fn settle(&self, runs: Vec<Run>) -> Vec<(Situation, Step)> {
        let (mut pending, mut settled) = (VecDeque::from(runs), Vec::new());
        let mut chain = 0;
        while let Some(mut run) = pending.pop_front() {
            let mut next = self.offer(&mut run, None);
            while next.is_empty()
                && let Some((event, args, transition)) = run.queue.pop_front()
            {
                self.bind(&mut run, event, &args);
                next = self.offer(&mut run, Some(event));
                next.retain(|it| !self.ends_in_refusal(&it.step));
                if next.is_empty() && self.machine.events[event].source == EventSource::Inside {
                    run.step.faults.push(Fault::Unreceived { transition, event });
                }
            }
            chain += next.len();
            if !next.is_empty() && chain <= MAX_CHAIN {
                pending.extend(next);
                continue;
            }
            let last = next.first().and_then(|it| it.step.fired.last());
            run.step.faults.extend(last.map(|(transition, _)| Fault::Endless(*transition)));
            for (input, value) in run.now.values.iter_mut().enumerate() {
                if !self.machine.is_variable(input) {
                    *value = Value::Unknown;
                }
            }
            settled.push((run.now, run.step));
        }
        settled
    }

    pub fn ends_in_refusal(&self, step: &Step) -> bool {
        step.fired
            .last()
            .is_some_and(|(it, _)| self.machine.transitions[*it].reply == Reply::Forbid)
    }

    /// The run after each choice among the enabled transitions. Every parallel state takes part.
    fn offer(&self, run: &mut Run, event: Option<usize>) -> Vec<Run> {
        let machine = self.machine;
        for (input, state) in &machine.probes {
            run.now.values[*input] = Value::Bool(self.is_active(&run.now, *state));
        }
        let mut groups: Vec<(Vec<usize>, usize)> = Vec::new();
        for leaf in run.now.leaves.clone() {
            let mut levels = machine.outwards(leaf).map(|state| self.enabled(run, state, event));
            let enabled = levels.find(|it| !it.is_empty());
            groups.extend(enabled.map(|it| (it, leaf)));
        }
        let first = |group: &(Vec<usize>, usize)| &machine.transitions[group.0[0]];
        let all = groups.iter().map(first).collect_vec();
        groups.retain(|group| {
            let own = first(group);
            let is_inner = |it: usize| it != own.source && machine.is_within(it, own.source);
            !all.iter().any(|it| is_inner(it.source) || (it.goes() && !own.goes()))
        });
        if groups.is_empty() {
            return Vec::new();
        }
        let groups = groups.into_iter().unique_by(|(enabled, _)| enabled[0]).collect_vec();
        for (enabled, _) in &groups {
            let pairs = enabled.iter().copied().array_combinations().take(MAX_CHAIN);
            let rivals = pairs.filter(|[a, b]| machine.are_rivals(*a, *b));
            run.step.faults.extend(rivals.map(|[a, b]| Fault::Overlap(a, b)));
        }
        let choices = groups.iter().map(|(enabled, leaf)| enabled.iter().map(|it| (*it, *leaf)));
        let after = |firings: Vec<Firing>| {
            let mut run = run.clone();
            firings.into_iter().for_each(|firing| self.fire(&mut run, firing));
            run
        };
        choices.multi_cartesian_product().take(MAX_CHAIN).map(after).collect()
    }

    fn enabled(&self, run: &mut Run, state: usize, event: Option<usize>) -> Vec<usize> {
        let (mut enabled, mut fallbacks) = (Vec::new(), Vec::new());
        for &at in self.answers(state, event) {
            let transition = &self.machine.transitions[at];
            match &transition.guard {
                _ if transition.awaits_end && !self.has_ended(&run.now, state) => {}
                Guard::Always => enabled.push(at),
                Guard::Otherwise => fallbacks.push(at),
                Guard::If(test, _) => match test.holds(&run.now.values) {
                    Some(holds) => enabled.extend(holds.then_some(at)),
                    None => run.step.is_unsure = true,
                },
            }
        }
        if self.machine.choice == Choice::First {
            enabled.truncate(1);
        }
        if enabled.is_empty() { fallbacks } else { enabled }
    }

    fn is_active(&self, now: &Situation, state: usize) -> bool {
        now.leaves.iter().any(|leaf| self.machine.is_within(*leaf, state))
    }

    fn has_ended(&self, now: &Situation, state: usize) -> bool {
        let mut inner = self.machine.substates(state);
        match self.machine.states[state].kind {
            StateKind::Parallel => inner.all(|it| self.has_ended(now, it)),
            _ => inner.any(|it| self.machine.states[it].is_final && self.is_active(now, it)),
        }
    }

    fn fire(&self, run: &mut Run, (at, leaf): Firing) {
        let (machine, transition) = (self.machine, &self.machine.transitions[at]);
        // The transition of another region may have left this one.
        if !run.now.leaves.contains(&leaf) {
            return;
        }
        run.step.fired.push((at, leaf));
        let targets = transition.targets();
        if targets.is_empty() {
            return self.act(run, &transition.actions);
        }
        let holds_all = |state: &usize| {
            machine.states[*state].kind == StateKind::Plain
                && targets.iter().all(|it| it != state && machine.is_within(*it, *state))
        };
        let scope = machine.outwards(transition.source).skip(1).find(holds_all).unwrap_or(ROOT);
        self.leave_inside(run, scope);
        self.act(run, &transition.actions);
        let targets = self.recalled(&run.now, targets);
        self.enter_inside(run, scope, &targets);
        run.now.leaves.sort_unstable();
    }

    fn leave_inside(&self, run: &mut Run, scope: usize) {
        let machine = self.machine;
        let left = run.now.leaves.extract_if(.., |it| machine.is_within(*it, scope)).collect_vec();
        let states = left.iter().flat_map(|it| machine.outwards(*it).take_while(|it| *it != scope));
        let depth = |state: &usize| (machine.outwards(*state).count(), *state);
        for state in states.sorted_by_key(depth).rev().dedup() {
            for &history in &machine.states[state].children {
                let StateKind::History { is_deep } = machine.states[history].kind else { continue };
                let is_kept = |it: &usize| is_deep || machine.states[*it].parent == Some(state);
                let inside = left.iter().filter(|it| machine.is_within(**it, state));
                let kept = inside.filter_map(|it| machine.outwards(*it).find(is_kept)).collect();
                run.now.memory.retain(|(it, _)| *it != history);
                run.now.memory.push((history, kept));
                run.now.memory.sort_unstable();
            }
            self.act(run, &machine.states[state].exit);
        }
    }

    /// The targets, with each history replaced by where it leads.
    fn recalled(&self, now: &Situation, targets: &[usize]) -> Vec<usize> {
        let recall = |&target: &usize| {
            let state = &self.machine.states[target];
            match now.memory.iter().find(|(it, _)| *it == target) {
                Some((_, states)) => states.clone(),
                None if !state.is_history() => vec![target],
                None if state.initial.is_empty() => Vec::from_iter(state.parent),
                None => state.initial.clone(),
            }
        };
        targets.iter().flat_map(recall).collect()
    }

    fn enter(&self, run: &mut Run, state: usize, targets: &[usize]) {
        run.step.entered.push(state);
        self.act(run, &self.machine.states[state].entry);
        self.enter_inside(run, state, targets);
    }

    fn enter_inside(&self, run: &mut Run, state: usize, targets: &[usize]) {
        let machine = self.machine;
        let Some(first) = machine.substates(state).next() else {
            return run.now.leaves.push(state);
        };
        if machine.states[state].kind == StateKind::Parallel {
            return machine.substates(state).for_each(|it| self.enter(run, it, targets));
        }
        let toward = |targets: &[usize]| {
            let mut around = targets.iter().flat_map(|it| machine.outwards(*it));
            around.find(|it| machine.states[*it].parent == Some(state))
        };
        if let Some(child) = toward(targets) {
            return self.enter(run, child, targets);
        }
        let initial = self.recalled(&run.now, &machine.states[state].initial);
        self.enter(run, toward(&initial).unwrap_or(first), &initial);
    }

    fn act(&self, run: &mut Run, actions: &[Action]) {
        let transition = run.step.fired.last().map(|(it, _)| *it);
        for action in actions {
            let evaluate = |it: &Expr| it.eval(&run.now.values);
            let mut values = action.expressions().iter().map(evaluate).collect_vec();
            match action {
                &Action::Assign(variable, _) => {
                    let input = &self.inputs[variable];
                    run.now.values[variable] = as_declared(values.remove(0), input);
                    let fits = input.domain.as_ref().and_then(|it| it.holds(&run.now.values));
                    if let Some(transition) = transition.filter(|_| fits == Some(false)) {
                        run.step.faults.push(Fault::OutOfRange { transition, variable });
                    }
                }
                Action::Output(_) => run.step.outputs.append(&mut values),
                Action::Send(event, _) if values.is_empty() => {
                    run.step.outputs.push(Value::text(event.clone()));
                }
                Action::Send(event, _) => {
                    let call = format!("{event}({})", values.iter().join(", "));
                    run.step.outputs.push(Value::text(call));
                }
                Action::Raise(event, _) => run.queue.push_back((*event, values, transition)),
            }
        }
    }
}

/// A number as its variable's kind of number, so that equal situations look equal.
fn as_declared(value: Value, input: &Input) -> Value {
    let number = value.as_num().filter(|_| input.ty.is_numeric());
    number.map_or(value, |number| input.ty.value_at(&number))
}
