"""The server's life, its copy of the documents, and its diagnostics."""

import random

import pytest

from lsp_client import BARE, HELIX, TIMEOUT, VS_CODE, Refusal, path_of
from samples import DEAD_BRANCHES, OVERLAP, REST_OF_TRIAGE_TEST, TRIAGE, TRIAGE_TEST, write_triage

OVERLAP_ON_ONE_LINE = """\
def dose(age: int) -> str:
    return "<|>" if 0 <= age <= 12 else "teen" if 12 <= age <= 17 else "adult"
"""


@pytest.mark.parametrize(("shuts_down", "status"), [(True, 0), (False, 1)])
def test_exit_does_not_wait_for_the_input_to_close(start_editor, shuts_down, status):
    editor = start_editor()
    if shuts_down:
        assert editor.request("shutdown") is None
    editor.send(method="exit")
    assert editor.process.wait(TIMEOUT) == status


def test_the_server_ends_when_its_client_is_gone(start_editor):
    editor = start_editor()
    editor.process.stdin.close()
    assert editor.process.wait(TIMEOUT) == 1


def test_a_wrong_request_costs_only_itself(start_editor):
    editor = start_editor()
    editor.open("dose.py", OVERLAP)
    for method, params in [
        ("textDocument/nonsense", {}),
        ("textDocument/hover", {"position": "nowhere"}),
        ("workspace/executeCommand", {"command": "fencepost.apply", "arguments": [1]}),
    ]:
        with pytest.raises(Refusal):
            editor.request(method, **params)
    assert editor.about("hover", "dose.py", position={"line": 99, "character": 99}) is None
    assert editor.about("hover", "closed.py", position={"line": 0, "character": 0}) is None
    assert editor.codes("dose.py") == ["overlap"]


@pytest.mark.parametrize("capabilities", [VS_CODE, HELIX, BARE], ids=["code", "helix", "bare"])
def test_diagnostics_follow_edits(start_editor, capabilities):
    editor = start_editor(capabilities)
    editor.open("dose.py", OVERLAP)
    [diagnostic] = editor.diagnostics("dose.py")
    assert (diagnostic["code"], diagnostic["severity"]) == ("overlap", 2)
    assert diagnostic["relatedInformation"][0]["location"]["range"]["start"]["line"] == 1
    editor.replace("dose.py", "if 12", "if 13")
    assert editor.diagnostics("dose.py") == []
    assert not any("publishDiagnostics" in it.get("method", "") for it in editor.received)


def test_closing_a_document_clears_its_diagnostics(start_editor):
    editor = start_editor()
    editor.open("dose.py", OVERLAP)
    assert editor.codes("dose.py") == ["overlap"]
    editor.close("dose.py")
    assert editor.codes("dose.py") == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_burst_of_edits_with_wide_characters_stays_in_step(start_editor, encoding, line_end):
    editor = start_editor({"general": {"positionEncodings": [encoding]}})
    source = "\ufeff# \f\u2028\n" + OVERLAP_ON_ONE_LINE
    editor.open("dose.py", source.replace("\n", line_end))
    choose = random.Random(1).choice
    for _ in range(300):
        editor.replace("dose.py", "|", choose(["é|", "|😀", "語|x", "|"]))
    editor.replace("dose.py", "if 12", "if 11")
    text = editor.buffers["dose.py"]
    editor.open("fresh.py", text)
    [edited], [fresh] = editor.diagnostics("dose.py"), editor.diagnostics("fresh.py")
    assert (edited["range"], edited["message"]) == (fresh["range"], fresh["message"])
    assert editor.text_at("dose.py", edited["range"]) == "11 <= age <= 17"
    versions = [it["params"]["version"] for it in editor.received if "params" in it]
    assert versions == sorted(versions)


def test_each_request_gets_one_reply_even_if_it_is_cancelled(start_editor):
    editor = start_editor()
    editor.open("dose.py", "".join(OVERLAP.replace("dose", f"dose_{n}") for n in range(50)))
    document = editor.document("dose.py")
    started = [editor.start("textDocument/codeLens", textDocument=document) for _ in range(20)]
    for request_id in started[:-1]:
        editor.notify("$/cancelRequest", id=request_id)
    *cancelled, last = map(editor.response, started)
    assert all("result" in it or it["error"]["code"] == -32800 for it in cancelled)
    assert len(last["result"]) == 50
    assert editor.codes("dose.py") == ["overlap"] * 50
    assert [it for it in editor.received if "method" not in it] == []


@pytest.mark.parametrize(
    "spelling", ["a%2Bb%20%5B%C3%A9%5D", "a+b%20%5b%c3%a9%5d", "a+b%20[%C3%A9]"]
)
def test_an_unsaved_test_counts_however_its_uri_is_spelled(project, start_editor, spelling):
    project.write("a+b [é]/triage.py", TRIAGE)
    project.write("a+b [é]/test_triage.py", TRIAGE_TEST)
    editor = start_editor(folders=[project / "a+b [é]"])
    source, test, folder = "a+b [é]/triage.py", "a+b [é]/test_triage.py", project.root.as_uri()
    editor.open(source, uri=f"{folder}/{spelling}/triage.py")
    assert editor.codes(source) == ["missing-boundary"]
    editor.open(test, TRIAGE_TEST + REST_OF_TRIAGE_TEST, f"{folder}/{spelling}/test_triage.py")
    assert editor.codes(source) == []
    editor.close(test)
    assert editor.codes(source) == ["missing-boundary"]


def test_a_test_file_that_was_never_saved_counts(project, start_editor):
    project.write("triage.py", TRIAGE)
    editor = start_editor()
    editor.open("triage.py")
    assert editor.codes("triage.py") == []
    editor.open("test_triage.py", TRIAGE_TEST)
    assert editor.codes("triage.py") == ["missing-boundary"]


def test_a_pulling_client_is_asked_to_refresh(project, start_editor):
    write_triage(project)
    editor = start_editor(VS_CODE)
    editor.open("triage.py")
    assert editor.codes("triage.py") == ["missing-boundary"]
    [lens] = editor.about("codeLens", "triage.py")
    editor.open("test_triage.py", TRIAGE_TEST + REST_OF_TRIAGE_TEST)
    editor.expect("workspace/diagnostic/refresh")
    editor.expect("workspace/codeLens/refresh")
    assert editor.codes("triage.py") == []
    assert editor.about("codeLens", "triage.py")[0]["command"]["title"] != lens["command"]["title"]


def test_a_spec_follows_its_unsaved_function(project, start_editor):
    project.copy_examples("ticket.fence", "ticket.py")
    editor = start_editor()
    editor.open("ticket.fence")
    [mismatch] = [it for it in editor.diagnostics("ticket.fence") if it["severity"] == 2]
    assert path_of(mismatch["relatedInformation"][0]["location"]["uri"]) == project / "ticket.py"
    editor.open("ticket.py", project.read("ticket.py").replace("> 65", ">= 65"))
    assert "spec-mismatch" not in editor.codes("ticket.fence")


def test_a_change_on_the_disk_is_noticed_without_a_word_from_the_client(project, start_editor):
    write_triage(project)
    editor = start_editor(BARE)
    editor.open("triage.py")
    assert editor.codes("triage.py") == ["missing-boundary"]
    project.write("test_more.py", TRIAGE_TEST + REST_OF_TRIAGE_TEST)
    assert editor.codes("triage.py") == []


def test_a_client_that_can_watch_files_is_asked_to(start_editor):
    [registration] = start_editor().expect("client/registerCapability")["registrations"]
    globs = " ".join(it["globPattern"] for it in registration["registerOptions"]["watchers"])
    assert all(part in globs for part in ["fence,", "py", "fencepost.toml"])


def test_a_lone_file_has_no_project_until_its_folder_is_added(project, start_editor):
    project.write("triage.py", TRIAGE)
    project.write("far/away/test_triage.py", TRIAGE_TEST)
    editor = start_editor(folders=[])
    editor.open("triage.py")
    assert editor.codes("triage.py") == []
    event = {"added": [{"uri": project.root.as_uri(), "name": "project"}], "removed": []}
    editor.notify("workspace/didChangeWorkspaceFolders", event=event)
    assert editor.codes("triage.py") == ["missing-boundary"]


def test_in_a_large_project_the_findings_that_need_tests_follow(project, start_editor):
    write_triage(project)
    for number in range(3000):
        project.write(f"data/{number}.txt", "")
    editor = start_editor()
    editor.open("triage.py", TRIAGE + OVERLAP)
    # The first come without the tests, unless those happen to be found as quickly.
    while (codes := editor.codes("triage.py")) == ["overlap"]:
        pass
    assert codes == ["missing-boundary", "overlap"]


def test_an_untitled_buffer_is_read_by_its_language(start_editor):
    editor = start_editor()
    editor.open("new", OVERLAP, "untitled:Untitled-1", language="python")
    editor.open("notes", OVERLAP, "untitled:Untitled-2")
    assert (editor.codes("new"), editor.codes("notes")) == (["overlap"], [])
    assert "12" in editor.at("hover", "new", "dose")["contents"]["value"]
    assert editor.actions("new", "dose") == []


def test_each_language_id_names_a_reader(start_editor):
    editor = start_editor()
    ids = "java go rust javascript javascriptreact typescript typescriptreact".split()
    for language, text in zip(ids, DEAD_BRANCHES.values(), strict=True):
        markup = "\nconst tag = <a>it's</a>;\n" if language.endswith("react") else ""
        editor.open(language, markup + text, f"untitled:{language}", language=language)
        assert editor.codes(language) == ["unreachable"], language


def test_a_diagnostic_links_to_its_page(project, start_editor, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(project / "cache"))
    editor = start_editor(
        {"textDocument": {"publishDiagnostics": {"codeDescriptionSupport": True}}}
    )
    editor.open("a.py", OVERLAP)
    [diagnostic] = editor.diagnostics("a.py")
    page = path_of(diagnostic["codeDescription"]["href"]).read_text()
    assert page.startswith("# overlap") and page == project.fencepost("explain", "overlap").stdout


# Each guard can fire until its lower limit, 900, becomes 100.
GUARDS = {
    "a.ts": "const LOW = 900;\nexport function f(n: number) {\n"
    "  if (n < LOW && n > 500) throw new Error();\n  return n;\n}\n",
    "b.ts": "enum Limit { Low = 900 }\nexport function f(n: number) {\n"
    "  if (n < Limit.Low && n > 500) throw new Error();\n  return n;\n}\n",
    "a.py": "LOW = 900\ndef f(n: int):\n    if n < LOW and n > 500:\n"
    "        raise ValueError\n    return n\n",
    "a.go": "package a\nconst Low = 900\nfunc F(n int) int {\n"
    '\tif n < Low && n > 500 {\n\t\tpanic("no")\n\t}\n\treturn n\n}\n',
    "a.rs": "const LOW: i32 = 900;\npub fn f(n: i32) -> i32 {\n"
    "    if n < LOW && n > 500 { panic!() }\n    n\n}\n",
    "A.java": "class A {\n  static final int LOW = 900;\n  static int f(int n) {\n"
    "    if (n < LOW && n > 500) throw new Error();\n    return n;\n  }\n}\n",
}


@pytest.mark.parametrize("name", GUARDS)
def test_findings_follow_an_edited_constant(start_editor, name):
    editor = start_editor()
    editor.open(name, GUARDS[name])
    before = editor.codes(name)
    editor.replace(name, "900", "100")
    assert set(editor.codes(name)) - set(before)
    editor.replace(name, "100", "900")
    assert editor.codes(name) == before
