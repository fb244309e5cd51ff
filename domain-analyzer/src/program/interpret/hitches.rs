//! What a run failed at, so that other arguments can be chosen which get past it.

use super::{Machine, Stop};
use crate::model::*;

#[derive(Clone, PartialEq)]
pub struct Hitch {
    pub want: Want,
    pub operands: Vec<Value>,
}

/// What was asked of the first operand.
#[derive(Clone, PartialEq)]
pub enum Want {
    Operation(Op),
    Method(Name),
    /// To be called.
    Call,
    Items,

    /// A part of the language, by its name.
    BuiltIn(Name),
}

#[derive(Default)]
pub struct Hitches {
    pub all: Vec<Hitch>,
    steps_left: usize,
}

impl Machine<'_> {
    /// Passes a result on, and notes it if it is a failure.
    pub(super) fn noting(
        &mut self,
        need: Need,
        operands: &[Value],
        result: Result<Option<Value>, Stop>,
    ) -> Result<Option<Value>, Stop> {
        if !matches!(result, Ok(None) | Err(Stop::Stuck(_) | Stop::Fault(_))) {
            return result;
        }
        let mut operands = operands.to_vec();
        let want = match need {
            Need::Operation(op) | Need::InPlace(op) => Want::Operation(op.clone()),
            Need::Store(Step::Push) => Want::Method("append".into()),
            Need::Store(Step::Field(name)) => Want::Operation(Op::Field(name.clone())),
            Need::Store(Step::Index(_)) => Want::Method("__setitem__".into()),
            Need::Call(call) if call.callee.is_some() && !operands.is_empty() => {
                operands.rotate_right(1);
                Want::Call
            }
            Need::Call(call) if &*call.name == Call::ITERATOR => Want::Items,
            Need::Call(call) if call.is_built_in => Want::BuiltIn(call.name.clone()),
            Need::Call(call) if call.receiver.is_some() => Want::Method(call.name.clone()),
            Need::Call(_) | Need::Outside(_) => Want::BuiltIn(Name::default()),
        };
        self.note_hitch(want, &operands);
        result
    }

    pub(super) fn note_hitch(&mut self, want: Want, operands: &[Value]) {
        // A failure takes no steps on its way out, so an earlier one was overcome.
        if std::mem::replace(&mut self.hitches.steps_left, self.steps_left) != self.steps_left {
            self.hitches.all.clear();
        }
        self.hitches.all.push(Hitch { want, operands: operands.to_vec() });
    }
}
