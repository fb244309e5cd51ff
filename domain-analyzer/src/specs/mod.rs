//! Spec formats. Each reads its files into subjects.

mod acts;
mod diagrams;
mod editing;
mod fence;
mod markdown;
mod pict;
mod recordings;
mod scan;
mod term;
mod tsl;
mod unary;

use std::path::Path;

pub use editing::*;
pub use fence::{machine_lines, machine_text};
pub use pict::{PictSyntax, seed_rows};
pub use recordings::{RECORDING_EXTENSIONS, recorded_runs};

use crate::model::{Edit, FilePath, Finding, Repair, Subject};

pub static FORMATS: &[&dyn Format] = &[
    &fence::Fence,
    &pict::Pict,
    &acts::Acts,
    &tsl::Tsl,
    &markdown::Markdown,
    &diagrams::Mermaid,
    &diagrams::PlantUml,
    &diagrams::Scxml,
    &diagrams::GraphWalker,
];

pub trait Format: Sync {
    /// As `--from` takes it.
    fn name(&self) -> &'static str;

    fn extensions(&self) -> &'static [&'static str];

    /// Never fails: it gives what is whole, and a `syntax` finding for each thing that is not.
    fn read(&self, path: &FilePath, text: &str) -> Reading;

    /// The edits that make a repair, if the format can express it.
    fn repair(&self, _text: &str, _subject: &Subject, _repair: &Repair) -> Option<Vec<Edit>> {
        None
    }

    /// The text of a file that holds this subject, as if it were saved at the subject's path.
    /// The error says what the format cannot express.
    fn write(&self, _subject: &Subject) -> Result<String, String> {
        Err(format!("{} files are read, and not written", self.name()))
    }

    /// Help with typing, for a format that has no editor support of its own.
    fn editing(&self) -> Option<&dyn Editing> {
        None
    }
}

#[derive(Debug, Default)]
pub struct Reading {
    pub subjects: Vec<Subject>,
    pub findings: Vec<Finding>,
}

pub fn format_of(path: &Path) -> Option<&'static dyn Format> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    FORMATS.iter().copied().find(|format| format.extensions().contains(&extension.as_str()))
}
