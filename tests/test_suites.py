"""`compare`, `regress` and `reduce`, from the command line and from the editor."""

import json

import pytest

from conftest import tool
from lsp_client import BARE

FEES = """
    def fee(age: int) -> int:
        if age < 18:
            return 0
        return 10 if age < 65 else 5

    def fee_by_table(age: int) -> int:
        for limit, price in [(18, 0), (65, 10)]:
            if age < limit:
                return price
        return 5

    def fee_new(age: int) -> int:
        if age >= 700:
            return 4
        return 0 if age < 18 else 10 if age < 65 else 5
"""


def report(project, command, *args, status):
    return json.loads(project.fencepost(command, *args, "--format=json", status=status).stdout)


def verdicts(difference):
    return [answer["verdict"] for answer in difference["answers"]]


def test_the_least_differing_input_is_found_and_the_odd_one_is_outvoted(project):
    project.write("fees.py", FEES)
    same = report(project, "compare", "fees.py::fee", "fees.py::fee_by_table", status=0)
    assert same["tried"] > 20 and not same["undecided"]
    names = [f"fees.py::{name}" for name in ("fee", "fee_new", "fee_by_table")]
    [difference] = report(project, "compare", *names, status=1)["differences"]
    assert (difference["inputs"], verdicts(difference)) == ({"age": 700}, [None, "outvoted", None])


def test_a_port_is_compared_across_languages(project):
    project.write("half.py", "def half(n: int):\n    return n // 2\n")
    project.write("half.go", "package half\nfunc Half(n int) int { return n / 2 }\n")
    assert project.fencepost("compare", "half.py", "half.go", status=1).stdout.splitlines() == [
        "For n = -1:",
        "  half.py returns -1",
        "  half.go returns 0",
    ]


def test_what_is_not_modelled_is_compared_only_by_running(project):
    project.write(
        "a.py", "import zlib\ndef f(n: int):\n    return zlib.adler32(b'') * min(n, 99)\n"
    )
    project.write("b.cjs", "exports.f = (n) => Reflect.get([Math.min(n, 40)], 0);\n")
    assert "takes running" in project.fencepost("compare", "a.py", "b.cjs", status=2).stderr
    [difference] = report(project, "compare", "a.py", "b.cjs", "--run", status=1)["differences"]
    assert difference["inputs"] == {"n": 41}


def test_a_spec_judges_by_its_outcomes_and_its_acceptance_tests(project):
    project.write("a.py", "def net(price: int):\n    return price - 30 if price > 20 else price\n")
    spec = 'spec net for "a.py"::net {{\n  input price: int in [0..100]{}\n}}\n'
    project.write("a.fence", spec.format(" {\n  low: <= 9 -> price\n  high: > 9 -> price - 30\n}"))
    [difference] = report(project, "compare", "a.py", status=1)["differences"]
    assert (difference["inputs"], verdicts(difference)) == ({"price": 10}, ["against-spec", None])

    project.write("a.fence", spec.format("\n  ensure result >= 0"))
    assert project.fencepost("compare", "a.fence", status=1).stdout.splitlines() == [
        "For price = 21:",
        "  net returns -9, which fails `ensure result >= 0`",
    ]
    assert {finding["code"] for finding in project.check()} >= {"spec-mismatch"}
    assert all(it["expected"] is None for it in project.gen("a.py") if it["inputs"]["price"] == 21)


@pytest.mark.parametrize(
    ("result", "holds", "fails"),
    [
        ("[n, n]", "len(result) == 2 and all(x in result: x == n)", "result[0] > n"),
        ("'a' * n", 'result matches "a*"', 'result != "aaa"'),
        ("{'net': n, 'ok': True}", "result.net == n and result.ok", "result.net < 9"),
        ("n * 0.1 * 3", "result == n * 0.3", "result <= 2"),
        ("n if n else None", "result == null or result > 0", "result != null"),
    ],
)
def test_an_acceptance_test_takes_any_kind_of_result(project, result, holds, fails):
    project.write("a.py", f"def f(n: int):\n    return {result}\n")
    for test, status in [(holds, 0), (fails, 1)]:
        project.write("a.fence", f'spec f for "a.py" {{\ninput n: int in [0..9]\nensure {test}\n}}')
        project.fencepost("compare", "a.fence", status=status)


def test_no_difference_is_claimed_where_nothing_was_compared(project):
    project.write("a.py", "def f(xs: list[int]): xs.append(1)\ndef g(xs: list[int]): xs.append(2)")
    assert "changes is not compared" in project.fencepost("compare", "a.py::f", "a.py::g").stdout
    project.write("a.fence", 'spec f for "a.py" {\ninput xs: list<int>\n}')
    assert "states no outcome" in project.fencepost("compare", "a.fence", status=2).stderr


TRIAGE = """
    LIMIT = 100

    def triage(pulse: int) -> str:
        if pulse < 0:
            raise ValueError(pulse)
        if pulse < LIMIT:
            return "normal"
        return "fast"

    def other(n: int) -> bool:
        return n > 0
"""
TESTS = """
    import pytest
    from clinic import triage

    def test_invalid():
        with pytest.raises(ValueError):
            triage(-5)

    def test_normal():
        assert triage(50) == "normal"
        assert triage(60) == "normal"
        assert triage(99) == "normal"

    def test_fast():
        assert triage(100) == "fast"
"""


@pytest.fixture
def clinic(project):
    project.write("clinic.py", TRIAGE)
    project.write("ward.py", "from clinic import triage\ndef ward(n: int):\n    return triage(n)\n")
    project.write("test_clinic.py", TESTS)
    git = [tool("git"), "-c", "user.name=a", "-c", "user.email=a@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "first"]):
        project.run(*git, *command)
    return project


def by_call(tests):
    return {test["call"]: test["verdict"] for test in tests}


def test_regress_gives_the_changed_inputs_and_the_tests_that_reach_the_change(clinic):
    clinic.write("clinic.py", clinic.read("clinic.py").replace("n > 0", "n > 0  # same"))
    assert report(clinic, "regress", status=0) == []
    clinic.write("clinic.py", clinic.read("clinic.py").replace("= 100", "= 90"))
    before = clinic.files()
    triage, ward = report(clinic, "regress", status=1)
    assert [it["inputs"] for it in triage["differences"] + ward["differences"]] == [
        {"pulse": 90},
        {"n": 90},
    ]
    reaching = {f"triage({pulse})": "reaches" for pulse in (50, 60, 100)}
    assert by_call(triage["tests"]) == {**reaching, "triage(99)": "changes-result"}
    assert clinic.files() == before
    assert "no revision `nope`" in clinic.fencepost("regress", "--against=nope", status=2).stderr


def test_regress_runs_the_earlier_version_too(clinic):
    hidden = "def hidden(n: int):\n    return getattr([min(n, {})], 'pop')()\n"
    clinic.write("ward.py", hidden.format(7))
    clinic.run(tool("git"), "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-am.")
    clinic.write("ward.py", hidden.format(9))
    [found] = report(clinic, "regress", "ward.py::hidden", "--run", status=1)
    answers = found["differences"][0]["answers"]
    assert [it["outcome"] for it in answers] == [{"returns": 7}, {"returns": 8}]


def test_regress_tries_fractions_for_untyped_numbers(clinic):
    source = "def tone(a, b):\n    return 'dark' if (a + b) / 2.0 <= {} else 'light'\n"
    clinic.write("ward.py", source.format(0.5))
    clinic.run(tool("git"), "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-am.")
    clinic.write("ward.py", source.format(0.6))
    [found] = report(clinic, "regress", "ward.py::tone", status=1)
    assert 0.5 < sum(found["differences"][0]["inputs"].values()) / 2 <= 0.6


def test_regress_sees_a_change_of_a_handler_a_type_or_a_default(clinic):
    python = "def f(s: str):\n try: return int(s)\n except {}: return 0\ndef g(n={}): return n\n"
    java = "class A {{ static long h({} n) {{ return n * n; }} }}"
    clinic.write("ward.py", python.format("ValueError", 3))
    clinic.write("test_ward.py", "from ward import g\ndef test_g():\n    assert g() + g(1) == 4\n")
    clinic.write("A.java", java.format("int"))
    clinic.run(tool("git"), "add", ".")
    clinic.run(tool("git"), "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m.")
    clinic.write("ward.py", python.format("KeyError", 9))
    clinic.write("A.java", java.format("long"))
    found = {it["subject"]: it for it in report(clinic, "regress", status=1)}
    assert found["f"]["differences"] and found["A.h"]["differences"]
    assert by_call(found["g"]["tests"]) == {"g(9)": "may-reach"}


def test_a_reduced_spec_keeps_the_branches_of_its_function_and_its_set_ups(project):
    project.write("a.py", "def f(n: int):\n    return 1 if n < 3 else 2\n")
    classes = "input n: int {\nlow: < 3 -> 1\nhigh: >= 3 -> 2\n}\nenvironment full: bool"
    project.write("a.fence", f'spec f for "a.py" {{\n{classes}\n}}')
    options = ["--technique=boundary3,classes", "--reduce=branch"]
    cases = [it["inputs"] for it in project.gen("a.fence", *options)]
    assert [it["n"] for it in cases if not it["full"]] == [2, 3]
    usual, _ = project.fencepost("gen", "a.fence", *options).stdout.split("def test_f_cases")
    assert usual.count("pytest.param(") == 2

    project.write("a.pict", "a: 1, 2, 3\nb: x, y\n")
    assert len(project.gen("a.pict", "--reduce=classes")) == 6


def test_reduce_lists_what_adds_nothing_and_deletes_nothing(clinic):
    before = clinic.files()
    [found] = report(clinic, "reduce", "clinic.py::triage", "--keep=branch", status=0)
    # Of the three that take the same branches, the one at the edge kills most mutants.
    assert by_call(found["tests"]) == {
        "triage(-5)": "essential",
        "triage(50)": "redundant",
        "triage(60)": "redundant",
        "triage(99)": "chosen",
        "triage(100)": "essential",
    }
    assert clinic.files() == before


def test_reduce_keeps_the_pairs_of_mcdc_and_the_def_use_pairs(project):
    project.write(
        "a.py",
        """
        def f(a: bool, b: bool, c: bool):
            return 1 if a and (b or c) else 0

        def g(a: bool, b: bool):
            n = 1
            if a:
                n = 2
            if b:
                return n
            return -n
        """,
    )
    rows = [", ".join(str(bits >> at & 1 == 1) for at in range(3)) for bits in range(8)]
    calls = [f"f({row})" for row in rows] + [f"g({row.split(', ', 1)[1]})" for row in rows[::2]]
    project.write("test_a.py", "from a import *\ndef test_a():\n    " + "\n    ".join(calls))

    def kept(name, keep):
        [found] = report(project, "reduce", f"a.py::{name}", f"--keep={keep}", status=0)
        return {call for call, verdict in by_call(found["tests"]).items() if verdict != "redundant"}

    assert (len(kept("f", "branch")), len(kept("f", "mcdc"))) == (2, 4)
    assert kept("f", "mcdc") > {f"f(true, {it})" for it in ("true, false", "false, true")}
    assert (len(kept("g", "branch")), len(kept("g", "all-uses"))) == (2, 4)
    assert len(project.gen("a.py::f", "--technique=all", "--reduce=mcdc")) == 4


def told(editor, name, snippet, title):
    [action] = [it for it in editor.actions(name, snippet) if it["title"] == title]
    editor.choose(action)
    return editor.expect("window/showMessage")["message"]


def test_the_editor_offers_each_of_them_where_it_applies(clinic, start_editor):
    clinic.write("fees.py", FEES)
    editor = start_editor(BARE)
    editor.open("clinic.py")
    editor.open("fees.py")
    assert not any("Compare" in it["title"] for it in editor.actions("clinic.py", "pulse < 0"))
    redundant = told(editor, "clinic.py", "pulse < 0", "List the redundant tests of triage")
    assert "test_clinic.py:10: triage(60) in test_normal" in redundant
    editor.replace("clinic.py", "pulse < 0", "pulse <= 0")
    changed = told(editor, "clinic.py", "pulse <= 0", "Compare triage with the last commit")
    assert 'for pulse = 0: before it returns "normal", now it raises ValueError' in changed
    compared = told(editor, "fees.py", "age < 18", "Compare fee with fee_by_table and fee_new")
    assert "fee_new returns 4, and is outvoted" in compared
