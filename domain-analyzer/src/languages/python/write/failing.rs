//! Tests in which a mock makes a call fail.

use itertools::Itertools;

use super::literals::{is_writable, quoted};
use super::table::{Check, Table};
use super::{CURRENT_BEHAVIOUR, Imports, snake_case};
use crate::languages::python::errors;
use crate::languages::python::names::{Names, Symbol};
use crate::languages::unused_name;
use crate::model::*;

const MOCK: &str = "failing";
/// Modules that only compute or log.
const STEADY: &str = "math re logging warnings itertools functools operator collections string \
    typing copy datetime time decimal fractions enum dataclasses os.path";

/// How a call fails, if it is one that may.
pub fn usual_error(names: &Names, callee: &Callee, is_handled: bool) -> Option<Name> {
    let (first, rest) = callee.parts();
    let is_class =
        |name: &str| name.rsplit('.').next().is_some_and(|it| it.starts_with(char::is_uppercase));
    let may_fail = match (callee.root, names.lookup(&callee.written), names.lookup(first)) {
        _ if first.to_lowercase().trim_start_matches('_').starts_with("log")
            && !rest.is_empty() =>
        {
            false
        }
        (Root::Parameter(_), ..) => true,
        (Root::Local, ..) => is_handled,
        (_, Symbol::Function(_), _) => true,
        (_, Symbol::External(name), _) if !name.contains('.') => {
            ["open", "input"].contains(&&*name)
        }
        (_, Symbol::External(name), _) => {
            let is_steady = STEADY
                .split_whitespace()
                .any(|it| name.strip_prefix(it).is_some_and(|it| it.starts_with('.')));
            !is_steady && (is_handled || !is_class(&name))
        }
        (_, _, Symbol::Value(value)) => {
            let made_by = value.span.of(&value.file.text).split_once('(').map_or("", |it| it.0);
            is_class(made_by)
                && !made_by.contains(['[', '{', ' '])
                && !["Counter", "OrderedDict"].iter().any(|it| made_by.ends_with(it))
        }
        _ => false,
    };
    may_fail.then(|| "OSError".into())
}

/// For pytest. `None` if the callee cannot be mocked.
pub(super) fn tests(
    suite: &Suite,
    names: &Names,
    imports: &mut Imports,
    taken: &str,
) -> Option<String> {
    let (failure, function) = (suite.failure.as_ref()?, &suite.function);
    let lacks_receiver =
        || function.has_receiver() && !suite.cases.iter().all(|it| is_writable(&it.inputs[0]));
    let target = match failure.callee.root {
        Root::File => format!("{}.{}", imports.module_of(&function.path)?, failure.callee.written),
        Root::Parameter(0) if lacks_receiver() => return None,
        Root::Parameter(_) => String::new(),
        Root::Local => return None,
    };
    let class = imports.error(&function.path, &failure.error)?;
    let error = if is_made_bare(names, &failure.error) {
        class
    } else {
        format!("{class}.__new__({class})")
    };
    let mut tests: Vec<String> = Vec::new();
    for case in &suite.cases {
        let name = format!("test_{}_{}", snake_case(&function.name), snake_case(&suite.topic));
        let name = unused_name(&[taken, &tests.concat()].join("\n"), &name, "_");
        let test = Test { callee: &failure.callee, target: &target, error: &error };
        tests.push(test.code(&name, &suite.with_only(case), imports));
    }
    Some(tests.join("\n\n"))
}

/// Whether an error is known to need no arguments.
fn is_made_bare(names: &Names, error: &str) -> bool {
    match names.lookup(error) {
        Symbol::Class(class) => {
            !class.definition.span.of(&class.definition.file.text).contains("__init__")
        }
        _ => errors::is_built_in(error) && !error.starts_with("Unicode"),
    }
}

struct Test<'a> {
    callee: &'a Callee,
    /// For `monkeypatch`. Empty where the callee comes with an argument.
    target: &'a str,
    error: &'a str,
}

impl Test<'_> {
    fn code(&self, name: &str, suite: &Suite, imports: &mut Imports) -> String {
        let (table, mock) =
            (Table::new(suite, imports, true), imports.member("unittest.mock", "Mock"));
        let (row, call) = (&table.rows[0], &table.call);

        let (mark, assertion) = match &row.check {
            Check::Returns { value, view, .. } => {
                let (steps, actual) = table.actual(*view, "");
                (
                    CURRENT_BEHAVIOUR.into(),
                    format!("expected = {value}\n{steps}assert {actual} == expected"),
                )
            }
            Check::Raises(error) => (
                CURRENT_BEHAVIOUR.into(),
                format!("with {}.raises({error}):\n\t{call}", imports.module("pytest")),
            ),
            Check::Todo(why) => (
                format!("@{}.mark.skip(reason={})", imports.module("pytest"), quoted(why)),
                format!("assert {call} == ..."),
            ),
        };
        let mut lines = vec![
            format!("\"\"\"{}.\"\"\"", row.name),
            format!("{MOCK} = {mock}(side_effect={})", self.error),
        ];
        lines.extend(self.arrangement(suite, &table, &mock));
        lines.extend([assertion, format!("{MOCK}.assert_called()")]);
        let body = lines.iter().flat_map(|it| it.lines()).map(|it| format!("\t{it}\n")).join("");
        let fixture = if self.target.is_empty() { "" } else { "monkeypatch" };
        format!("{mark}\ndef {name}({fixture}):\n{body}")
    }

    /// The arguments, and the mock in its place.
    fn arrangement(&self, suite: &Suite, table: &Table, mock: &str) -> Vec<String> {
        let holding = |path: &str| match path {
            "" => MOCK.to_owned(),
            _ if path.contains('.') => format!("{mock}(**{{{}: {MOCK}}})", quoted(path)),
            _ => format!("{mock}({path}={MOCK})"),
        };
        let cells = std::iter::zip(&table.columns, &table.rows[0].cells);
        let mut lines = cells.map(|(name, value)| format!("{name} = {value}")).collect_vec();
        let ((first, path), function) = (self.callee.parts(), &suite.function);
        let Root::Parameter(at) = self.callee.root else {
            let option = if ["open", "input"].contains(&first) { ", raising=False" } else { "" };
            lines.push(format!("monkeypatch.setattr({}, {MOCK}{option})", quoted(self.target)));
            return lines;
        };
        let column =
            table.columns.iter().position(|it| it.trim_end_matches("_value") == first).unwrap_or(0);
        let (name, (field, rest)) =
            (&table.columns[column], path.split_once('.').unwrap_or((path, "")));
        match suite.cases[0].inputs[at] {
            Value::Record(..) if function.text.contains("frozen=True") => {
                lines.push(format!(
                    "object.__setattr__({name}, {}, {})",
                    quoted(field),
                    holding(rest)
                ));
            }
            Value::Record(..) => lines.push(format!("{name}.{field} = {}", holding(rest))),
            _ => lines[column] = format!("{name} = {}", holding(path)),
        }
        lines
    }
}
