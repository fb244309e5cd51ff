//! Lines, whichever way they end.

use crate::model::Span;

pub fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r')
}

/// How the first line ends, and so how a new one should.
pub fn line_end(text: &str) -> &'static str {
    match text.find(is_line_end).map(|at| &text[at..]) {
        Some(rest) if rest.starts_with("\r\n") => "\r\n",
        Some(rest) if rest.starts_with('\r') => "\r",
        _ => "\n",
    }
}

/// The whole lines that a span touches, without the end of the last.
pub fn line_of(text: &str, span: Span) -> Span {
    let start = text[..span.start].rfind(is_line_end).map_or(0, |at| at + 1);
    Span::new(start, text[span.end..].find(is_line_end).map_or(text.len(), |at| span.end + at))
}
