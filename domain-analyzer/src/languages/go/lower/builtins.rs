//! Go's built-in functions.

use super::super::natives;
use super::super::outline::listed;
use super::super::types::{INT, Ty};
use super::{Lowering, Typed, after, length, native, nodes};
use crate::languages::Syntax;
use crate::model::*;

impl<'a> Lowering<'a> {
    pub(super) fn builtin(&mut self, call: Syntax<'a>, name: &str) -> Option<Typed> {
        let (span, written) = (call.span(), listed(call, "arguments"));
        Some(match (name, written.as_slice()) {
            ("len", [only]) => {
                let value = self.place(*only);
                let Typed { node, ty } = self.contents(value);
                match self.plain(&ty) {
                    Ty::Array(count, _) => {
                        after(span, vec![node], super::int(span, count as i64)).of(INT)
                    }
                    Ty::String | Ty::Slice(_) | Ty::Map(..) => length(span, node).of(INT),
                    _ => self.opaque(span, INT, vec![node]),
                }
            }
            ("copy" | "delete", _) if self.is_for_runs => self.changing_builtin(call, name)?,
            ("cap", _) => {
                let parts = nodes(self.expressions(&written));
                self.opaque(span, INT, parts)
            }
            ("min" | "max", [first, rest @ ..]) => {
                let (op, first) =
                    (if name == "min" { Op::Min } else { Op::Max }, self.expression(*first));
                self.expressions(rest).into_iter().fold(first, |best, next| {
                    let (best, next, ty) = self.alike(best, next);
                    Node::apply(span, op.clone(), vec![best, next]).of(ty)
                })
            }
            ("append", [first, rest @ ..]) => self.append(span, *first, rest),
            ("make", [ty, sizes @ ..]) => {
                let ty = self.written_type(Some(*ty));
                let sizes = sizes.iter().map(|it| self.position(*it)).collect();
                self.make(span, ty, sizes)
            }
            ("new", [ty]) => {
                let ty = self.written_type(Some(*ty));
                let pointer = Ty::Pointer(ty.clone().into());
                match self.plain(&ty) {
                    Ty::Struct(_) => self.zero(span, &ty).of(pointer),
                    _ => self.unknown(span, pointer, Vec::new(), Effect::None),
                }
            }
            _ => return None,
        })
    }

    fn append(&mut self, span: Span, first: Syntax<'a>, rest: &[Syntax<'a>]) -> Typed {
        let Typed { node: list, ty } = self.expression(first);
        let item =
            if let Ty::Slice(item) = self.plain(&ty) { Ty::clone(&item) } else { Ty::Unknown };
        let added = match rest {
            [spread] if spread.kind() == "variadic_argument" => {
                let Typed { node, ty } =
                    self.expression(spread.children().pop().unwrap_or(*spread));
                if self.plain(&ty) == Ty::String {
                    native(span, &natives::TO_BYTES, node)
                } else {
                    self.coerce(node.of(ty), &Ty::Slice(item.clone().into()))
                }
            }
            _ => {
                let items = self.expressions(rest).into_iter().map(|it| self.coerce(it, &item));
                Node::apply(span, Op::MakeList(Shape::List), items.collect())
            }
        };
        if self.is_for_runs && item != Ty::Unknown {
            return self.appended(span, list.of(ty), added, &item);
        }
        // Appending to a part of a slice overwrites the rest of it.
        if item == Ty::Unknown || first.kind() == "slice_expression" {
            return self.unknown(span, ty, vec![list, added], Effect::Any);
        }
        Node::apply(span, Op::Add, vec![list, added]).of(ty)
    }

    fn make(&mut self, span: Span, ty: Ty, sizes: Vec<Node>) -> Typed {
        match self.plain(&ty) {
            Ty::Slice(item) if !sizes.is_empty() => {
                // A length that is negative, huge or above the capacity panics, so the interpreter stops at it.
                let checked = |size| Node::apply(span, Op::Fit(Width::unsigned(20)), vec![size]);
                let mut setup = Vec::new();
                let sizes = sizes.into_iter().map(|it| self.scopes.repeatable(it, &mut setup));
                let mut sizes: Vec<Node> = sizes.collect();
                if let [length, room] = &sizes[..] {
                    sizes[1] = Node::apply(span, Op::Sub, vec![room.clone(), length.clone()]);
                }
                let mut sizes: Vec<Node> = sizes.into_iter().map(checked).collect();
                let one =
                    Node::apply(span, Op::MakeList(Shape::List), vec![self.zero(span, &item)]);
                let items =
                    Node::apply(span, Op::Native(&natives::MAKE), vec![one, sizes.remove(0)]);
                let items = if self.is_for_runs { self.copied_items(items, &item) } else { items };
                Node::block(span, setup, after(span, sizes, items)).of(ty)
            }
            Ty::Map(..) => after(span, sizes, Node::constant(span, self.names.zero(&ty))).of(ty),
            _ => self.opaque(span, ty, sizes),
        }
    }
}
