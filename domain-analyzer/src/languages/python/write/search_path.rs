//! Under which name a test can import the source, and whether Python will find it there.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::config::Config;
use super::placing::tests_near;
use super::stem;
use crate::files::{Sources, relative};
use crate::languages::python::names::modules::base_folder;

/// How many of the nearest test files are asked how they import.
const SAMPLE: usize = 20;

pub struct SearchPath {
    /// The folder that the names of modules start from.
    pub root: PathBuf,
    /// The way from the test's folder to `root`, if the test has to add that to `sys.path`.
    pub to_add: Option<String>,
}

impl SearchPath {
    /// For code that puts `root` on the path by itself.
    pub fn of(sources: &Sources, source: &Path) -> Result<Self, String> {
        if source.extension().is_none_or(|it| it != "py") || stem(source).contains('.') {
            let name = source.file_name().unwrap_or_default().display();
            return Err(format!("Python cannot import {name}: its only dot must be that of .py"));
        }
        let (project, base) = (sources.root(source), base_folder(sources, source));
        let text = sources.read(source).unwrap_or_default();
        // Its own imports show the packages that have no `__init__.py`.
        let needed = imported_modules(&text).filter_map(|module| {
            let name = module.trim_start_matches('.');
            if name.len() < module.len() {
                return source.ancestors().nth(module.len() - name.len() + 1);
            }
            let mut above =
                base.ancestors().take_while(|it| it.starts_with(&project) && *it != &*project);
            let package = above.find(|it| it.ends_with(top(name)))?;
            package.parent().filter(|_| !holds(sources, base, top(name)))
        });
        let root = needed.chain([base]).min_by_key(|folder| folder.iter().count()).unwrap_or(base);
        Ok(Self { root: root.to_owned(), to_add: None })
    }

    pub fn for_test(
        sources: &Sources,
        source: &Path,
        test: &Path,
        text: &str,
    ) -> Result<Self, String> {
        let (own, project) = (Self::of(sources, source)?.root, sources.root(source));
        let above = own.ancestors().skip(1).take_while(|it| it.starts_with(&project));
        let roots: Vec<&Path> = std::iter::once(&*own).chain(above).collect();
        let starts_at = |root: &Path, top: &str| {
            let is_sibling =
                root == own && holds(sources, root, top) && !test.starts_with(root.join(top));
            is_sibling || !top.is_empty() && source.starts_with(root.join(top))
        };
        let root_used_by = |text: &str| {
            roots
                .iter()
                .copied()
                .find(|root| imported_modules(text).any(|it| starts_at(root, top(it))))
        };
        // What another test gets from its own place or its own change to the path, this one lacks.
        let others = tests_near(sources, test).into_iter().take(SAMPLE);
        let mut habits = others.filter_map(|other| {
            let text = sources.read(&other)?;
            let root = root_used_by(&text)?;
            Some((root, !text.contains("sys.path") && base_folder(sources, &other) != root))
        });
        let own_habit = root_used_by(text).map(|root| (root, true));
        let (root, is_found) = own_habit.or_else(|| habits.next()).unwrap_or((&own, false));
        let is_missing = !is_found && !is_added_by_pytest(sources, root, test);
        let to_add = is_missing.then(|| relative(test.parent().unwrap_or(test), root));
        Ok(Self { root: root.to_owned(), to_add })
    }

    /// The dotted name of a module.
    pub fn module(&self, sources: &Sources, file: &Path) -> String {
        let way = file
            .strip_prefix(&self.root)
            .or_else(|_| file.strip_prefix(base_folder(sources, file)));
        let way = way.unwrap_or(file).with_extension("");
        way.iter().map(|part| part.to_string_lossy()).filter(|part| part != "__init__").join(".")
    }
}

fn is_added_by_pytest(sources: &Sources, root: &Path, test: &Path) -> bool {
    let project = sources.root(test);
    let above = test.ancestors().skip(1).take_while(|it| it.starts_with(&project));
    let conftests = above.map(|it| it.join("conftest.py")).filter(|it| sources.exists(it));
    conftests.chain([test.to_owned()]).any(|file| base_folder(sources, &file) == root)
        || Config::find(sources, test)
            .is_some_and(|it| it.folders("pythonpath").contains(&root.into()))
}

fn imported_modules(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| match line.split_whitespace().take(3).collect_vec()[..] {
        ["from", module, "import"] | ["import", module, ..] => Some(module.trim_end_matches(',')),
        _ => line.split_once("importlib.import_module(\"")?.1.split('"').next(),
    })
}

fn top(module: &str) -> &str {
    module.split('.').next().unwrap_or_default()
}

fn holds(sources: &Sources, folder: &Path, module: &str) -> bool {
    let files = [format!("{module}.py"), format!("{module}/__init__.py")];
    !module.is_empty() && files.iter().any(|file| sources.exists(&folder.join(file)))
}
