//! Decisions, and the ladders that they form.

use super::state::State;
use super::{Executor, Jump, Place};
use crate::model::*;
use crate::program::walk::{Part, walk};
use crate::program::{Action, Decision, Ladder, Rest, Source};

impl Executor<'_> {
    pub(super) fn branch(
        &mut self,
        arms: &[Arm],
        otherwise: Option<&(Span, Vec<Stmt>)>,
        entry: State,
    ) -> Option<State> {
        let (mut ends, mut open) = (Vec::new(), Some(entry));
        if !self.continues_ladder(arms) {
            self.open_ladder = None;
        }
        for arm in arms {
            let Some(mut here) = open.take() else { break };
            let Some(test) = self.test(&arm.test, &mut here) else { break };
            let decision = self.decide(arm.test.span, &test, arm.implicit, &here);
            self.assigned.extend(assigned_place(&arm.body).map(|place| (decision, place)));
            let ladder = self.open_ladder.take();
            if let Some(taken) = here.clone().given(&test) {
                let (end, action) = self.act(&arm.body, taken);
                self.flow.decisions[decision].action = action;
                ends.extend(end);
            }
            self.open_ladder = ladder;
            open = here.given(&test.not());
        }
        let (ladder, rejoins) = (self.open_ladder, !ends.is_empty());
        match (otherwise, open) {
            (Some((span, body)), Some(rest)) => {
                let reach = rest.reach();
                if !matches!(body.as_slice(), [Stmt { kind: StmtKind::If { .. }, .. }]) {
                    self.open_ladder = None;
                }
                let arms_before = ladder.map(|at| self.flow.ladders[at].arms.len());
                let (end, action) = self.act(body, rest);
                if ladder.map(|at| self.flow.ladders[at].arms.len()) == arms_before {
                    self.open_ladder = ladder;
                    self.close_ladder(Rest::Otherwise {
                        span: *span,
                        action,
                        is_branch: true,
                        reach,
                    });
                }
                self.open_ladder = self.open_ladder.filter(|open| Some(*open) == ladder);
                ends.extend(end);
            }
            (_, open) => {
                ends.extend(open);
            }
        }
        if let Some(ladder) = ladder {
            self.flow.ladders[ladder].rejoins |= rejoins;
        }
        self.merge(ends)
    }

    /// An `if` joins the open ladder if no arm so far comes back, or if all assign one place.
    fn continues_ladder(&mut self, arms: &[Arm]) -> bool {
        let Some(ladder) = self.open_ladder else { return false };
        if !self.flow.ladders[ladder].rejoins {
            return true;
        }
        let earlier =
            self.flow.ladders[ladder].arms.iter().map(|at| self.assigned.get(at).cloned());
        let places = earlier.chain(arms.iter().map(|arm| assigned_place(&arm.body)));
        let is_one_choice = itertools::Itertools::all_equal_value(&mut places.into_iter())
            .is_ok_and(|it| it.is_some());
        let ladder = &mut self.flow.ladders[ladder];
        ladder.exclusive &= !is_one_choice;
        ladder.accumulates |= is_one_choice && arms.iter().any(|arm| updates(&arm.body));
        is_one_choice
    }

    /// Notes a decision, as the next arm of the open ladder or the first of a new one.
    fn decide(&mut self, span: Span, test: &Expr, implicit: bool, state: &State) -> usize {
        let (span, origin) = self.frame.locate(span);
        let origin = if implicit && origin != Source::Helper { Source::Implicit } else { origin };
        let (decision, action) = (self.flow.decisions.len(), Action::Other("".into()));
        self.flow.decisions.push(Decision {
            span,
            reach: state.reach(),
            test: test.clone(),
            origin,
            action,
        });
        let ladder = *self.open_ladder.get_or_insert(self.flow.ladders.len());
        if ladder == self.flow.ladders.len() {
            self.flow.ladders.push(Ladder {
                arms: Vec::new(),
                rest: Rest::GoesOn,
                exclusive: true,
                accumulates: false,
                rejoins: false,
            });
        }
        self.flow.ladders[ladder].arms.push(decision);
        decision
    }

    /// Each condition of a returned Boolean is a decision, as if it stood in an `if`.
    pub(super) fn decide_result(&mut self, span: Span, test: &Expr, mut reach: Expr) {
        match test.operation() {
            Some((op @ (Op::And | Op::Or | Op::Not), parts)) => {
                for part in parts {
                    self.decide_result(span, part, reach.clone());
                    reach = reach.and(&if *op == Op::Or { part.not() } else { part.clone() });
                }
            }
            _ => {
                let (origin, action) = (Source::Implicit, Action::Other("".into()));
                self.flow.decisions.push(Decision {
                    span,
                    reach,
                    test: test.clone(),
                    origin,
                    action,
                });
            }
        }
    }

    pub(super) fn close_ladder(&mut self, rest: Rest) {
        if let Some(ladder) = self.open_ladder.take()
            && (!self.flow.ladders[ladder].rejoins
                || matches!(rest, Rest::Otherwise { is_branch: true, .. }))
        {
            self.flow.ladders[ladder].rest = rest;
        }
    }

    /// Runs the body of a branch, and says what it does.
    fn act(&mut self, body: &[Stmt], state: State) -> (Option<State>, Action) {
        let is_break = |it: &&Stmt| matches!(it.kind, StmtKind::Break(_));
        let last = body.iter().rev().find(|it| !is_break(it));
        let assigned = last.and_then(|last| match &last.kind {
            StmtKind::Assign(target, _) if target.path.is_empty() => Some(target.local),
            _ => None,
        });
        let before = assigned.map(|local| state.locals[local].clone());
        let jumps = self.frame.jumps.len();
        let end = self.block(body, state);
        let jump = self.frame.jumps[jumps.min(self.frame.jumps.len())..].last();
        let after = end.as_ref().or(jump.map(|(_, state)| state));
        let action = match (last.map(|it| &it.kind), jump, assigned.zip(before).zip(after)) {
            (Some(StmtKind::Return(_)), Some((Jump::Return(value), _)), _) => {
                Action::Returns(value.clone())
            }
            (Some(StmtKind::Raise { error, .. }), None, _) => Action::Raises(error.clone()),
            (.., Some(((local, before), after))) => {
                Action::Assigns { local, value: after.locals[local].clone(), before }
            }
            (last, ..) => {
                let span = body.iter().map(|it| it.span).reduce(Span::to).unwrap_or_default();
                let text = span.of(&self.frame.program.text).into();
                match last {
                    Some(StmtKind::Assign(_, Node { kind: NodeKind::Const(value), .. })) => {
                        Action::Stores(text, value.clone())
                    }
                    _ => Action::Other(text),
                }
            }
        };
        (end, action)
    }

    /// `test ? then : otherwise`
    pub(super) fn conditional(&mut self, parts: &[Node], state: &mut State) -> Option<Expr> {
        let [condition, then, otherwise] = parts else {
            return Some(Expr::constant(Value::Unknown));
        };
        self.open_ladder = self.open_ladder.filter(|at| !self.flow.ladders[*at].rejoins);
        let test = self.test(condition, state)?;
        // `a or b` as a value is lowered to a choice whose test is also its result.
        let implicit = [then, otherwise]
            .iter()
            .any(|it| it.span.contains(condition.span) || condition.span.contains(it.span));
        let decision = self.decide(condition.span, &test, implicit, state);
        let (ladder, mut outcomes) = (self.open_ladder.take(), Vec::new());
        if let Some(mut taken) = state.clone().given(&test)
            && let Some(value) = self.value(then, &mut taken)
        {
            self.flow.decisions[decision].action = Action::Gives(value.clone());
            outcomes.push((taken, value));
        }
        if let Some(mut rest) = state.clone().given(&test.not()) {
            let (goes_on, reach) =
                (matches!(otherwise.kind, NodeKind::Apply(Op::If, _)), rest.reach());
            self.open_ladder = ladder.filter(|_| goes_on);
            let value = self.value(otherwise, &mut rest);
            if let Some(value) = value.clone().filter(|_| !goes_on) {
                self.open_ladder = ladder;
                let action = Action::Gives(value);
                self.close_ladder(Rest::Otherwise {
                    span: otherwise.span,
                    action,
                    is_branch: !implicit,
                    reach,
                });
            }
            outcomes.extend(value.map(|value| (rest, value)));
        }
        self.open_ladder = None;
        self.merge_outcomes(outcomes, state)
    }

    /// Merges states that each come with a value.
    pub(super) fn merge_outcomes(
        &mut self,
        outcomes: Vec<(State, Expr)>,
        state: &mut State,
    ) -> Option<Expr> {
        let (merged, value) =
            outcomes.into_iter().rev().reduce(|(later, otherwise), (earlier, then)| {
                let (merged, test) = self.merge_two(earlier, later);
                (merged, Expr::choose(test, then, otherwise))
            })?;
        *state = merged;
        Some(value)
    }
}

fn last_assignment(body: &[Stmt]) -> Option<&Target> {
    let last = body.iter().rfind(|it| !matches!(it.kind, StmtKind::Break(_)))?;
    if let StmtKind::Assign(target, _) = &last.kind { Some(target) } else { None }
}

/// Whether what a branch assigns last is made from its old value: `total += 1`.
fn updates(body: &[Stmt]) -> bool {
    let Some(target) = last_assignment(body) else { return false };
    let reads_it = |node: &Node| match (&node.kind, target.path.last()) {
        (NodeKind::Local(local), None) => *local == target.local,
        (NodeKind::Apply(Op::Field(read), _), Some(Step::Field(name))) => read == name,
        _ => false,
    };
    walk(body).any(|part| matches!(part, Part::Node(node) if reads_it(node)))
}

/// The local, or the field of one, that a branch assigns last.
fn assigned_place(body: &[Stmt]) -> Option<Place> {
    let target = last_assignment(body)?;
    let field = |step: &Step| if let Step::Field(name) = step { Some(name.clone()) } else { None };
    Some((target.local, target.path.iter().map(field).collect::<Option<_>>()?))
}
