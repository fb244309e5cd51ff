//! Finds the class that a name stands for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;

use super::{Class, Names, Unit, qualified};
use crate::files::Sources;
use crate::languages::has_word;
use crate::languages::java::outline::{ClassKind, last_name};
use crate::languages::java::types::{is_modelled, known_class, written_name};
use crate::model::{FilePath, Name};

/// Supertypes beyond which inherited members are not looked for.
const MAX_ANCESTORS: usize = 32;

#[derive(Clone, PartialEq)]
pub enum Found {
    Source(Class),
    /// By its qualified name.
    Library(Name),
}

impl Found {
    /// The analysis knows `String` by its name, also where the JDK's sources are at hand.
    fn of(class: Class) -> Self {
        let name = class.qualified_name();
        if is_modelled(&name) { Self::Library(name.into()) } else { Self::Source(class) }
    }

    pub fn qualified_name(&self) -> String {
        match self {
            Self::Source(class) => class.qualified_name(),
            Self::Library(name) => name.to_string(),
        }
    }

    pub fn member_class(&self, sources: &Sources, name: &str) -> Option<Self> {
        match self {
            Self::Source(class) => {
                let ancestry = class.ancestry(sources);
                ancestry.iter().find_map(|it| it.own_class(name)).map(Self::Source)
            }
            Self::Library(outer) => Some(Self::Library(qualified(outer, name).into())),
        }
    }
}

impl Names<'_> {
    /// For a simple or a dotted name.
    pub fn class_named(&self, name: &str) -> Option<Found> {
        let mut parts = name.split('.');
        match self.simple_class(parts.next()?, true) {
            Some(outer) => parts.try_fold(outer, |it, part| it.member_class(self.sources, part)),
            None => self.class.unit.qualified_class(self.sources, name),
        }
    }

    fn simple_class(&self, name: &str, inherits: bool) -> Option<Found> {
        let own = |class: Class| {
            let is_in_scope = |it: &Class| match (it.host, &self.method) {
                (Some(host), Some(method)) => host.contains(method.span),
                (host, _) => host.is_none(),
            };
            class.inner().find(|it| it.is_named(name) && is_in_scope(it))
        };
        let inherited = |class: Class| {
            let ancestry = inherits.then(|| class.ancestry(self.sources))?;
            ancestry.iter().find_map(|it| it.own_class(name))
        };
        let member =
            self.class.enclosing().find_map(|it| own(it.clone()).or_else(|| inherited(it)));
        member.map(Found::Source).or_else(|| self.class.unit.class_named(self.sources, name))
    }
}

impl Class {
    fn is_named(&self, name: &str) -> bool {
        self.kind != ClassKind::Anonymous && self.simple_name() == name
    }

    fn own_class(&self, name: &str) -> Option<Self> {
        self.inner().find(|it| it.is_named(name) && it.host.is_none())
    }

    /// This class, then its supertypes that have sources. Superclasses come before interfaces.
    pub fn ancestry(&self, sources: &Sources) -> Arc<Vec<Self>> {
        let list = || {
            let (mut ancestry, mut next) = (vec![self.clone()], 0);
            while let Some(class) = ancestry.get(next).filter(|_| next < MAX_ANCESTORS).cloned() {
                for parent in class.parents(sources) {
                    if !ancestry.contains(&parent) {
                        ancestry.push(parent);
                    }
                }
                next += 1;
            }
            ancestry[1..].sort_by_key(|it| it.kind == ClassKind::Interface);
            ancestry
        };
        let kept = sources.derived(self.path(), &self.key(), list);
        kept.unwrap_or_else(|| Arc::new(vec![self.clone()]))
    }

    /// The simple names of the supertypes without sources, of it and of all its ancestors.
    pub fn foreign_parents(&self, sources: &Sources) -> Arc<Vec<String>> {
        let of_class = |class: &Self| {
            let known = class.parents(sources);
            let written = class
                .supertypes
                .iter()
                .map(|it| last_name(&written_name(class.unit.syntax(*it))).to_owned());
            written
                .filter(|name| known.iter().all(|it| it.simple_name() != name))
                .collect::<Vec<_>>()
        };
        let list = || self.ancestry(sources).iter().flat_map(of_class).collect::<Vec<_>>();
        sources.derived(self.path(), &self.key(), list).unwrap_or_else(|| Arc::new(list()))
    }

    /// `None` if it has none, or none with sources.
    pub fn superclass(&self, sources: &Sources) -> Option<Self> {
        self.parents(sources).into_iter().find(|it| it.kind == ClassKind::Class)
    }

    fn parents(&self, sources: &Sources) -> Vec<Self> {
        let parent = |span: &_| {
            let name = written_name(self.unit.syntax(*span));
            let mut parts = name.split('.');
            let found = match self.names(sources).simple_class(parts.next()?, false) {
                Some(outer) => outer,
                None => self
                    .unit
                    .qualified_class(sources, &name)
                    .inspect(|_| _ = parts.by_ref().count())?,
            };
            let Found::Source(outer) = found else { return None };
            parts.try_fold(outer, |it, part| it.own_class(part))
        };
        self.supertypes.iter().filter_map(parent).collect()
    }
}

impl Unit {
    /// What a simple name means at the top level of this file.
    pub fn class_named(self: &Arc<Self>, sources: &Sources, name: &str) -> Option<Found> {
        if let Some(own) = self.top_level(name) {
            return Some(Found::Source(own));
        }
        let find = || {
            let imports = || self.outline.imports.iter();
            let single = imports().find(|it| !it.is_wildcard && last_name(&it.path) == name);
            if let Some(import) = single {
                let found = self.qualified_class(sources, &import.path);
                return found.filter(|it| !import.is_static || matches!(it, Found::Source(_)));
            }
            let wildcards = imports().filter(|it| it.is_wildcard).map(|it| it.path.as_str());
            let packages =
                [self.outline.package.as_str(), "java.lang"].into_iter().chain(wildcards);
            let found = packages.into_iter().find_map(|package| {
                let path = qualified(package, name);
                match self.source_class(sources, &path) {
                    Some(class) => Some(Found::of(class)),
                    None => known_class(&path).then(|| Found::Library(path.into())),
                }
            });
            found.or_else(|| self.tested_class(sources, name).map(Found::Source))
        };
        let is_class_name = name.starts_with(char::is_uppercase);
        Option::clone(&*sources.derived(&self.file.path, name, || is_class_name.then(find)?)?)
    }

    pub fn qualified_class(&self, sources: &Sources, name: &str) -> Option<Found> {
        let is_qualified = name.contains('.') && !name.starts_with(char::is_uppercase);
        let library = || {
            let is_class = last_name(name).starts_with(char::is_uppercase);
            (is_qualified && is_class).then(|| Found::Library(name.into()))
        };
        self.source_class(sources, name).map(Found::of).or_else(library)
    }

    /// The folder that the folders of its package start in.
    pub fn source_root(&self) -> &Path {
        let folder = self.file.path.parent().unwrap_or(&self.file.path);
        let package: PathBuf = self.outline.package.split_terminator('.').collect();
        let root = folder.ancestors().nth(package.iter().count());
        root.filter(|_| folder.ends_with(package)).unwrap_or(folder)
    }

    fn top_level(self: &Arc<Self>, name: &str) -> Option<Class> {
        let at =
            self.outline.classes.iter().position(|it| it.outer.is_none() && *it.name == *name)?;
        Some(Class { unit: self.clone(), at })
    }

    /// The package ends at the first name with a capital.
    fn source_class(&self, sources: &Sources, name: &str) -> Option<Class> {
        let parts: Vec<&str> = name.split('.').collect();
        let first_class = parts.iter().position(|it| it.starts_with(char::is_uppercase))?;
        let (folders, classes) = parts.split_at(first_class);
        let (package, (outermost, inner)) = (folders.join("."), classes.split_first()?);
        let file_name = format!("{outermost}.java");
        let in_file = |path: &FilePath| {
            Unit::of(sources, path).filter(|it| it.outline.package == package)?.top_level(outermost)
        };
        let near = match package == self.outline.package {
            true => self.file.path.with_file_name(&file_name),
            false => self.source_root().join(folders.join("/")).join(&file_name),
        };
        let class = Some(near.into())
            .filter(|it: &FilePath| sources.exists(it))
            .and_then(|it| in_file(&it));
        let class =
            class.or_else(|| self.files_named(sources, &file_name).iter().find_map(in_file))?;
        inner.iter().try_fold(class, |outer, name| outer.own_class(name))
    }

    /// The project's files of this name, the closest first.
    pub fn files_named(&self, sources: &Sources, name: &str) -> Vec<FilePath> {
        let path = &self.file.path;
        let index = || {
            let mut index: HashMap<String, Vec<FilePath>> = HashMap::default();
            for file in sources.project_files(path).iter() {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                if name.ends_with(".java") {
                    index.entry(name.into_owned()).or_default().push(file.clone());
                }
            }
            index
        };
        let index = sources.memo(&sources.root(path), "java files", index);
        let mut files = index.and_then(|it| it.get(name).cloned()).unwrap_or_default();
        let shared = |it: &FilePath| {
            std::iter::zip(it.iter(), path.iter()).take_while(|(a, b)| a == b).count()
        };
        files.sort_by_key(|it| std::cmp::Reverse(shared(it)));
        files
    }

    /// A class of a test's package that is in a file of another name. This is a search, so it is
    /// not worth it for other code.
    fn tested_class(&self, sources: &Sources, name: &str) -> Option<Class> {
        let files = self.outline.is_test_code().then(|| sources.project_files(&self.file.path))?;
        let package = &self.outline.package;
        let is_near = |path: &&FilePath| {
            path.extension().is_some_and(|it| it == "java")
                && (package.is_empty()
                    || path.parent() == self.file.path.parent()
                    || path.parent().is_some_and(|it| it.ends_with(package.replace('.', "/"))))
        };
        let declares = |text: Arc<str>| {
            let kinds = ["class", "enum", "record", "interface"];
            kinds.iter().any(|kind| has_word(&text, &format!("{kind} {name}")))
        };
        let files =
            files.iter().filter(is_near).filter(|it| sources.read(it).is_some_and(declares));
        files
            .filter_map(|path| Unit::of(sources, path))
            .filter(|unit| unit.outline.package == *package)
            .find_map(|unit| unit.top_level(name))
    }
}
