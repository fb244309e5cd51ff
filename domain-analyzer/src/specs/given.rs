//! Inputs that a user gives by name, and what comes of them.

use super::feel;
use crate::model::{Expr, Op, Type, Value};

/// Names, each with its value as it was typed.
pub type Given<'a> = &'a [(String, String)];

pub struct Evaluation {
    /// For each decision. `Unknown` where it cannot be worked out.
    pub results: Vec<(String, Value)>,
    /// The inputs that were needed, and whether they were given.
    pub asked: Vec<(String, bool)>,
}

/// The value of an input, which may be given as a field of a record. Text needs no quotes.
pub fn value(given: Given, path: &str, ty: &Type) -> Option<Value> {
    let fields_after =
        |name: &str| path.strip_prefix(name).filter(|it| it.is_empty() || it.starts_with('.'));
    let (typed, fields) =
        given.iter().rev().find_map(|(name, typed)| Some((typed, fields_after(name)?)))?;
    let wants_text = fields.is_empty() && matches!(ty.present(), Type::Text | Type::Enum(_));
    let is_bare = wants_text && !typed.starts_with('"') && typed != "null";
    let whole = feel::temporal(typed).or_else(|| feel::constant(typed)).filter(|_| !is_bare);
    let field =
        |of: Value, name: &str| Op::Field(name.into()).apply(&[of]).ok().filter(Value::is_known);
    let value =
        fields.split('.').skip(1).try_fold(whole.unwrap_or(Value::text(&**typed)), field)?;
    Some(fitted(value, ty))
}

fn fitted(value: Value, ty: &Type) -> Value {
    let fitting = match (&value, ty.present()) {
        (Value::Text(text), Type::Time(_)) => feel::temporal(text),
        (Value::Text(text), Type::Enum(of)) => of.member(text),
        (Value::Int(number) | Value::Decimal(number, _), Type::Float) => {
            Some(Value::Float(number.to_f64()))
        }
        (Value::List(_, items), Type::List(_, of)) => {
            Some(Value::list(items.iter().map(|it| fitted(it.clone(), of)).collect()))
        }
        (Value::Record(given, values), Type::Record(of)) => {
            let field = |it: &crate::model::Field| {
                let value = given.field(&it.name).map_or(Value::Null, |(at, _)| values[at].clone());
                Expr::constant(fitted(value, &it.ty))
            };
            Some(
                Expr::apply(Op::MakeRecord(of.clone()), of.fields.iter().map(field).collect())
                    .eval(&[]),
            )
        }
        _ => None,
    };
    fitting.unwrap_or(value)
}
