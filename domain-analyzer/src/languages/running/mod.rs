//! Calls the real function, in any language.
//!
//! A language builds a **driver** that holds the call of each case. The driver reads the numbers
//! of the calls to make from its input, and writes one line of JSON once the user's code is loaded
//! and one more for each call: an [`Answer`].

mod effects;
mod outcome;
pub mod trials;
mod values;

use std::time::Duration;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value as Json;

pub use effects::{Effect, Use};
pub use outcome::Outcome;
pub use values::alike;

use super::{SourceFile, Syntax};
use crate::files::{Job, Patience, Scratch, Sources};
use crate::model::{Name, Suite, Type};

const PATIENCE: Patience =
    Patience { first_line: Duration::from_secs(60), next_line: Duration::from_secs(2) };
/// How often a function that rolls dice is called again. Two rolls may well agree.
const REPEATS_WITH_CHANCE: usize = 24;

pub trait Toolchain: Sync {
    /// Each effect, with the starts of the names that have it.
    fn effects(&self) -> &'static [(Effect, &'static str)];

    /// What one node of a function's syntax makes use of.
    fn uses(&self, sources: &Sources, file: &SourceFile, node: Syntax) -> Vec<Use>;

    fn build<'a>(&self, bench: &Bench<'a>, suite: &Suite) -> Result<Driver<'a>, String>;

    /// A script to run in the place of the driver's, which also tries mutants: see [`trials`].
    /// Only a language that can swap a function's code in a running process has one.
    fn with_mutants(&self) -> Option<fn(&Bench, Job) -> Option<Job>> {
        None
    }
}

/// What a driver is built with.
pub struct Bench<'a> {
    pub sources: &'a Sources<'a>,
    pub scratch: &'a dyn Scratch,
    /// Otherwise the driver stops what it can of them.
    pub allows_effects: bool,
}

impl Bench<'_> {
    /// The text to use for each path that is not as the disk has it.
    pub fn unsaved_texts(&self) -> Json {
        let texts = self.sources.host.unsaved().into_iter();
        texts
            .map(|(path, text)| (path.to_string_lossy().into_owned(), Json::from(&*text)))
            .collect()
    }
}

pub struct Driver<'a> {
    pub job: Job,
    /// For each case, whether it has a call. The calls are numbered from 0.
    pub has_call: Vec<bool>,
    /// The type of a class or an enum, given its home and its name as the driver reports them.
    pub class: Lookup<'a, Option<Type>>,
    /// The same for an error, as the function's file would name it.
    pub error: Lookup<'a, Name>,
}

pub type Lookup<'a, T> = Box<dyn Fn(&str, &str) -> T + 'a>;

#[derive(Clone, Copy)]
pub struct Rules {
    pub allows_effects: bool,
    /// After so many calls that hang or crash, the rest are not made.
    pub max_lost: usize,
}

pub struct Observations {
    /// One for each case.
    pub outcomes: Vec<Outcome>,
    /// Why the results may be others on another day.
    pub warning: Option<String>,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    /// As [`values::decode`] reads it.
    Returns(Json),
    /// The home and the name of an error that was raised on purpose.
    Raises(String, String),
    Fails(String),
    /// What the code was about to do.
    Stopped(String),
    /// It hung, or ended the process.
    Lost,
}

/// What the function does for each case of a suite. The error says why it cannot be run at all.
pub fn observe(sources: &Sources, suite: &Suite, rules: Rules) -> Result<Observations, String> {
    if suite.cases.is_empty() {
        return Ok(Observations { outcomes: Vec::new(), warning: None });
    }
    let Rules { allows_effects, max_lost } = rules;
    let function = &suite.function;
    let file = SourceFile::open(sources, &function.path).ok_or("the file cannot be read")?;
    let seen = effects::of(sources, &file, function.span);
    if let Some((effect, name)) = seen.iter().find(|it| it.0.is_harmful() && !allows_effects) {
        let refusal = Outcome::Withheld(format!("not run, since it {effect} ({name})"));
        return Ok(Observations { outcomes: vec![refusal; suite.cases.len()], warning: None });
    }
    sources.host.progress(&format!("Building {}", function.name));
    let scratch = sources.host.scratch()?;
    let bench = Bench { sources, scratch: &*scratch, allows_effects };
    let driver = file.language.toolchain().build(&bench, suite)?;
    let session = Session { bench: &bench, driver: &driver, suite, max_lost };

    sources.host.progress(&format!("Running {}", function.name));
    let calls = (0..driver.has_call.iter().filter(|it| **it).count()).collect_vec();
    let mut outcomes = session.outcomes(&calls)?;
    // In another process and order, a result that rests on chance or on earlier calls differs.
    let finished = outcomes.iter().positions(|it| *it != Outcome::Lost).rev().collect_vec();
    let has_chance = seen.iter().any(|it| it.0 == Effect::Chance);
    let again = finished.repeat(if has_chance { REPEATS_WITH_CHANCE } else { 1 });
    sources.host.progress(&format!("Running {} again", function.name));
    for (at, outcome) in std::iter::zip(&again, session.outcomes(&again)?) {
        if !outcomes[*at].recurs_as(&outcome) {
            outcomes[*at] = Outcome::Unsteady;
        }
    }

    let mut outcomes = outcomes.into_iter();
    let of_case = |has_call: &bool| has_call.then(|| outcomes.next()).flatten();
    let outcomes = driver.has_call.iter().map(of_case).map(|it| it.unwrap_or(Outcome::Uncallable));
    let warning = seen.iter().find(|it| it.0 == Effect::Clock).map(|(effect, name)| {
        format!("It {effect} ({name}), so check that the recorded results hold on any day")
    });
    Ok(Observations { outcomes: outcomes.collect(), warning })
}

struct Session<'a> {
    bench: &'a Bench<'a>,
    driver: &'a Driver<'a>,
    suite: &'a Suite,
    max_lost: usize,
}

impl Session<'_> {
    /// One for each call that is made. A new process takes over after a call that was lost.
    fn outcomes(&self, calls: &[usize]) -> Result<Vec<Outcome>, String> {
        let file = self.suite.function.path.file_name().unwrap_or_default().display();
        let unloadable = |why: String| format!("{file} cannot be imported: {why}");
        let mut answers = Vec::new();
        while let Some(left) = calls.get(answers.len()..).filter(|left| !left.is_empty()) {
            if answers.iter().filter(|it| matches!(it, Answer::Lost)).count() >= self.max_lost {
                break;
            }
            let output =
                self.bench.scratch.answers(&self.driver.job, &left.iter().join(" "), PATIENCE);
            let output = output.map_err(|why| format!("{file} cannot be run: {why}"))?;
            let mut lines = output.lines().map_while(|line| serde_json::from_str(line).ok());
            match lines.next() {
                Some(Answer::Returns(_)) => {
                    answers.extend(lines.chain([Answer::Lost]).take(left.len()))
                }
                Some(Answer::Stopped(effect)) => {
                    answers.resize(calls.len(), Answer::Stopped(format!("{effect} on import")));
                }
                Some(Answer::Fails(error)) => return Err(unloadable(error)),
                _ => return Err(unloadable("it gave no answer".into())),
            }
        }
        Ok(answers.into_iter().map(|answer| self.outcome(answer)).collect())
    }

    fn outcome(&self, answer: Answer) -> Outcome {
        match answer {
            Answer::Returns(encoded) => match values::decode(&encoded, &self.driver.class) {
                // An enum's member may be known only as its number.
                Ok(value) if !value.is_compound() => {
                    Outcome::Returns(self.suite.function.result.adopt(&value))
                }
                Ok(value) => Outcome::Returns(value),
                Err(kind) => Outcome::Unwritable(kind),
            },
            Answer::Raises(home, name) => Outcome::Raises((self.driver.error)(&home, &name)),
            Answer::Fails(error) => Outcome::Fails(crate::program::one_line(&error)),
            Answer::Stopped(effect) => Outcome::Withheld(format!("stopped, since it {effect}")),
            Answer::Lost => Outcome::Lost,
        }
    }
}

/// The programs of a toolchain whose home a variable may name, and then the one on the path.
pub fn installed(variable: &str, program: &str) -> Job {
    let own = std::env::var_os(variable)
        .map(|home| std::path::Path::new(&home).join("bin").join(program));
    Job::of(own.into_iter().chain([program.into()]))
}
