//! Finds the heading, the rules, the inputs and the outputs in rows of cells.

use itertools::Itertools;

use super::field::{ARROWS, Field, Kind, is_tick};
use super::values::{Habits, truth};
use super::{Entry, Sheet};
use crate::model::{Policy, Span};

const CONDITIONS: [&str; 5] = ["condition", "input", "if", "when", "cause"];
const ACTIONS: [&str; 7] = ["action", "output", "then", "effect", "result", "outcome", "expected"];
const RULES: [&str; 9] = ["rule", "#", "no", "nr", "id", "case", "row", "number", "name"];
const NOTES: [&str; 9] = [
    "note",
    "comment",
    "description",
    "remark",
    "annotation",
    "meaning",
    "explanation",
    "example",
    "rationale",
];

/// Outputs that people also put in front: "Grade | Score".
const LEADING: [&str; 10] = [
    "grade", "price", "fee", "fare", "postage", "discount", "rate", "result", "outcome", "decision",
];
const UNITS: [&str; 26] = [
    "$", "€", "£", "¥", "%", "°c", "°f", "eur", "usd", "gbp", "chf", "kg", "g", "lb", "km", "m",
    "cm", "mm", "mile", "year", "month", "week", "day", "hour", "minute", "second",
];

/// The rules that are compared to tell inputs from outputs.
const SAMPLE: usize = 60;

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
        // A row with nothing but a word is a subheading, and a header may be repeated.
        let is_heading = |row: &[Entry]| {
            let first = filled(row).next().map_or("", |it| &it.text);
            let is_title = first.starts_with(|it: char| it.is_alphabetic() || "#`".contains(it));
            is_title && filled(row).count() == 1 || is_word(first, &["total", "sum"])
        };
        let is_header = |row: &[Entry]| std::iter::zip(row, *header).all(|(a, b)| a.text == b.text);
        let body =
            body.iter().copied().filter(|it| !is_heading(it) && !is_header(it)).collect_vec();
        let field = |(at, head)| Field::new(at, head, body.iter().map(|row| &row[at]).collect());
        let mut fields = header.iter().enumerate().map(field).collect_vec();
        fields.retain(|it| !it.head.text.is_empty() || it.texts != [""]);
        let policy = Policy::named(&fields.first()?.head.text)
            .filter(|_| counts_up(fields[0].texts.iter().copied()) || fields[0].texts == [""]);
        let is_key = fields[0].texts.len() == body.len() && fields[0].is_called(&RULES, false);
        let is_labelled = policy.is_some()
            || is_key
                && (counts_up(fields[0].texts.iter().copied())
                    || fields[0].is_called(&["rule", "case"], true));
        let labels = is_labelled.then(|| fields.remove(0));
        fields.retain(|it| !it.head.text.is_empty());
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

    /// Moves the outputs out of the inputs.
    fn split(mut self, stated: Option<usize>, first_input: Option<usize>) -> Option<Self> {
        let fields = &mut self.inputs;
        let arrow = fields.iter().position(|it| it.heading().is_output);
        fields.retain(|it| {
            it.heading().is_output || it.heading().ty.is_some() || !it.is_called(&NOTES, false)
        });
        let is_marked = |it: &Field| match arrow {
            Some(_) => it.heading().is_output,
            None => stated.is_some_and(|place| it.place >= place),
        };
        let mut marked = fields.iter().position(is_marked);
        if marked == Some(0) {
            let is_output =
                |it: &&Field| is_marked(it) && first_input.is_none_or(|at| it.place < at);
            let outputs = fields.iter().take_while(is_output).count();
            fields.rotate_left(outputs);
            marked = Some(fields.len() - outputs).filter(|_| outputs > 0);
        }
        self.is_marked = marked.is_some() || self.policy.is_some();
        let read = marked.unwrap_or(fields.len());
        fields[..read].iter_mut().for_each(|it| it.read_cells(self.habits));
        if marked.is_none() {
            let outputs = leading_outputs(fields);
            fields.rotate_left(outputs);
            marked = (outputs > 0).then_some(fields.len() - outputs);
        }
        let first = marked.or_else(|| first_output(fields))?;
        self.outputs = fields.split_off(first);
        (!self.rules.is_empty()).then_some(self)
    }
}

pub fn leads(field: &Field) -> bool {
    field.ranges() == 0 && field.is_called(&LEADING, false)
}

/// How many outputs stand in front, where the last field is clearly tested.
fn leading_outputs(fields: &[Field]) -> usize {
    let outputs = fields.iter().take_while(|it| leads(it) && !it.has_keyword()).count();
    // A log of test runs also starts with a result, and may say "any".
    let is_a_log = fields[..outputs].iter().any(|it| it.is_called(&["result", "outcome"], false));
    let is_tested = |it: &Field| it.ranges() > 1 || it.has_keyword() && !is_a_log;
    if fields[outputs..].last().is_some_and(is_tested) { outputs } else { 0 }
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

/// After the last field that is surely tested come those that tell rules apart, then the outputs.
fn first_output(fields: &[Field]) -> Option<usize> {
    let last = fields.len().checked_sub(1).filter(|it| *it > 0)?;
    let is_tested = |it: &Field| {
        it.ranges() > 0
            || it.has_keyword()
            || it.has_wildcard() && it.kind() == Kind::Truth && !it.is_ticked()
    };
    let tested = fields[..last].iter().rposition(is_tested).unwrap_or(0);
    let rules = fields[0].ids.len();
    // The pairs of rules that would overlap without a field. One pair alone may be a fault.
    let parted = |at: usize| {
        let pairs = (0..rules.min(SAMPLE))
            .array_combinations()
            .map(|[a, b]| (a, b))
            .filter(|&(a, b)| !fields[at].may_meet(a, b));
        let pairs = pairs.filter(|&(a, b)| fields[..at].iter().all(|it| it.may_meet(a, b)));
        let is_same = |(a, b): (usize, usize)| fields[..at].iter().all(|it| it.ids[a] == it.ids[b]);
        pairs.map(|pair| 1 + usize::from(is_same(pair))).sum::<usize>()
    };
    let is_input = |at: usize| {
        let kind = fields[at].kind();
        let repeats = fields[at].texts.len() * if kind == Kind::Number { 2 } else { 1 } <= rules;
        let is_flag = kind == Kind::Truth && fields[last].kind() != Kind::Truth;
        let is_skipped =
            fields[at].has_wildcard() && (kind == Kind::Word || repeats) && at == tested + 1;
        is_flag || is_skipped || repeats && parted(at) > 1
    };
    // A field that adds nothing is still an input if a later one is.
    let before_actions = (tested + 1..last)
        .take_while(|at| !fields[*at].is_ticked() && !fields[*at].is_called(&ACTIONS, true));
    let inputs = before_actions.filter(|at| {
        is_input(*at)
            && (fields[*at].kind() != Kind::Number || *at == tested + 1 || is_input(at - 1))
    });
    Some(inputs.last().unwrap_or(tested) + 1)
}

/// Where rules are columns, the column that names the conditions and the actions.
fn stub_column(rows: &[&[Entry]]) -> Option<usize> {
    let header = rows.first()?;
    let is_arrow = |it: &Entry| {
        ARROWS
            .iter()
            .any(|arrow| it.text.starts_with(arrow) && it.text.contains(char::is_alphabetic))
    };
    if header.iter().any(is_arrow) {
        return None;
    }
    (0..header.len().saturating_sub(2).min(3)).rev().find(|&stub| {
        let rules = |row: &'_ &[Entry]| {
            filled(&row[stub + 1..]).map(|it| it.text.to_string()).collect_vec()
        };
        let is_condition = |row| {
            rules(row)
                .iter()
                .filter(|it| !super::cells::is_dash(it))
                .map(|it| truth(it).is_some())
                .all_equal_value()
                .is_ok_and(|it| it)
        };
        let is_action =
            |row| rules(row).iter().map(|it| is_tick(it)).all_equal_value().is_ok_and(|it| it);
        let mut stubs =
            rows[1..].iter().map(|row| &row[stub]).filter(|it| !it.text.is_empty()).peekable();
        let are_names = stubs.peek().is_some()
            && stubs.clone().map(|it| &it.text).all_unique()
            && stubs.clone().all(|it| {
                it.text.chars().count() > 1 || !is_tick(&it.text) && truth(&it.text).is_none()
            });
        let is_numbered = || {
            counts_up(rules(header).iter().map(String::as_str))
                && (header[stub].text.is_empty()
                    || !counts_up(filled(&header[stub..]).map(|it| &*it.text)))
        };
        are_names
            && (is_numbered()
                || stubs.any(is_arrow) && !header[stub + 1].text.is_empty()
                || is_condition(header)
                    && rows.iter().any(is_action)
                    && truth(&header[stub].text).is_none())
    })
}

/// `1, 2, 3`, `R1, R2`, `Rule 1, Rule 3`: one prefix, and small numbers that differ and start at 1.
fn counts_up<'t>(labels: impl Iterator<Item = &'t str>) -> bool {
    let parts = labels
        .map(|it| it.trim_end_matches('.'))
        .map(|it| it.split_at(it.trim_end_matches(|it: char| it.is_ascii_digit()).len()))
        .collect_vec();
    let numbers: Option<Vec<usize>> = parts.iter().map(|it| it.1.parse().ok()).collect();
    parts.iter().map(|it| it.0).all_equal()
        && numbers.is_some_and(|it| it.len() > 1 && it.contains(&1) && it.iter().all_unique())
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
