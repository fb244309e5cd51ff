//! Builds flows and systems out of machines.

use itertools::Itertools;

use super::machine::*;
use super::{Class, Constraint, Expr, Input, Name, Partition, Subject};

impl Machine {
    /// Adds another machine as a state, and its inputs to `subject`. Events of one name become one.
    pub fn embed(
        &mut self,
        subject: &mut Subject,
        piece: &Subject,
        name: &Name,
        parent: usize,
    ) -> Result<usize, String> {
        let machine = piece.machine.as_ref().ok_or("This is not a machine")?;
        let (inputs, is_new) = self.adopt_inputs(subject, piece, machine)?;
        let moved = |expr: &Expr| {
            expr.rewrite(&mut |part| {
                part.as_input().map(|it| Expr::input(inputs[it], piece.inputs[it].name.clone()))
            })
        };
        subject.adopt_tests(piece, &inputs, &is_new, moved);
        let events = machine.events.iter().map(|event| {
            self.event_named(&event.name).unwrap_or_else(|| {
                let args =
                    event.args.iter().map(|(name, it)| (name.clone(), inputs[*it])).collect();
                self.events.push(Event { args, ..event.clone() });
                self.events.len() - 1
            })
        });
        let events = events.collect_vec();
        let action = |action: &Action| match action {
            Action::Assign(variable, value) => Action::Assign(inputs[*variable], moved(value)),
            Action::Output(value) => Action::Output(moved(value)),
            Action::Send(event, args) => {
                Action::Send(event.clone(), args.iter().map(moved).collect())
            }
            Action::Raise(event, args) => {
                Action::Raise(events[*event], args.iter().map(moved).collect())
            }
        };
        let actions = |all: &[Action]| all.iter().map(action).collect_vec();
        let root = self.states.len();
        let shifted = |states: &[usize]| states.iter().map(|it| root + it).collect_vec();
        self.states.extend(machine.states.iter().map(|state| State {
            id: state.parent.map_or(name.clone(), |_| format!("{name}.{}", state.id).into()),
            parent: Some(state.parent.map_or(parent, |it| root + it)),
            children: shifted(&state.children),
            initial: shifted(&state.initial),
            is_borrowed: true,
            entry: actions(&state.entry),
            exit: actions(&state.exit),
            ..state.clone()
        }));
        self.states[parent].children.push(root);
        self.transitions.extend(machine.transitions.iter().map(|it| Transition {
            source: root + it.source,
            event: it.event.map(|it| events[it]),
            guard: if let Guard::If(test, text) = &it.guard {
                Guard::If(moved(test), text.clone())
            } else {
                it.guard.clone()
            },
            reply: if it.goes() { Reply::Go(shifted(it.targets())) } else { it.reply.clone() },
            actions: actions(&it.actions),
            is_borrowed: true,
            ..it.clone()
        }));
        // Each time that it is entered, it starts afresh.
        for (variable, value) in &machine.variables {
            self.variables.push((inputs[*variable], value.clone()));
            self.states[root]
                .entry
                .insert(0, Action::Assign(inputs[*variable], Expr::constant(value.clone())));
        }
        Ok(root)
    }

    /// Where each input of a piece is in `subject`, and whether it had to be added.
    fn adopt_inputs(
        &self,
        subject: &mut Subject,
        piece: &Subject,
        machine: &Self,
    ) -> Result<(Vec<usize>, Vec<bool>), String> {
        let mut shared = vec![None; piece.inputs.len()];
        for event in &machine.events {
            let Some(known) = self.event_named(&event.name).map(|it| &self.events[it]) else {
                continue;
            };
            let pairs =
                std::iter::zip(&event.args, &known.args).map(|(own, other)| (own.1, other.1));
            let fits = |(own, other): (usize, usize)| {
                piece.inputs[own].ty == subject.inputs[other].ty
                    && *shared[own].get_or_insert(other) == other
            };
            if event.args.len() != known.args.len() || !pairs.into_iter().all(fits) {
                return Err(format!(
                    "`{}` has other arguments in `{}` than in an earlier piece",
                    event.name, piece.name
                ));
            }
        }
        let mut add = |input: &Input| {
            subject.inputs.push(input.clone());
            subject.inputs.len() - 1
        };
        let inputs = std::iter::zip(&shared, &piece.inputs)
            .map(|(it, input)| it.unwrap_or_else(|| add(input)));
        Ok((inputs.collect(), shared.iter().map(Option::is_none).collect()))
    }

    /// Makes each event that a part sends one that the other parts take, and no test does.
    pub fn connect(&mut self) {
        let sent = self.actions().filter_map(|it| {
            if let Action::Send(name, _) = it { Some(name.clone()) } else { None }
        });
        for name in sent.unique().collect_vec() {
            let span = self.states[ROOT].span;
            let event = self
                .event_named(&name)
                .unwrap_or_else(|| self.add_event(name.clone(), span, EventSource::Inside));
            self.events[event].source = EventSource::Inside;
            let of_states =
                self.states.iter_mut().flat_map(|it| it.entry.iter_mut().chain(&mut it.exit));
            for action in
                self.transitions.iter_mut().flat_map(|it| &mut it.actions).chain(of_states)
            {
                if matches!(action, Action::Send(sent, _) if *sent == name) {
                    *action = Action::Raise(event, action.expressions().to_vec());
                }
            }
        }
    }

    fn event_named(&self, name: &Name) -> Option<usize> {
        self.events.iter().position(|it| it.name == *name)
    }
}

impl Subject {
    /// Takes over the ranges, constraints and classes of those inputs of a piece that are new here.
    fn adopt_tests(
        &mut self,
        piece: &Self,
        inputs: &[usize],
        is_new: &[bool],
        moved: impl Fn(&Expr) -> Expr,
    ) {
        let is_about_new = |test: &Expr| test.inputs().iter().any(|it| is_new[*it]);
        for (at, input) in piece.inputs.iter().enumerate().filter(|(at, _)| is_new[*at]) {
            self.inputs[inputs[at]].domain = input.domain.as_ref().map(&moved);
        }
        let constraints = piece.constraints.iter().filter(|it| is_about_new(&it.test));
        self.constraints
            .extend(constraints.map(|it| Constraint { test: moved(&it.test), span: it.span }));
        for partition in
            piece.partitions.iter().filter(|it| it.classes.iter().any(|it| is_about_new(&it.test)))
        {
            let classes = partition
                .classes
                .iter()
                .map(|it| Class { test: moved(&it.test), ..it.clone() })
                .collect();
            self.partitions.push(Partition {
                input: partition.input.map(|it| inputs[it]),
                classes,
                ..partition.clone()
            });
        }
    }
}
