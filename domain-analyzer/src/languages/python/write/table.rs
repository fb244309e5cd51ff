//! A suite as rows of Python expressions and the call that takes them, for either runner.

use itertools::Itertools;

use super::literals::{approximate, has_nan, is_comparable, is_writable, literal};
use super::{Imports, snake_case};
use crate::model::*;

/// Names that the written tests or pytest use for something else.
const RESERVED: &[&str] =
    &["request", "expected", "error", "result", "case", "cases", "self", "pytest", "getattr"];
/// Stands for what the user has to supply. No result equals it.
const BLANK: &str = "...";

pub struct Table {
    /// In snake case: `cart_total`, `decision_table`.
    pub function: String,
    pub topic: String,
    pub set_up: Option<String>,
    pub columns: Vec<String>,
    /// The call, with the columns as its arguments.
    pub call: String,
    /// The position of each column's parameter.
    passed: Vec<usize>,
    /// The name of `operator.attrgetter`, if some fields are those of fields.
    attrgetter: Option<String>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: String,
    pub cells: Vec<String>,
    pub check: Check,
    /// The expected value or error does not come from a spec.
    pub is_recorded: bool,
}

/// What is compared with the expected value.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct View {
    /// This argument after the call, and not the result.
    argument: Option<usize>,
    /// It is an object without equality, and the expected value names some of its fields.
    by_fields: bool,
    /// It is a list of such objects.
    is_list: bool,
    /// It is an iterator, whose items are compared.
    gathers: bool,
}

pub enum Check {
    Returns { value: String, is_float: bool, view: View },
    Raises(String),
    Todo(String),
}

impl Table {
    pub fn new(suite: &Suite, imports: &mut Imports, has_approx: bool) -> Self {
        let function = &*suite.function;
        let passed = passed(function, &suite.cases);
        let is_nested = |case: &Case| matches!(&case.expected, Expected::Returns(it, _) if known_fields(it).is_some_and(|it| it.iter().any(|(name, _)| name.contains('.'))));
        let attrgetter =
            suite.cases.iter().any(is_nested).then(|| imports.member("operator", "attrgetter"));
        let row = |case: &Case| {
            let cell = |at: &usize| match &case.inputs[*at] {
                value if is_writable(value) => literal(value, imports),
                _ => BLANK.to_owned(),
            };
            let cells = passed.iter().map(cell).collect();
            let check = match missing(function, &passed, case) {
                Some(reason) => Check::Todo(reason),
                None => check(function, &case.expected, has_approx, imports),
            };
            let is_stated = matches!(
                case.expected,
                Expected::Returns(_, Origin::Spec) | Expected::Raises(_, Origin::Spec)
            );
            Row {
                name: case.name.clone(),
                cells,
                is_recorded: !is_stated && !matches!(check, Check::Todo(_)),
                check,
            }
        };
        let rows = suite.cases.iter().map(row).collect();
        // Once for the imports that it needs, which no column may hide.
        call(function, &[], imports);
        let mut columns: Vec<String> = Vec::new();
        for at in &passed {
            let mut name = column_name(function, *at);
            while RESERVED.contains(&name.as_str())
                || imports.is_taken(&name)
                || columns.contains(&name)
            {
                name += "_value";
            }
            columns.push(name);
        }
        let call =
            call(function, &std::iter::zip(passed.clone(), columns.clone()).collect_vec(), imports);
        Self {
            function: snake_case(&function.name),
            topic: snake_case(&suite.topic),
            set_up: suite.set_up.clone(),
            columns,
            call,
            passed,
            attrgetter,
            rows,
        }
    }

    /// The rows that raise nothing, by what they compare. To-dos go with the first.
    pub fn by_view(&self) -> Vec<(View, Vec<&Row>)> {
        let view =
            |row: &Row| if let Check::Returns { view, .. } = row.check { Some(view) } else { None };
        let first = self.rows.iter().filter_map(view).min().unwrap_or_default();
        let rows = self.rows.iter().filter(|it| !matches!(it.check, Check::Raises(_)));
        rows.into_group_map_by(|it| view(it).unwrap_or(first))
            .into_iter()
            .sorted_by_key(|it| it.0)
            .collect()
    }

    /// The statements that work out the result, and the expression to compare with `expected`.
    pub fn actual(&self, view: View, tabs: &str) -> (String, String) {
        let column = self.passed.iter().position(|at| Some(*at) == view.argument);
        let result = if view.gathers { format!("[*{}]", self.call) } else { self.call.clone() };
        let (steps, subject) = match column {
            Some(at) => (format!("{tabs}{}\n", self.call), self.columns[at].as_str()),
            None if view.by_fields => (format!("{tabs}result = {result}\n"), "result"),
            None => (String::new(), result.as_str()),
        };
        if view.is_list {
            let each = "{name: getattr(item, name) for name in fields}";
            // One more row of fields, so that an item too many shows.
            return (steps, format!("[{each} for item, fields in zip(result, [*expected, {{}}])]"));
        }
        let key = if subject == "name" { "field" } else { "name" };
        let field = match &self.attrgetter {
            _ if !view.by_fields => return (steps, subject.into()),
            Some(attrgetter) => format!("{attrgetter}({key})({subject})"),
            None => format!("getattr({subject}, {key})"),
        };
        (steps, format!("{{{key}: {field} for {key} in expected}}"))
    }
}

impl Row {
    /// The cells, then the expected value or error.
    pub fn values(&self) -> Vec<String> {
        let last = match &self.check {
            Check::Returns { value: last, .. } | Check::Raises(last) => last,
            Check::Todo(_) => BLANK,
        };
        [&self.cells[..], &[last.to_owned()]].concat()
    }
}

/// The call of one case. The error says what a test would have to supply.
pub fn call_with_literals(
    function: &Program,
    case: &Case,
    imports: &mut Imports,
) -> Result<String, String> {
    let passed = passed(function, std::slice::from_ref(case));
    if let Some(reason) = missing(function, &passed, case) {
        return Err(reason);
    }
    let arguments =
        passed.into_iter().map(|at| (at, literal(&case.inputs[at], imports))).collect_vec();
    Ok(call(function, &arguments, imports))
}

/// Whether a test can give these arguments, and compare what comes of them.
pub fn can_test(arguments: &[Value], outcome: &Expected) -> bool {
    arguments.iter().all(is_writable)
        && !matches!(outcome, Expected::Returns(it, origin) if !is_comparable(&compared(it, *origin).0))
}

/// The parameters that the cases do not all leave at their defaults.
fn passed(function: &Program, cases: &[Case]) -> Vec<usize> {
    let is_needed = |at: &usize| {
        let param = &function.params[*at];
        param.passing != Passing::Rest
            && cases.iter().any(|case| param.default.as_ref() != Some(&case.inputs[*at]))
    };
    // What stands before a `/` cannot be named, so nothing there can be left out before another.
    let is_before_slash = |at: usize| {
        let end = function.params.get(at + 1).map_or(function.span.end, |next| next.span.start);
        let after = &function.text[function.params[at].span.end..end];
        after.split(')').next().is_some_and(|it| it.split(',').any(|part| part.trim() == "/"))
    };
    let all = 0..function.params.len();
    let unnamed =
        all.clone().rfind(|at| is_before_slash(*at)).and_then(|last| (0..=last).rfind(is_needed));
    all.filter(|at| is_needed(at) || unnamed.is_some_and(|last| *at < last)).collect()
}

fn missing(function: &Program, passed: &[usize], case: &Case) -> Option<String> {
    let blanks = passed.iter().filter(|at| !is_writable(&case.inputs[**at]));
    let names = blanks.map(|at| column_name(function, *at)).join(", ");
    let reason = match &case.expected {
        _ if names.is_empty() => return None,
        Expected::Todo(reason) => reason.to_string(),
        _ => format!("supply {names} and the expected value"),
    };
    // Nothing else in the test says which class a blank receiver is of.
    let class = function
        .name
        .rsplit('.')
        .nth(1)
        .filter(|_| function.has_receiver() && !is_writable(&case.inputs[0]));
    Some(class.map_or(reason.clone(), |class| format!("{reason} (self: {class})")))
}

fn column_name(function: &Program, at: usize) -> String {
    match function.name.rsplit('.').nth(1) {
        _ if at == 0 && function.is_detached() => "stand_in".into(),
        Some(class) if at == 0 && function.has_receiver() => Some(snake_case(class))
            .filter(|it| super::imports::is_identifier(it))
            .unwrap_or("instance".into()),
        _ => function.params[at].name.to_string(),
    }
}

/// `arguments` are expressions, each with the position of its parameter.
fn call(function: &Program, arguments: &[(usize, String)], imports: &mut Imports) -> String {
    let mut written = arguments.iter().enumerate().map(|(position, (at, value))| {
        let param = &function.params[*at];
        match position == *at && param.passing == Passing::Positional {
            true => value.clone(),
            false => format!("{}={value}", param.name),
        }
    });
    let unbound = imports.unbound(function);
    let is_read = function.kind == FunctionKind::Property && unbound.is_none();
    let callee = unbound.unwrap_or_else(|| match function.kind {
        FunctionKind::Method | FunctionKind::Property => {
            format!("{}.{}", written.next().unwrap_or_default(), function.short_name())
        }
        FunctionKind::Constructor => {
            imports.defined(&function.path, function.name.trim_end_matches(".__init__"))
        }
        FunctionKind::Free | FunctionKind::Static => {
            imports.defined(&function.path, &function.name)
        }
    });
    let call = if is_read { callee } else { format!("{callee}({})", written.join(", ")) };
    if function.is_generator {
        return format!("[*{call}]");
    }
    if function.is_async { format!("{}.run({call})", imports.module("asyncio")) } else { call }
}

fn check(
    function: &Program,
    expected: &Expected,
    has_approx: bool,
    imports: &mut Imports,
) -> Check {
    match expected {
        Expected::Todo(reason) => Check::Todo(reason.to_string()),
        Expected::Raises(error, _) => match imports.error(&function.path, error) {
            Some(error) => Check::Raises(error),
            None => {
                Check::Todo(format!("check that it raises {error}, which was not found to import"))
            }
        },
        Expected::Returns(value, origin) => {
            let (value, view) = compared(value, *origin);
            if !is_comparable(&value) || has_nan(&value) && !has_approx {
                return Check::Todo(format!("say how to compare the result with {value}"));
            }
            let write = if has_approx { approximate } else { literal };
            Check::Returns {
                value: write(&value, imports),
                is_float: matches!(value, Value::Float(_)),
                view,
            }
        }
    }
}

/// An expected value as a test writes it, and what it compares that with.
fn compared(value: &Value, origin: Origin) -> (Value, View) {
    let fields = known_fields(value);
    let argument = if let Origin::Afterwards(at) = origin { Some(at) } else { None };
    let rows = match value {
        Value::List(Shape::List, items) if argument.is_none() && !is_comparable(value) => {
            let is_flat =
                |it: &Vec<(String, Value)>| it.iter().all(|(name, _)| !name.contains('.'));
            items.iter().map(|it| known_fields(it).filter(is_flat)).collect::<Option<Vec<_>>>()
        }
        _ => None,
    };
    let (is_list, gathers) = (rows.is_some(), origin == Origin::Items);
    let view = View { argument, by_fields: fields.is_some() || is_list, is_list, gathers };
    let as_map = |fields: Vec<(String, Value)>| {
        Value::Map(
            fields.into_iter().map(|(name, it)| (Value::text(name), it)).collect_vec().into(),
        )
    };
    let rows = rows.map(|it| Value::list(it.into_iter().map(as_map).collect()));
    (fields.map(as_map).or(rows).unwrap_or(value.clone()), view)
}

/// The fields that a test can compare, of an object that it cannot. The public ones are enough.
fn known_fields(object: &Value) -> Option<Vec<(String, Value)>> {
    let Value::Record(of, values) = object else { return None };
    if is_comparable(object) || of.build == Build::Dictionary {
        return None;
    }
    let paths = |(field, value): (&Field, &Value)| match known_fields(value) {
        _ if field.name.starts_with("__") => Vec::new(),
        Some(inner) => {
            inner.into_iter().map(|(name, it)| (format!("{}.{name}", field.name), it)).collect()
        }
        None => {
            Vec::from_iter(is_comparable(value).then(|| (field.name.to_string(), value.clone())))
        }
    };
    let known = std::iter::zip(&of.fields, values.iter()).flat_map(paths);
    let (private, public): (Vec<_>, Vec<_>) = known.partition(|(name, _)| name.starts_with('_'));
    [public, private].into_iter().find(|it| !it.is_empty())
}
