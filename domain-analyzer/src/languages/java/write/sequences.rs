//! The sequences of a machine as JUnit 5 tests.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::texts::string;
use crate::languages::SourceFile;
use crate::languages::sequences::*;
use crate::model::{Name, Param, Type, Value};

/// Each step is a lambda, and a class file has room for only so many.
const MAX_STEPS: usize = 4000;

pub struct Writer;

impl SequenceWriter for Writer {
    fn manifests(&self) -> &'static [&'static str] {
        &["pom.xml", "build.gradle", "build.gradle.kts"]
    }

    fn block(&self, name: &Words) -> Option<(&'static str, String)> {
        Some(("class_declaration", format!("{}SequencesTest", name.pascal())))
    }

    fn path(&self, job: &Job) -> PathBuf {
        let name = format!("{}SequencesTest.java", job.name().pascal());
        let module = job
            .source()
            .ancestors()
            .find(|it| it.ends_with("src/main/java"))
            .and_then(|it| it.ancestors().nth(3));
        let built = self.manifests().iter().find_map(|it| job.sources.nearest(job.source(), it));
        let maven =
            module.or(built.as_deref().and_then(Path::parent)).map(|it| it.join("src/test/java"));
        match job.folder.clone().or(maven) {
            Some(root) => root.join(package(job).replace('.', "/")).join(name),
            None => job.source().with_file_name(name),
        }
    }

    fn code(&self, job: &Job, path: &Path, tests: &[Test]) -> Result<Code, String> {
        if tests.iter().map(|it| it.steps.len()).sum::<usize>() > MAX_STEPS {
            return Err(format!("a Java class holds at most {MAX_STEPS} steps; use --format json"));
        }
        let (class, state, adapter) = match job.class {
            Some(class) => (&*class.name, state(class), String::new()),
            None => ("Adapter", "it.state()".into(), adapter(job)),
        };
        let methods = job.adapter();
        let step = |line: &Line| {
            let args =
                line.args.iter().map(|(value, param)| literal(value, *param, job.class)).join(", ");
            let mut call = format!("it.{}({args})", line.method_or(methods[line.event].0.camel()));
            if line.is_refused
                && line.method.is_some_and(|it| it.result.eq_ignore_ascii_case("boolean"))
            {
                call = format!("Assertions.assertTrue({call})");
            }
            format!(
                "\t\trun.{}({}, () -> {call}, {});\n",
                line.typed_verb(),
                string(&line.label),
                line.expectations(string)
            )
        };
        let test = |Test { number, doubt, steps }: &Test| {
            format!(
                "\n{}\t@Test\n\tvoid sequence{number}() throws Exception {{\n\t\t{class} it = new {class}();\n\t\tReplay run = new Replay(\"sequence {number}\", () -> {state}, {});\n{}\t}}\n",
                doubt.map_or(String::new(), |it| format!(
                    "\t@org.junit.jupiter.api.Disabled({})\n",
                    string(it)
                )),
                string(job.start()),
                steps.iter().map(step).join("")
            )
        };
        let package = Some(package(job))
            .filter(|it| !it.is_empty())
            .map_or(String::new(), |it| format!("package {it};\n\n"));
        let name = format!("{}SequencesTest", job.name().pascal());
        let values = [
            ("HEADING", &*job.heading(path)),
            ("PACKAGE", &package),
            ("SYSTEM", &adapter),
            ("NAME", &name),
        ];
        let preamble = filled(include_str!("../../sequences/templates/java.txt"), &values);
        Ok(Code { preamble, tests: tests.iter().map(test).collect(), imports: Vec::new() })
    }
}

fn state(class: &Class) -> String {
    let Some(observer) = &class.observer else { return string("") };
    let state = format!("it.{}", observer.access);
    let entry =
        |(it, name): &(i64, Name)| format!("java.util.Map.entry(\"{it}\", {})", string(name));
    match class.numbers.iter().map(entry).join(", ") {
        names if names.is_empty() => state,
        names => {
            format!("java.util.Map.ofEntries({names}).getOrDefault(\"\" + {state}, \"\" + {state})")
        }
    }
}

fn package(job: &Job) -> String {
    let declared = |file: &SourceFile| {
        Some(file.root().child("package_declaration")?.children().last()?.text().to_owned())
    };
    SourceFile::open(job.sources, job.source()).and_then(|it| declared(&it)).unwrap_or_default()
}

fn literal(value: &Value, param: Option<&Param>, class: Option<&Class>) -> String {
    let spelled = param.and_then(|it| it.spelled.as_deref()).unwrap_or_default();
    match value {
        Value::Member(of, _) if of.home.is_some() => {
            let is_inner = |it: &&Class| {
                !of.name.contains('.')
                    && it.listed("enum_declaration", &[]).iter().any(|(node, _)| {
                        node.parent().is_some_and(|it| it.kind() == "class_body")
                            && node.field("name").is_some_and(|it| *it.text() == *of.name)
                    })
            };
            format!(
                "{}{}.{value}",
                class.filter(is_inner).map_or(String::new(), |it| format!("{}.", it.name)),
                of.name
            )
        }
        Value::Int(_) | Value::Decimal(..) if spelled.ends_with("BigDecimal") => {
            format!("new java.math.BigDecimal(\"{value}\")")
        }
        Value::Int(_) if ["short", "byte"].contains(&spelled) => format!("({spelled}) {value}"),
        Value::Int(_) if param.is_none() || spelled.eq_ignore_ascii_case("long") => {
            format!("{value}L")
        }
        Value::Float(_) if spelled.eq_ignore_ascii_case("float") => format!("{value}f"),
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Decimal(..) | Value::Float(_) => {
            value.to_string()
        }
        _ => string(&as_text(value)),
    }
}

fn adapter(job: &Job) -> String {
    let (methods, reason) = (job.adapter(), string(TO_FILL_IN));
    let method = |head: String| {
        format!(
            "\n\t\tObject {head} {{\n\t\t\tthrow new UnsupportedOperationException();\n\t\t}}\n"
        )
    };
    let event = |event: usize| {
        let spelled = |ty: &Type| match ty {
            Type::Bool => "boolean",
            Type::Int(_) => "long",
            Type::Decimal(_) | Type::Float => "double",
            Type::Optional(..) => "Object",
            _ => "String",
        };
        let (name, params) = &methods[event];
        method(format!(
            "{}({})",
            name.camel(),
            params.iter().map(|(name, ty)| format!("{} {}", spelled(ty), name.camel())).join(", ")
        ))
    };
    format!(
        "\t/** {ADAPTER_NOTE} */\n\tstatic class Adapter {{\n\t\tAdapter() {{\n\t\t\torg.junit.jupiter.api.Assumptions.assumeTrue(false, {reason});\n\t\t}}\n{}{}\t}}\n",
        method("state()".into()),
        job.sent().map(event).join("")
    )
}
