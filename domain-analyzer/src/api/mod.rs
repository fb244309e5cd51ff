//! What both front ends call.

mod actions;
mod bindings;
mod combine;
mod compare;
mod coverage;
mod document;
mod failures;
mod findings;
mod generate;
mod hover;
mod inquiries;
mod insert;
mod left_open;
mod listed_tests;
mod machines;
mod page;
mod pairs;
mod preview;
mod record;
mod reduction;
mod regression;
mod report;
mod scope;
mod searched;
mod set_ups;
mod spec_draft;
mod tables;
#[cfg(test)]
mod tests;
mod written_before;

use std::path::Path;

pub use actions::*;
pub use combine::{PictOptions, PictSuite};
pub use compare::*;
pub use coverage::Coverage;
pub use document::*;
pub use generate::*;
pub use inquiries::Inquiry;
pub use listed_tests::ListedTest;
pub use machines::{Replay, ReplayedRun};
pub use preview::*;
pub use reduction::*;
pub use regression::*;
pub use report::*;

use crate::files::{Cache, Host, Sources};
use crate::languages::{LANGUAGES, language_of};
use crate::model::FilePath;
use crate::specs::{FORMATS, format_of};
use crate::techniques::{COMBINATIONS, TECHNIQUES};

/// Keeps parses and other results from one request to the next.
#[derive(Default)]
pub struct Analyzer {
    cache: Cache,
}

/// A reason that a user can act on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

impl Analyzer {
    /// Whether the path's ending names a format or a language.
    pub fn reads(path: &Path) -> bool {
        format_of(path).is_some() || language_of(path).is_some()
    }

    /// Whether files with this ending mostly hold other things than specs and code.
    pub fn is_incidental(path: &Path) -> bool {
        format_of(path).is_some_and(|it| it.is_incidental())
    }

    /// The names that `from` takes in [`Self::open`].
    pub fn readers() -> Vec<&'static str> {
        FORMATS.iter().map(|it| it.name()).chain(LANGUAGES.iter().map(|it| it.name())).collect()
    }

    /// The names that [`Document::test_module`] takes.
    pub fn runners() -> Vec<&'static str> {
        LANGUAGES.iter().flat_map(|language| language.runners()).copied().collect()
    }

    /// The name and a one-line summary of each technique.
    pub fn techniques() -> Vec<(&'static str, &'static str)> {
        let combinations = COMBINATIONS.iter().map(|it| (it.0, it.1));
        TECHNIQUES
            .iter()
            .map(|it| (it.name, it.summary))
            .chain(searched::techniques())
            .chain([crate::techniques::faults::FAULTS])
            .chain(combinations)
            .chain(crate::machines::SEQUENCE_TECHNIQUES.iter().copied())
            .collect()
    }

    /// Opens a file with the reader that `from` names, or else the one for its ending.
    pub fn open<'a>(
        &'a self,
        host: &'a dyn Host,
        path: &FilePath,
        from: Option<&str>,
    ) -> Result<Document<'a>, Error> {
        Document::open(Sources::new(host, &self.cache), path, from)
    }

    /// Frees what is kept for a file, but for its syntax, which those that import it may need.
    pub fn forget_results(&self, path: &Path) {
        self.cache.keep_only::<Option<std::sync::Arc<crate::languages::SourceFile>>>(path);
    }

    /// Frees what is kept for a file that was closed.
    pub fn forget(&self, path: &Path) {
        self.cache.forget(path);
    }
}
