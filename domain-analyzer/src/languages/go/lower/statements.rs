//! Blocks, jumps and simple statements.

use super::super::PANIC;
use super::super::types::Ty;
use super::{Lowering, Role, anything, contains, nodes};
use crate::languages::Syntax;
use crate::model::*;

impl<'a> Lowering<'a> {
    /// The statements of a block or of a case, in the current scope.
    pub(super) fn body(&mut self, holder: Syntax<'a>) -> Vec<Stmt> {
        self.sequence(&statements_of(holder))
    }

    pub(super) fn block(&mut self, holder: Option<Syntax<'a>>) -> Vec<Stmt> {
        holder.map_or_else(Vec::new, |holder| self.in_block(|it| it.body(holder)))
    }

    /// A `goto` ahead leaves a block that ends at its label. One back repeats a loop.
    fn sequence(&mut self, statements: &[Syntax<'a>]) -> Vec<Stmt> {
        let mut labels =
            statements.iter().enumerate().filter_map(|(at, it)| Some((at, label_of(*it)?)));
        if let Some((at, name)) =
            labels.clone().rfind(|(at, name)| goes_to(&statements[..*at], name))
        {
            let label = self.new_label();
            self.gotos.push((name, StmtKind::Break(label)));
            let before = StmtKind::Labeled(label, self.sequence(&statements[..at]));
            self.gotos.pop();
            let before = Stmt::new(statements[at].span(), before);
            return std::iter::once(before).chain(self.sequence(&statements[at..])).collect();
        }
        let is_open = |name: &str| self.gotos.iter().any(|(open, _)| *open == name);
        let back = labels.find(|(at, name)| !is_open(name) && goes_to(&statements[*at..], name));
        let Some((at, name)) = back else { return self.in_order(statements) };
        let (mut out, span, label) =
            (self.in_order(&statements[..at]), statements[at].span(), self.new_label());
        self.gotos.push((name, StmtKind::Continue(label)));
        let mut body = self.sequence(&statements[at..]);
        self.gotos.pop();
        body.push(Stmt::new(span, StmtKind::Break(label)));
        out.push(Stmt::new(span, StmtKind::Loop { label, test: None, body, step: Vec::new() }));
        out
    }

    pub(super) fn in_order(&mut self, statements: &[Syntax<'a>]) -> Vec<Stmt> {
        let mut out = Vec::new();
        for (at, statement) in statements.iter().enumerate() {
            if self.role == Role::Test && self.skip(*statement, &statements[at + 1..], &mut out) {
                break;
            }
            self.statement(*statement, None, &mut out);
        }
        out
    }

    pub(super) fn statement(&mut self, node: Syntax<'a>, label: Option<&str>, out: &mut Vec<Stmt>) {
        let (span, last) = (node.span(), node.children().pop());
        match node.kind() {
            "block" => out.extend(self.block(Some(node))),
            "labeled_statement" => {
                last.into_iter().for_each(|it| self.statement(it, label_of(node), out))
            }
            "label_name" | "empty_statement" | "fallthrough_statement" => {}
            "expression_statement" => out.extend(last.map(|it| self.evaluation(it))),
            "return_statement" => self.leave(node, out),
            "defer_statement" => self.defer(node, out),
            "if_statement" => self.in_block(|it| it.ladder(node, out)),
            "for_statement" => self.in_block(|it| it.repeat(node, label, out)),
            "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
                self.in_block(|it| it.switch(node, label, out));
            }
            "break_statement" | "continue_statement" | "goto_statement" => {
                let jump = self.jump(node.kind(), last.map(Syntax::text));
                self.is_tangled |= jump.is_none() && self.role != Role::Test;
                out.extend(jump.map(|kind| Stmt::new(span, kind)));
            }
            "const_declaration" | "var_declaration" | "type_declaration" => {
                self.declaration(node, out)
            }
            "short_var_declaration" | "assignment_statement" | "receive_statement" => {
                self.assignment(node, out)
            }
            "inc_statement" | "dec_statement" => self.step(node, out),
            "go_statement" if self.role != Role::Test => {
                // Lowered for the locals that it shares. It does not run here.
                _ = last.map(|call| self.expression(call));
                out.push(anything(span, Vec::new()));
            }
            _ => out.push(anything(span, nodes(self.expressions(&node.children())))),
        }
    }

    fn jump(&self, kind: &str, label: Option<&str>) -> Option<StmtKind> {
        match kind {
            "break_statement" => self.scopes.break_target(label).map(StmtKind::Break),
            "continue_statement" => self.scopes.continue_target(label).map(StmtKind::Continue),
            _ => self.gotos.iter().rfind(|(name, _)| Some(*name) == label).map(|it| it.1.clone()),
        }
    }

    /// An expression whose value is dropped. Some calls never come back.
    fn evaluation(&mut self, expression: Syntax<'a>) -> Stmt {
        let callee = expression.field("function").and_then(|it| self.standard_name(it));
        let error = match callee.as_deref() {
            Some("panic" | "log.Panic" | "log.Panicf" | "log.Panicln") => PANIC,
            Some("os.Exit" | "log.Fatal" | "log.Fatalf" | "log.Fatalln") => "",
            _ => return Stmt::eval(self.expression(expression).node),
        };
        let message =
            self.arguments(expression, &[]).into_iter().map(|it| self.coerce(it, &Ty::Interface));
        Stmt::raise(expression.span(), error, message.collect())
    }
}

pub fn statements_of(holder: Syntax) -> Vec<Syntax> {
    holder.child("statement_list").map_or_else(Vec::new, Syntax::children)
}

fn label_of(statement: Syntax<'_>) -> Option<&str> {
    statement.field("label").map(Syntax::text)
}

fn goes_to(statements: &[Syntax], label: &str) -> bool {
    let is_jump = |it: Syntax| {
        it.kind() == "goto_statement" && it.children().iter().any(|it| it.text() == label)
    };
    statements.iter().any(|it| it.text().contains("goto") && contains(*it, is_jump))
}
