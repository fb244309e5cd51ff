//! Runs the real function for the results of a suite's cases.

mod effects;
mod results;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::names::Names;
use super::write::{Imports, SearchPath, call_with_literals};
use crate::files::{Job, Sources};
use crate::model::{Expected, Origin, Suite};

const DRIVER: &str = include_str!("driver.py");
const IMPORT_SECONDS: u64 = 30;
const CASE_SECONDS: u64 = 2;

/// A line of the driver's output.
#[derive(Clone, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Outcome {
    Started,
    Returns(Json),
    /// The module and the name of an error that was raised on purpose.
    Raises(String, String),
    Fails(String),
    /// What the code was about to do.
    Stopped(String),
    /// It hung, or ended the process.
    Lost,
}

struct Runner<'a> {
    sources: &'a Sources<'a>,
    source: &'a Path,
    root: PathBuf,
    imports: String,
}

pub fn run(sources: &Sources, suite: &Suite) -> Result<Vec<Expected>, String> {
    let function = &suite.function;
    let names = Names::of(sources, &function.path).ok_or("the file cannot be read")?;
    if let Some(effect) = effects::of(&names, function.span) {
        let reason = format!("not run, since it {effect}; supply the expected value");
        return Ok(vec![Expected::todo(reason); suite.cases.len()]);
    }
    let search_path = SearchPath::of(sources, &function.path)?;
    let (root, mut imports) = (search_path.root.clone(), Imports::new(sources, search_path, None));
    let calls: Vec<_> =
        suite.cases.iter().map(|it| call_with_literals(function, it, &mut imports)).collect();
    let imports = imports.into_lines().into_iter().map(|line| line.text).collect();
    let runner = Runner { sources, source: &function.path, root, imports };

    // In another process and order, a result that rests on chance or on earlier calls differs.
    let runnable: Vec<&str> = calls.iter().flatten().map(String::as_str).collect();
    let first = runner.outcomes(&runnable)?;
    let finished = std::iter::zip(&runnable, &first).filter(|(_, it)| **it != Outcome::Lost);
    let mut second = runner.outcomes(&finished.map(|(call, _)| *call).rev().collect::<Vec<_>>())?;
    let mut expectations = first.into_iter().map(|outcome| match outcome {
        Outcome::Lost => expected(&names, outcome),
        _ if second.pop().as_ref() == Some(&outcome) => expected(&names, outcome),
        _ => Expected::todo("the result differs from run to run; say what must hold of it"),
    });
    let expect = |call: &Result<String, String>| match call {
        Ok(_) => expectations.next(),
        Err(reason) => Some(Expected::todo(reason.clone())),
    };
    Ok(calls.iter().filter_map(expect).collect())
}

fn expected(names: &Names, outcome: Outcome) -> Expected {
    Expected::todo(match outcome {
        Outcome::Returns(encoded) => match results::decode(names, &encoded) {
            Ok(value) => return Expected::Returns(value, Origin::Run),
            Err(kind) => format!("no test can write its result ({kind}); say what must hold of it"),
        },
        Outcome::Raises(module, name) => {
            return Expected::Raises(results::error(names, &module, &name), Origin::Run);
        }
        Outcome::Fails(error) => format!("likely a fault: it fails with {error}"),
        Outcome::Stopped(effect) => {
            format!("stopped, since it {effect}; supply the expected value")
        }
        Outcome::Lost | Outcome::Started => {
            format!("likely a fault: it crashes, exits or takes more than {CASE_SECONDS} seconds")
        }
    })
}

impl Runner<'_> {
    /// One for each call. A new process takes over after a call that was lost.
    fn outcomes(&self, calls: &[&str]) -> Result<Vec<Outcome>, String> {
        let mut outcomes = Vec::new();
        while let Some(left) = calls.get(outcomes.len()..).filter(|left| !left.is_empty()) {
            let output = self.sources.host.run(&self.job(left))?;
            let mut lines =
                output.lines().filter_map(|line| serde_json::from_str(line).ok()).skip(1);
            let name = self.source.file_name().unwrap_or_default().display();
            match lines.next() {
                Some(Outcome::Returns(_)) => {
                    outcomes.extend(lines.chain([Outcome::Lost]).take(left.len()))
                }
                Some(Outcome::Stopped(effect)) => {
                    outcomes.resize(calls.len(), Outcome::Stopped(format!("{effect} on import")));
                }
                Some(Outcome::Fails(error)) => {
                    return Err(format!("{name} cannot be imported: {error}"));
                }
                _ => return Err(format!("{name} cannot be imported: it hangs or ends Python")),
            }
        }
        Ok(outcomes)
    }

    fn job(&self, calls: &[&str]) -> Job {
        let input = json!({
            "root": self.root.to_string_lossy(),
            "imports": self.imports,
            "calls": calls,
            "import_seconds": IMPORT_SECONDS,
            "case_seconds": CASE_SECONDS,
        });
        Job {
            programs: self.interpreters(),
            args: ["-B", "-c", DRIVER].map(String::from).to_vec(),
            input: input.to_string(),
            time_limit: Duration::from_secs(
                IMPORT_SECONDS + CASE_SECONDS * (calls.len() as u64 + 1),
            ),
        }
    }

    /// The project's environment, then the active one, then the system's.
    fn interpreters(&self) -> Vec<PathBuf> {
        let project = self.sources.root(self.source);
        let folders = self.source.ancestors().skip(1).take_while(|it| it.starts_with(&project));
        let own = folders.flat_map(|folder| [folder.join(".venv"), folder.join("venv")]);
        let environments = own.chain(std::env::var_os("VIRTUAL_ENV").map(PathBuf::from));
        let programs =
            environments.flat_map(|it| [it.join("bin/python"), it.join("Scripts/python.exe")]);
        programs.chain(["python3", "python"].map(PathBuf::from)).collect()
    }
}
