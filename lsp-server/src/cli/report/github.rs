//! Findings as the workflow commands that GitHub Actions turns into annotations.

use fencepost_analyzer::model::Severity;

use super::{Entry, Location, Report};

pub(super) fn render(report: &Report) -> String {
    report.entries.iter().map(command).collect()
}

fn command(Entry { finding, location, related }: &Entry) -> String {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Information | Severity::Hint => "notice",
    };
    let Location { file, start, end, .. } = location;
    let mut place =
        format!("file={},line={},endLine={}", property(&file.name), start.line, end.line);
    // GitHub takes columns only for an annotation on one line.
    if start.line == end.line {
        place += &format!(",col={},endColumn={}", start.column, end.column);
    }
    let mut message = finding.message.clone();
    for (location, note) in related {
        message += &format!("\n{}:{}: {note}", location.file.name, location.start.line);
    }
    format!("::{level} {place},title=fencepost ({})::{}\n", finding.code, data(&message))
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
