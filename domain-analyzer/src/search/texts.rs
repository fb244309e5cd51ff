//! Makes and varies texts: words, numerals, fields with separators, and matches of patterns.

use std::ops::Range;

use itertools::Itertools;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::Variation;
use crate::model::Num;

const MAX_CHARS: usize = 320;
const COMMON: &str = "abcxyzABCXYZ0123456789019 -_.,:/\t\n!";
const WORDS: &[&str] =
    &["a", "ab", "abc", "A", "Ab", "hello", "hello world", "1", "12", "1.5", "-1", ""];

impl Variation<'_> {
    pub(super) fn fresh_text(&mut self) -> String {
        match self.random.usize(..12) {
            0..=2 if !self.pool.examples.is_empty() => {
                self.random.choice(&self.pool.examples).cloned().unwrap_or_default()
            }
            3..=5 if !self.pool.patterns.is_empty() => self.sample(),
            0 | 3 | 6 | 7 => (0..self.length(13)).map(|_| self.random.digit(10)).collect(),
            1 | 4 => (0..self.random.usize(2..5)).map(|_| self.token()).collect(),
            8 => {
                let separator = self.separator();
                let (count, same) = (self.length(4).clamp(2, 12), self.token());
                (0..count)
                    .map(|_| if self.random.bool() { same.clone() } else { self.token() })
                    .join(&separator)
            }
            9 => self.character().to_string().repeat(self.length(4)),
            _ => self.token(),
        }
    }

    pub(super) fn text_near(&mut self, text: &str, gap: f64) -> String {
        let mut chars = text.chars().collect_vec();
        let (at, end) = (self.random.usize(..=chars.len()), chars.len());
        let one = at.min(end.saturating_sub(1))..(at + 1).min(end);
        let here = chars.get(one.start).copied().unwrap_or('a');
        let (place, new): (Range<usize>, String) = match self.random.usize(..22) {
            20 => (at..end, (at..end).map(|_| self.random.digit(10)).collect()),
            21 => (0..at, (0..at).map(|_| self.alike(here)).collect()),
            0 | 1 => (one, String::new()),
            2 | 3 => (at..at, self.character().to_string()),
            4 | 5 => (one, self.character().to_string()),
            6..=8 => (one, self.alike(here).to_string()),
            9 => (at..at, self.token()),
            10 => (if self.random.bool() { 0..0 } else { end..end }, self.token()),
            11 => {
                let (length, filler) = (self.length(13), self.alike(here));
                let place = if self.random.bool() { at.min(length) } else { end.min(length) };
                (
                    place..(place + end.saturating_sub(length)).min(end),
                    filler.to_string().repeat(length.saturating_sub(end)),
                )
            }
            12 => {
                let part = at..self.random.usize(at..=end);
                if self.random.bool() {
                    (part, String::new())
                } else {
                    (at..at, chars[part].iter().collect())
                }
            }
            13 => {
                let (start, token) = (if self.one_in(3) { 0 } else { at }, self.token());
                (start..(start + token.chars().count()).min(end), token)
            }
            14 => (run(&chars, one.start, char::is_alphanumeric), self.token()),
            15 if !here.is_ascii_digit() => {
                let code = i64::from(u32::from(here))
                    + if gap.abs() >= 1.0 { i64::from(gap as i32) } else { 1 }
                        * if self.random.bool() { 1 } else { -1 };
                (one, u32::try_from(code).ok().and_then(char::from_u32).unwrap_or(here).to_string())
            }
            16 if !here.is_ascii_digit() => {
                return if self.random.bool() { text.to_uppercase() } else { text.to_lowercase() };
            }
            _ => {
                let mut digits = run(&chars, one.start, |it| it.is_ascii_digit());
                // A long numeral is often several fields.
                if digits.len() > 3 && !self.one_in(3) {
                    digits = one.start..(one.start + self.random.usize(2..=4)).min(digits.end);
                }
                let old = Num::parse(&chars[digits.clone()].iter().collect::<String>());
                let new = match old {
                    Some(old) if self.random.bool() => self.number_near(&old, &Num::ONE, gap),
                    _ => self.fresh_number(),
                };
                let width = if self.one_in(4) { 0 } else { digits.len() };
                (digits, format!("{:0>width$}", new.floor().abs().to_string()))
            }
        };
        chars.splice(place, new.chars());
        chars.into_iter().take(MAX_CHARS).collect()
    }

    fn token(&mut self) -> String {
        match self.random.usize(..8) {
            0..=3 if !self.pool.words.is_empty() => {
                self.random.choice(&self.pool.words).cloned().unwrap_or_default()
            }
            0 | 4 | 5 => self.fresh_number().to_string().replace('/', "."),
            1 | 6 => self.character().to_string(),
            _ => self.random.choice(WORDS).map(|it| it.to_string()).unwrap_or_default(),
        }
    }

    fn separator(&mut self) -> String {
        let stated = self
            .pool
            .words
            .iter()
            .filter(|it| it.len() <= 2 && !it.contains(char::is_alphanumeric));
        let stated = self.random.choice(stated.cloned().collect_vec()).filter(|_| !self.one_in(5));
        stated
            .or_else(|| self.random.choice([" ", "-", ".", ",", ":"]).map(String::from))
            .unwrap_or_default()
    }

    pub(super) fn character(&mut self) -> char {
        let stated = self.random.choice(&self.pool.characters).copied();
        let step = self.random.i64(-1..=1);
        let coded = |code: i64| char::from_u32(u32::try_from(code.saturating_add(step)).ok()?);
        let special = match self.random.usize(..10) {
            0..=3 => stated,
            4 => stated.and_then(|it| coded(u32::from(it).into())),
            5 => self
                .random
                .choice(&self.pool.numbers)
                .and_then(Num::to_i64)
                .filter(|it| *it > 8)
                .and_then(coded),
            6 if self.one_in(4) => self.random.choice(['é', '€', '日', '😀']),
            _ => None,
        };
        special.unwrap_or_else(|| char::from(COMMON.as_bytes()[self.random.usize(..COMMON.len())]))
    }

    fn alike(&mut self, character: char) -> char {
        match character {
            '0'..='9' => self.random.digit(10),
            'a'..='z' => self.random.lowercase(),
            'A'..='Z' => self.random.uppercase(),
            _ => self.character(),
        }
    }

    fn sample(&mut self) -> String {
        let (pattern, mut text) =
            (&self.pool.patterns[self.random.usize(..self.pool.patterns.len())], String::new());
        write_match(pattern, &mut self.random, &mut text);
        text
    }
}

/// The characters around a place that are of one sort. It is empty if that one is not.
fn run(chars: &[char], at: usize, is_alike: fn(char) -> bool) -> Range<usize> {
    let after = chars[at..].iter().take_while(|it| is_alike(**it)).count();
    let before = chars[..at].iter().rev().take_while(|it| after > 0 && is_alike(**it)).count();
    at - before..at + after
}

fn write_match(pattern: &Hir, random: &mut fastrand::Rng, text: &mut String) {
    match pattern.kind() {
        _ if text.len() > MAX_CHARS => {}
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => {
            let ranges: Vec<(char, char)> = match class {
                Class::Unicode(it) => {
                    it.ranges().iter().take(8).map(|it| (it.start(), it.end())).collect()
                }
                Class::Bytes(it) => {
                    it.ranges().iter().map(|it| (it.start().into(), it.end().into())).collect()
                }
            };
            let within = |sort: &[(char, char)]| {
                let cut = ranges
                    .iter()
                    .cartesian_product(sort)
                    .map(|(a, b)| (a.0.max(b.0), a.1.min(b.1)));
                Some(cut.filter(|it| it.0 <= it.1).collect_vec()).filter(|it| !it.is_empty())
            };
            let plain =
                within(&[('0', '9'), ('a', 'z'), ('A', 'Z')]).filter(|_| random.usize(..6) > 0);
            let ranges = plain
                .or_else(|| within(&[(' ', '~')]))
                .unwrap_or(ranges.iter().take(1).copied().collect());
            text.extend(random.choice(ranges).map(|(first, last)| random.char(first..=last)));
        }
        HirKind::Repetition(repeated) => {
            let most = repeated.max.unwrap_or(u32::MAX).min(repeated.min + 3);
            (0..random.u32(repeated.min..=most))
                .for_each(|_| write_match(&repeated.sub, random, text));
        }
        HirKind::Capture(group) => write_match(&group.sub, random, text),
        HirKind::Concat(parts) => parts.iter().for_each(|it| write_match(it, random, text)),
        HirKind::Alternation(parts) => {
            random.choice(parts).into_iter().for_each(|it| write_match(it, random, text))
        }
    }
}
