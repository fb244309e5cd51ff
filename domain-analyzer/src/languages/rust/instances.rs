//! For runs: the types that generic parameters stand for, in a call or in a test.

use itertools::Itertools;

use super::bounds::{Search, flattened};
use super::names::Item;
use super::outline::{Kind, gated_children, last_name};
use super::stand_ins::{generic_parameters, predicates};
use super::types::{Storage, Ty};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::model::Name;

impl Item {
    pub fn bound(&self, bindings: Vec<(Name, Ty)>) -> Self {
        Self { bindings: Some(bindings.into()), ..self.clone() }
    }

    /// With these arguments for its first parameters.
    pub fn given(&self, arguments: Vec<Ty>) -> Self {
        let arguments = arguments.into_iter().chain(std::iter::repeat(Ty::Unknown));
        self.bound(self.generics().into_iter().zip(arguments).collect())
    }

    pub fn generics(&self) -> Vec<Name> {
        let names = generic_parameters(self.syntax()).into_iter().filter_map(|it| it.field("name"));
        names.map(|it| it.text().into()).collect()
    }

    pub fn binding(&self, name: &str) -> Option<&Ty> {
        self.bindings.as_ref()?.iter().find(|(it, _)| **it == *name).map(|(_, ty)| ty)
    }

    pub fn arguments(&self) -> impl Iterator<Item = &Ty> {
        self.bindings.iter().flat_map(|it| it.iter()).map(|(_, ty)| ty)
    }

    /// Whether a function of the crate knows a type only by its bounds.
    pub fn takes_for_any(&self, ty: &Ty) -> bool {
        let is_provided = self.owner().is_some_and(|it| it.kind == Kind::Trait);
        let mut bindings = self.bindings.iter().flat_map(|it| it.iter());
        !self.unit.is_prelude()
            && bindings.any(|(name, it)| it.bare() == ty && (is_provided || &**name != "Self"))
    }

    /// With what is known of its block's parameters in `Self` too.
    pub fn with_own_type(self, sources: &Sources) -> Self {
        let is_open = self.binding("Self").is_some_and(|it| !it.is_settled());
        let own = self.owner().filter(|_| is_open).and_then(|it| Ty::of(sources, &it, "type"));
        own.map_or(self.clone(), |it| self.completed_by(&self.bound(vec![("Self".into(), it)])))
    }

    /// With what its bindings leave open taken from another's.
    pub fn completed_by(&self, other: &Self) -> Self {
        let completed = |(name, ty): &(Name, Ty)| {
            (name.clone(), ty.or(other.binding(name).unwrap_or(&Ty::Unknown)))
        };
        self.bound(self.bindings.iter().flat_map(|it| it.iter()).map(completed).collect())
    }

    /// The `T` of a parameter that is only known to be an `Into<T>`, or `&T` for an `AsRef<T>`.
    pub fn conversion(&self, sources: &Sources, at: usize) -> Option<Ty> {
        let written =
            gated_children(self.syntax().field("parameters")?).get(at)?.0.field("type")?;
        let is_it = |it: &Syntax| {
            it.field("name").or(it.field("left")).is_some_and(|it| it.text() == written.text())
        };
        let stated = generic_parameters(self.syntax())
            .into_iter()
            .chain(predicates(self.syntax()))
            .filter(is_it);
        let own = Some(written).filter(|it| it.kind() == "abstract_type");
        let bound = stated
            .filter_map(|it| it.field("bounds"))
            .chain(own)
            .flat_map(flattened)
            .filter(|it| it.kind() != "removed_trait_bound")
            .exactly_one()
            .ok()?;
        let target = Ty::within(sources, self, bound.field("type_arguments")?.children().pop()?);
        match &*last_name(bound) {
            "Into" => Some(target),
            "AsRef" => Some(Ty::Ref(target.into())),
            _ => None,
        }
    }

    /// For a function under test that returns an `impl Iterator`, the list that the test makes of it.
    pub fn gathered(&self, sources: &Sources) -> Option<Ty> {
        let result = self.syntax().field("return_type").filter(|_| self.has_stand_ins)?;
        let boxed =
            result.field("type_arguments").filter(|_| result.text().starts_with("Box<dyn "));
        let all = boxed
            .and_then(|it| it.children().pop())
            .or(Some(result).filter(|it| it.text().starts_with("impl ")));
        let mut bounds = flattened(all?).into_iter();
        let bound = bounds.find(|it| {
            matches!(&*last_name(*it), "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator")
        })?;
        let item = bound.field("type_arguments")?.child("type_binding")?.field("type")?;
        let declared = Self { has_stand_ins: false, ..self.clone() };
        Some(Ty::list(Storage::Vec, Ty::within(sources, &declared, item)))
    }

    /// This function as a test calls it, if some types meet all its bounds.
    pub fn instance(&self, sources: &Sources) -> Option<Self> {
        let path = &self.unit.file.path;
        let search = || {
            let function = Self { bindings: None, ..self.reread(sources)? };
            Search::new(sources, &function.place()).for_function(&function, Vec::new())
        };
        // The functions of a block share one search, unless they have bounds of their own.
        let is_plain = self.generics().is_empty() && predicates(self.syntax()).is_empty();
        let block = self.owner().filter(|it| is_plain && it.kind == Kind::Impl);
        let key = format!("instance {}", block.map_or(self.at, |it| it.at));
        let bindings = sources.memo(path, &key, search)?;
        Some(self.as_tested().bound(Option::clone(&bindings)?))
    }
}

/// Works out generic parameters from the types that meet those which are declared.
#[derive(Clone)]
pub struct Inference(Vec<(Name, Ty)>);

impl Inference {
    pub fn of(names: Vec<Name>) -> Self {
        Self(names.into_iter().map(|it| (it, Ty::Unknown)).collect())
    }

    /// For a function, with what is known from its `impl` block.
    pub fn for_call(function: &Item, named: &[Ty]) -> Self {
        let own = function.given(named.to_vec());
        Self(
            [&function.bindings, &own.bindings]
                .into_iter()
                .flatten()
                .flat_map(|it| it.to_vec())
                .collect(),
        )
    }

    /// The bindings with which to read the declared types.
    pub fn variables(&self) -> Vec<(Name, Ty)> {
        self.0.iter().map(|(name, _)| (name.clone(), Ty::Variable(name.clone()))).collect()
    }

    pub fn found(&self) -> Vec<(Name, Ty)> {
        self.0.clone()
    }

    /// Whether they may be the same type, references aside.
    pub fn unify(&mut self, declared: &Ty, actual: &Ty) -> bool {
        use Ty::*;
        match (declared, actual) {
            (Variable(name), _) => {
                let Some((_, ty)) = self.0.iter_mut().find(|(it, _)| it == name) else {
                    return true;
                };
                let known = ty.clone();
                *ty = known.or(actual);
                self.unify(&known, actual)
            }
            (Unknown, _) | (_, Unknown) => true,
            (Ref(a) | RefMut(a), Ref(b) | RefMut(b))
            | (Pointer(_, a), Pointer(_, b))
            | (Option(a), Option(b)) => self.unify(a, b),
            (Ref(a) | RefMut(a) | Pointer(_, a), _) => self.unify(a, actual),
            (_, Ref(b) | RefMut(b) | Pointer(_, b)) => self.unify(declared, b),
            (List(_, a), List(_, b)) => {
                declared.is_iterator() == actual.is_iterator() && self.unify(a, b)
            }
            (Range(is_closed, a), Range(other, b)) => is_closed == other && self.unify(a, b),
            (Result(a, error), Result(b, other)) => self.unify(error, other) & self.unify(a, b),
            (Tuple(a), Tuple(b)) => {
                a.len() == b.len() && std::iter::zip(a, b).all(|(a, b)| self.unify(a, b))
            }
            (Named(a), Named(b)) => {
                a.is(b) && a.arguments().zip(b.arguments()).all(|(a, b)| self.unify(a, b))
            }
            (Int(None), Int(_))
            | (Int(_), Int(None))
            | (Float(None), Float(_))
            | (Float(_), Float(None)) => true,
            _ => declared == actual || declared.is_text() && actual.is_text(),
        }
    }
}
