"""Combinatorial suites from specs, functions and model files."""

from itertools import combinations, product

import pytest


def tuples(rows, strength=2):
    return {part for row in rows for part in combinations(enumerate(row), strength)}


def table(done):
    return [tuple(line.split("\t")) for line in done.stdout.splitlines()[1:]]


def inputs(cases):
    return [tuple(case["inputs"].values()) for case in cases]


def pict(project, model, *options):
    project.write("m.txt", model)
    return table(project.fencepost("pict", "m.txt", *options))


def test_a_spec_combines_its_valid_classes_and_has_the_others_once(project):
    project.copy_examples("printer.fence")
    rows = inputs(project.gen("printer.fence"))
    plain = [(*row[:3], row[3] > 1) for row in rows if 1 <= row[3] <= 99]
    flag = [False, True]
    every = product(["a4", "a3", "letter", "envelope"], ["one", "two"], flag, flag)
    assert tuples(plain) == tuples(row for row in every if row[:2] != ("envelope", "two"))
    assert (len(plain), len(rows)) == (8, 11)


def test_arithmetic_rules_out_a_triple_and_a_group_has_its_own_strength(project):
    spec = """
        spec s {
          input a, b, c: int in [0..9] {
            low: < 5
            high: >= 5
          }
          input d: bool
          require a + b + c < 15
          combine each
          combine strength 3 of a, b, c
        }"""
    project.write("s.fence", spec)
    rows = inputs(project.gen("s.fence"))
    assert all(sum(row[:3]) < 15 for row in rows)
    assert len({tuple(value >= 5 for value in row[:3]) for row in rows}) == len(rows) == 7


def test_existing_tests_are_seed_rows(project):
    source = """
        def fee(age: int, member: bool, abroad: bool) -> int:
            total = 10
            if age < 18:
                total -= 5
            if member:
                total -= 1
            if abroad:
                total += 20
            return total
        """
    project.write("fee.py", source)
    test = "from fee import fee\n\n\ndef test_adult():\n    assert fee(40, True, True) == 29\n"
    project.write("test_fee.py", test)
    command = ["gen", "fee.py", "--technique", "pairwise", "--write"]
    first = project.fencepost(*command)
    assert "3 of the 12 combinations" in first.stderr and "Added 3 cases" in first.stdout
    assert "4 passed" in project.pytest().stdout
    second = project.fencepost(*command)
    assert "12 of the 12" in second.stderr and "Nothing to add" in second.stdout


def test_base_choice_varies_one_input_at_a_time(project):
    project.write("m.pict", "A: 1, 2 (5)\nB: x, y, z\n")
    rows = inputs(project.gen("m.pict", "--technique", "base"))
    assert rows == [(2, "x"), (1, "x"), (2, "y"), (2, "z")]


def test_pict_constraints(project):
    model = """
        OS: Win10, Win11, Linux
        Low: 1, 2, 3
        High: <Low>
        NOT ([Low] > [High]);
        IF [os] LIKE "win*"
        # A comment inside a constraint.
        THEN [Low] IN {1, 2} ELSE [High] <> 1;
        """
    every = product(["Win10", "Win11", "Linux"], "123", "123")
    allowed = {
        (os, low, high)
        for os, low, high in every
        if low <= high and (high != "1" if os == "Linux" else low != "3")
    }
    rows = pict(project, model)
    assert set(rows) <= allowed and tuples(rows) == tuples(allowed)
    assert set(pict(project, model, "/o:max")) == allowed


def test_pict_negative_values_aliases_and_results(project):
    rows = pict(project, 'A: a|b, ~n\nB: 1, 2, ~0\n$R: y, n\nIF [B] = 2 THEN [$R] = "y";')
    rest = [("1", "?"), ("1", "?"), ("2", "y"), ("2", "y"), ("~0", "?")]
    assert sorted(row[1:] for row in rows) == rest
    assert sorted(row[0] for row in rows) == ["a", "a", "b", "~n", "~n"]


def test_a_pict_sub_model_is_crossed_as_one_parameter(project):
    rows = pict(project, "A: 0, 1\nB: 0, 1\nC: 0, 1\nD: x, y, z\n{ A, B, C } @ 2")
    assert (len({row[:3] for row in rows}), len(rows)) == (4, 12)


def test_pict_seed_rows_come_first_and_are_counted(project):
    project.write("seeds.txt", "B\tA\ny\t2\n")
    model = "A: 1; 2\nB: x; y\nC: p; q"
    assert pict(project, model, "/d:;", "-e:seeds.txt")[0][:2] == ("2", "y")
    statistics = project.fencepost("pict", "m.txt", "/d:;", "/e:seeds.txt", "/s").stdout
    assert "Combinations:   12\n" in statistics and "In seed rows:   1\n" in statistics


def test_acts_arithmetic_relations_and_test_set(project):
    model = """
        [Parameter]
        a (int) : 1, 2, 3
        b (int) : 1, 2, 3
        on (boolean) : true, false
        [Relation]
        R1 : (a, b, on, 3)
        [Constraint]
        (a + b) * 2 > 8 => !on
        [Test Set]
        a, b, on
        3, 3, *
        """
    project.write("m.txt", model)
    rows = inputs(project.gen("m.txt", "--from", "acts"))
    every = product([1, 2, 3], [1, 2, 3], [False, True])
    assert sorted(rows) == [(a, b, on) for a, b, on in every if a + b <= 4 or not on]
    assert rows[0] == (3, 3, False)


def test_tsl_frames(project):
    spec = """
        Parameters:
          File:
            empty.    [property none]
            full.
            missing.  [error]
          Matches:
            one.      [if !none]
            many.     [if !none] [single]
        """
    project.write("m.tsl", spec)
    frames = [("empty", None), ("full", "one"), ("missing", None), (None, "many")]
    assert inputs(project.gen("m.tsl")) == frames


@pytest.mark.parametrize(
    ("name", "text", "place", "words", "related"),
    [
        ("m.pict", "Size: 1, 2\nB: 1\n[Szie] = 1;", (3, 2), "Did you mean `Size`", []),
        ("m.pict", 'A: 1, 2\r\nB: 1\r\n[A] = "1";', (3, 7), "is numeric", []),
        ("m.pict", "A: 1, 2\nB: 1, 2\n[A] <= [B];\n[B] = 1 OR [A] = 1;", (1, 7), "A = 2", [3, 4]),
        ("m.pict", "A: 1, 2\nB: 1\n[A] = 1;\n[B] = 1;\n[A] = 2;", (5, 1), "No row", [3]),
        ("m.acts", "[Parameter]\na (int) : 1\n[Constraint]\na > b", (4, 5), "no parameter", []),
        ("m.tsl", "A:\n  x. [if odd]\n  y.", (2, 10), "no earlier property", []),
        ("m.fence", "spec s {\n  combine twice\n}", (2, 11), "`pairwise`", []),
    ],
)
def test_a_fault_has_its_place_and_cause(project, name, text, place, words, related):
    project.write(name, text)
    [finding] = project.check(name)
    assert (finding["line"], finding["column"]) == place
    assert words in finding["message"]
    assert [other["line"] for other in finding["related"]] == related


def test_weights_in_a_spec_fill_free_cells_and_order_the_rows(project):
    spec = """
        spec s {
          input a, b: enum(p, q, r, s, t)
          input n: int {
            few: < 10
            many: >= 10
          }
          input gift: bool
          combine weight 1000 of many, not gift
        }"""
    project.write("s.fence", spec)
    heavy = [(n >= 10) + (not gift) for _, _, n, gift in inputs(project.gen("s.fence"))]
    assert len(heavy) == 25 and heavy == sorted(heavy, reverse=True)
    # Each of the five values of `a` needs one row with each light class, and little more.
    assert sum(heavy) >= 2 * (25 - 8)


def test_an_input_exists_only_when_another_has_a_value(project):
    spec = """
        spec s {
          input paper: enum(plain, envelope)
          input flap: int in [1..9] when paper == envelope {
            short: < 5
            long: >= 5
          }
          input colour: bool
          combine pairwise
        }"""
    project.write("s.fence", spec)
    assert project.check("s.fence") == []
    rows = {(paper, flap and flap >= 5) for paper, flap, _ in inputs(project.gen("s.fence"))}
    assert rows == {("plain", None), ("envelope", False), ("envelope", True)}


def test_a_sub_model_keeps_its_rows_under_a_constraint_across_it(project):
    rows = pict(project, "A: 1, 2, 3\nB: 2, 3, 4\nC: x, y, z\n{ A, C } @ 1\n[A] < [B];")
    assert (len({(a, c) for a, _, c in rows}), len(rows)) == (3, 6)
    assert len(pict(project, "A: 1, 2\nB: 1, 2\n{ A, B }")) == 2
    assert len(pict(project, "A: 1, 2\nB: 1, 2\n{ A, B }", "/o:2")) == 4


def test_the_editor_writes_the_rows_of_a_model_and_keeps_other_files(project, start_editor):
    project.write("m.pict", "A: 1, 2\nB: x, y\nC: p, q\n")
    project.write("m.tsv", "mine\n")
    editor = start_editor()
    editor.open("m.pict")
    [action] = [it for it in editor.actions("m.pict", "B") if "combinations" in it["title"]]
    editor.choose(action)
    editor.save_all()
    assert project.read("m.2.tsv") == project.fencepost("gen", "m.pict", "--format=tsv").stdout
    assert project.read("m.tsv") == "mine\n"


def test_the_editor_inserts_pairwise_tests(project, start_editor):
    source = "def f(a: bool, b: bool, c: bool):\n    return 1 if a or b and c else 0\n"
    project.write("f.py", source)
    editor = start_editor()
    editor.open("f.py")
    [action] = [it for it in editor.actions("f.py", "a or") if "pairwise" in it["title"]]
    editor.choose(action)
    editor.save_all()
    assert "4 passed" in project.pytest().stdout
