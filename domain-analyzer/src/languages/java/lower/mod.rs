//! Turns methods and tests into programs.

mod assignments;
mod calls;
mod constructors;
mod conversions;
mod expressions;
mod fragments;
mod lambdas;
mod library;
mod loops;
mod methods;
mod operators;
mod parameterized;
mod statements;
mod switches;
mod test_code;
mod variables;

use foldhash::{HashMap, HashSet};

pub use constructors::initializers;
pub use fragments::{new_object, read_static, reader, static_value};
pub use lambdas::{lambda, lambda_sites};
pub use methods::{method, unknown_override};
pub use test_code::tests;

use super::names::{Names, Variable};
use super::natives;
use super::types::{Ty, model};
use crate::files::Sources;
use crate::languages::nodes::{anything, built_in, compare, int, is_null, null, raise_if};
use crate::languages::{Scopes, Syntax};
use crate::model::*;
use switches::Yielding;

struct Lowering<'a> {
    names: Names<'a>,
    /// How many objects deep `new` and parameters are modelled.
    depth: usize,
    scopes: Scopes,
    types: HashMap<LocalId, Ty>,
    this: Option<LocalId>,
    /// In a local class: the variables of the method around it.
    captured: HashSet<Name>,
    result: Ty,
    /// The switch expressions that are open, innermost last.
    yielding: Vec<Yielding>,
    /// In a test: the block of the lambda that a `return` leaves.
    lambda: Option<Label>,
    is_test: bool,
    /// The program would nest too deeply, and is given up.
    is_too_deep: bool,
}

/// An expression and its static type.
#[derive(Clone)]
struct Typed {
    node: Node,
    ty: Ty,
}

/// The value of an expression outside any method, or `Unknown`.
pub fn constant(names: &Names, expression: Syntax) -> Value {
    match expression.is_too_deep() {
        true => Value::Unknown,
        false => Lowering::new(names.clone(), 0).expression(expression).node.partial_value(),
    }
}

/// What a field is declared with, and whether that holds an object which a run must not change.
pub fn initial_value(sources: &Sources, field: &Variable, depth: usize) -> (Value, bool) {
    let Some(written) = field.initializer().filter(|it| !it.has_error() && !it.is_too_deep())
    else {
        return (Value::Unknown, false);
    };
    let mut lowering = Lowering::new(field.class.names(sources), depth);
    let value = lowering.expression_as(written, &field.ty(sources)).partial_value();
    let Sealed { constants, results } = lowering.scopes.sealed();
    let is_sealed = value.is_compound() && !(constants.is_empty() && results.is_empty());
    (value, is_sealed)
}

impl<'a> Lowering<'a> {
    fn new(names: Names<'a>, depth: usize) -> Self {
        Self {
            names,
            depth,
            scopes: Scopes::default(),
            types: HashMap::default(),
            this: None,
            captured: HashSet::default(),
            result: Ty::Unknown,
            yielding: Vec::new(),
            lambda: None,
            is_test: false,
            is_too_deep: false,
        }
    }

    fn sources(&self) -> &'a Sources<'a> {
        self.names.sources
    }

    /// For a value that no test builds, so its objects are not looked into.
    fn model(&self, ty: &Ty) -> Type {
        model(&self.names, ty, 0)
    }

    fn declare(&mut self, name: &str, ty: Ty) -> LocalId {
        let local = self.scopes.declare(name, self.model(&ty));
        self.types.insert(local, ty);
        local
    }

    fn local(&self, span: Span, local: LocalId) -> Typed {
        Typed::new(Node::local(span, local), self.types.get(&local).cloned().unwrap_or(Ty::Unknown))
    }

    fn unknown(&self, span: Span, ty: Ty, parts: Vec<Node>, effect: Effect) -> Typed {
        Typed::new(Node::unknown(span, self.model(&ty), parts, effect), ty)
    }

    /// An unknown value that a run can compute, by asking `meaning`.
    fn in_a_run(&self, span: Span, name: &str, args: Vec<Node>, ty: Ty, effect: Effect) -> Typed {
        Typed::new(
            Node::call(span, Call { args, effect, result: self.model(&ty), ..Call::to(name) }),
            ty,
        )
    }

    /// As [`Self::in_a_run`], for one that is most likely the first operand.
    fn passed_on(&self, name: &str, args: Vec<Node>, ty: &Ty) -> Node {
        let (span, result) = (args[0].span, self.model(ty));
        Node::call(
            span,
            Call { args, result, effect: Effect::None, passes_on: true, ..Call::to(name) },
        )
    }

    /// A value that is only evaluated if it is not null.
    fn dereferenced(&mut self, node: Node) -> Node {
        self.checked(&natives::DEREFERENCE, node)
    }

    fn checked(&mut self, check: &'static Native, node: Node) -> Node {
        if node.value().is_some_and(|it| !it.is_absent()) {
            return node;
        }
        let (span, mut setup) = (node.span, Vec::new());
        let value = self.scopes.repeatable(node, &mut setup);
        setup.push(Stmt::eval(native(span, check, vec![value.clone()])));
        Node::block(span, setup, value)
    }

    fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter_block();
        let lowered = lower(self);
        self.scopes.leave_block();
        lowered
    }
}

impl Typed {
    fn new(node: Node, ty: Ty) -> Self {
        Self { node, ty }
    }

    fn constant(span: Span, value: Value, ty: Ty) -> Self {
        Self::new(Node::constant(span, value), ty)
    }

    fn test(node: Node) -> Self {
        Self::new(node, Ty::BOOLEAN)
    }
}

fn nodes(values: &[Typed]) -> Vec<Node> {
    values.iter().map(|it| it.node.clone()).collect()
}

fn native(span: Span, function: &'static Native, args: Vec<Node>) -> Node {
    Node::apply(span, Op::Native(function), args)
}

/// A choice that the user did not write as one.
fn choice(span: Span, test: Node, then: Node, otherwise: Node) -> Node {
    Node::apply(span, Op::If, vec![Node { span, ..test }, then, otherwise])
}

/// An object of which a run knows only that it is not null.
fn opaque_object(span: Span, ty: Type) -> Node {
    let state = vec![Node::constant(span, Value::Unknown)];
    built_in(span, "anonymous.new", ty, state, Effect::None)
}
