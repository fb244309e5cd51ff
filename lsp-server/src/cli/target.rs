//! The files and subjects that a command line names.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::builder::PossibleValuesParser;
use fencepost_analyzer::files::normalize;
use fencepost_analyzer::model::{Code, FilePath, Finding, Severity};
use fencepost_analyzer::settings::Settings;
use fencepost_analyzer::{Analyzer, Document};

use super::Status;
use super::report::Report;
use crate::contain_panic;
use crate::files::{Files, Folders};

/// One file, and perhaps one subject in it.
#[derive(clap::Args)]
pub struct Target {
    /// A file, and after `::` the name of one spec or function in it
    #[arg(value_name = "PATH[::NAME]", value_hint = clap::ValueHint::FilePath)]
    target: OsString,
    #[command(flatten)]
    reader: Reader,
}

#[derive(clap::Args)]
pub struct Reader {
    /// Read the named files as this format or language, whatever their endings
    #[arg(long, value_name = "READER", value_parser = PossibleValuesParser::new(Analyzer::readers()))]
    pub from: Option<String>,
}

/// What one run of a command works with.
pub struct Session {
    pub analyzer: Analyzer,
    pub files: Files,
    current_folder: FilePath,
}

impl Target {
    /// Hands the document and the chosen subjects to a command.
    pub fn open(&self, command: impl FnOnce(&Document, &[usize]) -> Result<()>) -> Result<Status> {
        self.open_file(|document, name| {
            let subjects = document.select(name).with_context(|| self.file());
            command(document, &subjects?)
        })
    }

    /// As it was written.
    pub fn file(&self) -> String {
        split(&self.target).0.display().to_string()
    }

    /// Hands the document and the name after `::` to a command.
    pub fn open_file(
        &self,
        command: impl FnOnce(&Document, Option<&str>) -> Result<()>,
    ) -> Result<Status> {
        let (path, name) = split(&self.target);
        let session = Session::new(&[])?;
        let path = session.absolute(&path);
        contain_panic(|| {
            let settings = session.analyzer.settings(&session.files, &path);
            if let Some((path, mistakes)) = Session::mistakes(&settings) {
                session.explain(&path, mistakes);
                bail!("{} has mistakes", session.name(&path));
            }
            let document = session.open(&path, self.reader.from.as_deref())?;
            command(&document, name).inspect_err(|_| {
                let is_mistake =
                    |it: &Finding| it.code == Code::Syntax || it.severity == Severity::Error;
                let errors = document.findings().into_iter().filter(is_mistake);
                session.explain(&path, errors.collect());
            })
        })??;
        Ok(Status::Clean)
    }
}

/// A path may hold `::` itself, and so may a name.
pub fn split(target: &OsStr) -> (PathBuf, Option<&str>) {
    let whole = Path::new(target);
    let text = target.to_str().filter(|_| !whole.exists()).unwrap_or_default();
    let mut splits = text.match_indices("::").map(|(at, _)| (&text[..at], &text[at + 2..]));
    let first = splits.clone().next();
    match splits.find(|(path, _)| Path::new(path).is_file()).or(first) {
        Some((path, name)) => (path.into(), Some(name)),
        None => (whole.into(), None),
    }
}

impl Session {
    pub fn new(named: &[PathBuf]) -> Result<Self> {
        let current = std::env::current_dir().context("cannot find the current folder")?;
        let mut session = Self {
            analyzer: Analyzer::default(),
            files: Files::default(),
            current_folder: current.into(),
        };
        let named = named.iter().map(|path| session.absolute(path)).filter(|path| path.is_dir());
        let folders = std::iter::once(session.current_folder.clone()).chain(named).collect();
        session.files.folders = Arc::new(Folders::new(folders));
        session.files.on_progress = Some(Arc::new(super::progress::show));
        Ok(session)
    }

    pub fn absolute(&self, path: &Path) -> FilePath {
        normalize(&self.current_folder.join(path))
    }

    /// A path as it is shown: from the current folder, if it lies there.
    pub fn name(&self, path: &Path) -> String {
        path.strip_prefix(&self.current_folder).unwrap_or(path).display().to_string()
    }

    /// A settings file and what is wrong in it, if anything is.
    pub fn mistakes(settings: &Settings) -> Option<(FilePath, Vec<Finding>)> {
        let path = settings.path.clone().filter(|_| !settings.errors.is_empty())?;
        Some((path, settings.errors.clone()))
    }

    /// Shows on standard error the mistakes that keep a command from going on.
    pub fn explain(&self, path: &FilePath, mistakes: Vec<Finding>) {
        Report::new(self, &[(path.clone(), mistakes)].into()).explain();
    }

    pub fn open(&self, path: &FilePath, from: Option<&str>) -> Result<Document<'_>> {
        let open = || {
            self.files.text(path).map_err(|reason| anyhow!(reason))?;
            ensure!(
                from.is_some() || Analyzer::reads(path),
                "its ending names no format or language; choose one with --from ({})",
                Analyzer::readers().join(", ")
            );
            Ok(self.analyzer.open(&self.files, path, from)?)
        };
        open().with_context(|| format!("cannot read {}", self.name(path)))
    }
}
