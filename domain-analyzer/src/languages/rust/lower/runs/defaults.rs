//! The default of a type.

use super::super::super::names::Item;
use super::super::super::outline::Kind;
use super::super::super::types::{Storage, Ty};
use super::super::super::{builders, impls};
use super::super::{Lowering, Typed, apply, int, null, typed};
use crate::model::*;

/// Structs within structs whose defaults are followed.
const MAX_DEPTH: usize = 6;

impl Lowering<'_> {
    /// `T::default()`. That of a type from elsewhere is unknown, but does no harm.
    pub(in super::super) fn default(&mut self, span: Span, ty: &Ty, depth: usize) -> Typed {
        let node = match ty.bare() {
            Ty::Named(item) if depth < MAX_DEPTH => {
                let value = self.default_of(span, item, depth).map(|it| it.node);
                value.unwrap_or_else(|| self.stuck(span, Ty::Unknown).node)
            }
            Ty::Tuple(parts) if parts.is_empty() => null(span),
            Ty::Tuple(parts) => {
                let parts = parts.iter().map(|it| self.default(span, it, depth + 1)).collect();
                self.tuple(span, parts).node
            }
            Ty::List(Storage::Array(Some(count)), item)
                if !impls::clones_by_hand(self.sources, item) =>
            {
                let one = apply(
                    span,
                    Op::MakeList(Shape::List),
                    [self.default(span, item, depth + 1).node],
                );
                apply(span, Op::Mul, [one, int(span, *count as i64)])
            }
            Ty::List(Storage::Slice, _) => Node::constant(span, Value::list(Vec::new())),
            Ty::Str => Node::constant(span, Value::text("")),
            Ty::Char => Node::constant(span, Value::Char('\0')),
            other => Node::constant(span, builders::default_value(other)),
        };
        typed(node, ty.clone())
    }

    fn default_of(&mut self, span: Span, item: &Item, depth: usize) -> Option<Typed> {
        let ty = Ty::Named(item.clone());
        if !item.derives("Default") {
            let mut found = impls::standard(self.sources, &ty, "default", false);
            found.extend(impls::associated(self.sources, &self.place(span), &ty, "default"));
            let made = self.invoke(span, found, &[], &[], &ty)?;
            return Some(self.held(made));
        }
        if item.kind == Kind::Enum {
            let parts = item.syntax().field("body")?.children().into_iter();
            let chosen = parts
                .skip_while(|it| it.text() != "#[default]")
                .find(|it| it.kind() == "enum_variant")?;
            return Some(self.variant(span, item, chosen.field("name")?.text(), Vec::new()));
        }
        let members = item.members(self.sources, None).into_iter();
        let fields = members.map(|it| (it.name, self.default(span, &it.ty, depth + 1))).collect();
        Some(self.record(span, item, fields))
    }
}
