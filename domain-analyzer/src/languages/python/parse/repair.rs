//! Half-typed code. After an open bracket the parser takes the next function for more operands, so
//! a statement with an error is blanked out, and the rest is parsed as if it had never been there.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_parser::ParseError;
use ruff_text_size::Ranged;

use crate::languages::{Syntax, indentation, line_start};
use crate::model::Span;

/// What is said of a part that is only missing, which leads the parser nowhere wrong.
const OMISSIONS: &[&str] = &["an indented block", "`finally` after", "after decorator"];

pub fn is_an_omission(error: &ParseError) -> bool {
    let message = error.error.to_string();
    OMISSIONS.iter().any(|it| message.contains(it))
}

/// The first line of the statement with an error, and those that are indented further.
pub fn statement_at(text: &str, tokens: &[Token], error: usize) -> Span {
    let (mut brackets, mut start, mut has_ended) = (0_usize, error, true);
    for token in tokens.iter().take_while(|it| it.start().to_usize() <= error) {
        match token.kind() {
            TokenKind::Newline => has_ended = brackets == 0,
            TokenKind::Indent if token.start().to_usize() == error => start = error,
            TokenKind::Indent | TokenKind::Dedent => {}
            kind if kind.is_trivia() => {}
            kind => {
                if std::mem::take(&mut has_ended) {
                    start = token.start().to_usize();
                }
                brackets = match kind {
                    TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => brackets + 1,
                    TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                        brackets.saturating_sub(1)
                    }
                    _ => brackets,
                };
            }
        }
    }
    let start = line_start(text, start);
    let mut lines = text[start..].split_inclusive(['\n', '\r']);
    let first = lines.next().unwrap_or_default();
    let indent = indentation(first).len();
    let inner = lines.take_while(|it| it.trim().is_empty() || indentation(it).len() > indent);
    Span::new(start + indent, start + first.len() + inner.map(str::len).sum::<usize>())
}

pub fn blank_out(text: &mut String, span: Span) {
    let blank = |byte: u8| if matches!(byte, b'\n' | b'\r') { byte as char } else { ' ' };
    let blanks: String = span.of(text).bytes().map(blank).collect();
    text.replace_range(span.range(), &blanks);
}

/// The innermost node that a blanked statement belonged to.
pub fn owner(root: Syntax, statement: usize) -> Syntax {
    let column = |at: usize| at - line_start(root.text(), at);
    let is_owner = |it: &Syntax| {
        it.kind().ends_with("_definition") && column(it.span().start) < column(statement)
    };
    root.leaf_before(statement).outward().find(is_owner).unwrap_or(root)
}
