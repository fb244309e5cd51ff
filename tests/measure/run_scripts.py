"""Writes tests for real Python and TypeScript functions, and runs them under pytest and Vitest.

    python tests/measure/run_scripts.py [python] [typescript] [--libraries] [--files N] [--run]

Each package is copied first. Without `--run`, only cases whose whole path was modelled are run.
Python's sockets are closed. TypeScript needs the Node tools that scripts/test installs.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as xml
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from corpora import CORPORA, LIBRARIES, UNSEEN, Corpus, output
from grammars import source_files

ROOT = Path(__file__).resolve().parents[2]
TIME_LIMIT = 900

# What the measured packages import.
WHEELS = "asgiref==3.8.1 sqlparse==0.5.3 markdown-it-py==3.0.0 pygments==2.19.1 wcwidth==0.2.13"
CONFTEST = """\
import socket


def refuse(*_):
    raise RuntimeError("a written test used the network")


socket.socket.connect = socket.socket.bind = socket.getaddrinfo = refuse
"""
DJANGO = """
import django
from django.conf import settings

APPS = "admin auth contenttypes flatpages messages redirects sessions sites staticfiles"
settings.configure(SECRET_KEY="a", INSTALLED_APPS=[f"django.contrib.{it}" for it in APPS.split()])
django.setup()
"""
VITEST = "export default { define: { __DEV__: true }, test: { isolate: false } };\n"
TSC = "--strict --noEmit --skipLibCheck --target es2022 --module preserve --types node"


@dataclass
class Tally:
    cases: Counter[str] = field(default_factory=Counter)
    written: set[str] = field(default_factory=set)
    # Those with a case that passes.
    functions: set[str] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)
    unloadable: list[str] = field(default_factory=list)

    def add(self, function: str, outcome: str, problem: str) -> None:
        self.cases[outcome] += 1
        self.written.add(function)
        if outcome == "passed":
            self.functions.add(function)
        elif outcome == "failed":
            self.problems.append(f"{function}: {' '.join(problem.split())[:240]}")


def run(*command: object, cwd: Path) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True, timeout=TIME_LIMIT)


def run_pytest(project: Path, tests: list[Path], tally: Tally) -> None:
    options = ["-p", "no:cacheprovider", "--disable-plugin-autoload"]
    options += ["--continue-on-collection-errors", "--junit-xml=out.xml"]
    run(sys.executable, "-m", "pytest", *options, *tests, cwd=project)
    for case in xml.parse(project / "out.xml").iter("testcase"):
        name = re.split(r"\[|_cases", case.attrib["name"])[0]
        function = f"{project.name} {case.attrib['classname']} {name}"
        problem = next((it for it in case if it.tag in ("failure", "error")), None)
        if problem is None:
            tally.add(function, "passed" if case.find("skipped") is None else "skipped", "")
        elif not case.attrib["classname"] and is_in_the_package(problem.text or ""):
            tally.unloadable.append(f"{function}: {(problem.text or '').splitlines()[-1][4:120]}")
        else:
            tally.add(function, "failed", problem.attrib["message"])


def is_in_the_package(traceback: str) -> bool:
    """Whether a module itself cannot be imported here, as one that needs a database driver."""
    places = re.findall(r"^(\S+\.py):\d+: in ", traceback, re.MULTILINE)
    return bool(places) and not Path(places[-1]).name.startswith("test_")


def run_vitest(project: Path, tests: list[Path], tally: Tally) -> None:
    tools = project / "node_modules/.bin"
    if typed := [it for it in tests if it.suffix == ".ts"]:
        errors = run(tools / "tsc", *TSC.split(), *typed, cwd=project).stdout.splitlines()
        own = tuple(f"{it}(" for it in typed)
        tally.problems += [f"{project.name} {it[:240]}" for it in errors if it.startswith(own)]
    run(tools / "vitest", "run", "--reporter=json", "--outputFile=out.json", *tests, cwd=project)
    for file in json.loads((project / "out.json").read_text())["testResults"]:
        name = f"{project.name} {Path(file['name']).name}"
        if not file["assertionResults"]:
            tally.unloadable.append(f"{name}: {file['message'][:120]}")
        for case in file["assertionResults"]:
            outcome = case["status"] if case["status"] in ("passed", "failed") else "skipped"
            problem = " ".join([case["title"], *case["failureMessages"]])
            tally.add(f"{name} {case['ancestorTitles'][0]}", outcome, problem)


def set_up(corpus: Corpus, project: Path, options: argparse.Namespace) -> None:
    """A copy of the package, without its own tests and settings."""
    [folder] = corpus.folders(options.cache)
    ignored = shutil.ignore_patterns("tests", "__tests__", "*.test.*", "tsconfig*", "package.json")
    shutil.copytree(folder, project / corpus.parts[0], ignore=ignored, dirs_exist_ok=True)
    if corpus.language == "typescript":
        (project / "node_modules").symlink_to(options.node_modules.resolve())
        (project / "package.json").write_text('{"type": "module", "scripts": {"test": "vitest"}}')
        (project / "vitest.config.js").write_text(VITEST)
        return
    wheels = options.cache / "wheels-for-tests"
    if not wheels.exists():
        output(
            sys.executable, "-m", "pip", "install", "--target", wheels, *WHEELS.split(), cwd=ROOT
        )
    (project / "pytest.ini").write_text(f"[pytest]\npythonpath = . {wheels}\n")
    (project / "conftest.py").write_text(CONFTEST + DJANGO * (corpus.name == "django"))


def measure(language: str, folder: Path, options: argparse.Namespace) -> Tally:
    tally, projects = Tally(), []
    chosen_corpora = UNSEEN if options.unseen else LIBRARIES if options.libraries else CORPORA
    for corpus in (it for it in chosen_corpora if it.language == language):
        projects.append(folder / corpus.name.replace("/", "-"))
        set_up(corpus, projects[-1], options)
    files = [(it, path) for it in projects for path in source_files(it, language)]
    chosen = random.Random(options.seed).sample(files, min(options.files, len(files)))
    for project in projects:
        before = set(project.rglob("*test*.*"))
        for path in (path for it, path in chosen if it == project and path.parent != project):
            run(
                options.binary.resolve(),
                "gen",
                path,
                "--write",
                *["--run"] * options.run,
                cwd=project,
            )
        written = set(project.rglob("*test*.*")) - before
        if tests := sorted(it.relative_to(project) for it in written):
            (run_pytest if language == "python" else run_vitest)(project, tests, tally)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs the tests written for real functions.")
    parser.add_argument("languages", nargs="*", default=["python", "typescript"])
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/fencepost")
    parser.add_argument("--cache", type=Path, default=ROOT / "target/corpora")
    parser.add_argument("--node-modules", type=Path, default=ROOT / "target/tools/npm/node_modules")
    parser.add_argument("--files", type=int, default=200, help="files a language")
    parser.add_argument("--unseen", action="store_true", help="code that nothing was tuned on")
    parser.add_argument("--seed", type=int, default=0, help="chooses the files")
    parser.add_argument("--libraries", action="store_true", help="other, smaller packages")
    parser.add_argument("--run", action="store_true", help="runs the code, to make its cases")
    parser.add_argument("--keep", type=Path, help="an empty folder to leave the projects in")
    options, has_problems = parser.parse_args(), False
    for language in options.languages:
        with tempfile.TemporaryDirectory() as folder:
            tally = measure(language, options.keep or Path(folder), options)
        counts = ", ".join(f"{tally.cases[it]} {it}" for it in ("passed", "skipped", "failed"))
        functions = f"{len(tally.written)} functions, {len(tally.functions)} with a passing case"
        print(f"{language}: {functions}; cases: {counts}")
        print(*(f"- cannot be loaded here: {it}" for it in tally.unloadable), sep="\n")
        print(*(f"- {it}" for it in tally.problems), sep="\n")
        has_problems |= bool(tally.problems)
    sys.exit(has_problems)


if __name__ == "__main__":
    main()
