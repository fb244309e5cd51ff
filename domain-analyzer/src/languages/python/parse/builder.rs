//! Deals the tokens out to nodes, in order. A node spans the tokens that it gets, so the tree is
//! well formed whatever the parser made of an error.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::kinds::{Field, Kind, NAMES};
use crate::languages::tree::{Entry, Tree};
use crate::languages::{MAX_SYNTAX_DEPTH, line_start};

pub struct Builder<'a> {
    text: &'a str,
    /// Those that are left.
    tokens: &'a [Token],
    tree: Tree,
    /// The innermost node that is open.
    parent: usize,
    depth: usize,
    /// Of the last leaf.
    end: TextSize,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        let tree =
            Tree { nodes: Vec::with_capacity(2 * tokens.len()), names: &NAMES, first_error: None };
        let mut builder = Self { text, tokens, tree, parent: 0, depth: 0, end: 0.into() };
        builder.push(Kind::Module, Field::Plain, TextRange::up_to(TextSize::of(text)));
        builder
    }

    pub fn finish(mut self) -> Tree {
        self.take_before(TextSize::of(self.text));
        self.tree.nodes[0].size = self.tree.nodes.len() as u32;
        self.tree
    }

    /// A node for all the tokens in a range.
    pub fn node(
        &mut self,
        kind: Kind,
        field: Field,
        of: impl Ranged,
        fill: impl FnOnce(&mut Self),
    ) {
        self.take_before(of.start());
        self.group(kind, field, |it| {
            if it.depth < 2 * MAX_SYNTAX_DEPTH {
                fill(it);
            } else {
                it.tree.mark_error(it.parent);
            }
            it.take_before(of.end());
        });
    }

    /// A node that starts with the next token, for the tokens that `fill` takes.
    pub fn group(&mut self, kind: Kind, field: Field, fill: impl FnOnce(&mut Self)) {
        self.open(kind, field);
        fill(self);
        self.close();
    }

    pub fn open(&mut self, kind: Kind, field: Field) {
        self.peek();
        self.push(kind, field, TextRange::default());
        (self.parent, self.depth) = (self.tree.nodes.len() - 1, self.depth + 1);
    }

    pub fn close(&mut self) {
        let (at, nodes) = (self.parent, &mut self.tree.nodes);
        (self.parent, self.depth) = (at - nodes[at].up as usize, self.depth - 1);
        match nodes.get(at + 1).map(|first| first.start) {
            Some(start) => {
                let size = (nodes.len() - at) as u32;
                nodes[at] = Entry { start, end: self.end.into(), size, ..nodes[at] };
            }
            None => _ = nodes.pop(),
        }
    }

    /// It may be a part of a token, or several.
    pub fn leaf(&mut self, kind: Kind, field: Field, of: impl Ranged) {
        self.take_before(of.start());
        while self.next_before(of.end()).is_some() {}
        if self.end <= of.start() && of.start() < of.end() {
            self.push(kind, field, of.range());
            self.end = of.end();
        }
    }

    /// Takes the next token, if it is of this kind.
    pub fn take(&mut self, token: TokenKind) {
        if self.peek().is_some_and(|it| it.kind() == token) {
            self.take_as(Kind::Token, Field::Plain, 1);
        }
    }

    /// Takes so many tokens as one leaf.
    pub fn take_as(&mut self, kind: Kind, field: Field, count: usize) {
        self.peek();
        let tokens = self.tokens.iter().filter(|it| is_code(it)).take(count);
        if let Some(range) = tokens.map(Ranged::range).reduce(TextRange::cover) {
            self.leaf(kind, field, range);
        }
    }

    pub fn take_before(&mut self, offset: TextSize) {
        while let Some(token) = self.next_before(offset) {
            self.add(token);
        }
    }

    /// Takes the tokens before the first of a kind, but none from `limit` on.
    pub fn take_until(&mut self, token: TokenKind, limit: TextSize) {
        let mut ahead = self.tokens.iter().take_while(|it| it.start() < limit);
        self.take_before(ahead.find(|it| it.kind() == token).map_or(limit, Ranged::start));
    }

    /// Takes what stands before an operand and its parentheses, and counts those.
    pub fn approach(&mut self, operand: TextSize) -> usize {
        let ahead = self.tokens.iter().take_while(|it| it.start() < operand).count();
        let before = self.tokens[..ahead].iter().rev().filter(|it| is_code(it));
        let parentheses = before.take_while(|it| it.kind() == TokenKind::Lpar);
        let (count, start) = parentheses.fold((0, operand), |(n, _), it| (n + 1, it.start()));
        self.take_before(start);
        count
    }

    /// Takes the comments after a block that are on its last line, or indented like it.
    pub fn take_trailing_comments(&mut self, block: TextSize) {
        let column = |at: TextSize| at.to_usize() - line_start(self.text, at.to_usize());
        let after = self.tokens.iter().take_while(|it| !is_code(it));
        let comments = after.filter(|it| it.kind() == TokenKind::Comment);
        let is_its_own = |it: &&Token| {
            column(it.start()) >= column(block)
                || line_start(self.text, it.start().to_usize()) < self.end.to_usize()
        };
        if let Some(last) = comments.take_while(is_its_own).last() {
            self.take_before(last.end());
        }
    }

    /// The next token of code. The comments before it go to the open node.
    pub fn peek(&mut self) -> Option<Token> {
        while let Some(token) = self.tokens.first().filter(|it| !is_code(it)) {
            self.tokens = &self.tokens[1..];
            self.add(token);
        }
        self.tokens.first().copied()
    }

    fn next_before(&mut self, offset: TextSize) -> Option<&'a Token> {
        let token = self.tokens.first().filter(|it| it.start() < offset)?;
        self.tokens = &self.tokens[1..];
        Some(token)
    }

    fn add(&mut self, token: &Token) {
        let is_comment = token.kind() == TokenKind::Comment;
        if (is_comment || is_code(token)) && self.end <= token.start() {
            let kind = if is_comment { Kind::Comment } else { Kind::Token };
            self.push(kind, Field::Plain, token.range());
            self.end = token.end();
        }
    }

    fn push(&mut self, kind: Kind, field: Field, range: TextRange) {
        self.tree.nodes.push(Entry {
            start: range.start().into(),
            end: range.end().into(),
            size: 1,
            up: (self.tree.nodes.len() - self.parent) as u32,
            kind: kind as u16,
            field: field as u16,
            is_named: !matches!(kind, Kind::Token | Kind::NotIn | Kind::IsNot),
            is_comment: kind == Kind::Comment,
            has_error: false,
        });
    }
}

fn is_code(token: &Token) -> bool {
    use TokenKind::*;
    !matches!(token.kind(), Comment | Newline | NonLogicalNewline | Indent | Dedent)
        && !token.range().is_empty()
}
