//! Expressions and unary tests, from the loosest operator to the tightest.

use super::Parser;
use crate::model::{Cmp, Span};
use crate::specs::TokenKind;
use crate::specs::fence::ast::{Node, NodeKind, Range};
use crate::specs::fence::lexer::Kind;

/// Functions that may stand between their operands, or before the second in a unary test.
const INFIX_FUNCTIONS: &[&str] = &["contains", "starts_with", "ends_with"];

impl Parser<'_> {
    pub(super) fn node(&self, kind: NodeKind, start: Span) -> Option<Node> {
        Some(Node::new(kind, self.since(start)))
    }

    /// Alternatives between commas, as in a cell.
    pub(super) fn tests(&mut self) -> Option<Node> {
        let start = self.here();
        let mut tests = vec![self.expression()?];
        while self.peek() == "," && !self.is_trailing_comma() {
            self.refuse_digit_group()?;
            self.bump();
            tests.push(self.expression()?);
        }
        if tests.len() == 1 { tests.pop() } else { self.node(NodeKind::Group(tests), start) }
    }

    fn is_trailing_comma(&self) -> bool {
        self.within == super::Within::Class
            && (self.is_boundary(self.at + 1) || self.spelling(self.at + 1) == "}")
    }

    /// `< 1,000` would otherwise pass for "below 1, or 0".
    fn refuse_digit_group(&mut self) -> Option<()> {
        let (before, after) = (self.token(self.at - 1), self.token(self.at + 1));
        let digits = after.span.of(self.text).split('.').next().unwrap_or_default();
        let is_bound = self.at > 1 && comparison(self.spelling(self.at - 2)).is_some();
        let is_group = (before.kind, after.kind) == (Kind::Literal, Kind::Literal)
            && self.touches_previous(self.at + 1)
            && digits.len() == 3
            && (is_bound || digits.starts_with('0'));
        if is_group {
            let span = before.span.to(after.span);
            let message = "A comma parts alternatives. Group digits with `_`";
            return self.problems.replace(span, message, &span.of(self.text).replace(',', "_"));
        }
        Some(())
    }

    pub(super) fn expression(&mut self) -> Option<Node> {
        self.nested(|parser| {
            let start = parser.here();
            let premise = parser.junction(&["or", "||", "OR"], NodeKind::Or, Self::conjunction)?;
            if !parser.eat_operator(&["=>", "implies"]) {
                return Some(premise);
            }
            let conclusion = parser.expression()?;
            parser.node(NodeKind::Implies(premise.into(), conclusion.into()), start)
        })
    }

    fn conjunction(&mut self) -> Option<Node> {
        self.junction(&["and", "&&", "AND"], NodeKind::And, Self::negation)
    }

    fn junction(
        &mut self,
        operators: &[&str],
        join: fn(Vec<Node>) -> NodeKind,
        operand: fn(&mut Self) -> Option<Node>,
    ) -> Option<Node> {
        let start = self.here();
        let mut operands = vec![operand(self)?];
        while self.eat_operator(operators) {
            operands.push(operand(self)?);
        }
        if operands.len() == 1 { operands.pop() } else { self.node(join(operands), start) }
    }

    fn negation(&mut self) -> Option<Node> {
        let start = match self.peek() {
            "!" => self.bump(),
            "not" | "NOT" if self.starts_test(self.at + 1) => self.operator(),
            _ => return self.comparison(),
        };
        let operand = self.nested(Self::negation)?;
        self.node(NodeKind::Not(operand.into()), start)
    }

    fn starts_test(&self, at: usize) -> bool {
        self.starts_operand(at)
            || (comparison(self.spelling(at)).is_some() && !self.is_boundary(at))
    }

    fn comparison(&mut self) -> Option<Node> {
        let start = self.here();
        let left = self.unary_test()?;
        let mut rest = Vec::new();
        while let Some(cmp) = comparison(self.peek_in_line()) {
            self.operator();
            rest.push((cmp, self.sum()?));
        }
        if !rest.is_empty() {
            return self.node(NodeKind::Compare(left.into(), rest), start);
        }
        let takes_test = |word| matches!(word, "in" | "matches" | "between");
        let is = self.peek_in_line() == "is" && self.eat_operator(&["is"]);
        let negated =
            self.peek_in_line() == "not" && (is || takes_test(self.spelling(self.at + 1)));
        if negated {
            self.operator();
        }
        let kind = match self.peek_in_line() {
            word if INFIX_FUNCTIONS.contains(&word) => self.infix_call(vec![left])?,
            "in" => {
                self.operator();
                NodeKind::In(left.into(), self.unary_test()?.into())
            }
            word if is || takes_test(word) => {
                NodeKind::Satisfies(left.into(), self.unary_test()?.into())
            }
            _ => return Some(left),
        };
        let test = self.node(kind, start)?;
        if negated { self.node(NodeKind::Not(test.into()), start) } else { Some(test) }
    }

    fn infix_call(&mut self, mut args: Vec<Node>) -> Option<NodeKind> {
        let name = self.word("a function")?;
        self.marks.push((name.span, TokenKind::Function));
        args.push(self.sum()?);
        Some(NodeKind::Call(name, args))
    }

    /// A test that leaves out its subject, such as `< 10`, or else a value.
    pub(super) fn unary_test(&mut self) -> Option<Node> {
        let start = self.here();
        if let Some(cmp) = comparison(self.peek()) {
            self.operator();
            let bound = self.sum()?;
            return self.node(NodeKind::Bound(cmp, bound.into()), start);
        }
        let kind = match self.peek() {
            _ if !self.starts_operand(self.at + 1) => return self.range(),
            "in" => {
                self.operator();
                NodeKind::Group(vec![self.range()?])
            }
            "matches" if !self.is_call_with_subject() => {
                self.operator();
                NodeKind::Matches(self.sum()?.into())
            }
            "between"
                if self.spelling(self.at + 1) != "-" || !self.touches_previous(self.at + 1) =>
            {
                self.operator();
                let low = Some(self.sum()?);
                if !self.eat_operator(&["and"]) {
                    return self.expected("`and`");
                }
                NodeKind::Range(Box::new(Range { low, high: Some(self.sum()?), closed: None }))
            }
            word if INFIX_FUNCTIONS.contains(&word) && self.spelling(self.at + 1) != "(" => {
                self.infix_call(Vec::new())?
            }
            _ => return self.range(),
        };
        self.node(kind, start)
    }

    /// Tells `matches(code, "a+")` from `matches("a+")`.
    fn is_call_with_subject(&self) -> bool {
        self.spelling(self.at + 1) == "(" && self.spelling(self.at + 3) != ")"
    }

    fn range(&mut self) -> Option<Node> {
        let start = self.here();
        let low = if self.peek() == ".." { None } else { Some(self.sum()?) };
        if self.peek_in_line() != ".." && low.is_some() {
            return low;
        }
        self.bump();
        let has_high = self.starts_operand(self.at) && !self.line_ended() && self.peek() != "[";
        let high = match has_high && self.peek() != "{" || low.is_none() {
            true => Some(self.sum()?),
            false => None,
        };
        self.node(NodeKind::Range(Box::new(Range { low, high, closed: None })), start)
    }

    fn sum(&mut self) -> Option<Node> {
        // `65+`
        if self.kind() == Kind::Literal
            && self.spelling(self.at + 1) == "+"
            && self.touches_previous(self.at + 1)
            && !self.starts_operand(self.at + 2)
        {
            let least = Node::new(NodeKind::Literal, self.bump());
            let span = least.span.to(self.bump());
            return Some(Node::new(NodeKind::Bound(Cmp::Ge, least.into()), span));
        }
        self.arithmetic(&["+", "-"], Self::product)
    }

    fn product(&mut self) -> Option<Node> {
        self.arithmetic(&["*", "/", "//", "%", "mod"], Self::signed)
    }

    fn arithmetic(
        &mut self,
        operators: &[&'static str],
        operand: fn(&mut Self) -> Option<Node>,
    ) -> Option<Node> {
        let first = operand(self)?;
        let (start, mut rest) = (first.span, Vec::new());
        while let Some(&symbol) = operators.iter().find(|it| **it == self.peek())
            && (symbol != "-" || !self.line_ended())
        {
            // A hyphen may be part of a name, so formatting leaves the spaces around it alone.
            _ = if symbol == "-" { self.bump() } else { self.operator() };
            rest.push((if symbol == "mod" { "%" } else { symbol }, operand(self)?));
        }
        if rest.is_empty() {
            Some(first)
        } else {
            self.node(NodeKind::Arithmetic(first.into(), rest), start)
        }
    }

    fn signed(&mut self) -> Option<Node> {
        let start = self.here();
        match self.peek() {
            "-" | "*"
                if !self.starts_operand(self.at + 1) || self.token(self.at + 1).starts_line =>
            {
                Some(Node::new(NodeKind::Anything, self.bump()))
            }
            "-" => {
                self.bump();
                let operand = self.nested(Self::signed)?;
                self.node(NodeKind::Negative(operand.into()), start)
            }
            "+" => {
                self.bump();
                self.nested(Self::signed)
            }
            _ => {
                let base = self.operand()?;
                if !self.eat_operator(&["**"]) {
                    return Some(base);
                }
                let power = self.nested(Self::signed)?;
                self.node(NodeKind::Arithmetic(base.into(), vec![("**", power)]), start)
            }
        }
    }
}

fn comparison(symbol: &str) -> Option<Cmp> {
    Cmp::from_symbol(if symbol == "=" { "==" } else { symbol })
}
