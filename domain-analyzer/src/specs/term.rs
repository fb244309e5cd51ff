//! What a cell or a class tests, and the one form that every format lowers its tests to.
//!
//! No test ever faults: a test of something that is null or not there is false.

use std::sync::Arc;

use itertools::Itertools;

use crate::model::{Cmp, EnumType, Expr, Name, Op, Pattern, Type, Value};

#[derive(Clone, Debug)]
pub struct Term {
    pub expr: Expr,
    pub ty: Type,
    /// When `expr` can be evaluated: `order.coupon.code` needs a coupon, `items[0]` an item.
    pub defined: Expr,
}

impl Term {
    pub fn new(expr: Expr, ty: Type) -> Self {
        Self { expr, ty, defined: Expr::truth(true) }
    }

    pub fn constant(value: Value) -> Self {
        let ty = value.ty();
        Self::new(Expr::constant(value), ty)
    }

    pub fn test(expr: Expr) -> Self {
        Self::new(expr, Type::Bool)
    }

    /// An operation on the operands' values, where they all have one.
    pub fn apply(op: Op, operands: &[&Self], ty: Type) -> Self {
        let defined = Expr::all(operands.iter().map(|operand| operand.has_value()));
        let is_test = op.is_test();
        let expr = Expr::apply(op, operands.iter().map(|operand| operand.expr.clone()).collect());
        if is_test { Self::test(defined.and(&expr)) } else { Self { expr, ty, defined } }
    }

    pub fn only_if(self, condition: &Expr) -> Self {
        Self { defined: self.defined.and(condition), ..self }
    }

    pub fn is_null(&self) -> bool {
        self.expr.value() == Some(&Value::Null)
    }

    pub fn has_value(&self) -> Expr {
        match self.ty {
            Type::Optional(..) => self.defined.and(&self.expr.compare_to(Cmp::Ne, Value::Null)),
            _ => self.defined.clone(),
        }
    }

    pub fn lacks_value(&self) -> Expr {
        match self.ty {
            Type::Optional(..) => {
                self.defined.not().or(&self.expr.compare_to(Cmp::Eq, Value::Null))
            }
            _ => self.defined.not(),
        }
    }

    /// That a Boolean term has this value.
    pub fn is(&self, truth: bool) -> Expr {
        self.has_value().and(&if truth { self.expr.clone() } else { self.expr.not() })
    }

    /// A constant number as the kind of number that `ty` holds, without rounding it to its places.
    pub fn fitted_to(&self, ty: &Type) -> Self {
        let Some(Value::Int(number) | Value::Decimal(number, _)) = self.expr.value() else {
            return self.clone();
        };
        let value = match ty.present() {
            Type::Float => Value::Float(number.to_f64()),
            Type::Decimal(places) => Value::Decimal(number.clone(), *places),
            _ => return self.clone(),
        };
        Self { defined: self.defined.clone(), ..Self::constant(value) }
    }

    pub fn compare(&self, cmp: Cmp, other: &Self) -> Expr {
        match (self.expr.value(), other.expr.value(), cmp) {
            (Some(_), None, _) => other.compare(cmp.mirrored(), self),
            (_, Some(Value::Null), Cmp::Eq) => self.lacks_value(),
            (_, Some(Value::Null), Cmp::Ne) => self.has_value(),
            (_, Some(Value::Bool(truth)), Cmp::Eq | Cmp::Ne) => self.is(*truth == (cmp == Cmp::Eq)),
            _ => {
                let operands = [self, &other.fitted_to(&self.ty)];
                Self::apply(Op::Compare(cmp), &operands, Type::Bool).expr
            }
        }
    }

    pub fn matches(&self, pattern: Arc<Pattern>) -> Expr {
        Self::apply(Op::Matches(pattern), &[self], Type::Bool).expr
    }
}

/// As [`Expr::all`], without the repeats that the guards of several tests bring.
pub fn conjunction(tests: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::all(Expr::all(tests).conjuncts().iter().unique().cloned())
}

/// An enum that a spec declares in place, and so has no name.
pub fn enum_of(members: impl IntoIterator<Item = Name>) -> Arc<EnumType> {
    let members = members.into_iter().map(|it| (it, Value::Unknown)).collect();
    Arc::new(EnumType { name: Name::default(), home: None, members, transparent: false })
}
