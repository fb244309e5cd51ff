"""Hovers, code actions and lenses, in clients that can do more or less."""

import pytest

from lsp_client import BARE, HELIX, VS_CODE, Refusal, path_of
from samples import TRIAGE, TRIAGE_TEST, only_inserts, write_telltale, write_triage

NO_FILE_CREATION = {**VS_CODE, "workspace": {"applyEdit": True}}
NO_RESOLVE = {**HELIX, "textDocument": {}}
each_client = pytest.mark.parametrize(
    "capabilities",
    [VS_CODE, HELIX, NO_FILE_CREATION, NO_RESOLVE, BARE],
    ids=["code", "helix", "no file creation", "no resolve", "bare"],
)


@pytest.mark.parametrize(("capabilities", "kind"), [(VS_CODE, "markdown"), (BARE, "plaintext")])
def test_a_hover_shows_the_edges(start_editor, capabilities, kind):
    editor = start_editor(capabilities)
    editor.open("triage.py", TRIAGE)
    hover = editor.at("hover", "triage.py", "triage")
    assert (hover["contents"]["kind"], editor.text_at("triage.py", hover["range"])) == (
        kind,
        "triage",
    )
    assert all(edge in hover["contents"]["value"] for edge in ["49", "50", "99", "100"])


@each_client
def test_the_first_action_inserts_the_missing_cases(project, start_editor, capabilities):
    before = ("# 😀\n" + TRIAGE_TEST).replace("\n", "\r\n")
    write_triage(project, before.encode())
    editor = start_editor(capabilities)
    editor.open("triage.py")
    diagnostics = editor.diagnostics("triage.py")
    action = editor.actions("triage.py", "pulse < 100", diagnostics=diagnostics)[0]
    assert (action["kind"], action["isPreferred"]) == ("quickfix", True)
    assert action["diagnostics"] == diagnostics
    assert ("edit" in action) == (capabilities in (NO_RESOLVE, BARE))

    editor.choose(action)
    editor.save_all()
    after = project.read("test_triage.py")
    assert only_inserts(before, after) and "\n" not in after.replace("\r\n", "")
    assert "3 passed" in project.pytest().stdout
    assert project.check() == []


@each_client
def test_a_new_folder_is_made_only_when_the_action_is_chosen(project, start_editor, capabilities):
    project.write("triage.py", TRIAGE)
    project.write("fencepost.toml", 'tests.python.folder = "checks/unit"')
    editor = start_editor(capabilities)
    editor.open("triage.py")
    action = editor.actions("triage.py", "triage")[0]
    editor.request("codeAction/resolve", **action)
    assert not (project / "checks").exists()
    editor.choose(action)
    editor.save_all()
    assert "passed" in project.pytest("checks/unit/test_triage.py").stdout


def test_edits_that_the_editor_leaves_unanswered_do_not_hold_up_a_hover(project, start_editor):
    write_triage(project)
    editor = start_editor()
    editor.unanswered.add("workspace/applyEdit")
    editor.open("triage.py")
    command = editor.about("codeLens", "triage.py")[0]["command"]
    for _ in range(12):
        editor.start(
            "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
        )
    editor.expect("workspace/applyEdit")
    assert "99" in editor.at("hover", "triage.py", "triage")["contents"]["value"]


def test_an_edit_fits_the_unsaved_test_file_and_names_its_version(project, start_editor):
    write_triage(project)
    editor = start_editor()
    editor.open("triage.py")
    editor.open("test_triage.py")
    action = editor.actions("triage.py", "pulse < 100")[0]
    editor.replace("test_triage.py", "def test_slow", "# Unsaved\ndef test_slow")
    resolved = editor.request("codeAction/resolve", **action)
    [change] = resolved["edit"]["documentChanges"]
    assert change["textDocument"]["version"] == 2
    editor.choose(resolved)
    editor.save_all()
    assert "3 passed" in project.pytest().stdout


def test_a_stale_action_or_lens_is_refused(project, start_editor):
    write_triage(project)
    editor = start_editor(VS_CODE)
    editor.open("triage.py")
    action = editor.actions("triage.py", "pulse < 100")[0]
    [lens] = editor.about("codeLens", "triage.py")
    editor.replace("triage.py", "< 100", "< 120")
    for stale in (action, lens):
        with pytest.raises(Refusal, match="has changed"):
            editor.choose({key: stale[key] for key in stale.keys() - {"range"}})
    assert list(editor.buffers) == ["triage.py"]


def test_only_filters_by_kind(project, start_editor):
    write_triage(project)
    editor = start_editor()
    editor.open("triage.py")
    for only, kinds in [
        ("quickfix", {"quickfix"}),
        ("refactor.generate", {"refactor.generate.tests", "refactor.generate.spec"}),
        ("refactor.generate.spec", {"refactor.generate.spec"}),
        ("re", set()),
    ]:
        assert {it["kind"] for it in editor.actions("triage.py", TRIAGE, only=[only])} == kinds


def test_a_lens_inserts_what_is_missing_and_shows_it(project, start_editor):
    write_triage(project)
    editor = start_editor(VS_CODE)
    editor.open("triage.py")
    [lens] = editor.about("codeLens", "triage.py")
    assert "2 of 4" in lens["command"]["title"]
    editor.execute(lens["command"])
    shown = editor.expect("window/showDocument")
    lines = editor.buffers["test_triage.py"].splitlines()
    assert path_of(shown["uri"]) == project / "test_triage.py"
    line = shown["selection"]["start"]["line"]
    assert lines[line - 3 : line] == [TRIAGE_TEST.splitlines()[-1], "", ""] and lines[line]
    assert project.read("test_triage.py") == TRIAGE_TEST
    assert "4 of 4" in editor.about("codeLens", "triage.py")[0]["command"]["title"]


@pytest.mark.parametrize("capabilities", [VS_CODE, NO_RESOLVE], ids=["code", "no resolve"])
def test_code_runs_only_when_its_action_is_chosen(project, start_editor, capabilities):
    write_telltale(project)
    editor = start_editor(capabilities)
    editor.open("code_of.py")
    editor.at("hover", "code_of.py", "code(")
    editor.about("codeLens", "code_of.py")
    actions = [
        editor.request("codeAction/resolve", **it) for it in editor.actions("code_of.py", "code(")
    ]
    [runs] = [action for action in actions if "run" in action["title"].lower()]
    with pytest.raises(Refusal):
        editor.request("codeAction/resolve", title="", data=runs["command"]["arguments"][0])
    assert not (project / "ran").exists()
    editor.choose(runs)
    assert (project / "ran").exists()
    editor.save_all()
    assert "skipped" not in project.pytest().stdout


def test_an_untrusted_workspace_runs_no_code(project, start_editor):
    write_telltale(project)
    trusted, untrusted = start_editor(), start_editor(options={"untrusted": True})
    trusted.open("code_of.py")
    untrusted.open("code_of.py")
    offered = untrusted.actions("code_of.py", "code(")
    [runs] = [it for it in trusted.actions("code_of.py", "code(") if it not in offered]
    with pytest.raises(Refusal, match="untrusted"):
        untrusted.execute(runs["command"])
    assert offered and not (project / "ran").exists()


def test_a_quick_fix_repairs_a_spec_in_its_own_line_ends(project, start_editor):
    project.copy_examples("shipping.fence")
    editor = start_editor()
    editor.open("shipping.fence", project.read("shipping.fence").replace("\n", "\r\n"))
    [gap] = [it for it in editor.diagnostics("shipping.fence") if it["code"] == "gap"]
    context = {"diagnostics": [gap], "only": ["quickfix"]}
    actions = editor.about("codeAction", "shipping.fence", range=gap["range"], context=context)
    editor.choose(next(action for action in actions if action.get("diagnostics") == [gap]))
    assert editor.codes("shipping.fence") == ["overlap"]
    assert "\n" not in editor.buffers["shipping.fence"].replace("\r\n", "")
