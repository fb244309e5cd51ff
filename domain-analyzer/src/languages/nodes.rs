//! Desugarings that several languages need.

use super::Scopes;
use crate::model::*;

/// Levels of operations up to which an expression is repeated instead of kept in a temporary.
const MAX_REPEATED_DEPTH: usize = 3;

impl Node {
    /// The type that its form gives it, or `Any`.
    pub fn ty(&self, of_local: &dyn Fn(LocalId) -> Type) -> Type {
        match &self.kind {
            NodeKind::Const(value) => value.ty(),
            NodeKind::Local(local) => of_local(*local),
            NodeKind::Apply(op, _) if op.is_test() => Type::Bool,
            NodeKind::Apply(op, args) => {
                op.result_type(&args.iter().map(|arg| arg.ty(of_local)).collect::<Vec<_>>())
            }
            NodeKind::Outside(_, ty) | NodeKind::Unknown { ty, .. } => ty.clone(),
            NodeKind::Call(call) => call.result.clone(),
            NodeKind::Block(_, value) => value.ty(of_local),
        }
    }

    /// Whether it is a Boolean, whatever the variables hold.
    pub fn is_test(&self) -> bool {
        self.ty(&|_| Type::Any) == Type::Bool
            && !matches!(&self.kind, NodeKind::Call(it) if !it.is_built_in)
    }

    /// This value as a condition.
    pub fn truthy(self, truth: Truth) -> Self {
        if self.is_test() { self } else { Self::apply(self.span, Op::Truthy(truth), vec![self]) }
    }

    /// As [`Node::value`], but a table with parts that are not constant has `Unknown` for them.
    pub fn partial_value(&self) -> Value {
        match &self.kind {
            NodeKind::Const(value) => value.clone(),
            NodeKind::Apply(op, parts) if op.is_constructor() => {
                let parts: Vec<_> = parts.iter().map(Self::partial_value).collect();
                op.apply(&parts).unwrap_or(Value::Unknown)
            }
            _ => Value::Unknown,
        }
    }

    /// All of the tests, which is true if there are none.
    pub fn all(span: Span, tests: Vec<Self>) -> Self {
        Self::joined(span, Op::And, tests)
    }

    pub fn any(span: Span, tests: Vec<Self>) -> Self {
        Self::joined(span, Op::Or, tests)
    }

    fn joined(span: Span, op: Op, tests: Vec<Self>) -> Self {
        match <[Self; 1]>::try_from(tests) {
            Ok([only]) => only,
            Err(tests) => Self::apply(span, op, tests),
        }
    }

    fn is_repeatable(&self, depth: usize) -> bool {
        match &self.kind {
            NodeKind::Const(_) | NodeKind::Local(_) => true,
            NodeKind::Apply(_, args) => {
                depth > 0 && args.iter().all(|arg| arg.is_repeatable(depth - 1))
            }
            _ => false,
        }
    }
}

impl Stmt {
    /// A loop over items that are not the rows of a table.
    pub fn each(span: Span, label: Label, item: LocalId, items: Node, body: Vec<Self>) -> Self {
        Self::new(span, StmtKind::Each { label, item, items, rows: Vec::new(), body })
    }
}

impl Scopes {
    /// For a value that is evaluated once and used twice: its first use, and any later one. No
    /// assignment may come between them.
    pub fn reuse(&mut self, node: Node) -> (Node, Node) {
        let (span, mut setup) = (node.span, Vec::new());
        let again = self.repeatable(node, &mut setup);
        (Node::block(span, setup, again.clone()), again)
    }

    /// A node that can be read many times, once `setup` has run and until the next assignment.
    pub fn repeatable(&mut self, node: Node, setup: &mut Vec<Stmt>) -> Node {
        if node.is_repeatable(MAX_REPEATED_DEPTH) { node } else { self.keep(node, setup) }
    }

    /// A node that has this value once `setup` has run, whatever is assigned later.
    pub fn keep(&mut self, node: Node, setup: &mut Vec<Stmt>) -> Node {
        if node.value().is_some() { node } else { self.held(node, setup) }
    }

    /// The same, and a literal list or object is made once, as `a = b = []` needs.
    pub fn held(&mut self, node: Node, setup: &mut Vec<Stmt>) -> Node {
        if node.value().is_some_and(|it| !it.is_compound()) {
            return node;
        }
        let (span, ty) = (node.span, node.ty(&|local| self.ty(local).clone()));
        let temporary = self.temporary(ty);
        setup.push(Stmt::assign(span, temporary, node));
        Node::local(span, temporary)
    }

    /// `left or right` and `left and right` where they give an operand, and not a Boolean.
    pub fn short_circuit(&mut self, op: Op, truth: Truth, left: Node, right: Node) -> Node {
        let span = left.span.to(right.span);
        if left.is_test() && right.is_test() {
            return Node::apply(span, op, vec![left, right]);
        }
        // `(a or b) or c` is lowered as `a or (b or c)`, which holds each operand twice and no more.
        let (kept, rest) = if op == Op::Or { (1, 2) } else { (2, 1) };
        if let NodeKind::Apply(Op::If, parts) = &left.kind
            && parts[0].span == parts[kept].span
            && matches!(parts[0].kind, NodeKind::Apply(Op::Truthy(_), _) | NodeKind::Block(..))
        {
            let mut parts = parts.clone();
            parts[rest] = self.short_circuit(op, truth, parts[rest].clone(), right);
            return Node::apply(span, Op::If, parts);
        }
        let (first, again) = self.reuse(left);
        let (then, otherwise) = if op == Op::Or { (again, right) } else { (right, again) };
        Node::apply(span, Op::If, vec![first.truthy(truth), then, otherwise])
    }
}

/// A value that is not modelled, and whose making changes nothing.
pub fn unknown(span: Span, ty: Type, parts: Vec<Node>) -> Node {
    Node::unknown(span, ty, parts, Effect::MayFail)
}

/// Code that is not modelled, and may change anything.
pub fn effect(span: Span, parts: Vec<Node>) -> Node {
    Node::unknown(span, Type::Any, parts, Effect::Any)
}

pub fn int(span: Span, whole: i64) -> Node {
    Node::constant(span, Value::int(whole))
}

pub fn null(span: Span) -> Node {
    Node::constant(span, Value::Null)
}

pub fn truth(span: Span, truth: bool) -> Node {
    Node::constant(span, Value::Bool(truth))
}

pub fn text(span: Span, text: &str) -> Node {
    Node::constant(span, Value::text(text))
}

pub fn compare(span: Span, left: Node, cmp: Cmp, right: Node) -> Node {
    Node::apply(span, Op::Compare(cmp), vec![left, right])
}

pub fn is_null(value: Node) -> Node {
    let span = value.span;
    compare(span, value, Cmp::Eq, null(span))
}

/// Raises an error where the language does so by itself.
pub fn raise_if(test: Node, error: &str) -> Stmt {
    let span = test.span;
    Stmt::implicit_if(test, vec![Stmt::raise(span, error, Vec::new())])
}

/// A statement after which nothing is known of any field: a lock, a store that is not modelled.
pub fn anything(span: Span, parts: Vec<Node>) -> Stmt {
    Stmt::eval(effect(span, parts))
}

/// A value that only a run works out, by asking the language for its meaning.
pub fn built_in(span: Span, name: &str, result: Type, args: Vec<Node>, effect: Effect) -> Node {
    Node::call(span, Call { is_built_in: true, effect, args, result, ..Call::to(name) })
}

/// `object.name = value`, where the class may have a setter. The call's name ends in `=`.
pub fn set_field(span: Span, object: Node, name: &str, value: Node) -> Stmt {
    let call = Call { receiver: Some(object), args: vec![value], ..Call::to(format!("{name}=")) };
    Stmt::eval(Node::call(span, Call { is_built_in: true, effect: Effect::Any, ..call }))
}
