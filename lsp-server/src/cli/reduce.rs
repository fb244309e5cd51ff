//! `fencepost reduce`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use fencepost_analyzer::{Coverage, ListedTest, Part, Reduction, USUALLY_KEPT};
use serde_json::{Value as Json, json};

use super::Status;
use super::output::Format;
use super::target::Target;

#[derive(clap::Args)]
pub struct Reduce {
    #[command(flatten)]
    target: Target,
    /// The techniques of which no obligation may be lost
    #[arg(long, value_name = "NAME", value_delimiter = ',', default_values = USUALLY_KEPT)]
    #[arg(value_parser = PossibleValuesParser::new(Coverage::names()))]
    keep: Vec<String>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Reduce {
    pub fn run(&self) -> Result<Status> {
        self.target.open(|document, subjects| {
            let reductions = subjects.iter().map(|it| document.reduction(*it, &self.keep));
            let reductions = reductions.collect::<Result<Vec<_>, _>>()?;
            let text: Vec<String> = reductions.iter().map(Reduction::to_string).collect();
            self.format.print(text.join("\n"), reductions.iter().map(as_json).collect())
        })
    }
}

fn as_json(Reduction { subject, obligations, mutants, tests, .. }: &Reduction) -> Json {
    let test =
        |(test, part): &(ListedTest, Part)| test_as_json(test, &format!("{part:?}").to_lowercase());
    json!({
        "subject": subject,
        "obligations": obligations,
        "mutants": { "kept": mutants.0, "all": mutants.1 },
        "tests": tests.iter().map(test).collect::<Json>(),
    })
}

pub fn test_as_json(ListedTest { path, line, test, call }: &ListedTest, verdict: &str) -> Json {
    json!({ "path": path, "line": line, "test": test, "call": call, "verdict": verdict })
}
