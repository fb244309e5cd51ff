//! A text without some parts of it. A general parser is spared the plain rules of a large table,
//! for which its tree would take most of the time and the memory.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::Span;

pub struct Abridged<'a> {
    pub text: Cow<'a, str>,
    /// Each part that is left out, after the offset in `text` at which it was.
    cuts: Vec<(usize, Span)>,
}

impl<'a> Abridged<'a> {
    /// The parts are in order, and do not touch.
    pub fn new(whole: &'a str, parts: impl IntoIterator<Item = Span>) -> Self {
        let (mut text, mut cuts, mut start) = (String::new(), Vec::new(), 0);
        for part in parts {
            text += &whole[start..part.start];
            cuts.push((text.len(), part));
            start = part.end;
        }
        Self {
            text: if cuts.is_empty() { whole.into() } else { (text + &whole[start..]).into() },
            cuts,
        }
    }

    /// Where a range of the abridged text lies in the whole.
    pub fn span(&self, range: Range<usize>) -> Span {
        let past = |offset: usize, cuts: usize| match self.cuts[..cuts].last() {
            Some((at, part)) => part.end + offset - at,
            None => offset,
        };
        let start = past(range.start, self.cuts.partition_point(|it| it.0 <= range.start));
        let end = past(range.end, self.cuts.partition_point(|it| it.0 < range.end));
        Span::new(start, end.max(start))
    }

    /// The number and the span of the part that was left out at an offset.
    pub fn cut_at(&self, offset: usize) -> Option<(usize, Span)> {
        let at = self.cuts.binary_search_by_key(&offset, |it| it.0).ok()?;
        Some((at, self.cuts[at].1))
    }
}
