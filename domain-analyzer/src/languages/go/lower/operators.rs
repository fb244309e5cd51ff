//! Unary and binary operators, at the width of their operands.

use super::super::natives;
use super::super::types::{INT, Ty};
use super::{Lowering, Typed, compare, int, native, nodes};
use crate::languages::Syntax;
use crate::model::*;

impl<'a> Lowering<'a> {
    pub(super) fn unary(&mut self, node: Syntax<'a>) -> Typed {
        let (span, operator) = (node.span(), node.field("operator").map_or("", Syntax::text));
        if let ("&", Some(operand)) = (operator, node.field("operand")) {
            return self.address(span, operand);
        }
        let operand = self.operand(node, "operand");
        match (operator, self.plain(&operand.ty)) {
            ("+", _) => operand,
            ("!", _) => Node::apply(span, Op::Not, vec![operand.node]).of(operand.ty),
            ("*", _) => self.pointee(span, operand),
            ("<-", plain) => {
                let ty = if let Ty::Channel(item) = plain { Ty::clone(&item) } else { Ty::Unknown };
                self.unknown(span, ty, vec![operand.node], Effect::Any)
            }
            ("-", plain) if plain.is_scalar() => {
                // Constants have no negative zero.
                let is_zero = operand.node.value().and_then(Value::as_f64) == Some(0.0);
                let negated = if is_zero {
                    operand.node
                } else {
                    Node::apply(span, Op::Neg, vec![operand.node])
                };
                wrapped(negated, &plain).of(operand.ty)
            }
            // `^uint(0)` is how code asks for the width of the machine.
            ("^", plain)
                if plain.is_integer() && !(plain.is_word() && operand.node.value().is_some()) =>
            {
                wrapped(complement(span, operand.node), &plain).of(operand.ty)
            }
            _ => self.opaque(span, operand.ty, vec![operand.node]),
        }
    }

    pub(super) fn binary(&mut self, node: Syntax<'a>) -> Typed {
        let (span, operator) = (node.span(), node.field("operator").map_or("", Syntax::text));
        let (left, right) = (self.operand(node, "left"), self.operand(node, "right"));
        match (operator, Cmp::from_symbol(operator)) {
            (_, Some(cmp)) => self.comparison(span, left, cmp, right).of(Ty::Bool),
            ("&&", _) => junction(span, Op::And, left.node, right.node).of(Ty::Bool),
            ("||", _) => junction(span, Op::Or, left.node, right.node).of(Ty::Bool),
            _ => self.arithmetic(span, left, operator, right),
        }
    }

    pub(super) fn comparison(&self, span: Span, left: Typed, cmp: Cmp, right: Typed) -> Node {
        if left.ty == Ty::Nil && right.ty != Ty::Nil {
            return self.comparison(span, right, cmp, left);
        }
        if let Some(test) =
            self.is_for_runs.then(|| self.comparison_for_runs(span, &left, cmp, &right)).flatten()
        {
            return test;
        }
        let plain = [&left, &right].map(|it| self.plain(&it.ty));
        let is_plain = |ty: &Ty| ty.is_scalar() || *ty == Ty::Unknown;
        match &plain {
            [Ty::Slice(_) | Ty::Map(..), Ty::Nil] => {
                let is_nil = self.is_nil_container(span, left.node);
                if cmp == Cmp::Eq { is_nil } else { is_nil.negated() }
            }
            [_, Ty::Nil] => compare(span, left.node, cmp, right.node),
            _ if plain.iter().all(is_plain) => {
                let (left, right, _) = self.alike(left, right);
                compare(span, left, cmp, right)
            }
            // Pointers, structs, interfaces and errors are not compared as the model holds them.
            _ => {
                self.opaque(span, Ty::Bool, nodes(vec![self.settle(left), self.settle(right)])).node
            }
        }
    }

    /// Two operands, of which an untyped one has taken the type of the other.
    pub(super) fn alike(&self, left: Typed, right: Typed) -> (Node, Node, Ty) {
        let rank = |ty: &Ty| match ty {
            Ty::UntypedInt => 0,
            Ty::UntypedFloat => 1,
            Ty::Unknown => 2,
            // A string or Boolean constant may be untyped too.
            Ty::String | Ty::Bool => 3,
            _ => 4,
        };
        let ty = if rank(&left.ty) >= rank(&right.ty) { left.ty.clone() } else { right.ty.clone() };
        (self.coerce(left, &ty), self.coerce(right, &ty), ty)
    }

    pub(super) fn arithmetic(
        &self,
        span: Span,
        left: Typed,
        operator: &str,
        right: Typed,
    ) -> Typed {
        let (left, right, ty) = match operator {
            "<<" | ">>" => {
                let count =
                    if right.ty.is_untyped() { self.coerce(right, &INT) } else { right.node };
                let ty = if left.ty == Ty::UntypedFloat { Ty::Unknown } else { left.ty };
                (left.node, count, ty)
            }
            _ => self.alike(left, right),
        };
        let plain = self.plain(&ty);
        let apply = |op, left, right| Node::apply(span, op, vec![left, right]);
        // The width of `1 << n` is known only where it is used, and these depend on it.
        let is_widthless = plain == Ty::UntypedInt && left.value().is_none();
        let op = match operator {
            _ if !plain.is_scalar() => None,
            "/" | "%" | ">>" if is_widthless => None,
            "+" => Some(Op::Add),
            "-" => Some(Op::Sub),
            "*" => Some(Op::Mul),
            "/" if plain == Ty::UntypedFloat => Some(Op::Div),
            "/" if plain.is_float() => Some(Op::FloatDiv),
            "/" => Some(Op::Quotient(Rounding::TowardZero)),
            "%" => Some(Op::Remainder(Rounding::TowardZero)),
            "&" | "&^" => Some(Op::Bits(Bitwise::And)),
            "|" => Some(Op::Bits(Bitwise::Or)),
            "^" => Some(Op::Bits(Bitwise::Xor)),
            "<<" => Some(Op::Bits(Bitwise::ShiftLeft)),
            ">>" => Some(Op::Bits(Bitwise::ShiftRight)),
            _ => None,
        };
        let Some(op) = op else { return self.opaque(span, ty, vec![left, right]) };
        let is_positive = right.value().and_then(Value::as_f64).is_some_and(|it| it > 0.0);
        let node = match operator {
            _ if plain == Ty::Float32 => {
                let [left, right] =
                    [left, right].map(|it| native(it.span, &natives::FROM_FLOAT32, it));
                native(span, &natives::TO_FLOAT32, apply(op, left, right))
            }
            "&^" => apply(op, left, complement(span, right)),
            "/" if is_positive => apply(op, left, right),
            "+" | "-" | "*" | "/" | "<<" => wrapped(apply(op, left, right), &plain),
            _ => apply(op, left, right),
        };
        node.of(ty)
    }
}

/// An integer as it is after an overflow.
pub fn wrapped(node: Node, plain: &Ty) -> Node {
    match plain {
        Ty::Int(_, width) => Node::apply(node.span, Op::Wrap(*width), vec![node]),
        _ => node,
    }
}

fn complement(span: Span, operand: Node) -> Node {
    Node::apply(span, Op::Sub, vec![int(span, -1), operand])
}

/// `a && b && c` is one decision of three conditions.
fn junction(span: Span, op: Op, left: Node, right: Node) -> Node {
    let mut parts = match left.kind {
        NodeKind::Apply(inner, parts) if inner == op => parts,
        _ => vec![left],
    };
    parts.push(right);
    Node::apply(span, op, parts)
}
