//! The language server.
//!
//! [`protocol`] takes each message on the main thread. A notification changes the [`workspace`] at
//! once; a request takes a [`snapshot`] of it to a worker thread, where one of the other modules
//! answers. After each change, [`updates`] brings what the editor shows up to date.

mod actions;
mod capabilities;
mod commands;
mod diagnostics;
mod edits;
mod names;
mod outline;
mod partitions;
mod positions;
mod progress;
mod protocol;
mod server;
mod snapshot;
mod stdio;
mod updates;
mod warm_up;
mod workspace;

use std::time::Duration;

use anyhow::Result;
use fencepost_analyzer::STACK_SIZE;
use tokio::io::AsyncWriteExt;
use tower_lsp_server::LspService;

use server::Server;

/// A handler that waits for the client holds a slot, so there must be no running out of them.
const CONCURRENT_MESSAGES: usize = 4096;
const THREADS: usize = 6;
const INPUT_BUFFER: usize = 64 << 10;
/// How long open requests may still take once the client has closed the input.
const LAST_ANSWERS: Duration = Duration::from_secs(5);

/// Serves on standard input and output, and tells whether the client shut the server down first.
pub fn serve() -> Result<bool> {
    // Huge pages speed up a command, but would double the memory that a server holds.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(STACK_SIZE)
        .max_blocking_threads(THREADS)
        .build()?;
    let (service, socket) = LspService::build(Server::new)
        .custom_method(partitions::METHOD, Server::partitions)
        .custom_method(names::PREVIEW, Server::preview)
        .custom_method(progress::CANCEL, Server::cancel_progress)
        .finish();
    let (server, mut arriving) = (service.inner().clone(), stdio::input()?);
    runtime.block_on(async {
        let (input, mut to_input) = tokio::io::duplex(INPUT_BUFFER);
        let client_gone = async {
            while let Some(bytes) = arriving.recv().await {
                _ = to_input.write_all(&bytes).await;
            }
            _ = to_input.shutdown().await;
            tokio::time::sleep(LAST_ANSWERS).await;
        };
        let transport = tower_lsp_server::Server::new(input, stdio::Output, socket);
        tokio::select! {
            () = transport.concurrency_level(CONCURRENT_MESSAGES).serve(service) => {}
            () = client_gone => {}
        }
    });

    runtime.shutdown_background();
    Ok(server.state().shut_down)
}
