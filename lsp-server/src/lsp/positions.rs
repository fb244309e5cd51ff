//! Between the protocol's lines and characters and the analyzer's byte offsets.

use std::sync::Arc;

use fencepost_analyzer::model::{Edit, Span};
use ropey::Rope;
use tower_lsp_server::gen_lsp_types::{Position, Range, TextEdit};

const BOM: char = '\u{feff}';

/// What the characters of a position count.
#[derive(Clone, Copy, Debug, Default)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

/// A text as the editor holds it. Offsets count from after its byte order mark, if it has one.
#[derive(Clone)]
pub struct Lines {
    rope: Rope,
    encoding: Encoding,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }
}

impl Lines {
    pub fn new(text: &str, encoding: Encoding) -> Self {
        Self { rope: Rope::from_str(text), encoding }
    }

    pub fn text(&self) -> Arc<str> {
        String::from(self.rope.byte_slice(self.mark_length()..)).into()
    }

    pub fn replace(&mut self, range: Range, text: &str) {
        let (start, end) = (self.char_at(range.start), self.char_at(range.end));
        self.rope.remove(start.min(end)..start.max(end));
        self.rope.insert(start.min(end), text);
    }

    pub fn offset(&self, position: Position) -> usize {
        self.rope.char_to_byte(self.char_at(position)).saturating_sub(self.mark_length())
    }

    pub fn span(&self, range: Range) -> Span {
        Span::at(self.offset(range.start)).to(Span::at(self.offset(range.end)))
    }

    pub fn position(&self, offset: usize) -> Position {
        let index =
            self.rope.byte_to_char((offset + self.mark_length()).min(self.rope.len_bytes()));
        let line = self.rope.char_to_line(index);
        let character = self.units_before(index) - self.units_before(self.rope.line_to_char(line));
        Position { line: line as u32, character: character as u32 }
    }

    pub fn range(&self, span: Span) -> Range {
        Range { start: self.position(span.start), end: self.position(span.end) }
    }

    pub fn edit(&self, edit: &Edit) -> TextEdit {
        TextEdit { range: self.range(edit.span), new_text: edit.text.clone() }
    }

    /// A position past the end of its line means that end, and one inside a character its start.
    fn char_at(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else {
            return self.rope.len_chars();
        };
        let backwards = line.chars_at(line.len_chars()).reversed();
        let line_end = backwards.take_while(|it| matches!(it, '\r' | '\n')).count();
        let start = self.rope.line_to_char(position.line as usize);
        let end = start + line.len_chars() - line_end;
        let units = self.units_before(start) + position.character as usize;
        let units = units.min(self.units_before(end));
        match self.encoding {
            Encoding::Utf8 => self.rope.byte_to_char(units),
            Encoding::Utf16 => self.rope.utf16_cu_to_char(units),
            Encoding::Utf32 => units,
        }
    }

    fn units_before(&self, index: usize) -> usize {
        match self.encoding {
            Encoding::Utf8 => self.rope.char_to_byte(index),
            Encoding::Utf16 => self.rope.char_to_utf16_cu(index),
            Encoding::Utf32 => index,
        }
    }

    fn mark_length(&self) -> usize {
        if self.rope.get_char(0) == Some(BOM) { BOM.len_utf8() } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u32, character: u32) -> Position {
        Position { line, character }
    }

    #[test]
    fn each_encoding_counts_its_own_units() {
        for (encoding, units) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Utf32, 2)] {
            let lines = Lines::new("a\r\né😀x", encoding);
            assert_eq!((lines.position(9), lines.offset(at(1, units))), (at(1, units), 9));
            assert_eq!(lines.offset(at(1, units - 1)), 5, "inside a character, in {encoding:?}");
        }
    }

    #[test]
    fn only_returns_and_line_feeds_end_lines() {
        let lines = Lines::new("a\u{c}\u{2028}\rb\r\nc", Encoding::Utf32);
        assert_eq!(
            [at(0, 99), at(1, 2), at(2, 0), at(9, 0)].map(|it| lines.offset(it)),
            [5, 7, 9, 10]
        );
    }

    #[test]
    fn a_byte_order_mark_counts_for_the_editor_only() {
        let lines = Lines::new("\u{feff}ab", Encoding::Utf16);
        assert_eq!(
            (&*lines.text(), lines.position(1), lines.offset(at(0, 0))),
            ("ab", at(0, 2), 0)
        );
    }
}
