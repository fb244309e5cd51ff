//! xlsx files. A front end turns one into text: a line for each row, with tabs between its cells,
//! and after each sheet a line with a form feed and the sheet's name.

use std::collections::BTreeMap;
use std::fmt;
use std::io::{Cursor, Read};

use calamine::{DataRef, Dimensions, ExcelDateTime, Reader};

use super::blocks::sheets;
use super::rows::Rows;
use crate::model::FilePath;
use crate::specs::{Format, Reading, Vicinity};

const MAX_UNPACKED_MEGABYTES: u64 = 64;
const MAX_TEXT_MEGABYTES: usize = 16;
const END_OF_SHEET: char = '\u{c}';

pub struct Xlsx;

/// A cell, as a spreadsheet shows it. Both numbers count from 1.
pub struct SheetCell {
    pub sheet: String,
    pub row: usize,
    pub column: usize,
}

impl Format for Xlsx {
    fn name(&self) -> &'static str {
        "xlsx"
    }

    fn sought_in(&self) -> Vicinity {
        Vicinity::Nowhere
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["xlsx"]
    }

    fn is_incidental(&self) -> bool {
        true
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        let (mut reading, mut at) = (Reading::default(), 0);
        for (end, _) in text.match_indices(END_OF_SHEET) {
            let name = text[end + 1..].lines().next().unwrap_or_default();
            let rows = Rows { text: &text[..end], at, separator: b'\t', has_quoting: false };
            sheets(rows, name).iter().for_each(|it| it.read(path, &mut reading));
            at = end + name.len() + 2;
        }
        reading
    }
}

/// The cell at an offset in the text of a workbook.
pub fn cell_at(text: &str, offset: usize) -> Option<SheetCell> {
    let (before, after) = text.split_at_checked(offset)?;
    let sheet = after.split_once(END_OF_SHEET)?.1.lines().next()?.to_owned();
    let rows = before
        .rsplit_once(END_OF_SHEET)
        .map_or(Some(before), |it| Some(it.1.split_once('\n')?.1))?;
    let column = rows.rsplit('\n').next()?.matches('\t').count() + 1;
    Some(SheetCell { sheet, row: rows.matches('\n').count() + 1, column })
}

impl fmt::Display for SheetCell {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let places =
            std::iter::successors(self.column.checked_sub(1), |it| (it / 26).checked_sub(1));
        let letters: Vec<char> = places.map(|it| char::from(b'A' + (it % 26) as u8)).collect();
        write!(f, "{}!{}{}", self.sheet, letters.iter().rev().collect::<String>(), self.row)
    }
}

/// The error says why the bytes cannot be read.
pub fn workbook_text(bytes: &[u8]) -> Result<String, String> {
    check_unpacked_size(bytes)?;
    let mut workbook = calamine::Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut text = String::new();
    let is_table = |it: &&calamine::Sheet| it.typ == calamine::SheetType::WorkSheet;
    let names: Vec<String> =
        workbook.sheets_metadata().iter().filter(is_table).map(|it| it.name.clone()).collect();
    for name in names {
        let merged = workbook.merge_cells_by_sheet_name(&name).map_err(unreadable)?;
        let (mut cells, mut size) = (BTreeMap::new(), text.len());
        let mut reader = workbook.worksheet_cells_reader(&name).map_err(unreadable)?;
        while let Some(cell) = reader.next_cell().map_err(unreadable)? {
            let value = shown(cell.get_value()).replace(char::is_control, " ");
            size += value.len();
            check_text_size(size)?;
            cells.extend((!value.is_empty()).then(|| (cell.get_position(), value)));
        }
        for area in merged {
            spread(&mut cells, area, &mut size)?;
        }
        let mut at = (0, 0);
        for ((row, column), value) in cells {
            let (lines, tabs) =
                ((row - at.0) as usize, (column - if row > at.0 { 0 } else { at.1 }) as usize);
            check_text_size(text.len() + lines + tabs)?;
            text += &format!("{}{}{value}", "\n".repeat(lines), "\t".repeat(tabs));
            at = (row, column);
        }
        text += &format!("\n{END_OF_SHEET}{}\n", name.replace(char::is_control, " "));
    }
    Ok(text)
}

/// A merged cell holds for all its rows, and for all its columns unless it is a title.
fn spread(
    cells: &mut BTreeMap<(u32, u32), String>,
    area: Dimensions,
    size: &mut usize,
) -> Result<(), String> {
    let Some(value) = cells.get(&area.start).cloned() else { return Ok(()) };
    let has_stub = cells.range((area.start.0, 0)..area.start).next().is_some()
        && !super::layout::is_section(&value);
    for row in area.start.0..=area.end.0 {
        for column in area.start.1..=if has_stub { area.end.1 } else { area.start.1 } {
            // Each cell takes room in the map, too.
            *size += value.len() + 16;
            check_text_size(*size)?;
            cells.insert((row, column), value.clone());
        }
    }
    Ok(())
}

/// A file may lie about its size, so what it declares is checked first, and then the bytes.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), String> {
    let refusal = || format!("it unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES} MB");
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut room = MAX_UNPACKED_MEGABYTES << 20;
    for at in 0..archive.len() {
        let part = archive.by_index(at).map_err(unreadable)?;
        room.checked_sub(part.size()).ok_or_else(refusal)?;
        let size =
            std::io::copy(&mut part.take(room + 1), &mut std::io::sink()).map_err(unreadable)?;
        room = room.checked_sub(size).ok_or_else(refusal)?;
    }
    Ok(())
}

fn check_text_size(bytes: usize) -> Result<(), String> {
    let refusal = || format!("its cells hold more text than the limit of {MAX_TEXT_MEGABYTES} MB");
    (bytes <= MAX_TEXT_MEGABYTES << 20).then_some(()).ok_or_else(refusal)
}

fn unreadable(error: impl fmt::Display) -> String {
    format!("it is not an xlsx workbook, or it has a password: {error}")
}

fn shown(value: &DataRef) -> String {
    match value {
        DataRef::Int(whole) => whole.to_string(),
        // A spreadsheet shows 15 digits, which hides what a formula has lost to rounding.
        DataRef::Float(float) => format!("{float:.14e}").parse().unwrap_or(*float).to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::SharedString(text) => text.to_string(),
        DataRef::String(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::DateTimeIso(text) => text.trim_end_matches("T00:00:00").to_owned(),
        DataRef::DateTime(time) => in_iso(time),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn in_iso(time: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
    let (date, clock) =
        (format!("{year:04}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
    match time.as_f64() {
        days if time.is_duration() => format!("PT{}S", (days * 86_400.0).round()),
        ..1.0 => clock,
        days if days.fract() == 0.0 => date,
        _ => format!("{date}T{clock}"),
    }
}
