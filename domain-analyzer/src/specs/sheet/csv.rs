//! CSV files.

use itertools::Itertools;

use super::blocks::sheets;
use super::repair::Notation;
use super::rows::Rows;
use super::write::{self, without_formula};
use super::{file_name, repair};
use crate::model::{Edit, FilePath, Repair, Subject};
use crate::specs::{Format, Reading, Vicinity};

pub struct Csv;

impl Format for Csv {
    fn name(&self) -> &'static str {
        "csv"
    }

    fn sought_in(&self) -> Vicinity {
        Vicinity::Folder
    }

    fn takes_exports(&self) -> bool {
        true
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["csv"]
    }

    fn is_incidental(&self) -> bool {
        true
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let mut reading = Reading::default();
        let rows = Rows::of(text);
        sheets(rows, &file_name(path)).iter().for_each(|it| it.read(path, &mut reading));
        reading
    }

    fn repair(&self, text: &str, subject: &Subject, repair: &Repair) -> Option<Vec<Edit>> {
        let rows = Rows::of(text);
        let separator = char::from(rows.separator).to_string();
        let notation =
            Notation { cell: &|it| quoted(it, &separator), separator: &separator, ends: ["", ""] };
        repair::edits(text, &sheets(rows, ""), subject, repair, &notation)
    }

    fn write_tables(&self, subjects: &[Subject]) -> Result<String, String> {
        let line = |row: Vec<String>| row.iter().map(|it| quoted(it, ",")).join(",") + "\n";
        let blocks = write::tables(subjects)?.into_iter().map(|it| {
            let titles = [it.name, it.order].map(|title| vec![title]);
            titles.into_iter().chain(it.rows).map(line).join("")
        });
        Ok(blocks.collect_vec().join("\n"))
    }
}

fn quoted(cell: &str, separator: &str) -> String {
    let cell = without_formula(cell.to_owned());
    // A spreadsheet in another country splits at semicolons.
    let needs_quotes = cell.contains(['"', '\n', '\r', ';', '\t']) || cell.contains(separator);
    if needs_quotes { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}
