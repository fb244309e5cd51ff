//! Regular expressions, where they mean the same to Java and to the `regex` crate.

use std::sync::Arc;

use crate::model::Pattern;

/// For `matches`, which tests the whole text.
pub fn pattern(source: &str) -> Option<Arc<Pattern>> {
    let (mut result, mut in_class, mut characters) = (String::new(), false, source.chars());
    while let Some(character) = characters.next() {
        let rest = characters.as_str();
        match (character, in_class) {
            ('\\', _) => result += &escape(characters.next()?)?,
            ('[', true) => return None,
            ('&' | '-' | '~', true) if rest.starts_with(character) => return None,
            ('[', false) if rest.trim_start_matches('^').starts_with(']') => return None,
            ('[', false) | (']', true) => {
                result.push(character);
                in_class = !in_class;
            }
            ('.', false) => result += r"[^\n\r\x{85}\x{2028}\x{2029}]",
            // Other groups look around or set flags, and a `+` here forbids backtracking.
            ('(', false) if rest.starts_with('?') && !rest.starts_with("?:") => return None,
            ('*' | '+' | '?' | '}', false) if rest.starts_with('+') => return None,
            // Before more of the pattern, it also holds before a final line end.
            ('$', false) if !rest.is_empty() => return None,
            _ => result.push(character),
        }
    }
    Pattern::new(&result).ok()
}

/// Java's classes hold ASCII only.
fn escape(mark: char) -> Option<String> {
    let negation = if mark.is_ascii_uppercase() { "^" } else { "" };
    Some(match mark {
        'd' | 'D' => format!("[{negation}0-9]"),
        'w' | 'W' => format!("[{negation}a-zA-Z0-9_]"),
        's' | 'S' => format!(r"[{negation} \t-\r]"),
        'n' | 'r' | 't' | 'f' | 'x' | 'u' => format!(r"\{mark}"),
        _ if mark.is_ascii_alphanumeric() => return None,
        _ => regex_syntax::escape(&mark.to_string()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_what_they_match_in_java() {
        for (source, text, expected) in [
            (r"^\d{3}$", "123", Some(true)),
            (r"\d", "٣", Some(false)),
            (r"[\w.]+\<", "a.b<", Some(true)),
            ("a.b", "a\rb", Some(false)),
            ("(?=a)a", "a", None),
            ("a*+a", "aa", None),
            ("[a-z&&[^b]]", "a", None),
        ] {
            assert_eq!(pattern(source).and_then(|it| it.matches(text)), expected, "{source}");
        }
    }
}
