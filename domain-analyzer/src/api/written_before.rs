//! Knows the cases that were written before: by their arguments, or else by their text.

use std::sync::Arc;

use itertools::Itertools;

use super::Document;
use crate::files::Sources;
use crate::languages::{SourceFile, has_word, letters};
use crate::model::*;
use crate::suite::{is_mentioned, is_present};

impl Document<'_> {
    pub(super) fn drop_written(&self, suite: &mut Suite, runner: Option<&str>) {
        let tests = self.calls_under(suite);
        let names = |test: &ExistingCase, case: &Case| {
            let text = self.sources.read(&test.place.path).unwrap_or_default();
            Wording::of(test.place.span.of(&text)).names(&case.name)
        };
        suite.cases.retain(|case| match suite.failure {
            Some(_) => !self.holds_failure(&suite.function, case),
            None => !is_present(&case.inputs, &tests, |test| names(test, case)),
        });
        for (old, new) in self.old_and_new_tests(suite, runner) {
            let is_overloaded = self.is_overloaded(&suite.function);
            // A to-do has only its name. Another case may share that with an overload's, or with a
            // row that was read and has other arguments.
            let is_name_enough = |case: &Case| {
                matches!(case.expected, Expected::Todo(_))
                    || !is_overloaded && !tests.iter().any(|it| names(it, case))
            };
            let has_same_row = |case: &Case| {
                new.iter().filter(|line| line.names(&case.name)).all(|line| old.holds(line))
            };
            suite.cases.retain(|case| {
                !(old.names(&case.name) && (is_name_enough(case) || has_same_row(case)))
            });
        }
    }

    /// For each file that the suite would go to: the function's tests there, and the new lines.
    fn old_and_new_tests(
        &self,
        suite: &Suite,
        runner: Option<&str>,
    ) -> Vec<(Wording, Vec<Wording>)> {
        let (function, sources) = (&suite.function, &self.sources);
        // Cases share their names with those of another set-up or failure.
        let has_own_names = suite.set_up.is_none() && suite.failure.is_none();
        let Some(language) = self.language_of(function).filter(|language| {
            has_own_names
                && !suite.cases.is_empty()
                && is_mentioned(sources, *language, &function.path, function.called_as())
        }) else {
            return Vec::new();
        };
        let edits = self.write(std::slice::from_ref(suite), runner, |it, to| it.insert_tests(to));
        let wordings = |target: FileEdit| {
            // Reading the tests costs more than this.
            let whole = Wording::of(target.before.as_deref()?);
            suite.cases.iter().find(|case| whole.names(&case.name))?;
            let file = SourceFile::open_as(sources, &target.path, language)?;
            let new = target.edits.iter().flat_map(|it| it.text.lines()).map(Wording::of);
            Some((Wording::of_tests(sources, &file, function), new.collect()))
        };
        edits.into_iter().flatten().filter_map(wordings).collect()
    }

    fn is_overloaded(&self, function: &Program) -> bool {
        let source = SourceFile::open(&self.sources, &function.path);
        let sites = source.iter().flat_map(|it| it.functions());
        sites.filter(|it| *it.name == *function.name).count() > 1
    }
}

/// Test code, without what differs between the ways in which languages spell a string.
struct Wording(String);

impl Wording {
    fn of(code: &str) -> Self {
        let mut pieces = code.split('\\');
        let first = pieces.next().unwrap_or_default().to_owned();
        let text: String = std::iter::once(first).chain(pieces.map(unescaped)).collect();
        // Some languages escape a wide character as two halves, which are no characters.
        let visible = text.chars().filter(|it| !it.is_whitespace() && it.len_utf16() == 1);
        let plain = visible.map(|it| if "'`|".contains(it) { '"' } else { it });
        Self(plain.dedup_by(|a, b| (*a, *b) == ('"', '"')).collect())
    }

    /// The tests that are named for a function and call it, each with what stands above it.
    fn of_tests(sources: &Sources, file: &Arc<SourceFile>, function: &Program) -> Self {
        let class = letters(function.name.rsplit('.').nth(1).unwrap_or_default());
        let (mut code, mut start) = (String::new(), 0);
        for test in file.language.tests(sources, file).iter().sorted_by_key(|it| it.span.end) {
            let text = Span::new(start, test.span.end).of(&file.text);
            let is_for_it = letters(&test.name).contains(&letters(function.called_as()))
                && has_word(text, function.called_as())
                && letters(&format!("{} {text}", test.name)).contains(&class);
            code += if is_for_it { text } else { "" };
            start = test.span.end;
        }
        Self::of(&code)
    }

    fn holds(&self, part: &Self) -> bool {
        self.0.contains(&part.0)
    }

    /// As a string of its own, or at the end of a message that says what is to do for it.
    fn names(&self, case: &str) -> bool {
        ["\"", "for "].iter().any(|start| self.holds(&Self::of(&format!("{start}{case}\""))))
    }
}

/// What follows a backslash, with a code turned into its character.
fn unescaped(piece: &str) -> String {
    let code = match piece.split_at_checked(1) {
        Some(("u", rest)) if rest.starts_with('{') => rest[1..].split_once('}'),
        Some(("u", rest)) => rest.split_at_checked(4),
        Some(("U", rest)) => rest.split_at_checked(8),
        Some(("x", rest)) => rest.split_at_checked(2),
        _ => None,
    };
    let code = code.and_then(|(digits, rest)| Some((u32::from_str_radix(digits, 16).ok()?, rest)));
    code.map_or(piece.into(), |(code, rest)| {
        char::from_u32(code).into_iter().chain(rest.chars()).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_in_each_spelling_but_not_in_a_longer_one() {
        let name = r#"s = "é\n😀" and n…"#;
        for code in [
            r#"id='s = "\xe9\\n\U0001f600" and n\u2026',"#,
            r#"("s = \"é\\n😀\" and n\u{2026}", 1)"#,
            r#""s = \"\u00e9\\n\ud83d\ude00\" and n\u2026 | 1","#,
        ] {
            assert!(Wording::of(code).names(name), "{code}");
        }
        assert!(Wording::of(r#"todo!("assert the result for rule 1")"#).names("rule 1"));
        assert!(!Wording::of(r#"("rule 10", "s = \"ü\"")"#).names("rule 1"));
        assert!(!Wording::of(r#"("rule 10", "s = \"ü\"")"#).names("s = \"é\""));
    }
}
