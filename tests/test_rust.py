"""Faults in Rust code are found, and written tests compile without a warning and pass."""

import re

import pytest

from conftest import tool

MANIFEST = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'

LIMITS = """
    pub const ADULT: u8 = 18;

    #[derive(Clone, Copy, PartialEq, Debug)]
    pub enum Tier { Basic, Gold }

    pub enum Refusal { TooYoung, TooOld(u8) }

    pub fn admit(age: u8) -> Result<u8, Refusal> {
        if age < ADULT {
            return Err(Refusal::TooYoung);
        }
        if age > 120 { Err(Refusal::TooOld(age)) } else { Ok(age - ADULT) }
    }
"""

RULES = """
    use crate::limits::{self, Refusal, Tier};

    pub struct Order { pub total: u32, pub tier: Tier, pub note: Option<String> }

    pub struct Quote { pub price: f64, pub label: String }

    pub struct Meter { level: i16, log: std::cell::Cell<u8> }

    impl Meter {
        pub fn new(level: i16) -> Self { Self { level, log: Default::default() } }
        pub fn is_low(&self) -> bool { self.level < -5 }
        pub fn seen(&self) -> bool { self.log.get() > 2 }
    }

    impl Order {
        pub fn discount(&self) -> u32 {
            match (self.tier, self.total) {
                (Tier::Gold, 100..) => self.total / 10,
                (_, n) if n > 500 => 5,
                _ => 0,
            }
        }

        pub fn add(&mut self, more: u32) -> bool {
            self.total = self.total.saturating_add(more);
            self.total >= 1000
        }
    }

    pub fn years(age: u8) -> Result<String, Refusal> {
        let years = limits::admit(age)?;
        Ok(if years >= 10 { format!("{years} years") } else { "new".to_string() })
    }

    pub fn is_admitted(age: u8) -> bool {
        let outcome = limits::admit(age);
        age != 50 && outcome.is_ok()
    }

    pub fn quote(weight: f64) -> Quote {
        assert!(weight >= 0.0);
        Quote { price: if weight > 2.5 { weight * 1.1 } else { 1.0 }, label: "post".into() }
    }

    pub fn scale(x: f32) -> f32 { if x < 0.1 { x * 3.0 } else { x } }

    pub fn port(text: &str) -> Option<u16> {
        let Ok(port) = text.parse::<u16>() else { return None };
        (1024..=49151).contains(&port).then_some(port)
    }

    pub fn kind(c: char, byte: u8) -> &'static str {
        if matches!(c, 'a'..='f' | '_') { "name" } else if byte == b'\\n' { "end" } else { "?" }
    }

    pub fn total(items: &[i8], bonus: Option<i8>) -> i32 {
        let mut sum = 0;
        for item in items {
            if *item > 3 { sum += *item as i32; }
        }
        if items.len() > 2 { sum + bonus.unwrap_or(1) as i32 } else { sum }
    }

    pub fn send(file: &std::fs::File, size: usize) -> bool {
        size > 10 && file.metadata().is_ok()
    }
"""

FAULTS = """
    const BANDS: [(u32, u32, &str); 3] = [(0, 10, "a"), (10, 20, "b"), (21, 30, "c")];

    pub fn order(n: i32) -> u8 { if n > 10 { 1 } else if n > 20 { 2 } else { 3 } }

    pub fn guard(n: i32) -> bool { if n < 0 && n > 100 { return false; } true }

    pub fn strict(n: i32) -> u8 {
        let mut fee = 0;
        if n < 18 { fee = 1; } else if n > 18 { fee = 2; }
        fee
    }

    pub fn sliver(x: f64) -> u8 {
        if x < 18.5 { 1 } else if x >= 18.5 && x <= 24.9 { 2 }
        else if x >= 25.0 && x <= 29.9 { 3 } else { 4 }
    }

    pub fn ranges(n: u8) -> u8 { match n { 0..=10 => 1, 10..=20 => 2, _ => 3 } }

    pub fn table(n: u32) -> Option<&'static str> {
        BANDS.iter().find(|(low, high, _)| n >= *low && n <= *high).map(|band| band.2)
    }
"""

SOUND = """
    fn bump(n: &mut u8) { *n += 5; }

    pub fn borrowed(mut n: u8) -> u8 {
        if n < 3 { bump(&mut n); if n > 4 { return 1; } }
        0
    }

    pub fn captured(mut n: u8) -> u8 {
        if n < 3 { let mut add = || n += 5; add(); if n > 4 { return 1; } }
        0
    }

    pub fn shadowed(n: u8) -> u8 { if n < 3 { let n = n + 5; if n > 4 { return 1; } } 0 }

    pub fn wraps(n: u8) -> u8 { if n > 200 && n.wrapping_add(100) < 100 { 1 } else { 0 } }

    pub fn platform(n: u64) -> u8 { if n > usize::MAX as u64 { 1 } else { 0 } }

    pub fn nested(n: Option<Option<u8>>) -> u8 {
        match n { None => 0, Some(None) => 1, Some(Some(n)) if n > 3 => 2, _ => 3 }
    }

    pub fn demanded(n: i8) -> u8 { match n { n if n < 0 => 1, n if n >= 0 => 2, _ => 3 } }

    #[derive(Clone, Copy)]
    pub struct Point { x: u8 }

    pub fn copied(p: Point) -> u8 {
        let mut q = p;
        q.x = 0;
        if p.x > 5 { q.x } else { 2 }
    }
"""


def rustc_tests(project, root, *options):
    """Builds a crate's tests, and gives how many passed and how many were ignored."""
    project.run(tool("rustc"), "--test", "--edition=2021", *options, "-o", "tests.bin", root)
    summary = project.run(project / "tests.bin").stdout
    return tuple(map(int, re.search(r"(\d+) passed; 0 failed; (\d+) ignored", summary).groups()))


def write_twice(project, *targets):
    project.fencepost("gen", "--write", *targets)
    written = project.files()
    project.fencepost("gen", "--write", *targets)
    assert project.files() == written


def test_written_tests_pass_and_are_read_back(project):
    project.write("Cargo.toml", MANIFEST)
    project.write("src/lib.rs", "pub mod limits;\npub mod rules;\n")
    project.write("src/limits.rs", LIMITS)
    project.write("src/rules.rs", RULES)
    write_twice(project, "src/limits.rs")
    write_twice(project, "src/rules.rs")
    passed, ignored = rustc_tests(project, "src/lib.rs", "-Dwarnings")
    assert passed >= 11 and ignored >= 1
    assert "Err(Refusal::TooOld { .. })" in project.read("src/limits.rs")


def test_each_kind_of_fault_is_found(project):
    project.write("lib.rs", FAULTS)
    assert {(it["subject"], it["code"]) for it in project.check()} == {
        ("order", "unreachable"),
        ("guard", "unreachable"),
        ("strict", "gap"),
        ("sliver", "gap"),
        ("ranges", "overlap"),
        ("table", "overlap"),
    }


def test_sound_code_gets_no_warning(project):
    project.write("lib.rs", SOUND)
    assert project.check() == []


FEE = "pub fn fee(age: u8) -> u8 {\n    if age < 18 { 1 } else { 2 }\n}\n"


@pytest.mark.parametrize(
    ("files", "changed"),
    [
        ({"lib.rs": f"#![no_std]\npub mod inner {{\n{FEE}}}\n"}, "lib.rs"),
        ({"lib.rs": FEE + "#[cfg(test)]\nmod tests { #[test] fn fee() {} }\n"}, "lib.rs"),
        ({"lib.rs": FEE + "#[cfg(test)]\nmod tests;\n", "tests.rs": ""}, "tests.rs"),
    ],
)
def test_tests_go_into_the_test_module(project, files, changed):
    for name, text in files.items():
        project.write(name, text)
    write_twice(project, "lib.rs")
    assert [name for name, text in files.items() if project.read(name) != text] == [changed]
    assert rustc_tests(project, "lib.rs", "-Dwarnings")[0] >= 1


def test_written_tests_pass_the_lints_of_their_crate(project):
    source = """
        #![deny(rust_2018_idioms, unused_qualifications, let_underscore_drop)]
        #![cfg_attr(not(test), no_std)]
        pub struct Word<'a>(pub &'a str);
        pub fn count<'a, I: IntoIterator<Item = Word<'a>>>(words: I, most: usize) -> bool {
            words.into_iter().count() <= most
        }
        pub fn is_long<T: AsRef<[u8]>>(items: T) -> bool { items.as_ref().len() > 2 }
        #[deprecated]
        pub fn span(range: core::ops::Range<usize>) -> usize {
            assert!(range.start <= range.end);
            range.end - range.start
        }
    """
    project.write("lib.rs", source)
    write_twice(project, "lib.rs")
    assert rustc_tests(project, "lib.rs", "-Dwarnings")[0] >= 3


def test_a_project_that_tests_from_outside_gets_only_the_missing_cases_there(project):
    project.write("Cargo.toml", MANIFEST + "[workspace]\n")
    project.write("src/lib.rs", FEE)
    project.write("tests/fees.rs", "#[test]\nfn child() {\n    assert_eq!(shop::fee(17), 1);\n}\n")
    assert [it["code"] for it in project.check("src")] == ["missing-boundary"]
    write_twice(project, "src/lib.rs")
    assert project.read("src/lib.rs") == FEE and project.check("src") == []
    assert "2 passed" in project.run(tool("cargo"), "test", "--offline", "--test", "fees").stdout


def test_a_macro_of_the_project_is_not_taken_for_its_namesake(project):
    source = "macro_rules! warn { () => { return 7 }; }\n"
    project.write("lib.rs", source + "pub fn f(n: u8) -> u8 { if n > 3 { warn!(); } 1 }\n")
    expected = {it["inputs"]["n"]: it["expected"] for it in project.gen("lib.rs")}
    assert (expected[3], expected[4]) == ({"returns": 1}, {"returns": 7})


def test_a_case_that_panics_is_written_once(project):
    project.write("lib.rs", "pub fn f(n: u8) -> u8 { if n > 3 { panic!() } n }\n")
    write_twice(project, "lib.rs")
    assert project.read("lib.rs").count("#[should_panic") == 1


CIRCULAR = """
    pub trait Source { type Item; }
    pub struct Wrap<T>(T);
    pub struct Unit;
    impl Source for Unit { type Item = u8; }
    impl Source for Wrap<<Unit as Source>::Item> { type Item = u8; }
    impl<S: Source> Source for (S, Wrap<S::Item>) { type Item = u8; }
    pub fn first<S: Source>(_: S, _: S::Item, n: u8) -> u8 { if n > 3 { 1 } else { 2 } }
"""


@pytest.mark.parametrize(
    "source",
    [
        CIRCULAR,
        "pub fn first(n: u8) -> u8 { if n > 3 { break; } 1 }",
        "pub fn first(n: u8) -> u8 { if n > 3 { continue 'none } else { 1 } }",
    ],
)
def test_the_analysis_goes_on_past_what_it_cannot_resolve(project, source):
    project.write("lib.rs", source)
    assert {3, 4} <= {it["inputs"]["n"] for it in project.gen("lib.rs")}
