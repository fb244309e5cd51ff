//! A cell as people type it: `18-64`, `65+`, `≥ 10`, `under 5 kg`, `gold or silver`, `any`.

use super::values::Habits;
use crate::model::{Cmp, Value, WholeRange};
use crate::specs::feel;
use crate::specs::unary::{Alternative, Bound};

const DASHES: [&str; 7] = ["", "-", "--", "–", "—", "−", "_"];
const ANYTHING: [&str; 11] = [
    "*",
    "any",
    "all",
    "anything",
    "any value",
    "either",
    "both",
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
const BEFORE: [(Cmp, &[&str]); 5] = [
    (
        Cmp::Le,
        &["<=", "=<", "up to and including", "up to", "at most", "no more than", "until", "max"],
    ),
    (Cmp::Ge, &[">=", "=>", "at least", "from", "since", "between", "min"]),
    (Cmp::Lt, &["<", "under", "below", "less than", "fewer than", "younger than", "before"]),
    (Cmp::Gt, &[">", "over", "above", "more than", "greater than", "older than", "after"]),
    (Cmp::Eq, &["==", "="]),
];
/// After "or" or "and".
const AFTER: [(Cmp, &[&str]); 2] = [
    (Cmp::Ge, &["more", "over", "above", "up", "older", "higher", "greater", "later"]),
    (Cmp::Le, &["less", "under", "below", "fewer", "younger", "lower", "earlier"]),
];
const BETWEEN: [&str; 8] = ["...", "..", " to ", "-", " and ", " through ", " bis ", ","];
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

struct Reader {
    habits: Habits,
    test: Test,
}

impl Reader {
    fn alternatives(&mut self, text: &str) -> Option<Vec<Alternative>> {
        if let Some(only) = (text.len() <= MAX_LENGTH).then(|| self.alternative(text)).flatten() {
            return Some(vec![only]);
        }
        let (mut parts, mut start, mut is_quoted, mut is_escaped) = (Vec::new(), 0, false, false);
        for (at, character) in text.char_indices() {
            is_quoted ^= character == '"' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            let is_decimal = self.habits.decimal_comma
                && text[at..].chars().nth(1).is_some_and(|it| it.is_ascii_digit());
            let separator = ["; ", ";", ", or ", ", ", " or ", " / ", "|"]
                .into_iter()
                .chain((!is_decimal).then_some(","))
                .find(|it| text[at..].starts_with(it));
            if let Some(separator) = separator.filter(|_| !is_quoted && at >= start) {
                parts.push(&text[start..at]);
                start = at + separator.len();
            }
        }
        let parts = parts.into_iter().chain([&text[start..]]).map(str::trim);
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
        let (number, word) = [" or ", " and ", " & "].iter().find_map(|it| text.rsplit_once(it))?;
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
        let mut splits = BETWEEN.iter().chain(&[" "]).flat_map(|it| text.match_indices(it));
        splits.find_map(|(at, between)| {
            let (low, high) = (&text[..at], &text[at + between.len()..]);
            let (lower, upper) = (self.bound(low), self.bound(high));
            let is_list = match between {
                " and " => lower.is_none(),
                // `< 1, > 5` is a list, and so is `> 1, < 5` in DMN. A person means both by that.
                "," | " " => lower.is_none() || upper.is_none(),
                _ => false,
            };
            let low = lower
                .or_else(|| Some((Cmp::Ge, self.point(low)?)))
                .filter(|it| matches!(it.0, Cmp::Gt | Cmp::Ge))?;
            let high = upper
                .or_else(|| Some((Cmp::Le, self.point(high)?)))
                .filter(|it| matches!(it.0, Cmp::Lt | Cmp::Le))?;
            let is_reversed = low.1.order(&high.1)?.is_gt();
            (!is_list && (!is_reversed || between.trim().len() > 1))
                .then_some(Alternative::Range(low, high))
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
