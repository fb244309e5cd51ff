//! What the front ends ask of a subject that is a state machine.

mod cases;
mod recordings;
mod table;
mod views;

use itertools::Itertools;

pub use self::recordings::{Replay, ReplayedRun};
use super::document::Content;
use super::{Document, Error};
use crate::languages::sequences::{Class, written_runs};
use crate::machines::{self, Coverage, Followed, Graph};
use crate::model::machine::Machine;
use crate::model::*;
use crate::study::Study;

/// A machine with the runs that its tests and recordings make.
struct Explored<'a> {
    graph: Graph<'a>,
    tests: Vec<(RecordedRun, Followed)>,
    recorded: Vec<(RecordedRun, Followed)>,
}

impl Explored<'_> {
    fn paths(&self) -> Vec<Vec<usize>> {
        self.tests.iter().chain(&self.recorded).map(|(_, it)| it.path.clone()).collect()
    }

    fn coverage(&self) -> Coverage {
        self.graph.coverage(&self.paths())
    }

    /// Whether its coverage says anything.
    fn is_tested(&self) -> bool {
        self.graph.study.subject.binding.is_some()
            || !self.tests.is_empty()
            || !self.recorded.is_empty()
    }
}

impl Document<'_> {
    /// The subject of this number, if it is a machine.
    pub(super) fn machine(&self, subject: usize) -> Option<&Subject> {
        let Content::Spec(_, reading) = &self.content else { return None };
        reading.subjects.get(subject).filter(|it| it.machine.is_some())
    }

    pub(super) fn machine_at(&self, selection: Span) -> Option<(usize, &Subject)> {
        let at = self.subject_at(selection)?;
        Some((at, self.machine(at)?))
    }

    /// `None` without a binding. The outer error says why that does not hold, and the inner one why
    /// tests need an adapter.
    fn class(&self, subject: &Subject) -> Option<Result<Result<Class, String>, String>> {
        Some(Class::bound(&self.sources, subject, subject.binding.as_ref()?))
    }

    fn explore<T>(
        &self,
        subject: &Subject,
        recorded: Vec<RecordedRun>,
        ask: impl FnOnce(&Explored) -> T,
    ) -> T {
        let study = Study::of_spec(self.within_parameters(subject), &self.sources);
        let mut graph = Graph::explore(subject.as_machine(), &study);
        let mut follow = |runs: Vec<RecordedRun>| {
            let followed = runs.iter().map(|run| graph.follow(run)).collect_vec();
            std::iter::zip(runs, followed).collect_vec()
        };
        let (tests, recorded) = (follow(written_runs(&self.sources, subject)), follow(recorded));
        ask(&Explored { graph, tests, recorded })
    }

    /// An argument has only the values that the parameter of its method can hold.
    fn within_parameters(&self, subject: &Subject) -> Subject {
        let mut narrowed = subject.clone();
        let Some(Ok(Ok(class))) = self.class(subject) else { return narrowed };
        for (event, method) in class.methods.iter().sorted_by_key(|it| it.0) {
            for ((_, input), param) in
                std::iter::zip(&subject.as_machine().events[*event].args, &method.params)
            {
                if let (own @ Type::Int(None), Type::Int(Some(_))) =
                    (&mut narrowed.inputs[*input].ty, &param.ty)
                {
                    *own = param.ty.clone();
                }
            }
        }
        narrowed
    }

    pub(super) fn machine_findings(&self, subject: &Subject) -> Vec<Finding> {
        let machine: &Machine = subject.as_machine();
        let study = Study::of_spec(subject.clone(), &self.sources);
        let mut graph = Graph::explore(machine, &study);
        let mut findings = machines::findings(&graph);
        if !subject.partitions.is_empty() {
            let of_classes = crate::checks::flaws(&study).into_iter().map(|it| it.finding);
            findings.extend(of_classes.filter(|it| subject.span.contains(it.span)));
        }
        if let Some((binding, Err(problem))) = subject.binding.as_ref().zip(self.class(subject)) {
            findings.push(Finding::new(
                Code::Syntax,
                binding.span,
                format!("This machine is not bound: {problem}"),
            ));
        }
        findings.extend(self.departures(&mut graph));
        findings.iter_mut().for_each(|it| it.subject = Some(subject.name.clone()));
        findings
    }

    fn whole(subject: &Subject) -> Result<&Subject, Error> {
        match subject.has_broken_parts() {
            true => Err(Error(format!(
                "`{}` has syntax errors, which `fencepost check` lists",
                subject.name
            ))),
            false => Ok(subject),
        }
    }
}
