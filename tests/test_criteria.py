"""The coverage criteria, as techniques and as figures, and the search that meets them."""

import itertools
import json
import random
import re

import pytest

CRITERIA = """statement branch condition multiple-condition loops basis-paths paths outputs
    all-defs p-uses c-uses all-uses mutation""".split()

FEE = """
    def fee(x: int, y: int) -> int:
        rate = 1
        big = False
        if x > 10:
            rate = 2
            big = True
        if x < 5 and y > 0:
            return rate * y
        if big:
            return 100
        if y < 0:
            y = 0
        return y + rate
    """

CAPPED = {
    "capped.py": """
        def capped(prices: list[int], limit: int) -> int:
            total = 0
            for price in prices:
                if price > limit and limit > 0:
                    total -= limit
                else:
                    total += price
            return total
        """,
    "capped.ts": """
        export function capped(prices: number[], limit: number): number {
          let total = 0;
          for (const price of prices) {
            if (price > limit && limit > 0) total -= limit;
            else total += price;
          }
          return total;
        }
        """,
    "capped.go": """
        package capped

        func capped(prices []int, limit int) int {
        \ttotal := 0
        \tfor _, price := range prices {
        \t\tif price > limit && limit > 0 {
        \t\t\ttotal -= limit
        \t\t} else {
        \t\t\ttotal += price
        \t\t}
        \t}
        \treturn total
        }
        """,
    "src/main/java/Capped.java": """
        public class Capped {
            public static int capped(int[] prices, int limit) {
                int total = 0;
                for (int price : prices) {
                    if (price > limit && limit > 0) total -= limit;
                    else total += price;
                }
                return total;
            }
        }
        """,
    "src/lib.rs": """
        pub fn capped(prices: &[i32], limit: i32) -> i32 {
            let mut total = 0;
            for &price in prices {
                if price > limit && limit > 0 {
                    total -= limit;
                } else {
                    total += price;
                }
            }
            total
        }
        """,
}


def coverage(project, target, *args):
    """Each figure of the first subject, by its name."""
    printed = project.fencepost("coverage", target, "--format", "json", *args).stdout
    return {it["name"]: it for it in json.loads(printed)[0]["criteria"]}


def write_calls(project, module, calls):
    project.write("fencepost.toml", "")
    lines = "".join(f"    assert {call} is not None\n" for call in calls)
    project.write(f"test_{module}.py", f"from {module} import *\n\ndef test_it():\n{lines}")


@pytest.mark.parametrize("path", CAPPED)
def test_the_cases_of_each_criterion_meet_all_of_it(project, path):
    project.write(path, CAPPED[path])
    project.write("fencepost.toml", "")
    target = f"{path}::capped"
    totals = {name: it["total"] for name, it in coverage(project, target).items()}
    expected = {"branch": 4, "condition": 4, "multiple-condition": 3, "loops": 3, "mcdc": 2}
    assert totals.items() >= {**expected, "basis-paths": 3, "paths": 7, "p-uses": 4}.items()
    before = project.files()
    for name in CRITERIA:
        project.fencepost("gen", target, "--technique", name, "--write")
        figure = coverage(project, target, "--technique", name)[name]
        assert (name, figure["missing"], figure["met"]) == (name, [], totals[name])
        for file in project.files():
            project.write(file, before[file]) if file in before else (project / file).unlink()


def test_figures_count_what_the_tests_do(project):
    project.write("fee.py", FEE)
    write_calls(project, "fee", ["fee(11, 1)", "fee(1, 1)"])
    figures = {name: (it["met"], it["total"]) for name, it in coverage(project, "fee.py").items()}
    expected = {"statement": (9, 12), "branch": (5, 8), "condition": (6, 10), "paths": (2, 4)}
    assert figures.items() >= {**expected, "all-defs": (4, 6), "c-uses": (2, 5)}.items()
    assert "Coverage of fee by 2 test cases" in project.fencepost("show", "fee.py").stdout


def test_an_infeasible_path_names_its_conflict_and_takes_its_pairs_along(project):
    project.write("fee.py", FEE)
    figures = coverage(project, "fee.py", "--technique", "paths,c-uses")
    conflict = "x < 5 is true on line 7 conflicts with x > 10 is true on line 4"
    through_flag = "big is true on line 9 conflicts with x > 10 is false on line 4"
    assert {it["reason"] for it in figures["paths"]["infeasible"]} >= {conflict, through_flag}
    pair = {"label": "rate of line 5 is used in rate * y on line 8", "reason": conflict}
    assert pair in figures["c-uses"]["infeasible"]
    assert conflict in project.fencepost("gen", "fee.py", "--technique", "paths").stderr


def test_a_special_value_counts_though_it_equals_nothing(project):
    project.write("a.py", "def f(x: float):\n    return x < 3\n")
    project.fencepost("gen", "a.py", "--technique=special", "--write")
    assert "NaN" not in project.fencepost("coverage", "a.py", "--technique=special").stdout


def test_the_loop_bound_sets_the_paths(project):
    project.write("capped.py", CAPPED["capped.py"])
    for bound, count in enumerate([1, 3, 7, 15]):
        cases = project.gen("capped.py", "--technique", "paths", "--loop-bound", bound)
        assert len(cases) == count


def test_outputs_reach_the_edges_of_each_class(project):
    project.write(
        "ship.py",
        """
        def ship(kg: int) -> int:
            if kg < 1 or kg > 30:
                raise ValueError
            return 4 if kg <= 5 else 4 + 2 * (kg - 5)
        """,
    )
    cases = project.gen("ship.py", "--technique", "outputs")
    assert {it["expected"].get("returns") for it in cases} == {None, 4, 6, 54}


def test_mutation_lists_equivalent_mutants_and_survivors(project):
    project.write("fee.py", FEE)
    notes = project.fencepost("gen", "fee.py", "--technique", "mutation").stderr
    assert "Equivalent mutant: no input tells `y < 0` from `y <= 0` on line 11" in notes
    assert "Survivor" not in notes
    project.write(
        "count.py",
        "def count(n: int):\n    i = 0\n    while i < 3:\n        i += 1\n    return i + n\n",
    )
    notes = project.fencepost("gen", "count.py", "--technique", "mutation").stderr
    assert "Survivor: no case tells `i < 3` from `i != 3` on line 3" in notes


def test_search_solves_checksums_products_and_formats(project):
    project.write(
        "hard.py",
        r"""
        import re

        def hard(code: str, a: int, b: int) -> str:
            if not re.fullmatch(r"[A-Z]{2}-\d{6}", code):
                return "format"
            if sum(int(c) * (i + 1) for i, c in enumerate(code[3:])) % 23 != 7:
                return "checksum"
            return "both" if a > 1 and b > 1 and a * b == 391 else "valid"
        """,
    )
    cases = project.gen("hard.py", "--technique", "search")
    assert {it["expected"]["returns"] for it in cases} == {"format", "checksum", "valid", "both"}


def test_random_inputs_are_valid_and_follow_the_seed(project):
    project.write("n.fence", "spec n {\n  input n: int in [10..5000]\n}\n")

    def drawn(seed):
        cases = project.gen("n.fence", "--technique", "random", "--seed", seed)
        return [it["inputs"]["n"] for it in cases]

    assert drawn(1) == drawn(1) != drawn(2)
    assert len(set(drawn(1))) == 20
    assert all(10 <= it <= 5000 for it in drawn(1))


def test_a_criterion_needs_a_function(project):
    project.copy_examples("age.fence")
    refusal = project.fencepost("gen", "age.fence", "--technique", "all-uses", status=2)
    assert "bound to no function" in refusal.stderr


def test_a_run_finds_edges_behind_code_that_is_not_modelled(project):
    source = """
        import functools
        import operator

        def grade(text):
            total = functools.reduce(operator.add, map(ord, text), 0)
            if total >= 300:
                return "high"
            return "low" if total < 100 else "middle"
        """
    project.write("grade.py", source)
    command = ("gen", "grade.py::grade", "--run", "--format", "pytest")
    tests = project.fencepost(*command).stdout
    assert tests == project.fencepost(*command).stdout
    project.write("test_grade.py", tests)
    project.pytest()
    for right, wrong in [(">= 300", "> 300"), ("300", "299"), ("< 100", "<= 100"), ("100", "99")]:
        project.write("grade.py", source.replace(right, wrong))
        project.pytest(status=1)


def test_no_mutant_is_run_of_a_function_that_has_effects(project):
    log = project / "log.txt"
    project.write(
        "noisy.py",
        f"""
        def noisy(n):
            with open({str(log)!r}, "a") as file:
                file.write("called")
            return n > 5
        """,
    )
    assert not any(it["expected"] for it in project.gen("noisy.py", "--run"))
    assert not log.exists()


def random_function(name, draw):
    def term():
        return draw.choice(["a", "b", "c", "a + b", "c - a", str(draw.randint(-2, 3))])

    def test():
        condition = f"{draw.choice('abc')} {draw.choice(['<', '<=', '>', '=='])} {term()}"
        joint = draw.choice(["and", "or"])
        return f"{condition} {joint} {test()}" if draw.random() < 0.25 else condition

    def block(indent, depth):
        lines = []
        for _ in range(2):
            kind = draw.choice(["set", "set", "if", "if", "for", "leave"][: 6 if depth else 2])
            if kind == "set":
                lines.append(f"{indent}{draw.choice('bc')} = {term()}")
            elif kind == "leave":
                lines += [f"{indent}if {test()}:", f"{indent}    return {term()}"]
            else:
                head = f"if {test()}" if kind == "if" else f"for _ in range({draw.choice('a4')})"
                lines += [f"{indent}{head}:", *block(f"{indent}    ", depth - 1)]
        return lines

    body = ["    c = 0", *block("    ", 2), "    return b + c"]
    return "\n".join([f"def {name}(a: int, b: int) -> int:", *body, ""])


def test_nothing_that_some_input_does_is_called_infeasible(project):
    draw, grid = random.Random(5), list(itertools.product(range(-4, 7), repeat=2))
    proofs = 0
    for number in range(20):
        name = f"f{number}"
        source = random_function(name, draw)
        project.write(f"{name}.py", source)
        criteria = ("--technique", "statement,multiple-condition,loops,paths,all-uses,mutation")
        claimed = coverage(project, f"{name}.py::{name}", *criteria)
        write_calls(project, name, [f"{name}{it}" for it in grid])
        for criterion, figure in coverage(project, f"{name}.py::{name}", *criteria).items():
            assert figure["infeasible"] == claimed[criterion]["infeasible"], source
            proofs += len(figure["infeasible"])
        for it in claimed["mutation"]["infeasible"]:
            assert_is_equivalent(name, source, it["label"], grid)
    assert proofs > 100


def assert_is_equivalent(name, source, label, grid):
    """Python is the referee, where the label says enough to make the mutant."""
    parts = re.fullmatch(r"tells `(.*)` from `(.*)` on line (\d+)", label)
    lines = source.splitlines()
    if parts and lines[int(parts[3]) - 1].count(parts[1]) == 1:
        lines[int(parts[3]) - 1] = lines[int(parts[3]) - 1].replace(parts[1], parts[2])
        original, mutant = {}, {}
        exec(source, original)
        exec("\n".join(lines), mutant)
        assert all(original[name](*it) == mutant[name](*it) for it in grid), f"{label}\n{source}"


def test_the_editor_offers_each_criterion_on_the_name(project, start_editor):
    project.write("fee.py", FEE)
    editor = start_editor()
    editor.open("fee.py")
    actions = {it["title"]: it for it in editor.actions("fee.py", "fee")}
    assert actions.keys() >= {f"Insert tests for {it} coverage" for it in CRITERIA}
    editor.choose(actions["Insert tests for all-uses coverage"])
    editor.save_all()
    assert "passed" in project.pytest().stdout
    hover = editor.at("hover", "fee.py", "fee")["contents"]["value"]
    assert re.search(r"all-uses\W+15 of 15", hover)


def test_an_error_that_came_with_a_star_is_asserted(project):
    project.write(
        "late.py",
        """
        from calendar import *

        def late(month):
            if month > 12:
                raise IllegalMonthError(month)
            return month > 9
        """,
    )
    project.write("test_late.py", project.fencepost("gen", "late.py::late", "--run").stdout)
    assert "from late import IllegalMonthError" in project.read("test_late.py")
    assert "skipped" not in project.pytest().stdout
