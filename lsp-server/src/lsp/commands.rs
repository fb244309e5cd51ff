//! Commands. The user has chosen them, so only they may touch the disk or run the user's code.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use fencepost_analyzer::Change;
use fencepost_analyzer::model::{FileEdit, Span};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tower_lsp_server::gen_lsp_types::{
    Command, ExecuteCommandParams, Location, MessageType, ShowDocumentParams, WorkspaceEdit,
};

use super::actions::{Foreign, Stale, Ticket};
use super::edits;
use super::progress::Task;
use super::server::Server;
use super::snapshot::Snapshot;
use crate::{files, uri};

/// Performs a [`Ticket`], and applies its edit.
pub const APPLY: &str = "fencepost.apply";
/// Follows an edit that the editor has applied itself. It takes a [`Reveal`].
pub const REVEAL: &str = "fencepost.reveal";

/// Where a change has put its text, and what to tell the user.
#[derive(Serialize, Deserialize)]
pub struct Reveal {
    location: Location,
    message: String,
}

/// A change, split between those who can make it.
struct Plan {
    change: Change,
    for_disk: Vec<FileEdit>,
    for_editor: Option<WorkspaceEdit>,
    reveal: Option<Reveal>,
}

pub fn command(title: &str, name: &str, argument: impl Serialize) -> Command {
    let arguments = Some(vec![json!(argument)]);
    Command { title: title.into(), tooltip: None, command: name.into(), arguments }
}

impl Reveal {
    /// The start of the longest new text, which is the cases and not an import.
    pub fn of(snapshot: &Snapshot, change: &Change) -> Option<Self> {
        let edits =
            change.edits.iter().flat_map(|file| file.edits.iter().map(move |it| (file, it)));
        let (file, main) = edits.max_by_key(|(_, edit)| edit.text.len())?;
        let earlier = file.edits.iter().filter(|edit| edit.span < main.span);
        let start = earlier.fold(main.span.start, |start, edit| {
            (start + edit.text.len()).saturating_sub(edit.span.range().len())
        });
        let blank = main.text.len() - main.text.trim_start().len();
        let range = snapshot.lines_of(&file.after()).range(Span::at(start + blank));
        let location = Location { uri: snapshot.uri(&file.path), range };
        Some(Self { location, message: change.message.clone() })
    }
}

impl Plan {
    fn new(snapshot: &Snapshot, change: Change) -> Result<Self> {
        let abilities = snapshot.workspace.abilities;
        let (for_editor, for_disk): (Vec<_>, Vec<_>) =
            change.edits.iter().cloned().partition(|it| {
                snapshot.workspace.buffers.contains_key(&it.path)
                    || abilities.applies_edits && (it.before.is_some() || abilities.creates_files)
            });
        ensure!(
            abilities.applies_edits || for_editor.is_empty(),
            "this editor lets no command edit a file that is open; close it, or use a code action"
        );
        let for_editor =
            (!for_editor.is_empty()).then(|| edits::workspace_edit(snapshot, &for_editor));
        let reveal = Reveal::of(snapshot, &change);
        Ok(Self { change, for_disk, for_editor: for_editor.transpose()?, reveal })
    }
}

impl Server {
    pub async fn execute(self, params: ExecuteCommandParams, task: Task) -> Result<()> {
        let argument = params.arguments.into_iter().flatten().next().unwrap_or_default();
        let foreign = || Foreign(params.command.clone());
        match params.command.as_str() {
            APPLY => {
                self.apply(serde_json::from_value(argument).with_context(foreign)?, task).await
            }
            REVEAL => self.reveal(serde_json::from_value(argument).with_context(foreign)?).await,
            // A lens that only informs has this, and some editors send it when it is clicked.
            "" => Ok(()),
            _ => Err(foreign().into()),
        }
    }

    async fn apply(&self, ticket: Ticket, task: Task) -> Result<()> {
        self.state().disk_suspect = true;
        let plan =
            self.work_long(task, move |snapshot| Plan::new(snapshot, ticket.perform(snapshot)?));
        let Some(Plan { change, for_disk, for_editor, reveal }) = plan.await? else {
            return Ok(());
        };
        // Running the user's code takes time, in which they may have gone on typing.
        self.state().disk_suspect = true;
        let edits = change.edits;
        self.work(move |now| {
            ensure!(edits.iter().all(|it| now.files.text(&it.path).ok() == it.before), Stale);
            edits.iter().try_for_each(|edit| create_folder_for(&edit.path))?;
            files::write(&for_disk)
        })
        .await?;
        self.change(|state| state.disk_suspect = true);
        if let Some(edit) = for_editor {
            let answer = self.client.apply_edit(edit).await?;
            let reason = answer.failure_reason.unwrap_or("it gave no reason".into());
            ensure!(answer.applied, "the editor did not make the edit: {reason}");
        }
        for warning in change.warnings {
            self.client.show_message(MessageType::Warning, warning).await;
        }
        match reveal {
            Some(reveal) => self.reveal(reveal).await?,
            None => self.client.show_message(MessageType::Info, change.message).await,
        }
        Ok(())
    }

    async fn reveal(&self, Reveal { location, message }: Reveal) -> Result<()> {
        if let Some(path) = uri::to_path(&location.uri.0) {
            create_folder_for(&path)?;
        }
        if self.abilities().shows_documents {
            let (uri, selection) = (location.uri, Some(location.range));
            let params =
                ShowDocumentParams { uri, selection, external: None, take_focus: Some(true) };
            let client = self.client.clone();
            tokio::spawn(async move { client.show_document(params).await });
        }
        if !message.is_empty() {
            self.client.show_message(MessageType::Info, message).await;
        }
        Ok(())
    }
}

/// Neovim makes no folder for a new file, and then cannot save it.
fn create_folder_for(file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    std::fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}
