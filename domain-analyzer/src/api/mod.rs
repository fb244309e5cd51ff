//! What both front ends call.

mod preview;
mod scope;

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use preview::*;

use crate::files::{Cache, Host, Sources};
use crate::languages::{LANGUAGES, language_of};
use crate::model::*;
use crate::specs::{Editing, FORMATS, format_of};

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
        Vec::new()
    }

    /// Opens a file with the reader that `from` names, or else the one for its ending.
    pub fn open<'a>(
        &'a self,
        host: &'a dyn Host,
        path: &FilePath,
        _from: Option<&str>,
    ) -> Result<Document<'a>, Error> {
        let sources = Sources::new(host, &self.cache);
        let text = sources.read(path).ok_or(Error("the file cannot be read".into()))?;
        Ok(Document { sources, path: path.clone(), text })
    }

    /// Frees what is kept for a file that was closed, or checked once.
    pub fn forget(&self, path: &Path) {
        self.cache.forget(path);
    }
}

/// One file as it is now.
pub struct Document<'a> {
    sources: Sources<'a>,
    path: FilePath,
    text: Arc<str>,
}

#[derive(Clone, Debug)]
pub struct Lens {
    pub span: Span,
    pub title: String,
    /// What a click does, if there is anything to do.
    pub action: Option<Action>,
}

/// An action that can be chosen. Its edits are built by [`Document::perform`].
#[derive(Clone, Debug)]
pub struct Offer {
    pub title: String,
    pub action: Action,
    /// The findings that it settles, which make it a quick fix.
    pub fixes: Vec<(Code, Span)>,
    pub preferred: bool,
}

/// Plain data, so that it can travel to an editor and back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    InsertTests { subject: usize, options: Options },
    WriteSpec { subject: usize },
    Edit(Vec<Edit>),
}

impl Action {
    /// Such an action must never be performed before the user has chosen it.
    pub fn runs_code(&self) -> bool {
        matches!(self, Self::InsertTests { options, .. } if options.run)
    }
}

/// Which cases to make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// None asks for the default suite.
    pub techniques: Vec<String>,
    pub strength: Option<usize>,
    /// The time that may be spent on making a combinatorial suite smaller.
    pub shrink: Option<std::time::Duration>,
    pub seed: u64,
    /// Leave out the obligations that the project's tests already meet.
    pub only_missing: bool,
    /// Run the user's function for the expected values that are not known otherwise.
    pub run: bool,
}

/// The cases of one subject.
#[derive(Clone, Debug)]
pub struct Generated {
    pub subject: String,
    /// The name of each of a case's inputs.
    pub inputs: Vec<Name>,
    pub cases: Vec<Case>,
    /// The same cases as calls of the subject's function, where it has one that tests can call.
    pub suite: Option<Suite>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Change {
    /// None when there is nothing to add.
    pub edits: Vec<FileEdit>,
    /// What happened, for the user: "Added 4 cases to test_clinic.py".
    pub message: String,
}

impl Document<'_> {
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// In the order of the text.
    pub fn findings(&self) -> Vec<Finding> {
        let _ = &self.sources;
        format_of(&self.path).map(|it| it.read(&self.path, &self.text).findings).unwrap_or_default()
    }

    /// The subjects of this name, or without one all that have something to test. The error
    /// names the subjects that there are.
    pub fn select(&self, _name: Option<&str>) -> Result<Vec<usize>, Error> {
        Ok(Vec::new())
    }

    pub fn preview(&self, _subject: usize) -> Preview {
        Preview::default()
    }

    /// The preview of the function, input or class whose name is at an offset.
    pub fn hover(&self, _offset: usize) -> Option<(Span, Preview)> {
        None
    }

    pub fn lenses(&self) -> Vec<Lens> {
        Vec::new()
    }

    /// The actions for a selection, the best first.
    pub fn offers(&self, _selection: Span) -> Vec<Offer> {
        Vec::new()
    }

    pub fn perform(&self, _action: &Action) -> Result<Change, Error> {
        Ok(Change::default())
    }

    pub fn generate(&self, _subject: usize, _options: &Options) -> Result<Generated, Error> {
        Err(Error("no such subject".into()))
    }

    /// A whole test file, for the runner named or else the project's.
    pub fn test_module(
        &self,
        _cases: &[Generated],
        _runner: Option<&str>,
    ) -> Result<String, Error> {
        Ok(String::new())
    }

    /// Adds to the project's tests those of the cases that they do not hold yet.
    pub fn insertion(&self, _cases: &[Generated], _runner: Option<&str>) -> Result<Change, Error> {
        Ok(Change::default())
    }

    /// Where the name at an offset is defined: in a spec, or the function that a spec is for.
    pub fn definition(&self, _offset: usize) -> Option<Place> {
        None
    }

    pub fn editing(&self) -> Option<&'static dyn Editing> {
        format_of(&self.path)?.editing()
    }
}
