//! What an editor asks of a spec's text, apart from findings.

use crate::model::{Edit, Span};

pub trait Editing: Sync {
    fn completions(&self, text: &str, offset: usize) -> Vec<Completion>;

    /// The name at an offset, with its definition and its uses.
    fn occurrences(&self, text: &str, offset: usize) -> Option<Occurrences>;

    /// The error says why the name cannot be changed to this.
    fn rename(&self, text: &str, offset: usize, name: &str) -> Result<Vec<Edit>, String>;

    fn symbols(&self, text: &str) -> Vec<Symbol>;

    /// In order. None spans lines.
    fn tokens(&self, text: &str) -> Vec<(Span, TokenKind)>;

    /// The text, laid out. It keeps its line ends and its comments.
    fn format(&self, text: &str) -> String;
}

#[derive(Clone, Debug)]
pub struct Completion {
    pub label: String,
    pub kind: TokenKind,
    pub detail: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Occurrences {
    /// The one at the offset.
    pub here: Span,
    pub definition: Span,
    pub uses: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub kind: TokenKind,
    pub detail: Option<String>,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Symbol>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Keyword,
    Comment,
    Number,
    Text,
    Operator,
    Type,
    Function,
    Spec,
    Input,
    Variable,
    Field,
    Partition,
    Class,
    Member,
}
