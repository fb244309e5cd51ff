//! Spec formats. Each reads its files into subjects.

mod abridged;
mod acts;
mod bars;
mod diagrams;
mod directive;
mod dmn;
mod editing;
mod feel;
mod fence;
pub mod given;
mod lines;
mod markdown;
mod pict;
mod recordings;
mod rereading;
mod scan;
mod sheet;
mod term;
mod tsl;
mod unary;
mod xml;

use std::path::Path;

pub use editing::*;
pub use fence::{machine_lines, machine_text};
pub use pict::{PictSyntax, seed_rows};
pub use recordings::{RECORDING_EXTENSIONS, recorded_runs};
pub use sheet::write::{padded, without_formula, without_markup};
pub use sheet::{SheetCell, cell_at, workbook_text};

use self::given::{Evaluation, Given};
use crate::files::Sources;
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
    &sheet::Csv,
    &sheet::Xlsx,
    &dmn::Dmn,
];

pub trait Format: Sync {
    /// As `--from` takes it.
    fn name(&self) -> &'static str;

    fn extensions(&self) -> &'static [&'static str];

    /// Never fails: it gives what is whole, and a `syntax` finding for each thing that is not.
    fn read(&self, path: &FilePath, text: &str) -> Reading;

    /// As [`Self::read`], for a format whose files import one another.
    fn read_among(&self, _sources: &Sources, path: &FilePath, text: &str) -> Reading {
        self.read(path, text)
    }

    /// Whether many of its files hold other things than specs, so that one which cannot be read is
    /// no error unless it is asked for.
    fn is_incidental(&self) -> bool {
        false
    }

    /// Where a function's spec is looked for among its files.
    fn sought_in(&self) -> Vicinity {
        Vicinity::Project
    }

    /// A quick look: false if no subject of the file is bound to a function.
    fn may_bind(&self, text: &str) -> bool {
        text.contains(directive::MARK)
    }

    /// Whether a subject's findings follow from its own text alone.
    fn stands_alone(&self, _subject: &Subject) -> bool {
        false
    }

    /// For a format that has results which are no subject's.
    fn evaluate(
        &self,
        _sources: &Sources,
        _path: &FilePath,
        _name: Option<&str>,
        _given: Given,
    ) -> Option<Evaluation> {
        None
    }

    /// The edits that make a repair, if the format can express it.
    fn repair(&self, _text: &str, _subject: &Subject, _repair: &Repair) -> Option<Vec<Edit>> {
        None
    }

    /// The text of a file that holds this subject, as if it were saved at the subject's path.
    /// The error says what the format cannot express.
    fn write(&self, _subject: &Subject) -> Result<String, String> {
        Err(format!("{} files are read, and not written", self.name()))
    }

    /// Whether decision tables can be exported to it.
    fn takes_exports(&self) -> bool {
        false
    }

    /// The text of a file that holds the tables of these subjects.
    fn write_tables(&self, subjects: &[Subject]) -> Result<String, String> {
        let each: Result<Vec<String>, String> = subjects.iter().map(|it| self.write(it)).collect();
        Ok(each?.join("\n"))
    }

    /// Help with typing, for a format that has no editor support of its own.
    fn editing(&self) -> Option<&dyn Editing> {
        None
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Vicinity {
    Project,
    /// The function's own folder, for files of which a project may hold gigabytes.
    Folder,
    Nowhere,
}

#[derive(Debug, Default)]
pub struct Reading {
    pub subjects: Vec<Subject>,
    pub findings: Vec<Finding>,
}

pub fn format_named(name: &str) -> Option<&'static dyn Format> {
    FORMATS.iter().copied().find(|it| it.name() == name)
}

pub fn format_of(path: &Path) -> Option<&'static dyn Format> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    FORMATS.iter().copied().find(|format| format.extensions().contains(&extension.as_str()))
}
