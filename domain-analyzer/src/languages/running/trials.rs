//! Tries many calls on the real function and on its mutants, for code that is not modelled.
//!
//! The driver reads a [`Plan`]. It writes one line once the user's code is loaded, and then a
//! [`Tried`] for each call.

use serde::{Deserialize, Serialize};

use super::{Bench, PATIENCE, effects};
use crate::files::Sources;
use crate::languages::SourceFile;
use crate::model::{Program, Span, Suite};

#[derive(Serialize)]
pub struct Plan<'a> {
    pub path: &'a std::path::Path,
    pub name: &'a str,
    /// The text of the file, and where the function is in it.
    pub text: &'a str,
    pub span: (usize, usize),
    pub mutants: Vec<Option<Change<'a>>>,
    /// For each call, the mutants to run.
    pub trials: Vec<Vec<usize>>,
    /// A mutant that one call has killed is left out of the later ones.
    pub once: bool,
}

#[derive(Serialize)]
pub struct Change<'a> {
    pub span: Span,
    /// What it puts there. Without a text, it negates what is there.
    pub text: Option<&'a str>,
    /// The comparison that it changes: the operator before and after, and what is added to the gap.
    pub comparison: Option<(Span, &'a str, &'a str, f64)>,
}

#[derive(Default, Deserialize)]
pub struct Tried {
    /// It returned what a test can write, or raised an error on purpose.
    pub ends_well: bool,
    pub raises: bool,
    /// The result, if that is a truth.
    pub truth: Option<bool>,
    /// Places in the file, each with an outcome or with the distance between two operands.
    pub decisions: Vec<(usize, usize, bool)>,
    pub gaps: Vec<(usize, usize, f64)>,
    pub kills: Vec<usize>,
    /// How many mutants were run.
    pub runs: usize,
}

/// Mutants are run only of a function that is seen to have no effect, and to rest on none.
pub fn can_try(sources: &Sources, function: &Program) -> bool {
    SourceFile::open(sources, &function.path).is_some_and(|file| {
        file.language.toolchain().with_mutants().is_some()
            && effects::of(sources, &file, function.span).is_empty()
    })
}

/// One for each case, or fewer if the process was lost. `None` if this cannot be done at all.
pub fn try_out(sources: &Sources, suite: &Suite, mut plan: Plan) -> Option<Vec<Tried>> {
    let toolchain = SourceFile::open(sources, &suite.function.path)?.language.toolchain();
    let scratch = sources.host.scratch().ok()?;
    let bench = Bench { sources, scratch: &*scratch, allows_effects: false };
    let driver = toolchain.build(&bench, suite).ok()?;
    let job = toolchain.with_mutants()?(&bench, driver.job.clone())?;
    let mut has_call = driver.has_call.iter();
    plan.trials.retain(|_| has_call.next() == Some(&true));
    let output = scratch.answers(&job, &serde_json::to_string(&plan).ok()?, PATIENCE).ok()?;
    let mut lines = output.lines().skip(1).map_while(|line| serde_json::from_str(line).ok());
    Some(
        driver
            .has_call
            .iter()
            .map_while(|it| if *it { lines.next() } else { Some(Tried::default()) })
            .collect(),
    )
}
