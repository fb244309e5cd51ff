//! Chooses the test class, in Maven's and Gradle's layout or in whatever the project has.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::languages::TestRequest;
use crate::languages::java::names::{Class, Unit};
use crate::languages::java::outline::ClassKind;
use crate::model::{FilePath, FunctionKind};

pub enum Place {
    New(FilePath),
    In(Class),
    /// The file for the tests has a syntax error.
    Broken(Arc<Unit>),
}

pub fn is_test_path(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let is_named = ["Test", "Tests", "TestCase", "IT", "Spec"].iter().any(|it| name.ends_with(it))
        || name.starts_with("Test");
    let is_placed = || {
        let folders = || path.iter().map(|it| it.to_string_lossy());
        folders().zip(folders().skip(1)).any(|(outer, inner)| outer == "src" && inner == "test")
    };
    path.extension().is_some_and(|it| it == "java") && (is_named || is_placed())
}

pub fn find(request: &TestRequest, tested: &Class) -> Place {
    let (sources, usual) = (request.sources, usual_file(request, tested));
    let names =
        ["{}Test.java", "{}Tests.java", "Test{}.java"].map(|it| it.replace("{}", &tested.name));
    let module =
        tested.unit.source_root().ancestors().nth(3).filter(|_| maven_tests(tested).is_some());
    let namesakes =
        names.iter().flat_map(|name| tested.unit.files_named(sources, name)).filter(|path| {
            request.folder.as_deref().or(module).is_none_or(|folder| path.starts_with(folder))
        });
    // The tests of any class may call a constructor.
    let builds = request.suites.iter().any(|it| it.function.kind == FunctionKind::Constructor);
    let testing = request.tested_in.iter().filter(|_| !builds).cloned();
    let mut known = testing.chain([usual.clone()]).chain(namesakes);
    let in_file = |path: FilePath| place_in(Unit::of(sources, &path)?, tested);
    known.find_map(in_file).unwrap_or_else(|| {
        // The usual name may be taken by a class for another runner.
        let numbers = std::iter::once(String::new()).chain((2..).map(|it| it.to_string()));
        let others = numbers
            .map(|it| usual.with_file_name(format!("{}Boundary{it}Test.java", tested.name)).into());
        let free = |path: FilePath| {
            if sources.exists(&path) { in_file(path) } else { Some(Place::New(path)) }
        };
        std::iter::once(usual.clone())
            .chain(others)
            .find_map(free)
            .unwrap_or(Place::New(usual.clone()))
    })
}

/// `None` for a file that JUnit 5 tests of this class cannot go into.
fn place_in(unit: Arc<Unit>, tested: &Class) -> Option<Place> {
    if unit.file.root().has_error() {
        return Some(Place::Broken(unit));
    }
    let outline = &unit.outline;
    let suits_jupiter = outline.imports_from("org.junit.jupiter") || !outline.is_test_code();
    let name = unit.file.path.file_stem()?;
    let class = unit.classes().find(|it| *it.name == *name)?;
    let is_run = class.kind == ClassKind::Class && !class.modifiers.is_abstract;
    (suits_jupiter && is_run && class.package() == tested.package()).then_some(Place::In(class))
}

pub fn usual_file(request: &TestRequest, tested: &Class) -> FilePath {
    let root = request
        .folder
        .clone()
        .or_else(|| maven_tests(tested))
        .or_else(|| other_tests(request, tested));
    let folder = match root {
        Some(root) => root.join(tested.package().replace('.', "/")),
        None => tested.path().with_file_name(""),
    };
    folder.join(format!("{}Test.java", tested.name)).into()
}

/// `src/test/java`, for a class in `src/main/java`.
fn maven_tests(tested: &Class) -> Option<PathBuf> {
    let root = tested.unit.source_root();
    let main = root.ancestors().find(|it| it.ends_with("src/main/java"))?;
    Some(main.ancestors().nth(2)?.join("test/java"))
}

/// A `test` or `tests` folder beside the sources' folder, or in it.
fn other_tests(request: &TestRequest, tested: &Class) -> Option<PathBuf> {
    let (root, project) = (tested.unit.source_root(), request.sources.root(tested.path()));
    let homes =
        root.ancestors().take(2).filter(|it| it.starts_with(&project) || root.ends_with("src"));
    homes
        .flat_map(|home| ["test", "tests"].map(|it| home.join(it)))
        .find(|it| request.sources.exists(it))
}
