//! What is said of a broken spec, and what is still read of it.

use super::*;
use crate::model::Repair;

/// Each row is a statement, the place and a part of the message of its one finding, and its fix.
#[track_caller]
fn check_faults(rows: &[(&str, &str, &str, &str)]) {
    let mut wrong = Vec::new();
    for (statement, place, message, fix) in rows {
        let text = with_inputs(statement);
        let findings = read(&text).findings;
        let found = findings.iter().map(|finding| {
            let fix = match finding.fixes.first().map(|fix| &fix.repair) {
                Some(Repair::Edit(edit)) => edit.text.as_str(),
                _ => "",
            };
            (finding.span.of(&text), finding.message.as_str(), fix)
        });
        let found = found.collect_vec();
        if !matches!(found[..], [it] if it.0 == *place && it.1.contains(message) && it.2 == *fix) {
            wrong.push(format!("{statement}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[track_caller]
fn check_rest(text: &str, places: &[&str], expected: &[&str]) {
    let reading = read(text);
    assert_eq!(reading.findings.iter().map(|it| it.span.of(text)).collect_vec(), places);
    assert_eq!(reading.subjects.iter().flat_map(meaning).collect_vec(), expected);
}

#[test]
fn unknown_names_get_a_suggestion() {
    check_faults(&[
        ("require prise > 1", "prise", "Did you mean `price`?", "price"),
        ("require size == smal", "smal", "is not defined", "small"),
        ("require size == huge", "huge", "one of `small`, `medium`, `large`", ""),
        ("require code == gold", "gold", "needs quotes", "\"gold\""),
        ("require maybe == None", "None", "`null`", "null"),
        ("require order.totl > 1", "totl", "no field", "total"),
        ("require lenn(code) > 1", "lenn", "not a function", "len"),
        ("input x: strng", "strng", "not a type", "string"),
        ("inptu x: int", "inptu", "does not start a statement", "input"),
        ("table uniqe {\n| n | -> r |\n| 1 | 2 |\n}", "uniqe", "not a hit policy", "unique"),
        ("input x: int { invlid low: < 0 }", "invlid", "Did you mean", "invalid"),
    ]);
}

#[test]
fn wrong_types() {
    check_faults(&[
        ("require n == \"5\"", "\"5\"", "`n` is a number, but `\"5\"` is a string", "5"),
        ("require code == 5", "5", "is a string", "\"5\""),
        ("require n", "n", "Expected a condition", ""),
        ("require n == null", "null", "never null", ""),
        ("require wait > 30", "30", "Give it a unit", ""),
        ("require day + 1 > day", "day + 1", "`30d`", ""),
        ("require len(n) > 1", "n", "needs a list or a string", ""),
        ("require n matches \"a\"", "\"a\"", "needs a string", ""),
        ("require ok < true", "true", "cannot compare", ""),
        ("require < 5", "< 5", "Say what is tested", ""),
        ("input x: decimal", "decimal", "digits", "decimal(2)"),
    ]);
}

#[test]
fn what_would_be_misread_is_refused() {
    check_faults(&[
        ("input x: int in 18-64", "18-64", "A range", "[18..64]"),
        ("input x: int in [0, 5)", "[0, 5)", "two dots", "[0..5)"),
        ("input x: int { a: < 1,500 }", "1,500", "Group digits", "1_500"),
        ("input x: int in (9..1]", "(9..1]", "ends before it starts", "[1..9)"),
        ("input x: int in [5..5)", "[5..5)", "is empty", ""),
        ("require at in [22:00..06:00)", "[22:00..06:00)", "midnight", "(>= 22:00, < 06:00)"),
        ("require day < 2023-02-29", "2023-02-29", "not a date", ""),
        ("require code matches \"[a\"", "\"[a\"", "unclosed character class", ""),
        ("require code == \"a", "\"a", "closing quote", ""),
        ("table {\n| n | -> r |\n| 1 | 10% |\n}", "%", "Expected a value", "\"10%\""),
        ("table {\n| n | -> `r |\n| 1 | 2 |\n}", "`r |", "closing quote", ""),
        ("require n > 1 // never less", "less", "a comment starts with `#`", "#"),
        ("table {\n| n | -> r |\n| 1 | raises E('x') |\n}", "(", "name of the error alone", ""),
        ("require n / 0 > 1", "n / 0", "divides by zero", ""),
        (
            "table {\n| n | -> r |\n| 1 | 2 | 3 |\n}",
            "| 1 | 2 | 3 |",
            "3 cells, but the header has 2",
            "",
        ),
        ("table {\n| n | r |\n| 1 | 2 |\n}", "r", "marks the output", "-> r"),
        (
            "input x: int { a: 1 }\ntable {\n| n | -> r |\n| a | 2 |\n}",
            "a",
            "not a class of `n`",
            "",
        ),
    ]);
}

#[test]
fn duplicates_and_cycles() {
    check_faults(&[
        ("let n = 1", "n", "defined twice", ""),
        ("input x: enum(a, a)", "a", "already a member", ""),
        ("input x: int { a: 1, a: 2 }", "a", "already a class", ""),
        ("input x: int { a: otherwise, b: otherwise }", "otherwise", "already takes", ""),
        ("let a = b + 1\nlet b = a", "a", "in terms of itself", ""),
        ("input in: int", "in", "keyword", "`in`"),
    ]);
}

#[test]
fn limits() {
    let doubling = (1..40).map(|at| format!("let a{at} = a{0} + a{0}\n", at - 1)).join("");
    let nested = format!("require {}ok{}", "(".repeat(5000), ")".repeat(5000));
    check_faults(&[
        (&format!("let a0 = n\n{doubling}"), "a14 + a14", "too large", ""),
        (&nested, "(", "nested more than 64 deep", ""),
    ]);
}

#[test]
fn a_fault_costs_only_the_part_that_holds_it() {
    check_rest(
        "spec s {
           input a: int {
             low:  < 0
             mid:  [0..
             high: > 9
             rest: otherwise
           }
           table {
             | a   | -> r |
             | mid | 1    |
             | low | 2 +  |
             | 5
           }
         }",
        &["..", "+", "| 5"],
        &[
            "spec s",
            "a: int",
            "partition a of Some(0) (incomplete)",
            "Valid low: a < 0",
            "Valid high: a > 9",
            "table Unique -> r (incomplete)",
            "2. a < 0 -> ?",
        ],
    );
}

#[test]
fn a_missing_brace_is_reported_where_it_was_opened() {
    check_rest(
        "spec s {\n input a: int {\n low: < 0\n input b: bool\nspec t {\n require\n}",
        &["spec s", "a", "require"],
        &[
            "spec s",
            "a: int",
            "b: bool",
            "partition a of Some(0) (incomplete)",
            "Valid low: a < 0",
            "spec t (incomplete)",
        ],
    );
}

#[test]
fn what_is_not_supported_yet_leaves_the_rest_working() {
    check_rest(
        "spec s {
           input a: int
           accept a > 0
           require a < 9
         }",
        &["accept"],
        &["spec s", "a: int", "require a < 9"],
    );
}
