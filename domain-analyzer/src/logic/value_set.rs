//! The exact set of values for which a test of one term holds.

use super::intervals::Intervals;
use super::linear::Linear;
use crate::model::{Absent, Cmp, Expr, Num, Op, Type, Value};

/// A comparison of one term with a number: `n - 1 < 10` is `n < 11`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bound {
    pub term: Expr,
    pub cmp: Cmp,
    pub limit: Num,
}

impl Bound {
    pub fn of(test: &Expr) -> Option<Self> {
        let (left, cmp, right) = test.as_comparison()?;
        let difference = Linear::difference(left, right)?;
        let [(term, factor)] = difference.terms.as_slice() else { return None };
        let cmp = if factor.is_negative() { cmp.mirrored() } else { cmp };
        Some(Self { term: term.clone(), cmp, limit: -&(&difference.constant / factor) })
    }
}

/// NaN is in no set.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ValueSet {
    pub numbers: Intervals,
    /// The values that are not numbers: those in the set, or with `all_but` those outside it.
    listed: Vec<Value>,
    all_but: bool,
}

impl ValueSet {
    pub fn of_type(ty: &Type) -> Self {
        let listing = |listed: Vec<Value>| Self { listed, ..Self::default() };
        match ty {
            Type::Optional(inner, absent) => Self::of_type(inner).union(&listing(match absent {
                Absent::Null => vec![Value::Null],
                Absent::Undefined => vec![Value::Undefined],
                Absent::Either => vec![Value::Null, Value::Undefined],
            })),
            Type::Bool => listing(vec![Value::Bool(false), Value::Bool(true)]),
            Type::Enum(of) => listing(of.values().collect()),
            _ if ty.is_numeric() => ty
                .limits()
                .map_or(Intervals::all(), |(low, high)| Intervals::closed(low, high))
                .into(),
            _ => Self { all_but: true, ..listing(vec![Value::Null, Value::Undefined]) },
        }
    }

    /// `None` if the test reads anything else, or does more than compare with constants.
    pub fn of(test: &Expr, term: &Expr, ty: &Type) -> Option<Self> {
        Some(Self::as_written(test, term)?.within(ty))
    }

    /// As [`Self::of`], among the values of every type.
    pub fn as_written(test: &Expr, term: &Expr) -> Option<Self> {
        let parts = |parts: &[Expr]| {
            parts.iter().map(|it| Self::as_written(it, term)).collect::<Option<Vec<_>>>()
        };
        let everything = || Self::default().complement();
        match (test.as_bool(), test.operation()) {
            (Some(truth), _) => Some(if truth { everything() } else { Self::default() }),
            _ if test == term => Some(Self::only(&Value::Bool(true))),
            (_, Some((Op::Not, [inner]))) => Some(Self::as_written(inner, term)?.complement()),
            (_, Some((Op::And, all))) => {
                let mut sets = all.iter().map(|it| Self::as_written(it, term));
                let first = sets.next()??;
                sets.try_fold(first, |a, b| Some(a.intersect(&b?)))
            }
            (_, Some((Op::Or, any))) => {
                Some(parts(any)?.iter().fold(Self::default(), |a, b| a.union(b)))
            }
            (_, Some((Op::Contains, [container, item]))) if item == term => match container
                .value()?
            {
                &Value::Range { start, stop, step: 1 } => {
                    Some(Intervals::closed(start.into(), &Num::from(stop) - &Num::ONE).into())
                }
                Value::Text(_) => None,
                items => Some(
                    items.items(1000)?.iter().fold(Self::default(), |a, b| a.union(&Self::only(b))),
                ),
            },
            _ => Self::compared(test, term),
        }
    }

    fn compared(test: &Expr, term: &Expr) -> Option<Self> {
        let (cmp, constant) = match test.as_comparison()? {
            (left, cmp, right) if left == term && right.value().is_some() => {
                (cmp, right.value()?.clone())
            }
            (left, cmp, right) if right == term => (cmp.mirrored(), left.value()?.clone()),
            _ => {
                let bound = Bound::of(test).filter(|bound| bound.term == *term)?;
                (bound.cmp, Value::Decimal(bound.limit, 0))
            }
        };
        match cmp {
            Cmp::Eq => Some(Self::only(&constant)),
            Cmp::Ne => Some(Self::only(&constant).complement()),
            _ => Some(Intervals::comparing(cmp, constant.as_num()?).into()),
        }
    }

    pub fn only(value: &Value) -> Self {
        match value.as_num() {
            Some(number) => Intervals::point(number).into(),
            None => Self { listed: vec![value.clone()], ..Self::default() },
        }
    }

    /// The members that are of a type.
    pub fn within(&self, ty: &Type) -> Self {
        let mut set = Self::of_type(ty).intersect(self);
        set.numbers = set.numbers.on_grid(ty.present().step().as_ref());
        set
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.listed.is_empty() && !self.all_but
    }

    /// Whether it holds more values that are no numbers than can be listed.
    pub fn is_endless(&self) -> bool {
        self.all_but
    }

    /// The values that are no numbers: those in the set, or if it is endless those outside it.
    pub fn listed(&self) -> &[Value] {
        &self.listed
    }

    /// Each interval, each listed value, and the endless rest if there is one.
    pub fn pieces(&self) -> Vec<Self> {
        let others = match self.all_but {
            true => vec![Self { numbers: Intervals::default(), ..self.clone() }],
            false => self
                .listed
                .iter()
                .map(|it| Self { listed: vec![it.clone()], ..Self::default() })
                .collect(),
        };
        self.numbers.split().map(Self::from).chain(others).collect()
    }

    /// Whether it is a list of two or more single values.
    pub fn is_several_values(&self) -> bool {
        let are_points = self
            .numbers
            .pieces()
            .all(|(start, end)| start.number().is_some() && start.number() == end.number());
        !self.all_but && are_points && self.listed.len() + self.numbers.pieces().count() > 1
    }

    pub fn contains(&self, value: &Value) -> bool {
        let is_listed = self.listed.iter().any(|it| it == value || it.equals(value) == Some(true));
        match value.as_num() {
            Some(number) => self.numbers.contains(&number) || (is_listed && !self.all_but),
            None => is_listed != self.all_but,
        }
    }

    pub fn complement(&self) -> Self {
        Self {
            numbers: self.numbers.complement(),
            listed: self.listed.clone(),
            all_but: !self.all_but,
        }
    }

    pub fn intersect(&self, other: &Self) -> Self {
        let (finite, rest) = if self.all_but { (other, self) } else { (self, other) };
        let mut listed = finite.listed.clone();
        if finite.all_but {
            listed.extend(rest.listed.iter().filter(|it| finite.contains(it)).cloned());
        } else {
            listed.retain(|it| rest.contains(it));
        }
        Self { numbers: self.numbers.intersect(&other.numbers), listed, all_but: finite.all_but }
    }

    pub fn union(&self, other: &Self) -> Self {
        self.complement().intersect(&other.complement()).complement()
    }

    pub fn meets(&self, other: &Self) -> bool {
        let shares = |a: &Self, b: &Self| !a.all_but && a.listed.iter().any(|it| b.contains(it));
        (self.all_but && other.all_but)
            || shares(self, other)
            || shares(other, self)
            || self.numbers.meets(&other.numbers)
    }

    /// A short test of the term that holds for this set. It may also hold outside `domain`.
    pub fn to_test(&self, term: &Expr, ty: &Type, domain: &Self) -> Expr {
        let outside = domain.intersect(&self.complement()).within(ty);
        if outside.is_empty() {
            return Expr::truth(true);
        }
        if self.all_but {
            return Expr::all(outside.listed.iter().map(|it| term.compare_to(Cmp::Ne, it.clone())));
        }
        let compared =
            |(cmp, bound): (Cmp, &Num)| term.compare_to(cmp, ty.present().value_at(bound));
        let limits = Self::of_type(ty).numbers;
        let ranges = self.numbers.split().filter_map(|piece| {
            if let Some(point) = piece.as_point() {
                return Some(compared((Cmp::Eq, point)));
            }
            let ((start, end), (bottom, top)) = (piece.ends()?, limits.ends()?);
            let lower = start.as_lower_bound().filter(|_| start != bottom);
            let upper = end.as_upper_bound().filter(|_| end != top);
            let test = Expr::all(lower.into_iter().chain(upper).map(compared));
            Some(if test.value().is_some() { term.compare_to(Cmp::Ne, Value::Null) } else { test })
        });
        Expr::any(ranges.chain(self.listed.iter().map(|it| term.compare_to(Cmp::Eq, it.clone()))))
    }
}

impl From<Intervals> for ValueSet {
    fn from(numbers: Intervals) -> Self {
        Self { numbers, ..Self::default() }
    }
}
