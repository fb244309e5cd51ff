"""Measures Fencepost on pinned real code, and prints a Markdown report.

    pip install --requirement tests/measure/requirements.txt
    cargo build --release
    python tests/measure/measure.py [LANGUAGE...]

It needs Python 3.10, and for their languages npm, cargo, mvn and go. No measured code is run.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from corpora import CORPORA
from grammars import functions, has_comparison, parse, source_files
from planting import KINDS, Fault, faults

ROOT = Path(__file__).resolve().parents[2]
# Seconds for one command, after which it counts as hanging.
TIME_LIMIT = 900
FILES_A_COMMAND = 500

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
    planted: Counter[str] = field(default_factory=Counter)
    reported: Counter[str] = field(default_factory=Counter)
    missed: list[str] = field(default_factory=list)

    def fencepost(self, command: str, *paths: Path) -> list[Json]:
        """What a command prints. A refusal, as of a file without branches, gives nothing."""
        names = [str(path.relative_to(self.cache)) for path in paths]
        words = [str(self.binary), command, "--format", "json", *names]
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

    def generate(self, path: Path) -> None:
        """Counts the functions with a comparison, and those with a case that is no to-do."""
        names = Counter(name for name, it in functions(parse(path)) if has_comparison(it))
        cases = self.fencepost("gen", path) if names else []
        subjects = {case["subject"] for case in cases if case["expected"] is not None}
        short = Counter(it.partition("(")[0].replace("::", ".").split(".")[-1] for it in subjects)
        self.compared += names.total()
        self.runnable += (names & short).total()

    def plant(self, fault: Fault) -> None:
        """A fault is reported if its function has more warnings than it had."""
        first, last = fault.lines

        def count(warnings: list[Json]) -> int:
            own = (it for it in warnings if self.cache / it["path"] == fault.path)
            return sum(first <= it["line"] <= last for it in own)

        original = fault.path.read_bytes()
        try:
            fault.path.write_bytes(fault.planted())
            is_reported = count(self.warnings_in(fault.path)) > count(self.warnings)
        finally:
            fault.path.write_bytes(original)
        self.planted[fault.kind] += 1
        self.reported[fault.kind] += is_reported
        if not is_reported:
            node, code = fault.rewrites[-1]
            place = f"{fault.path.relative_to(self.cache)}:{node.start_point.row + 1}"
            self.missed.append(f"{place}: {fault.kind}: `{code}`")


def sample(items: list[T], count: int) -> list[T]:
    return random.Random(0).sample(items, min(count, len(items)))


def measure(language: str, options: argparse.Namespace) -> Measurement:
    result = Measurement(options.binary.resolve(), options.cache.resolve())
    corpora = [corpus for corpus in CORPORA if corpus.language == language]
    folders = [folder for corpus in corpora for folder in corpus.folders(result.cache)]
    files = [path for folder in folders for path in source_files(folder, language)]
    print(f"{language}: {len(files)} files", file=sys.stderr)
    result.check(files)
    for path in sample(files, options.files):
        result.generate(path)
    possible = [fault for path in files for fault in faults(path)]
    for kind in KINDS:
        for fault in sample([it for it in possible if it.kind == kind], options.faults):
            result.plant(fault)
    return result


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else "no place for one"


def report(results: dict[str, Measurement]) -> None:
    def figures(it: Measurement) -> dict[str, str]:
        return {
            "Lines": f"{it.lines:,}",
            "Warnings": str(len(it.warnings)),
            "Warnings in 10,000 lines": f"{len(it.warnings) * 10_000 / max(it.lines, 1):.2f}",
            "Crashes and hangs": str(len(it.crashes)),
            "Functions with a comparison that get a runnable case": share(it.runnable, it.compared),
            "Planted faults reported": share(it.reported.total(), it.planted.total()),
            **{f"of them: {kind}": share(it.reported[kind], it.planted[kind]) for kind in KINDS},
        }

    columns = [figures(it) for it in results.values()]
    print("| |", " | ".join(results), "|\n|---" + "|---" * len(results) + "|")
    for label in columns[0]:
        print(f"| {label} |", " | ".join(column[label] for column in columns), "|")
    for language, it in results.items():
        warnings = ["{path}:{line}: {code}: {message}".format_map(each) for each in it.warnings]
        lists = {"warnings": warnings, "crashes": it.crashes, "faults not reported": it.missed}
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
    options = parser.parse_args()
    if unknown := set(options.languages) - set(known):
        parser.error(f"there is no corpus for {', '.join(sorted(unknown))}")
    report({language: measure(language, options) for language in options.languages})


if __name__ == "__main__":
    main()
