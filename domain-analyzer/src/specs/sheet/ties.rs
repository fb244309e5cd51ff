//! Conditions such as "age < 18" and "age >= 65" cannot be true and false in every combination.

use itertools::Itertools;

use super::cells::{self, Typed};
use super::values::Habits;
use crate::logic::{Intervals, ValueSet};
use crate::model::{Cmp, Constraint, Expr, Input, Type, Value};
use crate::specs::unary::Alternative;

/// A Boolean input whose name is a test of some quantity.
struct Condition {
    input: usize,
    numbers: Intervals,
    ty: Type,
}

/// One for each quantity that several conditions test.
pub fn ties(inputs: &[Input], habits: Habits) -> Vec<Constraint> {
    let truths = inputs.iter().enumerate().filter(|it| it.1.ty == Type::Bool);
    let by_quantity =
        truths.filter_map(|(at, it)| condition(at, &it.name, habits)).into_group_map();
    let groups = by_quantity.into_values().filter(|it| it.len() > 1);
    groups.sorted_by_key(|it| it[0].input).map(|it| tie(&it, inputs)).collect()
}

/// After the name and the unit of its quantity.
fn condition(input: usize, name: &str, habits: Habits) -> Option<((String, String), Condition)> {
    let name = name.trim_end_matches('?');
    let (quantity, test) =
        name.split_at(name.find(|it: char| it.is_ascii_digit() || "<>=≤≥".contains(it))?);
    let Typed::Test(test) = cells::read(test.trim(), habits) else { return None };
    let bounds = match &test.alternatives[..] {
        [Alternative::Bound(only)] => vec![only],
        [Alternative::Range(low, high)] => vec![low, high],
        _ => return None,
    };
    let term = Expr::item(0);
    let within = Expr::all(bounds.iter().map(|it| term.compare_to(it.0, it.1.clone())));
    let numbers = ValueSet::as_written(&within, &term)?.numbers;
    let ty = test.values().map(Value::ty).reduce(|a, b| a.join(&b))?;
    Some(((quantity.trim().to_lowercase(), test.unit), Condition { input, numbers, ty }))
}

/// The combinations of truths that some value of the quantity gives.
fn tie(group: &[Condition], inputs: &[Input]) -> Constraint {
    let step =
        group.iter().map(|it| it.ty.clone()).reduce(|a, b| a.join(&b)).and_then(|it| it.step());
    let mut ways = vec![(Expr::truth(true), Intervals::all())];
    for Condition { input, numbers, .. } in group {
        let term = Expr::input(*input, inputs[*input].name.clone());
        let is = |truth| term.compare_to(Cmp::Eq, Value::Bool(truth));
        let split = ways.iter().flat_map(|(way, values)| {
            [
                (way.and(&is(true)), values.intersect(numbers)),
                (way.and(&is(false)), values.minus(numbers)),
            ]
        });
        ways = split.filter(|it| !it.1.on_grid(step.as_ref()).is_empty()).collect();
    }
    Constraint {
        test: Expr::any(ways.into_iter().map(|it| it.0)),
        span: inputs[group[0].input].span,
    }
}
