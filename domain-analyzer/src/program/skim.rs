//! A first, quicker run of a function, which stays out of the calls that feed none of its tests.
//!
//! It takes those calls to change nothing, so it sees more faults than there are. Most functions
//! have none even then, and need no second run. Nor do they depend on those callees.

use std::sync::Arc;

use foldhash::HashSet;

use super::walk::{Part, walk, walk_node};
use crate::model::*;

pub struct Skim<'a> {
    library: &'a dyn Library,
    idle: HashSet<*const Call>,
}

impl<'a> Skim<'a> {
    /// `None` if it would save nothing.
    pub fn of(program: &'a Program, library: &'a dyn Library) -> Option<Self> {
        let (mut idle, mut sources, mut tested) = (HashSet::default(), Vec::new(), Vec::new());
        for part in walk(&program.body) {
            match part {
                Part::Node(node) => match &node.kind {
                    NodeKind::Call(call) if call.reference.is_some() => {
                        _ = idle.insert(&raw const **call)
                    }
                    NodeKind::Apply(op, _) if op.is_test() => tested.push(node),
                    NodeKind::Apply(Op::If, parts) => tested.extend(parts.first()),
                    _ => {}
                },
                Part::Stmt(statement) => match &statement.kind {
                    StmtKind::Assign(target, value) => sources.push((target.local, value)),
                    StmtKind::Each { item, items, .. } => sources.push((*item, items)),
                    StmtKind::If { arms, .. } => tested.extend(arms.iter().map(|arm| &arm.test)),
                    _ => {}
                },
            }
        }
        while let Some(test) = tested.pop() {
            for part in walk_node(test) {
                match part {
                    Part::Node(Node { kind: NodeKind::Call(call), .. }) => {
                        _ = idle.remove(&(&raw const **call))
                    }
                    Part::Node(Node { kind: NodeKind::Local(local), .. }) => {
                        tested.extend(sources.extract_if(.., |it| it.0 == *local).map(|it| it.1));
                    }
                    _ => {}
                }
            }
        }
        (!idle.is_empty()).then_some(Self { library, idle })
    }
}

impl Library for Skim<'_> {
    fn function(&self, call: &Call) -> Option<Arc<Program>> {
        self.library.function(call)
    }

    fn helper(&self, call: &Call) -> Option<Arc<Program>> {
        (!self.overlooks(call)).then(|| self.library.helper(call))?
    }

    fn overlooks(&self, call: &Call) -> bool {
        self.idle.contains(&std::ptr::from_ref(call))
    }

    fn meaning(&self, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
        self.library.meaning(caller, need, operands)
    }
}
