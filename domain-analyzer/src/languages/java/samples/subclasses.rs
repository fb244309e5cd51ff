//! Finds the classes nearby that extend or implement a class.

use std::cmp::Reverse;

use foldhash::HashMap;
use itertools::Itertools;

use crate::files::Sources;
use crate::languages::java::names::{Class, Unit};
use crate::languages::java::write::is_test_path;
use crate::model::FilePath;

const MAX_FILES: usize = 600;
const MAX_CLASSES: usize = 16;

/// The closest first. They are in the same source folder, so a test that sees the class sees them.
pub fn of(sources: &Sources, class: &Class) -> Vec<Class> {
    let folder: FilePath = class.path().parent().unwrap_or(class.path()).into();
    let index =
        sources.memo(&folder, "java heirs", || heirs(sources, &class.unit)).unwrap_or_default();
    // A test takes any `T` for a string, which a subclass for one type would refuse.
    let is_as_generic = |it: &Class| it.type_parameters.len() >= class.type_parameters.len();
    let (mut found, mut next) = (vec![class.clone()], 0);
    while let Some(parent) = found.get(next).cloned() {
        let files = index.get(parent.simple_name()).into_iter().flatten();
        for heir in
            files.filter_map(|it| Unit::of(sources, it)).flat_map(|it| it.classes().collect_vec())
        {
            if found.len() > MAX_CLASSES {
                break;
            }
            if heir.host.is_none()
                && is_as_generic(&heir)
                && !found.contains(&heir)
                && heir.ancestry(sources).contains(&parent)
            {
                found.push(heir);
            }
        }
        next += 1;
    }
    found.split_off(1)
}

/// For each word, the files that have it after `extends` or `implements`.
fn heirs(sources: &Sources, unit: &Unit) -> HashMap<String, Vec<FilePath>> {
    let (path, all) = (&unit.file.path, sources.project_files(&unit.file.path));
    let is_source = |it: &&FilePath| {
        it.extension().is_some_and(|it| it == "java")
            && it.starts_with(unit.source_root())
            && !is_test_path(it)
    };
    let folder = path.parent().unwrap_or(path);
    let shared =
        |it: &FilePath| std::iter::zip(it.iter(), folder).take_while(|(a, b)| a == b).count();
    let mut index: HashMap<String, Vec<FilePath>> = HashMap::default();
    for file in all.iter().filter(is_source).sorted_by_key(|it| Reverse(shared(it))).take(MAX_FILES)
    {
        let text = sources.read(file).unwrap_or_default();
        let starts = ["extends ", "implements "].into_iter().flat_map(|it| text.split(it).skip(1));
        let clauses = starts.filter_map(|it| it.split(['{', ';', ')']).next());
        let words = clauses.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
        for word in words.filter(|it| it.starts_with(char::is_uppercase)).unique() {
            index.entry(word.into()).or_default().push(file.clone());
        }
    }
    index
}
