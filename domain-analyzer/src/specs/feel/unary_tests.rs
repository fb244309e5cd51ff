//! What a cell says of its column: `< 10`, `[1..5)`, `"a", "b"`, `not(...)`, `-`.

use super::{Parser, compare};
use crate::model::{Cmp, Expr, Op, Type, Value};

impl Parser<'_> {
    pub(super) fn cell(&mut self, term: &Expr) -> Option<Expr> {
        if matches!(self.rest.trim_end(), "" | "-") {
            self.rest = "";
            return Some(Expr::truth(true));
        }
        let start = self.rest;
        if self.eat("not") && self.eat("(") {
            let listed = Expr::any(self.listed(")", |it| it.unary_test(term))?);
            // An order does not hold of null, and neither does its negation.
            let present = term.compare_to(Cmp::Ne, Value::Null);
            let is_guarded = term.value().is_none() && listed.parts().any(|it| *it == present);
            let is_null =
                term.value() == Some(&Value::Null) && start.contains(['<', '>', '[', ']']);
            return Some(if is_guarded || is_null {
                present.and(&listed.not())
            } else {
                listed.not()
            });
        }
        self.rest = start;
        let mut test = vec![self.unary_test(term)?];
        while self.eat(",") {
            test.push(self.unary_test(term)?);
        }
        Some(Expr::any(test))
    }

    pub(super) fn unary_test(&mut self, term: &Expr) -> Option<Expr> {
        if let Some(cmp) = self.comparator() {
            let bound = self.sum()?;
            return Some(compare(term, cmp, &bound, self.scope.inputs()));
        }
        let start = self.rest;
        if let Some(range) = self.range(term) {
            return Some(range);
        }
        self.rest = start;
        let value = self.expression()?;
        let read = &start[..start.len() - self.rest.len()];
        let names_term = read.split('"').step_by(2).any(|it| it.contains('?'));
        let inputs = self.scope.inputs();
        Some(match (value.ty(inputs).present(), term.ty(inputs).present()) {
            (Type::Bool, _) if names_term => value,
            // Camunda takes a condition on the column's own variable.
            (Type::Bool, ty) if value.is_test() && value.value().is_none() => {
                let is_about_term = *ty != Type::Bool && value.parts().any(|it| it == term);
                is_about_term.then_some(value)?
            }
            (Type::List(..), ty) if !matches!(ty, Type::List(..)) => {
                Expr::apply(Op::Contains, vec![value, term.clone()])
            }
            _ => term.compare(Cmp::Eq, &value),
        })
    }

    fn range(&mut self, term: &Expr) -> Option<Expr> {
        let above = if self.eat("[") {
            Cmp::Ge
        } else {
            (self.eat("(") || self.eat("]")).then_some(Cmp::Gt)?
        };
        let low = self.sum()?;
        self.expect("..")?;
        let high = self.sum()?;
        let below = if self.eat("]") {
            Cmp::Le
        } else {
            (self.eat(")") || self.eat("[")).then_some(Cmp::Lt)?
        };
        Some(self.between(term, (above, &low), (below, &high)))
    }

    pub(super) fn between(&self, term: &Expr, low: (Cmp, &Expr), high: (Cmp, &Expr)) -> Expr {
        Expr::all([low, high].map(|(cmp, bound)| compare(term, cmp, bound, self.scope.inputs())))
    }
}
