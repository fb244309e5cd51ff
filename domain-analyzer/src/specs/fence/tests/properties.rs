//! Seeded properties, over random conditions and over damaged examples.

use std::sync::Arc;

use fastrand::Rng;

use super::*;
use crate::model::*;
use crate::specs::Editing;
use crate::specs::fence::lexer;

/// Each symbol in capitals stands for one of its alternatives. The first ones end soonest.
const GRAMMAR: &[(&str, &[&str])] = &[
    ("CMP", &["<", "<=", ">", ">=", "==", "!="]),
    ("EDGE", &["-2", "0", "1", "2", "2.5"]),
    ("TERM", &["n", "maybe", "price", "ratio", "len(code)", "items[0]", "order.total", "n + m"]),
    (
        "UNARY",
        &[
            "EDGE",
            "CMP EDGE",
            "-",
            "[-1..2)",
            "(0..m]",
            "UNARY , UNARY",
            "not( UNARY )",
            "( UNARY ) and ( UNARY )",
        ],
    ),
    (
        "NUMBER",
        &[
            "TERM",
            "EDGE",
            "( NUMBER - NUMBER )",
            "NUMBER * NUMBER",
            "NUMBER / m",
            "- ( NUMBER )",
            "n % 3",
            "n // m",
            "abs( NUMBER )",
            "min(items)",
            "max( NUMBER , 1)",
            "sum(items)",
            "(if TEST then NUMBER else NUMBER )",
        ],
    ),
    (
        "TEST",
        &[
            "ok",
            "TERM CMP NUMBER",
            "NUMBER CMP NUMBER",
            "not TEST",
            "( TEST or TEST )",
            "TEST and TEST",
            "( TEST => TEST )",
            "maybe == null",
            "maybe CMP maybe + 1",
            "size CMP medium",
            "code matches '\\w+'",
            "'a' in code",
            "order.coupon.code != 'a'",
            "day + 1d CMP 1970-01-03",
            "at CMP 00:00:01",
            "wait CMP -1s",
            "any(x in items: x CMP NUMBER )",
            "ascending(items)",
            "n in items",
            "TERM in ( UNARY )",
        ],
    ),
];

fn expand(rng: &mut Rng, template: &str, depth: usize) -> String {
    let words =
        template.split(' ').map(|word| match GRAMMAR.iter().find(|(symbol, _)| *symbol == word) {
            Some((_, choices)) => {
                let choice = if depth > 3 { 0 } else { rng.usize(..choices.len()) };
                expand(rng, choices[choice], depth + 1)
            }
            None => word.to_owned(),
        });
    words.collect_vec().join(" ")
}

fn value(rng: &mut Rng, ty: &Type) -> Value {
    match ty {
        Type::Optional(..) if rng.u8(..3) == 0 => Value::Null,
        Type::Optional(inner, _) => value(rng, inner),
        Type::Bool => Value::Bool(rng.bool()),
        Type::Text => Value::text(["", "a", "a b", "123456"][rng.usize(..4)]),
        Type::Enum(of) => Value::Member(of.clone(), rng.usize(..of.members.len())),
        Type::List(_, item) => Value::list((0..rng.u8(..4)).map(|_| value(rng, item)).collect()),
        Type::Record(of) => Value::Record(
            of.clone(),
            Arc::new(of.fields.iter().map(|it| value(rng, &it.ty)).collect()),
        ),
        Type::Float | Type::Decimal(_) => {
            ty.value_at(&(&Num::from(rng.i64(-6..7)) / &Num::from(2)))
        }
        _ => ty.value_at(&(&Num::from(rng.i64(-3..4)) * &ty.step().unwrap())),
    }
}

fn predicates(subject: &Subject) -> Vec<Expr> {
    let classes = subject.partitions.iter().sorted_by_key(|it| &it.name).flat_map(|it| &it.classes);
    let rules = subject.tables.iter().flat_map(|table| &table.rules);
    let tests = classes.map(|class| class.test.clone()).chain(rules.map(Rule::test));
    tests.chain([subject.domain()]).collect()
}

/// Asserts that two subjects answer alike, and that neither ever faults.
pub fn assert_alike(original: &Subject, other: &Subject, written: &str) {
    let mut rng = Rng::with_seed(1);
    for (before, after) in predicates(original).into_iter().zip_eq(predicates(other)) {
        for _ in 0..30 {
            let inputs =
                original.inputs.iter().map(|input| value(&mut rng, &input.ty)).collect_vec();
            assert!(before.holds(&inputs).is_some(), "{before} faults on {inputs:?}");
            assert_eq!(before.holds(&inputs), after.holds(&inputs), "{before}\n{after}\n{written}");
        }
    }
}

#[test]
fn a_written_spec_answers_as_its_subject_does() {
    let template =
        "require TEST \n partition p of maybe { a: UNARY \n b: null, UNARY \n c: otherwise }
        table { \n | TERM | TEST | -> r | \n | UNARY | false | 1 | \n | TEST | - | 2 | \n }";
    for seed in 0..400 {
        let original = subject(&with_inputs(&expand(&mut Rng::with_seed(seed), template, 0)));
        let written =
            Fence.write(&original).unwrap_or_else(|it| panic!("{it}: {:?}", meaning(&original)));
        assert_alike(&original, &subject(&written), &written);
    }
}

fn damaged(rng: &mut Rng, text: &str) -> String {
    const SCRAPS: &[&str] = &[
        "\n", " ", "{", "}", "(", "]", "[", "|", "||", "\"", "`", "#", "é", "..", ",", ":", "-",
        "\r", "\\", "not", "->", "1", ".",
    ];
    let tokens = lexer::tokens(text, 0, lexer::Rules::Spelled);
    if tokens.is_empty() {
        return text.to_owned();
    }
    let mut pick = || tokens[rng.usize(..tokens.len())].span;
    let (here, other) = (pick(), pick().of(text));
    let (before, token, after) = (&text[..here.start], here.of(text), &text[here.end..]);
    let scrap = SCRAPS[rng.usize(..SCRAPS.len())];
    match rng.u8(..7) {
        0 => format!("{before}{}", token.chars().take(rng.usize(1..4)).join("")),
        1 => format!("{before}{after} "),
        2 => format!("{before}{other}{after}"),
        3 => format!("{before}{scrap}{token}{after}"),
        4 => format!("{before}{token}{scrap}{after}"),
        5 => format!("{}{token}{}", before.trim_end(), after.trim_start()),
        _ => format!("{before}{token} {other} {after}"),
    }
}

#[test]
fn damage_never_panics_and_formatting_never_changes_the_meaning() {
    let texts = examples().into_iter().chain(specs_in_the_reference()).collect_vec();
    let meanings = |text: &str| {
        let reading = read(text);
        (reading.subjects.iter().map(meaning).collect_vec(), reading.findings.len())
    };
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut text = texts[rng.usize(..texts.len())].clone();
        for _ in 0..rng.u8(1..4) {
            text = damaged(&mut rng, &text);
        }
        let formatted = Fence.format(&text);
        assert_eq!(meanings(&formatted), meanings(&text), "{text}\n{formatted}");
        assert_eq!(Fence.format(&formatted), formatted, "{text}");

        let reading = read(&text);
        assert!(reading.findings.iter().all(|it| text.get(it.span.range()).is_some()), "{text}");
        reading.subjects.iter().for_each(|subject| _ = Fence.write(subject));
        let tokens = Fence.tokens(&text);
        assert!(tokens.iter().tuple_windows().all(|(a, b)| a.0.end <= b.0.start), "{text}");
        assert!(Fence.symbols(&text).iter().all(|it| it.span.contains(it.name_span)), "{text}");
        for offset in [rng.usize(..=text.len()), text.len()] {
            Fence.completions(&text, offset);
            _ = Fence.rename(&text, offset, "x");
        }
    }
}

#[test]
fn the_short_ways_of_reading_give_what_the_long_way_does() {
    let table = "table first {
        | n | size | code | -> r | s |
        | [1..5] | small | \"a|b\" | 1 | low |
        | (5..9) | - | \"a|b\" | 2 | low |
        | [1..5] | small | | 1 | low |
        | (5..9) | small | - | 1 | low |
        | [-3..0] | - | | raises Low |
        | [1..5] | - | - | 2 | low |
        }
        table {
        | n | -> r |
        |---|---|
        | [1..5] | 1 |
        | [6..7] | 2 |
        | [1..5] | 3 |
        }";
    let specs =
        ["a", "b", "c"].map(|it| with_inputs(table).replace("spec s", &format!("spec {it}")));
    let (path, before) = (Fixture::path("specs/s.fence"), specs.concat());
    let (earlier, mut reused) = (read(&before), 0);
    let all = |it: &Reading| {
        let places = |subject: &Subject| {
            let mut spans = Vec::new();
            subject.clone().visit_spans(&mut |span| spans.push(*span));
            (meaning(subject), spans)
        };
        (
            it.subjects.iter().map(places).collect_vec(),
            it.findings.iter().map(|it| it.span.start).collect_vec(),
        )
    };
    for seed in 0..600 {
        let text = damaged(&mut Rng::with_seed(seed), &before);
        let long = all(&crate::specs::fence::Analysis::of(&text).reading);
        assert_eq!(all(&read(&text)), long, "{text}");
        if let Some(again) = earlier.after_edit(&Fence, &path, &before, &text) {
            assert_eq!(all(&again), long, "{text}");
            reused += 1;
        }
    }
    assert!(reused > 50, "{reused}");
}
