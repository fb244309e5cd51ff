"""Verdicts and witnesses on random specs and functions, beside trying every input in Python."""

import itertools
import random

import pytest

SUBJECTS = 60
NUMBERS = range(-2, 9)
ZONES = ("home", "near", "far")
INPUTS = [
    {"a": a, "b": b, "zone": zone} for a, b, zone in itertools.product(NUMBERS, NUMBERS, ZONES)
]
DECLARATIONS = [
    "input a: int in [-2..8]",
    "input b: int in [-2..8]",
    "input zone: enum(home, near, far)",
]


def meets(condition):
    """The positions in INPUTS at which a condition holds."""
    code = compile(condition, "condition", "eval")
    names = {zone: zone for zone in ZONES}
    return {at for at, inputs in enumerate(INPUTS) if eval(code, names, inputs)}


def random_cell(rng, term):
    """A unary test, and the same in Python."""
    if term == "zone":
        zones = rng.sample(ZONES, rng.randint(1, 2))
        return rng.choice([("-", "True"), (", ".join(zones), f"zone in {zones}")])
    low, high = sorted(rng.sample(NUMBERS, 2))
    symbol = rng.choice(["<", "<=", ">", ">="])
    return rng.choice(
        [
            ("-", "True"),
            (f"{symbol} {low}", f"{term} {symbol} {low}"),
            (f"{symbol} {high}.5", f"{term} {symbol} {high}.5"),
            (f"[{low}..{high}]", f"{low} <= {term} <= {high}"),
            (f"({low}..{high})", f"{low} < {term} < {high}"),
            (f"{low}, {high}", f"{term} in ({low}, {high})"),
            (f"not([{low}..{high}))", f"not {low} <= {term} < {high}"),
        ]
    )


def random_condition(rng, depth=1):
    """Valid both in a spec and in Python."""
    if depth and rng.random() < 0.5:
        left, right = random_condition(rng, depth - 1), random_condition(rng, depth - 1)
        return rng.choice([f"({left} and {right})", f"({left} or {right})", f"(not ({left}))"])
    term = rng.choice(["a", "a", "a", "b", "a + b", "a - b", "2 * a", "abs(a) % 3", "min(a, b)"])
    other = rng.choice([*NUMBERS, "b"])
    return f"{term} {rng.choice(['<', '<=', '>', '>=', '==', '!='])} {other}"


def random_spec(rng):
    """The lines of a spec, the inputs that it allows, and the inputs of each line that has some."""
    requirement = rng.choice(["a >= a", "a <= b", "a + b != 4"])
    lines, claims = [*DECLARATIONS, f"require {requirement}"], {}
    kind = rng.choice(["partition p", "table unique", "table first"])
    lines.append(kind + " {")
    if kind.startswith("table"):
        lines.append("| a | b | zone | -> n |")
    for number in range(rng.randint(2, 5)):
        if kind.startswith("table"):
            cells = [random_cell(rng, term) for term in ("a", "b", "zone")]
            lines.append(f"| {' | '.join(cell for cell, _ in cells)} | {number} |")
            condition = " and ".join(f"({test})" for _, test in cells)
        else:
            condition = random_condition(rng)
            lines.append(f"c{number}: {condition}")
        claims[len(lines)] = meets(condition) & meets(requirement)
    return [*lines, "}"], kind, meets(requirement), claims


@pytest.mark.parametrize("seed", range(3))
def test_findings_on_specs_are_true_and_complete(project, seed):
    rng = random.Random(seed)
    specs = [random_spec(rng) for _ in range(SUBJECTS)]
    for number, (lines, *_) in enumerate(specs):
        project.write(f"s{number}.fence", "spec s { " + "\n".join(lines) + "\n}\n")
    findings = project.check(".")
    assert {finding["code"] for finding in findings} == {"overlap", "gap", "unreachable"}

    for number, (lines, kind, allowed, claims) in enumerate(specs):
        found = {"overlap": [], "gap": [], "unreachable": []}
        for finding in findings:
            if finding["path"].endswith(f"s{number}.fence"):
                found[finding["code"]].append(finding)
        text = "\n".join(lines)

        unclaimed = allowed.difference(*claims.values())
        assert bool(found["gap"]) == bool(unclaimed), text
        assert all(INPUTS.index(gap["witness"]) in unclaimed for gap in found["gap"]), text

        pairs = itertools.combinations(claims, 2) if kind != "table first" else []
        shared = [(later, claims[first] & claims[later]) for first, later in pairs]
        assert sorted(it["line"] for it in found["overlap"]) == sorted(
            line for line, inputs in shared if inputs
        ), text
        for overlap in found["overlap"]:
            at = INPUTS.index(overlap["witness"])
            assert any(line == overlap["line"] and at in inputs for line, inputs in shared), text

        taken, dead = set(), []
        for line, inputs in claims.items():
            dead += [] if inputs - taken else [line]
            taken |= inputs if kind == "table first" else set()
        assert [it["line"] for it in found["unreachable"]] == dead, text


def random_function(rng):
    """A function whose branches each note that they ran, and then return or change an input."""
    lines = ["def f(a: int, b: int):"]
    for _ in range(rng.randint(1, 3)):
        for keyword in ["if", *["elif"] * rng.randint(0, 2)]:
            lines.append(f"    {keyword} {random_condition(rng)}:")
            action = rng.choice([f"return {len(lines)}"] * 3 + ["a += 2", "a, b = b, a", "b = 3"])
            lines.append(f"        {action}")
    return [*lines, "    return 0"]


def traced(lines):
    """The function, and the lines whose conditions it has found true so far."""
    taken = set()
    noted = [
        f"{line[:8]}taken.add({number}); {line[8:]}" if line.startswith(" " * 8) else line
        for number, line in enumerate(lines)
    ]
    scope = {"taken": taken}
    exec("\n".join(noted), scope)
    return scope["f"], taken


@pytest.mark.parametrize("seed", range(3))
def test_dead_branches_and_cases_of_functions(project, seed):
    rng = random.Random(seed)
    functions = [random_function(rng) for _ in range(SUBJECTS)]
    for number, lines in enumerate(functions):
        project.write(f"f{number}.py", "\n".join(lines) + "\n")
    findings = [it for it in project.check(".") if "never true" in it["message"]]
    assert len(findings) > 10

    missed = branches = 0
    for number, lines in enumerate(functions):
        function, taken = traced(lines)
        for a, b in itertools.product(range(-25, 26), repeat=2):
            function(a, b)
        alive, text = set(taken), "\n".join(lines)
        reported = {it["line"] for it in findings if it["path"].endswith(f"f{number}.py")}
        assert not reported & alive, text

        taken.clear()
        for case in project.gen(f"f{number}.py", "--technique", "branch,boundary"):
            result = function(**case["inputs"])
            assert case["expected"] in (None, {"returns": result}), text
        missed, branches = missed + len(alive - taken), branches + len(alive)
    # The search for a case is bounded, so it may give up on a rare tangle.
    assert missed <= branches / 100
