"""Measures combinatorial suites on a corpus of models, which is read in place.

    python tests/benchmark_combinations.py CORPUS sizes --strength 3
    python tests/benchmark_combinations.py CORPUS sizes --only spin --referee verify_covering.py
    python tests/benchmark_combinations.py CORPUS grammar

The corpus has expected.tsv (PICT's rows and seconds, and the best published sizes), verdicts.tsv
(what PICT accepts) and tsl.tsv (the frames of the reference generator). The exit status is 1 if
a suite is invalid or larger than PICT's, or a verdict differs.
"""

import argparse
import csv
import os
import re
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

BINARY = Path(os.environ.get("FENCEPOST", "target/release/fencepost")).resolve()


def records(path, only):
    with path.open(encoding="utf-8", errors="replace") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in rows if re.search(only, row["file"])]


def timed(command, cwd=None):
    """The finished process, and its CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, errors="replace", timeout=300, check=False
    )
    return done, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def fencepost(*args, cwd=None):
    return timed([BINARY, *args], cwd)


def pict_seconds(python, model, strength):
    """Of one run of PICT itself, without the start of the Python that hosts it."""
    script = (
        "import sys, time, pypict.capi\n"
        "start = time.process_time()\n"
        "pypict.capi.execute(sys.argv[1:])\n"
        "print(time.process_time() - start)"
    )
    done, _ = timed([python, "-c", script, model.with_suffix(".pict"), f"/o:{strength}"])
    return float(done.stdout.split()[-1])


def is_valid(referee, model, suite, strength):
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as file:
        file.write(suite)
        file.flush()
        command = [sys.executable, referee, model.with_suffix(".pict"), file.name, strength]
        return subprocess.run(command, check=False).returncode == 0


def sizes(args):
    to_pict, to_best, ours, theirs, stopped = [], [], 0, 0, []
    for record in records(args.corpus / "expected.tsv", args.only):
        is_published = record["best_published_rows"] or not args.published
        if record["strength"] != args.strength or not is_published:
            continue
        model = args.corpus / record["file"]
        reader = "acts" if model.suffix == ".txt" else "pict"
        options = ["--from", reader, "--strength", args.strength, "--format", "tsv"]
        shrink = ["--shrink", args.shrink] if args.shrink else []
        done, seconds = fencepost("gen", model, *options, *shrink)
        rows, pict = done.stdout.count("\n") - 1, record["pict_rows"]
        print(record["file"], rows, f"{seconds:.3f} s", "PICT:", pict, record["pict_seconds"])
        if done.returncode or (pict and rows > int(pict)):
            yield f"{record['file']}: {rows} rows, and PICT has {pict} {done.stderr}"
            continue
        if args.referee and not is_valid(args.referee, model, done.stdout, args.strength):
            yield f"{record['file']}: the referee refuses the suite"
        if pict:
            to_pict.append(rows / int(pict))
            measured = args.pict and pict_seconds(args.pict, model, args.strength)
            ours, theirs = ours + seconds, theirs + (measured or float(record["pict_seconds"]))
        else:
            stopped.append(seconds / float(record["pict_seconds"].lstrip(">")))
        if record["best_published_rows"]:
            to_best.append(rows / int(record["best_published_rows"]))
    for name, ratios in [("PICT's", to_pict), ("the best published", to_best)]:
        if ratios:
            print(f"Rows: {geometric_mean(ratios):.3f} of {name}, over {len(ratios)} models")
    print(f"CPU seconds: {ours:.2f}, and {theirs:.2f} {'' if args.pict else 'recorded '}for PICT")
    if stopped:
        print(f"{len(stopped)} that stopped PICT: at most {max(stopped):.3f} of its limit")


def grammar(args):
    for record in records(args.corpus / "verdicts.tsv", args.only):
        model = args.corpus / record["file"]
        done, _ = fencepost("pict", model.name, *shlex.split(record["options"]), cwd=model.parent)
        is_located = re.search(rf"{re.escape(model.name)}:\d+:\d+", done.stderr)
        if record["verdict"] == "reject" and not (done.returncode and is_located):
            yield f"{record['file']}: no located error"
        elif record["verdict"] == "accept" and not record["message"]:
            rows = done.stdout.count("\n") - 1
            if done.returncode:
                yield f"{record['file']}: refused\n{done.stderr}"
            elif record["pict_rows"] and rows > int(record["pict_rows"]):
                yield f"{record['file']}: {rows} rows, and PICT has {record['pict_rows']}"
    for record in records(args.corpus / "tsl.tsv", args.only):
        if record["verdict"] == "accept" and "invalid_" not in record["file"]:
            done, _ = fencepost("gen", args.corpus / record["file"], "--format", "tsv")
            frames = done.stdout.count("\n") - 1
            if frames != int(record["frame_count"]) - int(record["empty_frames"]):
                yield f"{record['file']}: {frames} frames of {record['frame_count']} {done.stderr}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("measure", choices=["sizes", "grammar"])
    parser.add_argument("--only", default="", help="a pattern for the models' paths")
    parser.add_argument("--strength", default="2")
    parser.add_argument("--shrink", metavar="SECONDS")
    parser.add_argument("--referee", help="a script that takes MODEL.pict SUITE.tsv STRENGTH")
    parser.add_argument("--published", action="store_true", help="only models with a best size")
    parser.add_argument("--pict", metavar="PYTHON", help="times PICT with this Python's pypict")
    args = parser.parse_args()
    faults = list({"sizes": sizes, "grammar": grammar}[args.measure](args))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
