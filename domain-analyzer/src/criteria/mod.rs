//! Criteria whose obligations are met by what a run does, and not by what its input is.
//!
//! [`Goals::met_by`] says which of them an input meets. `search` finds inputs for the rest.

mod control;
mod data_flow;
mod feasibility;
mod mark;
mod mutation;
mod outputs;
mod paths;

use std::cell::OnceCell;
use std::sync::Arc;

pub use self::mark::Mark;
use crate::model::{Expr, Program, Span, Value};
use crate::program::structure::{Lines, iterated};
use crate::program::{Callees, Ending, Routes, Trace, Watch, one_line, trace};
use crate::study::Study;

/// Rounds of a loop that a path may have, unless the user says otherwise.
pub const LOOP_BOUND: usize = 2;
const MAX_ROUTES: usize = 1000;
/// Steps for a run on an input that is given, and not just tried.
const MAX_STEPS: usize = 200_000;

pub struct Criterion {
    pub name: &'static str,
    pub summary: &'static str,
    /// Words for the name of a written test.
    pub topic: &'static str,
    pub goals: fn(&Function) -> Vec<Goal>,
}

pub static CRITERIA: &[&Criterion] = &[
    &control::STATEMENT,
    &control::BRANCH,
    &control::CONDITION,
    &control::MULTIPLE_CONDITION,
    &control::LOOPS,
    &paths::BASIS_PATHS,
    &paths::PATHS,
    &outputs::OUTPUTS,
    &data_flow::ALL_DEFS,
    &data_flow::P_USES,
    &data_flow::C_USES,
    &data_flow::ALL_USES,
    &mutation::MUTATION,
];

pub fn criterion(name: &str) -> Option<&'static Criterion> {
    CRITERIA.iter().copied().find(|it| it.name == name)
}

/// An obligation that a run meets.
#[derive(Clone, Debug)]
pub struct Goal {
    pub label: String,
    pub span: Span,
    pub mark: Mark,
    /// An input of which this holds is likely to meet it.
    pub hint: Option<Expr>,
}

/// A function, with what the criteria ask of it.
pub struct Function<'a> {
    pub study: &'a Study<'a>,
    pub program: &'a Arc<Program>,
    pub loop_bound: usize,
    /// Routes beyond which the rest are left out, and nothing is proved from their absence.
    pub max_routes: usize,
    /// The arguments of the user's tests. Where a criterion leaves a choice, it favours these.
    pub tested: Vec<Vec<Value>>,
    callees: Callees<'a>,
    lines: Lines,
    /// What its loops go through.
    iterated: Vec<Span>,
    routes: OnceCell<Routes>,
}

/// The obligations of some criteria for one function.
pub struct Goals<'a> {
    pub function: Function<'a>,
    pub list: Vec<Goal>,
}

/// What one input does for some goals, which are named by their places in the list.
pub struct Observation {
    pub trace: Trace,
    pub met: Vec<usize>,
    /// Mutants that hand other values to code that is not modelled, and so likely end otherwise.
    pub likely: Vec<usize>,
    /// Mutants that went another way but ended the same, with how far in the source they got.
    pub near: Vec<(usize, usize)>,
    /// The work that it took, in steps of the interpreter.
    pub steps: usize,
}

impl<'a> Function<'a> {
    /// `None` for a spec.
    pub fn of(study: &'a Study<'a>) -> Option<Self> {
        let program = study.program()?;
        Some(Self {
            study,
            program,
            loop_bound: LOOP_BOUND,
            max_routes: MAX_ROUTES,
            tested: Vec::new(),
            callees: Callees::new(study.library),
            lines: Lines::of(program),
            iterated: iterated(program),
            routes: OnceCell::new(),
        })
    }

    pub fn goals(self, criteria: &[&Criterion]) -> Goals<'a> {
        Goals { list: self.list(criteria), function: self }
    }

    /// An obligation that several of the criteria have is listed once.
    pub fn list(&self, criteria: &[&Criterion]) -> Vec<Goal> {
        let all = criteria.iter().flat_map(|it| (it.goals)(self));
        let mut seen = foldhash::HashSet::default();
        all.filter(|it| criteria.len() == 1 || seen.insert((it.span, it.label.clone()))).collect()
    }

    /// The traces of the user's tests.
    pub fn tested_runs(&self) -> Vec<Trace> {
        self.tested.iter().map(|it| self.trace(it, MAX_STEPS)).collect()
    }

    /// What the user should know if the routes were needed, and were too many.
    pub fn caveat(&self) -> Option<String> {
        let is_cut = self.routes.get().is_some_and(|it| !it.is_complete);
        is_cut.then(|| format!("It has over {} routes, so some paths are left out, and little is proved infeasible.", self.max_routes))
    }

    pub fn line(&self, span: Span) -> usize {
        self.lines.at(span)
    }

    /// Where the way has to be guessed, stand-ins for unknown values may make it a better guess.
    fn trace(&self, arguments: &[Value], max_steps: usize) -> Trace {
        let run = |has_stand_ins| {
            trace(
                self.program,
                arguments,
                &self.callees,
                Watch { max_steps, keeps_events: true, has_stand_ins },
            )
        };
        let plain = run(false);
        let bold = plain.has_guessed.then(|| run(true));
        match bold.filter(|it| !matches!(it.ending, Ending::Faults(_) | Ending::Stuck(_))) {
            Some(bold) => Trace { calls: plain.calls, steps: plain.steps + bold.steps, ..bold },
            None => plain,
        }
    }

    pub fn routes(&self) -> &Routes {
        let (flow, solver) = (self.study.flow.as_ref(), &self.study.solver);
        self.routes.get_or_init(|| Routes::of(flow, solver, self.loop_bound, self.max_routes))
    }

    fn code(&self, span: Span) -> String {
        one_line(span.of(&self.program.text))
    }

    /// The label ends with the line.
    fn goal(&self, what: impl AsRef<str>, span: Span, mark: Mark) -> Goal {
        Goal {
            label: format!("{} on line {}", what.as_ref(), self.line(span)),
            span,
            mark,
            hint: None,
        }
    }
}

impl Goals<'_> {
    /// The goals that a call with these arguments is sure to meet, by their places in the list.
    pub fn met_by(&self, arguments: &[Value]) -> Vec<usize> {
        self.observe_all(arguments).met
    }

    pub fn met_among(&self, arguments: &[Value], wanted: &[usize]) -> Vec<usize> {
        self.observe(arguments, wanted.iter().copied(), MAX_STEPS).met
    }

    pub fn observe_all(&self, arguments: &[Value]) -> Observation {
        self.observe(arguments, 0..self.list.len(), MAX_STEPS)
    }

    pub fn observe(
        &self,
        arguments: &[Value],
        wanted: impl IntoIterator<Item = usize>,
        max_steps: usize,
    ) -> Observation {
        let trace = self.function.trace(arguments, max_steps);
        let mut seen = Observation::new(trace);
        for at in wanted {
            match &self.list[at].mark {
                Mark::Kills(mutant) => {
                    mutation::try_out(&self.function, mutant, at, arguments, &mut seen)
                }
                mark => seen.met.extend(mark.is_in(&seen.trace).then_some(at)),
            }
        }
        seen
    }
}

impl Observation {
    pub fn new(trace: Trace) -> Self {
        Self { steps: trace.steps, trace, met: Vec::new(), likely: Vec::new(), near: Vec::new() }
    }

    /// Whether the run ends in a way that a test may assert, once its result is known.
    pub fn ends_well(&self, program: &Program) -> bool {
        match self.trace.ending {
            Ending::Returns(_) | Ending::Raises(_) => true,
            Ending::FallsOff => !program.promises_value,
            Ending::Faults(_) | Ending::Stuck(_) => false,
        }
    }
}
