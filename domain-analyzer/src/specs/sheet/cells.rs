//! A cell as people type it: `18-64`, `65+`, `≥ 10`, `under 5 kg`, `gold or silver`, `any`.

use super::values::Habits;
use crate::model::{Cmp, Num, TimeKind, Value, WholeRange};
use crate::specs::feel;
use crate::specs::unary::{Alternative, Bound};

const DASHES: [&str; 7] = ["", "-", "--", "–", "—", "−", "_"];
const ANYTHING: [&str; 13] = [
    "*",
    "any",
    "all",
    "anything",
    "any value",
    "either",
    "both",
    "yes/no",
    "y/n",
    "n/a",
    "don't care",
    "don’t care",
    "egal",
];
const OTHERWISE: [&str; 8] =
    ["otherwise", "else", "other", "others", "default", "any other", "all other", "all others"];
const NEGATIONS: [&str; 7] = ["not", "!=", "<>", "anything but", "all but", "except", "other than"];
const SIGNS: [(char, &str); 11] = [
    ('≤', "<="),
    ('≥', ">="),
    ('≠', "!="),
    ('–', "-"),
    ('—', "-"),
    ('−', "-"),
    ('…', ".."),
    ('“', "\""),
    ('”', "\""),
    ('\u{a0}', " "),
    ('\u{202f}', " "),
];
/// Each comes before its prefixes.
const BEFORE: [(Cmp, &[&str]); 7] = [
    (Cmp::Le, &["<=", "=<", "less than or equal to", "up to and including", "up to", "at most"]),
    (Cmp::Le, &["no more than", "not more than", "not over", "until", "max", "bis"]),
    (Cmp::Ge, &[">=", "=>", "greater than or equal to", "more than or equal to"]),
    (Cmp::Ge, &["at least", "from", "since", "between", "min", "ab", "von"]),
    (
        Cmp::Lt,
        &["<", "under", "below", "less than", "fewer than", "younger than", "before", "unter"],
    ),
    (Cmp::Gt, &[">", "over", "above", "more than", "greater than", "older than", "after", "über"]),
    (Cmp::Eq, &["==", "="]),
];
/// After "or" or "and".
const AFTER: [(Cmp, &[&str]); 2] = [
    (Cmp::Ge, &["more", "over", "above", "up", "older", "higher", "greater", "later"]),
    (Cmp::Le, &["less", "under", "below", "fewer", "younger", "lower", "earlier"]),
];
const BETWEEN: [&str; 10] =
    ["...", "..", " to ", "-", "~", " and ", " but ", " through ", " bis ", ","];
/// Longer cells are prose, or lists that FEEL reads.
const MAX_LENGTH: usize = 400;

pub enum Typed {
    /// `is_word` tells `any` from a dash or a blank.
    Any {
        is_word: bool,
    },
    /// What the other cells of the column leave.
    Otherwise,
    Test(Test),
    /// Not understood.
    Beyond,
}

#[derive(Default)]
pub struct Test {
    pub negated: bool,
    pub alternatives: Vec<Alternative>,
    /// In the singular.
    pub unit: String,
    pub is_quoted: bool,
}

pub fn is_dash(text: &str) -> bool {
    DASHES.contains(&text)
}

pub fn read(text: &str, habits: Habits) -> Typed {
    if let Some([low, high]) = WholeRange::parse(text).map(WholeRange::bounds) {
        let alternatives = vec![Alternative::Range(low, high)];
        return Typed::Test(Test { alternatives, ..Test::default() });
    }
    let is_among = |words: &[&str]| words.iter().any(|it| it.eq_ignore_ascii_case(text));
    if is_dash(text) || is_among(&ANYTHING) {
        return Typed::Any { is_word: !is_dash(text) };
    }
    if is_among(&OTHERWISE) {
        return Typed::Otherwise;
    }
    let plain = (!text.is_ascii())
        .then(|| SIGNS.iter().fold(text.to_owned(), |text, (sign, to)| text.replace(*sign, to)));
    let text = plain.as_deref().unwrap_or(text);
    let mut reader = Reader { habits, test: Test::default() };
    // "not required" is as likely to be a value, which the column's other cells show.
    let inner = NEGATIONS.iter().find_map(|it| after(text, it));
    reader.test.negated = inner.is_some();
    let unbracketed =
        inner.map(|it| it.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(it));
    let alternatives = unbracketed
        .and_then(|it| reader.alternatives(it))
        .or_else(|| reader.alternatives(inner.unwrap_or(text)));
    match alternatives {
        Some(alternatives) => Typed::Test(Test { alternatives, ..reader.test }),
        None => Typed::Beyond,
    }
}

/// What follows a sign or a whole word.
fn after<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(start.len())?;
    let goes_on = start.ends_with(char::is_alphabetic) && !rest.starts_with([' ', '(']);
    (head.eq_ignore_ascii_case(start) && !goes_on).then(|| rest.trim())
}

/// What lies between the separators of a list, which do not count within quotes.
fn listed(text: &str, habits: Habits) -> Vec<&str> {
    const SEPARATORS: [&str; 8] = ["; ", ";", ", or ", ", ", " or ", " / ", "|", ","];
    let (mut parts, mut start, mut is_quoted, mut is_escaped) = (Vec::new(), 0, false, false);
    for (at, character) in text.char_indices() {
        is_quoted ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        let rest = &text[at..];
        let is_decimal_comma =
            habits.decimal_comma && matches!(rest.as_bytes(), [b',', b'0'..=b'9', ..]);
        let separator = SEPARATORS.iter().find(|it| rest.starts_with(**it));
        if let Some(separator) =
            separator.filter(|_| !is_quoted && !is_decimal_comma && at >= start)
        {
            parts.push(text[start..at].trim());
            start = at + separator.len();
        }
    }
    parts.push(text[start..].trim());
    parts
}

struct Reader {
    habits: Habits,
    test: Test,
}

impl Reader {
    fn alternatives(&mut self, text: &str) -> Option<Vec<Alternative>> {
        if let Some(only) = (text.len() <= MAX_LENGTH).then(|| self.alternative(text)).flatten() {
            return Some(vec![only]);
        }
        let parts = listed(text, self.habits).into_iter();
        parts
            .map(|it| {
                (it.len() <= MAX_LENGTH).then(|| self.alternative(it).or_else(|| word(it)))?
            })
            .collect()
    }

    /// All but a bare word.
    fn alternative(&mut self, text: &str) -> Option<Alternative> {
        if let Some(range) = self.interval(text) {
            return Some(range);
        }
        if let Some(value) = self.value(text) {
            return Some(Alternative::Is(value));
        }
        if !text.contains(|it: char| it.is_ascii_digit()) {
            return after(text, "=")
                .and_then(|it| self.value(it).map(Alternative::Is).or_else(|| word(it)));
        }
        match self.bound(text) {
            Some((Cmp::Eq, value)) => Some(Alternative::Is(value)),
            Some(bound) => Some(Alternative::Bound(bound)),
            None => self.chain(text).or_else(|| self.range(text)),
        }
    }

    /// `[1..5)`, `(0, 2]`, `[65..)`
    fn interval(&mut self, text: &str) -> Option<Alternative> {
        let inner = text.strip_prefix(['[', '(', ']'])?.strip_suffix([']', ')', '['])?;
        let (low, high) = inner
            .split_once("..")
            .or_else(|| [";", ", ", ","].iter().find_map(|it| inner.split_once(it)))?;
        let mut end = |text: &str, cmp| match text.trim().trim_start_matches(['-', '+']) {
            "" | "∞" | "inf" => Some(None),
            _ => Some(Some((cmp, self.point(text)?))),
        };
        let low = end(low, if text.starts_with('[') { Cmp::Ge } else { Cmp::Gt })?;
        match (low, end(high, if text.ends_with(']') { Cmp::Le } else { Cmp::Lt })?) {
            (Some(low), Some(high)) => Some(Alternative::Range(low, high)),
            (low, high) => low.or(high).map(Alternative::Bound),
        }
    }

    fn bound(&mut self, text: &str) -> Option<Bound> {
        let text = text.trim();
        // The column's name may come first: `age >= 18`.
        let named = text.find(['<', '>', '=']).filter(|at| is_name(&text[..*at]));
        let text = named.map_or(text, |at| &text[at..]);
        if let Some((cmp, rest)) = BEFORE
            .iter()
            .find_map(|(cmp, all)| Some((*cmp, all.iter().find_map(|it| after(text, it))?)))
        {
            return Some((cmp, self.point(rest)?));
        }
        if let Some((number, unit)) =
            text.split_once('+').filter(|it| !it.0.is_empty() && (it.1.is_empty() || is_name(it.1)))
        {
            return Some((Cmp::Ge, self.point(&format!("{number}{unit}"))?));
        }
        let (before, word) = text.rsplit_once(' ')?;
        let (number, _) = before.rsplit_once(' ').filter(|(_, link)| {
            ["or", "and", "&"].iter().any(|it| it.eq_ignore_ascii_case(link))
        })?;
        let (cmp, _) =
            AFTER.iter().find(|(_, words)| words.iter().any(|it| it.eq_ignore_ascii_case(word)))?;
        Some((*cmp, self.point(number)?))
    }

    /// `18 <= age < 65`
    fn chain(&mut self, text: &str) -> Option<Alternative> {
        let (low, rest) = text.split_once('<')?;
        let (above, rest) = rest.strip_prefix('=').map_or((Cmp::Gt, rest), |it| (Cmp::Ge, it));
        let low = (above, self.point(low)?);
        if is_name(rest) {
            return Some(Alternative::Bound(low));
        }
        Some(Alternative::Range(
            low,
            self.bound(rest).filter(|it| matches!(it.0, Cmp::Lt | Cmp::Le))?,
        ))
    }

    /// `18-64`, `-5 - -1`, `over 2 to 5`, `>= 1 and < 5`
    fn range(&mut self, text: &str) -> Option<Alternative> {
        let lower_case = text.to_ascii_lowercase();
        let mut splits = BETWEEN.iter().chain(&[" "]).flat_map(|it| lower_case.match_indices(it));
        splits.find_map(|(at, between)| {
            let (low, high) = (&text[..at], &text[at + between.len()..]);
            let (lower, upper) = (self.bound(low), self.bound(high));
            let has_thousands = |it: &str| it.trim_end().ends_with('k');
            let scales_one_end = has_thousands(high) && !has_thousands(low);
            let is_list = match between {
                " and " | " but " => lower.is_none(),
                // `< 1, > 5` is a list, and so is `> 1, < 5` in DMN. A person means both by that.
                "," | " " => lower.is_none() || upper.is_none(),
                _ => false,
            };
            let low =
                lower.or_else(|| Some((Cmp::Ge, self.point(low)?))).filter(|it| is_low(it.0))?;
            let high = upper
                .or_else(|| Some((Cmp::Le, self.point(high)?)))
                .filter(|it| matches!(it.0, Cmp::Lt | Cmp::Le))?;
            // `10-50k` may start at 10 or at 10,000.
            let (start, end) = (low.1.as_num()?, high.1.as_num()?);
            let is_unclear = scales_one_end && start > Num::ONE && &start * &Num::from(1000) < end;
            // `2-1` is rather a score, but `22:00-06:00` is a night.
            let is_score = start > end && between.trim().len() < 2 && !is_clock(&low.1);
            (!is_list && !is_unclear && !is_score).then_some(Alternative::Range(low, high))
        })
    }

    /// A value that has an order.
    fn point(&mut self, text: &str) -> Option<Value> {
        self.value(text.trim()).filter(|it| it.as_num().is_some())
    }

    fn value(&mut self, text: &str) -> Option<Value> {
        if let Some((number, unit)) = self.habits.number(text) {
            let unit =
                if unit.len() > 2 { unit.trim_end_matches('s') } else { unit }.to_lowercase();
            let is_same = unit.is_empty() || self.test.unit.is_empty() || self.test.unit == unit;
            if self.test.unit.is_empty() {
                self.test.unit = unit;
            }
            return is_same.then_some(number);
        }
        let single = text
            .strip_prefix('\'')
            .and_then(|it| it.strip_suffix('\''))
            .filter(|it| !it.contains('\''));
        let is_feel = text.starts_with(['"', '@']) || text.ends_with("\")") || text == "null";
        let value = single.map(Value::text).or_else(|| is_feel.then(|| feel::constant(text))?);
        self.test.is_quoted |= matches!(value, Some(Value::Text(_)));
        value.or_else(|| self.habits.time(text))
    }
}

/// Whether a bound is the low end of a range.
pub fn is_low(cmp: Cmp) -> bool {
    matches!(cmp, Cmp::Gt | Cmp::Ge)
}

pub fn is_clock(value: &Value) -> bool {
    matches!(value, Value::Time(TimeKind::TimeOfDay, _))
}

fn is_name(text: &str) -> bool {
    text.trim().starts_with(char::is_alphabetic)
        && text.chars().all(|it| it.is_alphabetic() || " _".contains(it))
}

/// A few words that are no test.
fn word(text: &str) -> Option<Alternative> {
    const MAX_WORDS: usize = 6;
    let is_plain = !text.is_empty()
        && !text.contains(['<', '>', '=', '"', '[', ']', '?'])
        && !text.contains("..");
    (is_plain && text.split(' ').count() <= MAX_WORDS).then(|| Alternative::Is(Value::text(text)))
}
