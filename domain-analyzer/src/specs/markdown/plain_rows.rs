//! The rows of tables that hold no markup, and so can simply be split at their bars.

use memchr::{memchr_iter, memchr2, memmem};

use crate::model::Span;

/// Runs of whole lines. Each comes right after a row of a table's body that is not among them.
pub fn plain_rows(page: &str) -> Vec<Span> {
    let has_references = memmem::find(page.as_bytes(), b"]:").is_some();
    let bars = |line: &str| memchr_iter(b'|', line.as_bytes()).count();
    // In a table: the bars of its line of dashes, and whether a row has followed that.
    let (mut runs, mut table) = (Vec::<Span>::new(), None);
    for span in lines(page, Span::new(0, page.len())) {
        let line = span.of(page).trim_ascii_end();
        let is_row = line.starts_with('|') && line[1..].ends_with('|');
        match table {
            _ if !is_row => table = None,
            None => table = is_dashes(line).then(|| (bars(line), false)),
            Some((width, true))
                if bars(line) == width
                    && is_plain(line.as_bytes())
                    && !(has_references && line.contains('[')) =>
            {
                match runs.last_mut().filter(|run| run.end == span.start) {
                    Some(run) => run.end = span.end,
                    None => runs.push(span),
                }
            }
            Some((width, _)) => table = Some((width, true)),
        }
    }
    runs
}

/// Whether a line looks like the one below a header.
pub fn is_dashes(line: &str) -> bool {
    line.contains('-') && line.bytes().all(|it| b"|-: \t".contains(&it))
}

/// Each with its end.
pub fn lines(page: &str, mut rest: Span) -> impl Iterator<Item = Span> {
    std::iter::from_fn(move || {
        let bytes = page.as_bytes().get(rest.range()).filter(|it| !it.is_empty())?;
        let length = memchr2(b'\n', b'\r', bytes)
            .map_or(bytes.len(), |at| at + 1 + usize::from(bytes[at..].starts_with(b"\r\n")));
        rest.start += length;
        Some(Span::new(rest.start - length, rest.start))
    })
}

/// Written without branches, so that it compiles to vector code.
fn is_plain(line: &[u8]) -> bool {
    let is_odd = |(&byte, &next): (&u8, &u8)| {
        let is_markup = b"\\`*_&@\0\x0b".iter().fold(false, |any, it| any | (byte == *it));
        let ends_sign = (next == b' ') | (next == b'=') | next.is_ascii_digit();
        let is_link = (byte == b']') & (next == b'(');
        let ends_comment = (byte == b'-') & (next == b'>');
        is_markup | !byte.is_ascii() | (byte == b'<') & !ends_sign | is_link | ends_comment
    };
    !std::iter::zip(line, &line[1..]).fold(false, |any, pair| any | is_odd(pair))
}
