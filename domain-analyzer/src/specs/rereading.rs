//! Of many subjects in a file, only the one that is edited or mended is read again.

use super::lines::{line_end, line_of};
use super::{Format, Reading};
use crate::model::{Edit, FilePath, Repair, Span, Subject};

/// A subject as its own lines have it, without the rest of its file.
struct Excerpt<'a> {
    /// Where the lines start, and so where the subject's offsets count from.
    start: usize,
    lines: &'a str,
    subject: Subject,
}

impl<'a> Excerpt<'a> {
    /// `None` unless the span holds just this subject, as a whole and on its own.
    fn of(format: &dyn Format, old: &Subject, text: &'a str, span: Span) -> Option<Self> {
        (format.stands_alone(old) && text.get(span.range()).is_some()).then_some(())?;
        let Span { start, end } = line_of(text, span);
        let lines = &text[start..text.len().min(end + line_end(&text[end..]).len())];
        let Reading { subjects, findings } = format.read(&old.path, lines);
        let [subject] = subjects.try_into().ok()?;
        let is_alike = subject.span.moved(0, start) == span
            && subject.name == old.name
            && format.stands_alone(&subject);
        (is_alike && findings.is_empty()).then_some(Self { start, lines, subject })
    }
}

impl Reading {
    /// `None` unless the edit surely leaves all else as it was read from the text `before`.
    pub fn after_edit(
        &self,
        format: &dyn Format,
        path: &FilePath,
        before: &str,
        text: &str,
    ) -> Option<Self> {
        let can_move =
            |it: &Subject| it.machine.is_none() && it.model.is_none() && it.composed.is_none();
        (self.subjects.len() > 1 && self.subjects.iter().all(can_move)).then_some(())?;
        let edit = changed(before.as_bytes(), text.as_bytes());
        let holds_edit = |it: &Subject| it.name_span.end < edit.start && edit.end <= it.span.end;
        let at = self.subjects.iter().position(holds_edit)?;
        let old = &self.subjects[at];
        self.findings.iter().all(|it| !it.span.touches(old.span)).then_some(())?;

        let span = Span::new(old.span.start, old.span.end + text.len() - before.len());
        let Excerpt { start, subject: mut new, .. } = Excerpt::of(format, old, text, span)?;
        new.visit_spans(&mut |it| *it = it.moved(0, start));

        let mut shift = |span: &mut Span| {
            if span.start >= old.span.end {
                *span = span.moved(before.len(), text.len());
            }
        };
        let (mut subjects, mut findings) = (self.subjects.clone(), self.findings.clone());
        subjects[at] = new;
        subjects[at + 1..].iter_mut().for_each(|it| it.visit_spans(&mut shift));
        let places = findings.iter_mut().flat_map(|it| it.places(path));
        places.filter(|it| it.0 == path).for_each(|it| shift(it.1));
        Some(Self { subjects, findings })
    }

    /// The edits that make a repair to one of its subjects, if the format can express it.
    pub fn repair(
        &self,
        format: &dyn Format,
        text: &str,
        subject: &Subject,
        repair: &Repair,
    ) -> Option<Vec<Edit>> {
        let has_others = self.subjects.len() > 1;
        let excerpt = has_others.then(|| Excerpt::of(format, subject, text, subject.span));
        let Some(Excerpt { start, lines, subject }) = excerpt.flatten() else {
            return format.repair(text, subject, repair);
        };
        let mut repair = repair.clone();
        if let Repair::SetTest { span, .. } = &mut repair {
            *span = span.moved(start, 0);
        }
        let edits = format.repair(lines, &subject, &repair)?.into_iter();
        Some(edits.map(|it| Edit { span: it.span.moved(0, start), ..it }).collect())
    }
}

/// The part of the text `before` that is not in the one `after`.
fn changed(before: &[u8], after: &[u8]) -> Span {
    let start = std::iter::zip(before, after).take_while(|(a, b)| a == b).count();
    let ends = std::iter::zip(before[start..].iter().rev(), after[start..].iter().rev());
    Span::new(start, before.len() - ends.take_while(|(a, b)| a == b).count())
}
