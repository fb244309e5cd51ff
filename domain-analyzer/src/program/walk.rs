//! Looks at every statement and node of a program, in no particular order.

use crate::model::{Effect, LocalId, Node, NodeKind, Op, Step, Stmt, StmtKind, Value};

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Stmt(&'a Stmt),
    Node(&'a Node),
}

pub fn walk(statements: &[Stmt]) -> impl Iterator<Item = Part<'_>> {
    walk_from(statements.iter().map(Part::Stmt).collect())
}

pub fn walk_node(node: &Node) -> impl Iterator<Item = Part<'_>> {
    walk_from(vec![Part::Node(node)])
}

fn walk_from(mut pending: Vec<Part<'_>>) -> impl Iterator<Item = Part<'_>> {
    std::iter::from_fn(move || {
        let next = pending.pop()?;
        match next {
            Part::Stmt(statement) => statement_parts(statement, &mut pending),
            Part::Node(node) => node_parts(node, &mut pending),
        }
        Some(next)
    })
}

fn statement_parts<'a>(statement: &'a Stmt, parts: &mut Vec<Part<'a>>) {
    let block = |block: &'a [Stmt]| block.iter().map(Part::Stmt);
    match &statement.kind {
        StmtKind::Assign(target, value) => {
            parts.extend(target.keys().chain([value]).map(Part::Node));
        }
        StmtKind::Eval(node) | StmtKind::Return(Some(node)) => parts.push(Part::Node(node)),
        StmtKind::If { arms, otherwise } => {
            parts.extend(
                arms.iter().flat_map(|arm| block(&arm.body).chain([Part::Node(&arm.test)])),
            );
            parts.extend(otherwise.iter().flat_map(|(_, body)| block(body)));
        }
        StmtKind::Loop { test, body, step, .. } => {
            parts.extend(test.iter().map(Part::Node).chain(block(body)).chain(block(step)));
        }
        StmtKind::Each { items, body, .. } => parts.extend(block(body).chain([Part::Node(items)])),
        StmtKind::Labeled(_, body) | StmtKind::Skipped(body) => parts.extend(block(body)),
        StmtKind::Raise { message, .. } => parts.extend(message.iter().map(Part::Node)),
        StmtKind::Try { body, handlers, otherwise, finally } => {
            parts.extend(handlers.iter().flat_map(|handler| block(&handler.body)));
            parts.extend(block(body).chain(block(otherwise)).chain(block(finally)));
        }
        StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Return(None) => {}
    }
}

fn node_parts<'a>(node: &'a Node, parts: &mut Vec<Part<'a>>) {
    match &node.kind {
        NodeKind::Apply(_, nodes) | NodeKind::Unknown { parts: nodes, .. } => {
            parts.extend(nodes.iter().map(Part::Node));
        }
        NodeKind::Call(call) => parts.extend(call.operands().map(Part::Node)),
        NodeKind::Block(body, value) => {
            parts.extend(body.iter().map(Part::Stmt).chain([Part::Node(value)]))
        }
        NodeKind::Const(_) | NodeKind::Local(_) | NodeKind::Outside(..) => {}
    }
}

/// Offers each node for a change, outermost first. Once `change` says that it changed one, that
/// node's parts are left alone.
pub fn change_nodes(statements: &mut [Stmt], change: &mut dyn FnMut(&mut Node) -> bool) {
    for statement in statements {
        let (nodes, blocks): (Vec<&mut Node>, Vec<&mut Vec<Stmt>>) = match &mut statement.kind {
            StmtKind::Assign(target, value) => {
                let steps = target.path.iter_mut();
                let keys =
                    steps.filter_map(|it| if let Step::Index(key) = it { Some(key) } else { None });
                (keys.chain([value]).collect(), Vec::new())
            }
            StmtKind::Eval(node) | StmtKind::Return(Some(node)) => (vec![node], Vec::new()),
            StmtKind::If { arms, otherwise } => {
                let (tests, mut bodies): (_, Vec<_>) =
                    arms.iter_mut().map(|it| (&mut it.test, &mut it.body)).unzip();
                bodies.extend(otherwise.iter_mut().map(|(_, body)| body));
                (tests, bodies)
            }
            StmtKind::Loop { test, body, step, .. } => {
                (test.iter_mut().collect(), vec![body, step])
            }
            StmtKind::Each { items, body, .. } => (vec![items], vec![body]),
            StmtKind::Labeled(_, body) | StmtKind::Skipped(body) => (Vec::new(), vec![body]),
            StmtKind::Raise { message, .. } => (message.iter_mut().collect(), Vec::new()),
            StmtKind::Try { body, handlers, otherwise, finally } => {
                let handlers = handlers.iter_mut().map(|it| &mut it.body);
                (Vec::new(), handlers.chain([body, otherwise, finally]).collect())
            }
            StmtKind::Break(_) | StmtKind::Continue(_) | StmtKind::Return(None) => continue,
        };
        nodes.into_iter().for_each(|node| change_node(node, change));
        blocks.into_iter().for_each(|block| change_nodes(block, change));
    }
}

fn change_node(node: &mut Node, change: &mut dyn FnMut(&mut Node) -> bool) {
    if change(node) {
        return;
    }
    match &mut node.kind {
        NodeKind::Apply(_, parts) | NodeKind::Unknown { parts, .. } => {
            parts.iter_mut().for_each(|it| change_node(it, change));
        }
        NodeKind::Call(call) => {
            let named = call.named.iter_mut().map(|(_, it)| it);
            call.receiver
                .iter_mut()
                .chain(&mut call.args)
                .chain(named)
                .for_each(|it| change_node(it, change));
        }
        NodeKind::Block(body, value) => {
            change_nodes(body, change);
            change_node(value, change);
        }
        NodeKind::Const(_) | NodeKind::Local(_) | NodeKind::Outside(..) => {}
    }
}

/// What some code may change.
#[derive(Default)]
pub struct Changes {
    pub locals: Vec<LocalId>,
    /// Fields, items or outside variables.
    pub memory: bool,
}

impl Changes {
    pub fn by(statements: &[Stmt]) -> Self {
        let mut changes = Self::default();
        for part in walk(statements) {
            match part {
                Part::Stmt(Stmt { kind: StmtKind::Assign(target, _), .. })
                    if target.path.is_empty() =>
                {
                    changes.locals.push(target.local);
                }
                Part::Stmt(Stmt { kind: StmtKind::Each { item, .. }, .. }) => {
                    changes.locals.push(*item)
                }
                Part::Node(Node { kind: NodeKind::Call(call), .. }) if call.changes_nothing() => {}
                Part::Stmt(Stmt { kind: StmtKind::Assign(..), .. })
                | Part::Node(Node {
                    kind: NodeKind::Unknown { effect: Effect::Any, .. }, ..
                }) => {
                    changes.memory = true;
                }
                Part::Node(Node { kind: NodeKind::Call(call), .. }) => {
                    changes.memory |= call.effect == Effect::Any
                }
                _ => {}
            }
        }
        changes.locals.sort_unstable();
        changes.locals.dedup();
        changes
    }
}

/// Whether some code tests anything.
pub fn has_conditions(statements: &[Stmt]) -> bool {
    walk(statements).any(|part| match part {
        Part::Stmt(statement) => matches!(statement.kind, StmtKind::If { .. }),
        Part::Node(Node { kind: NodeKind::Apply(op, _), .. }) => {
            op.is_test() || matches!(op, Op::If | Op::Min | Op::Max)
        }
        Part::Node(_) => false,
    })
}

/// Whether it returns what a helper makes of a variable and a number: `return clamp(n, 0, 11)`.
pub fn hands_over_a_limit(statements: &[Stmt]) -> bool {
    let Some(Stmt { kind: StmtKind::Return(value), .. }) = statements.last() else { return false };
    let Some(Node { kind: NodeKind::Call(call), .. }) = value else { return false };
    let args = || call.args.iter().chain(call.named.iter().map(|(_, it)| it));
    call.reference.is_some()
        && args().any(|it| matches!(it.kind, NodeKind::Local(_)))
        && args().any(|it| it.value().and_then(Value::as_num).is_some())
}
