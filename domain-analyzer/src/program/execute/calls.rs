//! Calls. A small helper is run in place. Any other call gives an opaque input.

use std::sync::Arc;

use super::state::State;
use super::{Executor, Frame, Jump};
use crate::model::{Call, Cmp, Effect, Expr, FunctionKind, Program, Span, Type, Value};

const MAX_DEPTH: usize = 3;

/// What running one helper takes from the expansions of a function.
const HELPER_COST: usize = 10;

impl Executor<'_> {
    pub(super) fn call(
        &mut self,
        span: Span,
        call: &Call,
        is_used: bool,
        state: &mut State,
    ) -> Option<Expr> {
        let operands = self.values(call.operands(), state)?;
        if call.changes_nothing() {
            if call.effect == Effect::MayFail {
                self.note_escape(span, &operands);
            }
            return Some(if is_used {
                self.opaque(span, call.result.clone(), None, state)
            } else {
                self.frame.nothing()
            });
        }
        let mut guess = operands.first().filter(|_| call.passes_on).cloned();
        if let Some((helper, arguments)) = self.helper(call, &operands, is_used) {
            if !call.overridable {
                return self.run_helper(span, &helper, arguments, state);
            }
            let exits = self.flow.exits.len();
            guess = self.run_helper(span, &helper, arguments, &mut state.clone());
            self.flow.exits.truncate(exits);
        }
        if call.effect != Effect::None {
            self.note_escape(span, &operands);
        }
        if call.effect == Effect::Any && (call.overridable || !self.library.overlooks(call)) {
            self.forget_memory(state);
        }
        if !is_used {
            return Some(self.frame.nothing());
        }
        let key = (
            call.name.clone(),
            operands.iter().map(|it| it.with_guesses(&self.flow.inputs)).collect(),
        );
        // Only a getter is likely to give the same again: `next()` and `random()` are not.
        let is_getter = ["get", "is", "has", "len", "size", "count"]
            .iter()
            .any(|it| call.name.to_lowercase().starts_with(it));
        let guess = guess.or_else(|| self.first_results.get(&key).filter(|_| is_getter).cloned());
        let result = self.opaque(span, call.result.clone(), guess, state);
        self.first_results.entry(key).or_insert(result.clone());
        Some(result)
    }

    /// The callee and the value of each of its parameters, if it is worth following.
    fn helper(
        &mut self,
        call: &Call,
        operands: &[Expr],
        is_used: bool,
    ) -> Option<(Arc<Program>, Vec<Expr>)> {
        let is_fed = operands.iter().any(|it| it.input_mask() != 0);
        if !is_fed
            || self.frame.depth >= MAX_DEPTH
            || self.expansions_left < HELPER_COST
            || (call.overridable && !is_used)
        {
            return None;
        }
        let helper = self.library.helper(call)?;
        let is_recursive = helper.is(&self.frame.program) || helper.is(&self.flow.program);
        // As `super(...)` does, it fills in the receiver.
        let object = operands.first().filter(|_| {
            helper.kind == FunctionKind::Constructor
                && call.receiver.is_some()
                && !is_used
                && !helper.wrapped
        });
        if !(helper.is_plain() || object.is_some()) || is_recursive {
            return None;
        }
        let arguments = std::iter::zip(&helper.params, helper.bind(call)?).map(
            |(param, operand)| match operand {
                Some(at) => match param.receives(Value::Undefined) {
                    default
                        if default != Value::Undefined
                            && helper.dialect.nothing.0 == Value::Undefined =>
                    {
                        let is_left_out = operands[at].compare_to(Cmp::Eq, Value::Undefined);
                        Expr::choose(is_left_out, Expr::constant(default), operands[at].clone())
                    }
                    _ => operands[at].clone(),
                },
                None => {
                    let default = helper.omitted(param).filter(|it| it.ty() != Type::Opaque);
                    Expr::constant(default.unwrap_or(Value::Unknown))
                }
            },
        );
        let arguments = arguments.chain(object.cloned()).take(helper.locals.len()).collect();
        self.expansions_left -= HELPER_COST;
        Some((helper, arguments))
    }

    fn run_helper(
        &mut self,
        span: Span,
        helper: &Arc<Program>,
        arguments: Vec<Expr>,
        state: &mut State,
    ) -> Option<Expr> {
        let frame = Frame {
            call_site: self.frame.call_site.or(Some(span)),
            depth: self.frame.depth + 1,
            in_loop: self.frame.in_loop,
            in_try: self.frame.in_try,
            ..Frame::new(helper)
        };
        let caller = std::mem::replace(&mut self.frame, frame);
        let (ladder, epoch) = (self.open_ladder.take(), state.epoch);
        state.readings.clear();
        let mut inside = state.clone();
        let locals = std::mem::replace(&mut inside.locals, State::new(helper.locals.len()).locals);
        for (local, argument) in arguments.into_iter().enumerate() {
            self.set_local(local, argument, &mut inside);
        }
        let end = self.block(&helper.body, inside).map(|end| (end, self.frame.nothing()));
        let returns = self.frame.jumps.drain(..).filter_map(|(jump, mut state)| {
            // The helper's locals are dead, and merging them would be wasted work.
            state.locals.clear();
            if let Jump::Return(value) = jump { Some((state, value)) } else { None }
        });
        let outcomes = returns.chain(end).collect();
        let value = self.merge_outcomes(outcomes, state);
        (self.frame, self.open_ladder, state.locals) = (caller, ladder, locals);
        state.readings.clear();
        if state.epoch != epoch {
            self.forget_shared(state);
        }
        value
    }
}
