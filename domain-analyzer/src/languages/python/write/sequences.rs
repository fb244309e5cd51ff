//! The sequences of a machine as tests, for pytest or unittest.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::literals::literal;
use super::{Imports, SearchPath, header, placing};
use crate::languages::TestRequest;
use crate::languages::sequences::{
    Class, Code, Job, Line, SequenceWriter, TO_FILL_IN, Test, quoted,
};

pub struct Writer;

impl SequenceWriter for Writer {
    fn manifests(&self) -> &'static [&'static str] {
        placing::PROJECT_FILES
    }

    fn path(&self, job: &Job) -> PathBuf {
        let (sources, folder) = (job.sources, job.folder.clone());
        let request =
            TestRequest { sources, suites: &[], runner: job.runner, folder, tested_in: Vec::new() };
        let usual = placing::test_file(&request, &job.source().with_extension("py").into());
        usual.with_file_name(format!("test_{}_sequences.py", job.name().snake()))
    }

    fn code(&self, job: &Job, path: &Path, tests: &[Test]) -> Result<Code, String> {
        let source = job.class.map_or(path, |it| &it.file.path);
        let mut imports =
            Imports::new(job.sources, SearchPath::for_test(job.sources, source, path, "")?, None);
        ["asyncio", "json", "os"].into_iter().for_each(|it| _ = imports.module(it));
        let (class, state, adapter) = match job.class {
            Some(class) => {
                (imports.defined(&class.file.path, &class.name), state(class), String::new())
            }
            None => ("Adapter".into(), "it.state()".into(), adapter(job, &mut imports)),
        };
        let is_unittest = job.runner.map_or_else(
            || placing::uses_unittest(job.sources, &path.into()),
            |it| it == "unittest",
        );
        let (name, methods) = (job.name().snake(), job.adapter());
        let mut code = String::new();
        for Test { number, doubt, steps } in tests {
            code += if is_unittest { "\n" } else { "\n\n" };
            let mut lines = Vec::from_iter(
                doubt.map(|it| format!("@{}.skip({})", imports.module("unittest"), quoted(it))),
            );
            lines.push(format!(
                "def test_{name}_sequence_{number}({}):",
                if is_unittest { "self" } else { "" }
            ));
            lines.push(format!("\tit = {class}()"));
            lines.push(format!(
                "\trun = Replay(\"sequence {number}\", lambda: {state}, {})",
                quoted(job.start())
            ));
            lines.extend(
                steps
                    .iter()
                    .map(|it| step(it, &it.method_or(methods[it.event].0.snake()), &mut imports)),
            );
            code.extend(
                lines.iter().map(|it| format!("{}{it}\n", if is_unittest { "\t" } else { "" })),
            );
        }
        if let Some(first) = tests.first().filter(|_| is_unittest) {
            code = format!(
                "\n\nclass TestFromSequence{}({}.TestCase):{code}",
                first.number,
                imports.module("unittest")
            );
        }
        let lines = imports.into_lines();
        let helpers = format!("{adapter}{}", include_str!("../../sequences/templates/python.txt"));
        let preamble =
            format!("\"\"\"{}\"\"\"\n\n{}", job.heading(path), header::with_code(&lines, &helpers));
        let imports = lines
            .into_iter()
            .map(|it| it.text)
            .filter(|it| it.starts_with("import ") || it.starts_with("from "));
        Ok(Code { preamble, tests: code, imports: imports.collect() })
    }
}

fn state(class: &Class) -> String {
    let Some(observer) = &class.observer else { return quoted("") };
    let state = format!("it.{}", observer.access);
    let names = class.numbers.iter().map(|(it, name)| format!("{it}: {}", quoted(name))).join(", ");
    if names.is_empty() { state } else { format!("{{{names}}}.get({state}, {state})") }
}

fn step(line: &Line, method: &str, imports: &mut Imports) -> String {
    let args = line.args.iter().map(|(value, _)| literal(value, imports)).join(", ");
    let call = if args.is_empty() {
        format!("it.{method}")
    } else {
        format!("lambda: it.{method}({args})")
    };
    format!("\trun.{}({}, {call}, {})", line.verb(), quoted(&line.label), line.expectations(quoted))
}

fn adapter(job: &Job, imports: &mut Imports) -> String {
    let methods = job.adapter();
    let method = |event: usize| {
        let (name, params) = &methods[event];
        let params = params.iter().map(|(name, _)| format!(", {}", name.snake())).join("");
        format!("\n\tdef {}(self{params}):\n\t\traise NotImplementedError\n", name.snake())
    };
    format!(
        "class Adapter:\n\t\"\"\"{}\"\"\"\n\n\tdef __init__(self):\n\t\traise {}.SkipTest({})\n\n\tdef state(self):\n\t\traise NotImplementedError\n{}\n\n",
        crate::languages::sequences::ADAPTER_NOTE,
        imports.module("unittest"),
        quoted(TO_FILL_IN),
        job.sent().map(method).join("")
    )
}
