//! Two columns that hold the ends of one range, `Age from | Age to`, are read as one column.

use itertools::Itertools;

use super::cells::{self, Typed, is_low};
use super::field::Field;
use super::layout::is_section;
use super::roles::leads;
use super::values::Habits;
use super::{Entry, Sheet};
use crate::logic::{Cut, Intervals};
use crate::model::{Cmp, Num, TimeKind, Type, Value};
use crate::specs::unary::Alternative;

/// Each comes before the shorter ones that it holds.
const ENDS: [(Cmp, &[&str]); 4] = [
    (Cmp::Le, &["but not over", "not over", "up to", "at most", "upper bound", "upper limit"]),
    (Cmp::Lt, &["but less than", "less than", "below", "under", "before", "<"]),
    (Cmp::Gt, &["more than", "over", "above", "after", ">"]),
    (Cmp::Ge, &["at least", "lower bound", "lower limit"]),
];
const SHORT_ENDS: [(Cmp, &[&str]); 2] = [
    (Cmp::Ge, &["from", "min", "minimum", "lower", "low", "von", "ab", ">=", "≥"]),
    (Cmp::Le, &["to", "max", "maximum", "upper", "high", "until", "bis", "<=", "≤"]),
];
const NO_END: [&str; 12] = [
    "∞",
    "-∞",
    "+∞",
    "inf",
    "-inf",
    "+",
    "none",
    "no limit",
    "unlimited",
    "and over",
    "and above",
    "or more",
];
/// The rules that show what the columns hold.
const SAMPLE: usize = 60;
/// A wider sheet holds data.
const MAX_COLUMNS: usize = 64;

#[derive(Clone, Copy)]
pub struct Pair {
    /// Among the columns that are left.
    pub column: usize,
    /// How the values of a rule compare with its two cells.
    ends: [Cmp; 2],
}

impl Sheet<'_> {
    pub(super) fn with_pairs_joined(mut self) -> Self {
        let has_pair = |row: &Vec<Entry>| {
            row.len() <= MAX_COLUMNS && row.windows(2).any(|it| pair_of(it).is_some())
        };
        let Some(header) = self.rows.iter().take(2).position(has_pair) else { return self };
        let mut column = 0;
        while column + 1 < self.rows[header].len() {
            if let Some((name, ends)) = pair_of(&self.rows[header][column..])
                && self.is_input(header, Pair { column, ends })
            {
                self.join(header, name, Pair { column, ends });
            }
            column += 1;
        }
        // "Age" above "from" and "to" has become the name, and the two rows are one header.
        let is_band = self.rows[0].iter().any(|it| is_section(&it.text));
        if header == 1 && !self.pairs.is_empty() && !is_band {
            let titles = self.rows.remove(0);
            let names = std::iter::zip(&mut self.rows[0], titles);
            names
                .filter(|it| it.0.text.is_empty())
                .for_each(|(name, title)| name.text = title.text);
        }
        self
    }

    /// Without an arrow: its ranges join up, and it is how this table writes ranges.
    fn is_input(&self, header: usize, pair @ Pair { column, .. }: Pair) -> bool {
        let (names, rules) = (&self.rows[header], &self.rows[header + 1..]);
        let rules = &rules[..rules.len().min(SAMPLE)];
        let field = |at: usize| Field::new(at, &names[at], Vec::new());
        let habits = Habits::of(rules.iter().flatten().map(|it| &*it.text), self.has_semicolons);
        let ends = |at: usize| rules.iter().filter_map(move |row| point(&row[at].text, habits));
        if 2 * (ends(column).count() + ends(column + 1).count()) < rules.len() {
            return false;
        }
        if let Some(arrow) = (0..names.len()).position(|at| field(at).heading().is_output) {
            return arrow > column + 1 || arrow == 0 && column > 0;
        }
        let is_range = |it: &Entry| match cells::read(&it.text, habits) {
            Typed::Test(test) => {
                test.alternatives.iter().any(|it| matches!(it, Alternative::Range(..)))
            }
            _ => false,
        };
        let before = (0..column).filter(|at| self.pairs.iter().all(|it| it.column != *at));
        let mut before = before.cartesian_product(rules).map(|(at, row)| &row[at]);
        let [starts, stops] =
            pair.in_order([column, column + 1]).map(|at| ends(at).sorted().dedup().collect_vec());
        let joins = |(start, step): &&(Num, Num)| {
            stops.iter().any(|(stop, _)| stop <= start && *start <= stop + step)
        };
        let is_ladder = starts.iter().filter(joins).count() >= (starts.len() / 2).max(1);
        is_ladder && (column + 2 < names.len() || leads(&field(0))) && !before.any(is_range)
    }

    fn join(&mut self, header: usize, mut name: String, pair: Pair) {
        let at = pair.column;
        let heads = [at, at + 1].map(|it| self.rows[header][it].text.clone());
        let title = &self.rows[0][at].text;
        if name.is_empty() {
            let has_title = header > 0 && !title.is_empty() && !is_section(title);
            name = if has_title { title } else { "value" }.to_owned();
        }
        let types = [at, at + 1].map(|it| name_and_type(&self.rows[header][it]).1);
        name.push_str(types.into_iter().find(|it| !it.is_empty()).unwrap_or(""));
        for (number, row) in self.rows.iter_mut().enumerate() {
            let second = row.remove(at + 1);
            let first = &mut row[at];
            first.span = first.span.to(second.span);
            if first.text == heads[0] && second.text == heads[1] {
                first.text = name.clone().into();
            } else if number > header {
                first.text = pair.as_one(&first.text, &second.text).into();
            }
        }
        self.pairs.push(pair);
    }
}

impl Pair {
    /// From the order of the columns to the low end first, or back.
    fn in_order<T>(self, [first, second]: [T; 2]) -> [T; 2] {
        if is_low(self.ends[0]) { [first, second] } else { [second, first] }
    }

    fn as_one(self, first: &str, second: &str) -> String {
        let has_digits = |text: &str| text.contains(|it: char| it.is_ascii_digit());
        // A subheading, a row of units, or a rule for all or for the rest.
        if !has_digits(first) && (second.is_empty() || second == first) {
            return first.to_owned();
        }
        let [low, high] = self.in_order([first, second]);
        let ends = std::iter::zip(self.in_order(self.ends), [low.trim_end_matches('+'), high]);
        let bounds =
            ends.filter(|it| !is_open(it.1)).map(|(cmp, it)| format!("{} {it}", cmp.symbol()));
        Some(bounds.format(" and ").to_string()).filter(|it| !it.is_empty()).unwrap_or("-".into())
    }

    /// The two cells for some numbers, if they can hold them. An open end has none.
    pub fn cells(self, numbers: &Intervals, ty: &Type) -> Option<[Option<Value>; 2]> {
        let (start, end) = numbers.pieces().exactly_one().ok()?;
        let limits = ty.limits();
        let cell = |cut: &Cut, cmp: Cmp| {
            let is_limit = |it: &&Num| limits.as_ref().is_some_and(|(a, b)| [a, b].contains(it));
            let Some(number) = cut.number().filter(|it| !is_limit(it)) else { return Some(None) };
            let number = match (cut, cmp) {
                (Cut::Below(_), Cmp::Gt | Cmp::Le) => number - &ty.step()?,
                (Cut::Above(_), Cmp::Ge | Cmp::Lt) => number + &ty.step()?,
                _ => number.clone(),
            };
            Some(Some(ty.value_at(&number)))
        };
        let [first, second] = self.in_order([start, end]);
        Some([cell(first, self.ends[0])?, cell(second, self.ends[1])?])
    }
}

fn is_open(text: &str) -> bool {
    NO_END.iter().any(|it| it.eq_ignore_ascii_case(text))
        || matches!(cells::read(text, Habits::default()), Typed::Any { .. })
}

/// A number or a date, with how far from it the next range may start.
fn point(text: &str, habits: Habits) -> Option<(Num, Num)> {
    let number = habits.number(text.trim_end_matches('+')).map(|it| it.0);
    let value = number.or_else(|| habits.time(text))?;
    let step = if value.as_date().is_some() { TimeKind::DAY } else { 1 };
    Some((value.as_num()?, step.into()))
}

/// The name and the ends of the pair that some headings start with.
fn pair_of(heads: &[Entry]) -> Option<(String, [Cmp; 2])> {
    let end = |at: usize| end_of(name_and_type(&heads[at]).0);
    let ((name, first), (other, second)) = (end(0)?, end(1)?);
    let are_one = other.is_empty() || name.eq_ignore_ascii_case(&other);
    (are_one && is_low(first) != is_low(second)).then_some((name, [first, second]))
}

/// `Age from` and `: int in [0..120]`
fn name_and_type<'a>(head: &'a Entry<'a>) -> (&'a str, &'a str) {
    let is_typed = |_: &usize| Field::new(0, head, Vec::new()).heading().ty.is_some();
    head.text.split_at(head.text.find(':').filter(is_typed).unwrap_or(head.text.len()))
}

/// `Age from`, `min_age`, `minAge` and `Age (min)` all are an end of the age.
fn end_of(heading: &str) -> Option<(String, Cmp)> {
    let words = words(heading);
    let mut phrases =
        ENDS.iter().chain(&SHORT_ENDS).flat_map(|(cmp, all)| all.iter().map(move |it| (*cmp, *it)));
    phrases.find_map(|(cmp, phrase)| {
        let length = 1 + phrase.bytes().filter(|it| *it == b' ').count();
        let is_phrase = |part: &[&str]| {
            std::iter::zip(part, phrase.split(' '))
                .all(|(a, b)| a.trim_matches(['(', ')', '.']).eq_ignore_ascii_case(b))
        };
        let at = words.windows(length).position(is_phrase)?;
        let joint = if heading.contains(' ') { " " } else { "_" };
        Some((words[..at].iter().chain(&words[at + length..]).join(joint), cmp))
    })
}

fn words(heading: &str) -> Vec<&str> {
    let humps = heading.char_indices().tuple_windows();
    let humps = humps.filter(|(a, b)| a.1.is_lowercase() && b.1.is_uppercase()).map(|(_, b)| b.0);
    let ends = std::iter::once(0).chain(humps).chain([heading.len()]);
    let parts =
        ends.tuple_windows().flat_map(|(start, end)| heading[start..end].split([' ', '_', '-']));
    parts.filter(|it| !it.is_empty()).collect()
}
