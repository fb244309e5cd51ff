//! Handles on files, classes and members, and the lookups between them.

mod changes;
mod classes;
mod members;
mod overloads;

use std::ops::Deref;
use std::sync::Arc;

pub use changes::{is_assigned_once, is_constant, is_never_filled};
pub use classes::Found;
pub use overloads::Overload;

use super::outline::{ClassOutline, FieldOutline, MethodOutline, Outline};
use crate::files::Sources;
use crate::languages::{SourceFile, Syntax};
use crate::model::{FilePath, Program, Reference, Span};

/// A parsed file and its outline.
pub struct Unit {
    pub file: Arc<SourceFile>,
    pub outline: Outline,
}

#[derive(Clone)]
pub struct Class {
    pub unit: Arc<Unit>,
    at: usize,
}

#[derive(Clone)]
pub struct Method {
    pub class: Class,
    at: usize,
}

#[derive(Clone)]
pub struct Variable {
    pub class: Class,
    at: usize,
}

/// A place in a class, from which names are looked up.
#[derive(Clone)]
pub struct Names<'a> {
    pub sources: &'a Sources<'a>,
    pub class: Class,
    pub method: Option<Method>,
}

impl Unit {
    pub fn of(sources: &Sources, path: &FilePath) -> Option<Arc<Self>> {
        let read = || {
            let file = SourceFile::open_as(sources, path, &super::Java)?;
            Some(Arc::new(Self { outline: Outline::of(file.root()), file }))
        };
        Option::clone(&*sources.memo(path, "unit", read)?)
    }

    pub fn classes(self: &Arc<Self>) -> impl Iterator<Item = Class> {
        (0..self.outline.classes.len()).map(|at| Class { unit: self.clone(), at })
    }

    pub fn method_at(self: &Arc<Self>, name_span: Span) -> Option<Method> {
        self.classes().filter(|class| class.span.contains(name_span)).find_map(|class| {
            let at = class.methods.binary_search_by_key(&name_span, |it| it.name_span).ok()?;
            Some(Method { class, at })
        })
    }

    pub fn syntax(&self, span: Span) -> Syntax<'_> {
        self.file.root().covering(span)
    }
}

impl Class {
    pub fn names<'a>(&self, sources: &'a Sources<'a>) -> Names<'a> {
        Names { sources, class: self.clone(), method: None }
    }

    pub fn path(&self) -> &FilePath {
        &self.unit.file.path
    }

    pub fn package(&self) -> &str {
        &self.unit.outline.package
    }

    pub fn qualified_name(&self) -> String {
        qualified(self.package(), &self.name)
    }

    /// Tells it from the other classes of its file, of which anonymous ones may share a name.
    pub fn key(&self) -> String {
        format!("{} {}", self.at, self.name)
    }

    pub fn syntax(&self) -> Syntax<'_> {
        self.unit.syntax(self.span)
    }

    /// This class, then those around it.
    pub fn enclosing(&self) -> impl Iterator<Item = Self> + use<> {
        let outer = |class: &Self| Some(Self { unit: class.unit.clone(), at: class.outer? });
        std::iter::successors(Some(self.clone()), outer)
    }

    /// The classes that are written directly in it.
    pub fn inner(&self) -> impl Iterator<Item = Self> {
        let later = self.unit.outline.classes.iter().enumerate().skip(self.at + 1);
        later
            .take_while(|(_, it)| self.span.contains(it.span))
            .filter(|(_, it)| it.outer == Some(self.at))
            .map(|(at, _)| Self { unit: self.unit.clone(), at })
    }

    pub fn own_methods(&self) -> impl Iterator<Item = Method> {
        (0..self.methods.len()).map(|at| Method { class: self.clone(), at })
    }

    pub fn own_fields(&self) -> impl Iterator<Item = Variable> {
        (0..self.fields.len()).map(|at| Variable { class: self.clone(), at })
    }

    /// Whether a test in this package can name it.
    pub fn is_visible_in(&self, package: &str) -> bool {
        self.enclosing().all(|class| {
            let is_open = class.modifiers.is_public || class.package() == package;
            is_open && !class.modifiers.is_private && class.host.is_none()
        })
    }
}

impl Method {
    pub fn names<'a>(&self, sources: &'a Sources<'a>) -> Names<'a> {
        Names { sources, class: self.class.clone(), method: Some(self.clone()) }
    }

    pub fn syntax(&self) -> Syntax<'_> {
        self.class.unit.syntax(self.span)
    }

    pub fn is_visible_in(&self, package: &str) -> bool {
        let is_open = self.modifiers.is_public || self.class.package() == package;
        is_open && !self.modifiers.is_private && self.class.is_visible_in(package)
    }

    pub fn of(sources: &Sources, function: &Program) -> Option<Self> {
        Unit::of(sources, &function.path)?.method_at(function.name_span)
    }

    /// Overloads share their name, so it is by position.
    pub fn reference(&self) -> Reference {
        let name = format!("{}.{}.{}", self.class.at, self.at, self.name).into();
        Reference { file: self.class.path().clone(), name }
    }

    pub fn referred(sources: &Sources, reference: &Reference) -> Option<Self> {
        let mut positions = reference.name.split('.').map_while(|it| it.parse().ok());
        let class = Unit::of(sources, &reference.file)?.classes().nth(positions.next()?)?;
        let at = positions.next().filter(|at| *at < class.methods.len())?;
        Some(Self { class, at })
    }
}

impl Variable {
    pub fn declaration(&self) -> Syntax<'_> {
        self.class.unit.syntax(self.declaration)
    }

    pub fn initializer(&self) -> Option<Syntax<'_>> {
        self.class.unit.syntax(self.declarator).field("value")
    }
}

pub fn qualified(package: &str, name: &str) -> String {
    if package.is_empty() { name.to_owned() } else { format!("{package}.{name}") }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.at == other.at && self.path() == other.path()
    }
}

impl Deref for Class {
    type Target = ClassOutline;

    fn deref(&self) -> &ClassOutline {
        &self.unit.outline.classes[self.at]
    }
}

impl Deref for Method {
    type Target = MethodOutline;

    fn deref(&self) -> &MethodOutline {
        &self.class.methods[self.at]
    }
}

impl Deref for Variable {
    type Target = FieldOutline;

    fn deref(&self) -> &FieldOutline {
        &self.class.fields[self.at]
    }
}
