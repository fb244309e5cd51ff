//! `if`, `switch` and `select`.

use super::super::outline::listed;
use super::super::types::Ty;
use super::statements::statements_of;
use super::{Lowering, Typed, anything, compare, contains, int};
use crate::languages::{Breakable, Syntax};
use crate::model::*;

impl<'a> Lowering<'a> {
    pub(super) fn ladder(&mut self, mut node: Syntax<'a>, out: &mut Vec<Stmt>) {
        let (span, mut arms) = (node.span(), Vec::new());
        self.initializer(node, out);
        let otherwise = loop {
            let test = self.operand(node, "condition").node;
            let known = self.failures.len();
            self.failures.extend(self.found_errors(&test));
            arms.push(arm(test, self.block(node.field("consequence"))));
            self.failures.truncate(known);
            let Some(next) = node.field("alternative") else { break None };
            if next.kind() != "if_statement" || next.field("initializer").is_some() {
                let mut body = Vec::new();
                self.statement(next, None, &mut body);
                break Some((node.child("else").unwrap_or(next).span(), body));
            }
            node = next;
        };
        out.push(Stmt::new(span, StmtKind::If { arms, otherwise }));
    }

    pub(super) fn initializer(&mut self, node: Syntax<'a>, out: &mut Vec<Stmt>) {
        if let Some(initializer) = node.field("initializer") {
            self.statement(initializer, None, out);
        }
    }

    /// The local in `err != nil`.
    fn found_errors(&self, test: &Node) -> Option<LocalId> {
        let NodeKind::Apply(Op::Compare(Cmp::Ne), operands) = &test.kind else { return None };
        match operands.as_slice() {
            [Node { kind: NodeKind::Local(local), .. }, other]
                if other.value() == Some(&Value::Null) =>
            {
                Some(*local)
            }
            _ => None,
        }
    }

    pub(super) fn switch(&mut self, node: Syntax<'a>, name: Option<&str>, out: &mut Vec<Stmt>) {
        let span = node.span();
        self.initializer(node, out);
        let tag = node.field("value").map(|tag| {
            let Typed { node, ty } = self.settled(tag);
            self.scopes.keep(node, out).of(ty)
        });
        if node.kind() == "select_statement" {
            out.push(anything(span, Vec::new()));
        }
        let mut cases = node.children();
        cases.retain(|it| it.kind().ends_with("_case"));
        let label = self.scopes.enter_breakable(Breakable::Switch, name);
        // Cases that run into each other follow the choice, which only says where to enter them.
        let falls = |at: usize| {
            statements_of(cases[at]).last().is_some_and(|it| it.kind() == "fallthrough_statement")
        };
        let entry = self.scopes.temporary(Type::INT);
        let enter = |at: usize| Stmt::assign(span, entry, int(span, at as i64));
        let (mut arms, mut otherwise, mut chained) = (Vec::new(), None, Vec::new());
        for (at, case) in cases.iter().copied().enumerate() {
            let test = (case.kind() != "default_case").then(|| self.case_test(case, tag.as_ref()));
            let mut body = self.in_block(|it| it.case_body(node, case));
            if falls(at) || at.checked_sub(1).is_some_and(falls) {
                body.extend(falls(at).then(|| enter(at + 1)));
                let is_entered =
                    compare(span, Node::local(span, entry), Cmp::Eq, int(span, at as i64));
                chained.push(Stmt::implicit_if(
                    is_entered,
                    std::mem::replace(&mut body, vec![enter(at)]),
                ));
            }
            match test {
                Some(test) if case.kind() == "expression_case" => arms.push(arm(test, body)),
                Some(test) => arms.push(Arm { test, body, implicit: true }),
                None => otherwise = Some((case.child("default").unwrap_or(case).span(), body)),
            }
        }
        self.scopes.leave_breakable();
        out.extend((!chained.is_empty()).then(|| enter(cases.len())));
        let mut statements = vec![Stmt::new(span, StmtKind::If { arms, otherwise })];
        statements.extend(chained);
        if contains(node, |it| it.kind() == "break_statement") {
            statements = vec![Stmt::new(span, StmtKind::Labeled(label, statements))];
        }
        out.extend(statements);
    }

    fn case_test(&mut self, case: Syntax<'a>, tag: Option<&Typed>) -> Node {
        let Some(values) = case.field("value") else {
            let about = case.field("type").or(case.field("communication")).unwrap_or(case);
            return self.opaque(about.span(), Ty::Bool, Vec::new()).node;
        };
        let tests = values.children().into_iter().map(|written| {
            let value = self.expression(written);
            match tag {
                Some(tag) => self.comparison(written.span(), tag.clone(), Cmp::Eq, value),
                None => value.node,
            }
        });
        Node::any(values.span(), tests.collect())
    }

    fn case_body(&mut self, switch: Syntax<'a>, case: Syntax<'a>) -> Vec<Stmt> {
        let mut out = Vec::new();
        for alias in listed(switch, "alias") {
            let ty = match case.fields("type").as_slice() {
                [only] if only.text() != "nil" => self.written_type(Some(*only)),
                _ => Ty::Interface,
            };
            let value = self.opaque(alias.span(), ty.clone(), Vec::new()).node;
            out.push(Stmt::assign(alias.span(), self.declare(alias.text(), ty), value));
        }
        if let Some(communication) = case.field("communication") {
            self.statement(communication, None, &mut out);
        }
        out.extend(self.body(case));
        out
    }
}

fn arm(test: Node, body: Vec<Stmt>) -> Arm {
    Arm { implicit: has_constant_part(&test), test, body }
}

/// `if debug && n > 0` is switched off on purpose.
fn has_constant_part(test: &Node) -> bool {
    match &test.kind {
        NodeKind::Apply(Op::And | Op::Or | Op::Not, parts) => parts.iter().any(has_constant_part),
        _ => test.value().is_some(),
    }
}
