//! Finds the tests of a machine, and reads their sequences back. They look alike in all languages.

use std::sync::Arc;

use super::{Words, heading};
use crate::files::Sources;
use crate::languages::SourceFile;
use crate::model::*;

/// What each test has as its name, before its number.
const TEST_NAME: &str = "sequence ";

/// The files that hold the tests of a machine.
pub(super) fn test_files(sources: &Sources, subject: &Subject) -> Vec<Arc<SourceFile>> {
    let name = Words::of(&subject.name);
    let stem = bare_name(&format!("{} sequences", name.snake()));
    let is_named = |path: &&FilePath| {
        let file = path.file_stem().unwrap_or_default().to_string_lossy();
        file.contains("equences") && bare_name(&file).contains(&stem)
    };
    let (project, bound) =
        (sources.project_files(&subject.path), subject.binding.iter().map(|it| &it.path));
    let files =
        bound.chain(project.iter().filter(is_named)).filter_map(|it| SourceFile::open(sources, it));
    files
        .filter(|it| it.text.contains(&heading(subject, &it.path)) && tests_in(it, &name).is_some())
        .collect()
}

/// The part of a file that holds the tests.
pub(super) fn tests_in(file: &SourceFile, name: &Words) -> Option<Span> {
    let Some((kind, name)) = file.language.sequences().block(name) else {
        return file.text.contains("Replay").then(|| Span::new(0, file.text.len()));
    };
    let mut items = file.root().children().into_iter();
    items
        .find(|it| it.kind() == kind && it.field("name").is_some_and(|it| it.text() == name))
        .map(|it| it.span())
}

pub(super) fn last_number(tests: &str) -> usize {
    let numbers = tests.split("equence").skip(1).map(|rest| {
        let digits = rest.trim_start_matches([' ', '_']).chars().take_while(char::is_ascii_digit);
        digits.take(9).collect::<String>().parse().unwrap_or(0)
    });
    numbers.max().unwrap_or(0)
}

/// The events of each test, whatever it expects of them.
pub fn written_runs(sources: &Sources, subject: &Subject) -> Vec<RecordedRun> {
    let mut runs: Vec<RecordedRun> = Vec::new();
    for file in test_files(sources, subject) {
        let block = tests_in(&file, &Words::of(&subject.name)).unwrap_or_default();
        let mut start = block.start;
        for line in block.of(&file.text).split_inclusive(['\n', '\r']) {
            let (rest, span) =
                (&file.text[start..], Span::new(start, start + line.trim_end().len()));
            start += line.len();
            let code = line.trim_start().trim_start_matches("await ");
            let is_start = code.contains("Replay(") || code.contains("Replay::new(");
            let is_step =
                ["run.step(", "run.answer(", "run.refused("].iter().any(|it| code.starts_with(it));
            if is_start && first_text(rest).starts_with(TEST_NAME) {
                runs.push(RecordedRun { name: first_text(rest), start: None, steps: Vec::new() });
            } else if let Some(run) = runs.last_mut().filter(|_| is_step) {
                let (place, (args, state, output, is_refused)) =
                    (Place { path: file.path.clone(), span }, Default::default());
                run.steps.push(RecordedStep {
                    place,
                    event: first_text(rest),
                    args,
                    state,
                    output,
                    is_refused,
                });
            }
        }
    }
    runs
}

/// What the first string literal holds.
fn first_text(code: &str) -> String {
    let mut characters = code.chars().skip_while(|it| !matches!(it, '"' | '\''));
    let (quote, mut text) = (characters.next(), String::new());
    while let Some(character) = characters.next().filter(|it| Some(*it) != quote) {
        text.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    text
}
