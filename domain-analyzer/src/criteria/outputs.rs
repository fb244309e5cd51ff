//! Outputs: inputs that reach each class of the result, and the edges of each class.

use itertools::Itertools;

use super::{Criterion, Function, Goal, Mark};
use crate::model::*;
use crate::program::ExitKind;
use crate::study::shown;

/// Alternatives of one returned expression beyond which the rest are left out.
const MAX_CLASSES: usize = 64;
/// A result that passes this many digits is taken to have no edge.
const MAX_DIGITS: i32 = 9;

pub static OUTPUTS: Criterion = Criterion {
    name: "outputs",
    summary: "each class of a function's result, and the least and greatest result of each",
    topic: "results",
    goals: |function| {
        let exits = function.study.flow.iter().flat_map(|it| &it.exits);
        let goals = exits.flat_map(|exit| match &exit.kind {
            ExitKind::Returns(value) => {
                let mut classes = Vec::new();
                alternatives(exit.reach.clone(), value, &mut classes);
                classes
                    .iter()
                    .flat_map(|(reach, value)| of_class(function, exit.span, reach, value))
                    .collect()
            }
            ExitKind::Raises(error) if !error.is_empty() => {
                vec![goal(
                    format!("raises {error}"),
                    exit.span,
                    Mark::Raises(error.clone()),
                    exit.reach.clone(),
                )]
            }
            _ => Vec::new(),
        });
        // One class may be reached in several ways.
        let mut merged: Vec<Goal> = Vec::new();
        for goal in goals {
            match merged.iter_mut().find(|it| it.label == goal.label) {
                Some(same) => {
                    same.hint = Some(Expr::any(same.hint.take().into_iter().chain(goal.hint)))
                }
                None => merged.push(goal),
            }
        }
        merged
    },
};

fn goal(label: String, span: Span, mark: Mark, hint: Expr) -> Goal {
    Goal { label, span, mark, hint: Some(hint) }
}

fn alternatives(reach: Expr, value: &Expr, found: &mut Vec<(Expr, Expr)>) {
    match value.operands_of(&Op::If) {
        _ if found.len() >= MAX_CLASSES => {}
        Some([test, then, otherwise]) => {
            alternatives(reach.and(test), then, found);
            alternatives(reach.and(&test.not()), otherwise, found);
        }
        _ => found.push((reach, value.clone())),
    }
}

fn of_class(function: &Function, exit: Span, reach: &Expr, value: &Expr) -> Vec<Goal> {
    let (study, result) = (function.study, Expr::input(0, "result"));
    let place = function.statement_at(exit);
    let class = |label: String, place: Option<Span>, test: Expr| {
        let hint = reach.and(&test.substitute(&result, value));
        goal(label, exit, Mark::Returns(place, test), hint)
    };
    let exactly = |it: &Value| result.compare_to(Cmp::Eq, it.clone());
    let constant = |it: &Value| class(format!("returns {}", shown(it)), None, exactly(it));
    let ty = study.whole(study.ty(value));
    let line = function.line(exit);
    let is_modelled = value.inputs().iter().all(|at| *at < study.arity());
    match (value.value(), ty.present()) {
        (Some(only), _) if !only.is_compound() => vec![constant(only)],
        (None, Type::Bool) => [true, false].iter().map(|it| constant(&Value::Bool(*it))).collect(),
        (None, Type::Enum(of)) if is_modelled => of.values().map(|it| constant(&it)).collect(),
        (None, ty) if ty.is_numeric() && is_modelled => {
            let edges = [("least", Cmp::Le), ("greatest", Cmp::Ge)].into_iter().filter_map(
                |(word, cmp)| {
                    let edge = extreme(function, reach, value, ty, cmp)?;
                    let label =
                        format!("returns {}, the {word} {value} on line {line}", shown(&edge));
                    Some(class(label, place, exactly(&edge)))
                },
            );
            let any = class(format!("returns {value} on line {line}"), place, Expr::truth(true));
            edges.chain([any]).collect()
        }
        _ => vec![class(format!("returns on line {line}"), place, Expr::truth(true))],
    }
}

/// The result that no other passes in one direction: steps on as long as an input is found.
fn extreme(function: &Function, reach: &Expr, value: &Expr, ty: &Type, cmp: Cmp) -> Option<Value> {
    let solver = &function.study.solver;
    solver.renew();
    let unit = ty.step().unwrap_or(Num::power_of_ten(-2));
    let unit = if cmp == Cmp::Ge { unit } else { -&unit };
    let beyond = |from: &Value, digits: i32| {
        let limit = ty.value_at(&(&from.as_num()? + &(&unit * &Num::power_of_ten(digits))));
        Some(reach.and(&value.compare_to(cmp, limit)))
    };
    let found =
        |goal: Expr| solver.witness(&goal).map(|it| value.eval(&it)).filter(Value::is_known);
    let mut best = found(reach.clone())?;
    if beyond(&best, MAX_DIGITS).and_then(found).is_some() {
        return None;
    }
    for digits in (0..MAX_DIGITS).rev() {
        let further = std::iter::successors(Some(best), |it| found(beyond(it, digits)?));
        best = further.take(11).last()?;
    }
    let is_edge = solver.is_impossible(&beyond(&best, 0)?);
    is_edge.then_some(best)
}

impl Function<'_> {
    /// The `return` that a span is or lies in.
    fn statement_at(&self, span: Span) -> Option<Span> {
        let statements = crate::program::structure::all_statements(self.program);
        let returns = statements.filter(|it| matches!(it.kind, StmtKind::Return(_)));
        returns.map(|it| it.span).filter(|it| it.contains(span)).collect_vec().pop()
    }
}
