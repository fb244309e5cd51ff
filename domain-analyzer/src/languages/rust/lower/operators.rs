//! Operators and casts. Overflow is a fault, as it is in the build that tests run in.

use super::super::intrinsics::WHOLE;
use super::super::natives::{NARROW, POINTER_SIZED, SAME_FIELDS, TO_CHAR, WIDEN};
use super::super::outline::Kind;
use super::super::types::{Integer, Ty};
use super::{Lowering, Typed, apply, choose, compare, int, native, typed};
use crate::languages::Syntax;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn unary(&mut self, syntax: Syntax, operand: Syntax, hint: &Ty) -> Typed {
        let (span, value) = (syntax.span(), self.expression(operand, hint));
        let ty = value.ty.bare().clone();
        if self.is_for_runs()
            && let Some(value) = self.unary_for_runs(span, &syntax.text()[..1], value.clone())
        {
            return value;
        }
        let node = match (syntax.text().chars().next(), &ty, value.ty) {
            (Some('*'), _, Ty::Ref(inner) | Ty::RefMut(inner) | Ty::Pointer(_, inner)) => {
                return typed(value.node, *inner);
            }
            // An item of a list stands for the reference to it.
            (Some('*'), _, known) if known.has_plain_equality() => value.node,
            // Only a raw pointer can be written through while it is held.
            (Some('*'), _, Ty::Unknown) if !self.is_unsafe(span) => value.node,
            (Some('!'), Ty::Bool, _) => apply(span, Op::Not, [value.node]),
            (Some('!'), Ty::Unknown, _) if *hint == Ty::Bool => {
                return typed(apply(span, Op::Not, [value.node]), Ty::Bool);
            }
            (Some('!'), Ty::Int(Some(it)), _) if !it.is_pointer_sized => {
                apply(span, Op::Wrap(it.width), [apply(span, Op::Sub, [int(span, -1), value.node])])
            }
            (Some('-'), Ty::Int(_), _) => fit(span, apply(span, Op::Neg, [value.node]), &ty),
            (Some('-'), Ty::Float(_), _) => apply(span, Op::Neg, [value.node]),
            _ => {
                let ty = if ty.is_scalar() { ty } else { Ty::Unknown };
                return self.unknown(span, ty, vec![value.node], Effect::MayFail);
            }
        };
        typed(node, ty)
    }

    pub(super) fn binary(
        &mut self,
        span: Span,
        left: Syntax,
        symbol: &str,
        right: Syntax,
        hint: &Ty,
    ) -> Typed {
        if let "&&" | "||" = symbol {
            let op = if symbol == "&&" { Op::And } else { Op::Or };
            return typed(apply(span, op, [self.test(left), self.test(right)]), Ty::Bool);
        }
        let (cmp, is_shift) = (Cmp::from_symbol(symbol), matches!(symbol, "<<" | ">>"));
        let hint = if cmp.is_none() && hint.is_scalar() { hint } else { &Ty::Unknown };
        let mut a = self.expression(left, hint);
        let b = self.expression(right, if is_shift { &Ty::Unknown } else { a.ty.bare() });
        if !is_shift && a.ty.is_scalar() && a.ty.or(&b.ty) != a.ty {
            a = self.expression(left, b.ty.bare());
        }
        match cmp {
            Some(cmp) => typed(self.comparison(span, a, cmp, b), Ty::Bool),
            None => self.arithmetic(span, a, symbol, b),
        }
    }

    /// A type may compare as it likes, so one side at least must be known to be plain.
    pub(super) fn comparison(&mut self, span: Span, a: Typed, cmp: Cmp, b: Typed) -> Node {
        if self.is_for_runs() {
            let test = self.comparison_for_runs(span, a, cmp, b);
            return test.unwrap_or_else(|| self.stuck(span, Ty::Bool).node);
        }
        if a.ty.bare() == b.ty.bare()
            && let Some(key) = self.derived_key(&a.ty, cmp)
        {
            let [a, b] = [a, b].map(|it| apply(it.node.span, Op::Field(key.clone()), [it.node]));
            return compare(span, a, cmp, b);
        }
        if let (Ty::Named(item), false) = (a.ty.bare(), cmp.is_ordering())
            && a.ty.bare() == b.ty.bare()
            && item.kind == Kind::Struct
            && item.derives("PartialEq")
            && item.members(self.sources, None).iter().all(|it| it.ty.has_plain_equality())
        {
            let same = apply(span, Op::Native(&SAME_FIELDS), [a.node, b.node]);
            return if cmp == Cmp::Eq { same } else { same.negated() };
        }
        let is_plain = |it: &Typed| match it.ty.bare() {
            Ty::Duration => true,
            Ty::Bool => !cmp.is_ordering(),
            Ty::Named(item) if item.derives("PartialEq") => {
                !cmp.is_ordering() && (item.is_unit_enum() || is_unit_variant(it))
            }
            ty if cmp.is_ordering() => ty.is_scalar() || ty.is_text(),
            ty => ty.has_plain_equality() || it.node.value() == Some(&Value::Null),
        };
        let is_none = |it: &Typed| it.node.value().is_some() && matches!(it.ty, Ty::Option(_));
        let fits = |it: &Typed, other: &Typed| {
            is_plain(it)
                && match other.ty.bare() {
                    Ty::Unknown => {
                        it.ty.is_scalar()
                            || *it.ty.bare() == Ty::Duration
                            || it.ty.is_text()
                            || is_none(it)
                    }
                    Ty::Named(_) | Ty::Result(..) => matches!(it.ty.bare(), Ty::Named(_)),
                    _ => true,
                }
        };
        if fits(&a, &b) || fits(&b, &a) {
            let (left, right) = (self.assume(a.clone(), &b.ty), self.assume(b, &a.ty));
            return compare(span, left, cmp, right);
        }
        Node::unknown(span, Type::Bool, vec![a.node, b.node], Effect::MayFail)
    }

    /// The one field by which a type's derived comparison goes.
    fn derived_key(&self, ty: &Ty, cmp: Cmp) -> Option<Name> {
        let Ty::Named(item) = ty.bare() else { return None };
        item.derives(if cmp.is_ordering() { "PartialOrd" } else { "PartialEq" }).then_some(())?;
        if item.is_unit_enum() {
            return cmp.is_ordering().then(|| "value".into());
        }
        let [only] = &item.members(self.sources, None)[..] else { return None };
        matches!(only.ty, Ty::Int(_) | Ty::Float(_) | Ty::Char).then(|| only.name.clone())
    }

    /// Gives a value of an unknown type that of the number it is compared with.
    fn assume(&self, mut value: Typed, other: &Ty) -> Node {
        match &mut value.node.kind {
            _ if value.ty != Ty::Unknown || !(other.is_scalar() || *other == Ty::Duration) => {}
            NodeKind::Call(call) => call.result = self.model(other),
            NodeKind::Unknown { ty, .. } => *ty = self.model(other),
            _ => {}
        }
        value.node
    }

    pub(super) fn arithmetic(&mut self, span: Span, a: Typed, symbol: &str, b: Typed) -> Typed {
        if self.is_for_runs()
            && let Some(value) = self.arithmetic_for_runs(span, &a, symbol, &b)
        {
            return value;
        }
        let ty = a.ty.bare().clone();
        let op = match (symbol, &ty) {
            ("+", _) => Op::Add,
            ("-", _) => Op::Sub,
            ("*", _) => Op::Mul,
            ("/", Ty::Float(_)) => Op::FloatDiv,
            ("/", _) => Op::Quotient(Rounding::TowardZero),
            ("%", _) => Op::Remainder(Rounding::TowardZero),
            ("&", _) => Op::Bits(Bitwise::And),
            ("|", _) => Op::Bits(Bitwise::Or),
            ("^", _) => Op::Bits(Bitwise::Xor),
            ("<<", _) => Op::Bits(Bitwise::ShiftLeft),
            _ => Op::Bits(Bitwise::ShiftRight),
        };
        let node = match (&ty, b.ty.bare(), symbol) {
            (Ty::Int(Some(it)), Ty::Int(_), "<<" | ">>") => {
                // A count of the width or more overflows.
                let count = Op::Fit(Width::unsigned(it.width.bits.ilog2()));
                let shifted = apply(span, op, [a.node, apply(span, count, [b.node])]);
                apply(span, Op::Wrap(it.width), [shifted])
            }
            (Ty::Int(_), Ty::Int(_), "&" | "|" | "^") | (Ty::String, Ty::Str | Ty::String, "+") => {
                apply(span, op, [a.node, b.node])
            }
            (Ty::Int(Some(it)), Ty::Int(_), "%") if it.width.signed && b.node.value().is_none() => {
                return self.signed_remainder(span, a, op, b);
            }
            (Ty::Int(_), Ty::Int(_), "%") => apply(span, op, [a.node, b.node]),
            (Ty::Int(Some(it)), Ty::Int(_), "/")
                if !it.width.signed || b.node.value().and_then(Value::as_i64) > Some(0) =>
            {
                apply(span, op, [a.node, b.node])
            }
            (Ty::Int(_), Ty::Int(_), _) => fit(span, apply(span, op, [a.node, b.node]), &ty),
            (Ty::Duration, Ty::Duration, "+" | "-") | (Ty::Duration, Ty::Int(_), "*") => {
                apply(span, Op::Fit(Width::unsigned(64)), [apply(span, op, [a.node, b.node])])
            }
            (Ty::Float(_), Ty::Float(_), _) => in_floats(span, &ty, op, vec![a.node, b.node]),
            (Ty::Bool, Ty::Bool, "^") => compare(span, a.node, Cmp::Ne, b.node),
            (Ty::Bool, Ty::Bool, _) => {
                let (mut setup, op) = (Vec::new(), if symbol == "&" { Op::And } else { Op::Or });
                let both = [a, b].map(|it| self.keep(it, &mut setup).node);
                Node::block(span, setup, apply(span, op, both))
            }
            (Ty::Int(_), Ty::Unknown, "+" | "-") | (Ty::Unknown, Ty::Int(_), "+" | "-") => {
                let (left, right) = (self.assume(a.clone(), &b.ty), self.assume(b, &a.ty));
                return typed(apply(span, op, [left, right]), Ty::Unknown);
            }
            _ => return self.unknown(span, Ty::Unknown, vec![a.node, b.node], Effect::Any),
        };
        typed(node, ty)
    }

    /// It overflows where the quotient does.
    pub(super) fn signed_remainder(&mut self, span: Span, a: Typed, op: Op, b: Typed) -> Typed {
        let (ty, mut setup) = (a.ty.bare().clone(), Vec::new());
        let both = [a, b].map(|it| self.keep(it, &mut setup).node);
        let quotient = apply(span, Op::Quotient(Rounding::TowardZero), both.clone());
        setup.push(Stmt::eval(fit(span, quotient, &ty)));
        typed(apply(span, op, both), ty).after(setup)
    }

    pub(super) fn cast(&mut self, span: Span, value: Typed, to: Ty) -> Typed {
        let node = value.node.clone();
        let cast = match (value.ty.bare(), &to) {
            (Ty::Int(Some(from)), Ty::Int(Some(to))) if holds(*to, *from) => node,
            (Ty::Int(Some(from)), Ty::Int(Some(to)))
                if to.is_pointer_sized && from.width.bits > 32 =>
            {
                native(span, &POINTER_SIZED, apply(span, Op::Wrap(to.width), [node]))
            }
            (Ty::Int(_) | Ty::Char, Ty::Int(Some(to))) => apply(span, Op::Wrap(to.width), [node]),
            (Ty::Unknown, Ty::Int(Some(to))) if self.is_for_runs() => {
                apply(span, Op::Wrap(to.width), [native(span, &WHOLE, node)])
            }
            (Ty::Bool, Ty::Int(_)) => choose(span, node, int(span, 1), int(span, 0)),
            (Ty::Named(item), Ty::Int(Some(to))) if item.is_unit_enum() => {
                apply(span, Op::Wrap(to.width), [apply(span, Op::Field("value".into()), [node])])
            }
            (Ty::Int(_), Ty::Char) => native(span, &TO_CHAR, node),
            (Ty::Int(_), Ty::Float(_)) => narrowed(span, &to, apply(span, Op::ToFloat, [node])),
            (from @ Ty::Float(_), Ty::Float(_)) => narrowed(span, &to, widened(span, from, node)),
            (from @ Ty::Float(_), Ty::Int(Some(to))) => {
                let whole =
                    apply(span, Op::ToInt(Rounding::TowardZero), [widened(span, from, node)]);
                saturated(span, whole, to.width)
            }
            _ => return self.unknown(span, to, vec![node], Effect::None),
        };
        typed(Node { span, ..cast }, to)
    }
}

fn is_unit_variant(value: &Typed) -> bool {
    let (Ty::Named(of), Some(Value::Member(ty, at))) = (value.ty.bare(), value.node.value()) else {
        return false;
    };
    of.variant(&ty.members[*at].0).is_some_and(|it| it.field("body").is_none())
}

/// Whether one type has all the values of another, on every platform.
pub fn holds(wide: Integer, narrow: Integer) -> bool {
    let bits = if wide.is_pointer_sized { 32 } else { wide.width.bits };
    let (wide_range, narrow_range) = (Width { bits, ..wide.width }, narrow.width);
    wide == narrow
        || (wide_range.least() <= narrow_range.least()
            && narrow_range.greatest() <= wide_range.greatest())
}

/// An integer whose type nothing settles is an `i32`.
pub fn fit(span: Span, whole: Node, ty: &Ty) -> Node {
    apply(span, Op::Fit(ty.width().unwrap_or(Width::signed(32))), [whole])
}

pub fn limits(span: Span, width: Width) -> [Node; 2] {
    [width.least(), width.greatest()].map(|it| Node::constant(span, Value::Int(it)))
}

pub fn saturated(span: Span, whole: Node, width: Width) -> Node {
    let [least, greatest] = limits(span, width);
    apply(span, Op::Min, [apply(span, Op::Max, [whole, least]), greatest])
}

pub fn in_floats(span: Span, ty: &Ty, op: Op, operands: Vec<Node>) -> Node {
    let operands = operands.into_iter().map(|it| widened(span, ty, it)).collect();
    narrowed(span, ty, Node::apply(span, op, operands))
}

fn widened(span: Span, ty: &Ty, float: Node) -> Node {
    if *ty == Ty::Float(Some(32)) { native(span, &WIDEN, float) } else { float }
}

pub fn narrowed(span: Span, ty: &Ty, float: Node) -> Node {
    if *ty == Ty::Float(Some(32)) { native(span, &NARROW, float) } else { float }
}
