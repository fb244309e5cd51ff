//! What a run must do to meet a goal.

use std::rc::Rc;

use crate::model::{Expr, LocalId, Name, Span};
use crate::program::{Ending, Event, Mutant, Pair, Trace};

#[derive(Clone, Debug)]
pub enum Mark {
    /// A statement, or the outcome of a decision or a condition.
    Event(Event),
    /// The conditions of one test, as far as they are evaluated.
    Combination(Vec<(Span, bool)>),
    /// The least and the most rounds of a loop.
    Rounds(Span, usize, usize),
    /// Every decision of the call.
    Path(Vec<(Span, bool)>),
    Pair(Pair),
    /// The value that a variable is given here is used anywhere.
    Used(LocalId, Span),
    /// It leaves by this statement, if any, with a result of which this holds as input 0.
    Returns(Option<Span>, Expr),
    Raises(Name),
    /// The mutant ends otherwise. No trace alone can tell.
    Kills(Rc<Mutant>),
}

impl Mark {
    pub fn is_in(&self, trace: &Trace) -> bool {
        let own = trace.calls.first().map_or(&[][..], Vec::as_slice);
        let has_ended =
            !trace.has_guessed && !matches!(trace.ending, Ending::Faults(_) | Ending::Stuck(_));
        match (self, &trace.ending) {
            (Self::Path(_), _) => has_ended && self.is_among(own),
            (Self::Returns(exit, test), Ending::Returns(result)) => {
                has_ended
                    && exit.is_none_or(|it| own.contains(&Event::Statement(it)))
                    && test.holds(std::slice::from_ref(result)) == Some(true)
            }
            (Self::Raises(wanted), Ending::Raises(error)) => has_ended && wanted == error,
            _ => trace.calls.iter().any(|events| self.is_among(events)),
        }
    }

    /// Takes the events of one call. False for a mark that is about the result.
    pub fn is_among(&self, events: &[Event]) -> bool {
        match self {
            Self::Event(event) => events.contains(event),
            Self::Combination(wanted) => {
                let own = events.iter().filter_map(|event| match *event {
                    Event::Condition(span, truth) => Some((span, truth)),
                    _ => None,
                });
                let own = own.filter(|(span, _)| wanted.iter().any(|it| it.0 == *span));
                own.collect::<Vec<_>>().windows(wanted.len()).any(|it| it == wanted)
            }
            Self::Rounds(span, least, most) => events.iter().any(|event| match event {
                Event::Rounds(at, rounds) => at == span && (least..=most).contains(&rounds),
                _ => false,
            }),
            Self::Path(wanted) => decisions(events).eq(wanted.iter().copied()),
            Self::Pair(pair) => has_pair(events, pair),
            Self::Used(local, defined) => {
                let anywhere = Span::new(0, usize::MAX);
                has_pair(
                    events,
                    &Pair { local: *local, defined: *defined, used: anywhere, outcome: None },
                )
            }
            Self::Returns(..) | Self::Raises(_) | Self::Kills(_) => false,
        }
    }
}

pub fn decisions(events: &[Event]) -> impl Iterator<Item = (Span, bool)> {
    events.iter().filter_map(|event| match *event {
        Event::Decision(span, truth) => Some((span, truth)),
        _ => None,
    })
}

fn has_pair(events: &[Event], pair: &Pair) -> bool {
    let (mut is_current, mut is_used) = (false, false);
    events.iter().any(|event| {
        match *event {
            Event::Defines(local, span) if local == pair.local => is_current = span == pair.defined,
            Event::MayDefine(local, span) if local == pair.local => {
                is_current |= span == pair.defined
            }
            Event::Uses(local, span) if local == pair.local && pair.used.contains(span) => {
                is_used |= is_current
            }
            Event::Decision(span, truth) if span == pair.used => {
                return std::mem::take(&mut is_used) && pair.outcome == Some(truth);
            }
            _ => {}
        }
        is_used && pair.outcome.is_none()
    })
}
