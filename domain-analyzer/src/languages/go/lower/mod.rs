//! Turns functions and tests into programs.

mod assignments;
mod branches;
mod builtins;
mod calls;
mod composites;
mod conversions;
mod expressions;
mod functions;
mod globals;
mod library;
mod library_constants;
mod library_methods;
mod loops;
mod operators;
mod runs;
mod runs_library;
mod statements;
mod test_code;

use foldhash::{HashMap, HashSet};

pub use functions::{AS_HELPER, FOR_RUNS, function};
pub use globals::{constant, global, is_error_name};
pub use library_constants::DURATIONS;
pub use test_code::tests;

use super::names::Names;
use super::types::Ty;
use crate::languages::nodes::{anything, compare, int, is_null, null, raise_if, text};
use crate::languages::{Scopes, Syntax};
use crate::model::*;

/// A value with its static type.
#[derive(Clone)]
pub struct Typed {
    pub node: Node,
    pub ty: Ty,
}

struct Lowering<'a> {
    names: &'a Names<'a>,
    scopes: Scopes,
    variables: HashMap<LocalId, Variable>,
    local_types: Vec<(Name, Ty)>,
    /// For a function literal, the names that the function around it may declare.
    captured: HashSet<&'a str>,
    /// The function's results, and the locals that hold them if they are named.
    results: Vec<(Ty, Option<LocalId>)>,
    /// The errors that an enclosing `if` has found not to be nil.
    failures: Vec<LocalId>,
    /// The labels in scope, and what a `goto` to each becomes.
    gotos: Vec<(&'a str, StmtKind)>,
    /// The function literals that are being lowered in place, and the label that ends each.
    inlined: Vec<(Span, Label)>,
    iota: Option<i64>,
    /// The first statement, before which nothing has been read.
    opening: Option<Span>,
    role: Role,
    /// No proof reads it.
    is_for_runs: bool,
    /// It slices something, so two of its slices may share their items.
    has_slicing: bool,
    /// A deferred function may change what it returns.
    is_wrapped: bool,
    /// It has a `goto` that no block or loop can stand for.
    is_tangled: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A returned error is raised.
    Subject,
    /// A returned error is a value, for the caller to test.
    Helper,
    Test,
}

#[derive(Clone)]
struct Variable {
    ty: Ty,
    /// For a constant.
    value: Option<Value>,
    /// The literal that it starts with: a table, or a function.
    literal: Option<Span>,
    is_addressed: bool,
}

impl<'a> Lowering<'a> {
    fn new(names: &'a Names<'a>, role: Role) -> Self {
        Self {
            names,
            scopes: Scopes::default(),
            variables: HashMap::default(),
            local_types: Vec::new(),
            captured: HashSet::default(),
            results: Vec::new(),
            failures: Vec::new(),
            gotos: Vec::new(),
            inlined: Vec::new(),
            iota: None,
            opening: None,
            role,
            is_for_runs: false,
            has_slicing: false,
            is_wrapped: false,
            is_tangled: false,
        }
    }

    fn declare(&mut self, name: &str, ty: Ty) -> LocalId {
        let local = self.scopes.declare(name, self.names.model(&ty));
        self.variables
            .insert(local, Variable { ty, value: None, literal: None, is_addressed: false });
        local
    }

    /// The local that an expression names.
    fn variable(&self, node: Syntax) -> Option<(LocalId, &Variable)> {
        let local = self.scopes.find(node.text()).filter(|_| node.kind() == "identifier")?;
        Some((local, self.variables.get(&local)?))
    }

    /// Whether a name means something else here than at the top of the file.
    fn is_hidden(&self, name: &str) -> bool {
        self.scopes.find(name).is_some() || self.captured.contains(name)
    }

    fn in_block<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let types = self.local_types.len();
        self.scopes.enter_block();
        let lowered = lower(self);
        self.scopes.leave_block();
        self.local_types.truncate(types);
        lowered
    }

    /// A label that no `break` in the source can name.
    fn new_label(&mut self) -> Label {
        let label = self.scopes.enter_breakable(crate::languages::Breakable::Block, None);
        self.scopes.leave_breakable();
        label
    }

    fn written_type(&self, node: Option<Syntax>) -> Ty {
        node.and_then(|it| self.names.ty(it, &self.local_types)).unwrap_or(Ty::Unknown)
    }

    fn plain(&self, ty: &Ty) -> Ty {
        self.names.underlying(ty)
    }

    /// The child under a field, which only a broken tree lacks.
    fn operand(&mut self, parent: Syntax<'a>, field: &str) -> Typed {
        match parent.field(field) {
            Some(child) => self.expression(child),
            None => self.unknown(parent.span(), Ty::Unknown, Vec::new(), Effect::Any),
        }
    }

    fn unknown(&self, span: Span, ty: Ty, parts: Vec<Node>, effect: Effect) -> Typed {
        Node::unknown(span, self.names.model(&ty), parts, effect).of(ty)
    }

    /// A value that is not modelled, and whose making changes nothing.
    fn opaque(&self, span: Span, ty: Ty, parts: Vec<Node>) -> Typed {
        self.unknown(span, ty, parts, Effect::MayFail)
    }

    fn zero_value(&self, ty: &Ty) -> Value {
        if self.is_for_runs { self.names.zero_for_runs(ty, 0) } else { self.names.zero(ty) }
    }

    fn zero(&self, span: Span, ty: &Ty) -> Node {
        match self.zero_value(ty) {
            Value::Unknown => self.unknown(span, ty.clone(), Vec::new(), Effect::None).node,
            zero => Node::constant(span, zero),
        }
    }
}

impl Node {
    fn of(self, ty: Ty) -> Typed {
        Typed { node: self, ty }
    }
}

/// A value that is given once some others have been evaluated.
fn after(span: Span, mut parts: Vec<Node>, value: Node) -> Node {
    parts.retain(|it| it.value().is_none());
    Node::block(span, parts.into_iter().map(Stmt::eval).collect(), value)
}

fn length(span: Span, container: Node) -> Node {
    Node::apply(span, Op::Len(Unit::Bytes), vec![container])
}

fn field(span: Span, owner: Node, name: &str) -> Node {
    Node::apply(span, Op::Field(name.into()), vec![owner])
}

fn native(span: Span, native: &'static Native, arg: Node) -> Node {
    Node::apply(span, Op::Native(native), vec![arg])
}

fn nodes(values: Vec<Typed>) -> Vec<Node> {
    values.into_iter().map(|it| it.node).collect()
}

fn without_brackets(mut node: Syntax) -> Syntax {
    while let ("parenthesized_expression" | "literal_element", Some(inner)) =
        (node.kind(), node.children().pop())
    {
        node = inner;
    }
    node
}

/// Whether `test` holds of a node or of any node in it.
fn contains<'t>(node: Syntax<'t>, mut test: impl FnMut(Syntax<'t>) -> bool) -> bool {
    let mut is_found = false;
    node.walk(|it| {
        is_found = is_found || test(it);
        !is_found
    });
    is_found
}
