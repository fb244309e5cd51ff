//! Turns functions and tests into programs.

mod assignments;
mod builtins;
mod callbacks;
mod calls;
mod closures;
mod expressions;
mod functions;
mod operators;
mod statements;
mod switches;
mod test_code;

use foldhash::HashMap;

pub use closures::{NEW, OF_THE_MODULE, closure};
pub use functions::function;
pub use test_code::tests;

use super::names::{Binding, Bound, Definition, Names};
use crate::languages::nodes::{built_in, effect, int, set_field, unknown};
use crate::languages::{Scopes, Syntax};
use crate::model::*;

/// The value of an expression outside any function, with `Unknown` for what is not constant.
pub fn constant(names: &Names, expression: Syntax) -> Value {
    if expression.is_too_deep() || expression.has_error() {
        return Value::Unknown;
    }
    Lowering::new(names, expression.span()).expression(expression).partial_value()
}

/// A program that returns the value of an expression outside any function.
pub fn evaluation(names: &Names, expression: Syntax) -> Option<Program> {
    let span = Some(expression).filter(|it| !it.is_too_deep() && !it.has_error())?.span();
    let mut lowering = Lowering::new(names, span);
    let body = vec![Stmt::new(span, StmtKind::Return(Some(lowering.expression(expression))))];
    Some(
        lowering.into_program(
            &crate::languages::Site { name: String::new(), span, name_span: span },
            body,
        ),
    )
}

struct Lowering<'a> {
    names: &'a Names<'a>,
    /// What is being lowered. The variables that are declared in it are its locals.
    span: Span,
    scopes: Scopes,
    /// By where their names are declared.
    locals: HashMap<Span, LocalId>,
    /// The types of locals that are assigned once. They pick among operations, and prove nothing.
    hints: HashMap<LocalId, Type>,
    /// Gives each `var` its first value.
    hoisted: Vec<Stmt>,
    this: Option<LocalId>,
    /// The class that the function is a member of.
    class: Option<Definition>,
    /// For each `?.` so far in a chain, the test that cuts the chain short.
    guards: Vec<Node>,
    /// Inside a callback that is run in place: where its `return` leaves the result, and goes.
    callback: Option<(LocalId, Label)>,
    is_test: bool,
    /// Only a run gets this program, with the variables around it.
    is_closure: bool,
}

impl<'a> Lowering<'a> {
    fn new(names: &'a Names<'a>, span: Span) -> Self {
        Self {
            names,
            span,
            scopes: Scopes::default(),
            locals: HashMap::default(),
            hints: HashMap::default(),
            hoisted: Vec::new(),
            this: None,
            class: None,
            guards: Vec::new(),
            callback: None,
            is_test: false,
            is_closure: false,
        }
    }

    /// The local that a name stands for, if it is one.
    fn local(&mut self, name: Syntax) -> Option<LocalId> {
        match name.kind() {
            "this" => self.this,
            kind if kind.contains("identifier") => self.typed_local(name, Type::Any),
            _ => None,
        }
    }

    /// The type counts if this is the first time that the local is seen.
    fn typed_local(&mut self, name: Syntax, ty: Type) -> Option<LocalId> {
        let binding = self.names.binding(name)?;
        let is_own_name = binding.scope == self.span && binding.kind == Bound::Value(self.span);
        let is_import = matches!(binding.kind, Bound::Import(_)) && !binding.is_reassigned;
        if !self.span.contains(binding.scope) || is_own_name || is_import {
            return None;
        }
        Some(*self.locals.entry(binding.name_span).or_insert_with(|| {
            let local = self.scopes.declare(name.text(), ty);
            if binding.is_shared {
                self.scopes.share(local);
            }
            local
        }))
    }

    fn ty(&self, node: &Node) -> Type {
        let of_local = |local| self.hints.get(&local).unwrap_or(self.scopes.ty(local)).clone();
        node.ty(&of_local).present().clone()
    }

    /// The child under a field, which only a broken tree lacks.
    fn operand(&mut self, parent: Syntax, field: &str) -> Node {
        match parent.field(field) {
            Some(child) => self.expression(child),
            None => effect(parent.span(), Vec::new()),
        }
    }

    fn expressions(&mut self, expressions: &[Syntax]) -> Vec<Node> {
        expressions.iter().map(|it| self.expression(*it)).collect()
    }
}

/// As [`Node::apply`], with the arithmetic of doubles for constants.
fn apply(span: Span, op: Op, args: Vec<Node>) -> Node {
    let values: Option<Vec<Value>> = args.iter().map(|arg| arg.value().cloned()).collect();
    match values.map(|values| op.apply_to_doubles(&values)) {
        Some(Ok(value)) if value != Value::Unknown => Node::constant(span, value),
        Some(_) => unknown(span, op.result_type(&[]), Vec::new()),
        None => Node { span, kind: NodeKind::Apply(op, args) },
    }
}

/// A value that is not modelled, and whose making cannot go wrong.
fn harmless(span: Span, ty: Type, parts: Vec<Node>) -> Node {
    Node::unknown(span, ty, parts, Effect::None)
}

/// A function that a run cannot call.
fn opaque_function(span: Span) -> Node {
    built_in(span, "function", Type::Opaque, Vec::new(), Effect::None)
}

fn undefined(span: Span) -> Node {
    Node::constant(span, Value::Undefined)
}

fn compare(span: Span, left: Node, cmp: Cmp, right: Node) -> Node {
    apply(span, Op::Compare(cmp), vec![left, right])
}

fn is(node: Node, value: Value) -> Node {
    let span = node.span;
    compare(span, node, Cmp::Eq, Node::constant(span, value))
}

/// A choice that the user did not write as one, which its results show by spanning the test.
fn implicit_choice(span: Span, test: Node, then: Node, otherwise: Node) -> Node {
    let span = span.to(test.span);
    let then = Node { span, kind: NodeKind::Block(Vec::new(), Box::new(then)) };
    apply(span, Op::If, vec![test, then, otherwise])
}
