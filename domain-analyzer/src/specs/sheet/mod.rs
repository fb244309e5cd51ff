//! Decision tables in rows of cells, as Markdown, CSV and xlsx files hold them.
//!
//! | part | job |
//! |---|---|
//! | `csv`, `workbook`, `rows`, `blocks` | split a file into [`Sheet`]s |
//! | `pairs` | joins "from" and "to" columns |
//! | `layout`, `roles`, `field` | find the rules, the inputs and the outputs |
//! | `cells`, `values`, `scales` | read what people type |
//! | `recognise` | tells a decision table from any other |
//! | `subject`, `inputs`, `outputs`, `ties` | make a subject of it |
//! | `repair`, `write` | write cells |

mod blocks;
mod cells;
mod csv;
mod field;
mod inputs;
mod layout;
mod outputs;
mod pairs;
mod recognise;
pub mod repair;
mod roles;
mod rows;
mod scales;
mod subject;
mod ties;
mod values;
mod workbook;
pub mod write;

use std::borrow::Cow;

pub use self::csv::Csv;
use self::layout::Layout;
pub use self::workbook::{SheetCell, Xlsx, cell_at, workbook_text};
use super::directive::{self, Note};
use crate::model::{FilePath, Span};

/// What may be one table.
pub struct Sheet<'a> {
    pub name: String,
    /// Where the name stands, if the file holds it.
    pub name_span: Option<Span>,
    /// The text above it.
    pub notes: Vec<Note<'a>>,
    /// All of one length.
    pub rows: Vec<Vec<Entry<'a>>>,
    /// Its cells are separated by them, which goes with a decimal comma.
    pub has_semicolons: bool,
    /// The columns that were two.
    pub pairs: Vec<pairs::Pair>,
}

#[derive(Clone)]
pub struct Entry<'a> {
    /// Without blanks around it, quoting and markup.
    pub text: Cow<'a, str>,
    pub span: Span,
}

impl<'a> Sheet<'a> {
    /// The rows are cut or filled to a width.
    pub fn new(
        name: String,
        name_span: Option<Span>,
        notes: Vec<Note<'a>>,
        mut rows: Vec<Vec<Entry<'a>>>,
        width: usize,
        has_semicolons: bool,
    ) -> Self {
        for row in rows.iter_mut().filter(|it| it.len() != width) {
            let end = row.last().map_or(0, |it| it.span.end);
            row.resize(width, Entry { text: "".into(), span: Span::at(end) });
        }
        Self { name, name_span, notes, rows, has_semicolons, pairs: Vec::new() }.with_pairs_joined()
    }
    /// Whether a note says that it is a decision table, or that it is none.
    fn is_ordered(&self) -> Option<bool> {
        let orders = || directive::orders(&self.notes).map(|it| it.0);
        let is_one = orders().any(|it| !it.starts_with("ignore"))
            || directive::policy(&self.notes).is_some();
        if orders().any(|it| it == "ignore") { Some(false) } else { is_one.then_some(true) }
    }

    /// `None` for an ordinary table.
    fn layout(&self) -> Option<Layout<'_>> {
        match self.is_ordered() {
            Some(is_one) => is_one.then(|| Layout::of(self))?,
            None => Layout::of(self)
                .filter(recognise::is_decision_table)
                .filter(|it| self.pairs.is_empty() || recognise::are_pairs_tested(it)),
        }
    }
}

/// The name of a table that has none of its own.
pub fn file_name(path: &FilePath) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
