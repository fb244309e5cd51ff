//! Finds the DMN unary test that says of a term what a predicate says: `[1..5], > 9`.

use itertools::Itertools;

use crate::model::{Cmp, Expr, Op, Type, Value};

pub struct UnaryTest {
    negated: bool,
    alternatives: Vec<Alternative>,
}

pub enum Alternative {
    Anything,
    Is(Value),
    Bound(Bound),
    Range(Bound, Bound),
}

pub type Bound = (Cmp, Value);

impl Alternative {
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        let [first, second] = match self {
            Self::Anything => [None, None],
            Self::Is(only) | Self::Bound((_, only)) => [Some(only), None],
            Self::Range(low, high) => [Some(&low.1), Some(&high.1)],
        };
        first.into_iter().chain(second)
    }
}

impl UnaryTest {
    /// `None` unless the test only compares the term with constants. NaN is left aside.
    pub fn of(test: &Expr, term: &Expr, ty: &Type) -> Option<Self> {
        let reader = Reader { term: term.as_written(), ty };
        match reader.alternatives(test, true) {
            Some(alternatives) => Some(Self { negated: false, alternatives }),
            None => Some(Self { negated: true, alternatives: reader.alternatives(test, false)? }),
        }
    }

    /// `literal` spells a value as the format does.
    pub fn write<E>(&self, literal: impl Fn(&Value) -> Result<String, E>) -> Result<String, E> {
        let alternatives = self.alternatives.iter().map(|alternative| {
            Ok(match alternative {
                Alternative::Anything => "-".to_owned(),
                Alternative::Is(value) => literal(value)?,
                Alternative::Bound((cmp, value)) => format!("{} {}", cmp.symbol(), literal(value)?),
                Alternative::Range((above, low), (below, high)) => {
                    let open = if *above == Cmp::Ge { '[' } else { '(' };
                    let close = if *below == Cmp::Le { ']' } else { ')' };
                    format!("{open}{}..{}{close}", literal(low)?, literal(high)?)
                }
            })
        });
        let listed = alternatives.process_results(|mut it| it.join(", "))?;
        Ok(if self.negated { format!("not({listed})") } else { listed })
    }
}

struct Reader<'a> {
    term: &'a Expr,
    ty: &'a Type,
}

impl Reader<'_> {
    /// The values for which the test comes out as `truth`.
    fn alternatives(&self, test: &Expr, truth: bool) -> Option<Vec<Alternative>> {
        let mut found = Vec::new();
        for (part, truth) in parts(test, truth, false) {
            match (part.as_bool(), self.listed(part)) {
                (Some(constant), _) if constant == truth => {
                    return Some(vec![Alternative::Anything]);
                }
                (_, Some(values)) if truth => {
                    found.extend(values.iter().cloned().map(Alternative::Is))
                }
                _ => found.push(self.alternative(&parts(part, truth, true))?),
            }
        }
        (!found.is_empty()).then_some(found)
    }

    /// The one alternative that is left where all these hold.
    fn alternative(&self, conditions: &[(&Expr, bool)]) -> Option<Alternative> {
        let (mut low, mut high, mut only) = (None, None, None);
        // A bound never holds for null, though the negation of one may.
        let mut may_be_null = matches!(self.ty, Type::Optional(..));
        for &(condition, truth) in conditions {
            let (stated, value) = self.comparison(condition)?;
            may_be_null &= if value.is_absent() { truth == (stated == Cmp::Eq) } else { !truth };
            match (if truth { stated } else { stated.negated() }, value) {
                (Cmp::Ne, Value::Null) if conditions.len() > 1 => {}
                (Cmp::Ne, Value::Bool(other)) if !may_be_null && only.is_none() => {
                    only = Some(Value::Bool(!other))
                }
                (Cmp::Eq, value) if only.is_none() => only = Some(value),
                (cmp @ (Cmp::Gt | Cmp::Ge), value) => low = Some(tighter(low, (cmp, value))?),
                (cmp @ (Cmp::Lt | Cmp::Le), value) => high = Some(tighter(high, (cmp, value))?),
                _ => return None,
            }
        }
        let admits = |(cmp, edge): &Bound, value: &Value| cmp.test(value, edge) == Ok(Some(true));
        match (low, high, only) {
            (_, _, Some(Value::Null)) => {
                (conditions.len() == 1).then_some(Alternative::Is(Value::Null))
            }
            (low, high, Some(value)) => low
                .iter()
                .chain(&high)
                .all(|bound| admits(bound, &value))
                .then_some(Alternative::Is(value)),
            _ if may_be_null => None,
            (Some(low), Some(high), _) if admits(&low, &high.1) && admits(&high, &low.1) => {
                Some(if low.1 == high.1 {
                    Alternative::Is(low.1)
                } else {
                    Alternative::Range(low, high)
                })
            }
            (Some(bound), None, _) | (None, Some(bound), _) => Some(Alternative::Bound(bound)),
            _ => None,
        }
    }

    fn comparison(&self, test: &Expr) -> Option<Bound> {
        if test == self.term && *self.ty.present() == Type::Bool {
            return Some((Cmp::Eq, Value::Bool(true)));
        }
        let (left, cmp, right) = test.as_comparison()?;
        match (left.as_written(), right.as_written()) {
            (left, right) if left == self.term => Some((cmp, right.value()?.clone())),
            (left, right) if right == self.term => Some((cmp.mirrored(), left.value()?.clone())),
            _ => None,
        }
    }

    fn listed<'e>(&self, test: &'e Expr) -> Option<&'e [Value]> {
        let [list, item] = test.operands_of(&Op::Contains)? else { return None };
        let Value::List(_, values) = list.value()? else { return None };
        (item.as_written() == self.term && !values.is_empty()).then_some(values)
    }
}

/// Splits "`test` is `truth`" into parts of which all must hold, or of which one must.
fn parts(test: &Expr, truth: bool, all: bool) -> Vec<(&Expr, bool)> {
    match test.operation() {
        Some((Op::Not, [inner])) => parts(inner, !truth, all),
        Some((op @ (Op::And | Op::Or), operands)) if ((*op == Op::And) == truth) == all => {
            operands.iter().flat_map(|operand| parts(operand, truth, all)).collect()
        }
        _ => vec![(test, truth)],
    }
}

fn tighter(old: Option<Bound>, new: Bound) -> Option<Bound> {
    let Some(old) = old else { return Some(new) };
    Some(if old.0.test(&new.1, &old.1).ok()?? { new } else { old })
}
