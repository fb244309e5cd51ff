//! Writes suites as tests, into a new file or the user's own.

mod failing;
mod imports;
mod placing;
mod runners;
pub mod sequences;
mod table;
mod values;

use super::names::Names;
use crate::files::relative;
use crate::languages::{Layout, TestRequest};
use crate::model::{Edit, FileEdit, FilePath};
pub(super) use failing::usual_error;
pub(super) use imports::Imports;
pub(super) use placing::Project;
use runners::Runner;
pub(super) use table::Table;

const INDENT: &str = "  ";

pub fn test_module(request: &TestRequest) -> Result<String, String> {
    let project = Project::of(request)?;
    Ok(new_file(request, &project, project.new_test_file()).after())
}

pub fn insert_tests(request: &TestRequest) -> Result<Vec<FileEdit>, String> {
    let project = Project::of(request)?;
    let Some((existing, runner)) = project.existing_test_file() else {
        return Ok(vec![new_file(request, &project, project.new_test_file())]);
    };
    let file = existing.file().clone();
    if file.root().has_error() {
        let shown = relative(&request.sources.root(&file.path), &file.path);
        return Err(format!("{shown} has a syntax error; mend it, then try again"));
    }
    let mut imports = Imports::new(&project, &file.path, Some(&existing), runner);
    let code = tests(request, &mut imports, &file.text);
    let layout = Layout::of(&file.text, INDENT);
    let mut edits = Vec::from_iter(header(&existing, &layout, &imports));
    edits.push(layout.append(&file.text, 1, &code));
    Ok(vec![FileEdit { path: file.path.clone(), before: Some(file.text.clone()), edits }])
}

fn new_file(request: &TestRequest, project: &Project, path: FilePath) -> FileEdit {
    let mut imports = Imports::new(project, &path, None, project.runner);
    let code = tests(request, &mut imports, "");
    let text = format!("{}\n\n{code}", imports.lines());
    let layout = Layout::of(&project.source.file().text, INDENT);
    FileEdit::create(path.clone(), layout.fit(&text))
}

/// The code of all suites, with a tab for each level.
fn tests(request: &TestRequest, imports: &mut Imports, existing: &str) -> String {
    let mut tests: Vec<String> = Vec::new();
    for suite in request.suites {
        if let Some(mocked) = failing::tests(suite, imports) {
            tests.push(mocked);
            continue;
        }
        let suite = &suite.unmocked();
        let is_taken = |title: &String| {
            let title = imports.style.quoted(title);
            existing.contains(&title) || tests.iter().any(|it| it.contains(&title))
        };
        let plain = format!("{}: {}", suite.function.name, suite.topic);
        let numbered = (2..).map(|number| format!("{plain} ({number})"));
        let title = std::iter::once(plain.clone()).chain(numbered).find(|it| !is_taken(it));
        let table = Table::new(suite, imports);
        tests.push(runners::group(
            &title.unwrap_or(plain),
            suite.set_up.as_deref(),
            &table,
            imports,
        ));
    }
    imports.style.finish(&tests.join("\n"))
}

/// New imports go after those at the top of the file, or else before its first statement.
fn header(file: &Names, layout: &Layout, imports: &Imports) -> Option<Edit> {
    let lines = Some(imports.lines()).filter(|it| !it.is_empty())?;
    let (text, statements) = (&file.file().text, file.file().root().children());
    let is_header = |statement: &str| {
        statement.starts_with(['"', '\'', '#'])
            || statement.starts_with("import ")
            || ["const", "let", "var"].iter().any(|it| statement.starts_with(it))
                && statement.contains("= require(")
    };
    let Some(last) = statements.iter().take_while(|it| is_header(it.text())).last() else {
        return Some(match statements.first() {
            Some(first) => Edit::insert(first.span().start, layout.fit(&format!("{lines}\n\n"))),
            None => layout.append(text, 0, &format!("{lines}\n")),
        });
    };
    let rest = text[last.span().end..].lines().next().unwrap_or_default();
    let comment = if rest.trim_start().starts_with("//") { rest.len() } else { 0 };
    let separator =
        if comment > 0 || rest.trim().is_empty() || lines.ends_with(';') { "" } else { ";" };
    Some(Edit::insert(last.span().end + comment, layout.fit(&format!("\n{lines}{separator}"))))
}
