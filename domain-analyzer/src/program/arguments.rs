//! Fills in the parts of arguments that only a function which is lowered for runs can build.

use std::sync::Arc;

use crate::logic::plain_value;
use crate::model::*;

/// With a plain value for each part that the solver has left open.
pub fn completed(function: &Program, arguments: &[Value]) -> Vec<Value> {
    let argument = |(param, value): (&Param, &Value)| match param.passing {
        Passing::Rest => param.when_left_out(),
        _ if !value.is_known() && param.default.is_some() => param.when_left_out(),
        _ => complete(value, &param.ty, function.dialect),
    };
    std::iter::zip(&function.params, arguments).map(argument).collect()
}

/// A plain value that a test can write, if the type has one.
pub fn sample(ty: &Type, dialect: &Dialect) -> Value {
    let found = match (ty.present(), plain_value(ty)) {
        (Type::Enum(of), _) => of.values().find(Value::is_known),
        (Type::List(shape, item), _) => {
            let items = Some(sample(item, dialect)).filter(Value::is_known);
            Some(Value::List(*shape, Arc::new(items.into_iter().collect())))
        }
        (_, Value::Unknown) => None,
        (_, plain) => Some(complete(&plain, ty, dialect)).filter(Value::is_known),
    };
    let may_be_null = dialect.has_null || matches!(ty, Type::Optional(..));
    found.unwrap_or(if may_be_null { Value::Null } else { Value::Unknown })
}

fn complete(value: &Value, ty: &Type, dialect: &Dialect) -> Value {
    match (value, ty.present()) {
        (Value::Unknown, _) => sample(ty, dialect),
        (Value::Member(given, at), Type::Enum(of)) if value.data().is_none() => {
            of.member(&given.members[*at].0).unwrap_or(value.clone())
        }
        (Value::List(shape, items), Type::List(_, item)) => Value::List(
            *shape,
            Arc::new(items.iter().map(|it| complete(it, item, dialect)).collect()),
        ),
        (Value::Map(entries), Type::Map(_, item)) => {
            let entry = |(key, it): &(Value, Value)| (key.clone(), complete(it, item, dialect));
            Value::Map(Arc::new(entries.iter().map(entry).collect()))
        }
        (Value::Record(given, values), Type::Record(of)) if given.build == of.build => {
            let part = |field: &Field| {
                let set = given.field(&field.name).filter(|(_, it)| it.is_settable());
                match (&field.source, set.map(|(at, _)| &values[at])) {
                    (FieldSource::Initial(initial), _) => initial.clone(),
                    (_, Some(set)) if set.is_known() => complete(set, &field.ty, dialect),
                    (FieldSource::Argument { default: Some(default), .. }, _) => default.clone(),
                    // A list of what cannot be built is left empty.
                    (_, set) => Some(complete(set.unwrap_or(&Value::Unknown), &field.ty, dialect))
                        .filter(Value::is_known)
                        .or_else(|| {
                            matches!(field.ty, Type::List(..)).then(|| Value::list(Vec::new()))
                        })
                        .unwrap_or(Value::Unknown),
                }
            };
            Value::Record(of.clone(), Arc::new(of.fields.iter().map(part).collect()))
        }
        _ => value.clone(),
    }
}
