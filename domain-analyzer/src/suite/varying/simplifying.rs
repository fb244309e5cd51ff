//! Takes back the random changes that an outcome does not need.

use std::sync::Arc;

use super::Varier;
use super::places::{field_names, places, replaced};
use crate::model::*;
use crate::program::Observation;
use crate::suite::Oracle;
use crate::suite::explore::try_out;

const MAX_TRIES: usize = 60;
const MAX_STEPS: usize = 10_000;

impl Varier<'_> {
    /// Arguments that are more like those at the `start`, with fewer and plainer parts.
    pub fn simplified(
        &self,
        mut arguments: Vec<Value>,
        start: &[Value],
        oracle: &Oracle,
        (run, expected): (&Observation, &Expected),
        is_fit: impl Fn(&Vec<Value>) -> bool,
    ) -> Vec<Value> {
        let is_alike = |other: &Vec<Value>| {
            let goes_as_far = |it: Observation| it.has_ended() && it.steps >= run.steps * 9 / 10;
            is_fit(other)
                && goes_as_far(try_out(self.study, self.function, other, &mut 0))
                && oracle.for_arguments(&mut other.clone()) == *expected
        };
        let max_tries = MAX_TRIES.min(MAX_STEPS / (run.steps + 1));
        let (mut at, mut tries) = (0, 0);
        while let Some(place) =
            places(self.function, &arguments).get(at).filter(|_| tries < max_tries)
        {
            let first = if let [param] = place.way[..] { start.get(param) } else { None };
            let is_open = place.ty == Type::Any && (at > 0 || !self.function.has_receiver());
            let plain = [Value::int(1), Value::text("a")].into_iter().filter(|_| is_open);
            let others = first.cloned().into_iter().chain(plain).take_while(|it| it != place.value);
            let simpler = others
                .chain(smaller(place.value, &place.ty))
                .map(|it| replaced(&arguments, &place.way, it))
                .inspect(|_| tries += 1)
                .find(&is_alike);
            match simpler {
                Some(simpler) => arguments = simpler,
                None => at += 1,
            }
        }
        arguments
    }
}

/// A stand-in or a map without one of its parts, in each way.
fn smaller(value: &Value, declared: &Type) -> Vec<Value> {
    fn without<T: Clone>(parts: &[T], at: usize) -> Vec<T> {
        [&parts[..at], &parts[at + 1..]].concat()
    }
    match value {
        _ if !matches!(declared.present(), Type::Any | Type::Map(..)) => Vec::new(),
        Value::Map(entries) => {
            (0..entries.len()).map(|at| Value::Map(without(entries, at).into())).collect()
        }
        Value::Record(of, parts) if field_names(value).is_some() => {
            let of = |at| RecordType { fields: without(&of.fields, at), ..RecordType::clone(of) };
            (0..parts.len())
                .map(|at| Value::Record(Arc::new(of(at)), without(parts, at).into()))
                .collect()
        }
        _ => Vec::new(),
    }
}
