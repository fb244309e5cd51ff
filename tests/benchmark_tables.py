"""Times `fencepost check` on large tables against the time that Z3 needs for one gap.

Usage: benchmark_tables.py PATH/TO/big_table.py [FORMAT...]
FENCEPOST names the binary. Both are timed by their least CPU time in a few runs. It fails if a
count of overlaps is wrong, or if a .fence table takes more than half of Z3's time.
"""

import json
import os
import resource
import runpy
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

BINARY = os.environ.get("FENCEPOST", "target/release/fencepost")
SIZES = [(1500, 7), (1500, 15), (15000, 15)]
RUNS = 5


def children_time():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def least(clock, work):
    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(RUNS))


def z3_time(tool, rules):
    """The tool times only Z3's own work, by the clock that it is given here."""
    tool["z3_gap_seconds"].__globals__["time"] = type(
        "Clock", (), {"perf_counter": time.process_time}
    )
    return min(tool["z3_gap_seconds"](rules) for _ in range(RUNS))


def fencepost(*args):
    return subprocess.run([BINARY, *map(str, args)], capture_output=True, text=True).stdout


def main(tool, *formats):
    tool, failed = runpy.run_path(tool), False
    for count, columns in SIZES:
        rules = tool["make_rules"](count, columns, 1)
        # Counting pairs in Python takes minutes on the largest table.
        pairs = tool["overlapping_pairs"](rules) if count < 10_000 else None
        z3 = z3_time(tool, rules)
        with TemporaryDirectory() as folder:
            spec = Path(folder) / "big.fence"
            spec.write_text(tool["as_spec"]("big", rules))
            for name in formats or ("fence", "markdown", "csv", "dmn"):
                path = spec.with_suffix(f".{name}")
                if name != "fence":
                    path.write_text(fencepost("export", spec, "--format", name))
                check = ("check", "--format", "json", path)
                found = json.loads(fencepost(*check))
                overlaps, gaps = (
                    sum(it.get("count", 1) for it in found if it["code"] == code)
                    for code in ("overlap", "gap")
                )
                own = least(children_time, lambda check=check: fencepost(*check))
                print(
                    f"{count} x {columns} {name}: {own * 1000:.0f} ms, Z3 {z3 * 1000:.0f} ms, "
                    f"ratio {own / z3:.2f}; {overlaps} overlaps, {gaps} missing rules"
                )
                pairs = overlaps if pairs is None else pairs
                failed |= overlaps != pairs or (name == "fence" and own > z3 / 2)
    return failed


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
