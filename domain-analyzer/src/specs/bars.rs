//! Rows whose cells lie between bars, as .fence and Markdown tables have them.

use crate::model::Span;

/// What lies between each two bars of a row that starts with one, without the blanks around it.
pub fn bar_cells(text: &str, row: Span) -> impl Iterator<Item = Span> {
    let (bytes, mut at) = (&text.as_bytes()[..row.end], row.start + 1);
    std::iter::from_fn(move || {
        let bar = at + memchr::memchr(b'|', &bytes[at..])?;
        let cell = bytes[at..bar].trim_ascii_start();
        let start = bar - cell.len();
        at = bar + 1;
        Some(Span::new(start, start + cell.trim_ascii_end().len()))
    })
}
