//! Places in files and edits to them, in byte offsets.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// An absolute path without `.` or `..` parts.
pub type FilePath = Arc<Path>;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// The smallest span that holds both.
    pub fn to(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    /// Whether the spans overlap or meet, as a cursor at the end of a word meets it.
    pub fn touches(self, other: Self) -> bool {
        self.start <= other.end && other.start <= self.end
    }

    /// After what stood at one offset has moved to another.
    pub fn moved(self, from: usize, to: usize) -> Self {
        Self::new(self.start + to - from, self.end + to - from)
    }

    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }

    pub fn of(self, text: &str) -> &str {
        text.get(self.range()).unwrap_or_default()
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub path: FilePath,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub span: Span,
    pub text: String,
}

impl Edit {
    pub fn insert(offset: usize, text: impl Into<String>) -> Self {
        Self::replace(Span::at(offset), text)
    }

    pub fn replace(span: Span, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }

    /// Removes a span, and its line if nothing but blanks and the marks of a quote is left of it.
    pub fn remove_line(text: &str, span: Span) -> Self {
        let before = text[..span.start].trim_end_matches([' ', '\t', '>']);
        let after = text[span.end..].trim_start_matches([' ', '\t']);
        let above = before.strip_suffix("\r\n").or(before.strip_suffix(['\r', '\n']));
        let above = above.filter(|_| after.is_empty() || after.starts_with(['\r', '\n']));
        Self::replace(above.map_or(span, |it| Span::new(it.len(), text.len() - after.len())), "")
    }
}

/// Edits to one file. They do not overlap, and those at one offset apply in their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileEdit {
    pub path: FilePath,
    /// The text that the offsets refer to, or `None` for a file that has to be created.
    pub before: Option<Arc<str>>,
    pub edits: Vec<Edit>,
}

impl FileEdit {
    pub fn create(path: FilePath, text: String) -> Self {
        Self { path, before: None, edits: vec![Edit::insert(0, text)] }
    }

    /// The whole text once the edits are made.
    pub fn after(&self) -> String {
        let mut edits: Vec<&Edit> = self.edits.iter().collect();
        edits.sort_by_key(|edit| edit.span);
        let mut text = self.before.as_deref().unwrap_or_default().to_owned();
        for edit in edits.into_iter().rev() {
            text.replace_range(edit.span.range(), &edit.text);
        }
        text
    }
}
