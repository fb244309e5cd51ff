//! The language server.
//!
//! The [`session`] takes each message from the [`wire`] to the [`protocol`], on the main thread. A
//! notification changes the [`workspace`] at once; a request takes a [`snapshot`] of it to a worker
//! thread, where one of the other modules answers. After each change, [`updates`] brings what the
//! editor shows up to date.

mod actions;
mod capabilities;
mod commands;
mod diagnostics;
mod edits;
mod leniency;
mod names;
mod outline;
mod partitions;
mod positions;
mod progress;
mod protocol;
mod server;
mod session;
mod snapshot;
mod updates;
mod warm_up;
mod wire;
mod worker;
mod workspace;

use std::io::ErrorKind::BrokenPipe;

use anyhow::Result;
use fencepost_analyzer::STACK_SIZE;
use tower_lsp_server::LspService;

use server::Server;
use session::Phase;

const THREADS: usize = 6;

/// Serves on standard input and output, and tells whether the client shut the server down first.
pub fn serve() -> Result<bool> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(STACK_SIZE)
        .max_blocking_threads(THREADS)
        .build()?;
    let worker = worker::Worker::start(runtime.handle().clone())?;
    let (service, socket) = LspService::build(|client| Server::new(client, worker))
        .custom_method(partitions::METHOD, Server::partitions)
        .custom_method(names::PREVIEW, Server::preview)
        .custom_method(progress::CANCEL, Server::cancel_progress)
        .finish();
    let server = service.inner().clone();
    let ending = runtime.block_on(session::run(service, socket));
    runtime.shutdown_background();
    // A client that has stopped reading has left.
    ending.or_else(|error| if error.kind() == BrokenPipe { Ok(()) } else { Err(error) })?;
    Ok(server.state().phase == Phase::ShutDown)
}
