//! What a test can assert of objects whose fields it reads through getters.

use std::sync::Arc;

use crate::model::*;
use crate::program::{Ending, Looked, observe, readings};

/// Getters of one object that a case names.
const MAX_READINGS: usize = 6;
/// Parts of a value beyond which it is too long to read in a test.
const MAX_WEIGHT: usize = 40;

pub struct Run<'a> {
    pub function: &'a Program,
    pub arguments: &'a [Value],
    pub library: &'a dyn Library,
}

impl Run<'_> {
    /// `None` if the ending is to be taken as it is.
    pub fn expected(&self, ending: &Ending, is_procedure: bool) -> Option<Expected> {
        let is_constructor = self.function.kind == FunctionKind::Constructor;
        match ending {
            Ending::Returns(_) | Ending::FallsOff
                if !self.function.promises_value && !is_constructor =>
            {
                self.change().or_else(|| self.same_receiver().filter(|_| is_procedure))
            }
            Ending::Returns(value) if value.is_compound() && !is_data(value) => {
                let result = record(self.read(Looked::Result)?);
                let todo =
                    || Expected::todo("no getter of its result is known: say what to assert");
                let known = result.map(|it| Expected::Returns(it, Origin::CurrentBehaviour));
                known.or_else(|| (!is_constructor).then(todo))
            }
            _ => None,
        }
    }

    fn read(&self, looked: Looked) -> Option<Vec<(Name, Value)>> {
        let of = if let Looked::Before(at) | Looked::After(at) = looked { Some(at) } else { None };
        let readers = self.library.readers(self.function, of)?;
        let mut found = readings(self.function, self.arguments, looked, &readers, self.library);
        found.retain(|(_, it)| is_data(it) && it.weight() <= MAX_WEIGHT);
        Some(found)
    }

    /// The first argument of which a test can see that the call has changed it.
    fn change(&self) -> Option<Expected> {
        let readable = |at: &usize| self.library.readers(self.function, Some(*at)).is_some();
        let mut positions = (0..self.arguments.len()).filter(readable).peekable();
        positions.peek()?;
        let run = observe(self.function, self.arguments, self.library);
        positions.find_map(|at| {
            let (_, after) = run.arguments.get(at).filter(|(before, after)| before != after)?;
            if is_data(after) {
                return Some(Expected::Returns(after.clone(), Origin::Afterwards(at)));
            }
            let (before, mut after) =
                (self.read(Looked::Before(at))?, self.read(Looked::After(at))?);
            after.retain(|it| !before.contains(it));
            Some(Expected::Returns(record(after)?, Origin::Afterwards(at)))
        })
    }

    /// Where a call has no effect to be seen, that is what there is to assert.
    fn same_receiver(&self) -> Option<Expected> {
        let state = self.function.has_receiver().then(|| self.read(Looked::After(0)))??;
        Some(Expected::Returns(record(state)?, Origin::Afterwards(0)))
    }
}

/// Whether it is known, and holds no objects.
fn is_data(value: &Value) -> bool {
    match value {
        Value::Unknown | Value::Record(..) | Value::List(Shape::Tuple, _) => false,
        Value::List(_, items) => items.iter().all(is_data),
        Value::Map(entries) => entries.iter().all(|(key, it)| is_data(key) && is_data(it)),
        _ => true,
    }
}

fn record(readings: Vec<(Name, Value)>) -> Option<Value> {
    let field = |(name, value): (Name, Value)| (Field::new(name, Type::Any), value);
    let (fields, values): (Vec<_>, Vec<_>) =
        readings.into_iter().take(MAX_READINGS).map(field).unzip();
    let of = RecordType::anonymous(fields, Build::Impossible);
    (!values.is_empty()).then(|| Value::Record(Arc::new(of), Arc::new(values)))
}
