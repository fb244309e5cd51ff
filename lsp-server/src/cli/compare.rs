//! `fencepost compare`.

use std::ffi::OsString;

use anyhow::{Context, Result, bail};
use fencepost_analyzer::languages::running::Outcome;
use fencepost_analyzer::{Answer, Blame, Comparison, Difference, Options, compare};
use serde_json::{Value as Json, json};

use super::Status;
use super::output::Format;
use super::target::{Session, split};
use crate::contain_panic;

#[derive(clap::Args)]
pub struct Compare {
    /// Functions or specs. One alone is compared with its spec, or with its function
    #[arg(value_name = "PATH[::NAME]", required = true, value_hint = clap::ValueHint::FilePath)]
    targets: Vec<OsString>,
    #[command(flatten)]
    trial: Trial,
}

/// How functions are tried against each other.
#[derive(clap::Args)]
pub struct Trial {
    /// Run your functions for the results that cannot be worked out
    #[arg(long)]
    run: bool,
    /// With --run: let them change files, start processes and use the network
    #[arg(long, requires = "run")]
    allow_effects: bool,
    /// The seed for random choices
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

impl Trial {
    pub fn options(&self) -> Options {
        Options {
            run: self.run,
            allow_effects: self.allow_effects,
            seed: self.seed,
            ..Options::default()
        }
    }
}

impl Compare {
    pub fn run(&self) -> Result<Status> {
        let comparison = contain_panic(|| self.compare())??;
        if comparison.tried == 0 && comparison.differences.is_empty() {
            bail!(comparison.reservation().unwrap_or("no input fits all of them".into()));
        }
        self.trial.format.print(comparison.to_string(), as_json(&comparison))?;
        Ok(if comparison.differences.is_empty() { Status::Clean } else { Status::Unclean })
    }

    fn compare(&self) -> Result<Comparison> {
        let session = Session::new(&[])?;
        let open = |target: &OsString| session.open(&session.absolute(&split(target).0), None);
        let documents = self.targets.iter().map(open).collect::<Result<Vec<_>>>()?;
        let mut entrants = Vec::new();
        for (document, target) in std::iter::zip(&documents, &self.targets) {
            let (name, label) = (split(target).1, target.to_string_lossy().into_owned());
            let mut subjects = document.select(name).context(label.clone())?;
            if name.is_none() && subjects.is_empty() {
                subjects = document.all_subjects();
            }
            let [subject] = subjects[..] else {
                bail!(
                    "{label} names {} functions or specs; name one, as in PATH::NAME",
                    subjects.len()
                );
            };
            entrants.push((document, subject, label));
        }
        Ok(compare(&entrants, &self.trial.options())?)
    }
}

pub fn as_json(comparison: &Comparison) -> Json {
    let answer = |Answer { name, outcome, blame }: &Answer| {
        let outcome = match outcome {
            Outcome::Returns(value) => json!({ "returns": value.to_json() }),
            Outcome::Raises(error) => json!({ "raises": error }),
            other => json!({ "fails": other.fault() }),
        };
        let verdict = blame.as_ref().map(|blame| match blame {
            Blame::Differs => "differs",
            Blame::Outvoted => "outvoted",
            Blame::AgainstSpec => "against-spec",
            Blame::Rejected(_) => "rejected",
        });
        json!({ "name": name, "outcome": outcome, "verdict": verdict })
    };
    let difference = |Difference { inputs, answers }: &Difference| {
        let inputs: Json =
            inputs.iter().map(|(name, it)| (name.to_string(), it.to_json())).collect();
        json!({ "inputs": inputs, "answers": answers.iter().map(answer).collect::<Json>() })
    };
    let differences: Json = comparison.differences.iter().map(difference).collect();
    json!({ "tried": comparison.tried, "undecided": comparison.undecided, "differences": differences })
}
