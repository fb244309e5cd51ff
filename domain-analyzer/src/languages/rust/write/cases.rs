//! The tests of one suite: a table, and a test of its own for each panic and each to-do.

use itertools::Itertools;

use super::super::names::Item;
use super::super::outline::{Kind, attribute_name};
use super::super::types::{Storage, Ty};
use super::super::{DEBUG_PANIC, ERR, PANIC};
use super::checks::{is_close, is_comparable};
use super::lints::allowing;
use super::paths::Writer;
use super::types::{Callee, VARIABLES};
use super::values::tuple;
use crate::languages::{has_word, snake_case, unused_name};
use crate::model::{Case, Expected, Origin, Program, Suite, Value};

/// Bytes of a call beyond which nobody would read it.
const MAX_CALL_LENGTH: usize = 2_000;

const CURRENT_BEHAVIOUR: &str =
    "// Expected values record what the code does now. Check that they are right.\n";

const ONLY_IN_DEBUG: &str = "#[cfg_attr(not(debug_assertions), ignore)]\n";

enum Check {
    /// The arguments and the expected value.
    Row(Vec<String>, String),
    Assertion(String),
    /// An argument, the call that borrows it as `subject`, and a test of what it then is.
    Changes(String, String, String),
    Panics(String),
    Todo(String, String),
}

impl Writer<'_> {
    pub fn suite(&mut self, function: &Item, suite: &Suite, taken: &str) -> Vec<String> {
        self.tripped.clear();
        let attributes = self.attributes(function);
        self.may_import = !attributes.contains("#[cfg");
        let Some(callee) = self.callee(function).filter(|_| self.may_import || !self.is_outside())
        else {
            return Vec::new();
        };
        let is_debug = |it: &Case| matches!(&it.expected, Expected::Raises(error, _) if &**error == DEBUG_PANIC);
        let (mut rows, mut body, mut singles) = (String::new(), String::new(), Vec::new());
        for case in &suite.cases {
            let name = format!("{:?}", case.name);
            match self.check(&callee, &suite.function, case) {
                Some(Check::Row(args, expected)) => {
                    rows +=
                        &format!("\t\t{},\n", tuple([vec![name], args, vec![expected]].concat()));
                }
                Some(Check::Assertion(test)) => {
                    body += &format!("\tassert!({test}, {});\n", message(&case.name))
                }
                Some(Check::Changes(subject, call, test)) => {
                    let check = format!("assert!({test}, {});", message(&case.name));
                    let held =
                        if subject.ends_with('}') { &format!("({subject})") } else { &subject };
                    body += &match borrows_temporary(&subject) {
                        true => format!(
                            "\tmatch {held} {{\n\t\tmut subject => {{\n\t\t\t{call};\n\t\t\t{check}\n\t\t}}\n\t}}\n"
                        ),
                        false => format!("\tlet mut subject = {subject};\n\t{call};\n\t{check}\n"),
                    };
                }
                Some(Check::Panics(call)) => {
                    singles.push((
                        "panics",
                        format!(
                            "#[should_panic]\n{}",
                            if is_debug(case) { ONLY_IN_DEBUG } else { "" }
                        ),
                        format!("\tlet _ = {call}; // {name}\n"),
                    ));
                }
                Some(Check::Todo(call, reason)) => {
                    let marks = format!("#[ignore = {:?}]\n", format!("to do: {reason}"));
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
            // A test is known by the function that it names.
            let body = if callee.template.is_some() {
                format!("\t// This calls `fmt`.\n{body}")
            } else {
                body
            };
            let needs_std = !self.has_std && body.contains("std::");
            let body = if needs_std { format!("\textern crate std;\n{body}") } else { body };
            let has_blank = body.matches("todo!(").count() > 1;
            let lints = self.lints.iter().chain(&self.tripped).copied();
            let marks = marks + &allowing(lints.chain(has_blank.then_some("unreachable_code")));
            tests.push(format!("{comment}#[test]\n{attributes}{marks}fn {name}() {{\n{body}}}\n"));
        }
        tests
    }

    /// The call of one case. `None` if an input cannot be written.
    pub fn call_with_literals(&mut self, function: &Item, case: &Case) -> Option<String> {
        let callee =
            self.callee(function).filter(|it| it.template.is_none() && it.ending.is_empty())?;
        let args =
            std::iter::zip(&case.inputs, &callee.parameters).map(|(it, ty)| self.value(it, ty));
        Some(callee.call(&args.collect::<Option<Vec<_>>>()?))
    }

    pub fn can_test(
        &mut self,
        item: &Item,
        function: &Program,
        arguments: &[Value],
        outcome: &Expected,
    ) -> bool {
        let case = Case { expected: outcome.clone(), ..Case::open(arguments.to_vec()) };
        let length = match self.callee(item).and_then(|it| self.check(&it, function, &case)) {
            None | Some(Check::Todo(..)) => return false,
            Some(Check::Row(args, expected)) => args.concat().len() + expected.len(),
            Some(Check::Changes(subject, call, test)) => subject.len() + call.len() + test.len(),
            Some(Check::Assertion(code) | Check::Panics(code)) => code.len(),
        };
        length <= MAX_CALL_LENGTH
    }

    pub fn leaves_out(&mut self, item: &Item, function: &Program, case: &Case) -> bool {
        self.callee(item).and_then(|it| self.check(&it, function, case)).is_none()
    }

    /// A test is built only where its function is.
    fn attributes(&mut self, function: &Item) -> String {
        let holders = function
            .owner()
            .filter(|it| it.kind == Kind::Impl)
            .into_iter()
            .chain([function.clone()]);
        let all = holders.flat_map(|it| it.attributes.clone()).collect_vec();
        let named = |name| all.iter().filter(move |it| attribute_name(it) == name);
        self.tripped.extend(named("deprecated").map(|_| "deprecated"));
        named("cfg").map(|it| format!("#[{}]\n", it.split_whitespace().join(" "))).collect()
    }

    /// `None` for a case that is left out, since a known input of it cannot be written.
    fn check(&mut self, callee: &Callee, function: &Program, case: &Case) -> Option<Check> {
        let (mut args, mut missing) = (Vec::new(), Vec::new());
        for ((value, ty), param) in case.inputs.iter().zip(&callee.parameters).zip(&function.params)
        {
            args.push(match self.value(value, ty) {
                Some(written) => written,
                None if value.is_known() => return None,
                None => {
                    missing.push(&param.name);
                    let reminder = format!("todo!({})", message(&format!("supply {}", param.name)));
                    match ty.bare() {
                        Ty::Callback(..) => self.closure(ty, &reminder)?,
                        // Nothing would tell its type.
                        _ if param.spelled.as_ref().is_some_and(|it| has_word(it, "impl")) => {
                            return None;
                        }
                        _ => reminder,
                    }
                }
            });
        }
        let call = callee.call(&args);
        let has_closure =
            callee.parameters.iter().any(|it| it.has(&|it| matches!(it, Ty::Callback(..))));
        let matches = |pattern: String| Check::Assertion(format!("matches!({call}, {pattern})"));
        let check = match (&case.expected, &callee.result) {
            (Expected::Todo(reason), _) => {
                // An iterator may have no end.
                let call = call.strip_suffix(callee.ending).unwrap_or(&call);
                return Some(Check::Todo(call.into(), reason.to_string()));
            }
            _ if !missing.is_empty() => {
                return Some(Check::Todo(call, format!("supply {}", missing.iter().join(" and "))));
            }
            (Expected::Returns(value, Origin::Afterwards(at)), _) => {
                self.change(callee, args, *at, value)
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
            (Expected::Returns(value, _), ty) => {
                match self.expected(value, ty).filter(|_| !has_closure) {
                    Some(expected) => Some(Check::Row(args, expected)),
                    None => self
                        .result_pattern(value, ty)
                        .or_else(|| self.map_pattern(function, value))
                        .map(matches),
                }
            }
        };
        Some(check.unwrap_or_else(|| Check::Todo(call, "say what to check of the result".into())))
    }

    fn change(
        &mut self,
        callee: &Callee,
        mut args: Vec<String>,
        at: usize,
        state: &Value,
    ) -> Option<Check> {
        let Ty::RefMut(ty) = callee.parameters.get(at)? else { return None };
        let pattern = self.result_pattern(state, ty).filter(|_| !matches!(**ty, Ty::Result(..)))?;
        let written = std::mem::replace(&mut args[at], "&mut subject".into());
        let written = written.strip_prefix("&mut ")?;
        let subject = if matches!(**ty, Ty::List(Storage::Slice, _)) {
            written.strip_suffix("[..]")?
        } else {
            written
        };
        // An empty list does not tell the type of its items.
        (**ty != Ty::Str && subject != "[]").then_some(())?;
        let call = format!(
            "{}{}",
            if callee.result == Ty::UNIT { "" } else { "let _ = " },
            callee.call(&args)
        );
        Some(Check::Changes(subject.into(), call, format!("matches!(subject, {pattern})")))
    }

    /// The cell of a table.
    fn expected(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        match ty {
            Ty::Float(_) => {
                value.as_f64().filter(|it| it.is_finite()).and_then(|_| self.value(value, ty))
            }
            Ty::String => self.value(value, &Ty::Ref(Ty::Str.into())),
            Ty::Result(ty, _) => is_comparable(ty).then(|| self.value(value, ty))?,
            _ => is_comparable(ty).then(|| self.value(value, ty))?,
        }
        // Nothing would tell the type of these.
        .filter(|it| !it.contains(".into()") && !it.contains("[]"))
    }
}

fn table(callee: &Callee, suite: &Suite, rows: &str) -> String {
    let mut taken = format!("{VARIABLES} {}", callee.path);
    let mut column = |name: &str| {
        let name = match name {
            "self" => return "subject".to_owned(),
            _ if !name.is_empty() && snake_case(name) == name => name,
            _ => "input",
        };
        let name = unused_name(&taken, name, "_");
        taken += &format!(" {name}");
        name
    };
    let params = suite.function.params.iter().take(callee.parameters.len());
    let columns = params.map(|it| column(&it.name)).collect_vec();
    let call = match (&callee.method, columns.as_slice()) {
        (Some(method), [receiver, rest @ ..]) => {
            format!("{receiver}.{method}({}){}", rest.join(", "), callee.ending)
        }
        _ => callee.call(&columns),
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
    if borrows_temporary(rows) {
        return format!("\tfor {names} in [\n{rows}\t] {{\n\t\t{assertion}\n\t}}\n");
    }
    format!("\tlet cases = [\n{rows}\t];\n\tfor {names} in cases {{\n\t\t{assertion}\n\t}}\n")
}

/// The arguments of a formatting macro that gives this text, in every edition.
fn message(text: &str) -> String {
    let literal = format!("{text:?}");
    if literal.contains(['{', '}']) { format!("\"{{}}\", {literal}") } else { literal }
}

/// Whether some code may pass a call a reference to a value that a `let` would not keep alive.
fn borrows_temporary(code: &str) -> bool {
    // The name of a case comes first, and is no code.
    let mut calls = code.lines().map(|it| {
        it.trim_start()
            .strip_prefix("(\"")
            .and_then(|it| it.split_once("\", "))
            .map_or(it, |it| it.1)
    });
    let is_kept =
        |it: &str| it.starts_with('[') && !it.split(']').next().is_some_and(|it| it.contains('('));
    calls.any(|rest| {
        rest.contains(".iter()")
            || rest
                .split_once('(')
                .is_some_and(|(_, args)| args.split('&').skip(1).any(|it| !is_kept(it)))
    })
}
