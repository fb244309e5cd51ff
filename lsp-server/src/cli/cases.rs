//! Cases as data: JSON, and tables for sheets and pages.

use std::collections::HashMap;

use anyhow::Result;
use fencepost_analyzer::Generated;
use fencepost_analyzer::model::{Case, Expected, Note, Origin, Value};
use fencepost_analyzer::specs::{padded, without_formula, without_markup};
use serde_json::json;

type Render = fn(&[Generated]) -> Result<String>;

pub const FORMATS: [(&str, Render); 4] =
    [("json", json), ("tsv", tsv), ("csv", csv), ("markdown", markdown)];

pub fn format(name: &str) -> Option<Render> {
    FORMATS.iter().find(|format| format.0 == name).map(|format| format.1)
}

fn json(generated: &[Generated]) -> Result<String> {
    let object = |of: &Generated, (at, case): (usize, &Case)| {
        let inputs = std::iter::zip(&of.inputs, &case.inputs);
        let inputs = inputs.map(|(name, value)| (name.to_string(), value.to_json()));
        let mut object = json!({
            "subject": of.subject,
            "name": case.name,
            "inputs": inputs.collect::<serde_json::Value>(),
            "expected": null,
            "covers": case.covers,
        });
        if let Some(obstacle) = of.notes.iter().find(|it| matches!(it, Note::Obstacle(_))) {
            object["obstacle"] = json!(obstacle.to_string());
        }
        match &case.expected {
            Expected::Returns(value, Origin::Afterwards(at)) => {
                let changes = json!({ &*of.inputs[*at]: value.to_json() });
                object["expected"] = json!({ "returns": null, "changes": changes })
            }
            Expected::Returns(value, _) => {
                object["expected"] = json!({ "returns": value.to_json() })
            }
            Expected::Raises(error, _) => object["expected"] = json!({ "raises": **error }),
            Expected::Todo(reason) => object["todo"] = json!(reason.to_string()),
        }
        if let Some(sequences) = &of.sequences {
            let steps = sequences.cases[at].steps.iter().map(|step| {
                let output = step.output.as_ref().map(Value::to_json);
                json!({ "state": step.state, "output": output, "refused": step.is_refused })
            });
            object["steps"] = steps.collect();
        }
        object
    };
    let all = generated
        .iter()
        .flat_map(|of| of.cases.iter().enumerate().map(move |case| object(of, case)));
    Ok(format!("{:#}\n", all.collect::<serde_json::Value>()))
}

/// For programs, so values stand as they are, but for the characters that would end a cell.
fn tsv(generated: &[Generated]) -> Result<String> {
    let cell = |text: &String| text.replace('\t', "\\t").replace('\r', "\\r").replace('\n', "\\n");
    let line = |row: &Vec<String>| row.iter().map(cell).collect::<Vec<_>>().join("\t") + "\n";
    Ok(table(generated, Value::unquoted, None).iter().map(line).collect())
}

fn csv(generated: &[Generated]) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in table(generated, Value::unquoted, Some("covers")) {
        writer.write_record(row.into_iter().map(without_formula))?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

/// A table for each subject, padded so that it also reads well in a terminal.
pub fn markdown(generated: &[Generated]) -> Result<String> {
    let section = |of: &Generated| {
        let rows = table(std::slice::from_ref(of), Value::to_string, Some("covers"));
        let escaped = rows.iter().map(|row| row.iter().map(|cell| without_markup(cell)).collect());
        format!("## {}\n\n{}", without_markup(&of.subject), padded(escaped.collect()))
    };
    Ok(generated.iter().map(section).collect::<Vec<_>>().join("\n"))
}

/// A row of headings, then a row for each case. Several subjects share the columns of one name.
fn table(
    generated: &[Generated],
    show: fn(&Value) -> String,
    covers: Option<&str>,
) -> Vec<Vec<String>> {
    let cases = || generated.iter().flat_map(|of| of.cases.iter().map(move |case| (of, case)));
    let mut inputs = Vec::new();
    for name in generated.iter().flat_map(|of| &of.inputs) {
        if !inputs.contains(&name) {
            inputs.push(name);
        }
    }
    let subject = (generated.len() > 1).then_some("subject");
    let expected = cases().any(|(_, case)| !matches!(case.expected, Expected::Todo(_)));
    let expected = expected.then_some("expected");

    let names = inputs.iter().map(|name| &***name);
    let headings = subject.into_iter().chain(names).chain(expected).chain(covers);
    let row = |(of, case): (&Generated, &Case)| {
        let values: HashMap<_, _> = std::iter::zip(&of.inputs, &case.inputs).collect();
        let mut row = Vec::from_iter(subject.map(|_| of.subject.clone()));
        row.extend(
            inputs.iter().map(|name| values.get(name).map(|it| show(it)).unwrap_or_default()),
        );
        row.extend(expected.map(|_| match &case.expected {
            Expected::Returns(value, Origin::Afterwards(_)) => format!("leaves {}", show(value)),
            Expected::Returns(value, _) => show(value),
            Expected::Raises(error, _) => format!("raises {error}"),
            Expected::Todo(_) => "?".to_owned(),
        }));
        row.extend(covers.map(|_| case.covers.join("; ")));
        row
    };
    std::iter::once(headings.map(str::to_owned).collect()).chain(cases().map(row)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_cell_is_a_formula_and_numbers_stay_numbers() {
        let cells = ["=1+1", " @SUM(A1)", "-1+1", "-Infinity", "\tx", "-5", "-0.01", "a=b"];
        let guarded = ["'=1+1", "' @SUM(A1)", "'-1+1", "'-Infinity", "'\tx", "-5", "-0.01", "a=b"];
        assert_eq!(cells.map(|cell| without_formula(cell.into())), guarded);
    }

    #[test]
    fn markup_stays_text() {
        assert_eq!(without_markup("too_old: a * b < [1..5]"), "too_old: a * b < [1..5]");
        assert_eq!(without_markup("<b>|*a*\n[x](y)"), r"\<b>\|\*a\* [x]\(y)");
    }
}
