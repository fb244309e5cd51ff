//! Finds the files that a command line names, and checks them in parallel.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use fencepost_analyzer::model::{FilePath, Finding};
use fencepost_analyzer::{Analyzer, Document, STACK_SIZE};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use rayon::prelude::*;

use super::target::{Reader, Session};
use super::{Status, fail};
use crate::contain_panic;
use crate::files::walk;

/// A run that is shorter than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Paths {
    /// Files and folders
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reader: Reader,
}

pub struct Survey<'a> {
    pub session: Session,
    /// What could not be read. The other files are checked all the same.
    pub errors: Vec<String>,
    files: BTreeMap<FilePath, Origin>,
    /// Those of settings files.
    mistakes: Findings,
    reader: &'a Reader,
}

pub type Findings = BTreeMap<FilePath, Vec<Finding>>;

/// How a file came to be checked.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Named,
    InFolder,
}

impl<'a> Survey<'a> {
    pub fn new(Paths { paths, reader }: &'a Paths) -> Result<Self> {
        let session = Session::new(paths)?;
        let (mut files, mut errors) = files(&session, paths);
        let mut mistakes = BTreeMap::new();
        files.retain(|path, origin| {
            let settings = session.analyzer.settings(&session.files, path);
            mistakes.extend(Session::mistakes(&settings));
            settings.path.as_ref() != Some(path)
                && (*origin == Origin::Named || !settings.excludes(path))
        });
        errors.extend(mistakes.keys().map(|it| format!("{} has mistakes", session.name(it))));
        Ok(Self { session, errors, files, mistakes, reader })
    }

    /// The findings of each file, and what else is asked of it while it is open.
    pub fn check<T: Send>(
        &mut self,
        ask: impl Fn(&Document) -> T + Sync,
    ) -> Result<(Findings, BTreeMap<FilePath, T>)> {
        let threads = if self.files.len() > 1 { 1 } else { crate::threads_for_a_file() };
        let checked = self.each(|_| true, |_, it| (it.findings_on(threads), ask(it)))?;
        let (mut findings, answers): (Findings, _) = checked
            .into_iter()
            .map(|(path, (found, answer))| ((path.clone(), found), (path, answer)))
            .unzip();
        drop_echoes(&mut findings);
        findings.extend(self.mistakes.clone());
        Ok((findings, answers))
    }

    pub fn each<T: Send>(
        &mut self,
        is_wanted: impl Fn(&FilePath) -> bool,
        job: impl Fn(&FilePath, &Document) -> T + Sync,
    ) -> Result<BTreeMap<FilePath, T>> {
        let files: Vec<_> = self.files.iter().filter(|(path, _)| is_wanted(path)).collect();
        let style = ProgressStyle::with_template("Checking {wide_bar} {pos}/{len} files")?;
        let progress = ProgressBar::hidden().with_style(style);
        progress.set_length(files.len() as u64);
        let (start, reveal) = (Instant::now(), Once::new());
        let check = |(path, origin): (&FilePath, &Origin)| {
            let outcome = contain_panic(|| Ok(self.open(path, *origin)?.map(|it| job(path, &it))))
                .with_context(|| format!("cannot check {}", self.session.name(path)));
            if self.files.len() > 1 {
                self.session.analyzer.forget_results(path);
            }
            if start.elapsed() > PATIENCE {
                reveal.call_once(|| progress.set_draw_target(ProgressDrawTarget::stderr()));
            }
            progress.inc(1);
            (path.clone(), outcome.flatten())
        };
        // Starting the threads takes longer than checking most files.
        let outcomes: BTreeMap<_, _> = if files.len() > 1 {
            let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build()?;
            threads.install(|| files.into_iter().par_bridge().map(check).collect())
        } else {
            files.into_iter().map(check).collect()
        };
        progress.finish_and_clear();
        let mut results = BTreeMap::new();
        for (path, outcome) in outcomes {
            match outcome {
                Ok(result) => results.extend(result.map(|result| (path, result))),
                Err(error) => self.errors.push(format!("{error:#}")),
            }
        }
        Ok(results)
    }

    /// Tells the errors, any of which makes the run a failure.
    pub fn finish(self, status: Status) -> Status {
        // The process ends, which frees a large table faster than its destructors would.
        std::mem::forget(self.session);
        self.errors.iter().fold(status, |_, error| fail(error))
    }

    /// `None` for a file that is left out.
    fn open(&self, path: &FilePath, origin: Origin) -> Result<Option<Document<'_>>> {
        let is_generated = |text: Arc<str>| Analyzer::is_generated(path, &text);
        if origin == Origin::InFolder && self.session.files.text(path).is_ok_and(is_generated) {
            return Ok(None);
        }
        if origin == Origin::InFolder
            && Analyzer::is_incidental(path)
            && self.session.files.text(path).is_err()
        {
            return Ok(None);
        }
        let from = self.reader.from.as_deref().filter(|_| origin == Origin::Named);
        self.session.open(path, from).map(Some)
    }
}

/// The files to check, and what went wrong in finding them.
fn files(session: &Session, paths: &[PathBuf]) -> (BTreeMap<FilePath, Origin>, Vec<String>) {
    let (mut files, mut errors) = (BTreeMap::new(), Vec::new());
    for path in paths.iter().map(|path| session.absolute(path)) {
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

/// A fault that shows in two files is reported once, if both are checked.
fn drop_echoes(findings: &mut Findings) {
    let checked: Vec<FilePath> = findings.keys().cloned().collect();
    for found in findings.values_mut() {
        found.retain(|it| it.echo_of.as_ref().is_none_or(|of| checked.binary_search(of).is_err()));
    }
}
