//! Findings, for people and for programs.

mod github;
mod json;
mod sarif;
mod text;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use fencepost_analyzer::model::{FilePath, Finding, Name, Severity, Span, Value};
use fencepost_analyzer::specs::{SheetCell, cell_at};
use ropey::Rope;

use super::target::Session;
use super::{print, print_to};
use crate::files::is_workbook;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    /// With source snippets
    Text,
    /// An array of findings
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

pub struct Report<'a> {
    entries: Vec<Entry<'a>>,
    files_checked: usize,
}

/// A finding, with its places as a reader counts them.
struct Entry<'a> {
    finding: &'a Finding,
    location: Location,
    related: Vec<(Location, &'a str)>,
}

struct Location {
    file: Arc<File>,
    span: Span,
    start: Position,
    end: Position,
    /// In a workbook, where the positions are its row and column.
    cell: Option<SheetCell>,
}

struct File {
    name: String,
    text: Rope,
    workbook: Option<Arc<str>>,
}

/// Both count from 1, the column in characters.
struct Position {
    line: usize,
    column: usize,
}

impl<'a> Report<'a> {
    pub fn new(session: &Session, findings: &'a BTreeMap<FilePath, Vec<Finding>>) -> Self {
        let mut files = BTreeMap::new();
        let mut locate = |path: &FilePath, span| {
            let file = files.entry(path.clone()).or_insert_with(|| {
                let whole = session.files.text(path).unwrap_or_default();
                let (text, workbook) = (Rope::from_str(&whole), is_workbook(path).then_some(whole));
                Arc::new(File { name: session.name(path), text, workbook })
            });
            Location::new(file.clone(), span)
        };
        let mut entries = Vec::new();
        for (path, found) in findings {
            for finding in found {
                let location = locate(path, finding.span);
                let related = finding.related.iter();
                let related =
                    related.map(|it| (locate(&it.place.path, it.place.span), &*it.message));
                entries.push(Entry { finding, location, related: related.collect() });
            }
        }
        Self { entries, files_checked: findings.len() }
    }

    /// Prints the findings alone, on standard error.
    pub fn explain(&self) {
        _ = print_to(anstream::stderr(), &text::snippets(self));
    }

    pub fn print(&self, format: Format) -> Result<()> {
        match format {
            Format::Text => print_to(anstream::stdout(), &text::render(self)),
            Format::Json => print(&format!("{:#}\n", json::render(self))),
            Format::Sarif => print(&format!("{:#}\n", sarif::render(self))),
            Format::Github => print(&github::render(self)),
        }
    }
}

impl Location {
    fn new(file: Arc<File>, span: Span) -> Self {
        let text = &file.text;
        let inside =
            |offset: usize| text.char_to_byte(text.byte_to_char(offset.min(text.len_bytes())));
        let span = Span::new(inside(span.start), inside(span.end.max(span.start)));
        let cell_at = |offset| cell_at(file.workbook.as_ref()?, offset);
        let position = |offset| {
            if let Some(cell) = cell_at(offset) {
                return Position { line: cell.row, column: cell.column };
            }
            let line = text.byte_to_line(offset);
            let column = text.byte_to_char(offset) - text.line_to_char(line);
            Position { line: line + 1, column: column + 1 }
        };
        Self {
            start: position(span.start),
            end: position(span.end),
            cell: cell_at(span.start),
            span,
            file,
        }
    }
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information => "information",
        Severity::Hint => "hint",
    }
}

fn witness_json(witness: &[(Name, Value)]) -> serde_json::Value {
    witness.iter().map(|(name, value)| (name.to_string(), value.to_json())).collect()
}
