//! Results that outlive a request, each with what it depends on.

use std::any::{Any, TypeId};
use std::ffi::OsStr;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;

use super::{Listing, Shape};
use crate::model::{FilePath, Name};

/// By the file that they are about. Its path is hashed as a string, which is far quicker.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<Box<OsStr>, Kept>>);

#[derive(Default)]
struct Kept {
    memos: HashMap<TypeId, HashMap<Name, Arc<Memo>>>,
    /// The version that was parsed last.
    shape: Option<(Arc<str>, Arc<Shape>)>,
}

pub(super) struct Memo {
    pub value: Arc<dyn Any + Send + Sync>,
    /// Of open files, directly or not. These few are checked on every use.
    pub versions: Vec<(FilePath, Version)>,
    pub reads: Arc<Reads>,
}

/// What a result needs to stay the same in an open file.
#[derive(Clone)]
pub(super) enum Version {
    Text(Arc<str>),
    /// As `Text`, also for a lasting result.
    Pinned(Arc<str>),
    Shape(u64),
    Part(usize, u64),
}

/// Of the disk. They are checked once in each of the host's epochs.
pub(super) struct Reads {
    pub list: Vec<Read>,
    pub held_in: AtomicU64,
}

pub(super) enum Read {
    Text(FilePath, Option<Arc<str>>),
    Exists(FilePath, bool),
    List(FilePath, Listing),
    Project(FilePath, Option<FilePath>),
    Files(FilePath, Listing),
    Inner(Arc<Reads>),
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) | (Self::Pinned(a), Self::Pinned(b)) => {
                Arc::ptr_eq(a, b)
            }
            (Self::Shape(a), Self::Shape(b)) => a == b,
            (Self::Part(a, then), Self::Part(b, now)) => (a, then) == (b, now),
            _ => false,
        }
    }
}

impl Version {
    pub fn holds(&self, text: &Arc<str>, shape: Option<&Shape>) -> bool {
        match self {
            Self::Text(then) | Self::Pinned(then) => Arc::ptr_eq(then, text),
            Self::Shape(id) => shape.is_some_and(|it| it.id == *id),
            Self::Part(part, stamp) => shape.is_some_and(|it| it.stamp(*part) == *stamp),
        }
    }
}

impl Cache {
    pub fn forget(&self, path: &Path) {
        // Freed after the lock is, so that other threads do not wait.
        let _kept = self.files().remove(path.as_os_str());
    }

    pub fn keep_only<T: Any>(&self, path: &Path) {
        let others = |ty: &TypeId, _: &mut _| *ty != TypeId::of::<T>();
        let _others: Vec<_> = self.with(path, |kept| kept.memos.extract_if(others).collect());
    }

    pub(super) fn get<T: Any>(&self, path: &Path, name: &str) -> Option<Arc<Memo>> {
        self.files().get(path.as_os_str())?.memos.get(&TypeId::of::<T>())?.get(name).cloned()
    }

    pub(super) fn insert<T: Any>(&self, path: &Path, name: &str, memo: Arc<Memo>) {
        let _outdated = self.with(path, |kept| {
            kept.memos.entry(TypeId::of::<T>()).or_default().insert(name.into(), memo)
        });
    }

    pub(super) fn shape(&self, path: &Path, text: &Arc<str>) -> Option<Arc<Shape>> {
        let (parsed, shape) = self.files().get(path.as_os_str())?.shape.clone()?;
        Arc::ptr_eq(&parsed, text).then_some(shape)
    }

    /// Drops what a new version outdates, or else each result could keep an old version alive.
    pub(super) fn set_shape(&self, path: &Path, text: &Arc<str>, shape: &Arc<Shape>) {
        let holds = |(of, version): &(FilePath, Version)| {
            of.as_os_str() != path.as_os_str() || version.holds(text, Some(shape))
        };
        self.with(path, |kept| {
            kept.shape = Some((text.clone(), shape.clone()));
            for memos in kept.memos.values_mut() {
                memos.retain(|_, memo| memo.versions.iter().all(holds));
            }
        });
    }

    fn with<T>(&self, path: &Path, change: impl FnOnce(&mut Kept) -> T) -> T {
        let mut files = self.files();
        match files.get_mut(path.as_os_str()) {
            Some(kept) => change(kept),
            None => change(files.entry(path.as_os_str().into()).or_default()),
        }
    }

    fn files(&self) -> MutexGuard<'_, HashMap<Box<OsStr>, Kept>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
