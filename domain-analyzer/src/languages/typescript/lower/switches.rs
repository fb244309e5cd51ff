//! `switch`, with fall-through.

use super::*;
use crate::languages::Breakable;
use crate::languages::typescript::outline::unwrapped;

/// Cases that share one body.
#[derive(Default)]
struct Group {
    tests: Vec<Node>,
    default: Option<Span>,
    body: Vec<Stmt>,
}

impl Lowering<'_> {
    pub(super) fn switch(&mut self, node: Syntax, name: Option<&str>, out: &mut Vec<Stmt>) {
        let subject = self.operand(node, "value");
        let subject = self.scopes.repeatable(subject, out);
        let label = self.scopes.enter_breakable(Breakable::Switch, name);
        let (mut groups, mut open) = (Vec::new(), Group::default());
        for case in node.field("body").map(Syntax::children).unwrap_or_default() {
            match case.field("value") {
                Some(value) => open.tests.push(self.case_test(&subject, value)),
                None => open.default = case.child("default").map(Syntax::span),
            }
            let statements = case.fields("body");
            if !statements.is_empty() {
                open.body = self.statements(&statements);
                groups.push(std::mem::take(&mut open));
            }
        }
        groups.push(open);
        groups.retain(|it| !it.tests.is_empty() || it.default.is_some());
        self.scopes.leave_breakable();
        let goes_on = |it: &Group| !ends(&it.body) || it.default.is_some() && !it.tests.is_empty();
        let body = match groups.iter().rev().skip(1).any(goes_on) {
            true => self.falling_through(node.span(), groups),
            false => vec![ladder(node.span(), groups)],
        };
        out.push(Stmt::new(node.span(), StmtKind::Labeled(label, body)));
    }

    fn case_test(&mut self, subject: &Node, written: Syntax) -> Node {
        let (span, value) = (unwrapped(written).span(), self.expression(written));
        match subject.value() {
            Some(Value::Bool(true)) if value.is_test() => value,
            _ => self.strictly(span, subject.clone(), Cmp::Eq, value),
        }
    }

    /// Picks where to enter, and then runs each body from there on.
    fn falling_through(&mut self, span: Span, mut groups: Vec<Group>) -> Vec<Stmt> {
        let entry = self.scopes.temporary(Type::INT);
        let mut statements = vec![Stmt::assign(span, entry, int(span, groups.len() as i64))];
        let mut bodies = Vec::new();
        for (at, group) in (0..).zip(&mut groups) {
            let body =
                std::mem::replace(&mut group.body, vec![Stmt::assign(span, entry, int(span, at))]);
            let is_entered = compare(span, Node::local(span, entry), Cmp::Le, int(span, at));
            bodies.push(Stmt::implicit_if(is_entered, body));
            if group.default.take_if(|_| !group.tests.is_empty()).is_some() {
                statements = group.body.clone();
            }
        }
        statements.push(ladder(span, groups));
        statements.extend(bodies);
        statements
    }
}

fn ladder(span: Span, groups: Vec<Group>) -> Stmt {
    let (mut arms, mut otherwise) = (Vec::new(), None);
    for Group { tests, default, body } in groups {
        match (default, tests.iter().map(|it| it.span).reduce(Span::to)) {
            (Some(keyword), _) => otherwise = Some((keyword, body)),
            (None, all) => arms.push(Arm {
                test: Node::any(all.unwrap_or(span), tests),
                body,
                implicit: false,
            }),
        }
    }
    Stmt::new(span, StmtKind::If { arms, otherwise })
}

/// Whether the statement after these is plainly never run.
fn ends(statements: &[Stmt]) -> bool {
    match statements.last().map(|it| &it.kind) {
        Some(
            StmtKind::Break(_)
            | StmtKind::Continue(_)
            | StmtKind::Return(_)
            | StmtKind::Raise { .. },
        ) => true,
        Some(StmtKind::If { arms, otherwise: Some((_, rest)) }) => {
            ends(rest) && arms.iter().all(|arm| ends(&arm.body))
        }
        _ => false,
    }
}
