//! What whole specs mean.

use super::*;
use crate::model::Value;

/// Each row is an input, a unary test of it, and what that lowers to.
#[track_caller]
fn check_tests(rows: &[(&str, &str, &str)]) {
    for (input, test, expected) in rows {
        let class = subject(&with_inputs(&format!("partition p of {input} {{\n c: {test}\n }}")));
        assert_eq!(class.partitions[0].classes[0].test.to_string(), *expected, "class {test}");
        let table = format!("table {{\n| {input} | -> r |\n| {test} | 1 |\n}}");
        let table = subject(&with_inputs(&table));
        assert_eq!(table.tables[0].rules[0].test().to_string(), *expected, "cell {test}");
    }
}

#[track_caller]
fn check_conditions(rows: &[(&str, &str)]) {
    for (condition, expected) in rows {
        let subject = subject(&with_inputs(&format!("require {condition}")));
        assert_eq!(subject.constraints[0].test.to_string(), *expected, "{condition}");
    }
}

#[track_caller]
fn check(text: &str, expected: &[&str]) {
    assert_eq!(meaning(&subject(text))[1..], *expected);
}

#[test]
fn the_examples_read_alike_with_any_line_ends() {
    for text in examples() {
        let clean = meaning(&subject(&text));
        for other in
            [text.replace('\n', "\r\n"), text.replace('\n', "\r"), format!("\u{feff}{text}")]
        {
            assert_eq!(meaning(&subject(&other)), clean);
        }
    }
}

#[test]
fn ranges_and_bounds() {
    check_tests(&[
        ("n", "< 10", "n < 10"),
        ("n", "≥ -1_000", "n >= -1000"),
        ("n", "[1..61]", "n >= 1 and n <= 61"),
        ("n", "(0..5]", "n > 0 and n <= 5"),
        ("n", "]0..5[", "n > 0 and n < 5"),
        ("n", "]-5..m[, ]7..9]", "n > -5 and n < m or n > 7 and n <= 9"),
        ("n", "1..5", "n >= 1 and n <= 5"),
        ("n", "[65..)", "n >= 65"),
        ("n", "(-inf..0)", "n < 0"),
        ("n", "[0..∞)", "n >= 0"),
        ("items", "empty", "len(items) == 0"),
        ("n", "65+", "n >= 65"),
        ("n", "[m - 1..m * 2]", "n >= m - 1 and n <= m * 2"),
        ("n", "between 1 and 5", "n >= 1 and n <= 5"),
        ("n", ">= 1 and < 5", "n >= 1 and n < 5"),
        ("n", "1, 2, > 9", "n == 1 or n == 2 or n > 9"),
        ("n", "in {1, 2}", "n == 1 or n == 2"),
        ("n", "not(1..5)", "not (n >= 1 and n <= 5)"),
        ("n", "not((1..5])", "not (n > 1 and n <= 5)"),
        ("n", "-", "true"),
        ("n", "-1", "n == -1"),
        ("n", "= m", "n == m"),
        ("n", "n % 2 == 0", "n % 2 == 0"),
    ]);
}

#[test]
fn tests_of_each_type() {
    check_tests(&[
        ("n", "< 2.5", "n < 2.5"),
        ("price", "[0..0.005]", "price >= 0.00 and price <= 0.005"),
        ("ratio", "> 1", "ratio > 1.0"),
        ("ok", "true", "ok"),
        ("ok", "no", "not ok"),
        ("n > 1", "false", "not (n > 1)"),
        ("size", "small, \"large\"", "size == small or size == large"),
        ("size", ">= medium", "size == medium or size == large"),
        ("code", "\"a\", 'b'", "code == \"a\" or code == \"b\""),
        ("code", r#"matches "\d+|x""#, r#"code matches "\\d+|x""#),
        ("code", "len < 6", "len(code) < 6"),
        ("code", "starts_with(\"a\")", "starts_with(code, \"a\")"),
        ("day", "[2024-01-31..date(\"2024-02-29\")]", "day >= 2024-01-31 and day <= 2024-02-29"),
        ("day", "< \"2024-01-31\"", "day < 2024-01-31"),
        ("at", "[9:30..17:00:30)", "at >= 09:30:00 and at < 17:00:30"),
        (
            "wait",
            "90m, 2h30m, 2 days, duration(\"P1D\")",
            "wait == PT1H30M or wait == PT2H30M or wait == P2D or wait == P1D",
        ),
        ("items", "[]", "len(items) == 0"),
        ("items", "[1, 2]", "items == [1, 2]"),
        ("items", "ascending", "ascending(items)"),
        ("order", "total > 5", "order.total > 5"),
    ]);
}

#[test]
fn a_test_of_what_is_not_there_is_false() {
    check_tests(&[
        ("maybe", "null", "maybe == null"),
        ("maybe", "not null", "not (maybe == null)"),
        ("maybe", "[1..5]", "maybe != null and maybe >= 1 and maybe <= 5"),
        ("maybe + 1", "> 5", "maybe != null and maybe + 1 > 5"),
        ("order.coupon.code", "\"a\"", "order.coupon != null and order.coupon.code == \"a\""),
        ("items[-1]", "0", "len(items) >= 1 and items[-1] == 0"),
        ("min(items)", "0", "len(items) > 0 and min(items) == 0"),
        ("n % m", "0", "m != 0 and n % m == 0"),
    ]);
}

#[test]
fn conditions() {
    check_conditions(&[
        ("0 < n <= m", "n > 0 and n <= m"),
        ("n = 1 && !ok || m <> 2", "n == 1 and not ok or m != 2"),
        ("size == small => ok", "not (size == small) or ok"),
        ("small != size", "size != small"),
        ("n not in [1, 2]", "not (n == 1 or n == 2)"),
        ("n in items", "n in items"),
        ("\"@\" in code", "\"@\" in code"),
        ("code contains \"@\"", "\"@\" in code"),
        ("code.ends_with('x') and items.length > 1", "ends_with(code, \"x\") and len(items) > 1"),
        ("maybe is not null", "not (maybe == null)"),
        ("all(x in items: x > n)", "all(items, item > n)"),
        ("any(x in items: x in [1..2])", "not all(items, not (item >= 1 and item <= 2))"),
        ("day + 30d < 2024-01-01", "day + P30D < 2024-01-01"),
        ("(if ok then 1 else 2) < n", "(if ok then 1 else 2) < n"),
        ("n > 1\n and m > 1 or\n ok", "n > 1 and m > 1 or ok"),
    ]);
}

#[test]
fn division_is_exact() {
    let text = "spec s {\n input a, b: int\n require a / b * 3 == 1 and round(a / b, 2) == 0.33\n}";
    let test = &subject(text).constraints[0].test;
    assert_eq!(test.holds(&[Value::int(1), Value::int(3)]), Some(true));
    assert_eq!(test.holds(&[Value::int(1), Value::int(0)]), Some(false));
}

#[test]
fn domains_reach_into_types_and_allow_null() {
    check(
        "spec s {
           input a: int? in [0..9]
           input b: record(age: int in [0..120], tags: list<string matches \"x+\">)
           input c: int in [0..a]
         }",
        &[
            "a: optional<int> where a == null or a != null and a >= 0 and a <= 9",
            "b: record(age: int, tags: list<string>) where b.age >= 0 and b.age <= 120 and all(b.tags, item matches \"x+\")",
            "c: int",
            "require c >= 0 and a != null and c <= a",
        ],
    );
}

#[test]
fn classes_have_roles_and_outcomes() {
    check(
        "spec s {
           input größe: int { single: 1 -> one, single few: [2..9] -> größe * 2
             invalid too-low: < 1 raises errors.Low
             rest: otherwise -> out of stock
           }
         }",
        &[
            "größe: int",
            "partition größe of Some(0)",
            "Valid single: größe == 1 -> \"one\"",
            "Single few: größe >= 2 and größe <= 9 -> größe * 2",
            "Invalid too-low: größe < 1 -> raises errors.Low",
            "Valid rest: not (größe == 1 or größe >= 2 and größe <= 9 or größe < 1) -> \"out of stock\"",
        ],
    );
}

#[test]
fn an_input_may_have_several_partitions() {
    let expected = [
        "xs: list<int>",
        "partition size of Some(0)",
        "Valid empty: len(xs) == 0",
        "partition order of Some(0)",
        "Valid rising: ascending(xs)",
    ];
    for partitions in [
        "\n partition size of len(xs) { empty: 0 }\n partition order { rising: ascending(xs) }",
        "{\n partition size { empty: [] }\n order { rising: ascending }\n }",
    ] {
        check(&format!("spec s {{\n input xs: list<int> {partitions}\n}}"), &expected);
    }
}

#[test]
fn tables_use_classes_partitions_and_lets_from_anywhere() {
    check(
        "spec s {
           table fees first {
             | age         | kind | -> fee   | note |
             |-------------|:----:|----------|------|
             | young       | low  | age * 2  | n/a  |
             | TEEN        ||       raises E |
             | not(young)  | -    | ?        | 'x'  |
             | otherwise   | high | 0.50     | true |
           }
           let TEEN = [13..19]
           partition kind { low: age < cap  high: not low }
           input age: int { young: < 18 }
           input cap: int
         }",
        &[
            "age: int",
            "cap: int",
            "partition kind of None",
            "Valid low: age < cap",
            "Valid high: not (age < cap)",
            "partition age of Some(0)",
            "Valid young: age < 18",
            "table First -> fee, note",
            "1. age < 18 and age < cap -> age * 2, \"n/a\"",
            "2. age >= 13 and age <= 19 -> raises E",
            "3. not (age < 18) -> ?",
            "4. not (age < cap) -> 0.50, true",
        ],
    );
}

#[test]
fn names_may_be_keywords() {
    check(
        "spec s {
           input table: enum(in, out, 2xl, \"on hold\") { in: in, rest: out, 2xl, \"on hold\" }
           input `not`: bool
           require table == in or `not`
         }",
        &[
            "table: enum(in, out, 2xl, on hold)",
            "not: bool",
            "require table == in or not",
            "partition table of Some(0)",
            "Valid in: table == in",
            "Valid rest: table == out or table == 2xl or table == on hold",
        ],
    );
}

#[test]
fn a_binding_is_relative_to_the_spec() {
    let reading = read("spec a for \"../src/cart.py\"::Cart.total {}\nspec b for 'b.py' {}");
    let bindings = reading.subjects.iter().flat_map(|subject| &subject.binding);
    let bindings = bindings.map(|it| (it.path.clone(), it.function.as_str())).collect_vec();
    assert_eq!(
        bindings,
        [(Fixture::path("src/cart.py"), "Cart.total"), (Fixture::path("specs/b.py"), "b")]
    );
}

#[test]
fn the_reference_reads_and_names_every_function() {
    let specs = specs_in_the_reference();
    assert!(specs.len() >= 4);
    specs.iter().for_each(|text| _ = subject(text));
    let page = std::fs::read_to_string(project_file("docs/spec-language.md")).unwrap();
    for (name, _) in crate::specs::fence::lower::FUNCTIONS {
        assert!(page.contains(&format!("`{name}")), "{name}");
    }
}

#[test]
fn folded_rules_read_as_spelled_ones_do() {
    let rows = ["||true|1|", "| [1..5] | | 07 |", "|[1..5]|-|+7|", "| 1 | true | \"a|b\" | # c |"];
    let text = with_inputs(&format!("table {{\n|n|ok|-> r|\n{}\n}}", rows.repeat(2).join("\n")));
    let spelled = crate::specs::fence::Analysis::of(&text).reading;
    assert_eq!(meaning(&subject(&text)), meaning(&spelled.subjects[0]));
}
