//! The analyzer's host: what is on the disk, with an editor's unsaved buffers laid over it.

mod cached;
mod disk;
mod encoding;
mod git;
mod projects;
mod walk;
mod write;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use fencepost_analyzer::files::{Host, Listing, Scratch};
use fencepost_analyzer::model::FilePath;

pub use disk::{Disk, Scope};
pub use encoding::is_workbook;
pub use projects::Folders;
pub use walk::{holds_more_than, walk};
pub use write::write;

/// The files as one command or request sees them.
#[derive(Clone, Default)]
pub struct Files {
    pub disk: Arc<Disk>,
    pub folders: Arc<Folders>,
    pub buffers: BTreeMap<FilePath, Arc<str>>,
    pub cancelled: Arc<AtomicBool>,
    /// Projects are not listed, and seem to be empty.
    pub hurried: bool,
    /// Not even git is started, since a repository's settings can name programs.
    pub is_untrusted: bool,
    pub on_progress: Option<OnProgress>,
    /// See [`Host::epoch`]. A command has none, since it looks at each file once.
    pub epoch: Option<u64>,
}

pub type OnProgress = Arc<dyn Fn(&str) + Send + Sync>;

impl Files {
    /// The text, or why it cannot be read.
    pub fn text(&self, path: &Path) -> Result<Arc<str>, String> {
        let Some(buffer) = self.buffers.get(path) else { return self.disk.read(path) };
        encoding::check_size(buffer.len() as u64).map_err(|error| error.to_string())?;
        Ok(buffer.clone())
    }

    /// The files at a revision. Those that have changed since are its buffers.
    pub fn at_revision(&self, folder: &Path, revision: &str) -> anyhow::Result<Self> {
        anyhow::ensure!(!self.is_untrusted, "git is not started in an untrusted workspace");
        Ok(Self { buffers: git::earlier_texts(folder, revision)?, epoch: None, ..self.clone() })
    }

    fn listing(&self, folder: &Path, scope: Scope) -> Listing {
        let in_scope = |path: &Path| match scope {
            Scope::Folder => path.parent() == Some(folder),
            Scope::Project => path.starts_with(folder),
        };
        let never_saved =
            self.buffers.keys().filter(|path| in_scope(path) && !self.disk.exists(path));
        self.disk.list(folder, scope, never_saved.cloned().collect())
    }
}

impl Host for Files {
    fn read(&self, path: &Path) -> Option<Arc<str>> {
        self.text(path).ok()
    }

    fn is_open(&self, path: &Path) -> bool {
        self.buffers.contains_key(path)
    }

    fn epoch(&self) -> Option<u64> {
        self.epoch.map(|epoch| 2 * epoch + u64::from(self.hurried))
    }

    fn exists(&self, path: &Path) -> bool {
        self.disk.exists(path) || self.buffers.keys().any(|buffer| buffer.starts_with(path))
    }

    fn list(&self, folder: &Path) -> Listing {
        self.listing(folder, Scope::Folder)
    }

    fn project(&self, path: &Path) -> Option<FilePath> {
        self.folders.project_of(path, &self.disk)
    }

    fn files(&self, project: &Path) -> Listing {
        static NONE: LazyLock<Listing> = LazyLock::new(Listing::default);
        if self.hurried { NONE.clone() } else { self.listing(project, Scope::Project) }
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    fn progress(&self, step: &str) {
        self.on_progress.iter().for_each(|show| show(step));
    }

    fn unsaved(&self) -> Vec<(FilePath, Arc<str>)> {
        let differs =
            |(path, text): &(FilePath, _)| self.disk.read(path).ok().as_ref() != Some(text);
        self.buffers.clone().into_iter().filter(differs).collect()
    }

    fn committed(&self, path: &Path) -> Option<Arc<str>> {
        (!self.is_untrusted).then(|| self.disk.committed(path))?
    }

    fn revision(&self, path: &Path, revision: &str) -> Result<Box<dyn Host>, String> {
        let files = self.at_revision(path.parent().unwrap_or(path), revision);
        Ok(Box::new(files.map_err(|error| format!("{error:#}"))?))
    }

    fn scratch(&self) -> Result<Box<dyn Scratch + '_>, String> {
        let folder = crate::runner::Folder::new(&self.cancelled);
        Ok(Box::new(folder.map_err(|error| format!("no temporary folder can be made: {error}"))?))
    }
}

/// Where Fencepost keeps what it can make again.
pub fn cache_folder() -> Option<std::path::PathBuf> {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().find_map(std::env::var_os);
    let caches = named.map(Into::into).or_else(|| Some(std::env::home_dir()?.join(".cache")))?;
    Some(caches.join("fencepost"))
}
