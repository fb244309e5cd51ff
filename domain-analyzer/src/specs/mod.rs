//! Spec formats. Each reads its files into subjects.

mod editing;
mod fence;
mod term;
mod unary;

use std::path::Path;

pub use editing::*;

use crate::model::{Edit, FilePath, Finding, Repair, Subject};

pub static FORMATS: &[&dyn Format] = &[&fence::Fence];

pub trait Format: Sync {
    /// As `--from` takes it.
    fn name(&self) -> &'static str;

    fn extensions(&self) -> &'static [&'static str];

    /// Never fails: it gives what is whole, and a `syntax` finding for each thing that is not.
    fn read(&self, path: &FilePath, text: &str) -> Reading;

    /// The edits that make a repair, if the format can express it.
    fn repair(&self, text: &str, subject: &Subject, repair: &Repair) -> Option<Vec<Edit>>;

    /// The text of a file that holds this subject, as if it were saved at the subject's path.
    /// The error says what the format cannot express.
    fn write(&self, subject: &Subject) -> Result<String, String>;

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
