//! Writes suites as tests, into the file's test module or into tests/.

mod cases;
mod checks;
mod lints;
mod maps;
mod paths;
pub mod sequences;
mod types;
mod values;

use itertools::Itertools;

use super::modules::Library;
use super::names::{Item, Place, Unit};
use super::outline::Kind;
use crate::files::{Sources, relative};
use crate::languages::{Layout, TestRequest, indentation, unused_name};
use crate::model::{Case, Edit, Expected, FileEdit, FilePath, Program, Suite, Value};
pub(super) use paths::Writer;

const INDENT: &str = "    ";

/// The suites of the functions of one module.
type Group<'a> = (Place, Vec<(Item, &'a Suite)>);

pub fn test_module(request: &TestRequest) -> Result<String, String> {
    let module = |(module, suites): &Group| {
        let tests = Tests::new(Writer::inside(request.sources, module, None), suites, "");
        Some(Layout::of(&module.unit.file.text, INDENT).fit(&tests?.as_module("tests")))
    };
    let modules = groups(request)?.iter().filter_map(module).collect_vec();
    if modules.is_empty() { Err(nothing_to_write(request)) } else { Ok(modules.join("\n")) }
}

pub fn insert_tests(request: &TestRequest) -> Result<Vec<FileEdit>, String> {
    let mut files: Vec<FileEdit> = Vec::new();
    let groups = groups(request)?;
    for group in &groups {
        let Some(new) = outside(request, group).or_else(|| inside(request.sources, group)) else {
            continue;
        };
        if Unit::open(request.sources, &new.path).is_some_and(|it| it.file.root().has_error()) {
            let shown = relative(&request.sources.root(&new.path), &new.path);
            return Err(format!("{shown} has a syntax error; mend it, then try again"));
        }
        match files.iter_mut().find(|it| it.path == new.path) {
            Some(file) => file.edits.extend(new.edits),
            None => files.push(new),
        }
    }
    if files.is_empty() { Err(nothing_to_write(request)) } else { Ok(files) }
}

pub fn can_test(
    sources: &Sources,
    function: &Program,
    arguments: &[Value],
    outcome: &Expected,
) -> bool {
    writer_for(sources, function)
        .is_some_and(|(mut writer, item)| writer.can_test(&item, function, arguments, outcome))
}

pub fn leaves_out(sources: &Sources, function: &Program, case: &Case) -> bool {
    writer_for(sources, function)
        .is_some_and(|(mut writer, item)| writer.leaves_out(&item, function, case))
}

fn writer_for<'a>(sources: &'a Sources, function: &Program) -> Option<(Writer<'a>, Item)> {
    let item = Unit::open(sources, &function.path)?.item_at(function.span)?;
    Some((Writer::inside(sources, &item.place().module(), None), item))
}

fn nothing_to_write(request: &TestRequest) -> String {
    let obstacle = |it: &Suite| {
        Some(format!("no test can call {}: {}", it.function.name, it.function.obstacle.as_ref()?))
    };
    request.suites.iter().find_map(obstacle).unwrap_or("no case can be written in Rust".into())
}

fn groups<'a>(request: &TestRequest<'a>) -> Result<Vec<Group<'a>>, String> {
    let mut groups: Vec<Group> = Vec::new();
    for suite in request.suites.iter().filter(|it| it.function.obstacle.is_none()) {
        let unit = Unit::open(request.sources, &suite.function.path);
        let function = unit.and_then(|it| it.item_at(suite.function.span));
        let function = function.ok_or_else(|| format!("{} is gone", suite.function.name))?;
        let module = function.place().module();
        match groups.iter_mut().find(|(it, _)| *it == module) {
            Some((_, suites)) => suites.push((function, suite)),
            None => groups.push((module, vec![(function, suite)])),
        }
    }
    Ok(groups)
}

/// Code with a tab for each level.
struct Tests {
    imports: String,
    code: String,
}

impl Tests {
    fn new(mut writer: Writer, suites: &[(Item, &Suite)], existing: &str) -> Option<Self> {
        let mut tests: Vec<String> = Vec::new();
        for (function, suite) in suites {
            let taken = [existing, &tests.concat()].concat();
            tests.extend(writer.suite(function, suite, &taken));
        }
        let code = tests.join("\n");
        (!code.is_empty()).then(|| Self { imports: writer.imports(&code), code })
    }

    fn whole(&self) -> String {
        [&self.imports, &self.code].into_iter().filter(|it| !it.is_empty()).join("\n")
    }

    fn as_module(&self, name: &str) -> String {
        format!("#[cfg(test)]\nmod {name} {{\n{}}}\n", indented(&self.whole(), "\t"))
    }
}

fn indented(code: &str, indent: &str) -> String {
    let line =
        |it: &str| if it.trim().is_empty() { it.to_owned() } else { format!("{indent}{it}") };
    code.split_inclusive('\n').map(line).collect()
}

fn test_module_of(sources: &Sources, module: &Place) -> Option<Place> {
    let entries = module.unit.outline.entries.iter();
    let modules = entries.positions(|it| it.kind == Kind::Module && it.scope == module.scope);
    let tests = modules
        .map(|at| module.unit.item(at))
        .filter(|it| it.attribute("cfg") == Some("cfg(test)"));
    tests.filter(|it| it.name.contains("test")).min_by_key(|it| it.name.len())?.module(sources)
}

/// In the test module beside the functions, which sees all that they see.
fn inside(sources: &Sources, (module, suites): &Group) -> Option<FileEdit> {
    let existing = test_module_of(sources, module);
    let target = existing.as_ref().unwrap_or(module);
    let writer = Writer::inside(sources, module, existing.clone());
    let tests = Tests::new(writer, suites, &target.unit.file.text)?;
    let edits = match &existing {
        Some(existing) => extend(existing, &tests),
        None => {
            let scope = &module.unit.outline.scopes[module.scope];
            vec![append(
                module,
                &tests.as_module(&unused_name(&scope.names.keys().join(" "), "tests", "_")),
            )]
        }
    };
    let file = &target.unit.file;
    Some(FileEdit { path: file.path.clone(), before: Some(file.text.clone()), edits })
}

/// In tests/, if the project keeps its tests there and they can do all that is asked from there.
fn outside(request: &TestRequest, group: &Group) -> Option<FileEdit> {
    let (sources, (module, suites)) = (request.sources, group);
    let source = &module.unit.file.path;
    let library = Library::of(sources, source)?;
    let library =
        Option::as_ref(&library).filter(|it| module.root(sources).unit.file.path == it.root)?;
    let folder = library.folder.join("tests");
    let has_tests =
        sources.list(&folder).iter().any(|it| it.extension().is_some_and(|it| it == "rs"));
    let is_habit = has_tests
        && !module.unit.file.text.contains("#[cfg(test)]")
        && request.tested_in.is_empty();
    let path = match request.tested_in.first().filter(|it| it.parent() == Some(&folder)) {
        Some(tested) => tested.clone(),
        None if library.finds_tests && (is_habit || request.folder.is_some()) => {
            let name =
                module.declaration(sources).map_or(library.name.clone(), |it| it.name.to_string());
            FilePath::from(request.folder.as_ref().unwrap_or(&folder).join(name + ".rs"))
        }
        None => return None,
    };
    let existing = Place::file(sources, &path);
    let text = existing.as_ref().map(|it| it.unit.file.text.clone());
    let writer = Writer::outside(sources, module, existing.clone(), &library.name);
    let tests = Tests::new(writer, suites, text.as_deref().unwrap_or_default())?;
    let nearby = Tests::new(Writer::inside(sources, module, None), suites, "")?;
    let extent = |it: &Tests| (it.code.lines().count(), it.code.matches("#[ignore").count());
    (module.scope == 0 && extent(&tests) == extent(&nearby)).then_some(())?;
    Some(match existing {
        Some(existing) => FileEdit { path, before: text, edits: extend(&existing, &tests) },
        None => {
            FileEdit::create(path, Layout::of(&module.unit.file.text, INDENT).fit(&tests.whole()))
        }
    })
}

/// Adds tests to a module, with their imports after its last `use`.
fn extend(module: &Place, tests: &Tests) -> Vec<Edit> {
    let (text, entries) = (&module.unit.file.text, &module.unit.outline.entries);
    let imports =
        entries.iter().filter(|it| it.scope == module.scope && matches!(it.kind, Kind::Import(_)));
    let line_end = |at: usize| Some(at).filter(|_| text[at..].starts_with(['\r', '\n']));
    match imports.filter_map(|it| Some((it.span.start, line_end(it.span.end)?))).max() {
        Some((start, end)) if !tests.imports.is_empty() => {
            let layout = Layout::of(text, INDENT);
            let lines = indented(&layout.fit(tests.imports.trim_end()), indent_at(text, start));
            vec![
                Edit::insert(end, format!("{}{lines}", layout.line_end)),
                append(module, &tests.code),
            ]
        }
        _ => vec![append(module, &tests.whole())],
    }
}

fn indent_at(text: &str, offset: usize) -> &str {
    indentation(&text[text[..offset].rfind('\n').map_or(0, |it| it + 1)..])
}

/// Adds code at the end of a file or of an inline module.
fn append(module: &Place, code: &str) -> Edit {
    let text = &module.unit.file.text;
    let layout = Layout::of(text, INDENT);
    if module.scope == 0 {
        return layout.append(text, 1, code);
    }
    let span = module.unit.outline.scopes[module.scope].span;
    let (outer, closing) = (indent_at(text, span.start), span.end - 1);
    let (end, line_end) = (text[..closing].trim_end().len(), layout.line_end);
    let code = indented(&layout.fit(code.trim_end()), &format!("{outer}{}", layout.indent));
    let gap = line_end.repeat(if text[..end].ends_with('{') { 1 } else { 2 });
    let close = if text[end..closing].contains('\n') {
        String::new()
    } else {
        format!("{line_end}{outer}")
    };
    Edit::insert(end, format!("{gap}{code}{close}"))
}
