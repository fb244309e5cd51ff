//! Runs the checks on a document.

use super::document::{Content, Document};
use crate::checks::{flaws, missing_boundary};
use crate::model::{Code, Finding};
use crate::settings::Settings;
use crate::study::Study;

impl Document<'_> {
    /// In the order of the text.
    pub fn findings(&self) -> Vec<Finding> {
        let mut findings = match &self.content {
            Content::Spec(_, reading) => reading.findings.clone(),
            Content::Code(_) => Vec::new(),
        };
        findings.extend(self.subjects().flat_map(|subject| self.findings_in(subject)));
        findings.sort_by_key(|finding| (finding.span, finding.code));
        // Two functions may loop over one table.
        findings.dedup_by(|a, b| (a.span, a.code, &a.message) == (b.span, b.code, &b.message));
        self.as_configured(findings)
    }

    /// Those of a function are kept while other functions are edited, and move with it.
    pub(super) fn findings_in(&self, subject: usize) -> Vec<Finding> {
        if let Some(machine) = self.machine(subject) {
            return self.machine_findings(machine);
        }
        let find = || {
            self.study_if_conditional(subject).map(|it| self.findings_of(it)).unwrap_or_default()
        };
        let Content::Code(file) = &self.content else { return find() };
        let site = &file.functions()[subject];
        let now = site.span;
        let kept = self.kept(subject, || {
            file.use_function(&self.sources, now);
            let is_worth_it = file.may_be_faulty(site) || self.may_have_spec_or_tests(file, site);
            let mut findings = if is_worth_it { find() } else { Vec::new() };
            for (path, span) in findings.iter_mut().flat_map(|it| it.places(&self.path)) {
                if *path != self.path || !now.contains(*span) {
                    self.sources.pin(path);
                }
            }
            (findings, now.start)
        });
        let (mut findings, then) = kept.as_deref().cloned().unwrap_or_default();
        let places = findings.iter_mut().flat_map(|it| it.places(&self.path));
        places
            .filter(|(path, _)| **path == self.path)
            .for_each(|(_, span)| *span = span.moved(then, now.start));
        findings
    }

    pub(super) fn as_configured(&self, findings: Vec<Finding>) -> Vec<Finding> {
        if findings.is_empty() {
            return findings;
        }
        Settings::of(&self.sources, &self.path).filter(self.text(), findings)
    }

    fn findings_of<'s>(&'s self, study: Study<'s>) -> Vec<Finding> {
        let (pair, problem) = self.pair(study);
        let own = &pair.own;
        let mut findings: Vec<Finding> = flaws(own).into_iter().map(|flaw| flaw.finding).collect();
        if let Some((binding, problem)) = own.subject.binding.as_ref().zip(problem) {
            findings.push(Finding::new(
                Code::Syntax,
                binding.span,
                format!("This spec is not bound: {problem}"),
            ));
        }
        let mismatches = pair.mismatches().into_iter();
        findings
            .extend(mismatches.map(|it| if own.flow.is_some() { it.in_code } else { it.in_spec }));
        if pair.is_callable()
            && !own.subject.has_broken_parts()
            && (pair.other.is_some() || own.program().is_some_and(|it| self.is_mentioned(it)))
            && !own.limits().is_empty()
        {
            let tests = self.tests(&pair);
            if pair.other.is_some() || !tests.is_empty() {
                findings.extend(missing_boundary::check(own, &tests));
            }
        }
        findings.iter_mut().for_each(|finding| finding.subject = Some(own.subject.name.clone()));
        findings
    }
}
