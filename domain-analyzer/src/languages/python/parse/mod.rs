//! Parses with Ruff's parser, which is several times quicker than tree-sitter's, and gives the
//! tree the kinds and fields of tree-sitter's grammar, so that all languages read alike.

mod builder;
mod expressions;
mod kinds;
mod patterns;
mod repair;
mod statements;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use ruff_python_ast::PySourceType;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer, parse_unchecked_source};

use crate::languages::tree::Tree;
use crate::languages::{MAX_FILE_DEPTH, Syntax};
use crate::model::Span;
use builder::Builder;

/// However it is nested, a text of this many bytes fits the parser's stack.
const HARMLESS_SIZE: usize = 300_000;

/// Each takes a parse. Past them, errors cost what the parser's own recovery makes them cost.
const MAX_REPAIRS: usize = 16;

pub fn parse(written: &str) -> Option<Tree> {
    if written.len() > HARMLESS_SIZE && is_too_deep(written) {
        return None;
    }
    let (mut text, mut blanked) = (Cow::Borrowed(written), Vec::new());
    let mut parsed = parse_unchecked_source(&text, PySourceType::Python);
    while let Some(error) = parsed.errors().iter().find(|it| !repair::is_an_omission(it))
        && blanked.len() < MAX_REPAIRS
    {
        let span = repair::statement_at(&text, parsed.tokens(), error.location.start().to_usize());
        repair::blank_out(text.to_mut(), span);
        blanked.push(span.start);
        parsed = parse_unchecked_source(&text, PySourceType::Python);
    }
    let mut builder = Builder::new(&text, parsed.tokens());
    builder.statements(parsed.suite());
    let mut tree = builder.finish();
    let root = Syntax::root(&tree, written);
    let mut broken = Vec::from_iter(blanked.iter().map(|at| repair::owner(root, *at).at));
    for error in parsed.errors() {
        let at = error.location.start().to_usize();
        broken.push(root.leaf_before(at).at);
        broken.extend((!repair::is_an_omission(error)).then(|| root.covering(Span::at(at)).at));
    }
    broken.into_iter().for_each(|at| tree.mark_error(at));
    let errors = parsed.errors().iter().map(|it| it.location.start().to_usize());
    tree.first_error = errors.chain(blanked).min();
    Some(tree)
}

/// Each bracket and each operator may open a level, which lasts until a comma or the line's end.
fn is_too_deep(text: &str) -> bool {
    use TokenKind::*;
    let (mut lexer, mut depth, mut outer) = (lexer::lex(text, Mode::Module), 0, Vec::new());
    let mut lambdas = 0;
    while depth + lambdas <= MAX_FILE_DEPTH {
        match lexer.next_token() {
            EndOfFile => return false,
            Lpar | Lsqb | Lbrace | Indent => {
                depth += 1;
                outer.push(depth);
            }
            Rpar | Rsqb | Rbrace | Dedent => depth = outer.pop().unwrap_or(depth),
            Comma => depth = outer.last().copied().unwrap_or(0),
            Newline => (depth, lambdas) = (outer.last().copied().unwrap_or(0), 0),
            Lambda => lambdas += 1,
            token => depth += usize::from(token.is_operator() || token.is_keyword()),
        }
    }
    true
}
