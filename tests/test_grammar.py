"""The tree-sitter grammar reads every example and every spec in the docs as the server does."""

import json
import re

from conftest import ROOT
from neovim_driver import run_script

# The server's types of token that the grammar can tell too, and the captures that go with each.
# All its other types are names.
CAPTURES = {
    "comment": {"comment"},
    "function": {"function"},
    "keyword": {"keyword", "constant"},
    "number": {"number"},
    "operator": {"operator", "punctuation"},
    "string": {"string", "variable"},
    "type": {"type"},
}
NAMES = {"variable", "module", "property", "label", "constant", "string", "number"}

RARE_FORMS = r"""
spec 2fa-check {
  input größe, `unit price`: decimal(1) in ]0..5[
  input day: optional date in [2024-01-31..); input pick: int in {1, 2} { one: 1, invalid two: 2 }
  input who: record(
    date: date
    tags: list<enum(time, "extra large")>,
    age: int? in (0..120],
  )
  input code: string {
    invalid: matches r"\d+" raises errors.Bad # why
    table:   otherwise -> out of stock
  }
  input wait: duration {
    short: < 30 days
      and != 2h30m
    long:  ≥ 30 days
  }
  require if größe > 1e-3 then
    pick == 0xff else who.age is null
}
"""


def specs():
    yield "rare forms", RARE_FORMS
    yield "CRLF", RARE_FORMS.replace("\n", "\r\n")
    for path in (ROOT / "examples").rglob("*.fence"):
        yield path.stem, path.read_text(encoding="utf-8")
    for path in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        blocks = re.findall(r"^```fence\n(.*?)^```", path.read_text(encoding="utf-8"), re.M | re.S)
        yield from ((f"{path.stem} {number}", text) for number, text in enumerate(blocks, 1))


def server_tokens(editor, name):
    """The line, byte column and type of each token."""
    types = editor.server["semanticTokensProvider"]["legend"]["tokenTypes"]
    data = editor.about("semanticTokens/full", name)["data"]
    line = column = 0
    for down, right, kind in zip(data[0::5], data[1::5], data[3::5]):
        line, column = line + down, right + (0 if down else column)
        yield line, column, types[kind]


def capture_at(captures, line, column):
    """The family of the last capture there, which is the one that shows."""
    found = [name for name, *span in captures if span[:2] <= [line, column] < span[2:]]
    return found[-1].split(".")[0] if found else None


def test_the_grammar_agrees_with_the_parser(project, start_editor):
    names = [project.write(f"{name}.fence", text.encode()).name for name, text in specs()]
    trees = json.loads(run_script(project, "captures.lua", *names).stdout)
    assert [it for it in project.check("rare forms.fence") if it["code"] == "syntax"] == []
    assert [name for name in names if trees[name]["has_error"]] == []

    editor, differences = start_editor(), []
    for name in names:
        editor.open(name)
        tokens = list(server_tokens(editor, name))
        assert tokens, name
        for line, column, kind in tokens:
            capture = capture_at(trees[name]["captures"], line, column)
            if capture not in CAPTURES.get(kind, NAMES):
                differences.append(f"{name}:{line + 1}:{column + 1} is a {kind}, not a {capture}")
    assert not differences, "\n".join(differences)
