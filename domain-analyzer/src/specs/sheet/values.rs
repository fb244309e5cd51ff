//! Numbers, dates and truths as people type them.

use jiff::civil::{Date, Time};

use crate::model::{Num, TimeKind, Value, WholeRange};
use crate::specs::feel;

const CURRENCIES: [char; 7] = ['$', '€', '£', '¥', '₹', '₩', '₽'];
const CURRENCY_CODES: [&str; 4] = ["USD", "EUR", "GBP", "CHF"];
const GROUPERS: [char; 4] = [' ', '\'', '’', '_'];
/// Each word for yes, with its word for no.
pub const TRUTHS: [[&str; 2]; 11] = [
    ["yes", "no"],
    ["y", "n"],
    ["true", "false"],
    ["t", "f"],
    ["ja", "nein"],
    ["j", "n"],
    ["oui", "non"],
    ["wahr", "falsch"],
    ["✓", "✗"],
    ["✔", "✘"],
    ["✅", "❌"],
];

/// What a table as a whole tells of the spellings that one cell leaves open.
#[derive(Clone, Copy, Default)]
pub struct Habits {
    /// `1,5`, and so `1.500` for 1500.
    pub decimal_comma: bool,
    /// `1,2,3`, and so `1,5` for two values.
    tight_lists: bool,
    decimal_point: bool,
    /// In `01/02/2024`, where some other date shows it.
    day_first: Option<bool>,
}

impl Habits {
    pub fn of<'a>(cells: impl Iterator<Item = &'a str>, has_semicolons: bool) -> Self {
        let mut habits = Self::default();
        let may_tell = |cell: &&str| {
            let has_mark = || cell.bytes().any(|it| b",./".contains(&it));
            !cell.starts_with('"') && WholeRange::parse(cell).is_none() && has_mark()
        };
        for cell in cells.filter(may_tell) {
            let runs = cell
                .split(|it: char| !it.is_ascii_digit() && !",./".contains(it))
                .flat_map(|it| it.split(".."));
            for run in
                runs.map(|it| it.trim_matches([',', '.'])).filter(|it| it.contains([',', '.', '/']))
            {
                let is_decimal = |mark| {
                    run.matches(mark).count() == 1
                        && !is_grouped(run, mark)
                        && run.rfind([',', '.']) == run.find(mark)
                };
                habits.decimal_comma |= is_decimal(',');
                habits.decimal_point |= is_decimal('.');
                habits.tight_lists |= run.matches(',').count() > 1
                    && !is_grouped(run.split('.').next().unwrap_or(run), ',');
                if let [Ok(first), Ok(second), Ok(32..)] =
                    run.split('/').map(str::parse::<u16>).collect::<Vec<_>>()[..]
                    && first.max(second) > 12
                    && first < 32
                {
                    habits.day_first = Some(first > 12);
                }
            }
        }
        habits.decimal_comma = !habits.tight_lists
            && (habits.decimal_comma || has_semicolons && !habits.decimal_point);
        habits
    }

    /// With its unit, which is empty for money.
    pub fn number<'a>(&self, text: &'a str) -> Option<(Value, &'a str)> {
        if let Ok(small) = text.parse() {
            return Some((Value::int(small), ""));
        }
        let is_money = |it: char| CURRENCIES.contains(&it) || it == ' ';
        let text = CURRENCY_CODES.iter().find_map(|it| text.strip_prefix(it)).unwrap_or(text);
        let text = text.trim_matches(is_money);
        let (is_negative, text) =
            text.strip_prefix('-').map_or((false, text.trim_start_matches('+')), |it| (true, it));
        let text = text.trim_start_matches(CURRENCIES);
        let end = text.rfind(|it: char| it.is_ascii_digit())? + 1;
        let (digits, unit) = (&text[..end], text[end..].trim_start());
        let is_unit = unit.chars().all(|it| it.is_alphabetic() || "%°/²³".contains(it))
            && !["st", "nd", "rd", "th", "x"].contains(&unit);
        let plain = self.plain_digits(digits).filter(|_| is_unit)?;
        let (factor, unit) = if &text[end..] == "k" { (1000, "") } else { (1, unit) };
        let number = &Num::parse(&plain)? * &Num::from(if is_negative { -factor } else { factor });
        let places = plain
            .split_once('.')
            .filter(|_| factor == 1 && !plain.contains(['e', 'E']))
            .map(|it| it.1.len() as u32);
        let value = match places.or(number.places()) {
            Some(0) | None => Value::Int(number),
            Some(places) => Value::Decimal(number, places),
        };
        Some((value, unit))
    }

    /// With a point, and without marks between thousands.
    fn plain_digits(&self, digits: &str) -> Option<String> {
        let has = |mark| digits.contains(mark);
        let point = match (has(','), has('.')) {
            _ if !digits.starts_with(|it: char| it.is_ascii_digit() || it == '.') => return None,
            (true, true) => digits[digits.rfind([',', '.'])?..].chars().next(),
            (true, false) if self.tight_lists => return None,
            (true, false) => (digits.matches(',').count() == 1
                && (self.decimal_comma || !is_grouped(digits, ',')))
            .then_some(','),
            _ => (!is_grouped(digits, '.')
                || digits.matches('.').count() == 1 && (self.decimal_point || !self.decimal_comma))
                .then_some('.'),
        };
        let (whole, fraction) = point.and_then(|it| digits.rsplit_once(it)).unwrap_or((digits, ""));
        let grouper = whole.chars().find(|it| GROUPERS.contains(it) || ",.".contains(*it));
        let whole = match grouper {
            Some(mark) => is_grouped(whole, mark).then(|| whole.replace(mark, ""))?,
            None => whole.to_owned(),
        };
        Some(if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") })
    }

    /// A date, a time of day or a duration.
    pub fn time(&self, text: &str) -> Option<Value> {
        if text.len() < 3 || !text.contains(|it: char| it.is_ascii_digit()) {
            return None;
        }
        let slashed = self.day_first.map(|it| if it { "%d/%m/%Y" } else { "%m/%d/%Y" });
        let named = ["%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%d-%b-%Y"];
        let mut formats =
            ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y"].into_iter().chain(slashed).chain(named);
        let date = |format| {
            Date::strptime(format, text).ok().filter(|it| it.year() >= 1000).map(Value::date)
        };
        let clock = |format| {
            let time = Time::strptime(format, text).ok()?;
            Some(Value::Time(TimeKind::TimeOfDay, time.duration_since(Time::midnight()).as_secs()))
        };
        // An offset would swallow the end of a range such as `09:00-17:00`.
        let iso = || {
            feel::temporal(&text.replacen(' ', "T", 1))
                .filter(|_| text.rfind(['-', '+']) < text.find(':') || text.contains('P'))
        };
        match text.contains(':') {
            _ if text == "24:00" => Some(Value::Time(TimeKind::TimeOfDay, TimeKind::DAY)),
            true => ["%H:%M", "%H:%M:%S", "%I:%M %p"].into_iter().find_map(clock).or_else(iso),
            false => (text.len() >= 8).then(|| formats.find_map(date)).flatten().or_else(iso),
        }
    }
}

/// `1,500` and `12,500,000`, but not `0,125`.
fn is_grouped(digits: &str, mark: char) -> bool {
    let mut groups = digits.split(mark);
    let leads = groups.next().is_some_and(|it| (1..=3).contains(&it.len()) && !it.starts_with('0'));
    leads
        && digits.contains(mark)
        && groups.all(|it| it.len() == 3 && it.bytes().all(|it| it.is_ascii_digit()))
}

pub fn truth(word: &str) -> Option<bool> {
    let word = word.trim_end_matches('\u{fe0f}');
    TRUTHS
        .iter()
        .find_map(|pair| pair.iter().position(|it| it.eq_ignore_ascii_case(word)))
        .map(|at| at == 0)
}
