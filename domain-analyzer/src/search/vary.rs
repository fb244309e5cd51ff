//! Makes new arguments, from nothing or from others.

use std::mem::{Discriminant, discriminant};
use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;

use super::numbers::number;
use super::pool::Pool;
use crate::logic::plain_value;
use crate::model::*;
use crate::study::Study;

const MAX_LIST: usize = 40;
const MAX_DEPTH: usize = 4;

pub struct Variation<'a> {
    pub(super) inputs: &'a [Input],
    pub(super) random: Rng,
    pub(super) pool: Pool,
    /// The arguments that a test passes.
    pub(super) free: Vec<usize>,
    /// For a parameter without a declared type, the kinds of value that it is known to take.
    pub(super) kinds: Vec<Option<Vec<Kind>>>,
    pub(super) defaults: Vec<Option<Value>>,
}

/// The kind of a value, and of its first item.
pub(super) type Kind = (Discriminant<Value>, Option<Discriminant<Value>>);

pub(super) fn kind(value: &Value) -> Kind {
    let first = if let Value::List(_, items) = value { items.first() } else { None };
    let numbers_alike = |it: &Value| {
        discriminant(if let Value::Float(_) = it { &Value::Int(Num::ZERO) } else { it })
    };
    (numbers_alike(value), first.map(numbers_alike))
}

impl<'a> Variation<'a> {
    pub fn new(study: &'a Study, seed: u64) -> Self {
        let (inputs, params) =
            (&study.subject.inputs[..study.arity()], study.program().map(|it| &it.params));
        let param = |at: usize| params.map(|it| &it[at]);
        let is_receiver =
            |at: usize| at == 0 && study.program().is_some_and(|it| it.has_receiver());
        let is_passed = |at: &usize| param(*at).is_none_or(|it| it.passing != Passing::Rest);
        let is_untyped =
            |at: usize| param(at).is_some_and(|it| it.ty == Type::Any) && !is_receiver(at);
        let mut pool = study.program().map(|it| Pool::of(it, study.library)).unwrap_or_default();
        if params.is_none() {
            pool.add_limits(&study.subject);
        }
        Self {
            inputs,
            random: Rng::with_seed(seed),
            pool,
            free: (0..inputs.len()).filter(is_passed).collect(),
            kinds: (0..inputs.len()).map(|at| is_untyped(at).then(Vec::new)).collect(),
            defaults: inputs.iter().map(|it| it.default.clone()).collect(),
        }
    }

    /// Whether an argument is of a kind that its parameter is not known to take.
    pub(super) fn is_strange(&self, at: usize, value: &Value) -> bool {
        self.kinds[at].as_ref().is_some_and(|known| {
            !fits(value, &self.inputs[at].ty)
                && !known.contains(&kind(value))
                && self.defaults[at].as_ref() != Some(value)
        })
    }

    /// Whether arguments may be kept. Those of strange kinds must be `welcome`, and then stay so.
    pub(super) fn admit_kinds(&mut self, arguments: &[Value], is_welcome: bool) -> bool {
        let strange =
            (0..arguments.len()).filter(|at| self.is_strange(*at, &arguments[*at])).collect_vec();
        for at in strange.iter().filter(|_| is_welcome) {
            self.kinds[*at].iter_mut().for_each(|it| it.push(kind(&arguments[*at])));
        }
        is_welcome || strange.is_empty()
    }

    pub fn fresh_arguments(&mut self) -> Vec<Value> {
        let count = self.inputs.len();
        let argument = |at: usize| match &self.defaults[at] {
            Some(default) if !self.free.contains(&at) => default.clone(),
            _ if !self.free.contains(&at) => plain_value(&self.inputs[at].ty),
            _ => self.fresh(&self.inputs[at].ty, 0),
        };
        (0..count).map(argument).collect()
    }

    /// Changes an argument or a few. The `gap` is how far some comparison is from its limit.
    pub fn child(&mut self, mut arguments: Vec<Value>, mate: &[Value], gap: f64) -> Vec<Value> {
        if self.one_in(25) {
            return self.fresh_arguments();
        }
        while let Some(&at) = self.random.choice(&self.free) {
            let ty = &self.inputs[at].ty;
            let twin = self.random.choice(&self.free).map(|it| &arguments[*it]);
            arguments[at] = match self.random.usize(..24) {
                0 if self.kinds[at].is_some() => self.fresh(&Type::Any, 0),
                1 if at < mate.len() => mate[at].clone(),
                2 | 3 if twin.is_some_and(|it| fits(it, ty) && *it != arguments[at]) => {
                    twin.cloned().unwrap_or(Value::Unknown)
                }
                4 | 5 if self.relate(&mut arguments, at) => break,
                _ => self.near(&arguments[at], ty, gap, 0),
            };
            if !self.one_in(3) {
                break;
            }
        }
        arguments
    }

    pub(super) fn one_in(&mut self, times: usize) -> bool {
        self.random.usize(..times) == 0
    }

    fn fresh(&mut self, ty: &Type, depth: usize) -> Value {
        match ty {
            _ if depth > MAX_DEPTH => plain_value(ty),
            Type::Any => {
                let pair = Type::List(Shape::Tuple, Arc::new(Type::Number));
                let lists = [Type::Number, Type::Text, pair.clone()].map(Type::list);
                let plain =
                    [Type::Number, Type::Text, Type::Number, Type::Text, Type::Float, Type::Bool];
                let rare = [
                    pair,
                    Type::Any.optional(),
                    crate::model::Kind::Map.ty(),
                    Type::Time(TimeKind::Date),
                ];
                let all = plain
                    .into_iter()
                    .chain(lists)
                    .chain(rare)
                    .take(if depth > 0 { 4 } else { usize::MAX })
                    .collect_vec();
                let ty = all[self.random.usize(..all.len())].clone();
                self.fresh(&ty, depth)
            }
            Type::Optional(inner, absent) if **inner == Type::Opaque || self.one_in(5) => {
                if *absent == Absent::Undefined { Value::Undefined } else { Value::Null }
            }
            Type::Optional(inner, _) => self.fresh(inner, depth),
            Type::Opaque => Value::Unknown,
            Type::Bool => Value::Bool(self.random.bool()),
            Type::Text => Value::text(self.fresh_text()),
            Type::Char => Value::Char(self.character()),
            Type::Enum(of) if !of.members.is_empty() => {
                Value::Member(of.clone(), self.random.usize(..of.members.len()))
            }
            Type::List(shape, of) => {
                let length = if *shape == Shape::Tuple && self.random.bool() {
                    2
                } else {
                    self.length(6).min(MAX_LIST >> depth)
                };
                let first = self.fresh(of, depth + 1);
                let of = if **of == Type::Any { first.ty() } else { Type::clone(of) };
                list(*shape, (0..length).map(|_| self.fresh(&of, depth + 1)).collect())
            }
            Type::Map(keys, values) => {
                let keys = if **keys == Type::Any { &Type::Text } else { keys };
                let entries = (0..self.random.usize(..4))
                    .map(|_| (self.fresh(keys, depth + 1), self.fresh(values, depth + 1)));
                Value::Map(Arc::new(entries.unique_by(|it| it.0.clone()).collect()))
            }
            Type::Record(of) => (0..of.fields.len().min(6))
                .fold(plain_value(ty), |it, _| self.near(&it, ty, 0.0, depth)),
            Type::Time(kind) => {
                let stated =
                    self.pool.others.iter().filter(|it| it.ty() == *ty).cloned().collect_vec();
                let days = Num::from(
                    self.random.i64(-400..400)
                        * if *kind == TimeKind::Date { TimeKind::DAY } else { 60 },
                );
                let near = plain_value(ty).as_num().and_then(|it| number(ty, &(&it + &days)));
                self.random
                    .choice(stated)
                    .filter(|_| self.random.bool())
                    .or(near)
                    .unwrap_or_else(|| plain_value(ty))
            }
            _ => {
                let mut fresh = self.fresh_number();
                if *ty == Type::Float && self.one_in(3) {
                    fresh =
                        &fresh / &Num::from(*self.random.choice(&[2, 4, 10, 100]).unwrap_or(&2));
                }
                number(ty, &fresh).unwrap_or_else(|| plain_value(ty))
            }
        }
    }

    fn near(&mut self, value: &Value, ty: &Type, gap: f64, depth: usize) -> Value {
        let own;
        let ty = if *ty.present() == Type::Any
            || !fits(value, ty) && value.is_known() && !value.is_absent()
        {
            own = if let Value::Int(_) = value { Type::Number } else { value.ty() };
            &own
        } else {
            ty
        };
        let changed = match (value, ty.present()) {
            (Value::Record(of, fields), _) => {
                let settable = of.fields.iter().positions(Field::is_settable).collect_vec();
                let Some(at) = self.random.choice(settable) else { return value.clone() };
                // The type of the input may know more of a field than that of the value.
                let refined = if let Type::Record(it) = ty.present() {
                    it.field(&of.fields[at].name)
                } else {
                    None
                };
                let mut fields = Vec::clone(fields);
                fields[at] = self.near(
                    &fields[at],
                    &refined.map_or(&of.fields[at], |it| it.1).ty,
                    gap,
                    depth + 1,
                );
                Some(Value::Record(of.clone(), Arc::new(fields)))
            }
            (Value::Map(entries), Type::Record(of)) => {
                let mut entries = Vec::clone(entries);
                let Some(field) = self.random.choice(&of.fields) else { return value.clone() };
                match entries.iter_mut().find(|it| it.0.as_text() == Some(&field.name)) {
                    Some(entry) => entry.1 = self.near(&entry.1, &field.ty, gap, depth + 1),
                    None => entries
                        .push((Value::Text(field.name.clone()), self.fresh(&field.ty, depth + 1))),
                }
                Some(Value::Map(Arc::new(entries)))
            }
            (_, Type::Record(_)) => Some(plain_value(ty.present())),
            _ if self.one_in(5) => None,
            (Value::Bool(truth), _) => Some(Value::Bool(!truth)),
            (Value::Text(text), _) => Some(Value::text(self.text_near(text, gap))),
            (Value::List(shape, items), Type::List(_, of)) => {
                Some(list(*shape, self.items_near(items, of, gap, depth + 1)))
            }
            (Value::Map(entries), Type::Map(_, of)) if !entries.is_empty() => {
                let (mut entries, at) = (Vec::clone(entries), self.random.usize(..entries.len()));
                entries[at].1 = self.near(&entries[at].1, of, gap, depth + 1);
                Some(Value::Map(Arc::new(entries)))
            }
            (_, ty) if ty.is_numeric() => value.as_num().and_then(|old| {
                let is_fine = (*ty == Type::Float || !old.is_whole()) && self.random.bool()
                    || *ty == Type::Number && self.one_in(20);
                let fine = is_fine.then(|| Num::power_of_ten(-self.random.i32(1..=3)));
                let new = self.number_near(&old, &ty.step().or(fine).unwrap_or(Num::ONE), gap);
                number(
                    if is_fine && *ty == Type::Number && !new.is_whole() {
                        &Type::Float
                    } else {
                        ty
                    },
                    &new,
                )
            }),
            _ => None,
        };
        changed.unwrap_or_else(|| self.fresh(ty, depth))
    }

    fn items_near(&mut self, items: &[Value], of: &Type, gap: f64, depth: usize) -> Vec<Value> {
        let mut items = items.to_vec();
        if items.is_empty() {
            return vec![self.fresh(of, depth)];
        }
        let (at, other) = (self.random.usize(..items.len()), self.random.usize(..items.len()));
        let changed = self.near(&items[at], of, gap, depth);
        match self.random.usize(..12) {
            0 => drop(items.remove(at)),
            1 => items.insert(other, items[at].clone()),
            2 | 3 => items.insert(self.random.usize(..=items.len()), changed),
            4 => items.swap(at, other),
            5 => items[other] = items[at].clone(),
            6 => items.resize(self.length(6), changed),
            7 if items.iter().all(|it| it.as_num().is_some()) => items.sort_by_key(Value::as_num),
            _ => items[at] = changed,
        }
        items.truncate((MAX_LIST * 8) >> (2 * depth).min(6));
        items
    }
}

pub(super) fn list(shape: Shape, items: Vec<Value>) -> Value {
    let items = if shape == Shape::Set { items.into_iter().unique().collect() } else { items };
    Value::List(shape, Arc::new(items))
}

/// Whether a value is of a type, by its outer kind and that of its items.
pub(super) fn fits(value: &Value, ty: &Type) -> bool {
    match (value, ty.present()) {
        (_, Type::Any) => true,
        (Value::Null | Value::Undefined, _) => matches!(ty, Type::Optional(..)),
        (Value::List(shape, items), Type::List(wanted, of)) => {
            shape == wanted && items.iter().all(|it| fits(it, of))
        }
        (Value::Int(whole), Type::Int(width)) => width.is_none_or(|it| it.holds(whole)),
        (Value::Int(_) | Value::Float(_), Type::Number) => true,
        (Value::Record(of, _), Type::Record(wanted)) => of.name == wanted.name,
        (Value::Map(_), Type::Record(wanted)) => wanted.build == Build::Dictionary,
        (Value::Map(entries), Type::Map(keys, of)) => {
            entries.iter().all(|(k, v)| fits(k, keys) && fits(v, of))
        }
        (Value::Unknown, Type::Opaque | Type::Record(_)) => true,
        (_, ty) => value.ty() == *ty,
    }
}
