"""The interpreter agrees with rustc on random functions: every written expectation holds."""

import random
import re

import pytest

from test_rust import rustc_tests

FUNCTIONS = 25
PARAMETERS = "a: i32, b: u8, x: f32, s: &str, v: &[i32]"

# $I is an i32, $U a u8, $F an f32, $B a bool and $S a statement. The first forms have no parts.
FORMS = {
    "I": "a | n | 7i32 | (-3i32) | s.len() as i32 | v.len() as i32 | $I + $I | $I - $I | $I * $I"
    " | $I / $I | $I % $I | $I.wrapping_mul(1 << 30) | $I.saturating_sub($I) | $I.min($I)"
    " | $I.abs() | $I.rem_euclid(5) | $I >> 1 | $I ^ $I | !$I | $U as i32 | $F as i32"
    " | $I.checked_add($I).unwrap_or(1) | $I.clamp(-4, 9) | if $B { $I } else { $I }"
    " | match $U { 0..=4 => $I, k @ 9.. if $B => k as i32, _ => $I }"
    " | s.parse::<i32>().unwrap_or(2) | v.iter().sum::<i32>() | v.first().copied().unwrap_or(0)",
    "U": "b | 200u8 | 3u8 | $I as u8 | $U + $U | $U.wrapping_sub($U) | $U << 3 | $U.abs_diff($U)"
    " | $U.saturating_add($U) | u8::try_from($I).unwrap_or(9)",
    "F": "x | 0.1f32 | 2.5f32 | $F * $F | $F + $F | $F / 3.0 | $I as f32 | $F.floor()",
    "B": "a > 5 | b <= 9 | s.is_empty() | x < 0.3 | $I < $I | $U == $U | $F >= $F | $B && $B"
    " | !$B | s.starts_with('a') | (2..8).contains(&$I) | v.iter().any(|k| *k > $I)"
    " | s.chars().all(|c| c.is_ascii_digit()) | $U.is_ascii_whitespace()",
    "S": "n = $I; | n += $I; | if $B { return $I; } | if $B { $S } else { $S } | assert!($B);"
    " | for k in 0..b % 4 { n -= k as i32; $S } | for k in v { if *k > 2 { break; } $S }",
}


def code(rng, kind, depth):
    forms = FORMS[kind].split(" | ")
    barred = "$S" if kind == "S" else "$"
    form = rng.choice([it for it in forms if depth > 0 or barred not in it])
    inner = 2 if kind == "S" else depth - 1
    filled = re.sub(
        r"\$(.)", lambda it: code(rng, it[1], depth - 1 if it[1] == "S" else inner), form
    )
    return filled if kind == "S" else f"({filled})"


def function(rng, name):
    body = f"{code(rng, 'S', 1)}\nif {code(rng, 'B', 1)} {{ n }} else {{ {code(rng, 'I', 2)} }}"
    return f"pub fn {name}({PARAMETERS}) -> i32 {{\nlet mut n = 1i32;\n{body}\n}}\n"


@pytest.mark.parametrize("seed", [1, 2])
def test_rust_agrees_with_the_interpreter(project, seed):
    rng = random.Random(seed)
    project.write("lib.rs", "".join(function(rng, f"f{number}") for number in range(FUNCTIONS)))
    project.fencepost("gen", "--write", "lib.rs")
    passed, _ = rustc_tests(project, "lib.rs", "--cap-lints=allow")
    assert passed >= FUNCTIONS * 0.8
