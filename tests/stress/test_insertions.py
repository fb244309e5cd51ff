"""Tests inserted at random lose no byte of the user's, parse, and are not inserted twice."""

import ast
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lsp_client import HELIX, Refusal
from measure.grammars import GRAMMARS
from real_code import real_files
from samples import TRIAGE_TEST, only_inserts, write_triage

INSERTIONS_PER_FILE = 8
RESPELLINGS = [
    lambda text: text,
    lambda text: text.replace("\r\n", "\n").replace("\n", "\r\n"),
    lambda text: text.rstrip(),
    lambda text: text + "\n\n",
]


def parses(path, text):
    if path.suffix == ".py":
        return ast.parse(text)
    return not GRAMMARS[path.suffix].parser.parse(text.encode()).root_node.has_error


def line_ends(text):
    return set(re.findall(r"\r?\n", text))


def insert(editor, name, where, title):
    """The texts before and after, of the files that an action changes. A refusal changes none."""
    actions = editor.about("codeAction", name, range=where, context={"diagnostics": []})
    action = next((it for it in actions if it["title"] == title), None)
    before = dict(editor.buffers)
    try:
        edit = action and editor.request("codeAction/resolve", **action).get("edit")
    except Refusal as refusal:
        assert "bug" not in str(refusal)
        return {}
    editor.apply(edit or {})
    on_disk = {
        it: editor.project.read(it)
        for it in editor.buffers.keys() - before.keys()
        if (editor.project / it).exists()
    }
    before |= on_disk
    return {
        it: (before.get(it, ""), text)
        for it, text in editor.buffers.items()
        if before.get(it) != text
    }


def test_random_insertions_are_harmless(project, start_editor, pytestconfig):
    rng, rounds = random.Random(1), pytestconfig.getoption("rounds") or 40
    if code := pytestconfig.getoption("code"):
        shutil.copytree(code, project.root, dirs_exist_ok=True)
    else:
        for path in real_files(None, rng, 0):
            shutil.copy(path, project.root)
    sources = [
        it for it in real_files(project.root, rng, rounds, smallest=0) if it.suffix in GRAMMARS
    ]
    editor, made = start_editor(HELIX), 0
    titles = ["boundary", "equivalence-class", "decision-table"]
    for _ in range(rounds * 5):
        name = rng.choice(sources).relative_to(project.root).as_posix()
        editor.open(name)
        tests = [it.start() for it in re.finditer(r"\bif .*[<>]", editor.buffers[name])]
        places = [editor.range_at(name, start, start) for start in tests]
        for where in rng.sample(places, min(len(places), INSERTIONS_PER_FILE)):
            choice = where, f"Insert {rng.choice(titles)} tests"
            case = name, choice
            for changed, (before, after) in insert(editor, name, *choice).items():
                assert only_inserts(before, after), case
                assert parses(Path(changed), after) or not parses(Path(changed), before), case
                assert len(line_ends(after)) <= max(1, len(line_ends(before))), case
                assert not insert(editor, name, *choice), case
                editor.open(changed, rng.choice(RESPELLINGS)(after))
                made += 1
        for opened in list(editor.buffers):
            editor.close(opened)
        editor.received.clear()
        if made >= rounds:
            break
    assert made >= rounds


LONG = "a_rather_long_name_" * 5
HARD_TO_READ_BACK = {
    "long.py": f"def f({LONG}, n: int, out: Socket):\n if {LONG}.ready() and n > 1: yield out\n",
    "long.go": f"package a\ntype T struct {{ {LONG} int32; err error }}\n"
    f"func (t *T) F() {{ if load(&t.{LONG}) != 0 && t.err != nil {{ g() }} }}\n",
    "A.java": "class A { A f(Runnable r) { if (r == null) return null; return this; } }",
    # Methods that are named like those of a text.
    "a.py": "class A:\n def __init__(self, f): self.p = g(f)\n"
    " def split(self, n: int): return 1 if n > self.p else 2\n",
    "a.ts": "export class A { p: number; constructor(f: Socket) { this.p = g(f) }\n"
    " includes(n: number) { return n > this.p ? 1 : 2 } }\n",
}


@pytest.mark.parametrize("name", HARD_TO_READ_BACK)
def test_a_case_that_is_hard_to_read_back_is_written_once(project, name):
    project.write(name, HARD_TO_READ_BACK[name])
    command = ["gen", name, "--technique", "boundary,table", "--write"]
    assert "Added" in project.fencepost(*command).stdout
    assert "Nothing to add" in project.fencepost(*command).stdout


def test_cases_with_the_same_names_are_written_for_each_function(project):
    body = "(n: int):\n return 1 if n < 5 else g()\n"
    for module in "ab":
        project.write(f"{module}.py", "".join(f"def {it}{body}" for it in ["f", "f_2"]))
    for target in ["a.py::f_2", "a.py::f", "b.py::f"]:
        added = project.fencepost("gen", target, "--technique", "boundary", "--write").stdout
        assert "Added 2 cases" in added, target


def test_a_killed_write_leaves_the_old_file_or_the_new(project):
    padding = f"NOTE = {'a' * 500_000!r}\n"
    write_triage(project, TRIAGE_TEST + padding)
    command = [project.binary, "gen", "triage.py", "--write"]
    old = project.read("test_triage.py")
    project.run(*command)
    new, killed = project.read("test_triage.py"), 0
    for _ in range(10):
        project.write("test_triage.py", old.encode())
        before = set(project.root.iterdir())
        with subprocess.Popen(command, cwd=project.root, stderr=subprocess.DEVNULL) as writer:
            # The first sign of writing is a new file, or a shorter one.
            size = (project / "test_triage.py").stat
            while (
                writer.poll() is None
                and set(project.root.iterdir()) == before
                and size().st_size >= len(old)
            ):
                pass
            killed += writer.poll() is None
            writer.kill()
        assert project.read("test_triage.py") in (old, new)
    assert killed and old != new
