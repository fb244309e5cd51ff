//! The function that a method's name means for the type of its receiver.

use super::super::super::impls;
use super::super::super::instances::Inference;
use super::super::super::types::{Storage, Ty};
use super::super::calls::Method;
use super::super::{Lowering, Typed, apply, parameter_types, typed};
use super::Argument;
use super::invoke::has_receiver;
use crate::model::*;

const MAX_DEREFERENCES: usize = 2;

impl Lowering<'_> {
    pub(in super::super) fn method_for_runs(&mut self, mut method: Method, named: &[Ty]) -> Typed {
        let (span, mut setup) = (method.span, Vec::new());
        method.receiver = self.keep(method.receiver, &mut setup);
        let mut value = self.by_any_means(&method, named);
        for _ in 0..MAX_DEREFERENCES {
            let has = |name| {
                !impls::associated(self.sources, &self.place(span), &method.receiver.ty, name)
                    .is_empty()
            };
            if value.is_some()
                || !matches!(method.receiver.ty.bare(), Ty::Named(_))
                || has(method.name)
            {
                break;
            }
            let is_mutable = has("deref_mut");
            let Some(inner) = self.dereferenced(method.receiver.clone(), is_mutable) else { break };
            method.receiver = self.keep(inner, &mut setup);
            value = self.by_any_means(&method, named);
        }
        value.unwrap_or_else(|| self.stuck(span, Ty::Unknown)).after(setup)
    }

    fn by_any_means(&mut self, method: &Method, named: &[Ty]) -> Option<Typed> {
        let Method { span, name, receiver, hint, .. } = method;
        let (span, is_own) = (*span, matches!(receiver.ty.bare(), Ty::Named(_)));
        if let Some(value) = self.borrowing(method).or_else(|| self.with_range(method)) {
            return Some(value);
        }
        let args: Vec<Argument> = method.args.iter().copied().map(Argument::Written).collect();
        // Generic code reaches the method of its bound, and not the standard one of that name.
        let is_generic = !is_own && self.function_here().takes_for_any(receiver.ty.bare());
        let found = is_generic
            .then(|| impls::associated(self.sources, &self.place(span), &receiver.ty, name));
        if let Some(found) = found.filter(|it| it.iter().any(|it| it.is_of_own_trait(self.sources)))
        {
            return self.invoke(
                span,
                found,
                &[&[Argument::Ready(receiver.clone())], &args[..]].concat(),
                named,
                hint,
            );
        }
        if is_own || !impls::standard(self.sources, &receiver.ty, name, false).is_empty() {
            return self.named_call(span, receiver.clone(), name, &args, named, hint);
        }
        if !matches!(*name, "into" | "as_ref" | "clone") {
            let lends = matches!(receiver.ty, Ty::Option(_)) && !name.starts_with("is_")
                || receiver.ty.is_iterator() && *name != "len";
            let receiver =
                if lends { self.released(receiver.clone()) } else { receiver.clone().copied() };
            let plain =
                Method { receiver, args: method.args.clone(), hint: hint.clone(), ..*method };
            if let Some(value) = self.modelled_method(&plain) {
                return Some(value.homeless());
            }
        }
        self.named_call(span, receiver.clone(), name, &args, named, hint)
    }

    pub(in super::super) fn method_call(
        &mut self,
        span: Span,
        receiver: Typed,
        name: &str,
        args: &[Argument],
        hint: &Ty,
    ) -> Option<Typed> {
        self.named_call(span, receiver, name, args, &[], hint)
    }

    fn named_call(
        &mut self,
        span: Span,
        receiver: Typed,
        name: &str,
        args: &[Argument],
        named: &[Ty],
        hint: &Ty,
    ) -> Option<Typed> {
        let ty = receiver.ty.bare().clone();
        let with = |receiver: Typed| [&[Argument::Ready(receiver)], args].concat();
        match (name, &ty) {
            (_, Ty::Unknown) => return None,
            ("clone", _) if receiver.ty.is_counted() => return Some(receiver.copied()),
            _ if self.skips_clone(name, &receiver.ty) => return None,
            ("as_ptr", Ty::List(..) | Ty::Str | Ty::String) => {
                return Some(self.unknown(span, Ty::Unknown, vec![receiver.node], Effect::None));
            }
            ("into", _) => return self.conversion(span, receiver, hint),
            ("fmt", _)
                if args.len() == 1
                    && let Some(spec) = self.function_here().format_spec() =>
            {
                // The trait that is being implemented is in scope, so another would be in doubt.
                let text = self.shown(span, receiver.copied(), spec.trim_start_matches(':'))?;
                let text = Argument::Ready(typed(text, Ty::Ref(Ty::Str.into())));
                let formatter = self.argument(&args[0], &Ty::Unknown);
                return self.method_call(span, formatter, "write_str", &[text], hint);
            }
            ("clone" | "to_owned", Ty::Named(item)) if item.derives("Clone") => {
                return Some(typed(receiver.node, ty));
            }
            ("clone", _) if !matches!(ty, Ty::Named(_)) => return Some(receiver.copied()),
            ("as_ref" | "borrow", Ty::Str | Ty::String) if *hint.item() == Ty::U8 => {
                return self.named_call(span, receiver, "bytes_of", args, named, hint);
            }
            ("borrow", Ty::Named(item)) if item.unit.is_prelude() => {}
            ("as_ref", Ty::Result(..)) => return Some(typed(receiver.node, ty)),
            ("as_ref" | "borrow", _) if !matches!(ty, Ty::Option(_)) => {
                // `AsRef` has many targets, but `converted` has seen to those that a bound names.
                let is_same = if *hint == Ty::Unknown {
                    matches!(receiver.ty, Ty::Pointer(..)) || self.is_its_own_view(name, &ty)
                } else {
                    is_like(&ty, hint)
                };
                if is_same {
                    return Some(typed(receiver.node, Ty::Ref(ty.into())));
                }
            }
            _ => {}
        }
        let mut namesakes = impls::standard(self.sources, &ty, name, false);
        if namesakes.is_empty() {
            namesakes = impls::associated(self.sources, &self.place(span), &ty, name);
        }
        // A pointer has an `Error` of its own, which does not pass every call on.
        let is_pointer = |it: &Ty| matches!(it, Ty::Pointer(..));
        let is_hidden = |it: &super::Item| {
            it.trait_name().as_deref() == Some("Error") && receiver.ty.has(&is_pointer)
        };
        namesakes.retain(|it| has_receiver(it) && !is_hidden(it));
        if !namesakes.is_empty() {
            return self.invoke(span, namesakes, &with(receiver), named, hint);
        }
        let of_iterators =
            impls::standard(self.sources, &Ty::list(Storage::Iterator, Ty::Unknown), name, false);
        if let Some(function) = of_iterators.first().filter(|_| self.is_iterator(span, &ty)) {
            let advances = parameter_types(self.sources, function).first().is_some_and(Ty::is_loan);
            let receiver =
                if advances { self.released(receiver.borrowed()) } else { self.released(receiver) };
            let items = self.method_call(span, receiver, "all_items", &[], &Ty::Unknown)?;
            return self.named_call(span, items, name, args, named, hint);
        }
        let mut blanket = impls::standard(self.sources, &ty, name, true);
        // What it dereferences to may have the method.
        let has = |name| !impls::associated(self.sources, &self.place(span), &ty, name).is_empty();
        if blanket.is_empty() && !has("deref") {
            blanket = impls::blanket(self.sources, &self.place(span), &ty, name);
        }
        self.invoke(span, blanket, &with(receiver), named, hint)
    }

    pub(super) fn function_here(&self) -> &super::Item {
        self.context.inlined.last().unwrap_or(&self.item)
    }

    /// Whether a bound of the function, or of its `impl` block, has this text.
    fn has_bound(&self, bound: &str) -> bool {
        let function = self.function_here();
        let has = |it: &super::Item| {
            it.syntax().text().split('{').next().is_some_and(|it| it.contains(bound))
        };
        has(function) || function.owner().filter(|it| it.is_generic()).as_ref().is_some_and(has)
    }

    /// Whether a bound says that `as_ref` or `borrow` gives the value as it is.
    fn is_its_own_view(&self, method: &str, ty: &Ty) -> bool {
        let target = match ty {
            Ty::Str | Ty::String if self.has_bound("AsRef<[") => return false,
            Ty::Str | Ty::String => "str>",
            Ty::Named(item) if method == "borrow" => &format!("{}>", item.name),
            Ty::Named(_) => return false,
            Ty::List(..) => return true,
            _ => "",
        };
        self.has_bound(&format!("{}<{target}", if method == "borrow" { "Borrow" } else { "AsRef" }))
    }

    pub(super) fn is_iterator(&self, span: Span, ty: &Ty) -> bool {
        let found = || impls::associated(self.sources, &self.place(span), ty, "next");
        matches!(ty, Ty::Range(..))
            || matches!(ty, Ty::Named(_))
                && found().iter().any(|it| it.trait_name().as_deref() == Some("Iterator"))
    }

    /// What a `for` goes through.
    pub(in super::super) fn iterated(&mut self, value: Typed) -> Typed {
        let span = value.node.span;
        if matches!(value.ty.bare(), Ty::List(..)) {
            return value;
        }
        let name = if self.is_iterator(span, value.ty.bare()) { "all_items" } else { "into_iter" };
        match self.method_call(span, value, name, &[], &Ty::Unknown) {
            Some(items) if name == "into_iter" && self.is_iterator(span, items.ty.bare()) => {
                self.iterated(items)
            }
            items => items.unwrap_or_else(|| self.stuck(span, Ty::Unknown)),
        }
    }

    pub(in super::super) fn dereferenced(
        &mut self,
        value: Typed,
        is_mutable: bool,
    ) -> Option<Typed> {
        let (span, name) = (value.node.span, if is_mutable { "deref_mut" } else { "deref" });
        matches!(value.ty.bare(), Ty::Named(_)).then_some(())?;
        let mut found = impls::standard(self.sources, &value.ty, name, false);
        found.extend(impls::associated(self.sources, &self.place(span), &value.ty, name));
        self.invoke(span, found, &[Argument::Ready(value)], &[], &Ty::Unknown)
    }

    /// `value.into()` and `T::from(value)`
    pub(super) fn conversion(&mut self, span: Span, value: Typed, to: &Ty) -> Option<Typed> {
        let (from, value) = (value.ty.bare().clone(), value.copied());
        Some(match (&from, to.bare()) {
            (Ty::Unknown, _) => return None,
            (_, Ty::Unknown) => self.has_bound("Into<").then_some(value)?,
            (_, target) if from.is_scalar() && target.is_scalar() => {
                self.cast(span, value, target.or(&from))
            }
            (_, target) if is_like(&from, target) => typed(value.node, to.or(&from)),
            (_, Ty::Option(inner)) if is_like(&from, inner) => {
                typed(self.present(value), to.clone())
            }
            (Ty::Str | Ty::String, Ty::List(_, item)) if **item == Ty::U8 => {
                self.method_call(span, value, "bytes_of", &[], to)?
            }
            (Ty::Char, Ty::String) => typed(apply(span, Op::ToText, [value.node]), Ty::String),
            _ => {
                let mut found = impls::associated(self.sources, &self.place(span), to, "from");
                if let (Ty::Named(item), true) = (&from, found.is_empty()) {
                    found = impls::associated(self.sources, &item.place(), to, "from");
                }
                found.retain(|it| {
                    parameter_types(self.sources, it).first().is_some_and(|it| is_like(&from, it))
                });
                self.invoke(span, found, &[Argument::Ready(value)], &[], to)?
            }
        })
    }
}

/// Whether values of both types are held alike.
fn is_like(a: &Ty, b: &Ty) -> bool {
    *b.bare() != Ty::Unknown && Inference::of(Vec::new()).unify(a, b)
}
