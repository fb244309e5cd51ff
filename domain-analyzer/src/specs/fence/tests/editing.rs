//! Completion, renaming, the outline, colours and formatting.

use super::*;
use crate::specs::fence::edited;
use crate::specs::{Editing, Symbol, TokenKind};

fn cursor(text: &str) -> (String, usize) {
    (text.replace("$0", ""), text.find("$0").unwrap())
}

/// The new text, or the reason for refusing.
fn renamed(text: &str, name: &str) -> String {
    let (text, offset) = cursor(text);
    Fence.rename(&text, offset, name).map_or_else(|reason| reason, |edits| edited(&text, &edits))
}

#[test]
fn completion_starts_with_what_fits_the_place() {
    let table = "input a: int { low: < 0, high: >= 0 }\ntable {\n| a | size | -> r |\n";
    let rows: &[(&str, &[&str])] = &[
        ("$0", &["input", "let", "require", "partition", "table", "combine"]),
        ("inp$0", &["input"]),
        ("input $0", &[]),
        ("input x: $0", &["int", "decimal"]),
        ("input x: list<s$0", &["int", "decimal"]),
        ("input x: record(\n a: int,\n b: $0", &["int", "decimal"]),
        ("input x: enum(a, $0", &[]),
        ("input x: int $0", &["in"]),
        ("input x: enum(a, b) {\n $0\n }", &["invalid", "single"]),
        ("input x: enum(a, b) {\n one: $0\n }", &["a", "b", "not"]),
        ("input x: enum(a, b) {\n one: $0", &["a", "b", "not"]),
        ("require $0", &["n", "m", "price"]),
        ("require n > 1 $0", &["and", "or"]),
        ("require size == $0", &["small", "medium", "large"]),
        ("require size in [small, $0", &["small", "medium", "large"]),
        ("require order.$0", &["total", "coupon"]),
        ("require order.coupon.c$0", &["code"]),
        ("input xs: list<record(q: int)>\nrequire all(x in xs: x.$0", &["q"]),
        ("require code == \"a$0", &[]),
        ("# a comment $0", &[]),
        ("table $0", &["unique", "first", "any"]),
        ("table {\n| $0", &["n", "m"]),
        (&format!("{table}| $0"), &["low", "high", "not"]),
        (&format!("{table}| low | s$0 | 1 |\n}}"), &["small", "medium", "large"]),
        (&format!("{table}| low | - | $0\n}}"), &["raises", "n"]),
        (&format!("{table}| low | - | 1 |\n}}\n$0"), &["input"]),
    ];
    for (statement, expected) in rows {
        let (text, offset) = cursor(&with_inputs(statement));
        let labels = Fence.completions(&text, offset).into_iter().map(|it| it.label).collect_vec();
        let first = &labels[..labels.len().min(expected.len().max(1))];
        assert_eq!(first, *expected, "{statement}");
    }
    assert_eq!(Fence.completions("sp", 2)[0].label, "spec");
}

#[test]
fn renaming_finds_every_use_and_no_namesake() {
    let template = "spec s {
      input INPUT: record(FIELD: enum(MEMBER, b), other: enum(c, old)) in INPUT.FIELD != b
      input n: int { CLASS: < 0 -> old text, rest: not CLASS }
      let LET = INPUT.FIELD in [MEMBER] and INPUT.other == old
      require n.CLASS => LET
      table {
        | INPUT.FIELD | n     | -> old |
        | MEMBER, b   | CLASS | LET    |
      }
    }";
    let kinds = ["INPUT", "FIELD", "MEMBER", "CLASS", "LET"];
    for kind in kinds {
        for (offset, _) in template.match_indices(kind) {
            let text = format!("{}$0{}", &template[..offset], &template[offset..]);
            assert_eq!(renamed(&text, "größe"), template.replace(kind, "größe"), "{text}");
        }
    }
}

#[test]
fn renaming_refuses_to_change_the_meaning() {
    let spec = "spec s {\n input $0a: enum(x, y)\n input b: enum(x, y)\n require b == a\n}";
    assert_eq!(renamed(spec, "b"), "`b` already has a meaning in this spec");
    assert_eq!(renamed(spec, "x"), "`x` already has a meaning in this spec");
    assert_eq!(renamed(spec, "and"), "`and` is a keyword");
    assert!(renamed(spec, "1 a").contains("is not a name"));
    assert!(renamed("spec s {\n input $0a: int\n require a >\n}", "c").contains("Mend it first"));
    assert_eq!(renamed("spec $0f for \"f.py\" {}", "g"), "spec g for \"f.py\"::f {}");
}

#[test]
fn the_outline_nests_classes_in_their_input() {
    fn show(symbol: &Symbol) -> String {
        assert!(symbol.children.iter().all(|child| symbol.span.contains(child.span)));
        let detail = symbol.detail.as_deref().unwrap_or_default();
        format!("{} {detail} [{}]", symbol.name, symbol.children.iter().map(show).join(", "))
    }
    let text = "spec s {\n input a: int { low: < 0 }\n let b = a > 1\n table {\n| a | -> r |\n| 1 | 2 |\n}\n}";
    assert_eq!(show(&Fence.symbols(text)[0]), "s  [a int [low < 0 []], b bool [], table -> r []]");
}

#[test]
fn tokens_tell_names_apart() {
    use TokenKind::*;
    let text = "spec s { # c\n input a: enum(x) { invalid k: x -> ok }\n let b = len('t') > 1 }";
    let tokens =
        Fence.tokens(text).into_iter().map(|(span, kind)| (span.of(text), kind)).collect_vec();
    #[rustfmt::skip]
    assert_eq!(tokens, [
        ("spec", Keyword), ("s", Spec), ("# c", Comment), ("input", Keyword), ("a", Input),
        ("enum", Type), ("x", Member), ("invalid", Keyword), ("k", Class), ("x", Member),
        ("->", Operator), ("ok", Text), ("let", Keyword), ("b", Variable), ("=", Operator),
        ("len", Function), ("'t'", Text), (">", Operator), ("1", Number),
    ]);
}

#[test]
fn formatting_aligns_and_keeps_comments() {
    let messy = "

spec  s{ # head
\tinput 年齢 :int{
# young
若い:<18->1
invalid old :  >=18 raises E   # why
}



require 年齢>0
and 年齢<9
table{|年齢|->r|
|:-|--|
|若い|two  words| # note
||1}
}";
    let tidy = "spec s { # head
  input 年齢: int {
    # young
    若い:        < 18  -> 1
    invalid old: >= 18 raises E   # why
  }

  require 年齢 > 0
    and 年齢 < 9
  table {
    | 年齢 | -> r       |
    |:-----|------------|
    | 若い | two  words | # note
    |      | 1          |
  }
}
";
    assert_eq!(Fence.format(messy), tidy);
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(Fence.format(&windows(messy)), windows(tidy));
    let broken = messy.replace("<18", "<");
    assert_eq!(Fence.format(&broken), broken);
}

#[test]
fn the_examples_and_the_reference_are_formatted() {
    for text in examples().into_iter().chain(specs_in_the_reference()) {
        assert_eq!(Fence.format(&text), text);
    }
}
