"""Cause-effect graphs: their findings, their tables and their pictures."""

import random
from itertools import product

import pytest

from benchmark_mcdc import in_words
from test_predicates import formula

CAUSES = "abcde"
TIES = {
    "exclusive {}, {}, {}": lambda *held: sum(held) <= 1,
    "inclusive {}, {}, {}": lambda *held: any(held),
    "at_least_one {}, {}, {}": lambda *held: any(held),
    "one_of {}, {}, {}": lambda *held: sum(held) == 1,
    "{} requires {}, {}": lambda first, *rest: not first or all(rest),
}


@pytest.mark.parametrize("seed", range(25))
def test_findings_and_cases_agree_with_brute_force(project, seed):
    dice = random.Random(seed)
    ties = [(tie, dice.sample(CAUSES, 3)) for tie in dice.sample(list(TIES), 2)]
    step, x, y = (in_words(formula(dice.sample(CAUSES, 3), dice)) for _ in range(3))
    lines = [f"cause {', '.join(CAUSES)}", *(tie.format(*names) for tie, names in ties)]
    lines += [f"let step = {step}", f"effect x: {x} and step", f"effect y: {y}", "x masks y"]
    project.write("g.fence", "spec g {\n" + "\n".join(lines) + "\n}\n")

    def effects(row):
        first = eval(f"({x}) and ({step})", dict(row))
        return {"x": first, "y": eval(y, dict(row)) and not first}

    rows = [dict(zip(CAUSES, row)) for row in product([False, True], repeat=len(CAUSES))]
    rows = [row for row in rows if all(TIES[tie](*map(row.get, names)) for tie, names in ties)]
    possible = {name for row in rows for name, holds in effects(row).items() if holds}
    words = [finding["message"].split() for finding in project.check("g.fence")]
    assert {it[2] for it in words if it[1] == "effect"} == {"x", "y"} - possible
    cases = project.gen("g.fence", "--technique", "table")
    assert all(case["inputs"] in rows for case in cases)
    assert all(case["expected"] == {"returns": effects(case["inputs"])} for case in cases)
    seen = {name for case in cases for name, holds in effects(case["inputs"]).items() if holds}
    assert seen == possible


def test_the_table_grows_with_the_graph(project):
    terms = " or ".join(f"a{at} and b{at}" for at in range(20))
    causes = ", ".join(f"a{at}, b{at}" for at in range(20))
    project.write("g.fence", f"spec g {{\ncause {causes}\neffect x: {terms}\n}}\n")
    results = [case["expected"]["returns"] for case in project.gen("g.fence", "--technique=table")]
    assert (results.count(True), results.count(False)) == (20, 2)


@pytest.mark.parametrize(
    ("lines", "words", "line", "related"),
    [
        ("exclusive a, b\na requires b\ninclusive a, c", "cause a can never hold", 2, [3, 4]),
        ("one_of a, b\ninclusive b, c\nrequire a and b", "contradict", 1, [3, 5]),
        ("effect x: a\neffect y: a and b\nx masks y", "always masked by x", 4, [3]),
        ("effect x: a\nx masks z", "`z` is no effect", 4, []),
        ("effect x: a\nx masks x", "in terms of itself", 4, []),
        ("exclusive a", "another cause", 3, []),
        ("effect x: 5", "Expected a condition", 3, []),
    ],
)
def test_a_fault_has_its_place_and_cause(project, lines, words, line, related):
    project.write("g.fence", f"spec g {{\ncause a, b, c\n{lines}\n}}\n")
    [finding] = project.check("g.fence")
    assert words in finding["message"] and finding["line"] == line
    assert sorted(it["line"] for it in finding.get("related", [])) == related


def test_a_function_is_compared_with_the_effects_and_tested_by_them(project):
    project.copy_examples("dispenser.fence")
    spec = project.read("dispenser.fence").replace("dispenser {", 'dispenser for "m.py" {')
    project.write("dispenser.fence", spec)
    source = """
        def dispenser(cents: int, tea: bool, coffee: bool, cups: int) -> dict[str, bool]:
            chosen, paid = tea or coffee, cents >= 150
            return {
                "pour": paid and chosen and cups > 0,
                "ask_more": chosen and not paid,
                "sold_out": cups == 0,
            }
    """
    project.write("m.py", source)
    assert {it["code"] for it in project.check("dispenser.fence")} == {"missing-boundary"}
    project.fencepost("gen", "dispenser.fence", "--write")
    project.pytest()
    assert project.check("dispenser.fence") == []
    project.write("m.py", source.replace(" and cups > 0", ""))
    assert "spec-mismatch" in [it["code"] for it in project.check("dispenser.fence")]
    project.pytest(status=1)


def test_the_report_draws_the_graph_and_keeps_text_as_text(project):
    spec = 'spec g {\ninput s: string\ncause a\neffect x: s == "<b>" and not a\n}\n'
    project.write("g.fence", spec)
    page = project.fencepost("report", "g.fence", "-o", "-").stdout
    figure = page.split("Causes and effects</figcaption>")[1].split("</svg>")[0]
    assert "&lt;b&gt;" in figure and "<b>" not in figure
    assert (figure.count('class="area box"'), figure.count('class="link"')) == (3, 2)


def test_a_step_that_is_read_twice_does_not_double_the_table(project):
    steps = [f"let s{at + 1} = s{at} and x{at} or not s{at} and y{at}" for at in range(9)]
    causes = [f"cause x{at}, y{at}" for at in range(9)]
    lines = ["spec g {", "cause s0", *causes, *steps, "effect e: s9", "}"]
    project.write("g.fence", "\n".join(lines))
    assert 4 <= len(project.gen("g.fence", "--technique=table")) <= 4 * len(lines)
