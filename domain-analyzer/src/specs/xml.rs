//! Parses XML within limits.

use roxmltree::{Document, ParsingOptions};

use crate::model::{Code, Finding, Span};

const MAX_DEPTH: usize = 1000;

pub fn parse(text: &str) -> Result<Document<'_>, Box<Finding>> {
    let refusal = |at, message: String| Box::new(Finding::new(Code::Syntax, Span::at(at), message));
    let entity = text.find("<!DOCTYPE").and_then(|_| text.find("<!ENTITY"));
    if let Some(at) = entity {
        return Err(refusal(
            at,
            "This file declares an XML entity, and the limit is none: write its text out".into(),
        ));
    }
    if let Some(at) = too_deep(text) {
        return Err(refusal(
            at,
            format!("Elements are nested deeper than the limit of {MAX_DEPTH}"),
        ));
    }
    let options = ParsingOptions { allow_dtd: true, ..ParsingOptions::default() };
    Document::parse_with_options(text, options).map_err(|error| {
        let lines = text.split_inclusive('\n').take(error.pos().row as usize - 1);
        let start: usize = lines.map(str::len).sum();
        let column = text[start..].char_indices().nth(error.pos().col as usize - 1);
        refusal(
            column.map_or(start, |it| start + it.0),
            format!("This is not well-formed XML: {error}"),
        )
    })
}

/// The parser recurses. Tags in comments count too, which can only refuse a very odd file.
fn too_deep(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    text.as_bytes().windows(2).position(|pair| {
        match pair {
            b"</" | b"/>" => depth = depth.saturating_sub(1),
            [b'<', next] if !b"!?".contains(next) => depth += 1,
            _ => {}
        }
        depth > MAX_DEPTH
    })
}
