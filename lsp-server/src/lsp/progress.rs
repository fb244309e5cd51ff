//! Longer work: it shows its progress, can be cancelled, and holds none of the worker threads.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use fencepost_analyzer::STACK_SIZE;
use tokio::sync::{oneshot, watch};
use tower_lsp_server::gen_lsp_types::{ProgressToken, WorkDoneProgressCancelParams};

use super::server::Server;
use super::snapshot::Snapshot;
use crate::contain_panic;

pub const CANCEL: &str = "window/workDoneProgress/cancel";
/// Work that names no step and is done sooner shows nothing.
const UNNOTICED: Duration = Duration::from_millis(300);

pub struct Task {
    /// The client's own, if it sent one.
    pub token: Option<ProgressToken>,
    /// It lives until the request is answered, and so does that token.
    pub request: Weak<()>,
    pub cancelled: Arc<AtomicBool>,
}

impl Server {
    /// `None` if it was cancelled.
    pub async fn work_long<T: Send + 'static>(
        &self,
        task: Task,
        job: impl FnOnce(&Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let mut snapshot = self.work(|it| Ok(it.clone())).await?;
        let (step, steps) = watch::channel("Working".to_owned());
        snapshot.files.cancelled = task.cancelled.clone();
        snapshot.files.on_progress = Some(Arc::new(move |it| _ = step.send(it.to_owned())));
        let (finish, result) = oneshot::channel();
        let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
        thread.spawn(move || _ = finish.send(contain_panic(|| job(&snapshot))))?;
        let (cancelled, has_token) = (task.cancelled.clone(), task.token.is_some());
        // A client that never answers the request for a token must not hold up the work.
        let shown = tokio::spawn(self.clone().show_progress(task, steps));
        if has_token {
            shown.await?;
        }
        let result = result.await??;
        (!cancelled.load(Ordering::Relaxed)).then_some(result).transpose()
    }

    pub async fn cancel_progress(&self, params: WorkDoneProgressCancelParams) {
        let state = self.state();
        let tasks = state.in_progress.iter().filter(|(token, _)| *token == params.token);
        tasks.for_each(|(_, cancelled)| cancelled.store(true, Ordering::Relaxed));
    }

    /// The steps end with the work.
    async fn show_progress(self, task: Task, mut steps: watch::Receiver<String>) -> Option<()> {
        tokio::time::timeout(UNNOTICED, steps.changed()).await.unwrap_or(Ok(())).ok()?;
        let is_valid = || task.token.is_none() || task.request.strong_count() > 0;
        let token = match &task.token {
            Some(token) => is_valid().then(|| token.clone())?,
            None => self.new_token().await?,
        };
        self.state().in_progress.push((token.clone(), task.cancelled));
        let step = steps.borrow_and_update().clone();
        let progress = self.client.progress(token.clone(), "Fencepost").with_message(step);
        let progress = progress.with_cancel_button().begin().await;
        while steps.changed().await.is_ok() && is_valid() {
            let step = steps.borrow_and_update().clone();
            progress.report_with_message(step, None).await;
        }
        self.state().in_progress.retain(|it| it.0 != token);
        is_valid().then_some(progress)?.finish().await;
        Some(())
    }

    async fn new_token(&self) -> Option<ProgressToken> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        self.abilities().shows_progress.then_some(())?;
        let token =
            ProgressToken::String(format!("fencepost-{}", COUNT.fetch_add(1, Ordering::Relaxed)));
        self.client.create_work_done_progress(token.clone()).await.ok().map(|()| token)
    }
}
