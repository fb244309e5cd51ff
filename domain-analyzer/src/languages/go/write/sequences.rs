//! The sequences of a machine as tests, inside the package of its type.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::super::names::files;
use crate::languages::sequences::*;
use crate::model::{Type, Value};

pub struct Writer;

impl SequenceWriter for Writer {
    fn manifests(&self) -> &'static [&'static str] {
        &["go.mod"]
    }

    fn indent(&self) -> &'static str {
        "\t"
    }

    fn path(&self, job: &Job) -> PathBuf {
        job.source().with_file_name(format!("{}_sequences_test.go", job.name().snake()))
    }

    fn code(&self, job: &Job, path: &Path, tests: &[Test]) -> Result<Code, String> {
        let (name, title, methods) = (job.name().camel(), job.name().pascal(), job.adapter());
        let test = |Test { number, doubt, steps }: &Test| {
            let step = |line: &Line| {
                let args =
                    line.args.iter().map(|(value, _)| format!(", {}", literal(value))).join("");
                let output = if line.is_refused {
                    String::new()
                } else {
                    format!(" {},", quoted(&line.output))
                };
                let (label, state) = (quoted(&line.label), quoted(line.state));
                format!(
                    "\trun.{}({label}, {state},{output} it.{}{args})\n",
                    line.verb(),
                    line.method_or(methods[line.event].0.camel())
                )
            };
            format!(
                "\nfunc Test{title}Sequence{number}(t *testing.T) {{\n{}\t{}, run := new{title}Replay(t, \"sequence {number}\")\n\trun.start({})\n{}}}\n",
                doubt.map_or(String::new(), |it| format!("\tt.Skip({})\n", quoted(it))),
                if steps.is_empty() { "_" } else { "it" },
                quoted(job.start()),
                steps.iter().map(step).join("")
            )
        };
        let (ty, making, state, adapter) = match job.class {
            Some(class) => (class.name.clone(), making(class), state(job, class), String::new()),
            None => {
                let making =
                    format!("\tt.Skip({})\n\tit := &{name}Adapter{{}}\n", quoted(TO_FILL_IN));
                (format!("{name}Adapter"), making, "\tstate := it.state\n".into(), adapter(job))
            }
        };
        let system = format!(
            "{adapter}func new{title}Replay(t *testing.T, name string) (*{ty}, *{name}Replay) {{\n{making}{state}\treturn it, &{name}Replay{{t: t, name: name, state: state}}\n}}\n"
        );
        let neighbours = files(job.sources, path.parent().unwrap_or(path), false);
        let package = neighbours
            .first()
            .map_or(format!("{}_test", job.name().snake()), |it| it.package.to_string());
        let values = [
            ("HEADING", &*job.heading(path)),
            ("PACKAGE", &package),
            ("SYSTEM", &system),
            ("NAME", &name),
        ];
        let preamble = filled(include_str!("../../sequences/templates/go.txt"), &values);
        Ok(Code { preamble, tests: tests.iter().map(test).collect(), imports: Vec::new() })
    }
}

/// Statements that leave a pointer to a new value in `it`.
fn making(class: &Class) -> String {
    let Some(maker) = &class.maker else { return format!("\tit := new({})\n", class.name) };
    let (name, pointer) =
        if maker.result.contains('*') { ("it", "") } else { ("made", "\tit := &made\n") };
    match maker.result.contains("error") {
        true => format!(
            "\t{name}, err := {}()\n\tif err != nil {{\n\t\tt.Fatal(err)\n\t}}\n{pointer}",
            maker.name
        ),
        false => format!("\t{name} := {}()\n{pointer}", maker.name),
    }
}

/// Statements that define `state`. A constant need not print as its name, so those are listed.
fn state(job: &Job, class: &Class) -> String {
    let Some(observer) = &class.observer else {
        return "\tstate := func() string { return \"\" }\n".into();
    };
    let states = job.states();
    let named = |names: &[&str]| {
        let cases = states
            .iter()
            .filter_map(|state| Some((namesake(state, names.iter().copied())?, state)));
        cases
            .map(|(constant, state)| {
                format!("\t\tcase fmt.Sprint({constant}):\n\t\t\treturn {}\n", quoted(state))
            })
            .collect_vec()
    };
    let lists = class.listed("const_declaration", &["const_spec"]);
    let cases =
        lists.iter().map(|(_, names)| named(names)).max_by_key(Vec::len).unwrap_or_default();
    format!(
        "\tstate := func() string {{\n\t\tswitch state := fmt.Sprint(it.{}); state {{\n{}\t\tdefault:\n\t\t\treturn state\n\t\t}}\n\t}}\n",
        observer.access,
        cases.concat()
    )
}

fn literal(value: &Value) -> String {
    match value {
        Value::Member(of, _) if of.home.is_some() => value.to_string(),
        Value::Bool(_) | Value::Int(_) | Value::Decimal(..) | Value::Float(_) => value.to_string(),
        _ => quoted(&as_text(value)),
    }
}

fn adapter(job: &Job) -> String {
    let (ty, methods) = (format!("{}Adapter", job.name().camel()), job.adapter());
    let method =
        |head: String| format!("func (a *{ty}) {head} {{\n\tpanic({})\n}}\n\n", quoted(TO_FILL_IN));
    let event = |event: usize| {
        let spelled = |ty: &Type| match ty {
            Type::Bool => "bool",
            Type::Int(_) => "int",
            Type::Decimal(_) | Type::Float => "float64",
            Type::Optional(..) => "any",
            _ => "string",
        };
        let (name, params) = &methods[event];
        let params =
            params.iter().map(|(name, ty)| format!("{} {}", name.camel(), spelled(ty))).join(", ");
        method(format!("{}({params}) (any, error)", name.camel()))
    };
    format!(
        "// {ADAPTER_NOTE}\ntype {ty} struct{{}}\n\n{}{}",
        method("state() string".into()),
        job.sent().map(event).join("")
    )
}
