//! Writes suites as table-driven tests, into a new file or the user's own.

mod assertions;
mod imports;
mod placing;
pub mod sequences;
mod spelling;
mod states;
mod table;

use super::names::{Names, files};
use super::outline::Outline;
use crate::files::relative;
use crate::languages::{Layout, TestRequest};
use crate::model::{FileEdit, FilePath};
pub(super) use imports::declaration;
pub(super) use placing::Place;
pub(super) use spelling::Spelling;
pub(super) use table::{call_with_literals, can_test};

pub fn test_module(request: &TestRequest) -> Result<String, String> {
    let (place, code, spelling) = write(request, false)?;
    Ok(new_file(&place, &code, &spelling).after())
}

pub fn insert_tests(request: &TestRequest) -> Result<Vec<FileEdit>, String> {
    let (place, code, spelling) = write(request, true)?;
    let shown = relative(&request.sources.root(&place.path), &place.path);
    let Some(existing) = &place.existing else {
        return match request.sources.exists(&place.path) {
            true => Err(format!("{shown} cannot be read")),
            false => Ok(vec![new_file(&place, &code, &spelling)]),
        };
    };
    let (text, root) = (&existing.file.text, existing.file.root());
    if root.has_error() {
        return Err(format!("{shown} has a syntax error; mend it, then try again"));
    }
    let layout = Layout::of(text, "\t");
    let edits = match root.child("package_clause") {
        None => vec![layout.append(text, 1, &whole_file(&place, &code, &spelling))],
        Some(_) => {
            let mut edits = imports::edits(existing, &layout, &spelling.missing_imports());
            edits.push(layout.append(text, 1, &code));
            edits
        }
    };
    Ok(vec![FileEdit { path: place.path, before: Some(text.clone()), edits }])
}

/// The tests, for the first place from which they can name all that they need.
fn write<'a>(
    request: &'a TestRequest,
    extends: bool,
) -> Result<(Place, String, Spelling<'a>), String> {
    let function = &request.suites.first().ok_or("there are no cases to write")?.function;
    let source = Names::of(request.sources, &function.path).ok_or("the source cannot be read")?;
    for mut place in placing::candidates(request, &source) {
        place.existing.take_if(|_| !extends);
        let mut spelling = Spelling::new(source.clone(), &place);
        let beside = files(request.sources, place.path.parent().unwrap_or(&place.path), true);
        let mut taken: String = beside.iter().flat_map(|it| declared_names(it)).collect();
        let (mut tests, mut refusal) = (Vec::new(), String::new());
        // One function that cannot be called does not hold up the others.
        for suite in request.suites {
            let test = spelling
                .attempt(|it| table::test(suite, it, &taken).map_err(|why| refusal = why).ok());
            taken.extend(test.as_deref());
            tests.extend(test);
        }
        if tests.is_empty() {
            return Err(refusal);
        }
        if !spelling.needs_the_package {
            return Ok((place, tests.join("\n"), spelling));
        }
    }
    Err(format!("no test file is free in package {}", source.outline.package))
}

fn declared_names(file: &Outline) -> impl Iterator<Item = &str> {
    file.declarations.keys().flat_map(|name| [name, " "])
}

fn new_file(place: &Place, code: &str, spelling: &Spelling) -> FileEdit {
    let layout =
        Layout { indent: "\t".into(), ..Layout::of(&spelling.source.outline.file.text, "\t") };
    FileEdit::create(FilePath::clone(&place.path), layout.fit(&whole_file(place, code, spelling)))
}

fn whole_file(place: &Place, code: &str, spelling: &Spelling) -> String {
    let imports = imports::declaration(&spelling.missing_imports());
    format!("package {}\n\n{imports}\n\n{code}", place.package)
}
