"""Each kind of fault and each hidden edge, in the idioms of each language.

A file in idioms/ is a small project. `--- PATH` starts one of its files. A comment `finds CODE`
says what is reported between it and the next such comment, and `tries NAME: 17, 18` says that the
cases of a function hold these values.
"""

import json
import re
from pathlib import Path

import pytest

SAMPLES = sorted((Path(__file__).parent / "idioms").glob("*.txt"))
FINDS = re.compile(r"\s*(?://|#) finds (\S+)")
TRIES = re.compile(r"(?://|#) tries (\S+): (.*)")


@pytest.fixture(params=SAMPLES, ids=lambda path: path.stem)
def files(request, project):
    _, *parts = re.split(r"(?m)^--- (\S+)\n", request.param.read_text(encoding="utf-8"))
    files = dict(zip(parts[::2], parts[1::2], strict=True))
    for name, text in files.items():
        project.write(name, text.encode())
    return files


def test_each_fault_is_reported_and_nothing_else(project, files):
    warnings = [it for it in project.check() if it["severity"] in ("warning", "error")]
    wrong = []
    for name, text in files.items():
        lines = text.splitlines()
        marks = [(at, mark[1]) for at, line in enumerate(lines, 1) if (mark := FINDS.match(line))]
        marks = [(0, "nothing"), *marks]
        ends = [at for at, _ in marks[1:]] + [len(lines) + 1]
        for (start, codes), end in zip(marks, ends, strict=True):
            found = [it for it in warnings if it["path"] == name and start < it["line"] < end]
            if not ({it["code"] for it in found} or {"nothing"}) <= set(codes.split("|")):
                got = [it["message"] for it in found]
                wrong.append(f"{name}: {lines[start].strip()} should give {codes}, not {got}")
    assert not wrong, "\n".join(wrong)


def leaves(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [leaf for part in parts for leaf in leaves(part)]
    return [value]


def test_hidden_edges_get_cases_that_run(project, files):
    wrong = []
    for name, text in files.items():
        wanted = TRIES.findall(text)
        cases = project.gen(name) if wanted else []
        for function, values in wanted:
            own = [it for it in cases if it["subject"].split(".")[-1] == function]
            tried = leaves([it["inputs"] for it in own if it["expected"] is not None])
            if missing := [it for it in json.loads(f"[{values}]") if it not in tried]:
                wrong.append(f"{name}: {function} lacks {missing} among {tried}")
    assert not wrong, "\n".join(wrong)
