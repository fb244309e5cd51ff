//! The real function as a bench, for when the interpreter has to leave out some of its code.

use itertools::Itertools;

use super::{Bench, Trial};
use crate::criteria::{Goals, Mark, Observation};
use crate::files::Sources;
use crate::languages::running::trials::{Change, Plan, Tried, can_try, try_out};
use crate::model::*;
use crate::program::{Ending, Event, Trace};

pub struct Real<'a> {
    goals: &'a Goals<'a>,
    sources: &'a Sources<'a>,
}

impl<'a> Real<'a> {
    /// `None` unless the function can be run this way, and a real run shows all the goals.
    pub fn new(goals: &'a Goals<'a>, sources: &'a Sources<'a>) -> Option<Self> {
        let function = goals.function.program;
        let are_shown = goals
            .list
            .iter()
            .all(|it| matches!(it.mark, Mark::Kills(_) | Mark::Event(Event::Decision(..))));
        let is_callable = function.obstacle.is_none() && !function.is_async;
        (are_shown && is_callable && can_try(sources, function)).then_some(Self { goals, sources })
    }

    fn observation(&self, trial: &Trial, tried: Tried) -> Observation {
        let mut trace = Trace::new(match tried {
            Tried { ends_well: false, .. } => Ending::Faults(Fault::BadValue),
            Tried { raises: true, .. } => Ending::Raises(Name::default()),
            Tried { truth, .. } => Ending::Returns(truth.map_or(Value::Null, Value::Bool)),
        });
        trace.last = Span::at(tried.decisions.last().map_or(0, |it| it.0 + usize::from(it.2)));
        let decisions =
            tried.decisions.iter().map(|it| Event::Decision(Span::new(it.0, it.1), it.2));
        let gaps = tried.gaps.iter().map(|it| Event::Comparison(Span::new(it.0, it.1), it.2));
        trace.calls.push(decisions.chain(gaps).collect());
        let is_met =
            |at: &usize| tried.kills.contains(at) || self.goals.list[*at].mark.is_in(&trace);
        let met = trial.goals.iter().copied().filter(is_met).collect();
        Observation { met, steps: 2 * tried.runs, ..Observation::new(trace) }
    }
}

impl Bench for Real<'_> {
    fn observe(&self, trials: &[Trial], once: bool) -> Vec<Observation> {
        let function = self.goals.function.program;
        let mutants = self.goals.list.iter().map(|goal| {
            let Mark::Kills(mutant) = &goal.mark else { return None };
            Some(Change {
                span: goal.span,
                text: mutant.edit.as_ref().map(|it| it.text.as_str()),
                comparison: mutant
                    .comparison
                    .map(|it| (it.span, it.before.symbol(), it.after.symbol(), it.shift)),
            })
        });
        let mutants = mutants.collect_vec();
        let wanted = |trial: &Trial| {
            trial.goals.iter().copied().filter(|at| mutants[*at].is_some()).collect()
        };
        let suite = Suite::of_calls(function, trials.iter().map(|it| it.arguments.clone()));
        let plan = Plan {
            path: &function.path,
            name: &function.name,
            text: &function.text,
            span: (function.span.start, function.span.end),
            trials: trials.iter().map(wanted).collect(),
            mutants,
            once,
        };
        let tried = (!trials.is_empty()).then(|| try_out(self.sources, &suite, plan)).flatten();
        std::iter::zip(trials, tried.unwrap_or_default())
            .map(|(trial, it)| self.observation(trial, it))
            .collect()
    }
}
