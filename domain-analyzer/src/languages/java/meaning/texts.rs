//! Strings, builders of strings and characters in a run. Texts beyond ASCII are left open.

use crate::languages::java::{natives, regex};
use crate::model::Value::{Bool, Char, Int, List, Text};
use crate::model::*;

fn int(number: usize) -> Value {
    Value::int(number as i64)
}

fn index(value: &Value) -> Option<usize> {
    usize::try_from(value.as_i64()?).ok()
}

/// A text, or the character with this code.
fn part(value: &Value) -> Option<String> {
    let text = match value {
        Int(code) => char::from(u8::try_from(code.to_i64()?).ok()?).to_string(),
        Text(_) | Char(_) => value.unquoted(),
        List(_, characters) => characters
            .iter()
            .map(|it| matches!(it, Char(_)).then(|| it.unquoted()))
            .collect::<Option<_>>()?,
        _ => return None,
    };
    text.is_ascii().then_some(text)
}

pub fn of_string(text: &str, name: &str, args: &[Value]) -> Option<Value> {
    let text = Some(text).filter(|it| it.is_ascii())?;
    let found = |at: Option<usize>| at.map_or(Value::int(-1), int);
    let is_space = |it: char| matches!(it, '\t'..='\r' | '\x1c'..=' ');
    Some(match (name, args) {
        ("intern", []) => Value::text(text),
        ("stripLeading", []) => Value::text(text.trim_start_matches(is_space)),
        ("stripTrailing", []) => Value::text(text.trim_end_matches(is_space)),
        ("codePointAt", [at]) => int((*text.as_bytes().get(index(at)?)?).into()),
        ("subSequence", [from, to]) => Value::text(text.get(index(from)?..index(to)?)?),
        ("codePointCount", [from, to]) => int(text.get(index(from)?..index(to)?)?.len()),
        ("startsWith", [Text(start), at]) => Bool(text.get(index(at)?..)?.starts_with(&**start)),
        ("contentEquals", [Text(other)]) => Bool(text == &**other),
        ("indexOf", [wanted, from @ ..]) => {
            let from = from.first().map_or(Some(0), index)?.min(text.len());
            found(text[from..].find(&part(wanted)?).map(|at| from + at))
        }
        ("lastIndexOf", [wanted, from @ ..]) => {
            let (wanted, from) = (part(wanted)?, from.first().map_or(Some(text.len()), index)?);
            found(text[..text.len().min(from + wanted.len())].rfind(&wanted))
        }
        ("compareToIgnoreCase", [other]) => {
            let both =
                [text.to_owned(), part(other)?].map(|it| Value::text(it.to_ascii_lowercase()));
            super::library::computed("compareTo", &both)?
        }
        ("regionMatches", [flag @ .., from, other, start, count]) => {
            let (other, count) = (part(other)?, index(count)?);
            let (from, start) = (index(from)?, index(start)?);
            let folds = flag.first().map_or(Some(false), Value::as_bool)?;
            let both = text.get(from..from + count).zip(other.get(start..start + count));
            Bool(both.is_some_and(|(a, b)| a == b || folds && a.eq_ignore_ascii_case(b)))
        }
        ("replaceAll" | "replaceFirst", [Text(pattern), Text(_)]) => {
            let is_anchored = pattern.contains(['^', '$']);
            let anywhere = regex::pattern(&format!(r"[\s\S]*(?:{pattern})[\s\S]*"))
                .filter(|_| !is_anchored)?;
            (!anywhere.matches(text)?).then(|| Value::text(text))?
        }
        _ => return None,
    })
}

/// The new text of a builder or a writer.
pub fn built(text: &str, name: &str, args: &[Value]) -> Option<String> {
    let mut text = Some(text.to_owned()).filter(|it| it.len() < MAX_ITEMS)?;
    let size = Some(text.len()).filter(|_| text.is_ascii());
    let within =
        |at: &Value, room: usize| index(at).filter(|at| size.is_some_and(|size| at + room <= size));
    match (name, args) {
        ("append" | "write", [more @ (Text(_) | Char(_))]) => text += &more.unquoted(),
        ("append", [more @ List(..)]) | ("write" | "appendCodePoint", [more @ Int(_)]) => {
            text += &part(more)?
        }
        ("append", [more @ Text(_), from, to]) => {
            text += part(more)?.get(index(from)?..index(to)?)?
        }
        ("append", [more @ List(..), from, count]) => {
            text += part(more)?.get(index(from)?..)?.get(..index(count)?)?
        }
        ("insert", [at, more]) => text.insert_str(within(at, 0)?, &part(more)?),
        ("setLength", [length]) => text.truncate(within(length, 0)?),
        ("deleteCharAt", [at]) => _ = text.remove(within(at, 1)?),
        ("delete", [from, to]) => {
            let (from, to) = (within(from, 0)?, index(to)?.min(size?));
            text.replace_range(Some(from..to).filter(|_| from <= to)?, "");
        }
        ("setCharAt", [at, new]) => text.replace_range(within(at, 1)?..=index(at)?, &part(new)?),
        ("reverse", []) => text = text.chars().rev().collect(),
        ("ensureCapacity", [room]) if index(room)? <= MAX_ITEMS => {}
        ("flush" | "close", []) => {}
        _ => return None,
    }
    Some(text)
}

/// `new String(characters)`, with an offset and a count or without.
pub fn of_characters(operands: &[Value]) -> Option<Value> {
    match operands {
        [characters @ (List(..) | Text(_))] => part(characters).map(Value::text),
        [characters @ List(..), from, count] => {
            part(characters)?.get(index(from)?..)?.get(..index(count)?).map(Value::text)
        }
        _ => None,
    }
}

/// `String.format` with `%s`, `%%` and, in every locale that writes Latin digits, `%d`.
pub fn format(template: &str, values: &[Value]) -> Option<Value> {
    let (mut text, mut values, mut characters) = (String::new(), values.iter(), template.chars());
    while let Some(character) = characters.next() {
        match (character == '%').then(|| characters.next()) {
            None | Some(Some('%')) => text.push(character),
            Some(Some('s')) => {
                text += &values
                    .next()
                    .filter(|it| matches!(it, Text(_) | Int(_) | Char(_) | Bool(_)))?
                    .unquoted()
            }
            Some(Some('d')) => text += &values.next()?.as_i64().filter(|it| *it >= 0)?.to_string(),
            _ => return None,
        }
    }
    Some(Value::text(text))
}

pub fn of_character(name: &str, operands: &[Value]) -> Option<Value> {
    if let ("codePointAt", [Text(text), at]) = (name, operands) {
        return of_string(text, name, std::slice::from_ref(at));
    }
    let character =
        char::from(u8::try_from(operands.first()?.as_i64()?).ok().filter(u8::is_ascii)?);
    Some(match (name, &operands[1..]) {
        ("isAlphabetic", []) => Bool(character.is_alphabetic()),
        ("isISOControl", []) => Bool(character.is_control()),
        ("isHighSurrogate" | "isLowSurrogate" | "isSurrogate", []) => Bool(false),
        ("charCount", []) => int(1),
        ("digit", [radix]) => {
            let radix = u32::try_from(radix.as_i64()?).ok().filter(|it| (2..=36).contains(it))?;
            Value::int(character.to_digit(radix).map_or(-1, i64::from))
        }
        _ => {
            (natives::PREDICATES.iter().find(|it| it.name == name)?.run)(&[Char(character)]).ok()?
        }
    })
}
