//! Findings with source snippets, as a compiler prints them.

use std::sync::Arc;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use fencepost_analyzer::files::without_lone_returns;
use fencepost_analyzer::model::Severity;
use fencepost_analyzer::model::counted;

use super::{Entry, Location, Report, severity_name};

/// A mark further away gets a snippet of its own, since all lines in between would be laid out.
const NEAR_LINES: usize = 30;

const SEVERITIES: [(Severity, &str); 4] = [
    (Severity::Error, "error"),
    (Severity::Warning, "warning"),
    (Severity::Information, "note"),
    (Severity::Hint, "hint"),
];

pub(super) fn render(report: &Report) -> String {
    snippets(report) + &summary(report)
}

pub(super) fn snippets(report: &Report) -> String {
    let renderer = Renderer::styled();
    report.entries.iter().map(|entry| renderer.render(&[group(entry)]) + "\n\n").collect()
}

fn group<'a>(Entry { finding, location, related }: &'a Entry) -> Group<'a> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Information | Severity::Hint => Level::NOTE,
    };
    let title = level.with_name(severity_name(finding.severity)).primary_title(&finding.message);
    let marks = related.iter().map(|(location, label)| (location, Some(*label)));
    let is_near = |other: &Location| {
        Arc::ptr_eq(&other.file, &location.file)
            && other.start.line.abs_diff(location.start.line) <= NEAR_LINES
    };
    let (mut here, elsewhere): (Vec<_>, Vec<_>) = marks.partition(|(other, _)| is_near(other));
    here.insert(0, (location, None));
    title
        .id(finding.code.name())
        .element(snippet(location, &here))
        .elements(elsewhere.into_iter().map(|mark| snippet(mark.0, &[mark])))
}

/// The lines around marks in the file of `main`. The mark without a label is the finding's own.
fn snippet<'a>(
    main: &'a Location,
    marks: &[(&Location, Option<&'a str>)],
) -> Snippet<'a, Annotation<'a>> {
    let text = &main.file.text;
    let all = marks.iter().fold(main.span, |all, (it, _)| all.to(it.span));
    let (first, last) = (text.byte_to_line(all.start), text.byte_to_line(all.end));
    let offset = text.line_to_byte(first);
    let source = text.byte_slice(offset..text.line_to_byte(last + 1)).to_string();
    let cell = main.cell.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
    let line_start = (first + main.start.line).saturating_sub(text.byte_to_line(main.span.start));
    let annotations = marks.iter().map(|(location, label)| {
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        kind.span(location.span.start - offset..location.span.end - offset).label(*label)
    });
    Snippet::source(without_lone_returns(&source).into_owned())
        .path(format!("{}{cell}", main.file.name))
        .line_start(line_start)
        .annotations(annotations)
}

fn summary(report: &Report) -> String {
    let counts = SEVERITIES.into_iter().filter_map(|(severity, noun)| {
        let count = report.entries.iter().filter(|it| it.finding.severity == severity).count();
        (count > 0).then(|| counted(count, noun))
    });
    let counts = counts.reduce(|all, next| format!("{all}, {next}"));
    let files = counted(report.files_checked, "file");
    format!("Checked {files}: {}.\n", counts.as_deref().unwrap_or("no findings"))
}
