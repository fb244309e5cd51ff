//! The tables among the rows of a CSV file or a worksheet, which blank rows and titles set apart.

use itertools::Itertools;

use super::field::ARROWS;
use super::layout::{filled, is_section};
use super::rows::{Row, Rows};
use super::values::truth;
use super::{Entry, Sheet};
use crate::model::Span;
use crate::specs::directive::{self, Note};

/// The rows that tell a file of data, so that the rest of it need not be read.
const SAMPLE_ROWS: usize = 200;
/// Rows times columns, beyond which a ragged file is taken for no table.
const MAX_CELLS: usize = 4_000_000;

/// `name` is for the tables without a title.
pub fn sheets<'a>(rows: Rows<'a>, name: &str) -> Vec<Sheet<'a>> {
    let has_semicolons = rows.separator == b';';
    let gather = |rows: &mut dyn Iterator<Item = Row<'a>>| {
        blocks(rows).into_iter().filter_map(|it| sheet(it, name, has_semicolons)).collect_vec()
    };
    let mut rest = rows.clone();
    let sample = gather(&mut rest.by_ref().take(SAMPLE_ROWS));
    let is_table = |it: &Sheet| it.is_ordered() == Some(true) || it.layout().is_some();
    match rest.next().is_some() && sample.iter().any(is_table) {
        true => gather(&mut rows.clone()),
        false => sample,
    }
}

/// Without the blank rows.
fn blocks<'a>(rows: impl Iterator<Item = Row<'a>>) -> Vec<Vec<Row<'a>>> {
    let (mut blocks, mut block) = (Vec::new(), Vec::new());
    let (mut follows_blank, mut wide_rows) = (false, 0);
    for row in rows {
        let count = filled(&row).count();
        if count > 0 {
            if follows_blank && wide_rows > 1 && starts_table(&row, &block) {
                blocks.push(std::mem::take(&mut block));
                wide_rows = 0;
            }
            wide_rows += usize::from(count > 1);
            block.push(row);
        }
        follows_blank = count == 0;
    }
    blocks.push(block);
    blocks
}

/// A title, a header with an arrow, or words where the table before has numbers.
fn starts_table(row: &Row, before: &[Row]) -> bool {
    if let Ok(title) = filled(row).exactly_one() {
        return !is_section(&title.text);
    }
    let has_digits =
        |row: &Row| row.iter().any(|it| it.text.contains(|it: char| it.is_ascii_digit()));
    let is_output =
        |it: &Entry| it.text.len() > 3 && ARROWS.iter().any(|arrow| it.text.starts_with(arrow));
    let is_word = |it: &Entry| {
        it.text.starts_with(char::is_alphabetic) && it.text.len() > 1 && truth(&it.text).is_none()
    };
    let follows_numbers = || before.iter().rev().take(2).all(has_digits);
    !has_digits(row)
        && (row.iter().skip(1).any(is_output) || filled(row).all(is_word) && follows_numbers())
}

fn sheet<'a>(mut rows: Vec<Row<'a>>, name: &str, has_semicolons: bool) -> Option<Sheet<'a>> {
    let notes = take_notes(&mut rows);
    let title = notes.iter().find(|it| is_title(&it.0));
    let name = title.map_or(name, |it| &it.0).to_owned();
    let name_span = title.map(|it| it.1);

    let width = rows.iter().map(Vec::len).max().filter(|it| it * rows.len() <= MAX_CELLS)?;
    Some(Sheet::new(name, name_span, notes, rows, width, has_semicolons))
}

/// The rows above the header.
fn take_notes<'a>(rows: &mut Vec<Row<'a>>) -> Vec<Note<'a>> {
    let widest = rows.iter().map(|it| filled(it).count()).max().unwrap_or(0);
    let is_label = |it: &Entry| {
        let text = it.text.to_lowercase();
        text.ends_with(':')
            || ["# ", "hit policy", directive::MARK].iter().any(|it| text.starts_with(it))
    };
    let is_note = |row: &&Row| {
        let count = filled(row).count();
        let is_labelled = filled(row).next().is_some_and(is_label) && count < widest.max(3);
        (count == 1 || 2 * count < widest || is_labelled)
            && !filled(row).all(|it| is_section(&it.text))
    };
    let note = |row: Row| -> Option<(String, Span)> {
        Some((filled(&row).map(|it| &it.text).join(" "), filled(&row).next()?.span))
    };
    let count = rows.iter().take_while(is_note).count();
    rows.drain(..count).filter_map(note).map(|(text, span)| (text.into(), span)).collect()
}

fn is_title(note: &str) -> bool {
    let lower = note.to_lowercase();
    !note.contains(':') && !["#", "sep=", "hit policy"].iter().any(|it| lower.starts_with(it))
}
