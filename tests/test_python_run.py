"""`gen --run`: expected values that come from the real function."""

import os
import sys

import pytest

# The result of a call through `globals` can only be found by running it.
HIDE = "def same(it):\n    return it\ndef hide(value):\n    return globals()['same'](value)\n"


def outcomes(project, body, imports=""):
    """What is expected on each side of `n < 10`, where `body` runs for the lower one."""
    function = f"def f(n: int):\n    if n < 10:\n        {body}\n    return hide(n)\n"
    project.write("code_under_test.py", f"{imports}\n{HIDE}\n{function}")
    cases = project.gen("code_under_test.py::f", "--run", "--technique", "boundary")
    return {case["inputs"]["n"]: case["expected"] for case in cases}


def reasons(project):
    return project.fencepost("gen", "code_under_test.py::f", "--run").stdout


def test_results_are_recorded_whatever_is_printed(project):
    body = "print('{}', flush=True); return hide([n, 'é', None])"
    assert outcomes(project, body) == {
        9: {"returns": [9, "é", None]},
        10: {"returns": 10},
    }


def test_a_deliberate_error_is_expected(project):
    assert outcomes(project, "raise hide(KeyError)(n)")[9] == {"raises": "KeyError"}


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("return hide(n) / hide(0)", "likely a fault: it fails with ZeroDivisionError"),
        ("return sum(hide(itertools.count()))", "takes more than"),
        ("hide(os._exit)(3)", "crashes, exits"),
        ("return hide(os.getpid)()", "differs from run to run"),
        ("return hide(open)('made.txt', 'w')", "stopped, since it changes files"),
        ("return hide(object())", "no test can write its result (object)"),
    ],
)
def test_a_bad_case_costs_only_itself(project, body, reason):
    assert outcomes(project, body, "import itertools, os") == {9: None, 10: {"returns": 10}}
    assert reason in reasons(project)


def test_a_function_that_writes_files_is_not_run(project):
    target = project / "made.txt"
    assert outcomes(project, f"open({str(target)!r}, 'w').close()") == {9: None, 10: None}
    assert "not run, since it changes files" in reasons(project)
    assert not target.exists()


def test_nothing_runs_unless_asked(project):
    project.write("loud.py", "raise SystemExit('imported')\ndef f(n):\n    return g(n < 1)\n")
    project.gen("loud.py")
    done = project.fencepost("gen", "loud.py", "--run", status=None)
    assert "loud.py cannot be imported: SystemExit: imported" in done.stderr


def test_the_environment_of_the_project_is_used(project):
    project.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    expected = outcomes(project, "return hide(sys.prefix)", "import sys")
    assert os.path.samefile(expected[9]["returns"], project / ".venv")
