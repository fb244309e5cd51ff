//! After an edit inside one of many subjects, only that one is read again.

use super::{Format, Reading};
use crate::model::{FilePath, Span, Subject};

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
        let is_clean = self.findings.iter().all(|it| !it.span.touches(old.span));
        (format.stands_alone(old) && is_clean).then_some(())?;

        let span = Span::new(old.span.start, old.span.end + text.len() - before.len());
        let start = text[..span.start].rfind(['\n', '\r']).map_or(0, |it| it + 1);
        let end = text.get(span.end..)?.find(['\n', '\r']).map_or(text.len(), |it| span.end + it);
        let Self { subjects, findings } = format.read(path, &text[start..end]);
        let [mut new] = subjects.try_into().ok()?;
        new.visit_spans(&mut |it| *it = it.moved(0, start));
        let is_alike = new.span == span && new.name == old.name && format.stands_alone(&new);
        (is_alike && findings.is_empty()).then_some(())?;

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
}

/// The part of the text `before` that is not in the one `after`.
fn changed(before: &[u8], after: &[u8]) -> Span {
    let start = std::iter::zip(before, after).take_while(|(a, b)| a == b).count();
    let ends = std::iter::zip(before[start..].iter().rev(), after[start..].iter().rev());
    Span::new(start, before.len() - ends.take_while(|(a, b)| a == b).count())
}
