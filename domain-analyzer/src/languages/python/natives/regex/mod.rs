//! What the model of `re` asks for. Python backtracks and looks around, which no automaton does.

mod parse;

use std::sync::Arc;

use super::collections::tuple;
use super::{Answer, answer};
use crate::model::Value;
use parse::*;

const MAX_STEPS: usize = 30_000;
const MAX_DEPTH: usize = 300;

pub fn flag(name: &str) -> Option<Value> {
    Some(Value::int(match name {
        "I" | "IGNORECASE" => IGNORE_CASE,
        "M" | "MULTILINE" => MULTILINE,
        "S" | "DOTALL" => DOT_ALL,
        "U" | "UNICODE" => 32,
        "X" | "VERBOSE" => VERBOSE,
        "A" | "ASCII" => ASCII,
        _ => return None,
    }))
}

/// How many groups a pattern has, and the numbers of those with names.
pub fn groups(args: &[Value]) -> Answer {
    let regex = read(args)?;
    let entry = |(name, at): &(String, usize)| (Value::text(&**name), Value::int(*at as i64));
    let names = Value::Map(Arc::new(regex.names.iter().map(entry).collect()));
    answer(tuple(vec![Value::int(regex.groups as i64), names]))
}

/// Where each group matches, or null. To `advance` is to search for more than nothing at `start`.
pub fn spans(args: &[Value]) -> Answer {
    let (text, start, mode) = match args {
        [Value::Text(_), _, Value::Text(text), start, mode]
        | [Value::Bytes(_), _, Value::Bytes(text), start, mode] => {
            (Vec::from_iter(text.chars()), start.as_i64()?, mode.as_text()?)
        }
        _ => return None,
    };
    let (regex, start) = (read(args)?, (start.max(0) as usize).min(text.len()));
    let spans = vec![None; regex.groups + 1];
    let mut matcher =
        Matcher { text: &text, flags: regex.flags, spans, steps_left: MAX_STEPS, depth: 0 };
    for from in start..=if mode.ends_with("match") { start } else { text.len() } {
        let ends = |matcher: &mut Matcher, to: usize| {
            matcher.spans[0] = Some((from, to));
            Some(!(mode == "fullmatch" && to < text.len() || mode == "advance" && to == start))
        };
        if matcher.run(&regex.whole, from, &ends)? {
            let pair = |span: &Option<(usize, usize)>| {
                let ends = span.map_or([-1, -1], |(from, to)| [from as i64, to as i64]);
                tuple(ends.map(Value::int).to_vec())
            };
            return answer(tuple(matcher.spans.iter().map(pair).collect()));
        }
    }
    answer(Value::Null)
}

fn read(args: &[Value]) -> Option<Regex> {
    match args {
        [Value::Text(source), flags, ..] => parse(source, flags.as_i64()?),
        [Value::Bytes(source), flags, ..] => parse(source, flags.as_i64()? | ASCII),
        _ => None,
    }
}

struct Matcher<'a> {
    text: &'a [char],
    flags: i64,
    spans: Vec<Option<(usize, usize)>>,
    steps_left: usize,
    depth: usize,
}

/// Whether the rest of the pattern matches from a position on. `None` leaves that open.
type Rest<'r> = &'r dyn Fn(&mut Matcher, usize) -> Option<bool>;

impl Matcher<'_> {
    fn run(&mut self, piece: &Piece, at: usize, rest: Rest) -> Option<bool> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        self.depth = Some(self.depth + 1).filter(|it| *it <= MAX_DEPTH)?;
        let matches = match piece {
            Piece::Class(..) => self.takes(piece, at)? && rest(self, at + 1)?,
            Piece::Anchor(mark) => self.is_at(*mark, at)? && rest(self, at)?,
            Piece::Row(pieces) => self.row(pieces, at, rest)?,
            Piece::Choice(pieces) => {
                let mut outcomes = pieces.iter().map(|it| self.run(it, at, rest));
                outcomes.find(|it| *it != Some(false)).unwrap_or(Some(false))?
            }
            Piece::Group(group, body) => self.run(body, at, &|matcher, end| {
                let earlier = matcher.spans[*group].replace((at, end));
                let matches = rest(matcher, end)?;
                matcher.spans[*group] = if matches { matcher.spans[*group] } else { earlier };
                Some(matches)
            })?,
            Piece::Again(_) if self.flags & IGNORE_CASE != 0 => return None,
            Piece::Again(group) => match self.spans[*group] {
                Some((from, to)) => {
                    self.text[at..].starts_with(&self.text[from..to]) && rest(self, at + to - from)?
                }
                None => false,
            },
            Piece::Repeat { .. } => self.repeat(piece, 0, at, None, rest)?,
            Piece::Look { body, behind, holds } => {
                let earlier = self.spans.clone();
                let found = at >= *behind && self.run(body, at - behind, &|_, _| Some(true))?;
                let matches = found == *holds && rest(self, at)?;
                if !matches {
                    self.spans = earlier;
                }
                matches
            }
        };
        self.depth -= 1;
        Some(matches)
    }

    fn row(&mut self, pieces: &[Piece], at: usize, rest: Rest) -> Option<bool> {
        match pieces.split_first() {
            Some((first, others)) => self.run(first, at, &|it, at| it.row(others, at, rest)),
            None => rest(self, at),
        }
    }

    /// `last` is where the last optional round began. No other follows one that took nothing.
    fn repeat(
        &mut self,
        piece: &Piece,
        count: usize,
        at: usize,
        last: Option<usize>,
        rest: Rest,
    ) -> Option<bool> {
        let Piece::Repeat { body, least, most, is_greedy } = piece else { return None };
        let again = |matcher: &mut Self, last| {
            matcher.run(body, at, &|it, end| it.repeat(piece, count + 1, end, last, rest))
        };
        let may_go_on = count < *most && last != Some(at);
        Some(match is_greedy {
            _ if count < *least => again(self, last)?,
            true => may_go_on && again(self, Some(at))? || rest(self, at)?,
            false => rest(self, at)? || may_go_on && again(self, Some(at))?,
        })
    }

    fn takes(&self, class: &Piece, at: usize) -> Option<bool> {
        let (Piece::Class(members, is_positive), Some(&character)) = (class, self.text.get(at))
        else {
            return Some(false);
        };
        let forms = match self.flags & IGNORE_CASE {
            0 => [character; 2],
            _ if character.is_ascii() => {
                [character.to_ascii_lowercase(), character.to_ascii_uppercase()]
            }
            _ => return None,
        };
        let holds = |member: &Member| match member {
            Member::Range(low, high) => Some(forms.iter().any(|it| (low..=high).contains(&it))),
            Member::Category(letter) => self.is_of(*letter, character),
        };
        Some(crate::model::any_of(members.iter().map(holds))? == *is_positive)
    }

    fn is_of(&self, category: char, character: char) -> Option<bool> {
        let is_ascii = self.flags & ASCII != 0;
        let holds = match category.to_ascii_lowercase() {
            _ if !character.is_ascii() && !is_ascii => return None,
            'd' => character.is_ascii_digit(),
            'w' => character.is_ascii_alphanumeric() || character == '_',
            _ => {
                matches!(character, '\t'..='\r' | ' ')
                    || !is_ascii && matches!(character, '\x1c'..='\x1f')
            }
        };
        Some(holds == category.is_ascii_lowercase())
    }

    fn is_at(&self, anchor: char, at: usize) -> Option<bool> {
        let (before, after) =
            (at.checked_sub(1).map(|it| self.text[it]), self.text.get(at).copied());
        let is_multiline = self.flags & MULTILINE != 0;
        let is_word = |it: Option<char>| it.map_or(Some(false), |it| self.is_of('w', it));
        Some(match anchor {
            'A' => before.is_none(),
            'Z' => after.is_none(),
            '^' => before.is_none_or(|it| is_multiline && it == '\n'),
            '$' => after.is_none_or(|it| it == '\n' && (is_multiline || at + 1 == self.text.len())),
            // Versions of Python differ here.
            'B' if self.text.is_empty() => return None,
            _ => (is_word(before)? != is_word(after)?) == (anchor == 'b'),
        })
    }
}
