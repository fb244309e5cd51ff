//! Runs the checks on a document.

use std::iter::from_fn;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use foldhash::HashMap;
use itertools::{Either, Itertools};

use super::document::{Content, Document};
use crate::STACK_SIZE;
use crate::checks::{flaws, missing_boundary};
use crate::languages::{Site, SourceFile};
use crate::model::{Code, FilePath, Finding};
use crate::program::{Flow, Skim};
use crate::settings::Settings;
use crate::specs::{Format, Reading};
use crate::study::Study;

/// With fewer to check, starting a thread saves nothing.
const FUNCTIONS_FOR_A_THREAD: usize = 16;

/// A subject's findings, and where it started when they were made.
struct Placed {
    findings: Vec<Finding>,
    start: usize,
}

impl Placed {
    fn moved(&self, path: &FilePath, start: usize) -> Self {
        let mut findings = self.findings.clone();
        let places = findings.iter_mut().flat_map(|it| it.places(path)).filter(|it| it.0 == path);
        places.for_each(|(_, span)| *span = span.moved(self.start, start));
        Self { findings, start }
    }
}

impl Document<'_> {
    /// In the order of the text.
    pub fn findings(&self) -> Vec<Finding> {
        self.findings_on(1)
    }

    /// The same, on up to so many threads.
    pub fn findings_on(&self, threads: usize) -> Vec<Finding> {
        let mut findings = match &self.content {
            Content::Spec(format, reading) => {
                [reading.findings.clone(), self.findings_in_specs(*format, reading)].concat()
            }
            Content::Code(file) => self.findings_in_functions(file, threads),
        };
        findings.sort_by_key(|finding| (finding.span, finding.code));
        // Two functions may loop over one table.
        findings.dedup_by(|a, b| (a.span, a.code, &a.message) == (b.span, b.code, &b.message));
        self.as_configured(findings)
    }

    fn findings_in_functions(&self, file: &Arc<SourceFile>, threads: usize) -> Vec<Finding> {
        let (mut found, outdated): (Vec<_>, Vec<_>) = self.subjects().partition_map(|at| {
            let start = file.functions()[at].span.start;
            match self.sources.known::<Placed>(&self.path, &at.to_string()) {
                Some(kept) => Either::Left((at, kept.moved(&self.path, start).findings)),
                None => Either::Right(at),
            }
        });
        let next = AtomicUsize::new(0);
        let check_next = |document: &Document| {
            let at = *outdated.get(next.fetch_add(1, Ordering::Relaxed))?;
            (!document.sources.host.cancelled()).then(|| (at, document.findings_in(at)))
        };
        let check_rest = |document: &Document| Vec::from_iter(from_fn(|| check_next(document)));
        // The first finds the project's tests and specs for all.
        found.extend(check_next(self));
        thread::scope(|scope| {
            let helpers =
                (1..threads.min(outdated.len() / FUNCTIONS_FOR_A_THREAD)).flat_map(|_| {
                    let (twin, thread) =
                        (self.twin(), thread::Builder::new().stack_size(STACK_SIZE));
                    thread.spawn_scoped(scope, move || check_rest(&twin()))
                });
            let helpers = helpers.collect_vec();
            found.extend(check_rest(self));
            for helper in helpers {
                found.extend(helper.join().unwrap_or_else(|panic| resume_unwind(panic)));
            }
        });
        found.retain(|(_, findings)| !findings.is_empty());
        found.into_iter().sorted_by_key(|(at, _)| *at).flat_map(|(_, findings)| findings).collect()
    }

    /// Those of a function are kept while other functions are edited, and move with it.
    pub(super) fn findings_in(&self, subject: usize) -> Vec<Finding> {
        let Content::Code(file) = &self.content else { return self.findings_in_spec(subject) };
        let site = &file.functions()[subject];
        let now = site.span;
        let kept = self.kept(subject, || {
            let mut findings = self.findings_in_function(file, site).unwrap_or_default();
            for (path, span) in findings.iter_mut().flat_map(|it| it.places(&self.path)) {
                if *path != self.path || !now.contains(*span) {
                    self.sources.pin(path);
                }
            }
            Placed { findings, start: now.start }
        });
        kept.map(|it| it.moved(&self.path, now.start).findings).unwrap_or_default()
    }

    /// Those of a spec that rests on nothing but its own text are kept while that is the same.
    fn findings_in_specs(&self, format: &dyn Format, reading: &Reading) -> Vec<Finding> {
        type Checked = Vec<(Option<Box<str>>, Placed)>;
        let checked =
            self.sources.update(&self.path, format.name(), |earlier: Option<&Checked>| {
                self.sources.read(&self.path);
                let known = earlier
                    .into_iter()
                    .flatten()
                    .filter_map(|(text, it)| Some((text.as_deref()?, it)));
                let known: HashMap<&str, &Placed> = known.collect();
                let check = |at: usize| {
                    let subject = &reading.subjects[at];
                    let (start, text) = (
                        subject.span.start,
                        format.stands_alone(subject).then(|| subject.span.of(self.text())),
                    );
                    let placed = match text.and_then(|it| known.get(it)) {
                        Some(placed) => placed.moved(&self.path, start),
                        None => Placed { findings: self.findings_in_spec(at), start },
                    };
                    (text.map(Box::from), placed)
                };
                self.subjects().map(check).collect()
            });
        checked.iter().flat_map(|it| it.iter()).flat_map(|(_, it)| it.findings.clone()).collect()
    }

    fn findings_in_spec(&self, subject: usize) -> Vec<Finding> {
        match self.machine(subject) {
            Some(machine) => self.machine_findings(machine),
            None => self.study(subject).map(|it| self.findings_of(it)).unwrap_or_default(),
        }
    }

    /// It stops at the first of three looks, each closer than the last, that finds nothing.
    fn findings_in_function(&self, file: &Arc<SourceFile>, site: &Site) -> Option<Vec<Finding>> {
        file.use_function(&self.sources, site.span);
        let is_alone = !self.may_have_spec_or_tests(file, site);
        (!is_alone || file.may_be_faulty(site)).then_some(())?;
        let program = file.lower(&self.sources, site).filter(|it| Flow::has_conditions(it))?;
        let skim = is_alone.then(|| Skim::of(&program, &self.sources)).flatten();
        skim.is_none_or(|it| !flaws(&Study::of_function(&program, &it)).is_empty()).then_some(())?;
        Some(self.findings_of(Study::of_function(&program, &self.sources)))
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
        if own.flow.is_some() {
            findings = without_floods(findings);
        }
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
            && let Some(tests) = self.readable_tests(&pair)
            && (pair.other.is_some() || !tests.is_empty())
        {
            findings.extend(missing_boundary::check(own, &tests));
        }
        findings.iter_mut().for_each(|finding| finding.subject = Some(own.subject.name.clone()));
        findings
    }
}

/// A table whose every row is at fault has one mistake, which needs one warning.
fn without_floods(findings: Vec<Finding>) -> Vec<Finding> {
    const MAX_ALIKE: usize = 8;
    let by_code = findings.into_iter().into_group_map_by(|it| it.code).into_values();
    let shown = by_code.flat_map(|mut alike| {
        let count = alike.len();
        if count > MAX_ALIKE {
            alike.truncate(1);
            alike[0].message += &format!(". This function has {} more like it", count - 1);
            alike[0].count = alike[0].count.and(Some(count));
        }
        alike
    });
    shown.sorted_by_key(|it| (it.span, it.code)).collect()
}
