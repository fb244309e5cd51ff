//! Lenses and code actions. An action is offered cheaply, and its edit is built when it is chosen.

use serde::{Deserialize, Serialize};

use super::bindings::Pair;
use super::document::Content;
use super::{Document, Error, Options};
use crate::checks::table::missing_rules;
use crate::model::*;
use crate::program::Flow;
use crate::study::{Study, counted};

/// Quick fixes for one selection.
const MAX_FIXES: usize = 24;

/// The techniques that have an action of their own.
const OFFERED: [(&str, &str); 4] = [
    ("classes", "Insert equivalence-class tests"),
    ("boundary", "Insert boundary tests"),
    ("table", "Insert decision-table tests"),
    ("mcdc", "Insert MC/DC tests"),
];

#[derive(Clone, Debug)]
pub struct Lens {
    pub span: Span,
    pub title: String,
    /// What a click does, if there is anything to do.
    pub action: Option<Action>,
}

/// An action that can be chosen. Its edits are built by [`Document::perform`].
#[derive(Clone, Debug)]
pub struct Offer {
    pub title: String,
    pub action: Action,
    /// The findings that it settles, which make it a quick fix.
    pub fixes: Vec<(Code, Span)>,
    pub preferred: bool,
}

/// Plain data, so that it can travel to an editor and back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    InsertTests { subject: usize, options: Options },
    WriteSpec { subject: usize },
    Export { subject: usize, format: String },
    Inquiry { subject: usize, inquiry: super::Inquiry, run: bool },
    WriteRows { subject: usize },
    Edit(Vec<Edit>),
}

impl Offer {
    pub(super) fn new(title: impl Into<String>, action: Action) -> Self {
        Self { title: title.into(), action, fixes: Vec::new(), preferred: false }
    }
}

impl Action {
    /// Such an action must never be performed before the user has chosen it.
    pub fn runs_code(&self) -> bool {
        matches!(
            self,
            Self::InsertTests { options: Options { run: true, .. }, .. }
                | Self::Inquiry { run: true, .. }
        )
    }

    /// It is performed only once it is chosen, with its progress shown.
    pub fn takes_time(&self) -> bool {
        let is_searched = |name: &String| crate::criteria::criterion(name).is_some();
        match self {
            Self::InsertTests { options, .. } => {
                options.run || options.techniques.iter().any(is_searched)
            }
            _ => self.runs_code() || matches!(self, Self::Inquiry { .. }),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Change {
    /// None when there is nothing to add.
    pub edits: Vec<FileEdit>,
    /// What happened, for the user: "Added 4 cases to test_clinic.py".
    pub message: String,
    /// What else they should know: a likely fault.
    pub warnings: Vec<String>,
}

impl Document<'_> {
    pub fn lenses(&self) -> Vec<Lens> {
        let headings = self.headings();
        let lens = |subject: usize| {
            let span = headings[subject].name_span;
            let kept = Option::clone(&*self.kept(subject, || self.lens(subject, span))?)?;
            Some(Lens { span, ..kept })
        };
        self.subjects().filter_map(lens).collect()
    }

    fn lens(&self, subject: usize, span: Span) -> Option<Lens> {
        if let Some(machine) = self.machine(subject) {
            return Some(self.machine_lens(subject, machine));
        }
        let (edges, is_callable) = self.edge_count(subject)?;
        if edges.all == 0 {
            return None;
        }
        if !is_callable {
            return Some(Lens { span, title: counted(edges.all, "edge"), action: None });
        }
        let (title, is_open) = (edges.to_string(), edges.tested + edges.todo < edges.all);
        Some(Lens {
            span,
            title,
            action: is_open.then(|| insert(subject, &["boundary"], true, false)),
        })
    }

    /// The actions for a selection, the best first.
    pub fn offers(&self, selection: Span) -> Vec<Offer> {
        let only_repairs = || self.repairs(None, &self.findings(), selection);
        let here = self.subject_at(selection).and_then(|at| Some((at, self.study(at).ok()?)));
        let Some((subject, study)) = here else { return only_repairs() };
        let (pair, _) = self.pair(study);
        let edits = match pair.own.flow.as_ref().is_none_or(Flow::tests_something) {
            true => self.edits_on_offer(subject, &pair, selection),
            false => only_repairs(),
        };
        [edits, self.inquiries(subject, &pair)].concat()
    }

    fn edits_on_offer(&self, subject: usize, pair: &Pair, selection: Span) -> Vec<Offer> {
        let mut findings = self.findings_in(subject);
        if let Content::Spec(_, reading) = &self.content {
            findings.extend(reading.findings.iter().cloned());
        }
        let findings = self.as_configured(findings);
        let mut offers = self.repairs(Some(&pair.own), &findings, selection);
        if let Some(machine) = self.machine(subject) {
            return [offers, self.machine_offers(subject, machine)].concat();
        }
        if pair.is_callable() && !pair.own.subject.has_broken_parts() {
            let untested = findings
                .iter()
                .filter(|it| it.code == Code::MissingBoundary && it.span.touches(selection));
            let fixes: Vec<_> = untested.map(|it| (it.code, it.span)).collect();
            if !fixes.is_empty() {
                let action = insert(subject, &["boundary"], true, false);
                offers.insert(
                    0,
                    Offer {
                        fixes,
                        preferred: true,
                        ..Offer::new("Insert the missing boundary tests", action)
                    },
                );
            }
            offers.push(Offer::new("Insert all missing tests", insert(subject, &[], true, false)));
            offers.extend(OFFERED.map(|(technique, title)| {
                Offer::new(title, insert(subject, &[technique], false, false))
            }));
            // They are many, so they are offered on the function's name alone.
            if pair.own.flow.is_some() && pair.own.subject.name_span.touches(selection) {
                offers.extend(super::searched::titles().map(|(technique, title)| {
                    Offer::new(title, insert(subject, &[technique], true, false))
                }));
            }
            if pair.own.arity() > 1 {
                offers.push(Offer::new(
                    "Insert pairwise tests",
                    insert(subject, &["pairwise"], true, false),
                ));
            }
            if let Some(function) = pair.function().and_then(Study::program) {
                let title = format!(
                    "Run {} and insert the missing tests with its results",
                    function.short_name()
                );
                offers.push(Offer::new(title, insert(subject, &[], true, true)));
            }
        }
        offers.extend(self.export_formats(&pair.own.subject, selection).into_iter().map(
            |format| {
                Offer::new(
                    format!("Export this table as {format}"),
                    Action::Export { subject, format: format.into() },
                )
            },
        ));
        let Subject { model, plan, .. } = &*pair.own.subject;
        if (model.is_some() || plan.is_some()) && !pair.own.subject.has_broken_parts() {
            offers.push(Offer::new(
                "Write the combinations to a .tsv file",
                Action::WriteRows { subject },
            ));
        }
        if pair.spec().is_none() && pair.own.arity() > 0 {
            offers
                .push(Offer::new("Write a spec from this function", Action::WriteSpec { subject }));
        }
        offers
    }

    fn repairs(&self, study: Option<&Study>, findings: &[Finding], selection: Span) -> Vec<Offer> {
        let touched = findings.iter().filter(|finding| finding.span.touches(selection));
        let fixes = touched.flat_map(|finding| finding.fixes.iter().map(move |fix| (finding, fix)));
        let mut offers: Vec<Offer> = Vec::new();
        for (finding, fix) in fixes {
            let settled = (finding.code, finding.span);
            if let Some(same) = offers
                .iter_mut()
                .find(|it| it.title == fix.title && matches!(fix.repair, Repair::FillGaps { .. }))
            {
                same.fixes.push(settled);
            } else if offers.len() < MAX_FIXES
                && let Some(edits) = self.edits(study, &fix.repair)
            {
                let (title, action) = (fix.title.clone(), Action::Edit(edits));
                offers.push(Offer { title, action, fixes: vec![settled], preferred: false });
            }
        }
        offers
    }

    fn edits(&self, study: Option<&Study>, repair: &Repair) -> Option<Vec<Edit>> {
        match (repair, &self.content) {
            (Repair::Edit(edit), _) => Some(vec![edit.clone()]),
            (Repair::Several(all), _) => all
                .iter()
                .map(|it| self.edits(study, it))
                .collect::<Option<Vec<_>>>()
                .map(|it| it.concat()),
            (&Repair::FillGaps { table }, _) => {
                self.edits(study, &Repair::AddRules { table, rows: missing_rules(study?, table) })
            }
            (repair, Content::Spec(format, reading)) => {
                reading.repair(*format, self.text(), &study?.subject, repair)
            }
            _ => None,
        }
    }

    pub fn perform(&self, action: &Action) -> Result<Change, Error> {
        match action {
            Action::InsertTests { subject, options } => {
                self.insertion(&self.generate_all(*subject, options)?, None)
            }
            Action::WriteRows { subject } => self.rows_file(*subject),
            Action::WriteSpec { subject } => self.spec_draft(&self.study(*subject)?),
            Action::Export { subject, format } => self.export_beside(*subject, format),
            Action::Inquiry { subject, inquiry, run } => self.inquire(*subject, inquiry, *run),
            Action::Edit(edits) => {
                let edit = FileEdit {
                    path: self.path.clone(),
                    before: Some(self.text().clone()),
                    edits: edits.clone(),
                };
                Ok(Change { edits: vec![edit], ..Change::default() })
            }
        }
    }
}

pub(super) fn insert(subject: usize, techniques: &[&str], only_missing: bool, run: bool) -> Action {
    let techniques = techniques.iter().map(|name| name.to_string()).collect();
    Action::InsertTests {
        subject,
        options: Options { techniques, only_missing, run, ..Options::default() },
    }
}
