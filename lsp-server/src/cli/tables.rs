//! `fencepost export` and `fencepost eval`.

use anyhow::{Result, ensure};
use clap::builder::PossibleValuesParser;
use fencepost_analyzer::Analyzer;
use itertools::Itertools;
use serde_json::Value as Json;

use super::target::Target;
use super::{Status, print, tell};

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    target: Target,
    /// The format to write
    #[arg(long, visible_alias = "to", default_value = "markdown", value_parser = PossibleValuesParser::new(Analyzer::exports()))]
    format: String,
}

#[derive(clap::Args)]
pub struct Eval {
    #[command(flatten)]
    target: Target,
    /// An input, such as age=18, zone=home, day=2024-01-31 or 'person={"age": 18}'
    #[arg(value_name = "NAME=VALUE", value_parser = assignment)]
    inputs: Vec<(String, String)>,
}

impl Export {
    pub fn run(&self) -> Result<Status> {
        self.target.open(|document, subjects| print(&document.export(subjects, &self.format)?))
    }
}

impl Eval {
    /// Prints the result of the decision that is named, or else an object with that of each.
    pub fn run(&self) -> Result<Status> {
        self.target.open_file(|document, name| {
            let evaluation = document.evaluate(name, &self.inputs)?;
            let missing = evaluation.asked.iter().filter(|it| !it.1).map(|it| &it.0).unique().join(", ");
            if !missing.is_empty() {
                tell(format_args!("note: not given, and so null: {missing}"));
            }
            let results = &evaluation.results;
            ensure!(!results.is_empty(), "there is no decision to evaluate");
            let open = results.iter().filter(|it| !it.1.is_known()).map(|it| format!("`{}`", it.0)).join(", ");
            ensure!(open.is_empty(), "not decided: {open}. Rules clash, an outcome is open, or a cell or an input is not understood");
            let json = match (name, &results[..]) {
                (Some(_), [(_, only)]) => only.to_json(),
                _ => results.iter().map(|(name, it)| (name.clone(), it.to_json())).collect::<Json>(),
            };
            print(&format!("{json:#}\n"))
        })
    }
}

/// A name may hold `=` only as part of `<=`, `>=` or `==`.
fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let is_alone = |at: &usize| {
        !text[..*at].ends_with(['<', '>', '=', '!']) && !text[at + 1..].starts_with('=')
    };
    let at = text.match_indices('=').map(|it| it.0).find(is_alone).ok_or("expected NAME=VALUE")?;
    Ok((text[..at].trim().into(), text[at + 1..].trim().into()))
}
