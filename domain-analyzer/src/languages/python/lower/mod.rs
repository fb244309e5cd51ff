//! Turns functions and tests into programs.

mod assignments;
mod builtins;
mod calls;
mod comprehensions;
mod conditions;
mod expressions;
mod functions;
mod handlers;
mod methods;
mod patterns;
mod regex;
mod statements;
mod strings;
mod test_code;

use foldhash::HashMap;

pub use functions::{
    AS_METHOD, Decoration, SETTER, detached, function, generated_constructor, inherited,
    param_name, property_field, surroundings,
};
pub use methods::character_test;
pub use strings::bytes_literal;
pub use test_code::tests;

use super::names::{Binding, Bindings, Class, Names, Symbol, dotted};
use crate::languages::nodes::{
    built_in, compare, effect, int, null, set_field, text, truth, unknown,
};
use crate::languages::{Breakable, Scopes, Syntax};
use crate::model::*;

/// An expression outside any function.
pub fn expression(names: &Names, expression: Syntax) -> Node {
    Lowering::new(names.clone()).expression(expression)
}

/// A program that returns the value of such an expression, or a function with its decorators.
pub fn evaluation(names: &Names, expression: Syntax) -> Option<Program> {
    let span = Some(expression).filter(|it| !it.is_too_deep() && !it.has_error())?.span();
    let mut lowering = Lowering::new(names.clone());
    let value = match expression.kind() {
        "function_definition" => lowering.decorated(expression),
        _ => lowering.expression(expression),
    };
    let body = vec![Stmt::new(span, StmtKind::Return(Some(value)))];
    Some(
        lowering.into_program(
            &crate::languages::Site { name: String::new(), span, name_span: span },
            body,
        ),
    )
}

struct Lowering<'a> {
    names: Names<'a>,
    scopes: Scopes,
    /// Names that are no locals, and mean something else here than at the top of the file.
    aliases: HashMap<Name, Symbol>,
    /// What each local has been given so far. It picks among operations, and proves nothing.
    hints: HashMap<LocalId, Type>,
    /// For a local that holds a table or one of its rows, the type of each column.
    columns: HashMap<LocalId, Vec<Type>>,
    /// Locals that are assigned once, and the expression that they are given.
    written_as: HashMap<LocalId, Span>,
    /// `self` or `cls`, and the class that it stands for.
    receiver: Option<(Name, Class)>,
    is_test: bool,
    is_constructor: bool,
    is_generator: bool,
    /// The receiver is a stand-in, and so has nothing of its class.
    is_detached: bool,
}

impl<'a> Lowering<'a> {
    fn new(names: Names<'a>) -> Self {
        Self {
            names,
            scopes: Scopes::default(),
            aliases: HashMap::default(),
            hints: HashMap::default(),
            columns: HashMap::default(),
            written_as: HashMap::default(),
            receiver: None,
            is_test: false,
            is_constructor: false,
            is_generator: false,
            is_detached: false,
        }
    }

    /// A name is local to the whole of the function that binds it.
    fn declare_locals(&mut self, body: Syntax) {
        let bindings = Bindings::of(body);
        for (name, binding) in bindings.iter() {
            match binding {
                _ if self.scopes.find(name).is_some() => {}
                Binding::Import(import) => {
                    self.aliases.insert(name.clone(), self.names.imported(import));
                }
                _ => {
                    let local = self.scopes.declare(name.clone(), Type::Any);
                    if let Binding::Value(span) = binding {
                        self.written_as.insert(local, *span);
                    }
                }
            }
        }
        if body.text().contains("nonlocal") {
            body.walk(|node| {
                let names = (node.kind() == "nonlocal_statement").then(|| node.children());
                for name in names.into_iter().flatten() {
                    self.scopes.find(name.text()).inspect(|local| self.scopes.share(*local));
                }
                true
            });
        }
    }

    /// What an expression names, unless it starts with a local.
    fn symbol(&self, expression: Syntax) -> Symbol {
        let Some(name) = dotted(expression) else { return Symbol::Unknown };
        let mut parts = name.split('.');
        let first = parts.next().unwrap_or_default();
        match self.aliases.get(first) {
            _ if self.scopes.find(first).is_some() => Symbol::Unknown,
            Some(alias) => parts.fold(alias.clone(), |of, part| self.names.member(&of, part)),
            None => self.names.lookup(&name),
        }
    }

    fn external(&self, expression: Syntax) -> String {
        match self.symbol(expression) {
            Symbol::External(name) => name,
            _ => String::new(),
        }
    }

    fn is_receiver(&self, expression: Syntax) -> bool {
        self.receiver.as_ref().is_some_and(|(name, _)| **name == *expression.text())
    }

    fn ty(&self, node: &Node) -> Type {
        let of_local = |local| self.hints.get(&local).unwrap_or(self.scopes.ty(local)).clone();
        node.ty(&of_local).present().clone()
    }

    /// For a loop that no `break` of the user's can leave.
    fn new_label(&mut self) -> Label {
        let label = self.scopes.enter_breakable(Breakable::Block, None);
        self.scopes.leave_breakable();
        label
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

/// A call of a value, of which only a run knows the code.
fn call_of_value(span: Span, callee: Node, args: Vec<Node>) -> Node {
    Node::call(span, Call { callee: Some(callee), args, ..Call::asking("") })
}

/// A call of a function of the library, which only a run follows.
fn library_call(span: Span, name: &str, args: Vec<Node>, effect: Effect) -> Node {
    let callee = Some(Node::constant(span, Value::named(None, name)));
    Node::call(span, Call { callee, args, effect, ..Call::asking(name) })
}

/// After the statements, a run evaluates `exact`, and the analysis makes do with `rough`.
fn in_a_run(span: Span, mut statements: Vec<Stmt>, exact: Node, rough: Node) -> Node {
    let mark = Call { callee: Some(exact), effect: Effect::None, ..Call::asking(Call::IN_A_RUN) };
    statements.push(Stmt::eval(Node::call(span, mark)));
    Node::block(span, statements, rough)
}

/// Stops a run unless the built-in of this name takes the operands.
fn run_check(span: Span, name: &str, operands: Vec<Node>) -> Stmt {
    let check = built_in(span, name, Type::Any, operands, Effect::MayFail);
    Stmt::eval(in_a_run(span, Vec::new(), check, null(span)))
}

fn length(span: Span, container: Node) -> Node {
    Node::apply(span, Op::Len(Unit::Chars), vec![container])
}

fn index(span: Span, container: Node, key: Node) -> Node {
    Node::apply(span, Op::Index(Lookup::FromEnd), vec![container, key])
}

fn native(span: Span, native: &'static Native, args: Vec<Node>) -> Node {
    Node::apply(span, Op::Native(native), args)
}
