//! What one file declares, changes and exports, gathered in a single pass.

use std::sync::Arc;

use foldhash::HashMap;

use crate::languages::typescript::literals;
use crate::languages::typescript::outline::*;
use crate::languages::{SourceFile, Syntax};
use crate::model::{Name, Span};

/// Methods that leave their receiver as it is.
const READERS: &[&str] = &[
    "at",
    "concat",
    "entries",
    "every",
    "filter",
    "find",
    "findIndex",
    "findLast",
    "forEach",
    "get",
    "has",
    "hasOwnProperty",
    "includes",
    "indexOf",
    "join",
    "keys",
    "lastIndexOf",
    "map",
    "reduce",
    "slice",
    "some",
    "test",
    "values",
];

pub struct Module {
    pub file: Arc<SourceFile>,
    bindings: HashMap<Name, Vec<Binding>>,
    pub exports: Vec<(Name, Export)>,
    /// What `module.exports` is given.
    pub whole: Option<Span>,
    /// The specifiers of `export * from`.
    pub passed_on: Vec<Name>,
    /// It has an `import` or `export` statement.
    pub is_ecmascript: bool,
}

#[derive(Clone)]
pub struct Binding {
    pub name_span: Span,
    pub scope: Span,
    pub kind: Bound,
    /// The function that it belongs to.
    owner: Span,
    pub is_reassigned: bool,
    /// Another function assigns it.
    pub is_shared: bool,
    /// A part of its value is assigned, or a method is called that may do so.
    pub is_changed: bool,
    /// Its value is handed to other code.
    pub escapes: bool,
}

#[derive(Clone, PartialEq)]
pub enum Bound {
    Variable,
    /// Where its function, class or first value is written.
    Value(Span),
    /// An alias or an interface.
    Type(Span),
    Import(Import),
}

/// A module's specifier, and the way from the module to a part of it.
#[derive(Clone, PartialEq)]
pub struct Import {
    pub specifier: Name,
    pub path: Vec<Name>,
}

#[derive(Clone)]
pub enum Export {
    /// A name or an expression.
    Written(Span),
    Import(Import),
    Variable,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Values,
    Types,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Assigned,
    Changed,
    Escapes,
}

impl Module {
    pub fn read(file: Arc<SourceFile>) -> Self {
        let (bindings, exports, passed_on) = Default::default();
        let module = Self {
            file: file.clone(),
            bindings,
            exports,
            whole: None,
            passed_on,
            is_ecmascript: false,
        };
        let top = Span::new(0, file.text.len());
        let mut reader = Reader { module, uses: Vec::new(), blocks: vec![top], owners: vec![top] };
        file.root().walk(|node| {
            if !node.is_leaf()
                || matches!(node.kind(), "identifier" | "shorthand_property_identifier")
            {
                reader.visit(node);
            }
            true
        });
        reader.finish()
    }

    /// The declaration that a name means at a place.
    pub fn binding(&self, name: &str, at: Span, space: Space) -> Option<&Binding> {
        let namesakes = self.bindings.get(name)?;
        namesakes.get(innermost(namesakes, at, space)?)
    }

    pub fn declares(&self, name: &str) -> bool {
        self.bindings.contains_key(name)
    }

    /// The imports that the whole file sees, in their order.
    pub fn imports(&self) -> Vec<(&Name, &Binding, &Import)> {
        let all = self.bindings.iter().flat_map(|(name, all)| all.iter().map(move |it| (name, it)));
        let mut imports: Vec<_> = all
            .filter_map(|(name, binding)| match &binding.kind {
                Bound::Import(import) if binding.scope.range().len() == self.file.text.len() => {
                    Some((name, binding, import))
                }
                _ => None,
            })
            .collect();
        imports.sort_by_key(|(_, binding, _)| binding.name_span);
        imports
    }
}

fn innermost(namesakes: &[Binding], at: Span, space: Space) -> Option<usize> {
    let is_type = |it: &Binding| matches!(it.kind, Bound::Type(_));
    let visible = namesakes.iter().enumerate().filter(|(_, it)| it.scope.contains(at));
    let fitting = visible.filter(|(_, it)| space == Space::Types || !is_type(it));
    fitting.min_by_key(|(_, it)| (it.scope.range().len(), !is_type(it))).map(|(at, _)| at)
}

struct Reader<'a> {
    module: Module,
    /// Each with the function that it is in.
    uses: Vec<(Syntax<'a>, Use, Span)>,
    blocks: Vec<Span>,
    owners: Vec<Span>,
}

impl<'a> Reader<'a> {
    fn visit(&mut self, node: Syntax<'a>) {
        let (span, parent) = (node.span(), node.parent());
        for scopes in [&mut self.blocks, &mut self.owners] {
            while scopes.pop_if(|it| !it.contains(span)).is_some() {}
        }
        let block = self.blocks.last().copied().unwrap_or(span);
        match node.kind() {
            "identifier" | "shorthand_property_identifier"
                if parent.is_some_and(|it| hands_on(it, node)) =>
            {
                self.note(node, Use::Escapes)
            }
            "statement_block" | "switch_body" | "for_statement" => self.blocks.push(span),
            "for_in_statement" => {
                self.blocks.push(span);
                match node.field("kind").map(Syntax::text) {
                    Some("var") => self.declare_all(node.field("left"), self.owner()),
                    Some(_) => self.declare_all(node.field("left"), span),
                    None => self.assign(node.field("left")),
                }
            }
            "catch_clause" => self.declare_all(node.field("parameter"), span),
            "lexical_declaration" => self.variables(node, block),
            "variable_declaration" => self.variables(node, self.owner()),
            "assignment_expression" => {
                self.assign(node.field("left"));
                self.module.read_commonjs_export(node, self.blocks.len() == 1);
            }
            "augmented_assignment_expression" => self.assign(node.field("left")),
            "update_expression" => self.assign(node.field("argument")),
            "unary_expression" if operator(node) == "delete" => self.assign(node.field("argument")),
            "call_expression" => self.call(node),
            "import_statement" => {
                self.module.is_ecmascript = true;
                for (name, import) in super::exports::imported_by(node) {
                    self.declare(name, block, Bound::Import(import));
                }
            }
            "export_statement" if self.blocks.len() == 1 => self.module.read_export(node),
            "type_alias_declaration" | "interface_declaration" => {
                self.declare_own_name(node, block, Bound::Type(span));
            }
            "type_parameters" => {
                let scope = parent.map_or(span, Syntax::span);
                for parameter in node.children() {
                    self.declare_own_name(parameter, scope, Bound::Type(parameter.span()));
                }
            }
            "class" | "function_expression" | "generator_function" => {
                self.declare_own_name(node, span, Bound::Value(span));
            }
            "function_declaration"
            | "generator_function_declaration"
            | "class_declaration"
            | "abstract_class_declaration"
            | "enum_declaration"
            | "internal_module" => {
                self.declare_own_name(node, block, Bound::Value(span));
            }
            _ => {}
        }
        if is_function(node) {
            // Just inside the function, so that its variables hide its own name.
            let inside =
                Span::new(span.start + usize::from(node.field("name").is_some()), span.end);
            self.owners.push(inside);
            self.blocks.push(inside);
            parameters(node).iter().for_each(|it| self.declare_all(Some(it.pattern), inside));
        }
    }

    fn owner(&self) -> Span {
        self.owners.last().copied().unwrap_or_default()
    }

    fn variables(&mut self, declaration: Syntax<'a>, scope: Span) {
        // A `var` in a branch has its value only there.
        let is_sure = declaration.kind() == "lexical_declaration"
            || self.blocks.iter().filter(|it| scope.contains(**it)).count() <= 2;
        for declarator in declaration.children() {
            let (Some(name), value) = (declarator.field("name"), declarator.field("value")) else {
                continue;
            };
            let required = value.and_then(super::exports::required);
            match (name.kind(), required, value) {
                ("identifier", Some(import), _) => self.declare(name, scope, Bound::Import(import)),
                ("identifier", _, Some(value)) if is_sure => {
                    self.declare(name, scope, Bound::Value(value.span()));
                }
                ("object_pattern", Some(import), _) => {
                    for part in name.children() {
                        let local = part.field("value").unwrap_or(part);
                        match key(part.field("key").unwrap_or(part)) {
                            Some(key) if local.kind().contains("identifier") => {
                                self.declare(local, scope, Bound::Import(import.then(key)));
                            }
                            _ => self.declare_all(Some(part), scope),
                        }
                    }
                }
                _ => self.declare_all(Some(name), scope),
            }
        }
    }

    fn declare_own_name(&mut self, node: Syntax<'a>, scope: Span, kind: Bound) {
        node.field("name").into_iter().for_each(|name| self.declare(name, scope, kind.clone()));
    }

    fn declare_all(&mut self, pattern: Option<Syntax<'a>>, scope: Span) {
        for name in pattern.into_iter().flat_map(targets) {
            self.declare(name, scope, Bound::Variable);
        }
    }

    fn declare(&mut self, name: Syntax<'a>, scope: Span, kind: Bound) {
        let (owner, is_type) = (self.owner(), matches!(kind, Bound::Type(_)));
        let namesakes = self.module.bindings.entry(name.text().into()).or_default();
        let mut inside = namesakes.iter_mut().rev().take_while(|it| scope.contains(it.scope));
        match inside.find(|it| it.scope == scope && matches!(it.kind, Bound::Type(_)) == is_type) {
            Some(earlier) => earlier.is_reassigned = true,
            None => namesakes.push(Binding {
                name_span: name.span(),
                scope,
                kind,
                owner,
                is_reassigned: false,
                is_shared: false,
                is_changed: false,
                escapes: false,
            }),
        }
    }

    fn assign(&mut self, pattern: Option<Syntax<'a>>) {
        for target in pattern.into_iter().flat_map(targets) {
            let is_part = target.field("object").is_some();
            self.note(root(target), if is_part { Use::Changed } else { Use::Assigned });
        }
    }

    fn call(&mut self, call: Syntax<'a>) {
        let Some(callee) = call.field("function") else { return };
        let method = callee.field("property").map(Syntax::text);
        if ["Object.assign", "Object.defineProperty"].contains(&callee.text()) {
            arguments(call).first().inspect(|it| self.note(root(**it), Use::Changed));
        } else if method.is_some_and(|it| !READERS.contains(&it)) {
            self.note(root(callee), Use::Changed);
        }
    }

    fn note(&mut self, name: Syntax<'a>, how: Use) {
        if name.kind().contains("identifier") {
            self.uses.push((name, how, self.owner()));
        }
    }

    fn finish(mut self) -> Module {
        for (name, how, user) in self.uses {
            let Some(namesakes) = self.module.bindings.get_mut(name.text()) else { continue };
            let Some(at) = innermost(namesakes, name.span(), Space::Values) else { continue };
            let binding = &mut namesakes[at];
            binding.is_reassigned |= how == Use::Assigned;
            binding.is_shared |= how == Use::Assigned && user != binding.owner;
            binding.is_changed |= how == Use::Changed;
            binding.escapes |= how == Use::Escapes;
        }
        let exported = self.module.exports.iter().filter_map(|(_, export)| match export {
            Export::Written(span) => Some(*span),
            _ => None,
        });
        for span in exported {
            let namesakes = self.module.bindings.get_mut(span.of(&self.module.file.text));
            namesakes.into_iter().flatten().for_each(|it| it.escapes |= it.scope.contains(span));
        }
        self.module
    }
}

/// Whether other code gets hold of a variable's value here.
fn hands_on(parent: Syntax, name: Syntax) -> bool {
    match parent.kind() {
        "member_expression"
        | "subscript_expression"
        | "for_in_statement"
        | "binary_expression"
        | "unary_expression"
        | "spread_element"
        | "type_query"
        | "call_expression" => false,
        "variable_declarator" => parent.span().start != name.span().start,
        _ => true,
    }
}

impl Import {
    pub fn of(specifier: Syntax) -> Option<Self> {
        Some(Self { specifier: literals::text(specifier)?.into(), path: Vec::new() })
    }

    pub fn then(&self, name: Name) -> Self {
        Self { specifier: self.specifier.clone(), path: [&self.path[..], &[name]].concat() }
    }
}
