//! Arithmetic, which is exact unless a float takes part.

use super::{Lowering, describe, is_number};
use crate::model::*;
use crate::specs::fence::ast::Node;
use crate::specs::fence::problems::excerpt;
use crate::specs::term::Term;

const MAX_PLACES: u32 = 400;

impl Lowering<'_> {
    pub(super) fn negative(&mut self, operand: &Node, like: Option<&Type>) -> Option<Term> {
        let term = self.value(operand, like)?;
        let ty = term.ty.present().clone();
        if !is_number(&ty) && ty != Type::Time(TimeKind::Duration) {
            let message =
                format!("{} is {}, which has no negative", self.quote(operand), describe(&ty));
            return self.problems.report(operand.span, message);
        }
        Some(Term::apply(Op::Neg, &[&term], ty))
    }

    pub(super) fn arithmetic(&mut self, first: &Node, rest: &[(&str, Node)]) -> Option<Term> {
        let mut result = self.value(first, None);
        for (symbol, node) in rest {
            let right = self.value(node, None);
            let span = first.span.to(node.span);
            result = result.zip(right).and_then(|(left, right)| {
                let term = self.operation(&left, symbol, &right, span)?;
                self.within_limits(term, span)
            });
        }
        result
    }

    pub(super) fn operation(
        &mut self,
        left: &Term,
        symbol: &str,
        right: &Term,
        span: Span,
    ) -> Option<Term> {
        let op = match symbol {
            "+" => Op::Add,
            "-" => Op::Sub,
            "*" => Op::Mul,
            "/" => Op::Div,
            "//" => Op::Quotient(Rounding::Floor),
            "%" => Op::Remainder(Rounding::Floor),
            _ => Op::Pow,
        };
        let (mut left, mut right) = (left.clone(), right.clone());
        let mut ty = op.result_type(&[left.ty.clone(), right.ty.clone()]);
        let is_join = op == Op::Add && ty == Type::Text;
        if !(ty.is_numeric() || is_join) {
            return self.unfit_operands(&left, symbol, &right, span);
        }
        let is_float = |term: &Term| *term.ty.present() == Type::Float;
        if is_float(&left) || is_float(&right) {
            (left, right) = (left.fitted_to(&Type::Float), right.fitted_to(&Type::Float));
        } else if op == Op::Div {
            (left, right) = exact_operands(left, right);
            ty = Type::Number;
        }
        let power = right.expr.value().and_then(Value::as_i64).filter(|power| *power >= 0);
        if op == Op::Pow && ty != Type::Float && right.expr.value().is_some() && power.is_none() {
            return self
                .problems
                .report(span, "An exact power needs a whole exponent of 0 or more");
        }
        let mut term = Term::apply(op.clone(), &[&left, &right], ty);
        if matches!(op, Op::Div | Op::Quotient(_) | Op::Remainder(_)) {
            let nonzero = right.compare(Cmp::Ne, &Term::constant(Value::int(0)));
            if nonzero.as_bool() == Some(false) {
                return self.problems.report(span, "This divides by zero");
            }
            term = term.only_if(&nonzero);
        }
        let is_constant = left.expr.value().is_some() && right.expr.value().is_some();
        if matches!(term.ty, Type::Decimal(MAX_PLACES..))
            || (is_constant && term.expr.value().is_none())
        {
            return self.problems.report(span, "The result of this is too large to check");
        }
        Some(term)
    }

    fn unfit_operands<T>(
        &mut self,
        left: &Term,
        symbol: &str,
        right: &Term,
        span: Span,
    ) -> Option<T> {
        let (written, a, b) =
            (excerpt(span.of(self.text)), describe(&left.ty), describe(&right.ty));
        let advice = match (left.ty.present(), symbol) {
            (Type::Time(TimeKind::Date | TimeKind::Duration), "+" | "-")
                if is_number(&right.ty) =>
            {
                ". Give the number a unit, as in `30d`"
            }
            (Type::Time(TimeKind::TimeOfDay), "+" | "-") => {
                ". Compare a difference, as in `end - start > 30m`"
            }
            _ => "",
        };
        self.problems
            .report(span, format!("In {written}, `{symbol}` cannot take {a} and {b}{advice}"))
    }
}

/// The quotient of two integers is a float, and that of a decimal is exact.
fn exact_operands(left: Term, right: Term) -> (Term, Term) {
    let is_decimal = |term: &Term| matches!(term.ty.present(), Type::Decimal(_));
    let decimal = Type::Decimal(0);
    if is_decimal(&left) || is_decimal(&right) {
        (left, right)
    } else if right.expr.value().is_some() {
        (left, right.fitted_to(&decimal))
    } else if left.expr.value().is_some() {
        (left.fitted_to(&decimal), right)
    } else {
        let one = Term::constant(Value::Decimal(Num::ONE, 0));
        (Term::apply(Op::Mul, &[&left, &one], decimal), right)
    }
}
