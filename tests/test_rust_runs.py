"""What is worked out only for runs, rustc confirms: the prelude, loans, generics and macros."""

import json
import random
import re
from pathlib import Path

from test_rust import rustc_tests, write_twice

SAMPLES = Path(__file__).parent / "runs"
TEXTS = ["", "a", "a,b,,c", " aA1 ", "12", "-7", "aaa", "b,a"]
VARIANTS = 3
IMPORTS = "use std::collections::{BTreeSet, HashMap, VecDeque};\nuse std::fmt::Write;\n"


def expressions():
    """Each line is `type: code`, in which s, t, v, w, a, b and n have random values."""
    lines = (SAMPLES / "expressions.txt").read_text().splitlines()
    return [line.split(": ", 1) for line in lines if line]


def function(rng, name, result, code):
    def numbers():
        return [rng.randint(-3, 6) for _ in range(rng.choice([0, 2, 3, 5]))]

    values = {
        "s: &str": json.dumps(rng.choice(TEXTS)),
        "t: String": f"{json.dumps(rng.choice(TEXTS))}.to_string()",
        "v: Vec<i32>": f"vec!{numbers()}",
        "w: Vec<i32>": f"vec!{numbers()}",
        "a: i32": rng.choice([-130, -7, 0, 5, 1000]),
        "b: u8": rng.choice([0, 3, 65, 97, 200]),
        "n: usize": rng.randrange(3),
    }
    used = [f"let mut {it} = {value};" for it, value in values.items() if has(code, it[0])]
    body = f"let _ = k == 9;\n{' '.join(used)}\n{code}"
    return f"pub fn {name}(k: u8) -> {result} {{\n{body}\n}}\n"


def has(code, name):
    return re.search(rf"\b{name}\b", code)


def answered(project, path):
    """The functions for which some case has a result."""
    cases = json.loads(project.fencepost("gen", "--format", "json", path).stdout)
    return {it["subject"] for it in cases if "returns" in (it["expected"] or {})}


def test_the_prelude_agrees_with_the_standard_library(project):
    rng, all_of_them = random.Random(1), expressions()
    functions = [
        function(rng, f"e{number}_{variant}", *expression)
        for number, expression in enumerate(all_of_them)
        for variant in range(VARIANTS)
    ]
    project.write("lib.rs", IMPORTS + "".join(functions))
    known = {int(name[1:].split("_")[0]) for name in answered(project, "lib.rs")}
    assert [code for number, (_, code) in enumerate(all_of_them) if number not in known] == []
    project.fencepost("gen", "--write", "lib.rs")
    passed, _ = rustc_tests(project, "lib.rs", "--cap-lints=allow")
    assert passed >= len(functions) * 0.9


def test_each_kind_of_function_gets_a_test_that_passes(project):
    source = (SAMPLES / "kinds.rs").read_text()
    project.write("lib.rs", source)
    known = {name.split(".")[-1] for name in answered(project, "lib.rs")}
    assert set(re.findall(r"pub fn (\w+)", source)) - known == set()
    write_twice(project, "lib.rs")
    passed, _ = rustc_tests(project, "lib.rs", "-Dwarnings", "-Adead_code")
    assert passed >= len(known)


def test_no_run_skips_a_drop_or_a_clone_that_is_written_by_hand(project):
    code = """
        use std::cell::Cell;
        struct Guard<'a>(&'a Cell<i32>);
        impl Drop for Guard<'_> { fn drop(&mut self) { self.0.set(7); } }
        struct W(i32);
        impl Clone for W { fn clone(&self) -> Self { W(self.0 + 1) } }
        #[derive(Clone)]
        struct Outer(W);
        #[derive(Clone)]
        struct Plain(i32);
    """
    bodies = {
        "dropped": "let cell = Cell::new(1); { let _g = Guard(&cell); } cell.get()",
        "copied": "let a = Cell::new(1); let b = a.clone(); a.set(2); b.get()",
        "lazy": "let a = Cell::new(1); let _ = [2].iter().map(|it| a.set(*it)); a.get()",
        "repeated": "vec![W(1); 2][0].0",
        "nested": "Outer(W(1)).clone().0 .0",
        "listed": "vec![W(1)].to_vec()[0].0",
        "resized": "let mut all: Vec<W> = Vec::new(); all.resize(2, W(1)); all[0].0",
        "direct": "W(1).clone().0",
        "derived": "vec![Plain(1); 2].clone()[0].0",
    }
    for name, body in bodies.items():
        code += f"pub fn {name}(n: u8) -> i32 {{ if n < 3 {{ return 0; }} {body} }}\n"
    project.write("lib.rs", code)
    known = [it for it in project.gen("lib.rs") if (it["expected"] or {}).get("returns")]
    results = {(it["subject"], it["expected"]["returns"]) for it in known}
    assert results == {("direct", 2), ("derived", 1)}


def test_a_second_write_has_nothing_to_add_where_some_cases_cannot_be_written(project):
    code = """
        pub fn fee(age: u8) -> u8 { if age < 18 { 1 } else { 2 } }
        pub struct Guard(u8);
        impl Drop for Guard { fn drop(&mut self) { if self.0 > 3 { self.0 = 0; } } }
    """
    project.write("lib.rs", code)
    project.fencepost("gen", "--write", "lib.rs")
    assert "Nothing to add" in project.fencepost("gen", "--write", "lib.rs").stdout
