//! What an editor, `show` and the report display of a machine, and the actions on it.

use itertools::Itertools;

use super::Explored;
use super::table::rows;
use crate::api::actions::insert;
use crate::api::{
    Action, Block, CaseSource, Document, Lens, Offer, Options, Preview, Review, TracedCase,
};
use crate::languages::{Layout, line_start};
use crate::machines::draft;
use crate::model::machine::ROOT;
use crate::model::*;
use crate::pictures::Pictures;
use crate::specs::machine_lines;
use crate::study::{counted, listed};

/// Rows of a table in a hover, beyond which they are only counted.
const MAX_HOVER_ROWS: usize = 60;
const OFFERED: [(&str, &str); 5] = [
    ("states", "Insert tests of all states"),
    ("transitions", "Insert tests of all transitions"),
    ("transition-pairs", "Insert tests of all pairs of transitions"),
    ("round-trips", "Insert tests of all round trips"),
    ("forbidden", "Insert tests of forbidden and ignored events"),
];

impl Document<'_> {
    pub(in crate::api) fn machine_preview(&self, subject: &Subject) -> Preview {
        self.state_table(subject, ROOT, usize::MAX)
    }

    /// That of the state at an offset, or of the whole machine on its first line or on an event.
    pub(in crate::api) fn machine_hover(
        &self,
        subject: &Subject,
        offset: usize,
    ) -> Option<(Span, Preview)> {
        let (machine, cursor) = (subject.as_machine(), Span::at(offset));
        let named = self.editing().and_then(|it| it.occurrences(self.text(), offset));
        let (here, defined) = named.map_or((None, cursor), |it| (Some(it.here), it.definition));
        let states = machine.states.iter().enumerate().map(|(at, it)| (it.span, at));
        let head =
            Span::new(line_start(self.text(), subject.name_span.start), subject.name_span.end);
        let wholes = machine
            .events
            .iter()
            .map(|it| it.span)
            .chain(machine.transitions.iter().map(|it| it.span))
            .chain([head]);
        let (span, state) =
            states.chain(wholes.map(|it| (it, ROOT))).find(|(span, _)| span.touches(defined))?;
        Some((here.unwrap_or(span), self.state_table(subject, state, MAX_HOVER_ROWS)))
    }

    fn state_table(&self, subject: &Subject, focus: usize, most: usize) -> Preview {
        let machine = subject.as_machine();
        let states = (1..machine.states.len()).filter(|it| machine.is_within(*it, focus));
        let states = states.sorted_by_key(|it| machine.states[*it].is_final).collect_vec();
        let arrows = machine.transitions.iter().filter(|it| it.goes()).count();
        let mut blocks = vec![Block::Heading(match focus {
            ROOT => format!(
                "{}: {}, {}",
                subject.name,
                counted(states.len(), "state"),
                counted(arrows, "transition")
            ),
            _ => format!("{}, a state of {}", machine.states[focus].id, subject.name),
        })];
        let mut rows = rows(machine, &states).into_iter();
        blocks.extend(Block::table(rows.next().unwrap_or_default(), rows, most));
        if focus == ROOT {
            blocks.extend(self.explore(subject, self.own_recorded(subject), |it| tested(it, most)));
        }
        Preview { blocks }
    }

    pub(in crate::api) fn machine_lens(&self, at: usize, subject: &Subject) -> Lens {
        let (title, is_open) = self.explore(subject, self.own_recorded(subject), |explored| {
            let coverage = explored.coverage();
            let title = if explored.is_tested() {
                coverage.to_string()
            } else {
                counted(coverage.transitions.len(), "transition")
            };
            (title, explored.is_tested() && coverage.transitions.iter().any(|it| !it.1))
        });
        Lens {
            span: subject.name_span,
            title,
            action: is_open.then(|| insert(at, &[], true, false)),
        }
    }

    pub(in crate::api) fn machine_offers(&self, at: usize, subject: &Subject) -> Vec<Offer> {
        let machine = subject.as_machine();
        if machine.transitions.is_empty() {
            let runs = self.own_recorded(subject);
            let (layout, end) = (Layout::of(self.text(), "  "), subject.span.end - 1);
            let lines = machine_lines(&draft(&runs))
                .into_iter()
                .map(|it| format!("{}{it}\n", if it.is_empty() { "" } else { "\t" }));
            let edit = Edit::insert(end, layout.fit(&format!("\n{}", lines.format(""))));
            let can_draft = !runs.is_empty()
                && self.editing().is_some()
                && subject.span.of(self.text()).ends_with('}');
            return Vec::from_iter(can_draft.then(|| {
                Offer::new("Draft this machine from its recordings", Action::Edit(vec![edit]))
            }));
        } else if subject.has_broken_parts() {
            return Vec::new();
        }
        let has_refusals = machine.transitions.iter().any(|it| !it.goes());
        let fitting = OFFERED.iter().filter(|(name, _)| *name != "forbidden" || has_refusals);
        let named =
            fitting.map(|(name, title)| Offer::new(*title, insert(at, &[name], false, false)));
        std::iter::once(Offer::new("Insert all missing tests", insert(at, &[], true, false)))
            .chain(named)
            .collect()
    }

    pub(in crate::api) fn machine_pictures(&self, subject: &Subject) -> Pictures {
        let findings = self.as_configured(self.machine_findings(subject));
        self.explore(subject, self.own_recorded(subject), |explored| {
            let coverage = explored.is_tested().then(|| explored.coverage());
            Pictures::of_machine(subject.as_machine(), &findings, coverage.as_ref())
        })
    }

    pub(in crate::api) fn machine_review(&self, subject: &Subject) -> Review {
        const MAX_SHOWN: usize = 40;
        let shown = |events: Vec<String>| {
            let rest = (events.len() > MAX_SHOWN)
                .then(|| format!("and {} more", events.len() - MAX_SHOWN));
            events.into_iter().take(MAX_SHOWN).chain(rest).collect_vec()
        };
        let mut cases = self.explore(subject, self.own_recorded(subject), |explored| {
            let runs =
                explored.tests.iter().chain(&explored.recorded).filter_map(|(run, followed)| {
                    Some(TracedCase {
                        inputs: shown(run.steps.iter().map(|it| it.event.clone()).collect())
                            .join(", "),
                        source: CaseSource::Test(run.steps.first()?.place.clone()),
                        covers: shown(explored.graph.covered_by(&followed.path)),
                    })
                });
            runs.collect_vec()
        });
        let missing =
            self.sequences(subject, &Options { only_missing: true, ..Options::default() });
        for suite in missing.into_iter().filter_map(|it| it.sequences) {
            cases.extend(suite.cases.iter().enumerate().map(|(at, case)| TracedCase {
                inputs:
                    shown(case.steps.iter().map(|it| it.stimulus.to_string()).collect()).join(", "),
                source: CaseSource::Missing(suite.case(at).expected),
                covers: shown(case.covers.clone()),
            }));
        }
        Review { pictures: self.machine_pictures(subject), rules: Vec::new(), cases }
    }
}

/// What the tests and recordings leave out, and what the analysis does.
fn tested(explored: &Explored, most: usize) -> Vec<Block> {
    const MAX_NAMED: usize = 10;
    let mut blocks = Vec::new();
    if explored.is_tested() {
        let coverage = explored.coverage();
        blocks.push(Block::Heading(coverage.to_string()));
        let open =
            coverage.transitions.into_iter().filter(|it| !it.1).map(|it| vec![it.0]).collect_vec();
        if !open.is_empty() {
            blocks.extend(Block::table(vec!["not covered".into()], open.into_iter(), most));
        }
        let redundant = coverage
            .redundant
            .iter()
            .filter_map(|it| explored.recorded.get(it.checked_sub(explored.tests.len())?));
        let redundant = listed(redundant.take(MAX_NAMED).map(|(run, _)| format!("“{}”", run.name)));
        blocks.extend(
            (!redundant.is_empty())
                .then(|| Block::Note(format!("These recordings add nothing: {redundant}."))),
        );
    }
    if !explored.graph.is_exact() {
        let note = "Not every value of the variables was tried, so there may be more to find.";
        let notes = std::iter::once(note.into()).chain(explored.graph.left_open());
        blocks.extend(Block::notes("Left open".into(), notes));
    }
    blocks
}
