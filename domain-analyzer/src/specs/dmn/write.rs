//! Tables as a DMN 1.3 file, and the text of quick fixes.

use itertools::Itertools;

use super::xml::{self, children, escaped};
use crate::model::*;
use crate::specs::feel::write::{self as feel, Written};
use crate::specs::lines::line_end;

const NAMESPACES: &str =
    "xmlns=\"https://www.omg.org/spec/DMN/20191111/MODEL/\" namespace=\"urn:fencepost:tables\"";

pub fn document(subjects: &[Subject]) -> Written {
    let mut lines = vec![
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>".to_owned(),
        format!("<definitions {NAMESPACES} id=\"tables\" name=\"tables\">"),
    ];
    let inputs = subjects.iter().flat_map(|it| &it.inputs).unique_by(|it| &it.name).collect_vec();
    for (at, input) in inputs.iter().enumerate() {
        let same = subjects.iter().flat_map(|it| &it.inputs).filter(|it| it.name == input.name);
        let ty = same.map(|it| type_name(&it.ty)).all_equal_value().unwrap_or("Any");
        let name = quoted(&input.name);
        lines.push(format!("  <inputData id=\"data{at}\" name={name}><variable name={name} typeRef=\"{ty}\"/></inputData>"));
    }
    let tables = subjects
        .iter()
        .flat_map(|subject| subject.tables.iter().enumerate().map(move |it| (subject, it)));
    for (id, (subject, (at, table))) in tables.enumerate() {
        let name = quoted(&if at == 0 {
            subject.name.clone()
        } else {
            format!("{} {}", subject.name, at + 1)
        });
        lines.push(format!("  <decision id=\"decision{id}\" name={name}>"));
        lines.extend(
            crate::specs::directive::for_binding(subject)
                .map(|it| format!("    <description>{}</description>", escaped(&it))),
        );
        lines.push(format!("    <variable name={name}/>"));
        for data in
            inputs.iter().positions(|it| subject.inputs.iter().any(|own| own.name == it.name))
        {
            lines.push(format!("    <informationRequirement><requiredInput href=\"#data{data}\"/></informationRequirement>"));
        }
        lines.extend(
            decision_table(subject, table, id)?.into_iter().map(|line| format!("    {line}")),
        );
        lines.push("  </decision>".into());
    }
    Ok(lines.join("\n") + "\n</definitions>\n")
}

fn decision_table(subject: &Subject, table: &Table, id: usize) -> Result<Vec<String>, String> {
    let (inputs, text) = (&subject.inputs[..], |tag: &str, text: &str| entry("", tag, text));
    let policy = table.policy.name().replace("COLLECT ", "COLLECT\" aggregation=\"");
    let mut lines = vec![format!("<decisionTable id=\"table{id}\" hitPolicy=\"{policy}\">")];
    for (at, column) in table.columns.iter().enumerate() {
        let (ty, term) =
            (column.term.ty(inputs), escaped(&feel::expression(&column.term, inputs)?));
        let allowed = match (
            column.term.as_input().and_then(|at| inputs[at].domain.as_ref()),
            ty.present(),
        ) {
            (Some(domain), _) => Some(feel::test(domain, &column.term, inputs, &feel::literal)?),
            (_, Type::Enum(of)) => Some(listed(&of.values().collect_vec())?),
            _ => None,
        };
        lines.push(format!(
            "  <input id=\"input{id}_{at}\" label={}><inputExpression typeRef=\"{}\"><text>{term}</text></inputExpression>{}</input>",
            quoted(&column.name),
            type_name(&ty),
            allowed.map(|it| text("inputValues", &it)).unwrap_or_default()
        ));
    }
    for (at, name) in table.outputs.iter().enumerate() {
        let values = table
            .priorities
            .get(at)
            .filter(|it| !it.is_empty())
            .map(|it| listed(it))
            .transpose()?;
        let default =
            table.default.as_ref().map(|it| text("defaultOutputEntry", &output(it, at, inputs)));
        let parts = values.map(|it| text("outputValues", &it)).into_iter().chain(default).join("");
        lines.push(format!(
            "  <output id=\"output{id}_{at}\" name={}>{parts}</output>",
            quoted(name)
        ));
    }
    for rule in &table.rules {
        let raises =
            matches!(rule.outcome, Outcome::Raises(_)).then(|| escaped(&rule.outcome.to_string()));
        let mut line = format!("  <rule id=\"rule{id}_{}\">", rule.number);
        line.extend(raises.map(|it| format!("<description>{it}</description>")));
        for (cell, column) in std::iter::zip(&rule.cells, &table.columns) {
            line += &text(
                "inputEntry",
                &feel::test(cell.test(), &column.term, inputs, &feel::literal)?,
            );
        }
        line.extend(
            (0..table.outputs.len())
                .map(|at| text("outputEntry", &output(&rule.outcome, at, inputs))),
        );
        lines.push(line + "</rule>");
    }
    lines.push("</decisionTable>".into());
    Ok(lines)
}

/// What FEEL cannot say is left empty, for the author to fill in.
fn output(outcome: &Outcome, at: usize, inputs: &[Input]) -> String {
    let Outcome::Returns(values) = outcome else { return String::new() };
    values.get(at).and_then(|it| feel::expression(it, inputs).ok()).unwrap_or_default()
}

fn listed(values: &[Value]) -> Written {
    values.iter().map(feel::literal).process_results(|mut it| it.join(", "))
}

fn entry(prefix: &str, tag: &str, text: &str) -> String {
    format!("<{prefix}{tag}><{prefix}text>{}</{prefix}text></{prefix}{tag}>", escaped(text))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", escaped(text).replace('"', "&quot;"))
}

/// FEEL has no whole numbers, but Camunda's `integer` keeps neighbouring ranges free of gaps.
fn type_name(ty: &Type) -> &'static str {
    match ty.present() {
        Type::Bool => "boolean",
        Type::Int(_) | Type::Number => "integer",
        Type::Decimal(_) | Type::Float => "number",
        Type::Text | Type::Char | Type::Enum(_) => "string",
        Type::Time(TimeKind::Date) => "date",
        Type::Time(TimeKind::TimeOfDay) => "time",
        Type::Time(TimeKind::DateTime) => "date and time",
        Type::Time(TimeKind::Duration) => "days and time duration",
        Type::Time(TimeKind::Months) => "years and months duration",
        _ => "Any",
    }
}

pub fn repair(text: &str, subject: &Subject, repair: &Repair) -> Option<Vec<Edit>> {
    let written = |test, term| feel::test(test, term, &subject.inputs, &feel::literal).ok();
    let table = subject.tables.first()?;
    Some(vec![match repair {
        Repair::RemoveRule { rule, .. } => Edit::remove_line(text, table.rules.get(*rule)?.span),
        Repair::SetTest { span, term, test } => {
            // An empty entry has no text to replace, and its span is a tag.
            let old = span.of(text);
            (!old.starts_with('<') || old.starts_with("<![")).then_some(())?;
            Edit::replace(*span, escaped(&written(test, term)?))
        }
        Repair::AddRules { rows, .. } => {
            let row = |tests| {
                std::iter::zip(tests, &table.columns)
                    .map(|(it, column)| written(it, &column.term))
                    .collect()
            };
            added_rules(text, table, &rows.iter().map(row).collect::<Option<Vec<_>>>()?)?
        }
        _ => return None,
    }])
}

fn added_rules(text: &str, table: &Table, rows: &[Vec<String>]) -> Option<Edit> {
    let document = xml::parse(text).ok()?;
    let node = document
        .descendants()
        .find(|it| it.is_element() && it.range().start == table.span.start)?;
    let prefix = table.span.of(text).strip_prefix('<')?.split("decisionTable").next()?;
    let last = node.last_element_child()?.range();
    let before = &text[..last.start];
    let indent =
        format!("{}{}", line_end(text), &before[before.trim_end_matches([' ', '\t']).len()..]);
    let taken: foldhash::HashSet<&str> =
        document.descendants().filter_map(|it| it.attribute("id")).collect();
    let ids =
        (1..).map(|number| format!("AddedRule_{number}")).filter(|id| !taken.contains(id.as_str()));
    let rule = |(cells, id): (&Vec<String>, String)| {
        let inputs = cells.iter().map(|it| entry(prefix, "inputEntry", it));
        let outputs = children(node, "output").map(|_| entry(prefix, "outputEntry", ""));
        let notes = children(node, "annotation").map(|_| entry(prefix, "annotationEntry", ""));
        let entries =
            inputs.chain(outputs).chain(notes).map(|it| format!("{indent}  {it}")).join("");
        format!("{indent}<{prefix}rule id=\"{id}\">{entries}{indent}</{prefix}rule>")
    };
    Some(Edit::insert(last.end, rows.iter().zip(ids).map(rule).join("")))
}
