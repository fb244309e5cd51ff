//! Findings as a JSON array.

use serde_json::{Value, json};

use super::{Entry, Location, Report, witness_json};

pub(super) fn render(report: &Report) -> Value {
    report.entries.iter().map(entry).collect()
}

fn entry(Entry { finding, location, related }: &Entry) -> Value {
    let mut object = json!({
        "path": location.file.name,
        "line": location.start.line,
        "column": location.start.column,
        "end_line": location.end.line,
        "end_column": location.end.column,
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "subject": finding.subject,
        "witness": finding.witness.as_deref().map(witness_json),
        "related": related.iter().map(related_place).collect::<Value>(),
    });
    if let Some(cell) = &location.cell {
        object["cell"] = cell.to_string().into();
    }
    if let Some(count) = finding.count {
        object["count"] = count.into();
    }
    object
}

fn related_place((location, message): &(Location, &str)) -> Value {
    json!({
        "path": location.file.name,
        "line": location.start.line,
        "column": location.start.column,
        "message": message,
    })
}
