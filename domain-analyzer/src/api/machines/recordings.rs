//! Recorded runs: where they leave a machine, what they cover, and a machine drafted from them.

use itertools::Itertools;

use crate::api::{Analyzer, Document, Error};
use crate::files::{Host, Sources, relative};
use crate::machines::{Graph, draft};
use crate::model::*;
use crate::specs::{RECORDING_EXTENSIONS, machine_text, recorded_runs};

/// Runs of one recording whose departures are findings.
const MAX_DEPARTURES: usize = 20;

/// How some recorded runs compare with a machine.
pub struct Replay {
    pub subject: String,
    pub runs: Vec<ReplayedRun>,
    /// Each transition, and whether a run takes it.
    pub transitions: Vec<(String, bool)>,
}

pub struct ReplayedRun {
    pub name: String,
    pub steps: usize,
    /// The number and the place of the first step that is not the machine's, and why.
    pub departure: Option<(usize, Option<Place>, String)>,
    /// It can go, with all others that are marked so, and no transition is lost.
    pub is_redundant: bool,
}

impl Analyzer {
    /// The text of a .fence file with a machine that allows the runs in these files or folders.
    pub fn draft_machine(
        &self,
        host: &dyn Host,
        name: &str,
        recordings: &[FilePath],
    ) -> Result<String, Error> {
        let sources = Sources::new(host, &self.cache);
        let runs: Vec<_> =
            recordings.iter().map(|it| read(&sources, it)).flatten_ok().try_collect()?;
        match runs.iter().any(|it| !it.steps.is_empty()) {
            true => Ok(machine_text(name, &draft(&runs))),
            false => Err(Error("the recordings hold no events".into())),
        }
    }
}

impl Document<'_> {
    /// Follows the runs in these files or folders, or else those that the machine names. `None`
    /// for a subject that is no machine.
    pub fn replay(&self, subject: usize, recordings: &[FilePath]) -> Option<Result<Replay, Error>> {
        let subject = self.machine(subject)?;
        let recorded = Self::whole(subject).and_then(|it| self.all_recorded(it, recordings));
        Some(recorded.map(|recorded| {
            self.explore(subject, recorded, |explored| {
                let coverage = explored.graph.coverage(
                    &explored.recorded.iter().map(|(_, it)| it.path.clone()).collect_vec(),
                );
                let runs = explored.recorded.iter().enumerate().map(|(at, (run, followed))| {
                    let (step, place) = departure_of(run, followed);
                    ReplayedRun {
                        name: run.name.clone(),
                        steps: run.steps.len(),
                        departure: followed.departure.clone().map(|why| (step, place, why)),
                        is_redundant: followed.departure.is_none()
                            && coverage.redundant.binary_search(&at).is_ok(),
                    }
                });
                Replay {
                    subject: subject.name.clone(),
                    runs: runs.collect(),
                    transitions: coverage.transitions,
                }
            })
        }))
    }

    /// The runs in the files that are given, or else in those that the machine names.
    pub(super) fn all_recorded(
        &self,
        subject: &Subject,
        given: &[impl AsRef<std::path::Path>],
    ) -> Result<Vec<RecordedRun>, Error> {
        let named = subject
            .as_machine()
            .recordings
            .iter()
            .map(|it| it.path.clone())
            .filter(|_| given.is_empty());
        let paths = given.iter().map(|it| FilePath::from(it.as_ref())).chain(named);
        paths.map(|it| read(&self.sources, &it)).flatten_ok().collect()
    }

    /// Those that can be read. The findings name the others.
    pub(super) fn own_recorded(&self, subject: &Subject) -> Vec<RecordedRun> {
        let recordings = subject.as_machine().recordings.iter();
        recordings.flat_map(|it| read(&self.sources, &it.path).unwrap_or_default()).collect()
    }

    pub(super) fn departures(&self, graph: &mut Graph) -> Vec<Finding> {
        let mut findings = Vec::new();
        let is_ready =
            !graph.study.subject.has_broken_parts() && !graph.machine.transitions.is_empty();
        for Place { path, span } in &graph.machine.recordings {
            let runs = read(&self.sources, path).unwrap_or_else(|error| {
                findings.push(Finding::new(Code::Syntax, *span, error.0));
                Vec::new()
            });
            let departures = runs.iter().filter(|_| is_ready).filter_map(|run| {
                let followed = graph.follow(run);
                let (step, place) = departure_of(run, &followed);
                let message = format!(
                    "{} leaves the model at step {step}: {}",
                    run.name, followed.departure?
                );
                let mut finding = Finding::new(Code::SpecMismatch, *span, message);
                let events = run.steps[..step].iter().map(|it| Value::text(it.event.as_str()));
                finding.witness = Some(vec![("events".into(), Value::list(events.collect()))]);
                Some(place.into_iter().fold(finding, |it, place| {
                    it.related(&place.path, place.span, "The recorded step")
                }))
            });
            findings.extend(departures.take(MAX_DEPARTURES));
        }
        findings
    }
}

/// Step 0 is the start.
fn departure_of(run: &RecordedRun, followed: &crate::machines::Followed) -> (usize, Option<Place>) {
    let next = run.steps.get(followed.path.len()).filter(|_| followed.has_started);
    (followed.path.len() + usize::from(next.is_some()), next.map(|it| it.place.clone()))
}

/// A file, or the recordings directly in a folder.
fn read(sources: &Sources, path: &FilePath) -> Result<Vec<RecordedRun>, Error> {
    let name = relative(&sources.root(path), path);
    let Some(text) = sources.read(path) else {
        let is_recording = |it: &&FilePath| {
            RECORDING_EXTENSIONS
                .iter()
                .any(|ending| it.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending)))
        };
        return match sources.exists(path) && path.extension().is_none()
            || !sources.list(path).is_empty()
        {
            true => sources
                .list(path)
                .iter()
                .filter(is_recording)
                .map(|it| read(sources, it))
                .flatten_ok()
                .collect(),
            false => Err(Error(format!("{name} cannot be read"))),
        };
    };
    recorded_runs(path, &text).map_err(|(span, why)| {
        let line = text.get(..span.start).unwrap_or_default().matches('\n').count() + 1;
        Error(format!("{name}:{line}: {why}"))
    })
}
