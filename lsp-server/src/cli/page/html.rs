//! The report as one page. All that comes from users' files passes through [`escaped`].

use std::collections::HashMap;

use fencepost_analyzer::model::counted;
use fencepost_analyzer::model::{Expected, FilePath, Finding, Origin, Severity, Span};
use fencepost_analyzer::{
    CaseSource, EdgeCount, ListedRule, PICTURE_STYLE, TracedCase, escaped_html as escaped,
};
use ropey::Rope;

use super::{Entry, MAX_REVIEWED};
use crate::cli::report::severity_name;
use crate::cli::survey::Survey;
use crate::cli::target::Session;

/// Entries with a warning or an error that are open from the start.
const MAX_OPEN: usize = 20;
/// Cases of each sort in one entry, beyond which they are only counted.
const MAX_CASES: usize = 50;
/// Characters of a line of source or a value that are quoted.
const MAX_QUOTED: usize = 160;

pub fn page(survey: &Survey, files: usize, entries: &[Entry]) -> String {
    let mut writer = Writer { session: &survey.session, texts: HashMap::new() };
    let (style, script) = (include_str!("page.css"), include_str!("filter.js"));
    let totals = totals(files, entries);
    let errors = survey.errors.iter().map(|it| format!("<p class=\"bad\">{}</p>\n", escaped(it)));
    let errors: String = errors.collect();
    let limit = match entries.len() > MAX_REVIEWED {
        true => format!(" The first {MAX_REVIEWED} have pictures and cases."),
        false => String::new(),
    };
    let entries: String = entries.iter().enumerate().map(|(at, it)| writer.entry(at, it)).collect();
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Fencepost report</title>
<style>{style}{PICTURE_STYLE}</style>
<h1>Fencepost report</h1>
{totals}{errors}
<p class="muted">Worst first: by errors, then warnings, then untested edges.{limit}</p>
<input type="search" placeholder="Filter by name or path" aria-label="Filter by name or path" hidden>
<main>
{entries}</main>
<script>{script}</script>
</html>
"#
    )
}

fn totals(files: usize, entries: &[Entry]) -> String {
    let count = |severity| entries.iter().map(|entry| entry.count(severity)).sum::<usize>();
    let edges: EdgeCount = entries.iter().filter_map(Entry::edges).sum();
    let subjects = entries.iter().filter(|entry| entry.summary.is_some()).count();
    let figures = [
        (count(Severity::Error).to_string(), "errors".into()),
        (count(Severity::Warning).to_string(), "warnings".into()),
        match edges.percent() {
            Some(percent) => (format!("{percent}%"), edges.to_string()),
            None => ("0".into(), "edges to test".into()),
        },
        (subjects.to_string(), format!("specs and functions in {}", counted(files, "file"))),
    ];
    let items = figures.map(|(figure, words)| format!("<li><b>{figure}</b> {words}</li>"));
    format!("<ul class=\"totals\">{}</ul>\n", items.concat())
}

struct Writer<'a> {
    session: &'a Session,
    texts: HashMap<FilePath, Rope>,
}

impl Writer<'_> {
    /// `path:line`, and the text of that line.
    fn locate(&mut self, path: &FilePath, span: Span) -> (String, String) {
        let read = || Rope::from_str(&self.session.files.text(path).unwrap_or_default());
        let text = self.texts.entry(path.clone()).or_insert_with(read);
        let line = text.byte_to_line(span.start.min(text.len_bytes()));
        let place = escaped(&format!("{}:{}", self.session.name(path), line + 1));
        (place, quoted(text.line(line).chars().skip_while(|it| it.is_whitespace())))
    }

    fn entry(&mut self, at: usize, entry: &Entry) -> String {
        let (name, place) = match &entry.summary {
            Some(it) => (escaped(&it.name), self.locate(&entry.path, it.name_span).0),
            None => (escaped(&self.session.name(&entry.path)), String::new()),
        };
        let faults = [Severity::Error, Severity::Warning].map(|it| (entry.count(it), it));
        let faults = faults.iter().filter(|(count, _)| *count > 0);
        let faults = faults.map(|(count, it)| counted(*count, severity_name(*it)));
        let faults = faults.collect::<Vec<_>>().join(", ");
        let edges = entry.edges().filter(|edges| edges.all > 0).map(|edges| {
            format!(r#"<progress value="{}" max="{}"></progress> {edges}"#, edges.tested, edges.all)
        });
        let heading = format!(
            r#"<span class="name"><b>{name}</b> <small>{place}</small></span><span class="bad">{faults}</span><span>{}</span>"#,
            edges.unwrap_or_default()
        );
        let mut body: String =
            entry.findings.iter().map(|it| self.finding(&entry.path, it)).collect();
        if let Some(review) = &entry.review {
            body += &review.pictures.to_html(&|_| None);
            body += &rules(&review.rules);
            body += &self.cases(&review.cases);
        }
        if body.is_empty() {
            return format!("<div class=\"heading\">{heading}</div>\n");
        }
        let open = if at < MAX_OPEN && !faults.is_empty() { " open" } else { "" };
        format!(
            "<details{open}><summary class=\"heading\">{heading}</summary><div>{body}</div></details>\n"
        )
    }

    fn finding(&mut self, path: &FilePath, finding: &Finding) -> String {
        let (place, source) = self.locate(path, finding.span);
        let (severity, code) = (severity_name(finding.severity), finding.code);
        let message = with_code(&finding.message);
        format!(
            r#"<div class="finding {severity}"><b>{severity}: {code}</b> {message}<br><small>{place}</small> <code>{source}</code></div>"#
        )
    }

    fn cases(&mut self, cases: &[TracedCase]) -> String {
        let (missing, written): (Vec<_>, Vec<_>) =
            cases.iter().partition(|case| matches!(case.source, CaseSource::Missing(_)));
        self.table("Cases in the tests", "Test", &written)
            + &self.table("Missing cases", "Expected", &missing)
    }

    fn table(&mut self, title: &str, last_column: &str, cases: &[&TracedCase]) -> String {
        if cases.is_empty() {
            return String::new();
        }
        let rows: String = cases.iter().take(MAX_CASES).map(|case| self.row(case)).collect();
        let count = match cases.len() {
            count @ ..=MAX_CASES => count.to_string(),
            count => format!("the first {MAX_CASES} of {count}"),
        };
        let header = format!("<tr><th>Input<th>Covers<th>{last_column}");
        format!("<table><caption>{title} ({count})</caption>{header}{rows}</table>")
    }

    fn row(&mut self, case: &TracedCase) -> String {
        let last = match &case.source {
            CaseSource::Test(place) => self.locate(&place.path, place.span).0,
            CaseSource::SkippedTest(place) => self.locate(&place.path, place.span).0 + " (skipped)",
            CaseSource::Missing(expected) => expectation(expected),
        };
        let covers = case.covers.iter().map(|it| format!("<span>{}</span> ", escaped(it)));
        let covers: String = covers.collect();
        format!("<tr><td><code>{}</code><td>{covers}<td>{last}", escaped(&case.inputs))
    }
}

fn rules(rules: &[ListedRule]) -> String {
    if rules.is_empty() {
        return String::new();
    }
    let row = |ListedRule { number, condition, outcome }: &ListedRule| {
        let (condition, outcome) = (escaped(condition), quoted(outcome.chars()));
        format!("<tr><td><code>{condition}</code><td>rule {number}<td><code>{outcome}</code>")
    };
    let (count, rows) = (rules.len(), rules.iter().map(row).collect::<String>());
    format!("<table><caption>Rules ({count})</caption><tr><th>When<th>Rule<th>Result{rows}</table>")
}

fn expectation(expected: &Expected) -> String {
    let (outcome, origin) = match expected {
        Expected::Returns(value, origin) => (value.to_string(), origin),
        Expected::Raises(error, origin) => (format!("raises {error}"), origin),
        Expected::Todo(why) => {
            return format!("<small>to do: {}</small>", escaped(&why.to_string()));
        }
    };
    let origin = if *origin == Origin::Spec { "by the spec" } else { "current behaviour" };
    format!("<code>{}</code> <small>{origin}</small>", quoted(outcome.chars()))
}

/// Sets what a message has in backticks as code.
fn with_code(message: &str) -> String {
    let is_paired = message.matches('`').count().is_multiple_of(2);
    let part = |(at, text): (usize, &str)| match at % 2 {
        0 => escaped(text),
        _ => format!("<code>{}</code>", escaped(text)),
    };
    if is_paired { message.split('`').enumerate().map(part).collect() } else { escaped(message) }
}

fn quoted(mut text: impl Iterator<Item = char>) -> String {
    let start: String = text.by_ref().take(MAX_QUOTED).collect();
    escaped(start.trim_end()) + text.next().map_or("", |_| "…")
}
