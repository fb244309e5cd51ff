"""The interpreter beside Node: tests written for random functions must all pass."""

import random

from node_tools import run_tests, set_up

OPERATORS = "+ - * / % & | ^ << >> >>> || ??".split()
FUNCTIONS = "Math.floor Math.round Math.trunc Math.ceil Math.abs - ~".split()
CONSTANTS = "0 1 -1 2 3 7 -5 10 0.5 31 2147483647 4294967296 9007199254740991".split()


def number(rng, depth=2):
    if depth == 0:
        return rng.choice(["a", "b", "r", "s.length", f"({rng.choice(CONSTANTS)})"])
    left, right = number(rng, depth - 1), number(rng, rng.randrange(depth))
    binary = f"({left} {rng.choice(OPERATORS)} {right})"
    unary = f"({rng.choice(FUNCTIONS)}({left}))"
    return rng.choice([binary, binary, binary, unary, f"Math.min({left}, {right})"])


def condition(rng):
    symbol = rng.choice("< <= > >= === !== == !=".split())
    left = rng.choice(["a", "b", "a % 3", "s.length", "a - b"])
    return rng.choice([f"{left} {symbol} {rng.randint(-5, 9)}"] * 4 + ["!b", "s.startsWith('x')"])


def statement(rng):
    value, test = number(rng), condition(rng)
    return rng.choice(
        [
            f"if ({test}) r = {value}; else r++;",
            f"if ({test}) return `${{{value}}}:${{s.slice(-2)}}` + (a / 8).toFixed(2);",
            f"if ({test}) throw new RangeError('r' + r);",
            f"for (let i = 0; i < 3; i++) {{ if ({test}) continue; r += i * {value}; }}",
            f"switch (a) {{ case 1: r--; case 2: r *= {value}; break; "
            f"default: r += 2; case 3: r++; }}",
            f"r = [a, b, 4].filter((n) => n > r).reduce((sum, n) => sum + n, {value});",
            f"try {{ if ({test}) throw new Error(); r = {value}; }} catch {{ r = r-- - 1; }}",
        ]
    )


def test_expected_values_are_what_node_computes(project):
    rng = random.Random(1)
    bodies = ["\n".join(statement(rng) for _ in range(3)) for _ in range(40)]
    comment = "/** @param {number} a @param {number} b @param {string} s */"
    functions = [
        f"{comment}\nexport function f{at}(a, b, s) {{\nlet r = 1;\n{body}\nreturn r;\n}}\n"
        for at, body in enumerate(bodies)
    ]
    set_up(project)
    project.write("random.mjs", "\n".join(functions))
    project.fencepost("gen", "random.mjs", "--write")
    passed, skipped = run_tests(project, "node", "random.test.mjs")
    assert passed > 100 and skipped < passed / 4
