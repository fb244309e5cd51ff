//! Finds the files under a folder that are the user's own.

use std::path::Path;

use fencepost_analyzer::model::FilePath;
use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder};

use super::projects;

const DEPENDENCY_FOLDERS: &[&str] = &[
    "node_modules",
    "bower_components",
    "site-packages",
    "dist-packages",
    "__pycache__",
    "vendor",
    "_vendor",
    "vendored",
    "third_party",
    "third-party",
];
/// Deeper in a project these are ordinary names.
const OUTPUT_FOLDERS: &[&str] = &["target", "build", "dist", "out"];
/// What virtual environments and caches hold, whatever they are called.
const TOOL_FOLDER_MARKERS: &[&str] = &["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

#[derive(Default)]
pub struct Walk {
    /// In sorted order.
    pub files: Vec<FilePath>,
    /// The folders that could not be read.
    pub errors: Vec<String>,
}

/// `depends_on` is told each folder and ignore file whose change would change the result.
pub fn walk(folder: &Path, mut depends_on: impl FnMut(&Path)) -> Walk {
    let mut walk = Walk::default();
    for entry in entries(folder) {
        match entry {
            Ok(entry) if entry.depth() == 0 || is_folder(&entry) => {
                depends_on(entry.path());
                let rules = entry.path().join(".gitignore");
                if rules.exists() {
                    depends_on(&rules);
                }
            }
            Ok(entry) if entry.path_is_symlink() && entry.path().is_dir() => {}
            Ok(entry) => walk.files.push(entry.into_path().into()),
            Err(error) if error.is_io() => walk.errors.push(error.to_string()),
            // Git passes over a pattern that it cannot read, too.
            Err(_) => {}
        }
    }
    walk.files.sort();
    walk
}

pub fn holds_more_than(folder: &Path, count: usize) -> bool {
    entries(folder).nth(count).is_some()
}

fn entries(folder: &Path) -> ignore::Walk {
    WalkBuilder::new(folder)
        // A folder that is asked for is listed, even if the rules above it leave it out.
        .parents(!is_ignored(folder))
        // In a repository this keeps rules from outside it away. Elsewhere it would drop them all.
        .require_git(folder.ancestors().any(is_repository))
        .filter_entry(|entry| !is_folder(entry) || !is_left_out(entry.path()))
        .build()
}

/// Whether a .gitignore above a folder leaves it out.
pub(super) fn is_ignored(folder: &Path) -> bool {
    let outwards = std::iter::zip(folder.ancestors(), folder.ancestors().skip(1));
    outwards.take_while(|(inner, _)| !is_repository(inner)).any(|(_, outer)| {
        let (rules, _unreadable) = Gitignore::new(outer.join(".gitignore"));
        rules.matched_path_or_any_parents(folder, true).is_ignore()
    })
}

pub(super) fn holds_dependencies(folder: &Path) -> bool {
    is_named(folder, DEPENDENCY_FOLDERS)
}

fn is_left_out(folder: &Path) -> bool {
    holds_dependencies(folder)
        || is_named(folder, OUTPUT_FOLDERS) && folder.parent().is_some_and(projects::is_marked)
        || TOOL_FOLDER_MARKERS.iter().any(|marker| folder.join(marker).exists())
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_named(folder: &Path, names: &[&str]) -> bool {
    folder.file_name().is_some_and(|name| names.iter().any(|it| name == *it))
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}
