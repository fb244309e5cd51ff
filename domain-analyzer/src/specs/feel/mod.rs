//! FEEL, the language of DMN, as far as tables need it. What is beyond that reads as `None`.

mod expressions;
mod functions;
mod unary_tests;
pub mod write;

pub use self::functions::temporal;
use crate::model::{Cmp, Expr, Input, Type, Value};

const MAX_NESTING: usize = 64;
/// Parts of an expression, once its names are spelled out.
pub const MAX_SIZE: usize = 20_000;

/// An argument, perhaps with the name of its parameter.
pub type Argument = (Option<String>, Expr);

/// What names mean.
pub trait Scope {
    fn inputs(&self) -> &[Input];

    /// The length of the longest known name that a text starts with, or 0. A name may hold blanks
    /// and signs.
    fn name_at(&self, text: &str) -> usize;

    /// For a name, with the fields that follow it.
    fn value(&mut self, path: &str) -> Option<Expr>;

    fn call(&mut self, _function: &str, _arguments: &[Argument]) -> Option<Expr> {
        None
    }
}

/// The scope in which names are those of some inputs.
impl Scope for &[Input] {
    fn inputs(&self) -> &[Input] {
        self
    }

    fn name_at(&self, text: &str) -> usize {
        longest_name(text, self.iter().map(|it| &*it.name))
    }

    fn value(&mut self, path: &str) -> Option<Expr> {
        self.iter().position(|it| *it.name == *path).map(|at| Expr::input(at, path))
    }
}

pub fn expression(text: &str, scope: &mut dyn Scope) -> Option<Expr> {
    let number = text.parse().ok().filter(|_| !text.starts_with('+')).map(Expr::int);
    number.or_else(|| Parser::new(text, scope, None).whole(Parser::expression))
}

pub fn constant(text: &str) -> Option<Value> {
    expression(text, &mut &[][..])?.value().cloned()
}

/// What a cell says of a term.
pub fn test(text: &str, term: &Expr, scope: &mut dyn Scope) -> Option<Expr> {
    Parser::new(text, scope, Some(term.clone())).whole(|it| it.cell(term))
}

/// `"a", "b"`
pub fn constants(text: &str) -> Option<Vec<Value>> {
    constant(&format!("[{text}]"))?.items(MAX_SIZE)
}

pub fn longest_name<'a>(text: &str, names: impl Iterator<Item = &'a str>) -> usize {
    let starts =
        |name: &&str| text.strip_prefix(name).is_some_and(|it| !it.starts_with(is_name_part));
    names.filter(starts).map(str::len).max().unwrap_or(0)
}

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// A comparison that is false, and no fault, where an order is asked of null.
pub fn compare(left: &Expr, cmp: Cmp, right: &Expr, inputs: &[Input]) -> Expr {
    let may_be_null = |it: &&Expr| cmp.is_ordering() && matches!(it.ty(inputs), Type::Optional(..));
    let guards = [left, right].into_iter().filter(may_be_null);
    Expr::all(
        guards.map(|it| it.compare_to(Cmp::Ne, Value::Null)).chain([left.compare(cmp, right)]),
    )
}

struct Parser<'a> {
    rest: &'a str,
    scope: &'a mut dyn Scope,
    /// What `?` stands for.
    tested: Option<Expr>,
    nesting: usize,
    /// Operands that may still be read, since some text is read twice.
    steps: usize,
    /// In a branch that is not taken, where a function that calls itself must not be followed.
    is_idle: bool,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, scope: &'a mut dyn Scope, tested: Option<Expr>) -> Self {
        let mut parser = Self {
            rest: text,
            scope,
            tested,
            nesting: 0,
            steps: 4 * text.len() + 4,
            is_idle: false,
        };
        parser.advance(0);
        parser
    }

    fn whole(mut self, parse: impl FnOnce(&mut Self) -> Option<Expr>) -> Option<Expr> {
        parse(&mut self).filter(|_| self.rest.is_empty())
    }

    /// Takes some bytes, and the blanks and comments after them.
    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, mut rest) = self.rest.split_at(length);
        loop {
            rest = rest.trim_start();
            let end = match rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => break,
            };
            rest = rest[2..].split_once(end).map_or("", |it| it.1);
        }
        self.rest = rest;
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        let is_word = token.as_bytes()[0].is_ascii_alphabetic();
        let after = self.rest.strip_prefix(token);
        let is_next = after.is_some_and(|it| !is_word || !it.starts_with(is_name_part));
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    fn comparator(&mut self) -> Option<Cmp> {
        use Cmp::*;
        let symbols = [("<=", Le), (">=", Ge), ("!=", Ne), ("<", Lt), (">", Gt), ("=", Eq)];
        symbols.into_iter().find(|it| self.eat(it.0)).map(|it| it.1)
    }

    /// Items between commas, up to a closing bracket.
    fn listed<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Option<T>,
    ) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Some(items)
    }
}
