//! Finds a written case by its name, for where its arguments cannot be read back.

use std::sync::Arc;

use itertools::Itertools;

use crate::files::Sources;
use crate::languages::{SourceFile, has_word, letters};
use crate::model::{Program, Span};

/// Test code, without what differs between the ways in which languages spell a string.
pub struct Wording(String);

impl Wording {
    pub fn of(code: &str) -> Self {
        let mut pieces = code.split('\\');
        let first = pieces.next().unwrap_or_default().to_owned();
        let text: String = std::iter::once(first).chain(pieces.map(unescaped)).collect();
        // Some languages escape a wide character as two halves, which are no characters.
        let visible = text.chars().filter(|it| !it.is_whitespace() && it.len_utf16() == 1);
        let plain = visible.map(|it| if "'`|".contains(it) { '"' } else { it });
        Self(plain.dedup_by(|a, b| (*a, *b) == ('"', '"')).collect())
    }

    /// The tests that are named for a function and call it, each with what stands above it.
    pub fn of_tests(sources: &Sources, file: &Arc<SourceFile>, function: &Program) -> Self {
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

    /// As a string of its own, or at the end of a message that says what is to do for it.
    pub fn names(&self, case: &str) -> bool {
        ["\"", "for "].iter().any(|start| self.0.contains(&Self::of(&format!("{start}{case}\"")).0))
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
