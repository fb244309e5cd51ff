//! `fencepost coverage`.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser};
use fencepost_analyzer::Coverage;

use super::target::Target;
use super::{Status, print};

#[derive(clap::Args)]
pub struct Measure {
    #[command(flatten)]
    target: Target,
    /// The criteria to measure, with all that they lack [default: a line for each]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = PossibleValuesParser::new(Coverage::names()))]
    technique: Vec<String>,
    /// How many rounds of a loop a path may have [default: 2]
    #[arg(long, value_name = "N", value_parser = loop_bounds())]
    loop_bound: Option<usize>,
    #[arg(long, default_value = "text", value_parser = ["text", "json"])]
    format: String,
}

impl Measure {
    pub fn run(&self) -> Result<Status> {
        self.target.open(|document, subjects| {
            let measure = |at: &usize| document.coverage(*at, &self.technique, self.loop_bound);
            let all = subjects.iter().map(measure).collect::<Result<Vec<_>, _>>()?;
            let text = |it: &Coverage| it.preview(!self.technique.is_empty()).to_text();
            print(&match self.format.as_str() {
                "json" => serde_json::to_string_pretty(&all)? + "\n",
                _ => all.iter().map(text).collect::<Vec<_>>().join("\n"),
            })
        })
    }
}

pub fn loop_bounds() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(..=20)
}
