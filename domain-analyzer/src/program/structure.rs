//! The statements, decisions and loops of a function as its user wrote them, in their order.

use itertools::Itertools;

use super::walk::{Part, walk};
use crate::model::{Node, NodeKind, Op, Program, Span, Stmt, StmtKind};

/// The operator and the operands of an "and", "or" or "not". One that stands for something
/// else, as in `a not in b`, is none.
pub fn junction(node: &Node) -> Option<(&Op, &[Node])> {
    match &node.kind {
        NodeKind::Block(_, value) => junction(value),
        NodeKind::Apply(op @ (Op::And | Op::Or | Op::Not), parts) => {
            parts.iter().all(|it| it.span != node.span).then_some((op, parts))
        }
        _ => None,
    }
}

/// The conditions that a test joins.
pub fn leaves(test: &Node) -> Vec<&Node> {
    match junction(test) {
        Some((_, parts)) => parts.iter().flat_map(leaves).collect(),
        None => test.value().is_none().then_some(test).into_iter().collect(),
    }
}

/// The tests of branches, of conditional expressions and of loops that have one.
pub fn decisions(program: &Program) -> Vec<&Node> {
    let tests = walk(&program.body).flat_map(|part| match part {
        Part::Stmt(Stmt { kind: StmtKind::If { arms, .. }, .. }) => {
            arms.iter().filter(|arm| !arm.implicit).map(|arm| &arm.test).collect()
        }
        Part::Stmt(Stmt { kind: StmtKind::Loop { test, .. }, .. }) => test.iter().collect(),
        Part::Node(Node { kind: NodeKind::Apply(Op::If, parts), span }) => {
            parts.iter().take(1).filter(|test| test.span != *span).collect()
        }
        _ => Vec::new(),
    });
    in_order(tests.filter(|test| test.value().is_none()))
}

/// The decisions, and each "and" or "or" that is no part of another test.
pub fn predicates(program: &Program) -> Vec<&Node> {
    fn inner(test: &Node) -> Vec<Span> {
        let parts = junction(test).into_iter().flat_map(|(_, parts)| parts);
        parts.flat_map(|it| inner(it).into_iter().chain([it.span])).collect()
    }
    let joined = walk(&program.body).filter_map(|part| match part {
        Part::Node(node) => (leaves(node).len() > 1).then_some(node),
        Part::Stmt(_) => None,
    });
    let all = in_order(decisions(program).into_iter().chain(joined));
    let nested: foldhash::HashSet<Span> = all.iter().flat_map(|it| inner(it)).collect();
    all.into_iter().filter(|it| !nested.contains(&it.span)).collect()
}

fn in_order<'a>(nodes: impl Iterator<Item = &'a Node>) -> Vec<&'a Node> {
    nodes.unique_by(|it| it.span).sorted_by_key(|it| it.span).collect()
}

pub fn loops(program: &Program) -> Vec<&Stmt> {
    let is_loop = |it: &&Stmt| matches!(it.kind, StmtKind::Loop { .. } | StmtKind::Each { .. });
    all_statements(program).filter(is_loop).unique_by(|it| it.span).collect()
}

/// What each loop over items goes through.
pub fn iterated(program: &Program) -> Vec<Span> {
    let items = |it: &Stmt| {
        if let StmtKind::Each { items, .. } = &it.kind { Some(items.span) } else { None }
    };
    loops(program).into_iter().filter_map(items).collect()
}

/// Without those that a lowering made up, such as the failure of an `assert`.
pub fn statements(program: &Program) -> Vec<Span> {
    let arms = all_statements(program).flat_map(|statement| match &statement.kind {
        StmtKind::If { arms, .. } => &arms[..],
        _ => &[],
    });
    let made_up: foldhash::HashSet<*const Stmt> = arms
        .filter(|arm| arm.implicit)
        .flat_map(|arm| arm.body.iter().filter(|it| it.span.contains(arm.test.span)))
        .map(std::ptr::from_ref)
        .collect();
    let written = all_statements(program).filter(|it| match &it.kind {
        StmtKind::Assign(target, value) if program.locals[target.local].name.is_empty() => {
            !target.path.is_empty() && value.span != it.span
        }
        _ => !made_up.contains(&std::ptr::from_ref(*it)),
    });
    written.map(|it| it.span).filter(|it| it.start < it.end).dedup().collect()
}

pub fn all_statements(program: &Program) -> impl Iterator<Item = &Stmt> {
    let statements = walk(&program.body).filter_map(|part| match part {
        Part::Stmt(statement) => Some(statement),
        Part::Node(_) => None,
    });
    statements.sorted_by_key(|it| it.span)
}

/// Finds the lines of a program's places.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(program: &Program) -> Self {
        Self(program.text.match_indices('\n').map(|(at, _)| at).collect())
    }

    /// Counted from 1.
    pub fn at(&self, span: Span) -> usize {
        1 + self.0.partition_point(|end| *end < span.start)
    }
}
