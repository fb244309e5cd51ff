//! The parts of a line of Mermaid or PlantUML: names, arrows and labels.

use itertools::Itertools;

use super::diagram::{Arrow, Deed, Trigger};

/// The characters outside quotes and brackets, and the brackets that open.
pub fn outermost(text: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut depth, mut is_quoted) = (0usize, false);
    text.char_indices().filter(move |(_, character)| {
        let is_outside = depth == 0 && !is_quoted;
        match character {
            '"' => is_quoted = !is_quoted,
            '[' | '(' if !is_quoted => depth += 1,
            ']' | ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}

/// At the first colon that is no part of a style: `:::red`, `#line:red`.
pub fn split_label(line: &str) -> (&str, &str) {
    let is_style = |at: usize| {
        let word = line[..at].rsplit(char::is_whitespace).next().unwrap_or_default();
        line[at..].starts_with("::")
            || word.ends_with(':')
            || (word.starts_with('#') && !line[at + 1..].starts_with(' '))
    };
    let colon = outermost(line).find(|(at, it)| *it == ':' && !is_style(*at));
    colon.map_or((line, ""), |(at, _)| (line[..at].trim(), line[at + 1..].trim()))
}

/// The two ends of `a --> b`, `a -left-> b`, `a -[#red]-> b` or `b <-- a`.
pub fn split_arrow(head: &str) -> Option<(&str, &str)> {
    let marks = outermost(head).filter(|it| "-<>".contains(it.1)).collect_vec();
    if let Some((tip, _)) =
        marks.iter().find(|(at, it)| *it == '>' && head[..*at].ends_with(['-', ']']))
    {
        let shaft = head[..*tip].trim_end_matches('-');
        let styled = marks
            .iter()
            .rfind(|(at, it)| *it == '-' && *at < shaft.len() && is_style(&shaft[at + 1..]));
        let from = styled.map_or(shaft, |(at, _)| shaft[..*at].trim_end_matches('-'));
        return Some((from.trim(), head[tip + 1..].trim()));
    }
    let (tip, _) = marks.iter().find(|(at, _)| head[*at..].starts_with("<-"))?;
    let shaft = head[tip + 1..].trim_start_matches('-');
    let styled = shaft.split_once('-').filter(|(style, _)| is_style(style));
    Some((styled.map_or(shaft, |it| it.1).trim_start_matches('-').trim(), head[..*tip].trim()))
}

/// What may stand in the shaft of an arrow: a direction, a style in brackets, or both.
fn is_style(text: &str) -> bool {
    let direction = outermost(text).map(|it| it.1).filter(|it| *it != '[').collect::<String>();
    !text.is_empty()
        && ["up", "down", "left", "right"]
            .iter()
            .any(|it| it.starts_with(&direction.to_lowercase()))
}

/// A name or a quoted text, and what follows it.
pub fn first_name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = match text.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"')?,
        None => text.split_at(
            text.find(|it: char| it.is_whitespace() || ":<>{}[\"".contains(it))
                .unwrap_or(text.len()),
        ),
    };
    let rest = rest.trim_start();
    (!name.is_empty()).then_some((name, if rest.starts_with("[[") { "" } else { rest }))
}

/// Reads UML's `event [guard] / action`. A slash without a space before it is part of the event.
pub fn labelled(mut arrow: Arrow, label: &str) -> Arrow {
    let label = ["\\n", "\\l", "<br>", "<br/>", "<br />"]
        .iter()
        .fold(label.to_owned(), |text, it| text.replace(it, " "));
    let label = label.trim().trim_end_matches(';');
    let label = label
        .strip_prefix('"')
        .and_then(|it| it.strip_suffix('"'))
        .filter(|it| !it.contains('"'))
        .unwrap_or(label);
    let slash = outermost(label)
        .find(|(at, it)| *it == '/' && (*at == 0 || label[..*at].ends_with([' ', ']'])));
    let (head, code) = slash.map_or((label, ""), |(at, _)| (label[..at].trim(), &label[at + 1..]));
    let bracket = outermost(head).filter(|it| it.1 == '[').last().filter(|_| head.ends_with(']'));
    let (event, guard) =
        bracket.map_or((head, ""), |(at, _)| (&head[..at], head[at + 1..head.len() - 1].trim()));
    arrow.is_otherwise = is_else(guard);
    arrow.guards.extend((!guard.is_empty() && !arrow.is_otherwise).then(|| guard.to_owned()));
    arrow.deeds.extend(Deed::statements(code, arrow.span));
    if !event.trim().is_empty() {
        arrow.trigger = Trigger::Event(event.split_whitespace().join(" ").into());
    }
    arrow
}

pub fn is_else(guard: &str) -> bool {
    ["else", "otherwise"].iter().any(|it| guard.eq_ignore_ascii_case(it))
}
