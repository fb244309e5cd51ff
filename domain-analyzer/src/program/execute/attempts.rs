//! `try` and its handlers.

use super::Executor;
use super::state::State;
use crate::model::{Expr, Op, Stmt, StmtKind, Type};
use crate::program::walk::Changes;

impl Executor<'_> {
    /// Where a body is left for a handler is not known, so each handler starts from the state
    /// before the body, less all that the body may change.
    pub(super) fn attempt(&mut self, statement: &Stmt, entry: State) -> Option<State> {
        let StmtKind::Try { body, handlers, otherwise, finally } = &statement.kind else {
            return Some(entry);
        };
        let (uses, jumps) = (self.flow.uses.len(), self.frame.jumps.len());
        let mut failed = entry.clone();
        self.forget(&Changes::by(body), &mut failed);
        let flags: Vec<Expr> = handlers
            .iter()
            .map(|_| {
                self.opaque_named(
                    "an error is raised".into(),
                    Type::Bool,
                    Some(Expr::truth(false)),
                    &entry,
                )
            })
            .collect();
        let was_in_try = self.frame.in_try;
        self.frame.in_try |= !handlers.is_empty();
        let completed = entry
            .clone()
            .given(&Expr::any(flags.iter().cloned()).not())
            .and_then(|it| self.block(body, it));
        self.frame.in_try = was_in_try;
        self.guess_failure(flags.first(), uses);
        let mut ends: Vec<State> =
            completed.and_then(|it| self.block(otherwise, it)).into_iter().collect();
        for (handler, flag) in std::iter::zip(handlers, &flags) {
            self.open_ladder = None;
            ends.extend(failed.clone().given(flag).and_then(|it| self.block(&handler.body, it)));
        }
        self.open_ladder = None;
        let mut end = self.merge(ends);
        if !finally.is_empty() {
            let mut anyhow = entry;
            self.forget(&Changes::by(std::slice::from_ref(statement)), &mut anyhow);
            let mut leaving = self.frame.jumps.split_off(jumps);
            let changes = Changes::by(finally);
            for state in leaving.iter_mut().map(|(_, state)| state).chain(&mut end) {
                self.forget(&changes, state);
            }
            self.frame.jumps.extend(leaving);
            self.block(finally, anyhow)?;
        }
        end
    }

    /// A body that parses a number most likely fails when the text is none.
    fn guess_failure(&mut self, flag: Option<&Expr>, first_use: usize) {
        let parses = self.flow.uses[first_use..].iter().filter_map(|it| match it.operation()? {
            (Op::Parse(numeral), text) => Some(Expr::apply(Op::Parses(*numeral), text.to_vec())),
            _ => None,
        });
        if let Some(flag) = flag.and_then(Expr::as_input) {
            self.flow.inputs[flag].guess = self.as_guess(&Expr::all(parses).not());
        }
    }
}
