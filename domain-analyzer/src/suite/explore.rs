//! Looks for arguments whose outcome is known, where the solver's all lead into unknown code.
//!
//! It changes one part of the arguments at a time, and keeps the change if the run gets further.

use std::sync::Arc;

use fastrand::Rng;

use super::Oracle;
use super::outcomes::with_stand_ins;
use crate::logic::plain_value;
use crate::model::*;
use crate::program::{Ending, observe};
use crate::study::Study;

const MAX_TRIES: usize = 240;
/// After so many it starts from other arguments.
const TRIES_A_START: usize = 40;
const MAX_STEPS: usize = 150_000;
const MAX_FOUND: usize = 2;

/// Arguments for a few cases that each have another expected value.
pub fn explore(study: &Study, oracle: &Oracle, starts: &[Vec<Value>]) -> Vec<Vec<Value>> {
    let Some(function) = study.program().filter(|it| !it.wrapped || it.is_generator) else {
        return Vec::new();
    };
    let is_open = function.dialect.has_open_objects();
    let plain = study.subject.inputs[..study.arity()]
        .iter()
        .map(|it| it.default.clone().unwrap_or_else(|| plain_value(&it.ty)));
    let starts = [&[plain.collect()], starts].concat();
    if !is_open || starts[0].is_empty() || function.has_receiver() && starts[0][0] == Value::Unknown
    {
        return Vec::new();
    }
    let mut explorer =
        Explorer { study, function, rng: Rng::with_seed(0), missing_field: None, receiver: None };
    explorer.receiver = function.has_receiver().then(|| with_stand_ins(&starts[0][0]));
    let (mut found, mut steps): (Vec<(Vec<Value>, Expected)>, _) = (Vec::new(), 0);
    let (mut best, mut furthest) = (Vec::new(), 0);
    for attempt in 0..MAX_TRIES {
        let mut arguments: Vec<Value> = match attempt % TRIES_A_START {
            0 => {
                starts[attempt / TRIES_A_START % starts.len()].iter().map(with_stand_ins).collect()
            }
            _ => explorer.varied(&best),
        };
        if attempt % TRIES_A_START == 0 {
            (best, furthest) = (arguments.clone(), 0);
        }
        if !study.solver.admits(&study.solver.as_in_a_test(&arguments)) {
            continue;
        }
        let run = observe(function, &arguments, study.library);
        steps += run.steps;
        if run.steps >= furthest || explorer.rng.u8(..8) == 0 {
            (best, furthest, explorer.missing_field) =
                (arguments.clone(), run.steps, run.missing_field);
        }
        if !matches!(run.ending, Ending::Stuck(_) | Ending::Faults(_)) {
            let expected = oracle.for_arguments(&mut arguments);
            if is_sensible(&expected) && found.iter().all(|(_, it)| *it != expected) {
                found.push((arguments, expected));
            }
        }
        if found.len() == MAX_FOUND
            || steps > MAX_STEPS
            || !found.is_empty() && attempt > 2 * TRIES_A_START
        {
            break;
        }
    }
    found.into_iter().map(|(arguments, _)| arguments).collect()
}

/// What comes of a value of the wrong kind is not worth recording.
fn is_sensible(expected: &Expected) -> bool {
    match expected {
        Expected::Returns(value, _) => !value.to_string().contains("NaN"),
        other => matches!(other, Expected::Raises(..)),
    }
}

struct Explorer<'a> {
    study: &'a Study<'a>,
    function: &'a Program,
    rng: Rng,
    missing_field: Option<Name>,
    receiver: Option<Value>,
}

impl Explorer<'_> {
    fn varied(&mut self, arguments: &[Value]) -> Vec<Value> {
        let (mut arguments, at) = (arguments.to_vec(), self.rng.usize(..arguments.len()));
        let (param, inferred) = (&self.function.params[at], &self.study.subject.inputs[at].ty);
        let is_free = *param.ty.present() == Type::Any && self.rng.bool();
        let ty = if is_free { &param.ty } else { inferred };
        arguments[at] = match &param.default {
            _ if param.passing == Passing::Rest => return arguments,
            Some(default) if default.is_known() && self.rng.u8(..6) == 0 => default.clone(),
            _ => self.changed(&arguments[at], ty),
        };
        arguments
    }

    /// The value with one part changed, or another value of its type.
    fn changed(&mut self, value: &Value, ty: &Type) -> Value {
        let part = if self.rng.u8(..5) > 0 { self.with_changed_part(value, ty) } else { None };
        part.unwrap_or_else(|| self.another(ty))
    }

    fn with_changed_part(&mut self, value: &Value, ty: &Type) -> Option<Value> {
        match (value, ty.present()) {
            (Value::Record(of, fields), _) => {
                let is_new = |name: &Name| of.name.is_empty() && of.field(name).is_none();
                if let Some(name) =
                    self.missing_field.clone().filter(|it| is_new(it) && self.rng.u8(..3) > 0)
                {
                    return value.with_field(&name, self.another(&Type::Any));
                }
                let settable =
                    Vec::from_iter((0..fields.len()).filter(|at| of.fields[*at].is_settable()));
                let (at, mut fields) = (self.rng.choice(settable)?, fields.to_vec());
                let is_declared = of.fields[at].spelled.as_ref().is_some_and(|it| !it.is_empty());
                let is_free = of.maker.is_some() && !is_declared && self.rng.u8(..3) == 0;
                fields[at] =
                    self.changed(&fields[at], if is_free { &Type::Any } else { &of.fields[at].ty });
                Some(Value::Record(of.clone(), Arc::new(fields))).filter(|it| of.accepts(it))
            }
            (Value::List(shape, items), ty) if *shape != Shape::Set && self.rng.bool() => {
                let item = if let Type::List(_, item) = ty { &**item } else { &Type::Any };
                let (at, mut items) = (self.rng.choice(0..items.len())?, items.to_vec());
                items[at] = self.changed(&items[at], item);
                Some(Value::List(*shape, Arc::new(items)))
            }
            _ => None,
        }
    }

    fn another(&mut self, ty: &Type) -> Value {
        let choices = match ty {
            Type::Optional(inner, _) if self.rng.bool() => return self.another(inner),
            Type::Optional(_, Absent::Undefined) => vec![Value::Undefined],
            Type::Optional(..) => vec![Value::Null],
            Type::Any => return self.of_any_kind(),
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Type::Int(_) | Type::Number | Type::Float => {
                [0, 1, 2, 3, -1, 10].map(|it| ty.value_at(&it.into())).to_vec()
            }
            Type::Text => ["", "a", "1", "a b", "a.b", "A"].map(Value::text).to_vec(),
            Type::Enum(of) => of.values().collect(),
            Type::List(shape, item) if *shape != Shape::Set => {
                let items = (0..self.rng.usize(..4)).map(|_| self.another(item));
                vec![Value::List(*shape, Arc::new(items.collect()))]
            }
            _ => Vec::new(),
        };
        self.rng.choice(choices).unwrap_or_else(|| with_stand_ins(&plain_value(ty)))
    }

    fn of_any_kind(&mut self) -> Value {
        let dialect = self.function.dialect;
        match (self.rng.u8(..10), &self.receiver) {
            (0, _) => dialect.nothing.0.clone(),
            (1 | 2, _) => self.another(&Type::Text),
            (3, _) => self.another(&Type::INT),
            (4, _) => self.another(&Type::Bool),
            (5, _) => Value::list(Vec::new()),
            (6, _) if dialect.equality_by_value => Value::Map(Arc::default()),
            (7, Some(receiver)) => receiver.clone(),
            (9, _) if dialect.equality_by_value && self.rng.u8(..4) == 0 => {
                let kind = if self.rng.bool() { TimeKind::Date } else { TimeKind::Duration };
                self.another(&Type::Time(kind))
            }
            (8, _) => Value::list(vec![self.of_any_kind()]),
            _ => Value::empty_record(),
        }
    }
}
