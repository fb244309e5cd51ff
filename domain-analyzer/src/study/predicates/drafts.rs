//! Cases that grow: each goal joins an earlier case if one input can serve both.

use crate::model::{Expr, Value};
use crate::study::Study;

/// The latest cases that the solver is asked to fit a goal into.
const MAX_TRIED: usize = 24;

pub struct Drafts<'a> {
    study: &'a Study<'a>,
    /// What is asked of each case, and an input that satisfies it.
    pub cases: Vec<(Expr, Vec<Value>)>,
    valid: Expr,
}

impl<'a> Drafts<'a> {
    pub fn new(study: &'a Study) -> Self {
        let validity = study.flow.is_none().then(|| study.validity());
        Self { study, cases: Vec::new(), valid: Expr::all(validity.into_iter().flatten()) }
    }

    /// Adds goals that exclude one another. One without an input is left out.
    pub fn add(&mut self, goals: impl IntoIterator<Item = Expr>) {
        let (solver, mut free) = (&self.study.solver, Vec::from_iter(0..self.cases.len()));
        for goal in goals {
            solver.renew();
            // An invalid value may hide all else, and a value that no test can set makes a to-do.
            let shared = |at: &usize| {
                let both = self.cases[*at].0.and(&goal);
                let values = solver.witness(&both.and(&self.valid))?;
                (both.holds(&solver.as_in_a_test(&values)) == Some(true)).then_some((*at, values))
            };
            let holding = free.iter().find(|at| goal.holds(&self.cases[**at].1) == Some(true));
            let holding = holding.map(|at| (*at, self.cases[*at].1.clone()));
            match holding.or_else(|| free.iter().rev().take(MAX_TRIED).find_map(shared)) {
                Some((at, values)) => {
                    self.cases[at] = (self.cases[at].0.and(&goal), values);
                    free.retain(|it| *it != at);
                }
                None => {
                    let valid = solver.witness(&goal.and(&self.valid));
                    let values = valid.or_else(|| solver.witness(&goal));
                    self.cases.extend(values.map(|values| (goal, values)));
                }
            }
        }
    }
}
