//! The values of numbers, strings and regular expressions as they are written.

use std::sync::Arc;

use crate::languages::Syntax;
use crate::model::{Num, Pattern, Value};

const SPACES: &str =
    r"\t-\r \u{a0}\u{1680}\u{2000}-\u{200a}\u{2028}\u{2029}\u{202f}\u{205f}\u{3000}\u{feff}";

/// `None` for a BigInt.
pub fn number(written: &str) -> Option<Value> {
    let digits = written.replace('_', "").to_ascii_lowercase();
    let in_radix = |digits, radix| Num::from_radix(digits, radix).map(|it| it.to_f64());
    let is_old_octal = digits.bytes().all(|digit| (b'0'..=b'7').contains(&digit));
    let number = match digits.split_at_checked(2) {
        Some(("0x", digits)) => in_radix(digits, 16),
        Some(("0o", digits)) => in_radix(digits, 8),
        Some(("0b", digits)) => in_radix(digits, 2),
        _ if is_old_octal && digits.starts_with('0') => in_radix(&digits, 8),
        _ => digits.parse().ok(),
    };
    number.map(Value::double)
}

/// Of a string, or of a template without substitutions.
pub fn text(literal: Syntax) -> Option<String> {
    let is_plain = literal.kind() == "string"
        || literal.kind() == "template_string" && literal.child("template_substitution").is_none();
    let written = literal.text();
    unescaped(written.get(1..written.len().checked_sub(1)?).filter(|_| is_plain)?)
}

/// `None` for half of a surrogate pair, and for an octal escape.
pub fn unescaped(written: &str) -> Option<String> {
    let written = written.replace("\r\n", "\n");
    let (mut units, mut rest) = (Vec::new(), written.as_str());
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let mark = escape.chars().next()?;
        rest = &escape[mark.len_utf8()..];
        let character = match mark {
            'x' | 'u' => {
                let (digits, after) = match rest.strip_prefix('{') {
                    Some(braced) => braced.split_once('}')?,
                    None => rest.split_at_checked(if mark == 'x' { 2 } else { 4 })?,
                };
                rest = after;
                let code = u32::from_str_radix(digits, 16).ok()?;
                if let Ok(unit) = u16::try_from(code) {
                    units.push(unit);
                    continue;
                }
                char::from_u32(code)?
            }
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => continue,
            '0' if !rest.starts_with(|it: char| it.is_ascii_digit()) => '\0',
            '0'..='9' => return None,
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'b' => '\u{8}',
            'f' => '\u{c}',
            'v' => '\u{b}',
            other => other,
        };
        units.extend(character.encode_utf16(&mut [0; 2]).iter());
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units).ok()
}

/// The texts that `test` accepts. Flags that keep state or change the anchors give `None`.
pub fn pattern(source: &str, flags: &str) -> Option<Arc<Pattern>> {
    if !flags.chars().all(|flag| "iu".contains(flag)) {
        return None;
    }
    let is_one_choice = !source.contains('|');
    let start = source.strip_prefix('^').filter(|_| is_one_choice);
    let inner = start.unwrap_or(source);
    let end = inner.strip_suffix('$').filter(|it| is_one_choice && !it.ends_with('\\'));
    let [before, after] = [start, end].map(|it| if it.is_some() { "" } else { "(?s:.*)" });
    let (flags, inner) = (flags.replace('u', ""), translated(end.unwrap_or(inner))?);
    Pattern::new(&format!("{before}(?{flags}:{inner}){after}")).ok()
}

pub fn translated(source: &str) -> Option<String> {
    let (mut result, mut in_class, mut characters) = (String::new(), false, source.chars());
    while let Some(character) = characters.next() {
        let next_is = |marks: &[&str]| marks.iter().any(|it| characters.as_str().starts_with(it));
        match (character, in_class) {
            ('[', false) if next_is(&["]", "^]"]) => return None,
            ('-', true) if next_is(&["-"]) => return None,
            ('(', false) if next_is(&["?"]) && !next_is(&["?:"]) => return None,
            ('{', false) if characters.as_str().split('}').next()?.contains(' ') => return None,
            ('\\', _) => result += &escape(characters.next()?)?,
            ('[' | '&' | '~', true) => result.extend(['\\', character]),
            ('.', false) => result += r"[^\n\r\u{2028}\u{2029}]",
            ('[', false) | (']', true) => {
                result.push(character);
                in_class = !in_class;
            }
            _ => result.push(character),
        }
    }
    Some(result)
}

fn escape(mark: char) -> Option<String> {
    let negation = if mark.is_ascii_uppercase() { "^" } else { "" };
    Some(match mark {
        'd' | 'D' => format!("[{negation}0-9]"),
        'w' | 'W' => format!("[{negation}0-9A-Za-z_]"),
        's' | 'S' => format!("[{negation}{SPACES}]"),
        'n' | 'r' | 't' | 'f' | 'v' | 'x' | 'u' => format!(r"\{mark}"),
        _ if mark.is_ascii_alphanumeric() => return None,
        _ => regex_syntax::escape(&mark.to_string()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_mean_what_they_mean_in_javascript() {
        let numbers = ["1_000", "0xFF", "1e3", "010", ".5", "1n"].map(number);
        let [thousand, byte, eight] = [1000, 255, 8].map(|it| Some(Value::int(it)));
        let half = Some(Value::Float(0.5));
        assert_eq!(numbers, [thousand.clone(), byte, thousand, eight, half, None]);
        assert_eq!(unescaped(r"\x41\u{42}\ud83d\ude00\'\n").as_deref(), Some("AB😀'\n"));
        assert_eq!(unescaped(r"\ud83d"), None);
    }

    #[test]
    fn patterns_match_what_they_match_in_javascript() {
        for (source, flags, text, expected) in [
            (r"\d+", "", "a12", Some(true)),
            (r"^\d+$", "", "12\n", Some(false)),
            (r"^\w$", "", "é", Some(false)),
            (r"^a|b$", "i", "cB", Some(true)),
            (r"a", "g", "a", None),
            (r"(?=a)a", "", "a", None),
        ] {
            assert_eq!(
                pattern(source, flags).and_then(|it| it.matches(text)),
                expected,
                "{source}"
            );
        }
    }
}
