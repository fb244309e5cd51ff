//! How the analyzer sees files: through a host, with results kept until what they read changes.

mod host;
mod sources;

use std::path::{Component, Path, PathBuf};

pub use host::*;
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
