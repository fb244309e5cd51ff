//! Recorded reads, and results that are kept until one of their reads would come out differently.

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;

use super::cache::{Cache, Memo, Read, Reads, Version};
use super::{Host, Listing, Shape};
use crate::model::{FilePath, Span};

/// How many results may wait for one another, as in a chain of imports.
const MAX_NESTING: usize = 64;

/// One request's view of the files. It reads each file once, so it sees one version of it.
pub struct Sources<'a> {
    pub host: &'a dyn Host,
    pub cache: &'a Cache,
    epoch: Option<u64>,
    files: RefCell<HashMap<Box<OsStr>, File>>,
    /// Those that no longer hold. They are kept, so that no others take their addresses.
    broken: RefCell<HashMap<*const Reads, Arc<Reads>>>,
    computing: RefCell<Vec<Computation>>,
    under_way: RefCell<Vec<(FilePath, Span)>>,
}

struct File {
    path: FilePath,
    text: Option<Arc<str>>,
    is_open: bool,
    shape: Option<Arc<Shape>>,
}

struct Computation {
    key: (TypeId, FilePath, String),
    versions: Vec<(FilePath, Version)>,
    reads: Vec<Read>,
}

impl<'a> Sources<'a> {
    pub fn new(host: &'a dyn Host, cache: &'a Cache) -> Self {
        let (files, broken, computing, under_way) = Default::default();
        Self { host, cache, epoch: host.epoch(), files, broken, computing, under_way }
    }

    pub fn read(&self, path: &Path) -> Option<Arc<str>> {
        self.file(path, |file| {
            match file.text.as_ref().filter(|_| file.is_open) {
                Some(text) => self.rely_on(&file.path, &Version::Text(text.clone())),
                None => self.record(|| Read::Text(file.path.clone(), file.text.clone())),
            }
            file.text.clone()
        })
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

    /// Works on a place of a file, unless that work is under way and so would never end.
    pub fn once_at_a_time<T>(
        &self,
        path: &FilePath,
        at: Span,
        work: impl FnOnce() -> T,
    ) -> Option<T> {
        let place = (path.clone(), at);
        (!self.under_way.borrow().contains(&place)).then_some(())?;
        self.under_way.borrow_mut().push(place);
        let result = work();
        self.under_way.borrow_mut().pop();
        Some(result)
    }

    /// The last such result, if it still holds. It is not for use within a computation.
    pub fn known<T: Any + Send + Sync>(&self, path: &FilePath, name: &str) -> Option<Arc<T>> {
        let memo = self.cache.get::<T>(path, name).filter(|it| self.is_current(it))?;
        memo.value.clone().downcast().ok()
    }

    /// As [`Self::memo`], for a computation that looks at syntax of the file which it was handed.
    pub fn derived<T: Any + Send + Sync>(
        &self,
        path: &FilePath,
        name: &str,
        compute: impl FnOnce() -> T,
    ) -> Option<Arc<T>> {
        self.memo(path, name, || {
            self.read(path);
            compute()
        })
    }

    /// As [`Self::memo`], for a computation that is quicker given its outdated result.
    pub fn update<T: Any + Send + Sync>(
        &self,
        path: &FilePath,
        name: &str,
        compute: impl FnOnce(Option<&T>) -> T,
    ) -> Option<Arc<T>> {
        let memo = match self.cache.get::<T>(path, name) {
            Some(memo) if self.is_current(&memo) => memo,
            outdated => {
                self.begin(TypeId::of::<T>(), path, name)?;
                let value = compute(outdated.as_ref().and_then(|it| it.value.downcast_ref()));
                let Computation { versions, reads, .. } = self.computing.borrow_mut().pop()?;
                let reads =
                    Arc::new(Reads { list: reads, held_in: self.epoch.unwrap_or(0).into() });
                let memo = Arc::new(Memo { value: Arc::new(value), versions, reads });
                if !self.host.cancelled() {
                    self.cache.insert::<T>(path, name, memo.clone());
                }
                memo
            }
        };
        memo.versions.iter().for_each(|(path, version)| self.rely_on(path, version));
        if !memo.reads.list.is_empty() {
            self.record(|| Read::Inner(memo.reads.clone()));
        }
        memo.value.clone().downcast().ok()
    }

    /// As [`Self::derived`], for a result that holds no offsets. It outlasts the edits that keep a
    /// file's [`Shape`], unless it has used the part that they change.
    pub fn lasting<T: Any + Send + Sync>(
        &self,
        path: &FilePath,
        name: &str,
        compute: impl FnOnce() -> T,
    ) -> Option<Arc<T>> {
        self.derived(path, name, || {
            let value = compute();
            let versions =
                self.computing.borrow_mut().last_mut().map(|it| std::mem::take(&mut it.versions));
            for (path, version) in versions.unwrap_or_default() {
                match (version, self.file(&path, |file| file.shape.clone())) {
                    (Version::Text(_), Some(shape)) => {
                        self.rely_on(&path, &Version::Shape(shape.id))
                    }
                    (version, _) => self.rely_on(&path, &version),
                }
            }
            value
        })
    }

    /// Makes what is being computed depend on a part of a file.
    pub fn use_part(&self, path: &FilePath, shape: &Shape, part: usize) {
        if self.file(path, |file| file.is_open) {
            self.rely_on(path, &Version::Part(part, shape.stamp(part)));
        }
    }

    /// Makes what is being computed depend on all of a file's text, even if it is lasting.
    pub fn pin(&self, path: &FilePath) {
        if let Some(text) = self.file(path, |file| file.text.clone().filter(|_| file.is_open)) {
            self.rely_on(path, &Version::Pinned(text));
        }
    }

    /// Tells the shape of an open file that has just been parsed.
    pub fn set_shape(&self, path: &FilePath, shape: &Arc<Shape>) {
        self.file(path, |file| {
            if let Some(text) = file.text.as_ref().filter(|_| file.is_open) {
                file.shape = Some(shape.clone());
                if !self.host.cancelled() {
                    self.cache.set_shape(path, text, shape);
                }
            }
        });
    }

    fn begin(&self, ty: TypeId, path: &FilePath, name: &str) -> Option<()> {
        let (mut computing, key) = (self.computing.borrow_mut(), (ty, path.clone(), name.into()));
        let circular = computing.iter().any(|it| it.key == key);
        (!circular && computing.len() < MAX_NESTING)
            .then(|| computing.push(Computation { key, versions: Vec::new(), reads: Vec::new() }))
    }

    fn project(&self, path: &Path) -> Option<FilePath> {
        let project = self.host.project(path);
        self.record(|| Read::Project(path.into(), project.clone()));
        project
    }

    fn file<T>(&self, path: &Path, look: impl FnOnce(&mut File) -> T) -> T {
        let mut files = self.files.borrow_mut();
        if let Some(file) = files.get_mut(path.as_os_str()) {
            return look(file);
        }
        let text = self.host.read(path);
        let open = text.as_ref().filter(|_| self.host.is_open(path));
        let shape = open.and_then(|text| self.cache.shape(path, text));
        let file = File { path: path.into(), is_open: open.is_some(), shape, text };
        look(files.entry(path.as_os_str().into()).or_insert(file))
    }

    fn record(&self, read: impl FnOnce() -> Read) {
        if let Some(computation) = self.computing.borrow_mut().last_mut()
            && self.epoch.is_some()
        {
            match (read(), computation.reads.last()) {
                (Read::Inner(new), Some(Read::Inner(last))) if Arc::ptr_eq(&new, last) => {}
                (read, _) => computation.reads.push(read),
            }
        }
    }

    fn rely_on(&self, path: &FilePath, version: &Version) {
        if let Some(Computation { versions, .. }) = self.computing.borrow_mut().last_mut()
            && !versions.iter().any(|it| it.1 == *version && it.0.as_os_str() == path.as_os_str())
        {
            versions.push((path.clone(), version.clone()));
        }
    }

    fn is_current(&self, memo: &Memo) -> bool {
        let holds = |(path, version): &(FilePath, Version)| {
            self.file(path, |file| {
                file.text.as_ref().is_some_and(|it| version.holds(it, file.shape.as_deref()))
            })
        };
        memo.versions.iter().all(holds) && self.still_hold(&memo.reads)
    }

    fn still_hold(&self, reads: &Arc<Reads>) -> bool {
        let Some(epoch) = self.epoch.filter(|now| *now != reads.held_in.load(Relaxed)) else {
            return true;
        };
        if self.broken.borrow().contains_key(&Arc::as_ptr(reads)) {
            return false;
        }
        let hold = reads.list.iter().all(|read| match read {
            Read::Text(path, then) => self.file(path, |file| {
                !file.is_open
                    && file.text.as_ref().map(Arc::as_ptr) == then.as_ref().map(Arc::as_ptr)
            }),
            Read::Exists(path, then) => self.host.exists(path) == *then,
            Read::List(folder, then) => Arc::ptr_eq(&self.host.list(folder), then),
            Read::Project(path, then) => self.host.project(path) == *then,
            Read::Files(project, then) => Arc::ptr_eq(&self.host.files(project), then),
            Read::Inner(inner) => self.still_hold(inner),
        });
        match hold {
            true => reads.held_in.store(epoch, Relaxed),
            false => _ = self.broken.borrow_mut().insert(Arc::as_ptr(reads), reads.clone()),
        }
        hold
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
