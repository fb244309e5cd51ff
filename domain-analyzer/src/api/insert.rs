//! Puts cases into tests: a whole module, or an edit of the project's own.

use itertools::Itertools;

use super::{Change, Document, Error, Generated};
use crate::files::relative;
use crate::languages::{Language, TestRequest};
use crate::model::*;
use crate::settings::{Settings, TestSettings};
use crate::study::{counted, listed};

impl Document<'_> {
    /// A whole test file, for the runner named or else the project's.
    pub fn test_module(&self, cases: &[Generated], runner: Option<&str>) -> Result<String, Error> {
        let (machines, suites) = (self.sequence_modules(cases, runner)?, suites(cases)?);
        let modules = by_file(suites)
            .into_iter()
            .map(|suites| self.write(&suites, runner, |it, request| it.test_module(request)));
        Ok([modules.collect::<Result<Vec<_>, _>>()?, machines].concat().join("\n"))
    }

    /// Adds to the project's tests those of the cases that they do not hold yet.
    pub fn insertion(&self, cases: &[Generated], runner: Option<&str>) -> Result<Change, Error> {
        let (of_machines, mut suites) = (self.sequence_insertion(cases, runner)?, suites(cases)?);
        if suites.is_empty() {
            return Ok(of_machines);
        }
        suites.iter_mut().for_each(|suite| self.drop_written(suite, runner));
        let left_out: usize = suites.iter_mut().map(|suite| self.drop_unwritable(suite)).sum();
        let mut edits: Vec<FileEdit> = Vec::new();
        for suites in by_file(suites.clone()) {
            edits.extend(
                self.write(&suites, runner, |language, request| language.insert_tests(request))?,
            );
        }
        edits.extend(of_machines.edits);
        edits.retain(|edit| !edit.edits.is_empty());
        if !edits.iter().map(|edit| &edit.path).all_unique() {
            return Err(Error("these specs share a test file: name one of them at a time".into()));
        }
        let added = suites.iter().flat_map(|suite| &suite.cases);
        let todos = added.clone().filter(|case| matches!(case.expected, Expected::Todo(_))).count()
            + suites.iter().filter(|it| it.set_up.is_some() && !it.cases.is_empty()).count();
        let files =
            listed(edits.iter().map(|edit| relative(&self.sources.root(&self.path), &edit.path)));
        let mut message = match todos {
            _ if edits.is_empty() && left_out > 0 => "Nothing to add".into(),
            _ if edits.is_empty() => "Nothing to add: the tests already hold these cases".into(),
            0 => format!("Added {} to {files}", counted(added.count(), "case")),
            _ => format!(
                "Added {} to {files}, with {} to fill in",
                counted(added.count(), "case"),
                counted(todos, "to-do")
            ),
        };
        if left_out > 0 {
            let cases = counted(left_out, "case");
            message += &format!(". Left out: {cases} with an argument that a test cannot write");
        }
        let warnings =
            cases.iter().flat_map(|it| &it.notes).filter(|it| matches!(it, Note::Warning(_)));
        Ok(Change { edits, message, warnings: warnings.map(Note::to_string).collect() })
    }

    /// Gives their number.
    fn drop_unwritable(&self, suite: &mut Suite) -> usize {
        let Some(language) = self.language_of(&suite.function) else { return 0 };
        let is_left_out = |it: &mut Case| language.leaves_out(&self.sources, &suite.function, it);
        suite.cases.extract_if(.., is_left_out).count()
    }

    /// Those that hold for a file, with the runner that is asked for.
    pub(super) fn test_settings(
        &self,
        path: &FilePath,
        language: &dyn Language,
        runner: Option<&str>,
    ) -> Result<TestSettings, Error> {
        // Each of a language's names serves for all its files, and `javascript` first for its own.
        let (all, mut names) = (Settings::of(&self.sources, path), language.names());
        if path.extension().is_some_and(|it| it.to_string_lossy().contains("js")) {
            names.reverse();
        }
        let settings = names.into_iter().find_map(|it| all.tests.get(it)).cloned();
        let TestSettings { runner: usual, folder } = settings.unwrap_or_default();
        let runner = runner.map(str::to_owned).or(usual);
        if let Some(runner) = runner.as_deref().filter(|it| !language.runners().contains(it)) {
            let (name, fitting) = (language.name(), listed(language.runners()));
            return Err(Error(format!("{runner} does not run {name} tests; there is {fitting}")));
        }
        Ok(TestSettings { runner, folder })
    }

    /// Hands suites of one source file to its language.
    pub(super) fn write<T>(
        &self,
        suites: &[Suite],
        runner: Option<&str>,
        write: fn(&dyn Language, &TestRequest) -> Result<T, String>,
    ) -> Result<T, Error> {
        let function = &suites[0].function;
        let language = self
            .language_of(function)
            .ok_or(Error("the function's language is not known".into()))?;
        let settings = self.test_settings(&function.path, language, runner)?;
        let runner = settings.runner.as_deref();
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

/// The error says why there are none, if any subject has cases that no test can run.
fn suites(generated: &[Generated]) -> Result<Vec<Suite>, Error> {
    let suites: Vec<Suite> = generated.iter().flat_map(super::set_ups::grouped).collect();
    let Some(first) = generated
        .first()
        .filter(|_| suites.is_empty() && generated.iter().all(|it| it.sequences.is_none()))
    else {
        return Ok(suites);
    };
    let unbound = || {
        format!(
            "`{0}` is bound to no function: write `spec {0} for \"file\"::function`, \
             or above a table `fencepost: for \"file\"::function`",
            first.subject
        )
    };
    let obstacle = first.notes.iter().find(|note| matches!(note, Note::Obstacle(_)));
    Err(Error(obstacle.map_or_else(unbound, Note::to_string)))
}

fn by_file(suites: Vec<Suite>) -> Vec<Vec<Suite>> {
    let filled = suites.into_iter().filter(|suite| !suite.cases.is_empty());
    let groups = filled.into_group_map_by(|suite| suite.function.path.clone());
    groups.into_iter().sorted_by_key(|(path, _)| path.clone()).map(|(_, suites)| suites).collect()
}
