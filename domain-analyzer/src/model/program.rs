//! The form that functions of every language are lowered to.
//!
//! A lowering must never say more than it knows. What it cannot model becomes `NodeKind::Unknown`,
//! and a variable that such code may change is assigned an unknown.

use std::sync::Arc;

use super::{
    Expected, Expr, Fault, FilePath, Meaning, Name, Need, Op, RecordType, Span, Type, Value,
};

/// A function, or the body of a test.
#[derive(Clone, Debug)]
pub struct Program {
    pub path: FilePath,
    /// The text of the whole file, which the spans refer to.
    pub text: Arc<str>,
    /// With its class, if it has one: `Cart.total`.
    pub name: String,
    pub span: Span,
    pub name_span: Span,
    pub kind: FunctionKind,
    /// The receiver, if there is one, comes first. Parameter `n` is local `n`.
    pub params: Vec<Param>,
    pub locals: Vec<Local>,
    pub body: Vec<Stmt>,
    /// What a `Return` gives: without the `Result`, the `error` or the promise around it.
    pub result: Type,
    pub result_spelled: Option<Name>,
    /// The declared result rules out falling off the end.
    pub promises_value: bool,
    pub is_async: bool,
    /// Why a test cannot call it: "it is private".
    pub obstacle: Option<String>,
    /// A call may give something else than the body returns: a generator, an unknown decorator.
    pub wrapped: bool,
    /// It is wrapped only as a generator, so a test gathers its items in a list.
    pub is_generator: bool,
    pub sealed: Sealed,
    pub dialect: &'static Dialect,
}

/// Objects that refuse a change, or that would keep it for the next test. A run stops at one.
#[derive(Clone, Debug, Default)]
pub struct Sealed {
    /// With all their parts. They are known by address, which folding into a larger one keeps.
    pub constants: Vec<Value>,
    /// The nodes that give such an object.
    pub results: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Free,
    /// Called on a class.
    Static,
    /// Called on a receiver.
    Method,
    /// Read as a field of a receiver.
    Property,
    /// Has no receiver among its parameters: the new record is the first local after them.
    Constructor,
}

#[derive(Clone, Debug)]
pub struct Param {
    pub name: Name,
    pub span: Span,
    pub ty: Type,
    /// The type as the source spells it, for languages whose tests must name it.
    pub spelled: Option<Name>,
    /// `Unknown` for a default that is not a constant.
    pub default: Option<Value>,
    /// What the declaration says of `Expr::item(0)`: a literal union, a validation bound.
    pub allowed: Option<Expr>,
    pub passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    Positional,
    NamedOnly,
    /// Gathers the remaining arguments. A written test passes none.
    Rest,
}

pub type LocalId = usize;
pub type Label = usize;

#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for a temporary.
    pub name: Name,
    /// `Any` where it is not declared.
    pub ty: Type,
    /// A call may assign it: a closure does so, or its address was taken.
    pub shared: bool,
}

/// The little that the analysis must know of a language, beyond its choice of operations.
#[derive(Debug)]
pub struct Dialect {
    /// What a function gives when it ends without a `return`, and how users write that.
    pub nothing: (Value, &'static str),
    /// Declared types are enforced, so a proof may rest on them.
    pub enforces_types: bool,
    /// Integers are doubles, and so are exact only up to 2^53.
    pub integers_are_doubles: bool,
    /// `==` compares lists by their items and not by identity.
    pub equality_by_value: bool,
    /// Lists, maps and records are never copied, so a change is seen under all their names.
    /// Without it, a run stops at a change to one that has several.
    pub shares_objects: bool,
    /// How the names of library calls end that are not modelled, but work wherever a test runs.
    pub harmless_calls: &'static [&'static str],
    /// A test can pass null for a parameter of a type that it cannot build.
    pub has_null: bool,
    /// The error that a fault raises, then the errors that it derives from. Empty where the
    /// fault cannot be caught, or where the language would go on instead.
    pub errors: fn(Fault) -> &'static [&'static str],
}

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub kind: NodeKind,
}

#[derive(Clone, Debug)]
pub enum NodeKind {
    Const(Value),
    Local(LocalId),
    /// `And`, `Or` and `If` evaluate only the operands that they need.
    Apply(Op, Vec<Node>),
    /// A variable outside the function that is not a known constant.
    Outside(Name, Type),
    Call(Box<Call>),
    /// Code that is not modelled. Its parts are evaluated first, for the calls and tests in them.
    Unknown {
        ty: Type,
        parts: Vec<Node>,
        effect: Effect,
    },
    /// Runs the statements, then gives the value.
    Block(Vec<Stmt>, Box<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Changes nothing and cannot fail: logging, a lambda.
    None,
    /// Changes nothing.
    MayFail,
    /// May change any field, item, outside variable or shared local: `await`, a macro.
    Any,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// The last part of the callee's name: `total` in `cart.total()`.
    pub name: Name,
    /// How to find the callee, where the lowering can tell. It is looked up only when needed.
    pub reference: Option<Reference>,
    /// A subclass may replace the callee, so no proof may rest on its body.
    pub overridable: bool,
    pub receiver: Option<Node>,
    /// What is called, as a value. Only a run looks at it, and takes it as one more operand.
    pub callee: Option<Node>,
    /// A spread argument is an `Unknown` here, and sets `spread`.
    pub args: Vec<Node>,
    pub named: Vec<(Name, Node)>,
    pub spread: bool,
    /// A part of the language that only a run works out, by its name.
    pub is_built_in: bool,
    pub result: Type,
    /// What it may do where its callee is not followed.
    pub effect: Effect,
    /// It most likely gives its first operand, as a cast does. No proof rests on that.
    pub passes_on: bool,
}

/// A name as it is seen from the top level of a file: `limits.clamp`, `Cart.total`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub file: FilePath,
    pub name: Name,
}

#[derive(Clone, Debug)]
pub struct Stmt {
    pub span: Span,
    pub kind: StmtKind,
}

#[derive(Clone, Debug)]
pub enum StmtKind {
    Assign(Target, Node),
    Eval(Node),
    /// Runs the first arm whose test holds: an if ladder, a switch or a match.
    If {
        arms: Vec<Arm>,
        /// With the span of its `else` or `default`, which is empty if the compiler demands it.
        otherwise: Option<(Span, Vec<Stmt>)>,
    },
    /// While `test` holds, runs `body` and then `step`. A `Continue` goes on with `step`.
    Loop {
        label: Label,
        test: Option<Node>,
        body: Vec<Stmt>,
        step: Vec<Stmt>,
    },
    /// Runs `body` for each of `Value::items`.
    Each {
        label: Label,
        item: LocalId,
        items: Node,
        /// Where each item is written, for a table in the same file.
        rows: Vec<Span>,
        body: Vec<Stmt>,
    },
    /// A block that a `Break` can leave.
    Labeled(Label, Vec<Stmt>),
    Break(Label),
    Continue(Label),
    Return(Option<Node>),
    /// A `raise`, a `throw`, a panic or a returned error.
    Raise {
        /// As the function's file writes it: `ValueError`, `errors.TooOld`, `panic`, `Err`.
        /// Empty where it is not known, as when a caught error is raised again.
        error: Name,
        message: Vec<Node>,
    },
    Try {
        body: Vec<Stmt>,
        handlers: Vec<Handler>,
        /// Runs after a body that raised nothing, beyond the reach of the handlers.
        otherwise: Vec<Stmt>,
        finally: Vec<Stmt>,
    },
    /// In a test: the runner skips these statements, so their calls are to-dos.
    Skipped(Vec<Stmt>),
}

#[derive(Clone, Debug)]
pub struct Arm {
    /// A Boolean. Its span is where findings on the arm are shown.
    pub test: Node,
    pub body: Vec<Stmt>,
    /// No branch that the user wrote, or one that is meant never to run: a desugaring, an
    /// `assert`, the last arm of an exhaustive match. It is never reported.
    pub implicit: bool,
}

/// A local, or a part of one.
#[derive(Clone, Debug)]
pub struct Target {
    pub local: LocalId,
    pub path: Vec<Step>,
}

#[derive(Clone, Debug)]
pub enum Step {
    Field(Name),
    Index(Node),
    /// A new item at the end of a list.
    Push,
}

#[derive(Clone, Debug)]
pub struct Handler {
    /// Empty for a handler that takes every error.
    pub errors: Vec<Name>,
    pub body: Vec<Stmt>,
}

/// Whether a function is a helper, which is analysed as a part of its callers.
pub fn is_short(function: Span) -> bool {
    const MAX_HELPER_BYTES: usize = 2000;
    function.range().len() <= MAX_HELPER_BYTES
}

/// Finds the functions that a program calls.
pub trait Library {
    fn function(&self, call: &Call) -> Option<Arc<Program>>;

    /// The function, if it is short enough to be a helper.
    fn helper(&self, call: &Call) -> Option<Arc<Program>> {
        self.function(call).filter(|it| is_short(it.span))
    }

    /// The function lowered again, for runs alone, if its language does that. No proof reads it,
    /// so it can follow much more code, and take arguments that the solver cannot build.
    fn for_runs(&self, _function: &Program) -> Option<Arc<Program>> {
        None
    }

    /// Whether a test can be written that gives these arguments and checks this outcome.
    fn can_test(&self, _function: &Program, _arguments: &[Value], _outcome: &Expected) -> bool {
        true
    }

    /// Whether to take a call for one that changes nothing.
    fn overlooks(&self, _call: &Call) -> bool {
        false
    }

    /// For each parameter, values that a test can build beyond those that its type describes.
    fn samples(&self, _function: &Program) -> Option<Vec<Vec<Value>>> {
        None
    }

    /// The getters by which a test sees an argument, or else the result. Each takes the object.
    /// `None` where a test compares such a value as it is.
    fn readers(&self, _function: &Program, _argument: Option<usize>) -> Option<Vec<Arc<Program>>> {
        None
    }

    /// What some code of `caller` does with these very operands.
    fn meaning(&self, _caller: &Program, _need: Need, _operands: &[Value]) -> Option<Meaning> {
        None
    }
}

impl Program {
    /// The name without its class.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    /// The name that a call of it has. A constructor goes by its class.
    pub fn called_as(&self) -> &str {
        let class = self.name.rsplit('.').nth(1).filter(|_| self.kind == FunctionKind::Constructor);
        class.unwrap_or(self.short_name())
    }

    pub fn has_receiver(&self) -> bool {
        matches!(self.kind, FunctionKind::Method | FunctionKind::Property)
    }

    /// Whether it is a method that a test calls through its class, on a stand-in for the receiver.
    pub fn is_detached(&self) -> bool {
        self.has_receiver() && self.params[0].ty == Type::Any
    }

    pub fn is(&self, other: &Self) -> bool {
        self.name_span == other.name_span && self.path == other.path
    }

    /// The local and the type of the record that a constructor makes.
    pub fn new_record(&self) -> Option<(LocalId, &Arc<RecordType>)> {
        let local = self.params.len();
        let Type::Record(of) = &self.locals.get(local)?.ty else { return None };
        (self.kind == FunctionKind::Constructor).then_some((local, of))
    }

    /// Whether a call gives just what the body returns.
    pub fn is_plain(&self) -> bool {
        !self.wrapped && !self.is_async && self.kind != FunctionKind::Constructor
    }

    /// The value of each parameter, given those of a call's operands.
    pub fn arguments(&self, call: &Call, operands: &[Value]) -> Option<Vec<Value>> {
        let value = |(param, operand): (&Param, Option<usize>)| match operand {
            Some(at) => param.receives(operands[at].clone()),
            None => self.omitted(param).unwrap_or_else(|| param.when_left_out()),
        };
        Some(std::iter::zip(&self.params, self.bind(call)?).map(value).collect())
    }

    /// The value of a parameter that a call leaves out. A language with `undefined` allows that for any.
    pub fn omitted(&self, param: &Param) -> Option<Value> {
        let is_lenient =
            self.dialect.nothing.0 == Value::Undefined && param.passing != Passing::Rest;
        param.default.clone().or(is_lenient.then_some(Value::Undefined))
    }

    /// For each parameter, the argument that a call gives it: its position among the receiver,
    /// the positional and the named arguments, or `None` for its default. There is no answer for
    /// a call that does not fit.
    pub fn bind(&self, call: &Call) -> Option<Vec<Option<usize>>> {
        let first_named = usize::from(call.receiver.is_some()) + call.args.len();
        let unused_receiver = call.receiver.is_some() && !self.has_receiver();
        let mut positional = usize::from(unused_receiver)..first_named;
        let mut named_left = call.named.len();
        let mut bound = Vec::new();
        for param in &self.params {
            let by_name = call.named.iter().position(|(name, _)| *name == param.name);
            named_left -= usize::from(by_name.is_some());
            bound.push(match (param.passing, by_name) {
                (Passing::Rest, _) | (Passing::NamedOnly, None) => None,
                (_, Some(position)) => Some(first_named + position),
                (Passing::Positional, None) => positional.next(),
            });
        }
        let complete = std::iter::zip(&self.params, &bound).all(|(param, argument)| {
            argument.is_some() || self.omitted(param).is_some() || param.passing == Passing::Rest
        });
        (complete && !call.spread && positional.is_empty() && named_left == 0).then_some(bound)
    }
}

impl Target {
    /// The indices and keys on the way to the part.
    pub fn keys(&self) -> impl Iterator<Item = &Node> {
        self.path
            .iter()
            .filter_map(|step| if let Step::Index(key) = step { Some(key) } else { None })
    }
}

impl Param {
    /// Its value in a call that gives it no argument.
    pub fn when_left_out(&self) -> Value {
        match (self.passing, &self.ty) {
            (Passing::Rest, Type::Map(..)) => Value::Map(Arc::default()),
            (Passing::Rest, Type::List(shape, _)) => Value::List(*shape, Arc::default()),
            (Passing::Rest, _) => Value::list(Vec::new()),
            _ => self.default.clone().unwrap_or(Value::Unknown),
        }
    }

    pub fn new(name: impl Into<Name>, span: Span, ty: Type) -> Self {
        let (name, passing) = (name.into(), Passing::Positional);
        Self { name, span, ty, spelled: None, default: None, allowed: None, passing }
    }

    /// The value that an argument gives it: to pass `undefined` is to ask for the default.
    pub fn receives(&self, argument: Value) -> Value {
        self.default.clone().filter(|_| argument == Value::Undefined).unwrap_or(argument)
    }
}

impl Call {
    pub fn changes_nothing(&self) -> bool {
        self.is_built_in && self.effect != Effect::Any
    }

    /// A call of an unknown function, without arguments yet.
    pub fn to(name: impl Into<Name>) -> Self {
        Self {
            name: name.into(),
            reference: None,
            overridable: false,
            receiver: None,
            callee: None,
            args: Vec::new(),
            named: Vec::new(),
            spread: false,
            is_built_in: false,
            result: Type::Any,
            effect: Effect::Any,
            passes_on: false,
        }
    }

    /// The receiver, the positional and the named arguments, in that order.
    pub fn operands(&self) -> impl Iterator<Item = &Node> {
        self.receiver.iter().chain(&self.args).chain(self.named.iter().map(|(_, node)| node))
    }
}

impl Node {
    pub fn constant(span: Span, value: Value) -> Self {
        Self { span, kind: NodeKind::Const(value) }
    }

    pub fn local(span: Span, local: LocalId) -> Self {
        Self { span, kind: NodeKind::Local(local) }
    }

    /// Folds constant operands, so that [`Node::value`] evaluates a constant's definition.
    pub fn apply(span: Span, op: Op, args: Vec<Self>) -> Self {
        let values: Option<Vec<Value>> = args.iter().map(|arg| arg.value().cloned()).collect();
        match values.map(|values| op.apply(&values)) {
            Some(Ok(value)) if value != Value::Unknown => Self::constant(span, value),
            _ => Self { span, kind: NodeKind::Apply(op, args) },
        }
    }

    pub fn call(span: Span, call: Call) -> Self {
        Self { span, kind: NodeKind::Call(Box::new(call)) }
    }

    pub fn unknown(span: Span, ty: Type, parts: Vec<Self>, effect: Effect) -> Self {
        Self { span, kind: NodeKind::Unknown { ty, parts, effect } }
    }

    pub fn block(span: Span, statements: Vec<Stmt>, value: Self) -> Self {
        if statements.is_empty() {
            return value;
        }
        Self { span, kind: NodeKind::Block(statements, Box::new(value)) }
    }

    /// Its value where a local has this one, if it reads nothing else.
    pub fn value_for(&self, local: LocalId, value: &Value) -> Option<Value> {
        match &self.kind {
            NodeKind::Local(it) if *it == local => Some(value.clone()),
            NodeKind::Apply(op, parts) => {
                let args: Option<Vec<Value>> =
                    parts.iter().map(|it| it.value_for(local, value)).collect();
                op.apply(&args?).ok()
            }
            _ => self.value().cloned(),
        }
    }

    pub fn negated(self) -> Self {
        Self::apply(self.span, Op::Not, vec![self])
    }

    pub fn value(&self) -> Option<&Value> {
        if let NodeKind::Const(value) = &self.kind { Some(value) } else { None }
    }
}

impl Stmt {
    pub fn new(span: Span, kind: StmtKind) -> Self {
        Self { span, kind }
    }

    pub fn assign(span: Span, local: LocalId, value: Node) -> Self {
        Self::new(span, StmtKind::Assign(Target { local, path: Vec::new() }, value))
    }

    pub fn eval(node: Node) -> Self {
        Self::new(node.span, StmtKind::Eval(node))
    }

    pub fn raise(span: Span, error: impl Into<Name>, message: Vec<Node>) -> Self {
        Self::new(span, StmtKind::Raise { error: error.into(), message })
    }

    /// A branch that the user did not write as one.
    pub fn implicit_if(test: Node, body: Vec<Self>) -> Self {
        let span = test.span;
        let arms = vec![Arm { test, body, implicit: true }];
        Self::new(span, StmtKind::If { arms, otherwise: None })
    }
}
