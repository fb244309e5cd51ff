//! Makes edits on the disk. Whatever happens, each file is either the old one or the new one.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use fencepost_analyzer::model::FileEdit;
use tempfile::NamedTempFile;

use super::encoding::{self, Encoding};

const MAX_LINKS: usize = 40;

/// Prepares all the files before it replaces one, so that a refusal changes none.
pub fn write(edits: &[FileEdit]) -> Result<()> {
    let failure = |edit: &FileEdit| format!("cannot write {}", edit.path.display());
    let prepared = edits.iter().map(|edit| prepare(edit).with_context(|| failure(edit)));
    for (edit, (file, target)) in std::iter::zip(edits, prepared.collect::<Result<Vec<_>>>()?) {
        let replaced = match edit.before {
            Some(_) => file.persist(target),
            None => file.persist_noclobber(target),
        };
        replaced.map_err(|it| it.error).with_context(|| failure(edit))?;
    }
    Ok(())
}

/// A finished temporary file, and the path beside it that it is to take.
fn prepare(edit: &FileEdit) -> Result<(NamedTempFile, PathBuf)> {
    let target = follow_links(&edit.path)?;
    let old = target.metadata().ok();
    let encoding = match (&edit.before, &old) {
        (None, None) => Encoding::Utf8,
        (Some(_), None) => bail!("it has been removed since it was read"),
        (before, Some(old)) => {
            ensure!(!old.permissions().readonly(), "it is read-only");
            let (text, encoding) = encoding::read(&target)?;
            ensure!(before.as_ref() == Some(&text), "it has changed since it was read");
            encoding
        }
    };
    let bytes = encoding.encode(&edit.after())?;

    let folder = target.parent().context("it is in no folder")?;
    fs::create_dir_all(folder)?;
    // Opened by hand for the usual permissions of a new file: a temporary one would be private.
    let mut file = tempfile::Builder::new()
        .prefix(".fencepost")
        .make_in(folder, |it| fs::File::create_new(it))?;
    if let Some(old) = old {
        keep_owner(file.as_file(), &old);
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(&bytes)?;
    file.as_file().sync_all()?;
    Ok((file, target))
}

/// Unlike `canonicalize`, it also follows a link to a file that is yet to be created.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    bail!("it is a loop of symbolic links")
}

/// Only a privileged user can give a file away. For any other the failure is to be expected.
#[cfg(unix)]
fn keep_owner(file: &fs::File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &fs::File, _: &fs::Metadata) {}

#[cfg(test)]
mod tests {
    use fencepost_analyzer::model::Edit;

    use super::*;

    #[test]
    fn a_file_that_has_changed_is_refused_and_no_other_is_written() {
        let folder = tempfile::tempdir().unwrap();
        let (new, changed) = (folder.path().join("new"), folder.path().join("changed"));
        fs::write(&changed, "theirs").unwrap();
        for before in [Some("ours".into()), None] {
            let edits = vec![Edit::insert(0, "more")];
            let stale = FileEdit { path: changed.as_path().into(), before, edits };
            let error = write(&[FileEdit::create(new.as_path().into(), "text".into()), stale]);
            assert!(format!("{:#}", error.unwrap_err()).ends_with("changed since it was read"));
            assert_eq!(fs::read_to_string(&changed).unwrap(), "theirs");
            assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        }
    }
}
