"""Each reader gives the same findings and cases, however a file was saved."""

import re

import pytest

from conftest import ROOT
from samples import DEAD_BRANCHES, OVERLAP

PATHS = [*sorted((ROOT / "tests/stress/seeds").iterdir()), ROOT / "examples/shipping.fence"]
FILES = {it.name: it.read_text(encoding="utf-8") for it in PATHS} | {"dose.py": OVERLAP}
FILES |= {name: "// é\n" + text.replace("{ ", "{\n  ") for name, text in DEAD_BRANCHES.items()}
WAYS = {
    "Notepad": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "lone returns": lambda text: text.replace("\n", "\r").encode(),
    "tabs, no last line end": lambda text: re.sub(r"(?m)^ +", tabs, text).rstrip().encode(),
    "blanks at line ends": lambda text: text.replace("\n", "  \n").encode(),
}


def tabs(indent):
    return "\t" * (len(indent[0]) // 2)


def results(project, path):
    findings = [(it["code"], it["line"], it["witness"]) for it in project.check(path)]
    return findings, [(it["inputs"], it["expected"]) for it in project.gen(path)]


@pytest.mark.parametrize("name", FILES)
def test_how_a_file_is_saved_changes_nothing(project, name):
    expected = results(project, project.write(name, FILES[name].encode()))
    assert expected[1]
    for way, saved in WAYS.items():
        path = project.write(f"é [{way}] #1+%20/{name}", saved(FILES[name]))
        assert results(project, path) == expected, way
