"""MC/DC, BOR, BRO and BRE, with brute force as the referee."""

import random
import re
from itertools import combinations, product

import pytest

from benchmark_mcdc import FORMS, as_function, in_words, names_in, paired, rows_of, written


def formula(leaves, dice):
    if len(leaves) == 1:
        return dice.choice(["", "", "!"]) + leaves[0]
    cut = dice.randrange(1, len(leaves))
    left, right = formula(leaves[:cut], dice), formula(leaves[cut:], dice)
    return f"{dice.choice(['', '', '!'])}({left} {dice.choice(['&&', '||'])} {right})"


def generated(project, form, symbols, technique="mcdc"):
    name, text = written(form, symbols)
    project.write(name, text)
    return project.gen(name, "--technique", technique)


def inputs(cases):
    return [tuple(case["inputs"].values()) for case in cases]


@pytest.mark.parametrize("form", FORMS)
def test_a_formula_that_reads_each_condition_once_needs_one_case_more(project, form):
    for count in (2, 7, 40):
        symbols = formula([f"c{at:02}" for at in range(count)], random.Random(f"{form}{count}"))
        rows = rows_of(generated(project, form, symbols))
        assert (len(rows), len(paired(symbols, rows))) == (count + 1, count), symbols


@pytest.mark.parametrize("form", ["effect", "class", "python branches"])
def test_coupled_conditions_get_every_pair_that_exists_in_the_fewest_cases(project, form):
    for seed in range(12):
        dice = random.Random(seed)
        symbols = formula([*"abcd", *dice.choices("abcd", k=4)], dice)
        every = list(product([False, True], repeat=4))
        wanted, rows = paired(symbols, every), rows_of(generated(project, form, symbols))
        assert paired(symbols, rows) == wanted, symbols
        fewer = combinations(every, len(rows) - 1) if wanted else []
        assert all(paired(symbols, it) != wanted for it in fewer), symbols


def test_a_condition_without_a_unique_cause_pair_gets_a_masking_one(project):
    spec = "spec s {\n input x: int\n cause a, b\n effect ok: x < 5 and a or x >= 5 and b\n}"
    project.write("s.fence", spec)
    rows = {(x < 5, a, b) for x, a, b in inputs(project.gen("s.fence", "--technique", "mcdc"))}
    # Each comparison decides where its flag is set and the other term is false.
    assert {low for low, a, b in rows if a and (low or not b)} == {True, False}
    assert {low for low, a, b in rows if b and not (low and a)} == {True, False}
    shown = project.fencepost("show", "s.fence").stdout
    assert len(re.findall(r"^  x [<>]=? 5 .*, masking$", shown, re.M)) == 2


def test_null_is_a_value_like_any_other_in_a_spec(project):
    spec = "spec s {\n input x: int?\n partition p {\n yes: x == null or x > 5\n no: otherwise\n}}"
    project.write("s.fence", spec)
    rows = inputs(project.gen("s.fence", "--technique", "mcdc"))
    assert sorted(-1 if x is None else x > 5 for [x] in rows) == [-1, False, True]


GUARDED = """
    def fee(age: int | None, member: bool) -> int:
        if age is not None and age > 64 or member:
            return 5
        return 10
"""


def test_written_tests_pass_and_hold_the_pairs_of_a_short_circuit(project):
    project.write("fee.py", GUARDED)
    assert "short circuit  no" in project.fencepost("show", "fee.py").stdout
    project.fencepost("gen", "fee.py", "--technique", "mcdc", "--write")
    assert "4 passed" in project.pytest().stdout
    pairs = project.fencepost("show", "fee.py").stdout.split("Independence pairs")[1]
    assert len(re.findall(r"\d and \d.* yes$", pairs, re.M)) == 3


def test_any_pairs_in_the_tests_count(project):
    project.write("f.py", "def f(a: bool, b: bool, c: bool):\n    return (a or b) and c\n")
    # More cases than the least, and `c` is paired where both `a` and `b` hold.
    rows = [(1, 1, 1), (1, 1, 0), (0, 0, 1), (0, 1, 1)]
    calls = "".join(f"    f{tuple(map(bool, row))}\n" for row in rows)
    project.write("test_f.py", f"from f import f\ndef test_f():\n{calls}")
    assert project.gen("f.py", "--technique", "mcdc", "--missing") == []


def test_the_editor_shows_the_pairs_and_offers_the_tests(project, start_editor):
    project.write("fee.py", GUARDED)
    editor = start_editor()
    editor.open("fee.py")
    place = {"line": 0, "character": 5}
    assert "Independence pairs" in str(editor.about("hover", "fee.py", position=place))
    selection = {"range": {"start": place, "end": place}, "context": {"diagnostics": []}}
    assert "Insert MC/DC tests" in str(editor.about("codeAction", "fee.py", **selection))


def mutants(text, swaps):
    for found in re.finditer("|".join(map(re.escape, swaps)), text):
        yield from (text[: found.start()] + new + text[found.end() :] for new in swaps[found[0]])


@pytest.mark.parametrize("form", ["effect", "java"])
def test_bor_exposes_every_wrong_boolean_operator(project, form):
    for seed in range(10):
        symbols = formula(list("abcdefg"), random.Random(seed))
        rows, right = rows_of(generated(project, form, symbols, "bor")), as_function(symbols)
        assert len(rows) <= len(names_in(symbols)) + 1
        for wrong in map(as_function, mutants(symbols, {"&&": ["||"], "||": ["&&"], "!": [""]})):
            assert any(wrong(*row) != right(*row) for row in rows), symbols


@pytest.mark.parametrize("technique", ["bro", "bre"])
def test_relational_faults_are_exposed(project, technique):
    operators = [" < ", " <= ", " > ", " >= ", " == ", " != "]
    swaps = {old: [new for new in operators if new != old] for old in operators}
    swaps |= {"10": ["9", "11"]} if technique == "bre" else {}
    for seed in range(8):
        dice = random.Random(seed)
        leaves = [f"({name}{dice.choice(operators)}10)" for name in ("a", "b", "c - d")]
        code = in_words(formula(leaves, dice)).replace("not =", "!=")
        project.write("f.py", f"def f(a: int, b: int, c: int, d: int):\n    return {code}\n")
        rows = [case["inputs"] for case in project.gen("f.py", "--technique", technique)]
        assert len(rows) <= 7
        for wrong in mutants(code, swaps):
            assert any(eval(wrong, dict(row)) != eval(code, dict(row)) for row in rows), wrong


def test_bre_lets_a_condition_decide_where_its_neighbours_cannot(project):
    leap = "y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)"
    project.write("f.py", f"def f(y: int):\n    return {leap}\n")
    years = [case["inputs"]["y"] for case in project.gen("f.py", "--technique", "bre")]
    assert any(year % 4 == 0 and year % 100 != 0 for year in years)


def test_a_case_has_at_most_one_invalid_value(project):
    project.copy_examples("transfer.fence")
    rows = inputs(project.gen("transfer.fence", "--technique", "mcdc"))
    faults = [
        (not 0 < float(amount) <= 500, not re.fullmatch(r"\d{6}", code)) for amount, code in rows
    ]
    assert set(faults) == {(False, False), (True, False), (False, True)}
