"""Checks the diagrams of a folder against their own arrows, and times tours of large machines.

Usage: benchmark_machines.py FOLDER. FENCEPOST names the binary. The status is 1 if a diagram has
a warning, a case takes a step that is not drawn, or an arrow is not taken.
"""

import collections
import itertools
import json
import os
import random
import re
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

BINARY = os.environ.get("FENCEPOST", "target/release/fencepost")
TRANSITIONS = 10_000


def fencepost(*args):
    done = subprocess.run([BINARY, *args, "--format", "json"], capture_output=True, check=False)
    return json.loads(done.stdout)


def drawn_arrows(text):
    pattern = r"^\s*(\w+|\[\*\])\s*-+(?:\w+-)?>\s*(\w+|\[\*\])\s*(?::(.*))?$"
    for source, target, label in re.findall(pattern, text, re.M):
        if "[*]" not in (source, target) or label:
            yield source, target, label.split(" / ")[0].strip()


def chart_arrows(text):
    for state in ElementTree.fromstring(text).iterfind(".//*[@id]"):
        for arrow in state.findall("{*}transition"):
            yield state.get("id"), arrow.get("target"), arrow.get("event")


def walker_arrows(text):
    for model in json.loads(text)["models"]:
        names = {it["id"]: it.get("name", it["id"]) for it in model["vertices"]}
        for edge in model["edges"]:
            source = names.get(edge.get("sourceVertexId"), "[*]")
            yield source, names[edge["targetVertexId"]], edge.get("name")


def is_nested(text):
    return re.search(r"^\s*state \S+.*\{$|<initial>", text, re.M) is not None


def faults(path):
    """What is wrong in the reading of a diagram. Nested states go by what their cases cover."""
    text = path.read_text(encoding="utf-8")
    read = {".scxml": chart_arrows, ".json": walker_arrows}.get(path.suffix, drawn_arrows)
    arrows = list(read(text))
    cases = fencepost("gen", path, "--technique", "transitions")
    found = fencepost("check", path)
    yield from (it["message"] for it in found if it["severity"] in ("error", "warning"))
    shown = subprocess.run([BINARY, "show", path], capture_output=True, text=True, check=True)
    covered = [label for case in cases for label in case["covers"]]
    implied = {it for it in covered if re.fullmatch(r"start of .* -> \w+", it)}
    if f", {len(arrows) + len(implied)} transitions" not in shown.stdout.splitlines()[0]:
        yield f"{len(arrows)} arrows are drawn, but it is read as {shown.stdout.splitlines()[0]}"
    if is_nested(text):
        for _, target, event in arrows:
            name = event if event and not event.startswith("[") else ""
            if not any((f"-> {target}" in it or target == "[*]") and name in it for it in covered):
                yield f"no case goes to {target} on {event}"
        return
    taken = set()
    for case in cases:
        start = re.sub(r"start of .*", "[*]", case["covers"][0].split(" ->")[0])
        states = [start, *(it["state"] for it in case["steps"])]
        taken.update(zip(states, states[1:], case["inputs"]["events"]))
    wanted = {(source, target, event or f"to {target}") for source, target, event in arrows}
    yield from (f"{arrow} is drawn or taken, but not both" for arrow in wanted ^ taken)


def large_machines():
    """The transitions of each shape, between numbered states."""
    draw, count = random.Random(0), TRANSITIONS
    ring = [(state, (state + 1) % 2000) for state in range(2000)]
    anywhere = [(draw.randrange(2000), draw.randrange(2000)) for _ in range(count - 2000)]
    yield "random", ring + anywhere
    yield "tree", [(draw.randrange(state), state) for state in range(1, count + 1)]
    chain = [(state, state + 1) for state in range(count // 2)]
    yield (
        "chain with steps back",
        chain + [(to, max(0, to - draw.randint(1, 9))) for _, to in chain],
    )


def time_tours():
    for shape, arrows in large_machines():
        events = collections.defaultdict(itertools.count)
        lines = [f"s{a} -> s{b} on e{next(events[a])}" for a, b in arrows]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "large.fence")
            path.write_text("\n".join(["machine large {", "initial s0", *lines, "}"]))
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            cases = fencepost("gen", path, "--technique", "transitions")
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        assert len({label for case in cases for label in case["covers"]}) == TRANSITIONS
        steps = sum(len(case["steps"]) for case in cases)
        print(f"{shape}: {steps} events in {len(cases)} cases, {seconds:.2f} s of CPU")


def main(folder):
    paths = sorted(Path(folder).iterdir())
    wrong = {path.name: found for path in paths if (found := list(faults(path)))}
    for name, found in wrong.items():
        print(f"{name}: {'; '.join(found[:5])}")
    print(f"{len(paths) - len(wrong)} of {len(paths)} diagrams are read right, without a warning")
    time_tours()
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
