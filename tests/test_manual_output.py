"""What the manual shows as output, or as a written test, is what Fencepost gives."""

import json
import shlex
import shutil

import pytest
import tomllib

from conftest import ROOT
from test_manual import FILES, blocks, commit

CLINIC = (ROOT / "examples/clinic.py").read_text()
TESTS = """\
from clinic import triage

def test_normal():
    assert triage(49) != "normal"
    assert triage(50) == "normal"
    assert triage(60) == "normal"
    assert triage(99) == "normal"
    assert triage(100) != "normal"
"""
SOURCES = {
    "fee.go": "package fee\nfunc Fee(age int) int {\n if age < 18 { return 5 }\n return 10\n}\n",
    "fee.rs": "pub fn fee(age: u32) -> u32 { if age < 18 { 1 } else { 2 } }\n",
    "Fare.java": "class Fare { static int price(int age) { return age < 13 ? 5 : 10; } }\n",
    "shop.py": "from remote import fetch\ndef price(amount: int):\n try:\n"
    "  return fetch(amount)\n except TimeoutError:\n  return -1\n",
    "notes.py": """\
def rated(x: int, y: int):
    rate = 1
    if x > 10:
        rate = 2
    if x < 5:
        return rate * y
    for i in range(3):
        y += 1
    return -y if y < 0 else y
""",
}
# For each page and language, the commands that give its blocks, in their order.
COMMANDS = {
    ("docs/criteria.md", "text"): ["gen notes.py --technique all-uses,mutation"],
    ("docs/languages/go.md", "go"): ["gen fee.go"],
    ("docs/languages/java.md", "java"): ["gen Fare.java"],
    ("docs/languages/python.md", "python"): [
        "gen clinic.py::triage --technique boundary --missing"
    ],
    ("docs/languages/rust.md", "rust"): ["gen fee.rs --technique boundary"],
    ("docs/report.md", "text"): [
        "show clinic.py::weight_band",
        "show shipping.fence",
        "check --min-edges 80 clinic.py",
    ],
    ("docs/running.md", "python"): ["gen shop.py --technique faults"],
}


@pytest.fixture
def project(project):
    shutil.copytree(ROOT / "examples", project.root, dirs_exist_ok=True)
    for name, text in (FILES | SOURCES).items():
        project.write(name, text)
    return project


def assert_prints(project, command, shown):
    """The lines come in this order, with any indent and with any others between them."""
    done = project.fencepost(*shlex.split(command), status=None)
    printed = (line.strip() for line in (done.stdout + done.stderr).splitlines())
    for line in (it.strip() for it in shown.splitlines() if it.strip() not in ("", "...")):
        assert line in printed, f"{line}\nis not in\n{done.stdout}{done.stderr}"


@pytest.mark.parametrize(("page", "language"), COMMANDS)
def test_shown_output(project, page, language):
    shown = [text for its_page, text in blocks(language) if its_page == page]
    for command, text in zip(COMMANDS[page, language], shown, strict=True):
        assert_prints(project, command, text)


def test_no_output_is_shown_unchecked():
    checked = {*COMMANDS, ("docs/architecture.md", "text"), ("docs/settings.md", "python")}
    for language in ["text", "python", "go", "java", "rust", "ts", "typescript", "js"]:
        pages = {page for page, _ in blocks(language) if "/findings/" not in page}
        assert {(page, language) for page in pages} <= checked


@pytest.mark.parametrize(("page", "text"), blocks("console"), ids=lambda it: it[:24])
def test_a_session(project, page, text):
    if page == "README.md":
        shutil.rmtree(project.root)
        shutil.copytree(ROOT / "examples", project / "examples")
    if page == "docs/suites.md":
        project.write("test_clinic.py", TESTS)
    if "regress" in text:
        commit(project)
        project.write("clinic.py", CLINIC.replace("pulse < 100", "pulse < 90"))
    for step in text.split("$ fencepost ")[1:]:
        assert_prints(project, *step.split("\n", 1))


def test_the_ignore_comment(project):
    [line] = [text.strip() for page, text in blocks("python") if page == "docs/settings.md"]
    assert "overlap" in [it["code"] for it in project.check("clinic.py")]
    project.write("clinic.py", CLINIC.replace(line.split("  #")[0], line))
    assert "overlap" not in [it["code"] for it in project.check("clinic.py")]


def test_the_recording(project):
    [(_, record)] = blocks("json")
    project.write("runs.jsonl", record)
    draft = project.fencepost("draft", "runs.jsonl").stdout
    assert all(json.loads(record)[key] in draft for key in ["event", "state"])


def test_the_settings_for_helix_start_the_server(project):
    [settings] = [text for page, text in blocks("toml") if page == "docs/editors.md"]
    server = tomllib.loads(settings)["language-server"]["fencepost"]
    done = project.run(project.binary.with_stem(server["command"]), *server["args"], status=1)
    assert done.stderr == ""
