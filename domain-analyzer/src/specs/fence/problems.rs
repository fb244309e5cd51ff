//! The `syntax` findings of a file, and the guesses at what was meant.

use itertools::Itertools;

use super::ast::Word;
use super::lexer::{Kind, Token, tokens_in};
use crate::model::{Code, Edit, Finding, Repair, Span};

/// Guessing compares a name with every other, so a file that is all faults must not guess for all.
const MAX_GUESSES: usize = 100;

#[derive(Default)]
pub struct Problems(pub Vec<Finding>);

impl Problems {
    /// Always `None`, so that the caller can give up in the same breath.
    pub fn report<T>(&mut self, span: Span, message: impl Into<String>) -> Option<T> {
        self.0.push(Finding::new(Code::Syntax, span, message));
        None
    }

    /// Reports a fault that is mended by writing `better` in its place.
    pub fn replace<T>(
        &mut self,
        span: Span,
        message: impl Into<String>,
        better: &str,
    ) -> Option<T> {
        self.report::<()>(span, message);
        self.offer(span, better);
        None
    }

    /// Adds a fix to the last finding.
    pub fn offer(&mut self, span: Span, better: &str) {
        let repair = Repair::Edit(Edit::replace(span, better));
        let finding =
            self.0.pop().map(|it| it.fix(format!("Change to {}", excerpt(better)), repair));
        self.0.extend(finding);
    }

    pub fn refuse_repeats<'a>(&mut self, names: impl Iterator<Item = &'a Word>, what: &str) {
        for word in names.duplicates_by(|word| &word.name) {
            self.report::<()>(
                word.span,
                format!("There is already a {what} called {}", excerpt(&word.name)),
            );
        }
    }

    /// Reports an unknown word with the closest known one, or else with `advice`.
    pub fn unknown<'a, T>(
        &mut self,
        (word, span): (&str, Span),
        message: &str,
        known: impl IntoIterator<Item = &'a str>,
        advice: &str,
    ) -> Option<T> {
        match (self.0.len() < MAX_GUESSES).then(|| closest(word, known)).flatten() {
            Some(meant) => self.replace(span, format!("{message}. Did you mean `{meant}`?"), meant),
            None if advice.is_empty() => self.report(span, message),
            None => self.report(span, format!("{message}. {advice}")),
        }
    }
}

/// After a value `//` divides, so a comment that starts so is read as a divisor.
pub fn explain_slashes(finding: &mut Finding, tokens: &[Token]) {
    let before = tokens_in(tokens, Span::new(0, finding.span.start));
    let mut near = before.iter().rev().take(3).take_while(|token| !token.starts_line);
    let starts_line = tokens.get(before.len()).is_none_or(|token| token.starts_line);
    if let Some(slashes) =
        near.find(|token| token.kind == Kind::Symbol("//")).filter(|_| !starts_line)
    {
        let repair = Repair::Edit(Edit::replace(slashes.span, "#"));
        *finding = finding.clone().fix("Start a comment with `#`", repair);
        finding.message += ". After a value `//` divides, and a comment starts with `#`";
    }
}

pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (word, length) = (word.to_lowercase(), word.chars().count());
    let allowed = ((length + 1) / 3).min(3);
    known
        .into_iter()
        .filter(|name| length < 100 && name.chars().count().abs_diff(length) <= allowed)
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, name)| name)
}

/// A piece of the spec, short enough for a message.
pub fn excerpt(text: &str) -> String {
    let line = text.split(['\n', '\r']).next().unwrap_or_default();
    let start: String = line.chars().take(40).collect();
    if start.len() < text.len() { format!("`{start}…`") } else { format!("`{start}`") }
}
