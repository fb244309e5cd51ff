//! The values of numbers, runes and strings.

use crate::model::Num;

pub fn integer(literal: &str) -> Option<Num> {
    let digits = literal.replace('_', "").to_ascii_lowercase();
    match digits.split_at_checked(2) {
        Some(("0x", rest)) => Num::from_radix(rest, 16),
        Some(("0o", rest)) => Num::from_radix(rest, 8),
        Some(("0b", rest)) => Num::from_radix(rest, 2),
        _ => Num::from_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }),
    }
}

/// Exact, as Go's constants are. `None` for a hexadecimal one.
pub fn float(literal: &str) -> Option<Num> {
    Num::parse(&literal.replace('_', ""))
}

pub fn rune(literal: &str) -> Option<u32> {
    match unescape(inside(literal)?)?.as_slice() {
        [byte] => Some(u32::from(*byte)),
        bytes => str::from_utf8(bytes).ok()?.chars().next().map(u32::from),
    }
}

/// `None` for a string that is not UTF-8.
pub fn string(literal: &str) -> Option<String> {
    if literal.starts_with('`') {
        return Some(inside(literal)?.replace('\r', ""));
    }
    String::from_utf8(unescape(inside(literal)?)?).ok()
}

fn inside(quoted: &str) -> Option<&str> {
    quoted.get(1..quoted.len().checked_sub(1)?)
}

fn unescape(mut text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        let letter = escape.chars().next()?;
        let (digits, radix) = match letter {
            'x' => (1..3, 16),
            'u' => (1..5, 16),
            'U' => (1..9, 16),
            '0'..='7' => (0..3, 8),
            _ => {
                bytes.push(b"\x07\x08\x0c\n\r\t\x0b\\'\""["abfnrtv\\'\"".find(letter)?]);
                text = &escape[1..];
                continue;
            }
        };
        let code = u32::from_str_radix(escape.get(digits.clone())?, radix).ok()?;
        match letter {
            'u' | 'U' => bytes.extend(char::from_u32(code)?.to_string().bytes()),
            _ => bytes.push(u8::try_from(code).ok()?),
        }
        text = &escape[digits.end..];
    }
    bytes.extend(text.bytes());
    Some(bytes)
}

/// The literal for a string.
pub fn quoted(text: &str) -> String {
    let escaped = text.chars().map(|character| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".into(),
        '\r' => "\\r".into(),
        '\t' => "\\t".into(),
        ' '..='~' => character.into(),
        _ if character.is_alphanumeric() => character.into(),
        ..='\u{ffff}' => format!("\\u{:04x}", u32::from(character)),
        _ => format!("\\U{:08x}", u32::from(character)),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_are_read_as_the_compiler_reads_them() {
        let whole = ["0", "017", "0o17", "0X_1f", "0b11", "1_000"].map(|it| integer(it)?.to_i64());
        assert_eq!(whole, [0, 15, 15, 31, 3, 1000].map(Some));
        assert_eq!([r"'\''", r"'\xff'", "'é'", r"'\101'"].map(rune), [39, 255, 233, 65].map(Some));
        assert_eq!(string(r#""\xc3\xa9\u00e9\t""#).as_deref(), Some("éé\t"));
        assert_eq!(string(r#""\xff""#), None);
    }

    #[test]
    fn a_quoted_text_is_read_back() {
        let text = "a\"b\\\n\0\u{feff}é😀`";
        assert_eq!(string(&quoted(text)).as_deref(), Some(text));
    }
}
