//! Splits text into rows of cells. A library would not tell the place of each, which a finding needs.

use std::borrow::Cow;

use itertools::Itertools;

use super::Entry;
use crate::model::Span;

/// How much of a file shows its separator.
const SAMPLE_BYTES: usize = 1 << 15;
const SAMPLE_ROWS: usize = 20;

pub type Row<'a> = Vec<Entry<'a>>;

#[derive(Clone)]
pub struct Rows<'a> {
    /// It ends where the rows do.
    pub text: &'a str,
    pub at: usize,
    pub separator: u8,
    pub has_quoting: bool,
}

impl<'a> Rows<'a> {
    /// With the separator that most often gives the first rows one and the same length.
    pub fn of(text: &'a str) -> Self {
        let with = |text, separator| Self { text, at: 0, separator, has_quoting: true };
        let end = (0..=text.len().min(SAMPLE_BYTES)).rfind(|it| text.is_char_boundary(*it));
        let score = |separator: &u8| {
            let sample = with(&text[..end.unwrap_or(0)], *separator).take(SAMPLE_ROWS);
            let lengths = sample.map(|row| row.len()).filter(|it| *it > 1);
            lengths.counts().into_values().max()
        };
        with(text, b"|,;\t".iter().copied().max_by_key(score).unwrap_or(b','))
    }

    /// Up to the next separator or the end of the line.
    fn until_break(&self, text: &'a str) -> &'a str {
        let end = memchr::memchr3(self.separator, b'\n', b'\r', text.as_bytes());
        &text[..end.unwrap_or(text.len())]
    }

    fn entry(&mut self) -> Entry<'a> {
        let plain = self.until_break(&self.text[self.at..]);
        let is_bare = |it: &u8| it.is_ascii_graphic() && !b"\"'".contains(it);
        let bytes = plain.as_bytes();
        if bytes.first().is_some_and(is_bare) && bytes.last().is_some_and(is_bare) {
            self.at += plain.len();
            return Entry { text: plain.into(), span: Span::new(self.at - plain.len(), self.at) };
        }

        let quoted = self.quoted_cell();
        let raw = quoted.unwrap_or(plain);
        let (start, trimmed) = (self.at + raw.len() - raw.trim_start().len(), raw.trim());
        self.at += raw.len();
        let text = if quoted.is_some() { unquoted(trimmed).into() } else { trimmed.into() };
        Entry { text: unguarded(text), span: Span::new(start, start + trimmed.len()) }
    }

    /// Text after a closing quote shows that the quotes belong to the cell: `"a" or "b"`.
    fn quoted_cell(&self) -> Option<&'a str> {
        let rest = &self.text[self.at..];
        let end = self.has_quoting.then(|| closing_quote(rest))??;
        let after = self.until_break(&rest[end..]);
        after.trim().is_empty().then(|| &rest[..end + after.len()])
    }
}

/// On one line.
fn unquoted(cell: &str) -> String {
    let inner = cell[1..cell.len() - 1].replace("\"\"", "\"");
    inner.replace("\r\n", " ").replace(['\r', '\n'], " ").trim().to_owned()
}

/// Without the apostrophe that keeps a cell from being a formula.
fn unguarded(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_formula = |it: &&str| it.starts_with(['=', '+', '-', '@']) && !it.ends_with('\'');
    text.strip_prefix('\'').filter(is_formula).map(|it| it.to_owned().into()).unwrap_or(text)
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
