mod editing;
mod faults;
mod properties;
mod reading;
mod writing;

use std::path::Path;

use itertools::Itertools;

use super::Fence;
use crate::fixture::Fixture;
use crate::model::{Outcome, Subject};
use crate::specs::{Format, Reading};

/// Inputs of every type, for tests that need one line of a spec.
const INPUTS: &str = "
  input n: int
  input m: int
  input price: decimal(2)
  input ratio: float
  input ok: bool
  input size: enum(small, medium, large)
  input code: string
  input day: date
  input at: time
  input wait: duration
  input items: list<int>
  input maybe: int?
  input order: record(total: int, coupon: optional record(code: string))
";

fn with_inputs(statements: &str) -> String {
    format!("spec s {{{INPUTS}  {statements}\n}}\n")
}

fn read(text: &str) -> Reading {
    Fence.read(&Fixture::path("specs/s.fence"), text)
}

#[track_caller]
fn subject(text: &str) -> Subject {
    let mut reading = read(text);
    let messages = reading.findings.iter().map(|finding| &finding.message).collect_vec();
    assert!(messages.is_empty(), "{messages:?} in\n{text}");
    reading.subjects.remove(0)
}

/// All that a subject means, without its places.
fn meaning(subject: &Subject) -> Vec<String> {
    let outcome = |outcome: &Outcome| match outcome {
        Outcome::Returns(values) => values.iter().join(", "),
        Outcome::Raises(name) => format!("raises {name}"),
        Outcome::Open => "?".to_owned(),
    };
    let mark = |incomplete| if incomplete { " (incomplete)" } else { "" };
    let mut lines = vec![format!(
        "spec {}{}",
        subject.name,
        mark(subject.incomplete || subject.lacks_constraint)
    )];
    for input in &subject.inputs {
        let domain = input.domain.iter().map(|test| format!(" where {test}")).join("");
        lines.push(format!("{}: {}{domain}", input.name, input.ty));
    }
    lines.extend(subject.constraints.iter().map(|it| format!("require {}", it.test)));
    for partition in &subject.partitions {
        let (name, input) = (&partition.name, partition.input);
        lines.push(format!("partition {name} of {input:?}{}", mark(partition.incomplete)));
        for class in &partition.classes {
            let outcome = class.outcome.iter().map(|it| format!(" -> {}", outcome(it))).join("");
            lines.push(format!("{:?} {}: {}{outcome}", class.role, class.name, class.test));
        }
    }
    for table in &subject.tables {
        let outputs = table.outputs.join(", ");
        lines.push(format!("table {:?} -> {outputs}{}", table.policy, mark(table.incomplete)));
        let rules = table.rules.iter();
        lines.extend(
            rules.map(|it| format!("{}. {} -> {}", it.number, it.test(), outcome(&it.outcome))),
        );
    }
    lines
}

fn project_file(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

fn examples() -> Vec<String> {
    let files = project_file("examples").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let specs = files.filter(|path| path.extension().is_some_and(|it| it == "fence")).sorted();
    specs.map(|path| std::fs::read_to_string(path).unwrap()).collect()
}

fn specs_in_the_reference() -> Vec<String> {
    let page = std::fs::read_to_string(project_file("docs/spec-language.md")).unwrap();
    let blocks = page.split("```fence").skip(1);
    blocks.map(|rest| rest.split("```").next().unwrap().trim_start().to_owned()).collect()
}
