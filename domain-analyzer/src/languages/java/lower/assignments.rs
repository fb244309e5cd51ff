//! Assignments, increments and other expressions that are there for their effect.

use super::switches::Sink;
use super::{Lowering, Typed, anything, int};
use crate::languages::Syntax;
use crate::languages::java::outline::unbracketed;
use crate::languages::java::types::Ty;
use crate::model::*;

/// What is assigned to.
pub(super) struct Assignee {
    /// `None` for what is not modelled, such as a static or volatile field.
    pub target: Option<Target>,
    /// Reads it again, without any effect.
    pub current: Typed,
}

impl Lowering<'_> {
    pub(super) fn effect(&mut self, node: Syntax, out: &mut Vec<Stmt>) {
        let variable = node.field("left").and_then(|it| self.scopes.find(it.text()));
        let is_plain = node.field("operator").is_some_and(|it| it.kind() == "=");
        match (node.kind(), variable.filter(|_| is_plain).zip(node.field("right"))) {
            (_, Some((local, value))) => self.deliver(node.span(), value, Sink::Local(local), out),
            ("assignment_expression" | "update_expression", _) => _ = self.assign(node, false, out),
            _ => out.push(Stmt::eval(self.expression(node).node)),
        }
    }

    pub(super) fn assignment_value(&mut self, node: Syntax) -> Option<Typed> {
        let mut setup = Vec::new();
        let value = self.assign(node, true, &mut setup)?;
        Some(Typed::new(Node::block(node.span(), setup, value.node), value.ty))
    }

    fn assign(&mut self, node: Syntax, is_used: bool, out: &mut Vec<Stmt>) -> Option<Typed> {
        let span = node.span();
        let written = node.field("left").or_else(|| node.children().pop())?;
        let place = self.expression(unbracketed(written));
        let Assignee { target, mut current } = self.assignee(place, out);
        let ty = current.ty.clone();
        let is_postfix = node.field("right").is_none() && written.span().start == span.start;
        if is_used && is_postfix {
            current.node = self.scopes.keep(current.node, out);
        }
        let (operator, operand) = match node.field("operator").zip(node.field("right")) {
            Some((operator, right)) if operator.kind() == "=" => ("", self.hinted(right, &ty)),
            Some((operator, right)) => {
                (operator.kind().trim_end_matches('='), self.expression(right))
            }
            None => (
                if node.child("++").is_some() { "+" } else { "-" },
                Typed::new(int(span, 1), Ty::INT),
            ),
        };
        let value = match operator {
            "" => operand,
            _ => self.operation(span, current.clone(), operator, operand),
        };
        let mut value = self.convert(value, &ty);
        if is_used && !is_postfix {
            value = self.scopes.held(value, out);
            current.node = value.clone();
        }
        out.push(match target {
            Some(target) => Stmt::new(span, StmtKind::Assign(target, value)),
            None => anything(span, vec![value]),
        });
        Some(current)
    }

    /// Turns the expression that reads a place into a target. What it evaluates on the way there
    /// goes into `out`, and so happens once and first.
    pub(super) fn assignee(&mut self, place: Typed, out: &mut Vec<Stmt>) -> Assignee {
        let Typed { mut node, ty } = place;
        let target = match &mut node.kind {
            NodeKind::Local(_) | NodeKind::Apply(Op::Field(_) | Op::Index(_), _) => {
                self.target(&mut node, out)
            }
            NodeKind::Call(volatile) if volatile.passes_on => {
                volatile.args.first_mut().and_then(|it| self.target(it, out))
            }
            NodeKind::Unknown { parts, .. } => {
                out.extend(parts.drain(..).map(Stmt::eval));
                None
            }
            _ => None,
        };
        Assignee { target, current: Typed::new(node, ty) }
    }

    fn target(&mut self, node: &mut Node, out: &mut Vec<Stmt>) -> Option<Target> {
        let (mut target, step) = match &mut node.kind {
            NodeKind::Local(local) => return Some(Target { local: *local, path: Vec::new() }),
            NodeKind::Apply(Op::Field(name), owner) => {
                (self.target(owner.first_mut()?, out)?, Step::Field(name.clone()))
            }
            NodeKind::Apply(Op::Index(_), parts) => {
                let [array, index] = parts.as_mut_slice() else { return None };
                let target = self.target(array, out);
                *index = self.scopes.keep(index.clone(), out);
                (target?, Step::Index(index.clone()))
            }
            // The object has other names, so no store into it can be followed.
            _ => {
                *node = self.scopes.keep(node.clone(), out);
                return None;
            }
        };
        target.path.push(step);
        Some(target)
    }
}
