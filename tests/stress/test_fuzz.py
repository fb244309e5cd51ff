"""No damaged file makes a reader panic or hang. One that does is saved as `failing.*`."""

import random
import re

import pytest

from conftest import ROOT
from lsp_client import VS_CODE

ENDINGS = ["fence", "pict", "acts", "tsl", "md", "csv", "dmn", "mmd", "puml", "scxml", "json"]
PIECE = re.compile(r"\w+|\s+|.", re.DOTALL)
ODD = [
    *"\"'`()[]{}<>|,;:=-+*/\\#@&~?!.\n\r\té😀\u2028",
    *["..", "->", "-->", "[*]", "not", "1e999", "0.000000000000000000001", "9" * 40, "-0", "null"],
    *["2024-02-30", "P1D", "(" * 300, "&amp;", "<![CDATA[", "```", "--", "~", "1,5", "65+"],
]
MAX_SEED_BYTES = 12_000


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


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_damaged_file_gets_answers(project, start_editor, pytestconfig, ending):
    rng, rounds = random.Random(ending), pytestconfig.getoption("rounds") or 40
    folders = [ROOT / "examples", ROOT / "tests/stress/seeds", pytestconfig.getoption("code")]
    paths = sorted(path for folder in folders if folder for path in folder.rglob(f"*.{ending}"))
    seeds = [it.read_text(errors="replace") for it in paths if it.stat().st_size < MAX_SEED_BYTES]
    editor, name = start_editor(VS_CODE), f"failing.{ending}"
    for _ in range(rounds):
        text = damaged(rng.choice(seeds), seeds, rng).replace("\0", "")
        project.write(name, text.encode())
        editor.open(name, text)
        found = editor.diagnostics(name)
        at = rng.randint(0, len(text))
        where = found[0]["range"] if found else editor.range_at(name, at, at)
        editor.about("codeAction", name, range=where, context={"diagnostics": found[:1]})
        editor.request(
            "fencepost/preview", textDocument=editor.document(name), position=where["start"]
        )
        editor.about("formatting", name, options={"tabSize": 2, "insertSpaces": True})
        assert "bug in Fencepost" not in str(editor.received), project / name
        editor.received.clear()
