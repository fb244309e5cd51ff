//! Loops in a run.

use super::heap::address;
use super::{Frame, Machine, Stop, Want};
use crate::model::*;
use crate::program::Event;

impl Machine<'_> {
    /// Runs a loop, and counts the rounds that it begins.
    pub(super) fn repeat(
        &mut self,
        looping: &Stmt,
        rounds: &mut usize,
        frame: &mut Frame,
    ) -> Result<(), Stop> {
        match &looping.kind {
            StmtKind::Loop { label, test, body, step } => {
                while test
                    .as_ref()
                    .map_or(Ok(true), |it| self.decide(it, true, &|| *rounds == 0, frame))?
                {
                    *rounds += 1;
                    if !self.round(*label, body, frame)? || !self.round(*label, step, frame)? {
                        break;
                    }
                }
            }
            StmtKind::Each { label, item, items, body, .. } => {
                // Held during the loop, so that a change to the list is seen to be shared.
                let whole = self.value(items, frame)?;
                let list = self.heap.snapshot(&whole, false);
                let iterator = self.iterator(&list, frame)?;
                let mut rest = match iterator {
                    Some(_) => Vec::new().into_iter(),
                    None => self.items(&list, items.span, frame)?.into_iter(),
                };
                while let Some(value) = match &iterator {
                    Some(iterator) => self.next_item(iterator, frame)?,
                    None => rest.next(),
                } {
                    self.note(Event::Decision(items.span, true), frame.call);
                    self.note(Event::Defines(*item, looping.span), frame.call);
                    self.define(*item, value, frame)?;
                    *rounds += 1;
                    if !self.round(*label, body, frame)? {
                        return Ok(());
                    }
                    // The real loop would go on with the new items.
                    let now = self.heap.contents(&whole);
                    if iterator.is_none() && address(now) != address(&list) {
                        self.step(now.weight() / 16)?;
                        if self.heap.snapshot(&whole, false) != list {
                            self.guess(frame.stuck(items.span), items.span)?;
                        }
                    }
                }
                self.note(Event::Decision(items.span, false), frame.call);
            }
            _ => {}
        }
        Ok(())
    }

    fn items(&mut self, list: &Value, span: Span, frame: &Frame) -> Result<Vec<Value>, Stop> {
        let is_ordered = frame.program.dialect.orders_sets()
            || !matches!(list, Value::List(Shape::Set, items) if items.len() > 1);
        match list.items(MAX_ITEMS.min(self.steps_left)) {
            Some(items) if is_ordered => self.step(items.len() / 16).map(|()| items),
            None if matches!(list, Value::Range { .. }) => {
                self.step(usize::MAX).map(|()| Vec::new())
            }
            items => {
                self.note_hitch(Want::Items, std::slice::from_ref(list));
                self.guess(frame.stuck(span), span).map(|()| items.unwrap_or(vec![Value::Unknown]))
            }
        }
    }

    /// Runs the body of a loop. False if it breaks out.
    pub(super) fn round(
        &mut self,
        label: Label,
        body: &[Stmt],
        frame: &mut Frame,
    ) -> Result<bool, Stop> {
        self.step(1)?;
        match self.block(body, frame) {
            Err(Stop::Break(to)) if to == label => Ok(false),
            Err(Stop::Continue(to)) if to == label => Ok(true),
            other => other.map(|()| true),
        }
    }
}
