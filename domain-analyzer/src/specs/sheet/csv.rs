//! CSV files. They are split here, since a finding needs the place of each cell.

use std::borrow::Cow;

use itertools::Itertools;

use super::field::ARROWS;
use super::layout::{filled, is_section};
use super::repair::Notation;
use super::write::{self, without_formula};
use super::{Entry, Sheet, file_name, repair};
use crate::model::{Edit, FilePath, Repair, Span, Subject};
use crate::specs::{Format, Reading, Vicinity, directive};

/// The rows that tell a file of data, so that the rest of it need not be read.
const SAMPLE_ROWS: usize = 200;
/// Rows times columns, beyond which a ragged file is taken for no table.
const MAX_CELLS: usize = 4_000_000;

pub struct Csv;

type Row<'a> = Vec<Entry<'a>>;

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

    fn may_bind(&self, text: &str) -> bool {
        text.contains(directive::MARK)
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

/// The tables among some rows, which blank rows and titles set apart.
pub(super) fn sheets<'a>(rows: Rows<'a>, name: &str) -> Vec<Sheet<'a>> {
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

fn blocks<'a>(rows: impl Iterator<Item = Row<'a>>) -> Vec<Vec<Row<'a>>> {
    let (mut blocks, mut follows_blank, mut wide_rows) = (vec![Vec::new()], false, 0);
    for row in rows {
        let count = filled(&row).count();
        if count > 0
            && follows_blank
            && wide_rows > 1
            && blocks.last().is_some_and(|it: &Vec<Row>| starts_table(&row, it))
        {
            blocks.push(Vec::new());
            wide_rows = 0;
        }
        (follows_blank, wide_rows) = (count == 0, wide_rows + usize::from(count > 1));
        blocks
            .last_mut()
            .into_iter()
            .filter(|_| count > 0)
            .zip([row])
            .for_each(|(block, row)| block.push(row));
    }
    blocks
}

/// A title, or words where the table before has numbers.
fn starts_table(row: &Row, before: &[Row]) -> bool {
    let has_digits =
        |row: &Row| row.iter().any(|it| it.text.contains(|it: char| it.is_ascii_digit()));
    let is_word = |it: &Entry| {
        it.text.starts_with(char::is_alphabetic)
            && it.text.len() > 1
            && super::values::truth(&it.text).is_none()
    };
    match filled(row).exactly_one() {
        Ok(title) => !is_section(&title.text),
        Err(_)
            if row.iter().skip(1).any(|it| {
                ARROWS.iter().any(|arrow| {
                    it.text.starts_with(arrow) && it.text.len() > 3 && !has_digits(row)
                })
            }) =>
        {
            true
        }
        Err(_) => {
            filled(row).all(is_word)
                && !has_digits(row)
                && before.iter().rev().take(2).all(has_digits)
        }
    }
}

fn sheet<'a>(mut rows: Vec<Row<'a>>, name: &str, has_semicolons: bool) -> Option<Sheet<'a>> {
    let widest = rows.iter().map(|it| filled(it).count()).max()?;
    let is_note = |row: &Row| {
        let (count, first) = (
            filled(row).count(),
            filled(row).next().map_or(String::new(), |it| it.text.to_lowercase()),
        );
        let is_label = first.ends_with(':')
            || first.starts_with("# ")
            || first.starts_with("hit policy")
            || first.starts_with(directive::MARK);
        (count == 1 || 2 * count < widest || is_label && count < widest.max(3))
            && !filled(row).all(|it| is_section(&it.text))
    };
    let titles = rows.drain(..rows.iter().take_while(|it| is_note(it)).count()).collect_vec();
    let note = |row: &Row| {
        Some((Cow::from(filled(row).map(|it| &it.text).join(" ")), filled(row).next()?.span))
    };
    let notes = titles.iter().filter_map(note).collect_vec();
    let title = notes.iter().find(|it| {
        !it.0.contains(':')
            && !it.0.starts_with('#')
            && !it.0.starts_with("sep=")
            && !it.0.to_lowercase().starts_with("hit policy")
    });
    let width = rows.iter().map(Vec::len).max().filter(|it| it * rows.len() <= MAX_CELLS)?;
    for row in &mut rows {
        let end = Entry { text: "".into(), span: Span::at(row.last()?.span.end) };
        row.resize(width, end);
    }
    let (name, name_span) =
        title.map_or((name.to_owned(), None), |it| (it.0.to_string(), Some(it.1)));
    Some(
        Sheet { name, name_span, notes, rows, has_semicolons, pairs: Vec::new() }
            .with_pairs_joined(),
    )
}

#[derive(Clone)]
pub(super) struct Rows<'a> {
    /// It ends where the rows do.
    pub text: &'a str,
    pub at: usize,
    pub separator: u8,
    pub has_quoting: bool,
}

impl<'a> Rows<'a> {
    /// With the separator that most often gives the first rows one and the same length.
    fn of(text: &'a str) -> Self {
        let with = |separator| Self { text, at: 0, separator, has_quoting: true };
        let score = |separator: &u8| {
            let start = Self {
                text: &text[..(0..=text.len().min(1 << 15))
                    .rfind(|it| text.is_char_boundary(*it))
                    .unwrap_or(0)],
                ..with(*separator)
            };
            start
                .take(20)
                .map(|row| row.len())
                .filter(|it| *it > 1)
                .sorted()
                .dedup_with_count()
                .map(|it| it.0)
                .max()
        };
        with(b"|,;\t".iter().copied().max_by_key(score).unwrap_or(b','))
    }

    fn entry(&mut self) -> Entry<'a> {
        let rest = &self.text[self.at..];
        let length = |text: &str| {
            memchr::memchr3(self.separator, b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())
        };
        let plain = &rest[..length(rest)];
        let is_bare = |it: &u8| it.is_ascii_graphic() && !b"\"'".contains(it);
        if plain.as_bytes().first().is_some_and(is_bare)
            && plain.as_bytes().last().is_some_and(is_bare)
        {
            self.at += plain.len();
            return Entry { text: plain.into(), span: Span::new(self.at - plain.len(), self.at) };
        }
        // Text after a closing quote shows that the quotes belong to the cell: `"a" or "b"`.
        let quoted = self
            .has_quoting
            .then(|| closing_quote(rest))
            .flatten()
            .filter(|end| rest[*end..][..length(&rest[*end..])].trim().is_empty());
        let raw = &rest[..quoted.map_or(plain.len(), |end| end + length(&rest[end..]))];
        let (start, trimmed) = (self.at + raw.len() - raw.trim_start().len(), raw.trim());
        self.at += raw.len();
        let text: Cow<str> = match quoted {
            Some(_) => trimmed[1..trimmed.len() - 1]
                .replace("\"\"", "\"")
                .replace("\r\n", " ")
                .replace(['\r', '\n'], " ")
                .trim()
                .to_owned()
                .into(),
            None => trimmed.into(),
        };
        // The apostrophe that keeps a cell from being a formula.
        let guarded = text
            .strip_prefix('\'')
            .filter(|it| it.starts_with(['=', '+', '-', '@']) && !it.ends_with('\''));
        Entry {
            text: guarded.map(|it| it.to_owned().into()).unwrap_or(text),
            span: Span::new(start, start + trimmed.len()),
        }
    }
}

/// The end of the quoted cell that a text starts with.
fn closing_quote(text: &str) -> Option<usize> {
    let mut rest = text.trim_start_matches(' ').strip_prefix('"')?;
    loop {
        rest = rest.split_once('"')?.1;
        match rest.strip_prefix('"') {
            Some(after) => rest = after,
            None => return Some(text.len() - rest.len()),
        }
    }
}

impl<'a> Iterator for Rows<'a> {
    type Item = Row<'a>;

    fn next(&mut self) -> Option<Row<'a>> {
        let mut row = (self.at < self.text.len()).then(|| Vec::with_capacity(8))?;
        loop {
            row.push(self.entry());
            let end = &self.text.as_bytes()[self.at..];
            self.at += if end.starts_with(b"\r\n") { 2 } else { end.len().min(1) };
            if end.first() != Some(&self.separator) {
                return Some(row);
            }
        }
    }
}
