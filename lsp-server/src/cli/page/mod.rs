//! `fencepost report`.

mod html;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use fencepost_analyzer::model::{FilePath, Finding, Severity};
use fencepost_analyzer::{Analyzer, EdgeCount, Review, Summary};

use super::survey::{Findings, Paths, Survey};
use super::{Status, print, tell};

/// Subjects beyond which the rest get no pictures and cases, to keep the page light.
const MAX_REVIEWED: usize = 1000;

#[derive(clap::Args)]
pub struct Page {
    #[command(flatten)]
    paths: Paths,
    /// The file to write, or `-` for standard output
    #[arg(long, short, value_name = "FILE", default_value = "fencepost-report.html")]
    output: PathBuf,
}

/// A spec or a function, or else the findings of a file that belong to none.
struct Entry {
    path: FilePath,
    summary: Option<Summary>,
    findings: Vec<Finding>,
    review: Option<Review>,
}

impl Page {
    pub fn run(&self) -> Result<Status> {
        let output = self.output.display();
        ensure!(
            !Analyzer::reads(&self.output),
            "will not write a page to {output}, which is named like a spec or source file"
        );
        let mut survey = Survey::new(&self.paths)?;
        let (findings, summaries) = survey.check(|document| document.summaries())?;
        let files = findings.len();
        let mut entries = entries(findings, summaries);
        entries.sort_by_cached_key(Entry::rank);
        review(&mut survey, &mut entries)?;
        let page = html::page(&survey, files, &entries);
        if self.output.as_os_str() == "-" {
            print(&page)?;
        } else {
            let folder = self.output.parent().map_or(Ok(()), std::fs::create_dir_all);
            let written = folder.and_then(|()| std::fs::write(&self.output, page));
            written.with_context(|| format!("cannot write {output}"))?;
            tell(format_args!("Wrote {output}"));
        }
        Ok(survey.finish(Status::Clean))
    }
}

impl Entry {
    fn edges(&self) -> Option<EdgeCount> {
        self.summary.as_ref()?.edges
    }

    fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }

    /// The worst comes first.
    fn rank(&self) -> impl Ord + use<> {
        let untested = self.edges().map_or(0, |edges| edges.all - edges.tested);
        Reverse((self.count(Severity::Error), self.count(Severity::Warning), untested))
    }
}

fn entries(findings: Findings, mut summaries: BTreeMap<FilePath, Vec<Summary>>) -> Vec<Entry> {
    let of_file = |(path, mut findings): (FilePath, Vec<Finding>)| {
        findings.sort_by_key(|finding| finding.severity);
        let entry =
            |summary, findings| Entry { path: path.clone(), summary, findings, review: None };
        let summaries = summaries.remove(&path).unwrap_or_default();
        let mut owned = vec![Vec::new(); summaries.len()];
        let mut rest = Vec::new();
        for finding in findings {
            owner(&summaries, &finding).map_or(&mut rest, |at| &mut owned[at]).push(finding);
        }
        let rest = (!rest.is_empty()).then(|| entry(None, rest));
        let subjects = std::iter::zip(summaries, owned).map(|(it, found)| entry(Some(it), found));
        rest.into_iter().chain(subjects).collect::<Vec<_>>()
    };
    findings.into_iter().flat_map(of_file).collect()
}

/// Two functions may share a name, and a finding may lie in a table outside its function.
fn owner(summaries: &[Summary], finding: &Finding) -> Option<usize> {
    let is_named = |(_, it): &(usize, &Summary)| finding.subject.as_ref() == Some(&it.name);
    let named = summaries.iter().enumerate().filter(is_named);
    named.min_by_key(|(_, it)| !it.span.contains(finding.span)).map(|(at, _)| at)
}

/// Gives the first entries their pictures and cases.
fn review(survey: &mut Survey, entries: &mut [Entry]) -> Result<()> {
    let mut wanted: BTreeMap<FilePath, Vec<(usize, usize)>> = BTreeMap::new();
    for (at, entry) in entries.iter().enumerate().take(MAX_REVIEWED) {
        if let Some(summary) = &entry.summary {
            wanted.entry(entry.path.clone()).or_default().push((at, summary.subject));
        }
    }
    let reviews = survey.each(
        |path| wanted.contains_key(path),
        |path, document| {
            let review = |&(at, subject)| (at, document.review(subject));
            wanted[path].iter().map(review).collect::<Vec<_>>()
        },
    )?;
    for (at, review) in reviews.into_values().flatten() {
        entries[at].review = review;
    }
    Ok(())
}
