//! Tells a decision table from the tables of a README and from data. In doubt it is none.

use itertools::Itertools;

use super::cells::Typed;
use super::field::{Field, Kind};
use super::layout::Layout;
use crate::model::Value;
use crate::specs::unary::Alternative;

/// What a table of data counts or measures.
const MEASURES: &[&str] = &[
    "count",
    "total",
    "population",
    "n",
    "frequency",
    "respondent",
    "share",
    "mean",
    "median",
    "average",
    "avg",
    "user",
    "people",
    "case",
    "death",
    "visit",
    "sale",
    "value",
    "percent",
    "time",
];
/// What rules decide.
const DECIDED: &[&str] = &[
    "price", "fee", "cost", "charge", "fare", "rate", "discount", "tax", "premium", "postage",
    "shipping", "bonus", "limit", "result", "output", "outcome", "action", "decision", "expected",
    "point", "score", "dose",
];
/// What a scale gives.
const RANKS: &[&str] = &["grade", "band", "bracket", "tier", "rating"];
/// What a grade is given for.
const MARKS: &[&str] = &["score", "mark", "point", "percent", "percentage", "result", "average"];
/// What a README says that it runs on.
const PLATFORMS: &[&str] = &[
    "version",
    "release",
    "python",
    "node",
    "java",
    "jdk",
    "php",
    "ruby",
    "rust",
    "go",
    "sdk",
    "api",
    "msrv",
    "supported",
    "compatible",
    "compatibility",
    "angular",
    "react",
    "vue",
    "django",
    "rails",
    "linux",
    "macos",
];
/// Closed ranges of these are a layout or a history.
const POSITIONS: &[&str] = &[
    "byte", "bit", "offset", "line", "page", "port", "code", "status", "period", "pin", "chapter",
    "slide", "lesson", "level", "phone", "fax",
];
/// What a programme or a reference lists, and no rule decides.
const LISTED: &[&str] = &[
    "topic",
    "session",
    "talk",
    "speaker",
    "author",
    "event",
    "activity",
    "agenda",
    "milestone",
    "task",
    "deliverable",
    "field",
    "option",
    "parameter",
    "property",
    "feature",
    "answer",
    "team",
    "away",
    "opponent",
    "winner",
];

pub fn is_decision_table(layout: &Layout) -> bool {
    let inputs = &layout.inputs;
    if layout.is_marked {
        let has_arrow =
            |it: &Field| it.heading().is_output && it.heading().name.contains(char::is_alphabetic);
        return !inputs.is_empty()
            && (layout.outputs.iter().any(has_arrow) || are_understood(inputs));
    }
    let all_truths = inputs.iter().all(|it| it.kind() == Kind::Truth);
    let is_classic = layout.outputs.iter().all(Field::is_ticked) && all_truths;
    let has_wildcards = inputs.iter().any(|it| {
        it.has_keyword() || it.has_wildcard() && it.kind() == Kind::Truth && !it.is_ticked()
    });
    let names_rules =
        layout.labels.as_ref().is_some_and(|it| it.is_called(&["rule", "condition"], true));
    let decides = layout.outputs.iter().any(|it| it.is_called(DECIDED, true))
        && inputs.iter().any(|it| it.kind() == Kind::Truth || it.texts.contains(&"-"));
    let has_tests = inputs.iter().any(has_ranges)
        || is_classic
        || inputs.len() > 1 && (all_truths || has_wildcards || names_rules || decides);
    has_tests
        && layout.rules.len() > 1
        && are_understood(inputs)
        && !is_list_of_things(layout)
        && !is_data(layout)
        && (is_classic || !is_a_register(layout))
        && !is_reference(layout)
        && !describes_its_first_column(layout)
        && !is_a_chart(layout)
        && !inputs.iter().chain(&layout.outputs).any(|it| it.is_called(PLATFORMS, true))
}

/// Most distinct cells are of their field's kind, and no code, path or sentence.
fn are_understood(fields: &[Field]) -> bool {
    let odd = |field: &Field| {
        let kind = field.kind();
        let is_code = |it: &Value| {
            it.as_text().is_some_and(|it| it.contains(['/', '\\', ':', '(', '{', '*', '$']))
        };
        let is_odd = |it: &&Typed| match it {
            Typed::Test(test) if kind == Kind::Word => {
                !test.is_quoted && test.values().any(is_code)
            }
            Typed::Test(test) => test.kind().is_some_and(|it| it != kind),
            other => matches!(other, Typed::Beyond),
        };
        (field.typed.iter().filter(is_odd).count(), field.typed.len())
    };
    let (odd, all): (Vec<usize>, Vec<usize>) = fields.iter().map(odd).unzip();
    std::iter::zip(&odd, &all).all(|(odd, all)| 2 * odd < *all)
        && 4 * odd.iter().sum::<usize>() <= all.iter().sum()
}

fn has_open_end(field: &Field) -> bool {
    field.tests().flat_map(|it| &it.alternatives).any(|it| matches!(it, Alternative::Bound(_)))
}

fn holds_years(field: &Field) -> bool {
    let is_year = |it: &Value| it.as_i64().is_some_and(|it| (1700..2100).contains(&it));
    field.tests().flat_map(|it| it.values()).all(is_year)
}

fn has_ranges(field: &Field) -> bool {
    let is_position =
        (holds_years(field) || field.is_called(POSITIONS, true)) && !has_open_end(field);
    let enough = if field.has_wildcard() { 1 } else { 2 };
    field.ranges() >= enough && 3 * field.ranges() >= field.tests().count() && !is_position
}

/// A timetable, a list of fields or a list of releases.
fn is_reference(layout: &Layout) -> bool {
    let is_version = |text: &&str| {
        let parts = text.trim_start_matches(['v', '^', '~']).split('.').collect_vec();
        let is_number = |it: &&str| it.parse::<u8>().is_ok() && it.len() < 3;
        match parts[..] {
            [major, .., "x" | "*"] => is_number(&major),
            [_, _, _] => parts.iter().all(is_number),
            _ => false,
        }
    };
    let lists = |it: &Field| {
        !it.is_ticked() && it.is_called(LISTED, false) || it.texts.iter().all(is_version)
    };
    layout.outputs.iter().any(lists) && !layout.outputs.iter().any(|it| it.is_called(DECIDED, true))
}

/// Each row starts with a name of its own: a package, an option, a country.
fn is_list_of_things(layout: &Layout) -> bool {
    let is_key = |it: &Field| {
        it.texts.len() == layout.rules.len()
            && it.ranges() == 0
            && !it.has_keyword()
            && it.kind() != Kind::Truth
    };
    let has_key = layout.inputs.first().is_some_and(is_key)
        || layout.rules.len() > 4 && layout.inputs.iter().any(is_key);
    let decides = layout.outputs.iter().any(|it| it.is_called(DECIDED, true));
    has_key && !(decides && layout.inputs.iter().any(|it| has_ranges(it) && it.has_keyword()))
}

/// What stands in front may be no output, but the thing that a row is about: a game at some price
/// for 2-4 players, a school's grade with its ages, a grade of pay.
fn describes_its_first_column(layout: &Layout) -> bool {
    let (Some(input), Some(output)) = (layout.inputs.first(), layout.outputs.first()) else {
        return false;
    };
    let is_letter =
        |it: &&str| it.trim_end_matches(['+', '-', '*']).chars().all(char::is_alphabetic);
    let is_for_marks = input.is_called(MARKS, true) || output.texts.iter().all(is_letter);
    let is_a_level = output.is_called(&["grade"], false) && !is_for_marks;
    output.place < input.place
        && !layout.inputs.iter().any(Field::has_keyword)
        && (is_a_level || is_scattered(layout))
}

/// Its first ranges alone tell the rows apart, and others just go with them, as in a size chart.
fn is_a_chart(layout: &Layout) -> bool {
    const MAX_ROWS: usize = 20;
    let (inputs, rules) = (&layout.inputs, layout.rules.len());
    let mut pairs = (0..rules).array_combinations();
    (3..=MAX_ROWS).contains(&rules)
        && inputs.iter().filter(|it| it.ranges() == rules).count() > 1
        && !inputs.iter().any(Field::has_wildcard)
        && pairs.all(|[a, b]| !inputs[0].may_meet(a, b))
}

/// Its rows repeat their inputs, or each has a measurement of its own.
fn is_data(layout: &Layout) -> bool {
    const FEW: usize = 6;
    let rules = layout.rules.len();
    let distinct = (0..rules)
        .map(|rule| layout.inputs.iter().map(|it| it.ids[rule]).collect_vec())
        .unique()
        .count();
    let is_measured = |it: &Field| {
        let is_numeric = it.texts.iter().all(|it| *it == "?" || layout.habits.number(it).is_some());
        let is_scattered = rules > FEW && 10 * it.texts.len() >= 9 * rules;
        is_numeric && !it.is_called(DECIDED, true) && (is_scattered || it.is_called(MEASURES, true))
    };
    let has_wildcard = layout.inputs.iter().any(Field::has_wildcard);
    let repeats =
        rules - distinct > (rules / 4).max(1) && !layout.inputs.iter().any(Field::has_keyword);
    repeats || !has_wildcard && layout.outputs.iter().any(is_measured)
}

/// It decides nothing by name, and has a column that never varies, that most rows leave empty, or
/// that holds many plain numbers.
fn is_a_register(layout: &Layout) -> bool {
    let is_sparse = |it: &Field| {
        let blanks = it.entries.iter().filter(|it| it.text.is_empty()).count();
        !it.is_ticked() && 2 * blanks >= it.entries.len()
    };
    let is_constant =
        |it: &Field| it.texts.len() == 1 && it.kind() == Kind::Word && !it.has_wildcard();
    let is_measured = |it: &Field| {
        it.kind() == Kind::Number && it.ranges() == 0 && !it.has_wildcard() && it.texts.len() > 30
    };
    let is_closed = !layout.inputs.iter().any(|it| it.has_keyword() || has_open_end(it));
    let is_listing = layout.outputs.iter().any(is_sparse) || layout.inputs.iter().any(is_constant);
    !layout.outputs.iter().any(|it| it.is_called(DECIDED, true))
        && (is_closed && is_listing || layout.inputs.iter().any(is_measured))
}

/// Bookings, bins and the edges of a graph also have a "from" and a "to". Rules have an `any`, or
/// two of three signs: an output that is decided, an open end, and ranges of a quantity.
pub fn are_pairs_tested(layout: &Layout) -> bool {
    let decides = layout.outputs.iter().any(|it| {
        (it.is_called(DECIDED, true) || it.is_called(RANKS, true))
            && !it.is_called(&["expected"], true)
    });
    let runs_back = |it: &Alternative| match it {
        Alternative::Range(low, high) => low.1.as_num() > high.1.as_num(),
        _ => false,
    };
    let is_tested = |field: &Field| {
        let is_quantity = field.kind() == Kind::Number
            && !holds_years(field)
            && !field.tests().flat_map(|it| &it.alternatives).any(runs_back);
        let signs = [decides, has_open_end(field), is_quantity];
        field.has_keyword() || field.ranges() > 0 && signs.into_iter().filter(|it| *it).count() > 1
    };
    layout.is_marked || layout.inputs.iter().any(is_tested) && !is_scattered(layout)
}

/// Lows and highs that were measured overlap all over, as the ranges of rules do not.
fn is_scattered(layout: &Layout) -> bool {
    const SAMPLE: usize = 60;
    let rules = layout.rules.len().min(SAMPLE);
    let meet = |[a, b]: &[usize; 2]| layout.inputs.iter().all(|it| it.may_meet(*a, *b));
    (0..rules).array_combinations().filter(meet).count() > rules / 2
}
