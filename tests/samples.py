"""Small inputs that several test files share."""

import sys

# Two closed ranges claim 12.
OVERLAP = """\
def dose(age: int) -> int:
    if 0 <= age <= 12:
        return 100
    if 12 <= age <= 17:
        return 250
    return 500
"""

# A branch that no input reaches, in each kind of source file but Python's.
_BODY = "{ if (n > 1) { return 1; } if (n > 2) { return 2; } return 0; }"
DEAD_BRANCHES = {
    "Dead.java": f"class Dead {{ int f(int n) {_BODY} }}",
    "dead.go": f"package dead\nfunc f(n int) int {_BODY.replace('} ', '}; ')}\n",
    "dead.rs": f"fn f(n: i32) -> i32 {_BODY}",
    **{f"dead.{it}": f"export function f(n) {_BODY}" for it in ["js", "jsx", "ts", "tsx"]},
}

TRIAGE = """\
def triage(pulse: int) -> str:
    if pulse < 50:
        return "slow"
    if pulse < 100:
        return "normal"
    return "fast"
"""

# It tests the edge at 50, and not the one at 100.
TRIAGE_TEST = """\
from triage import triage


def test_slow():
    assert triage(49) == "slow"
    assert triage(50) == "normal"
"""

REST_OF_TRIAGE_TEST = """\
    assert triage(99) == "normal"
    assert triage(100) == "fast"
"""

# Only running it tells what it returns.
OPAQUE = """\
import zlib


def code(size: int) -> int:
    if size < 10:
        return zlib.crc32(b"small")
    return zlib.crc32(b"large")
"""


def write_triage(project, test=TRIAGE_TEST):
    project.write("triage.py", TRIAGE)
    project.write("test_triage.py", test)


def write_telltale(project):
    """Writes code_of.py, and an interpreter for the project that leaves a file `ran` behind."""
    project.write("code_of.py", OPAQUE)
    project.write("pyproject.toml", "")
    project.write(".venv/pyvenv.cfg", "")
    script = f'#!/bin/sh\ntouch "{project / "ran"}"\nexec "{sys.executable}" "$@"\n'
    project.write(".venv/bin/python", script).chmod(0o755)


def only_inserts(before, after):
    """Whether all of `before` is still there, in its order."""
    rest = iter(after)
    return all(item in rest for item in before)
