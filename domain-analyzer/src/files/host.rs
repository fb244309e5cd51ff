//! What a front end does for the analyzer, which touches no disk and starts no process itself.

use std::path::Path;
use std::sync::Arc;

use super::Scratch;
use crate::model::FilePath;

/// Paths in sorted order.
pub type Listing = Arc<[FilePath]>;

/// While a text or a listing is unchanged, a host returns the same `Arc` for it. That is how the
/// analyzer knows that an earlier result still holds.
pub trait Host: Sync {
    /// The unsaved buffer, or else the file without its byte order mark.
    fn read(&self, path: &Path) -> Option<Arc<str>>;

    /// Whether an editor has the file, so that it may change with every key.
    fn is_open(&self, path: &Path) -> bool;

    /// While this is the same, no answer changes but the texts of open files. `None` if none ever do.
    fn epoch(&self) -> Option<u64>;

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

    /// Says what longer work is doing now.
    fn progress(&self, _step: &str) {}

    /// The files that are read otherwise than the disk has them. An empty text is a file that is
    /// not there.
    fn unsaved(&self) -> Vec<(FilePath, Arc<str>)> {
        Vec::new()
    }

    /// A file's text at the last commit, if it is under version control.
    fn committed(&self, _path: &Path) -> Option<Arc<str>> {
        None
    }

    /// The files as they were at a revision of the repository that holds a file.
    fn revision(&self, _path: &Path, _revision: &str) -> Result<Box<dyn Host>, String> {
        Err("there is no version control here".into())
    }

    /// A place to run the user's code in. Called only when the user asks for that.
    fn scratch(&self) -> Result<Box<dyn Scratch + '_>, String> {
        Err("code cannot be run here".into())
    }
}
