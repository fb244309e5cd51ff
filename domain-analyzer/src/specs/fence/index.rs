//! Where each name of a file is declared and used, for the editor.

use super::ast::Word;
use crate::model::{Name, Span, Type};
use crate::specs::TokenKind;

#[derive(Default)]
pub struct Index {
    pub declarations: Vec<Declaration>,
    /// Each use, and the span of the declaration that it means.
    pub uses: Vec<(Span, Span)>,
    /// Words that turned out to be keywords, functions or text.
    pub marks: Vec<(Span, TokenKind)>,
}

pub struct Declaration {
    pub name: Name,
    pub span: Span,
    pub kind: TokenKind,
    pub ty: Option<Type>,
}

impl Index {
    pub fn declare(&mut self, word: &Word, kind: TokenKind, ty: Option<Type>) {
        self.declarations.push(Declaration { name: word.name.clone(), span: word.span, kind, ty });
    }

    pub fn refer(&mut self, from: Span, to: Span) {
        if from != to {
            self.uses.push((from, to));
        }
    }
}
