//! The names that the body of a module, a class or a function binds.

use std::sync::Arc;

use foldhash::HashMap;

use crate::languages::Syntax;
use crate::languages::python::outline::{bare, first_child, is_splat};
use crate::model::{Name, Span};

#[derive(Default)]
pub struct Bindings {
    by_name: HashMap<Name, Binding>,
    /// In the order of their first binding.
    pub names: Vec<Name>,
    /// The modules after `from ... import *`.
    pub star_imports: Vec<Name>,
    /// Declared `global` or `nonlocal`, and so not bound here.
    pub outer: Vec<Name>,
    /// Of a module: declared `global` somewhere in it.
    pub assigned_by_functions: Vec<Name>,
}

#[derive(Clone)]
pub enum Binding {
    /// Assigned this expression, once and on every path.
    Value(Span),
    Function(Span),
    Class(Span, Arc<Bindings>),
    Import(Import),
    /// Bound in several places, or in a way that is not followed.
    Variable,
}

#[derive(Clone, PartialEq)]
pub struct Import {
    /// With the leading dots of a relative import.
    pub module: Name,
    pub member: Option<Name>,
}

impl Bindings {
    pub fn of_module(module: Syntax) -> Self {
        let keywords = memchr::memmem::find_iter(module.text().as_bytes(), "global");
        let around = keywords.map(|at| module.covering(Span::at(at)));
        let names = around.filter(|it| it.kind() == "global_statement").flat_map(Syntax::children);
        Self {
            assigned_by_functions: names.map(|it| it.text().into()).collect(),
            ..Self::of(module)
        }
    }

    pub fn of(body: Syntax) -> Self {
        let mut bindings = Self::default();
        for statement in body.children().into_iter().flat_map(unguarded) {
            let is_plain = statement.kind() == "expression_statement";
            match first_child(statement).filter(|it| is_plain && it.kind() == "assignment") {
                Some(assignment) if !assignment.text().contains(":=") => {
                    bindings.assignment(assignment);
                }
                _ => statement.walk(|node| bindings.visit(node)),
            }
        }
        for name in &bindings.outer {
            bindings.by_name.remove(name);
        }
        bindings.names.retain(|name| bindings.by_name.contains_key(name));
        bindings
    }

    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.by_name.get(name)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, &Binding)> {
        self.names.iter().filter_map(|name| self.by_name.get_key_value(name))
    }

    pub fn bind(&mut self, name: &str, binding: Binding) {
        match (self.by_name.get_mut(name), binding) {
            (Some(Binding::Import(earlier)), Binding::Import(import)) if *earlier == import => {}
            (Some(earlier), _) => *earlier = Binding::Variable,
            (None, binding) => {
                self.names.push(name.into());
                self.by_name.insert(name.into(), binding);
            }
        }
    }

    fn assignment(&mut self, assignment: Syntax) {
        let (mut targets, mut value) = (Vec::new(), assignment);
        while value.kind() == "assignment" {
            let Some(right) = value.field("right") else { return };
            targets.extend(value.field("left"));
            value = right;
        }
        for target in targets {
            let (parts, values) = (target.children(), bare(value).children());
            let pairs_up = matches!(target.kind(), "pattern_list" | "tuple_pattern")
                && matches!(bare(value).kind(), "expression_list" | "tuple")
                && parts.len() == values.len()
                && !parts.iter().chain(&values).any(|it| is_splat(*it));
            let pairs = if pairs_up { (parts, values) } else { (vec![target], vec![value]) };
            for (target, value) in std::iter::zip(pairs.0, pairs.1) {
                match target.kind() {
                    "identifier" => self.bind(target.text(), Binding::Value(value.span())),
                    _ => self.variables(Some(target)),
                }
            }
        }
    }

    /// Answers whether to look inside.
    fn visit(&mut self, node: Syntax) -> bool {
        match node.kind() {
            "function_definition" | "class_definition" => {
                self.definition(node);
                return false;
            }
            "decorated_definition" => return !adds_to_a_namesake(node),
            "import_statement" | "import_from_statement" => self.imports(node),
            "global_statement" | "nonlocal_statement" => {
                self.outer.extend(node.children().iter().map(|name| name.text().into()));
            }
            "type_alias_statement" => {
                let name = node.field("left").map(bare).filter(|it| it.kind() == "identifier");
                if let (Some(name), Some(value)) = (name, node.field("right")) {
                    self.bind(name.text(), Binding::Value(value.span()));
                }
            }
            "assignment" | "augmented_assignment" | "for_statement" => {
                self.variables(node.field("left"));
            }
            "named_expression" => self.variables(node.field("name")),
            "as_pattern" | "except_clause" => self.variables(node.field("alias")),
            "delete_statement" => self.variables(first_child(node)),
            "case_pattern" => {
                captures(node).iter().for_each(|it| self.bind(it.text(), Binding::Variable));
                return false;
            }
            "call" | "return_statement" | "comparison_operator" | "binary_operator" => {
                return node.text().contains(":=");
            }
            "lambda" => return false,
            _ => {}
        }
        true
    }

    fn definition(&mut self, node: Syntax) {
        let (Some(name), Some(body)) = (node.field("name"), node.field("body")) else { return };
        let binding = match node.kind() {
            "function_definition" => Binding::Function(node.span()),
            _ if node.is_too_deep() => Binding::Variable,
            _ => Binding::Class(node.span(), Arc::new(Self::of(body))),
        };
        self.bind(name.text(), binding);
    }

    fn imports(&mut self, statement: Syntax) {
        let from = statement.field("module_name").map(|module| module_name(module.text()));
        if statement.child("wildcard_import").is_some() {
            self.star_imports.extend(from.clone());
        }
        for item in statement.fields("name") {
            let path = item.field("name").unwrap_or(item).text();
            let alias = item.field("alias").map(Syntax::text);
            // `import a.b` binds `a`.
            let top = path.split('.').next().unwrap_or(path);
            let import = match (&from, alias) {
                (Some(module), _) => Import { module: module.clone(), member: Some(path.into()) },
                (None, Some(_)) => Import { module: module_name(path), member: None },
                (None, None) => Import { module: module_name(top), member: None },
            };
            self.bind(alias.unwrap_or(top), Binding::Import(import));
        }
    }

    fn variables(&mut self, target: Option<Syntax>) {
        for name in target.into_iter().flat_map(target_names) {
            self.bind(name, Binding::Variable);
        }
    }
}

/// Imports from the library, beside which a module has others for an older Python.
fn sure_imports(statement: Syntax) -> Option<Vec<Syntax>> {
    const SURE: &[&str] = &["collections.abc", "functools", "io", "threading", "urllib.parse"];
    let is_sure = |it: &Syntax| it.field("module_name").is_some_and(|it| SURE.contains(&it.text()));
    let is_plain = statement.kind() == "try_statement" && statement.children().len() == 2;
    Some(statement.field("body").filter(|_| is_plain)?.children())
        .filter(|it| it.iter().all(is_sure))
}

/// A statement, or those under `if TYPE_CHECKING:`, where aliases of types are defined.
fn unguarded(statement: Syntax) -> Vec<Syntax> {
    if let Some(imports) = sure_imports(statement) {
        return imports;
    }
    let is_guard =
        statement.field("condition").is_some_and(|it| it.text().ends_with("TYPE_CHECKING"))
            && statement.field("alternative").is_none();
    statement.field("consequence").filter(|_| is_guard).map_or(vec![statement], Syntax::children)
}

/// The names that an assignment to this target binds.
pub fn target_names(target: Syntax<'_>) -> Vec<&str> {
    let mut names = Vec::new();
    target.walk(|node| {
        names.extend((node.kind() == "identifier").then(|| node.text()));
        !matches!(node.kind(), "attribute" | "subscript")
    });
    names
}

/// The names that a pattern of a `case` binds.
pub fn captures(pattern: Syntax) -> Vec<Syntax> {
    let (mut names, mut classes) = (Vec::new(), Vec::new());
    pattern.walk(|node| {
        let parts = node.children();
        match (node.kind(), parts.as_slice()) {
            ("class_pattern", [class, ..]) => classes.push(class.span()),
            ("dotted_name", [name]) if !classes.contains(&node.span()) => names.push(*name),
            ("splat_pattern" | "as_pattern", [.., name]) => names.push(*name),
            _ => {}
        }
        true
    });
    names
}

/// An overload or a setter leaves the name's meaning to another definition.
fn adds_to_a_namesake(decorated: Syntax) -> bool {
    let endings = ["overload", ".setter", ".deleter"];
    let mut decorators = decorated.children().into_iter().filter(|it| it.kind() == "decorator");
    decorators.any(|it| endings.iter().any(|ending| it.text().trim_end().ends_with(ending)))
}

fn module_name(written: &str) -> Name {
    if written == "typing_extensions" { "typing" } else { written }.into()
}
