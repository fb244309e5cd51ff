//! `fencepost check`.

use anyhow::Result;
use fencepost_analyzer::model::Severity;
use fencepost_analyzer::{Document, EdgeCount};

use super::report::{Format, Report};
use super::survey::{Paths, Survey};
use super::{Status, tell};

#[derive(clap::Args)]
pub struct Check {
    #[command(flatten)]
    paths: Paths,
    /// How to print the findings
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Fail if fewer of the edges than this have a test
    #[arg(long, value_name = "PERCENT", value_parser = percentage)]
    min_edges: Option<f64>,
}

impl Check {
    pub fn run(&self) -> Result<Status> {
        let mut survey = Survey::new(&self.paths)?;
        let (findings, edges) = survey.check(|it| self.min_edges.map(|_| count_edges(it)))?;
        Report::new(&survey.session, &findings).print(self.format)?;
        let found = findings.values().flatten().any(|it| it.severity <= Severity::Warning);
        let edges = edges.into_values().flatten().sum();
        let is_tested = self.min_edges.is_none_or(|least| judge(edges, least));
        Ok(survey.finish(if found || !is_tested { Status::Unclean } else { Status::Clean }))
    }
}

fn count_edges(document: &Document) -> EdgeCount {
    document.summaries().iter().filter_map(|summary| summary.edges).sum()
}

/// Whether enough edges are tested. The figure goes to standard error, to keep JSON and SARIF whole.
fn judge(edges: EdgeCount, least: f64) -> bool {
    let Some(percent) = edges.percent() else {
        tell("There are no edges to test.");
        return true;
    };
    let is_enough = 100.0 * edges.tested as f64 / edges.all as f64 >= least;
    let verdict = if is_enough { "meets" } else { "is below" };
    tell(format_args!("{edges}: {percent}% {verdict} the minimum of {least}%."));
    is_enough
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|it| (0.0..=100.0).contains(it)).ok_or("expected a number from 0 to 100")
}
