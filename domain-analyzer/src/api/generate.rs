//! Makes the cases of a subject, and puts them into tests.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::bindings::Pair;
use super::document::no_such;
use super::{Analyzer, Change, Document, Error, combine};
use crate::files::relative;
use crate::languages::{Language, TestRequest};
use crate::model::*;
use crate::settings::Settings;
use crate::study::{Study, counted, listed};
use crate::suite::{Oracle, Pick, Status, is_present, select, status};
use crate::techniques::{self, TECHNIQUES, Technique, default_for, spare_obligations};

/// Which cases to make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// None asks for the default suite.
    pub techniques: Vec<String>,
    pub strength: Option<usize>,
    /// The time that may be spent on making a combinatorial suite smaller.
    pub shrink: Option<std::time::Duration>,
    pub seed: u64,
    /// Leave out the obligations that the project's tests already meet.
    pub only_missing: bool,
    /// Run the user's function for the expected values that are not known otherwise.
    pub run: bool,
}

/// The cases of one subject.
#[derive(Clone, Debug)]
pub struct Generated {
    pub subject: String,
    /// The name of each of a case's inputs.
    pub inputs: Vec<Name>,
    pub cases: Vec<Case>,
    /// The same cases as calls of the subject's function, where it has one that tests can call.
    pub suite: Option<Suite>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

impl Document<'_> {
    pub fn generate(&self, subject: usize, options: &Options) -> Result<Generated, Error> {
        let (pair, problem) = self.pair(self.study(subject)?);
        let study = &pair.own;
        if study.subject.has_broken_parts() {
            return Err(Error(format!(
                "`{}` has syntax errors, which `fencepost check` lists",
                study.subject.name
            )));
        }
        if let Some(model) =
            study.subject.model.as_ref().filter(|_| !options.names_other_techniques())
        {
            return combine::cases(&study.subject, model, options);
        }
        let techniques = techniques(study, options)?;
        let (mut obligations, mut notes) = (Vec::new(), Vec::from_iter(problem));
        for criterion in options.criteria(&study.subject) {
            let (tests, request) = (self.tests(&pair), options.request());
            let made =
                techniques::combine(study, criterion, &tests, options.only_missing, request)?;
            obligations.extend(made.obligations);
            notes.extend(made.notes);
        }
        obligations.extend(techniques.iter().flat_map(|it| (it.obligations)(study)));
        if options.techniques.is_empty() {
            obligations.extend(disagreements(&pair));
        }
        let oracle = Oracle::new(pair.spec(), pair.function(), pair.link());
        let (mut picks, unmet) = select(study, &obligations, &oracle.flawed(study));
        picks.retain(|pick| !oracle.is_stray_null(&pick.values));
        if options.techniques.is_empty() && study.flow.is_some() && !options.run {
            add_runnable(study, &oracle, &mut obligations, &mut picks);
        }
        if options.only_missing {
            let tests = self.tests(&pair);
            picks.retain(|pick| {
                pick.meets
                    .iter()
                    .any(|at| status(study, &obligations[*at].met_by, &tests) < Status::Todo)
            });
        }
        let (mut cases, calls): (Vec<Case>, Vec<Case>) =
            picks.iter().map(|it| case(&pair, &oracle, &obligations, it)).unzip();
        notes.extend(undecided(study, &obligations, &unmet));
        let function = pair.function().and_then(Study::program);
        notes.extend(function.and_then(|it| {
            Some(format!("A test cannot call `{}`: {}", it.name, it.obstacle.as_ref()?))
        }));
        let topic = match techniques.as_slice() {
            [] => "combinations",
            [only] => only.topic,
            _ => "cases",
        };
        let mut suite = function.filter(|it| it.obstacle.is_none()).map(|function| Suite {
            function: function.clone(),
            topic: topic.into(),
            cases: calls,
        });
        if let Some(suite) = suite.as_mut().filter(|_| options.run) {
            self.run(suite, &mut cases)?;
        }
        name_uniquely(&mut cases);
        suite.iter_mut().for_each(|suite| name_uniquely(&mut suite.cases));
        let inputs =
            study.subject.inputs[..study.arity()].iter().map(|input| input.name.clone()).collect();
        Ok(Generated { subject: study.subject.name.clone(), inputs, cases, suite, notes })
    }

    /// Settles the to-dos that lack nothing but the function's result.
    fn run(&self, suite: &mut Suite, cases: &mut [Case]) -> Result<(), Error> {
        let is_open = |case: &Case| matches!(&case.expected, Expected::Todo(why) if why.starts_with(Expected::NOT_MODELLED));
        let open: Vec<usize> = suite.cases.iter().positions(is_open).collect();
        let Some(language) = self.language_of(&suite.function).filter(|_| !open.is_empty()) else {
            return Ok(());
        };
        let to_run = Suite {
            cases: open.iter().map(|at| suite.cases[*at].clone()).collect(),
            ..suite.clone()
        };
        for (at, observed) in
            std::iter::zip(open, language.run(&self.sources, &to_run).map_err(Error)?)
        {
            (suite.cases[at].expected, cases[at].expected) = (observed.clone(), observed);
        }
        Ok(())
    }

    /// A whole test file, for the runner named or else the project's.
    pub fn test_module(&self, cases: &[Generated], runner: Option<&str>) -> Result<String, Error> {
        let suites = suites(cases)?;
        let modules = by_file(suites)
            .into_iter()
            .map(|suites| self.write(&suites, runner, |it, request| it.test_module(request)));
        Ok(modules.collect::<Result<Vec<_>, _>>()?.join("\n"))
    }

    /// Adds to the project's tests those of the cases that they do not hold yet.
    pub fn insertion(&self, cases: &[Generated], runner: Option<&str>) -> Result<Change, Error> {
        let mut suites = suites(cases)?;
        for suite in &mut suites {
            let tests = self.calls_of(&suite.function);
            suite.cases.retain(|case| !is_present(&case.inputs, &tests));
        }
        let mut edits: Vec<FileEdit> = Vec::new();
        for suites in by_file(suites.clone()) {
            edits.extend(
                self.write(&suites, runner, |language, request| language.insert_tests(request))?,
            );
        }
        edits.retain(|edit| !edit.edits.is_empty());
        if !edits.iter().map(|edit| &edit.path).all_unique() {
            return Err(Error("these specs share a test file: name one of them at a time".into()));
        }
        let added = suites.iter().flat_map(|suite| &suite.cases);
        let todos = added.clone().filter(|case| matches!(case.expected, Expected::Todo(_))).count();
        let files =
            listed(edits.iter().map(|edit| relative(&self.sources.root(&self.path), &edit.path)));
        let message = match todos {
            _ if edits.is_empty() => "Nothing to add: the tests already hold these cases".into(),
            0 => format!("Added {} to {files}", counted(added.count(), "case")),
            _ => format!(
                "Added {} to {files}, with {} to fill in",
                counted(added.count(), "case"),
                counted(todos, "to-do")
            ),
        };
        Ok(Change { edits, message })
    }

    /// Hands suites of one source file to its language.
    fn write<T>(
        &self,
        suites: &[Suite],
        runner: Option<&str>,
        write: fn(&dyn Language, &TestRequest) -> Result<T, String>,
    ) -> Result<T, Error> {
        let function = &suites[0].function;
        let language = self
            .language_of(function)
            .ok_or(Error("the function's language is not known".into()))?;
        let settings = Settings::of(&self.sources, &function.path)
            .tests
            .get(language.name())
            .cloned()
            .unwrap_or_default();
        let runner = runner.or(settings.runner.as_deref());
        if let Some(runner) = runner.filter(|runner| !language.runners().contains(runner)) {
            let fitting = listed(language.runners());
            return Err(Error(format!(
                "{runner} does not run {} tests; there is {fitting}",
                language.name()
            )));
        }
        let calls = suites
            .iter()
            .flat_map(|suite| self.calls_of(&suite.function))
            .filter(|case| case.is_sure);
        let counts = calls.counts_by(|case| case.place.path).into_iter();
        let tested_in = counts
            .sorted_by_key(|(path, count)| (std::cmp::Reverse(*count), path.clone()))
            .map(|it| it.0)
            .collect();
        write(
            language,
            &TestRequest {
                sources: &self.sources,
                suites,
                runner,
                folder: settings.folder,
                tested_in,
            },
        )
        .map_err(Error)
    }
}

/// Those that are asked for, but for the combinatorial ones.
fn techniques(study: &Study, options: &Options) -> Result<Vec<&'static Technique>, Error> {
    let named = |name: &String| {
        let known = TECHNIQUES.iter().copied().find(|it| it.name == name);
        known.ok_or_else(|| {
            Error(format!(
                "among the techniques {}",
                no_such(name, Analyzer::techniques().iter().map(|it| it.0))
            ))
        })
    };
    let names = &options.techniques;
    if names.is_empty() && options.criteria(&study.subject).is_empty() {
        Ok(default_for(study))
    } else {
        names.iter().unique().filter(|name| combine::criterion(name).is_none()).map(named).collect()
    }
}

/// A suite must not pass where the function is known to disagree with its spec.
fn disagreements(pair: &Pair) -> impl Iterator<Item = Obligation> {
    pair.mismatches().into_iter().map(|mismatch| {
        let values = if pair.own.flow.is_some() { mismatch.arguments } else { mismatch.inputs };
        let given: Vec<(usize, Value)> = values.into_iter().enumerate().collect();
        let goal = Expr::all(
            given.iter().map(|(at, it)| pair.own.subject.term(*at).compare_to(Cmp::Eq, it.clone())),
        );
        let label = format!("{}, where code and spec disagreed", crate::study::in_words(&goal));
        Obligation { given, ..Obligation::new(label, goal) }
    })
}

/// A suite of nothing but to-dos gets a few plain or special values whose outcome is known.
fn add_runnable(
    study: &Study,
    oracle: &Oracle,
    obligations: &mut Vec<Obligation>,
    picks: &mut Vec<Pick>,
) {
    const MAX_ADDED: usize = 2;
    let arguments = |pick: &Pick| pick.values[..study.arity()].to_vec();
    let is_runnable = |pick: &Pick| {
        pick.is_settable
            && !oracle.is_stray_null(&pick.values)
            && !matches!(oracle.for_arguments(&mut arguments(pick)), Expected::Todo(_))
    };
    if picks.iter().any(is_runnable) {
        return;
    }
    let spare = spare_obligations(study);
    for mut pick in select(study, &spare, &[]).0.into_iter().filter(is_runnable).take(MAX_ADDED) {
        obligations.push(spare[pick.meets[0]].clone());
        pick.meets = vec![obligations.len() - 1];
        picks.retain(|it| arguments(it) != arguments(&pick));
        picks.push(pick);
    }
}

/// A pick as a case of its subject, and as a call of the function.
fn case(pair: &Pair, oracle: &Oracle, obligations: &[Obligation], pick: &Pick) -> (Case, Case) {
    let study = &pair.own;
    let mut inputs = pick.values[..study.arity()].to_vec();
    let (arguments, mut expected) = match study.flow {
        Some(_) => {
            let expected = oracle.for_arguments(&mut inputs);
            (inputs.clone(), expected)
        }
        None => oracle.for_inputs(&inputs),
    };
    let first = &obligations[pick.meets[0]];
    if !pick.is_settable {
        let needed = study.named(&pick.values, &first.goal).split_off(study.arity());
        let needed = listed(
            needed
                .iter()
                .filter(|(_, value)| value.is_known())
                .take(2)
                .map(|(name, value)| format!("{name} = {}", crate::study::shown(value))),
        );
        let what = if needed.is_empty() { first.label.clone() } else { needed };
        expected = Expected::Todo(format!("arrange for {what}, and supply the expected result"));
    }
    let covers: Vec<String> =
        pick.meets.iter().map(|at| obligations[*at].label.clone()).unique().collect();
    let sharing = pick
        .meets
        .iter()
        .map(|at| &obligations[*at])
        .take_while(|it| it.shares)
        .map(|it| &it.label)
        .take(3);
    let name = crate::program::one_line(&if first.shares {
        sharing.unique().join(", ")
    } else {
        first.label.clone()
    });
    let call = Case {
        name: name.clone(),
        expected: oracle.as_result(&expected, &arguments),
        inputs: arguments,
        covers: covers.clone(),
    };
    let expected = if study.flow.is_some() { call.expected.clone() } else { expected };
    (Case { name, inputs, expected, covers }, call)
}

fn name_uniquely(cases: &mut [Case]) {
    let mut seen = foldhash::HashMap::<String, usize>::default();
    for case in cases {
        let count = seen.entry(case.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            case.name = format!("{} ({count})", case.name);
        }
    }
}

/// Names the obligations that were neither met nor proved impossible.
fn undecided(study: &Study, obligations: &[Obligation], unmet: &[usize]) -> Option<String> {
    const MAX_NAMED: usize = 3;
    let open =
        unmet.iter().map(|at| &obligations[*at]).filter(|it| !study.solver.is_impossible(&it.goal));
    let labels = open.map(|it| crate::program::one_line(&it.label)).take(MAX_NAMED).join("; ");
    (!labels.is_empty()).then(|| format!("No input was found for: {labels}"))
}

/// The error says why there are none, if any subject has cases that no test can run.
fn suites(generated: &[Generated]) -> Result<Vec<Suite>, Error> {
    let suites: Vec<Suite> = generated.iter().filter_map(|it| it.suite.clone()).collect();
    let Some(first) = generated.first().filter(|_| suites.is_empty()) else { return Ok(suites) };
    let unbound = || {
        format!(
            "`{0}` is bound to no function: write `spec {0} for \"file\"::function`",
            first.subject
        )
    };
    Err(Error(
        first
            .notes
            .iter()
            .find(|note| !note.starts_with("No input") && !note.starts_with("Seed rows"))
            .cloned()
            .unwrap_or_else(unbound),
    ))
}

fn by_file(suites: Vec<Suite>) -> Vec<Vec<Suite>> {
    let filled = suites.into_iter().filter(|suite| !suite.cases.is_empty());
    let groups = filled.into_group_map_by(|suite| suite.function.path.clone());
    groups.into_iter().sorted_by_key(|(path, _)| path.clone()).map(|(_, suites)| suites).collect()
}
