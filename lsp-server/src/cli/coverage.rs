//! `fencepost coverage`.

use anyhow::Result;
use clap::builder::{PossibleValuesParser, RangedU64ValueParser};
use fencepost_analyzer::Coverage;

use super::Status;
use super::output::Format;
use super::target::Target;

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
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Measure {
    pub fn run(&self) -> Result<Status> {
        self.target.open(|document, subjects| {
            let measure = |at: &usize| document.coverage(*at, &self.technique, self.loop_bound);
            let all = subjects.iter().map(measure).collect::<Result<Vec<_>, _>>()?;
            let text = |it: &Coverage| it.preview(!self.technique.is_empty()).to_text();
            let text = all.iter().map(text).collect::<Vec<_>>().join("\n");
            self.format.print(text, serde_json::to_value(&all)?)
        })
    }
}

pub fn loop_bounds() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(..=20)
}
