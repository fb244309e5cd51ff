//! The tree of a machine's states, with the machines that it uses as states of its own.

use itertools::Itertools;

use super::MachineLowering;
use crate::model::Subject;
use crate::model::machine::{ROOT, StateKind};
use crate::specs::TokenKind;
use crate::specs::fence::ast::Word;
use crate::specs::fence::machine_ast::Reply;
use crate::specs::fence::problems::excerpt;

/// States and transitions, beyond which a machine takes no more pieces.
const MAX_SIZE: usize = 100_000;

impl MachineLowering<'_, '_> {
    /// Gives the state of each block. A state lies in the block that declares it, or else in the
    /// innermost that has an arrow from it, or else to it.
    pub(super) fn states(&mut self, earlier: &[Subject]) -> Vec<usize> {
        let mut owners = Vec::new();
        for block in &self.written.blocks {
            let owner =
                block.state.as_ref().map_or(ROOT, |(name, outer)| self.place(name, owners[*outer]));
            block
                .uses
                .iter()
                .for_each(|(piece, name)| _ = self.use_piece(piece, name, owner, earlier));
            owners.push(owner);
        }
        let blocks = self.written.blocks.iter().zip(owners.iter().copied()).rev();
        let declared = blocks.clone().flat_map(|(block, owner)| {
            let words = block.states.iter().chain(&block.initial).chain(&block.finals);
            words.sorted_by_key(|it| it.span).map(move |word| (word, owner))
        });
        let arrows = blocks
            .clone()
            .flat_map(|(block, owner)| block.arrows.iter().map(move |it| (it, owner)));
        let sources = arrows
            .clone()
            .flat_map(|(arrow, owner)| arrow.sources.iter().map(move |it| (it, owner)));
        let targets = arrows.filter_map(|(arrow, owner)| match &arrow.reply {
            Reply::Go(target) => Some((target.as_ref()?, owner)),
            _ => None,
        });
        for (word, owner) in declared.chain(sources).chain(targets) {
            if word.quoted || !word.name.contains('.') {
                self.place(word, owner);
            }
        }
        for (block, owner) in blocks {
            for word in &block.finals {
                self.state(word).into_iter().for_each(|it| self.machine.states[it].is_final = true);
            }
            self.start(&block.initial, owner);
        }
        owners
    }

    fn place(&mut self, word: &Word, parent: usize) -> usize {
        if let Some(&state) = self.states.get(&word.name) {
            self.outer.index.refer(word.span, self.machine.states[state].span);
            return state;
        }
        self.outer.index.declare(word, TokenKind::Class, None);
        let state = self.machine.add_state(word.name.clone(), word.span, parent);
        self.states.insert(word.name.clone(), state);
        state
    }

    pub(super) fn state(&mut self, word: &Word) -> Option<usize> {
        self.states.get(&word.name).copied().or_else(|| {
            let message = format!("There is no state {}", excerpt(&word.name));
            let known = self.machine.states.iter().map(|it| &*it.id);
            self.outer.problems.unknown((&word.name, word.span), &message, known, "")
        })
    }

    fn start(&mut self, initial: &[Word], owner: usize) -> Option<()> {
        let (state, problems) = (&mut self.machine.states[owner], &mut *self.outer.problems);
        match initial {
            [] if owner == ROOT && self.written.is_system => state.kind = StateKind::Parallel,
            [word, ..] if owner == ROOT && self.written.is_system => {
                return problems.report(word.span, "The parts of a system all start at once");
            }
            [] if state.children.is_empty()
                || !state.initial.is_empty()
                || self.outer.spec.incomplete => {}
            [] => {
                return problems.report(
                    state.span,
                    format!("Say where {} starts, with `initial`", excerpt(&state.id)),
                );
            }
            [_, second, ..] => {
                return problems.report(second.span, "There is already an initial state");
            }
            [word] => {
                let first = self.state(word)?;
                if first == owner || !self.machine.is_within(first, owner) {
                    return self
                        .outer
                        .problems
                        .report(word.span, "The initial state must lie inside this block");
                }
                self.machine.states[owner].initial = vec![first];
            }
        }
        Some(())
    }

    fn use_piece(
        &mut self,
        piece: &Word,
        name: &Word,
        parent: usize,
        earlier: &[Subject],
    ) -> Option<()> {
        let machines = earlier.iter().filter(|it| it.machine.is_some());
        let Some(subject) = machines.clone().find(|it| *it.name == *piece.name) else {
            let message = format!("There is no machine {} above this one", excerpt(&piece.name));
            return self.outer.problems.unknown(
                (&piece.name, piece.span),
                &message,
                machines.map(|it| &*it.name),
                "",
            );
        };
        let first = self.machine.states.len();
        if self.states.contains_key(&name.name) {
            return self
                .outer
                .problems
                .report(name.span, "This name is taken. Give another with `as`");
        } else if first + self.machine.transitions.len() > MAX_SIZE {
            return self.outer.problems.report(
                piece.span,
                format!("The pieces have over {MAX_SIZE} states and transitions"),
            );
        }
        self.outer.index.refer(piece.span, subject.name_span);
        self.outer.subject.incomplete |= subject.has_broken_parts();
        let embedded = self.machine.embed(&mut self.outer.subject, subject, &name.name, parent);
        let state =
            embedded.map_or_else(|why| self.outer.problems.report(piece.span, why), Some)?;
        if name.span != piece.span {
            self.outer.index.declare(name, TokenKind::Class, None);
            self.machine.states[state].span = name.span;
        }
        self.states
            .extend(self.machine.states[first..].iter().map(|it| it.id.clone()).zip(first..));
        Some(())
    }
}
