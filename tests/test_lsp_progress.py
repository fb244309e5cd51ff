"""Running code from the editor: progress, cancelling, and what is unsaved."""

import pytest

from lsp_client import HELIX
from test_run import holding, is_free, wait_until

CLIENT = {**HELIX, "window": {"workDoneProgress": True}}


def command(editor, name, snippet):
    [action] = [it for it in editor.actions(name, snippet) if it["title"].startswith("Run f and")]
    return {key: action["command"][key] for key in ("command", "arguments")}


@pytest.mark.parametrize("by", ["button", "request"])
def test_a_run_shows_progress_delays_no_diagnostics_and_is_cancelled(project, start_editor, by):
    lock = project.write("lock", "")
    project.write("a.py", f"{holding(lock)}def f(n: int):\n    return g(n > 1)\n")
    editor = start_editor(CLIENT)
    editor.open("a.py")
    request = editor.start("workspace/executeCommand", **command(editor, "a.py", "n > 1"))
    begun = editor.expect("$/progress")
    assert (begun["value"]["kind"], begun["value"]["cancellable"]) == ("begin", True)
    wait_until(lambda: not is_free(lock))

    editor.open(
        "b.py", "def g(n: int):\n    if n < 5: return 1\n    if n < 3: return 2\n    return 3"
    )
    assert editor.codes("b.py") == ["unreachable"]
    if by == "button":
        editor.notify("window/workDoneProgress/cancel", token=begun["token"])
    else:
        editor.notify("$/cancelRequest", id=request)
    editor.response(request)
    editor.wait_for(lambda it: it.get("params", {}).get("value", {}).get("kind") == "end")
    assert is_free(lock) and set(editor.buffers) == {"a.py", "b.py"}


def test_the_clients_token_is_not_used_after_a_cancellation(project, start_editor):
    lock = project.write("lock", "")
    project.write("a.py", f"{holding(lock)}def f(n: int):\n    return g(n > 1)\n")
    editor = start_editor()
    editor.open("a.py")
    run = command(editor, "a.py", "n > 1")
    request = editor.start("workspace/executeCommand", workDoneToken="own", **run)
    wait_until(lambda: not is_free(lock))
    editor.notify("$/cancelRequest", id=request)
    assert editor.response(request)["error"]["code"] == -32800
    editor.received.clear()
    wait_until(lambda: is_free(lock))
    editor.actions("a.py", "n > 1")
    assert not [it for it in editor.received if it["method"] == "$/progress"]


UNSAVED = {
    "a.py": "def f(n: int):\n    return getattr([111], 'pop')() if n > 1 else 0\n",
    "a.cjs": "exports.f = function f(n) { return n > 1 ? Reflect.get([111], 0) : 0; };\n",
    "a.go": 'package a\nimport "reflect"\n'
    "func f(n int) int64 { if n > 1 { return reflect.ValueOf(111).Int() }; return 0 }\n",
    "A.java": "class A { static int f(int n) {\n"
    "return n > 1 ? new java.util.concurrent.atomic.AtomicInteger(111).get() : 0; } }\n",
    "lib.rs": "fn f(n: i32) -> i32 { if n > 1 { std::hint::black_box(111) } else { 0 } }\n",
}


@pytest.mark.parametrize("name", UNSAVED)
def test_the_text_in_the_editor_is_what_runs(project, start_editor, name):
    project.write(name, UNSAVED[name])
    editor = start_editor(CLIENT)
    editor.open(name)
    editor.replace(name, "111", "222")
    editor.execute(command(editor, name, "n > 1"))
    assert "".join(editor.buffers.values()).count("222") > 1
    assert "111" not in "".join(editor.buffers.values())


def test_a_likely_fault_is_told(project, start_editor):
    project.write("a.py", "def f(n: int):\n    return getattr([], 'pop')() if n > 1 else 0\n")
    editor = start_editor(CLIENT)
    editor.open("a.py")
    editor.execute(command(editor, "a.py", "n > 1"))
    assert (
        "Likely a fault: it fails with IndexError" in editor.expect("window/showMessage")["message"]
    )
