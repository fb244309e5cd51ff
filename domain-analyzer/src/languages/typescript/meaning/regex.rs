//! Regular expressions in a run, on ASCII texts.

use regex_automata::meta::Regex;
use regex_syntax::hir::{Hir, HirKind};

use super::functions;
use crate::files::Sources;
use crate::languages::typescript::literals::translated;
use crate::model::*;

pub const REGEXP: &str = "RegExp";
const MAX_TEXT: usize = 1000;

/// `None` for one that is not modelled, and so may also be malformed.
pub fn value(source: &str, flags: &str) -> Option<Value> {
    parsed(source, flags)?;
    Some(literal(source, flags))
}

pub fn literal(source: &str, flags: &str) -> Value {
    Value::internal(REGEXP, [("(source)", Value::text(source)), ("(flags)", Value::text(flags))])
}

fn parsed(source: &str, flags: &str) -> Option<Hir> {
    let own = flags.chars().all(|it| "gimu".contains(it)).then(|| flags.replace(['g', 'u'], ""))?;
    regex_syntax::parse(&format!("(?{own}:{})", translated(source)?)).ok().filter(repeats_alike)
}

/// JavaScript forgets a group in each round, and has its own rule for a round that takes nothing.
fn repeats_alike(pattern: &Hir) -> bool {
    let is_alike = match pattern.kind() {
        HirKind::Repetition(round) => {
            let own = usize::from(matches!(round.sub.kind(), HirKind::Capture(_)));
            let properties = round.sub.properties();
            properties.minimum_len() != Some(0)
                && (round.max == Some(1) || properties.explicit_captures_len() == own)
        }
        _ => true,
    };
    is_alike && pattern.kind().subs().iter().all(repeats_alike)
}

struct Match {
    start: usize,
    end: usize,
    /// The whole match first.
    groups: Vec<Value>,
}

/// All of them, from left to right.
fn matches(sources: &Sources, source: &str, flags: &str, text: &str) -> Option<Vec<Match>> {
    let compile = || {
        let config = Regex::config()
            .dfa(false)
            .onepass(false)
            .auto_prefilter(false)
            .nfa_size_limit(Some(MAX_PATTERN_BYTES));
        let pattern = parsed(source, flags)?;
        Regex::builder().configure(config).build_from_hir(&pattern).ok()
    };
    let regex = sources.memo(&functions::library_path(), &format!("/{source}/{flags}"), compile)?;
    let regex = Option::as_ref(&regex)
        .filter(|_| text.is_ascii() && !text.contains('\r') && text.len() <= MAX_TEXT)?;
    let (mut found, mut from, mut groups) = (Vec::new(), 0, regex.create_captures());
    while from <= text.len() {
        regex.captures(regex_automata::Input::new(text).range(from..), &mut groups);
        let Some(whole) = groups.get_match() else { break };
        let group = |it: Option<regex_automata::Span>| {
            it.map_or(Value::Undefined, |it| Value::text(&text[it.range()]))
        };
        found.push(Match {
            start: whole.start(),
            end: whole.end(),
            groups: groups.iter().map(group).collect(),
        });
        from = whole.end() + usize::from(whole.is_empty());
    }
    Some(found)
}

/// A method of a regular expression that takes a text, or the other way round.
pub fn method(sources: &Sources, name: &str, operands: &[Value]) -> Option<Meaning> {
    let (regex, text, rest) = match operands {
        [regex, Value::Text(text)] if ["test", "exec"].contains(&name) => (regex, text, &[][..]),
        [Value::Text(text), regex, rest @ ..] => (regex, text, rest),
        _ => return None,
    };
    let (source, flags) = (regex.field("(source)")?.as_text()?, regex.field("(flags)")?.as_text()?);
    let (mut found, is_global) = (matches(sources, source, flags, text)?, flags.contains('g'));
    found.truncate(if is_global || name == "split" { usize::MAX } else { 1 });
    let starts = std::iter::once(0).chain(found.iter().map(|it| it.end));
    let ends = found.iter().map(|it| it.start).chain([text.len()]);
    let between: Vec<&str> = starts.zip(ends).map(|(start, end)| &text[start..end]).collect();
    let texts = || Value::list(between.iter().map(|it| Value::text(*it)).collect());
    Some(Meaning::Gives(match (name, rest, found.first()) {
        ("test", [], None) => Value::Bool(false),
        ("exec" | "match", [], None) => Value::Null,
        // The next search would start after this match.
        ("test" | "exec", ..) if is_global => return None,
        ("test", [], Some(_)) => Value::Bool(true),
        ("match", [], _) if is_global => {
            Value::list(found.iter().map(|it| it.groups[0].clone()).collect())
        }
        ("exec" | "match", [], Some(first)) => Value::internal(
            MATCH,
            [
                (GROUPS, Value::list(first.groups.clone())),
                ("(index)", Value::int(first.start as i64)),
            ],
        ),
        ("search", [], first) => Value::int(first.map_or(-1, |it| it.start as i64)),
        ("split", [], _) if found.iter().all(|it| it.start < it.end && it.groups.len() == 1) => {
            texts()
        }
        ("replaceAll", ..) if !is_global => return None,
        ("replace" | "replaceAll", [Value::Text(new)], _) => {
            let later = std::iter::zip(&found, &between[1..])
                .map(|(it, after)| Some(expanded(new, &it.groups)? + after));
            Value::text(between[0].to_owned() + &later.collect::<Option<String>>()?)
        }
        ("replace" | "replaceAll", [change], _) if functions::is_function(change) => {
            let arguments = |it: &Match| {
                Value::list(
                    [&it.groups[..], &[Value::int(it.start as i64), Value::Text(text.clone())]]
                        .concat(),
                )
            };
            let all = Value::list(found.iter().map(arguments).collect());
            return functions::of_library(sources, "replaced", &[texts(), all, change.clone()]);
        }
        _ => return None,
    }))
}

/// An array with more fields, which equals no literal.
pub const MATCH: &str = "match";
pub const GROUPS: &str = "(groups)";

/// A replacement with its `$&` and `$1` filled in.
fn expanded(template: &str, groups: &[Value]) -> Option<String> {
    let mut parts = template.split('$');
    let first = parts.next()?.to_owned();
    parts.try_fold(first, |text, part| {
        let (mark, rest) = part
            .split_at_checked(1)
            .filter(|it| !it.1.starts_with(|it: char| it.is_ascii_digit()))?;
        let number = if mark == "&" { 0 } else { mark.parse().ok().filter(|it| *it > 0)? };
        Some(text + groups.get::<usize>(number)?.as_text().unwrap_or_default() + rest)
    })
}
