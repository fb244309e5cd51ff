//! What a path stands for. A name with two definitions, as under `#[cfg]`, stands for nothing.

use std::ops::Deref;
use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use super::modules::Library;
use super::outline::{Entry, Kind, Outline, segments};
use super::types::Ty;
use crate::files::Sources;
use crate::languages::{SourceFile, Syntax};
use crate::model::{FilePath, Name, Span};

/// Names that mean something without a declaration.
const IN_EVERY_SCOPE: &str = "Box Option Result String Vec alloc core std";

/// A file with its outline.
pub struct Unit {
    pub file: Arc<SourceFile>,
    pub outline: Outline,
}

/// A scope, from which paths are read.
#[derive(Clone)]
pub struct Place {
    pub unit: Arc<Unit>,
    pub scope: usize,
}

#[derive(Clone)]
pub struct Item {
    pub unit: Arc<Unit>,
    pub at: usize,
    /// Its generic parameters are read as the types that a test gives them.
    pub has_stand_ins: bool,
    /// What its generic parameters stand for. Only an item that is read for runs has them.
    pub bindings: Option<Arc<[(Name, Ty)]>>,
}

#[derive(Clone, PartialEq)]
pub enum Symbol {
    Item(Item),
    Module(Place),
    Variant(Item, Name),
    /// Defined outside the crate, or built in.
    External(String),
    Unknown,
}

/// A function and a module may have the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Namespace {
    Types,
    Values,
}

impl Symbol {
    fn agreeing(self, other: Self) -> Self {
        if self == other { self } else { Self::Unknown }
    }
}

impl Unit {
    pub fn open(sources: &Sources, path: &FilePath) -> Option<Arc<Self>> {
        let read = || {
            let file = SourceFile::open_as(sources, path, &super::Rust)?;
            Some(Arc::new(Self { outline: Outline::of(&file), file }))
        };
        Option::clone(&*sources.memo(path, "", read)?)
    }

    pub fn item(self: &Arc<Self>, at: usize) -> Item {
        Item { unit: self.clone(), at, has_stand_ins: false, bindings: None }
    }

    /// The function, type or module that has this span.
    pub fn item_at(self: &Arc<Self>, span: Span) -> Option<Item> {
        Some(self.item(self.outline.scopes[self.outline.scope_at(span)].owner?))
    }

    pub fn place_at(self: &Arc<Self>, span: Span) -> Place {
        Place { unit: self.clone(), scope: self.outline.scope_at(span) }
    }
}

impl Deref for Item {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.unit.outline.entries[self.at]
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        let bindings = self.bindings.as_ref().zip(other.bindings.as_ref());
        self.is(other) && bindings.is_none_or(|(ours, theirs)| ours == theirs)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.scope == other.scope && self.unit.file.path == other.unit.file.path
    }
}

impl Item {
    /// Whatever their generic parameters stand for.
    pub fn is(&self, other: &Self) -> bool {
        self.at == other.at && self.unit.file.path == other.unit.file.path
    }

    pub fn syntax(&self) -> Syntax<'_> {
        self.unit.file.root().covering(self.span)
    }

    pub fn place(&self) -> Place {
        Place { unit: self.unit.clone(), scope: self.scope }
    }

    pub fn inside(&self) -> Place {
        Place { unit: self.unit.clone(), scope: self.inside.unwrap_or(self.scope) }
    }

    /// The `impl` block, trait or module that it is directly in.
    pub fn owner(&self) -> Option<Self> {
        Some(Self { at: self.unit.outline.scopes[self.scope].owner?, ..self.clone() })
    }

    pub fn derives(&self, name: &str) -> bool {
        let mut lists = self.attributes.iter().filter(|it| it.starts_with("derive"));
        lists.any(|it| crate::languages::has_word(it, name))
    }

    /// Whether it has parameters other than lifetimes.
    pub fn is_generic(&self) -> bool {
        let parameters = self.syntax().field("type_parameters").map(Syntax::children);
        parameters.into_iter().flatten().any(|it| it.kind() != "lifetime_parameter")
    }
}

impl Place {
    pub fn items(&self, name: &str) -> impl Iterator<Item = Item> + use<> {
        let found = self.unit.outline.scopes[self.scope].names.get(name).cloned();
        let unit = self.unit.clone();
        found.into_iter().flatten().map(move |at| unit.item(at))
    }

    /// In the order in which they are written.
    pub fn all_items(&self) -> Vec<Item> {
        let numbers = self.unit.outline.scopes[self.scope].names.values().flatten();
        numbers.sorted().map(|at| self.unit.item(*at)).collect()
    }

    pub fn impl_block(&self) -> Option<Item> {
        let outline = &self.unit.outline;
        let owners = outline.around(self.scope).filter_map(|it| outline.scopes[it].owner);
        owners.map(|at| self.unit.item(at)).find(|it| it.kind == Kind::Impl)
    }

    pub fn resolve(&self, sources: &Sources, path: &[Name], space: Namespace) -> Symbol {
        self.resolve_in(sources, path, space, false)
    }

    /// For runs, what the default features leave out is not there.
    pub fn resolve_in(
        &self,
        sources: &Sources,
        path: &[Name],
        space: Namespace,
        is_for_runs: bool,
    ) -> Symbol {
        Search::new(sources, is_for_runs).path(self, path, space)
    }

    /// A function, constant or type in the `impl` blocks of a type.
    pub fn associated(&self, sources: &Sources, of: &Item, name: &str) -> Option<Item> {
        let parent = self.declaration(sources).map(|it| it.unit);
        let units = [of.unit.clone(), self.unit.clone()].into_iter().chain(parent);
        let key = format!("impl {}", of.name);
        let mut found = Vec::new();
        for unit in units.unique_by(|it| it.file.path.clone()) {
            let blocks = unit.outline.entries.iter().positions(|it| *it.name == *key);
            for block in blocks.map(|at| unit.item(at)) {
                let is_for_it = |_: &Item| {
                    let path = block.syntax().field("type").map(segments).unwrap_or_default();
                    block.place().resolve(sources, &path, Namespace::Types)
                        == Symbol::Item(of.clone())
                };
                let is_inherent = |it| (block.syntax().field("trait").is_none(), it);
                found.extend(block.inside().items(name).filter(is_for_it).map(is_inherent));
            }
        }
        let best = found.into_iter().max_set_by_key(|(is_inherent, _)| *is_inherent);
        best.into_iter().exactly_one().ok().map(|(_, item)| item)
    }
}

/// One lookup. It follows each import once, so circles of glob imports end.
struct Search<'a> {
    sources: &'a Sources<'a>,
    following: Vec<Item>,
    /// What the glob imports of a scope give for a name, which is nothing while that is sought.
    globbed: HashMap<(FilePath, usize, Name, Namespace), Option<Symbol>>,
    steps_left: usize,
    is_for_runs: bool,
}

impl<'a> Search<'a> {
    fn new(sources: &'a Sources<'a>, is_for_runs: bool) -> Self {
        let (following, globbed) = Default::default();
        Self { sources, following, globbed, steps_left: 300, is_for_runs }
    }

    fn path(&mut self, from: &Place, path: &[Name], space: Namespace) -> Symbol {
        let Some((last, way)) = path.split_last() else { return Symbol::Unknown };
        if way.is_empty() {
            return self.first(from, last, space);
        }
        let found = match self.path(from, way, Namespace::Types) {
            Symbol::Module(module) if &**last == "super" => Some(self.first(&module, last, space)),
            Symbol::Module(module) => self.within(&module, last, space),
            Symbol::External(name) => Some(Symbol::External(format!("{name}::{last}"))),
            Symbol::Item(of) => variant(&of, last)
                .or_else(|| from.associated(self.sources, &of, last).map(Symbol::Item)),
            _ => None,
        };
        found.unwrap_or(Symbol::Unknown)
    }

    fn first(&mut self, from: &Place, name: &Name, space: Namespace) -> Symbol {
        let found = match &**name {
            "crate" => Some(Symbol::Module(from.root(self.sources))),
            "self" => Some(Symbol::Module(from.module())),
            "super" => from.modules(self.sources).nth(1).map(Symbol::Module),
            "Self" => from.impl_block().and_then(|block| {
                let path = segments(block.syntax().field("type")?);
                let is_circular = path.first().is_some_and(|it| it == name);
                (!is_circular).then(|| self.path(&block.inside(), &path, Namespace::Types))
            }),
            _ => self.lexical(from, name, space).or_else(|| self.external(from, name, space)),
        };
        found.unwrap_or(Symbol::Unknown)
    }

    fn lexical(&mut self, from: &Place, name: &Name, space: Namespace) -> Option<Symbol> {
        let outline = &from.unit.outline;
        outline.around(from.scope).take_while_inclusive(|it| !outline.is_module(*it)).find_map(
            |scope| {
                let place = Place { unit: from.unit.clone(), scope };
                let owner = outline.scopes[scope].owner.map(|at| &outline.entries[at].kind);
                match owner {
                    // Of what these hold, only generic parameters go by their bare names.
                    Some(Kind::Impl | Kind::Trait) => {
                        place.items(name).find(|it| it.kind == Kind::Other).map(|_| Symbol::Unknown)
                    }
                    _ => self.within(&place, name, space),
                }
            },
        )
    }

    fn external(&self, from: &Place, name: &Name, space: Namespace) -> Option<Symbol> {
        let may_be_crate = space == Namespace::Types
            && name.starts_with(char::is_lowercase)
            && !from.unit.is_prelude();
        let library = may_be_crate.then(|| Library::of(self.sources, &from.unit.file.path));
        match library.flatten().as_deref() {
            Some(Some(library)) if *library.name == **name => {
                Place::file(self.sources, &library.root).map(Symbol::Module)
            }
            _ => Some(Symbol::External(name.to_string())),
        }
    }

    fn within(&mut self, place: &Place, name: &Name, space: Namespace) -> Option<Symbol> {
        let place = &if self.is_for_runs { place.expanded(self.sources) } else { place.clone() };
        let is_built = |it: &Item| !self.is_for_runs || it.may_be_built(self.sources);
        let (built, left_out): (Vec<_>, Vec<_>) = place.items(name).partition(is_built);
        let mut found: Vec<_> =
            built.into_iter().filter_map(|it| self.meaning(it, space)).collect();
        if found.is_empty() && place.items("*").next().is_some() {
            found.extend(self.through_globs(place, name, space));
        }
        // Then the code that names it is only built with it.
        if found.is_empty() && !crate::languages::has_word(IN_EVERY_SCOPE, name) {
            found = left_out.into_iter().filter_map(|it| self.meaning(it, space)).collect();
        }
        found.into_iter().reduce(Symbol::agreeing)
    }

    fn meaning(&mut self, item: Item, space: Namespace) -> Option<Symbol> {
        match (&item.kind, space) {
            (Kind::Import(path), _) => {
                self.follow(&item, |search| Some(search.path(&item.place(), path, space)))
            }
            (Kind::Other, _) => Some(Symbol::Unknown),
            (Kind::Module, Namespace::Types) => {
                Some(item.module(self.sources).map_or(Symbol::Unknown, Symbol::Module))
            }
            (Kind::Struct, _)
            | (Kind::Function | Kind::Constant, Namespace::Values)
            | (Kind::Enum | Kind::Alias | Kind::Trait, Namespace::Types) => {
                Some(Symbol::Item(item))
            }
            _ => None,
        }
    }

    fn through_globs(&mut self, place: &Place, name: &Name, space: Namespace) -> Option<Symbol> {
        // A crate's preludes may lead through hundreds of modules, so the answer is kept.
        if self.globbed.is_empty() && !place.unit.is_prelude() {
            let key = format!("glob {name} {} {space:?} {}", place.scope, self.is_for_runs);
            let search = || Search::new(self.sources, self.is_for_runs).glob(place, name, space);
            return Option::clone(&*self.sources.derived(&place.unit.file.path, &key, search)?);
        }
        self.glob(place, name, space)
    }

    fn glob(&mut self, place: &Place, name: &Name, space: Namespace) -> Option<Symbol> {
        let key = (place.unit.file.path.clone(), place.scope, name.clone(), space);
        if let Some(known) = self.globbed.get(&key) {
            return known.clone();
        }
        self.globbed.insert(key.clone(), None);
        let mut globs = place.items("*");
        let tried = std::iter::from_fn(|| {
            let glob = globs.next().filter(|_| self.steps_left > 0)?;
            Some(self.through_glob(glob, name, space))
        });
        let found = tried.flatten().reduce(Symbol::agreeing);
        self.globbed.insert(key, found.clone());
        found
    }

    fn through_glob(&mut self, glob: Item, name: &Name, space: Namespace) -> Option<Symbol> {
        let Kind::Import(path) = &glob.kind else { return None };
        (!self.is_for_runs || glob.may_be_built(self.sources)).then_some(())?;
        self.follow(&glob, |search| match search.path(&glob.place(), path, Namespace::Types) {
            Symbol::Module(module) => search.within(&module, name, space),
            Symbol::Item(of) => variant(&of, name),
            _ => None,
        })
    }

    fn follow(
        &mut self,
        import: &Item,
        find: impl FnOnce(&mut Self) -> Option<Symbol>,
    ) -> Option<Symbol> {
        if self.following.contains(import) {
            return None;
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        self.following.push(import.clone());
        let found = find(self);
        self.following.pop();
        found
    }
}

fn variant(of: &Item, name: &Name) -> Option<Symbol> {
    let body = of.syntax().field("body").filter(|_| of.kind == Kind::Enum)?;
    let mut names = body.children().into_iter().filter_map(|it| it.field("name"));
    names.any(|it| it.text() == &**name).then(|| Symbol::Variant(of.clone(), name.clone()))
}
