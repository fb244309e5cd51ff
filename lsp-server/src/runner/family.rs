//! Child processes that do not outlive this one, however it ends.

use std::io;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};

/// A shell that waits for the end of a pipe from this process, and then cleans up. The system
/// closes that pipe even when this process is killed.
pub struct Undertaker(Child);

/// A child and the processes that it started, which end when this is dropped.
pub struct Family {
    child: Child,
    undertaker: Undertaker,
}

impl Undertaker {
    /// Removes the folder, unless this is dropped first.
    pub fn of_folder(folder: &Path) -> io::Result<Self> {
        // The pause lets the families that use the folder die.
        #[cfg(unix)]
        return Self::start(shell("read _; sleep 1; rm -rf -- \"$FOLDER\"").env("FOLDER", folder));
        #[cfg(windows)]
        return Self::start(shell("set /p _= & rmdir /s /q \"%FOLDER%\"").env("FOLDER", folder));
    }

    fn start(shell: &mut Command) -> io::Result<Self> {
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Undertaker {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// In a group of its own, so that a signal to ours does not reach it.
#[cfg(unix)]
fn shell(script: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    std::os::unix::process::CommandExt::process_group(shell.args(["-c", script]), 0);
    shell
}

#[cfg(windows)]
fn shell(script: &str) -> Command {
    let mut shell = Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(shell.arg("/c"), script);
    shell
}

impl Family {
    /// The child joins the undertaker's group, so it is never without one.
    #[cfg(unix)]
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let undertaker = Undertaker::start(&mut shell("read _; kill -s KILL 0"))?;
        std::os::unix::process::CommandExt::process_group(command, undertaker.0.id() as i32);
        Ok(Self { child: command.spawn()?, undertaker })
    }

    #[cfg(windows)]
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let child = command.spawn()?;
        let script = format!("set /p _= & taskkill /f /t /pid {}", child.id());
        Ok(Self { undertaker: Undertaker::start(&mut shell(&script))?, child })
    }

    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // Waiting closes the pipe.
        _ = self.undertaker.0.wait();
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
