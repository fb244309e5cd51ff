//! The project's settings for pytest.

use std::path::Path;

use crate::files::{Sources, normalize};
use crate::model::FilePath;

/// Each file with the section that pytest reads, in the order in which it looks for them.
const FILES: &[(&str, &str)] = &[
    ("pytest.ini", "[pytest]"),
    ("pyproject.toml", "[tool.pytest"),
    ("tox.ini", "[pytest]"),
    ("setup.cfg", "[tool:pytest]"),
];

pub struct Config {
    folder: FilePath,
    section: String,
}

impl Config {
    /// The nearest settings above a file.
    pub fn find(sources: &Sources, path: &Path) -> Option<Self> {
        let project = sources.root(path);
        let folders = path.ancestors().skip(1).take_while(|folder| folder.starts_with(&project));
        itertools::iproduct!(folders, FILES).find_map(|(folder, (name, heading))| {
            let text = sources.read(&folder.join(name))?;
            let section = text.split_once(heading)?.1.split("\n[").next()?.to_owned();
            Some(Self { folder: folder.into(), section })
        })
    }

    /// The folders that a setting lists, in TOML or INI.
    pub fn folders(&self, key: &str) -> Vec<FilePath> {
        let lines = self.section.lines().map(|line| line.split('#').next().unwrap_or_default());
        let is_setting = |line: &&str| line.split('=').next().is_some_and(|it| it.trim() == key);
        let mut lines = lines.skip_while(|line| !is_setting(line));
        let first = lines.next().and_then(|line| line.split_once('=')).map(|(_, value)| value);
        let rest = lines.take_while(|line| !line.contains('='));
        let words = first
            .into_iter()
            .chain(rest)
            .flat_map(|it| it.split([' ', '\t', ',', '[', ']', '"', '\'']));
        let names =
            words.filter(|word| !word.is_empty() && !word.contains('*') && !word.ends_with(".py"));
        names.map(|name| normalize(&self.folder.join(name))).collect()
    }
}
