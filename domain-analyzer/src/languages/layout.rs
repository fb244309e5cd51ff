//! Fits written code into a user's file.

use crate::model::Edit;

/// A file's indentation and line ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    pub indent: String,
    pub line_end: &'static str,
}

impl Layout {
    /// `usual_indent` serves for a text that has no block to go by.
    pub fn of(text: &str, usual_indent: &str) -> Self {
        let opens_block = |line: &str| {
            line.starts_with(|first: char| first.is_alphabetic()) && line.ends_with([':', '{'])
        };
        let lines = || text.lines().map(str::trim_end).filter(|line| !line.is_empty());
        let indent = std::iter::zip(lines(), lines().skip(1))
            .filter(|(line, _)| opens_block(line))
            .map(|(_, inside)| indentation(inside))
            .find(|indent| !indent.is_empty());
        let line_end = match text.find(['\r', '\n']).map(|end| &text[end..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        Self { indent: indent.unwrap_or(usual_indent).to_owned(), line_end }
    }

    /// Converts code that is written with one tab for each level and `\n` for each line end.
    pub fn fit(&self, code: &str) -> String {
        let fit_line = |line: &str| {
            let content = line.trim_start_matches('\t');
            self.indent.repeat(line.len() - content.len()) + content
        };
        code.split('\n').map(fit_line).collect::<Vec<_>>().join(self.line_end)
    }

    /// Adds code at the end of a text, after so many empty lines.
    pub fn append(&self, text: &str, empty_lines: usize, code: &str) -> Edit {
        let line_ends_there = text[text.trim_end().len()..].matches(self.line_end).count();
        let ends_open = !text.is_empty() && !text.ends_with(['\r', '\n']);
        let wanted = if text.trim().is_empty() { 0 } else { empty_lines + 1 };
        let missing = wanted.saturating_sub(line_ends_there).max(ends_open.into());
        Edit::insert(text.len(), self.fit(&("\n".repeat(missing) + code)))
    }
}

/// The white space that a line starts with.
pub fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Where the line that holds an offset starts.
pub fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

/// A name without what differs between its spellings in camel case and in snake case.
pub fn letters(text: &str) -> String {
    text.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "")
}

/// The first of `name`, `name{separator}2`, ... that is not a word of the text.
pub fn unused_name(text: &str, name: &str, separator: &str) -> String {
    let numbered = (2..).map(|number| format!("{name}{separator}{number}"));
    let mut candidates = std::iter::once(name.to_owned()).chain(numbered);
    candidates.find(|candidate| !has_word(text, candidate)).unwrap_or_default()
}

/// Whether a text holds this word, and not only as part of a longer name.
pub fn has_word(text: &str, word: &str) -> bool {
    let in_name = |character: char| character.is_alphanumeric() || character == '_';
    text.match_indices(word).any(|(start, _)| {
        !text[..start].ends_with(in_name) && !text[start + word.len()..].starts_with(in_name)
    })
}

/// Whether the code of a generator has a loop that only its caller may leave.
pub fn may_not_end(code: &str) -> bool {
    let code = code.replace(char::is_whitespace, "").to_lowercase();
    ["whiletrue", "while1:", "while(true)", "while(1)", "for(;;)", "count(", "cycle("]
        .iter()
        .any(|it| code.contains(it))
}

/// `cart_total` for `Cart.total` and for `cartTotal`.
pub fn snake_case(name: &str) -> String {
    let mut words = String::new();
    for (before, character) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if character.is_uppercase() && before.is_lowercase() {
            words.push(' ');
        }
        words.extend(
            character
                .to_lowercase()
                .map(|it| if it.is_alphabetic() || it.is_ascii_digit() { it } else { ' ' }),
        );
    }
    words.split_whitespace().collect::<Vec<_>>().join("_")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn appended_code_takes_the_layout_of_the_file() {
        let text = "/*\r\n * Note\r\n */\r\ndef f():\r\n  pass";
        let edit = Layout::of(text, "    ").append(text, 2, "def g():\n\tpass\n");
        assert_eq!(edit, Edit::insert(text.len(), "\r\n\r\n\r\ndef g():\r\n  pass\r\n"));
    }

    #[test]
    fn a_taken_name_gets_a_number() {
        assert_eq!(unused_name("test_a test_a_2 test_a_30", "test_a", "_"), "test_a_3");
    }
}
