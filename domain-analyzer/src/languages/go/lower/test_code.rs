//! What is special in tests: subtests, helpers that are function literals, and `t.Skip`.

use super::super::names::Names;
use super::super::outline::{listed, sites};
use super::super::types::Ty;
use super::statements::statements_of;
use super::{Lowering, Role, Typed, contains};
use crate::languages::Syntax;
use crate::model::*;

/// Function literals that may be lowered inside one another.
const MAX_INLINED: usize = 6;

pub fn tests(names: &Names) -> Vec<Program> {
    let programs = sites(&names.outline.file).into_iter().filter_map(|site| {
        let node = names.outline.node(site.span);
        let is_in_function = || node.outward().skip(1).any(|it| it.kind() == "block");
        let is_own = node.kind() != "func_literal" || !is_in_function();
        (is_own && !node.is_too_deep())
            .then(|| Lowering::new(names, Role::Test).program(node, &site))?
    });
    programs.collect()
}

impl<'a> Lowering<'a> {
    /// A function literal is read where it stands, unless it is given a name and called by it.
    pub(super) fn callback(&mut self, literal: Syntax<'a>) -> Typed {
        let span = literal.span();
        let body =
            if is_called_by_name(literal) { Vec::new() } else { self.inline(literal, Vec::new()) };
        Node::block(span, body, Node::constant(span, Value::Unknown)).of(Ty::Function)
    }

    /// A call of a function literal that a local holds.
    pub(super) fn local_helper(&mut self, call: Syntax<'a>, function: Syntax<'a>) -> Option<Typed> {
        let literal = match function.kind() {
            _ if self.role != Role::Test => return None,
            "func_literal" => function,
            _ => self.names.outline.node(self.variable(function)?.1.literal?),
        };
        let arguments = self.expressions(&listed(call, "arguments"));
        let body = self.inline(literal, arguments);
        Some(
            Node::block(call.span(), body, Node::constant(call.span(), Value::Unknown))
                .of(Ty::Unknown),
        )
    }

    fn inline(&mut self, literal: Syntax<'a>, arguments: Vec<Typed>) -> Vec<Stmt> {
        let (span, label) = (literal.span(), self.new_label());
        if self.inlined.len() >= MAX_INLINED || self.inlined.iter().any(|(it, _)| *it == span) {
            return Vec::new();
        }
        self.inlined.push((span, label));
        let body = self.in_block(|it| {
            let (mut body, mut arguments) = (Vec::new(), arguments.into_iter());
            for param in ["parameters", "result"]
                .into_iter()
                .flat_map(|field| it.names.parameters(literal, field, &it.local_types))
                .collect::<Vec<_>>()
            {
                let value = arguments
                    .next()
                    .filter(|_| !param.is_variadic)
                    .map(|value| it.coerce(value, &param.ty));
                let ty = if param.is_variadic { Ty::Slice(param.ty.into()) } else { param.ty };
                let local = it.declare(param.name.map_or("_", Syntax::text), ty);
                body.push(Stmt::assign(
                    span,
                    local,
                    value.unwrap_or(Node::constant(span, Value::Unknown)),
                ));
            }
            body.extend(arguments.map(|extra| Stmt::eval(extra.node)));
            body.extend(it.block(literal.field("body")));
            body
        });
        self.inlined.pop();
        vec![Stmt::new(span, StmtKind::Labeled(label, body))]
    }

    /// Lowers a statement that may skip the test, together with the rest of its block.
    pub(super) fn skip(
        &mut self,
        statement: Syntax<'a>,
        rest: &[Syntax<'a>],
        out: &mut Vec<Stmt>,
    ) -> bool {
        let span = statement.span();
        if is_skip(statement) {
            out.push(Stmt::new(span, StmtKind::Skipped(self.in_order(rest))));
            return true;
        }
        // Only a mark in the table counts. `testing.Short()` and the like are taken to be false.
        let guarded = statement.field("consequence").map_or_else(Vec::new, statements_of);
        let is_marked = guarded.last().is_some_and(|it| is_skip(*it))
            && ["initializer", "alternative"].iter().all(|it| statement.field(it).is_none())
            && statement
                .field("condition")
                .is_some_and(|it| contains(it, |part| self.variable(part).is_some()));
        // The rest is copied, so the copies must not multiply.
        if !is_marked || rest.iter().any(|it| it.text().contains(".Skip")) {
            return false;
        }
        let (test, rest) = (self.operand(statement, "condition").node, self.in_order(rest));
        let body = vec![Stmt::new(span, StmtKind::Skipped(rest.clone()))];
        let arms = vec![Arm { test, body, implicit: true }];
        out.push(Stmt::new(span, StmtKind::If { arms, otherwise: Some((span, rest)) }));
        true
    }
}

fn is_skip(statement: Syntax) -> bool {
    let call = statement.children().pop().filter(|_| statement.kind() == "expression_statement");
    let method = call.and_then(|it| it.field("function")?.field("field"));
    method.is_some_and(|it| ["Skip", "Skipf", "SkipNow"].contains(&it.text()))
}

fn is_called_by_name(literal: Syntax) -> bool {
    let statement =
        literal.parent().and_then(Syntax::parent).filter(|it| it.kind() == "short_var_declaration");
    let found = statement.and_then(|it| Some((it.field("left")?.text(), it.parent()?)));
    found.is_some_and(|(name, block)| {
        contains(block, |it| it.field("function").is_some_and(|it| it.text() == name))
    })
}
