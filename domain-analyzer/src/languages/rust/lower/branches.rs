//! `if` and `match`.

use super::super::outline::is_gate;
use super::super::types::Ty;
use super::patterns::Found;
use super::{Lowering, Sink, Typed, truth};
use crate::languages::Syntax;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn if_ladder(&mut self, mut syntax: Syntax, sink: Sink) -> Option<Vec<Stmt>> {
        let (span, mut arms) = (syntax.span(), Vec::new());
        let otherwise = loop {
            let (condition, block) = (syntax.field("condition")?, syntax.field("consequence")?);
            self.scopes.enter_block();
            let mut body = Vec::new();
            let test = self.condition(condition, &mut body);
            body.extend(self.deliver(block, sink));
            self.scopes.leave_block();
            // The compiler cannot know that a value is there, so the user has to ask.
            let implicit = condition.field("pattern").is_some_and(|it| !has_range(it))
                || says_unreachable(block);
            arms.push(Arm { test, body, implicit });
            let Some(clause) = syntax.field("alternative") else { break None };
            syntax = clause.children().pop()?;
            if syntax.kind() != "if_expression" {
                break Some((clause.child("else")?.span(), self.deliver(syntax, sink)));
            }
        };
        Some(vec![Stmt::new(span, StmtKind::If { arms, otherwise })])
    }

    /// The test of an `if`, a `while` or a guard. What it binds is assigned in `body`.
    pub(super) fn condition(&mut self, syntax: Syntax, body: &mut Vec<Stmt>) -> Node {
        let span = syntax.span();
        match (syntax.kind(), syntax.field("pattern"), syntax.field("value")) {
            ("let_condition", Some(pattern), Some(value)) => {
                let mut found = Found::default();
                let subject = self.subject(value, pattern, &Ty::Unknown, &mut found.setup);
                let test = self.pattern(pattern, subject, &mut found);
                body.append(&mut found.bindings);
                Node::block(span, found.setup, test)
            }
            ("let_chain", ..) => {
                let link = |part| {
                    let earlier = std::mem::take(body);
                    Node::block(Syntax::span(part), earlier, self.condition(part, body))
                };
                Node::all(span, syntax.children().into_iter().map(link).collect())
            }
            _ => self.test(syntax),
        }
    }

    /// The value that patterns are matched against.
    pub(super) fn subject(
        &mut self,
        value: Syntax,
        patterns: Syntax,
        declared: &Ty,
        setup: &mut Vec<Stmt>,
    ) -> Typed {
        let lower = if self.is_for_runs() { Self::expression } else { Self::given };
        let mut subject = lower(self, value, declared);
        subject.ty = declared.or(&subject.ty);
        let subject = self.keep(subject, setup);
        if patterns.text().contains("ref mut") && !self.is_for_runs() {
            setup.extend(self.forget(value));
        }
        subject
    }

    pub(super) fn match_arms(&mut self, syntax: Syntax, sink: Sink) -> Option<Vec<Stmt>> {
        let (block, mut found) = (syntax.field("body")?, Found::default());
        let subject = self.subject(syntax.field("value")?, block, &Ty::Unknown, &mut found.setup);
        let (written, mut arms, mut otherwise) = (block.children(), Vec::new(), None);
        for (at, arm) in written.iter().enumerate() {
            let (head, value) = (arm.field("pattern")?, arm.field("value")?);
            let gates = arm.children().into_iter().filter(|it| is_gate(*it));
            let is_built = all_of(gates.map(|it| self.holds(it.child("attribute")?.text())));
            if is_built == Some(false) {
                continue;
            }
            self.scopes.enter_block();
            let mut test = self.arm_test(head, subject.clone(), &mut found);
            let mut body = std::mem::take(&mut found.bindings);
            body.extend(self.deliver(value, sink));
            self.scopes.leave_block();
            let is_gated = is_built.is_none();
            if is_gated {
                let is_there = self.any(head.span(), Ty::Bool).node;
                let tests = if self.is_for_runs() { [test, is_there] } else { [is_there, test] };
                test = Node::all(head.span(), tests.into());
            }
            // The compiler has checked that the last arm takes all that is left.
            let is_last = at + 1 == written.len() && !is_gated && head.field("condition").is_none();
            if is_last && test.value().is_some() && !arms.is_empty() {
                // It cannot tell what guards and floats leave, so then it demands this arm.
                let has_guard = |it: &Syntax| {
                    it.field("pattern").is_some_and(|it| it.field("condition").is_some())
                };
                let is_demanded = written.iter().any(has_guard) || subject.ty.width().is_none();
                otherwise = Some((
                    if is_demanded { Span::at(head.span().start) } else { head.span() },
                    body,
                ));
                continue;
            }
            let is_exact = matches!(subject.ty.bare(), Ty::Int(_) | Ty::Char);
            if is_last && !is_exact {
                test = Node::block(head.span(), vec![Stmt::eval(test)], truth(head.span(), true));
            }
            let implicit = is_gated
                || (is_last && !is_exact)
                || is_demanded(head, &subject.ty)
                || says_unreachable(value);
            arms.push(Arm { test, body, implicit });
        }
        found.setup.push(Stmt::new(syntax.span(), StmtKind::If { arms, otherwise }));
        Some(found.setup)
    }

    /// A pattern with its guard.
    pub(super) fn arm_test(&mut self, head: Syntax, subject: Typed, found: &mut Found) -> Node {
        let (span, pattern) = (head.span(), head.tokens().first().copied().unwrap_or(head));
        let test = self.pattern(pattern, subject, found);
        let Some(guard) = head.field("condition") else { return test };
        let bindings = std::mem::take(&mut found.bindings);
        let guard = self.condition(guard, &mut found.bindings);
        match test.value() {
            Some(Value::Bool(true)) => Node::block(guard.span, bindings, guard),
            _ => Node::all(span, vec![test, Node::block(guard.span, bindings, guard)]),
        }
    }
}

/// Whether the compiler may have asked for an arm, whatever earlier code has ruled out.
fn is_demanded(head: Syntax, subject: &Ty) -> bool {
    head.field("condition").is_none()
        && !subject.is_scalar()
        && !subject.is_text()
        && !has_range(head)
}

fn says_unreachable(body: Syntax) -> bool {
    body.text()
        .trim_start_matches(|it: char| it == '{' || it.is_whitespace())
        .starts_with("unreachable!")
}

fn has_range(pattern: Syntax) -> bool {
    let mut found = false;
    pattern.walk(|it| {
        found |= it.kind() == "range_pattern";
        !found
    });
    found
}
