"""Machines in .fence files: findings, techniques, flows, recordings and the editor."""

import json
import re

import pytest

from conftest import ROOT
from lsp_client import VS_CODE

ACCOUNT, FLOWS, SERVICE = re.findall(
    r"^```fence\n(.*?)^```", (ROOT / "docs/machines.md").read_text(encoding="utf-8"), re.M | re.S
)
ACCOUNT = ACCOUNT.replace(' for "bank.py"::Account', "")
DOOR = """\
machine door {
  initial shut
  shut   -> open   on push
  open   -> shut   on pull
  shut   -> locked on lock
  locked -> shut   on unlock
}
"""
RUNS = """\
machine runs {
  initial a
  a      -> longer on go # why
  # A comment does not end a run.
  longer -> b

  b -> a on go
  b on stay
}
"""


def findings(project, text):
    """The code, line and witness of each."""
    project.write("m.fence", text)
    found = project.check("m.fence")
    return [(it["code"], it["line"], (it["witness"] or {}).get("events")) for it in found]


def sequences(project, text, *options, name=None):
    project.write("m.fence", text)
    return project.gen("m.fence" + (f"::{name}" if name else ""), *options)


@pytest.mark.parametrize("text", [ACCOUNT, FLOWS, SERVICE, DOOR, RUNS])
def test_sound_machines_have_no_findings_and_are_laid_out(project, start_editor, text):
    assert findings(project, text) == []
    editor = start_editor()
    editor.open("m.fence", re.sub(r"(?m)^ +| +(?= (->|on) )", "", text))
    options = {"tabSize": 2, "insertSpaces": True}
    editor.edit("m.fence", editor.about("formatting", "m.fence", options=options))
    assert editor.buffers["m.fence"] == text


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["attic -> shut on drop"], [("unreachable", 7, None)]),
        (["open -> gone on kick", "gone -> gone on kick"], [("dead-end", 8, ["push", "kick"])]),
        (["open -> gone on kick", "final gone"], []),
        (["open -> locked on pull"], [("overlap", 7, ["push", "pull"])]),
        (["open -> ajar on nudge", "ajar -> ajar"], [("dead-end", 8, ["push", "nudge"])]),
        (
            ["var n: int in [0..1] = 0", "open on rap do n += 1"],
            [("gap", 8, ["push", "rap", "rap"])],
        ),
        (["open -> shut on", "attic -> shut on drop"], [("syntax", 7, None)]),
        (["opn"], [("syntax", 7, None)]),
    ],
)
def test_findings(project, lines, expected):
    assert findings(project, DOOR.replace("}", "\n".join([*lines, "}"]))) == expected


def test_unanswered_events_count_only_in_a_complete_machine(project):
    assert len(findings(project, DOOR.replace("}", "complete\n}"))) == 3 * 4 - 4
    assert findings(project, DOOR.replace("}", "complete\nignore others\n}")) == []


def test_a_far_limit_is_reached_whatever_the_other_variables_do(project):
    text = """
        machine meter {
          events tick, pay(sum: int in [1..1000])
          var ticks: int = 0; var paid: int = 0
          initial running; final done
          running on pay do paid += sum, output paid
          running on tick if ticks < 300 do ticks += 1
          running -> done on tick else
        }
    """
    assert findings(project, text) == []
    [case] = sequences(project, text, "--technique", "states")
    assert (case["inputs"]["events"], case["expected"]) == (["tick"] * 301, {"returns": "done"})


def test_the_default_suite_of_the_account_is_feasible_and_meets_its_edges(project):
    withdrawn = set()
    for case in sequences(project, ACCOUNT):
        balance = 0
        assert not any(step["refused"] for step in case["steps"][:-1])
        for event, step in zip(case["inputs"]["events"], case["steps"]):
            name, amount = (event, 0) if isinstance(event, str) else event.values()
            if name == "deposit" and not step["refused"]:
                balance += amount["amount"]
                assert step["output"] == balance
            elif name == "withdraw" and balance:
                withdrawn.add(amount["amount"] - balance)
                assert step["refused"] != (0 < amount["amount"] <= balance)
                balance -= 0 if step["refused"] else amount["amount"]
    assert {-1, 0, 1} <= withdrawn


def test_forbidden_events_come_one_to_a_case(project):
    cases = sequences(project, DOOR.replace("}", "forbid others\n}"), "--technique", "forbidden")
    assert len(cases) == 3 * 4 - 4
    for case in cases:
        states = ["shut", *(step["state"] for step in case["steps"])]
        assert [step["refused"] for step in case["steps"]][-2:] in ([True], [False, True])
        assert states[-1] == states[-2]


def test_the_w_method_sees_every_wrong_target_in_the_outputs(project):
    table = {(0, "a"): (1, 0), (0, "b"): (0, 0), (1, "a"): (2, 0), (1, "b"): (0, 0)}
    table |= {(2, "a"): (2, 0), (2, "b"): (0, 1)}
    lines = [f"s{a} -> s{b} on {e} output {out}" for (a, e), (b, out) in table.items()]
    text = "\n".join(["machine m {", "initial s0", *lines, "}"])
    cases = sequences(project, text, "--technique", "w-method")

    def passes(real, case):
        state, outputs = 0, []
        for event in case["inputs"]["events"]:
            state, output = real[state, event]
            outputs.append(output)
        return outputs == [step["output"] for step in case["steps"]]

    for cell, (right, output) in table.items():
        for target in range(3):
            real = {**table, cell: (target, output)}
            assert all(passes(real, case) for case in cases) == (target == right)


def test_random_walks_go_by_their_seed(project):
    walks = [sequences(project, DOOR, "--technique", "random-walks", "--seed", it) for it in "112"]
    assert walks[0] == walks[1] != walks[2]


def test_a_flow_tries_the_classes_of_its_pieces(project):
    cases = sequences(project, FLOWS, name="visit")
    events = [
        (it, step) for case in cases for it, step in zip(case["inputs"]["events"], case["steps"])
    ]
    entered = {it["args"]["pin"]: step["state"] for it, step in events if it != "leave"}
    assert entered.items() >= {1233: "form", 1234: "home", 1235: "form"}.items()


def test_a_system_passes_events_on_and_finds_one_that_is_lost(project):
    [case] = sequences(project, SERVICE, name="service")
    assert case["inputs"]["events"] == ["ask", "finish"]
    assert [step["state"] for step in case["steps"]] == ["waiting, busy", "idle, ready"]
    impatient = SERVICE.replace("on reply", "on reply, give_up")
    assert findings(project, impatient) == [
        ("unreceived", 3, ["ask", "give_up", "ask"]),
        ("unreceived", 10, ["ask", "give_up", "finish"]),
    ]


RUNS = """\
run,event,state
a,push,open
b,push,OPEN
a,pull,shut
c,lock,locked
c,push,open
"""


def test_recordings_are_compared_with_the_machine(project):
    project.write("m.fence", DOOR)
    project.write("runs.csv", RUNS)
    done = project.fencepost("replay", "m.fence", "runs.csv", "--format", "json", status=1)
    [replay] = json.loads(done.stdout)
    assert replay["missing"] == ["locked -> shut on unlock"]
    assert [run["redundant"] for run in replay["runs"]] == [False, True, False]
    message = "`locked` has no transition for `push`"
    departure = {"step": 2, "path": "runs.csv", "line": 6, "message": message}
    assert [run["departure"] for run in replay["runs"]] == [None, None, departure]
    [case] = project.gen("m.fence", "--recordings", "runs.csv")
    assert case["inputs"]["events"] == ["lock", "unlock"]
    named = DOOR.replace("}", 'recordings "runs.csv"\n}')
    assert findings(project, named) == [("spec-mismatch", 7, ["lock", "push"])]
    project.write("bad.jsonl", '"push"\n{"event": \n')
    assert "bad.jsonl:2" in project.fencepost("replay", "m.fence", "bad.jsonl", status=2).stderr


@pytest.mark.parametrize(
    ("name", "text"), [("runs.csv", RUNS), ("runs.jsonl", '["a", "b b"]\n\n"a"\n{"event": "if"}\n')]
)
def test_a_draft_allows_its_recordings(project, name, text):
    project.write(name, text)
    project.write("m.fence", project.fencepost("draft", name).stdout)
    assert project.check("m.fence") == []
    assert "not covered" not in project.fencepost("replay", "m.fence", name).stdout


def choose(editor, snippet, title):
    actions = editor.actions("m.fence", snippet, diagnostics=editor.diagnostics("m.fence"))
    editor.choose(next(it for it in actions if it["title"] == title))


def test_the_editor_shows_mends_and_tests_a_machine(project, start_editor):
    project.write("m.fence", (ROOT / "examples/detector.fence").read_bytes())
    editor = start_editor(VS_CODE)
    editor.open("m.fence")
    table = editor.at("hover", "m.fence", "detector")["contents"]["value"]
    assert re.search(r"\| zcz +\| saw_z +\| found +\| · +\|", table)
    choose(editor, "zcz   -> found", "Ignore other in zcz")
    assert editor.codes("m.fence") == []
    choose(editor, "detector", "Insert tests of all states")
    editor.save_all()

    def lens():
        [lens] = editor.about("codeLens", "m.fence")
        return (lens if "command" in lens else editor.request("codeLens/resolve", **lens))[
            "command"
        ]

    assert lens()["title"] == "4 of 14 transitions covered"
    position = editor.range_of("m.fence", "detector")["start"]
    document = editor.document("m.fence")
    view = editor.request("fencepost/partitions", textDocument=document, position=position)
    assert "<svg" in view["html"] and ">saw_z<" in view["html"] and "invalid dashed" in view["html"]
    choose(editor, "detector", "Insert all missing tests")
    assert lens()["title"] == "14 of 14 transitions covered"


def test_the_editor_drafts_completes_and_renames(project, start_editor):
    project.write("runs.csv", RUNS)
    project.write("m.fence", 'machine door {\n  recordings "runs.csv"\n}\n')
    editor = start_editor(VS_CODE)
    editor.open("m.fence")
    choose(editor, "door", "Draft this machine from its recordings")
    assert "locked -> open on push" in editor.buffers["m.fence"]

    def offered(line):
        editor.open("m.fence", DOOR.replace("}", f"{line}\n}}"))
        found = editor.at("completion", "m.fence", "\n}")
        return {it["label"] for it in (found["items"] if isinstance(found, dict) else found)}

    assert offered("open -> ") == {"shut", "open", "locked"}
    assert offered("open -> shut on ") == {"push", "pull", "lock", "unlock"}
    editor.open("m.fence", DOOR)
    editor.apply(editor.at("rename", "m.fence", "locked", newName="bolted"))
    assert editor.buffers["m.fence"] == DOOR.replace("locked", "bolted")
