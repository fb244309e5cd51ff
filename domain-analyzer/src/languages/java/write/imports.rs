//! Names classes and static methods in a test class, and adds the imports that are missing.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::files::Sources;
use crate::languages::Layout;
use crate::languages::java::names::{Class, qualified};
use crate::languages::java::outline::{Import, last_name};
use crate::model::Edit;

const ASSERTIONS: &str = "org.junit.jupiter.api.Assertions";

pub struct Imports<'a> {
    pub sources: &'a Sources<'a>,
    pub package: String,
    existing: Option<Class>,
    /// The names that the existing file uses.
    used: HashSet<String>,
    /// The package of each class that goes by its simple name.
    packages: BTreeMap<String, String>,
    /// Whether it is static, and its path.
    added: BTreeSet<(bool, String)>,
}

impl<'a> Imports<'a> {
    pub fn new(sources: &'a Sources<'a>, tested: &Class, existing: Option<&Class>) -> Self {
        let mut used = HashSet::default();
        if let Some(class) = existing {
            class.unit.file.root().walk(|node| {
                used.extend(
                    matches!(node.kind(), "identifier" | "type_identifier")
                        .then(|| node.text().to_owned()),
                );
                true
            });
        }
        let (package, existing) = (tested.package().to_owned(), existing.cloned());
        let mut imports = Self {
            sources,
            package,
            existing,
            used,
            packages: BTreeMap::new(),
            added: BTreeSet::new(),
        };
        // First, since a class without a package has no other name.
        imports.class(tested);
        imports
    }

    pub fn class(&mut self, class: &Class) -> String {
        self.named(class.package(), &class.name)
    }

    /// Its package ends at the first name with a capital.
    pub fn library(&mut self, name: &str) -> String {
        let mut dots = name.match_indices('.').map(|(at, _)| at);
        match dots.find(|at| name[at + 1..].starts_with(char::is_uppercase)) {
            Some(at) => self.named(&name[..at], &name[at + 1..]),
            None => name.to_owned(),
        }
    }

    pub fn assertion(&mut self, name: &str) -> String {
        let path = format!("{ASSERTIONS}.{name}");
        let statics = || self.imports().filter(|it| it.is_static);
        let has_single = statics().any(|it| it.path == path);
        let wildcards: Vec<&str> =
            statics().filter(|it| it.is_wildcard).map(|it| it.path.as_str()).collect();
        let has_other = statics().any(|it| it.path != path && last_name(&it.path) == name);
        let is_hidden =
            self.existing.iter().any(|it| !it.methods_named(self.sources, name).is_empty());
        let is_imported = has_single || wildcards == [ASSERTIONS];
        if is_hidden || has_other || !is_imported && self.used.contains(name) {
            return format!("{}.{name}", self.library(ASSERTIONS));
        }
        self.added.extend((!is_imported).then_some((true, path)));
        name.to_owned()
    }

    fn named(&mut self, package: &str, dotted: &str) -> String {
        let simple = dotted.split('.').next().unwrap_or_default();
        if !self.packages.contains_key(simple) && self.import(package, simple) {
            self.packages.insert(simple.to_owned(), package.to_owned());
        }
        match self.packages.get(simple) {
            Some(known) if known == package => dotted.to_owned(),
            _ => qualified(package, dotted),
        }
    }

    /// Makes a simple name mean this class, unless it means another already.
    fn import(&mut self, package: &str, simple: &str) -> bool {
        let path = qualified(package, simple);
        if let Some(found) =
            self.existing.as_ref().and_then(|it| it.names(self.sources).class_named(simple))
        {
            return found.qualified_name() == path;
        }
        let has_wildcard = self.imports().any(|it| it.is_wildcard && it.path == package);
        let is_in_scope = has_wildcard || package == self.package || package == "java.lang";
        if !is_in_scope && !self.used.contains(simple) {
            self.added.insert((false, path));
            return true;
        }
        is_in_scope
    }

    fn imports(&self) -> impl Iterator<Item = &Import> {
        self.existing.iter().flat_map(|class| &class.unit.outline.imports)
    }

    fn lines(&self, is_static: bool) -> impl Iterator<Item = (&str, String)> {
        let keyword = if is_static { "import static" } else { "import" };
        let paths = self.added.iter().filter(move |it| it.0 == is_static);
        paths.map(move |(_, path)| (path.as_str(), format!("{keyword} {path};\n")))
    }

    /// For a file without imports: the static ones, then the others, each with an empty line.
    pub fn header(&self) -> String {
        [true, false].map(|it| self.group(it)).concat()
    }

    fn group(&self, is_static: bool) -> String {
        let lines: String = self.lines(is_static).map(|(_, line)| line).collect();
        if lines.is_empty() { lines } else { lines + "\n" }
    }

    /// Each import goes among those of its kind, in order if they are.
    pub fn edits(&self, layout: &Layout) -> Vec<Edit> {
        let Some(unit) = self.existing.as_ref().map(|it| &it.unit) else { return Vec::new() };
        let mut edits = Vec::new();
        for is_static in [true, false] {
            let group: Vec<&Import> =
                self.imports().filter(|it| it.is_static == is_static).collect();
            let Some(last) = group.last() else {
                let (lines, package) =
                    (self.group(is_static), unit.file.root().child("package_declaration"));
                edits.extend((!lines.is_empty()).then(|| match (self.imports().next(), package) {
                    (Some(first), _) => Edit::insert(first.span.start, layout.fit(&lines)),
                    (_, Some(package)) => Edit::insert(
                        package.span().end,
                        layout.fit(&format!("\n\n{}", lines.trim_end())),
                    ),
                    _ => Edit::insert(0, layout.fit(&lines)),
                }));
                continue;
            };
            for (path, line) in self.lines(is_static) {
                edits.push(match group.iter().find(|it| it.path.as_str() > path) {
                    Some(next) => Edit::insert(next.span.start, layout.fit(&line)),
                    None => Edit::insert(
                        statement_end(&unit.file.text, last.span.end),
                        layout.fit(&format!("\n{}", line.trim_end())),
                    ),
                });
            }
        }
        edits
    }
}

/// Past a comment that ends the line.
fn statement_end(text: &str, end: usize) -> usize {
    let rest = text[end..].split(['\r', '\n']).next().unwrap_or_default();
    if rest.trim_start().starts_with("//") { end + rest.len() } else { end }
}
