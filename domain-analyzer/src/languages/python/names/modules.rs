//! From the name of a module to its file.

use std::path::{Path, PathBuf};

use crate::files::Sources;
use crate::languages::python::outline::has_test_name;
use crate::model::{FilePath, is_bundled};

/// Modules whose members are known by name, so their source is never read.
const MODELLED: &str = "abc annotated_types asyncio attr attrs bisect builtins collections \
    contextlib dataclasses datetime decimal enum functools importlib logging math numbers os \
    pydantic pytest re socket string subprocess sys types typing unittest warnings";

/// A module's file. That of a package is its `__init__.py`, which a namespace package lacks.
pub fn find(sources: &Sources, importer: &FilePath, module: &str) -> Option<FilePath> {
    let top = module.split('.').next().unwrap_or_default();
    if MODELLED.split(' ').any(|modelled| modelled == top) || is_bundled(importer) {
        return None;
    }
    let search = || search(sources, importer, module);
    Option::clone(&*sources.memo(importer, &format!("import {module}"), search)?)
}

pub fn submodule(sources: &Sources, package: &Path, name: &str) -> Option<FilePath> {
    let folder = package.parent().filter(|_| package.ends_with("__init__.py"))?;
    at(sources, &folder.join(name))
}

pub fn is_package(sources: &Sources, folder: &Path) -> bool {
    sources.exists(&folder.join("__init__.py"))
}

/// The first folder above a file that is not a package.
pub fn base_folder<'a>(sources: &Sources, file: &'a Path) -> &'a Path {
    file.ancestors().skip(1).find(|folder| !is_package(sources, folder)).unwrap_or(file)
}

fn search(sources: &Sources, importer: &Path, module: &str) -> Option<FilePath> {
    let name = module.trim_start_matches('.');
    let way: PathBuf = name.split('.').collect();
    if name.len() < module.len() {
        let package = importer.ancestors().nth(module.len() - name.len())?;
        return match name {
            "" => Some(package.join("__init__.py").into()),
            _ => at(sources, &package.join(way)),
        };
    }
    let (project, base) = (sources.root(importer), base_folder(sources, importer));
    let above = base.ancestors().skip(1).take_while(|folder| folder.starts_with(&project));
    let roots = std::iter::once(base).chain(above).flat_map(|it| [it.to_owned(), it.join("src")]);
    // A folder without an `__init__.py` counts only if nothing else has the name.
    let found = roots.filter_map(|root| at(sources, &root.join(&way)));
    let nearest = found.min_by_key(|file| !sources.exists(file));
    nearest.or_else(|| has_test_name(importer).then(|| anywhere(sources, importer, &way))?)
}

/// Tests reach their code through settings and changes to `sys.path`, which are not followed.
fn anywhere(sources: &Sources, test: &Path, way: &Path) -> Option<FilePath> {
    let endings = [way.with_extension("py"), way.join("__init__.py")];
    let is_importable = |file: &&FilePath| {
        let ending = endings.iter().find(|ending| file.ends_with(ending));
        let root = ending.and_then(|ending| file.ancestors().nth(ending.iter().count()));
        root.is_some_and(|root| !is_package(sources, root))
    };
    let files = sources.project_files(test);
    files.iter().filter(is_importable).max_by_key(|file| shared_depth(file, test)).cloned()
}

/// How many folders two paths have in common.
pub fn shared_depth(a: &Path, b: &Path) -> usize {
    std::iter::zip(a, b).take_while(|(a, b)| a == b).count()
}

fn at(sources: &Sources, stem: &Path) -> Option<FilePath> {
    let (package, module) = (stem.join("__init__.py"), stem.with_extension("py"));
    if !sources.exists(&package) && sources.exists(&module) {
        return Some(module.into());
    }
    sources.exists(stem).then(|| package.into())
}
