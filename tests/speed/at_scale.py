"""Times `check` beside a bare parse, tenfold inputs, and the start in a large workspace."""

import argparse
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timed_server import TimedServer

sys.path.append(str(Path(__file__).resolve().parents[1] / "measure"))
from grammars import GRAMMARS

ROOT = Path(__file__).resolve().parents[2]
FUNCTION = "def f{0}(n: int):\n    if n < {0}:\n        return 1\n    return 2 if n < 9e9 else 3\n"
TEST = "def test_{0}():\n    assert a.f{0}({0})\n"


def seconds_of_check(binary, folder):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([binary, "check", "--format", "json"], cwd=folder, capture_output=True)
    assert done.returncode in (0, 1), done.stderr
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def beside_parse(binary, folder):
    paths = [it for it in folder.rglob("*") if it.suffix in GRAMMARS and it.is_file()]
    texts = [(GRAMMARS[it.suffix].parser, it.read_bytes()) for it in paths]
    started = time.process_time()
    for parser, text in texts:
        parser.parse(text)
    parse, check = time.process_time() - started, seconds_of_check(binary, folder)
    lines = sum(text.count(b"\n") for _, text in texts)
    print(f"{folder.name}, {lines:,} lines: {check:.1f} s / {parse:.1f} s = {check / parse:.1f}")


def repeated(text, count):
    return "".join(text.format(number) for number in range(count))


def project(scratch, files):
    folder = Path(tempfile.mkdtemp(dir=scratch))
    for name, text in {"pyproject.toml": "", **files}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


GROWING = {
    "functions": lambda n: {"a.py": repeated(FUNCTION, n)},
    "tests": lambda n: {
        "a.py": repeated(FUNCTION, n),
        "test_a.py": "import a\n" + repeated(TEST, n),
    },
    "files": lambda n: {f"a{at}.py": FUNCTION.format(at) for at in range(n)},
}


def first_diagnostics(binary, scratch, count):
    others = {f"p{at // 100}/m{at}.py": FUNCTION.format(at) for at in range(count)}
    folder, starts = project(scratch, {"a.py": repeated(FUNCTION, 50), **others}), []
    for _ in range(9):
        server = TimedServer([binary, "lsp"], folder, folder / "a.py")
        starts.append(server.start)
        server.stop()
    return statistics.median(starts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of real code")
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/fencepost")
    args = parser.parse_args()
    binary = args.binary.resolve()
    for folder in args.folders:
        beside_parse(binary, folder)
    with tempfile.TemporaryDirectory() as scratch:
        for name, files in GROWING.items():
            few, many = (seconds_of_check(binary, project(scratch, files(n))) for n in (500, 5000))
            print(f"ten times the {name}: {many:.2f} s / {few:.2f} s = {many / few:.1f}")
        empty, full = (first_diagnostics(binary, scratch, count) for count in (0, 50_000))
        print(f"first diagnostics among 50,000 files: {full:.1f} ms / {empty:.1f} ms")


if __name__ == "__main__":
    main()
