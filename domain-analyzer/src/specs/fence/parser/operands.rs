//! Literals, names, calls and everything in brackets.

use super::Parser;
use crate::model::Span;
use crate::specs::TokenKind;
use crate::specs::fence::ast::{Node, NodeKind, Word};
use crate::specs::fence::lexer::{self, Kind};
use crate::specs::fence::literals;

impl Parser<'_> {
    pub(super) fn starts_operand(&self, at: usize) -> bool {
        !self.is_boundary(at)
            && match self.token(at).kind {
                Kind::Symbol("]") => self.is_reversed_range(at),
                Kind::Symbol(symbol) => matches!(symbol, "(" | "[" | "{" | "-" | "+" | "!" | "*"),
                _ => !matches!(self.spelling(at), "and" | "or" | "then" | "else" | "raises"),
            }
    }

    pub(super) fn starts_reversed_range(&self) -> bool {
        self.is_reversed_range(self.at)
    }

    /// Whether a `]` opens a range, as in `]0..5[`.
    fn is_reversed_range(&self, at: usize) -> bool {
        self.spelling(at) == "]"
            && (self.touches_previous(at + 1) || self.token(at + 1).kind == Kind::Literal)
            && (matches!(self.token(at + 1).kind, Kind::Literal | Kind::Word | Kind::Text)
                || self.spelling(at + 1) == "-")
            && !self.token(at + 1).starts_line
    }

    pub(super) fn operand(&mut self) -> Option<Node> {
        let (start, nesting) = (self.here(), self.nesting);
        let mut node = self.atom()?;
        loop {
            let kind = match self.peek_in_line() {
                "." => {
                    self.bump();
                    let name = self.word("the name of a field")?;
                    match self.peek_in_line() {
                        "(" => self.call(name, vec![node])?,
                        _ => NodeKind::Field(node.into(), name),
                    }
                }
                "[" if self.starts_index() => {
                    self.bump();
                    let index = self.expression()?;
                    self.expect("]", "to close the index")?;
                    NodeKind::Index(node.into(), index.into())
                }
                _ => break,
            };
            self.deepen()?;
            node = self.node(kind, start)?;
        }
        self.nesting = nesting;
        Some(node)
    }

    /// Tells `items[0]` from the end of `[0..n[`.
    fn starts_index(&self) -> bool {
        let next = self.at + 1;
        self.touches_previous(self.at)
            && self.starts_operand(next)
            && !self.token(next).starts_line
            && self.spelling(next) != "{"
    }

    fn atom(&mut self) -> Option<Node> {
        let start = self.here();
        let kind = match self.kind() {
            Kind::Literal => {
                self.bump();
                while !self.line_ended() && literals::is_unit(self.peek()) {
                    self.mark(TokenKind::Number);
                    if self.kind() == Kind::Literal && literals::is_unit(self.spelling(self.at + 1))
                    {
                        self.bump();
                    }
                }
                NodeKind::Literal
            }
            Kind::Text => NodeKind::Text(lexer::unquote(self.bump().of(self.text))),
            Kind::Symbol("(" | "[" | "]") => self.bracketed()?,
            Kind::Symbol("{") => {
                self.bump();
                let items = self.separated(Self::expression)?;
                self.expect("}", "to close the set")?;
                NodeKind::List(items)
            }
            Kind::Word if self.peek() == "if" && self.starts_operand(self.at + 1) => {
                self.choice()?
            }
            Kind::Word | Kind::Quoted => {
                let name = self.word("a name")?;
                match self.peek_in_line() {
                    "(" => self.call(name, Vec::new())?,
                    _ => NodeKind::Name(name),
                }
            }
            _ => return self.expected("a value"),
        };
        self.node(kind, start)
    }

    fn choice(&mut self) -> Option<NodeKind> {
        let mut part = |keyword: &str| match self.eat_operator(&[keyword]) {
            true => self.expression(),
            false => self.expected(&format!("`{keyword}`")),
        };
        Some(NodeKind::If(Box::new([part("if")?, part("then")?, part("else")?])))
    }

    fn call(&mut self, name: Word, mut args: Vec<Node>) -> Option<NodeKind> {
        self.marks.push((name.span, TokenKind::Function));
        self.bump();
        let kind = if args.is_empty() && matches!(&*name.name, "all" | "any" | "none") {
            self.quantifier(name)?
        } else {
            args.extend(self.separated(Self::expression)?);
            NodeKind::Call(name, args)
        };
        self.expect(")", "to close the call")?;
        Some(kind)
    }

    fn quantifier(&mut self, name: Word) -> Option<NodeKind> {
        self.brackets += 1;
        if self.spelling(self.at + 1) != "in" {
            let message = format!("Write this as `{}(x in items: x > 0)`", name.name);
            return self.problems.report(name.span, message);
        }
        let item = self.variable("a name for the item")?;
        self.operator();
        let list = self.expression()?.into();
        if !self.eat(",") {
            self.expect(":", "and a test of the item")?;
        }
        let test = self.expression()?.into();
        self.brackets -= 1;
        Some(NodeKind::Quantifier { name, item, list, test })
    }

    /// A range, a list, or a group in parentheses.
    fn bracketed(&mut self) -> Option<NodeKind> {
        let is_argument = self.touches_previous(self.at) && self.spelling(self.at - 1) == "not";
        let (open, start) = (self.peek(), self.bump());
        let mut items = self.separated(Self::expression)?;
        let close = self.peek();
        if let [Node { kind: NodeKind::Range(range), .. }] = &mut items[..]
            && range.closed.is_none()
            && !(is_argument && (open, close) == ("(", ")"))
        {
            if !matches!(close, "]" | ")" | "[") {
                return self.expected("`]` or `)` to close the range");
            }
            self.bump();
            range.closed = Some((open == "[", close == "]"));
            return items.pop().map(|range| range.kind);
        }
        let kind = match (open, close) {
            ("(", ")") if items.is_empty() => return self.expected("a value"),
            ("(", ")") => NodeKind::Group(items),
            ("[", "]") => NodeKind::List(items),
            (_, "]" | ")" | "[") if items.len() == 2 => return self.comma_range(start, &items),
            ("(", _) => return self.expected("`)`"),
            ("[", _) => return self.expected("`]`"),
            _ => return self.problems.report(start, "Expected a value, but found `]`"),
        };
        self.bump();
        Some(kind)
    }

    /// `[0, 5)`, which is refused since `[0, 5]` is a list.
    fn comma_range<T>(&mut self, open: Span, ends: &[Node]) -> Option<T> {
        let close = self.bump();
        let ends: Vec<&str> = ends.iter().map(|end| end.span.of(self.text)).collect();
        let better = format!("{}{}{}", open.of(self.text), ends.join(".."), close.of(self.text));
        self.problems.replace(open.to(close), "A range has two dots between its ends", &better)
    }
}
