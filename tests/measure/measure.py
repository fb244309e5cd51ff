"""Measures Fencepost on pinned real code, and prints a Markdown report.

    pip install --requirement tests/measure/requirements.txt
    cargo build --release
    python tests/measure/measure.py [LANGUAGE...] [--only FIGURE]

It needs Python 3.10, and for their languages npm, cargo, a JDK and go. No measured code is run,
unless `--run` is given.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import Any, TypeVar

from corpora import CORPORA, LIBRARIES, UNSEEN
from grammars import functions, has_comparison, is_callable, parse, source_files
from planting import KINDS, Fault, faults

ROOT = Path(__file__).resolve().parents[2]
# Seconds for one command, after which it counts as hanging.
TIME_LIMIT = 900
FILES_A_COMMAND = 500
FIGURES = ["warnings", "cases", "faults"]

Json = dict[str, Any]
T = TypeVar("T")


@dataclass
class Measurement:
    """The figures of one language."""

    binary: Path
    cache: Path
    lines: int = 0
    warnings: list[Json] = field(default_factory=list)
    crashes: list[str] = field(default_factory=list)
    compared: int = 0
    runnable: int = 0
    # The same two among the functions that a test can call.
    callable: int = 0
    called: int = 0
    planted: Counter[str] = field(default_factory=Counter)
    reported: Counter[str] = field(default_factory=Counter)
    missed: list[str] = field(default_factory=list)
    only_todos: list[str] = field(default_factory=list)
    unplanted: dict[Path, list[Json]] = field(default_factory=dict)

    def fencepost(self, command: str, *paths: Path) -> list[Json]:
        """What a command prints. A refusal, as of a file without branches, gives nothing."""
        names = [str(path.relative_to(self.cache)) for path in paths]
        words = [str(self.binary), *command.split(), "--format", "json", *names]
        try:
            done = subprocess.run(words, cwd=self.cache, capture_output=True, timeout=TIME_LIMIT)
        except subprocess.TimeoutExpired:
            self.crashes.append(f"{command} {names[0]}: hangs")
            return []
        if done.returncode not in (0, 1, 2) or b"panicked" in done.stderr:
            self.crashes.append(f"{command} {names[0]}: {done.stderr.decode().strip()[:300]}")
        return list(json.loads(done.stdout or "[]"))

    def warnings_in(self, *paths: Path) -> list[Json]:
        findings = self.fencepost("check", *paths)
        return [it for it in findings if it["severity"] in ("warning", "error")]

    def check(self, files: list[Path]) -> None:
        self.lines += sum(path.read_bytes().count(b"\n") for path in files)
        for start in range(0, len(files), FILES_A_COMMAND):
            self.warnings += self.warnings_in(*files[start : start + FILES_A_COMMAND])

    def generate(self, path: Path, run: bool) -> None:
        """Counts the functions with a comparison, and those with a case that is no to-do."""
        all_names = Counter(name for name, _ in functions(parse(path)))
        compared = [(name, it) for name, it in functions(parse(path)) if has_comparison(it)]
        names = Counter(name for name, _ in compared)
        cases = self.fencepost("gen", path) if names else []
        if run and any(case["expected"] is None for case in cases):
            cases = self.fencepost("gen --run", path) or cases
        has_overloads = any(all_names[name] > 1 for name in names)
        suites = self.suites(path, cases, has_overloads)
        known = [it for it in suites if any(case["expected"] is not None for case in it)]
        open_names = Counter(name for name, it in compared if is_callable(it, path))
        runnable = names & Counter(short_name(it[0]["subject"]) for it in known)
        called = Counter(short_name(it[0]["subject"]) for it in known if "obstacle" not in it[0])
        barred = Counter(short_name(it[0]["subject"]) for it in suites if "obstacle" in it[0])
        open_names = (open_names & (all_names - barred)) | (names & called)
        self.compared += names.total()
        self.runnable += runnable.total()
        self.callable += open_names.total()
        self.called += (open_names & called).total()
        reasons = {short_name(it[0]["subject"]): it[0].get("todo") for it in suites}
        place = path.relative_to(self.cache)
        for name in (open_names - called).elements():
            self.only_todos.append(f"{place}: {name}: {reasons.get(name, 'no case')}")

    def suites(self, path: Path, cases: list[Json], has_overloads: bool) -> list[list[Json]]:
        """The cases of each function. Only the tables show where an overload ends."""
        if has_overloads:
            words = [str(self.binary), "gen", "--format", "markdown", str(path)]
            done = subprocess.run(words, capture_output=True, timeout=TIME_LIMIT)
            tables = (b"\n" + done.stdout).split(b"\n## ")
            sizes = [size for it in tables if (size := it.count(b"\n|") - 2) > 0]
            if sum(sizes) == len(cases):
                rest = iter(cases)
                return [list(islice(rest, size)) for size in sizes]
        return [list(it) for _, it in groupby(cases, lambda case: case["subject"])]

    def plant(self, fault: Fault) -> None:
        """A fault is reported if its function has more warnings than it had."""
        first, last = fault.lines

        def count(warnings: list[Json]) -> int:
            own = (it for it in warnings if self.cache / it["path"] == fault.path)
            return sum(first <= it["line"] <= last for it in own)

        if fault.path not in self.unplanted:
            self.unplanted[fault.path] = self.warnings_in(fault.path)
        original = fault.path.read_bytes()
        try:
            fault.path.write_bytes(fault.planted())
            is_reported = count(self.warnings_in(fault.path)) > count(self.unplanted[fault.path])
        finally:
            fault.path.write_bytes(original)
        self.planted[fault.kind] += 1
        self.reported[fault.kind] += is_reported
        if not is_reported:
            node, code = fault.rewrites[-1]
            place = f"{fault.path.relative_to(self.cache)}:{node.start_point.row + 1}"
            self.missed.append(f"{place}: {fault.kind}: `{code}`")


def short_name(subject: str) -> str:
    return subject.partition("(")[0].replace("::", ".").split(".")[-1]


def sample(items: list[T], count: int, seed: int) -> list[T]:
    return random.Random(seed).sample(items, min(count, len(items)))


def measure(language: str, options: argparse.Namespace) -> Measurement:
    result = Measurement(options.binary.resolve(), options.cache.resolve())
    chosen = UNSEEN if options.unseen else LIBRARIES if options.libraries else CORPORA
    corpora = [corpus for corpus in chosen if corpus.language == language]
    folders = [folder for corpus in corpora for folder in corpus.folders(result.cache)]
    files = [path for folder in folders for path in source_files(folder, language)]
    print(f"{language}: {len(files)} files", file=sys.stderr)
    if "warnings" in options.only:
        result.check(files)
    if "cases" in options.only:
        for path in sample(files, options.files, options.seed):
            result.generate(path, options.run)
    if "faults" in options.only:
        possible = [fault for path in files for fault in faults(path)]
        for kind in KINDS:
            of_kind = [it for it in possible if it.kind == kind]
            for fault in sample(of_kind, options.faults, options.seed):
                result.plant(fault)
    return result


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "no place for one"


def report(results: dict[str, Measurement], only: list[str]) -> None:
    def figures(it: Measurement) -> dict[str, str]:
        rate = len(it.warnings) * 10_000 / max(it.lines, 1)
        kinds = {f"of them: {kind}": share(it.reported[kind], it.planted[kind]) for kind in KINDS}
        runnable = share(it.runnable, it.compared)
        rows = {
            "warnings": {
                "Lines": f"{it.lines:,}",
                "Warnings": str(len(it.warnings)),
                "Warnings in 10,000 lines": f"{rate:.2f}",
            },
            "cases": {
                "Functions with a comparison that get a runnable case": runnable,
                "The same, of those that a test can call": share(it.called, it.callable),
            },
            "faults": {
                "Planted faults reported": share(it.reported.total(), it.planted.total()),
                **kinds,
            },
        }
        chosen = {label: cell for figure in only for label, cell in rows[figure].items()}
        return {**chosen, "Crashes and hangs": str(len(it.crashes))}

    columns = [figures(it) for it in results.values()]
    print("| |", " | ".join(results), "|\n|---" + "|---" * len(results) + "|")
    for label in columns[0]:
        print(f"| {label} |", " | ".join(column[label] for column in columns), "|")
    for language, it in results.items():
        warnings = ["{path}:{line}: {code}: {message}".format_map(each) for each in it.warnings]
        lists = {
            "warnings": warnings,
            "crashes": it.crashes,
            "faults not reported": it.missed,
            "functions without a runnable case": it.only_todos,
        }
        for title, lines in lists.items():
            if lines:
                print(f"\n## {language}: {title}\n", *(f"- {line}" for line in lines), sep="\n")


def main() -> None:
    known = list(dict.fromkeys(corpus.language for corpus in CORPORA))
    parser = argparse.ArgumentParser(description="Measures Fencepost on pinned real code.")
    parser.add_argument("languages", nargs="*", default=known, help=", ".join(known))
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/fencepost")
    parser.add_argument("--cache", type=Path, default=ROOT / "target/corpora")
    parser.add_argument("--files", type=int, default=100, help="files a language to make cases for")
    parser.add_argument("--faults", type=int, default=40, help="faults of each kind a language")
    parser.add_argument("--only", action="append", choices=FIGURES, help="may be given again")
    parser.add_argument("--libraries", action="store_true", help="the code of written.py instead")
    parser.add_argument("--unseen", action="store_true", help="code that nothing was tuned on")
    parser.add_argument("--seed", type=int, default=0, help="chooses the files and the faults")
    parser.add_argument("--run", action="store_true", help="runs the code, to make its cases")
    options = parser.parse_args()
    options.only = options.only or FIGURES
    if unknown := set(options.languages) - set(known):
        parser.error(f"there is no corpus for {', '.join(sorted(unknown))}")
    report({language: measure(language, options) for language in options.languages}, options.only)


if __name__ == "__main__":
    main()
