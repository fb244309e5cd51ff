//! The habits of a project: its runner, and where its tests are.

use std::path::{Path, PathBuf};

use super::Runner;
use crate::languages::typescript::names::{Definition, Names, Symbol};
use crate::languages::typescript::outline::{TEST_FOLDERS, has_test_name, is_in_test_folder};
use crate::languages::typescript::{TypeScript, extension};
use crate::languages::{Language, TestRequest};
use crate::model::FilePath;

pub struct Project<'a> {
    request: &'a TestRequest<'a>,
    pub source: Names<'a>,
    /// The folder of the nearest package.json.
    package: PathBuf,
    /// The texts of the package.json files above the source, the nearest first.
    manifests: Vec<String>,
    pub tests: Vec<FilePath>,
    pub runner: Runner,
}

impl<'a> Project<'a> {
    pub fn of(request: &'a TestRequest) -> Result<Self, String> {
        let path = &request.suites.first().ok_or("there are no cases to write")?.function.path;
        let sources = request.sources;
        let source = Names::of(sources, path).ok_or("the source file cannot be read")?;
        let manifests = std::iter::successors(sources.nearest(path, "package.json"), |inner| {
            sources.nearest(inner.parent()?, "package.json")
        });
        let manifests: Vec<_> = manifests.collect();
        let package = manifests
            .first()
            .and_then(|it| it.parent())
            .map_or(sources.root(path).to_path_buf(), Into::into);
        let is_test = |it: &&FilePath| {
            it.strip_prefix(&package).is_ok_and(|it| has_test_name(it) || is_in_test_folder(it))
                && TypeScript.extensions().contains(&extension(it).as_str())
        };
        let tests = sources.project_files(path).iter().filter(is_test).cloned().collect();
        let manifests =
            manifests.iter().filter_map(|it| Some(sources.read(it)?.to_string())).collect();
        let mut project = Self { request, source, package, manifests, tests, runner: Runner::Node };
        project.runner =
            request.runner.and_then(Runner::named).unwrap_or_else(|| project.usual_runner());
        Ok(project)
    }

    /// Whether a package.json names a package.
    pub fn uses(&self, package: &str) -> bool {
        self.manifests.iter().any(|it| it.contains(&format!("\"{package}\"")))
    }

    /// Whether Node takes a `.js` file here for an ES module.
    pub fn is_of_modules(&self) -> bool {
        let manifest = self.manifests.first().and_then(|it| serde_json::from_str(it).ok());
        manifest.is_some_and(|it: serde_json::Value| it["type"] == "module")
    }

    fn usual_runner(&self) -> Runner {
        let mut texts = self.tests.iter().filter_map(|it| self.request.sources.read(it));
        let imported = || texts.find_map(|it| Runner::imported_by(&it));
        Runner::usual(&self.manifests, &self.source.file().path, imported)
    }

    /// A file that tests the source already, for a runner that we can write for.
    pub fn existing_test_file(&self) -> Option<(Names<'a>, Runner)> {
        let place = self.test_file("");
        let beside = |it: &&FilePath| {
            let folder = it.ancestors().skip(1).find(|it| !is_test_folder(it));
            subject(it) == subject(&self.source.file().path)
                && (it.parent() == place.parent() || folder == self.source.file().path.parent())
        };
        let named = self.tests.iter().filter(beside).chain([&place]);
        let callers = self.request.tested_in.iter().filter(|it| self.is_imported_by(it));
        callers.chain(named).find_map(|path| {
            let names = Names::of(self.request.sources, path)?;
            let text = &names.file().text;
            let is_foreign =
                ["ava", "tape", "tap", "uvu", "bun:test", "@playwright/test"].iter().any(|it| {
                    names.module.imports().iter().any(|(.., import)| *import.specifier == **it)
                });
            let runner = Runner::imported_by(text).unwrap_or(self.runner);
            let is_wanted = self.request.runner.is_none() || runner == self.runner;
            (is_wanted && !is_foreign).then_some((names, runner))
        })
    }

    /// A call in a file that imports nothing of the source may be of a namesake.
    fn is_imported_by(&self, path: &FilePath) -> bool {
        let Some(names) = Names::of(self.request.sources, path) else { return false };
        names.module.imports().into_iter().any(|(.., import)| match names.imported(import) {
            Symbol::Module(module) | Symbol::Defined(Definition { module, .. }) => {
                module.file.path == self.source.file().path
            }
            _ => false,
        })
    }

    pub fn new_test_file(&self) -> FilePath {
        let numbers = std::iter::once(String::new()).chain((2..).map(|it| format!(".{it}")));
        let mut paths = numbers.map(|it| self.test_file(&it));
        paths.find(|it| !self.request.sources.exists(it)).unwrap_or_else(|| self.test_file(""))
    }

    fn test_file(&self, number: &str) -> FilePath {
        let source = &self.source.file().path;
        let marked =
            |mark| self.tests.iter().filter(|it| it.to_string_lossy().contains(mark)).count();
        let mark = if marked(".spec.") > marked(".test.") { "spec" } else { "test" };
        let ending = match (extension(source).as_str(), self.runner) {
            ("cjs", Runner::Vitest) => "mjs".into(),
            ("cts", Runner::Vitest) => "mts".into(),
            ("cjs", Runner::Jest) if !self.is_of_modules() => "js".into(),
            (same, _) => same.to_owned(),
        };
        let stem = source.file_stem().unwrap_or_default().to_string_lossy();
        self.folder().join(format!("{stem}{number}.{mark}.{ending}")).into()
    }

    /// Placed as the test file that is closest to the source.
    fn folder(&self) -> PathBuf {
        let source = &self.source.file().path;
        let beside = source.parent().unwrap_or(source);
        let closeness =
            |it: &&FilePath| std::iter::zip(it.iter(), beside).take_while(|(a, b)| a == b).count();
        let closest = self.tests.iter().rev().max_by_key(closeness);
        let mut folders = closest.into_iter().flat_map(|it| it.ancestors().skip(1));
        let home = folders
            .find(|it| it.starts_with(&self.package) && *it != self.package && is_test_folder(it));
        match (self.request.folder.clone(), home) {
            (None, None) => beside.into(),
            (None, Some(home)) if home.parent() != Some(&self.package) => {
                beside.join(home.file_name().unwrap_or_default())
            }
            (chosen, home) => {
                let inside = beside.strip_prefix(&self.package).unwrap_or(Path::new(""));
                let below =
                    ["src", "lib", "source"].iter().find_map(|it| inside.strip_prefix(it).ok());
                chosen.or(home.map(Into::into)).unwrap_or_default().join(below.unwrap_or(inside))
            }
        }
    }
}

fn is_test_folder(folder: &Path) -> bool {
    TEST_FOLDERS.iter().any(|it| folder.ends_with(it))
}

/// `price` for `price.test.ts` and for `price.ts`.
fn subject(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.trim_end_matches(".test").trim_end_matches(".spec").to_owned()
}
