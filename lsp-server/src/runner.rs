//! Runs the user's code in a child process, in a folder of its own and for a limited time.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use fencepost_analyzer::files::Job;

const POLL_INTERVAL: Duration = Duration::from_millis(2);
const MAX_OUTPUT_BYTES: u64 = 64 << 20;

/// What the child printed before it ended or was stopped. If that is nothing, the error says why.
pub fn run(job: &Job, cancelled: impl Fn() -> bool) -> Result<String, String> {
    attempt(job, cancelled).map_err(|error| format!("the code could not be run: {error}"))
}

fn attempt(job: &Job, cancelled: impl Fn() -> bool) -> io::Result<String> {
    // Files, unlike pipes, never make either side wait for the other.
    let (mut input, output, errors) =
        (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    input.write_all(job.input.as_bytes())?;
    input.rewind()?;
    let folder = tempfile::tempdir()?;
    let start = |program| {
        let mut command = Command::new(program);
        command.args(&job.args).current_dir(&folder);
        command.stdin(input.try_clone()?).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command.spawn()
    };
    let Some(mut family) = job.programs.iter().find_map(|program| start(program).ok()).map(Family)
    else {
        let last = job.programs.last().map(|it| it.display().to_string()).unwrap_or_default();
        return Err(io::Error::other(format!("{last} was not found")));
    };
    let started = Instant::now();
    let ending = loop {
        match family.0.try_wait()? {
            Some(status) if status.success() => return text_of(output),
            Some(status) => break format!("it ended with {status}"),
            None if cancelled() => return Err(io::Error::other("it was cancelled")),
            None if started.elapsed() > job.time_limit => break "it took too long".to_owned(),
            None => std::thread::sleep(POLL_INTERVAL),
        }
    };
    drop(family);
    match text_of(output)? {
        nothing if nothing.is_empty() => {
            Err(io::Error::other(format!("{ending}\n{}", text_of(errors)?).trim_end()))
        }
        partial => Ok(partial),
    }
}

fn text_of(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// A child and the processes that it started, which end when this is dropped.
struct Family(Child);

impl Drop for Family {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str, time_limit: Duration) -> Result<String, String> {
        let programs = vec!["no-such-program".into(), "sh".into()];
        let args = vec!["-c".to_owned(), script.to_owned()];
        run(&Job { programs, args, input: "given".into(), time_limit }, || false)
    }

    #[test]
    fn a_child_gets_its_input_and_an_empty_folder() {
        assert_eq!(shell("ls -A; cat", Duration::MAX).unwrap(), "given");
    }

    #[test]
    fn what_was_printed_before_a_crash_is_kept() {
        assert_eq!(shell("echo one; exit 3", Duration::MAX).unwrap(), "one\n");
    }

    #[test]
    fn a_silent_failure_says_why() {
        assert!(
            shell("echo broken >&2; exit 3", Duration::MAX).unwrap_err().ends_with("3\nbroken")
        );
        assert!(shell("sleep 600", Duration::ZERO).unwrap_err().ends_with("it took too long"));
    }
}
