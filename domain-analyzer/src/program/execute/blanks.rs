//! Constants that are known only in part, such as a list of another package's names.
//!
//! All unknown parts look alike, and would pass for one value. So each becomes an opaque input.

use super::Executor;
use super::state::State;
use crate::model::{Expr, Op, Span, Value};

/// A larger constant becomes one opaque input.
const MAX_PARTS: usize = 64;

impl Executor<'_> {
    /// Applies an operation. Unknown parts matter only if it does not come to a constant.
    pub(super) fn apply(&mut self, span: Span, op: &Op, args: Vec<Expr>, state: &State) -> Expr {
        let value = Expr::apply(op.clone(), args);
        match value.operation() {
            Some((op, args)) if !only_holds(op) && args.iter().any(has_blanks) => {
                // The keys of a table of handlers are all that most tests ask about.
                let asks_for_key = matches!((op, args[0].value()), (Op::Contains, Some(Value::Map(it)))
                    if it.iter().all(|(key, _)| key.is_known()));
                let (kept, others) = args.split_at(asks_for_key.into());
                let filled = others.iter().map(|it| self.filled(span, it, state));
                Expr::apply(op.clone(), kept.iter().cloned().chain(filled).collect())
            }
            _ => value,
        }
    }

    fn filled(&mut self, span: Span, expr: &Expr, state: &State) -> Expr {
        let constants = |values: &[Value]| values.iter().cloned().map(Expr::constant).collect();
        let (op, parts): (Op, Vec<Expr>) = match (expr.value(), expr.operation()) {
            _ if !has_blanks(expr) => return expr.clone(),
            (_, Some((op, parts))) => (op.clone(), parts.to_vec()),
            (Some(Value::List(shape, items)), _) if items.len() <= MAX_PARTS => {
                (Op::MakeList(*shape), constants(items))
            }
            _ => return self.opaque(span, self.ty(expr), None, state),
        };
        Expr::apply(op, parts.iter().map(|it| self.filled(span, it, state)).collect())
    }
}

fn only_holds(op: &Op) -> bool {
    op.is_constructor() || *op == Op::If
}

pub(super) fn has_blanks(expr: &Expr) -> bool {
    match expr.operation() {
        Some((op, parts)) => only_holds(op) && parts.iter().any(has_blanks),
        None => expr.value().is_some_and(|it| !it.is_known()),
    }
}
