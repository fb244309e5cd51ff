"""Compares Fencepost with the verdicts of a corpus of DMN files, and with the outputs of DMN's TCK.

Usage: conformance_tables.py CORPUS verdicts|tck
FENCEPOST names the binary. It fails on any difference that is not listed here with its reason.
"""

import csv
import json
import math
import os
import re
import subprocess
import sys
import xml.etree.ElementTree as ET
from pathlib import Path
from tempfile import TemporaryDirectory

BINARY = os.environ.get("FENCEPOST", "target/release/fencepost")
DELIBERATE = {
    (
        "nulltestdt.dmn",
        "resultstatus",
    ): "its rules overlap where an input is null, which the corpus leaves out",
}


def fencepost(*args):
    return subprocess.run([BINARY, *map(str, args)], capture_output=True, text=True, timeout=120)


def as_unique(path, folder):
    """A copy without policies and defaults, as the corpus judges it."""
    text = path.read_text(encoding="utf-8")
    text = re.sub(r'hitPolicy="[^"]*"', 'hitPolicy="UNIQUE"', text)
    text = re.sub(r"(?s)<((?:\w+:)?defaultOutputEntry)\b[^>]*(?<!/)>.*?</\1>", "", text)
    (folder / path.name).write_text(text, encoding="utf-8")


def findings(folder):
    done = fencepost("check", "--format", "json", folder)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


def verdict_faults(row, geometric, judged):
    """What differs for one table: with its policy set aside, and as it is."""
    key = (row["file"], row["decision"])
    geometric, judged = (
        [it for it in found if (Path(it["path"]).name, it["subject"]) == key]
        for found in (geometric, judged)
    )
    has_gap = any(it["code"] == "gap" for it in geometric)
    overlaps = [it for it in geometric if it["code"] == "overlap"]
    pairs = {
        "+".join(re.match(r"Rules (\d+) and (\d+)", it["message"]).groups()) for it in overlaps
    }
    count = sum(it["count"] for it in overlaps)
    if row["check_has_gap"] == "-":
        for name, found in (("has_gap", has_gap), ("has_overlap", count > 0)):
            if row.get(name) in ("yes", "no") and found != (row[name] == "yes"):
                yield f"{name} is {found}"
        return
    wanted = set(row["check_overlap_pairs"].split()) - {"none"}
    if has_gap != (row["check_has_gap"] == "yes"):
        yield f"has_gap is {has_gap}"
    if count != len(wanted) or not pairs <= wanted:
        yield f"the overlaps are {sorted(pairs)}"
    warned = {it["code"] for it in judged if it["severity"] in ("warning", "error")}
    policy = row["hit_policy"]
    if policy not in ("UNIQUE", "ANY", "FIRST", "PRIORITY"):
        if warned:
            yield f"{policy} has warnings: {warned}"
    elif ("gap" in warned) != (has_gap and "default output" not in row.get("note", "")):
        yield f"under {policy} the gap is {'' if 'gap' in warned else 'not '}reported"
    if policy != "ANY" and ("overlap" in warned) != (policy == "UNIQUE" and count > 0):
        yield f"under {policy} the overlaps are misjudged"


def verdicts(corpus):
    for name in ("drools", "camunda"):
        with TemporaryDirectory() as copies:
            for path in (corpus / name).glob("*.dmn"):
                as_unique(path, Path(copies))
            geometric, judged = findings(copies), findings(corpus / name)
        with (corpus / name / "expected.tsv").open(encoding="utf-8") as file:
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
                yield (
                    (row["file"], row["decision"]),
                    "; ".join(verdict_faults(row, geometric, judged)),
                )


def children(element, tag):
    return [it for it in element if it.tag.rpartition("}")[2] == tag]


def value_of(element):
    """A value of the kit as FEEL spells it, and as JSON has it."""
    if components := children(element, "component"):
        parts = {it.get("name"): value_of(it) for it in components}
        entries = (f"{json.dumps(name)}: {feel}" for name, (feel, _) in parts.items())
        return "{" + ", ".join(entries) + "}", {name: it for name, (_, it) in parts.items()}
    for items in children(element, "list"):
        parts = [value_of(it) for it in children(items, "item")]
        return "[" + ", ".join(feel for feel, _ in parts) + "]", [it for _, it in parts]
    for value in children(element, "value"):
        attributes = {name.rpartition("}")[2]: it for name, it in value.attrib.items()}
        kind, text = attributes.get("type", "").rpartition(":")[2], value.text or ""
        if attributes.get("nil") == "true":
            break
        if kind in ("decimal", "double", "integer", "long", "int"):
            return text, float(text)
        if kind == "boolean":
            return text, text == "true"
        return json.dumps(text, ensure_ascii=False), text
    return "null", None


def agrees(found, wanted):
    if isinstance(wanted, float):
        is_number = isinstance(found, str | int | float) and not isinstance(found, bool)
        return is_number and math.isclose(float(found), wanted, abs_tol=1e-8)
    if isinstance(wanted, list):
        return (
            isinstance(found, list)
            and len(found) == len(wanted)
            and all(map(agrees, found, wanted))
        )
    if isinstance(wanted, dict):
        return (
            isinstance(found, dict)
            and found.keys() == wanted.keys()
            and all(agrees(found[key], it) for key, it in wanted.items())
        )
    return found == wanted


def tck(corpus):
    for path in sorted((corpus / "tck").glob("*/*/*.xml")):
        root = ET.parse(path).getroot()
        model = path.with_name(children(root, "modelName")[0].text)
        for case in children(root, "testCase"):
            inputs = [f"{it.get('name')}={value_of(it)[0]}" for it in children(case, "inputNode")]
            for result in children(case, "resultNode"):
                done = fencepost("eval", f"{model}::{result.get('name')}", *inputs)
                wanted = value_of(children(result, "expected")[0])[1]
                is_right = done.returncode == 0 and agrees(json.loads(done.stdout), wanted)
                fault = f"case {case.get('id')} gives {done.stdout or done.stderr}, not {wanted}"
                yield (model.name, result.get("name")), "" if is_right else " ".join(fault.split())


def main(corpus, command):
    results = list({"verdicts": verdicts, "tck": tck}[command](Path(corpus)))
    differing = [(key, fault) for key, fault in results if fault]
    for key, fault in differing:
        print(*key, fault, DELIBERATE.get(key, "NOT EXPECTED"), sep=" | ")
    print(f"{len(results) - len(differing)} of {len(results)} agree")
    return not results or any(key not in DELIBERATE for key, _ in differing)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
