//! Which project a file belongs to.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fencepost_analyzer::model::FilePath;

use super::{Disk, walk};

const MARKERS: &[&str] = &[
    ".git",
    "fencepost.toml",
    "pyproject.toml",
    "setup.py",
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
];

/// These hold far more than one project, and so do the folders above them.
static SHARED_FOLDERS: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let named = [std::env::home_dir(), Some(std::env::temp_dir()), Some("/tmp".into())];
    let with_real_path = |folder: PathBuf| [folder.canonicalize().ok(), Some(folder)];
    named.into_iter().flatten().flat_map(with_real_path).flatten().collect()
});

/// The folders that the user has opened or named. They serve as projects where no marker is found.
#[derive(Default)]
pub struct Folders {
    /// The first that holds a file is its project.
    pub paths: Vec<FilePath>,
    /// Those that the project around them ignores, so that they are no part of it.
    detached: Vec<FilePath>,
}

impl Folders {
    pub fn new(paths: Vec<FilePath>) -> Self {
        let detached = paths.iter().filter(|path| walk::is_ignored(path)).cloned().collect();
        Self { paths, detached }
    }

    pub(super) fn project_of(&self, path: &Path, disk: &Disk) -> Option<FilePath> {
        let candidates = || {
            let folders = path.ancestors().skip(1);
            folders.take_while(|folder| !is_shared(folder) && !walk::holds_dependencies(folder))
        };
        let is_root = |folder: &&Path| {
            disk.is_marked(folder) || self.detached.iter().any(|it| **it == **folder)
        };
        let named = || self.paths.iter().find(|named| candidates().any(|it| *it == ***named));
        candidates().find(is_root).map(Into::into).or_else(|| named().cloned())
    }
}

pub(super) fn is_marked(folder: &Path) -> bool {
    MARKERS.iter().any(|marker| folder.join(marker).exists())
}

fn is_shared(folder: &Path) -> bool {
    folder.parent().is_none() || SHARED_FOLDERS.iter().any(|shared| shared.starts_with(folder))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// The project of the first file, where `named` is the folder that the user has named.
    fn project(files: &[&str], named: Option<&str>) -> Option<String> {
        let root = tempfile::tempdir().unwrap();
        for file in files.iter().map(|file| root.path().join(file)) {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "/ignored").unwrap();
        }
        let folders = Folders::new(named.iter().map(|it| root.path().join(it).into()).collect());
        let project = folders.project_of(&root.path().join(files[0]), &Disk::default())?;
        Some(project.strip_prefix(root.path()).unwrap().display().to_string())
    }

    #[test]
    fn the_nearest_marker_wins_then_the_named_folder() {
        assert_eq!(project(&["a/b/c", "a/go.mod", ".git"], Some("a/b")).unwrap(), "a");
        assert_eq!(project(&["a/b/c"], Some("a")).unwrap(), "a");
        assert_eq!(project(&["a/b/c"], None), None);
    }

    #[test]
    fn what_a_project_leaves_out_is_no_part_of_it() {
        assert_eq!(project(&["node_modules/a/b", ".git"], None), None);
        let files = ["ignored/a/b", ".git", ".gitignore"];
        assert_eq!(project(&files, Some("ignored")).unwrap(), "ignored");
    }

    #[test]
    fn the_root_the_home_and_the_temporary_folder_are_no_projects() {
        for folder in ["/".into(), std::env::home_dir().unwrap(), std::env::temp_dir()] {
            let folders = Folders::new(vec![folder.as_path().into()]);
            assert_eq!(folders.project_of(&folder.join("lone"), &Disk::default()), None);
        }
    }
}
