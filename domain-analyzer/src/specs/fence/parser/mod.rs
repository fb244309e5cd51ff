//! Tokens to a syntax tree. A fault costs the statement, class or cell that holds it, and no more.

mod cause_effect;
mod classes;
mod expressions;
mod machines;
mod operands;
mod statements;
mod tables;
mod types;

pub use tables::unfold;
pub use types::TYPES;

use super::ast::{STATEMENTS, Spec, Word};
use super::lexer::{self, Kind, Rules, Token};
use super::problems::{Problems, excerpt};
use crate::model::{Finding, Span};
use crate::specs::TokenKind;

pub const MAX_NESTING: usize = 64;

pub struct Parsed {
    /// With the comments.
    pub tokens: Vec<Token>,
    pub specs: Vec<Spec>,
    /// The keywords, types, functions and spaced operators, which only the grammar tells apart.
    pub marks: Vec<(Span, TokenKind)>,
    /// The offset of each spec, statement and class.
    pub starts: Vec<usize>,
    pub findings: Vec<Finding>,
}

pub fn parse(text: &str, rules: Rules) -> Parsed {
    let tokens = lexer::tokens(text, 0, rules);
    let is_code = |it: &Token| it.kind != Kind::Comment;
    let stripped: Option<Vec<Token>> =
        (!tokens.iter().all(is_code)).then(|| tokens.iter().copied().filter(is_code).collect());
    let code = stripped.as_ref().unwrap_or(&tokens);
    let mut parser = Parser::new(text, code);
    let specs = parser.file();
    let Parser { marks, starts, problems, .. } = parser;
    Parsed { tokens, specs, marks, starts, findings: problems.0 }
}

struct Parser<'a> {
    text: &'a str,
    tokens: &'a [Token],
    at: usize,
    /// The first token of the statement, class or cell that is being read.
    start: usize,
    /// The end of the cell, or of the file.
    limit: usize,
    within: Within,
    brackets: usize,
    nesting: usize,
    marks: Vec<(Span, TokenKind)>,
    starts: Vec<usize>,
    problems: Problems,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Statement,
    Class,
    Cell,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        Self {
            text,
            tokens,
            at: 0,
            start: 0,
            limit: tokens.len(),
            within: Within::Statement,
            brackets: 0,
            nesting: 0,
            marks: Vec::new(),
            starts: Vec::new(),
            problems: Problems::default(),
        }
    }

    fn begin(&mut self, within: Within) {
        (self.start, self.within, self.brackets, self.nesting) = (self.at, within, 0, 0);
        if within != Within::Cell {
            self.starts.push(self.here().start);
        }
    }

    fn token(&self, at: usize) -> Token {
        let end = Token { kind: Kind::End, span: Span::at(self.text.len()), starts_line: true };
        self.tokens[..self.limit].get(at).copied().unwrap_or(end)
    }

    /// The token's text if it is a word or a symbol, for matching on.
    fn spelling(&self, at: usize) -> &'a str {
        match self.token(at) {
            Token { kind: Kind::Word, span, .. } => span.of(self.text),
            Token { kind: Kind::Symbol(symbol), .. } => symbol,
            _ => "",
        }
    }

    fn touches_previous(&self, at: usize) -> bool {
        let token = self.token(at);
        at > 0 && !token.starts_line && self.token(at - 1).span.end == token.span.start
    }

    /// Whether a new statement, class or row begins at a token, whatever came before it.
    fn is_boundary(&self, at: usize) -> bool {
        let starts_line = self.token(at).starts_line;
        self.token(at).kind == Kind::End
            || (starts_line && (self.spelling(at) == "|" || self.starts_statement(at)))
            || (self.within == Within::Class
                && (starts_line || self.brackets == 0)
                && self.class_colon(at).is_some())
    }

    fn starts_statement(&self, at: usize) -> bool {
        let (word, next) = (self.spelling(at), self.token(at + 1));
        let is_keyword = STATEMENTS.contains(&word) || self.starts_spec(at);
        let used_as_name = match next.kind {
            Kind::Symbol("{" | "(" | "!" | "-") => false,
            Kind::Symbol(")") => true,
            Kind::Symbol(_) => !next.starts_line,
            _ => matches!(self.spelling(at + 1), "and" | "or" | "in" | "matches"),
        };
        let is_infix = matches!(self.spelling(at + 1), "masks" | "requires")
            && !next.starts_line
            && self.word_at(at + 2).is_some();
        (is_keyword || is_infix || statements::PLANNED.contains(&word)) && !used_as_name
    }

    fn starts_spec(&self, at: usize) -> bool {
        matches!(self.spelling(at), "spec" | "machine")
            && !matches!(self.token(at + 1).kind, Kind::Symbol(symbol) if symbol != "{")
            || self.starts_flow(at)
    }

    /// The next token, which is `End` where something new begins.
    fn kind(&self) -> Kind {
        if self.at > self.start && self.is_boundary(self.at) {
            Kind::End
        } else {
            self.token(self.at).kind
        }
    }

    fn peek(&self) -> &'a str {
        if self.kind() == Kind::End { "" } else { self.spelling(self.at) }
    }

    /// As [`Self::peek`], but blind to a new line outside brackets.
    fn peek_in_line(&self) -> &'a str {
        if self.line_ended() { "" } else { self.peek() }
    }

    fn line_ended(&self) -> bool {
        self.brackets == 0 && self.token(self.at).starts_line
    }

    fn here(&self) -> Span {
        self.token(self.at).span
    }

    fn previous(&self) -> Span {
        self.token(self.at.saturating_sub(1)).span
    }

    /// From the start of a span to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        Span::new(start.start, self.previous().end.max(start.start))
    }

    fn bump(&mut self) -> Span {
        let span = self.here();
        self.at = (self.at + 1).min(self.limit);
        span
    }

    fn mark(&mut self, kind: TokenKind) -> Span {
        self.marks.push((self.here(), kind));
        self.bump()
    }

    /// Takes a keyword, or an operator that is written with a space on each side.
    fn operator(&mut self) -> Span {
        let is_word = self.token(self.at).kind == Kind::Word;
        self.mark(if is_word { TokenKind::Keyword } else { TokenKind::Operator })
    }

    fn eat(&mut self, symbol: &str) -> bool {
        (self.peek() == symbol).then(|| self.bump()).is_some()
    }

    fn eat_operator(&mut self, spellings: &[&str]) -> bool {
        spellings.contains(&self.peek()).then(|| self.operator()).is_some()
    }

    fn expect(&mut self, symbol: &str, purpose: &str) -> Option<()> {
        if self.eat(symbol) { Some(()) } else { self.expected(&format!("`{symbol}` {purpose}")) }
    }

    fn expected<T>(&mut self, what: &str) -> Option<T> {
        let (span, found) = (self.here(), excerpt(self.here().of(self.text)));
        match self.kind() {
            kind if kind == Kind::End
                || (self.at > self.start && self.token(self.at).starts_line) =>
            {
                let after = excerpt(self.previous().of(self.text));
                self.problems.report(self.previous(), format!("Expected {what} after {after}"))
            }
            Kind::Unclosed => self.problems.report(span, "The closing quote is missing"),
            _ => self.problems.report(span, format!("Expected {what}, but found {found}")),
        }
    }

    fn word_at(&self, at: usize) -> Option<Word> {
        let Token { kind, span, .. } = self.token(at);
        let (name, quoted) = match kind {
            Kind::Word => (span.of(self.text).into(), false),
            Kind::Quoted => (lexer::unquote(span.of(self.text)).into(), true),
            _ => return None,
        };
        Some(Word { name, span, quoted })
    }

    fn word(&mut self, what: &str) -> Option<Word> {
        match self.word_at(self.at).filter(|word| self.kind() != Kind::End && !word.name.is_empty())
        {
            Some(word) => Some((self.bump(), word).1),
            None => self.expected(what),
        }
    }

    /// The end of a label: the name of a spec, class or member, which may be `2xl` or `a-b`.
    fn label_end(&self, at: usize) -> Option<usize> {
        let is_part = |at| matches!(self.token(at).kind, Kind::Word | Kind::Literal);
        let mut end = at + 1;
        while is_part(at)
            && end - at < 16
            && self.spelling(end) == "-"
            && is_part(end + 1)
            && self.touches_previous(end)
            && self.touches_previous(end + 1)
        {
            end += 2;
        }
        (is_part(at) || matches!(self.token(at).kind, Kind::Quoted | Kind::Text)).then_some(end)
    }

    fn label(&mut self, what: &str) -> Option<Word> {
        let Some(end) = self.label_end(self.at) else { return self.expected(what) };
        let quoted = matches!(self.token(self.at).kind, Kind::Quoted | Kind::Text);
        let span = self.here().to(self.token(end - 1).span);
        let written = span.of(self.text);
        self.at = end;
        let name = if quoted { lexer::unquote(written).into() } else { written.into() };
        Some(Word { name, span, quoted })
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = self.nesting;
        self.deepen()?;
        let parsed = parse(self);
        self.nesting = outer;
        parsed
    }

    fn deepen(&mut self) -> Option<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            let message =
                format!("This is nested more than {MAX_NESTING} deep. Split it with `let`");
            return self.problems.report(self.here(), message);
        }
        Some(())
    }

    /// Items between commas, up to but without a closing bracket.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        self.brackets += 1;
        let mut items = Vec::new();
        while !matches!(self.peek(), ")" | "]" | "}") || self.starts_reversed_range() {
            items.push(item(self)?);
            if !self.eat(",") {
                break;
            }
        }
        self.brackets -= 1;
        Some(items)
    }

    /// Checks that the statement, class or cell has no more to it.
    fn finish(&mut self) -> Option<()> {
        let ended = self.kind() == Kind::End
            || self.token(self.at).starts_line
            || (self.within != Within::Cell && matches!(self.peek(), "}" | ";"))
            || (self.within == Within::Statement && STATEMENTS.contains(&self.peek()));
        let end =
            if self.within == Within::Cell { "the end of the cell" } else { "the end of the line" };
        if ended { Some(()) } else { self.expected(end) }
    }

    /// Skips the rest of a broken statement or class, with any block that it opens.
    fn recover(&mut self) {
        let (failed, mut open) = (self.at, 0);
        (self.at, self.brackets) = (self.start, 0);
        loop {
            let passed = self.at > self.start && self.at >= failed;
            let in_block = open > 0 && self.spelling(self.at) == "|";
            let fresh = self.token(self.at).starts_line || self.spelling(self.at.max(1) - 1) == ",";
            match self.spelling(self.at) {
                _ if self.at == self.limit => return,
                _ if passed && fresh && !in_block && self.is_boundary(self.at) => return,
                "}" if open == 0 && passed => return,
                "}" => open -= 1,
                "{" => open += 1,
                _ => {}
            }
            self.at += 1;
        }
    }

    /// Takes a block's closing brace, or reports at `head` that there is none.
    fn close(&mut self, head: Span, block: &str) -> Option<Span> {
        if self.spelling(self.at) == "}" {
            return Some(self.bump());
        }
        self.problems.report(head, format!("This {block} has no closing `}}`"))
    }
}
