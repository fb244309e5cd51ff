//! Which definitions of a variable reach which of its uses, by the form of the code alone.

use std::collections::BTreeSet;

use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    /// The assignment, the parameter or the loop.
    pub defined: Span,
    /// The test, or the whole expression that a statement computes.
    pub used: Span,
    pub local: LocalId,
    /// For a use in a test, which way that goes.
    pub outcome: Option<bool>,
}

/// Of the variables that the user named, in the order of their definitions.
pub fn pairs(program: &Program) -> Vec<Pair> {
    let mut finder =
        Finder { program, pairs: BTreeSet::new(), jumps: Vec::new(), made: Vec::new() };
    let mut live = Some(program.params.iter().map(|it| it.span).enumerate().collect());
    finder.block(&program.body, &mut live);
    finder.pairs.into_iter().collect()
}

/// The definitions that may hold at a place, or `None` where no run gets.
type Live = Option<BTreeSet<(LocalId, Span)>>;

/// Where a use is counted, and whether that is a test.
type Within = (Span, bool);

struct Finder<'a> {
    program: &'a Program,
    pairs: BTreeSet<Pair>,
    /// Each `break` (true) and `continue` whose label has not been closed yet.
    jumps: Vec<(Label, bool, Live)>,
    /// Every definition so far, any of which a handler may see.
    made: Vec<(LocalId, Span)>,
}

fn join(live: &mut Live, other: Live) {
    if let Some(other) = other {
        live.get_or_insert_default().extend(other);
    }
}

impl Finder<'_> {
    fn block(&mut self, statements: &[Stmt], live: &mut Live) {
        statements.iter().for_each(|it| self.statement(it, live));
    }

    fn statement(&mut self, statement: &Stmt, live: &mut Live) {
        match &statement.kind {
            StmtKind::Assign(target, value) => {
                target.keys().chain([value]).for_each(|it| self.computation(it, live));
                if target.path.is_empty() {
                    self.define(target.local, statement.span, live);
                }
            }
            StmtKind::Eval(node) => self.computation(node, live),
            StmtKind::If { arms, otherwise } => {
                let mut after = None;
                for arm in arms {
                    self.node(&arm.test, (arm.test.span, !arm.implicit), live);
                    let mut taken = live.clone();
                    self.block(&arm.body, &mut taken);
                    join(&mut after, taken);
                }
                otherwise.iter().for_each(|(_, body)| self.block(body, live));
                join(live, after);
            }
            StmtKind::Loop { label, test, body, step } => {
                self.repeat(*label, test.is_some(), live, &|finder, live| {
                    test.iter().for_each(|it| finder.node(it, (it.span, true), live));
                    let leaving = live.clone();
                    finder.block(body, live);
                    finder.arrive(*label, false, live);
                    finder.block(step, live);
                    leaving
                });
            }
            StmtKind::Each { label, item, items, body, .. } => {
                self.computation(items, live);
                self.repeat(*label, true, live, &|finder, live| {
                    let leaving = live.clone();
                    finder.define(*item, statement.span, live);
                    finder.block(body, live);
                    leaving
                });
            }
            StmtKind::Labeled(label, body) => {
                self.block(body, live);
                self.arrive(*label, false, live);
                self.arrive(*label, true, live);
            }
            StmtKind::Break(label) => self.jumps.push((*label, true, live.take())),
            StmtKind::Continue(label) => self.jumps.push((*label, false, live.take())),
            StmtKind::Return(value) => {
                value.iter().for_each(|it| self.computation(it, live));
                *live = None;
            }
            StmtKind::Raise { message, .. } => {
                message.iter().for_each(|it| self.computation(it, live));
                *live = None;
            }
            StmtKind::Try { body, handlers, otherwise, finally } => {
                let (mut failing, before) = (live.clone(), self.made.len());
                self.block(body, live);
                failing.iter_mut().for_each(|it| it.extend(&self.made[before..]));
                self.block(otherwise, live);
                for handler in handlers {
                    let mut handled = failing.clone();
                    self.block(&handler.body, &mut handled);
                    join(live, handled);
                }
                self.block(finally, &mut failing);
                self.block(finally, live);
            }
            StmtKind::Skipped(_) => {}
        }
    }

    /// Goes round until nothing new holds at the top. A round gives what holds after its test.
    fn repeat(
        &mut self,
        label: Label,
        has_test: bool,
        live: &mut Live,
        round: &dyn Fn(&mut Self, &mut Live) -> Live,
    ) {
        loop {
            let mut top = live.clone();
            let leaving = round(self, &mut top);
            self.arrive(label, false, &mut top);
            join(&mut top, live.clone());
            if top == *live {
                *live = leaving.filter(|_| has_test);
                return self.arrive(label, true, live);
            }
            *live = top;
        }
    }

    fn arrive(&mut self, label: Label, is_break: bool, live: &mut Live) {
        let own = self.jumps.extract_if(.., |it| (it.0, it.1) == (label, is_break));
        own.for_each(|(.., from)| join(live, from));
    }

    fn define(&mut self, local: LocalId, span: Span, live: &mut Live) {
        let Some(live) = live.as_mut().filter(|_| !self.program.locals[local].name.is_empty())
        else {
            return;
        };
        live.retain(|it| it.0 != local);
        live.insert((local, span));
        self.made.push((local, span));
    }

    fn computation(&mut self, node: &Node, live: &mut Live) {
        self.node(node, (node.span, false), live);
    }

    fn node(&mut self, node: &Node, within: Within, live: &mut Live) {
        match &node.kind {
            NodeKind::Local(local) if within.0.contains(node.span) => {
                let outcomes = if within.1 { &[Some(true), Some(false)][..] } else { &[None] };
                for &(local, defined) in live.iter().flatten().filter(|it| it.0 == *local) {
                    self.pairs.extend(outcomes.iter().map(|&outcome| Pair {
                        defined,
                        used: within.0,
                        local,
                        outcome,
                    }));
                }
            }
            NodeKind::Apply(op, parts) => {
                for (at, part) in parts.iter().enumerate() {
                    let is_test = *op == Op::If && at == 0 && part.span != node.span;
                    let skipped =
                        (at > 0 && matches!(op, Op::If | Op::And | Op::Or)).then(|| live.clone());
                    self.node(part, if is_test { (part.span, true) } else { within }, live);
                    join(live, skipped.flatten());
                }
            }
            NodeKind::Unknown { parts, .. } => {
                parts.iter().for_each(|it| self.node(it, within, live))
            }
            NodeKind::Call(call) => call.operands().for_each(|it| self.node(it, within, live)),
            NodeKind::Block(statements, value) => {
                for statement in statements {
                    match &statement.kind {
                        // A part of the expression that is kept in a temporary.
                        StmtKind::Assign(target, part)
                            if self.program.locals[target.local].name.is_empty() =>
                        {
                            self.node(part, within, live);
                        }
                        _ => self.statement(statement, live),
                    }
                }
                self.node(value, within, live);
            }
            NodeKind::Const(_) | NodeKind::Outside(..) | NodeKind::Local(_) => {}
        }
    }
}
