//! Makes the sequences of a machine, and puts them into tests.

use itertools::Itertools;

use crate::api::{Change, Document, Error, Generated, Options};
use crate::files::relative;
use crate::languages::Language;
use crate::languages::sequences::{Job, language_for, written_runs};
use crate::machines::{Request, sequences};
use crate::model::*;
use crate::study::{counted, listed};

impl Document<'_> {
    pub(in crate::api) fn sequences(
        &self,
        subject: &Subject,
        options: &Options,
    ) -> Result<Generated, Error> {
        let is_trimmed = options.only_missing || !options.recordings.is_empty();
        let recorded =
            if is_trimmed { self.all_recorded(subject, &options.recordings)? } else { Vec::new() };
        let (suite, notes) = self.explore(Self::whole(subject)?, recorded, |explored| {
            let taken = match options.only_missing {
                true => explored.paths(),
                false => explored.recorded.iter().map(|(_, it)| it.path.clone()).collect(),
            };
            let Options { techniques, strength, seed, .. } = options;
            sequences(
                &explored.graph,
                &Request { techniques, strength: *strength, seed: *seed, taken: &taken },
            )
            .map_err(Error)
        })?;
        let mut notes = notes.into_iter().map(Note::Remark).collect_vec();
        notes.extend(match self.class(subject) {
            Some(Ok(Err(why))) => {
                Some(Note::Remark(format!("Tests go through an adapter, since {why}")))
            }
            Some(Err(why)) => Some(Note::Obstacle(why)),
            _ => None,
        });
        Ok(Generated {
            subject: subject.name.clone(),
            inputs: vec!["events".into()],
            cases: (0..suite.cases.len()).map(|at| suite.case(at)).collect(),
            suite: None,
            set_ups: Vec::new(),
            sequences: Some(suite),
            notes,
        })
    }

    /// A whole test file for each machine.
    pub(in crate::api) fn sequence_modules(
        &self,
        cases: &[Generated],
        runner: Option<&str>,
    ) -> Result<Vec<String>, Error> {
        let suites = cases.iter().filter_map(|it| it.sequences.as_ref());
        suites
            .map(|suite| self.with_job(suite, runner, |job, language| job.module(language)))
            .collect()
    }

    /// Adds to the tests of each machine those sequences that no test begins with.
    pub(in crate::api) fn sequence_insertion(
        &self,
        cases: &[Generated],
        runner: Option<&str>,
    ) -> Result<Change, Error> {
        let (mut edits, mut added) = (Vec::<FileEdit>::new(), 0);
        for suite in cases.iter().filter_map(|it| it.sequences.as_ref()) {
            let written = written_runs(&self.sources, &suite.subject);
            let mut suite = suite.clone();
            suite.cases.retain(|case| {
                let labels = case.steps.iter().map(|it| it.stimulus.to_string()).collect_vec();
                !written
                    .iter()
                    .any(|run| run.steps.iter().map(|it| &it.event).take(labels.len()).eq(&labels))
            });
            if suite.cases.is_empty() {
                continue;
            }
            added += suite.cases.len();
            let edit = self.with_job(&suite, runner, |job, language| job.insertion(language))?;
            match edits.iter_mut().find(|it| it.path == edit.path) {
                Some(same) if same.before.is_some() => same.edits.extend(edit.edits),
                Some(_) => {
                    return Err(Error(
                        "these machines share a test file: name one of them at a time".into(),
                    ));
                }
                None => edits.push(edit),
            }
        }
        let files =
            listed(edits.iter().map(|it| relative(&self.sources.root(&self.path), &it.path)));
        let has_adapter = edits
            .iter()
            .flat_map(|it| &it.edits)
            .any(|it| it.text.contains(crate::languages::sequences::TO_FILL_IN));
        let message = match added {
            0 => "Nothing to add: the tests already hold these cases".into(),
            _ if has_adapter => {
                format!("Added {} to {files}, with an adapter to fill in", counted(added, "case"))
            }
            _ => format!("Added {} to {files}", counted(added, "case")),
        };
        Ok(Change { edits, message, ..Change::default() })
    }

    fn with_job<T>(
        &self,
        suite: &Sequences,
        runner: Option<&str>,
        write: impl FnOnce(&Job, &'static dyn Language) -> Result<T, String>,
    ) -> Result<T, Error> {
        let class = self.class(&suite.subject).transpose().map_err(Error)?.and_then(Result::ok);
        let language = language_for(&self.sources, &suite.subject, runner);
        let settings = self.test_settings(&self.path, language, runner)?;
        let (runner, folder) = (settings.runner.as_deref(), settings.folder);
        write(
            &Job { sources: &self.sources, suite, class: class.as_ref(), runner, folder },
            language,
        )
        .map_err(Error)
    }
}
