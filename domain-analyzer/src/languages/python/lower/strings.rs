//! String literals and f-strings.

use super::{Lowering, native, text, unknown};
use crate::languages::Syntax;
use crate::languages::python::natives;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn string(&mut self, string: Syntax) -> Node {
        let span = string.span();
        let literals = if string.kind() == "string" { vec![string] } else { string.children() };
        let mut pieces = Vec::new();
        for literal in literals {
            let prefix =
                literal.text().split(['"', '\'']).next().unwrap_or_default().to_lowercase();
            // Bytes and templates are no texts.
            if prefix.contains(['b', 't']) {
                let bytes = bytes_literal(string).map(|it| text(span, &it));
                let parts = Vec::from_iter(bytes);
                return super::built_in(span, "bytes literal", Type::Opaque, parts, Effect::None);
            }
            for part in literal.children() {
                match part.kind() {
                    "string_content" => pieces.push(content(part, &prefix)),
                    "interpolation" => pieces.push(self.interpolation(part)),
                    _ => {}
                }
            }
        }
        joined(span, pieces)
    }

    fn interpolation(&mut self, field: Syntax) -> Node {
        let (span, value) = (field.span(), self.operand(field, "expression"));
        let spec = field.field("format_specifier").and_then(|it| it.text().strip_prefix(':'));
        if field.child("=").is_some() || spec.is_some_and(|it| it.contains(['{', '\\'])) {
            return unknown(span, Type::Text, vec![value]);
        }
        let conversion = field.field("type_conversion").map(|it| it.text().trim_start_matches('!'));
        self.formatted(value, conversion.unwrap_or_default(), spec.map(|it| text(span, it)))
    }

    /// The text of `{value!conversion:spec}`.
    pub(super) fn formatted(&self, value: Node, conversion: &str, spec: Option<Node>) -> Node {
        let span = value.span;
        let converted = match conversion {
            "" if spec.is_some() => value,
            "" | "s" => self.as_text(value),
            "r" => native(span, &natives::REPR, vec![value]),
            _ => unknown(span, Type::Text, vec![value]),
        };
        match spec {
            Some(spec) => native(span, &natives::FORMAT, vec![converted, spec]),
            None => converted,
        }
    }
}

/// A character for each byte.
pub fn bytes_literal(string: Syntax) -> Option<Name> {
    let literals = match string.kind() {
        "string" => vec![string],
        "concatenated_string" => string.children(),
        _ => return None,
    };
    let bytes = |literal: Syntax| {
        let prefix = literal.text().split(['"', '\'']).next()?.to_lowercase();
        let is_plain = prefix.contains('b') && !literal.text().to_lowercase().contains("\\u");
        let part = is_plain.then(|| literal.child("string_content"))?;
        part.map_or(Some(String::new()), |it| Some(content(it, &prefix).value()?.unquoted()))
    };
    Some(literals.into_iter().map(bytes).collect::<Option<String>>()?.into())
}

/// Halves the pieces, so that a long string nests no deeper than a short one.
pub fn joined(span: Span, mut pieces: Vec<Node>) -> Node {
    pieces.retain(|piece| piece.value().and_then(Value::as_text) != Some(""));
    if pieces.len() <= 1 {
        return pieces.pop().map_or(text(span, ""), |only| Node { span, ..only });
    }
    let second_half = pieces.split_off(pieces.len() / 2);
    Node::apply(span, Op::Add, vec![joined(span, pieces), joined(span, second_half)])
}

fn content(part: Syntax, prefix: &str) -> Node {
    let mut written = part.text().replace("\r\n", "\n");
    if prefix.contains('f') {
        written = written.replace("{{", "{").replace("}}", "}");
    }
    match if prefix.contains('r') { Some(written) } else { unescaped(&written) } {
        Some(value) => text(part.span(), &value),
        None => Node::unknown(part.span(), Type::Text, Vec::new(), Effect::None),
    }
}

/// `None` for a character that is given by its name, and for half of a surrogate pair.
fn unescaped(written: &str) -> Option<String> {
    let (mut value, mut rest) = (String::new(), written);
    while let Some((before, after)) = rest.split_once('\\') {
        value.push_str(before);
        let mark = after.chars().next()?;
        let code =
            |digits: Option<&str>, radix| char::from_u32(u32::from_str_radix(digits?, radix).ok()?);
        let (character, length) = match mark {
            '\n' => (None, 1),
            'x' => (Some(code(after.get(1..3), 16)?), 3),
            'u' => (Some(code(after.get(1..5), 16)?), 5),
            'U' => (Some(code(after.get(1..9), 16)?), 9),
            'N' => return None,
            '0'..='7' => {
                let length = after.chars().take(3).take_while(|it| it.is_digit(8)).count();
                (Some(code(after.get(..length), 8)?), length)
            }
            _ => match "abfnrtv\\'\"".find(mark) {
                Some(at) => ("\x07\x08\x0c\n\r\t\x0b\\'\"".chars().nth(at), 1),
                None => (Some('\\'), 0),
            },
        };
        value.extend(character);
        rest = &after[length..];
    }
    Some(value + rest)
}
