//! The disk, read once. Nothing is looked at again until [`Disk::refresh`].

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use fencepost_analyzer::files::Listing;
use fencepost_analyzer::model::FilePath;
use foldhash::HashMap;

use super::cached::{Cached, Stamps};
use super::{encoding, git, projects, walk};

pub struct Disk {
    texts: Cached<Result<Arc<str>, String>>,
    committed: Cached<Option<Arc<str>>>,
    existing: Cached<bool>,
    marked: Cached<bool>,
    folders: Cached<Listing>,
    projects: Cached<Listing>,
    extended: Mutex<HashMap<(FilePath, Scope), Extended>>,
    refreshing: Mutex<()>,
    changes: AtomicU64,
}

/// How far a listing reaches.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scope {
    Folder,
    Project,
}

/// A listing with files added, kept so that it stays the same `Arc`.
struct Extended {
    saved: Listing,
    added: Vec<FilePath>,
    all: Listing,
}

impl Default for Disk {
    fn default() -> Self {
        Self {
            texts: Cached::new(|path, stamps| {
                stamps.add(path);
                encoding::read(path).map(|(text, _)| text).map_err(|error| error.to_string())
            }),
            committed: Cached::new(last_committed),
            existing: Cached::new(|path, stamps| {
                stamps.add(path);
                path.exists()
            }),
            marked: Cached::new(|folder, stamps| {
                stamps.add(folder);
                projects::is_marked(folder)
            }),
            folders: Cached::new(list_folder),
            projects: Cached::new(|project, stamps| {
                walk::walk(project, |path| stamps.add(path)).files.into()
            }),
            extended: Mutex::default(),
            refreshing: Mutex::default(),
            changes: AtomicU64::default(),
        }
    }
}

impl Disk {
    pub fn read(&self, path: &Path) -> Result<Arc<str>, String> {
        self.texts.get(path)
    }

    /// A file's text in the last commit.
    pub fn committed(&self, path: &Path) -> Option<Arc<str>> {
        self.committed.get(path)
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.existing.get(path)
    }

    /// Whether a folder holds a file that marks it as a project's root.
    pub fn is_marked(&self, folder: &Path) -> bool {
        self.marked.get(folder)
    }

    /// The files on the disk, and the `added` ones.
    pub fn list(&self, folder: &Path, scope: Scope, added: Vec<FilePath>) -> Listing {
        let saved = match scope {
            Scope::Folder => self.folders.get(folder),
            Scope::Project => self.projects.get(folder),
        };
        if added.is_empty() {
            return saved;
        }
        let mut extended = self.extended.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (folder.into(), scope);
        match extended.get(&key) {
            Some(it) if Arc::ptr_eq(&it.saved, &saved) && it.added == added => it.all.clone(),
            _ => {
                let mut all = [&saved[..], &added[..]].concat();
                all.sort();
                all.dedup();
                let all = Listing::from(all);
                extended.insert(key, Extended { saved, added, all: all.clone() });
                all
            }
        }
    }

    /// How many paths a refresh has to look at.
    pub fn paths_in_use(&self) -> usize {
        self.texts.paths_in_use()
            + self.committed.paths_in_use()
            + self.existing.paths_in_use()
            + self.marked.paths_in_use()
            + self.folders.paths_in_use()
            + self.projects.paths_in_use()
    }

    /// Catches up with the disk, and tells whether anything that was read has changed.
    pub fn refresh(&self) -> bool {
        let _alone = self.refreshing.lock().unwrap_or_else(PoisonError::into_inner);
        let changed = self.texts.refresh()
            | self.committed.refresh()
            | self.existing.refresh()
            | self.marked.refresh()
            | self.folders.refresh()
            | self.projects.refresh();
        self.changes.fetch_add(changed.into(), Ordering::SeqCst);
        changed
    }

    /// How many refreshes have found a change.
    pub fn changes(&self) -> u64 {
        self.changes.load(Ordering::SeqCst)
    }
}

fn last_committed(path: &Path, stamps: &mut Stamps) -> Option<Arc<str>> {
    stamps.add(path);
    let mut places = path.ancestors().skip(1).map(|folder| folder.join(".git"));
    // A commit renames files in this folder, and so changes its stamp.
    places.find(|place| {
        stamps.add(place);
        place.exists()
    })?;
    git::text_at(path.parent()?, "HEAD", path.file_name()?.to_str()?)
}

fn list_folder(folder: &Path, stamps: &mut Stamps) -> Listing {
    stamps.add(folder);
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let files = entries.filter(|entry| match entry.file_type() {
        Ok(kind) if kind.is_symlink() => entry.path().is_file(),
        kind => kind.is_ok_and(|kind| kind.is_file()),
    });
    let mut files: Vec<FilePath> = files.map(|entry| entry.path().into()).collect();
    files.sort();
    files.into()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn what_is_unchanged_stays_the_same_arc() {
        let (folder, disk) = (tempfile::tempdir().unwrap(), Disk::default());
        let path = folder.path().join("a");
        let unsaved = || vec![folder.path().join("b").into()];
        let list = || disk.list(folder.path(), Scope::Project, unsaved());
        fs::write(&path, "one").unwrap();
        let (text, listing) = (disk.read(&path).unwrap(), list());
        fs::write(&path, "one").unwrap();
        assert!(!disk.refresh());
        assert!(Arc::ptr_eq(&text, &disk.read(&path).unwrap()));
        assert!(Arc::ptr_eq(&listing, &list()));
        assert_eq!(listing.len(), 2);
    }

    #[test]
    fn a_refresh_notices_a_change_of_the_same_length_and_a_new_file() {
        let (folder, disk) = (tempfile::tempdir().unwrap(), Disk::default());
        let (path, inner) = (folder.path().join("a"), folder.path().join("inner"));
        let count = || disk.list(folder.path(), Scope::Project, Vec::new()).len();
        fs::create_dir(&inner).unwrap();
        fs::write(&path, "one").unwrap();
        assert_eq!((&*disk.read(&path).unwrap(), count()), ("one", 1));
        fs::write(&path, "two").unwrap();
        fs::write(inner.join("b"), "").unwrap();
        assert!(disk.refresh());
        assert_eq!((&*disk.read(&path).unwrap(), count()), ("two", 2));
    }
}
