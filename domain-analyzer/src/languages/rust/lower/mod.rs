//! Turns functions and tests into programs.
//!
//! A reference stands for the value behind it. That is sound because a `&mut` is exclusive: the
//! owner cannot be read while it is lent, so it is enough to forget the owner when it is lent.

mod branches;
mod calls;
mod closures;
mod expressions;
mod functions;
mod library;
mod macros;
mod numbers;
mod operators;
mod options;
mod patterns;
mod places;
mod ranges;
mod runs;
mod sequences;
mod statements;

use std::sync::Arc;

use foldhash::HashMap;

pub use closures::{closure, closure_sites};
pub use functions::{constructor, function, has_modifier, parameter_types, recipe, value_of};
pub use library::NANOSECONDS;
pub use macros::Reparsed;
pub use runs::has_receiver;

use super::names::{Item, Namespace, Symbol, Unit};
use super::outline::segments;
use super::records::Modeller;
use super::types::Ty;
use crate::files::Sources;
use crate::languages::nodes::{compare, int, null, truth};
use crate::languages::{Scopes, Site, Syntax};
use crate::model::*;

#[derive(Clone)]
pub struct Typed {
    node: Node,
    ty: Ty,
    /// A `Result` whose `Err` is raised, as a call does it, and not given as null.
    raises: bool,
    /// Where each row of a table is written.
    rows: Vec<Span>,
    /// For runs: where it is, or where what it borrows is.
    home: Option<runs::Home>,
}

/// Where the value of a block or a branch goes.
#[derive(Clone, Copy, PartialEq)]
enum Sink {
    Discard,
    Return,
    Local(LocalId),
}

#[derive(Clone)]
struct Variable {
    ty: Ty,
    is_mutable: bool,
    /// Where its name is declared.
    span: Span,
    rows: Vec<Span>,
    /// For runs: where what it borrows is.
    home: Option<runs::Home>,
}

struct Lowering<'a> {
    sources: &'a Sources<'a>,
    unit: Arc<Unit>,
    modeller: Modeller<'a>,
    scopes: Scopes,
    /// One for each local.
    variables: Vec<Variable>,
    /// Types that later uses have settled, as in `let mut n = 0`, for the second pass.
    inferred: HashMap<Span, Ty>,
    /// Where the value of a `break` goes.
    sinks: HashMap<Label, Sink>,
    result: Ty,
    is_test: bool,
    has_stand_ins: bool,
    macro_depth: usize,
    /// The function or constant that is being lowered.
    item: Item,
    context: runs::Context,
    closures: Vec<runs::Closure>,
    exits: Vec<runs::Exit>,
    /// What has moved into closures that only their callees hold.
    unseen: Vec<LocalId>,
}

impl<'a> Lowering<'a> {
    fn new(sources: &'a Sources<'a>, item: &Item, uses_constructors: bool) -> Self {
        Self {
            sources,
            unit: item.unit.clone(),
            modeller: Modeller {
                sources,
                viewer: item.place().module(),
                uses_constructors,
                is_for_runs: item.bindings.is_some(),
            },
            scopes: Scopes::default(),
            variables: Vec::new(),
            inferred: HashMap::default(),
            sinks: HashMap::default(),
            result: Ty::Unknown,
            is_test: item.is_test,
            has_stand_ins: item.has_stand_ins && (item.is_generic() || item.takes_impl()),
            macro_depth: 0,
            item: item.clone(),
            context: runs::Context { bindings: item.bindings.clone(), ..Default::default() },
            closures: Vec::new(),
            exits: Vec::new(),
            unseen: Vec::new(),
        }
    }

    fn declare(&mut self, name: &str, span: Span, ty: Ty, is_mutable: bool) -> LocalId {
        let span = if span == Span::default() { span } else { self.salted(span) };
        let ty = self.inferred.get(&span).map_or(ty.clone(), |later| ty.or(later));
        self.variables.push(Variable { ty, is_mutable, span, rows: Vec::new(), home: None });
        self.scopes.declare(name, Type::Any)
    }

    fn temporary(&mut self, ty: Ty) -> LocalId {
        let span = Span::default();
        self.variables.push(Variable { ty, is_mutable: false, span, rows: Vec::new(), home: None });
        self.scopes.temporary(Type::Any)
    }

    fn local(&self, span: Span, local: LocalId) -> Typed {
        let Variable { ty, rows, .. } = self.variables[local].clone();
        Typed { rows, ..typed(Node::local(span, local), ty) }
    }

    /// A value that can be read many times once `setup` has run.
    fn keep(&mut self, value: Typed, setup: &mut Vec<Stmt>) -> Typed {
        if value.node.value().is_some() {
            return value;
        }
        let (span, local) = (value.node.span, self.temporary(value.ty.clone()));
        setup.push(Stmt::assign(span, local, value.node));
        Typed { node: Node::local(span, local), ..value }
    }

    /// Builds a value from one that is evaluated once.
    fn with(&mut self, value: Typed, build: impl FnOnce(&mut Self, Typed) -> Typed) -> Typed {
        let mut setup = Vec::new();
        let is_local = matches!(value.node.kind, NodeKind::Local(_));
        let kept = if is_local { value } else { self.keep(value, &mut setup) };
        build(self, kept).after(setup)
    }

    fn take_locals(&mut self) -> Vec<Local> {
        let mut locals = std::mem::take(&mut self.scopes).into_locals();
        for (local, variable) in std::iter::zip(&mut locals, &self.variables) {
            local.ty = self.model(&variable.ty);
        }
        locals
    }

    fn plain_program(&mut self, site: &Site, body: Vec<Stmt>) -> Program {
        let locals = self.take_locals();
        self.unit.file.plain_program(site, locals, body, &super::DIALECT)
    }

    fn symbol(&self, path: Syntax, space: Namespace) -> Symbol {
        self.place(path.span()).resolve_in(self.sources, &segments(path), space, self.is_for_runs())
    }

    fn read_type(&self, syntax: Syntax) -> Ty {
        Ty::read_with(
            self.sources,
            &self.place(syntax.span()),
            self.context.bindings.as_deref(),
            syntax,
        )
    }

    /// The type of a computed value. One that is not known is inferred from its uses.
    fn model(&self, ty: &Ty) -> Type {
        let is_plain = !self.is_for_runs() || ty.is_scalar() || matches!(ty.bare(), Ty::Range(..));
        if *ty.bare() == Ty::Unknown || !is_plain { Type::Any } else { self.modeller.ty(ty) }
    }

    fn unknown(&self, span: Span, ty: Ty, parts: Vec<Node>, effect: Effect) -> Typed {
        typed(Node::unknown(span, self.model(&ty), parts, effect), ty)
    }

    /// The same value for the analysis, but a run stops before it if it skips the project's code.
    fn stopping_if(&self, skips_code: bool, value: Typed) -> Typed {
        let stop = || Node::unknown(value.node.span, Type::Any, Vec::new(), Effect::MayFail);
        let setup = Vec::from_iter(skips_code.then(stop).map(Stmt::eval));
        value.after(setup)
    }

    /// A new value of a type. No run knows when it is dropped.
    fn made(&self, of: &Item, value: Typed) -> Typed {
        self.stopping_if(super::impls::has_own(self.sources, of, "Drop", self.is_for_runs()), value)
    }

    /// A value that is not known, but is harmless to compute.
    fn any(&self, span: Span, ty: Ty) -> Typed {
        self.unknown(span, ty, Vec::new(), Effect::None)
    }
}

impl Typed {
    fn after(self, setup: Vec<Stmt>) -> Self {
        Self { node: Node::block(self.node.span, setup, self.node), ..self }
    }

    fn at(mut self, span: Span) -> Self {
        self.node.span = span;
        self
    }
}

fn typed(node: Node, ty: Ty) -> Typed {
    Typed { node, ty, raises: false, rows: Vec::new(), home: None }
}

fn apply<const N: usize>(span: Span, op: Op, args: [Node; N]) -> Node {
    Node::apply(span, op, args.into())
}

fn native(span: Span, native: &'static Native, operand: Node) -> Node {
    apply(span, Op::Native(native), [operand])
}

/// A choice that the user did not write as a branch.
fn choose(span: Span, test: Node, then: Node, otherwise: Node) -> Node {
    apply(span, Op::If, [Node { span, ..test }, then, Node { span, ..otherwise }])
}

fn is_null(value: &Typed) -> Node {
    let span = value.node.span;
    compare(span, value.node.clone(), Cmp::Eq, null(span))
}

fn length(span: Span, of: Node) -> Node {
    apply(span, Op::Len(crate::model::Unit::Bytes), [of])
}

fn nodes(values: Vec<Typed>) -> Vec<Node> {
    values.into_iter().map(|it| it.node).collect()
}
