//! Reads earlier versions of files. It changes nothing in the repository.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use fencepost_analyzer::Analyzer;
use fencepost_analyzer::files::normalize;
use fencepost_analyzer::model::FilePath;

use super::encoding;

/// The text at a revision of each file that has changed since. One that was not there is empty.
pub fn earlier_texts(folder: &Path, revision: &str) -> Result<BTreeMap<FilePath, Arc<str>>> {
    let line =
        |args: &[&str]| git(folder, args).map(|it| String::from_utf8_lossy(&it).trim().to_owned());
    let way_up = line(&["rev-parse", "--show-cdup"])
        .with_context(|| format!("cannot read the history of {}", folder.display()))?;
    let top = normalize(&folder.join(way_up));
    let commit =
        line(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
    let commit = commit.ok().with_context(|| format!("git knows no revision `{revision}`"))?;
    // Unlike `git diff`, this never writes the index. It may name a file that was only touched.
    let names = git(&top, &["diff-index", "--name-only", "-z", &commit, "--"])?;
    let names = String::from_utf8_lossy(&names);
    let read = names.split('\0').filter(|name| Analyzer::reads(Path::new(name)));
    Ok(read
        .map(|name| (top.join(name).into(), text_at(&top, &commit, name).unwrap_or_default()))
        .collect())
}

pub fn text_at(folder: &Path, revision: &str, name: &str) -> Option<Arc<str>> {
    let bytes = git(folder, &["cat-file", "blob", &format!("{revision}:./{name}")]).ok()?;
    Some(encoding::decode(&bytes).ok()?.0)
}

fn git(folder: &Path, args: &[&str]) -> Result<Vec<u8>> {
    let mut git = Command::new("git");
    // Neither a monitor nor a fetch that the repository asks for is started.
    git.args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never"])
        .env("GIT_NO_LAZY_FETCH", "1");
    let done = git
        .args(args)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .context("git cannot be started")?;
    ensure!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr).trim());
    Ok(done.stdout)
}
