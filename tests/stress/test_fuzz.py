"""No damaged file makes a reader panic or hang. One that does is saved as `failing.*`."""

import itertools
import random
import re
import time

import pytest

from conftest import ROOT
from lsp_client import VS_CODE, Refusal
from test_manual import blocks

ENDINGS = "fence pict acts tsl md csv dmn mmd puml scxml json py".split()
FOUND = ROOT / "tests/stress/found"
PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)
ODD = [
    *"\"'`()[]{}<>|,;:=-+*/\\#@&~?!.\n\r\té😀\u2028",
    *["..", "->", "-->", "[*]", "not", "1e999", "0.000000000000000000001", "9" * 40, "-0", "null"],
    *["2024-02-30", "P1D", "(" * 300, "&amp;", "<![CDATA[", "```", "--", "~", "1,5", "65+"],
]
MAX_SEED_BYTES = 12_000
REQUEST_FAILED = -32803
RECORDINGS = {
    "jsonl": '{"run": 1, "event": "pay", "args": {"sum": 5}, "state": "paid", "output": 5}\n\n' * 3,
    "csv": "run,event,sum,state,refused\n1,pay,5,paid,false\n\n2,pay,-1.5,new,true\n",
}


def damaged(text, others, rng):
    pieces = PIECE.findall(text)
    for _ in range(rng.choice([1, 1, 2, 4, 12])):
        donor = pieces if rng.random() < 0.7 else PIECE.findall(rng.choice(others))
        start, source = rng.randint(0, len(pieces)), rng.randint(0, len(donor))
        new = rng.choice(
            [[], [rng.choice(ODD)], donor[source : source + rng.choice([1, 1, 3, 30])]]
        )
        pieces[start : start + rng.choice([0, 1, 1, 2, 20])] = new
    return "".join(pieces)


def damaged_texts(seeds, rng, config):
    """As many as `--rounds` or `--seconds` ask for."""
    seconds, start = config.getoption("seconds"), time.monotonic()
    for _ in itertools.count() if seconds else range(config.getoption("rounds") or 40):
        if seconds and time.monotonic() > start + seconds:
            break
        yield damaged(rng.choice(seeds), seeds, rng).replace("\0", "")


def use(editor, name, rng):
    found = editor.diagnostics(name)
    at = rng.randint(0, len(editor.buffers[name]))
    where = rng.choice([editor.range_at(name, at, at), *(it["range"] for it in found[:2])])
    place = {"textDocument": editor.document(name), "position": where["start"]}
    for method in ["fencepost/preview", "fencepost/partitions", "textDocument/completion"]:
        editor.request(method, **place)
    for method in ["codeLens", "documentSymbol", "semanticTokens/full"]:
        editor.about(method, name)
    editor.about("formatting", name, options={"tabSize": 2, "insertSpaces": True})
    actions = editor.about("codeAction", name, range=where, context={"diagnostics": found[:1]})
    try:
        if actions:
            editor.request("codeAction/resolve", **rng.choice(actions))
        editor.request("textDocument/rename", **place, newName="other")
    except Refusal as refusal:
        assert refusal.code == REQUEST_FAILED, refusal


@pytest.mark.parametrize("ending", [*ENDINGS, "toml"])
def test_a_damaged_file_gets_answers(project, start_editor, pytestconfig, ending):
    folders = [ROOT / "examples", ROOT / "tests/stress/seeds", pytestconfig.getoption("code")]
    paths = sorted(path for folder in folders if folder for path in folder.rglob(f"*.{ending}"))
    seeds = [it.read_text(errors="replace") for it in paths if it.stat().st_size < MAX_SEED_BYTES]
    seeds += [text for _, text in blocks(ending)]
    editor, rng = start_editor(VS_CODE), random.Random(ending)
    name = "fencepost.toml" if ending == "toml" else f"failing.{ending}"
    for text in damaged_texts(seeds, rng, pytestconfig):
        project.write(name, text.encode())
        editor.open(name, text)
        use(editor, name, rng)
        assert "bug in Fencepost" not in str(editor.received), project / name
        editor.received.clear()


@pytest.mark.parametrize("path", sorted(FOUND.iterdir()), ids=lambda it: it.name)
def test_what_once_made_a_panic_gets_answers(project, start_editor, path):
    project.write(path.name, path.read_bytes())
    editor, rng = start_editor(VS_CODE), random.Random(1)
    editor.open(path.name)
    for _ in range(10):
        use(editor, path.name, rng)
    assert "bug in Fencepost" not in str(editor.received)


@pytest.mark.parametrize("ending", RECORDINGS)
def test_a_damaged_recording_is_drafted_or_refused(project, pytestconfig, ending):
    for text in damaged_texts([RECORDINGS[ending]], random.Random(ending), pytestconfig):
        path = project.write(f"failing.{ending}", text.encode())
        done = project.fencepost("draft", path, status=None)
        assert done.returncode in (0, 2) and "panicked" not in done.stderr, path
