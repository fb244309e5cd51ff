//! Functions and methods of texts.

use itertools::Itertools;

use super::collections::{self, only, ordered, tuple};
use super::{Answer, answer, text};
use crate::model::*;

pub(super) static FUNCTIONS: &[Native] = &[
    native!("ord", Type::INT, |args| {
        answer(Value::int(only(args)?.as_text()?.chars().exactly_one().ok()? as i64))
    }),
    native!("chr", Type::Text, |args| {
        text(char::from_u32(only(args)?.as_i64()?.try_into().ok()?)?.to_string())
    }),
];

pub(super) static METHODS: &[Native] = &[
    native!("str.strip", Type::Text, |args| strip(args, true, true)),
    native!("str.lstrip", Type::Text, |args| strip(args, true, false)),
    native!("str.rstrip", Type::Text, |args| strip(args, false, true)),
    native!("str.removeprefix", Type::Text, |args| {
        texts(args).and_then(|[whole, part]| text(whole.strip_prefix(part).unwrap_or(whole)))
    }),
    native!("str.removesuffix", Type::Text, |args| {
        texts(args).and_then(|[whole, part]| text(whole.strip_suffix(part).unwrap_or(whole)))
    }),
    native!("str.replace", Type::Text, |args| {
        let [whole, old, new] = texts(args.get(..3)?)?;
        let count = args.get(3).map_or(Some(-1), Value::as_i64)?.try_into().unwrap_or(usize::MAX);
        (whole.len() * new.len() <= MAX_ITEMS)
            .then(|| Ok(Value::text(whole.replacen(old, new, count))))
    }),
    native!("str.split", Type::list(Type::Text), |args| split(args, false)),
    native!("str.rsplit", Type::list(Type::Text), |args| split(args, true)),
    native!("str.splitlines", Type::list(Type::Text), |args| {
        let keeps_ends = args.get(1).map_or(Some(false), |it| Truth::Python.of(it))?;
        let whole = args
            .first()?
            .as_text()
            .filter(|it| it.bytes().all(|it| matches!(it, b' '..=b'~' | b'\n')))?;
        let lines = whole.split_inclusive('\n');
        let lines = lines.map(|it| if keeps_ends { it } else { it.trim_end_matches('\n') });
        answer(Value::list(lines.map(Value::text).collect()))
    }),
    native!("str.partition", Type::Any, |args| partition(args, false)),
    native!("str.rpartition", Type::Any, |args| partition(args, true)),
    native!("str.join", Type::Text, |args| {
        let [separator, items] = args else { return None };
        let items = ordered(items)?;
        let joined = items
            .iter()
            .map(Value::as_text)
            .collect::<Option<Vec<_>>>()?
            .join(separator.as_text()?);
        (joined.len() <= MAX_ITEMS).then(|| Ok(Value::text(joined)))
    }),
    native!("str.count", Type::INT, |args| match searched(args) {
        Some((inside, part)) => answer(Value::int(inside.matches(part).count() as i64)),
        None => of_list("count", args),
    }),
    native!("str.translate", Type::Text, |args| {
        let [Value::Text(whole), Value::Map(table)] = args else { return None };
        let translated = |character: char| match table
            .iter()
            .find(|it| it.0 == Value::int(character as i64))
            .map(|it| &it.1)
        {
            None => Some(character.to_string()),
            Some(Value::Null) => Some(String::new()),
            Some(Value::Text(new)) => Some(new.to_string()),
            Some(code) => Some(char::from_u32(code.as_i64()?.try_into().ok()?)?.into()),
        };
        table.iter().all(|it| matches!(it.0, Value::Int(_) | Value::Text(_))).then_some(())?;
        text(whole.chars().map(translated).collect::<Option<String>>()?)
    }),
    native!("str.index", Type::INT, |args| match found(args, false) {
        Some(at) => Some(at.map(Value::int).ok_or(Fault::BadValue)),
        None => of_list("index", args),
    }),
    native!("str.rindex", Type::INT, |args| {
        Some(found(args, true)?.map(Value::int).ok_or(Fault::BadValue))
    }),
    native!("str.find", Type::INT, |args| answer(Value::int(found(args, false)?.unwrap_or(-1)))),
    native!("str.rfind", Type::INT, |args| answer(Value::int(found(args, true)?.unwrap_or(-1)))),
    native!("str.isidentifier", Type::Bool, |args| {
        let word = only(args)?.as_text().filter(|it| it.is_ascii())?;
        let is_word = word.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        answer(Value::Bool(is_word && word.starts_with(|it: char| !it.is_ascii_digit())))
    }),
    native!("str.isprintable", Type::Bool, |args| {
        let whole = only(args)?.as_text().filter(|it| it.is_ascii())?;
        answer(Value::Bool(!whole.contains(|it: char| it.is_ascii_control())))
    }),
    native!("str.expandtabs", Type::Text, |args| {
        text(args.first()?.as_text().filter(|it| !it.contains('\t'))?)
    }),
    native!("str.center", Type::Text, |args| {
        let (whole, pad) = padding(args)?;
        let (missing, width) = (pad.chars().count(), args[1].as_i64()? as usize);
        let left = pad.chars().take(missing / 2 + (missing & width & 1)).collect::<String>();
        text([&left, whole, &pad[left.len()..]].concat())
    }),
    native!("str.ljust", Type::Text, |args| padding(args)
        .and_then(|(whole, pad)| text(format!("{whole}{pad}")))),
    native!("str.rjust", Type::Text, |args| padding(args)
        .and_then(|(whole, pad)| text(pad + whole))),
    native!("str.zfill", Type::Text, |args| {
        let (whole, pad) = padding(args)?;
        let (sign, digits) = whole.split_at(whole.starts_with(['-', '+']).into());
        text([sign, &pad.replace(' ', "0"), digits].concat())
    }),
    native!("str.capitalize", Type::Text, |args| capitals(args, |before| before.is_none())),
    native!("str.title", Type::Text, |args| capitals(args, |before| !before
        .is_some_and(char::is_alphabetic))),
];

fn texts<const N: usize>(args: &[Value]) -> Option<[&str; N]> {
    args.iter().map(Value::as_text).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// A receiver of no known type may turn out to be a list.
fn of_list(method: &str, args: &[Value]) -> Answer {
    let method = collections::METHODS.iter().find(|it| it.name.ends_with(method))?;
    matches!(args.first()?, Value::List(..)).then(|| (method.run)(args))
}

fn is_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

/// Of `(whole, part, start, end)`: the text between the bounds, and the part.
fn searched(args: &[Value]) -> Option<(String, &str)> {
    let [whole, part] = texts(args.get(..2)?)?;
    let [from, to] = [2, 3].map(|at| args.get(at).cloned().unwrap_or(Value::Null));
    let inside = Op::Slice(Lookup::FromEnd).apply(&[Value::text(whole), from, to]).ok()?;
    (args.len() == 2 || !part.is_empty()).then_some((inside.as_text()?.into(), part))
}

/// Where a part is, if it is there.
fn found(args: &[Value], from_end: bool) -> Option<Option<i64>> {
    let (inside, part) = searched(args)?;
    let rest = searched(&args[..args.len().min(3)])?.0;
    let skipped = args[0].as_text()?.chars().count() - rest.chars().count();
    let offset = if from_end { inside.rfind(part) } else { inside.find(part) };
    Some(offset.map(|it| (skipped + inside[..it].chars().count()) as i64))
}

fn strip(args: &[Value], start: bool, end: bool) -> Answer {
    let (whole, marks) = match args {
        [whole] | [whole, Value::Null] => (whole.as_text()?, None),
        _ => texts(args).map(|[whole, marks]| (whole, Some(marks)))?,
    };
    let goes = |it: char| marks.map_or(is_space(it), |marks| marks.contains(it));
    text(whole.trim_start_matches(|it| start && goes(it)).trim_end_matches(|it| end && goes(it)))
}

fn split(args: &[Value], from_end: bool) -> Answer {
    let whole = args.first()?.as_text()?;
    let limit = args.get(2).map_or(Some(-1), Value::as_i64)?;
    let pieces = usize::try_from(limit).map_or(usize::MAX, |limit| limit + 1);
    let parts: Vec<&str> = match args.get(1) {
        None | Some(Value::Null) => {
            let mut words = whole.split(is_space).filter(|part| !part.is_empty()).collect_vec();
            if words.len() > pieces {
                let offset = |word: &str| word.as_ptr() as usize - whole.as_ptr() as usize;
                if from_end {
                    words.drain(..words.len() - pieces);
                    words[0] = &whole[..offset(words[0]) + words[0].len()];
                } else {
                    words.truncate(pieces);
                    words[pieces - 1] = &whole[offset(words[pieces - 1])..];
                }
            } else if words.len() == pieces && whole.trim_matches(is_space) != whole {
                return None;
            }
            words
        }
        Some(separator) => match separator.as_text()? {
            "" => return Some(Err(Fault::BadValue)),
            separator if from_end => {
                whole.rsplitn(pieces, separator).collect_vec().into_iter().rev().collect()
            }
            separator => whole.splitn(pieces, separator).collect(),
        },
    };
    answer(Value::list(parts.into_iter().map(Value::text).collect()))
}

fn partition(args: &[Value], from_end: bool) -> Answer {
    let [whole, separator] = texts(args).filter(|[_, separator]| !separator.is_empty())?;
    let parts =
        match if from_end { whole.rsplit_once(separator) } else { whole.split_once(separator) } {
            Some((before, after)) => [before, separator, after],
            None if from_end => ["", "", whole],
            None => [whole, "", ""],
        };
    answer(tuple(parts.map(Value::text).to_vec()))
}

/// A text, and what fills it up to a width.
fn padding(args: &[Value]) -> Option<(&str, String)> {
    let (whole, width) = (args.first()?.as_text()?, args.get(1)?.as_i64()?);
    let fill =
        args.get(2).map_or(Some(" "), Value::as_text).filter(|it| it.chars().count() == 1)?;
    let missing = (width.max(0) as usize).saturating_sub(whole.chars().count());
    (missing <= MAX_ITEMS).then(|| (whole, fill.repeat(missing)))
}

fn capitals(args: &[Value], is_start: fn(Option<char>) -> bool) -> Answer {
    let whole = only(args)?.as_text().filter(|it| it.is_ascii())?;
    let before = std::iter::once(None).chain(whole.chars().map(Some));
    let cased = |(before, it): (_, char)| {
        if is_start(before) { it.to_ascii_uppercase() } else { it.to_ascii_lowercase() }
    };
    text(before.zip(whole.chars()).map(cased).collect::<String>())
}
