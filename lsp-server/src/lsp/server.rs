//! The server's state, and the way from it to a worker thread and back.

use std::collections::{HashMap, HashSet};
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use anyhow::Result;
use fencepost_analyzer::Analyzer;
use fencepost_analyzer::model::FilePath;
use tokio::sync::Notify;
use tower_lsp_server::Client;
use tower_lsp_server::gen_lsp_types::ProgressToken;

use super::capabilities::Abilities;
use super::session::Phase;
use super::snapshot::Snapshot;
use super::updates::Shown;
use super::warm_up::Readiness;
use super::worker::Worker;
use super::workspace::Workspace;
use crate::contain_panic;
use crate::files::{Disk, Files};

/// With up to so many files and folders in use, the disk is looked at again for every request.
const FEW_PATHS: usize = 200;

#[derive(Clone)]
pub struct Server(Arc<Shared>);

pub struct Shared {
    pub client: Client,
    pub analyzer: Arc<Analyzer>,
    pub disk: Arc<Disk>,
    /// Signalled after each change to a document or the disk.
    pub changed: Notify,
    /// Signalled when the client's process has ended.
    pub orphaned: Notify,
    worker: Worker,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub workspace: Workspace,
    pub shown: HashMap<FilePath, Shown>,
    pub projects: HashMap<FilePath, Readiness>,
    /// The problems that the user has been told of.
    pub told: HashSet<String>,
    /// There is reason to think that a file has changed.
    pub disk_suspect: bool,
    pub phase: Phase,
    /// The cancellation flag of each command whose progress is shown.
    pub in_progress: Vec<(ProgressToken, Arc<AtomicBool>)>,
    /// The cancellation flags of work that the next change makes useless.
    perishable: Vec<Weak<AtomicBool>>,
}

/// Stops a worker when its request is cancelled, which drops the handler.
#[derive(Default)]
pub struct CancelOnDrop(pub Arc<AtomicBool>);

impl Server {
    pub fn new(client: Client, worker: Worker) -> Self {
        let (analyzer, disk, changed, orphaned, state) = Default::default();
        Self(Arc::new(Shared { client, analyzer, disk, changed, orphaned, worker, state }))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn abilities(&self) -> Abilities {
        self.state().workspace.abilities
    }

    /// The one way in which what is analysed changes. It must be called before any `await`, at
    /// which a later message could overtake this one.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state();
        for cancelled in state.perishable.drain(..).filter_map(|flag| flag.upgrade()) {
            cancelled.store(true, Ordering::Relaxed);
        }
        self.changed.notify_one();
        change(&mut state)
    }

    /// Does a job on a worker thread, with the documents as they are now.
    pub async fn work<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let cancel = CancelOnDrop(Arc::default());
        self.run(cancel.0.clone(), job).await
    }

    /// As [`Self::work`], but `None` if anything has changed meanwhile.
    pub async fn work_unless_changed<T: Send + 'static>(
        &self,
        job: impl FnOnce(&Snapshot) -> Result<T> + Send + 'static,
    ) -> Option<Result<T>> {
        let cancel = CancelOnDrop(Arc::default());
        {
            let perishable = &mut self.state().perishable;
            perishable.retain(|flag| flag.strong_count() > 0);
            perishable.push(Arc::downgrade(&cancel.0));
        }
        let result = self.run(cancel.0.clone(), job).await;
        (!cancel.0.load(Ordering::Relaxed)).then_some(result)
    }

    /// Blocks, so it is for worker threads.
    pub fn look_at_disk(&self) {
        if self.disk.refresh() {
            self.change(|_| ());
        }
    }

    async fn run<T: Send + 'static>(
        &self,
        cancelled: Arc<AtomicBool>,
        job: impl FnOnce(&Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (server, workspace) = (self.clone(), self.state().workspace.clone());
        let work = move || {
            anyhow::ensure!(!cancelled.load(Ordering::Relaxed), "the request was cancelled");
            let suspect = std::mem::take(&mut server.state().disk_suspect);
            if suspect || server.disk.paths_in_use() <= FEW_PATHS {
                server.look_at_disk();
            }
            let texts = workspace.buffers.values().map(|it| (it.path.clone(), it.text.clone()));
            let (disk, folders) = (server.disk.clone(), workspace.folders.clone());
            let epoch = Some(disk.changes() << 32 | workspace.rearrangements);
            let files = Files {
                disk,
                folders,
                buffers: texts.collect(),
                cancelled,
                epoch,
                is_untrusted: workspace.is_untrusted,
                ..Files::default()
            };
            job(&Snapshot { workspace, files, analyzer: server.analyzer.clone() })
        };
        self.worker.run(|| contain_panic(work)).await??
    }
}

impl Deref for Server {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
