//! Operators on the user's types, which derive or implement them.

use super::super::super::intrinsics::ORDER;
use super::super::super::outline::Kind;
use super::super::super::records::ordering;
use super::super::super::types::Ty;
use super::super::{Lowering, Typed, apply, compare, null, truth, typed};
use super::Argument;
use crate::model::*;

/// Types within types.
const MAX_DEPTH: usize = 5;

pub fn method_of(symbol: &str) -> Option<&'static str> {
    let symbols = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    let names = ["add", "sub", "mul", "div", "rem", "bitand", "bitor", "bitxor", "shl", "shr"];
    Some(names[symbols.iter().position(|it| *it == symbol)?])
}

impl Lowering<'_> {
    pub(in super::super) fn comparison_for_runs(
        &mut self,
        span: Span,
        a: Typed,
        cmp: Cmp,
        b: Typed,
    ) -> Option<Node> {
        let is_none = |it: &Typed| {
            matches!(it.ty.bare(), Ty::Option(_)) && it.node.value() == Some(&Value::Null)
        };
        if a.ty.is_scalar() && b.ty.is_scalar() && *a.ty.bare() != Ty::Bool
            || !cmp.is_ordering() && (is_none(&a) || is_none(&b))
        {
            return Some(compare(span, a.node, cmp, b.node));
        }
        let name = if cmp.is_ordering() { "PartialOrd" } else { "PartialEq" };
        let ty = a.ty.bare().or(&b.ty);
        let is_derived = self.derives(&ty, name, 0) && self.derives(&b.ty.bare().or(&ty), name, 0);
        let order = if is_derived || ty == Ty::Unknown {
            apply(span, Op::Native(&ORDER), [a.node, b.node, truth(span, is_derived)])
        } else if cmp.is_ordering() {
            self.method_call(span, a, "partial_cmp", &[Argument::Ready(b)], &Ty::Unknown)?.node
        } else {
            let same = self.equality(span, a, b)?;
            return Some(if cmp == Cmp::Eq { same } else { same.negated() });
        };
        let orders =
            [std::cmp::Ordering::Less, std::cmp::Ordering::Equal, std::cmp::Ordering::Greater];
        let mut accepted: Vec<Node> = (0..3)
            .filter(|at| cmp.accepts(orders[*at]))
            .map(|at| Node::constant(span, Value::Member(ordering(), at)))
            .collect();
        accepted.extend((cmp == Cmp::Ne).then(|| null(span)));
        Some(apply(
            span,
            Op::Contains,
            [Node::apply(span, Op::MakeList(Shape::List), accepted), order],
        ))
    }

    fn equality(&mut self, span: Span, a: Typed, b: Typed) -> Option<Node> {
        let names: Vec<Name> = match a.ty.bare() {
            Ty::Tuple(parts) => (0..parts.len()).map(|it| it.to_string().into()).collect(),
            Ty::Named(item) if item.derives("PartialEq") && a.ty.bare() == b.ty.bare() => {
                (item.kind == Kind::Struct && self.context.depth < MAX_DEPTH).then_some(())?;
                item.members(self.sources, None).into_iter().map(|it| it.name).collect()
            }
            _ => {
                return Some(
                    self.method_call(span, a, "eq", &[Argument::Ready(b)], &Ty::Bool)?.node,
                );
            }
        };
        let mut setup = Vec::new();
        let both = [a, b].map(|it| self.keep(it, &mut setup));
        self.context.depth += 1;
        let same = |name: &Name| {
            let [a, b] = both.clone().map(|it| self.field(span, it, name));
            self.comparison(span, a, Cmp::Eq, b)
        };
        let tests = names.iter().map(same).collect();
        self.context.depth -= 1;
        Some(Node::block(span, setup, Node::all(span, tests)))
    }

    /// Whether all that is in a type compares as its values do.
    fn derives(&self, ty: &Ty, name: &str, depth: usize) -> bool {
        let inside = |ty: &Ty| self.derives(ty, name, depth + 1);
        match ty.bare() {
            Ty::List(_, inner) | Ty::Option(inner) | Ty::Range(_, inner) => {
                self.derives(inner, name, depth)
            }
            Ty::Tuple(parts) => parts.iter().all(inside),
            Ty::Named(item) if item.derives(name) => {
                let is_plain = |it: &Ty| self.is_itself(it, item) || inside(it);
                depth < MAX_DEPTH && item.all_members(self.sources).iter().all(is_plain)
            }
            other => other.has_plain_equality() && !matches!(other, Ty::Named(_)),
        }
    }

    fn is_itself(&self, ty: &Ty, item: &super::Item) -> bool {
        match ty.bare() {
            Ty::List(_, inner) | Ty::Option(inner) => self.is_itself(inner, item),
            other => matches!(other, Ty::Named(it) if it == item),
        }
    }

    /// `None` for what is known for proofs too.
    pub(in super::super) fn unary_for_runs(
        &mut self,
        span: Span,
        symbol: &str,
        value: Typed,
    ) -> Option<Typed> {
        let ty = value.ty.bare().clone();
        let result = match (symbol, value.ty.clone(), &ty) {
            ("*", Ty::Ref(inner) | Ty::RefMut(inner) | Ty::Pointer(_, inner), _) => {
                Some(Typed { ty: *inner, ..value })
            }
            ("*", _, Ty::Unknown) => None,
            // An item of a list stands for the reference to it, so a type with a `Deref` is in doubt.
            ("*", ..) => match self.dereferenced(value.clone(), false) {
                Some(inner) => {
                    matches!(&ty, Ty::Named(it) if it.unit.is_prelude()).then_some(inner)
                }
                None => Some(value.homeless()),
            },
            ("!", _, Ty::Int(Some(it))) => {
                let complement = apply(span, Op::Sub, [super::super::int(span, -1), value.node]);
                Some(typed(apply(span, Op::Wrap(it.width), [complement]), ty))
            }
            (_, _, Ty::Named(_)) => self.method_call(
                span,
                value,
                if symbol == "!" { "not" } else { "neg" },
                &[],
                &Ty::Unknown,
            ),
            _ => return None,
        };
        Some(result.unwrap_or_else(|| self.stuck(span, Ty::Unknown)))
    }

    /// As above.
    pub(in super::super) fn arithmetic_for_runs(
        &mut self,
        span: Span,
        a: &Typed,
        symbol: &str,
        b: &Typed,
    ) -> Option<Typed> {
        let is_shift = matches!(symbol, "<<" | ">>");
        let value = match (a.ty.bare(), b.ty.bare()) {
            (Ty::Int(None), settled @ Ty::Int(Some(_)))
            | (Ty::Float(None), settled @ Ty::Float(Some(_)))
                if !is_shift =>
            {
                Some(self.arithmetic(
                    span,
                    typed(a.node.clone(), settled.clone()),
                    symbol,
                    b.clone(),
                ))
            }
            // Its type is not known, so only a result that every type holds is sure.
            (Ty::Int(None), Ty::Int(_)) => {
                let wide = typed(a.node.clone(), Ty::int(Width::signed(128)));
                let exact = self.arithmetic(span, wide, symbol, b.clone()).node;
                Some(typed(apply(span, Op::Fit(Width::unsigned(7)), [exact]), Ty::Int(None)))
            }
            (Ty::Named(_), _) | (_, Ty::Named(_)) => self.method_call(
                span,
                a.clone().copied(),
                method_of(symbol)?,
                &[Argument::Ready(b.clone())],
                &Ty::Unknown,
            ),
            (Ty::Unknown, _) | (_, Ty::Unknown) => None,
            _ => return None,
        };
        Some(self.held(value.unwrap_or_else(|| self.stuck(span, Ty::Unknown))))
    }
}
