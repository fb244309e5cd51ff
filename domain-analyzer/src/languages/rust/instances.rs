//! For runs: the types that generic parameters stand for, in a call or in a test.

use itertools::Itertools;

use super::names::{Item, Namespace, Place, Symbol};
use super::outline::{Kind, gated_children, last_name, segments};
use super::stand_ins::{generic_parameters, meeting, predicates};
use super::types::{Storage, Ty};
use super::{impls, prelude};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::model::Name;

/// What a test gives a const parameter.
const COUNT: usize = 4;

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
            .exactly_one()
            .ok()?;
        let target = Ty::within(sources, self, bound.field("type_arguments")?.children().pop()?);
        match &*last_name(bound) {
            "Into" => Some(target),
            "AsRef" => Some(Ty::Ref(target.into())),
            _ => None,
        }
    }

    /// This function as a test calls it, if some types meet all its bounds.
    pub fn instance(&self, sources: &Sources) -> Option<Self> {
        let owner = self.owner().filter(|it| matches!(it.kind, Kind::Impl | Kind::Trait));
        let items = owner.iter().chain([self]).collect_vec();
        let stated = items.iter().flat_map(|it| predicates(it.syntax())).collect_vec();
        let mut bindings: Vec<(Name, Ty)> = Vec::new();
        if let Some(of) = owner.as_ref().filter(|it| it.kind == Kind::Trait) {
            let mut implementors =
                impls::implementors(sources, of).into_iter().filter(|_| !of.is_generic());
            let (ty, _) = implementors
                .find(|(_, block)| block.inside().items(&self.name).next().is_none())?;
            bindings.push(("Self".into(), ty));
        }
        for parameter in items.iter().flat_map(|it| generic_parameters(it.syntax())) {
            let name = parameter.field("name")?.text();
            let own =
                stated.iter().filter(|it| it.field("left").is_some_and(|it| it.text() == name));
            let bounds = own.chain([&parameter]).filter_map(|it| it.field("bounds")).collect_vec();
            let ty = match parameter.kind() {
                "const_parameter" => {
                    (parameter.field("type")?.text() == "usize").then_some(Ty::Count(COUNT))?
                }
                _ => meeting_all(sources, &self.inside(), &bindings, &bounds)?,
            };
            bindings.push((name.into(), ty));
        }
        let is_met = |it: &Syntax| {
            let is_bound = |left: Syntax| {
                bindings.iter().any(|(name, _)| **name == *left.text() && &**name != "Self")
            };
            it.field("left").is_some_and(|left| left.kind() == "lifetime" || is_bound(left))
                || it.text().split_whitespace().join("") == "Self:Sized"
        };
        stated.iter().all(is_met).then(|| self.as_tested().bound(bindings))
    }
}

/// A type that a test can build and that meets some bounds.
pub fn meeting_all(
    sources: &Sources,
    place: &Place,
    bindings: &[(Name, Ty)],
    written: &[Syntax],
) -> Option<Ty> {
    let bounds = written.iter().flat_map(|it| flattened(*it)).collect_vec();
    if let Some((ty, _)) = meeting(&bounds.iter().map(|it| it.text()).join("+")) {
        return Some(ty);
    }
    let is_among =
        |bound: &Syntax, names: &str| names.split(' ').any(|it| *it == *last_name(*bound));
    let (common, special): (Vec<Syntax>, Vec<Syntax>) = bounds.iter().partition(|it| {
        is_among(it, "Clone Copy Debug Eq Ord PartialEq PartialOrd Send Sized Sync")
    });
    let only = |names: &str, ty: Ty| common.iter().all(|it| is_among(it, names)).then_some(ty);
    let [bound] = special[..] else { return None };
    if bound.kind() == "function_type" {
        return only(
            "Clone Copy Send Sized Sync",
            Ty::Callback(bound.field("parameters")?.children().len()),
        );
    }
    let argument = bound
        .field("type_arguments")
        .and_then(|it| it.children().pop())
        .filter(|it| it.kind() != "lifetime");
    let read = |it: Syntax| {
        Some(Ty::read_with(sources, place, Some(bindings), it)).filter(|it| *it != Ty::Unknown)
    };
    let path = match place.resolve(sources, &segments(bound), Namespace::Types) {
        Symbol::Item(of) if of.kind == Kind::Trait && argument.is_none() => {
            let has_all = |ty: &Ty| {
                common.iter().all(|it| match ty {
                    Ty::Named(item) => it.text() == "Sized" || item.derives(&last_name(*it)),
                    _ => matches!(ty, Ty::Int(_) | Ty::Char),
                })
            };
            let may_be_unsized = written.iter().any(|it| it.text().contains("?Sized"));
            let types = impls::implementors(sources, &of).into_iter().map(|(ty, _)| ty);
            let sized = types.filter(|it| {
                may_be_unsized || !matches!(it, Ty::Str | Ty::List(Storage::Slice, _))
            });
            return sized.filter(has_all).min_by_key(|it| match it {
                Ty::Named(item) => item.span.range().len(),
                _ => 0,
            });
        }
        Symbol::External(path) => path,
        _ => return None,
    };
    let plain = "Clone Debug Send Sized Sync";
    match (super::types::standard(&path).unwrap_or(&path), argument) {
        ("io::Write", None) => only(plain, Ty::list(Storage::Vec, Ty::U8)),
        ("fmt::Write", None) => only(plain, Ty::String),
        ("io::Read" | "io::BufRead", None) => {
            only(plain, Ty::Ref(Ty::list(Storage::Slice, Ty::U8).into()))
        }
        ("Into", Some(target)) => only("Sized", read(target)?),
        ("IntoIterator", Some(item)) => {
            only("Sized", Ty::list(Storage::Vec, read(item.field("type")?)?))
        }
        ("AsRef", Some(target)) if &*last_name(target) == "Path" => {
            only(plain, prelude::ty("std::path::PathBuf", &[], false)?)
        }
        _ => None,
    }
}

/// The traits in a list of bounds, or in an `impl` or `dyn` type.
pub fn flattened(bounds: Syntax) -> Vec<Syntax> {
    match bounds.kind() {
        "trait_bounds" | "bounded_type" | "abstract_type" | "dynamic_type" => {
            bounds.children().into_iter().flat_map(flattened).collect()
        }
        "lifetime" | "removed_trait_bound" => Vec::new(),
        _ => vec![bounds],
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
