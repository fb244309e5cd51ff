//! Where the user's code is built and run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::model::FilePath;

/// A temporary folder. It goes when this is dropped, and so does every process started in it.
pub trait Scratch {
    fn folder(&self) -> &Path;

    /// Makes a file in the folder, and gives its path.
    fn write(&self, name: &str, text: &str) -> Result<PathBuf, String>;

    /// Gives a folder that looks like `original`, but for these texts. All else in it is a link.
    fn mirror(&self, original: &Path, texts: &[(FilePath, Arc<str>)]) -> Result<PathBuf, String>;

    /// A folder outside the project in which builds of it are kept, unless it is in use.
    fn cache(&self, project: &Path) -> Option<PathBuf>;

    /// Runs a tool to its end. It gives the output, or else what the tool complained of.
    fn build(&self, job: &Job) -> Result<String, String>;

    /// Runs a driver, which adds lines to the file that `FENCEPOST_ANSWERS` names. It is ended
    /// when its next line is overdue. The error says why there is not one line.
    fn answers(&self, job: &Job, input: &str, patience: Patience) -> Result<String, String>;
}

/// A child process.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The first of these that can be started is used.
    pub programs: Vec<PathBuf>,
    pub args: Vec<OsString>,
    pub variables: Vec<(&'static str, OsString)>,
    /// Where it starts. Without one, in a new empty folder.
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug)]
pub struct Patience {
    pub first_line: Duration,
    pub next_line: Duration,
}

impl Job {
    pub fn of(programs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { programs: programs.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub fn arg(self, arg: impl Into<OsString>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn variable(mut self, name: &'static str, value: impl Into<OsString>) -> Self {
        self.variables.push((name, value.into()));
        self
    }

    pub fn within(self, folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), ..self }
    }
}
