//! What was read from the disk, kept with the means to tell cheaply whether it still holds.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::{Duration, SystemTime};

use fencepost_analyzer::model::FilePath;
use foldhash::HashMap;

/// A file can change twice within one tick of the file system's clock, and keep its stamp.
const CLOCK_TICK: Duration = Duration::from_millis(50);

/// One value for each path that was asked for.
pub struct Cached<T> {
    load: fn(&Path, &mut Stamps) -> T,
    entries: RwLock<HashMap<FilePath, Entry<T>>>,
    paths_in_use: AtomicUsize,
}

/// Threads that ask at the same time wait for one load, and so share its `Arc`s.
type Entry<T> = Arc<OnceLock<(T, Stamps)>>;

/// The files and folders that a value came from, as they were then.
#[derive(Default)]
pub struct Stamps {
    seen: Vec<(PathBuf, Option<Stamp>)>,
    too_recent: bool,
}

#[derive(PartialEq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
}

impl<T: Clone + PartialEq> Cached<T> {
    pub fn new(load: fn(&Path, &mut Stamps) -> T) -> Self {
        Self { load, entries: RwLock::default(), paths_in_use: AtomicUsize::default() }
    }

    pub fn get(&self, path: &Path) -> T {
        let known = self.entries.read().unwrap_or_else(PoisonError::into_inner).get(path).cloned();
        let entry = known.unwrap_or_else(|| {
            let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
            entries.entry(path.into()).or_default().clone()
        });
        entry.get_or_init(|| self.load(path)).0.clone()
    }

    /// Loads again what has changed on the disk, and tells whether any value differs.
    pub fn refresh(&self) -> bool {
        let entries = self.entries.read().unwrap_or_else(PoisonError::into_inner).clone();
        let mut changed = false;
        for (path, entry) in entries {
            let Some((old, then)) = entry.get().filter(|(_, then)| !then.hold()) else { continue };
            self.paths_in_use.fetch_sub(then.seen.len(), Ordering::Relaxed);
            let (new, stamps) = self.load(&path);
            let value = if new == *old { old.clone() } else { new };
            changed |= value != *old;
            let mut entries = self.entries.write().unwrap_or_else(PoisonError::into_inner);
            entries.insert(path, Arc::new((value, stamps).into()));
        }
        changed
    }

    /// How many paths a refresh has to look at.
    pub fn paths_in_use(&self) -> usize {
        self.paths_in_use.load(Ordering::Relaxed)
    }

    fn load(&self, path: &Path) -> (T, Stamps) {
        let mut stamps = Stamps::default();
        let value = (self.load)(path, &mut stamps);
        self.paths_in_use.fetch_add(stamps.seen.len(), Ordering::Relaxed);
        (value, stamps)
    }
}

impl Stamps {
    /// Call it before reading the path, so that a change in between is noticed later.
    pub fn add(&mut self, path: &Path) {
        let stamp = Stamp::of(path);
        let age = stamp.as_ref().and_then(|stamp| stamp.modified.elapsed().ok());
        self.too_recent |= age.is_some_and(|age| age < CLOCK_TICK);
        self.seen.push((path.into(), stamp));
    }

    fn hold(&self) -> bool {
        !self.too_recent && self.seen.iter().all(|(path, then)| Stamp::of(path) == *then)
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self { modified: metadata.modified().ok()?, length: metadata.len() })
    }
}
