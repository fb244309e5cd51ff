//! Statements, but for loops and switches.

use super::switches::Sink;
use super::{Lowering, anything, null};
use crate::languages::java::meaning::calls;
use crate::languages::java::outline::{arguments, last_name, unbracketed};
use crate::languages::java::types::{Ty, known_as, written_name};
use crate::languages::nodes::unknown;
use crate::languages::{Breakable, Syntax};
use crate::model::*;

impl Lowering<'_> {
    /// A statement in a scope of its own.
    pub(super) fn body(&mut self, node: Option<Syntax>) -> Vec<Stmt> {
        let mut body = Vec::new();
        if let Some(node) = node {
            self.in_block(|this| this.statement(node, &mut body));
        }
        body
    }

    pub(super) fn statement(&mut self, node: Syntax, out: &mut Vec<Stmt>) {
        let (span, first) = (node.span(), || node.children().into_iter().next());
        match node.kind() {
            "block" | "constructor_body" => self.in_block(|this| {
                node.children().into_iter().for_each(|it| this.statement(it, out));
            }),
            "expression_statement" => first().into_iter().for_each(|it| self.effect(it, out)),
            "local_variable_declaration" => {
                node.fields("declarator").into_iter().for_each(|it| self.variable(node, it, out));
            }
            "if_statement" => out.push(self.ladder(node)),
            "switch_expression" => self.switch(node, out),
            "while_statement" | "do_statement" | "for_statement" | "enhanced_for_statement" => {
                self.repetition(node, None, out);
            }
            "labeled_statement" => self.labeled(node, out),
            "break_statement" | "continue_statement" => {
                let name = first().map(Syntax::text);
                let jump = match node.kind() {
                    "break_statement" => self.scopes.break_target(name).map(StmtKind::Break),
                    _ => self.scopes.continue_target(name).map(StmtKind::Continue),
                };
                out.extend(jump.map(|jump| Stmt::new(span, jump)));
            }
            "return_statement" => match (first(), self.lambda) {
                (value, Some(lambda)) => {
                    out.extend(value.map(|it| Stmt::eval(self.expression(it).node)));
                    out.push(Stmt::new(span, StmtKind::Break(lambda)));
                }
                (Some(value), _) => self.deliver(span, value, Sink::Return, out),
                (None, _) => out.push(Stmt::new(span, StmtKind::Return(None))),
            },
            "yield_statement" => first().into_iter().for_each(|it| self.yield_value(span, it, out)),
            "throw_statement" => out.extend(first().map(|it| self.throw(span, it))),
            "try_statement" | "try_with_resources_statement" => out.push(self.attempt(node)),
            "synchronized_statement" => {
                // Other threads may run before and after it.
                let lock = first().map_or(null(span), |it| self.expression(it).node);
                out.push(Stmt::eval(
                    self.in_a_run(span, calls::LOCK, vec![lock], Ty::Void, Effect::Any).node,
                ));
                out.extend(self.body(node.field("body")));
                out.push(Stmt::eval(
                    self.in_a_run(span, calls::SAME, vec![null(span)], Ty::Void, Effect::Any).node,
                ));
            }
            // Whether a failed one throws depends on how the JVM was started.
            "assert_statement" => out.extend(first().map(|test| {
                let fails = Stmt::eval(Node::unknown(span, Type::Any, Vec::new(), Effect::MayFail));
                Stmt::implicit_if(self.condition(test).negated(), vec![fails])
            })),
            "explicit_constructor_invocation" => self.delegate(node, out),
            _ => {}
        }
    }

    pub(super) fn variable(
        &mut self,
        declaration: Syntax,
        declarator: Syntax,
        out: &mut Vec<Stmt>,
    ) {
        let Some(name) = declarator.field("name") else { return };
        let (span, ty) = (declarator.span(), self.names.declared_type(declaration, declarator));
        match (declarator.field("value"), ty) {
            (Some(value), Ty::Unknown) => {
                let value = self.expression(value);
                out.push(Stmt::assign(span, self.declare(name.text(), value.ty), value.node));
            }
            (Some(value), ty) => {
                let local = self.declare(name.text(), ty);
                self.deliver(span, value, Sink::Local(local), out);
            }
            (None, ty) => _ = self.declare(name.text(), ty),
        }
    }

    /// Declares a variable whose value is not modelled: a caught exception, a part of a pattern.
    pub(super) fn bind_unknown(&mut self, name: Syntax, ty: Ty) -> Stmt {
        let value = self.unknown(name.span(), ty.clone(), Vec::new(), Effect::None);
        Stmt::assign(name.span(), self.declare(name.text(), ty), value.node)
    }

    fn ladder(&mut self, first: Syntax) -> Stmt {
        let (mut arms, mut otherwise, mut next) = (Vec::new(), None, Some(first));
        while let Some((node, test)) = next.take().and_then(|it| Some((it, it.field("condition")?)))
        {
            let test = self.condition(test);
            arms.push(Arm { test, body: self.body(node.field("consequence")), implicit: false });
            match node.field("alternative").zip(node.child("else")) {
                Some((rest, _)) if rest.kind() == "if_statement" => next = Some(rest),
                Some((rest, keyword)) => otherwise = Some((keyword.span(), self.body(Some(rest)))),
                None => {}
            }
        }
        Stmt::new(first.span(), StmtKind::If { arms, otherwise })
    }

    fn labeled(&mut self, node: Syntax, out: &mut Vec<Stmt>) {
        let [name, inner] = node.children()[..] else { return };
        if ["while_", "do_", "for_"].iter().any(|it| inner.kind().contains(it)) {
            return self.repetition(inner, Some(name.text()), out);
        }
        let label = self.scopes.enter_breakable(Breakable::Block, Some(name.text()));
        let body = self.body(Some(inner));
        self.scopes.leave_breakable();
        out.push(Stmt::new(node.span(), StmtKind::Labeled(label, body)));
    }

    pub(super) fn throw(&mut self, span: Span, thrown: Syntax) -> Stmt {
        let thrown = unbracketed(thrown);
        match thrown.field("type").filter(|_| thrown.kind() == "object_creation_expression") {
            Some(class) => {
                let (class, mut parts) = (written_name(class), self.message(&arguments(thrown)));
                // The constructor of a project's own exception may fail on null.
                if known_as(last_name(&class)).is_none()
                    && parts.iter().any(|it| it.value().is_none())
                {
                    parts = vec![
                        self.in_a_run(span, calls::PRESENT, parts, Ty::Void, Effect::None).node,
                    ];
                }
                Stmt::raise(span, class, parts)
            }
            None => Stmt::raise(span, "", vec![self.expression(thrown).node]),
        }
    }

    /// What has to be evaluated for a text that no result depends on.
    pub(super) fn message(&mut self, parts: &[Syntax]) -> Vec<Node> {
        let (mut pending, mut evaluated) = (parts.to_vec(), Vec::new());
        pending.reverse();
        while let Some(part) = pending.pop().map(unbracketed) {
            let operator = part.field("operator").filter(|_| part.kind() == "binary_expression");
            if operator.is_some_and(|it| it.kind() == "+") {
                pending.extend(part.children().into_iter().rev());
            } else if part.kind() == "method_invocation" && is_formatting(part) {
                pending.extend(arguments(part).into_iter().rev());
            } else {
                evaluated.push(self.expression(part).node);
            }
        }
        evaluated
    }

    fn attempt(&mut self, node: Syntax) -> Stmt {
        let (span, mut body) = (node.span(), Vec::new());
        self.in_block(|this| {
            let resources = node.field("resources").map_or(Vec::new(), Syntax::children);
            resources.iter().for_each(|it| this.variable(*it, *it, &mut body));
            body.extend((!resources.is_empty()).then(|| anything(span, Vec::new())));
            body.extend(this.body(node.field("body")));
            body.extend((!resources.is_empty()).then(|| anything(span, Vec::new())));
        });
        let clauses = node.children().into_iter().filter(|it| it.kind() == "catch_clause");
        let handlers = clauses.filter_map(|it| self.in_block(|this| this.handler(it))).collect();
        let finally = self.body(node.child("finally_clause").and_then(|it| it.child("block")));
        Stmt::new(span, StmtKind::Try { body, handlers, otherwise: Vec::new(), finally })
    }

    fn handler(&mut self, clause: Syntax) -> Option<Handler> {
        let parameter = clause.child("catch_formal_parameter")?;
        let classes = parameter.child("catch_type")?.children();
        let mut errors: Vec<Name> = classes.iter().map(|it| last_name(it.text()).into()).collect();
        if errors.iter().any(|it| &**it == "Throwable") {
            errors.clear();
        }
        let mut body = vec![self.bind_unknown(parameter.field("name")?, Ty::Unresolved)];
        // The model has one fault for an index, whether of an array, a text or a list.
        let is_of_one_kind =
            |it: &Name| it.ends_with("IndexOutOfBoundsException") && !it.starts_with("Index");
        if errors.iter().any(is_of_one_kind) {
            body.push(Stmt::eval(unknown(clause.span(), Type::Any, Vec::new())));
        }
        body.extend(self.body(clause.field("body")));
        Some(Handler { errors, body })
    }
}

fn is_formatting(call: Syntax) -> bool {
    let (object, name) = (call.field("object"), call.field("name").map(Syntax::text));
    object.is_some_and(|it| match name {
        Some("format" | "valueOf") => it.text() == "String",
        Some("formatted") => it.kind() == "string_literal",
        _ => false,
    })
}
