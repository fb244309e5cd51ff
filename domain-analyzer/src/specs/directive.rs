//! What a note beside a table says of it: `fencepost: first for "fees.py"::fee`.

use std::borrow::Cow;
use std::path::Path;

use crate::files::{normalize, relative};
use crate::model::{Binding, FilePath, Policy, Span, Subject};

pub const MARK: &str = "fencepost:";

/// A comment, a paragraph or a title row.
pub type Note<'a> = (Cow<'a, str>, Span);

/// What follows each mark.
pub fn orders<'a>(notes: &'a [Note]) -> impl Iterator<Item = (&'a str, Span)> {
    notes.iter().flat_map(|(text, span)| {
        let order = |rest: &'a str| {
            rest.lines().next().unwrap_or_default().trim().trim_end_matches("-->").trim()
        };
        text.split(MARK).skip(1).map(move |rest| (order(rest), *span))
    })
}

pub fn binding(path: &FilePath, notes: &[Note]) -> Option<Binding> {
    orders(notes).find_map(|(order, span)| {
        let target = order.strip_prefix("for ").or_else(|| Some(order.split_once(" for ")?.1))?;
        let (file, function) = target.split_once("::")?;
        let path = named_by(path, file.trim().trim_matches(['"', '\'', '“', '”']));
        Some(Binding { path, function: function.trim().replace("::", "."), span })
    })
}

/// The file or folder that a spec names by a path from its own folder, with either kind of slash.
pub fn named_by(spec: &Path, written: &str) -> FilePath {
    normalize(&spec.parent().unwrap_or(Path::new("")).join(written.replace('\\', "/")))
}

/// From an order, or from words such as "Hit policy: first".
pub fn policy(notes: &[Note]) -> Option<Policy> {
    let leading = |text: &str| {
        let words: Vec<&str> = text
            .split(|it: char| !it.is_alphabetic() && !"+<>#".contains(it))
            .filter(|it| !it.is_empty())
            .collect();
        (1..=words.len().min(2)).rev().find_map(|count| Policy::named(&words[..count].join(" ")))
    };
    let in_words = |(text, _): &Note| {
        let lower = text.to_lowercase();
        let rest = lower.split_once("hit policy")?.1;
        leading(rest.strip_prefix(" is ").unwrap_or(rest)).filter(|_| !rest.starts_with(" is a "))
    };
    orders(notes)
        .find_map(|(order, _)| leading(order))
        .or_else(|| notes.iter().rev().find_map(in_words))
}

/// `for "fees.py"::fee`, as the subject's own file would say it.
pub fn target(subject: &Subject) -> Option<String> {
    let binding = subject.binding.as_ref()?;
    let file = relative(subject.path.parent()?, &binding.path);
    Some(format!("for \"{file}\"::{}", binding.function))
}

pub fn for_binding(subject: &Subject) -> Option<String> {
    target(subject).map(|it| format!("{MARK} {it}"))
}
