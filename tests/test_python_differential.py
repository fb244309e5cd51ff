"""What the interpreter expects of random functions, real Python must confirm."""

import random
import re

import pytest

FUNCTIONS = 40
HEADER = """\
import math
import re

LIMIT = 7
BANDS = [(0, 3, "low"), (4, 9, "high")]
RATES = {"a": 2, "ab": -3}
"""
PARAMETERS = "a: int, b: int, x: float, s: str, items: list[int]"

# A letter after `$` stands for an expression: Integer, Float, Text, List or Boolean.
LEAVES = {
    "I": ["a", "b", "n", "a", "LIMIT", "0", "1", "-3", "10", "0x1f"],
    "F": ["x", "x", "0.5", "2.5", "-1.25", "1e3"],
    "T": ["s", "s", "t", "'a'", "'12'", "''", r"' A-b\t'"],
    "L": ["items", "items", "[3, 1, 2]"],
    "B": ["a < b", "a >= LIMIT", "x > 0.5", "s == 'ab'", "len(items) > 1", "n != 1"],
}
FORMS = {
    "I": """
        $I + $I ; $I - $I ; $I * $I ; $I // $I ; $I % $I ; -$I ; ~$I ; $I & 6 ; $I | 1 ; $I ^ $I
        $I << 2 ; $I >> 1 ; $I ** 2 ; abs($I) ; min($I, $I) ; max($I, $I, 2) ; len($T) ; len($L)
        int($F) ; round($F) ; round($I, -1) ; math.floor($F) ; math.ceil($F) ; int($T) ; sum($L)
        $I if $B else $I ; $I or $I ; $I and $I ; divmod($I, 4)[1] ; $L[-1] ; $L[0] ; $L.count($I)
        RATES.get($T, $I) ; $T.find($T) ; $T.count('a') ; int($B) ; $B + 1 ; math.gcd($I, $I)
        sum(i * 2 for i in $L if i > $I) ; next((i for i in $L if i < $I), 0) ; $I.bit_length()
    """,
    "F": """
        $F + $F ; $F * $I ; $F - $I ; $I / $I ; $F / $F ; $F // 2 ; $F % 3 ; abs($F) ; float($I)
        round($F, 1) ; math.sqrt(abs($F)) ; -$F ; $F if $B else $F ; math.copysign($F, $I)
    """,
    "T": """
        $T + $T ; $T * 2 ; $T.upper() ; $T.lower() ; $T.strip() ; $T.lstrip('a ') ; $T[1:] ; $T[:-1]
        $T[::-1] ; $T[$I:$I:2] ; $T[0] ; str($I) ; str($F) ; str($B) ; $T.replace('a', $T) ; hex($I)
        $T.zfill(4) ; $T.title() ; $T.rjust(3, '.') ; $T or $T ; $T.partition('-')[2] ; repr($T)
        '-'.join($T.split()) ; $T.split('a')[0] ; ','.join(str(i) for i in $L) ; format($I, '+05d')
        f'{a:,}/{x:.2f}/{s:>3}/{{{b}}}' ; '%s:%03d:%.1f' % ($T, $I, $F) ; '{}{:^6}'.format($I, $T)
    """,
    "L": """
        $L + [$I] ; sorted($L) ; sorted($L, reverse=True) ; $L[1:] ; list(range($I % 5))
        [i + $I for i in $L if $B] ; [i * j for i, j in enumerate($L)] ; [ord(c) for c in $T]
        [i - j for i, j in zip($L, reversed($L))]
    """,
    "B": r"""
        $I < $I ; $I <= $I < $I ; $I == $I ; $F >= $F ; $F < $I ; $T < $T ; $T != $T ; $L == $L
        $B and $B ; $B or $B ; not $B ; not $I ; not $T ; bool($L) ; $I in (1, 2, 5) ; $I in $L
        $I not in range(2, 9, 3) ; $T in $T ; $T in RATES ; $T.startswith(('a', '1')) ; $T.isdigit()
        $T.isupper() ; $T.endswith($T) ; any(i > $I for i in $L) ; all($L) ; isinstance($I, int)
        bool(re.match(r'\d+$', $T)) ; re.search('b|^c', $T) is None ; (n := $I) > 2 ; $B & $B
    """,
}
STATEMENTS = [
    "n = $I",
    "n += $I",
    "t = $T",
    "a, b = b, $I",
    "items = items + [$I]\nitems.append($I)",
    "n, *items = $L",
    "assert $B",
    "if $B:\n    return $I, $T",
    "if $B:\n    raise ValueError($T)",
    "if $B:\n$S\nelif $B:\n$S\nelse:\n$S",
    "for i in $L:\n    if i > $I:\n        break\n    n += i\nelse:\n$S",
    "for low, high, name in BANDS:\n    if not low <= $I <= high:\n        continue\n    t = name",
    "k = 0\nwhile k < 3 and $B:\n    k += 1\n    n -= k",
    "try:\n$S\nexcept (ArithmeticError, ValueError):\n    n = -1\n"
    "else:\n    n += 1\nfinally:\n    t += '!'",
    "match $I:\n    case 0 | -3:\n        n = 5\n    case k if k > $I:\n        n = k\n"
    "    case _:\n        t = ''",
    "match $L:\n    case []:\n        n = 0\n    case [1, *rest]:\n        n = len(rest)\n"
    "    case [*_, k]:\n        n = k",
]


def expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.3:
        return f"({rng.choice(LEAVES[kind])})"
    # Python allows no `:=` in some parts of a comprehension.
    forms = [it.strip() for it in re.split(r" ; |\n", FORMS[kind].strip())]
    form = rng.choice([it for it in forms if ":=" not in it or depth == 2])
    return f"({fill(rng, form, depth - 1)})"


def fill(rng, form, depth):
    return re.sub(r"\$([IFTLB])", lambda found: expression(rng, found[1], depth), form)


def statement(rng, depth):
    form = rng.choice([it for it in STATEMENTS if depth > 0 or "$S" not in it])
    code = re.sub(r"\$S", lambda _: statement(rng, depth - 1), fill(rng, form, 2))
    return "\n".join(f"    {line}" for line in code.splitlines())


def function(rng, name):
    body = "\n".join(statement(rng, 1) for _ in range(rng.randint(1, 3)))
    result = fill(rng, rng.choice(["n, t, $I", "$T, $F", "n, $L, $B"]), 2)
    return f"def {name}({PARAMETERS}):\n    n, t = 1, 'b'\n{body}\n    return {result}\n"


def module(seed):
    rng = random.Random(seed)
    return "\n\n".join([HEADER, *(function(rng, f"f{number}") for number in range(FUNCTIONS))])


@pytest.mark.parametrize("seed", [1, 2])
def test_python_agrees_with_the_interpreter(project, seed):
    project.write("made.py", module(seed))
    project.write("test_made.py", project.fencepost("gen", "made.py", "--format", "pytest").stdout)
    summary = project.pytest().stdout
    assert int(re.search(r"(\d+) passed", summary)[1]) >= FUNCTIONS
