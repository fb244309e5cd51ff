//! Finds the heading, the rules, the inputs and the outputs in rows of cells.

use itertools::Itertools;

use super::cells::{self, is_dash};
use super::field::{ARROWS, Field, is_tick};
use super::values::{Habits, truth};
use super::{Entry, Sheet};
use crate::model::{Policy, Span};

const CONDITIONS: [&str; 5] = ["condition", "input", "if", "when", "cause"];
pub const ACTIONS: [&str; 7] =
    ["action", "output", "then", "effect", "result", "outcome", "expected"];
const RULES: [&str; 9] = ["rule", "#", "no", "nr", "id", "case", "row", "number", "name"];
const UNITS: [&str; 26] = [
    "$", "€", "£", "¥", "%", "°c", "°f", "eur", "usd", "gbp", "chf", "kg", "g", "lb", "km", "m",
    "cm", "mm", "mile", "year", "month", "week", "day", "hour", "minute", "second",
];

pub struct Layout<'a> {
    pub inputs: Vec<Field<'a>>,
    pub outputs: Vec<Field<'a>>,
    /// The field that names or numbers the rules.
    pub labels: Option<Field<'a>>,
    pub header: Span,
    pub rules: Vec<Span>,
    /// The rows that hold the table's cells, the header included.
    pub rows: Vec<&'a [Entry<'a>]>,
    pub rules_are_columns: bool,
    /// The letter in its corner.
    pub policy: Option<Policy>,
    /// An arrow, a hit policy or a word such as "Actions" says that it is a decision table.
    pub is_marked: bool,
    pub habits: Habits,
}

impl<'a> Layout<'a> {
    pub fn of(sheet: &'a Sheet<'a>) -> Option<Self> {
        let mut rows = sheet
            .rows
            .iter()
            .map(Vec::as_slice)
            .filter(|it| filled(it).next().is_some())
            .collect_vec();
        // A band above the header may say where the outputs start.
        let is_band = |row: &[Entry]| filled(row).all(|it| is_section(&it.text));
        let is_wide = |row: &[Entry]| {
            filled(row).count() >= rows.iter().map(|it| filled(it).count()).max().unwrap_or(0)
        };
        let has_band = is_band(rows.first()?) && !is_wide(rows[0])
            || rows.get(1).is_some_and(|below| groups_names(rows[0], below));
        let band = has_band.then(|| rows.remove(0));
        let first_output =
            band.and_then(|row| row.iter().position(|it| is_word(&it.text, &ACTIONS)));
        let (mut layout, first_output) = match stub_column(&rows) {
            Some(stub) => Self::by_columns(&rows, stub)?,
            None => (Self::by_rows(&rows)?, first_output),
        };
        layout.habits = Habits::of(
            layout.inputs.iter().flat_map(|it| it.texts.iter().copied()),
            sheet.has_semicolons,
        );
        let first_input =
            band.and_then(|row| row.iter().position(|it| is_word(&it.text, &CONDITIONS)));
        layout.split(first_output, first_input)
    }

    fn new(fields: Vec<Field<'a>>, rows: Vec<&'a [Entry<'a>]>, rules: Vec<Span>) -> Option<Self> {
        let (header, habits) = (extent(rows.first()?)?, Habits::default());
        let (outputs, labels, policy) = Default::default();
        Some(Self {
            inputs: fields,
            outputs,
            labels,
            header,
            rules,
            rows,
            rules_are_columns: false,
            policy,
            is_marked: false,
            habits,
        })
    }

    fn by_rows(rows: &[&'a [Entry<'a>]]) -> Option<Self> {
        let (header, body) = rows.split_first()?;
        let body = body.split_first().filter(|it| holds_units(it.0)).map_or(body, |it| it.1);
        let repeats_header =
            |row: &[Entry]| std::iter::zip(row, *header).all(|(a, b)| a.text == b.text);
        let body =
            body.iter().copied().filter(|it| !is_remark(it) && !repeats_header(it)).collect_vec();
        let field = |(at, head)| Field::new(at, head, body.iter().map(|row| &row[at]).collect());
        let mut fields = header.iter().enumerate().map(field).collect_vec();
        fields.retain(|it| !it.head.text.is_empty() || it.texts != [""]);

        let first = fields.first()?;
        let is_numbered = counts_up(first.texts.iter().copied());
        // `a, b, c` and `r, g, b` over plain numbers are the names of columns.
        let is_plain = |it: &Field| {
            let is_number = |it: &&str| matches!(*it, "" | "?") || it.parse::<f64>().is_ok();
            it.head.text.len() == 1 && it.texts.iter().all(is_number)
        };
        let policy = Policy::named(&first.head.text)
            .filter(|_| (is_numbered || first.texts == [""]) && !fields.iter().all(is_plain));
        let is_labelled = policy.is_some() || names_rules(first, is_numbered);
        let labels = is_labelled.then(|| fields.remove(0));
        fields.retain(|it| !it.head.text.is_empty());
        if let [first, second, ..] = &mut fields[..] {
            first.fill_groups(second);
        }
        let rules = body.iter().filter_map(|row| extent(row)).collect();
        Some(Self { labels, policy, ..Self::new(fields, [&[*header], &body[..]].concat(), rules)? })
    }

    /// Also gives the row where the actions start, if a word says so.
    fn by_columns(rows: &[&'a [Entry<'a>]], stub: usize) -> Option<(Self, Option<usize>)> {
        let header = rows[0];
        let rules = (stub + 1..header.len())
            .filter(|at| rows.iter().any(|row| !row[*at].text.is_empty()))
            .collect_vec();
        let field = |at: usize| {
            Field::new(at, &rows[at][stub], rules.iter().map(|rule| &rows[at][*rule]).collect())
        };
        let has_labels = counts_up(rules.iter().map(|at| &*header[*at].text));
        let is_only_a_word = |it: &Field| {
            it.texts == [""] && is_section(&it.head.text)
                || counts_up(it.entries.iter().map(|it| &*it.text)) && is_section(&it.head.text)
        };
        let fields = (usize::from(has_labels)..rows.len())
            .map(field)
            .filter(|it| !it.head.text.is_empty() && !is_only_a_word(it))
            .collect_vec();
        let starts_actions = |row: &&[Entry]| {
            let is_alone = filled(&row[stub + 1..]).next().is_none()
                || counts_up(filled(&row[stub + 1..]).map(|it| &*it.text));
            row[..stub + usize::from(is_alone)].iter().any(|it| is_word(&it.text, &ACTIONS))
        };
        let spans = rules.iter().map(|at| header[*at].span).collect();
        let policy = Policy::named(&header[stub].text).filter(|_| has_labels);
        let labels = has_labels.then(|| field(0));
        let layout = Self {
            labels,
            policy,
            rules_are_columns: true,
            ..Self::new(fields, rows.to_vec(), spans)?
        };
        Some((layout, rows.iter().position(starts_actions)))
    }
}

/// A subheading, a footnote or a total, and no rule.
fn is_remark(row: &[Entry]) -> bool {
    let first = filled(row).next().map_or("", |it| &it.text);
    let is_prose = || {
        first.starts_with(|it: char| it.is_alphabetic() || "#`".contains(it))
            || first.starts_with(['*', '†', '©', '('])
                && first.contains(char::is_alphabetic)
                && !first.contains("..")
    };
    filled(row).count() == 1 && is_prose() || is_word(first, &["total", "sum"])
}

/// Whether a field only gives each rule a number, or a name such as "Basic rate".
fn names_rules(field: &Field, is_numbered: bool) -> bool {
    let are_words = || field.texts.iter().all(|it| !it.contains(|it: char| it.is_ascii_digit()));
    let is_named_so = field.is_called(&RULES, false)
        && (is_numbered || field.is_called(&["rule", "case"], true))
        || field.is_called(&["band", "bracket"], true) && are_words();
    field.texts.len() == field.ids.len() && is_named_so
}

/// Whether the first row of a header has one title for several of the names below it.
fn groups_names(titles: &[Entry], names: &[Entry]) -> bool {
    let is_name = |it: &Entry| {
        (it.text.starts_with(char::is_alphabetic)
            || ARROWS.iter().any(|arrow| it.text.starts_with(arrow)))
            && truth(&it.text).is_none()
            && !is_tick(&it.text)
    };
    let last = titles.iter().rposition(|it| !it.text.is_empty()).unwrap_or(0);
    let is_shared =
        |(a, b): (&Entry, &Entry)| !a.text.is_empty() && (b.text.is_empty() || a.text == b.text);
    titles[..=last].iter().tuple_windows().any(is_shared)
        && filled(titles).all(is_name)
        && std::iter::zip(titles, names)
            .all(|it| is_name(it.1) || it.0.text.is_empty() && it.1.text.is_empty())
        && filled(names).count() > filled(titles).map(|it| &it.text).dedup().count()
        && filled(names).map(|it| &it.text).all_unique()
}

/// `years`, `(kg)`, `$`
fn holds_units(row: &[Entry]) -> bool {
    filled(row).all(|it| {
        let bare = it.text.trim_matches(['(', ')', '[', ']']);
        let is_bracketed = bare.len() + 2 == it.text.len() && bare.chars().all(char::is_alphabetic);
        is_bracketed || is_word(bare, &UNITS)
    })
}

/// Where rules are columns, the column that names the conditions and the actions.
fn stub_column(rows: &[&[Entry]]) -> Option<usize> {
    let header = rows.first()?;
    if header.iter().any(names_output) {
        return None;
    }
    (0..header.len().saturating_sub(2).min(3)).rev().find(|stub| is_stub(rows, *stub))
}

fn is_stub(rows: &[&[Entry]], stub: usize) -> bool {
    fn rules<'r>(row: &'r [Entry], stub: usize) -> impl Iterator<Item = &'r str> {
        filled(&row[stub + 1..]).map(|it| &*it.text)
    }
    let is_condition = |row: &[Entry]| {
        let mut said = rules(row, stub).filter(|it| !is_dash(it)).peekable();
        said.peek().is_some() && said.all(|it| truth(it).is_some())
    };
    let is_action =
        |row: &[Entry]| rules(row, stub).next().is_some() && rules(row, stub).all(is_tick);
    let is_name =
        |it: &Entry| it.text.chars().count() > 1 || !is_tick(&it.text) && truth(&it.text).is_none();

    let (header, stubs) =
        (rows[0], || rows[1..].iter().map(|row| &row[stub]).filter(|it| !it.text.is_empty()));
    let are_names =
        stubs().next().is_some() && stubs().map(|it| &it.text).all_unique() && stubs().all(is_name);
    // "Zone 1 | Zone 2" beside ranges of weights are outputs.
    let is_matrix = || {
        stubs().all(|it| cells::read(&it.text, Habits::default()).has_range())
            && !rows.iter().any(|it| is_condition(it))
    };
    let is_numbered = || {
        counts_up(rules(header, stub))
            && (header[stub].text.is_empty()
                || !counts_up(filled(&header[stub..]).map(|it| &*it.text)))
            && !is_matrix()
    };
    let has_arrow = || stubs().any(names_output) && !header[stub + 1].text.is_empty();
    let is_classic = || {
        is_condition(header)
            && rows.iter().any(|it| is_action(it))
            && truth(&header[stub].text).is_none()
    };
    are_names && (is_numbered() || has_arrow() || is_classic())
}

fn names_output(entry: &Entry) -> bool {
    ARROWS.iter().any(|arrow| entry.text.starts_with(arrow))
        && entry.text.contains(char::is_alphabetic)
}

/// `1, 2, 3`, `R1, R2`, `Rule 1, Rule 3`: one prefix, and small numbers that differ and start at 1.
fn counts_up<'t>(labels: impl Iterator<Item = &'t str>) -> bool {
    let parts = labels.map(|it| prefix_and_number(it.trim_end_matches('.'))).collect_vec();
    let numbers: Option<Vec<usize>> = parts.iter().map(|it| it.1.parse().ok()).collect();
    parts.iter().map(|it| it.0).all_equal()
        && numbers.is_some_and(|it| it.len() > 1 && it.contains(&1) && it.iter().all_unique())
}

pub fn prefix_and_number(label: &str) -> (&str, &str) {
    label.split_at(label.trim_end_matches(|it: char| it.is_ascii_digit()).len())
}

fn is_word(text: &str, words: &[&str]) -> bool {
    let text = text.to_lowercase();
    let word = text.trim_end_matches(':').trim_end_matches(" stubs").trim_end_matches(" stub");
    words.contains(&word.strip_suffix('s').unwrap_or(word))
}

/// "Conditions", "Actions", "Rules"
pub fn is_section(text: &str) -> bool {
    is_word(text, &CONDITIONS) || is_word(text, &ACTIONS) || is_word(text, &["rule"])
}

pub fn filled<'r, 'a>(row: &'r [Entry<'a>]) -> impl Iterator<Item = &'r Entry<'a>> {
    row.iter().filter(|it| !it.text.is_empty())
}

fn extent(row: &[Entry]) -> Option<Span> {
    Some(row.first()?.span.to(row.last()?.span))
}
