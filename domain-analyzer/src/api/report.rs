//! What a report or a view says of a subject: its pictures, its tested edges and its cases.

use std::iter::Sum;

use itertools::Itertools;

use super::bindings::Pair;
use super::document::Heading;
use super::{Document, Options};
use crate::checks::{Flaw, flaws};
use crate::model::*;
use crate::pictures::{Pictures, Scene};
use crate::program::one_line;
use crate::study::{Study, in_words, shown};
use crate::suite::{Status, status_by};

/// The edges that a test can reach by its arguments.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EdgeCount {
    pub all: usize,
    pub tested: usize,
    /// Only a skipped case is on them.
    pub todo: usize,
    /// A test may be on them, with an argument that cannot be read.
    pub unknown: usize,
}

pub struct Summary {
    pub subject: usize,
    pub name: String,
    pub span: Span,
    pub name_span: Span,
    /// `None` where there is no function that a test can call.
    pub edges: Option<EdgeCount>,
}

pub struct Review {
    pub pictures: Pictures,
    /// Those of a function, whose source does not number them.
    pub rules: Vec<ListedRule>,
    /// The user's cases, and then those that are missing.
    pub cases: Vec<TracedCase>,
}

pub struct ListedRule {
    pub number: usize,
    pub condition: String,
    pub outcome: String,
}

pub struct TracedCase {
    /// "age = 13, member = true"
    pub inputs: String,
    pub source: CaseSource,
    /// The classes, rules and edges that it covers.
    pub covers: Vec<String>,
}

pub enum CaseSource {
    Test(Place),
    SkippedTest(Place),
    Missing(Expected),
}

impl EdgeCount {
    fn of(edges: &[Expr], tests: &[ExistingCase]) -> Self {
        let statuses = edges.iter().map(|it| status_by(it, tests, Expr::clone)).collect_vec();
        let count = |wanted: Status| statuses.iter().filter(|it| **it == wanted).count();
        Self {
            all: statuses.len(),
            tested: count(Status::Tested),
            todo: count(Status::Todo),
            unknown: count(Status::Perhaps),
        }
    }

    /// Rounded down to a tenth, so that only all of them make 100. `None` if there are no edges.
    pub fn percent(self) -> Option<f64> {
        Some((1000 * self.tested).checked_div(self.all)? as f64 / 10.0)
    }
}

/// "3 of 4 edges tested, 1 to do"
impl std::fmt::Display for EdgeCount {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} of {} tested", self.tested, crate::study::counted(self.all, "edge"))?;
        let mut rest = [(self.todo, "to do"), (self.unknown, "not known")].into_iter();
        rest.try_for_each(|(count, words)| match count {
            0 => Ok(()),
            _ => write!(f, ", {count} {words}"),
        })
    }
}

impl Sum for EdgeCount {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::default(), |a, b| Self {
            all: a.all + b.all,
            tested: a.tested + b.tested,
            todo: a.todo + b.todo,
            unknown: a.unknown + b.unknown,
        })
    }
}

impl Document<'_> {
    /// With whether a test can call the subject's function. `None` for one that tests nothing.
    pub(super) fn edge_count(&self, subject: usize) -> Option<(EdgeCount, bool)> {
        // They are kept apart from the count, so that an edit of the tests does not solve them again.
        let edges = self
            .kept(subject, || self.study_if_conditional(subject).map(|it| settable_edges(&it)))?;
        let edges = Option::as_ref(&edges)?;
        let tests = match self.lowered(subject) {
            Some(function) => function.obstacle.is_none().then(|| self.calls_of(&function)),
            None => {
                let (pair, _) = self.pair(self.study(subject).ok()?);
                pair.is_callable().then(|| self.tests(&pair))
            }
        };
        Some((EdgeCount::of(edges, tests.as_deref().unwrap_or_default()), tests.is_some()))
    }

    /// One for each spec, and for each function that tests something.
    pub fn summaries(&self) -> Vec<Summary> {
        let summary = |(subject, heading): (usize, Heading)| {
            let (edges, is_callable) = self.edge_count(subject)?;
            let Heading { name, span, name_span } = heading;
            Some(Summary {
                subject,
                name: name.into(),
                span,
                name_span,
                edges: is_callable.then_some(edges),
            })
        };
        self.headings().into_iter().enumerate().filter_map(summary).collect()
    }

    /// The name and the pictures of the subject around an offset, if it has any.
    pub fn pictures_at(&self, offset: usize) -> Option<(String, Pictures)> {
        if let Some((_, machine)) = self.machine_at(Span::at(offset)) {
            let pictures = self.machine_pictures(machine);
            return (!pictures.is_empty()).then(|| (machine.name.clone(), pictures));
        }
        let (pair, _) = self.pair(self.study_if_conditional(self.subject_at(Span::at(offset))?)?);
        let pictures = self.pictures(&pair.own, self.possible_tests(&pair).as_deref(), None);
        (!pictures.is_empty()).then_some((pair.own.subject.name.clone(), pictures))
    }

    pub fn review(&self, subject: usize) -> Option<Review> {
        if let Some(machine) = self.machine(subject) {
            return Some(self.machine_review(machine));
        }
        let (pair, _) = self.pair(self.study_if_conditional(subject)?);
        let (study, tests) = (&pair.own, self.possible_tests(&pair));
        let written = tests.iter().flatten().filter(|test| test.is_sure).map(|test| {
            let source = if test.skipped { CaseSource::SkippedTest } else { CaseSource::Test };
            traced(study, &test.inputs, source(test.place.clone()))
        });
        let can_have_cases = study.flow.is_none() || pair.is_callable();
        let options = Options { only_missing: true, ..Options::default() };
        // A spec with syntax errors has no cases, and its findings say so.
        let missing = can_have_cases.then(|| self.generate(subject, &options).ok()).flatten();
        let missing = missing.into_iter().flat_map(|generated| generated.cases).map(|case| {
            let traced = traced(study, &case.inputs, CaseSource::Missing(case.expected));
            if traced.covers.is_empty() {
                TracedCase { covers: case.covers, ..traced }
            } else {
                traced
            }
        });
        let cases = written.chain(missing).collect();
        Some(Review {
            pictures: self.pictures(study, tests.as_deref(), None),
            rules: listed_rules(study),
            cases,
        })
    }

    /// `None` for a spec without a function, which cannot have any.
    pub(super) fn possible_tests(&self, pair: &Pair) -> Option<Vec<ExistingCase>> {
        pair.function().map(|_| self.tests(pair))
    }

    /// Those of one input, or else of the whole subject.
    pub(super) fn pictures(
        &self,
        study: &Study,
        tests: Option<&[ExistingCase]>,
        input: Option<usize>,
    ) -> Pictures {
        let scene = Scene { study, flaws: &self.reported_flaws(study), tests };
        input.map_or_else(|| scene.pictures(), |input| scene.pictures_of(input))
    }

    /// Without those that a setting or a comment turns off.
    fn reported_flaws(&self, study: &Study) -> Vec<Flaw> {
        let mut flaws = flaws(study);
        let reported = self.as_configured(flaws.iter().map(|it| it.finding.clone()).collect());
        let is_reported =
            |own: &Finding| reported.iter().any(|it| (it.code, it.span) == (own.code, own.span));
        flaws.retain(|flaw| is_reported(&flaw.finding));
        flaws
    }
}

/// What a test of each edge must satisfy, in terms of its arguments alone.
fn settable_edges(study: &Study) -> Vec<Expr> {
    let edges = study.edges().iter().filter(|edge| edge.is_settable);
    edges.map(|edge| study.solver.as_a_test_sees(&edge.met_by(study))).collect()
}

fn listed_rules(study: &Study) -> Vec<ListedRule> {
    let tables = study.tables().iter().filter(|_| study.flow.is_some());
    let listed = |rule: &Rule| ListedRule {
        number: rule.number,
        condition: one_line(&in_words(&rule.test())),
        outcome: one_line(&rule.outcome.to_string()),
    };
    tables.flat_map(|table| &table.rules).map(listed).collect()
}

fn traced(study: &Study, inputs: &[Value], source: CaseSource) -> TracedCase {
    let values = study.solver.as_in_a_test(inputs);
    let holds = |test: &Expr| test.holds(&values) == Some(true);
    let written = study.subject.partitions.len();
    let classes = study.partitions().iter().enumerate().flat_map(|(at, partition)| {
        partition.classes.iter().filter(|class| holds(&class.test)).map(move |class| {
            match at < written {
                true => format!("{} is {}", partition.name, class.name),
                false => format!("class {}", class.name),
            }
        })
    });
    let rules = study.tables().iter().flat_map(|table| {
        let rules = table.rules.iter().enumerate();
        let met =
            rules.filter(|(at, rule)| holds(&rule.test()) && holds(&study.region(table, *at)));
        met.map(|(_, rule)| format!("rule {} → {}", rule.number, rule.outcome))
    });
    let edges = study.edges().iter().filter(|edge| holds(&edge.met_by(study)));
    let edges = edges.map(|edge| format!("edge {}", edge.value));
    let named = std::iter::zip(&study.subject.inputs, inputs);
    TracedCase {
        inputs: named.map(|(input, value)| format!("{} = {}", input.name, shown(value))).join(", "),
        source,
        covers: rules.chain(classes).chain(edges).map(|it| one_line(&it)).unique().collect(),
    }
}
