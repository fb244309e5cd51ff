//! Writes suites as JUnit 5 tests, into a new class or the user's own.

mod assertions;
mod collections;
mod imports;
mod junit;
mod objects;
mod placing;
mod rows;
pub mod sequences;
mod texts;
mod values;

use std::sync::Arc;

pub use placing::is_test_path;

use super::names::{Class, Method, Unit};
use crate::files::relative;
use crate::languages::{Layout, TestRequest};
use crate::model::{Edit, FileEdit, FilePath};
pub(super) use imports::Imports;
use placing::Place;
pub(super) use rows::call_with_literals;

const INDENT: &str = "    ";

pub fn test_module(request: &TestRequest) -> Result<String, String> {
    let methods = methods(request)?;
    let tested = outermost(&methods)?;
    Ok(new_file(request, &methods, &placing::usual_file(request, &tested))?.unwrap_or_default())
}

pub fn insert_tests(request: &TestRequest) -> Result<Vec<FileEdit>, String> {
    let methods = methods(request)?;
    let edit = match placing::find(request, &outermost(&methods)?) {
        Place::New(path) => {
            new_file(request, &methods, &path)?.map(|text| FileEdit::create(path, text))
        }
        Place::In(class) => extend(request, &methods, &class),
        Place::Broken(unit) => {
            let (path, line) = (&unit.file.path, unit.file.first_error_line().unwrap_or(1));
            let shown = relative(&request.sources.root(path), path);
            return Err(format!(
                "{shown} has a syntax error on line {line}; mend it, then try again"
            ));
        }
    };
    Ok(edit.into_iter().collect())
}

/// The method of each suite.
fn methods(request: &TestRequest) -> Result<Vec<Method>, String> {
    let method = |suite: &crate::model::Suite| {
        let unit: Option<Arc<Unit>> = Unit::of(request.sources, &suite.function.path);
        let method = unit.and_then(|it| it.method_at(suite.function.name_span));
        method.ok_or_else(|| format!("{} is no longer in its file", suite.function.name))
    };
    request.suites.iter().map(method).collect()
}

fn outermost(methods: &[Method]) -> Result<Class, String> {
    let class = methods.first().and_then(|method| method.class.enclosing().last());
    class.ok_or_else(|| "there are no cases to write".into())
}

/// `None` if no case can be written.
fn new_file(
    request: &TestRequest,
    methods: &[Method],
    path: &FilePath,
) -> Result<Option<String>, String> {
    let tested = outermost(methods)?;
    let mut imports = Imports::new(request.sources, &tested, None);
    let code = tests(request, methods, &mut imports, "");
    let package =
        Some(tested.package()).filter(|it| !it.is_empty()).map(|it| format!("package {it};\n\n"));
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let text =
        format!("{}{}class {name} {{\n{code}}}\n", package.unwrap_or_default(), imports.header());
    Ok((!code.is_empty()).then(|| Layout::of(&tested.unit.file.text, INDENT).fit(&text)))
}

fn extend(request: &TestRequest, methods: &[Method], class: &Class) -> Option<FileEdit> {
    let file = &class.unit.file;
    let mut imports = Imports::new(request.sources, &outermost(methods).ok()?, Some(class));
    let code =
        Some(tests(request, methods, &mut imports, &file.text)).filter(|it| !it.is_empty())?;
    let (layout, closing_brace) = (Layout::of(&file.text, INDENT), class.span.end - 1);
    let members = file.text[..closing_brace].trim_end();
    let before = if members.ends_with('{') { "\n" } else { "\n\n" };
    let (at, after) = match file.text[members.len()..closing_brace].find(['\r', '\n']) {
        Some(line_end) => (members.len() + line_end, ""),
        None => (closing_brace, "\n"),
    };
    let mut edits = imports.edits(&layout);
    edits.push(Edit::insert(at, layout.fit(&format!("{before}{}{after}", code.trim_end()))));
    Some(FileEdit { path: file.path.clone(), before: Some(file.text.clone()), edits })
}

/// The members for all suites, with a tab for each level.
fn tests(
    request: &TestRequest,
    methods: &[Method],
    imports: &mut Imports,
    existing: &str,
) -> String {
    let (mut members, mut taken) = (Vec::new(), existing.to_owned());
    for (suite, method) in std::iter::zip(request.suites, methods) {
        let name = camel_case(&format!("{} {}", method.name, suite.topic));
        let mut is_noted = false;
        for table in rows::tables(suite, method, imports) {
            let needs_note = table.is_recorded && !std::mem::replace(&mut is_noted, true);
            let member =
                junit::test(&table, suite.set_up.as_deref(), &name, needs_note, &taken, imports);
            taken += &member;
            members.push(member);
        }
    }
    members.join("\n")
}

/// `Cart decision table` as `cartDecisionTable`.
fn camel_case(words: &str) -> String {
    let words =
        words.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty());
    let mut name = String::new();
    for (at, word) in words.enumerate() {
        let mut letters = word.chars();
        name.extend(
            letters
                .next()
                .map(|it| if at == 0 { it.to_ascii_lowercase() } else { it.to_ascii_uppercase() }),
        );
        name.extend(letters);
    }
    name
}
