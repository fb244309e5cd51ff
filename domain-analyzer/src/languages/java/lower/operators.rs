//! Unary and binary operators, after numeric promotion.

use super::conversions::{cast, has_stand_in, wrapped};
use super::{Lowering, Typed, compare, int, native};
use crate::languages::Syntax;
use crate::languages::java::meaning::calls;
use crate::languages::java::natives;
use crate::languages::java::types::{Primitive, Ty};
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn unary(&mut self, node: Syntax) -> Option<Typed> {
        let (span, operator, operand) =
            (node.span(), node.field("operator")?.kind(), node.field("operand")?);
        if operator == "!" {
            return Some(Typed::test(Node::apply(span, Op::Not, vec![self.condition(operand)])));
        }
        let operand = self.expression(operand);
        let Some(ty) = operand.ty.number().map(|it| it.promoted(it)) else {
            return Some(self.unknown(span, Ty::Unknown, vec![operand.node], Effect::None));
        };
        let operand = self.convert(operand, &Ty::Primitive(ty));
        let result = match operator {
            "-" => wrapped(Node::apply(span, Op::Neg, vec![operand]), ty),
            "~" => Node::apply(span, Op::Sub, vec![int(span, -1), operand]),
            _ => operand,
        };
        Some(Typed::new(result, Ty::Primitive(ty)))
    }

    pub(super) fn binary(&mut self, node: Syntax) -> Option<Typed> {
        let (span, operator) = (node.span(), node.field("operator")?.kind());
        let (left, right) = (node.field("left")?, node.field("right")?);
        if let "&&" | "||" = operator {
            let op = if operator == "&&" { Op::And } else { Op::Or };
            let mut parts = match self.condition(left) {
                Node { kind: NodeKind::Apply(same, parts), .. }
                    if same == op && left.kind() == node.kind() =>
                {
                    parts
                }
                first => vec![first],
            };
            parts.push(self.condition(right));
            return Some(Typed::test(Node::apply(span, op, parts)));
        }
        let (left, right) = (self.expression(left), self.expression(right));
        Some(match Cmp::from_symbol(operator) {
            Some(cmp) => Typed::test(self.comparison(span, left, cmp, right)),
            None => self.operation(span, left, operator, right),
        })
    }

    fn comparison(&mut self, span: Span, left: Typed, cmp: Cmp, right: Typed) -> Node {
        if let Some((a, b)) =
            compared(&left.node).filter(|_| right.node.value() == Some(&Value::int(0)))
        {
            return compare(span, a, cmp, b);
        }
        let has_primitive = [&left, &right].iter().any(|it| matches!(it.ty, Ty::Primitive(_)));
        let numbers =
            left.ty.number().zip(right.ty.number()).filter(|_| has_primitive || cmp.is_ordering());
        if let Some((a, b)) = numbers {
            let [left, right] = [(left, a), (right, b)].map(|(side, own)| {
                let node = match side.ty {
                    Ty::Boxed(_) if !cmp.is_ordering() => self.dereferenced(side.node),
                    _ => side.node,
                };
                promoted(node, own, a.promoted(b))
            });
            return compare(span, left, cmp, right);
        }
        // Equal strings, numbers and dates may or may not be one object.
        let is_value = |ty: &Ty| {
            !matches!(
                self.model(ty).present(),
                Type::Any | Type::Opaque | Type::Enum(_) | Type::List(..)
            ) || ty.is("Object")
                || matches!(ty, Ty::Variable { .. })
        };
        let sides = [&left.ty, &right.ty];
        let has_boxed = sides.iter().any(|it| matches!(it, Ty::Boxed(_)));
        let is_exact = cmp.is_ordering()
            || has_primitive && !has_boxed
            || sides.contains(&&Ty::Null)
            || !sides.into_iter().any(is_value);
        match is_exact && !sides.into_iter().any(has_stand_in) {
            true => compare(span, left.node, cmp, right.node),
            false if sides.into_iter().any(has_stand_in) || has_boxed => {
                Node::unknown(span, Type::Bool, vec![left.node, right.node], Effect::None)
            }
            false => {
                let name = if cmp == Cmp::Eq { calls::IS } else { calls::IS_NOT };
                self.in_a_run(span, name, vec![left.node, right.node], Ty::BOOLEAN, Effect::None)
                    .node
            }
        }
    }

    /// Any binary operator that is neither a comparison nor short-circuiting.
    pub(super) fn operation(
        &mut self,
        span: Span,
        left: Typed,
        operator: &str,
        right: Typed,
    ) -> Typed {
        if operator == "+" && (left.ty.is("String") || right.ty.is("String")) {
            let parts = vec![self.text_of(left), self.text_of(right)];
            return Typed::new(Node::apply(span, Op::Add, parts), Ty::string());
        }
        if [&left, &right].iter().any(|it| it.ty.unboxed() == Some(Primitive::Boolean)) {
            let mut setup = Vec::new();
            let both = [left, right].map(|it| self.scopes.keep(it.node, &mut setup)).to_vec();
            let op = match operator {
                "&" => Op::And,
                "|" => Op::Or,
                _ => Op::Compare(Cmp::Ne),
            };
            return Typed::test(Node::block(span, setup, Node::apply(span, op, both)));
        }
        let Some((a, b)) = left.ty.number().zip(right.ty.number()) else {
            return self.unknown(span, Ty::Unknown, vec![left.node, right.node], Effect::MayFail);
        };
        let ty = if operator.starts_with(['<', '>']) { a.promoted(a) } else { a.promoted(b) };
        let (left, right) = (promoted(left.node, a, ty), promoted(right.node, b, ty));
        let result = match (ty, ty.width()) {
            (_, Some(width)) => whole(span, left, operator, right, width),
            (Primitive::Float, _) => {
                let [left, right] = [left, right].map(|it| cast(it, ty, Primitive::Double));
                cast(floating(span, left, operator, right), Primitive::Double, ty)
            }
            _ => floating(span, left, operator, right),
        };
        Typed::new(result, Ty::Primitive(ty))
    }
}

/// The operands of `a.compareTo(b)` or `a.signum()`.
fn compared(node: &Node) -> Option<(Node, Node)> {
    let NodeKind::Apply(Op::Native(function), operands) = &node.kind else { return None };
    match operands.as_slice() {
        [a, b] if **function == natives::COMPARE => Some((a.clone(), b.clone())),
        [a] if **function == natives::SIGNUM => Some((a.clone(), int(node.span, 0))),
        _ => None,
    }
}

/// Integers and characters of any width go together as they are.
fn promoted(node: Node, from: Primitive, to: Primitive) -> Node {
    if to.width().is_some() { node } else { cast(node, from, to) }
}

fn whole(span: Span, left: Node, operator: &str, right: Node, width: Width) -> Node {
    let apply = |op, args| Node::apply(span, op, args);
    let distance =
        |it| apply(Op::Bits(Bitwise::And), vec![it, int(span, i64::from(width.bits) - 1)]);
    let is_safe_divisor = right.value().is_some_and(|it| it.as_i64() != Some(-1));
    let (op, args, may_overflow) = match operator {
        "+" => (Op::Add, vec![left, right], true),
        "-" => (Op::Sub, vec![left, right], true),
        "*" => (Op::Mul, vec![left, right], true),
        "/" => (Op::Quotient(Rounding::TowardZero), vec![left, right], !is_safe_divisor),
        "%" => (Op::Remainder(Rounding::TowardZero), vec![left, right], false),
        "&" => (Op::Bits(Bitwise::And), vec![left, right], false),
        "|" => (Op::Bits(Bitwise::Or), vec![left, right], false),
        "^" => (Op::Bits(Bitwise::Xor), vec![left, right], false),
        "<<" => (Op::Bits(Bitwise::ShiftLeft), vec![left, distance(right)], true),
        ">>" => (Op::Bits(Bitwise::ShiftRight), vec![left, distance(right)], false),
        _ => {
            let unsigned = apply(Op::Wrap(Width::unsigned(width.bits)), vec![left]);
            (Op::Bits(Bitwise::ShiftRight), vec![unsigned, distance(right)], true)
        }
    };
    let result = apply(op, args);
    if may_overflow { apply(Op::Wrap(width), vec![result]) } else { result }
}

fn floating(span: Span, left: Node, operator: &str, right: Node) -> Node {
    let op = match operator {
        "+" => Op::Add,
        "-" => Op::Sub,
        "*" => Op::Mul,
        "/" => Op::FloatDiv,
        _ => return native(span, &natives::REMAINDER, vec![left, right]),
    };
    Node::apply(span, op, vec![left, right])
}
