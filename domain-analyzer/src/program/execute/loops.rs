//! Loops. One over a constant table is unrolled. Any other is run once, from a state that stands
//! for every round, with the first round as its guess.

use super::state::State;
use super::{Executor, Jump};
use crate::model::*;
use crate::program::walk::{Changes, Part, walk};

impl Executor<'_> {
    pub(super) fn repeat(&mut self, statement: &Stmt, mut entry: State) -> Option<State> {
        let mut items = None;
        if let StmtKind::Each { label, item, items: node, rows, body } = &statement.kind {
            let list = self.value(node, &mut entry)?;
            let list = self.current(&list, &entry);
            self.open_ladder = None;
            match self.rows(&list, *item, body) {
                Some(values) => return self.unroll(*label, *item, values, rows, body, entry),
                None => items = Some(list),
            }
        }
        if let StmtKind::Loop { label, test: Some(test), body, step } = &statement.kind
            && let Some((counter, mut values)) = self.count(test, body, step, &entry)
            && let Some(last) = values.pop()
        {
            self.open_ladder = None;
            let is_left_early = walk(body)
                .any(|it| matches!(it, Part::Stmt(Stmt { kind: StmtKind::Break(_), .. })));
            let mut end = self.unroll(*label, counter, values, &[], body, entry)?;
            end.locals[counter] =
                if is_left_early { self.unknown_local(counter, None, &end) } else { last };
            return Some(end);
        }
        let changes = Changes::by(std::slice::from_ref(statement));
        let mut any_round = entry.clone();
        self.forget(&changes, &mut any_round);
        let was_in_loop = std::mem::replace(&mut self.frame.in_loop, true);
        let round = self.round(statement, items, any_round);
        self.frame.in_loop = was_in_loop;
        self.open_ladder = None;
        self.after(&round?, &changes, entry)
    }

    fn round(&mut self, statement: &Stmt, items: Option<Expr>, mut state: State) -> Option<Round> {
        let (label, body, step, starts, is_single) = match (&statement.kind, items) {
            (StmtKind::Each { label, item, items: node, body, .. }, Some(list)) => {
                let (first, count) = self.first_and_count(node.span, &list, &state);
                let name = self.frame.program.locals[*item].name.clone();
                let name = if name.is_empty() { first.to_string().into() } else { name };
                state.locals[*item] =
                    self.opaque_named(name, self.item_type(*item, &first), Some(first), &state);
                let has = |cmp, number| count.compare_to(cmp, Value::int(number));
                let starts = self.opaque_named(
                    "the loop runs".into(),
                    Type::Bool,
                    Some(has(Cmp::Gt, 0)),
                    &state,
                );
                (*label, body, &[][..], starts, has(Cmp::Eq, 1))
            }
            (StmtKind::Loop { label, test, body, step }, _) => {
                let starts = test
                    .as_ref()
                    .map_or(Some(Expr::truth(true)), |it| self.test(it, &mut state))?;
                (*label, body, step.as_slice(), starts, Expr::truth(false))
            }
            _ => return None,
        };
        let end = state.given(&starts).and_then(|it| self.block(body, it));
        let end = self.land(&Jump::Continue(label), end).and_then(|it| self.block(step, it));
        let breaks = self.frame.jumps.iter().any(|(jump, _)| *jump == Jump::Break(label));
        let end = self.land(&Jump::Break(label), end);
        (breaks || starts.as_bool() != Some(true)).then_some(Round { starts, is_single, end })
    }

    fn item_type(&self, item: LocalId, first: &Expr) -> Type {
        match &self.frame.program.locals[item].ty {
            Type::Any => self.ty(first),
            declared => declared.clone(),
        }
    }

    fn first_and_count(&mut self, span: Span, list: &Expr, state: &State) -> (Expr, Expr) {
        match list.operation() {
            Some((Op::MakeRange, [start, stop, step])) if *step == Expr::int(1) => (
                start.clone(),
                self.operate(span, &Op::Sub, vec![stop.clone(), start.clone()], state),
            ),
            Some((Op::Entries, [inner])) if !matches!(self.ty(inner), Type::Map(..)) => {
                let (first, count) = self.first_and_count(span, inner, state);
                (Expr::apply(Op::MakeList(Shape::Tuple), vec![Expr::int(0), first]), count)
            }
            _ => {
                let count = self.operate(span, &Op::Len(Unit::Chars), vec![list.clone()], state);
                let first = match self.ty(list).present() {
                    Type::Map(..) => self.opaque(span, Type::Any, None, state),
                    _ => self.operate(
                        span,
                        &Op::Index(Lookup::FromEnd),
                        vec![list.clone(), Expr::int(0)],
                        state,
                    ),
                };
                (first, count)
            }
        }
    }

    /// The guesses are exact for a loop that runs no more than once.
    fn after(&mut self, round: &Round, changes: &Changes, entry: State) -> Option<State> {
        let mut state = entry.clone();
        if changes.memory {
            self.forget_memory(&mut state);
        }
        let unknown = || Expr::constant(Value::Unknown);
        let by_rounds = |none: Expr, one: Option<Expr>, more: Expr| {
            Expr::choose(
                round.starts.clone(),
                Expr::choose(round.is_single.clone(), one.unwrap_or_else(unknown), more),
                none,
            )
        };
        for &local in &changes.locals {
            let once = round.end.as_ref().map(|end| end.locals[local].clone());
            let guess = by_rounds(entry.locals[local].clone(), once, unknown());
            state.locals[local] = self.unknown_local(local, Some(guess), &state);
        }
        let survives = round.end.as_ref().map_or(Expr::truth(false), |end| end.reach_since(&entry));
        if survives == round.starts {
            return Some(state);
        }
        let guess = round.starts.not().or(&survives);
        let ends = self.opaque_named("the loop ends".into(), Type::Bool, Some(guess), &state);
        state.given(&ends)
    }
}

struct Round {
    /// That the body is entered.
    starts: Expr,
    /// That it is entered just once.
    is_single: Expr,
    /// The state after it, unless it always returns or raises.
    end: Option<State>,
}
