"""What the interpreter expects of random methods, the JVM must confirm."""

import random
import re

import pytest

from junit import run_tests

METHODS = 40
HEADER = """\
import java.util.*;

class Made {
static final int LIMIT = 7;
static final int[] STEPS = {2, 5, -1};
static final Map<String, Integer> RATES = Map.of("a", 2, "ab", -3);
enum Size { S(1), M(4); final int k; Size(int k) { this.k = k; } }
static int twice(int n) { return 2 * n; }
static long twice(long n) { return 3 * n; }
static double twice(double n) { return 4 * n; }
"""
PARAMETERS = "int a, long b, double x, float f, char c, String s, int[] items, Size size"

# A letter after `$` stands for an expression: Int, lonG, Double, Float, Char, Text or Boolean.
LEAVES = {
    "I": ["a", "a", "n", "LIMIT", "0", "-3", "0x7fffffff", "Integer.MIN_VALUE", "size.k", "+c"],
    "G": ["b", "b", "3L", "Long.MAX_VALUE", "-5000000000L"],
    "D": ["x", "x", "0.5", "-2.5", "1e10"],
    "F": ["f", "0.1f", "3f"],
    "C": ["c", "'a'", "'7'", r"'\n'"],
    "T": ["s", "t", '"a"', '"12"', '""', r'" A-b\t"'],
    "B": ["a < b", "a >= LIMIT", "x > 0.5", "f <= 2.3f", "items.length > 1", "size == Size.M"],
}
FORMS = {
    "I": """
        $I + $I ; $I - $I ; $I * $I ; $I / $I ; $I % $I ; -$I ; ~$I ; $I & $I ; $I | $C ; $I ^ $I
        $I << $I ; $I >> $G ; $I >>> $I ; (int) $G ; (int) $D ; (int) $F ; +(byte) $I ; +(short) $D
        $C - $C ; Math.abs($I) ; Math.min($I, $C) ; Math.floorMod($I, $I) ; Math.floorDiv($I, $I)
        $T.length() ; $T.indexOf($C) ; Integer.parseInt($T) ; $B ? $I : $I ; n++ ; --n ; n *= $D
        items[0] ; STEPS[$I & 1] ; RATES.getOrDefault($T, $I) ; size.ordinal() ; twice($C)
        Integer.compare($I, $I) ; switch ($I) { case 0, 1 -> $I; default -> { yield $I; } }
    """,
    "G": """
        $G + $I ; $G * $G ; $G / $I ; $G % $G ; $G << $I ; $G >>> $I ; -$G ; (long) $D ; twice($G)
        Math.round($D) ; Math.max($G, $I) ; $B ? $I : $G ; (long) $C
    """,
    "D": """
        $D + $I ; $D * $F ; $D / $I ; $D % $I ; $G - $D ; Math.abs($D) ; Math.floor($D) ; twice($F)
        $B ? $I : $D ; (double) $C ; -$D
    """,
    "F": "$F + $F ; $F * $I ; $F / $G ; (float) $D ; -$F",
    "C": "(char) ($I & 127) ; $T.charAt(0) ; Character.toUpperCase($C) ; $B ? $C : 98",
    "T": """
        $T + $T ; $T + $I ; $C + $T ; $I + $C + $T ; $T + $B ; $T + size ; $T + $D ; $T.trim()
        $T.toUpperCase() ; $T.substring(1) ; $T.replace('a', $C) ; String.valueOf($G)
    """,
    "B": r"""
        $I < $I ; $I == $G ; $D >= $F ; $F < $I ; $F == $D ; $C > $I ; $C == $C ; $B && $B ; !$B
        $B || $B ; $B ^ $B ; $B & $B ; $T.equals($T) ; $T.isEmpty() ; $T.isBlank() ; $T.contains($T)
        $T.matches("\\d+|a.") ; $T.equalsIgnoreCase($T) ; Character.isDigit($C) ; s == null
        Set.of(1, 2, 5).contains($I) ; Arrays.stream(STEPS).anyMatch(i -> i > LIMIT)
    """,
}
STATEMENTS = [
    "n = $I;",
    "n += $G;",
    "t += $I;",
    "c += $I & 3;",
    "b >>>= $I;",
    "items[n & 0] += n++;",
    "if ($B) return t + $I;",
    "if ($B) throw new IllegalStateException($T + x);",
    "if ($B) { $S } else if ($B) { $S } else { $S }",
    "for (long item : items) { if (item > $I) break; n += item; }",
    "for (int k = 0; k < STEPS.length; k++) { if (STEPS[k] < $I) continue; t += k; }",
    "{ int k = 0; do { n -= k++; } while (k < 3 && $B); }",
    "out: for (int k = 0; k < 3; k++) while ($B) { if (++n > 2) break out; continue out; }",
    "try { $S } catch (ArithmeticException | NumberFormatException e) { n = -1; } finally { n++; }",
    "switch ($I) { case 0: n++; case 1: t += n; break; default: n--; case 7: case -3: n *= 3; }",
    "switch (size) { case S -> { $S } case M -> n = $I; }",
]


def expression(rng, kind, depth):
    if depth == 0 or rng.random() < 0.3:
        return f"({rng.choice(LEAVES[kind])})"
    form = rng.choice(re.split(r" ; |\n", FORMS[kind].strip()))
    return f"({fill(rng, form.strip(), depth - 1)})"


def fill(rng, form, depth):
    return re.sub(r"\$([IGDFCTB])", lambda found: expression(rng, found[1], depth), form)


def statement(rng, depth):
    form = rng.choice([it for it in STATEMENTS if depth > 0 or "$S" not in it])
    return re.sub(r"\$S", lambda _: statement(rng, depth - 1), fill(rng, form, 2))


def method(rng, name):
    body = "\n".join(statement(rng, 1) for _ in range(rng.randint(1, 3)))
    result = fill(rng, 'n + t + $I + "," + $G + $B + (long) ($D * 1000)', 2)
    start = f'static String {name}({PARAMETERS}) {{\nint n = 1;\nString t = "b";'
    return f"{start}\n{body}\nreturn {result};\n}}\n"


@pytest.mark.parametrize("seed", [1, 2])
def test_the_jvm_agrees_with_the_interpreter(project, seed):
    rng = random.Random(seed)
    methods = "".join(method(rng, f"m{number}") for number in range(METHODS))
    project.write("Made.java", f"{HEADER}{methods}}}\n")
    project.fencepost("gen", "--write", "Made.java")
    passed, _ = run_tests(project)
    assert passed >= METHODS
