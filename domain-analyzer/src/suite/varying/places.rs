//! The parts of a function's arguments, and the ways to them.

use std::sync::Arc;

use crate::model::*;

/// A value among the arguments, or inside one.
pub struct Place<'a> {
    pub way: Vec<usize>,
    pub value: &'a Value,
    /// As it is declared.
    pub ty: Type,
}

/// The outer ones come first.
pub fn places<'v>(function: &Program, arguments: &'v [Value]) -> Vec<Place<'v>> {
    let given = std::iter::zip(&function.params, arguments).enumerate();
    let mut places: Vec<Place> = given
        .filter(|(_, (param, _))| param.passing != Passing::Rest)
        .map(|(at, (param, value))| Place { way: vec![at], value, ty: param.ty.clone() })
        .collect();
    let mut next = 0;
    while let Some(whole) = places.get(next) {
        let parts = whole.parts();
        places.extend(parts);
        next += 1;
    }
    places
}

impl<'a> Place<'a> {
    fn parts(&self) -> Vec<Self> {
        let part = |at: usize, value: &'a Value, ty: &Type| Self {
            way: [&self.way[..], &[at]].concat(),
            value,
            ty: ty.clone(),
        };
        let item = match self.ty.present() {
            Type::List(_, item) | Type::Map(_, item) => item,
            _ => &Type::Any,
        };
        match self.value {
            Value::List(Shape::List | Shape::Tuple, items) => {
                items.iter().enumerate().map(|(at, it)| part(at, it, item)).collect()
            }
            Value::Map(entries) => {
                entries.iter().enumerate().map(|(at, it)| part(at, &it.1, item)).collect()
            }
            Value::Record(of, values) => {
                let fields = of.fields.iter().enumerate().filter(|(_, it)| it.is_settable());
                let is_declared =
                    |it: &Field| it.spelled.is_some() || of.maker.is_none() && of.home.is_some();
                let ty = |it: &'a Field| if is_declared(it) { &it.ty } else { &Type::Any };
                fields.map(|(at, it)| part(at, &values[at], ty(it))).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Those of a stand-in.
pub fn field_names(value: &Value) -> Option<Vec<&Name>> {
    let Value::Record(of, _) = value else { return None };
    of.name.is_empty().then(|| of.fields.iter().map(|it| &it.name).collect())
}

pub fn replaced(values: &[Value], way: &[usize], new: Value) -> Vec<Value> {
    let (Some((at, rest)), mut values) = (way.split_first(), values.to_vec()) else {
        return values.to_vec();
    };
    values[*at] = match &values[*at] {
        _ if rest.is_empty() => new,
        Value::Record(of, parts) => Value::Record(of.clone(), replaced(parts, rest, new).into()),
        Value::List(shape, parts) => Value::List(*shape, replaced(parts, rest, new).into()),
        Value::Map(entries) => {
            let (keys, parts): (Vec<_>, Vec<_>) = entries.iter().cloned().unzip();
            Value::Map(Arc::new(keys.into_iter().zip(replaced(&parts, rest, new)).collect()))
        }
        other => other.clone(),
    };
    values
}
