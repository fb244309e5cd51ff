//! In a large project, a document's own findings do not wait until the tests and specs are found.

use anyhow::Result;
use fencepost_analyzer::files::Host;
use fencepost_analyzer::model::FilePath;
use tower_lsp_server::gen_lsp_types::Uri;

use super::server::Server;
use super::snapshot::Snapshot;
use super::workspace::Buffer;
use crate::files;

/// Listing this many files and folders takes a few milliseconds.
const LARGE_PROJECT: usize = 3000;

#[derive(Clone, Copy, PartialEq)]
pub enum Readiness {
    WarmingUp,
    Ready,
}

impl Server {
    /// Whether to do without the project's other files for now. If so, they are being read, and
    /// a change is signalled when that is done. It blocks, so it is for worker threads.
    pub fn must_hurry(&self, snapshot: &Snapshot, buffer: &Buffer) -> bool {
        let abilities = snapshot.workspace.abilities;
        let can_follow_up = !abilities.pulls_diagnostics || abilities.refreshes_diagnostics;
        let project = snapshot.files.project(&buffer.path).filter(|_| can_follow_up);
        let Some(project) = project.filter(|_| buffer.is_readable()) else { return false };
        if let Some(readiness) = self.state().projects.get(&project) {
            return *readiness == Readiness::WarmingUp;
        }
        let is_large = files::holds_more_than(&project, LARGE_PROJECT);
        let readiness = if is_large { Readiness::WarmingUp } else { Readiness::Ready };
        self.state().projects.insert(project.clone(), readiness);
        if is_large {
            tokio::spawn(self.clone().warm_up(project, buffer.uri.clone()));
        }
        is_large
    }

    async fn warm_up(self, project: FilePath, uri: Uri) {
        let listed = project.clone();
        let read_all = move |snapshot: &Snapshot| -> Result<_> {
            snapshot.files.files(&listed);
            Ok(snapshot.open(&uri)?.map(|opened| opened.document.findings()))
        };
        // Only what it leaves in the caches matters.
        _ = self.work(read_all).await;
        self.change(|state| state.projects.insert(project, Readiness::Ready));
    }
}
