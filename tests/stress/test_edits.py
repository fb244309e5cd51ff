"""After any run of edits, renames and checkouts, a server says what a fresh one would."""

import random
import re
from pathlib import Path

import pytest

from lsp_client import VS_CODE
from real_code import real_files

TOKEN = re.compile(r"(?<= )(<=?|>=?|==|!=|and|or|&&|\|\||\d+)(?=[ :;)])")
SWAPS = [["<", "<=", ">", ">=", "==", "!="], ["and", "or"], ["&&", "||"]]
SCRAPS = ["é", "😀", "\u2028", "\r\n", "\n", "\t", '"', "(", "}", "# ", "x = 1", " ", "if ", ""]
# A fresh server costs as much as many edits, so a long run has no more comparisons than this.
MAX_COMPARISONS = 60
MAX_GROWTH = 1.5


class Typist:
    """Changes a project in all the ways that a user does."""

    def __init__(self, project, editor, names, rng):
        self.project, self.editor, self.rng = project, editor, rng
        self.names, self.undo, self.asked = names, [], []
        for name in names:
            editor.open(name)
        self.name, self.edits = names[0], 0

    def act(self):
        if self.rng.random() < 0.1 and not self.undo or self.name not in self.editor.buffers:
            self.name = self.rng.choice(sorted(self.editor.buffers))
        if self.undo and self.rng.random() < 0.6:
            self.replace(*self.undo.pop())
        else:
            acts = [self.change_condition, self.scribble, self.ask, self.change_disk]
            self.rng.choices(acts, [0, 5, 5, 0] if self.undo else [70, 12, 16, 2])[0]()

    def replace(self, start, end, text):
        self.edits += 1
        self.editor.edit(
            self.name, [{"range": self.editor.range_at(self.name, start, end), "newText": text}]
        )

    def change_condition(self):
        tokens = list(TOKEN.finditer(self.editor.buffers[self.name]))
        if tokens:
            token = self.rng.choice(tokens)
            numbers = [str(self.rng.choice([0, 1, 5, 18, 65, 100, 1000]))]
            swaps = next((it for it in SWAPS if token[0] in it), numbers)
            self.replace(*token.span(), self.rng.choice(swaps))
            self.editor.diagnostics(self.name)

    def scribble(self):
        text, scrap = self.editor.buffers[self.name], self.rng.choice(SCRAPS)
        start = self.rng.randrange(len(text))
        end = min(start + self.rng.choice([0, 0, 1, 30]), len(text))
        # No position lies between the two halves of a line end.
        if "\r" not in text[max(start - 1, 0) : end + 1]:
            self.undo.append((start, start + len(scrap), text[start:end]))
            self.replace(start, end, scrap)

    def ask(self):
        at = self.rng.randrange(len(self.editor.buffers[self.name]))
        where = self.editor.range_at(self.name, at, at)
        method = self.rng.choice(["hover", "codeLens", "codeAction", "diagnostic"])
        params = {"position": where["start"], "range": where, "context": {"diagnostics": []}}
        document = self.editor.document(self.name)
        self.asked.append(
            self.editor.start(f"textDocument/{method}", textDocument=document, **params)
        )
        if self.rng.random() < 0.5:
            self.editor.notify("$/cancelRequest", id=self.asked[-1])
        if len(self.asked) > 20:
            self.collect_replies()

    def change_disk(self):
        name = self.rng.choice(self.names)
        path = self.project / name
        if name in self.editor.buffers and len(self.editor.buffers) > 2:
            path.write_bytes(self.editor.buffers[name].encode())
            self.editor.close(name)
        elif path.exists() and self.rng.random() < 0.3:
            path.rename(path.with_stem("moved")) if self.rng.random() < 0.5 else path.unlink()
        else:
            git(self.project, "checkout", "--force", self.rng.choice(["one", "two"]))
        self.editor.notify("workspace/didChangeWatchedFiles", changes=[])
        for name in self.names:
            is_closed = name not in self.editor.buffers and (self.project / name).exists()
            if is_closed and self.rng.random() < 0.4:
                self.editor.open(name)

    def collect_replies(self):
        for request in self.asked:
            error = self.editor.response(request).get("error")
            assert not error or error["code"] == -32800, error
        self.asked.clear()
        assert not [it for it in self.editor.received if "method" not in it], "a second reply"
        told = [it for it in self.editor.received if it["method"] == "window/showMessage"]
        assert not [it for it in told if "bug" in it["params"]["message"]]
        self.editor.received.clear()


def git(project, *args):
    project.run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *args)


def shown(editor, name):
    lenses = [(it["range"], it["command"]["title"]) for it in editor.about("codeLens", name)]
    return editor.diagnostics(name), lenses


def megabytes(editor):
    status = Path(f"/proc/{editor.process.pid}/status")
    return int(re.search(r"VmRSS:\s*(\d+)", status.read_text())[1]) / 1024 if status.exists() else 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_a_worn_server_agrees_with_a_fresh_one(project, start_editor, pytestconfig, encoding):
    rng, rounds = random.Random(encoding), pytestconfig.getoption("rounds") or 300
    sources = {
        it.name: it.read_text() for it in real_files(pytestconfig.getoption("code"), rng, 12)
    }
    git(project, "init")
    for branch, change in [("one", " < "), ("two", " > ")]:
        git(project, "checkout", "-b", branch)
        for name, text in sources.items():
            project.write(name, text.replace(" < ", change).encode())
        git(project, "add", ".")
        git(project, "commit", "--message", branch)
    capabilities = {**VS_CODE, "general": {"positionEncodings": [encoding]}}
    typist = Typist(project, start_editor(capabilities), list(sources), rng)
    memory, findings = [], 0
    comparisons = min(MAX_COMPARISONS, rounds // 100)
    for done in range(1, comparisons + 1):
        while typist.edits < rounds * done / comparisons:
            typist.act()
        typist.collect_replies()
        fresh = start_editor(capabilities)
        for name, text in typist.editor.buffers.items():
            fresh.open(name, text)
        for name in typist.editor.buffers:
            expected = shown(fresh, name)
            assert shown(typist.editor, name) == expected, name
            findings += len(expected[0])
        fresh.stop()
        memory.append(megabytes(typist.editor))
    assert findings, "nothing was compared"
    early, late = memory[: len(memory) // 3 + 1], memory[-len(memory) // 3 :]
    print(f"{findings} findings compared; {max(early):.0f} MB early, {max(late):.0f} MB late")
    assert max(late) <= MAX_GROWTH * max(early)
