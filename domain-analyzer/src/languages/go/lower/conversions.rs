//! Conversions: those that are written, and those that an assignment implies.

use super::super::types::{INT, RUNE, Ty};
use super::super::{ERROR, natives};
use super::expressions::exact;
use super::operators::wrapped;
use super::{Lowering, Typed, after, native, text};
use crate::languages::Syntax;
use crate::model::*;

impl<'a> Lowering<'a> {
    /// A value as a variable of this type holds it.
    pub(super) fn coerce(&self, value: Typed, to: &Ty) -> Node {
        let Typed { node, ty: from } = value;
        if from == *to {
            return node;
        }
        let (span, number) = (node.span, node.value().and_then(Value::as_num));
        let unknown = |node| self.unknown(span, to.clone(), vec![node], Effect::None).node;
        match (&from, self.plain(to), number) {
            (Ty::Nil, Ty::Unknown, _) => unknown(node),
            (Ty::Nil, ..) => self.zero(span, to),
            // An interface that holds a nil pointer is not nil.
            (_, Ty::Error, _) => match (from.pointee(), self.plain(&from)) {
                (_, Ty::Unknown | Ty::Interface) => unknown(node),
                (_, Ty::Pointer(inner)) if self.plain(&inner) == Ty::Unknown => {
                    after(span, vec![node], text(span, ERROR))
                }
                (Ty::Named(name, _), _) => after(span, vec![node], text(span, name)),
                _ => unknown(node),
            },
            (_, Ty::Interface, _) if self.plain(&from) != Ty::Interface => unknown(node),
            (Ty::Error, ..) => unknown(node),
            (Ty::UntypedInt | Ty::UntypedFloat, plain, Some(number)) => Node::constant(
                span,
                match plain {
                    Ty::UntypedFloat => exact(number),
                    Ty::Float32 => {
                        natives::to_float32(number.to_f64()).map_or(Value::Unknown, Value::Float)
                    }
                    Ty::Float64 => Value::Float(number.to_f64()),
                    _ => Type::Any.value_at(&number),
                },
            ),
            (Ty::UntypedInt, plain @ Ty::Int(..), None) => wrapped(node, &plain),
            (Ty::UntypedInt | Ty::UntypedFloat, ..) => unknown(node),
            _ => node,
        }
    }

    /// Gives an untyped value the type that it has where nothing asks for another.
    pub(super) fn settle(&self, value: Typed) -> Typed {
        let is_rune = value.node.span.of(&self.names.outline.file.text).contains('\'');
        let ty = match value.ty {
            Ty::UntypedInt if is_rune => RUNE,
            Ty::UntypedInt => INT,
            Ty::UntypedFloat => Ty::Float64,
            _ => return value,
        };
        self.coerce(value, &ty).of(ty)
    }

    pub(super) fn settled(&mut self, node: Syntax<'a>) -> Typed {
        let value = self.expression(node);
        self.settle(value)
    }

    /// `T(value)`
    pub(super) fn convert(&self, span: Span, value: Typed, ty: Ty) -> Typed {
        let (from, to) = (self.plain(&value.ty), self.plain(&ty));
        let is_byte = |item: &Ty| matches!(self.plain(item), Ty::Int(_, Width { bits: 8, .. }));
        let apply = |op, node| Node::apply(span, op, vec![node]);
        let node = match (&from, &to) {
            (_, Ty::Unknown) => return self.opaque(span, ty, vec![self.settle(value).node]),
            (Ty::Int(..) | Ty::UntypedInt, Ty::String) => {
                native(span, &natives::FROM_RUNE, value.node)
            }
            _ if from.is_untyped() || matches!(to, Ty::Error | Ty::Interface) => {
                self.coerce(value, &ty)
            }
            (Ty::Struct(_) | Ty::Pointer(_), _) if value.ty != ty => {
                return self.opaque(span, ty, vec![value.node]);
            }
            _ if from == to => value.node,
            // A 32-bit machine cuts it, so that `int64(int(n)) != n` can hold.
            (Ty::Int(_, old), _)
                if to.is_word()
                    && !from.is_word()
                    && old.greatest() > i64::from(i32::MAX).into() =>
            {
                native(span, &natives::TO_WORD, wrapped(value.node, &to))
            }
            (Ty::Int(_, old), Ty::Int(_, new))
                if new.least() <= old.least() && old.greatest() <= new.greatest() =>
            {
                value.node
            }
            (Ty::Int(..), Ty::Int(..)) => wrapped(value.node, &to),
            (Ty::Int(..), Ty::Float64) => apply(Op::ToFloat, value.node),
            (Ty::Int(..) | Ty::Float64, Ty::Float32) => {
                native(span, &natives::TO_FLOAT32, value.node)
            }
            (Ty::Float32, Ty::Float64) => native(span, &natives::FROM_FLOAT32, value.node),
            // Go leaves the result open where the integer cannot hold it.
            (Ty::Float32 | Ty::Float64, Ty::Int(_, width)) => {
                let double = self.convert(span, value, Ty::Float64).node;
                apply(Op::Fit(*width), apply(Op::ToInt(Rounding::TowardZero), double))
            }
            (Ty::String, Ty::Slice(item)) => native(
                span,
                if is_byte(item) { &natives::TO_BYTES } else { &natives::TO_RUNES },
                value.node,
            ),
            (Ty::Slice(item), Ty::String) => native(
                span,
                if is_byte(item) { &natives::FROM_BYTES } else { &natives::FROM_RUNES },
                value.node,
            ),
            _ => return self.opaque(span, ty, vec![value.node]),
        };
        Node { span, ..node }.of(ty)
    }
}
