//! Recorded reads, and results that are kept until one of their reads would come out differently.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::{Host, Listing};
use crate::model::{FilePath, Name};

/// How many results may wait for one another, as in a chain of imports.
const MAX_NESTING: usize = 64;

/// Results that outlive a request, by the file that they are about.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<FilePath, HashMap<Key, Arc<Memo>>>>);

type Key = (TypeId, Name);

struct Memo {
    value: Arc<dyn Any + Send + Sync>,
    reads: Vec<Read>,
}

enum Read {
    Text(FilePath, Option<Arc<str>>),
    Exists(FilePath, bool),
    List(FilePath, Listing),
    Project(FilePath, Option<FilePath>),
    Files(FilePath, Listing),
    Memo(Arc<Memo>),
}

/// One request's view of the files. It reads each file once, so it sees one version of it.
pub struct Sources<'a> {
    pub host: &'a dyn Host,
    cache: &'a Cache,
    texts: RefCell<HashMap<FilePath, Option<Arc<str>>>>,
    /// Holds on to each memo, so that no other takes its address.
    checked: RefCell<HashMap<*const Memo, (Arc<Memo>, bool)>>,
    computing: RefCell<Vec<Computation>>,
}

struct Computation {
    path: FilePath,
    key: Key,
    reads: Vec<Read>,
}

impl Cache {
    pub fn forget(&self, path: &Path) {
        self.files().remove(path);
    }

    fn files(&self) -> MutexGuard<'_, HashMap<FilePath, HashMap<Key, Arc<Memo>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Sources<'a> {
    pub fn new(host: &'a dyn Host, cache: &'a Cache) -> Self {
        let (texts, checked, computing) = Default::default();
        Self { host, cache, texts, checked, computing }
    }

    pub fn read(&self, path: &Path) -> Option<Arc<str>> {
        let text = self.text(path);
        self.record(|| Read::Text(path.into(), text.clone()));
        text
    }

    pub fn exists(&self, path: &Path) -> bool {
        let exists = self.host.exists(path);
        self.record(|| Read::Exists(path.into(), exists));
        exists
    }

    /// The files directly in a folder.
    pub fn list(&self, folder: &Path) -> Listing {
        let listing = self.host.list(folder);
        self.record(|| Read::List(folder.into(), listing.clone()));
        listing
    }

    /// The project's folder, or for a lone file its own.
    pub fn root(&self, path: &Path) -> FilePath {
        self.project(path).unwrap_or_else(|| path.parent().unwrap_or(path).into())
    }

    /// The files of a file's project, or for a lone file those beside it.
    pub fn project_files(&self, path: &Path) -> Listing {
        let Some(project) = self.project(path) else { return self.list(&self.root(path)) };
        let listing = self.host.files(&project);
        self.record(|| Read::Files(project, listing.clone()));
        listing
    }

    /// The closest file or folder of this name, in a folder that holds `path`.
    pub fn nearest(&self, path: &Path, name: &str) -> Option<FilePath> {
        path.ancestors().skip(1).map(|it| it.join(name)).find(|it| self.exists(it)).map(Into::into)
    }

    /// Computes a `T` for a file and a name, or reuses the last one if nothing that it read has
    /// changed. `compute` must get all it knows of files through these sources, while it runs.
    /// The answer is `None` for a result that depends on itself.
    pub fn memo<T: Any + Send + Sync>(
        &self,
        path: &FilePath,
        name: &str,
        compute: impl FnOnce() -> T,
    ) -> Option<Arc<T>> {
        self.update(path, name, |_| compute())
    }

    /// As [`Self::memo`], for a computation that is quicker given its outdated result.
    pub fn update<T: Any + Send + Sync>(
        &self,
        path: &FilePath,
        name: &str,
        compute: impl FnOnce(Option<&T>) -> T,
    ) -> Option<Arc<T>> {
        let key = (TypeId::of::<T>(), Name::from(name));
        let kept = self.cache.files().get(path).and_then(|memos| memos.get(&key)).cloned();
        let memo = match kept {
            Some(memo) if self.is_current(&memo) => memo,
            outdated => {
                self.begin(path, &key)?;
                let value =
                    Arc::new(compute(outdated.as_ref().and_then(|it| it.value.downcast_ref())));
                let reads = self.computing.borrow_mut().pop()?.reads;
                let memo = Arc::new(Memo { value, reads });
                if !self.host.cancelled() {
                    self.cache.files().entry(path.clone()).or_default().insert(key, memo.clone());
                }
                memo
            }
        };
        self.record(|| Read::Memo(memo.clone()));
        memo.value.clone().downcast().ok()
    }

    fn begin(&self, path: &FilePath, key: &Key) -> Option<()> {
        let mut computing = self.computing.borrow_mut();
        let circular = computing.iter().any(|it| it.key == *key && it.path == *path);
        (!circular && computing.len() < MAX_NESTING).then(|| {
            computing.push(Computation { path: path.clone(), key: key.clone(), reads: Vec::new() });
        })
    }

    fn project(&self, path: &Path) -> Option<FilePath> {
        let project = self.host.project(path);
        self.record(|| Read::Project(path.into(), project.clone()));
        project
    }

    fn text(&self, path: &Path) -> Option<Arc<str>> {
        let mut texts = self.texts.borrow_mut();
        if let Some(text) = texts.get(path) {
            return text.clone();
        }
        texts.entry(path.into()).or_insert(self.host.read(path)).clone()
    }

    fn record(&self, read: impl FnOnce() -> Read) {
        if let Some(computation) = self.computing.borrow_mut().last_mut() {
            computation.reads.push(read());
        }
    }

    fn is_current(&self, memo: &Arc<Memo>) -> bool {
        if let Some((_, current)) = self.checked.borrow().get(&Arc::as_ptr(memo)) {
            return *current;
        }
        let current = memo.reads.iter().all(|read| match read {
            Read::Text(path, then) => {
                self.text(path).as_ref().map(Arc::as_ptr) == then.as_ref().map(Arc::as_ptr)
            }
            Read::Exists(path, then) => self.host.exists(path) == *then,
            Read::List(folder, then) => Arc::ptr_eq(&self.host.list(folder), then),
            Read::Project(path, then) => self.host.project(path) == *then,
            Read::Files(project, then) => Arc::ptr_eq(&self.host.files(project), then),
            Read::Memo(inner) => self.is_current(inner),
        });
        self.checked.borrow_mut().insert(Arc::as_ptr(memo), (memo.clone(), current));
        current
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn a_result_is_computed_again_only_when_what_it_read_changes() {
        let mut files = Fixture::new("//- a.txt\none\n//- b.txt\ntwo\n");
        let (cache, path, runs) = (Cache::default(), Fixture::path("a.txt"), Cell::new(0));
        let length = |files: &Fixture| {
            let sources = Sources::new(files, &cache);
            let inner = || sources.memo(&path, "text", || sources.read(&path).unwrap()).unwrap();
            let outer = || (runs.set(runs.get() + 1), inner().len()).1;
            *sources.memo(&path, "length", outer).unwrap()
        };
        assert_eq!(length(&files), 4);
        files.write("b.txt", "other");
        assert_eq!((length(&files), runs.get()), (4, 1));
        files.write("a.txt", "longer");
        assert_eq!((length(&files), runs.get()), (6, 2));
    }

    #[test]
    fn a_circular_result_is_none() {
        let (files, cache, path) = (Fixture::new(""), Cache::default(), Fixture::path("a"));
        let sources = Sources::new(&files, &cache);
        let inner = sources.memo(&path, "x", || sources.memo(&path, "x", || false).is_none());
        assert_eq!(inner.as_deref(), Some(&true));
    }
}
