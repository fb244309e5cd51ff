//! For runs: finds the functions, constants and types that `impl` blocks give a type.

use std::mem::discriminant;
use std::sync::Arc;

use itertools::Itertools;

use super::features;
use super::instances::Inference;
use super::names::{Item, Namespace, Place, Symbol, Unit};
use super::outline::{Kind, attribute_name, last_name, segments};
use super::types::{Storage, Ty};
use crate::files::Sources;
use crate::languages::has_word;
use crate::model::{FilePath, Name};

impl Item {
    /// False if a `#[cfg]` is sure to leave it out.
    pub fn may_be_built(&self, sources: &Sources) -> bool {
        let mut gates = self.attributes.iter().filter(|it| attribute_name(it) == "cfg");
        gates.all(|it| features::holds(sources, &self.unit.file.path, it) != Some(false))
    }

    /// Whether it is sure to be there wherever the code of a module is.
    pub fn is_built_with(&self, sources: &Sources, user: &Place) -> bool {
        let place = self.place();
        let shared = user.modules(sources).collect_vec();
        let own = place.modules(sources).take_while(|it| !shared.contains(it));
        let holds = |item: Self| {
            let mut gates = item.attributes.iter().filter(|it| attribute_name(it) == "cfg");
            gates.all(|it| features::holds(sources, &user.unit.file.path, it) == Some(true))
        };
        let is_local = self.unit.outline.owners(self.scope).any(|it| it.kind == Kind::Function);
        !self.is_test
            && !is_local
            && own.filter_map(|it| it.declaration(sources)).chain([self.clone()]).all(holds)
    }

    /// The name of the trait that it is a part of, or implements a part of.
    pub fn trait_name(&self) -> Option<Name> {
        let owner = self.owner()?;
        (owner.kind == Kind::Trait)
            .then(|| owner.name.clone())
            .or(owner.syntax().field("trait").map(last_name))
    }

    /// Whether it is a part of a trait that the crate declares, or implements one.
    pub fn is_of_own_trait(&self, sources: &Sources) -> bool {
        let Some(owner) = self.owner() else { return false };
        let path = owner.syntax().field("trait").map(segments).unwrap_or_default();
        owner.kind == Kind::Trait
            || matches!(
                owner.place().resolve_in(sources, &path, Namespace::Types, true),
                Symbol::Item(_)
            )
    }

    /// What follows the colon in the holes that this `fmt` fills.
    pub fn format_spec(&self) -> Option<&'static str> {
        let specs = [
            ("Display", ""),
            ("Debug", ":?"),
            ("LowerHex", ":x"),
            ("UpperHex", ":X"),
            ("Binary", ":b"),
        ];
        let name = self.trait_name().filter(|_| &*self.name == "fmt")?;
        specs.into_iter().find(|(it, _)| **it == *name).map(|(_, spec)| spec)
    }

    fn implements(&self, sources: &Sources, wanted: &Item) -> bool {
        let path = self.syntax().field("trait").map(segments).unwrap_or_default();
        path.last() == Some(&wanted.name)
            && matches!(self.place().resolve_in(sources, &path, Namespace::Types, true), Symbol::Item(it) if it.is(wanted))
    }
}

/// All that have this name, each with the types that it then has. Inherent ones hide the others.
pub fn associated(sources: &Sources, from: &Place, ty: &Ty, name: &str) -> Vec<Item> {
    namesakes(sources, from, ty, name).into_iter().max_set_by_key(|it| it.trait_name().is_none())
}

/// The same with those that are hidden.
pub fn namesakes(sources: &Sources, from: &Place, ty: &Ty, name: &str) -> Vec<Item> {
    let home = if let Ty::Named(item) = ty.bare() { Some(item.unit.clone()) } else { None };
    let near = home
        .into_iter()
        .chain([from.unit.clone()])
        .unique_by(|it| it.file.path.clone())
        .collect_vec();
    let mut found = within(sources, &near, &near, (ty, false), name);
    // A type's own methods may be spread over files, but a trait for another type is imported.
    if found.is_empty() && *ty.bare() != Ty::Unknown {
        let written = ["fn", "const", "type"].map(|it| format!("{it} {name}"));
        let units = near
            .iter()
            .find(|it| !it.is_prelude())
            .map(|it| mentioning(sources, it, name, &written));
        found = within(sources, &units.unwrap_or_default(), &near, (ty, false), name);
    }
    found
}

/// Those that a trait of the crate gives to every type that meets some bounds.
pub fn blanket(sources: &Sources, from: &Place, ty: &Ty, name: &str) -> Vec<Item> {
    match from.unit.is_prelude() {
        true => Vec::new(),
        false => within(
            sources,
            &mentioning(sources, &from.unit, name, &[format!("fn {name}")]),
            &[],
            (ty, true),
            name,
        ),
    }
}

/// Those of the prelude. `is_blanket` asks for the ones that every type has.
pub fn standard(sources: &Sources, ty: &Ty, name: &str, is_blanket: bool) -> Vec<Item> {
    let members = members(&super::prelude::place().unit, name);
    let is_vec = matches!(ty.bare(), Ty::List(Storage::Vec, _));
    let bind = |(block, member): (Item, Item)| {
        (is_vec || &*block.name != "impl Vec").then_some(())?;
        Some(member.bound(fit(sources, &block, ty, is_blanket)?))
    };
    members.into_iter().filter_map(bind).collect()
}

fn within(
    sources: &Sources,
    units: &[Arc<Unit>],
    near: &[Arc<Unit>],
    (ty, is_blanket): (&Ty, bool),
    name: &str,
) -> Vec<Item> {
    let all = units
        .iter()
        .filter(|it| !it.is_prelude())
        .flat_map(|it| members(&it.expanded(sources), name));
    let all = all.filter(|(owner, it)| {
        !it.is_test && owner.may_be_built(sources) && it.may_be_built(sources)
    });
    let (provided, own): (Vec<_>, Vec<_>) = all.partition(|(owner, _)| owner.kind == Kind::Trait);
    let own =
        own.iter().filter_map(|(block, it)| Some(it.bound(fit(sources, block, ty, is_blanket)?)));
    // A trait may be there for arrays, vectors and slices. The first two dereference to the last.
    let closeness =
        |it: &Item| match (it.owner().and_then(|it| Ty::of(sources, &it, "type")), ty.bare()) {
            (Some(Ty::List(declared, _)), Ty::List(actual, _)) => {
                (discriminant(&declared) == discriminant(actual), declared == Storage::Slice)
            }
            _ => (false, false),
        };
    let own =
        if let Ty::List(..) = ty.bare() { own.max_set_by_key(closeness) } else { own.collect() };
    let inherited = |(of, member): &(Item, Item)| {
        let fits = |it: &Item| fit(sources, it, ty, is_blanket).is_some();
        let mut nearby =
            near.iter().flat_map(|it| blocks(sources, it)).filter(|it| it.implements(sources, of));
        let block = nearby.find(fits).or_else(|| blocks_for(sources, of).into_iter().find(fits))?;
        (block.inside().items(name).next().is_none() && !of.is_generic())
            .then(|| member.bound(vec![("Self".into(), ty.bare().clone())]))
    };
    let is_implemented = own.iter().any(|it| it.trait_name().is_some());
    own.into_iter()
        .chain(provided.iter().filter(|_| !is_implemented).filter_map(inherited))
        .collect()
}

/// With their `impl` blocks or traits.
fn members(unit: &Arc<Unit>, name: &str) -> Vec<(Item, Item)> {
    let named =
        unit.outline.entries.iter().positions(|it| *it.name == *name && it.kind != Kind::Other);
    let owned = named.map(|at| unit.item(at)).filter_map(|it| Some((it.owner()?, it)));
    owned.filter(|(owner, _)| matches!(owner.kind, Kind::Impl | Kind::Trait)).collect()
}

pub fn blocks(sources: &Sources, unit: &Arc<Unit>) -> Vec<Item> {
    written_blocks(&unit.expanded(sources)).collect()
}

fn written_blocks(unit: &Arc<Unit>) -> impl Iterator<Item = Item> {
    unit.outline.entries.iter().positions(|it| it.kind == Kind::Impl).map(|at| unit.item(at))
}

/// What the parameters of a block stand for, if it is for this type.
pub fn fit(sources: &Sources, block: &Item, ty: &Ty, is_blanket: bool) -> Option<Vec<(Name, Ty)>> {
    let mut inference = Inference::of(block.generics());
    let declared = Ty::of(sources, &block.bound(inference.variables()), "type")?;
    let is_known = *declared.bare() != Ty::Unknown && *ty.bare() != Ty::Unknown;
    let fits = is_known
        && matches!(declared.bare(), Ty::Variable(_)) == is_blanket
        && inference.unify(declared.bare(), ty.bare());
    fits.then(|| [inference.found(), vec![("Self".into(), ty.bare().clone())]].concat())
}

/// What the `impl` blocks beside a type hold, as far as a module is sure to find it.
pub fn own_parts(sources: &Sources, of: &Item, user: &Place) -> Vec<Item> {
    let own =
        blocks(sources, &of.unit).into_iter().filter(|it| *it.name == format!("impl {}", of.name));
    let is_there = |it: &Item| it.is_built_with(sources, user);
    own.filter(is_there).flat_map(|it| it.inside().all_items()).filter(is_there).collect()
}

/// The `impl` blocks of a trait.
pub fn blocks_for(sources: &Sources, of: &Item) -> Vec<Item> {
    let search = || {
        let of = of.reread(sources)?;
        let phrases = [format!("{} for ", of.name), format!("{}<", of.name)];
        let units =
            [of.unit.clone()].into_iter().chain(mentioning(sources, &of.unit, &of.name, &phrases));
        let all = units.unique_by(|it| it.file.path.clone()).flat_map(|it| blocks(sources, &it));
        Some(all.filter(|it| it.implements(sources, &of) && it.may_be_built(sources)).collect_vec())
    };
    let found = sources.memo(&of.unit.file.path, &format!("blocks {}", of.at), search);
    found.and_then(|it| Option::clone(&it)).unwrap_or_default()
}

/// Whether a type implements a trait by hand: in its own file, or else anywhere in its crate.
pub fn has_own(sources: &Sources, of: &Item, name: &str, looks_far: bool) -> bool {
    let is_it = |block: Item| {
        let (implemented, ty) = (block.syntax().field("trait"), block.syntax().field("type"));
        implemented.is_some_and(|it| *last_name(it) == *name)
            && ty.is_some_and(|it| has_word(it.text(), &of.name))
    };
    let far = || mentioning(sources, &of.unit, name, &[format!("{name} for ")]);
    !of.unit.is_prelude()
        && match looks_far {
            true => [of.unit.clone()]
                .into_iter()
                .chain(far())
                .flat_map(|it| blocks(sources, &it))
                .any(is_it),
            false => written_blocks(&of.unit).any(is_it),
        }
}

/// Whether cloning a value runs a `clone` that is written by hand, or makes a new cell.
pub fn clones_by_hand(sources: &Sources, ty: &Ty) -> bool {
    let (mut pending, mut seen) = (vec![ty.clone()], Vec::<Item>::new());
    while let Some(ty) = pending.pop() {
        match &ty {
            _ if ty.is_counted() => continue,
            Ty::Named(item) if item.unit.is_prelude() && &*item.name == "Cell" => return true,
            Ty::Named(item) if !item.derives("Clone") && has_own(sources, item, "Clone", true) => {
                return true;
            }
            Ty::Named(item) if !seen.iter().any(|it| it.is(item)) => {
                pending.extend(item.all_members(sources));
                seen.push(item.clone());
            }
            _ => {}
        }
        pending.extend(ty.parts().into_iter().cloned());
    }
    false
}

/// The files of a crate that hold a word, and one of some phrases.
pub fn mentioning(
    sources: &Sources,
    unit: &Arc<Unit>,
    word: &str,
    phrases: &[String],
) -> Vec<Arc<Unit>> {
    let root = Place { unit: unit.clone(), scope: 0 }.root(sources).unit.file.path.clone();
    let search = || -> Vec<FilePath> {
        let has_phrase = |text: &str| {
            let mut lines = text.lines().filter(|line| phrases.iter().any(|it| line.contains(it)));
            phrases.iter().any(|it| text.contains(it)) && lines.any(|line| has_word(line, word))
        };
        let is_inside = |path: &&FilePath| {
            root.parent().is_some_and(|it| path.starts_with(it))
                && path.extension().is_some_and(|it| it == "rs")
        };
        let files = sources.project_files(&root);
        files
            .iter()
            .filter(is_inside)
            .filter(|it| sources.read(it).is_some_and(|it| has_phrase(&it)))
            .filter(|it| {
                Place::file(sources, it).is_some_and(|it| it.root(sources).unit.file.path == root)
            })
            .cloned()
            .collect()
    };
    let paths = sources.memo(&root, &phrases.concat(), search).unwrap_or_default();
    paths.iter().filter_map(|it| Unit::open(sources, it)).collect()
}
