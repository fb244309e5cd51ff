//! The sequences of a machine as tests, for Vitest, Jest or Node's own runner.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::runners::Runner;
use crate::files::relative;
use crate::languages::has_word;
use crate::languages::sequences::*;
use crate::languages::typescript::{extension, is_typed};
use crate::model::{Type, Value};

/// Jest cannot skip a test that has started.
const SKIP_UNTIL_FILLED_IN: &str = "\
const isEmpty = String(Adapter.prototype.state).includes(\"fill in the adapter\");
const testOnceFilledIn = isEmpty ? test.skip : test;
";

pub struct Writer;

impl SequenceWriter for Writer {
    fn manifests(&self) -> &'static [&'static str] {
        &["package.json"]
    }

    fn indent(&self) -> &'static str {
        super::INDENT
    }

    fn path(&self, job: &Job) -> PathBuf {
        let has_types = job.sources.nearest(job.source(), "tsconfig.json").is_some();
        let ending = match extension(job.source()).as_str() {
            "cjs" | "js" | "jsx" if runner(job) == Runner::Vitest => "mjs".into(),
            own @ ("ts" | "mts" | "cts" | "js" | "mjs" | "cjs" | "tsx" | "jsx") => {
                own.trim_end_matches('x').to_owned()
            }
            _ if has_types => "ts".into(),
            _ => if runner(job) == Runner::Jest { "js" } else { "mjs" }.into(),
        };
        job.beside(&format!("{}.sequences.test.{ending}", job.name().camel()))
    }

    fn code(&self, job: &Job, path: &Path, tests: &[Test]) -> Result<Code, String> {
        let typed = |code: &str| match is_typed(path) {
            true => code.replace(['«', '»'], ""),
            false => code.split(['«', '»']).step_by(2).collect(),
        };
        let (class, state, adapter) = match job.class {
            Some(class) => (class.name.clone(), state(class, is_typed(path)), String::new()),
            None => ("Adapter".into(), "it.state()".into(), typed(&adapter(job))),
        };
        let methods = job.adapter();
        let test = |Test { number, doubt, steps }: &Test| {
            let step = |line: &Line| {
                let args = line.args.iter().map(|(value, _)| literal(value)).join(", ");
                let call = format!("it.{}({args})", line.method_or(methods[line.event].0.camel()));
                format!(
                    "\tawait run.{}({}, () => {call}, {});\n",
                    line.verb(),
                    quoted(&line.label),
                    line.expectations(quoted)
                )
            };
            let title = format!(
                "{}: sequence {number}{}",
                job.name().camel(),
                doubt.map_or(String::new(), |it| format!(" ({it})"))
            );
            format!(
                "\n{}({}, async () => {{\n\tconst it = new {class}();\n\tconst run = await new Replay(\"sequence {number}\", () => {state}).start({});\n{}}});\n",
                match (doubt, job.class) {
                    (Some(_), _) => "test.skip",
                    (None, Some(_)) => "test",
                    (None, None) => "testOnceFilledIn",
                },
                quoted(&title),
                quoted(job.start()),
                steps.iter().map(step).join("")
            )
        };
        let helper = typed(include_str!("../../sequences/templates/typescript.txt"));
        let preamble =
            format!("// {}\n\n{}\n{adapter}{helper}", job.heading(path), imports(job, path));
        Ok(Code { preamble, tests: tests.iter().map(test).collect(), imports: Vec::new() })
    }
}

fn manifest(job: &Job) -> String {
    let text =
        job.sources.nearest(job.source(), "package.json").and_then(|it| job.sources.read(&it));
    text.as_deref().unwrap_or_default().to_owned()
}

fn runner(job: &Job) -> Runner {
    let named = job.runner.and_then(Runner::named);
    named.unwrap_or_else(|| Runner::usual(&[manifest(job)], job.source(), || None))
}

fn imports(job: &Job, path: &Path) -> String {
    let text = job.class.map_or("", |it| &it.file.text);
    let is_module =
        has_word(text, "export") || manifest(job).replace(' ', "").contains("\"type\":\"module\"");
    let uses_require = extension(path) == "cjs" || (extension(path) == "js" && !is_module);
    let line = |names: &str, from: &str| match uses_require {
        true => format!("const {names} = require({});\n", quoted(from)),
        false => format!("import {names} from {};\n", quoted(from)),
    };
    let mut lines = line("assert", "node:assert/strict") + &line("{ appendFileSync }", "node:fs");
    if runner(job) != Runner::Jest || !uses_require {
        lines += &line("{ test }", runner(job).package());
    }
    let Some(class) = job.class else { return lines };
    let file = match extension(&class.file.path).as_str() {
        "ts" | "tsx" => class.file.path.with_extension(if manifest(job).contains("\"module\"") {
            "js"
        } else {
            ""
        }),
        "mts" | "cts" => {
            class.file.path.with_extension(extension(&class.file.path).replace('t', "j"))
        }
        _ => class.file.path.to_path_buf(),
    };
    let way = relative(path.parent().unwrap_or(path), &file);
    let way = if way.starts_with("../") { way } else { format!("./{way}") };
    let is_default = [
        "export default class ",
        "export default ",
        "module.exports = class ",
        "module.exports = ",
    ];
    let is_default = is_default.iter().any(|it| has_word(text, &format!("{it}{}", class.name)));
    let params = class.methods.values().flat_map(|it| &it.params);
    let enums = params.filter_map(|it| {
        if let Type::Enum(of) = it.ty.present() {
            of.home.as_ref().map(|_| &*of.name)
        } else {
            None
        }
    });
    let names = enums.chain((!is_default).then_some(&*class.name)).sorted().dedup().join(", ");
    lines.extend(is_default.then(|| line(&class.name, &way)));
    lines.extend((!names.is_empty()).then(|| line(&format!("{{ {names} }}"), &way)));
    lines
}

/// The members of a numeric enum have only numbers at run time.
fn state(class: &Class, is_typed: bool) -> String {
    let Some(observer) = &class.observer else { return "\"\"".into() };
    let is_field = is_typed && !observer.access.ends_with(')');
    let state = if is_field {
        format!("it[{}]", quoted(&observer.access))
    } else {
        format!("it.{}", observer.access)
    };
    if !class.numbers.is_empty() {
        let names = class.numbers.iter().map(|(it, name)| format!("[{it}, {}]", quoted(name)));
        let types = if is_typed { "<unknown, string>" } else { "" };
        return format!("new Map{types}([{}]).get({state}) ?? {state}", names.format(", "));
    }
    let enums = class.listed("enum_declaration", &["property_identifier"]).into_iter();
    let is_it = |name: &str| {
        observer.ty == name
            || (observer.ty.is_empty()
                && class
                    .file
                    .text
                    .contains(&format!("{} = {name}.", observer.access.trim_end_matches("()"))))
            || class.file.text.contains(&format!("{}: {name}", observer.access))
    };
    let mut numbered = enums.filter(|(node, _)| {
        !node.text().contains('=') && node.field("name").is_some_and(|it| is_it(it.text()))
    });
    numbered.next().map_or(state.clone(), |(_, names)| {
        format!("[{}][{state}]", names.into_iter().map(quoted).join(", "))
    })
}

fn literal(value: &Value) -> String {
    match value {
        Value::Member(of, _) if of.home.is_some() => format!("{}.{value}", of.name),
        Value::Member(of, at) if of.members[*at].1.is_known() => literal(&of.members[*at].1),
        Value::Int(_) | Value::Decimal(..) => value.to_string(),
        _ => value.to_json().to_string(),
    }
}

fn adapter(job: &Job) -> String {
    let methods = job.adapter();
    let method = |name: &str, params: &str| {
        format!(
            "\n\t{name}({params})«: unknown» {{\n\t\tthrow new Error({});\n\t}}\n",
            quoted(TO_FILL_IN)
        )
    };
    let event = |event: usize| {
        let spelled = |ty: &Type| match ty {
            Type::Bool => "boolean",
            Type::Text | Type::Enum(_) | Type::Time(_) => "string",
            _ if ty.is_numeric() => "number",
            _ => "unknown",
        };
        let (name, params) = &methods[event];
        method(
            &name.camel(),
            &params
                .iter()
                .map(|(name, ty)| format!("{}«: {}»", name.camel(), spelled(ty)))
                .join(", "),
        )
    };
    format!(
        "/** {ADAPTER_NOTE} */\nclass Adapter {{{}{}}}\n\n{SKIP_UNTIL_FILLED_IN}\n",
        method("state", ""),
        job.sent().map(event).join("")
    )
}
