//! The tests of one suite: a table, and a test of its own for each panic and each to-do.

use itertools::Itertools;

use super::super::lower::parameter_types;
use super::super::names::{Item, Namespace, Symbol};
use super::super::outline::{Kind, attribute_name, segments};
use super::super::types::Ty;
use super::super::{DEBUG_PANIC, ERR, PANIC};
use super::checks::{is_close, is_comparable};
use super::paths::Writer;
use super::values::tuple;
use crate::languages::snake_case;
use crate::languages::unused_name;
use crate::model::{Case, Expected, Origin, Suite, Value};

/// The variables of a written test.
const VARIABLES: &str = "case cases expected actual";

const CURRENT_BEHAVIOUR: &str =
    "// Expected values record what the code does now. Check that they are right.\n";

const ONLY_IN_DEBUG: &str = "#[cfg_attr(not(debug_assertions), ignore)]\n";

/// The function under test.
struct Callee {
    /// `fee`, `Cart::total` or `<Cart as Priced>::total`.
    path: String,
    /// Its name, if it can be called on its first argument.
    method: Option<String>,
    parameters: Vec<Ty>,
    result: Ty,
}

enum Check {
    /// The arguments and the expected value.
    Row(Vec<String>, String),
    Assertion(String),
    Panics(String),
    Todo(String, String),
}

impl Writer<'_> {
    pub fn suite(&mut self, function: &Item, suite: &Suite, taken: &str) -> Vec<String> {
        let attributes = self.attributes(function);
        self.may_import = !attributes.contains("#[cfg");
        let Some(callee) =
            self.callee(function, suite).filter(|_| self.may_import || !self.is_outside())
        else {
            return Vec::new();
        };
        let is_debug = |it: &Case| matches!(&it.expected, Expected::Raises(error, _) if &**error == DEBUG_PANIC);
        let (mut rows, mut body, mut singles) = (String::new(), String::new(), Vec::new());
        for case in &suite.cases {
            let name = format!("{:?}", case.name);
            match self.check(&callee, suite, case) {
                Some(Check::Row(args, expected)) => {
                    rows +=
                        &format!("\t\t{},\n", tuple([vec![name], args, vec![expected]].concat()));
                }
                Some(Check::Assertion(test)) => {
                    body += &format!("\tassert!({test}, {});\n", message(&case.name))
                }
                Some(Check::Panics(call)) => {
                    singles.push((
                        "panics",
                        format!(
                            "#[should_panic]\n{}",
                            if is_debug(case) { ONLY_IN_DEBUG } else { "" }
                        ),
                        format!("\tlet _ = {call};\n"),
                    ));
                }
                Some(Check::Todo(call, reason)) => {
                    let lint =
                        if call.contains("todo!") { "#[allow(unreachable_code)]\n" } else { "" };
                    let marks = format!("#[ignore = {:?}]\n{lint}", format!("to do: {reason}"));
                    let reminder = message(&format!("assert the result for {}", case.name));
                    singles.push((
                        "todo",
                        marks,
                        format!("\tlet _ = {call};\n\ttodo!({reminder});\n"),
                    ));
                }
                None => {}
            }
        }
        if !rows.is_empty() {
            body = table(&callee, suite, &rows) + &body;
        }
        let is_recorded = |it: &Case| match it.expected {
            Expected::Returns(_, origin) | Expected::Raises(_, origin) => origin != Origin::Spec,
            Expected::Todo(_) => false,
        };
        let comment = if suite.cases.iter().any(is_recorded) { CURRENT_BEHAVIOUR } else { "" };
        // The file may have macros of its own under the standard names.
        for name in ["assert", "assert_eq"]
            .into_iter()
            .filter(|it| function.unit.outline.macros.contains_key(*it))
        {
            body = body.replace(&format!("\t{name}!("), &format!("\tcore::{name}!("));
        }
        let main = (!body.is_empty()).then(|| ("", String::new(), body));
        let mut tests: Vec<String> = Vec::new();
        for (suffix, marks, body) in main.into_iter().chain(singles) {
            let words = snake_case(&format!("{} {} {suffix}", suite.function.name, suite.topic));
            let name = unused_name(&[taken, &tests.concat()].concat(), &words, "_");
            let comment = if suffix.is_empty() { comment } else { "" };
            let set_up = suite.set_up.iter().filter(|_| suffix != "todo");
            let marks = marks + &set_up.map(|it| format!("#[ignore = {it:?}]\n")).join("");
            tests.push(format!("{comment}#[test]\n{attributes}{marks}fn {name}() {{\n{body}}}\n"));
        }
        tests
    }

    /// The call of one case. `None` if an input cannot be written.
    pub fn call_with_literals(
        &mut self,
        function: &Item,
        suite: &Suite,
        case: &Case,
    ) -> Option<String> {
        let callee = self.callee(function, suite)?;
        let args =
            std::iter::zip(&case.inputs, &callee.parameters).map(|(it, ty)| self.value(it, ty));
        Some(format!("{}({})", callee.path, args.collect::<Option<Vec<_>>>()?.join(", ")))
    }

    /// A test is built only where its function is.
    fn attributes(&self, function: &Item) -> String {
        let holders = function
            .owner()
            .filter(|it| it.kind == Kind::Impl)
            .into_iter()
            .chain([function.clone()]);
        let line = |it: &str| match attribute_name(it) {
            "cfg" => Some(format!("#[{}]\n", it.split_whitespace().join(" "))),
            "deprecated" => Some("#[allow(deprecated)]\n".into()),
            _ => None,
        };
        holders.flat_map(|it| it.attributes.clone()).filter_map(|it| line(&it)).collect()
    }

    fn callee(&mut self, function: &Item, suite: &Suite) -> Option<Callee> {
        let function = &function.as_tested();
        let name = format!("{}{}", function.name, function.turbofish()?);
        let parameters = parameter_types(self.sources, function);
        let result = Ty::of(self.sources, function, "return_type").unwrap_or(Ty::UNIT);
        let Some(block) = function.owner().filter(|it| it.kind == Kind::Impl) else {
            let path = match self.instance(function)? {
                hidden if VARIABLES.split(' ').any(|it| it == hidden) => format!("self::{hidden}"),
                path => path,
            };
            return Some(Callee { path, method: None, parameters, result });
        };
        let spelled = block.syntax().field("type")?.text();
        let own = match Ty::of(self.sources, &block, "type")? {
            Ty::Named(item) => self.instance(&item)?,
            _ => Ty::primitive(spelled).map(|_| spelled.to_owned())?,
        };
        let Some(implemented) = block.syntax().field("trait") else {
            self.sees(function, &function.visibility).then_some(())?;
            let method = suite.function.has_receiver().then(|| name.clone());
            return Some(Callee { path: format!("{own}::{name}"), method, parameters, result });
        };
        let of_trait =
            match block.place().resolve(self.sources, &segments(implemented), Namespace::Types) {
                Symbol::Item(item) => self.name(&item)?,
                Symbol::External(path) if path != "Drop" && !path.starts_with("alloc") => path,
                _ => return None,
            };
        let arguments = implemented.field("type_arguments");
        let is_plain = |it: &crate::languages::Syntax| {
            Ty::primitive(it.text().trim_start_matches('&')).is_some()
        };
        arguments.is_none_or(|it| it.children().iter().all(is_plain)).then_some(())?;
        let path = format!("<{own} as {of_trait}{}>::{name}", arguments.map_or("", |it| it.text()));
        Some(Callee { path, method: None, parameters, result })
    }

    /// `None` for a case that is left out, since a known input of it cannot be written.
    fn check(&mut self, callee: &Callee, suite: &Suite, case: &Case) -> Option<Check> {
        let (mut args, mut missing) = (Vec::new(), Vec::new());
        for ((value, ty), param) in
            case.inputs.iter().zip(&callee.parameters).zip(&suite.function.params)
        {
            args.push(match self.value(value, ty) {
                Some(written) => written,
                None if value.is_known() => return None,
                None => {
                    missing.push(&param.name);
                    format!("todo!({})", message(&format!("supply {}", param.name)))
                }
            });
        }
        let call = format!("{}({})", callee.path, args.join(", "));
        let matches = |pattern: String| Check::Assertion(format!("matches!({call}, {pattern})"));
        let check = match (&case.expected, &callee.result) {
            (Expected::Todo(reason), _) => return Some(Check::Todo(call, reason.to_string())),
            _ if !missing.is_empty() => {
                return Some(Check::Todo(call, format!("supply {}", missing.iter().join(" and "))));
            }
            (Expected::Raises(error, _), Ty::Result(_, ty)) if !error.starts_with(PANIC) => {
                let is_any = || Check::Assertion(format!("{call}.is_err()"));
                Some(self.error_pattern(error, ty).map_or_else(is_any, matches))
            }
            (Expected::Raises(error, _), _) if error.starts_with(ERR) => None,
            (Expected::Raises(..), _) => Some(Check::Panics(call.clone())),
            (Expected::Returns(..), Ty::Result(ty, _)) if **ty == Ty::UNIT => {
                Some(Check::Assertion(format!("{call}.is_ok()")))
            }
            (Expected::Returns(value, _), ty) => match self.expected(value, ty) {
                Some(expected) => Some(Check::Row(args, expected)),
                None => self
                    .result_pattern(value, ty)
                    .or_else(|| self.map_pattern(&suite.function, value))
                    .map(matches),
            },
        };
        Some(check.unwrap_or_else(|| Check::Todo(call, "say what to check of the result".into())))
    }

    /// The cell of a table.
    fn expected(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        match ty {
            Ty::Float(_) => {
                value.as_f64().filter(|it| it.is_finite()).and_then(|_| self.value(value, ty))
            }
            Ty::String => self.value(value, &Ty::Ref(Ty::Str.into())),
            // Without `std` the type of an owned value could not be named.
            _ if !self.has_std && value.is_compound() => None,
            Ty::Result(ty, _) => is_comparable(ty).then(|| self.value(value, ty))?,
            _ => is_comparable(ty).then(|| self.value(value, ty))?,
        }
        .filter(|it| !it.contains(".into()"))
    }
}

fn table(callee: &Callee, suite: &Suite, rows: &str) -> String {
    let mut taken = format!("{VARIABLES} {}", callee.path);
    let mut column = |name: &str| {
        let name = match name {
            "self" => "subject",
            _ if !name.is_empty() && snake_case(name) == name => name,
            _ => "input",
        };
        let name = unused_name(&taken, name, "_");
        taken += &format!(" {name}");
        name
    };
    let columns = suite.function.params.iter().map(|it| column(&it.name)).collect_vec();
    let call = match (&callee.method, columns.as_slice()) {
        (Some(method), [receiver, rest @ ..]) => {
            format!("{receiver}.{method}({})", rest.join(", "))
        }
        _ => format!("{}({})", callee.path, columns.join(", ")),
    };
    let assertion = match &callee.result {
        Ty::Float(bits) => {
            let test = is_close("actual", "expected", bits.unwrap_or(64));
            format!("let actual = {call};\n\t\tassert!({test}, \"{{}}: got {{}}\", case, actual);")
        }
        Ty::Result(..) => format!("assert_eq!({call}.ok(), Some(expected), \"{{}}\", case);"),
        _ => format!("assert_eq!({call}, expected, \"{{}}\", case);"),
    };
    let names = tuple([vec!["case".into()], columns, vec!["expected".into()]].concat());
    format!("\tlet cases = [\n{rows}\t];\n\tfor {names} in cases {{\n\t\t{assertion}\n\t}}\n")
}

/// The arguments of a formatting macro that gives this text, in every edition.
fn message(text: &str) -> String {
    let literal = format!("{text:?}");
    if literal.contains(['{', '}']) { format!("\"{{}}\", {literal}") } else { literal }
}
