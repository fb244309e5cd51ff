//! The `match` statement.

use super::assignments::{fits, sequence_part};
use super::statements::{keyword, rests_on_a_switch};
use super::{Lowering, compare, index, truth, unknown};
use crate::languages::Syntax;
use crate::languages::python::names::captures;
use crate::languages::python::outline::{first_child, is_splat};
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn match_statement(&mut self, statement: Syntax) -> Vec<Stmt> {
        let (span, mut statements) = (statement.span(), Vec::new());
        let mut subjects = self.expressions(&statement.fields("subject"));
        let subject = match subjects.len() {
            1 if statement.child(",").is_none() => subjects.remove(0),
            _ => Node::apply(span, Op::MakeList(Shape::Tuple), subjects),
        };
        let subject = self.subject(subject, &mut statements);
        let (mut arms, mut otherwise) = (Vec::new(), None);
        for case in statement.field("body").map(|it| it.fields("alternative")).unwrap_or_default() {
            let patterns = Vec::from_iter(case.child("case_pattern"));
            let guard = case.field("guard").and_then(first_child);
            let head =
                patterns.iter().chain(&guard).map(|it| it.span()).reduce(Span::to).unwrap_or(span);
            let mut body = Vec::new();
            let mut tests = vec![self.pattern(&patterns, &subject, &mut body)];
            tests.retain(|test| !always_holds(test));
            if let Some(guard) = guard {
                tests.push(Node::block(
                    guard.span(),
                    std::mem::take(&mut body),
                    self.condition(guard),
                ));
            }
            body.extend(self.block(case.field("consequence")));
            if tests.is_empty() {
                otherwise = Some((keyword(case).to(head), body));
                break;
            }
            let test = Node::all(head, tests);
            arms.push(Arm { implicit: rests_on_a_switch(&test), test, body });
        }
        statements.push(Stmt::new(span, StmtKind::If { arms, otherwise }));
        statements
    }

    /// Keeps the parts of a tuple apart, so that each pattern tests the input behind it.
    fn subject(&mut self, subject: Node, setup: &mut Vec<Stmt>) -> Node {
        match subject.kind {
            NodeKind::Apply(op @ Op::MakeList(Shape::Tuple), parts) => {
                let parts = parts.into_iter().map(|part| self.kept(part, setup)).collect();
                Node::apply(subject.span, op, parts)
            }
            _ => self.kept(subject, setup),
        }
    }

    /// The test for a pattern, given as its tokens. What it captures is assigned by `bindings`.
    fn pattern(&mut self, tokens: &[Syntax], subject: &Node, bindings: &mut Vec<Stmt>) -> Node {
        let (Some(first), Some(pattern)) = (tokens.first(), tokens.last()) else {
            return truth(subject.span, true);
        };
        let (span, parts) = (first.span().to(pattern.span()), pattern.children());
        let subject = Node { span, ..subject.clone() };
        match (pattern.kind(), &parts[..]) {
            ("_", _) => truth(span, true),
            ("case_pattern", _) => self.pattern(&pattern.tokens(), &subject, bindings),
            ("dotted_name", [name]) => {
                bindings.extend(self.assign(span, *name, subject));
                truth(span, true)
            }
            ("as_pattern", [inner, name]) => {
                let test = self.pattern(&[*inner], &subject, bindings);
                bindings.extend(self.assign(span, *name, subject));
                test
            }
            ("union_pattern", _) => {
                let tokens = pattern.tokens();
                let choices = tokens.split(|token| token.kind() == "|");
                let tests = choices.map(|it| self.pattern(it, &subject, &mut Vec::new())).collect();
                self.capture_unknowns(*pattern, bindings);
                Node::any(span, tests)
            }
            ("none" | "true" | "false", _) => {
                let value = self.expression(*pattern);
                self.identity(span, subject, Cmp::Eq, value)
            }
            ("integer" | "float" | "string" | "concatenated_string" | "dotted_name", _) => {
                let mut value = self.expression(*pattern);
                if first.kind() == "-" {
                    value = Node::apply(span, Op::Neg, vec![value]);
                }
                compare(span, subject, Cmp::Eq, value)
            }
            ("list_pattern", _) => self.sequence_pattern(span, &parts, &subject, bindings),
            ("class_pattern", [class, fields @ ..]) => {
                self.class_pattern(*pattern, *class, fields, &subject, bindings)
            }
            ("dict_pattern", _)
                if pattern.child("splat_pattern").is_none() && pattern.child("-").is_none() =>
            {
                let mut tests = vec![Node::apply(span, Op::Is(Kind::Map), vec![subject.clone()])];
                for (key, value) in std::iter::zip(pattern.fields("key"), pattern.fields("value")) {
                    let key = self.expression(key);
                    tests.push(Node::apply(span, Op::Contains, vec![subject.clone(), key.clone()]));
                    tests.push(self.pattern(
                        &[value],
                        &index(span, subject.clone(), key),
                        bindings,
                    ));
                }
                all(span, tests)
            }
            _ => self.unknown_pattern(*pattern, bindings),
        }
    }

    fn sequence_pattern(
        &mut self,
        span: Span,
        items: &[Syntax],
        subject: &Node,
        bindings: &mut Vec<Stmt>,
    ) -> Node {
        let (count, star) = (items.len(), items.iter().position(|it| is_splat(*it)));
        let (mut tests, parts) = match &subject.kind {
            NodeKind::Apply(Op::MakeList(_), parts) if parts.len() == count && star.is_none() => {
                (Vec::new(), parts.clone())
            }
            _ => {
                let is =
                    |shape| Node::apply(span, Op::Is(Kind::List(shape)), vec![subject.clone()]);
                let is_sequence = match self.ty(subject) {
                    Type::List(Shape::List | Shape::Tuple, _) => truth(span, true),
                    _ => Node::any(span, vec![is(Shape::List), is(Shape::Tuple)]),
                };
                let parts =
                    (0..count).map(|at| sequence_part(span, subject.clone(), at, count, star));
                (vec![is_sequence, fits(span, subject.clone(), count, star)], parts.collect())
            }
        };
        for (item, part) in std::iter::zip(items, parts) {
            match (is_splat(*item), captures(*item).first()) {
                (true, Some(name)) => bindings.extend(self.assign(span, *name, part)),
                (true, None) => {}
                (false, _) => tests.push(self.pattern(&[*item], &part, bindings)),
            }
        }
        all(span, tests)
    }

    fn class_pattern(
        &mut self,
        pattern: Syntax,
        class: Syntax,
        fields: &[Syntax],
        subject: &Node,
        bindings: &mut Vec<Stmt>,
    ) -> Node {
        let span = pattern.span();
        let is_scalar = ["bool", "int", "float", "str"].contains(&&*self.external(class));
        let mut tests = vec![self.is_instance(span, subject, class)];
        for field in fields {
            let keyword = field.child("keyword_pattern").map(Syntax::tokens).unwrap_or_default();
            tests.push(match &keyword[..] {
                [name, _, value @ ..] => {
                    let part =
                        Node::apply(span, Op::Field(name.text().into()), vec![subject.clone()]);
                    self.pattern(value, &part, bindings)
                }
                _ if is_scalar => self.pattern(&[*field], subject, bindings),
                _ => self.unknown_pattern(*field, bindings),
            });
        }
        all(span, tests)
    }

    fn unknown_pattern(&mut self, pattern: Syntax, bindings: &mut Vec<Stmt>) -> Node {
        self.capture_unknowns(pattern, bindings);
        unknown(pattern.span(), Type::Bool, Vec::new())
    }

    fn capture_unknowns(&mut self, pattern: Syntax, bindings: &mut Vec<Stmt>) {
        for name in captures(pattern) {
            bindings.extend(self.assign(
                name.span(),
                name,
                unknown(name.span(), Type::Any, Vec::new()),
            ));
        }
    }
}

fn always_holds(test: &Node) -> bool {
    test.value() == Some(&Value::Bool(true))
}

fn all(span: Span, mut tests: Vec<Node>) -> Node {
    tests.retain(|test| !always_holds(test));
    Node { span, ..Node::all(span, tests) }
}
