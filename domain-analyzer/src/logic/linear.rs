//! Sums of variables with constant factors, and how arithmetic is read as one.

use itertools::{EitherOrBoth, Itertools};

use crate::model::{Expr, Num, Op};

/// `constant + factor * variable + ...`, without zero factors.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Linear<V> {
    pub terms: Vec<(V, Num)>,
    pub constant: Num,
}

impl<V: Clone + PartialEq> Linear<V> {
    pub fn constant(constant: Num) -> Self {
        Self { terms: Vec::new(), constant }
    }

    pub fn variable(variable: V) -> Self {
        Self { terms: vec![(variable, Num::ONE)], constant: Num::ZERO }
    }

    pub fn factor(&self, variable: &V) -> Option<&Num> {
        self.terms.iter().find(|(it, _)| it == variable).map(|(_, factor)| factor)
    }

    pub fn scaled(&self, by: &Num) -> Self {
        Self::constant(Num::ZERO).plus(self, by)
    }

    /// `self + times * other`
    pub fn plus(mut self, other: &Self, times: &Num) -> Self {
        for (variable, factor) in &other.terms {
            match self.terms.iter_mut().find(|(it, _)| it == variable) {
                Some((_, own)) => *own = &*own + &(factor * times),
                None => self.terms.push((variable.clone(), factor * times)),
            }
        }
        self.terms.retain(|(_, factor)| !factor.is_zero());
        self.constant = &self.constant + &(&other.constant * times);
        self
    }

    pub fn minus(self, other: &Self) -> Self {
        self.plus(other, &-&Num::ONE)
    }

    fn as_constant(&self) -> Option<&Num> {
        self.terms.is_empty().then_some(&self.constant)
    }

    /// Whether both have the same variables with the same factors.
    pub fn is_parallel_to(&self, other: &Self) -> bool {
        self.terms.iter().zip_longest(&other.terms).all(|pair| match pair {
            EitherOrBoth::Both((variable, factor), _) => other.factor(variable) == Some(factor),
            _ => false,
        })
    }
}

impl Linear<Expr> {
    /// Reads arithmetic as a sum of terms, looking into the operations that `opens` allows.
    /// There is none if a constant in it is not a finite number.
    pub fn of(expr: &Expr, opens: &impl Fn(&Expr) -> bool) -> Option<Self> {
        if let Some(value) = expr.value() {
            return value.as_num().map(Self::constant);
        }
        let term = || Some(Self::variable(expr.clone()));
        let Some((op, args)) = expr.operation() else { return term() };
        let is_linear =
            matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Div | Op::FloatDiv | Op::Neg)
                || matches!(op, Op::Wrap(_) | Op::Fit(_) | Op::ToFloat);
        if !is_linear || !opens(expr) {
            return term();
        }
        let sums: Option<Vec<Self>> = args.iter().map(|arg| Self::of(arg, opens)).collect();
        let sum = match (op, sums.as_deref()) {
            (Op::Add, Some([a, b])) => Some(a.clone().plus(b, &Num::ONE)),
            (Op::Sub, Some([a, b])) => Some(a.clone().minus(b)),
            (Op::Mul, Some([a, b])) => {
                b.as_constant().map(|by| a.scaled(by)).or(a.as_constant().map(|by| b.scaled(by)))
            }
            (Op::Div | Op::FloatDiv, Some([a, b])) => {
                b.as_constant().filter(|by| !by.is_zero()).map(|by| a.scaled(&(&Num::ONE / by)))
            }
            (Op::Neg, Some([a])) => Some(a.scaled(&-&Num::ONE)),
            (_, Some([converted])) => Some(converted.clone()),
            _ => None,
        };
        sum.or_else(term)
    }

    /// `left - right`, as exact arithmetic would have it.
    pub fn difference(left: &Expr, right: &Expr) -> Option<Self> {
        Some(Self::of(left, &|_| true)?.minus(&Self::of(right, &|_| true)?))
    }
}
