//! `fencepost regress`.

use std::collections::BTreeSet;
use std::ffi::OsString;

use anyhow::{Context, Result, ensure};
use fencepost_analyzer::files::Host;
use fencepost_analyzer::languages::{has_word, language_of};
use fencepost_analyzer::model::FilePath;
use fencepost_analyzer::{Analyzer, Reach, Regression};
use serde_json::{Value as Json, json};

use super::compare::{Trial, as_json};
use super::reduce::test_as_json;
use super::target::{Session, split};
use super::{Status, tell};
use crate::contain_panic;
use crate::files::{Files, walk};

#[derive(clap::Args)]
pub struct Regress {
    /// A function, a file or a folder
    #[arg(value_name = "PATH[::NAME]", default_value = ".", value_hint = clap::ValueHint::AnyPath)]
    target: OsString,
    /// The git revision to compare with
    #[arg(long, value_name = "REVISION", default_value = "HEAD")]
    against: String,
    #[command(flatten)]
    trial: Trial,
}

impl Regress {
    pub fn run(&self) -> Result<Status> {
        let found = contain_panic(|| self.find())??;
        let mut text: Vec<String> =
            found.iter().map(|(path, it)| format!("{path}::{it}")).collect();
        text.extend(
            found.is_empty().then(|| format!("No function has changed since {}\n", self.against)),
        );
        self.trial
            .format
            .print(text.join("\n"), found.iter().map(|(path, it)| json_of(path, it)).collect())?;
        let is_same = found.iter().all(|(_, it)| it.comparison.differences.is_empty());
        Ok(if is_same { Status::Clean } else { Status::Unclean })
    }

    fn find(&self) -> Result<Vec<(String, Regression)>> {
        let (path, name) = split(&self.target);
        let session = Session::new(std::slice::from_ref(&path))?;
        let path = session.absolute(&path);
        ensure!(path.exists(), "cannot read {}: there is no such file", session.name(&path));
        let folder = if path.is_dir() { &path } else { path.parent().unwrap_or(&path) };
        let then = session.files.at_revision(folder, &self.against)?;
        if !path.is_dir() {
            return self.in_file(&session, &then, &path, name);
        }
        // First the files that have changed, and then those that name a function that has.
        let mut left: BTreeSet<FilePath> =
            walk(&path, |_| ()).files.into_iter().filter(|it| language_of(it).is_some()).collect();
        let (mut found, mut names) = (Vec::new(), Vec::<String>::new());
        loop {
            let is_touched = |file: &FilePath| {
                let text = (!names.is_empty()).then(|| then.read(file)).flatten();
                then.buffers.contains_key(file)
                    || text.is_some_and(|text| names.iter().any(|it| has_word(&text, it)))
            };
            let touched: Vec<FilePath> = left.iter().filter(|it| is_touched(it)).cloned().collect();
            if touched.is_empty() {
                return Ok(found);
            }
            names.clear();
            for file in touched {
                left.remove(&file);
                let new = self.in_file(&session, &then, &file, None);
                let new = new
                    .inspect_err(|error| tell(format_args!("note: {error:#}")))
                    .unwrap_or_default();
                names.extend(
                    new.iter().filter_map(|it| it.1.subject.rsplit('.').next().map(String::from)),
                );
                found.extend(new);
            }
        }
    }

    /// Among several functions, one that cannot be compared is noted and does not stop the others.
    fn in_file(
        &self,
        session: &Session,
        then: &Files,
        path: &FilePath,
        name: Option<&str>,
    ) -> Result<Vec<(String, Regression)>> {
        let (shown, analyzer) = (session.name(path), Analyzer::default());
        let (now, before) = (session.open(path, None)?, analyzer.open(then, path, None)?);
        let subjects = if name.is_some() {
            now.select(name).context(shown.clone())?
        } else {
            now.all_subjects()
        };
        let mut found = Vec::new();
        for subject in subjects {
            match now.regression(subject, &before, &self.trial.options()) {
                Ok(regression) => found.extend(regression.map(|it| (shown.clone(), it))),
                Err(error) if name.is_none() => tell(format_args!("note: {shown}: {error}")),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(found)
    }
}

fn json_of(path: &str, regression: &Regression) -> Json {
    let test = |(test, reach): &(_, Reach)| {
        let reach = match reach {
            Reach::ChangesResult => "changes-result",
            Reach::Reaches => "reaches",
            Reach::MayReach => "may-reach",
        };
        test_as_json(test, reach)
    };
    let mut whole = as_json(&regression.comparison);
    whole["path"] = json!(path);
    whole["subject"] = json!(regression.subject);
    whole["tests"] = regression.tests.iter().map(test).collect();
    whole
}
