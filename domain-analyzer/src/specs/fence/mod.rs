//! The .fence spec language, as docs/spec-language.md describes it.

mod ast;
mod editing;
mod index;
mod lexer;
mod literals;
mod lower;
mod machine_ast;
mod parser;
mod problems;
mod repair;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;

use self::index::Index;
use self::lexer::Rules;
use self::parser::Parsed;
use self::problems::Problems;
pub(super) use self::write::Printer;
pub use self::write::{machine_lines, machine_text};
use super::{Editing, Format, Reading};
use crate::model::{Edit, FileEdit, FilePath, Repair, Span, Subject};

pub struct Fence;

impl Format for Fence {
    fn name(&self) -> &'static str {
        "fence"
    }

    fn takes_exports(&self) -> bool {
        true
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["fence"]
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        Analysis::at(path, text, Rules::Folded).reading
    }

    fn may_bind(&self, text: &str) -> bool {
        text.contains("for")
    }

    fn stands_alone(&self, subject: &Subject) -> bool {
        subject.binding.is_none() && subject.machine.is_none() && !subject.has_broken_parts()
    }

    fn repair(&self, text: &str, subject: &Subject, repair: &Repair) -> Option<Vec<Edit>> {
        repair::edits(text, subject, repair)
    }

    fn write(&self, subject: &Subject) -> Result<String, String> {
        write::spec(subject)
    }

    fn editing(&self) -> Option<&dyn Editing> {
        Some(self)
    }
}

/// All that is known of a file. It has one subject for each of its specs.
struct Analysis {
    parsed: Parsed,
    reading: Reading,
    index: Index,
}

impl Analysis {
    fn of(text: &str) -> Self {
        Self::at(&Path::new("/").into(), text, Rules::Spelled)
    }

    fn at(path: &FilePath, text: &str, rules: Rules) -> Self {
        let parsed = parser::parse(text, rules);
        let (mut problems, mut index) = (Problems(parsed.findings.clone()), Index::default());
        let mut subjects: Vec<Subject> = Vec::new();
        for spec in &parsed.specs {
            subjects.push(lower::subject(path, text, spec, &subjects, &mut problems, &mut index));
        }
        let names = parsed.specs.iter().map(|spec| &spec.name);
        problems.refuse_repeats(names.filter(|name| name.span.of(text) != "spec"), "spec");

        let mut findings = problems.0;
        findings.sort_by_key(|finding| finding.span);
        findings.dedup_by(|a, b| a.span == b.span);
        for finding in &mut findings {
            problems::explain_slashes(finding, &parsed.tokens);
            let before = subjects.partition_point(|it| it.span.start <= finding.span.start);
            let subject = subjects[..before].last().filter(|it| it.span.contains(finding.span));
            finding.subject = subject.map(|subject| subject.name.clone());
        }
        Self { parsed, reading: Reading { subjects, findings }, index }
    }

    fn tokens_in(&self, span: Span) -> &[lexer::Token] {
        lexer::tokens_in(&self.parsed.tokens, span)
    }
}

fn edited(text: &str, edits: &[Edit]) -> String {
    FileEdit { path: Path::new("/").into(), before: Some(text.into()), edits: edits.to_vec() }
        .after()
}
