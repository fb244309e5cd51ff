//! What a hover or a preview is about, and the parts that it shows.

use itertools::Itertools;

use super::bindings::Pair;
use super::page::{Focus, Page};
use super::{Block, Document, Preview, left_open, pairs};
use crate::languages::line_start;
use crate::model::*;
use crate::study::Study;

impl Document<'_> {
    pub fn preview(&self, subject: usize) -> Preview {
        if let Some(machine) = self.machine(subject) {
            return self.machine_preview(machine);
        }
        match self.study(subject) {
            Ok(study) => self.preview_of(&self.pair(study).0, Focus::Whole),
            Err(error) => Preview { blocks: vec![Block::Note(error.0)] },
        }
    }

    /// The preview of the function, input or class whose name is at an offset.
    pub fn hover(&self, offset: usize) -> Option<(Span, Preview)> {
        if let Some((_, machine)) = self.machine_at(Span::at(offset)) {
            return self.machine_hover(machine, offset);
        }
        let study = self.study_if_conditional(self.subject_at(Span::at(offset))?)?;
        let occurrences =
            self.editing().and_then(|editing| editing.occurrences(self.text(), offset));
        let (here, defined) =
            occurrences.map_or((None, Span::at(offset)), |it| (Some(it.here), it.definition));
        let (span, focus) = self.targets(&study).find(|(span, _)| span.touches(defined))?;
        let preview = self.preview_of(&self.pair(study).0, focus);
        (preview.blocks.len() > 1).then_some((here.unwrap_or(span), preview))
    }

    /// The hover at an offset, or else that of the function or spec around it.
    pub fn hover_around(&self, offset: usize) -> Option<(Span, Preview)> {
        self.hover(offset).or_else(|| {
            let study = self.study_if_conditional(self.subject_at(Span::at(offset))?)?;
            self.hover(study.subject.name_span.start)
        })
    }

    fn preview_of(&self, pair: &Pair, focus: Focus) -> Preview {
        let tests = self.possible_tests(pair);
        let input = match focus {
            Focus::Whole => None,
            Focus::Input(input) => Some(input),
            Focus::Class { partition, .. } => pair.own.subject.partitions[partition].input,
        };
        let pictures = self.pictures(&pair.own, tests.as_deref(), input).to_text().into_iter();
        let pictures =
            pictures.flat_map(|(title, text)| [Block::Heading(title), Block::Picture(text)]);
        let is_whole = matches!(focus, Focus::Whole);
        let page = Page { study: &pair.own, tests: tests.as_deref(), focus };
        let mut blocks =
            [page.title(), pictures.collect(), page.partitions(), page.edges()].concat();
        if is_whole {
            blocks.extend(page.tables());
            blocks.extend(pairs::blocks(&pair.own, page.tests));
            blocks.extend(page.tests.iter().flat_map(|it| self.coverage_blocks(pair, it)));
            blocks.extend(left_open::blocks(&pair.own));
        }
        Preview { blocks }
    }

    /// The places of a subject that have a hover. The first that fits counts.
    fn targets(&self, study: &Study) -> impl Iterator<Item = (Span, Focus)> {
        let subject = &study.subject;
        let inputs = subject.inputs[..study.arity()].iter().enumerate();
        let inputs = inputs.map(|(at, it)| (it.span, Focus::Input(at)));
        let classes = subject.partitions.iter().enumerate().flat_map(|(partition, it)| {
            let classes = it.classes.iter().enumerate();
            classes.map(move |(class, it)| (it.span, Focus::Class { partition, class }))
        });
        let start = subject.span.start.max(line_start(self.text(), subject.name_span.start));
        let vertices = subject.graph.vertices.iter().filter(|_| subject.graph.outcome.is_some());
        let wholes = itertools::chain!(
            [subject.name_span, Span::new(start, subject.name_span.end)],
            subject.tables.iter().map(|it| it.span),
            subject.partitions.iter().map(|it| it.span),
            vertices.map(|it| it.span),
        );
        let conditions = study.flow.iter().flat_map(|flow| &flow.conditions).filter_map(|it| {
            let input =
                study.solver.with_guesses(&it.test).inputs().into_iter().exactly_one().ok()?;
            (input < study.arity() && subject.span.contains(it.span))
                .then_some((it.span, Focus::Input(input)))
        });
        inputs.chain(classes).chain(wholes.map(|span| (span, Focus::Whole))).chain(conditions)
    }
}
