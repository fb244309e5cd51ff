//! Which goals no input can meet, and why. Only a proof counts.

use itertools::Itertools;

use super::{Function, Goal, Mark};
use crate::model::{Expr, Span, Value};
use crate::program::{Conflict, Event, Route};
use crate::study::listed;

impl Function<'_> {
    /// Why no input meets a goal, if that is proved.
    pub fn obstacle(&self, goal: &Goal) -> Option<String> {
        let solver = &self.study.solver;
        solver.renew();
        let is_impossible =
            |test: &Expr| test.as_bool() == Some(false) || solver.is_impossible(test);
        match &goal.mark {
            Mark::Kills(mutant) => {
                is_impossible(&self.difference(mutant)?).then(|| "it is equivalent".into())
            }
            Mark::Returns(..) | Mark::Raises(_) => {
                is_impossible(goal.hint.as_ref()?).then(|| "no input leads there".into())
            }
            mark => {
                let routes = self.routes();
                let has_it = |route: &&Route| mark.is_among(&route.events);
                if routes.possible().any(|it| has_it(&it)) {
                    return None;
                }
                if !routes.is_complete {
                    return self.dead_branch(mark).then(|| "no input leads there".into());
                }
                let conflicts =
                    routes.list.iter().filter(has_it).filter_map(|it| it.conflict.as_ref());
                let telling = conflicts.min_by_key(|it| {
                    (it.last().is_none_or(|it| !goal.span.contains(it.0)), it.len())
                });
                Some(telling.map_or("no path leads there".into(), |it| self.explain(it)))
            }
        }
    }

    /// Inputs that the solver offers for a goal. They may fail to meet it.
    pub fn proposals(&self, goal: &Goal) -> Vec<Vec<Value>> {
        const MAX_ROUTES: usize = 3;
        let solver = &self.study.solver;
        solver.renew();
        let tests = match (&goal.hint, &goal.mark) {
            (Some(hint), _) => vec![hint.clone()],
            (_, Mark::Kills(mutant)) => self.difference(mutant).into_iter().collect(),
            (_, Mark::Event(Event::Decision(..))) => Vec::new(),
            (_, mark) => {
                let routes = self.routes().possible().filter(|it| mark.is_among(&it.events));
                routes.take(MAX_ROUTES).map(|it| it.test.clone()).collect()
            }
        };
        tests
            .iter()
            .filter_map(|it| solver.witness(it))
            .map(|it| it[..self.study.arity()].to_vec())
            .collect()
    }

    /// For a function with too many routes: the executor's view of a branch outside loops.
    fn dead_branch(&self, mark: &Mark) -> bool {
        let (Mark::Event(Event::Decision(span, truth)), Some(flow)) = (mark, &self.study.flow)
        else {
            return false;
        };
        let is_looped =
            crate::program::structure::loops(self.program).iter().any(|it| it.span.contains(*span));
        let only = flow.decisions.iter().filter(|it| it.span == *span && !is_looped).exactly_one();
        only.is_ok_and(|it| self.study.solver.is_impossible(&it.reach.and(&it.test.to_be(*truth))))
    }

    fn explain(&self, conflict: &Conflict) -> String {
        let said = |(span, truth): &(Span, bool)| {
            format!("{} on line {}", self.outcome(*span, *truth), self.line(*span))
        };
        match &conflict[..] {
            [only] => format!("{} cannot happen there", said(only)),
            [earlier @ .., last] => {
                format!("{} conflicts with {}", said(last), listed(earlier.iter().map(said)))
            }
            [] => String::new(),
        }
    }
}
