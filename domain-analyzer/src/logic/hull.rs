//! A box around the inputs that pass a test. It tells most of a large table's rules from an input,
//! or from each other, with a comparison or two.

use crate::model::{Cmp, Expr, Value};

/// Inputs, each with its least and its greatest value. The narrowest come first.
#[derive(Clone, Default)]
pub struct Hull(Vec<(usize, f64, f64)>);

/// An input as a hull sees it. What is no exact number is NaN, and lies outside none.
pub struct Point(Vec<f64>);

impl Point {
    pub fn of(values: &[Value]) -> Self {
        Self(values.iter().map(|it| rounded(it).unwrap_or(f64::NAN)).collect())
    }
}

impl Hull {
    pub fn of(test: &Expr) -> Self {
        let mut hull = Self::default();
        hull.narrow(test);
        hull
    }

    /// To the inputs that pass another test too.
    pub fn narrow(&mut self, test: &Expr) {
        let bound = |part: &Expr| {
            let (term, cmp, limit) = part.as_comparison()?;
            Some((term.as_input()?, cmp, rounded(limit.value()?)?))
        };
        for (input, cmp, limit) in test.conjuncts().iter().filter_map(bound) {
            let at = self.0.iter().position(|it| it.0 == input).unwrap_or_else(|| {
                self.0.push((input, f64::NEG_INFINITY, f64::INFINITY));
                self.0.len() - 1
            });
            let (_, least, greatest) = &mut self.0[at];
            if matches!(cmp, Cmp::Gt | Cmp::Ge | Cmp::Eq) {
                *least = least.max(limit);
            }
            if matches!(cmp, Cmp::Lt | Cmp::Le | Cmp::Eq) {
                *greatest = greatest.min(limit);
            }
        }
        self.0.sort_by(|a, b| (a.2 - a.1).total_cmp(&(b.2 - b.1)));
    }

    /// True only if the test is false there.
    #[inline]
    pub fn excludes(&self, point: &Point) -> bool {
        self.0.iter().any(|(input, least, greatest)| {
            point.0.get(*input).is_some_and(|it| (it < least) | (it > greatest))
        })
    }

    /// True only if no input passes both tests.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        self.0.iter().any(|a| other.0.iter().any(|b| a.0 == b.0 && (a.2 < b.1 || b.2 < a.1)))
    }
}

/// Rounding may make two numbers equal, but never swaps them.
fn rounded(value: &Value) -> Option<f64> {
    let (Value::Int(number) | Value::Decimal(number, _)) = value else { return None };
    Some(number.to_f64())
}
