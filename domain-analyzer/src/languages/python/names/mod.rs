//! What a name stands for, through imports, aliases and classes.

mod bindings;
mod changes;
mod constants;
pub mod modules;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use itertools::Itertools;

pub use bindings::*;
use changes::Changes;

use super::Python;
use super::outline::{Arguments, bare, callee, decorators};
use crate::files::Sources;
use crate::languages::{Site, SourceFile, Syntax};
use crate::model::{FilePath, Name, Reference, Span};

/// Steps after which a lookup gives up.
const MAX_STEPS: usize = 500;

#[derive(Clone)]
pub enum Symbol {
    /// A name that is assigned once. Its definition is the expression.
    Value(Definition),
    Function(Definition),
    Class(Class),
    Module(FilePath),
    /// Not of this project: `len`, `math.floor`.
    External(String),
    Unknown,
}

#[derive(Clone)]
pub struct Definition {
    pub file: Arc<SourceFile>,
    /// With its class, if it has one.
    pub name: Name,
    pub span: Span,
}

#[derive(Clone)]
pub struct Class {
    pub definition: Definition,
    pub members: Arc<Bindings>,
}

/// The names that are seen from the top level of a module, or from the body of a class.
#[derive(Clone)]
pub struct Names<'a> {
    pub sources: &'a Sources<'a>,
    pub file: Arc<SourceFile>,
    pub globals: Arc<Bindings>,
    class: Option<Class>,
    trail: Rc<RefCell<Trail>>,
}

/// The lookups that wait for one another, and the steps taken since the outermost began.
#[derive(Default)]
struct Trail {
    open: Vec<(FilePath, &'static str, Name)>,
    steps: usize,
}

impl<'a> Names<'a> {
    pub fn of(sources: &'a Sources<'a>, path: &FilePath) -> Option<Self> {
        Some(Self::new(sources, &SourceFile::open_as(sources, path, &Python)?))
    }

    pub fn new(sources: &'a Sources<'a>, file: &Arc<SourceFile>) -> Self {
        let globals = sources.derived(&file.path, "", || Bindings::of_module(file.root()));
        let (file, globals) = (file.clone(), globals.unwrap_or_default());
        Self { sources, file, globals, class: None, trail: Rc::default() }
    }

    /// The names as a definition's own text sees them.
    pub fn around(&self, definition: &Definition) -> Self {
        let module = self.in_file(&definition.file);
        match definition.name.rsplit_once('.').map(|(class, _)| module.lookup(class)) {
            Some(Symbol::Class(class)) => module.inside(&class),
            _ => module,
        }
    }

    /// The names as the statements of a class's body see them.
    pub fn inside(&self, class: &Class) -> Self {
        Self { class: Some(class.clone()), ..self.in_file(&class.definition.file) }
    }

    pub fn is_inside(&self, class: &Class) -> bool {
        self.class.as_ref().is_some_and(|own| Arc::ptr_eq(&own.members, &class.members))
    }

    fn in_file(&self, file: &Arc<SourceFile>) -> Self {
        if Arc::ptr_eq(file, &self.file) {
            self.sources.read(&file.path);
            return Self { class: None, ..self.clone() };
        }
        Self { trail: self.trail.clone(), ..Self::new(self.sources, file) }
    }

    /// Computes something once for a definition, until a file that it reads changes.
    pub fn memo<T: Clone + Send + Sync + 'static>(
        &self,
        of: &Definition,
        compute: impl FnOnce() -> T,
    ) -> Option<T> {
        self.sources.lasting(&of.file.path, &of.name, compute).as_deref().cloned()
    }

    /// What an expression names, if it is a name with or without dots.
    pub fn symbol(&self, expression: Syntax) -> Symbol {
        dotted(expression).map_or(Symbol::Unknown, |name| self.lookup(&name))
    }

    /// The full name of the outside function or class that an expression names or calls.
    pub fn external(&self, expression: Syntax) -> String {
        match self.symbol(callee(bare(expression))) {
            Symbol::External(name) => name,
            _ => String::new(),
        }
    }

    pub fn lookup(&self, dotted: &str) -> Symbol {
        let mut parts = dotted.split('.');
        let first = parts.next().unwrap_or_default();
        let in_class = self.class.as_ref().and_then(|class| self.own_member(class, first));
        let symbol = in_class.or_else(|| self.global(first));
        let symbol = symbol.unwrap_or_else(|| Symbol::External(first.to_owned()));
        parts.fold(symbol, |symbol, part| self.member(&symbol, part))
    }

    /// The function that a call of this name runs.
    pub fn function(&self, dotted: &str) -> Option<Definition> {
        match self.lookup(dotted) {
            Symbol::Function(function) => Some(function),
            _ => None,
        }
    }

    pub fn member(&self, of: &Symbol, name: &str) -> Symbol {
        let member = match of {
            Symbol::External(module) if module == "builtins" => Some(Symbol::External(name.into())),
            Symbol::External(module) => Some(Symbol::External(format!("{module}.{name}"))),
            Symbol::Class(class) => self.class_member(class, name),
            Symbol::Module(path) => self.module_member(path, name),
            _ => None,
        };
        member.unwrap_or(Symbol::Unknown)
    }

    pub fn imported(&self, import: &Import) -> Symbol {
        let module = match modules::find(self.sources, &self.file.path, &import.module) {
            Some(path) => Symbol::Module(path),
            None if import.module.starts_with('.') => Symbol::Unknown,
            None => Symbol::External(import.module.to_string()),
        };
        match &import.member {
            Some(member) => self.member(&module, member),
            None => module,
        }
    }

    /// The project's files that this one imports, or imports something from, anywhere in it.
    pub fn imported_files(&self) -> Vec<FilePath> {
        let mut files = Vec::new();
        self.file.root().walk(|node| {
            let from = node.field("module_name").map(Syntax::text);
            let is_import = from.is_some() || node.kind() == "import_statement";
            files.extend(from.and_then(|it| modules::find(self.sources, &self.file.path, it)));
            for item in if is_import { node.fields("name") } else { Vec::new() } {
                let name = item.field("name").unwrap_or(item).text();
                let import = Import {
                    module: from.unwrap_or(name).into(),
                    member: from.map(|_| name.into()),
                };
                files.extend(self.imported(&import).home().cloned());
            }
            !is_import && node.kind() != "expression_statement"
        });
        files.into_iter().unique().collect()
    }

    /// A class and all that it derives from, in the order in which members are looked up.
    pub fn ancestry(&self, class: &Class) -> Vec<Symbol> {
        let Definition { file, name, .. } = &class.definition;
        let kept = self.sources.derived(&file.path, name, || self.find_ancestry(class));
        kept.as_deref().cloned().unwrap_or(vec![Symbol::Unknown])
    }

    fn find_ancestry(&self, class: &Class) -> Vec<Symbol> {
        let around = self.in_file(&class.definition.file);
        let mut ancestry = vec![Symbol::Class(class.clone())];
        for base in Arguments::of(class.definition.syntax()).positional {
            let generic = base.field("value").filter(|_| base.kind() == "subscript");
            match around.symbol(generic.unwrap_or(base)) {
                Symbol::Class(base) => ancestry.extend(self.ancestry(&base)),
                Symbol::External(name) if name == "object" || name == "typing.Generic" => {}
                other => ancestry.push(other),
            }
        }
        // A base that several classes share comes after all of them.
        let identity = |(position, symbol): &(usize, Symbol)| match symbol {
            Symbol::Class(it) => Ok(it.definition.reference()),
            _ => Err(*position),
        };
        let once: Vec<_> = ancestry.into_iter().enumerate().rev().unique_by(identity).collect();
        once.into_iter().rev().map(|(_, symbol)| symbol).collect()
    }

    /// Whether its metaclass decides what `isinstance` says.
    pub fn checks_instances(&self, class: &Class) -> bool {
        let has_the_check = |it: &Symbol| matches!(it, Symbol::Class(it) if it.members.get("__instancecheck__").is_some());
        self.ancestry(class).iter().any(|ancestor| {
            let Symbol::Class(Class { definition, .. }) = ancestor else { return false };
            let metaclass = Arguments::of(definition.syntax()).named("metaclass");
            matches!(metaclass.map(|it| self.in_file(&definition.file).symbol(it)),
                Some(Symbol::Class(it)) if self.ancestry(&it).iter().any(has_the_check))
        })
    }

    fn class_member(&self, class: &Class, name: &str) -> Option<Symbol> {
        let inherited = || {
            self.ancestry(class).iter().find_map(|ancestor| match ancestor {
                Symbol::Class(ancestor) => self.own_member(ancestor, name),
                Symbol::External(base) if base == "abc.ABC" => None,
                _ => Some(Symbol::Unknown),
            })
        };
        self.own_member(class, name).or_else(inherited)
    }

    fn own_member(&self, class: &Class, name: &str) -> Option<Symbol> {
        let binding = class.members.get(name)?;
        let qualified = format!("{}.{name}", class.definition.name);
        Some(self.inside(class).bound(qualified.into(), binding))
    }

    fn module_member(&self, path: &FilePath, name: &str) -> Option<Symbol> {
        let file = SourceFile::open_as(self.sources, path, &Python);
        let module = file.map(|file| self.in_file(&file));
        let member = module.and_then(|it| it.step("member", name, || it.global(name)));
        member.or_else(|| modules::submodule(self.sources, path, name).map(Symbol::Module))
    }

    fn global(&self, name: &str) -> Option<Symbol> {
        if self.globals.assigned_by_functions.iter().any(|it| **it == *name) {
            return Some(Symbol::Unknown);
        }
        if let Some(binding) = self.globals.get(name) {
            return Some(self.bound(name.into(), binding));
        }
        self.globals.star_imports.iter().rev().find_map(|module| {
            let path = modules::find(self.sources, &self.file.path, module)?;
            let file = SourceFile::open_as(self.sources, &path, &Python)?;
            let module = Some(self.in_file(&file)).filter(|it| it.exports(name))?;
            self.step("star", name, || module.global(name))
        })
    }

    /// Whether `from ... import *` takes a name from this module.
    fn exports(&self, name: &str) -> bool {
        let lists_it =
            |text: &str| ['"', '\''].iter().any(|it| text.contains(&format!("{it}{name}{it}")));
        match self.globals.get("__all__") {
            Some(Binding::Value(listed)) => lists_it(listed.of(&self.file.text)),
            Some(_) => lists_it(&self.file.text),
            None => !name.starts_with('_'),
        }
    }

    fn bound(&self, name: Name, binding: &Binding) -> Symbol {
        let define =
            |span: &Span| Definition { file: self.file.clone(), name: name.clone(), span: *span };
        let symbol = match binding {
            Binding::Function(span) => Some(Symbol::Function(define(span))),
            Binding::Class(span, members) => {
                Some(Symbol::Class(Class { definition: define(span), members: members.clone() }))
            }
            Binding::Value(span) => {
                self.step("alias", &name, || Some(self.value_or_alias(define(span))))
            }
            Binding::Import(import) => Some(self.imported(import)),
            Binding::Variable => None,
        };
        symbol.unwrap_or(Symbol::Unknown)
    }

    fn value_or_alias(&self, definition: Definition) -> Symbol {
        let value = definition.syntax();
        let aliased = match value.kind() {
            "call" if self.external(value) == "importlib.import_module" => {
                let name = Arguments::of(value).get(0, "name").and_then(|it| self.text(it));
                name.map(|module| self.imported(&Import { module, member: None }))
            }
            _ => Some(self.symbol(value)),
        };
        match aliased {
            None | Some(Symbol::Value(_) | Symbol::Unknown) => Symbol::Value(definition),
            Some(alias) => alias,
        }
    }

    /// Follows a name of this file, unless that leads in a circle or has taken too long.
    fn step<T>(
        &self,
        way: &'static str,
        name: &str,
        follow: impl FnOnce() -> Option<T>,
    ) -> Option<T> {
        let key = (self.file.path.clone(), way, Name::from(name));
        {
            let mut trail = self.trail.borrow_mut();
            trail.steps = if trail.open.is_empty() { 0 } else { trail.steps + 1 };
            if trail.steps > MAX_STEPS || trail.open.contains(&key) {
                return None;
            }
            trail.open.push(key);
        }
        let found = follow();
        self.trail.borrow_mut().open.pop();
        found
    }

    fn changes(&self) -> Arc<Changes> {
        let changes = self.sources.lasting(&self.file.path, "", || Changes::of(self.file.root()));
        changes.unwrap_or_default()
    }
}

impl Symbol {
    pub fn definition(&self) -> Option<&Definition> {
        match self {
            Self::Value(it) | Self::Function(it) | Self::Class(Class { definition: it, .. }) => {
                Some(it)
            }
            _ => None,
        }
    }

    fn home(&self) -> Option<&FilePath> {
        if let Self::Module(path) = self { Some(path) } else { Some(&self.definition()?.file.path) }
    }
}

impl Definition {
    pub fn syntax(&self) -> Syntax<'_> {
        self.file.root().covering(self.span)
    }

    pub fn short_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or_default()
    }

    pub fn reference(&self) -> Reference {
        Reference { file: self.file.path.clone(), name: self.name.clone() }
    }

    /// The one setter of a property.
    pub fn setter(&self) -> Option<Self> {
        let mark = format!("{}.setter", self.short_name());
        let is_setter = |it: &&Site| {
            *it.name == *self.name
                && matches!(decorators(self.file.root().covering(it.span))[..], [only] if only.text() == mark)
        };
        let site = self.file.functions().iter().filter(is_setter).exactly_one().ok()?;
        Some(Self { span: site.span, ..self.clone() })
    }

    pub fn site(&self) -> Option<Site> {
        let name_span = self.syntax().field("name")?.span();
        Some(Site { name: self.name.to_string(), span: self.span, name_span })
    }
}

/// `a.b.c`, for an expression of that form.
pub fn dotted(expression: Syntax) -> Option<String> {
    let (mut node, mut parts) = (bare(expression), Vec::new());
    while node.kind() == "attribute" {
        parts.push(node.field("attribute")?.text());
        node = node.field("object")?;
    }
    parts.push(matches!(node.kind(), "identifier" | "dotted_name").then(|| node.text())?);
    Some(parts.iter().rev().join("."))
}
