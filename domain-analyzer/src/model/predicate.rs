//! Decisions as formulas over their conditions, and the pairs of cases that MC/DC asks for.

use std::sync::Arc;

use itertools::Itertools;

use super::{Cmp, Expr, Value};

/// A Boolean formula over numbered conditions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Circuit {
    Condition(usize),
    Not(Box<Circuit>),
    Join(Gate, Vec<Circuit>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gate {
    And,
    Or,
    Xor,
}

/// A decision. A condition that it reads several times is one condition.
#[derive(Clone, Debug)]
pub struct Predicate {
    pub name: String,
    /// What must hold for the decision to be made.
    pub reach: Expr,
    pub circuit: Circuit,
    /// Each with its name.
    pub conditions: Vec<(String, Expr)>,
    /// It is source code, which stops reading conditions once the result is settled.
    pub short_circuits: bool,
}

/// How a decision comes out in one case. Each list has an item for each condition.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// `None` where that is not known, or the condition would fault.
    pub truths: Vec<Option<bool>>,
    pub is_read: Vec<bool>,
    /// The result would change with this condition alone.
    pub decides: Vec<bool>,
    pub result: bool,
}

/// How two cases show that a condition affects a decision, the strictest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pairing {
    /// They differ in no other condition.
    UniqueCause,
    /// They differ in no other condition that both read.
    ShortCircuit,
    /// The condition decides in both, so whatever else differs is masked.
    Masking,
}

/// That some two cases show a condition to affect its decision.
#[derive(Clone, Debug)]
pub struct Independence {
    pub predicate: Arc<Predicate>,
    pub condition: usize,
    /// The loosest that will do.
    pub pairing: Pairing,
}

impl Gate {
    /// The value with which an operand leaves the result to the others, if only one does.
    pub fn neutral(self) -> Option<bool> {
        (self != Self::Xor).then_some(self == Self::And)
    }
}

impl Circuit {
    pub fn negated(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }

    /// Takes in the operands of a part with the same gate. One part stands for itself.
    pub fn join(gate: Gate, parts: impl IntoIterator<Item = Self>) -> Self {
        let flat = parts.into_iter().flat_map(|part| match part {
            Self::Join(inner, nested) if inner == gate => nested,
            other => vec![other],
        });
        flat.exactly_one().unwrap_or_else(|several| Self::Join(gate, several.collect()))
    }

    /// Its conditions as they are written, with repeats.
    pub fn occurrences(&self) -> Vec<usize> {
        match self {
            Self::Condition(at) => vec![*at],
            Self::Not(inner) => inner.occurrences(),
            Self::Join(_, parts) => parts.iter().flat_map(Self::occurrences).collect(),
        }
    }

    pub fn replace(&self, condition: &mut impl FnMut(usize) -> Self) -> Self {
        match self {
            Self::Condition(at) => condition(*at),
            Self::Not(inner) => inner.replace(condition).negated(),
            Self::Join(gate, parts) => {
                Self::join(*gate, parts.iter().map(|it| it.replace(condition)).collect_vec())
            }
        }
    }

    pub fn to_test(&self, condition: &impl Fn(usize) -> Expr) -> Expr {
        match self {
            Self::Condition(at) => condition(*at),
            Self::Not(inner) => inner.to_test(condition).not(),
            Self::Join(gate, parts) => {
                let tests = parts.iter().map(|it| it.to_test(condition));
                match gate {
                    Gate::And => Expr::all(tests),
                    Gate::Or => Expr::any(tests),
                    Gate::Xor => {
                        tests.reduce(|a, b| a.compare(Cmp::Ne, &b)).unwrap_or(Expr::truth(false))
                    }
                }
            }
        }
    }

    /// Asks only for the conditions that a short circuit would read.
    fn holds(&self, truth: &mut impl FnMut(usize) -> Option<bool>) -> Option<bool> {
        match self {
            Self::Condition(at) => truth(*at),
            Self::Not(inner) => inner.holds(truth).map(|it| !it),
            Self::Join(gate, parts) => {
                let Some(neutral) = gate.neutral() else {
                    return parts.iter().try_fold(false, |odd, it| Some(odd != it.holds(truth)?));
                };
                let mut result = Some(neutral);
                for part in parts {
                    match part.holds(truth) {
                        Some(truth) if truth != neutral => return Some(truth),
                        known => result = result.and(known),
                    }
                }
                result
            }
        }
    }

    /// `None` if the known conditions do not settle the result.
    pub fn evaluate(&self, truths: Vec<Option<bool>>, short_circuits: bool) -> Option<Evaluation> {
        let mut is_read = vec![!short_circuits; truths.len()];
        let result = self.holds(&mut |at| {
            is_read[at] = true;
            truths[at]
        })?;
        let decides = |flipped: usize| {
            is_read[flipped]
                && self.holds(&mut |at| Some(truths[at]? != (at == flipped))) == Some(!result)
        };
        let decides = (0..truths.len()).map(decides).collect();
        Some(Evaluation { truths, is_read, decides, result })
    }
}

impl Predicate {
    /// `None` for a case that may not reach the decision, or whose result is not known.
    pub fn evaluate(&self, values: &[Value]) -> Option<Evaluation> {
        self.circuit.evaluate(self.truths(values)?, self.short_circuits)
    }

    /// How its conditions come out, which is all that it sees of a case that reaches it.
    pub fn truths(&self, values: &[Value]) -> Option<Vec<Option<bool>>> {
        self.reach.holds(values).filter(|is_reached| *is_reached)?;
        Some(self.conditions.iter().map(|(_, test)| test.holds(values)).collect())
    }

    /// What a sentence calls it. Code would not read as one thing there.
    pub fn called(&self) -> &str {
        let is_code = self.name.contains(' ') && !self.name.starts_with("rule ");
        if is_code { "the decision" } else { &self.name }
    }

    pub fn test(&self) -> Expr {
        self.circuit.to_test(&|at| self.literal((at, true)))
    }

    pub fn literal(&self, (condition, truth): (usize, bool)) -> Expr {
        self.conditions[condition].1.to_be(truth)
    }

    /// That the decision is made, with these values of its conditions.
    pub fn goal(&self, literals: impl IntoIterator<Item = (usize, bool)>) -> Expr {
        self.reach.and(&Expr::all(literals.into_iter().map(|it| self.literal(it))))
    }
}

impl Evaluation {
    /// The conditions whose value is known.
    pub fn literals(&self) -> impl Iterator<Item = (usize, bool)> {
        self.truths.iter().enumerate().filter_map(|(at, truth)| Some((at, (*truth)?)))
    }

    /// The conditions that two cases are a pair for.
    pub fn pairings(&self, other: &Self) -> Vec<(usize, Pairing)> {
        if self.result == other.result {
            return Vec::new();
        }
        let may_differ =
            |at: &usize| self.truths[*at].is_none() || self.truths[*at] != other.truths[*at];
        let changed = (0..self.truths.len()).filter(may_differ).collect_vec();
        let read = changed.iter().filter(|at| self.is_read[**at] && other.is_read[**at]);
        let count = read.clone().count();
        let pairing = |&at: &usize| match self.truths[at].and(other.truths[at])? {
            _ if changed.len() == 1 => Some((at, Pairing::UniqueCause)),
            _ if count == 1 => Some((at, Pairing::ShortCircuit)),
            _ => (self.decides[at] && other.decides[at]).then_some((at, Pairing::Masking)),
        };
        read.filter_map(pairing).collect()
    }
}

impl Independence {
    /// The pairs among some cases that show it, as positions. A case has a value for every input,
    /// as `Solver::as_in_a_test` gives them.
    pub fn pairs(&self, cases: &[Vec<Value>]) -> Vec<(usize, usize)> {
        let evaluated = cases.iter().map(|it| self.predicate.evaluate(it)).enumerate();
        let evaluated = evaluated.filter_map(|(at, it)| Some((at, it?))).collect_vec();
        let is_ours = |&(at, pairing): &(usize, Pairing)| {
            at == self.condition && pairing <= self.pairing.max(Pairing::ShortCircuit)
        };
        let pairs = evaluated.iter().array_combinations();
        let shown = pairs.filter(|[a, b]| a.1.pairings(&b.1).iter().any(is_ours));
        shown.map(|[a, b]| (a.0, b.0)).collect()
    }
}
