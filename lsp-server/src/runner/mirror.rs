//! A folder of links that stands in for a project, so that some of its files can have other texts.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use fencepost_analyzer::model::FilePath;

/// Only the folders on the way to a text are real.
pub fn make(original: &Path, copy: &Path, texts: &[(FilePath, Arc<str>)]) -> io::Result<()> {
    let inside =
        texts.iter().filter_map(|(path, text)| Some((path.strip_prefix(original).ok()?, text)));
    for (way, text) in inside.clone() {
        fs::create_dir_all(copy.join(way.parent().unwrap_or(way)))?;
        fs::write(copy.join(way), text.as_bytes())?;
    }
    let folders = inside.flat_map(|(way, _)| way.ancestors().skip(1));
    for folder in folders.collect::<std::collections::BTreeSet<_>>() {
        for entry in original.join(folder).read_dir().into_iter().flatten().flatten() {
            let place = copy.join(folder).join(entry.file_name());
            if !place.exists() {
                link(&entry.path(), &place)?;
            }
        }
    }
    Ok(())
}

#[cfg(unix)]
fn link(original: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, place)
}

#[cfg(windows)]
fn link(original: &Path, place: &Path) -> io::Result<()> {
    match original.is_dir() {
        true => std::os::windows::fs::symlink_dir(original, place),
        false => fs::copy(original, place).map(drop),
    }
}
