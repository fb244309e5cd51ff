//! Tests in which a mock makes a call fail, for Vitest and Jest.

use itertools::Itertools;

use super::runners::{CURRENT_BEHAVIOUR, assertion};
use super::table::{Check, Table};
use super::values::CAST;
use super::{Imports, Runner};
use crate::languages::typescript::names::{Import, Names, Symbol, imported_file};
use crate::model::*;

const MOCK: &str = "failing";

/// How a call fails, if it is one that may.
pub fn usual_error(
    names: &Names,
    function: &Program,
    callee: &Callee,
    is_handled: bool,
) -> Option<Name> {
    let first = callee.parts().0.to_lowercase();
    let may_fail = match (callee.root, names.lookup(&callee.written, function.span)) {
        _ if first == "console" || callee.written.to_lowercase().contains("logger.") => false,
        (Root::Parameter(_), _) => true,
        (Root::File, Symbol::Global(name)) => name == "fetch",
        (Root::File, Symbol::Package(name)) => {
            !name.trim_start_matches("node:").starts_with("path.")
        }
        (Root::File, _) if import_of(names, callee).is_some() => true,
        _ => is_handled,
    };
    may_fail.then(|| "Error".into())
}

fn import_of(names: &Names, callee: &Callee) -> Option<Import> {
    let (first, rest) = callee.parts();
    let (.., import) = names.module.imports().into_iter().find(|it| **it.0 == *first)?;
    Some(rest.split_terminator('.').fold(import.clone(), |it, name| it.then(name.into())))
}

/// The lines that put the mock in its place, and the one that takes it away.
#[derive(Default)]
struct Mocking {
    before: Vec<String>,
    after: Option<String>,
}

/// `None` if the callee cannot be mocked.
pub(super) fn tests(suite: &Suite, imports: &mut Imports) -> Option<String> {
    let (callee, project) = (&suite.failure.as_ref()?.callee, imports.project);
    let import = import_of(&project.source, callee).filter(|_| callee.root == Root::File);
    let has_receiver = |it: &Case| matches!(it.inputs[0], Value::Record(..));
    let can_mock = match (imports.runner, callee.root) {
        (Runner::Node, _) | (_, Root::Local) => false,
        (Runner::Jest, _) if project.is_of_modules() => false,
        (_, Root::Parameter(at)) => {
            at > 0 || !suite.function.has_receiver() || suite.cases.iter().all(has_receiver)
        }
        // Vitest leaves `require` alone.
        (runner, _) if import.is_some() => {
            runner == Runner::Jest || project.source.module.is_ecmascript
        }
        _ => &*callee.written == "fetch",
    };
    can_mock.then_some(())?;
    let tool = imports.of_runner(if imports.runner == Runner::Jest { "jest" } else { "vi" });
    let mocking = match (import, callee.root) {
        (Some(import), _) => module_mocking(&import, &tool, imports),
        (None, Root::File) => spying("globalThis", "fetch", &tool, imports),
        _ => Mocking::default(),
    };
    let tests = suite
        .cases
        .iter()
        .map(|case| test(&suite.with_only(case), callee, &tool, &mocking, imports));
    Some(tests.collect_vec().join("\n"))
}

fn module_mocking(import: &Import, tool: &str, imports: &Imports) -> Mocking {
    let (source, style) = (&imports.project.source, &imports.style);
    let file = imported_file(source.sources, &source.file().path, &import.specifier)
        .filter(|_| import.specifier.starts_with('.'));
    let specifier =
        style.quoted(&file.map_or(import.specifier.to_string(), |it| imports.specifier(&it)));
    let object = if imports.is_typed { "<object>" } else { "" };
    let factory = match (&import.path[..], imports.runner) {
        ([], _) => format!("() => {MOCK}"),
        ([name], Runner::Jest) => {
            format!(
                "() => ({{ __esModule: true, ...{tool}.requireActual{object}({specifier}), {}: {MOCK} }})",
                style.key(name)
            )
        }
        ([name], _) => format!(
            "async () => ({{ ...(await {tool}.importActual{object}({specifier})), {}: {MOCK} }})",
            style.key(name)
        ),
        ([way @ .., name], _) => {
            let owner =
                way.iter().fold(imports.loading(&specifier), |owner, it| style.member(&owner, it));
            return spying(&owner, name, tool, imports);
        }
    };
    let undo = if imports.runner == Runner::Jest { "dontMock" } else { "doUnmock" };
    Mocking {
        before: vec![format!("{tool}.doMock({specifier}, {factory});")],
        after: Some(format!("{tool}.{undo}({specifier});")),
    }
}

fn spying(owner: &str, name: &str, tool: &str, imports: &Imports) -> Mocking {
    let (cast, name) = (if imports.is_typed { " as any" } else { "" }, imports.style.quoted(name));
    let spy =
        format!("const spy = {tool}.spyOn({owner}{cast}, {name}).mockImplementation({MOCK});");
    Mocking { before: vec![spy], after: Some("spy.mockRestore();".into()) }
}

/// The function is loaded anew, once the mock is in place.
fn test(
    suite: &Suite,
    callee: &Callee,
    tool: &str,
    mocking: &Mocking,
    imports: &mut Imports,
) -> String {
    let mut inner = imports.anew();
    let table = Table::new(suite, &mut inner);
    let row = &table.rows[0];
    let load = |(specifier, export, local): (&str, Option<&str>, &str)| {
        let module = inner.loading(&inner.style.quoted(specifier));
        let export = export.or(module.contains("await").then_some("default"));
        format!(
            "const {local} = {};",
            export.map_or(module.clone(), |it| inner.style.member(&module, it))
        )
    };
    let mut lines = inner.bindings().map(load).collect_vec();
    let holding = |path: &str| {
        path.rsplit_terminator('.').fold(MOCK.to_owned(), |inner, name| {
            format!("{{ {}: {inner} }}", imports.style.key(name))
        })
    };
    let path = callee.parts().1;
    for (at, ((name, ty), cell)) in std::iter::zip(&table.columns, &row.cells).enumerate() {
        let (ty, cast) =
            if imports.is_typed { (format!(": {ty}"), CAST) } else { (String::new(), "") };
        let value = match &suite.cases[0].inputs[at] {
            _ if callee.root != Root::Parameter(at) => cell.clone(),
            Value::Record(..) => {
                format!("Object.assign({}, {}){cast}", cell.trim_end_matches(cast), holding(path))
            }
            _ => format!("{}{cast}", holding(path)),
        };
        lines.push(format!("const {name}{ty} = {value};"));
    }
    let last = if row.check == Check::Throws { "error" } else { "expected" };
    lines.push(format!("const {last} = {};", row.cells.last().map_or("", String::as_str)));
    lines.push(format!("{};", assertion(&table, row.check, imports)));
    lines.push(format!("{}({MOCK}).toHaveBeenCalled();", imports.of_runner("expect")));
    if let Some(after) = &mocking.after {
        let tried = lines.iter().map(|it| format!("\t{it}"));
        let end = ["} finally {".into(), format!("\t{after}"), "}".into()];
        lines = itertools::chain!(["try {".to_owned()], tried, end).collect();
    }
    let mock = format!(
        "const {MOCK} = {tool}.fn(() => {{\n\t\tthrow new Error({});\n\t}});",
        imports.style.quoted("injected")
    );
    let all =
        itertools::chain!([mock, format!("{tool}.resetModules();")], mocking.before.clone(), lines);
    let (note, skip) = if row.check == Check::Todo {
        (String::new(), ".skip")
    } else {
        (format!("{CURRENT_BEHAVIOUR}\n"), "")
    };
    let (test, name) = (imports.of_runner("test"), imports.style.quoted(&row.name));
    format!(
        "{note}{test}{skip}({name}, async () => {{\n{}}});\n",
        all.map(|it| format!("\t{it}\n")).join("")
    )
}
