//! Which file gets the tests, and in which package: the code's own, or its `_test` package.

use std::sync::Arc;

use super::super::names::{Names, files};
use super::super::outline::{Outline, is_test};
use crate::languages::TestRequest;
use crate::model::FilePath;

pub struct Place {
    pub path: FilePath,
    pub existing: Option<Arc<Outline>>,
    pub package: String,
    /// It imports the code, and sees only what that exports.
    pub is_external: bool,
}

/// The likeliest first. Those inside the package come last at least, as they can name anything.
pub fn candidates(request: &TestRequest, source: &Names) -> Vec<Place> {
    let (own, can_import) = (&*source.outline.package, source.as_import().is_some());
    let stem = source.path().file_stem().unwrap_or_default().to_string_lossy();
    let beside = |ending: &str| source.folder().join(format!("{stem}{ending}_test.go")).into();
    let neighbours = files(request.sources, source.folder(), true);
    let outsiders = neighbours.iter().filter(|it| *it.package != *own).count();
    let is_habit_external = 2 * outsiders > neighbours.len();
    let elsewhere = request.folder.as_ref().filter(|it| *it != source.folder());
    let elsewhere = elsewhere.map(|folder| folder.join(format!("{stem}_test.go")).into());

    let usual = elsewhere.into_iter().chain(request.tested_in.iter().cloned()).chain([beside("")]);
    let spare = ["_internal", "_cases"].map(|ending| (beside(ending), false));
    let places =
        usual.map(|path| (path, is_habit_external)).chain(spare).filter_map(|(path, external)| {
            let existing = Outline::of(request.sources, &path);
            let folder = path.parent().filter(|it| *it != source.folder());
            let other = folder.and_then(|it| files(request.sources, it, true).first().cloned());
            let package = match existing.iter().chain(&other).find(|it| !it.package.is_empty()) {
                Some(file) => file.package.to_string(),
                None if folder.is_some() || external && can_import => format!("{own}_test"),
                None => own.to_owned(),
            };
            let is_external = folder.is_some() || package != own;
            let is_usable = is_test(&path)
                && existing.as_ref().is_none_or(|it| !it.is_conditional)
                && (!is_external || can_import && own != "main");
            is_usable.then_some(Place { path, existing, package, is_external })
        });
    places.collect()
}
