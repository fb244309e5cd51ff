//! The sequences of a machine as a test module: beside its type, or else in tests/.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::languages::has_word;
use crate::languages::sequences::*;
use crate::model::{Param, Type, Value};

pub struct Writer;

impl SequenceWriter for Writer {
    fn manifests(&self) -> &'static [&'static str] {
        &["Cargo.toml"]
    }

    fn block(&self, name: &Words) -> Option<(&'static str, String)> {
        Some(("mod_item", format!("{}_sequences", name.snake())))
    }

    fn skips_by_itself(&self) -> bool {
        false
    }

    fn path(&self, job: &Job) -> PathBuf {
        if job.suite.subject.binding.is_some() {
            return job.source().to_path_buf();
        }
        let manifest = job.sources.nearest(job.source(), "Cargo.toml");
        let folder = job
            .folder
            .clone()
            .unwrap_or(manifest.as_ref().unwrap_or(job.source()).with_file_name("tests"));
        folder.join(format!("{}_sequences.rs", job.name().snake()))
    }

    fn code(&self, job: &Job, path: &Path, tests: &[Test]) -> Result<Code, String> {
        let (ty, new, state, adapter) = match job.class {
            Some(class) => (&*class.name, new(class)?, state(class), String::new()),
            None => ("Adapter", "Adapter::new()".into(), "it.state()".into(), adapter(job)),
        };
        let methods = job.adapter();
        let test = |Test { number, doubt, steps }: &Test| {
            let steps = steps
                .iter()
                .map(|it| step(it, &it.method_or(methods[it.event].0.snake())))
                .join("");
            format!(
                "\n\t#[test]\n{}\tfn sequence_{number}() {{\n\t\tlet {} = Replay::new(\"sequence {number}\", {:?});\n{steps}\t}}\n",
                doubt.map_or(String::new(), |it| format!("\t#[ignore = {it:?}]\n")),
                if steps.is_empty() { "_run" } else { "mut run" },
                job.start(),
            )
        };
        let system = format!("{adapter}\tfn state_of(it: &{ty}) -> String {{\n\t\t{state}\n\t}}\n");
        let name = format!("{}_sequences", job.name().snake());
        let values = [
            ("HEADING", &*job.heading(path)),
            ("NAME", &name),
            ("SYSTEM", &system),
            ("TYPE", ty),
            ("NEW", &new),
        ];
        let preamble = filled(include_str!("../../sequences/templates/rust.txt"), &values);
        Ok(Code { preamble, tests: tests.iter().map(test).collect(), imports: Vec::new() })
    }
}

fn is_fallible(result: &str) -> bool {
    result.split('<').next().is_some_and(|it| it.ends_with("Result"))
}

fn new(class: &Class) -> Result<String, String> {
    match &class.maker {
        Some(maker) if is_fallible(&maker.result) => Ok(format!("accepted({}::new())", class.name)),
        Some(_) => Ok(format!("{}::new()", class.name)),
        None if has_word(&class.file.text, "Default") => Ok(format!("{}::default()", class.name)),
        None => Err(format!("`{}` has neither `new` nor `Default`", class.name)),
    }
}

/// An enum need not have `Debug`, and its variants may hold data.
fn state(class: &Class) -> String {
    let Some(observer) = &class.observer else { return "let _ = it;\n\t\tString::new()".into() };
    let enums = class.listed("enum_item", &["enum_variant"]).into_iter();
    let mut named =
        enums.filter_map(|(node, variants)| Some((node.field("name")?.text(), variants)));
    let Some((name, variants)) =
        named.find(|(name, _)| observer.ty.trim_start_matches('&') == *name)
    else {
        return format!(
            "shown({}it.{})",
            if observer.access.ends_with(')') { "" } else { "&" },
            observer.access
        );
    };
    let arms =
        variants.iter().map(|it| format!("\t\t\t{name}::{it} {{ .. }} => {it:?},\n")).join("");
    format!("let name = match it.{} {{\n{arms}\t\t}};\n\t\tname.to_owned()", observer.access)
}

fn step(line: &Line, method: &str) -> String {
    let result = line.method.map_or("Result", |it| &it.result);
    let args = line.args.iter().map(|(value, param)| literal(value, *param)).join(", ");
    let mut call = format!("it.{method}({args})");
    if is_fallible(result) {
        call = format!("accepted({call})");
    }
    let call = match line.typed_verb() {
        "answer" => format!("shown({call})"),
        "refused" if result == "bool" => format!("assert!({call})"),
        _ if line.method.is_some_and(|it| !it.gives_value) => call,
        _ => format!("_ = {call}"),
    };
    let expected = line.expectations(|it| format!("{it:?}"));
    format!("\t\trun.{}({:?}, |it| {call}, {expected});\n", line.typed_verb(), line.label)
}

fn literal(value: &Value, param: Option<&Param>) -> String {
    let spelled = param.and_then(|it| it.spelled.as_deref()).unwrap_or("&str");
    let plain = match value {
        Value::Null => return "None".into(),
        Value::Member(of, _) if of.home.is_some() => format!("{}::{value}", of.name),
        Value::Decimal(_, 0) if param.is_none() => format!("{value}.0"),
        Value::Bool(_) | Value::Int(_) | Value::Decimal(..) | Value::Float(_) => value.to_string(),
        _ if has_word(spelled, "String") => format!("{:?}.to_owned()", as_text(value)),
        _ => format!("{:?}", as_text(value)),
    };
    match param.map(|it| &it.ty) {
        Some(Type::Optional(..)) => format!("Some({plain})"),
        Some(_) if spelled.starts_with('&') && !spelled.ends_with("str") => format!("&{plain}"),
        _ => plain,
    }
}

fn adapter(job: &Job) -> String {
    let methods = job.adapter();
    let method = |head: String| format!("\t\tfn {head} {{\n\t\t\ttodo!({TO_FILL_IN:?})\n\t\t}}\n");
    let event = |event: usize| {
        let spelled = |ty: &Type| match ty {
            Type::Bool => "bool",
            Type::Int(_) => "i64",
            Type::Decimal(_) | Type::Float => "f64",
            _ => "&str",
        };
        let (name, params) = &methods[event];
        let params = params
            .iter()
            .map(|(name, ty)| format!(", _{}: {}", name.snake(), spelled(ty)))
            .join("");
        method(format!(
            "{}(&mut self{params}) -> std::result::Result<String, String>",
            name.snake()
        ))
    };
    let own = ["new() -> Self", "state(&self) -> String"].map(|it| method(it.into()));
    format!(
        "\t/// {ADAPTER_NOTE}\n\t/// Then take `#[ignore]` off the tests.\n\tstruct Adapter;\n\n\timpl Adapter {{\n{}\t}}\n\n",
        own.into_iter().chain(job.sent().map(event)).join("\n")
    )
}
