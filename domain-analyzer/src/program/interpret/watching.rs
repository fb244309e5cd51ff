//! Runs that leave a trace, and go on where a plain run would stop.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::{Ending, Frame, Machine, Stop};
use crate::model::*;
use crate::program::structure::junction;
use crate::program::trace::gap;
use crate::program::{Event, Trace};

#[derive(Clone, Copy)]
pub struct Watch {
    pub max_steps: usize,
    /// Without events, a trace tells only how the run ended.
    pub keeps_events: bool,
    /// An unknown call is guessed to give back its text or number, as one does that cleans,
    /// converts or translates it.
    pub has_stand_ins: bool,
}

pub(super) struct Watcher<'a> {
    /// It may be a mutant of the one that the library has.
    function: &'a Program,
    trace: Trace,
    keeps_events: bool,
    /// How many handlers wait for an error.
    handlers: usize,
    /// For the code that is about to be passed.
    stand_in: Option<Value>,
}

/// What to take an unknown test for.
type Guess<'a> = &'a dyn Fn() -> bool;

/// Takes one argument for each parameter.
pub fn trace(
    function: &Program,
    arguments: &[Value],
    library: &dyn Library,
    watch: Watch,
) -> Trace {
    let blank = || Trace { has_stand_ins: watch.has_stand_ins, ..Trace::new(Ending::FallsOff) };
    let watcher = Watcher {
        function,
        trace: blank(),
        keeps_events: watch.keeps_events,
        handlers: 0,
        stand_in: None,
    };
    let mut machine = Machine { watcher: Some(watcher), ..Machine::new(library, watch.max_steps) };
    let (ending, _) = machine.test_call(function, arguments);
    let steps = watch.max_steps - machine.steps_left;
    Trace { ending, steps, ..machine.watcher.map_or_else(blank, |it| it.trace) }
}

/// Whether a branch does little but leave. The guess for an unknown test is to pass it by.
pub(super) fn is_guard(body: &[Stmt]) -> bool {
    use StmtKind::*;
    body.iter().all(|it| !matches!(it.kind, If { .. } | Loop { .. } | Each { .. }))
        && body.last().is_some_and(|it| matches!(it.kind, Return(_) | Raise { .. } | Continue(_)))
}

impl<'a> Machine<'a> {
    /// A call of the watched function runs that very one, and gets its own events.
    pub(super) fn frame<'p>(
        &mut self,
        program: &'p Program,
        locals: Vec<Option<Value>>,
    ) -> Frame<'p>
    where
        'a: 'p,
    {
        let Some(watcher) = self.watcher.as_mut().filter(|it| it.function.is(program)) else {
            return Frame::new(program, locals);
        };
        let (program, call) = (watcher.function, Some(watcher.trace.calls.len()));
        watcher.trace.calls.push(Vec::with_capacity(if watcher.keeps_events { 64 } else { 0 }));
        for (local, param) in program.params.iter().enumerate() {
            self.note(Event::Defines(local, param.span), call);
        }
        Frame { call, ..Frame::new(program, locals) }
    }

    /// The test of a branch. One that the user did not write only steers a search.
    pub(super) fn decide(
        &mut self,
        test: &Node,
        is_written: bool,
        guess: Guess,
        frame: &mut Frame,
    ) -> Result<bool, Stop> {
        let truth = self.test(test, is_written, guess, frame)?;
        self.note(Event::Decision(test.span, truth), frame.call.filter(|_| is_written));
        Ok(truth)
    }

    pub(super) fn test(
        &mut self,
        node: &Node,
        is_written: bool,
        guess: Guess,
        frame: &mut Frame,
    ) -> Result<bool, Stop> {
        let is_junction = junction(node).is_some();
        let truth = match &node.kind {
            NodeKind::Apply(op @ (Op::And | Op::Or), parts) => {
                let mut truth = *op == Op::And;
                for part in parts {
                    truth = self.test(part, is_junction, guess, frame)?;
                    if truth == (*op == Op::Or) {
                        break;
                    }
                }
                truth
            }
            NodeKind::Apply(Op::Not, parts) => {
                !self.test(&parts[0], is_junction, &|| !guess(), frame)?
            }
            _ => match self.value(node, frame)?.as_bool() {
                Some(truth) => truth,
                None => self.guess(frame.stuck(node.span), node.span).map(|()| guess())?,
            },
        };
        if !is_junction {
            self.note(Event::Condition(node.span, truth), frame.call.filter(|_| is_written));
        }
        Ok(truth)
    }

    /// Runs the body of a `try`.
    pub(super) fn attempt(
        &mut self,
        body: &[Stmt],
        handlers: usize,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        self.watcher.iter_mut().for_each(|it| it.handlers += handlers);
        let outcome = self.block(body, frame);
        self.watcher.iter_mut().for_each(|it| it.handlers -= handlers);
        outcome
    }

    pub(super) fn note(&mut self, event: Event, call: Option<usize>) {
        let Some(Watcher { trace, keeps_events, .. }) = &mut self.watcher else { return };
        if let (Event::Statement(span), Some(0)) = (event, call) {
            trace.last = span;
        }
        match call.filter(|_| !trace.has_guessed) {
            _ if !*keeps_events => {}
            Some(call) => trace.calls[call].push(event),
            None if matches!(event, Event::Defines(..) | Event::Uses(..)) => {}
            None => trace.hints.push(event),
        }
    }

    pub(super) fn note_gap(
        &mut self,
        span: Span,
        op: &Op,
        operands: &[Value],
        call: Option<usize>,
    ) {
        if self.watcher.as_ref().is_some_and(|it| it.keeps_events) {
            // A comparison is noted even without a distance, since its mutants ask for it.
            let distance = gap(op, operands).or(matches!(op, Op::Compare(_)).then_some(f64::NAN));
            distance.into_iter().for_each(|it| self.note(Event::Comparison(span, it), call));
        }
    }

    /// Goes on with an unknown value, if a watched run was stopped by code that is not modelled.
    pub(super) fn pass(&mut self, stop: Stop, span: Span) -> Result<Value, Stop> {
        let is_unmodelled = matches!(stop, Stop::Stuck(_)) && self.steps_left > 0;
        let watcher = self.watcher.as_mut().filter(|_| is_unmodelled).ok_or(stop)?;
        watcher.trace.unmodelled.get_or_insert(span);
        // The code may well raise the error that a handler waits for.
        watcher.trace.has_guessed |= watcher.handlers > 0 || watcher.stand_in.is_some();
        let value = watcher.stand_in.take().unwrap_or(Value::Unknown);
        self.step(5).map(|()| value)
    }

    /// The same, where the way on is not known.
    pub(super) fn guess(&mut self, stop: Stop, span: Span) -> Result<(), Stop> {
        self.pass(stop, span)?;
        self.watcher.iter_mut().for_each(|it| it.trace.has_guessed = true);
        Ok(())
    }

    /// Notes the operands of code that is not modelled.
    pub(super) fn let_escape(&mut self, operands: &[Value], call: Option<&Call>) {
        let Some(Watcher { trace, stand_in, .. }) = &mut self.watcher else { return };
        trace.escaped = FixedState::default().hash_one((trace.escaped, operands));
        let Some(call) = call else { return };
        // A method may change its receiver.
        trace.has_guessed |=
            call.receiver.is_some() && matches!(operands, [Value::List(..) | Value::Map(_), ..]);
        let is_data = |(node, it): &(&Node, &Value)| {
            node.value().is_none() && matches!(it, Value::Text(_) | Value::Int(_) | Value::Float(_))
        };
        let data = call.operands().zip(operands).find(is_data).filter(|_| trace.has_stand_ins);
        *stand_in = data.map(|(_, it)| it.clone());
    }
}
