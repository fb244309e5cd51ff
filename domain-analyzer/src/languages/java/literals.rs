//! The values of literals.

use super::natives::shortest;
use super::types::{Primitive, Ty};
use crate::languages::{Syntax, indentation};
use crate::model::{Num, Op, Value};

/// `None` for what is no literal.
pub fn read(node: Syntax) -> Option<(Value, Ty)> {
    let text = node.text();
    let (value, ty) = match node.kind() {
        "true" | "false" => (Some(Value::Bool(text == "true")), Ty::BOOLEAN),
        "null_literal" => (Some(Value::Null), Ty::Null),
        "string_literal" => (string(text).map(Value::text), Ty::string()),
        "character_literal" => {
            let inside = text.get(1..text.len().saturating_sub(1)).and_then(unescaped);
            (inside.and_then(|it| it.chars().next()).map(Value::Char), Ty::CHAR)
        }
        kind if kind.ends_with("integer_literal") => {
            let primitive =
                if text.ends_with(['l', 'L']) { Primitive::Long } else { Primitive::Int };
            (integer(text, primitive), Ty::Primitive(primitive))
        }
        kind if kind.ends_with("floating_point_literal") => {
            let digits = text.trim_end_matches(['f', 'F', 'd', 'D']).replace('_', "");
            match text.ends_with(['f', 'F']) {
                true => (digits.parse().ok().map(shortest), Ty::Primitive(Primitive::Float)),
                false => (digits.parse().ok().map(Value::Float), Ty::DOUBLE),
            }
        }
        _ => return None,
    };
    Some((value.unwrap_or(Value::Unknown), ty))
}

fn integer(text: &str, primitive: Primitive) -> Option<Value> {
    let text = text.trim_end_matches(['l', 'L']).replace('_', "").to_ascii_lowercase();
    let prefixes = [("0x", 16), ("0b", 2), ("0", 8)];
    let prefixed = prefixes.iter().find_map(|(prefix, radix)| {
        Some((text.strip_prefix(prefix).filter(|it| !it.is_empty())?, *radix))
    });
    let (digits, radix) = prefixed.unwrap_or((&text, 10));
    Op::Wrap(primitive.width()?).apply(&[Value::Int(Num::from_radix(digits, radix)?)]).ok()
}

fn string(literal: &str) -> Option<String> {
    match literal.strip_prefix(r#"""""#).and_then(|it| it.strip_suffix(r#"""""#)) {
        Some(block) => unescaped(&dedented(block)),
        None => unescaped(literal.strip_prefix('"')?.strip_suffix('"')?),
    }
}

/// The lines of a text block, without the indentation that they and the closing quotes share.
fn dedented(block: &str) -> String {
    let lines: Vec<&str> = block.split('\n').skip(1).collect();
    let significant = lines.iter().filter(|it| !it.trim().is_empty()).chain(lines.last());
    let shared = significant.map(|line| indentation(line).len()).min().unwrap_or(0);
    let lines = lines.iter().map(|line| line.get(shared..).unwrap_or_default().trim_end());
    lines.collect::<Vec<_>>().join("\n")
}

/// `None` for half a surrogate pair, which no text of the model can hold.
fn unescaped(text: &str) -> Option<String> {
    let (mut units, mut rest) = (Vec::new(), text);
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let mark = escape.chars().next()?;
        rest = &escape[mark.len_utf8()..];
        units.push(match mark {
            '\n' => continue,
            'u' => {
                let code;
                (code, rest) = rest.trim_start_matches('u').split_at_checked(4)?;
                u16::from_str_radix(code, 16).ok()?
            }
            '0'..='7' => {
                let digits = escape.bytes().take(if mark < '4' { 3 } else { 2 });
                let code;
                (code, rest) =
                    escape.split_at(digits.take_while(|it| matches!(it, b'0'..=b'7')).count());
                u16::from_str_radix(code, 8).ok()?
            }
            _ => u16::from(b"\x08\t\n\x0c\r \"'\\"["btnfrs\"'\\".find(mark)?]),
        });
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_are_read_as_the_compiler_reads_them() {
        assert_eq!(string(r#""a\t\101\u00e9\\\ud83d\ude00""#).unwrap(), "a\tAé\\😀");
        assert_eq!(
            string("\"\"\"\r\n    a \r\n     b\\\r\n    c\r\n    \"\"\"").unwrap(),
            "a\n bc\n"
        );
        assert_eq!(string(r#""\ud83d""#), None);
    }

    #[test]
    fn integers_take_their_radix_and_width() {
        let read = |text| integer(text, Primitive::Int).unwrap().to_string();
        assert_eq!(
            ["0", "017", "0b11", "1_000", "0xFFFFFFFF"].map(read),
            ["0", "15", "3", "1000", "-1"]
        );
    }
}
