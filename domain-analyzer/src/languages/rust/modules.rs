//! How the files of a crate hang together.

use std::path::{Path, PathBuf};

use super::names::{Item, Place, Unit};
use super::outline::Kind;
use crate::files::{Sources, normalize};
use crate::model::FilePath;

pub fn has_test_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.split('_').any(|word| matches!(word, "test" | "tests"))
        || path.iter().rev().skip(1).take(2).any(|folder| folder == "tests")
}

/// Whether its modules lie beside it, and not in a folder of its name.
pub fn owns_its_folder(path: &Path) -> bool {
    ["lib.rs", "main.rs", "mod.rs"].iter().any(|name| path.ends_with(name))
}

/// The library of the package that holds a file.
pub struct Library {
    pub name: String,
    pub root: FilePath,
    pub folder: PathBuf,
    /// Cargo builds every file in tests/.
    pub finds_tests: bool,
}

impl Library {
    pub fn of(sources: &Sources, file: &Path) -> Option<std::sync::Arc<Option<Self>>> {
        let path = sources.nearest(file, "Cargo.toml")?;
        sources.memo(&path, "", || {
            let manifest: toml::Table = sources.read(&path)?.parse().ok()?;
            let get = |table: &str, key: &str| manifest.get(table)?.get(key);
            let name = get("lib", "name").or_else(|| get("package", "name"))?.as_str()?;
            let folder = path.parent()?.to_owned();
            let root = get("lib", "path").and_then(|it| it.as_str()).unwrap_or("src/lib.rs");
            let finds_tests =
                get("package", "autotests").and_then(|it| it.as_bool()) != Some(false);
            let root = normalize(&folder.join(root));
            Some(Self { name: name.replace('-', "_"), root, folder, finds_tests })
        })
    }
}

impl Item {
    /// The inside of a module, which may be another file.
    pub fn module(&self, sources: &Sources) -> Option<Place> {
        if self.is_inline() {
            return Some(self.inside());
        }
        let path = &self.unit.file.path;
        if let Some(stated) = self.stated("path") {
            return Place::file(sources, &normalize(&path.parent()?.join(stated)));
        }
        if self.attribute("cfg_attr").is_some_and(|it| it.contains("path")) {
            return None;
        }
        let mut folder = match owns_its_folder(path) {
            true => path.parent()?.to_owned(),
            false => path.with_extension(""),
        };
        let outer: Vec<_> = self.unit.outline.owners(self.scope).map(|it| &*it.name).collect();
        folder.extend(outer.into_iter().rev().chain([self.name.trim_start_matches("r#")]));
        let files = [folder.with_extension("rs"), folder.join("mod.rs")];
        files.into_iter().find_map(|file| Place::file(sources, &file.into()))
    }

    pub fn is_inline(&self) -> bool {
        self.span.of(&self.unit.file.text).ends_with('}')
    }
}

impl Place {
    pub fn file(sources: &Sources, path: &FilePath) -> Option<Self> {
        Some(Self { unit: Unit::open(sources, path)?, scope: 0 })
    }

    pub fn module(&self) -> Self {
        let outline = &self.unit.outline;
        let scope = outline.around(self.scope).find(|it| outline.is_module(*it)).unwrap_or(0);
        Self { unit: self.unit.clone(), scope }
    }

    /// The `mod` item of the module around this place. A crate's root has none.
    pub fn declaration(&self, sources: &Sources) -> Option<Item> {
        if let Some(owner) = self.unit.outline.scopes[self.module().scope].owner {
            return Some(self.unit.item(owner));
        }
        let path = &self.unit.file.path;
        Option::clone(&*sources.memo(path, "declaration", || Self::declaration_of(sources, path))?)
    }

    fn declaration_of(sources: &Sources, path: &FilePath) -> Option<Item> {
        let stem = match owns_its_folder(path) {
            true => path.parent().filter(|_| path.ends_with("mod.rs"))?.to_owned(),
            false => path.with_extension(""),
        };
        let (name, folder) = (stem.file_name()?.to_str()?, stem.parent()?);
        let inside = ["mod.rs", "lib.rs", "main.rs"].map(|it| folder.join(it));
        std::iter::once(folder.with_extension("rs")).chain(inside).find_map(|parent| {
            let parent = Self::file(sources, &parent.into())?;
            let is_moved_here = |it: &Item| {
                it.stated("path")
                    .is_some_and(|it| normalize(&parent.unit.file.path.with_file_name(it)) == *path)
            };
            let find = |place: &Self| {
                let named = place.items(name).find(|it| it.kind == Kind::Module);
                named.or_else(|| place.all_items().into_iter().find(is_moved_here))
            };
            let is_in_macro = || parent.unit.file.text.contains(&format!("mod {name};"));
            find(&parent).or_else(|| is_in_macro().then(|| find(&parent.expanded(sources)))?)
        })
    }

    /// The modules around this place, from its own to the crate's root.
    pub fn modules(&self, sources: &Sources) -> impl Iterator<Item = Self> {
        let parent = |it: &Self| Some(it.declaration(sources)?.place().module());
        std::iter::successors(Some(self.module()), parent)
    }

    pub fn root(&self, sources: &Sources) -> Self {
        self.modules(sources).last().unwrap_or_else(|| self.clone())
    }

    /// Whether code here may use what another place declares with this visibility.
    pub fn sees(&self, sources: &Sources, home: &Self, visibility: &str) -> bool {
        let limit = match visibility {
            "pub" => return true,
            "pub(in nowhere)" => return false,
            "pub(crate)" => Some(home.root(sources)),
            "pub(super)" => home.modules(sources).nth(1),
            _ => Some(home.module()),
        };
        limit.is_some_and(|limit| self.modules(sources).any(|it| it == limit))
    }
}
