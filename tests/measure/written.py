"""Writes tests for copies of real libraries, then compiles and runs them.

    python tests/measure/written.py [LANGUAGE...]

It needs what measure.py needs, and JUnit 5. Unlike measure.py, it runs the measured code.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from corpora import LIBRARIES, UNSEEN, Corpus
from grammars import source_files
from measure import ROOT, TIME_LIMIT, sample

sys.path.append(str(ROOT / "tests"))
from junit import QUICK_START, class_path

# It stands once above the tests of each function that has a case which is no to-do.
RECORDED = b"Expected values record what the code does now"
# The start of a test's name, which is that of its function.
TESTED = re.compile(rb"(?:void |func Test|fn )(\w+?)_?[Cc]ases")


def run(*command: object, cwd: Path) -> tuple[bool, str]:
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, capture_output=True, timeout=TIME_LIMIT)
    return done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")


def java(_: Corpus, root: Path) -> tuple[bool, str]:
    sources = root.rglob("*.java")
    outcome = run(
        "javac", "-encoding", "UTF-8", "-cp", class_path(), "-d", "classes", *sources, cwd=root
    )
    launcher = ["org.junit.platform.console.ConsoleLauncher", "--scan-classpath", "classes"]
    path = os.pathsep.join([class_path(), "classes", "src/main/resources"])
    java = ["java", *QUICK_START, "-cp", path]
    return run(*java, *launcher, "--details=summary", cwd=root) if outcome[0] else outcome


def go(corpus: Corpus, root: Path) -> tuple[bool, str]:
    return run("go", "test", "-vet=off", *(f"./{part}/..." for part in corpus.parts), cwd=root)


def rust(_: Corpus, root: Path) -> tuple[bool, str]:
    return run(os.environ.get("CARGO", "cargo"), "test", "--quiet", "--lib", "--tests", cwd=root)


RUNNERS: dict[str, Callable[[Corpus, Path], tuple[bool, str]]] = {
    "java": java,
    "go": go,
    "rust": rust,
}


def measure(corpus: Corpus, root: Path, options: argparse.Namespace) -> bool:
    shutil.copytree(corpus.root(options.cache), root, dirs_exist_ok=True)
    files = [it for part in corpus.parts for it in source_files(root / part, corpus.language)]
    for path in sample(files, options.files, options.seed):
        run(options.binary.resolve(), "gen", "--write", path, cwd=root)
    texts = [it.read_bytes() for it in root.rglob(f"*{files[0].suffix}")]
    tested = sum(len(set(TESTED.findall(text))) for text in texts)
    runnable = sum(text.count(RECORDED) for text in texts)
    passed, output = RUNNERS[corpus.language](corpus, root)
    cells = [corpus.language, corpus.name, tested, runnable, "pass" if passed else "FAIL"]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if not passed:
        print(re.sub(r"(?m)^", "    ", output), file=sys.stderr)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs the tests that are written for real code.")
    parser.add_argument("names", nargs="*", default=list(RUNNERS), help="languages or libraries")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/fencepost")
    parser.add_argument("--cache", type=Path, default=ROOT / "target/corpora")
    parser.add_argument("--files", type=int, default=100, help="files a library")
    parser.add_argument("--seed", type=int, default=0, help="chooses the files")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the copies")
    options = parser.parse_args()
    print("| Language | Library | Functions | Not only to-dos | Result |\n" + "|---" * 5 + "|")
    chosen = [it for it in UNSEEN + LIBRARIES if {it.language, it.name} & set(options.names)]
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        passed = [measure(it, folder / it.name.replace("/", "-"), options) for it in chosen]
    sys.exit(0 if passed and all(passed) else 1)


if __name__ == "__main__":
    main()
