//! The names under which a test file has, or will have, what its tests need.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::header::{Group, Line};
use super::literals::quoted;
use super::{SearchPath, WIDTH, snake_case, wrapped};
use crate::files::Sources;
use crate::languages::python::errors;
use crate::languages::python::lower::{SETTER, property_field};
use crate::languages::python::names::{Names, Symbol, modules};
use crate::languages::{Syntax, has_word};
use crate::model::{FilePath, Program};

/// Those that a function of the project is likely to be named after.
const BUILT_INS: &str = "abs all any bin bool bytes callable chr compile dict dir divmod enumerate \
    eval filter float format getattr hash hex id input int iter len list map max min next oct \
    open ord pow print range repr reversed round set slice sorted str sum tuple type vars zip";
const KEYWORDS: &str = "False None True and as assert async await break class continue def del \
    elif else except finally for from global if import in is lambda nonlocal not or pass raise \
    return try while with yield";
/// A runner takes an imported function of such a name for its own.
const HOOKS: &[&str] = &["setup", "teardown", "setup_module", "setup_function", "load_tests"];

/// The variables of a written test, which would hide a function of the same name.
const VARIABLES: &[&str] = &["expected", "error", "result", "case", "cases"];

pub struct Imports<'a> {
    sources: &'a Sources<'a>,
    search_path: SearchPath,
    existing: Option<Names<'a>>,
    /// The name that each new import gets, by its module and member.
    added: BTreeMap<(Group, String, Option<String>), String>,
    /// Modules whose names an `import` statement cannot spell.
    loaded: BTreeMap<String, String>,
}

impl<'a> Imports<'a> {
    pub fn new(
        sources: &'a Sources<'a>,
        search_path: SearchPath,
        existing: Option<Names<'a>>,
    ) -> Self {
        Self { sources, search_path, existing, added: BTreeMap::new(), loaded: BTreeMap::new() }
    }

    /// A module from outside the project.
    pub fn module(&mut self, module: &str) -> String {
        let is_it = |symbol: &Symbol| matches!(symbol, Symbol::External(it) if it == module);
        self.reuse(None, is_it).unwrap_or_else(|| self.add(Group::of(module), module, None))
    }

    /// A member of a module from outside the project.
    pub fn member(&mut self, module: &str, member: &str) -> String {
        let full = format!("{module}.{member}");
        let is_it = |symbol: &Symbol| matches!(symbol, Symbol::External(it) if *it == full);
        self.reuse(Some(member), is_it)
            .unwrap_or_else(|| self.add(Group::of(module), module, Some(member)))
    }

    /// Something that a file of the project defines: `price`, `Cart.total`.
    pub fn defined(&mut self, file: &FilePath, name: &str) -> String {
        let name = &mangled(name);
        let (top, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        let is_it = |symbol: &Symbol| {
            symbol.definition().is_some_and(|it| it.file.path == *file && *it.name == *top)
        };
        if let Some(known) = self.reuse(Some(top), is_it).filter(|it| !VARIABLES.contains(&&**it)) {
            return known + rest;
        }
        let module =
            self.spelling(file).unwrap_or_else(|| self.search_path.module(self.sources, file));
        if module.split('.').all(|part| part.is_empty() || is_identifier(part)) {
            return self.add(Group::Project, &module, Some(top)) + rest;
        }
        let variable = self.free_name(&format!("module_{}", snake_case(&module)), "");
        format!("{}.{name}", self.loaded.entry(module).or_insert(variable))
    }

    /// The function behind a setter or a detached method, which takes its receiver as an argument.
    pub fn unbound(&mut self, method: &Program) -> Option<String> {
        let names = Names::of(self.sources, &method.path).filter(|_| method.has_receiver())?;
        let field = property_field(&names, names.file.root().covering(method.span));
        (method.is_detached() || field == Some(SETTER)).then(|| {
            std::iter::once(&*self.defined(&method.path, &method.name)).chain(field).join(".")
        })
    }

    /// The name under which a file of the project is imported, if it can be.
    pub fn module_of(&self, file: &FilePath) -> Option<String> {
        let module =
            self.spelling(file).unwrap_or_else(|| self.search_path.module(self.sources, file));
        module.split('.').all(is_identifier).then_some(module)
    }

    /// The exception that a file means by a name. A helper in another file may have raised it.
    pub fn error(&mut self, file: &FilePath, name: &str) -> Option<String> {
        let source = Names::of(self.sources, file)?;
        let first = name.split('.').next()?;
        let knows = |names: &Names| {
            names.globals.get(first).is_some() || names.lookup(name).definition().is_some()
        };
        let mut files = source
            .imported_files()
            .iter()
            .filter_map(|it| Names::of(self.sources, it))
            .collect::<Vec<_>>()
            .into_iter();
        // An error that came with a star from outside the project is a name of the file itself.
        let text = self.sources.read(file)?;
        let is_starred = text.contains(" import *")
            && text.contains(&format!("raise {name}"))
            && !text.contains(&format!("import {name}"));
        let is_known =
            knows(&source) || errors::is_built_in(name) || files.clone().any(|it| knows(&it));
        if is_starred && !is_known && first == name {
            return Some(self.defined(file, name));
        }
        let names = match knows(&source) || errors::is_built_in(name) {
            true => source,
            false => files.find(knows)?,
        };
        match names.lookup(name) {
            Symbol::Class(class) => {
                Some(self.defined(&class.definition.file.path, &class.definition.name))
            }
            Symbol::External(name) => match name.rsplit_once('.') {
                Some((module, "error" | "Error")) => {
                    Some(format!("{}.{}", self.module(module), &name[module.len() + 1..]))
                }
                Some((module, member)) => Some(self.member(module, member)),
                None => errors::is_built_in(&name).then_some(name),
            },
            _ => None,
        }
    }

    /// Whether a new name would hide one that the file has, or may be using.
    pub fn is_taken(&self, name: &str) -> bool {
        let is_bound = self.existing.as_ref().is_some_and(|it| it.globals.get(name).is_some());
        is_bound || self.added.values().chain(self.loaded.values()).any(|it| it == name)
    }

    /// The statements that the file lacks, in their order.
    pub fn into_lines(mut self) -> Vec<Line> {
        let uses_project =
            !self.loaded.is_empty() || self.added.keys().any(|it| it.0 == Group::Project);
        let path_change = self
            .search_path
            .to_add
            .take()
            .filter(|_| uses_project)
            .map(|way| self.path_change(&way));
        let loads: Vec<_> = self
            .loaded
            .clone()
            .into_iter()
            .map(|(module, name)| {
                let text = format!(
                    "{name} = {}.import_module({})\n",
                    self.module("importlib"),
                    quoted(&module)
                );
                Line { group: Group::Loaded, text }
            })
            .collect();
        let mut statements: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
        for ((group, module, member), name) in &self.added {
            let imported = member.as_ref().unwrap_or(module);
            let item =
                if imported == name { name.clone() } else { format!("{imported} as {name}") };
            statements.entry((*group, member.is_some(), module)).or_default().insert(item);
        }
        let statements = statements.into_iter().map(|((group, is_from, module), items)| {
            let items = items.into_iter().collect_vec();
            let text = match format!("from {module} import {}\n", items.join(", ")) {
                _ if !is_from => format!("import {}\n", items.concat()),
                line if line.len() <= WIDTH => line,
                _ => wrapped(0, &format!("from {module} import ("), &items, ")"),
            };
            Line { group, text }
        });
        statements.chain(path_change).chain(loads).sorted_by_key(|line| line.group).collect()
    }

    fn path_change(&mut self, way: &str) -> Line {
        let (up, down): (Vec<_>, Vec<_>) =
            way.split('/').filter(|it| !it.is_empty()).partition(|it| *it == "..");
        let here = format!(
            "{}(__file__).resolve(){}",
            self.member("pathlib", "Path"),
            ".parent".repeat(up.len() + 1)
        );
        let folder = std::iter::once(here).chain(down.into_iter().map(quoted)).join(" / ");
        Line {
            group: Group::SearchPath,
            text: format!("{}.path.insert(0, str({folder}))\n", self.module("sys")),
        }
    }

    /// The file's own way to a thing: an imported name, or `member` of an imported module.
    fn reuse(&self, member: Option<&str>, is_it: impl Fn(&Symbol) -> bool) -> Option<String> {
        let names = self.existing.as_ref()?;
        let statements = names.file.root().children();
        let bound = statements.iter().flat_map(|statement| match statement.kind() {
            "import_statement" | "import_from_statement" => statement
                .fields("name")
                .into_iter()
                .map(|it| it.field("alias").unwrap_or(it))
                .collect(),
            _ if statement.text().contains("import_module(") => {
                statement.children().into_iter().filter_map(|it| it.field("left")).collect()
            }
            _ => Vec::new(),
        });
        let bound: Vec<&str> = bound.map(Syntax::text).collect();
        let is_module =
            |name: &&&str| matches!(names.lookup(name), Symbol::Module(_) | Symbol::External(_));
        let members = bound
            .iter()
            .filter(is_module)
            .filter_map(|module| Some(format!("{module}.{}", member?)));
        bound.iter().map(|it| it.to_string()).chain(members).find(|name| is_it(&names.lookup(name)))
    }

    /// How the file names a module in `from ... import`.
    fn spelling(&self, file: &FilePath) -> Option<String> {
        let test = &self.existing.as_ref()?.file;
        let mut written =
            test.root().children().into_iter().filter_map(|it| it.field("module_name"));
        let found = written
            .find(|it| modules::find(self.sources, &test.path, it.text()).as_ref() == Some(file));
        found.map(|it| it.text().to_owned())
    }

    fn add(&mut self, group: Group, module: &str, member: Option<&str>) -> String {
        let name = self.free_name(member.unwrap_or(&module.replace('.', "_")), module);
        self.added
            .entry((group, module.to_owned(), member.map(String::from)))
            .or_insert(name)
            .clone()
    }

    fn free_name(&self, wanted: &str, module: &str) -> String {
        let is_free = |name: &String| {
            let may_come_from_a_star = self.existing.as_ref().is_some_and(|it| {
                !it.globals.star_imports.is_empty() && has_word(&it.file.text, name)
            });
            let is_special = BUILT_INS.split(' ').any(|it| it == name)
                || errors::is_built_in(name)
                || HOOKS.contains(&name.as_str())
                || VARIABLES.contains(&name.as_str())
                || name.to_lowercase().starts_with("test");
            !self.is_taken(name) && !may_come_from_a_star && !is_special
        };
        let prefixed =
            format!("{}_{wanted}", snake_case(module.rsplit('.').next().unwrap_or_default()));
        let numbered = (1..).map(|number| format!("imported_{wanted}_{number}"));
        [wanted.to_owned(), prefixed].into_iter().chain(numbered).find(is_free).unwrap_or_default()
    }
}

/// Whether Python puts the name of a class before this one, where the class uses it.
pub fn is_private(name: &str) -> bool {
    name.starts_with("__") && !name.ends_with("__")
}

/// `Cache._Cache__marker` for `Cache.__marker`.
fn mangled(name: &str) -> String {
    let Some((owner, last)) = name.rsplit_once('.').filter(|it| is_private(it.1)) else {
        return name.into();
    };
    let class = owner.rsplit('.').next().unwrap_or(owner).trim_start_matches('_');
    format!("{owner}._{class}{last}")
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_')
        && !KEYWORDS.split(' ').any(|keyword| keyword == name)
}
