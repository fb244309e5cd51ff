//! Cases that grow: each goal joins an earlier case if one input can serve both.

use crate::model::{Expr, Value};
use crate::study::Study;

/// The latest cases that the solver is asked to fit a goal into.
const MAX_TRIED: usize = 24;

pub struct Drafts<'a> {
    study: &'a Study<'a>,
    /// What is asked of each case, and an input that satisfies it.
    pub cases: Vec<(Expr, Vec<Value>)>,
    /// For each partition of a spec, that it has no invalid value. One may hide all else in a case.
    validity: Vec<Expr>,
}

impl<'a> Drafts<'a> {
    pub fn new(study: &'a Study) -> Self {
        let validity = if study.flow.is_none() { study.validity() } else { Vec::new() };
        Self { study, cases: Vec::new(), validity }
    }

    /// Adds goals that exclude one another. One without an input is left out.
    pub fn add(&mut self, goals: impl IntoIterator<Item = Expr>) {
        let (solver, mut free) = (&self.study.solver, Vec::from_iter(0..self.cases.len()));
        let valid = Expr::all(self.validity.iter().cloned());
        for goal in goals {
            solver.renew();
            // A value that no test can set would make a to-do of both.
            let shared = |at: &usize| {
                let both = self.cases[*at].0.and(&goal);
                let values = solver.witness(&both.and(&valid))?;
                (both.holds(&solver.as_in_a_test(&values)) == Some(true)).then_some((*at, values))
            };
            let holds =
                |values: &[Value]| goal.holds(values) == Some(true) && self.shows(values, &goal);
            let holding = free.iter().find(|at| holds(&self.cases[**at].1));
            let holding = holding.map(|at| (*at, self.cases[*at].1.clone()));
            match holding.or_else(|| free.iter().rev().take(MAX_TRIED).find_map(shared)) {
                Some((at, values)) => {
                    self.cases[at] = (self.cases[at].0.and(&goal), values);
                    free.retain(|it| *it != at);
                }
                None => self.cases.extend(self.most_valid(&goal).map(|values| (goal, values))),
            }
        }
    }

    /// Whether a case has no invalid value but in the inputs of a test.
    pub fn shows(&self, values: &[Value], test: &Expr) -> bool {
        let mut elsewhere =
            self.validity.iter().filter(|it| it.input_mask() & test.input_mask() == 0);
        elsewhere.all(|it| it.holds(values) != Some(false))
    }

    fn most_valid(&self, goal: &Expr) -> Option<Vec<Value>> {
        let (mut goal, mut values) = (goal.clone(), self.study.solver.witness(goal)?);
        for wish in &self.validity {
            let both = goal.and(wish);
            let kept = (wish.holds(&values) == Some(true)).then(|| values.clone());
            if let Some(found) = kept.or_else(|| self.study.solver.witness(&both)) {
                (goal, values) = (both, found);
            }
        }
        Some(values)
    }
}
