//! Values that the code makes once, when it is loaded, and that all tests then share.

use super::heap::address;
use super::{Frame, Machine, Stop};
use crate::model::*;

/// Objects in one such value beyond which all of it is unknown.
const MAX_OBJECTS: usize = 300;

impl Machine<'_> {
    /// What a program without parameters gives, which is the same object each time.
    pub(super) fn once(&mut self, program: &Program, frame: &Frame) -> Value {
        let (path, start) = (&program.path, program.span.start);
        let key = (path.clone(), Name::from(start.to_string()));
        // A file is loaded from the top down, so what comes later has no value yet.
        if self.loading.iter().any(|(file, from)| file == path && *from <= start) {
            return Value::Unknown;
        }
        if let Some(known) = self.outside.get(&key) {
            return known.clone();
        }
        self.loading.push((path.clone(), start));
        let value = self.enter(program, Vec::new(), None);
        self.loading.pop();
        let value = value.and_then(|it| self.share(&it, &mut Vec::new(), frame).map(|()| it));
        self.outside.entry(key).or_insert(value.unwrap_or(Value::Unknown)).clone()
    }

    /// Lets the language forget the parts that an earlier test may have changed.
    fn share(&mut self, value: &Value, seen: &mut Vec<usize>, frame: &Frame) -> Result<(), Stop> {
        let Some(at) = address(value).filter(|it| !seen.contains(it)) else { return Ok(()) };
        seen.push(at);
        if seen.len() > MAX_OBJECTS {
            return Err(Stop::Stuck("a large table".into()));
        }
        let call = Call { is_built_in: true, ..Call::to(Call::SHARE) };
        self.consult(Need::Call(&call), std::slice::from_ref(value), frame)?;
        let parts = match self.heap.contents(value) {
            Value::List(_, parts) | Value::Record(_, parts) => parts.to_vec(),
            Value::Map(entries) => entries.iter().map(|it| it.1.clone()).collect(),
            _ => Vec::new(),
        };
        parts.iter().try_for_each(|part| self.share(part, seen, frame))
    }
}
