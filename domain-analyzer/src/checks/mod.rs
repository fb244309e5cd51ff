//! The findings. Each check is a file, and knows no format and no language.

mod always_true;
mod cause_effect;
pub mod excluded_choice;
mod gap;
mod ladder_gap;
mod ladder_overlap;
pub mod missing_boundary;
mod overlap;
mod ranges;
pub mod spec_mismatch;
pub mod table;
mod unreachable;

use crate::model::{Code, Expr, Finding, Op, Span, Value};
use crate::study::Study;

/// Findings of one kind for one table or partition, beyond which they are only counted.
const MAX_FINDINGS: usize = 50;

/// The checks that need nothing but the subject.
const CHECKS: &[fn(&Study) -> Vec<Flaw>] = &[
    overlap::check,
    gap::check,
    table::check,
    ladder_overlap::check,
    ladder_gap::check,
    always_true::check,
    unreachable::check,
    cause_effect::check,
];

pub struct Flaw {
    pub finding: Finding,
    /// The inputs that it affects, whose results must not be pinned as correct.
    pub region: Option<Expr>,
}

pub fn flaws(study: &Study) -> Vec<Flaw> {
    if let Some(model) = &study.subject.model {
        let findings = excluded_choice::check(model, &study.subject.path);
        return findings.into_iter().map(Flaw::from).collect();
    }
    if study.subject.lacks_constraint {
        return Vec::new();
    }
    study.solver.renew();
    CHECKS.iter().flat_map(|check| check(study)).collect()
}

impl Flaw {
    /// A flaw that a witness in a region proves.
    fn shown_by(
        study: &Study,
        witness: &[Value],
        region: &Expr,
        code: Code,
        span: Span,
        message: String,
    ) -> Self {
        let mut finding = Finding::new(code, span, message);
        finding.witness = Some(study.named(witness, region));
        Self { finding, region: Some(region.clone()) }
    }

    fn with(self, change: impl FnOnce(Finding) -> Finding) -> Self {
        Self { finding: change(self.finding), ..self }
    }
}

impl From<Finding> for Flaw {
    fn from(finding: Finding) -> Self {
        Self { finding, region: None }
    }
}

/// Reports the first of some faults. The last report says how many there are in all.
fn capped<T>(
    faults: impl Iterator<Item = T>,
    noun: &str,
    report: impl Fn(T) -> Option<Flaw>,
) -> Vec<Flaw> {
    let mut faults = faults.fuse();
    let mut flaws: Vec<Flaw> = faults.by_ref().filter_map(report).take(MAX_FINDINGS).collect();
    let unlisted = faults.count();
    if let Some(last) = flaws.last_mut().filter(|_| unlisted > 0) {
        last.finding.count = Some(1 + unlisted);
        let all = MAX_FINDINGS + unlisted;
        last.finding.message += &format!(". {unlisted} more {noun}, {all} in all");
    }
    flaws
}

fn has_range(test: &Expr) -> bool {
    let conditions = crate::study::conditions(test);
    conditions.iter().filter_map(|it| it.as_comparison()).any(|it| it.1.is_ordering())
}

/// The longest term or example that a message spells out.
const MAX_NAME: usize = 40;

/// A term in words, unless it was worked out along branches and its user would not know it again.
fn plain_name(term: &Expr) -> Option<String> {
    let has_branches = term.parts().any(|it| it.operands_of(&Op::If).is_some());
    Some(term.to_string()).filter(|it| !has_branches && it.len() <= MAX_NAME)
}

/// "for 5 <= x <= 9, such as x = 5", or just the example where the region is no shorter or no more.
fn for_inputs(study: &Study, region: &Expr, witness: &[Value]) -> String {
    const MAX_CONDITIONS: usize = 8;
    let (words, example) = (crate::study::in_words(region), study.example(witness, region));
    match crate::study::conditions(region).len() {
        0 => "every input".into(),
        _ if words.replace(" and ", ", ") == example => words,
        1..=MAX_CONDITIONS if !words.contains("not ") => format!("{words}, such as {example}"),
        _ => example,
    }
}
