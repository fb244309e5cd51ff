//! Finds what a name stands for: in the file, its package, or another package of its module.

use std::path::Path;
use std::sync::Arc;

use super::outline::{Declaration, Import, Outline, is_test};
use crate::files::{Sources, relative};
use crate::model::FilePath;

/// The names as one file sees them.
#[derive(Clone)]
pub struct Names<'a> {
    pub sources: &'a Sources<'a>,
    pub outline: Arc<Outline>,
}

pub struct Found<'a> {
    /// The file that declares it.
    pub home: Names<'a>,
    pub declaration: Declaration,
}

pub type Files = Arc<Vec<Arc<Outline>>>;

/// What a `go.mod` declares.
struct Module {
    folder: FilePath,
    /// What the import paths of its packages start with.
    prefix: String,
}

impl<'a> Names<'a> {
    pub fn of(sources: &'a Sources<'a>, path: &FilePath) -> Option<Self> {
        Some(Self { sources, outline: Outline::of(sources, path)? })
    }

    pub fn path(&self) -> &FilePath {
        &self.outline.file.path
    }

    pub fn folder(&self) -> &Path {
        self.path().parent().unwrap_or(self.path())
    }

    /// The files of its package. Only test files see test files.
    pub fn package(&self) -> impl Iterator<Item = Arc<Outline>> {
        let tests = is_test(self.path()).then(|| files(self.sources, self.folder(), true));
        let all = tests.into_iter().chain([files(self.sources, self.folder(), false)]);
        let all = all.flat_map(|files| (0..files.len()).map(move |at| files[at].clone()));
        all.filter(|it| it.package == self.outline.package)
    }

    /// A name of the package, or of one that is imported with a dot.
    pub fn find(&self, name: &str) -> Option<Found<'a>> {
        let own = self.declared_in(&self.outline, name);
        own.or_else(|| self.package().find_map(|file| self.declared_in(&file, name))).or_else(
            || {
                let mut merged = self.outline.imports.iter().filter(|it| &*it.name == ".");
                merged.find_map(|import| self.find_in(import, name))
            },
        )
    }

    /// A name of an imported package, if that is part of the module.
    pub fn find_in(&self, import: &Import, name: &str) -> Option<Found<'a>> {
        let module = self.module()?;
        let module = Option::as_ref(&module)?;
        let inside = format!("{}/", import.path);
        let folder = module.folder.join(inside.strip_prefix(&module.prefix)?);
        let files = files(self.sources, &crate::files::normalize(&folder), false);
        let mut importable = files.iter().filter(|it| &*it.package != "main");
        importable.find_map(|file| self.declared_in(file, name))
    }

    fn declared_in(&self, file: &Arc<Outline>, name: &str) -> Option<Found<'a>> {
        let declaration = *file.declarations.get(name)?;
        Some(Found { home: Self { sources: self.sources, outline: file.clone() }, declaration })
    }

    pub fn import(&self, name: &str) -> Option<&Import> {
        self.outline.imports.iter().find(|it| *it.name == *name)
    }

    /// How other packages import this one.
    pub fn as_import(&self) -> Option<Import> {
        let module = self.module()?;
        let module = Option::as_ref(&module)?;
        let path = format!("{}{}", module.prefix, relative(&module.folder, self.folder()));
        Some(Import { path: path.trim_end_matches('/').into(), name: self.outline.package.clone() })
    }

    fn module(&self) -> Option<Arc<Option<Module>>> {
        self.sources.memo(&self.folder().into(), "module", || {
            let file = self.sources.nearest(self.path(), "go.mod")?;
            let text = self.sources.read(&file)?;
            let line = text.lines().find_map(|line| line.trim().strip_prefix("module"))?;
            let prefix = match line.split_whitespace().next()?.trim_matches('"') {
                "std" => String::new(),
                path => format!("{path}/"),
            };
            Some(Module { folder: file.parent()?.into(), prefix })
        })
    }
}

impl Found<'_> {
    /// Whether every build that has the viewer's file has this declaration.
    pub fn is_sure_for(&self, viewer: &Names) -> bool {
        !self.home.outline.is_conditional || self.home.path() == viewer.path()
    }
}

/// The test files of a folder, or its other Go files.
pub fn files(sources: &Sources, folder: &Path, tests: bool) -> Files {
    let is_built = |path: &&FilePath| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".go") && !name.starts_with(['_', '.']) && is_test(path) == tests
    };
    let read = || {
        let listing = sources.list(folder);
        listing.iter().filter(is_built).filter_map(|it| Outline::of(sources, it)).collect()
    };
    sources.memo(&folder.into(), if tests { "tests" } else { "code" }, read).unwrap_or_default()
}
