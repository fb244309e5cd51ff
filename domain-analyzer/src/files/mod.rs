//! How the analyzer sees files: through a host, with results kept until what they read changes.

mod cache;
mod host;
mod scratch;
mod shape;
mod sources;

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

pub use cache::Cache;
pub use host::*;
pub use scratch::*;
pub use shape::Shape;
pub use sources::*;

use crate::model::FilePath;

/// Resolves `.` and `..` without asking the disk.
pub fn normalize(path: &Path) -> FilePath {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = normal.pop(),
            Component::CurDir => {}
            _ => normal.push(part),
        }
    }
    normal.into()
}

/// The way from a folder to a path, with forward slashes, as imports and specs write it.
pub fn relative(from_folder: &Path, to: &Path) -> String {
    let shared = std::iter::zip(from_folder, to).take_while(|(a, b)| a == b).count();
    let up = from_folder.iter().skip(shared).map(|_| "..".into());
    let down = to.iter().skip(shared).map(|part| part.to_string_lossy());
    up.chain(down).collect::<Vec<_>>().join("/")
}

/// The text at the same offsets, for a library that breaks lines only at `\n`.
pub fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') {
        return text.into();
    }
    let parts: Vec<_> = text.split("\r\n").map(|part| part.replace('\r', "\n")).collect();
    parts.join("\r\n").into()
}
