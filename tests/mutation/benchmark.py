"""Scores generated suites by the mutants that they kill, for Fencepost and for its peers.

Needs requirements.txt. SCORER is a script that takes a module, a test file and a function's name,
and prints the counts of tests and mutants as JSON.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from functions import HALVES, PACKAGES, Function, extract

ROOT = Path(__file__).resolve().parents[2]
PEER_SECONDS = "10"
MODULE, TESTS = "subject.py", "test_subject.py"


def run(*command: object, cwd: Path) -> str:
    words = [str(it) for it in command]
    try:
        return subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=600).stdout
    except subprocess.TimeoutExpired:
        return ""


def fencepost(name: str, folder: Path) -> str:
    binary = os.environ.get("FENCEPOST", ROOT / "target/release/fencepost")
    return run(binary, "gen", f"{MODULE}::{name}", "--run", "--format", "pytest", cwd=folder)


def crosshair(name: str, folder: Path) -> str:
    options = ["--example_output_format=pytest", "--per_condition_timeout", PEER_SECONDS]
    return run(sys.executable, "-m", "crosshair", "cover", *options, f"subject.{name}", cwd=folder)


def pynguin(name: str, folder: Path) -> str:
    # It leaves out functions whose names are private, unless it is told otherwise.
    options = ["--project-path", ".", "--output-path", "out", "--module-name", "subject"]
    options += ["--maximum-search-time", PEER_SECONDS, "--seed", "1"]
    options += ["--assertion-generation", "SIMPLE", "--element-visibility", "ALL"]
    run(sys.executable, "-m", "pynguin", *options, cwd=folder)
    written = folder / "out" / TESTS
    return written.read_text() if written.exists() else ""


TOOLS: dict[str, Callable[[str, Path], str]] = {
    it.__name__: it for it in (fencepost, crosshair, pynguin)
}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def branches(name: str, folder: Path) -> dict[str, int]:
    """As coverage.py counts them, the infeasible ones too."""
    coverage = [sys.executable, "-m", "coverage"]
    # The import is for a suite without tests.
    (folder / "conftest.py").write_text("import subject\n")
    run(*coverage, "run", "--branch", f"--include={MODULE}", "-m", "pytest", TESTS, cwd=folder)
    report = json.loads(run(*coverage, "json", "-q", "-o", "-", cwd=folder))
    summary = report["files"][MODULE]["functions"][name]["summary"]
    return {"branches_met": summary["covered_branches"], "branches_total": summary["num_branches"]}


def measure(tool: str, function: Function, scorer: Path) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / MODULE).write_text(function.module, encoding="utf-8")
        started = cpu_seconds()
        tests = TOOLS[tool](function.name, folder)
        seconds = cpu_seconds() - started
        (folder / TESTS).write_text(tests, encoding="utf-8")
        score = json.loads(run(sys.executable, scorer, MODULE, TESTS, function.name, cwd=folder))
        failing = score["tests"] - score["passed_on_original"] - score["skipped"]
        return {**score, **branches(function.name, folder), "failing": failing, "seconds": seconds}


def row(name: str, score: dict[str, float], count: int) -> str:
    def share(met: str, total: str) -> str:
        return f"{score[met]}/{score[total]} ({score[met] / (score[total] or 1):.0%})"

    cells = [
        share("branches_met", "branches_total"),
        share("boundary_killed", "boundary_total"),
        share("all_killed", "all_total"),
        *(f"{score[it] / count:.2f}" for it in ("tests", "skipped", "failing", "seconds")),
    ]
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scorer", metavar="SCORER", type=Path)
    parser.add_argument("--half", choices=HALVES, default="reported")
    parser.add_argument("--tool", choices=TOOLS, action="append", help="[default: all]")
    parser.add_argument("--packages", type=Path, default=ROOT / "target/mutation")
    options = parser.parse_args()
    packages = options.packages.resolve()
    if not packages.exists():
        install = ["install", "--quiet", "--no-deps", "--only-binary=:all:", "--target", packages]
        subprocess.run([sys.executable, "-m", "pip", *install, *PACKAGES], check=True)
    os.environ |= {"PYTHONPATH": str(packages), "PYNGUIN_DANGER_AWARE": "1"}
    functions = [extract(place, packages) for place in HALVES[options.half]]
    print("| | branches | boundary mutants | all mutants | cases | to-dos | failing | CPU s |")
    for tool in options.tool or TOOLS:
        total: Counter[str] = Counter()
        for function in functions:
            score = measure(tool, function, options.scorer.resolve())
            print(row(function.place, score, 1), flush=True)
            total.update(score)
        print(row(f"**{tool}**", dict(total), len(functions)), flush=True)


if __name__ == "__main__":
    main()
