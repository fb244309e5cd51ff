//! A table as a group of tests, in the words of each runner.

use std::path::Path;

use itertools::Itertools;

use super::Imports;
use super::table::{Check, Row, Table};
use crate::languages::has_word;
use crate::languages::typescript::{extension, is_typed};

pub const CURRENT_BEHAVIOUR: &str =
    "// Expected values record what the code does now. Check that they are right.";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Runner {
    Vitest,
    Jest,
    Node,
}

impl Runner {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "vitest" => Some(Self::Vitest),
            "jest" => Some(Self::Jest),
            "node" => Some(Self::Node),
            _ => None,
        }
    }

    /// The one that a manifest names, or that the tests import, or else that can run the source.
    pub fn usual(
        manifests: &[String],
        source: &Path,
        imported: impl FnOnce() -> Option<Self>,
    ) -> Self {
        let declared = manifests.iter().find_map(|manifest| match () {
            _ if has_word(manifest, "vitest") => Some(Self::Vitest),
            _ if has_word(manifest, "jest") || manifest.contains("react-scripts") => {
                Some(Self::Jest)
            }
            _ => None,
        });
        // Node alone cannot run TypeScript or JSX in every version.
        let needs_compiler = is_typed(source) || extension(source) == "jsx";
        let loaders = ["\"tsx\"", "\"ts-node\"", "--test"];
        let has_loader =
            manifests.iter().any(|it| loaders.iter().any(|loader| it.contains(loader)));
        declared.or_else(imported).unwrap_or(if needs_compiler && !has_loader {
            Self::Vitest
        } else {
            Self::Node
        })
    }

    pub fn package(self) -> &'static str {
        match self {
            Self::Vitest => "vitest",
            Self::Jest => "@jest/globals",
            Self::Node => "node:test",
        }
    }

    pub fn imported_by(text: &str) -> Option<Self> {
        let is_quoted = |it: &Self| {
            ['"', '\'']
                .iter()
                .any(|quote| text.contains(&format!("{quote}{}{quote}", it.package())))
        };
        [Self::Vitest, Self::Jest, Self::Node].into_iter().find(is_quoted)
    }
}

/// A `describe` with one table for each kind of check.
pub fn group(title: &str, set_up: Option<&str>, table: &Table, imports: &mut Imports) -> String {
    let kinds = table.rows.iter().map(|it| it.check).sorted().dedup();
    let mut tests = kinds.map(|check| {
        let rows = table.rows.iter().filter(|it| it.check == check).collect_vec();
        test(table, check, &rows, imports)
    });
    let tests = tests.join("\n");
    let is_recorded = table.rows.iter().any(|it| it.is_recorded);
    let comment = if is_recorded { format!("\t{CURRENT_BEHAVIOUR}\n") } else { String::new() };
    let reminder = set_up.map(|it| format!("\t// {}\n", it.replace(['\u{2028}', '\u{2029}'], " ")));
    let (skip, reminder) = reminder.map_or(("", String::new()), |it| (".skip", it));
    format!(
        "{}{skip}({}, () => {{\n{reminder}{comment}{tests}}});\n",
        imports.of_runner("describe"),
        imports.style.quoted(title)
    )
}

fn test(table: &Table, check: Check, rows: &[&Row], imports: &mut Imports) -> String {
    let (last, last_type) = match check {
        Check::Equals | Check::Leaves(_) | Check::Todo => ("expected", "unknown"),
        Check::IsClose => ("expected", "number"),
        Check::HasFields | Check::LeavesFields(_) => ("expected", "Record<string, unknown>"),
        Check::Throws => ("error", "new (...args: any[]) => Error"),
    };
    let names = table.columns.iter().map(|(name, _)| name.as_str()).chain([last]).join(", ");
    let types = table.columns.iter().map(|(_, ty)| ty.as_str()).chain([last_type]).join(", ");
    let row = |row: &&Row| {
        format!("\t\t[{}, {}],\n", imports.style.quoted(&row.name), row.cells.join(", "))
    };
    let rows: String = rows.iter().map(row).collect();
    let test = imports.of_runner("test") + if check == Check::Todo { ".skip" } else { "" };
    let (assertion, mark) =
        (assertion(table, check, imports), if table.is_async { "async " } else { "" });
    let typed = |code: String| if imports.is_typed { code } else { String::new() };
    match imports.runner {
        Runner::Node => format!(
            "\tfor (const [name, {names}] of [\n{rows}\t]{}) {{\n\t\t{test}(name, {mark}() => {{\n\t\t\t{assertion};\n\t\t}});\n\t}}\n",
            typed(format!(" as [string, {types}][]")),
        ),
        _ => format!(
            "\t{test}.each{}([\n{rows}\t])({}, {mark}(_name, {names}) => {{\n\t\t{assertion};\n\t}});\n",
            typed(format!("<[string, {types}]>")),
            imports.style.quoted("%s"),
        ),
    }
}

pub fn assertion(table: &Table, check: Check, imports: &mut Imports) -> String {
    let call = &table.call;
    let actual = if table.is_async { format!("await {call}") } else { call.clone() };
    if let Check::Leaves(at) | Check::LeavesFields(at) = check {
        let check = if check == Check::Leaves(at) { Check::Equals } else { Check::HasFields };
        let tabs = if imports.runner == Runner::Node { "\t\t\t" } else { "\t\t" };
        let argument = Table {
            call: table.columns[at].0.clone(),
            is_async: false,
            columns: Vec::new(),
            rows: Vec::new(),
        };
        return format!("{actual};\n{tabs}{}", assertion(&argument, check, imports));
    }
    if imports.runner == Runner::Node {
        let assert = imports.assert();
        return match check {
            Check::IsClose => format!("{assert}.ok(Math.abs(Number({actual}) - expected) < 1e-9)"),
            Check::HasFields => {
                let any = if imports.is_typed { ": any" } else { "" };
                let lines = [
format!("const fields = (actual{any}, like{any}){any} =>"),
"\tlike?.constructor === Object && actual".into(),
"\t\t? Object.fromEntries(Object.keys(like).map((key) => [key, fields(actual[key], like[key])]))".into(),
"\t\t: actual;".into(),
format!("{assert}.deepStrictEqual(fields({actual}, expected), expected)"),
];
                lines.join("\n\t\t\t")
            }
            Check::Throws if table.is_async => format!("await {assert}.rejects({call}, error)"),
            Check::Throws => format!("{assert}.throws(() => {call}, error)"),
            _ => format!("{assert}.deepStrictEqual({actual}, expected)"),
        };
    }
    let expect = imports.of_runner("expect");
    match check {
        Check::IsClose => format!("{expect}({actual}).toBeCloseTo(expected, 9)"),
        Check::HasFields => format!("{expect}({actual}).toMatchObject(expected)"),
        Check::Throws if table.is_async => format!("await {expect}({call}).rejects.toThrow(error)"),
        Check::Throws => format!("{expect}(() => {call}).toThrow(error)"),
        _ => format!("{expect}({actual}).toEqual(expected)"),
    }
}
