//! Quick fixes, and specs that are written from a subject.

use super::*;
use crate::model::*;
use crate::specs::fence::edited;

/// The test of a condition on the spec's inputs.
fn condition(spec: &str, condition: &str) -> Expr {
    let text = spec.replacen('{', &format!("{{\nrequire {condition}\n"), 1);
    subject(&text).constraints.remove(0).test
}

fn repaired(text: &str, repair: Repair) -> String {
    edited(text, &Fence.repair(text, &subject(text), &repair).unwrap())
}

const TABLE: &str = "spec s {
  input kg: decimal(1) { heavy: > 20, light: otherwise }
  input zone: enum(home, away)
  table {
    | kg    | zone | -> fee |
    | < 5   | home | 4      | # cheap
  }
}
";

#[test]
fn a_new_rule_is_aligned_with_its_table() {
    let add = |text: &str, tests: [&str; 2]| {
        let tests = tests.map(|test| condition(text, test)).to_vec();
        repaired(text, Repair::AddRules { table: 0, rows: vec![tests] })
    };
    let expected = TABLE.replace("# cheap\n", "# cheap\n    | heavy | -    | ?      |\n");
    assert_eq!(add(TABLE, ["kg > 20", "true"]), expected);
    assert_eq!(
        add(&TABLE.replace('\n', "\r\n"), ["kg > 20", "true"]),
        expected.replace('\n', "\r\n")
    );
    assert!(add(TABLE, ["5 <= kg < 20", "zone != home"]).contains(
        "
    | kg          | zone      | -> fee |
    | < 5         | home      | 4      | # cheap
    | [5.0..20.0) | not(home) | ?      |
"
    ));
}

#[test]
fn a_new_class_has_a_fresh_name_and_the_form_of_its_partition() {
    let add = |classes: &str| {
        let text = format!("spec s {{\n  input n: int{classes}\n}}");
        let repair = Repair::AddClass { partition: 0, test: condition(&text, "n == 0") };
        repaired(&text, repair)["spec s {\n  input n: int".len()..].to_owned()
    };
    assert_eq!(
        add(" {\n    positive: > 0 # c\n  }"),
        " {\n    positive: > 0 # c\n    other:    0\n  }\n}"
    );
    assert_eq!(add(" { other: > 0 }"), " { other: > 0, other_2: 0 }\n}");
    assert_eq!(add("\npartition p { a: n > 0 }"), "\npartition p { a: n > 0, other: n == 0 }\n}");
}

#[test]
fn a_changed_cell_keeps_its_bars_in_place() {
    let table = subject(TABLE).tables.remove(0);
    let (span, term) = (table.rules[0].cells[0].span, table.columns[0].term.clone());
    let repair = Repair::SetTest { span, term, test: condition(TABLE, "kg < 6") };
    assert_eq!(repaired(TABLE, repair), TABLE.replace("< 5  ", "< 6.0"));
}

#[test]
fn what_source_code_tests_is_written_in_the_language_of_specs() {
    let mut function = subject("spec f for \"../src/a b.py\"::Cart.total {\n input n: int\n}");
    function.inputs[0].ty = Type::Number;
    function.inputs.push(Input::new("in", Type::Text.optional(), Span::default()));
    let (n, text) = (function.term(0), function.term(1));
    let wrapped = Expr::apply(Op::Wrap(Width::signed(32)), vec![n.clone()]);
    let below = |edge| wrapped.compare(Cmp::Lt, &Expr::int(edge));
    let cell = |test| Cell::new(Span::default(), "", test);
    let rule = |number, test, outcome| Rule {
        number: 0,
        span: Span::default(),
        cells: vec![cell(number), cell(test)],
        outcome,
    };
    let returns = |value| Outcome::Returns(vec![value]);
    function.tables.push(Table {
        span: Span::default(),
        policy: Policy::Unique,
        columns: [&n, &text]
            .map(|term| Column { name: String::new(), term: term.clone() })
            .to_vec(),
        outputs: vec!["result".into()],
        rules: vec![
            rule(
                below(0).not().and(&below(5).not()).and(&below(10)),
                text.compare_to(Cmp::Ne, Value::text("a|\n")),
                Outcome::Raises("E".into()),
            ),
            rule(
                below(0).or(&below(10).not()),
                Expr::apply(Op::Truthy(Truth::Python), vec![text.clone()]),
                returns(Expr::apply(Op::ToText, vec![n.clone()])),
            ),
            rule(
                Expr::truth(true),
                text.compare_to(Cmp::Eq, Value::Undefined),
                returns(Expr::apply(Op::Neg, vec![n.clone()])),
            ),
        ],
        ..Table::default()
    });
    let expected = r#"spec f for "../src/a b.py"::Cart.total {
  input n: int
  input `in`: string?

  table unique {
    | n          | `in`          | -> result |
    | [5..10)    | not("a|\n")   | raises E  |
    | < 0, >= 10 | not(null, "") | ?         |
    | -          | null          | -n        |
  }
}
"#;
    assert_eq!(Fence.write(&function).unwrap(), expected);

    function.inputs[0].ty = Type::Opaque;
    assert_eq!(Fence.write(&function).unwrap_err(), "a spec has no type for `n`");
}

#[test]
fn the_examples_mean_the_same_once_written() {
    for text in examples().into_iter().chain(specs_in_the_reference()) {
        let original = subject(&text);
        let written = Fence.write(&original).unwrap();
        super::properties::assert_alike(&original, &subject(&written), &written);
    }
}
