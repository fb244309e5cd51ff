//! Changes one part of a function's arguments, at random or to what a run has asked for.

mod mending;
mod places;
mod simplifying;

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use super::outcomes::with_stand_ins;
use crate::logic::plain_value;
use crate::model::*;
use crate::program::{Observation, Part, walk};
use crate::study::Study;

pub struct Varier<'a> {
    study: &'a Study<'a>,
    function: &'a Program,
    pub rng: Rng,

    /// The way to the part that was mended last.
    last_mended: Vec<usize>,
    receiver: Option<Value>,
    /// The texts that the function names.
    texts: Vec<Value>,
    /// What the language suggests for each parameter.
    samples: Vec<Vec<Value>>,
}

impl<'a> Varier<'a> {
    pub fn new(study: &'a Study<'a>, function: &'a Program, receiver: Option<Value>) -> Self {
        let constants = walk(&function.body).filter_map(|part| match part {
            Part::Node(node) => node.value(),
            Part::Stmt(_) => None,
        });
        let is_word = |it: &&Value| {
            it.as_text().is_some_and(|it| {
                it.len() <= 20 && !it.contains(['%', '\\']) && !it.starts_with("class ")
            })
        };
        let texts = constants.filter(is_word).unique().cloned().collect();
        let samples = study.library.samples(function).unwrap_or_default();
        Self {
            study,
            function,
            rng: Rng::with_seed(0),
            last_mended: Vec::new(),
            receiver,
            texts,
            samples,
        }
    }

    /// Other arguments than those of a run.
    pub fn varied(&mut self, arguments: &[Value], run: &Observation) -> Vec<Value> {
        let mended = (self.rng.u8(..5) > 0).then(|| self.mended(arguments, run)).flatten();
        mended.unwrap_or_else(|| self.at_random(arguments, run.reach().0))
    }

    pub fn at_random(&mut self, arguments: &[Value], are_built: bool) -> Vec<Value> {
        // While a constructor fails, the other arguments make no difference.
        let objects = arguments.iter().positions(|it| !are_built && it.class().is_some());
        let at = self.rng.choice(objects.collect_vec());
        let at = at.unwrap_or_else(|| self.rng.usize(..arguments.len()));
        let mut arguments = arguments.to_vec();
        let (param, inferred) = (&self.function.params[at], &self.study.subject.inputs[at].ty);
        let is_receiver = at == 0 && self.function.has_receiver();
        let is_free = *param.ty.present() == Type::Any && !is_receiver && self.rng.bool();
        let ty = if is_free { &param.ty } else { inferred };
        arguments[at] = match &param.default {
            _ if param.passing == Passing::Rest => return arguments,
            _ if self.samples.get(at).is_some_and(|it| !it.is_empty()) && self.rng.bool() => {
                self.samples[at][self.rng.usize(..self.samples[at].len())].clone()
            }
            Some(default) if default.is_known() && self.rng.u8(..6) == 0 => default.clone(),
            _ => self
                .as_spelled(&param.ty, &param.spelled)
                .unwrap_or_else(|| self.changed(&arguments[at], ty)),
        };
        arguments
    }

    /// At times a value of one of the kinds that a declaration names, where it has no one type.
    fn as_spelled(&mut self, ty: &Type, spelled: &Option<Name>) -> Option<Value> {
        let is_open = matches!(ty.present(), Type::Any | Type::Opaque)
            && self.function.dialect.equality_by_value;
        let spelled = spelled.as_ref().filter(|_| is_open && self.rng.bool())?;
        let words = spelled.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let word = if spelled.contains("Callable") {
            "Callable"
        } else {
            self.rng.choice(words.collect_vec())?
        };
        match word {
            "Callable" => Some(Value::stub(self.of_any_kind())),
            "bytes" => Some(self.bytes()),
            "str" | "AnyStr" => Some(self.another(&Type::Text)),
            "T" | "_T" | "int" | "float" => Some(self.another(&Type::INT)),
            "Iterable" | "Sequence" | "Collection" => Some(self.another(&Type::list(Type::Any))),
            _ => None,
        }
    }

    fn bytes(&mut self) -> Value {
        Value::Bytes(
            self.another(&Type::Text).unquoted().replace(|it: char| !it.is_ascii(), "").into(),
        )
    }

    /// The value with one part changed, or another value of its type.
    fn changed(&mut self, value: &Value, ty: &Type) -> Value {
        let part = if self.rng.u8(..5) > 0 { self.with_changed_part(value, ty) } else { None };
        part.unwrap_or_else(|| self.another(ty))
    }

    fn with_changed_part(&mut self, value: &Value, ty: &Type) -> Option<Value> {
        match (value, ty.present()) {
            (Value::Record(of, fields), _) if value.internal_kind().is_none() => {
                let settable =
                    Vec::from_iter((0..fields.len()).filter(|at| of.fields[*at].is_settable()));
                let (at, mut fields) = (self.rng.choice(settable)?, fields.to_vec());
                let is_declared = of.fields[at].spelled.as_ref().is_some_and(|it| !it.is_empty());
                let is_free = of.maker.is_some() && !is_declared && self.rng.u8(..3) == 0;
                let field = &of.fields[at];
                fields[at] = match &field.source {
                    FieldSource::Argument { default: Some(it), .. }
                        if it.is_known() && self.rng.u8(..4) == 0 =>
                    {
                        it.clone()
                    }
                    _ if value.stubbed().is_some() => self.changed(&fields[at], &Type::Any),
                    _ => self.as_spelled(&field.ty, &field.spelled).unwrap_or_else(|| {
                        self.changed(&fields[at], if is_free { &Type::Any } else { &field.ty })
                    }),
                };
                Some(Value::Record(of.clone(), Arc::new(fields))).filter(|it| of.accepts(it))
            }
            (Value::Map(entries), ty)
                if self.function.dialect.equality_by_value
                    && !matches!(ty, Type::Record(of) if !of.name.is_empty()) =>
            {
                let (keys, items) = if let Type::Map(keys, items) = ty {
                    (&**keys, &**items)
                } else {
                    (&Type::Any, &Type::Any)
                };
                let (key, mut entries) = (
                    self.another(if *keys == Type::Any { &Type::Text } else { keys }),
                    entries.to_vec(),
                );
                match self.rng.choice(0..entries.len()).filter(|_| self.rng.bool()) {
                    Some(at) => entries[at].1 = self.changed(&entries[at].1, items),
                    None if !key.is_key()
                        || entries.iter().any(|it| it.0.equals(&key) != Some(false)) =>
                    {
                        return None;
                    }
                    None => entries.push((key, self.another(items))),
                }
                Some(Value::Map(Arc::new(entries)))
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
            Type::Opaque if self.rng.u8(..3) == 0 => {
                return self.of_any_kind();
            }
            Type::Bool => vec![Value::Bool(false), Value::Bool(true)],
            Type::Int(_) | Type::Number | Type::Float => {
                [0, 1, 2, 3, -1, 10].map(|it| ty.value_at(&it.into())).to_vec()
            }
            Type::Text if !self.texts.is_empty() && self.rng.u8(..3) == 0 => self.texts.clone(),
            Type::Text => ["", "a", "1", "a b", "a.b", "A", "1.2.3"].map(Value::text).to_vec(),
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
        match (self.rng.u8(..13), &self.receiver) {
            (10, _) => Value::stub(self.of_any_kind()),
            (11, _) if dialect.equality_by_value => self.bytes(),
            (12, _) if dialect.equality_by_value => Value::List(
                Shape::Tuple,
                Arc::new([(); 2].map(|()| self.another(&Type::INT)).to_vec()),
            ),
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
