//! The thread that does a job whenever it is free.
//!
//! A pool takes its threads in turns, and each of them comes to hold a heap of its own.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};

use anyhow::Result;
use fencepost_analyzer::STACK_SIZE;
use tokio::sync::oneshot;

type Job = Box<dyn FnOnce() + Send>;

pub struct Worker {
    jobs: mpsc::Sender<Job>,
    is_busy: Arc<AtomicBool>,
}

impl Worker {
    pub fn start(runtime: tokio::runtime::Handle) -> std::io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        std::thread::Builder::new().stack_size(STACK_SIZE).spawn(move || {
            let _context = runtime.enter();
            queue.into_iter().for_each(|job| job());
        })?;
        Ok(Self { jobs, is_busy: Arc::default() })
    }

    /// The job must not panic. While another is under way, it goes to the pool.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T> {
        if self.is_busy.swap(true, Ordering::AcqRel) {
            return Ok(tokio::task::spawn_blocking(job).await?);
        }
        let ((answer, answered), is_busy) = (oneshot::channel(), self.is_busy.clone());
        _ = self.jobs.send(Box::new(move || {
            let result = job();
            is_busy.store(false, Ordering::Release);
            _ = answer.send(result);
        }));
        Ok(answered.await?)
    }
}
