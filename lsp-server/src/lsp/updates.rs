//! Keeps the diagnostics and lenses that the editor shows true, whichever file has changed.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use tower_lsp_server::gen_lsp_types::{CodeLens, Diagnostic, MessageType, Uri};

use super::server::Server;
use super::session::Phase;
use super::snapshot::Snapshot;
use super::workspace::Buffer;
use super::{actions, diagnostics};

/// Not every editor reports changes on the disk, so it is looked at this often, and less often
/// the more paths are in use.
const POLL: Duration = Duration::from_secs(1);
const POLL_PER_PATH: Duration = Duration::from_micros(200);

/// What the client was last given for a document.
#[derive(Default)]
pub struct Shown {
    diagnostics: Sent<Diagnostic>,
    lenses: Sent<CodeLens>,
}

/// Items, with the revision that they were for.
type Sent<T> = Option<(u64, Vec<T>)>;

/// A result for the document as it is now, and whether the client had another.
struct Latest<T> {
    items: Vec<T>,
    is_news: bool,
}

/// What the client has to be asked to fetch again.
#[derive(Default)]
struct Outdated {
    diagnostics: bool,
    lenses: bool,
}

impl Server {
    pub async fn keep_editor_current(self) {
        let mut outdated = Outdated::default();
        loop {
            self.changed.notified().await;
            if self.state().phase == Phase::ShutDown {
                return;
            }
            // A round that a change cuts short is followed by another at once.
            if self.update_all(&mut outdated).await.is_some() {
                self.ask_to_refresh(std::mem::take(&mut outdated));
            }
        }
    }

    pub async fn poll_disk(self) {
        loop {
            tokio::time::sleep(POLL + POLL_PER_PATH * self.disk.paths_in_use() as u32).await;
            let server = self.clone();
            _ = tokio::task::spawn_blocking(move || server.look_at_disk()).await;
        }
    }

    pub async fn pull_diagnostics(&self, uri: &Uri) -> Vec<Diagnostic> {
        while let Some(buffer) = self.buffer(uri) {
            if let Some(latest) = self.diagnostics(&buffer).await {
                return latest.items;
            }
        }
        Vec::new()
    }

    pub async fn pull_lenses(&self, uri: &Uri) -> Vec<CodeLens> {
        while let Some(buffer) = self.buffer(uri) {
            if let Some(latest) = self.lenses(&buffer).await {
                return latest.items;
            }
        }
        Vec::new()
    }

    /// Goes through the documents, the one edited last first. A client that pulls will ask for an
    /// edited one by itself. `None` if a change came in between.
    async fn update_all(&self, outdated: &mut Outdated) -> Option<()> {
        let abilities = self.abilities();
        let mut buffers = Vec::from_iter(self.state().workspace.buffers.values().cloned());
        buffers.sort_by_key(|buffer| Reverse(buffer.revision));
        for buffer in buffers {
            let (has_diagnostics, has_lenses) = self.has_pulled(&buffer)?;
            if !abilities.pulls_diagnostics {
                let Latest { items, is_news } = self.diagnostics(&buffer).await?;
                if is_news {
                    let version = Some(buffer.version);
                    self.client.publish_diagnostics(buffer.uri.clone(), items, version).await;
                }
            } else if has_diagnostics && abilities.refreshes_diagnostics {
                outdated.diagnostics |= self.diagnostics(&buffer).await?.is_news;
            }
            if has_lenses && abilities.refreshes_lenses {
                outdated.lenses |= self.lenses(&buffer).await?.is_news;
            }
        }
        Some(())
    }

    /// Whether the client has diagnostics, and lenses, for this revision. `None` if it is past.
    fn has_pulled(&self, buffer: &Buffer) -> Option<(bool, bool)> {
        self.buffer(&buffer.uri).filter(|now| now.revision == buffer.revision)?;
        let state = self.state();
        let Some(shown) = state.shown.get(&buffer.path) else { return Some((false, false)) };
        Some((
            shown.diagnostics.as_ref().is_some_and(|it| it.0 == buffer.revision),
            shown.lenses.as_ref().is_some_and(|it| it.0 == buffer.revision),
        ))
    }

    /// The answers are not waited for: a client may take its time.
    fn ask_to_refresh(&self, outdated: Outdated) {
        if outdated.diagnostics {
            let client = self.client.clone();
            tokio::spawn(async move { client.workspace_diagnostic_refresh().await });
        }
        if outdated.lenses {
            let client = self.client.clone();
            tokio::spawn(async move { client.code_lens_refresh().await });
        }
    }

    async fn diagnostics(&self, buffer: &Arc<Buffer>) -> Option<Latest<Diagnostic>> {
        let (server, of) = (self.clone(), buffer.clone());
        let check = move |snapshot: &Snapshot| match server.must_hurry(snapshot, &of) {
            true => diagnostics::check(&snapshot.hurried(), &of),
            false => diagnostics::check(snapshot, &of),
        };
        let checked = self.work_unless_changed(check).await?;
        let (items, problem) =
            checked.unwrap_or_else(|error| (Vec::new(), Some(error.to_string())));
        if let Some(problem) = problem.filter(|it| self.state().told.insert(it.clone())) {
            let (client, message) = (self.client.clone(), format!("Fencepost: {problem}"));
            tokio::spawn(async move { client.show_message(MessageType::Warning, message).await });
        }
        self.record(buffer, items, |shown| &mut shown.diagnostics)
    }

    async fn lenses(&self, buffer: &Buffer) -> Option<Latest<CodeLens>> {
        let uri = buffer.uri.clone();
        let lenses = self.work_unless_changed(move |it| Ok(it.open(&uri)?.map(actions::lenses)));
        // What goes wrong here is told with the diagnostics.
        let items = lenses.await?.ok().flatten().unwrap_or_default();
        self.record(buffer, items, |shown| &mut shown.lenses)
    }

    fn record<T: Clone + PartialEq>(
        &self,
        buffer: &Buffer,
        items: Vec<T>,
        slot: fn(&mut Shown) -> &mut Sent<T>,
    ) -> Option<Latest<T>> {
        self.buffer(&buffer.uri).filter(|now| now.revision == buffer.revision)?;
        let mut state = self.state();
        let slot = slot(state.shown.entry(buffer.path.clone()).or_default());
        let now = Some((buffer.revision, items.clone()));
        let is_news = *slot != now;
        *slot = now;
        Some(Latest { items, is_news })
    }

    fn buffer(&self, uri: &Uri) -> Option<Arc<Buffer>> {
        self.state().workspace.buffer(uri).cloned()
    }
}
