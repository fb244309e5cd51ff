//! Calls and constants that are named by a path.

use super::super::super::intrinsics::{NAMED, WITH_DATA};
use super::super::super::names::{Item, Namespace, Symbol};
use super::super::super::outline::{Kind, last_name, segments};
use super::super::super::records::{ordering, tuple_type};
use super::super::super::types::{Storage, Ty, standard};
use super::super::super::{impls, literals, prelude};
use super::super::calls::Method;
use super::super::{Lowering, Typed, apply, int, nodes, typed};
use super::Argument;
use crate::languages::Syntax;
use crate::model::*;

impl Lowering<'_> {
    /// `None` leaves it to what is known for proofs too.
    pub(in super::super) fn call_for_runs(
        &mut self,
        span: Span,
        written: Syntax,
        args: &[Syntax],
        hint: &Ty,
    ) -> Option<Typed> {
        let callee =
            if written.kind() == "generic_function" { written.field("function")? } else { written };
        let (name, named) = (last_name(callee), self.type_arguments(written));
        let all: Vec<Argument> = args.iter().copied().map(Argument::Written).collect();
        if !callee.kind().ends_with("identifier") || self.root(callee).is_some() {
            let callee = self.expression(callee, &Ty::Unknown);
            let args = args.iter().map(|it| self.expression(*it, &Ty::Unknown)).collect();
            return self.call_closure(span, callee, args, hint);
        }
        let symbol = self.symbol(callee, Namespace::Values);
        let value = match (&symbol, self.owner_type(callee, hint)) {
            (Symbol::Variant(of, name), _) => {
                let of = self.instance_of(of, hint);
                let members = of.members(self.sources, Some(name));
                let values = self
                    .arguments(args, &members.iter().map(|it| it.ty.clone()).collect::<Vec<_>>());
                Some(self.variant_with(
                    span,
                    &of,
                    name,
                    members.into_iter().map(|it| it.name).zip(values).collect(),
                ))
            }
            (Symbol::Item(item), _) if item.kind == Kind::Struct => return None,
            (Symbol::External(path), _)
                if matches!(&*name, "Some" | "Ok" | "Err") || path.contains("Duration::from_") =>
            {
                return None;
            }
            (_, Some(owner)) => match self.through_trait(callee, &owner) {
                Some(found) => self.invoke(span, found, &all, &named, hint),
                None => self.associated_call(span, &owner, &name, args, &named, hint),
            },
            // The type that is asked for tells whose they are.
            _ if args.is_empty()
                && ["Zero::zero", "One::one"].iter().any(|it| callee.text().ends_with(it)) =>
            {
                self.associated_call(span, hint.bare(), &name, args, &named, hint)
            }
            (Symbol::Item(item), _)
                if item.owner().is_none_or(|it| !matches!(it.kind, Kind::Impl | Kind::Trait)) =>
            {
                self.invoke(span, vec![item.bound(Vec::new())], &all, &named, hint)
            }
            (Symbol::External(path), _) => match standard(path).unwrap_or(path) {
                path if path.starts_with("intrinsic::") && self.unit.is_prelude() => {
                    let native = NAMED.iter().find(|it| *it.name == *name)?;
                    let operands =
                        args.iter().map(|it| self.expression(*it, &Ty::Unknown)).collect();
                    Some(typed(
                        Node::apply(span, Op::Native(native), nodes(operands)),
                        hint.clone(),
                    ))
                }
                path if path.starts_with("slot::") && self.unit.is_prelude() => {
                    self.slot(span, &name, *args.first()?, hint)
                }
                "mem::size_of" | "size_of" => {
                    Some(typed(int(span, named.first()?.size(self.sources)?), Ty::USIZE))
                }
                path if path.ends_with("Default::default") => Some(self.default(span, hint, 0)),
                path if path.ends_with("From::from") || path.ends_with("Into::into") => {
                    let value = self.expression(*args.first()?, &Ty::Unknown);
                    self.conversion(span, value, hint)
                }
                path => match prelude::function(path) {
                    Some(function) => self.invoke(span, vec![function], &all, &named, hint),
                    None => self.foreign(span, callee, args),
                },
            },
            (Symbol::Unknown, _) => {
                self.of_trait(span, callee, args, hint).or_else(|| self.foreign(span, callee, args))
            }
            _ => None,
        };
        value.or_else(|| matches!(symbol, Symbol::Item(_)).then(|| self.stuck(span, Ty::Unknown)))
    }

    /// A new value of another crate's type is unknown, but making it from nothing does no harm.
    fn foreign(&mut self, span: Span, callee: Syntax, args: &[Syntax]) -> Option<Typed> {
        let is_foreign = match self.symbol(callee.field("path")?, Namespace::Types) {
            Symbol::Item(item) => item.kind == Kind::Alias,
            other => matches!(other, Symbol::External(_)),
        };
        let is_type = last_name(callee.field("path")?).starts_with(char::is_uppercase);
        let makes = args.is_empty() && matches!(&*last_name(callee), "new" | "default");
        (is_foreign && is_type && makes).then(|| self.any(span, Ty::Unknown))
    }

    /// `Trait::method(receiver, ...)`
    fn of_trait(
        &mut self,
        span: Span,
        callee: Syntax,
        args: &[Syntax],
        hint: &Ty,
    ) -> Option<Typed> {
        let Symbol::Item(of) = self.symbol(callee.field("path")?, Namespace::Types) else {
            return None;
        };
        let (first, rest) = args.split_first().filter(|_| of.kind == Kind::Trait)?;
        let receiver = self.expression(*first, &Ty::Unknown);
        let mut found =
            impls::namesakes(self.sources, &self.place(span), &receiver.ty, &last_name(callee));
        found.retain(|it| it.trait_name() == Some(of.name.clone()) && super::has_receiver(it));
        let all = [Argument::Ready(receiver)]
            .into_iter()
            .chain(rest.iter().copied().map(Argument::Written));
        self.invoke(span, found, &all.collect::<Vec<_>>(), &[], hint)
    }

    pub(in super::super) fn type_arguments(&self, callee: Syntax) -> Vec<Ty> {
        let named = callee.field("type_arguments").map(Syntax::children).unwrap_or_default();
        named
            .into_iter()
            .filter(|it| it.kind() != "lifetime")
            .map(|it| self.read_type(it))
            .collect()
    }

    /// What `<T as Trait>::name` means, or `T::name` for a generic `T`, where the crate implements it.
    fn through_trait(&self, path: Syntax, owner: &Ty) -> Option<Vec<Item>> {
        let written = path.field("path")?;
        let stated =
            written.child("qualified_type").and_then(|it| it.field("alias")).map(last_name);
        let function = self.function_here();
        let is_generic =
            function.binding(written.text()).is_some() && function.takes_for_any(owner.bare());
        (stated.is_some() || is_generic).then_some(())?;
        let mut found =
            impls::namesakes(self.sources, &self.place(path.span()), owner, &last_name(path));
        found.retain(|it| {
            stated.as_ref().map_or_else(
                || it.is_of_own_trait(self.sources),
                |name| it.trait_name().as_ref() == Some(name),
            )
        });
        (!found.is_empty()).then_some(found)
    }

    /// The `T` of `T::name` or `<T as Trait>::name`.
    fn owner_type(&self, path: Syntax, hint: &Ty) -> Option<Ty> {
        let mut owner = path.field("path")?;
        while matches!(owner.kind(), "bracketed_type" | "qualified_type") {
            owner = owner.field("type").or(owner.children().pop())?;
        }
        let ty = Some(self.read_type(owner)).filter(|it| *it != Ty::Unknown)?;
        Some(match (&ty, hint) {
            (Ty::Pointer(name, inner), _) => Ty::Pointer(name, inner.or(hint.bare()).into()),
            (Ty::Named(_), _) => ty.or(hint.payload().unwrap_or(hint)),
            _ => ty.or(hint),
        })
    }

    fn associated_call(
        &mut self,
        span: Span,
        owner: &Ty,
        name: &str,
        args: &[Syntax],
        named: &[Ty],
        hint: &Ty,
    ) -> Option<Typed> {
        match (name, owner, args) {
            ("default", _, []) => return Some(self.default(span, owner, 0)),
            ("new" | "Borrowed" | "Owned", Ty::Pointer(pointer, inner), [value]) => {
                let Typed { node, ty, .. } = self.given(*value, inner);
                return Some(typed(node, Ty::Pointer(pointer, inner.or(&ty).into())));
            }
            ("from", _, [value]) => {
                let value = self.expression(*value, &Ty::Unknown);
                return self.conversion(span, value, owner);
            }
            ("try_from", Ty::List(Storage::Array(Some(count)), _), [value]) => {
                let value = Some(self.given(*value, &Ty::Unknown))
                    .filter(|it| matches!(it.ty.bare(), Ty::List(..)))?;
                let count = Argument::Ready(typed(int(span, *count as i64), Ty::USIZE));
                return self.method_call(span, value, "of_length", &[count], hint);
            }
            (_, Ty::Pointer(..), _) if name != "clone" => return None,
            _ => {}
        }
        let mut found = impls::standard(self.sources, owner, name, false);
        if found.is_empty() && !(name == "try_from" && owner.is_scalar()) && !owner.is_counted() {
            found = impls::associated(self.sources, &self.place(span), owner, name);
        }
        if !found.is_empty() {
            let all: Vec<Argument> = args.iter().copied().map(Argument::Written).collect();
            return self.invoke(span, found, &all, named, hint);
        }
        // `char::is_whitespace(c)` is `c.is_whitespace()`.
        let (place, args) = args.split_first().filter(|_| name != "try_from")?;
        let receiver = Some(self.expression(*place, owner))
            .filter(|it| it.ty.bare().or(owner.bare()) == *owner.bare())?;
        let method =
            Method { span, name, place: *place, receiver, args: args.into(), hint: hint.clone() };
        Some(self.method_for_runs(method, named))
    }

    /// A constant of a type, a const parameter, or a function as a value.
    pub(in super::super) fn path_for_runs(&mut self, syntax: Syntax, hint: &Ty) -> Option<Typed> {
        let (span, name) = (syntax.span(), last_name(syntax));
        if let Ty::Constant(value) = self.read_type(syntax) {
            let (place, outline) = (self.place(span), &self.unit.outline);
            let declared =
                outline.around(place.scope).find_map(|it| outline.scopes[it].names.get(&name));
            let ty = self.read_type(self.unit.item(declared?[0]).syntax().field("type")?);
            return Some(typed(Node::constant(span, value), ty));
        }
        let symbol = self.symbol(syntax, Namespace::Values);
        let owner = self.owner_type(syntax, hint);
        let is_function =
            name.starts_with(char::is_lowercase) || matches!(&*name, "Some" | "Ok" | "Err");
        Some(match (symbol, owner) {
            (Symbol::Variant(of, name), _) if of.variant(&name)?.field("body").is_none() => {
                self.variant(span, &self.instance_of(&of, hint), &name, Vec::new())
            }
            (Symbol::Item(item), _)
                if item.kind == Kind::Struct && item.syntax().field("body").is_none() =>
            {
                return None;
            }
            (Symbol::Variant(..), _) => self.callable(syntax),
            (Symbol::Item(item), _) if matches!(item.kind, Kind::Struct | Kind::Function) => {
                self.callable(syntax)
            }
            (Symbol::External(_) | Symbol::Unknown, _) if is_function => self.callable(syntax),
            (Symbol::External(_), None) if *hint == Ty::Ordering => {
                typed(Node::constant(span, ordering().member(&name)?), Ty::Ordering)
            }
            (_, Some(Ty::Ordering | Ty::Duration)) => return None,
            (Symbol::External(_), _) if &*name == "PhantomData" => {
                self.default(span, &prelude::ty("std::PhantomData", &[], false)?, 0)
            }
            (_, Some(ty @ Ty::Int(Some(integer)))) if matches!(&*name, "MIN" | "MAX" | "BITS") => {
                match &*name {
                    "BITS" => typed(int(span, integer.width.bits.into()), Ty::primitive("u32")?),
                    "MIN" => typed(Node::constant(span, Value::Int(integer.width.least())), ty),
                    _ => typed(Node::constant(span, Value::Int(integer.width.greatest())), ty),
                }
            }
            (_, Some(owner)) if literals::built_in(&segments(syntax).join("::")).is_none() => {
                let usual = || impls::associated(self.sources, &self.place(span), &owner, &name);
                let [item] = &self.through_trait(syntax, &owner).unwrap_or_else(usual)[..] else {
                    return None;
                };
                self.constant(span, item)
            }
            (Symbol::Item(item), _) if item.kind == Kind::Constant => {
                self.constant(span, &item.bound(Vec::new()))
            }
            _ => return None,
        })
    }

    /// A struct or an enum, with the generic arguments that are asked for.
    pub(in super::super) fn instance_of(&self, item: &Item, hint: &Ty) -> Item {
        match hint.bare() {
            _ if !self.is_for_runs() => item.clone(),
            Ty::Named(asked) if asked.is(item) => asked.clone(),
            _ => item.given(Vec::new()),
        }
    }

    pub(in super::super) fn variant_with(
        &mut self,
        span: Span,
        of: &Item,
        name: &str,
        fields: Vec<(Name, Typed)>,
    ) -> Typed {
        let (variant, mut setup) = (self.variant(span, of, name, Vec::new()), Vec::new());
        let fields: Vec<(Name, Node)> =
            fields.into_iter().map(|(name, it)| (name, self.keep(it, &mut setup).node)).collect();
        let members = of.members(self.sources, Some(name));
        let given =
            |name: &Name| fields.iter().find(|(it, _)| it == name).map(|(_, it)| it.clone());
        let Some(values) = members.iter().map(|it| given(&it.name)).collect::<Option<Vec<_>>>()
        else {
            return self.stuck(span, variant.ty);
        };
        let record =
            tuple_type(members.into_iter().map(|it| Field::new(it.name, Type::Any)).collect());
        let data = Node::apply(span, Op::MakeRecord(record), values);
        typed(apply(span, Op::Native(&WITH_DATA), [variant.node, data]), variant.ty).after(setup)
    }
}
