//! `fencepost check`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fencepost_analyzer::model::{FilePath, Finding, Severity};
use fencepost_analyzer::{Analyzer, STACK_SIZE};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;

use super::report::{Format, Report};
use super::target::{Reader, Session};
use super::{Status, fail};
use crate::contain_panic;
use crate::files::walk;

/// A run that is shorter than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Check {
    /// Files and folders
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reader: Reader,
}

/// How a file came to be checked.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Named,
    InFolder,
}

impl Check {
    pub fn run(&self) -> Result<Status> {
        let session = Session::new(&self.paths)?;
        let (mut files, mut errors) = self.files(&session);
        let mut mistakes = BTreeMap::new();
        files.retain(|path, origin| {
            let settings = session.analyzer.settings(&session.files, path);
            mistakes.extend(Session::mistakes(&settings));
            settings.path.as_ref() != Some(path)
                && (*origin == Origin::Named || !settings.excludes(path))
        });
        let mut findings = BTreeMap::new();
        for (path, outcome) in self.check_all(&session, &files)? {
            match outcome {
                Ok(Some(found)) => _ = findings.insert(path, found),
                Ok(None) => {}
                Err(error) => errors.push(format!("{error:#}")),
            }
        }
        drop_echoes(&mut findings);
        errors.extend(mistakes.keys().map(|it| format!("{} has mistakes", session.name(it))));
        findings.extend(mistakes);

        let found = findings.values().flatten().any(|it| it.severity <= Severity::Warning);
        Report::new(&session, &findings).print(self.format)?;
        let clean_or_found = if found { Status::Unclean } else { Status::Clean };
        Ok(errors.iter().fold(clean_or_found, |_, error| fail(error)))
    }

    /// The files to check, and what went wrong in finding them.
    fn files(&self, session: &Session) -> (BTreeMap<FilePath, Origin>, Vec<String>) {
        let (mut files, mut errors) = (BTreeMap::new(), Vec::new());
        for path in self.paths.iter().map(|path| session.absolute(path)) {
            if !path.is_dir() {
                files.insert(path, Origin::Named);
                continue;
            }
            let walk = walk(&path, |_| ());
            errors.extend(walk.errors);
            for file in walk.files.into_iter().filter(|file| Analyzer::reads(file)) {
                files.entry(file).or_insert(Origin::InFolder);
            }
        }
        (files, errors)
    }

    fn check_all(
        &self,
        session: &Session,
        files: &BTreeMap<FilePath, Origin>,
    ) -> Result<BTreeMap<FilePath, Result<Option<Vec<Finding>>>>> {
        let style = ProgressStyle::with_template("Checking {wide_bar} {pos}/{len} files")?;
        let progress = ProgressBar::hidden().with_style(style);
        progress.set_length(files.len() as u64);
        let (start, reveal) = (Instant::now(), Once::new());
        let check = |(path, origin): (&FilePath, &Origin)| {
            let outcome = contain_panic(|| self.check(session, path, *origin))
                .with_context(|| format!("cannot check {}", session.name(path)));
            session.analyzer.forget(path);
            if start.elapsed() > PATIENCE {
                reveal.call_once(|| progress.set_draw_target(ProgressDrawTarget::stderr()));
            }
            progress.inc(1);
            (path.clone(), outcome.flatten())
        };
        let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build()?;
        let outcomes = threads.install(|| files.iter().par_bridge().map(check).collect());
        progress.finish_and_clear();
        Ok(outcomes)
    }

    /// `None` for a file that is left out.
    fn check(
        &self,
        session: &Session,
        path: &FilePath,
        origin: Origin,
    ) -> Result<Option<Vec<Finding>>> {
        let is_generated = |text: Arc<str>| Analyzer::is_generated(path, &text);
        if origin == Origin::InFolder && session.files.text(path).is_ok_and(is_generated) {
            return Ok(None);
        }
        let from = self.reader.from.as_deref().filter(|_| origin == Origin::Named);
        Ok(Some(session.open(path, from)?.findings()))
    }
}

/// A fault that shows in two files is reported once, if both are checked.
fn drop_echoes(findings: &mut BTreeMap<FilePath, Vec<Finding>>) {
    let checked: Vec<FilePath> = findings.keys().cloned().collect();
    for found in findings.values_mut() {
        found.retain(|it| it.echo_of.as_ref().is_none_or(|of| checked.binary_search(of).is_err()));
    }
}
