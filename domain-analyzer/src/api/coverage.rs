//! How much of each criterion the user's own tests meet.

use foldhash::HashSet;
use itertools::Itertools;
use serde::Serialize;

use super::bindings::Pair;
use super::document::no_such;
use super::{Block, Document, Error, Preview};
use crate::criteria::{CRITERIA, Criterion, Function, Goal, Goals, LOOP_BOUND, criterion};
use crate::model::ExistingCase;
use crate::program::one_line;
use crate::program::structure::loops;
use crate::study::{Study, counted};
use crate::suite::is_met;
use crate::techniques::{TECHNIQUES, Technique};

/// Beyond these, a hover leaves the figures to the command.
const HOVER_ROUTES: usize = 64;
const HOVER_TESTS: usize = 100;
const HOVER_CONDITIONS: usize = 20;

#[derive(Serialize)]
pub struct Coverage {
    pub subject: String,
    /// The cases that the tests hold and do not skip.
    pub cases: usize,
    pub criteria: Vec<Figure>,
    /// Why a figure may be off.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Figure {
    pub name: &'static str,
    pub met: usize,
    /// Without those that are proved infeasible.
    pub total: usize,
    pub missing: Vec<String>,
    pub infeasible: Vec<Infeasible>,
}

#[derive(Serialize)]
pub struct Infeasible {
    pub label: String,
    pub reason: String,
}

impl Figure {
    fn new(name: &'static str) -> Self {
        Self { name, met: 0, total: 0, missing: Vec::new(), infeasible: Vec::new() }
    }

    fn count(&mut self, label: &str, is_met: bool, obstacle: impl FnOnce() -> Option<String>) {
        match (!is_met).then(obstacle) {
            None => self.met += 1,
            Some(None) => self.missing.push(label.into()),
            Some(Some(reason)) => self.infeasible.push(Infeasible { label: label.into(), reason }),
        }
        self.total = self.met + self.missing.len();
    }

    fn row(&self) -> Vec<String> {
        let percent = (100 * self.met).checked_div(self.total).map(|it| format!("{it}%"));
        let infeasible = (!self.infeasible.is_empty()).then(|| self.infeasible.len().to_string());
        vec![
            self.name.to_owned(),
            format!("{} of {}", self.met, self.total),
            percent.unwrap_or_default(),
            infeasible.unwrap_or_default(),
            self.missing.first().map(|it| one_line(it)).unwrap_or_default(),
        ]
    }

    /// A list of what is missing, and one of what is infeasible.
    fn shortfalls(&self) -> Vec<Block> {
        let (missing, infeasible) = (self.missing.iter(), self.infeasible.iter());
        let lists: [(_, Vec<String>); 2] = match self.name {
            "mutation" => [
                ("Survivors", missing.map(|it| format!("no test {it}")).collect()),
                (
                    "Equivalent mutants",
                    infeasible.map(|it| format!("no input {}", it.label)).collect(),
                ),
            ],
            _ => [
                ("Missing", missing.cloned().collect()),
                (
                    "Infeasible",
                    infeasible.map(|it| format!("{}, since {}", it.label, it.reason)).collect(),
                ),
            ],
        };
        let blocks = lists
            .into_iter()
            .flat_map(|(title, lines)| Block::notes(format!("{title} ({})", self.name), lines));
        blocks.collect()
    }
}

impl Coverage {
    /// The names that [`Document::coverage`] and [`Document::reduction`] take.
    pub fn names() -> Vec<&'static str> {
        CRITERIA
            .iter()
            .map(|it| it.name)
            .chain(TECHNIQUES.iter().map(|it| it.name))
            .unique()
            .collect()
    }

    /// With `in_full`, each obligation that is not met is listed.
    pub fn preview(&self, in_full: bool) -> Preview {
        let header = ["criterion", "met", "", "infeasible", "first missing"].map(String::from);
        let rows = std::iter::once(header.into()).chain(self.criteria.iter().map(Figure::row));
        let title = format!("Coverage of {} by {}", self.subject, counted(self.cases, "test case"));
        let mut blocks = vec![Block::Heading(title), Block::Table(rows.collect())];
        blocks.extend(self.notes.iter().cloned().map(Block::Note));
        blocks.extend(self.criteria.iter().filter(|_| in_full).flat_map(Figure::shortfalls));
        Preview { blocks }
    }
}

impl Document<'_> {
    /// Without names, it gives the figures that fit the subject.
    pub fn coverage(
        &self,
        subject: usize,
        names: &[String],
        loop_bound: Option<usize>,
    ) -> Result<Coverage, Error> {
        let (pair, _) = self.pair(self.study(subject)?);
        let Some(mut function) = pair.function().and_then(Function::of) else {
            return Err(Error(format!(
                "`{}` is bound to no function, so it has no tests",
                pair.own.subject.name
            )));
        };
        function.loop_bound = loop_bound.unwrap_or(LOOP_BOUND);
        self.coverage_of(&pair, function, names)
    }

    /// For the hover of a function that has tests.
    pub(super) fn coverage_blocks(&self, pair: &Pair, tests: &[ExistingCase]) -> Vec<Block> {
        let has_tests = tests.iter().any(ExistingCase::is_run);
        let Some((mut function, flow)) =
            Function::of(&pair.own).zip(pair.own.flow.as_ref()).filter(|_| has_tests)
        else {
            return Vec::new();
        };
        function.max_routes = HOVER_ROUTES;
        if flow.conditions.len() > HOVER_CONDITIONS
            || tests.len() > HOVER_TESTS
            || !function.routes().is_complete
        {
            return vec![Block::Note(
                "`fencepost coverage` says how much of it the tests cover.".into(),
            )];
        }
        self.coverage_of(pair, function, &[]).map(|it| it.preview(false).blocks).unwrap_or_default()
    }

    fn coverage_of(
        &self,
        pair: &Pair,
        mut function: Function,
        names: &[String],
    ) -> Result<Coverage, Error> {
        let calls =
            self.calls_of(function.program).into_iter().filter(ExistingCase::is_run).collect_vec();
        function.tested = calls.iter().map(|it| it.inputs.clone()).unique().collect();
        let mut notes = Vec::from_iter(unfollowed(&function));
        let (mut criteria, mut goals) = (Vec::new(), function.goals(&[]));
        let all = CRITERIA.iter().flat_map(|it| {
            [it.name].into_iter().chain((it.name == "multiple-condition").then_some("mcdc"))
        });
        let names = if names.is_empty() {
            all.collect_vec()
        } else {
            names.iter().map(String::as_str).unique().collect()
        };
        for name in names {
            criteria.push(match (criterion(name), TECHNIQUES.iter().find(|it| it.name == name)) {
                (Some(criterion), _) => of_runs(criterion, &mut goals),
                // Predicates on inputs speak of the first round of a loop alone.
                (_, Some(_)) if name == "mcdc" && !loops(goals.function.program).is_empty() => {
                    independence(&goals.function)
                }
                (_, Some(technique)) => of_inputs(technique, &pair.own, &self.tests(pair)),
                _ => {
                    return Err(Error(format!(
                        "among the criteria {}",
                        no_such(name, Coverage::names().into_iter())
                    )));
                }
            });
        }
        let has_survivors =
            criteria.iter().any(|it| it.name == "mutation" && !it.missing.is_empty());
        if has_survivors && goals.function.study.is_procedure() {
            notes.push(
                "It returns nothing, and mutants are not told by what a call changes.".into(),
            );
        }
        notes.extend(goals.function.caveat());
        Ok(Coverage { subject: pair.own.subject.name.clone(), cases: calls.len(), criteria, notes })
    }
}

fn unfollowed(function: &Function) -> Option<String> {
    let count = function.tested_runs().iter().filter(|it| !it.is_exact()).count();
    (count > 0).then(|| {
        format!(
            "{} cannot be read or followed to the end, so the figures may be too low.",
            counted(count, "case")
        )
    })
}

fn of_runs(criterion: &Criterion, goals: &mut Goals) -> Figure {
    goals.list = goals.function.list(&[criterion]);
    let mut open = (0..goals.list.len()).collect_vec();
    for arguments in &goals.function.tested {
        let met: HashSet<usize> = goals.met_among(arguments, &open).into_iter().collect();
        open.retain(|at| !met.contains(at));
    }
    let mut figure = Figure::new(criterion.name);
    for (at, goal) in goals.list.iter().enumerate() {
        figure
            .count(&goal.label, open.binary_search(&at).is_err(), || goals.function.obstacle(goal));
    }
    figure
}

fn independence(function: &Function) -> Figure {
    let (mut figure, runs) = (Figure::new("mcdc"), function.tested_runs());
    let is_shown = |goal: &Goal| runs.iter().any(|it| goal.mark.is_in(it));
    for (label, pairs) in function.independence_pairs() {
        let is_barred =
            || pairs.iter().all(|pair| pair.iter().any(|it| function.obstacle(it).is_some()));
        let obstacle = || is_barred().then(|| "no two inputs differ in it alone".into());
        figure.count(&label, pairs.iter().any(|it| it.iter().all(is_shown)), obstacle);
    }
    figure
}

fn of_inputs(technique: &Technique, study: &Study, tests: &[ExistingCase]) -> Figure {
    let mut figure = Figure::new(technique.name);
    study.solver.renew();
    for obligation in (technique.obligations)(study) {
        let obstacle = || {
            study.solver.is_impossible(&obligation.met_by).then(|| "no input leads there".into())
        };
        figure.count(&obligation.label, is_met(study, &obligation, tests), obstacle);
    }
    figure
}
