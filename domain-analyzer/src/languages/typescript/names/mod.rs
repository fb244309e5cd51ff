//! What a name stands for, through scopes, imports and exports.

mod access;
mod exports;
mod module;
mod specifiers;

use std::sync::Arc;

pub use module::{Binding, Bound, Import, Module, Space};
pub use specifiers::imported_file;

use super::lower;
use super::outline::*;
use crate::files::Sources;
use crate::languages::{SourceFile, Syntax};
use crate::model::{FilePath, Name, Reference, Span, Value};
use module::Export;

/// Aliases and modules that are followed for one name.
const MAX_HOPS: usize = 400;

#[derive(Clone)]
pub struct Names<'a> {
    pub sources: &'a Sources<'a>,
    pub module: Arc<Module>,
}

#[derive(Clone)]
pub enum Symbol {
    Unknown,
    /// Declared nowhere in the file: `Math.max`.
    Global(String),
    /// From a package: `vitest.test`.
    Package(String),
    Module(Arc<Module>),
    Defined(Definition),
}

/// A function, a class, a type or the value of a constant.
#[derive(Clone)]
pub struct Definition {
    pub module: Arc<Module>,
    pub span: Span,
    /// No code changes the parts of its value.
    pub is_fixed: bool,
}

impl Definition {
    pub fn syntax(&self) -> Syntax<'_> {
        unfrozen(self.module.file.root().covering(self.span))
    }

    pub fn is(&self, other: &Self) -> bool {
        self.module.file.path == other.module.file.path
            && self.syntax().span() == other.syntax().span()
    }

    /// A function goes by its number, since many in one file may share a name.
    pub fn reference(&self) -> Reference {
        let number = self.module.file.function_at(self.syntax().span().start);
        let name = number.map(|it| it.to_string()).unwrap_or_default().into();
        Reference { file: self.module.file.path.clone(), name }
    }
}

impl<'a> Names<'a> {
    pub fn of(sources: &'a Sources<'a>, path: &FilePath) -> Option<Self> {
        let read = || {
            let file = SourceFile::open_as(sources, path, &super::TypeScript)?;
            Some(Arc::new(Module::read(file)))
        };
        Some(Self { sources, module: Option::clone(&*sources.memo(path, "module", read)?)? })
    }

    pub fn file(&self) -> &Arc<SourceFile> {
        &self.module.file
    }

    /// The names of the file that holds a definition.
    pub fn around(&self, definition: &Definition) -> Self {
        Self { sources: self.sources, module: definition.module.clone() }
    }

    pub fn define(&self, node: Syntax) -> Definition {
        Definition { module: self.module.clone(), span: node.span(), is_fixed: true }
    }

    pub fn binding(&self, name: Syntax) -> Option<&Binding> {
        self.module.binding(name.text(), name.span(), Space::Values)
    }

    /// What a name, or a name with members after it, stands for.
    pub fn symbol(&self, expression: Syntax) -> Symbol {
        self.search(Space::Values).expression(&self.module, expression)
    }

    pub fn type_symbol(&self, name: Syntax) -> Symbol {
        self.search(Space::Types).expression(&self.module, name)
    }

    /// What `a.b` stands for at a place.
    pub fn lookup(&self, dotted: &str, at: Span) -> Symbol {
        let (mut search, mut parts) = (self.search(Space::Values), dotted.split('.'));
        let first = search.name(&self.module, parts.next().unwrap_or_default(), at);
        parts.fold(first, |owner, name| search.member(owner, name))
    }

    /// The definition that a name has at the top level of the module.
    pub fn top_level(&self, name: &str) -> Option<Definition> {
        self.lookup(name, Span::at(0)).definition(self)
    }

    pub fn imported(&self, import: &Import) -> Symbol {
        self.search(Space::Values).import(&self.module, import)
    }

    /// The value of a constant, with `Unknown` for the parts that are not constant.
    pub fn constant(&self, definition: &Definition) -> Option<Value> {
        let evaluate = || lower::constant(&self.around(definition), definition.syntax());
        let key = definition.span.start.to_string();
        let value = self.sources.derived(&definition.module.file.path, &key, evaluate)?;
        let is_constant = match &*value {
            Value::Unknown => false,
            // An empty one is there to be filled.
            Value::List(_, parts) | Value::Record(_, parts) => {
                definition.is_fixed && !parts.is_empty()
            }
            _ => true,
        };
        is_constant.then(|| Value::clone(&value))
    }

    fn search(&self, space: Space) -> Search<'a> {
        Search { sources: self.sources, space, hops_left: MAX_HOPS }
    }
}

struct Search<'a> {
    sources: &'a Sources<'a>,
    space: Space,
    hops_left: usize,
}

impl Search<'_> {
    fn hop(&mut self) -> bool {
        self.hops_left = self.hops_left.saturating_sub(1);
        self.hops_left > 0
    }

    fn expression(&mut self, module: &Arc<Module>, node: Syntax) -> Symbol {
        let node = unwrapped(node);
        let owner = node.field("object").or(node.field("module"));
        match (owner, node.field("property").or(node.field("name"))) {
            _ if !self.hop() => Symbol::Unknown,
            (Some(owner), Some(name)) => {
                let owner = self.expression(module, owner);
                self.member(owner, name.text())
            }
            _ if node.kind().ends_with("identifier") => self.name(module, node.text(), node.span()),
            _ => exports::required(node).map_or(Symbol::Unknown, |it| self.import(module, &it)),
        }
    }

    fn name(&mut self, module: &Arc<Module>, name: &str, at: Span) -> Symbol {
        let Some(binding) = module.binding(name, at, self.space) else {
            return Symbol::Global(name.into());
        };
        match &binding.kind {
            _ if binding.is_reassigned => Symbol::Unknown,
            Bound::Variable => Symbol::Unknown,
            Bound::Import(import) => self.import(module, import),
            Bound::Value(span) | Bound::Type(span) => {
                // Settings that are handed on are there to be changed, and tables are not.
                let written = span.of(&module.file.text);
                let is_table = name.starts_with(char::is_uppercase)
                    || written.starts_with(['[', 'O'])
                    || written.ends_with("const");
                self.written(module, *span, !binding.is_changed && (is_table || !binding.escapes))
            }
        }
    }

    /// What is written at a span, or what that is another name for.
    fn written(&mut self, module: &Arc<Module>, span: Span, is_fixed: bool) -> Symbol {
        let node = module.file.root().covering(span);
        match self.expression(module, node) {
            Symbol::Defined(it) => {
                Symbol::Defined(Definition { is_fixed: it.is_fixed && is_fixed, ..it })
            }
            Symbol::Unknown if node.kind().ends_with("identifier") => Symbol::Unknown,
            Symbol::Unknown => {
                Symbol::Defined(Definition { module: module.clone(), span, is_fixed })
            }
            other => other,
        }
    }

    fn import(&mut self, importer: &Module, import: &Import) -> Symbol {
        let file = imported_file(self.sources, &importer.file.path, &import.specifier);
        let module = match file.and_then(|it| Names::of(self.sources, &it)) {
            _ if !self.hop() => Symbol::Unknown,
            Some(names) => Symbol::Module(names.module),
            None => Symbol::Package(import.specifier.to_string()),
        };
        import.path.iter().fold(module, |owner, name| self.member(owner, name))
    }

    fn member(&mut self, owner: Symbol, name: &str) -> Symbol {
        match owner {
            Symbol::Unknown => Symbol::Unknown,
            Symbol::Global(owner) => Symbol::Global(format!("{owner}.{name}")),
            Symbol::Package(owner) => Symbol::Package(format!("{owner}.{name}")),
            Symbol::Module(module) => self.export(&module, name),
            Symbol::Defined(owner) => {
                let members = members(owner.syntax());
                let Some(member) = members.iter().rfind(|it| *it.name == *name) else {
                    return Symbol::Unknown;
                };
                let is_code = is_function(unwrapped(member.value));
                match member.is_static && (is_code || member.is_constant) {
                    true if is_code || owner.is_fixed || is_class(owner.syntax()) => {
                        let is_fixed = owner.is_fixed || name.starts_with(char::is_uppercase);
                        self.written(&owner.module, member.value.span(), is_fixed)
                    }
                    _ => Symbol::Unknown,
                }
            }
        }
    }

    fn export(&mut self, module: &Arc<Module>, name: &str) -> Symbol {
        match module.export(name) {
            Some(Export::Written(span)) => {
                let is_settings = span.of(&module.file.text).starts_with('{');
                self.written(module, *span, !is_settings || name.starts_with(char::is_uppercase))
            }
            Some(Export::Import(import)) => self.import(module, import),
            Some(Export::Variable) => Symbol::Unknown,
            None if name == "default" => Symbol::Module(module.clone()),
            None if module.whole.is_some() => {
                let whole = self.whole(module);
                self.member(whole, name)
            }
            None => {
                let mut candidates = module.passed_on.iter().map(|specifier| {
                    self.import(
                        module,
                        &Import { specifier: specifier.clone(), path: vec![name.into()] },
                    )
                });
                candidates.find(|it| matches!(it, Symbol::Defined(_))).unwrap_or(Symbol::Unknown)
            }
        }
    }

    fn whole(&mut self, module: &Arc<Module>) -> Symbol {
        module.whole.map_or(Symbol::Unknown, |span| self.written(module, span, true))
    }
}

impl Symbol {
    /// The definition, which for a CommonJS module is what `module.exports` is given.
    pub fn definition(self, names: &Names) -> Option<Definition> {
        match self {
            Self::Defined(definition) => Some(definition),
            Self::Module(module) => match names.search(Space::Values).whole(&module) {
                Self::Defined(definition) => Some(definition),
                _ => None,
            },
            _ => None,
        }
    }
}

/// A named part of a class, an object literal or a namespace.
pub struct Member<'a> {
    pub name: Name,
    pub whole: Syntax<'a>,
    /// The member itself, for a method and for a field without a value.
    pub value: Syntax<'a>,
    /// It is a part of the definition itself, and not of its instances.
    pub is_static: bool,
    is_constant: bool,
}

impl Member<'_> {
    pub fn is_public(&self) -> bool {
        let modifier = self.whole.child("accessibility_modifier");
        !self.name.starts_with('#') && modifier.is_none_or(|it| it.text() == "public")
    }
}

/// The members of a class that have a name, found without reading the others.
pub fn members_named<'a>(class: Syntax<'a>, name: &str) -> Vec<Member<'a>> {
    let parts = class.field("body").map(Syntax::children).unwrap_or_default().into_iter();
    let is_likely = |it: &Syntax| {
        it.text().starts_with('@') || it.text().lines().next().is_some_and(|it| it.contains(name))
    };
    let likely = parts.filter(|it| is_likely(it) && !it.kind().ends_with("signature"));
    likely.filter_map(|it| member(class, it)).filter(|it| *it.name == *name).collect()
}

pub fn members<'a>(owner: Syntax<'a>) -> Vec<Member<'a>> {
    let mut parts = owner.field("body").unwrap_or(owner).children();
    match owner.kind() {
        // What is spread may replace the members before it.
        "object" => {
            let spread = parts.iter().rposition(|it| it.kind() == "spread_element");
            parts.drain(..spread.map_or(0, |at| at + 1));
        }
        "internal_module" => {
            let exported = parts.iter().filter_map(|it| it.field("declaration"));
            let constants =
                |it: Syntax<'a>| if it.child("const").is_some() { it.children() } else { vec![it] };
            parts = exported.flat_map(constants).collect();
        }
        _ if is_class(owner) => parts.retain(|it| !it.kind().ends_with("signature")),
        _ => return Vec::new(),
    }
    parts.into_iter().filter_map(|it| member(owner, it)).collect()
}

fn member<'a>(owner: Syntax<'a>, whole: Syntax<'a>) -> Option<Member<'a>> {
    let is_shorthand = whole.kind() == "shorthand_property_identifier";
    let name = key(given_name(whole).or(whole.field("name")).or(is_shorthand.then_some(whole))?)?;
    let value = whole.field("value");
    let is_constant = !is_class(owner)
        || value.is_some()
            && (whole.child("readonly").is_some() || !name.contains(char::is_lowercase));
    let is_static = !is_class(owner) || whole.child("static").is_some();
    Some(Member { name, whole, value: value.unwrap_or(whole), is_static, is_constant })
}
