//! Findings as diagnostics.

use anyhow::Result;
use fencepost_analyzer::model::{self, Finding, Related, Severity};
use fencepost_analyzer::settings::Settings;
use tower_lsp_server::gen_lsp_types::{
    Code, CodeDescription, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Message,
};

use super::snapshot::Snapshot;
use super::workspace::Buffer;
use crate::{manual, uri};

pub const SOURCE: &str = "fencepost";

/// A document's diagnostics, and a mistake in its settings that the user would not see otherwise.
pub fn check(snapshot: &Snapshot, buffer: &Buffer) -> Result<(Vec<Diagnostic>, Option<String>)> {
    let settings = snapshot.analyzer.settings(&snapshot.files, &buffer.path);
    let findings = match snapshot.open(&buffer.uri)? {
        Some(_) if settings.excludes(&buffer.path) => Vec::new(),
        Some(opened) => opened.document.findings_on(crate::threads_for_a_file()),
        None if settings.path.as_ref() == Some(&buffer.path) => settings.errors.clone(),
        None => Vec::new(),
    };
    // That an edge has no test cannot be said before the tests are found.
    let is_sure =
        |it: &&Finding| !snapshot.files.hurried || it.code != model::Code::MissingBoundary;
    let diagnostics =
        findings.iter().filter(is_sure).map(|finding| diagnostic(snapshot, buffer, finding));
    Ok((diagnostics.collect(), unseen_mistake(snapshot, &settings)))
}

fn unseen_mistake(snapshot: &Snapshot, settings: &Settings) -> Option<String> {
    let path = settings.path.as_ref().filter(|it| !snapshot.workspace.buffers.contains_key(*it))?;
    let error = settings.errors.first()?;
    let line = snapshot.lines(path).position(error.span.start).line + 1;
    Some(format!("{}:{line}: {}", path.display(), error.message))
}

fn diagnostic(snapshot: &Snapshot, buffer: &Buffer, finding: &Finding) -> Diagnostic {
    let related = |related: &Related| DiagnosticRelatedInformation {
        location: snapshot.location(&related.place),
        message: related.message.clone(),
    };
    let abilities = snapshot.workspace.abilities;
    let related: Vec<_> =
        finding.related.iter().filter(|_| abilities.relates_places).map(related).collect();
    let page = abilities.links_codes.then(|| manual::saved_page(finding.code));
    Diagnostic {
        range: buffer.lines.range(finding.span),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Information => DiagnosticSeverity::Information,
            Severity::Hint => DiagnosticSeverity::Hint,
        }),
        code: Some(Code::String(finding.code.name().into())),
        code_description: page
            .flatten()
            .map(|it| CodeDescription { href: uri::from_path(&it).into() }),
        source: Some(SOURCE.into()),
        message: Message::String(finding.message.clone()),
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    }
}
