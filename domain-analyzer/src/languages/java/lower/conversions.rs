//! Casts, and the conversions that assignments and operators make.

use super::{Lowering, Typed, native};
use crate::languages::java::meaning::calls;
use crate::languages::java::natives;
use crate::languages::java::types::{Primitive, Ty, is_modelled};
use crate::languages::nodes::built_in;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn convert(&mut self, value: Typed, to: &Ty) -> Node {
        let Typed { mut node, ty: from } = value;
        if let Some((a, b)) = from.unboxed().zip(to.unboxed()) {
            // A test of null stops the interpreter by itself, and a conversion of it fails.
            let is_unchecked = a.widens_to(b) && a != Primitive::Boolean;
            if matches!((&from, to), (Ty::Boxed(_), Ty::Primitive(_))) && is_unchecked {
                node = self.dereferenced(node);
            }
            return cast(node, a, b);
        }
        let span = node.span;
        let is_foreign = matches!(&node.kind, NodeKind::Call(call) if call.reference.is_none());
        // It may give an integer, which the checks are to know.
        if from == Ty::Unknown && is_foreign && self.model(to) == Type::Float {
            return Node::unknown(span, Type::Float, vec![node], Effect::MayFail);
        }
        if from == Ty::Unknown && retype(&mut node, self.model(to)) {
            return node;
        }
        let is_held_alike = match (&from, to) {
            _ if from == *to || *to == Ty::Unknown && !has_stand_in(&from) => true,
            _ if has_stand_in(&from) || has_stand_in(to) => from.jdk_name() == to.jdk_name(),
            (Ty::Null, _) => true,
            // It still refuses the items that its own type would.
            (Ty::Array(_), Ty::Array(item)) if !matches!(**item, Ty::Variable { .. }) => {
                return self.scopes.seal(node);
            }
            (_, Ty::Primitive(_) | Ty::Boxed(_)) => to.number().is_none(),
            // Calls on it would no longer be those of its own class.
            (Ty::Class(_), Ty::Class(_) | Ty::Variable { is_bounded: true }) => {
                return self.passed_on(calls::SAME, vec![node], to);
            }
            (Ty::Class(_), Ty::Library(name, _)) => to.is("Object") || !is_modelled(name),
            _ => true,
        };
        if is_held_alike {
            node
        } else {
            self.unknown(span, to.clone(), vec![node], Effect::MayFail).node
        }
    }

    /// As string concatenation spells a value.
    pub(super) fn text_of(&mut self, value: Typed) -> Node {
        let Typed { node, ty } = value;
        let span = node.span;
        let is_named = ty.as_enum().is_some_and(|it| {
            it.methods_named(self.sources(), "toString").is_empty()
                && !it.constant_overrides("toString")
        });
        match &ty {
            Ty::Primitive(primitive) if primitive.width().is_some() => {
                Node::apply(span, Op::ToText, vec![node])
            }
            _ if ty.is_builder() => self.built_text(node).node,
            _ if ty.is_text() && matches!(node.kind, NodeKind::Apply(Op::Add, _)) => node,
            _ if ty.is_text() || ty.unboxed().is_some() || ty == Ty::Null || is_named => {
                native(span, &natives::TO_STRING, vec![node])
            }
            _ if has_stand_in(&ty) => Node::unknown(span, Type::Text, vec![node], Effect::MayFail),
            _ => built_in(span, "String.valueOf", Type::Text, vec![node], Effect::MayFail),
        }
    }
}

/// Whether the model holds something else for a value of this type: its content, its source.
pub(super) fn has_stand_in(ty: &Ty) -> bool {
    ty.is("Optional") || ty.is("Pattern")
}

/// Tells a value of which nothing is known its type.
fn retype(node: &mut Node, to: Type) -> bool {
    match &mut node.kind {
        NodeKind::Unknown { ty, .. } | NodeKind::Outside(_, ty) => *ty = to,
        NodeKind::Call(call) if call.reference.is_none() => call.result = to,
        _ => return false,
    }
    true
}

pub(super) fn cast(node: Node, from: Primitive, to: Primitive) -> Node {
    use Primitive::*;
    let span = node.span;
    match (from, to) {
        _ if from == to => node,
        (Float, Double) => native(span, &natives::FLOAT_TO_DOUBLE, vec![node]),
        (Float, _) => cast(cast(node, Float, Double), Double, to),
        (Double, Long) => native(span, &natives::TO_LONG, vec![node]),
        (Double | Byte | Short | Int | Long, Float) => native(span, &natives::TO_FLOAT, vec![node]),
        (Double, _) => cast(native(span, &natives::TO_INT, vec![node]), Int, to),
        (_, Double) => Node::apply(span, Op::ToFloat, vec![node]),
        (Char, Float) => cast(wrapped(node, Int), Int, Float),
        (_, Char) => native(span, &natives::TO_CHAR, vec![wrapped(node, Char)]),
        _ if from != Char && from.widens_to(to) => node,
        _ => wrapped(node, to),
    }
}

/// An integer cut to the width of a type.
pub(super) fn wrapped(node: Node, to: Primitive) -> Node {
    match to.width() {
        Some(width) => Node::apply(node.span, Op::Wrap(width), vec![node]),
        None => node,
    }
}
