//! Finds the cases that were written before by their text, where their calls cannot be read back.

use std::collections::HashSet;

use itertools::Itertools;

use crate::languages::{has_word, letters};
use crate::model::{Case, FileEdit, Suite};

/// Whether each line that an edit would add for a case is already in a test of its function.
pub fn is_written(case: &Case, suite: &Suite, edits: &[FileEdit]) -> bool {
    let name = words(&case.name);
    edits.iter().any(|file| {
        let added = file.edits.iter().map(|it| &*it.text).join("\n");
        let new = lines_about(suite, &added)
            .into_iter()
            .filter(|it| words(it).contains(&name))
            .collect_vec();
        let old = || lines_about(suite, file.before.as_deref().unwrap_or_default());
        let squeezed = |line: &str| line.split_whitespace().join("");
        !new.is_empty() && {
            let old: HashSet<String> = old().into_iter().map(squeezed).collect();
            new.into_iter().all(|it| old.contains(&squeezed(it)))
        }
    })
}

/// The lines of the paragraphs that name the function, as a call or the name of a test does.
fn lines_about<'a>(suite: &Suite, text: &'a str) -> Vec<&'a str> {
    let function = &suite.function;
    let titles =
        [&*function.name, function.called_as()].map(|it| letters(&format!("{it}{}", suite.topic)));
    let is_about = |line: &&str| {
        has_word(line, function.called_as()) || titles.iter().any(|it| letters(line).contains(it))
    };
    let lines = text.lines().collect_vec();
    let paragraphs = lines.split(|it| it.trim().is_empty());
    paragraphs.filter(|it| it.iter().any(is_about)).flatten().copied().collect()
}

/// With a space around each word, and nothing of how a language quotes a text.
fn words(text: &str) -> String {
    format!(
        " {} ",
        text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).join(" ")
    )
}
