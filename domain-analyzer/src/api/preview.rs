//! What a hover or `show` displays, as Markdown or as plain text. Users' text stays text in both.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Debug, Default)]
pub struct Preview {
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub enum Block {
    Heading(String),
    Note(String),
    /// Lines of fixed-width type.
    Picture(String),
    /// The first row is the header.
    Table(Vec<Vec<String>>),
}

impl Block {
    /// Notes under a heading, or nothing if there are none.
    pub(super) fn notes(heading: String, notes: impl IntoIterator<Item = String>) -> Vec<Self> {
        let mut notes = notes.into_iter().map(Self::Note).peekable();
        notes.peek().map(|_| Self::Heading(heading)).into_iter().chain(notes).collect()
    }

    /// A table of up to `most` rows, with a note of how many more there are. Those are never made.
    pub(super) fn table(
        header: Vec<String>,
        rows: impl ExactSizeIterator<Item = Vec<String>>,
        most: usize,
    ) -> Vec<Self> {
        let unlisted = rows.len().saturating_sub(most);
        let table = Self::Table(std::iter::once(header).chain(rows.take(most)).collect());
        let rest = (unlisted > 0).then(|| Self::Note(format!("and {unlisted} more")));
        std::iter::once(table).chain(rest).collect()
    }
}

impl Preview {
    pub fn to_markdown(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("**{}**", escaped(text)),
            Block::Note(text) => escaped(text),
            Block::Picture(text) => {
                // Longer than any run of backticks inside, so that none can end the block.
                let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
                let fence = "`".repeat(longest.max(2) + 1);
                format!("{fence}text\n{text}\n{fence}")
            }
            Block::Table(rows) => {
                let mut rows: Vec<Vec<String>> =
                    rows.iter().map(|row| row.iter().map(|it| cell(it)).collect()).collect();
                rows.insert(1, vec!["---".into(); rows[0].len()]);
                aligned(&rows).map(|row| format!("| {} |", row.join(" | "))).join("\n")
            }
        };
        self.blocks.iter().map(block).join("\n\n")
    }

    pub fn to_text(&self) -> String {
        let block = |(at, block): (usize, &Block)| match block {
            Block::Heading(text) => {
                format!("{}{}\n", if at == 0 { "" } else { "\n" }, printable(text))
            }
            Block::Note(text) => format!("  {}\n", printable(text)),
            Block::Picture(text) => {
                text.lines().map(|line| format!("  {line}").trim_end().to_owned() + "\n").collect()
            }
            Block::Table(rows) => {
                let rows: Vec<Vec<String>> =
                    rows.iter().map(|row| row.iter().map(|it| printable(it)).collect()).collect();
                aligned(&rows).map(|row| format!("  {}\n", row.join("  ").trim_end())).collect()
            }
        };
        self.blocks.iter().enumerate().map(block).collect()
    }
}

fn aligned(rows: &[Vec<String>]) -> impl Iterator<Item = Vec<String>> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|it| it.width()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    rows.iter().map(move |row| {
        std::iter::zip(row, &widths)
            .map(|(it, width)| format!("{it}{}", " ".repeat(width - it.width())))
            .collect()
    })
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

const MARKUP: &str = "\\`*_[]<>&~|#!$:@";

fn escaped(text: &str) -> String {
    let characters: Vec<char> = printable(text).chars().collect();
    let is_word = |at: Option<usize>| {
        at.and_then(|at| characters.get(at)).is_some_and(|it| it.is_alphanumeric())
    };
    let is_inert = |at: usize| match characters[at] {
        '_' => is_word(at.checked_sub(1)) && is_word(Some(at + 1)),
        ':' | '<' | '>' | '!' => {
            at > 0 && characters.get(at + 1).is_none_or(|next| " =".contains(*next))
        }
        other => !MARKUP.contains(other),
    };
    (0..characters.len())
        .flat_map(|at| (!is_inert(at)).then_some('\\').into_iter().chain([characters[at]]))
        .collect()
}

/// A cell with markup in it is set as code, which reads well in editors that show the source.
fn cell(text: &str) -> String {
    let (plain, text) = (escaped(text), printable(text));
    if plain == text || text.contains(['`', '|', '\\']) { plain } else { format!("`{text}`") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_names_stays_text() {
        let rows =
            vec![vec!["max_age".into(), "[1..5]".into()], vec!["a|`b".into(), "x < 5".into()]];
        let preview = Preview {
            blocks: vec![Block::Note("<img>\n[a](http://b)".into()), Block::Table(rows)],
        };
        let table = "| max_age | `[1..5]` |\n| ---     | ---      |\n| a\\|\\`b  | x < 5    |";
        assert_eq!(preview.to_markdown(), format!("\\<img> \\[a\\](http\\://b)\n\n{table}"));
    }
}
