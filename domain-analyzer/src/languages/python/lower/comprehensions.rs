//! Comprehensions, and the functions that go through one, as the loops that they stand for.

use super::conditions::truth_of;
use super::{Lowering, int, native, truth, unknown};
use crate::languages::python::natives;
use crate::languages::python::outline::{bare, first_child};
use crate::languages::{Breakable, Syntax};
use crate::model::*;

type Body<'b, L> = &'b mut dyn FnMut(&mut L, Syntax) -> Vec<Stmt>;

impl Lowering<'_> {
    /// The list, set or dictionary of a comprehension. A generator gives a list.
    pub(super) fn gathered(&mut self, comprehension: Syntax) -> Node {
        let (span, list) = (comprehension.span(), self.scopes.temporary(Type::list(Type::Any)));
        let start = Stmt::assign(span, list, Node::constant(span, Value::list(Vec::new())));
        let loops = self.comprehension(comprehension, &mut |lowering, item| {
            let value = match item.kind() {
                "pair" => Node::apply(
                    span,
                    Op::MakeList(Shape::Tuple),
                    lowering.expressions(&item.children()),
                ),
                _ => lowering.expression(item),
            };
            let end = Target { local: list, path: vec![Step::Push] };
            vec![Stmt::new(item.span(), StmtKind::Assign(end, value))]
        });
        let items = Node::block(span, [vec![start], loops].concat(), Node::local(span, list));
        match comprehension.kind() {
            "set_comprehension" => native(span, &natives::SET, vec![items]),
            "dictionary_comprehension" => native(span, &natives::DICT, vec![items]),
            _ => items,
        }
    }

    /// `sum(...)` of a generator.
    pub(super) fn total(&mut self, span: Span, generator: Syntax) -> Node {
        let sum = self.scopes.temporary(Type::Any);
        let loops = self.comprehension(generator, &mut |lowering, item| {
            let term = lowering.expression(item);
            vec![Stmt::assign(
                span,
                sum,
                lowering.arithmetic(span, "+", Node::local(span, sum), term),
            )]
        });
        Node::block(
            span,
            [vec![Stmt::assign(span, sum, int(span, 0))], loops].concat(),
            Node::local(span, sum),
        )
    }

    /// `any(...)` or `all(...)`, which stop at the first item that settles the answer.
    pub(super) fn quantifier(&mut self, span: Span, is_any: bool, items: Syntax) -> Node {
        let answer = self.scopes.temporary(Type::Bool);
        let label = self.scopes.enter_breakable(Breakable::Block, None);
        let settle = |holds: Node| {
            let found = vec![
                Stmt::assign(span, answer, truth(span, is_any)),
                Stmt::new(span, StmtKind::Break(label)),
            ];
            vec![Stmt::implicit_if(if is_any { holds } else { holds.negated() }, found)]
        };
        let loops = match bare(items).kind() {
            "generator_expression" => self
                .comprehension(bare(items), &mut |lowering, item| settle(lowering.condition(item))),
            _ => {
                let (items, item) = (self.iterated(items), self.scopes.temporary(Type::Any));
                let each = self.new_label();
                vec![Stmt::each(span, each, item, items, settle(truth_of(Node::local(span, item))))]
            }
        };
        self.scopes.leave_breakable();
        let search = Stmt::new(span, StmtKind::Labeled(label, loops));
        Node::block(
            span,
            vec![Stmt::assign(span, answer, truth(span, !is_any)), search],
            Node::local(span, answer),
        )
    }

    /// `next(generator, default)`
    pub(super) fn first_of(
        &mut self,
        span: Span,
        generator: Syntax,
        default: Option<Syntax>,
    ) -> Node {
        let (first, mut statements) = (self.scopes.temporary(Type::Any), Vec::new());
        let default = match default.map(|it| self.expression(it)) {
            Some(default) => self.scopes.keep(default, &mut statements),
            None => unknown(span, Type::Any, Vec::new()),
        };
        let label = self.scopes.enter_breakable(Breakable::Block, None);
        let mut search = self.comprehension(generator, &mut |lowering, item| {
            vec![
                Stmt::assign(span, first, lowering.expression(item)),
                Stmt::new(span, StmtKind::Break(label)),
            ]
        });
        self.scopes.leave_breakable();
        search.push(Stmt::assign(span, first, default));
        statements.push(Stmt::new(span, StmtKind::Labeled(label, search)));
        Node::block(span, statements, Node::local(span, first))
    }

    /// Runs `body` on the comprehension's first expression, inside its loops and filters.
    fn comprehension(&mut self, comprehension: Syntax, body: Body<Self>) -> Vec<Stmt> {
        let parts = comprehension.children();
        let Some((item, clauses)) = parts.split_first() else { return Vec::new() };
        self.scopes.enter_block();
        let statements = self.clauses(clauses, *item, body);
        self.scopes.leave_block();
        statements
    }

    fn clauses(&mut self, clauses: &[Syntax], item: Syntax, body: Body<Self>) -> Vec<Stmt> {
        let Some((clause, rest)) = clauses.split_first() else { return body(self, item) };
        let kind = if clause.kind() == "if_clause" {
            let test = self.condition(first_child(*clause).unwrap_or(*clause));
            let arms = vec![Arm { test, body: self.clauses(rest, item, body), implicit: false }];
            StmtKind::If { arms, otherwise: None }
        } else {
            let label = self.scopes.enter_breakable(Breakable::Loop, None);
            let each = self.each(*clause, label, |lowering| lowering.clauses(rest, item, body));
            self.scopes.leave_breakable();
            each
        };
        vec![Stmt::new(clause.span(), kind)]
    }
}
