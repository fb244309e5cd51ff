//! Reads a type as it is written.

use super::super::bounds::Search;
use super::super::names::{Item, Namespace, Place, Symbol};
use super::super::outline::{Kind, last_name, segments};
use super::super::stand_ins::{generic_parameters, meeting, stand_in};
use super::super::{impls, literals, lower, prelude};
use super::{OWNED_ITERATOR, Storage, Ty, standard};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::model::{Name, Value};

/// Types inside types, and aliases of aliases.
const MAX_DEPTH: usize = 12;

pub struct Reader<'a> {
    pub sources: &'a Sources<'a>,
    pub place: &'a Place,
    /// The parameters of the alias or the instance that is being read.
    pub arguments: Vec<(Name, Ty)>,
    pub depth: usize,
    pub has_stand_ins: bool,
    pub is_for_runs: bool,
    /// A `dyn Trait` is read as some type that has the trait.
    pub is_for_values: bool,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a Sources, place: &'a Place, bindings: Option<&[(Name, Ty)]>) -> Self {
        let (is_for_runs, arguments) = (bindings.is_some(), bindings.unwrap_or_default().to_vec());
        Self {
            sources,
            place,
            arguments,
            depth: 0,
            has_stand_ins: false,
            is_for_runs,
            is_for_values: false,
        }
    }

    pub fn ty(&mut self, syntax: Syntax) -> Ty {
        self.depth += 1;
        let ty = if self.depth > MAX_DEPTH { None } else { self.known(syntax) };
        self.depth -= 1;
        ty.unwrap_or(Ty::Unknown)
    }

    fn known(&mut self, syntax: Syntax) -> Option<Ty> {
        Some(match syntax.kind() {
            "primitive_type" => Ty::primitive(syntax.text())?,
            "unit_type" => Ty::UNIT,
            "tuple_type" if syntax.child(",").is_none() => self.ty(syntax.children().pop()?),
            "tuple_type" => {
                Ty::Tuple(syntax.children().into_iter().map(|it| self.ty(it)).collect())
            }
            "reference_type" => {
                let inner = self.ty(syntax.field("type")?).into();
                let is_mutable = syntax.child("mutable_specifier").is_some();
                if is_mutable { Ty::RefMut(inner) } else { Ty::Ref(inner) }
            }
            "array_type" => {
                let array = |length: Syntax| {
                    Storage::Array(
                        self.value(length, &Ty::USIZE).and_then(|it| it.as_i64()?.try_into().ok()),
                    )
                };
                let storage = syntax.field("length").map_or(Storage::Slice, array);
                Ty::list(storage, self.ty(syntax.field("element")?))
            }
            "abstract_type" | "bounded_type" | "dynamic_type"
                if self.has_stand_ins && self.is_for_runs || self.is_for_values =>
            {
                Search::new(self.sources, self.place).for_bounds(
                    self.place,
                    &self.arguments,
                    syntax,
                )?
            }
            "integer_literal" | "boolean_literal" | "block" if self.is_for_runs => {
                Ty::Constant(self.value(syntax, &Ty::Unknown)?)
            }
            "bracketed_type" | "qualified_type" if self.is_for_runs => {
                self.ty(syntax.field("type").or(syntax.children().pop())?)
            }
            "identifier" | "scoped_identifier" | "generic_type_with_turbofish"
                if self.is_for_runs =>
            {
                Ty::primitive(syntax.text()).or_else(|| self.named(syntax))?
            }
            "abstract_type" | "bounded_type" if self.has_stand_ins => {
                meeting(syntax.text().strip_prefix("impl ")?)?.0
            }
            "type_identifier" | "scoped_type_identifier" | "generic_type" => self.named(syntax)?,
            _ => return None,
        })
    }

    /// The length of an array, or the argument of a const parameter.
    fn value(&self, written: Syntax, hint: &Ty) -> Option<Value> {
        if let Some((_, ty)) = self.argument(written.text()) {
            return if let Ty::Constant(value) = ty { Some(value.clone()) } else { None };
        }
        if let Some((value, _)) = literals::value(written) {
            return Some(value);
        }
        if self.is_for_runs {
            return lower::value_of(
                self.sources,
                self.place,
                &self.arguments,
                written.text(),
                hint,
            );
        }
        match self.place.resolve(self.sources, &segments(written), Namespace::Values) {
            Symbol::Item(it) if it.attribute("cfg").is_none() => {
                Some(literals::value(it.syntax().field("value")?)?.0)
            }
            _ => None,
        }
    }

    fn argument(&self, name: &str) -> Option<&(Name, Ty)> {
        self.arguments.iter().find(|(it, _)| **it == *name)
    }

    /// `Self::Item`, or `T::Output`.
    fn associated(&mut self, syntax: Syntax) -> Option<Ty> {
        let is_type = |it: &Syntax| {
            let first = segments(*it).into_iter().next().unwrap_or_default();
            it.kind() == "bracketed_type" || &*first == "Self" || self.argument(&first).is_some()
        };
        let owner = self.ty(syntax.field("path").filter(is_type)?);
        let name = syntax.field("name")?.text();
        match (owner.bare(), name) {
            (Ty::List(_, item), "Item" | "Output") => return Some(Ty::clone(item)),
            (Ty::List(Storage::Vec, item), "IntoIter") if owner == *owner.bare() => {
                return prelude::ty(OWNED_ITERATOR, std::slice::from_ref(item), false);
            }
            _ => {}
        }
        // A type may have several, one for each trait. `Self` means that of this `impl`.
        let own = self.place.impl_block().filter(|_| syntax.text() == format!("Self::{name}"));
        if let Some(alias) = own.and_then(|it| it.inside().items(name).next()) {
            return Some(self.ty(alias.syntax().field("type")?));
        }
        let is_open = matches!(owner.bare(), Ty::Variable(_) | Ty::Unknown);
        // The search reads the types of `impl` blocks, and this may be one of them.
        let search = || impls::associated(self.sources, self.place, &owner, name);
        let path = &self.place.unit.file.path;
        let found = (!is_open).then(|| self.sources.once_at_a_time(path, syntax.span(), search));
        let [alias] = &found??[..] else { return None };
        let place = &alias.inside();
        let mut reader = Reader::new(self.sources, place, alias.bindings.as_deref());
        reader.depth = self.depth;
        Some(reader.ty(alias.syntax().field("type")?))
    }

    fn named(&mut self, syntax: Syntax) -> Option<Ty> {
        if self.is_for_runs
            && let Some(ty) = self.associated(syntax)
        {
            return Some(ty);
        }
        if self.has_stand_ins
            && !self.is_for_runs
            && let Some((ty, _)) = stand_in(self.place, syntax.text())
        {
            return Some(ty);
        }
        if let Some((_, ty)) = self.argument(syntax.text()) {
            return Some(ty.clone());
        }
        if syntax.text() == "Self" {
            return Some(self.ty(self.place.impl_block()?.syntax().field("type")?));
        }
        let given = syntax.field("type_arguments").map(Syntax::children).unwrap_or_default();
        // What is behind a `Box<dyn Trait>` may be replaced by any other type.
        let has_stand_ins = self.has_stand_ins;
        self.has_stand_ins &= !self.is_for_runs;
        let is_for_values = self.is_for_values;
        self.is_for_values &= ["Box", "Rc", "Arc", "Option"].contains(&&*last_name(syntax));
        let given: Vec<Ty> = given
            .into_iter()
            .filter(|it| it.kind() != "lifetime")
            .map(|it| self.given(it))
            .collect();
        (self.has_stand_ins, self.is_for_values) = (has_stand_ins, is_for_values);
        let argument = |at: usize| Box::new(given.get(at).cloned().unwrap_or(Ty::Unknown));
        let path = segments(syntax);
        let name =
            match self.place.resolve_in(self.sources, &path, Namespace::Types, self.is_for_runs) {
                Symbol::Item(item) if item.kind == Kind::Alias => return self.alias(&item, given),
                Symbol::Item(item) if self.is_for_runs => {
                    let is_type = matches!(item.kind, Kind::Struct | Kind::Enum);
                    // In an expression, what is left out is inferred.
                    let is_inferred = given.is_empty()
                        && (!syntax.kind().contains("type")
                            || syntax.parent().is_some_and(|it| it.kind() == "struct_expression"));
                    let given = if is_inferred { given } else { self.with_defaults(&item, given) };
                    return is_type.then(|| Ty::Named(item.given(given)));
                }
                Symbol::Item(item) => {
                    let are_given = |all: Vec<(Ty, String)>| all.iter().map(|it| &it.0).eq(&given);
                    let has_stand_ins =
                        !given.is_empty() && item.stand_ins(&item.inside()).is_some_and(are_given);
                    return (item.kind != Kind::Trait)
                        .then_some(Ty::Named(Item { has_stand_ins, ..item }));
                }
                Symbol::External(name) => name,
                _ => path.last().filter(|it| &***it == "Result")?.to_string(),
            };
        let is_standard = !name.contains("::") || standard(&name).is_some();
        if self.is_for_runs
            && is_standard
            && let Some(ty) = prelude::ty(&name, &given, self.place.unit.is_prelude())
        {
            return Some(ty);
        }
        let is_sized = !matches!(*argument(0), Ty::Unknown | Ty::Str | Ty::List(Storage::Slice, _));
        Some(match name.rsplit("::").next()? {
            "Box" if is_standard && is_sized => Ty::Pointer("Box", argument(0)),
            "Rc" if is_standard && is_sized => Ty::Pointer("std::rc::Rc", argument(0)),
            "Arc" if is_standard && is_sized => Ty::Pointer("std::sync::Arc", argument(0)),
            "Ordering" if standard(&name) == Some("cmp::Ordering") => Ty::Ordering,
            "Duration" if standard(&name) == Some("time::Duration") => Ty::Duration,
            "Result" if name.ends_with("fmt::Result") => Ty::Result(Ty::UNIT.into(), argument(1)),
            "Result" => Ty::Result(argument(0), argument(1)),
            "Option" if is_standard => Ty::Option(argument(0)),
            "Vec" if is_standard => Ty::List(Storage::Vec, argument(0)),
            "String" if is_standard => Ty::String,
            name @ ("Range" | "RangeInclusive")
                if is_standard && (self.is_for_runs || argument(0).is_scalar()) =>
            {
                Ty::Range(name != "Range", argument(0))
            }
            _ => return None,
        })
    }

    /// A generic argument, which may be the name of a constant.
    fn given(&mut self, written: Syntax) -> Ty {
        let is_constant = |it: &str| it.len() > 1 && !it.contains(char::is_lowercase);
        match self.ty(written) {
            Ty::Unknown if self.is_for_runs && is_constant(written.text()) => {
                self.value(written, &Ty::Unknown).map_or(Ty::Unknown, Ty::Constant)
            }
            ty => ty,
        }
    }

    fn with_defaults(&self, item: &Item, mut given: Vec<Ty>) -> Vec<Ty> {
        for parameter in generic_parameters(item.syntax()).into_iter().skip(given.len()) {
            let default = parameter.field("default_type").or(parameter.field("value"));
            given.push(default.map_or(Ty::Unknown, |it| self.within(item, given.clone(), it)));
        }
        given
    }

    /// A type that is written in another item, which is given some arguments.
    fn within(&self, item: &Item, given: Vec<Ty>, written: Syntax) -> Ty {
        let (place, arguments) = (&item.inside(), item.generics().into_iter().zip(given).collect());
        Reader { place, arguments, has_stand_ins: false, is_for_values: false, ..*self }
            .given(written)
    }

    fn alias(&self, alias: &Item, given: Vec<Ty>) -> Option<Ty> {
        let given = if self.is_for_runs { self.with_defaults(alias, given) } else { given };
        Some(self.within(alias, given, alias.syntax().field("type")?))
    }
}
