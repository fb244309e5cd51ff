//! Writes suites as tests, into a new file or the user's own.

mod config;
mod failing;
mod header;
mod imports;
mod literals;
mod placing;
mod pytest;
mod search_path;
pub mod sequences;
mod table;
#[cfg(test)]
mod tests;
mod unittest;

use std::path::Path;

pub use failing::usual_error;
pub use imports::Imports;
pub use search_path::SearchPath;
pub use table::{call_with_literals, can_test};

use super::names::Names;
use crate::files::relative;
use crate::languages::snake_case;
use crate::languages::{Layout, Syntax, TestRequest};
use crate::model::{Edit, FileEdit, FilePath};
use table::Table;

/// The line length that Black and Ruff keep to.
const WIDTH: usize = 88;
const INDENT: &str = "    ";
const CURRENT_BEHAVIOUR: &str =
    "# Expected values record what the code does now. Check that they are right.";

pub fn test_module(request: &TestRequest) -> Result<String, String> {
    let path = placing::test_file(request, source(request)?);
    let runner = runner(request, &path);
    Ok(new_file(request, &path, runner)?.after())
}

pub fn insert_tests(request: &TestRequest) -> Result<Vec<FileEdit>, String> {
    let (sources, path) = (request.sources, placing::test_file(request, source(request)?));
    let (runner, shown) = (runner(request, &path), relative(&sources.root(&path), &path));
    let Some(existing) = Names::of(sources, &path) else {
        return match sources.exists(&path) {
            true => Err(format!("{shown} cannot be read")),
            false => Ok(vec![new_file(request, &path, runner)?]),
        };
    };
    let file = existing.file.clone();
    if let Some(line) = file.first_error_line() {
        return Err(format!("{shown} has a syntax error on line {line}; mend it, then try again"));
    }
    // Its arguments would be forced on our tests, and pytest would then collect none of the file.
    let parametrizes_all =
        |code: &str| code.starts_with("pytestmark") && code.contains("parametrize");
    if file.root().children().iter().any(|statement| parametrizes_all(statement.text())) {
        return Err(format!(
            "{shown} parametrizes all its tests; put the output of `gen` elsewhere"
        ));
    }
    let search_path = SearchPath::for_test(sources, source(request)?, &path, &file.text)?;
    let mut imports = Imports::new(sources, search_path, Some(existing.clone()));
    let code = tests(request, runner, &mut imports, &file.text);
    let (layout, lines) = (Layout::of(&file.text, INDENT), imports.into_lines());
    let edits = match file.root().children().is_empty() {
        true => vec![layout.append(&file.text, 1, &header::with_code(&lines, &code))],
        false => {
            [header::edits(&existing, &layout, &lines), vec![place(&existing, &layout, &code)]]
                .concat()
        }
    };
    Ok(vec![FileEdit { path, before: Some(file.text.clone()), edits }])
}

#[derive(Clone, Copy)]
enum Runner {
    Pytest,
    Unittest,
}

fn source<'a>(request: &'a TestRequest) -> Result<&'a FilePath, String> {
    let suite = request.suites.first().ok_or("there are no cases to write")?;
    Ok(&suite.function.path)
}

fn runner(request: &TestRequest, path: &FilePath) -> Runner {
    match request.runner {
        Some("unittest") => Runner::Unittest,
        None if placing::uses_unittest(request.sources, path) => Runner::Unittest,
        _ => Runner::Pytest,
    }
}

fn new_file(request: &TestRequest, path: &FilePath, runner: Runner) -> Result<FileEdit, String> {
    let search_path = SearchPath::for_test(request.sources, source(request)?, path, "")?;
    let mut imports = Imports::new(request.sources, search_path, None);
    let code = tests(request, runner, &mut imports, "");
    let source_text = request.sources.read(source(request)?).unwrap_or_default();
    let text =
        Layout::of(&source_text, INDENT).fit(&header::with_code(&imports.into_lines(), &code));
    Ok(FileEdit::create(path.clone(), text))
}

/// The code of all suites, with a tab for each level.
fn tests(request: &TestRequest, runner: Runner, imports: &mut Imports, existing: &str) -> String {
    let mut tests: Vec<String> = Vec::new();
    for suite in request.suites {
        let taken = [existing, &tests.concat()].join("\n");
        let names = Names::of(request.sources, &suite.function.path)
            .filter(|_| matches!(runner, Runner::Pytest));
        if let Some(mocked) = names.and_then(|it| failing::tests(suite, &it, imports, &taken)) {
            tests.push(mocked);
            continue;
        }
        let suite = &suite.unmocked();
        tests.push(match runner {
            Runner::Pytest => pytest::tests(&Table::new(suite, imports, true), imports, &taken),
            Runner::Unittest => {
                unittest::class(&Table::new(suite, imports, false), imports, &taken)
            }
        });
    }
    tests.join("\n\n")
}

/// At the end, but before the lines that run the file as a script.
fn place(file: &Names, layout: &Layout, code: &str) -> Edit {
    let (text, statements) = (&file.file.text, file.file.root().children());
    let runs_the_file = |it: &Syntax| {
        it.field("condition").is_some_and(|test| test.text().contains("__name__"))
            || it.text().starts_with("unittest.main(")
    };
    match statements
        .iter()
        .rev()
        .take_while(|it| !it.kind().ends_with("_definition"))
        .position(runs_the_file)
    {
        None => layout.append(text, 2, code),
        Some(from_end) => match statements[..statements.len() - from_end - 1].last() {
            Some(before) => Edit::insert(
                header::line_end(text, before.span().end),
                layout.fit(&format!("\n\n\n{}", code.trim_end())),
            ),
            None => Edit::insert(statements[0].span().start, layout.fit(&format!("{code}\n\n"))),
        },
    }
}

/// `open`, the items and `close`: on one line if that fits, and else each item on its own.
fn wrapped(depth: usize, open: &str, items: &[String], close: &str) -> String {
    let (tabs, line) = ("\t".repeat(depth), format!("{open}{}{close}", items.join(", ")));
    if depth * INDENT.len() + line.chars().count() <= WIDTH || items.is_empty() {
        return format!("{tabs}{line}\n");
    }
    let lines: String = items.iter().map(|item| format!("{tabs}\t{item},\n")).collect();
    format!("{tabs}{open}\n{lines}{tabs}{close}\n")
}

/// `CartItem.total` as `cart_item_total`.
fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
