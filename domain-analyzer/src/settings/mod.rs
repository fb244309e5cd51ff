//! What the user has asked to be checked and reported: `fencepost.toml` and ignore comments.

mod comments;
mod generated;
mod parse;
#[cfg(test)]
mod schema;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::GlobSet;

pub use generated::is_generated;

use crate::files::Sources;
use crate::model::{Code, FilePath, Finding, Severity};

pub const FILE_NAME: &str = "fencepost.toml";

#[derive(Debug, Default)]
pub struct Settings {
    /// The file that they were read from.
    pub path: Option<FilePath>,
    /// What is wrong in that file. The other settings in it hold.
    pub errors: Vec<Finding>,
    /// By the language's name.
    pub tests: BTreeMap<String, TestSettings>,
    include: Option<GlobSet>,
    exclude: Option<GlobSet>,
    /// `None` switches a code off.
    severities: BTreeMap<Code, Option<Severity>>,
}

#[derive(Clone, Debug, Default)]
pub struct TestSettings {
    pub runner: Option<String>,
    /// Absolute.
    pub folder: Option<PathBuf>,
}

impl Settings {
    /// The settings that hold for a file.
    pub fn of(sources: &Sources, path: &FilePath) -> Arc<Self> {
        let read = |file: FilePath| {
            sources.memo(&file, "settings", || parse::parse(&file, sources.read(&file).as_deref()))
        };
        sources.nearest(path, FILE_NAME).and_then(read).unwrap_or_default()
    }

    /// Sets severities, and drops the findings that are switched off or ignored by a comment.
    pub fn filter(&self, text: &str, mut findings: Vec<Finding>) -> Vec<Finding> {
        comments::drop_ignored(text, &mut findings);
        let adjust = |finding: Finding| match self.severities.get(&finding.code) {
            Some(severity) => severity.map(|severity| Finding { severity, ..finding }),
            None => Some(finding),
        };
        findings.into_iter().filter_map(adjust).collect()
    }

    /// Whether `include` or `exclude` leaves a file out. What matches a folder matches its files.
    pub fn excludes(&self, file: &Path) -> bool {
        let folder = self.path.as_deref().and_then(Path::parent);
        let Some(file) = folder.and_then(|it| file.strip_prefix(it).ok()) else { return false };
        let matches = |globs: &GlobSet| file.ancestors().any(|path| globs.is_match(path));
        self.exclude.as_ref().is_some_and(matches) || !self.include.as_ref().is_none_or(matches)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::Cache;
    use crate::fixture::Fixture;
    use crate::model::Span;

    fn settings_of(file: &str, project: &str) -> Arc<Settings> {
        let (files, cache) = (Fixture::new(project), Cache::default());
        Settings::of(&Sources::new(&files, &cache), &Fixture::path(file))
    }

    #[test]
    fn the_nearest_file_sets_severities_and_switches_codes_off() {
        let project = "//- fencepost.toml\nseverity.unreachable = 'off'\n\
                       //- a/fencepost.toml\nseverity = { gap = 'error', overlap = 'off' }";
        let codes = [Code::Gap, Code::Overlap, Code::Unreachable];
        let findings = codes.map(|code| Finding::new(code, Span::at(0), "")).into();
        let kept = settings_of("a/b/c", project).filter("", findings);
        let kept: Vec<_> = kept.iter().map(|it| (it.code, it.severity)).collect();
        assert_eq!(kept, [(Code::Gap, Severity::Error), (Code::Unreachable, Severity::Warning)]);
    }

    #[test]
    fn globs_read_as_in_a_gitignore() {
        let project =
            "//- fencepost.toml\ninclude = ['./src/', '/*.a']\nexclude = ['old', 'src/*.b']";
        let excluded = |file: &str| settings_of(file, project).excludes(&Fixture::path(file));
        assert_eq!(["x.a", "src/x", "src/y/x.b", "src/older"].map(excluded), [false; 4]);
        assert_eq!(["y/x.a", "y/src/x", "src/x.b", "src/y/old/x"].map(excluded), [true; 4]);
    }
}
