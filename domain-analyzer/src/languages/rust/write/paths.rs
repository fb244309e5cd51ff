//! How a test names the items that it uses.

use itertools::Itertools;

use super::super::modules::Library;
use super::super::names::{Item, Namespace, Place, Symbol};
use super::super::outline::{Kind, attribute_name};
use crate::files::Sources;
use crate::languages::has_word;
use crate::model::Name;

/// Bytes of imported names beyond which each gets its own line.
const LIST_WIDTH: usize = 70;

pub struct Writer<'a> {
    pub sources: &'a Sources<'a>,
    /// The module of the functions.
    pub home: Place,
    /// The module that the tests go into, if it is there already.
    target: Option<Place>,
    /// The crate's name, for tests that are outside it.
    library: Option<String>,
    /// The path of each name that needs a `use`.
    imports: Vec<(Name, String)>,
    /// False for tests under a `#[cfg]`, whose imports would at times be unused.
    pub may_import: bool,
    pub has_std: bool,
    /// The lints that the crate adds.
    pub lints: Vec<&'static str>,
    /// The usual lints that the code of the suite at hand may trip.
    pub tripped: Vec<&'static str>,
    /// Closures are cast to function pointers, since their own types could not be inferred.
    pub casts_closures: bool,
}

impl<'a> Writer<'a> {
    pub fn inside(sources: &'a Sources<'a>, home: &Place, target: Option<Place>) -> Self {
        // A file may be a module in a way that is not followed.
        let root = home.root(sources).unit.file.path.clone();
        let library =
            Library::of(sources, &root).and_then(|it| Some(Option::as_ref(&it)?.root.clone()));
        let root = library.filter(|_| !root.ends_with("main.rs")).unwrap_or(root);
        let has_std = !sources.read(&root).is_some_and(|it| has_word(&it, "no_std"));
        let lints = super::lints::switched_on(sources, &root, &home.unit.file.path);
        let (home, imports) = (home.clone(), Vec::new());
        Self {
            sources,
            home,
            target,
            library: None,
            imports,
            may_import: true,
            has_std,
            lints,
            tripped: Vec::new(),
            casts_closures: false,
        }
    }

    pub fn outside(
        sources: &'a Sources<'a>,
        home: &Place,
        target: Option<Place>,
        library: &str,
    ) -> Self {
        Self { library: Some(library.into()), has_std: true, ..Self::inside(sources, home, target) }
    }

    pub fn is_outside(&self) -> bool {
        self.library.is_some()
    }

    /// Whether a test may use a part of an item that has this visibility.
    pub fn sees(&self, item: &Item, visibility: &str) -> bool {
        visibility == "pub"
            || (!self.is_outside() && self.home.sees(self.sources, &item.place(), visibility))
    }

    pub fn name(&mut self, item: &Item) -> Option<String> {
        if item.unit.is_prelude() {
            return item.stated("named");
        }
        // An import would stand outside the test that allows it.
        let is_deprecated = item.attributes.iter().any(|it| attribute_name(it) == "deprecated");
        self.tripped.extend(is_deprecated.then_some("deprecated"));
        let space = if item.kind == Kind::Function { Namespace::Values } else { Namespace::Types };
        let name = std::slice::from_ref(&item.name);
        let meaning = self
            .target
            .as_ref()
            .map(|it| it.resolve_in(self.sources, name, space, item.is_expanded()));
        if meaning == Some(Symbol::Item(item.clone())) {
            return Some(item.name.to_string());
        }
        let path = self.path(item, space)?;
        let is_free = meaning.is_none_or(|it| it == Symbol::External(item.name.to_string()))
            && self.imports.iter().all(|(name, other)| *name != item.name || *other == path);
        if !is_free || !self.may_import || is_deprecated {
            return Some(path);
        }
        self.imports.push((item.name.clone(), path));
        Some(item.name.to_string())
    }

    fn path(&self, item: &Item, space: Namespace) -> Option<String> {
        let offers = |module: &Place| {
            module.resolve_in(
                self.sources,
                std::slice::from_ref(&item.name),
                space,
                item.is_expanded(),
            ) == Symbol::Item(item.clone())
        };
        // A function may have namesakes under other `#[cfg]`s, but its test has its own.
        let is_own = item.kind == Kind::Function && item.place() == self.home;
        if !self.is_outside() && (is_own || offers(&self.home)) {
            return Some(format!("super::{}", item.name));
        }
        let mut path = self.library.clone().unwrap_or("crate".into());
        for module in item.place().modules(self.sources).collect_vec().into_iter().rev() {
            match module.declaration(self.sources) {
                Some(it) if self.sees(&it, &it.visibility) => path += &format!("::{}", it.name),
                None if module == self.home.root(self.sources) => {}
                _ => return None,
            }
            let named = module.expanded(self.sources).items(&item.name).collect_vec();
            let ways = if named.is_empty() { module.items("*").collect() } else { named };
            if ways.iter().all(|it| self.sees(it, &it.visibility)) && offers(&module) {
                return self.sees(item, &item.visibility).then(|| format!("{path}::{}", item.name));
            }
        }
        None
    }

    /// The `use` lines that some code needs.
    pub fn imports(&self, code: &str) -> String {
        let code = code.replace("\\\\", "").replace("\\\"", "").replace("'\"'", "");
        let is_used = |name: &str| {
            code.lines().any(|line| {
                let mut outside_texts = line.split('"').step_by(2);
                outside_texts.any(|part| has_word(&part.replace(&format!("::{name}"), " "), name))
            })
        };
        let used = self.imports.iter().filter(|(name, _)| is_used(name));
        let parts =
            used.filter_map(|(_, path)| path.rsplit_once("::")).sorted().dedup().collect_vec();
        let line = |names: &[(&str, &str)]| match names {
            [(module, name)] => format!("use {module}::{name};\n"),
            _ => {
                let (module, list) = (names[0].0, names.iter().map(|it| it.1).join(", "));
                if list.len() <= LIST_WIDTH {
                    return format!("use {module}::{{{list}}};\n");
                }
                format!("use {module}::{{\n\t{},\n}};\n", list.replace(", ", ",\n\t"))
            }
        };
        parts.chunk_by(|a, b| a.0 == b.0).map(line).collect()
    }
}
