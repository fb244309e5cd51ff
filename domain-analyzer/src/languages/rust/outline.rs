//! The items of a file, and the scopes that hold them.

use foldhash::HashMap;

use super::modules::has_test_name;
use crate::languages::{Site, SourceFile, Syntax};
use crate::model::{Name, Span};

#[derive(Default)]
pub struct Outline {
    pub entries: Vec<Entry>,
    /// In the order in which they start. The first is the file.
    pub scopes: Vec<Scope>,
    /// The definitions of the file's macros.
    pub macros: HashMap<Name, Vec<Span>>,
    /// The calls of macros that stand where an item does, outside tests.
    pub invocations: Vec<Span>,
    /// Where what such a call declares is written, with the scope of the call.
    pub expansions: Vec<(Span, usize)>,
}

#[derive(Default)]
pub struct Scope {
    pub span: Span,
    pub parent: Option<usize>,
    /// The item that it is the inside of. A block has none.
    pub owner: Option<usize>,
    /// Glob imports are under `*`, and `impl` blocks under `impl` and the name of their type.
    pub names: HashMap<Name, Vec<usize>>,
}

#[derive(Clone)]
pub struct Entry {
    pub kind: Kind,
    pub name: Name,
    pub span: Span,
    pub name_span: Span,
    pub scope: usize,
    pub inside: Option<usize>,
    /// What stands between `#[` and `]`.
    pub attributes: Vec<Name>,
    /// `pub`, `pub(crate)` or nothing.
    pub visibility: Name,
    pub is_test: bool,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    Function,
    Constant,
    Struct,
    Enum,
    Alias,
    Trait,
    Module,
    Impl,
    Import(Vec<Name>),
    /// A generic parameter, a union, a function without a body.
    Other,
}

impl Outline {
    pub fn of(file: &SourceFile) -> Self {
        Self::with_expansions(file, Vec::new())
    }

    pub fn with_expansions(file: &SourceFile, expansions: Vec<(Span, usize)>) -> Self {
        let mut outline = Self { expansions, ..Self::default() };
        let whole = Span::new(0, file.text.len());
        outline.scopes.push(Scope { span: whole, ..Scope::default() });
        let is_test_file = file.text.contains("\n#![cfg(test)]")
            || (has_test_name(&file.path)
                && !file.text.contains("#[cfg(test)]")
                && ["#[test]", "::test]", "#[rstest]"].iter().any(|it| file.text.contains(it)));
        let mut attributes = Vec::new();
        file.root().walk(|node| match node.kind() {
            "attribute_item" => {
                attributes.extend(node.child("attribute").map(|it| Name::from(it.text())));
                false
            }
            "line_comment" | "block_comment" => false,
            _ => outline.note(node, std::mem::take(&mut attributes), is_test_file),
        });
        outline
    }

    /// Whether there may be more items inside the node.
    fn note(&mut self, node: Syntax, attributes: Vec<Name>, is_test_file: bool) -> bool {
        let kind = match node.kind() {
            "function_item" => Kind::Function,
            "const_item" | "static_item" => Kind::Constant,
            "struct_item" => Kind::Struct,
            "enum_item" => Kind::Enum,
            "type_item" => Kind::Alias,
            "trait_item" => Kind::Trait,
            "mod_item" => Kind::Module,
            "impl_item" => Kind::Impl,
            "use_declaration" | "union_item" | "function_signature_item" => Kind::Other,
            "type_parameter" | "const_parameter" => Kind::Other,
            "block" => {
                let words =
                    ["const ", "static ", "fn ", "use ", "struct ", "enum ", "type ", "macro_"];
                let holds_items = words.iter().any(|word| node.text().contains(word));
                holds_items.then(|| self.open(node.span(), None));
                return holds_items;
            }
            "macro_definition" => {
                if let Some(name) = node.field("name") {
                    self.macros.entry(name.text().into()).or_default().push(node.span());
                }
                return false;
            }
            "macro_invocation" => {
                let holder = node.outward().skip(1).find(|it| it.kind() != "expression_statement");
                let is_item = holder
                    .is_some_and(|it| matches!(it.kind(), "source_file" | "declaration_list"));
                if is_item
                    && !is_test_file
                    && !self.owners(self.scope_at(node.span())).any(|it| it.is_test)
                {
                    self.invocations.push(node.span());
                }
                return false;
            }
            other => return !matches!(other, "token_tree" | "parameters"),
        };
        let scope = self.scope_at(node.span());
        let named = node.field("name").or_else(|| node.field("type")).unwrap_or(node);
        let name = match kind {
            Kind::Impl => format!("impl {}", last_name(named)).into(),
            _ => named.text().into(),
        };
        let is_test = is_test_file
            || self.owners(scope).any(|it| it.is_test)
            || attributes.iter().any(|it| marks_test(it));
        let visibility = node.child("visibility_modifier").map_or("", Syntax::text).into();
        let (span, name_span, inside) = (node.span(), named.span(), None);
        let mut entry =
            Entry { kind, name, span, name_span, scope, inside, attributes, visibility, is_test };
        if let Some(tree) = node.field("argument") {
            if !tree.is_too_deep() {
                self.imports(tree, &[], &entry);
            }
            return false;
        }
        let has_inside = !matches!(entry.kind, Kind::Other | Kind::Constant);
        entry.inside = has_inside.then(|| self.open(span, Some(self.entries.len())));
        self.add(entry);
        has_inside
    }

    fn open(&mut self, span: Span, owner: Option<usize>) -> usize {
        let parent = Some(self.scope_at(span));
        self.scopes.push(Scope { span, parent, owner, ..Scope::default() });
        self.scopes.len() - 1
    }

    fn add(&mut self, entry: Entry) {
        let namesakes = self.scopes[entry.scope].names.entry(entry.name.clone()).or_default();
        namesakes.push(self.entries.len());
        self.entries.push(entry);
    }

    fn imports(&mut self, tree: Syntax, prefix: &[Name], declaration: &Entry) {
        let with = |path: Option<Syntax>| {
            let rest = path.filter(|it| it.text() != "self" || prefix.is_empty()).map(segments);
            [prefix, &rest.unwrap_or_default()].concat()
        };
        let (path, name) = match tree.kind() {
            "use_list" | "scoped_use_list" => {
                let prefix = with(tree.field("path"));
                let items = tree.field("list").unwrap_or(tree).children();
                return items.into_iter().for_each(|it| self.imports(it, &prefix, declaration));
            }
            "use_wildcard" => (with(tree.children().pop()), Some("*")),
            "use_as_clause" => (with(tree.field("path")), tree.field("alias").map(Syntax::text)),
            _ => (with(Some(tree)), None),
        };
        let name = name.map(Name::from).or_else(|| path.last().cloned()).unwrap_or_default();
        self.add(Entry { kind: Kind::Import(path), name, ..declaration.clone() });
    }

    /// The innermost scope that holds a span.
    pub fn scope_at(&self, span: Span) -> usize {
        let last = self.scopes.partition_point(|it| it.span.start <= span.start).saturating_sub(1);
        let found = self.around(last).find(|it| *it > 0 && self.scopes[*it].span.contains(span));
        let expansion = || self.expansions.iter().find(|it| it.0.contains(span)).map(|it| it.1);
        found.or_else(expansion).unwrap_or(0)
    }

    /// A scope and those that hold it.
    pub fn around(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |it| self.scopes[*it].parent)
    }

    /// The items that hold a scope, innermost first.
    pub fn owners(&self, scope: usize) -> impl Iterator<Item = &Entry> {
        self.around(scope).filter_map(|it| self.entries.get(self.scopes[it].owner?))
    }

    pub fn is_module(&self, scope: usize) -> bool {
        scope == 0
            || self.scopes[scope].owner.is_some_and(|it| self.entries[it].kind == Kind::Module)
    }

    pub fn functions(&self) -> impl Iterator<Item = (usize, &Entry)> {
        self.entries.iter().enumerate().filter(|(_, it)| it.kind == Kind::Function)
    }

    pub fn site(&self, at: usize) -> Site {
        let entry = &self.entries[at];
        let name = match self.owners(entry.scope).next().filter(|it| it.kind != Kind::Module) {
            Some(owner) => format!("{}.{}", owner.name.trim_start_matches("impl "), entry.name),
            None => entry.name.to_string(),
        };
        Site { name, span: entry.span, name_span: entry.name_span }
    }
}

impl Entry {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().map(|it| &**it).find(|it| attribute_name(it) == name)
    }

    /// The text of `#[name = "text"]`.
    pub fn stated(&self, name: &str) -> Option<String> {
        Some(self.attribute(name)?.split_once('"')?.1.strip_suffix('"')?.replace("\\\"", "\""))
    }
}

/// `cfg` of `cfg(unix)`.
pub fn attribute_name(attribute: &str) -> &str {
    attribute.split(['(', '=']).next().unwrap_or_default().trim()
}

fn marks_test(attribute: &str) -> bool {
    let compact: String = attribute.split_whitespace().collect();
    let name = attribute_name(attribute).rsplit("::").next().unwrap_or_default();
    compact == "cfg(test)"
        || compact.starts_with("cfg(all(test,")
        || matches!(name, "test" | "rstest" | "test_case" | "bench")
}

/// The names of a path, without generic arguments. `<T as Trait>::f` is `T::f`.
pub fn segments(path: Syntax) -> Vec<Name> {
    let (mut names, mut next) = (Vec::new(), Some(path));
    while let Some(node) = next {
        next = match node.kind() {
            "scoped_identifier" | "scoped_type_identifier" => {
                names.extend(node.field("name").map(|it| Name::from(it.text())));
                node.field("path")
            }
            "generic_type" | "generic_type_with_turbofish" | "qualified_type" => node.field("type"),
            "generic_function" => node.field("function"),
            "bracketed_type" => node.children().pop(),
            _ => {
                names.push(node.text().into());
                None
            }
        };
    }
    names.reverse();
    names
}

pub fn last_name(path: Syntax) -> Name {
    segments(path).pop().unwrap_or_default()
}

/// The children of a list without its attributes, each with whether it is under a `#[cfg]`.
pub fn gated_children(list: Syntax) -> Vec<(Syntax, bool)> {
    let mut is_gated = false;
    let pair = |child| {
        if Syntax::kind(child) == "attribute_item" {
            is_gated |= is_gate(child);
            return None;
        }
        Some((child, std::mem::take(&mut is_gated)))
    };
    list.children().into_iter().filter_map(pair).collect()
}

pub fn is_gate(node: Syntax) -> bool {
    node.kind() == "attribute_item"
        && node.child("attribute").is_some_and(|it| attribute_name(it.text()) == "cfg")
}

/// The `cfg(...)` of each attribute in front of a node.
pub fn gates(node: Syntax<'_>) -> Vec<&str> {
    let siblings = node.parent().map(Syntax::children).unwrap_or_default().into_iter().rev();
    let before = siblings.skip_while(|it| it.span() != node.span()).skip(1);
    let attributes =
        before.take_while(|it| it.kind() == "attribute_item").filter(|it| is_gate(*it));
    attributes.filter_map(|it| Some(it.child("attribute")?.text())).collect()
}
