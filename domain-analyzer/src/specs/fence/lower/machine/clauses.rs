//! The guards and actions of a machine.

use itertools::Itertools;

use super::MachineLowering;
use crate::model::machine::{Action, Guard};
use crate::model::{Expr, Value};
use crate::specs::TokenKind;
use crate::specs::fence::ast::{Node, Word};
use crate::specs::fence::lower::names::keyword;
use crate::specs::fence::machine_ast as written;
use crate::specs::fence::problems::excerpt;
use crate::specs::term::Term;

impl MachineLowering<'_, '_> {
    /// Lets the arguments of an event go by their names.
    pub(super) fn with_arguments<T>(
        &mut self,
        event: Option<usize>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let args = event.iter().flat_map(|it| &self.machine.events[*it].args).map(|(name, at)| {
            let input = &self.outer.subject.inputs[*at];
            let word = Word { name: name.clone(), span: input.span, quoted: false };
            (word, Term::new(self.outer.subject.term(*at), input.ty.clone()))
        });
        self.outer.scope.items = args.collect();
        let lowered = lower(self);
        self.outer.scope.items.clear();
        lowered
    }

    pub(super) fn guard(&mut self, guard: &written::Guard, event: Option<usize>) -> Option<Guard> {
        Some(match guard {
            written::Guard::Always => Guard::Always,
            written::Guard::Otherwise => Guard::Otherwise,
            written::Guard::If(node) => {
                let test = self.outer.condition(node)?;
                Guard::If(self.known_at(event, test, node)?, self.outer.one_line(node.span))
            }
        })
    }

    /// Checks that an expression reads only variables and the arguments of its event.
    fn known_at(&mut self, event: Option<usize>, value: Expr, node: &Node) -> Option<Expr> {
        let args =
            event.iter().flat_map(|it| &self.machine.events[*it].args).map(|it| it.1).collect_vec();
        let stray = value
            .inputs()
            .into_iter()
            .find(|it| !args.contains(it) && !self.machine.is_variable(*it));
        let Some(stray) = stray else { return Some(value) };
        let name = excerpt(&self.outer.subject.inputs[stray].name);
        self.outer.problems.report(
            node.span,
            format!("{name} is neither a variable nor an argument of this event"),
        )
    }

    pub(super) fn actions(
        &mut self,
        actions: &[written::Action],
        event: Option<usize>,
    ) -> Option<Vec<Action>> {
        actions.iter().map(|it| self.action(it, event)).collect()
    }

    fn action(&mut self, action: &written::Action, event: Option<usize>) -> Option<Action> {
        Some(match action {
            written::Action::Assign(name, node) => {
                let input = self
                    .outer
                    .name(name, None)?
                    .expr
                    .as_input()
                    .filter(|it| self.machine.is_variable(*it));
                let input = input.or_else(|| {
                    self.outer.problems.report(name.span, "Only a `var` can be assigned")
                })?;
                let value = self.assigned(input, node)?;
                Action::Assign(input, self.known_at(event, value, node)?)
            }
            written::Action::Output(node) => Action::Output(self.output(node, event)?),
            written::Action::Send(name, args) => {
                let kind = if args.is_empty() { TokenKind::Member } else { TokenKind::Function };
                self.outer.index.marks.push((name.span, kind));
                Action::Send(
                    name.name.clone(),
                    args.iter().map(|it| self.output(it, event)).collect::<Option<_>>()?,
                )
            }
        })
    }

    /// A word that names nothing is text.
    fn output(&mut self, node: &Node, event: Option<usize>) -> Option<Expr> {
        let is_text = |word: &&Word| !self.outer.is_variable(word) && keyword(word).is_none();
        if let Some(word) = node.as_word().filter(is_text) {
            self.outer.index.marks.push((word.span, TokenKind::Text));
            return Some(Expr::constant(Value::text(word.name.clone())));
        }
        let value = self.outer.value(node, None)?.expr;
        self.known_at(event, value, node)
    }
}
