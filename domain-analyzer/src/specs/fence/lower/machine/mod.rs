//! A machine's events, variables and transitions.

mod clauses;
mod states;

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::{Definition, Lowering};
use crate::model::machine::*;
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::directive::named_by;
use crate::specs::fence::ast::{Node, Word};
use crate::specs::fence::machine_ast as written;
use crate::specs::fence::problems::excerpt;
use crate::specs::term::Term;

/// After `forbid` or `ignore`, every event that is not answered otherwise.
const OTHERS: &str = "others";

struct MachineLowering<'l, 'a> {
    outer: &'l mut Lowering<'a>,
    written: &'a written::Machine,
    machine: Machine,
    states: HashMap<Name, usize>,
    events: HashMap<Name, usize>,
}

impl<'a> Lowering<'a> {
    /// `earlier` are the subjects above it, which it may use.
    pub(super) fn machine(&mut self, written: &'a written::Machine, earlier: &[Subject]) {
        let faults = self.problems.0.len();
        let machine =
            Machine::new(&self.subject.name, self.subject.name_span, Choice::Unique, Rigour::Spec);
        let (states, events) = Default::default();
        let mut lowering = MachineLowering { outer: self, written, machine, states, events };
        lowering.variables();
        let owners = lowering.states(earlier);
        lowering.events();
        for (block, state) in std::iter::zip(&written.blocks, owners) {
            let [entry, exit] = [&block.entry, &block.exit].map(|it| lowering.actions(it, None));
            lowering.machine.states[state].entry.extend(entry.unwrap_or_default());
            lowering.machine.states[state].exit.extend(exit.unwrap_or_default());
            block.arrows.iter().for_each(|arrow| _ = lowering.arrow(arrow, state));
        }
        let mut machine = lowering.answer_the_others();
        if written.is_system {
            machine.connect();
        }
        let place = |(path, span): &(String, Span)| Place {
            path: named_by(&self.subject.path, path),
            span: *span,
        };
        machine.recordings = written.recordings.iter().map(place).collect();
        machine.is_complete = written.is_complete;
        self.subject.incomplete |= self.problems.0.len() > faults;
        self.subject.machine = Some(Arc::new(machine));
    }
}

impl MachineLowering<'_, '_> {
    fn input(&mut self, position: usize) -> Option<usize> {
        self.outer.lower(Definition::Input(position), Span::default())?.expr.as_input()
    }

    fn variables(&mut self) {
        for (position, node) in &self.written.variables {
            let Some(input) = self.input(*position) else { continue };
            let value = self.assigned(input, node).map(|it| it.eval(&[]));
            let (ty, domain) =
                (&self.outer.subject.inputs[input].ty, &self.outer.subject.inputs[input].domain);
            let value = value.map(|it| it.as_num().map_or(it, |number| ty.value_at(&number)));
            let fits = |value: &Value| {
                domain
                    .as_ref()
                    .is_none_or(|it| it.holds(&vec![value.clone(); input + 1]) == Some(true))
            };
            if value.as_ref().is_some_and(|it| !it.is_known() || !fits(it)) {
                self.outer
                    .problems
                    .report::<()>(node.span, "A variable starts with a constant in its range");
            }
            self.machine.variables.push((input, value.unwrap_or(Value::Unknown)));
        }
    }

    fn assigned(&mut self, input: usize, node: &Node) -> Option<Expr> {
        let target =
            Term::new(self.outer.subject.term(input), self.outer.subject.inputs[input].ty.clone());
        let value = self.outer.value(node, Some(&target.ty))?;
        Some(if value.is_null() { value } else { self.outer.alike(&target, value, node)? }.expr)
    }

    fn events(&mut self) {
        self.events = self.machine.events.iter().map(|it| it.name.clone()).zip(0..).collect();
        for written::Event { name, args } in &self.written.events {
            if self.events.contains_key(&name.name) {
                let message = format!("There is already an event called {}", excerpt(&name.name));
                self.outer.problems.report::<()>(name.span, message);
                continue;
            }
            let event = self.declare_event(name);
            self.outer.problems.refuse_repeats(args.iter().map(|it| &it.0), "argument");
            for (arg, position) in args {
                let input = match position {
                    Some(position) => self.input(*position).inspect(|it| self.rename(*it, arg)),
                    None => self.shared_input(arg),
                };
                self.machine.events[event].args.extend(input.map(|it| (arg.name.clone(), it)));
            }
        }
    }

    /// An argument was declared with the name of its event before its own, to keep it apart.
    fn rename(&mut self, input: usize, arg: &Word) {
        let subject = &mut self.outer.subject;
        let (old, new) = (subject.term(input), Expr::input(input, arg.name.clone()));
        let Input { name, domain, .. } = &mut subject.inputs[input];
        *name = arg.name.clone();
        let tests = subject.constraints.iter_mut().map(|it| &mut it.test).chain(domain);
        tests.for_each(|it| *it = it.substitute(&old, &new));
    }

    fn shared_input(&mut self, arg: &Word) -> Option<usize> {
        let input = self.outer.is_variable(arg).then(|| self.outer.name(arg, None)).flatten();
        input.and_then(|it| it.expr.as_input()).filter(|it| !self.machine.is_variable(*it)).or_else(
            || {
                let message = format!("{} needs a type, here or in an `input`", excerpt(&arg.name));
                self.outer.problems.report(arg.span, message)
            },
        )
    }

    fn declare_event(&mut self, name: &Word) -> usize {
        self.outer.index.declare(name, TokenKind::Member, None);
        let event = self.machine.add_event(name.name.clone(), name.span, EventSource::Outside);
        self.events.insert(name.name.clone(), event);
        event
    }

    /// A machine that lists no events has those that it mentions.
    fn event(&mut self, name: &Word) -> Option<usize> {
        match self.events.get(&name.name) {
            Some(&event) => {
                self.outer.index.refer(name.span, self.machine.events[event].span);
                Some(event)
            }
            None if self.written.events.is_empty() => Some(self.declare_event(name)),
            None => {
                let message = format!("{} is not among the `events`", excerpt(&name.name));
                let known = self.machine.events.iter().map(|it| &*it.name);
                self.outer.problems.unknown((&name.name, name.span), &message, known, "")
            }
        }
    }

    fn arrow(&mut self, arrow: &written::Arrow, owner: usize) -> Option<()> {
        let reply = match &arrow.reply {
            written::Reply::Go(target) => {
                Reply::Go(target.iter().map(|it| self.state(it)).collect::<Option<_>>()?)
            }
            written::Reply::Ignore => Reply::Ignore,
            written::Reply::Forbid => Reply::Forbid,
        };
        let sources: Vec<usize> =
            arrow.sources.iter().map(|it| self.state(it)).collect::<Option<_>>()?;
        let events = match arrow.events.as_slice() {
            [word]
                if word.is(OTHERS)
                    && !matches!(reply, Reply::Go(_))
                    && !self.events.contains_key(OTHERS) =>
            {
                self.outer.index.marks.push((word.span, TokenKind::Keyword));
                vec![None]
            }
            [] => vec![None],
            words => words.iter().map(|it| self.event(it).map(Some)).collect::<Option<_>>()?,
        };
        for event in events {
            let (guard, actions) = self.with_arguments(event, |it| {
                Some((it.guard(&arrow.guard, event)?, it.actions(&arrow.actions, event)?))
            })?;
            for &source in if sources.is_empty() { std::slice::from_ref(&owner) } else { &sources }
            {
                let can_end =
                    || self.machine.substates(source).any(|it| self.machine.states[it].is_final);
                let awaits_end = event.is_none() && matches!(reply, Reply::Go(_)) && can_end();
                let (guard, actions) = (guard.clone(), actions.clone());
                let bare = Transition::new(arrow.span, source, event, reply.clone());
                self.machine.transitions.push(Transition { guard, actions, awaits_end, ..bare });
            }
        }
        Some(())
    }

    /// Spells out `forbid others` and `ignore others`, now that all events are known.
    fn answer_the_others(self) -> Machine {
        let mut machine = self.machine;
        let is_general = |it: &mut Transition| it.event.is_none() && !it.goes();
        for general in machine.transitions.extract_if(.., is_general).collect_vec() {
            let around = |it: &&Transition| machine.is_within(general.source, it.source);
            let outer =
                machine.transitions.iter().filter(around).filter(|it| it.source != general.source);
            let inherited: Vec<_> = outer.map(|it| it.event).collect();
            let events = (0..machine.events.len()).map(Some).filter(|it| !inherited.contains(it));
            let guard = if let Guard::Always = general.guard {
                Guard::Otherwise
            } else {
                general.guard.clone()
            };
            let has_fallback = |event| {
                machine.transitions.iter().any(|it| {
                    (it.source, it.event) == (general.source, event)
                        && !matches!(it.guard, Guard::If(..))
                })
            };
            let added = events
                .filter(|it| !has_fallback(*it))
                .map(|event| Transition { event, guard: guard.clone(), ..general.clone() })
                .collect_vec();
            machine.transitions.extend(added);
        }
        machine
    }
}
