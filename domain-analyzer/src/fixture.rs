//! A project in a string, for tests. A line `//- path` starts a file, and `$0` marks the cursor.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use crate::files::{Host, Listing};
use crate::model::{Case, Expected, FileEdit, FilePath, Finding, Span};
use crate::{Analyzer, Document, Options};

const ROOT: &str = "/project";

#[derive(Default)]
pub struct Fixture {
    files: BTreeMap<FilePath, Arc<str>>,
    listing: Listing,
    epoch: u64,
    /// The file with the cursor, or else the first.
    main: Option<FilePath>,
    pub cursor: usize,
    analyzer: Analyzer,
}

impl Fixture {
    pub fn new(project: &str) -> Self {
        let mut fixture = Self::default();
        for file in project.split("//- ").skip(1) {
            let (name, text) = file.split_once('\n').unwrap();
            fixture.write(name, &text.replace("$0", ""));
            fixture.main.get_or_insert(Self::path(name));
            if let Some(cursor) = text.find("$0") {
                (fixture.main, fixture.cursor) = (Some(Self::path(name)), cursor);
            }
        }
        fixture
    }

    pub fn path(name: &str) -> FilePath {
        Path::new(ROOT).join(name.trim()).into()
    }

    pub fn write(&mut self, name: &str, text: &str) {
        let is_new = self.files.insert(Self::path(name), text.into()).is_none();
        if is_new {
            self.listing = self.files.keys().cloned().collect();
        }
        self.epoch += u64::from(is_new || !self.is_open(&Self::path(name)));
    }

    pub fn text(&self, name: &str) -> &str {
        &self.files[&Self::path(name)]
    }

    pub fn apply(&mut self, edits: &[FileEdit]) {
        for edit in edits {
            self.write(edit.path.to_str().unwrap(), &edit.after());
        }
    }

    pub fn document(&self) -> Document<'_> {
        self.analyzer.open(self, self.main.as_ref().unwrap(), None).unwrap()
    }

    /// A line for each finding of the main file: `gap at `if x < 1`: x = 5`.
    pub fn findings(&self) -> Vec<String> {
        let document = self.document();
        let line = |finding: &Finding| {
            let place = finding.span.of(document.text()).lines().next().unwrap_or_default();
            let witness = finding.witness.iter().flatten();
            let values: Vec<_> = witness.map(|(name, value)| format!("{name} = {value}")).collect();
            let colon = if values.is_empty() { "" } else { ": " };
            format!("{} at `{place}`{colon}{}", finding.code, values.join(", "))
        };
        document.findings().iter().map(line).collect()
    }
}

/// Asserts the findings of a project's main file, in the form of [`Fixture::findings`].
#[track_caller]
pub fn check(project: &str, expected: &[&str]) {
    assert_eq!(Fixture::new(project).findings(), expected);
}

/// The cases of a technique for the subject at the cursor, or the first: `1, true -> 5; 2, false`.
pub fn cases(project: &str, technique: &str) -> String {
    let fixture = Fixture::new(project);
    let document = fixture.document();
    let subject = document.subject_at(Span::at(fixture.cursor)).unwrap_or(0);
    let options = Options { techniques: vec![technique.into()], ..Options::default() };
    let line = |case: &Case| match (case.inputs.iter().join(", "), &case.expected) {
        (inputs, Expected::Returns(value, _)) => format!("{inputs} -> {value}"),
        (inputs, Expected::Raises(error, _)) => format!("{inputs} raises {error}"),
        (inputs, Expected::Todo(_)) => inputs,
    };
    document.generate(subject, &options).unwrap().cases.iter().map(line).join("; ")
}

impl Host for Fixture {
    fn read(&self, path: &Path) -> Option<Arc<str>> {
        self.files.get(path).cloned()
    }

    fn is_open(&self, path: &Path) -> bool {
        self.main.as_deref() == Some(path)
    }

    fn epoch(&self) -> Option<u64> {
        Some(self.epoch)
    }

    fn exists(&self, path: &Path) -> bool {
        self.files.keys().any(|file| file.starts_with(path))
    }

    fn list(&self, folder: &Path) -> Listing {
        self.files.keys().filter(|file| file.parent() == Some(folder)).cloned().collect()
    }

    fn project(&self, _: &Path) -> Option<FilePath> {
        Some(Path::new(ROOT).into())
    }

    fn files(&self, _: &Path) -> Listing {
        self.listing.clone()
    }
}
