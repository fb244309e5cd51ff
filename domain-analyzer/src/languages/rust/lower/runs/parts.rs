//! The parts of a list or a text: by an index, by a range, or as a `&mut`.

use super::super::super::impls;
use super::super::super::types::{Storage, Ty};
use super::super::calls::Method;
use super::super::{Lowering, Typed, apply, int, length, null, typed};
use super::{Argument, Key};
use crate::languages::Syntax;
use crate::model::*;

/// Those that take a range, and are in the prelude as `NAME_between`.
const TAKE_RANGES: [&str; 3] = ["get", "get_unchecked", "drain"];

impl Lowering<'_> {
    /// The methods that give a `&mut` to a part of their receiver.
    pub(super) fn borrowing(&mut self, method: &Method) -> Option<Typed> {
        let (span, whole) = (method.span, method.receiver.clone());
        let loan = |ty: &Ty| Ty::RefMut(ty.clone().into());
        Some(match (method.name, whole.ty.bare().clone(), &method.args[..]) {
            ("as_mut" | "as_deref_mut", Ty::Option(inner), []) if !inner.may_be_null() => {
                Typed { ty: Ty::Option(loan(inner.bare()).into()), ..whole }
            }
            ("unwrap" | "expect", Ty::Option(inner), _)
                if inner.is_loan() && !inner.may_be_null() =>
            {
                Typed { home: whole.home.clone(), ..self.modelled_method(method)? }
            }
            ("by_ref", ty, []) if ty.is_iterator() || self.is_iterator(span, &ty) => {
                whole.borrowed()
            }
            ("as_mut" | "as_mut_slice", Ty::List(storage, _), [])
                if storage != Storage::Iterator =>
            {
                whole.borrowed()
            }
            ("index", Ty::List(..), [key]) => self.index_for_runs(span, whole, *key)?.homeless(),
            ("index_mut" | "get_unchecked_mut", Ty::List(..), [key]) => {
                self.index_for_runs(span, whole, *key)?.borrowed()
            }
            ("first_mut" | "last_mut" | "get_mut", Ty::List(_, item), args)
                if !item.may_be_null() =>
            {
                let at = match (method.name, args) {
                    ("first_mut", _) => int(span, 0),
                    ("last_mut", _) => {
                        apply(span, Op::Sub, [length(span, whole.node.clone()), int(span, 1)])
                    }
                    (_, args) => {
                        Some(self.expression(*args.first()?, &Ty::USIZE))
                            .filter(|it| it.ty.is_scalar())?
                            .node
                    }
                };
                let mut setup = Vec::new();
                let at = self.keep(typed(at, Ty::USIZE), &mut setup);
                let found = self.method_call(
                    span,
                    whole.clone(),
                    "item_at",
                    &[Argument::Ready(at.clone())],
                    &Ty::Unknown,
                )?;
                let home = whole.home_of(Key::Index(at.node));
                Typed { home, ..typed(found.node, Ty::Option(loan(&item).into())) }.after(setup)
            }
            _ => return None,
        })
    }

    pub(super) fn with_range(&mut self, method: &Method) -> Option<Typed> {
        let (span, whole) = (method.span, method.receiver.clone());
        let range: Syntax = *method.args.first().filter(|it| it.kind() == "range_expression")?;
        let is_sequence = whole.ty.is_text() || matches!(whole.ty.bare(), Ty::List(..));
        (is_sequence && TAKE_RANGES.contains(&method.name)).then_some(())?;
        let ([from, to], is_closed) = self.bounds(range, &Ty::USIZE);
        let to = to.map_or(length(span, whole.node.clone()), |it| it.node);
        let to = if is_closed { apply(span, Op::Add, [to, int(span, 1)]) } else { to };
        let ends = [from.map_or(int(span, 0), |it| it.node), to]
            .map(|it| Argument::Ready(typed(it, Ty::USIZE)));
        self.method_call(span, whole, &format!("{}_between", method.name), &ends, &method.hint)
    }

    fn by_index_trait(&mut self, span: Span, whole: Typed, key: Argument) -> Option<Typed> {
        let is_borrowable = whole.home.is_some()
            && !impls::associated(self.sources, &self.place(span), &whole.ty, "index_mut")
                .is_empty();
        let name = if is_borrowable { "index_mut" } else { "index" };
        let part = self.method_call(span, whole, name, &[key], &Ty::Unknown)?;
        Some(Typed { ty: part.ty.bare().clone(), ..part })
    }

    /// `container[key]`
    pub(in super::super) fn index_for_runs(
        &mut self,
        span: Span,
        container: Typed,
        key: Syntax,
    ) -> Option<Typed> {
        let mut setup = Vec::new();
        let whole = self.keep(container, &mut setup);
        if let Ty::Named(_) = whole.ty.bare() {
            let has = |name| {
                !impls::associated(self.sources, &self.place(span), &whole.ty, name).is_empty()
            };

            if !has("index")
                && let Some(inner) = self.dereferenced(whole.clone(), has("deref_mut"))
            {
                return Some(self.index_for_runs(span, inner, key)?.after(setup));
            }
            return Some(self.by_index_trait(span, whole, Argument::Written(key))?.after(setup));
        }
        let part = if whole.ty.is_text() {
            Ty::Str
        } else {
            Ty::list(Storage::Slice, whole.ty.item().clone())
        };
        (whole.ty.is_text() || matches!(whole.ty.bare(), Ty::List(..))).then_some(())?;
        let (ends, is_closed) = match key.kind() {
            "range_expression" => self.bounds(key, &Ty::USIZE),
            _ => {
                let at = self.expression(key, &Ty::USIZE);
                let at = self.keep(at, &mut setup);
                if let Ty::Named(_) = at.ty.bare() {
                    return Some(
                        self.by_index_trait(span, whole, Argument::Ready(at))?.after(setup),
                    );
                }
                let &Ty::Range(is_closed, _) = at.ty.bare() else {
                    matches!(at.ty.bare(), Ty::Int(_)).then_some(())?;
                    let node = apply(
                        span,
                        Op::Index(Lookup::Strict),
                        [whole.node.clone(), at.node.clone()],
                    );
                    let home = whole.home_of(Key::Index(at.node));
                    return Some(
                        Typed { home, ..typed(node, whole.ty.item().clone()) }.after(setup),
                    );
                };
                (["start", "end"].map(|it| Some(self.field(span, at.clone(), it))), is_closed)
            }
        };
        let [from, mut to] =
            ends.map(|it| it.map_or(null(span), |it| self.keep(it, &mut setup).node));
        if is_closed {
            to = apply(span, Op::Add, [to, int(span, 1)]);
        }
        let node =
            apply(span, Op::Slice(Lookup::Strict), [whole.node.clone(), from.clone(), to.clone()]);
        Some(
            Typed { home: whole.home_of(Key::Between(from, to)), ..typed(node, part) }.after(setup),
        )
    }
}
