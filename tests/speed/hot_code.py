"""Writes lsp-server/hot.ld, which tells the linker to keep the code that a server runs together.

It runs a release build under Valgrind, and looks for short patterns that match the functions that
ran and few others. They name modules and types, so they outlast most changes.
"""

import argparse
import fnmatch
import math
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from beside_ruff import LIBRARY, ROOT, edits
from timed_server import TimedServer

# A pattern may let in this many bytes of idle code for each hot function that it matches.
SLACK = 200
LENGTH_OR_INDEX = re.compile(r"([1-9]\d?)_?(?=[A-Za-z_])|Cs[0-9A-Za-z]+_|[sBLGj][0-9A-Za-z]{0,2}_")
HEADER = "/* Written by tests/speed/hot_code.py. See docs/speed.md. */"


def functions_run(binary, source, folder):
    path, log = Path(shutil.copy(source, folder)), folder / "calls"
    options = ["--demangle=no", "--compress-strings=no", f"--callgrind-out-file={log}"]
    server = TimedServer(["valgrind", "--tool=callgrind", *options, binary, "lsp"], folder, path)
    for edit in edits(path.read_text(), 10):
        server.edit(*edit)
        server.ask_at(*edit[:2])
    server.process.stdin.close()
    server.process.wait()
    return set(re.findall(r"^fn=([^'\n]+)", log.read_text(), re.MULTILINE))


def functions(binary):
    """The address, the size and the name of each."""
    table = subprocess.run(["nm", "--print-size", binary], capture_output=True, text=True).stdout
    return re.findall(r"(\w+) (\w+) [tT] (\S+)", table)


def words(symbol):
    """The identifiers of a mangled name, each with its length in front, as they stand in it."""
    found, at = [], 0
    while match := LENGTH_OR_INDEX.search(symbol, at):
        at = match.end() + int(match[1] or 0)
        found += [symbol[match.start() : at]] if int(match[1] or 0) > 1 else []
    return list(dict.fromkeys(found))


def cover(sizes, hot):
    """A pattern for each hot function that has none yet, narrowed word by word while that pays."""
    holders, taken = defaultdict(set), set()
    for symbol in sizes:
        for word in words(symbol):
            holders[word].add(symbol)

    def price(matched):
        return sum(map(sizes.get, matched - hot)) - SLACK * len(matched & hot)

    for symbol in sorted(hot, key=lambda it: (len(it), it)):
        if symbol in taken:
            continue
        if not symbol.startswith("_R"):
            # In C a library's names start alike, and a section may be called `.text.unlikely.f`.
            start = re.match(r"_*[A-Za-z]*_?", symbol)[0]
            yield from [start, f"*.{start}"]
            continue
        own, chosen = words(symbol), set()
        options = {word: holders[word] - taken for word in own}
        least = math.inf
        while (best := min((price(all), word) for word, all in options.items()))[0] < least:
            least, matched = best[0], options[best[1]]
            chosen.add(best[1])
            options = {word: all & matched for word, all in options.items()}
        pattern = "*".join(["", *(it for it in own if it in chosen)])
        taken.update(fnmatch.filter(matched, f"{pattern}*"))
        yield pattern


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/fencepost")
    binary = parser.parse_args().binary.resolve()
    table, ran = functions(binary), set()
    for name in ["difflib", "tarfile", "inspect"]:
        with tempfile.TemporaryDirectory() as folder:
            ran |= functions_run(binary, LIBRARY / f"{name}.py", Path(folder))
    # Functions with the same code share it, under the name of any of them.
    addresses = {address for address, _, name in table if name in ran}
    hot = {name for address, _, name in table if address in addresses}
    sizes = {name: int(size, 16) for _, size, name in table}
    lines = [f"    .text.{it}*" for it in sorted(set(cover(sizes, hot)))]
    script = [HEADER, "SECTIONS {", "  .text.hot : { *(", *lines, "  ) }", "} INSERT BEFORE .text;"]
    (ROOT / "lsp-server/hot.ld").write_text("\n".join(script) + "\n")


if __name__ == "__main__":
    main()
