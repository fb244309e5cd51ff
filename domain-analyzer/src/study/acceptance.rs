//! Judges a result by the acceptance tests of a spec.

use std::sync::Arc;

use super::{Study, same_result};
use crate::model::*;

impl Study<'_> {
    /// The first acceptance test that a result surely fails. They speak of valid inputs only.
    pub fn rejection(&self, inputs: &[Value], result: &Value) -> Option<&Acceptance> {
        let values = [inputs, &[as_in_a_spec(result)]].concat();
        let fails = |it: &&Acceptance| tolerant(&it.test, &values).holds(&values) == Some(false);
        self.subject.acceptance.iter().find(fails).filter(|_| self.is_valid(inputs))
    }

    pub fn is_valid(&self, inputs: &[Value]) -> bool {
        self.solver.admits(inputs)
            && self.validity().iter().all(|it| it.holds(inputs) == Some(true))
    }
}

/// The test, with floats that differ only by rounding as equal.
fn tolerant(test: &Expr, values: &[Value]) -> Expr {
    test.rewrite(&mut |part| {
        let (left, cmp, right) = part.as_comparison()?;
        let (a, b) = (left.eval(values), right.eval(values));
        let is_near = [&a, &b].iter().any(|it| matches!(it, Value::Float(_)))
            && same_result(&a, &b) == Some(true);
        is_near.then(|| {
            Expr::truth(
                matches!(cmp, Cmp::Eq | Cmp::Le | Cmp::Ge)
                    || part.holds(values) == Some(true) && cmp != Cmp::Ne,
            )
        })
    })
}

fn as_in_a_spec(value: &Value) -> Value {
    match value {
        Value::Undefined => Value::Null,
        Value::Char(_) => Value::text(value.unquoted()),
        Value::Member(of, _) if !of.transparent => Value::text(value.unquoted()),
        Value::List(_, items) => Value::list(items.iter().map(as_in_a_spec).collect()),
        Value::Map(entries) if entries.iter().all(|it| it.0.as_text().is_some()) => {
            let fields = entries.iter().map(|(key, it)| Field::new(key.unquoted(), it.ty()));
            let of = RecordType::anonymous(fields.collect(), Build::Literal);
            Value::Record(
                of.into(),
                Arc::new(entries.iter().map(|it| as_in_a_spec(&it.1)).collect()),
            )
        }
        _ => value.clone(),
    }
}
