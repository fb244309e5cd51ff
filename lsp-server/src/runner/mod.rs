//! Builds and runs the user's code, in a temporary folder and for a limited time.

mod family;
mod mirror;

use std::cell::RefCell;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use fencepost_analyzer::files::{Job, Patience, Scratch};
use fencepost_analyzer::model::FilePath;
use tempfile::TempDir;

use family::{Family, Undertaker};

const POLL_INTERVAL: Duration = Duration::from_millis(2);
const BUILD_LIMIT: Duration = Duration::from_secs(15 * 60);
const MAX_OUTPUT_BYTES: u64 = 64 << 20;
const MAX_COMPLAINT_LINES: usize = 20;

pub struct Folder<'a> {
    folder: TempDir,
    cancelled: &'a AtomicBool,
    cache_lock: RefCell<Option<File>>,
    _undertaker: Undertaker,
}

impl<'a> Folder<'a> {
    pub fn new(cancelled: &'a AtomicBool) -> io::Result<Self> {
        let folder = TempDir::with_prefix("fencepost-")?;
        let _undertaker = Undertaker::of_folder(folder.path())?;
        Ok(Self { folder, cancelled, cache_lock: RefCell::default(), _undertaker })
    }

    /// The error says how it failed. Files, unlike pipes, never make either side wait.
    fn run(
        &self,
        job: &Job,
        input: &str,
        output: Option<&File>,
        mut is_overdue: impl FnMut() -> bool,
    ) -> io::Result<()> {
        let (mut given, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        given.write_all(input.as_bytes())?;
        given.rewind()?;
        let (empty, temporary) = (TempDir::new_in(&self.folder)?, TempDir::new_in(&self.folder)?);
        let start = |program: &PathBuf| {
            let mut command = Command::new(program);
            command.args(&job.args).current_dir(job.folder.as_deref().unwrap_or(empty.path()));
            command.env("TMPDIR", temporary.path()).envs(job.variables.clone());
            command.stdout(
                output.map(File::try_clone).transpose()?.map_or(Stdio::null(), Stdio::from),
            );
            Family::start(command.stdin(given.try_clone()?).stderr(errors.try_clone()?))
        };
        let name = job.programs.last().and_then(|it| it.file_name()).unwrap_or_default().display();
        let mut family = (job.programs.iter().find_map(|program| start(program).ok()))
            .ok_or_else(|| io::Error::other(format!("{name} was not found")))?;
        let ending = loop {
            match family.status()? {
                Some(status) if ExitStatus::success(&status) => return Ok(()),
                Some(status) => break format!("{name} ended with {status}"),
                None if self.is_cancelled() => return Err(io::Error::other("it was cancelled")),
                None if is_overdue() => break format!("{name} took too long"),
                None => std::thread::sleep(POLL_INTERVAL),
            }
        };
        drop(family);
        let complaint = text_of(&errors)?;
        let lines = std::iter::once(&*ending).chain(complaint.lines().take(MAX_COMPLAINT_LINES));
        Err(io::Error::other(lines.collect::<Vec<_>>().join("\n")))
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    fn drive(&self, job: &Job, input: &str, patience: Patience) -> io::Result<String> {
        let answers = tempfile::NamedTempFile::new_in(&self.folder)?;
        let (mut length, mut since) = (0, Instant::now());
        let is_overdue = || {
            let now = answers.as_file().metadata().map_or(length, |it| it.len());
            if std::mem::replace(&mut length, now) != now {
                since = Instant::now();
            }
            since.elapsed() > if length == 0 { patience.first_line } else { patience.next_line }
        };
        let job = job.clone().variable("FENCEPOST_ANSWERS", answers.path());
        let (ending, lines) =
            (self.run(&job, input, None, is_overdue), text_of(answers.as_file())?);
        match lines.is_empty() || self.is_cancelled() {
            true => ending.and(Err(io::Error::other("it ended while it was loaded"))),
            false => Ok(lines),
        }
    }
}

impl Scratch for Folder<'_> {
    fn folder(&self) -> &Path {
        self.folder.path()
    }

    fn write(&self, name: &str, text: &str) -> Result<PathBuf, String> {
        let path = self.folder().join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| fs::write(&path, text));
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        Ok(path)
    }

    fn mirror(&self, original: &Path, texts: &[(FilePath, Arc<str>)]) -> Result<PathBuf, String> {
        let copy = self.folder().join("mirror");
        mirror::make(original, &copy, texts)
            .map_err(|error| format!("cannot link to the project: {error}"))?;
        Ok(copy)
    }

    fn cache(&self, project: &Path) -> Option<PathBuf> {
        let mut hasher = DefaultHasher::new();
        project.hash(&mut hasher);
        let cache = crate::files::cache_folder()?.join(format!("{:016x}", hasher.finish()));
        fs::create_dir_all(&cache).ok()?;
        let lock = File::create(cache.join("lock")).ok().filter(|it| it.try_lock().is_ok())?;
        self.cache_lock.replace(Some(lock));
        Some(cache)
    }

    fn build(&self, job: &Job) -> Result<String, String> {
        let (output, started) = (tempfile::tempfile(), Instant::now());
        let built = output.and_then(|output| {
            self.run(job, "", Some(&output), || started.elapsed() > BUILD_LIMIT)?;
            text_of(&output)
        });
        built.map_err(|error| format!("the code cannot be built: {error}"))
    }

    fn answers(&self, job: &Job, input: &str, patience: Patience) -> Result<String, String> {
        self.drive(job, input, patience).map_err(|error| error.to_string())
    }
}

fn text_of(mut file: &File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn answers(script: &str, first_line: Duration) -> Result<String, String> {
        let script = format!("exec >>\"$FENCEPOST_ANSWERS\"; {script}");
        let job = Job::of(["no-such-program", "sh"]).args(["-c", &script]);
        let patience = Patience { first_line, next_line: Duration::from_secs(1) };
        Folder::new(&AtomicBool::new(false)).unwrap().answers(&job, "given", patience)
    }

    #[test]
    fn a_child_gets_its_input_and_an_empty_folder() {
        assert_eq!(answers("ls -A; cat", Duration::MAX).unwrap(), "given");
    }

    #[test]
    fn what_was_answered_before_a_crash_or_a_hang_is_kept() {
        assert_eq!(answers("echo one; exit 3", Duration::MAX).unwrap(), "one\n");
        assert_eq!(answers("echo one; sleep 600", Duration::MAX).unwrap(), "one\n");
    }

    #[test]
    fn a_silent_failure_says_why() {
        let failure = answers("echo broken >&2; exit 3", Duration::MAX).unwrap_err();
        assert!(failure.ends_with("3\nbroken"));
        assert_eq!(answers("sleep 600", Duration::ZERO).unwrap_err(), "sh took too long");
    }
}
