//! Which file a test goes into.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::config::Config;
use super::{snake_case, stem};
use crate::files::Sources;
use crate::languages::TestRequest;
use crate::languages::python::names::{Names, modules};
use crate::languages::python::outline::has_test_name;
use crate::model::FilePath;

const TEST_FOLDERS: &[&str] = &["tests", "test", "testing"];
pub const PROJECT_FILES: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg"];
/// How many of the nearest test files show the project's habits.
const SAMPLE: usize = 20;

pub fn test_file(request: &TestRequest, source: &FilePath) -> FilePath {
    let sources = request.sources;
    let (tests, module) = (tests_near(sources, source), module_name(source));
    let is_namesake = |test: &&FilePath| {
        [format!("test_{module}"), format!("{module}_test")].contains(&stem(test))
    };
    let imports_it = |test: &&FilePath| {
        Names::of(sources, test).is_some_and(|it| it.imported_files().contains(source))
    };
    let known = request.tested_in.iter().find(is_namesake).or(request.tested_in.first());
    if let Some(test) = known.or_else(|| tests.iter().filter(is_namesake).find(imports_it)) {
        return test.clone();
    }
    let folder = request.folder.clone().unwrap_or_else(|| folder(sources, source, &tests));
    let suffixed = tests.iter().take(SAMPLE).filter(|test| stem(test).ends_with("_test")).count();
    let file = |module: &str| match 2 * suffixed > tests.len().min(SAMPLE) {
        true => folder.join(format!("{module}_test.py")),
        false => folder.join(format!("test_{module}.py")),
    };
    // Outside packages, pytest cannot tell two test files of one name apart.
    let usual = file(&module);
    let clashes = tests.iter().any(|test| test.file_name() == usual.file_name());
    match clashes && !sources.exists(&usual) && !modules::is_package(sources, &folder) {
        true => file(&format!("{}_{module}", snake_case(&stem(source.parent().unwrap_or(source)))))
            .into(),
        false => usual.into(),
    }
}

/// Whether the file, or else the project, has tests for unittest and none for pytest.
pub fn uses_unittest(sources: &Sources, test: &FilePath) -> bool {
    let is_for_unittest =
        |text: &str| match text.contains("import pytest") || text.contains("\ndef test") {
            true => Some(false),
            false => text.contains("TestCase").then_some(true),
        };
    sources.read(test).and_then(|text| is_for_unittest(&text)).unwrap_or_else(|| {
        let others = tests_near(sources, test).into_iter().take(SAMPLE);
        let verdicts = others.filter_map(|other| is_for_unittest(&sources.read(&other)?));
        Config::find(sources, test).is_none() && verdicts.dedup().eq([true])
    })
}

/// The project's test files, the nearest first.
pub fn tests_near(sources: &Sources, path: &Path) -> Vec<FilePath> {
    let files = sources.project_files(path);
    let tests = files.iter().filter(|file| has_test_name(file) && ***file != *path).cloned();
    tests
        .sorted_by_key(|test| (Reverse(modules::shared_depth(test, path)), test.iter().count()))
        .collect()
}

fn module_name(source: &Path) -> String {
    let is_package = source.ends_with("__init__.py");
    snake_case(&stem(source.parent().filter(|_| is_package).unwrap_or(source)))
}

fn folder(sources: &Sources, source: &Path, tests: &[FilePath]) -> PathBuf {
    let (project, beside) = (sources.root(source), source.parent().unwrap_or(source));
    let allowed =
        Config::find(sources, source).map(|it| it.folders("testpaths")).unwrap_or_default();
    let is_allowed =
        |folder: &Path| allowed.is_empty() || allowed.iter().any(|it| folder.starts_with(it));
    // A test that lies beside the module that it is named after.
    let is_beside_its_module = |test: &Path| {
        let name = stem(test);
        let module = name.strip_prefix("test_").or(name.strip_suffix("_test")).unwrap_or_default();
        sources.exists(&test.with_file_name(format!("{module}.py")))
    };
    // `testcases.py` and `testutils.py` are more likely parts of a library for tests.
    let is_telling = |test: &Path| stem(test).split('_').any(|it| it == "test" || it == "tests");
    let habit = tests.iter().filter(|test| is_allowed(test) && is_telling(test)).find_map(|test| {
        let above = test.ancestors().take_while(|it| *it != &*project);
        match above.filter(|it| TEST_FOLDERS.iter().any(|name| it.ends_with(name))).last() {
            Some(folder) => {
                source.starts_with(folder.parent()?).then(|| mirror(folder, beside, tests))
            }
            None => (is_beside_its_module(test) || test.parent() == Some(beside))
                .then(|| beside.to_owned()),
        }
    });
    let configured = || allowed.first().map(|it| it.to_path_buf());
    habit
        .filter(|it| is_allowed(it))
        .or_else(configured)
        .unwrap_or_else(|| first_folder(sources, source))
}

/// The folder of tests whose path ends most like that of the source's folder.
fn mirror(top: &Path, source_folder: &Path, tests: &[FilePath]) -> PathBuf {
    let likeness = |folder: &Path| {
        let parts =
            folder.strip_prefix(top).unwrap_or(folder).iter().rev().zip(source_folder.iter().rev());
        parts.take_while(|(a, b)| a.to_string_lossy().trim_start_matches("test_") == *b).count()
    };
    let folders = tests.iter().filter_map(|test| test.parent()).filter(|it| it.starts_with(top));
    let best =
        folders.chain([top]).max_by_key(|it| (likeness(it), it.ends_with("unit"), *it == top));
    best.unwrap_or(top).to_owned()
}

/// For a project's first test: beside a loose module, and else in `tests`.
fn first_folder(sources: &Sources, source: &Path) -> PathBuf {
    let (project, base) = (sources.root(source), modules::base_folder(sources, source));
    let mut above = base.ancestors().take_while(|folder| folder.starts_with(&project));
    let marked =
        above.find(|folder| PROJECT_FILES.iter().any(|name| sources.exists(&folder.join(name))));
    let top = marked.or(base.parent().filter(|_| base.ends_with("src"))).unwrap_or(base);
    match TEST_FOLDERS.iter().map(|name| top.join(name)).find(|folder| sources.exists(folder)) {
        Some(existing) => existing,
        None if source.parent() == Some(base) && !base.ends_with("src") => base.to_owned(),
        None => top.join("tests"),
    }
}
