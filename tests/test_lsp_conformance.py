"""What the LSP 3.17 specification asks of a server, also towards a client that errs."""

import json
import subprocess
import sys

import pytest

from conftest import ROOT
from lsp_client import BARE, HELIX, TIMEOUT, Refusal
from samples import OVERLAP, TRIAGE, TRIAGE_TEST, write_telltale, write_triage

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED = -32002
HELLO = {"processId": None, "rootUri": None, "capabilities": {}}
NOWHERE = {"textDocument": {"uri": "file:///a.py"}, "position": {"line": 0, "character": 0}}


def framed(body, header=b"Content-Length: %d\r\n\r\n"):
    return header % len(body) + body


def body(method, number=None, **rest):
    numbered = {} if number is None else {"id": number}
    return json.dumps({"jsonrpc": "2.0", "method": method, **numbered, **rest}).encode()


def message(method, number=None, **rest):
    return framed(body(method, number, **rest))


START = message("initialize", "start", params=HELLO) + message("initialized", params={})
END = message("shutdown", "end") + message("exit")


def converse(binary, *messages):
    """Sends all at once. Gives the exit status, and each reply's id and error code."""
    done = subprocess.run(
        [binary, "lsp"], input=b"".join(messages), stdout=subprocess.PIPE, timeout=TIMEOUT
    )
    parts = done.stdout.split(b"Content-Length: ")[1:]
    sent = [json.loads(it.split(b"\r\n\r\n", 1)[1]) for it in parts]
    replies = [(it["id"], it.get("error", {}).get("code")) for it in sent if "method" not in it]
    return done.returncode, replies


def test_each_phase_has_its_error(binary):
    def probes(phase):
        methods = ["textDocument/hover", "nonsense", "$/nonsense"]
        requests = b"".join(message(it, phase, params=NOWHERE) for it in methods[phase == 2 :])
        return requests + message("nonsense") + message("$/setTrace", params={"value": "off"})

    again = message("initialize", "again", params=HELLO)
    shutdown = message("shutdown", "end", params={})
    assert converse(
        binary, probes(1), START, probes(2), again, shutdown, probes(3), message("exit")
    ) == (
        0,
        [
            *[(1, NOT_INITIALIZED)] * 3,
            ("start", None),
            *[(2, METHOD_NOT_FOUND)] * 2,
            ("again", INVALID_REQUEST),
            ("end", None),
            *[(3, INVALID_REQUEST)] * 3,
        ],
    )


def test_exit_needs_no_initialize(binary):
    assert converse(binary, message("exit")) == (1, [])


ASK = body("nonsense", 1)
UNDERSTOOD = [(1, METHOD_NOT_FOUND)]
ODD_MESSAGES = {
    "cut short": (framed(ASK[:-9]), [(None, PARSE_ERROR)]),
    "empty": (framed(b""), [(None, PARSE_ERROR)]),
    "deep": (framed(b"[" * 100_000), [(None, PARSE_ERROR)]),
    "batch": (framed(b"[%s]" % ASK), [(None, INVALID_REQUEST)]),
    "other version": (framed(ASK.replace(b"2.0", b"1.0")), [(1, INVALID_REQUEST)]),
    "method is a number": (message(5, 1), [(1, INVALID_REQUEST)]),
    "no params": (message("textDocument/hover", 1), [(1, INVALID_PARAMS)]),
    "unasked response": (framed(b'{"jsonrpc": "2.0", "id": 99}'), []),
    "unknown cancellation": (message("$/cancelRequest", params={"id": "none"}), []),
    "no length": (b"Content-Type: text\r\n\r\n" + ASK, [(None, PARSE_ERROR)]),
    "length too small": (b"Content-Length: 5\r\n\r\n" + ASK, [(None, PARSE_ERROR)]),
    "lower case": (framed(ASK, b"content-length:%d\r\n\r\n"), UNDERSTOOD),
    "line after it": (framed(ASK) + b"\r\n", UNDERSTOOD),
    "more fields": (
        framed(ASK, b"Content-Type: application/json\r\nContent-Length: %d\r\nA: b\r\n\r\n"),
        UNDERSTOOD,
    ),
    "utf8": (
        framed(ASK, b"Content-Length: %d\r\nContent-Type: a/b; charset=UTF8\r\n\r\n"),
        UNDERSTOOD,
    ),
    "other charset": (
        framed(ASK, b"Content-Length: %d\r\nContent-Type: a/b; charset=latin1\r\n\r\n"),
        [(1, INVALID_REQUEST)],
    ),
}


@pytest.mark.parametrize("name", ODD_MESSAGES)
def test_an_odd_message_costs_only_itself(binary, name):
    odd, replies = ODD_MESSAGES[name]
    assert converse(binary, START, odd, END) == (0, [("start", None), *replies, ("end", None)])


def test_an_incomplete_capability_is_an_absent_one(start_editor):
    editor = start_editor({"textDocument": {"semanticTokens": {}, "hover": []}, "window": None})
    editor.open("dose.py", OVERLAP)
    assert editor.codes("dose.py") == ["overlap"]


@pytest.mark.parametrize(
    ("encoding", "stray"), [("utf-16", rb"\ud83d"), ("utf-16", rb"\udc00"), ("utf-8", b"\xe9")]
)
def test_text_that_is_not_unicode_keeps_its_positions(start_editor, encoding, stray):
    editor = start_editor({"general": {"positionEncodings": [encoding]}})
    source = 'def f(n: int):\n    return "😀\\ud83d|" if 0 <= n <= 5 else 1 if 5 <= n <= 9 else 2\n'
    editor.open("a.py", source)
    expected = editor.diagnostics("a.py")
    editor.versions["a.py"] = 2
    change = {"textDocument": {**editor.document("a.py"), "version": 2}}
    change["contentChanges"] = [{"text": source}]
    editor.write(framed(body("textDocument/didChange", params=change).replace(b"|", stray)))
    assert expected and editor.diagnostics("a.py") == expected


@pytest.mark.parametrize("beyond", [500, 2**31 - 1, 2**53 - 1])
def test_a_position_beyond_the_line_is_its_end(start_editor, beyond):
    editor = start_editor()
    editor.open("dose.py", OVERLAP)
    where = editor.range_of("dose.py", "12:")
    where["end"]["character"] = beyond
    editor.edit("dose.py", [{"range": where, "newText": "13:"}])
    [overlap] = editor.diagnostics("dose.py")
    assert "0 <= age <= 13" in overlap["message"]


@pytest.mark.skipif(sys.platform != "linux", reason="processes are looked up in /proc")
def test_the_server_ends_with_the_clients_process(start_editor):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as client:
        editor = start_editor(processId=client.pid)
    assert editor.process.wait(TIMEOUT) == 1


def test_the_root_may_be_named_in_each_way(project, start_editor):
    project.write("triage.py", TRIAGE)
    project.write("far/away/test_triage.py", TRIAGE_TEST)
    for root in [{"rootUri": project.root.as_uri()}, {"rootPath": str(project.root)}]:
        editor = start_editor(folders=[], **root)
        editor.open("triage.py")
        assert editor.codes("triage.py") == ["missing-boundary"]


def test_a_command_that_was_not_offered_has_invalid_params(start_editor):
    editor = start_editor()
    for name in ["fencepost.apply", "nonsense"]:
        with pytest.raises(Refusal) as refusal:
            editor.execute({"command": name, "arguments": [1]})
        assert refusal.value.code == INVALID_PARAMS


def test_the_clients_wishes_for_hovers_and_diagnostics_count(start_editor):
    hover = {"contentFormat": ["plaintext", "markdown"]}
    editor = start_editor(
        {"textDocument": {"hover": hover, "publishDiagnostics": {"relatedInformation": False}}}
    )
    editor.open("dose.py", OVERLAP)
    assert "relatedInformation" not in editor.diagnostics("dose.py")[0]
    assert editor.at("hover", "dose.py", "dose")["contents"]["kind"] == "plaintext"


def test_a_bare_client_gets_only_the_first_versions_kinds(start_editor):
    editor = start_editor(BARE)
    assert editor.server["renameProvider"] is True
    kinds = set()
    for path in (ROOT / "examples").glob("*.fence"):
        editor.open(path.name, path.read_text())
        kinds |= {it["kind"] for it in editor.about("documentSymbol", path.name)}
    editor.open(
        "a.fence", "spec a {\n  input z: enum { x, y }\n  input n: int\n  require z == x\n}"
    )
    for place in ["int", "x\n"]:
        kinds |= {it["kind"] for it in editor.at("completion", "a.fence", place)}
    assert len(kinds) > 3 and max(kinds) <= 18


def test_a_client_from_before_action_literals_gets_commands(project, start_editor):
    write_triage(project)
    actions = {"codeAction": {"dynamicRegistration": True}}
    editor = start_editor({"workspace": {"applyEdit": True}, "textDocument": actions})
    editor.open("triage.py")
    commands = editor.actions("triage.py", "pulse < 100")
    assert editor.server["codeActionProvider"] is True
    assert all(it.keys() == {"title", "command", "arguments"} for it in commands)
    editor.execute(commands[0])
    assert "99" in editor.buffers["test_triage.py"]


def test_a_client_that_applies_no_edits_is_not_asked_to(project, start_editor):
    write_triage(project)
    editor = start_editor(BARE)
    editor.open("triage.py")
    editor.open("test_triage.py")
    [lens] = editor.about("codeLens", "triage.py")
    with pytest.raises(Refusal, match="close it"):
        editor.execute(lens["command"])
    editor.close("test_triage.py")
    editor.execute(lens["command"])
    assert "99" in project.read("test_triage.py")


def test_progress_on_the_clients_token_ends_before_the_reply(project, start_editor):
    write_telltale(project)
    editor = start_editor(HELIX)
    editor.open("code_of.py")
    [runs] = [it for it in editor.actions("code_of.py", "code(") if "Run" in it["title"]]
    command = {key: runs["command"][key] for key in ("command", "arguments")}
    editor.request("workspace/executeCommand", workDoneToken=7, **command)
    progress = [it["params"] for it in editor.received if it["method"] == "$/progress"]
    assert {it["token"] for it in progress} == {7}
    assert [progress[at]["value"]["kind"] for at in (0, -1)] == ["begin", "end"]
