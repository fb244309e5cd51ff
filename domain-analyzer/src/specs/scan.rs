//! What the readers of PICT, ACTS and TSL models share: places, faults, and "and", "or" and "not".

use super::Reading;
use crate::model::choices::{Condition, Model};
use crate::model::{Code, FilePath, Finding, Severity, Span};

const MAX_NESTING: usize = 200;

pub type Scanned<T> = Result<T, Box<Finding>>;

pub fn fault<T>(span: Span, message: impl Into<String>) -> Scanned<T> {
    Err(Box::new(Finding::new(Code::Syntax, span, message)))
}

/// A model as far as it could be read.
#[derive(Default)]
pub struct Draft {
    pub model: Model,
    pub findings: Vec<Finding>,
}

impl Draft {
    pub fn note<T>(&mut self, scanned: Scanned<T>) -> Option<T> {
        scanned.map_err(|finding| self.findings.push(*finding)).ok()
    }

    pub fn is_whole(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity != Severity::Error)
    }

    pub fn into_reading(mut self, path: &FilePath, text: &str) -> Reading {
        let incomplete = !self.is_whole();
        let mut subject = self.model.into_subject(path, text);
        subject.incomplete = incomplete;
        self.findings.iter_mut().for_each(|it| it.subject = Some(subject.name.clone()));
        Reading { subjects: vec![subject], findings: self.findings }
    }
}

/// Says that a name is not known, and which one may be meant.
pub fn unknown<'a, T>(name: Piece, what: &str, known: impl Iterator<Item = &'a str>) -> Scanned<T> {
    let distance =
        |it: &str| strsim::damerau_levenshtein(&it.to_lowercase(), &name.text.to_lowercase());
    let closest = known.map(|it| (distance(it), it)).min().filter(|it| it.0 <= 2);
    let advice = closest.map(|it| format!(". Did you mean `{}`?", it.1)).unwrap_or_default();
    fault(name.span(), format!("There is no {what} `{}`{advice}", name.text))
}

/// A part of a file.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Piece<'a> {
    /// Its lines that are neither empty nor comments, trimmed.
    pub fn lines(text: &'a str, comment: &'a str) -> impl Iterator<Item = Self> {
        let whole = Self { text, start: 0 };
        let lines = whole.after("\u{feff}").unwrap_or(whole).split('\n');
        let lines = lines.flat_map(|line| line.items('\r'));
        lines.filter(move |line| !line.text.is_empty() && !line.text.starts_with(comment))
    }

    pub fn span(self) -> Span {
        Span::new(self.start, self.start + self.text.len())
    }

    pub fn to(self, end: usize) -> Self {
        Self { text: &self.text[..end], ..self }
    }

    pub fn from(self, start: usize) -> Self {
        Self { text: &self.text[start..], start: self.start + start }
    }

    pub fn trim(self) -> Self {
        let rest = self.from(self.text.len() - self.text.trim_start().len());
        rest.to(rest.text.trim_end().len())
    }

    pub fn after(self, prefix: &str) -> Option<Self> {
        let fits = self.text.get(..prefix.len())?.eq_ignore_ascii_case(prefix);
        fits.then(|| self.from(prefix.len()))
    }

    pub fn between(self, open: &str, close: &str) -> Option<Self> {
        let rest = self.after(open)?;
        Some(rest.to(rest.text.strip_suffix(close)?.len()))
    }

    /// The trimmed parts before and after the first separator.
    pub fn cut(self, separator: char) -> Option<(Self, Self)> {
        let at = self.text.find(separator)?;
        Some((self.to(at).trim(), self.from(at + separator.len_utf8()).trim()))
    }

    pub fn split(self, separator: char) -> impl Iterator<Item = Self> {
        let mut start = self.start;
        self.text.split(separator).map(move |text| {
            let piece = Self { text, start };
            start += text.len() + separator.len_utf8();
            piece
        })
    }

    /// The trimmed parts between separators.
    pub fn items(self, separator: char) -> impl Iterator<Item = Self> {
        self.split(separator).map(Self::trim)
    }
}

/// Reads a piece from left to right, past white space.
pub struct Scanner<'a> {
    pub rest: Piece<'a>,
    /// Where the last thing that was taken ends.
    pub end: usize,
    depth: usize,
}

/// How a format spells "or", "and" and "not".
pub struct Connectives(pub [&'static str; 3]);

impl<'a> Scanner<'a> {
    pub fn new(piece: Piece<'a>) -> Self {
        Self { rest: piece.trim(), end: piece.start, depth: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.rest.text.is_empty()
    }

    pub fn take(&mut self, length: usize) -> Piece<'a> {
        let taken = self.rest.to(length);
        (self.rest, self.end) = (self.rest.from(length).trim(), taken.span().end);
        taken
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> Piece<'a> {
        self.take(self.rest.text.find(|it| !belongs(it)).unwrap_or(self.rest.text.len()))
    }

    /// Takes a word or a symbol, in either case.
    pub fn eat(&mut self, word: &str) -> bool {
        self.rest.after(word).map(|_| self.take(word.len())).is_some()
    }

    /// Takes a mark after which white space counts, such as an opening quote.
    pub fn eat_exactly(&mut self, mark: &str) -> bool {
        self.rest.after(mark).map(|rest| (self.rest, self.end) = (rest, rest.start)).is_some()
    }

    pub fn expect(&mut self, word: &str) -> Scanned<()> {
        if self.eat(word) { Ok(()) } else { self.expected(&format!("`{word}`")) }
    }

    pub fn expected<T>(&self, what: &str) -> Scanned<T> {
        match self.rest.text.split_whitespace().next() {
            Some(word) => {
                let word: String = word.chars().take(20).collect();
                fault(
                    self.rest.to(word.len()).span(),
                    format!("Expected {what}, but found `{word}`"),
                )
            }
            None => fault(Span::at(self.end), format!("Expected {what}, but nothing follows")),
        }
    }

    pub fn nested<T>(&mut self, scan: impl FnOnce(&mut Self) -> Scanned<T>) -> Scanned<T> {
        if self.depth == MAX_NESTING {
            return fault(Span::at(self.end), format!("This nests more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let scanned = scan(self);
        self.depth -= 1;
        scanned
    }

    /// Terms that connectives and brackets join. "Not" binds tightest, and "or" loosest.
    pub fn condition(
        &mut self,
        words: &Connectives,
        term: &mut dyn FnMut(&mut Self) -> Scanned<Condition>,
    ) -> Scanned<Condition> {
        let [or, and, _] = words.0;
        let (mut any, mut all) = (Vec::new(), Vec::new());
        loop {
            all.push(self.operand(words, term)?);
            if !self.eat(and) {
                any.push(Condition::All(std::mem::take(&mut all)));
                if !self.eat(or) {
                    return Ok(if any.len() == 1 { any.remove(0) } else { Condition::Any(any) });
                }
            }
        }
    }

    fn operand(
        &mut self,
        words: &Connectives,
        term: &mut dyn FnMut(&mut Self) -> Scanned<Condition>,
    ) -> Scanned<Condition> {
        if self.eat(words.0[2]) {
            return self.nested(|it| it.operand(words, term)).map(Condition::negated);
        }
        if !self.eat("(") {
            return term(self);
        }
        let inner = self.nested(|it| it.condition(words, term))?;
        self.expect(")").map(|()| inner)
    }
}
