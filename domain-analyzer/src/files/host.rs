//! What a front end does for the analyzer, which touches no disk and starts no process itself.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::model::FilePath;

/// Paths in sorted order.
pub type Listing = Arc<[FilePath]>;

/// While a text or a listing is unchanged, a host returns the same `Arc` for it. That is how the
/// analyzer knows that an earlier result still holds.
pub trait Host: Sync {
    /// The unsaved buffer, or else the file without its byte order mark.
    fn read(&self, path: &Path) -> Option<Arc<str>>;

    /// Whether there is such a file, buffer or folder.
    fn exists(&self, path: &Path) -> bool;

    /// The files directly in a folder.
    fn list(&self, folder: &Path) -> Listing;

    /// The folder of the project that holds a file. A lone file has none.
    fn project(&self, path: &Path) -> Option<FilePath>;

    /// Every file of a project that is not ignored.
    fn files(&self, project: &Path) -> Listing;

    /// Once this is true the analyzer returns early, and its answer is to be thrown away.
    fn cancelled(&self) -> bool {
        false
    }

    /// Runs the user's code and gives its standard output. Called only when the user asks for it.
    fn run(&self, _job: &Job) -> Result<String, String> {
        Err("code cannot be run here".into())
    }
}

/// A child process, which starts in a temporary folder.
#[derive(Clone, Debug)]
pub struct Job {
    /// The first of these that can be started is used.
    pub programs: Vec<PathBuf>,
    pub args: Vec<String>,
    pub input: String,
    pub time_limit: Duration,
}
