//! Findings as a SARIF 2.1.0 log.

use std::path::Path;

use fencepost_analyzer::model::{Code, Severity};
use serde_json::{Value, json};

use super::{Entry, Location, Report, witness_json};
use crate::uri;

pub(super) fn render(report: &Report) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {
                "driver": {
                    "name": "Fencepost",
                    "semanticVersion": env!("CARGO_PKG_VERSION"),
                    "rules": Code::ALL.iter().map(|code| rule(*code)).collect::<Value>(),
                },
            },
            "columnKind": "unicodeCodePoints",
            "results": report.entries.iter().map(result).collect::<Value>(),
        }],
    })
}

fn rule(code: Code) -> Value {
    json!({
        "id": code,
        "shortDescription": { "text": code.summary() },
        "defaultConfiguration": { "level": level(code.default_severity()) },
    })
}

fn result(Entry { finding, location, related }: &Entry) -> Value {
    let related = related.iter().enumerate().map(|(id, (location, text))| {
        json!({ "id": id, "physicalLocation": physical(location), "message": message(text) })
    });
    json!({
        "ruleId": finding.code,
        "level": level(finding.severity),
        "message": message(&finding.message),
        "locations": [{ "physicalLocation": physical(location) }],
        "relatedLocations": related.collect::<Value>(),
        "properties": {
            "subject": finding.subject,
            "witness": finding.witness.as_deref().map(witness_json),
        },
    })
}

/// In SARIF, `[text](target)` in a message is a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

fn physical(Location { file, start, end, .. }: &Location) -> Value {
    json!({
        "artifactLocation": { "uri": uri::from_path(Path::new(&file.name)) },
        "region": {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
    })
}

fn level(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information | Severity::Hint => "note",
    }
}
