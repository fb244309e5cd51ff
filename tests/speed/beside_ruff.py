"""Times Fencepost's server beside Ruff's, in turns, on the same edits of the same files.

Each edit changes a comparison in another function. Without files, it takes some from Python's
own library. Ruff is timed on Python files only.
"""

import argparse
import random
import re
import shutil
import statistics
import sysconfig
import tempfile
from collections import defaultdict
from pathlib import Path

from timed_server import TimedServer

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = Path(sysconfig.get_path("stdlib"))
SAMPLES = ["sched", "calendar", "difflib", "tarfile", "inspect", "turtle", "_pydecimal"]
JOINED = ["_pydecimal", "inspect", "turtle", "tarfile", "argparse", "subprocess"]
COMPARISON = re.compile(r"^\s+(?:\} else )?(?:if\b|elif\b|while\b|\|).*? (<=?|>=?|==|!=) ")
OTHER = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
STARTS = 5
COLUMNS = ["edit", "99th", "start", "MB", "hover", "lens", "actions"]


def samples(folder):
    joined = folder / "joined.py"
    joined.write_text("".join((LIBRARY / f"{name}.py").read_text() for name in JOINED))
    return [*(LIBRARY / f"{name}.py" for name in SAMPLES), joined]


def edits(text, count):
    lines = text.split("\n")
    places = [number for number, line in enumerate(lines) if COMPARISON.match(line)]
    for number in random.Random(1).choices(places, k=count):
        line = lines[number]
        start, end = COMPARISON.match(line).span(1)
        lines[number] = line[:start] + OTHER[line[start:end]] + line[end:]
        yield number, start, end, OTHER[line[start:end]]


def measure(commands, folder, path, count):
    """The figures of each server."""
    times = {name: defaultdict(list) for name in commands}
    servers = {}
    for _ in range(STARTS):
        for name, command in commands.items():
            if name in servers:
                servers[name].stop()
            servers[name] = TimedServer(command, folder, path)
            times[name]["start"].append(servers[name].start)
    for line, start, end, text in edits(path.read_text(), count):
        for name, server in servers.items():
            times[name]["edit"].append(server.edit(line, start, end, text))
    for name, server in servers.items():
        times[name]["MB"].append(server.megabytes())
        times[name]["99th"].append(statistics.quantiles(times[name]["edit"], n=100)[-1])
    ours, server = times["Fencepost"], servers["Fencepost"]
    for line, start, _, _ in edits(path.read_text(), count // 4):
        for column, took in server.ask_at(line, start).items():
            ours[column].append(took)
    for server in servers.values():
        server.stop()
    return [{key: statistics.median(all) for key, all in it.items()} for it in times.values()]


def cell(column, ours, theirs=None):
    if column not in (theirs or {}):
        return f"{ours[column]:.2f}"
    return f"{ours[column]:.1f} / {theirs[column]:.1f} = {ours[column] / theirs[column]:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--binary", type=Path, default=ROOT / "target/release/fencepost")
    parser.add_argument("--edits", type=int, default=400)
    parser.add_argument("--project", type=Path, help="open the files in place, in this folder")
    args = parser.parse_args()
    ruff = shutil.which("ruff") or parser.error("ruff is not on PATH: pip install ruff")
    print(f"| file | lines | {' | '.join(COLUMNS)} |\n|{'---|' * (len(COLUMNS) + 2)}")
    with tempfile.TemporaryDirectory() as scratch:
        for source in args.files or samples(Path(scratch)):
            folder = (args.project or Path(tempfile.mkdtemp(dir=scratch))).resolve()
            path = source.resolve() if args.project else Path(shutil.copy(source, folder))
            commands = {"Fencepost": [args.binary.resolve(), "lsp"]}
            commands |= {"Ruff": [ruff, "server"]} if path.suffix == ".py" else {}
            figures = measure(commands, folder, path, args.edits)
            cells = " | ".join(cell(column, *figures) for column in COLUMNS)
            print(f"| {path.name} | {path.read_text().count(chr(10)):,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
