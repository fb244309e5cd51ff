//! Limits: the comparisons of numbers in a subject.

use std::cmp::Ordering;

use itertools::Itertools;

use super::{Study, conditions, decides, in_words, is_readable};
use crate::logic::{Bound, Linear};
use crate::model::*;

/// Limits of one subject beyond which the rest get no edges.
const MAX_LIMITS: usize = 2000;

/// A comparison of numbers, in a class, a rule or a function.
#[derive(Clone)]
pub struct Limit {
    /// With a constant on the right, unless it relates several terms.
    pub left: Expr,
    pub cmp: Cmp,
    pub right: Expr,
    /// The distance to the nearest other value.
    pub step: Num,
    /// The step is only the readable one of a float.
    pub is_dense: bool,
    /// What must hold for the comparison to be made.
    pub reach: Expr,
    /// What must hold for it to make a difference.
    pub matters: Expr,
    /// For a function, the condition that makes it.
    pub condition: Option<Expr>,
    /// The class or rule, or else the comparison's text.
    pub owner: String,
    /// The test of the class or rule.
    pub region: Option<Expr>,
    pub span: Span,
    pub repeats: bool,
}

impl Limit {
    pub fn relates_terms(&self) -> bool {
        self.right.value().is_none()
    }

    pub fn test(&self) -> Expr {
        self.left.compare(self.cmp, &self.right)
    }

    /// The right side, moved by some steps.
    pub fn moved(&self, study: &Study, steps: i64) -> Expr {
        let (distance, ty) = (&self.step * &Num::from(steps), study.ty(&self.left));
        if let Some(limit) = self.right.value().and_then(Value::as_num) {
            return Expr::constant(ty.present().value_at(&(&limit + &distance)));
        }
        let unit = match ty.present() {
            Type::Time(_) => Type::Time(TimeKind::Duration),
            Type::Decimal(_) => Type::Decimal(0),
            _ => Type::Number,
        };
        let by = Expr::constant(unit.value_at(&distance.abs()));
        match steps {
            0 => self.right.clone(),
            _ => {
                Expr::apply(if steps < 0 { Op::Sub } else { Op::Add }, vec![self.right.clone(), by])
            }
        }
    }

    pub fn point(&self, study: &Study, steps: i64) -> Expr {
        self.left.compare(Cmp::Eq, &self.moved(study, steps))
    }

    /// The offsets of the last value on one side and the first on the other.
    pub fn offsets(&self) -> &'static [i64] {
        match self.cmp {
            Cmp::Lt | Cmp::Ge => &[-1, 0],
            Cmp::Le | Cmp::Gt => &[0, 1],
            Cmp::Eq | Cmp::Ne => &[-1, 0, 1],
        }
    }
}

pub fn limits(study: &Study) -> Vec<Limit> {
    let mut found = Finder { study, limits: Vec::new() };
    let subject = &study.subject;
    for class in subject.partitions.iter().flat_map(|it| &it.classes).filter(|it| !it.otherwise) {
        found.in_region(&class.test, &class.test, &class.name, class.test_span);
    }
    let of_classes: Vec<Expr> = found.limits.iter().map(Limit::test).collect();
    let first_of_rules = found.limits.len();
    for table in &subject.tables {
        for (at, rule) in table.rules.iter().enumerate().take(MAX_LIMITS) {
            let region = study.region(table, at);
            rule.cells.iter().for_each(|it| {
                found.in_region(it.test(), &region, &format!("rule {}", rule.number), it.span)
            });
        }
    }
    // A cell that names a class has no edges of its own.
    found.limits.extract_if(first_of_rules.., |it| of_classes.contains(&it.test())).for_each(drop);
    for cause in subject.graph.causes() {
        let first = conditions(&cause.test).first().copied();
        let reads = |test: &Expr| test.parts().any(|it| Some(it) == first);
        if let Some((_, effect)) = subject.graph.effects().find(|it| reads(&it.1.test)) {
            found.in_region(&cause.test, &effect.test, &effect.name, cause.span);
        }
    }
    for condition in
        study.flow.iter().flat_map(|flow| flow.conditions.iter().map(move |it| (flow, it)))
    {
        found.in_code(condition.0, condition.1);
    }
    for input in &subject.inputs {
        if let Some(domain) = &input.domain {
            found.in_region(domain, domain, &format!("the range of {}", input.name), input.span);
        }
    }
    for constraint in &subject.constraints {
        found.in_region(&constraint.test, &constraint.test, "a requirement", constraint.span);
    }
    found.with_readable_steps()
}

pub fn limit_of(study: &Study, comparison: &Expr) -> Option<Limit> {
    let mut found = Finder { study, limits: Vec::new() };
    found.limits.extend(found.limit(comparison, Span::default()));
    found.with_readable_steps().pop()
}

struct Finder<'a> {
    study: &'a Study<'a>,
    limits: Vec<Limit>,
}

impl Finder<'_> {
    fn in_region(&mut self, test: &Expr, region: &Expr, owner: &str, span: Span) {
        for condition in conditions(test) {
            for limit in self
                .comparisons(condition)
                .iter()
                .filter_map(|it| self.limit(it, span))
                .collect_vec()
            {
                let matters = decides(condition, region);
                // What the region asks of this very term is settled by the edge's value.
                let is_elsewhere =
                    |part: &&Expr| !part.parts().any(|it| it == condition || *it == limit.left);
                let others = Expr::all(region.conjuncts().iter().filter(is_elsewhere).cloned());
                let (owner, region) = (owner.to_owned(), Some(region.clone()));
                self.limits.push(Limit { reach: others, matters, owner, region, ..limit });
            }
        }
    }

    fn in_code(&mut self, flow: &crate::program::Flow, condition: &crate::program::Condition) {
        let is_around = |it: &&crate::program::Decision| {
            it.span.contains(condition.span) && conditions(&it.test).contains(&&condition.test)
        };
        let decision = flow.decisions.iter().find(is_around);
        let test = self.study.solver.with_guesses(&condition.test);
        for limit in self
            .comparisons(&test)
            .iter()
            .filter_map(|it| self.limit(it, condition.span))
            .collect_vec()
        {
            self.limits.push(Limit {
                reach: condition.reach.clone(),
                matters: decision
                    .map_or(Expr::truth(true), |it| decides(&condition.test, &it.test)),
                owner: match condition.origin {
                    crate::program::Source::Own | crate::program::Source::Implicit => {
                        flow.text(condition.span)
                    }
                    _ if is_readable(&test) => in_words(&test),
                    _ => flow.text(condition.span),
                },
                repeats: condition.repeats,
                condition: Some(test.clone()),
                ..limit
            });
        }
    }

    /// The comparisons of numbers that a condition amounts to.
    fn comparisons(&self, condition: &Expr) -> Vec<Expr> {
        let within = |term: &Expr, low: i64, high: Option<i64>| {
            let bounds =
                [Some((Cmp::Ge, low)), high.map(|high| (Cmp::Le, high))].into_iter().flatten();
            bounds.map(|(cmp, bound)| term.compare_to(cmp, Value::int(bound))).collect()
        };
        match condition.operation() {
            Some((Op::Compare(_), _)) => vec![condition.clone()],
            Some((Op::Every(level), [list, test])) => {
                let first =
                    Expr::apply(Op::Index(Lookup::FromEnd), vec![list.clone(), Expr::int(0)]);
                conditions(&test.substitute(&Expr::item(*level), &first))
                    .into_iter()
                    .cloned()
                    .collect()
            }
            Some((Op::Contains, [container, item])) => {
                match (container.value(), container.operands_of(&Op::MakeRange)) {
                    (Some(&Value::Range { start, stop, step: 1 }), _) => {
                        within(item, start, Some(stop.saturating_sub(1)))
                    }
                    (_, Some([start, stop, _])) => {
                        vec![item.compare(Cmp::Ge, start), item.compare(Cmp::Lt, stop)]
                    }
                    _ => Vec::new(),
                }
            }
            Some((Op::Matches(pattern), [text])) if self.study.flow.is_none() => {
                let (length, sizes) = (
                    Expr::apply(Op::Len(Unit::Chars), vec![text.clone()]),
                    pattern.hir().properties(),
                );
                // The sizes count bytes, so they are lengths only if such a text matches.
                let is_length = |size: &i64| {
                    self.study
                        .solver
                        .witness(&condition.and(&length.compare_to(Cmp::Eq, Value::int(*size))))
                        .is_some()
                };
                let [least, most] = [sizes.minimum_len(), sizes.maximum_len()]
                    .map(|it| it.map(|it| it as i64).filter(is_length));
                let is_longest = |size: &i64| {
                    self.study.solver.is_impossible(
                        &condition.and(&length.compare_to(Cmp::Gt, Value::int(*size))),
                    )
                };
                least
                    .map(|it| within(&length, it, most.or(least.filter(is_longest))))
                    .unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }

    fn limit(&self, comparison: &Expr, span: Span) -> Option<Limit> {
        let (left, cmp, right) =
            comparison.as_comparison().filter(|_| self.limits.len() < MAX_LIMITS)?;
        let ty = |term: &Expr| self.study.whole(self.study.ty(term)).present().clone();
        let terms = Linear::difference(left, right)?.terms;
        let is_known = !comparison.parts().any(|part| part.value() == Some(&Value::Unknown))
            || terms.len() == 1;
        if terms.is_empty() || !is_known || !terms.iter().all(|(term, _)| ty(term).is_numeric()) {
            return None;
        }
        let (left, cmp, right, step) = match Bound::of(comparison) {
            Some(Bound { term, cmp, limit }) => {
                let step = ty(&term).step();
                let on_grid = step.as_ref().map_or(limit.clone(), |step| limit.floor_to(step));
                let at_limit =
                    comparison.substitute(&term, &Expr::constant(ty(&term).value_at(&limit)));
                let cmp = match cmp {
                    // `n * 0.07 > 7` holds at 100, by rounding.
                    _ if on_grid == limit
                        && at_limit.as_bool() == Some(!cmp.accepts(Ordering::Equal)) =>
                    {
                        cmp.toggled()
                    }
                    _ if on_grid == limit => cmp,
                    Cmp::Lt | Cmp::Le => Cmp::Le,
                    Cmp::Gt | Cmp::Ge => Cmp::Gt,
                    Cmp::Eq | Cmp::Ne => return None,
                };
                (term.clone(), cmp, Expr::constant(ty(&term).value_at(&on_grid)), step)
            }
            None => {
                let grid = terms.iter().try_fold(Num::ZERO, |grid, (term, factor)| {
                    Some(grid.gcd(&(factor * &ty(term).step()?)))
                });
                (left.as_written().clone(), cmp, right.as_written().clone(), grid)
            }
        };
        let (always, is_dense) = (Expr::truth(true), step.is_none());
        Some(Limit {
            left,
            cmp,
            right,
            step: step.unwrap_or(Num::ONE),
            is_dense,
            reach: always.clone(),
            matters: always,
            condition: None,
            owner: String::new(),
            region: None,
            span,
            repeats: false,
        })
    }

    /// A float's step is one digit finer than the limits on the same term, if a float can tell that.
    fn with_readable_steps(mut self) -> Vec<Limit> {
        const MAX_PLACES: u32 = 12;
        let places =
            |limit: &Limit| limit.right.value().and_then(Value::as_num).and_then(|it| it.places());
        let finest = self
            .limits
            .iter()
            .map(|it| (it.left.clone(), places(it).unwrap_or(0)))
            .into_grouping_map()
            .max();
        for limit in self.limits.iter_mut().filter(|it| it.is_dense) {
            let own = places(limit).unwrap_or(0);
            let places = if finest[&limit.left] > MAX_PLACES { own } else { finest[&limit.left] };
            let size = limit.right.value().and_then(Value::as_f64).map_or(0.0, f64::abs);
            let last_digit = (size.log10().floor() - f64::from(f64::DIGITS - 1)) as i32;
            limit.step = Num::power_of_ten(last_digit.max(-1 - places as i32));
        }
        self.limits
    }
}
