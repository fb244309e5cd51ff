//! The names by which a test file knows things, and the imports that it lacks for them.

use std::path::Path;

use itertools::Itertools;

use super::values::{Style, is_identifier};
use super::{Project, Runner};
use crate::files::relative;
use crate::languages::typescript::names::{Definition, Import, Names, Symbol};
use crate::languages::typescript::outline::ancestors;
use crate::languages::typescript::{extension, is_typed};
use crate::model::{FilePath, Name, Span};

/// Names that the written tests use for something else.
const RESERVED: &str = "describe test it expect assert expected actual fields error name _name default \
    exports module require";

pub struct Imports<'a> {
    pub project: &'a Project<'a>,
    path: &'a FilePath,
    existing: Option<&'a Names<'a>>,
    pub runner: Runner,
    pub style: Style,
    pub is_typed: bool,
    uses_require: bool,
    added: Vec<Added>,
}

struct Added {
    specifier: String,
    /// `None` for the module as a whole.
    export: Option<Name>,
    local: String,
}

impl<'a> Imports<'a> {
    pub fn new(
        project: &'a Project,
        path: &'a FilePath,
        existing: Option<&'a Names>,
        runner: Runner,
    ) -> Self {
        let model =
            existing.filter(|it| !it.module.imports().is_empty()).unwrap_or(&project.source);
        let is_commonjs = match extension(path).as_str() {
            "cjs" => true,
            "js" | "jsx" => !model.module.is_ecmascript && !project.is_of_modules(),
            _ => false,
        };
        let uses_require = is_commonjs && (runner != Runner::Vitest || existing.is_some());
        let style = Style::of(&existing.unwrap_or(model).file().text);
        Self {
            project,
            path,
            existing,
            runner,
            style,
            is_typed: is_typed(path),
            uses_require,
            added: Vec::new(),
        }
    }

    pub fn is_taken(&self, name: &str) -> bool {
        RESERVED.split(' ').any(|it| it == name) || self.is_declared(name)
    }

    fn is_declared(&self, name: &str) -> bool {
        self.added.iter().any(|it| it.local == name)
            || self
                .existing
                .is_some_and(|it| !matches!(it.lookup(name, Span::at(0)), Symbol::Global(_)))
    }

    /// `describe`, `test` or `expect`, or a synonym that the file uses.
    pub fn of_runner(&mut self, name: &str) -> String {
        let package = self.runner.package();
        let synonyms = if name == "test" { &["test", "it"][..] } else { &[name] };
        let is_it = |import: &Import| match &import.path[..] {
            [export] if **export != *"default" => synonyms.contains(&&**export),
            _ => name == "test" && self.runner == Runner::Node,
        };
        if let Some(local) = self.find(|import| *import.specifier == *package && is_it(import)) {
            return local;
        }
        let is_global = |name: &&str| {
            self.existing
                .is_some_and(|it| !it.module.declares(name) && calls(&it.file().text, name))
        };
        let has_globals = self.runner == Runner::Jest
            && (!self.is_typed || self.project.uses("@types/jest"))
            || ["test", "it"].iter().any(is_global);
        match synonyms.iter().copied().find(is_global) {
            Some(global) => global.into(),
            None if has_globals && !self.is_declared(name) => name.into(),
            None => self.add(package.into(), Some(name.into()), name),
        }
    }

    pub fn assert(&mut self) -> String {
        let is_it = |import: &Import| {
            import.specifier.trim_start_matches("node:").trim_end_matches("/strict") == "assert"
                && import.path.iter().all(|it| ["default", "strict"].contains(&&**it))
        };
        self.find(is_it).unwrap_or_else(|| self.add("node:assert/strict".into(), None, "assert"))
    }

    /// An expression for something that is exported.
    pub fn defined(&mut self, definition: &Definition, name: &str) -> Option<String> {
        let (names, module) = (&self.project.source, &definition.module);
        let access = names.access(definition)?;
        let is_it = |symbol: Symbol| symbol.definition(names).is_some_and(|it| it.is(definition));
        // An import may lead to the definition itself, or to anything on the way there.
        for from in (0..=access.len()).rev() {
            let rest = access[from..].iter().map(|it| format!(".{it}")).join("");
            let leads_there = |import: &Import| {
                let whole =
                    access[from..].iter().fold(import.clone(), |it, name| it.then(name.clone()));
                self.existing.is_some_and(|it| is_it(it.imported(&whole)))
            };
            if let Some(local) =
                self.find(leads_there).filter(|_| access.iter().all(|it| is_identifier(it)))
            {
                return Some(local + &rest);
            }
        }
        // Node cannot always tell an ES module the names that a CommonJS one exports.
        let is_named = module.is_ecmascript && module.whole.is_none()
            || self.uses_require
                && module.whole.is_none_or(|it| it.of(&module.file.text).starts_with('{'));
        let (export, rest) = match access.split_first() {
            Some((first, rest)) if is_named => (Some(first.clone()), rest),
            _ => (None, &access[..]),
        };
        let stem = module.file.path.file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.replace(|it: char| !it.is_alphanumeric(), "_");
        let own = Some(name).filter(|it| rest.is_empty() && *it != "exports");
        let wanted = [export.as_deref(), own, Some(&stem)]
            .into_iter()
            .flatten()
            .find(|it| is_identifier(it));
        let wanted = wanted.unwrap_or("subject");
        let wanted = if RESERVED.split(' ').any(|it| it == wanted) {
            format!("{wanted}_")
        } else {
            wanted.into()
        };
        let local = self.add(self.specifier(&module.file.path), export, &wanted);
        Some(rest.iter().fold(local, |owner, name| self.style.member(&owner, name)))
    }

    /// The name of an import that the file has, unless that is only of a type.
    fn find(&self, is_wanted: impl Fn(&Import) -> bool) -> Option<String> {
        let existing = self.existing?;
        let is_of_type = |span| {
            let name = existing.file().root().covering(span);
            ancestors(name).any(|it| it.child("type").is_some())
        };
        let mut imports = existing.module.imports().into_iter();
        let (name, ..) = imports
            .find(|(_, binding, import)| is_wanted(import) && !is_of_type(binding.name_span))?;
        Some(name.to_string())
    }

    fn add(&mut self, specifier: String, export: Option<Name>, wanted: &str) -> String {
        if let Some(added) =
            self.added.iter().find(|it| it.specifier == specifier && it.export == export)
        {
            return added.local.clone();
        }
        let mut candidates =
            std::iter::once(wanted.to_owned()).chain((2..).map(|it| format!("{wanted}{it}")));
        let local = candidates.find(|it| !self.is_declared(it)).unwrap_or_default();
        self.added.push(Added { specifier, export, local: local.clone() });
        local
    }

    pub fn specifier(&self, file: &Path) -> String {
        let own = extension(file);
        let ending = match own.as_str() {
            "ts" | "tsx" => match self.habit() {
                "ts" => format!(".{own}"),
                "js" => ".js".into(),
                _ => String::new(),
            },
            "mts" | "cts" if self.habit() != "ts" => format!(".{}", own.replace('t', "j")),
            "js" if self.uses_require => String::new(),
            _ => format!(".{own}"),
        };
        let way = relative(self.path.parent().unwrap_or(self.path), &file.with_extension(""));
        format!("{}{way}{ending}", if way.starts_with("../") { "" } else { "./" })
    }

    /// How the project's imports of TypeScript files end.
    fn habit(&self) -> &'static str {
        let (source, sources) = (&self.project.source, self.project.source.sources);
        let other =
            self.project.tests.iter().find(|it| is_typed(it)).and_then(|it| Names::of(sources, it));
        let models = self.existing.into_iter().chain([source]).chain(&other);
        let mut specifiers =
            models.flat_map(|it| it.module.imports()).map(|(.., import)| &import.specifier);
        let example = specifiers.find(|it| {
            it.starts_with('.') && ["", "js", "ts", "tsx"].contains(&&*extension(Path::new(&***it)))
        });
        let settings = sources.nearest(self.path, "tsconfig.json").and_then(|it| sources.read(&it));
        let says = |word| settings.as_ref().is_some_and(|it| it.to_lowercase().contains(word));
        match example {
            Some(it) if it.ends_with(".js") => "js",
            Some(it) if it.ends_with(".ts") || it.ends_with(".tsx") => "ts",
            None if says("\"nodenext\"") || says("\"node16\"") || self.project.is_of_modules() => {
                "js"
            }
            _ => "",
        }
    }

    /// For code inside a test that loads all it needs by itself.
    pub fn anew(&self) -> Self {
        let fresh = Self::new(self.project, self.path, None, self.runner);
        Self { style: self.style.clone(), uses_require: self.uses_require, ..fresh }
    }

    /// An expression that loads a module.
    pub fn loading(&self, quoted: &str) -> String {
        if self.uses_require {
            format!("require({quoted})")
        } else {
            format!("(await import({quoted}))")
        }
    }

    /// The specifier, the export and the local name of each import that is lacking.
    pub fn bindings(&self) -> impl Iterator<Item = (&str, Option<&str>, &str)> {
        self.added.iter().map(|it| (&*it.specifier, it.export.as_deref(), &*it.local))
    }

    /// The statements to add, those of packages first.
    pub fn lines(&self) -> String {
        let is_alone = |it: &Added| {
            it.export.as_deref().is_none_or(|it| it == "default" && !self.uses_require)
        };
        let sorted = self.added.iter().sorted_by_key(|it| {
            (it.specifier.starts_with('.'), &it.specifier, !is_alone(it), &it.export)
        });
        let groups = sorted.chunk_by(|it| (&it.specifier, is_alone(it).then_some(&it.local)));
        let mut lines = groups.into_iter().map(|((specifier, alone), group)| {
            let part = |it: &Added| match it.export.as_deref().filter(|export| *export != it.local)
            {
                Some(export) => format!(
                    "{}{}{}",
                    self.style.key(export),
                    if self.uses_require { ": " } else { " as " },
                    it.local
                ),
                None => it.local.clone(),
            };
            let names =
                alone.cloned().unwrap_or_else(|| format!("{{ {} }}", group.map(part).join(", ")));
            match (self.uses_require, self.style.quoted(specifier)) {
                (true, specifier) => format!("const {names} = require({specifier});"),
                (false, specifier) => format!("import {names} from {specifier};"),
            }
        });
        self.style.finish(&lines.join("\n"))
    }
}

/// Whether a line starts with a call of this name.
fn calls(text: &str, name: &str) -> bool {
    text.lines().any(|line| {
        line.trim_start().strip_prefix(name).is_some_and(|it| it.starts_with(['(', '.']))
    })
}
