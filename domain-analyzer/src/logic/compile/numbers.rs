//! Compiles comparisons of numbers.

use std::rc::Rc;

use super::Compiler;
use super::expand::fits;
use crate::logic::formula::{Formula, Relation};
use crate::logic::intervals::Intervals;
use crate::logic::linear::Linear;
use crate::logic::terms::{Facet, ORDINARY, TermId, Var};
use crate::model::{Cmp, Expr, Num, Op, Rounding, Type, Value};

impl Compiler {
    pub(super) fn numeric(
        &mut self,
        left: &Expr,
        cmp: Cmp,
        right: &Expr,
        truth: bool,
    ) -> Option<Formula> {
        let (a, b) = (self.side(left)?, self.side(right)?);
        let difference = a.clone().minus(&b);
        let mut operands: Vec<TermId> =
            a.terms.iter().chain(&b.terms).map(|(it, _)| self.terms.id(it)).collect();
        operands.sort_unstable();
        operands.dedup();
        let fractional = operands
            .iter()
            .copied()
            .filter(|it| self.terms.may_be_unordered(*it))
            .collect::<Vec<_>>();
        let unordered: Vec<TermId> =
            fractional.into_iter().map(|it| self.source_of_nan(it)).collect();
        // `x + 1 == x` holds for an infinity.
        if difference.terms.len() < operands.len() && !unordered.is_empty() {
            return None;
        }
        let (cmp, truth) = if cmp == Cmp::Ne { (Cmp::Eq, !truth) } else { (cmp, truth) };
        let relation = self.relation(&difference, if truth { cmp } else { cmp.negated() });
        let flag = |term: TermId| {
            let value = Intervals::point(Num::from(i64::from(!truth)));
            Formula::within(self.terms.var(term, Facet::Unordered), value)
        };
        let mut parts: Vec<Formula> =
            std::iter::once(relation).chain(unordered.into_iter().map(flag)).collect();
        if let (Cmp::Eq, [only]) = (cmp, operands.as_slice()) {
            let ordinary = Intervals::point(ORDINARY.into());
            parts.push(self.tagged(*only, if truth { ordinary } else { ordinary.complement() }));
        }
        let definitions: Vec<Formula> =
            difference.terms.iter().filter_map(|(term, _)| self.definition(term)).collect();
        Some(Formula::all(definitions.into_iter().chain([Formula::join(truth, parts)])))
    }

    /// The remainders of one number are all NaN or none of them is.
    fn source_of_nan(&mut self, term: TermId) -> TermId {
        let shared = match self.terms[term].expr.operation() {
            Some((op @ Op::Remainder(_), [dividend, by]))
                if by.value().and_then(Value::as_num).is_some_and(|it| !it.is_zero()) =>
            {
                Expr::apply(op.clone(), vec![dividend.clone(), Expr::int(1)])
            }
            _ => return term,
        };
        self.terms.id(&shared)
    }

    fn side(&self, side: &Expr) -> Option<Linear<Expr>> {
        let is_proof = !self.seeks_witness();
        if let Some(text) = side.value().and_then(Value::as_text) {
            return (is_proof && text.len() <= 16).then(|| Linear::constant(rank(text)));
        }
        let sum = Linear::of(side, &|part| !is_proof || self.is_exact(part))?;
        let comparable = |(term, _): &(Expr, Num)| match self.ty(term).present() {
            Type::Any => true,
            Type::Text | Type::Enum(_) => self.terms.is_open(),
            ty => ty.is_numeric(),
        };
        sum.terms.iter().all(comparable).then_some(sum)
    }

    /// Whether an operation gives what exact arithmetic would.
    fn is_exact(&self, part: &Expr) -> bool {
        match (part.operation(), self.ty(part)) {
            (Some((Op::Wrap(_), _)), _) => false,
            // A float rounds the largest integers of 64 bits.
            (Some((Op::ToFloat, [whole])), _) => {
                !matches!(self.ty(whole), Type::Int(Some(width)) if width.bits > 53)
            }
            (Some((Op::Neg, _)), _) => true,
            (Some((Op::Div | Op::FloatDiv, _)), ty) => ty == Type::Number,
            (Some((_, args)), Type::Any) => {
                args.iter().any(|arg| arg.value().and_then(Value::as_i64).is_some())
            }
            (_, ty) => ty != Type::Float && ty.is_numeric(),
        }
    }

    fn relation(&mut self, sum: &Linear<Expr>, cmp: Cmp) -> Formula {
        let var = |(term, factor): &(Expr, Num)| {
            let id = self.terms.id(term);
            (self.terms.var(id, Facet::Number), factor.clone())
        };
        let terms: Vec<(Var, Num)> = sum.terms.iter().map(var).collect();
        match terms.as_slice() {
            [] => Formula::Const(cmp.accepts(sum.constant.cmp(&Num::ZERO))),
            [(var, factor)] => {
                let cmp = if factor.is_negative() { cmp.mirrored() } else { cmp };
                let set = Intervals::comparing(cmp, -&(&sum.constant / factor));
                Formula::within(*var, set.on_grid(self.terms.step(*var)))
            }
            _ => {
                let sum = Linear { terms, constant: sum.constant.clone() };
                Formula::Relation(Rc::new(Relation { sum, cmp }))
            }
        }
    }

    /// What is known of a term that is a quotient, a remainder, a rounding or an overflow.
    fn definition(&mut self, term: &Expr) -> Option<Formula> {
        // Each level of nesting triples the formula.
        const MAX_NESTING: usize = 4;
        let is_defined =
            |op: &Op| matches!(op, Op::Wrap(_) | Op::Quotient(_) | Op::Remainder(_) | Op::ToInt(_));
        if term.parts().filter_map(Expr::operation).filter(|(op, _)| is_defined(op)).count()
            > MAX_NESTING
        {
            return None;
        }
        let (rounding, dividend, divisor) = match term.operation()? {
            (Op::Wrap(width), [inner]) => {
                let overflows = self.formula(&fits(inner, *width), false);
                let (same, defined) = self.sum_with_definitions(inner)?;
                let same = self.relation(&same.minus(&Linear::variable(term.clone())), Cmp::Eq);
                return Some(Formula::all([defined, Formula::any([same, overflows])]));
            }
            (Op::Quotient(rounding) | Op::Remainder(rounding), [dividend, divisor]) => {
                (*rounding, dividend, divisor.clone())
            }
            (Op::ToInt(rounding), [operand]) if self.ty(operand).present().is_numeric() => {
                (*rounding, operand, Expr::int(1))
            }
            _ => return None,
        };
        let by = divisor.value()?.as_num().filter(|by| *by > Num::ZERO)?;
        let (whole, defined) = self.sum_with_definitions(dividend)?;
        let named = |op: Op| Expr::apply(op, vec![dividend.clone(), divisor.clone()]);
        let is_remainder = matches!(term.operation()?.0, Op::Remainder(_));
        let quotient = if is_remainder { named(Op::Quotient(rounding)) } else { term.clone() };
        let rest = whole.clone().minus(&Linear::variable(quotient).scaled(&by));
        let (rest, is_rest) = match is_remainder {
            true => {
                let own = Linear::variable(term.clone());
                (own.clone(), self.relation(&rest.minus(&own), Cmp::Eq))
            }
            false => (rest, Formula::Const(true)),
        };
        let mut side = |sign: Num| {
            let signed = rest.scaled(&sign);
            let below_divisor = signed.clone().minus(&Linear::constant(by.clone()));
            Formula::all([self.relation(&signed, Cmp::Ge), self.relation(&below_divisor, Cmp::Lt)])
        };
        let (above, below) = (side(Num::ONE), side(-&Num::ONE));
        let range = match rounding {
            Rounding::Floor => above,
            Rounding::Ceiling => below,
            Rounding::TowardZero => Formula::any([
                Formula::all([self.relation(&whole, Cmp::Ge), above]),
                Formula::all([self.relation(&whole, Cmp::Lt), below]),
            ]),
        };
        Some(Formula::all([defined, is_rest, range]))
    }

    fn sum_with_definitions(&mut self, expr: &Expr) -> Option<(Linear<Expr>, Formula)> {
        let sum = self.side(expr).filter(|_| expr.value().is_none())?;
        let definitions: Vec<_> =
            sum.terms.iter().filter_map(|(it, _)| self.definition(it)).collect();
        Some((sum, Formula::all(definitions)))
    }
}

/// A number for a text, such that numbers are in the order of their texts.
fn rank(text: &str) -> Num {
    let base = Num::from(char::MAX as i64 + 2);
    text.chars().rev().fold(Num::ZERO, |rest, it| &(&rest / &base) + &Num::from(it as i64 + 1))
}
