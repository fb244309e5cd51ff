//! `fencepost replay` and `fencepost draft`.

use std::cell::Cell;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use fencepost_analyzer::model::counted;
use fencepost_analyzer::model::{FilePath, Place};
use fencepost_analyzer::{Replay, ReplayedRun};
use serde_json::json;

use super::output::Format;
use super::target::{Session, Target};
use super::{Status, print};

#[derive(clap::Args)]
pub struct Compare {
    #[command(flatten)]
    target: Target,
    /// Files of JSON Lines or CSV, or folders of them [default: those that the machine names]
    #[arg(value_name = "RECORDING")]
    recordings: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
pub struct Draft {
    /// Files of JSON Lines or CSV, or folders of them
    #[arg(value_name = "RECORDING", required = true)]
    recordings: Vec<PathBuf>,
    /// The name of the machine [default: that of the first recording]
    #[arg(long)]
    name: Option<String>,
}

impl Compare {
    pub fn run(&self) -> Result<Status> {
        let (session, status) = (Session::new(&[])?, Cell::new(Status::Clean));
        let recordings: Vec<FilePath> =
            self.recordings.iter().map(|it| session.absolute(it)).collect();
        self.target.open(|document, subjects| {
            let replays = subjects.iter().filter_map(|it| document.replay(*it, &recordings));
            let mut replays: Vec<Replay> = replays.collect::<Result<_, _>>()?;
            ensure!(!replays.is_empty(), "there is no machine here");
            ensure!(
                replays.len() == 1 || recordings.is_empty(),
                "there are several machines here: name one after `::`"
            );
            replays.retain(|it| !it.runs.is_empty());
            ensure!(!replays.is_empty(), "there are no recorded runs");
            if replays.iter().flat_map(|it| &it.runs).any(|it| it.departure.is_some()) {
                status.set(Status::Unclean);
            }
            let text = replays.iter().map(|it| as_text(&session, it)).collect();
            self.format.print(text, replays.iter().map(|it| as_json(&session, it)).collect())
        })?;
        Ok(status.get())
    }
}

impl Draft {
    pub fn run(&self) -> Result<Status> {
        let session = Session::new(&[])?;
        let recordings: Vec<FilePath> =
            self.recordings.iter().map(|it| session.absolute(it)).collect();
        let stem = recordings[0].file_stem().unwrap_or_default().to_string_lossy();
        print(&session.analyzer.draft_machine(
            &session.files,
            self.name.as_deref().unwrap_or(&stem),
            &recordings,
        )?)?;
        Ok(Status::Clean)
    }
}

fn line_of(session: &Session, place: &Place) -> usize {
    let text = session.files.text(&place.path).unwrap_or_default();
    let before = text.get(..place.span.start).unwrap_or_default();
    fencepost_analyzer::files::without_lone_returns(before).matches('\n').count() + 1
}

fn as_text(session: &Session, replay: &Replay) -> String {
    let open: Vec<_> = replay.transitions.iter().filter(|it| !it.1).collect();
    let (all, runs) = (replay.transitions.len(), counted(replay.runs.len(), "run"));
    let mut lines = vec![format!(
        "{}: {} of {} covered by {runs}",
        replay.subject,
        all - open.len(),
        counted(all, "transition")
    )];
    for ReplayedRun { name, departure, is_redundant, .. } in &replay.runs {
        lines.extend(is_redundant.then(|| format!("  redundant: {name}")));
        lines.extend(departure.as_ref().map(|(step, place, why)| {
            let line = place
                .as_ref()
                .map_or(String::new(), |it| format!(" (line {})", line_of(session, it)));
            format!("  leaves the model: {name}, at step {step}{line}: {why}")
        }));
    }
    lines.extend(open.iter().map(|(label, _)| format!("  not covered: {label}")));
    lines.iter().map(|it| it.replace(char::is_control, " ") + "\n").collect()
}

fn as_json(session: &Session, replay: &Replay) -> serde_json::Value {
    let labels = |is_met: bool| {
        Vec::from_iter(replay.transitions.iter().filter(|it| it.1 == is_met).map(|it| &it.0))
    };
    let run = |run: &ReplayedRun| {
        let departure = run.departure.as_ref().map(|(step, place, why)| {
            let (path, line) =
                place.as_ref().map(|it| (session.name(&it.path), line_of(session, it))).unzip();
            json!({ "step": step, "path": path, "line": line, "message": why })
        });
        json!({ "name": run.name, "steps": run.steps, "departure": departure, "redundant": run.is_redundant })
    };
    let runs = Vec::from_iter(replay.runs.iter().map(run));
    json!({ "subject": replay.subject, "covered": labels(true), "missing": labels(false), "runs": runs })
}
