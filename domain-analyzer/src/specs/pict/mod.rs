//! The models of Microsoft's PICT: parameters, then sub-models, then constraints.

mod constraints;
mod parameters;
mod seeds;

pub use seeds::seed_rows;

use super::scan::{Draft, Piece, fault};
use super::{Format, Reading};
use crate::model::choices::{Factor, Model};
use crate::model::{FilePath, Span};

pub struct Pict;

/// What PICT's command line can change about reading a model.
#[derive(Clone, Copy, Debug)]
pub struct PictSyntax {
    pub value_separator: char,
    pub alias_separator: char,
    pub negative_prefix: char,
    pub is_case_sensitive: bool,
}

impl Default for PictSyntax {
    fn default() -> Self {
        Self {
            value_separator: ',',
            alias_separator: '|',
            negative_prefix: '~',
            is_case_sensitive: false,
        }
    }
}

impl Format for Pict {
    fn name(&self) -> &'static str {
        "pict"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["pict"]
    }

    /// Apple's pictures have this extension too.
    fn is_incidental(&self) -> bool {
        true
    }

    fn read(&self, path: &FilePath, text: &str) -> Reading {
        PictSyntax::default().read(text).into_reading(path, text)
    }
}

impl PictSyntax {
    pub(crate) fn read(self, text: &str) -> Draft {
        let mut draft = Draft::default();
        let mut lines = Piece::lines(text, "#").peekable();
        while let Some(line) = lines.next_if(|line| !starts_constraint(line.text)) {
            if line.text.starts_with('{') && line.text.contains('}')
                || !draft.model.plan.groups.is_empty()
            {
                let group = draft.note(self.sub_model(line, &draft.model));
                draft.model.plan.groups.extend(group);
            } else {
                let factor = draft.note(self.parameter(line, &draft.model));
                draft.model.factors.extend(factor);
            }
        }
        if draft.model.factors.is_empty() && draft.is_whole() {
            draft.note::<()>(fault(Span::at(0), "A model needs a parameter, as in `Size: 1, 2`"));
        }
        // Comments become spaces, so that a constraint may run across them.
        let mut rest = String::new();
        for line in lines {
            rest.extend(std::iter::repeat_n(' ', line.start.saturating_sub(rest.len() + 1)));
            rest.extend((line.start > rest.len()).then_some('\n'));
            rest += line.text;
        }
        constraints::read(self, Piece { text: &rest, start: 0 }, &mut draft);
        draft
    }

    /// A name or a value as it is compared.
    fn key(self, text: &str) -> String {
        if self.is_case_sensitive { text.into() } else { text.to_uppercase() }
    }

    fn find(self, model: &Model, name: &str) -> Option<usize> {
        let is_named = |factor: &Factor| match self.is_case_sensitive {
            true => factor.name == name,
            false if name.is_ascii() => factor.name.eq_ignore_ascii_case(name),
            false => self.key(&factor.name) == self.key(name),
        };
        model.factors.iter().position(is_named)
    }
}

/// Nothing marks the end of the parameters but the look of the first constraint.
fn starts_constraint(line: &str) -> bool {
    let line = line.to_ascii_uppercase();
    let mut rest = line.as_str();
    while let Some(shorter) = ["IF", "NOT", "("].iter().find_map(|it| rest.strip_prefix(it)) {
        rest = shorter.trim_start();
    }
    let calls = ["ISPOSITIVE", "ISNEGATIVE"].iter().any(|it| rest.starts_with(it));
    let is_prefixed = rest.len() < line.len();
    let is_opened = line.starts_with("IF") || line.starts_with('(');
    let names_one = rest.split_once('[').is_some_and(|(before, after)| {
        after.contains(']') && (before.is_empty() || is_opened && !before.contains([':', ',']))
    });
    rest.is_empty() || names_one || calls && is_prefixed && !rest.contains(':')
}

/// As C reads a number, but for the words that it also takes, such as `inf`.
fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|it: &f64| it.is_finite())
}
