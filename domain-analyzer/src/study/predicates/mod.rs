//! The decisions of a subject, and the cases that test their logic.

mod diagram;
mod drafts;
mod effects;
mod links;
mod operators;
mod pairs;
mod search;

use std::sync::Arc;

use itertools::Itertools;

pub use self::drafts::Drafts;
pub use self::effects::derived_table;
pub use self::operators::{Pin, demands, truth_values};
pub use self::pairs::{Pairs, independent_rows};
use super::{Study, conditions, in_words};
use crate::model::predicate::{Circuit, Gate, Predicate};
use crate::model::*;
use crate::program::{ExitKind, Flow, Source, one_line};

/// A decision with more conditions is taken apart, and each operand is tested on its own.
const MAX_CONDITIONS: usize = 256;
/// In a larger table each rule is a decision, and not each outcome.
const MAX_RULES: usize = 64;

impl Study<'_> {
    /// In a spec: its effects, its classes and what leads to each outcome, or else its named
    /// conditions. In a function: its branches, and each other "and" and "or".
    pub fn predicates(&self) -> Vec<Arc<Predicate>> {
        let all = self.flow.as_ref().map_or_else(|| self.in_spec(), |flow| self.in_code(flow));
        let key = |it: &Predicate| {
            let tests = it.conditions.iter().map(|it| it.1.clone()).collect_vec();
            let is_negated = matches!(it.circuit, Circuit::Not(_));
            let circuit = it.circuit.clone();
            (it.reach.clone(), tests, if is_negated { circuit.negated() } else { circuit })
        };
        all.into_iter().flat_map(within_limit).unique_by(key).map(Arc::new).collect()
    }

    fn in_spec(&self) -> Vec<Predicate> {
        let always = Expr::truth(true);
        let mut tests: Vec<(String, Expr)> = Vec::new();
        for class in self.subject.partitions.iter().flat_map(|it| &it.classes) {
            tests.extend((!class.otherwise).then(|| (class.name.clone(), class.test.clone())));
        }
        for table in &self.subject.tables {
            let mut groups: Vec<Vec<usize>> = Vec::new();
            for (at, rule) in table.rules.iter().enumerate() {
                let may_join = table.rules.len() <= MAX_RULES && rule.outcome != Outcome::Open;
                let mut alike = groups.iter_mut().take_while(|_| may_join);
                match alike.find(|it| table.rules[it[0]].outcome == rule.outcome) {
                    Some(group) => group.push(at),
                    None => groups.push(vec![at]),
                }
            }
            tests.extend(groups.iter().map(|group| {
                let region = |at: &usize| match table.rules.len() <= MAX_RULES {
                    true => table.region(*at),
                    false => table.rules[*at].test(),
                };
                let numbers = group.iter().map(|at| table.rules[*at].number).join(" or ");
                (format!("rule {numbers}"), Expr::any(group.iter().map(region)))
            }));
        }
        let written = tests.into_iter().filter_map(|it| self.predicate(it.0, &always, &it.1));
        let graph = &self.subject.graph;
        let effects = graph.effects().map(|(at, _)| self.of_vertex(at, true));
        let mut predicates = effects.chain(written).collect_vec();
        if predicates.is_empty() {
            let circuits = graph.vertices.iter().flat_map(|it| &it.circuit);
            let read = circuits.flat_map(Circuit::occurrences).collect_vec();
            let named = graph.vertices.iter().positions(|it| it.circuit.is_some());
            predicates
                .extend(named.filter(|at| !read.contains(at)).map(|at| self.of_vertex(at, true)));
        }
        for claim in self.stated_claims() {
            let Outcome::Returns(values) = claim.outcome else { continue };
            let inside = values.iter().flat_map(|value| {
                let chosen = value.parts().filter_map(|it| Some(&it.operands_of(&Op::If)?[0]));
                value.is_test().then_some(value).into_iter().chain(chosen)
            });
            predicates.extend(
                inside.filter_map(|it| self.predicate(one_line(&in_words(it)), &claim.region, it)),
            );
        }
        predicates
    }

    /// A cause is one condition. One that tests several terms is taken apart if `splits`.
    fn of_vertex(&self, at: usize, splits: bool) -> Predicate {
        let graph = &self.subject.graph;
        let mut reader = Reader { study: self, conditions: Vec::new() };
        let circuit = graph.traced_back(at).replace(&mut |at| {
            let (name, test) = (&graph.vertices[at].name, &graph.vertices[at].test);
            let mut apart = Reader { study: self, conditions: Vec::new() };
            match splits
                && self.as_set(test).is_none()
                && apart.circuit(test).occurrences().len() > 1
            {
                true => reader.circuit(test),
                false => reader.condition(name.to_string(), test),
            }
        });
        let (name, reach) = (graph.vertices[at].name.to_string(), Expr::truth(true));
        Predicate { name, reach, circuit, conditions: reader.conditions, short_circuits: false }
    }

    fn in_code(&self, flow: &Flow) -> Vec<Predicate> {
        let is_written = |origin: Source| matches!(origin, Source::Own | Source::Row);
        let branches = flow.decisions.iter().filter(|it| is_written(it.origin));
        let branches =
            branches.filter_map(|it| self.predicate(flow.text(it.span), &it.reach, &it.test));
        let results = flow.exits.iter().filter_map(|exit| {
            let ExitKind::Returns(value) = &exit.kind else { return None };
            let is_decision = value.gives_operand() || self.ty(value) == Type::Bool;
            self.predicate(
                "the result".into(),
                &exit.reach,
                &is_decision.then(|| value.as_tested())?,
            )
        });
        let mut predicates = branches.chain(results).collect_vec();
        // The outer ones come last, and what is part of a decision is tested with it.
        for junction in flow.junctions.iter().rev().filter(|it| is_written(it.origin)) {
            let name = flow.text(junction.span);
            let new = self.predicate(name, &junction.reach, &junction.test).filter(|new| {
                let holds =
                    |it: &Predicate| new.conditions.iter().all(|c| it.conditions.contains(c));
                !predicates.iter().any(holds)
            });
            predicates.extend(new);
        }
        predicates
    }

    /// `None` for a test that always comes out the same.
    fn predicate(&self, name: String, reach: &Expr, test: &Expr) -> Option<Predicate> {
        let test = self.likely(test);
        let mut reader = Reader { study: self, conditions: Vec::new() };
        let circuit = test.value().is_none().then(|| reader.circuit(&test))?;
        Some(Predicate {
            name,
            reach: reach.clone(),
            circuit,
            conditions: reader.conditions,
            short_circuits: self.flow.is_some(),
        })
    }
}

fn within_limit(whole: Predicate) -> Vec<Predicate> {
    let parts = match &whole.circuit {
        Circuit::Not(inner) if whole.conditions.len() > MAX_CONDITIONS => &[*inner.clone()][..],
        Circuit::Join(_, parts) if whole.conditions.len() > MAX_CONDITIONS => parts,
        _ => return vec![whole],
    };
    let part = |part: &Circuit| {
        let (circuit, used) = renumbered(part);
        Predicate {
            name: format!("a part of {}", whole.name.trim_start_matches("a part of ")),
            reach: whole.reach.clone(),
            circuit,
            conditions: used.iter().map(|at| whole.conditions[*at].clone()).collect(),
            short_circuits: whole.short_circuits,
        }
    };
    parts.iter().map(part).flat_map(within_limit).collect()
}

/// A circuit whose conditions count from 0, and the number that each had before.
fn renumbered(circuit: &Circuit) -> (Circuit, Vec<usize>) {
    let mut used = Vec::new();
    (circuit.replace(&mut |at| Circuit::Condition(position(&mut used, at))), used)
}

/// Where an item is in a list, to which it is added if it is new.
fn position<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|it| *it == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

/// Takes a test apart into its conditions.
struct Reader<'a> {
    study: &'a Study<'a>,
    conditions: Vec<(String, Expr)>,
}

impl Reader<'_> {
    fn circuit(&mut self, test: &Expr) -> Circuit {
        let is_flag = |it: &Expr| it.is_test() || self.study.ty(it) == Type::Bool;
        match test.operation() {
            Some((Op::Not, [inner])) => self.circuit(inner).negated(),
            Some((Op::And, parts)) if self.study.flow.is_none() => self.guarded(parts),
            Some((Op::And, parts)) => self.join(Gate::And, parts),
            Some((Op::Or, parts)) => self.join(Gate::Or, parts),
            Some((Op::If, [choice, then, otherwise])) => match () {
                () if then == choice => self.circuit(&choice.or(otherwise)),
                () if otherwise == choice => self.circuit(&choice.and(then)),
                () => self.circuit(&choice.and(then).or(&choice.not().and(otherwise))),
            },
            Some((Op::Bits(bits), parts)) if parts.iter().all(is_flag) => match bits {
                Bitwise::And => self.join(Gate::And, parts),
                Bitwise::Or => self.join(Gate::Or, parts),
                _ => self.join(Gate::Xor, parts),
            },
            Some((Op::Compare(cmp @ (Cmp::Eq | Cmp::Ne)), parts)) if parts.iter().all(is_flag) => {
                let (constants, tests): (Vec<_>, Vec<_>) =
                    parts.iter().cloned().partition(|it| it.value().is_some());
                let differs = self.join(Gate::Xor, &tests);
                let is_with_true = constants.iter().any(|it| it.as_bool() == Some(true));
                if (*cmp == Cmp::Eq) == is_with_true { differs } else { differs.negated() }
            }
            _ => self.condition(in_words(test), test),
        }
    }

    fn join(&mut self, gate: Gate, parts: &[Expr]) -> Circuit {
        Circuit::join(gate, parts.iter().map(|it| self.circuit(it)).collect_vec())
    }

    /// In a spec, a test of what is not there is false. The guard that makes it so belongs to that
    /// test, and is no condition of its own.
    fn guarded(&mut self, parts: &[Expr]) -> Circuit {
        let (mut circuits, mut taken) = (Vec::new(), Vec::new());
        for (at, part) in parts.iter().enumerate() {
            let is_plain = conditions(part).len() == 1;
            let guards = (0..at).filter(|it| is_plain && guards(&parts[*it], part)).collect_vec();
            let whole = Expr::all(guards.iter().map(|it| parts[*it].clone())).and(part);
            circuits.push((!guards.is_empty()).then_some(whole));
            taken.extend(guards);
        }
        let kept = circuits.iter().enumerate().filter(|(at, _)| !taken.contains(at));
        let circuits = kept.map(|(at, whole)| match whole {
            Some(whole) => self.condition(in_words(&parts[at]), whole),
            None => self.circuit(&parts[at]),
        });
        Circuit::join(Gate::And, circuits.collect_vec())
    }

    fn condition(&mut self, name: String, test: &Expr) -> Circuit {
        let known = self.conditions.iter().position(|it| it.1 == *test);
        Circuit::Condition(known.unwrap_or_else(|| {
            self.conditions.push((one_line(&name), test.clone()));
            self.conditions.len() - 1
        }))
    }
}

/// Whether a test would fault without another: of null, of a missing item, of a quotient by zero.
fn guards(guard: &Expr, test: &Expr) -> bool {
    let Some((term, cmp, limit)) = guard.as_comparison() else { return false };
    let needs = |part: &Expr| match (part.operation(), term.operation()) {
        _ if cmp == Cmp::Ne && limit.value() == Some(&Value::Null) => part == term,
        (Some((Op::Div | Op::FloatDiv | Op::Quotient(_) | Op::Remainder(_), [_, by])), _) => {
            cmp == Cmp::Ne && by == term
        }
        (Some((Op::Index(_), [list, _]) | (Op::Min | Op::Max, [list])), Some((Op::Len(_), of))) => {
            *list == of[0]
        }
        _ => false,
    };
    guard != test && test.parts().any(needs)
}
