//! Where each name of a file is declared and used, for the editor.

use itertools::Itertools;

use super::ast::Word;
use crate::model::{Name, Span, Type};
use crate::specs::term::Term;
use crate::specs::{Occurrences, TokenKind};

#[derive(Default)]
pub struct Index {
    pub declarations: Vec<Declaration>,
    /// Each use, and the span of the declaration that it means.
    pub uses: Vec<(Span, Span)>,
    /// Words that turned out to be keywords, functions or text.
    pub marks: Vec<(Span, TokenKind)>,
    /// What is tested under a column's header or a partition's name. A partition that is itself
    /// used as a value is here under its whole span.
    pub tested: Vec<(Span, Term)>,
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

    pub fn tested_at(&self, span: Span) -> Option<&Term> {
        self.tested.iter().find(|(at, _)| *at == span).map(|(_, term)| term)
    }

    pub fn occurrences(&self, offset: usize) -> Option<Occurrences> {
        let names =
            self.declarations.iter().map(|it| (it.span, it.span)).chain(self.uses.iter().copied());
        let (here, definition) = names
            .filter(|(span, _)| span.touches(Span::at(offset)))
            .max_by_key(|(span, _)| span.start)?;
        let uses = self.uses.iter().filter(|(_, of)| *of == definition).map(|(span, _)| *span);
        Some(Occurrences { here, definition, uses: uses.sorted().dedup().collect() })
    }

    /// Which declaration each use means, whatever they are called and wherever they lie.
    pub fn shape(&self) -> Vec<usize> {
        let declared = self.declarations.iter().map(|it| it.span).sorted().collect_vec();
        let uses = self.uses.iter().sorted().dedup();
        uses.map(|(_, of)| declared.partition_point(|span| span < of)).collect()
    }

    pub fn refer(&mut self, from: Span, to: Span) {
        if from != to {
            self.uses.push((from, to));
        }
    }
}
