//! The `fencepost` binary: the command line and the language server, over one view of the files.

mod cli;
mod files;
mod lsp;
mod manual;
mod runner;
mod uri;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::LazyLock;

use clap::Parser;
use fencepost_analyzer::STACK_SIZE;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // Huge pages speed up a command, but would double the memory that a server holds.
    allow_huge_pages(false);
    allow_huge_pages(std::env::args_os().nth(1).is_none_or(|it| it != "lsp"));
    let command = cli::Command::parse();
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| command.run());
    let status = match thread {
        Ok(thread) => thread.join().unwrap_or(cli::Status::Failed),
        Err(error) => cli::fail(format_args!("cannot start a thread: {error}")),
    };
    ExitCode::from(status as u8)
}

fn allow_huge_pages(_allow: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!_allow);
}

/// For checking one file. More would mostly repeat one another's work.
fn threads_for_a_file() -> usize {
    static THREADS: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, |it| it.get().min(3)));
    *THREADS
}

/// A panic that was caught.
#[derive(Debug, thiserror::Error)]
#[error("this is a bug in Fencepost: {0}")]
struct Bug(String);

impl Bug {
    fn of(panic: &(dyn std::any::Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        Self(text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause is known").into())
    }
}

/// Keeps a bug from costing more than the one file or request that met it.
fn contain_panic<T>(work: impl FnOnce() -> T) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| Bug::of(&*panic).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_with_its_cause() {
        let error = contain_panic(|| panic!("{} too many", 1)).unwrap_err();
        assert_eq!(error.to_string(), "this is a bug in Fencepost: 1 too many");
    }
}
