//! Expands a `macro_rules!` of the crate or of the prelude, as text.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::names::Unit;
use super::outline::gates;
use super::{features, prelude};
use crate::files::Sources;
use crate::languages::{Syntax, has_word};
use crate::model::{FilePath, Span};

const MAX_BYTES: usize = 200_000;

/// What a variable of a rule has matched.
#[derive(Clone)]
enum Match {
    Code(String),
    Rounds(Vec<Match>),
}

type Matches<'a> = Vec<(&'a str, Match)>;

/// What a call in a file stands for. `depth` tells its variables from those of the macros around it.
pub fn expand(
    sources: &Sources,
    from: &Arc<Unit>,
    name: &str,
    tokens: Syntax,
    depth: usize,
) -> Option<String> {
    let (unit, place) = definition(sources, from, name)?;
    let given = inside(tokens);
    let parts = unit.file.root().covering(place).children().into_iter();
    let (body, matches) = parts.filter(|it| it.kind() == "macro_rule").find_map(|rule| {
        let mut matches = Vec::new();
        let count = consume(&inside(rule.field("left")?), &given, &mut matches)?;
        (count == given.len()).then_some((rule.field("right")?, matches))
    })?;
    let words = body.text().split(|it: char| !it.is_alphanumeric() && !"_$".contains(it));
    let declared = words.filter(|it| !it.is_empty() && *it != "mut").tuple_windows().filter_map(
        |(before, word): (&str, &str)| {
            (matches!(before, "let" | "for") && word.starts_with(char::is_lowercase))
                .then_some(word)
        },
    );
    let renamed = declared.filter(|it| has_word(tokens.text(), it)).collect();
    let matches = matches.iter().map(|(name, it)| (*name, it)).collect_vec();
    Transcriber { renamed, depth }.tokens(body, &matches)
}

/// The one macro of this name: in this file, or else in the package, or else in the prelude.
fn definition(sources: &Sources, from: &Arc<Unit>, name: &str) -> Option<(Arc<Unit>, Span)> {
    let within = |unit: &Arc<Unit>| {
        let is_built = |span: &&Span| {
            let mut gates = gates(unit.file.root().covering(**span)).into_iter();
            gates.all(|it| features::holds(sources, &unit.file.path, it) != Some(false))
        };
        let all = unit.outline.macros.get(name).into_iter().flatten();
        all.filter(is_built).map(|it| (unit.clone(), *it)).collect_vec()
    };
    let mut found = within(from);
    if found.is_empty() && !from.is_prelude() {
        let index = files_by_macro(sources, &from.file.path)?;
        let paths = index.iter().filter(|it| it.0 == name).map(|it| &it.1).dedup();
        found = paths.filter_map(|it| Unit::open(sources, it)).flat_map(|it| within(&it)).collect();
    }
    if found.is_empty() {
        found = within(&prelude::place().unit);
    }
    found.into_iter().exactly_one().ok()
}

/// It asks nothing of the modules, since a macro may declare them.
fn files_by_macro(sources: &Sources, file: &FilePath) -> Option<Arc<Vec<(String, FilePath)>>> {
    let anchor = sources.nearest(file, "Cargo.toml").unwrap_or(file.clone());
    let is_near = |path: &&FilePath| {
        path.starts_with(anchor.parent().unwrap_or(Path::new("")))
            && path.extension().is_some_and(|it| it == "rs")
    };
    let names = |path: &FilePath| {
        let text = sources.read(path).unwrap_or_default();
        let after = text.split("macro_rules!").skip(1).map(str::trim_start);
        let names =
            after.filter_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_').next());
        names.map(|it| (it.to_owned(), path.clone())).collect_vec()
    };
    let index = || sources.project_files(&anchor).iter().filter(is_near).flat_map(names).collect();
    sources.memo(&anchor, "macros", index)
}

/// The tokens between its brackets.
fn inside(tree: Syntax) -> Vec<Syntax> {
    let mut tokens = tree.tokens();
    tokens.retain(|it| !it.kind().ends_with("comment"));
    let first = if tree.text().starts_with('$') { 2 } else { 1 };
    let last = tokens.iter().rposition(|it| matches!(it.kind(), ")" | "]" | "}")).unwrap_or(0);
    tokens.get(first..last).unwrap_or_default().to_vec()
}

/// What stands between the rounds of `$(...),*`.
fn separator(repetition: Syntax<'_>) -> &str {
    let after = repetition.text().rsplit(')').next().unwrap_or_default().trim();
    after.strip_suffix(['*', '+', '?']).unwrap_or(after).trim()
}

fn variables(tree: Syntax<'_>) -> Vec<&str> {
    let mut found = Vec::new();
    tree.walk(|it| {
        found.extend((it.kind() == "metavariable").then(|| it.text()));
        true
    });
    found
}

/// How many tokens a pattern takes.
fn consume<'a>(
    pattern: &[Syntax<'a>],
    tokens: &[Syntax],
    matches: &mut Matches<'a>,
) -> Option<usize> {
    let mut at = 0;
    for part in pattern {
        let rest = &tokens[at..];
        at += match part.kind() {
            "token_binding_pattern" => {
                let (name, kind) = (part.field("name")?.text(), part.field("type")?.text());
                let count = fragment_length(kind, rest).filter(|it| *it > 0 || kind == "vis")?;
                let text = spaced(&rest[..count], |_, it| Some(it.text().into()))?;
                let is_grouped = kind == "expr" && count > 1;
                matches
                    .push((name, Match::Code(if is_grouped { format!("({text})") } else { text })));
                count
            }
            "token_repetition_pattern" => repeat(*part, rest, matches)?,
            "token_tree_pattern" => {
                let given = inside(*rest.first().filter(|it| opens(it, &part.text()[..1]))?);
                (consume(&inside(*part), &given, matches)? == given.len()).then_some(1)?
            }
            _ => (rest.first()?.text() == part.text()).then_some(1)?,
        };
    }
    Some(at)
}

fn opens(token: &Syntax, bracket: &str) -> bool {
    token.kind() == "token_tree" && token.text().starts_with(bracket)
}

fn repeat<'a>(
    repetition: Syntax<'a>,
    tokens: &[Syntax],
    matches: &mut Matches<'a>,
) -> Option<usize> {
    let (pattern, between) = (inside(repetition), separator(repetition));
    let (mut at, mut rounds) = (0, Vec::new());
    while at == 0 || !repetition.text().ends_with('?') {
        let gap = usize::from(at > 0 && !between.is_empty());
        let is_joined = gap == 0 || tokens.get(at).is_some_and(|it| it.text() == between);
        let mut round = Vec::new();
        let count = is_joined.then(|| consume(&pattern, &tokens[at + gap..], &mut round));
        let Some(count @ 1..) = count.flatten() else { break };
        at += gap + count;
        rounds.push(round);
    }
    for name in variables(repetition) {
        let each = rounds.iter().flatten().filter(|it| it.0 == name).map(|it| it.1.clone());
        matches.push((name, Match::Rounds(each.collect())));
    }
    (at > 0 || !repetition.text().ends_with('+')).then_some(at)
}

/// A comma within an expression's `<...>` or bars cuts it short, so that what it makes does not parse.
fn fragment_length(kind: &str, tokens: &[Syntax]) -> Option<usize> {
    let is_at = |at: usize, text: &str| tokens.get(at).is_some_and(|it| it.text() == text);
    let until = |ends: &[&str]| tokens.iter().take_while(|it| !ends.contains(&it.text())).count();
    if kind == "vis" {
        let is_limited = tokens.get(1).is_some_and(|it| opens(it, "("));
        return Some(if is_at(0, "pub") { 1 + usize::from(is_limited) } else { 0 });
    }
    let first = tokens.first()?;
    let is_code = !["@", "#", "pub", "fn", "struct", "enum", "let", "type"].contains(&first.text());
    match kind {
        "tt" | "lifetime" if is_at(0, "'") => Some(2).filter(|it| *it <= tokens.len()),
        "tt" => Some(1),
        "block" => opens(first, "{").then_some(1),
        "ident" => {
            let is_word = first.text().starts_with(|it: char| it.is_alphabetic() || it == '_');
            (is_word && !is_at(0, "_") && !first.kind().ends_with("_literal")).then_some(1)
        }
        "literal" => {
            let at = usize::from(is_at(0, "-"));
            tokens.get(at)?.kind().ends_with("_literal").then_some(at + 1)
        }
        "meta" => Some(until(&[","])),
        "item" => {
            let last = tokens.iter().position(|it| it.text() == ";" || opens(it, "{"))?;
            Some(last + 1 + usize::from(is_at(last + 1, ";")))
        }
        "expr" if is_code => Some(until(&[",", ";", "=>"])),
        "pat" if is_code => Some(until(&[",", "=>", "=", "if", "in"])),
        "pat_param" if is_code => Some(until(&[",", "=>", "=", "if", "in", "|"])),
        "ty" | "path" if is_code && !first.kind().ends_with("_literal") => {
            Some(type_length(tokens))
        }
        _ => None,
    }
}

fn type_length(tokens: &[Syntax]) -> usize {
    let (mut depth, mut may_end) = (0, false);
    let goes_on = |(at, token): &(usize, &Syntax)| {
        let text = token.text();
        let is_joint = ["::", "<", "+", "->"].contains(&text);
        if depth == 0
            && (may_end && !is_joint || [",", ";", "=>"].contains(&text) || opens(token, "{"))
        {
            return false;
        }
        if text.chars().all(|it| "<>".contains(it)) {
            depth += text.matches('<').count() as i32 - text.matches('>').count() as i32;
        }
        let is_prefix = ["&", "*", "'", "mut", "const", "dyn", "impl"].contains(&text);
        may_end = !is_joint && !is_prefix && (*at == 0 || tokens[at - 1].text() != "'");
        true
    };
    tokens.iter().enumerate().take_while(goes_on).count()
}

/// Tokens with a space wherever they had one. `write` also gets the text so far.
fn spaced(tokens: &[Syntax], write: impl Fn(&str, Syntax) -> Option<String>) -> Option<String> {
    let (mut text, mut end) = (String::new(), None);
    for token in tokens {
        let new = write(&text, *token).filter(|_| text.len() < MAX_BYTES)?;
        text += if end.is_none_or(|it| it == token.span().start) { "" } else { " " };
        text += &new;
        end = Some(token.span().end);
    }
    Some(text)
}

/// Writes the right side of a rule.
struct Transcriber<'a> {
    /// Its own variables that would hide one of the caller's.
    renamed: Vec<&'a str>,
    depth: usize,
}

impl Transcriber<'_> {
    fn tokens(&self, tree: Syntax, matches: &[(&str, &Match)]) -> Option<String> {
        spaced(&inside(tree), |before, token| {
            let is_member =
                before.ends_with('.') && !before.ends_with("..") || before.ends_with("::");
            Some(match (token.kind(), token.text()) {
                (_, "$crate") => "crate".into(),
                ("metavariable", name) => match matches.iter().find(|it| it.0 == name)?.1 {
                    Match::Code(code) => code.clone(),
                    Match::Rounds(_) => return None,
                },
                ("token_repetition", _) => self.repetition(token, matches)?,
                ("token_tree", all) => {
                    format!(
                        "{}{}{}",
                        &all[..1],
                        self.tokens(token, matches)?,
                        &all[all.len() - 1..]
                    )
                }
                ("identifier", name) if self.renamed.contains(&name) && !is_member => {
                    format!("{name}_{}", self.depth)
                }
                (_, other) => other.into(),
            })
        })
    }

    fn repetition(&self, tree: Syntax, matches: &[(&str, &Match)]) -> Option<String> {
        let used = variables(tree);
        let repeated = matches.iter().filter(|it| used.contains(&it.0)).filter_map(|(name, it)| {
            if let Match::Rounds(rounds) = it { Some((*name, rounds)) } else { None }
        });
        let repeated = repeated.collect_vec();
        let count = repeated.iter().map(|it| it.1.len()).all_equal_value().ok()?;
        let round = |at: usize| {
            let own = repeated.iter().map(|(name, rounds)| (*name, &rounds[at]));
            self.tokens(
                tree,
                &own.chain(matches.iter().copied()).unique_by(|it| it.0).collect_vec(),
            )
        };
        let rounds: Vec<String> = (0..count).map(round).collect::<Option<_>>()?;
        Some(format!(" {} ", rounds.join(&format!(" {} ", separator(tree)))))
    }
}
