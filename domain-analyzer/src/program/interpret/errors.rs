//! Raising and handling errors in a run.

use super::{Frame, Machine, Stop};
use crate::model::*;

impl Machine<'_> {
    /// What a `raise` raises that names no class.
    pub(super) fn raised(&mut self, span: Span, errors: &[Value], frame: &Frame) -> Stop {
        let class =
            self.library.meaning(frame.program, Need::Call(&Call::asking(Call::RAISED)), errors);
        match (class, &frame.handling) {
            (Some(Meaning::Gives(Value::Null)), Some(handled)) => handled.clone(),
            (Some(Meaning::Gives(Value::Named(class))), _) => {
                let file = class.home.as_ref().unwrap_or(&frame.program.path);
                Stop::Raise(class.name.clone(), file.clone())
            }
            _ => frame.stuck(span),
        }
    }

    pub(super) fn handle(
        &mut self,
        stop: Stop,
        handlers: &[Handler],
        span: Span,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        let names = match &stop {
            // `Err(Refusal::TooYoung)` is an `Err`.
            Stop::Raise(error, _) => error.split('(').take(1).collect(),
            Stop::Fault(fault) => (frame.program.dialect.errors)(*fault).to_vec(),
            _ => return Err(stop),
        };
        for handler in handlers.iter().filter(|_| !names.is_empty()) {
            let is_named = handler.errors.iter().any(|it| names.contains(&&**it));
            if !(handler.errors.is_empty() || is_named) {
                match self.derives(&stop, handler, frame) {
                    Some(true) => {}
                    Some(false) => continue,
                    None => self.guess(frame.stuck(span), span)?,
                }
            }
            let outer = frame.handling.replace(stop.clone());
            let outcome = self.block(&handler.body, frame);
            frame.handling = outer;
            return outcome;
        }
        Err(stop)
    }

    /// Whether an error derives from one that a handler names. All the names of a fault are known.
    fn derives(&self, stop: &Stop, handler: &Handler, frame: &Frame) -> Option<bool> {
        let Stop::Raise(error, file) = stop else { return Some(false) };
        any_of(handler.errors.iter().map(|caught| {
            let both = [(file, error), (&frame.program.path, caught)];
            let both = both.map(|(file, name)| Value::named(Some(file), name.clone()));
            let question = Call::asking(Call::CATCHES);
            match self.library.meaning(frame.program, Need::Call(&question), &both)? {
                Meaning::Gives(answer) => answer.as_bool(),
                _ => None,
            }
        }))
    }
}

impl Frame<'_> {
    pub(super) fn caught(&self) -> Value {
        match &self.handling {
            Some(Stop::Raise(error, file)) => Value::error(Value::named(Some(file), error.clone())),
            _ => Value::Unknown,
        }
    }
}
