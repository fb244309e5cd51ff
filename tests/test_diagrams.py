"""Mermaid, PlantUML, SCXML and GraphWalker, as people write them."""

import json

import pytest

MERMAID = """
    ---
    title: Order
    ---
    %%{init: {"theme": "dark"}}%%
    stateDiagram-v2
        direction LR
        accTitle: An order
        classDef bad fill:#f00,color:white
        state "Not paid: yet" as Open
        state enough <<choice>>
        Lost : gone for good
        [*] --> Open:::bad
        Open --> enough : pay %% by card
        enough --> Paid : if sum >= 10
        enough --> Open : else
        note right of Open
            A --> B
        end note
        state Paid {
            [*] --> Packing
            Packing --> Packed: pack
            Packed --> [*]
            --
            [*] --> Billing
            Billing --> Billed: bill / send_bill()
            Billed --> [*]
        }
        Paid --> Done
        Open-->Lost:time-out;
        class Lost bad
        Done --> [*]
        Lost --> [*]
"""
PLANTUML = """
    @startuml player
    skinparam state {
      BackgroundColor #eee
    }
    title A --> B
    /' Off --> Nowhere
    '/
    [*] -> Off : / plays = 0
    state "Switched on" as On #line:red {
      [*] --> Menu
      Menu -down[#blue,dashed]-> Playing : play [plays < 1] / plays++
      Playing : entry / start()
      Playing : louder / turn_up()
    }
    note left of On : Off --> Nowhere
    note "floating" as N1
    N1 .. Off
    Off -[#red]-> On[H] : wake
    Off <-left- On : sleep
    Off -[hidden]> Menu
    @enduml

    @startuml
    Alice -> Bob : hello
    @enduml
"""
SCXML = """
    <scxml xmlns="http://www.w3.org/2005/07/scxml" initial="idle" name="job">
      <datamodel><data id="tries" expr="0"/></datamodel>
      <state id="idle"><transition event="go" target="work"/></state>
      <state id="work">
        <invoke src="other.scxml"/>
        <state id="trying">
          <transition event="error" cond="tries &lt; 1">
            <assign location="tries" expr="tries + 1"/>
          </transition>
          <transition event="error.fatal"><raise event="stop"/></transition>
          <transition event="ok" target="fine"/>
        </state>
        <final id="fine"/>
        <transition event="done.state.work" target="end"/>
        <transition event="stop" target="end"/>
      </state>
      <final id="end"/>
    </scxml>
"""
CHOICES = [
    *(f"state {name} <<choice>>" for name in "cde"),
    *["A --> c : go", "c --> d : yes", "c --> e : no", "d --> A : yes", "d --> B : no"],
    *["e --> A : if n > 5", "e --> B : ELSE"],
]


def name_of(event):
    return event if isinstance(event, str) else event["event"]


def steps(project, name, technique="transitions"):
    """Each step that some case takes: the event, the state after it and the output."""
    cases = project.gen(name, "--technique", technique)
    taken = (it for case in cases for it in zip(case["inputs"]["events"], case["steps"]))
    return {(name_of(event), step["state"], step["output"]) for event, step in taken}


def findings(project, name):
    return [(it["code"], it["severity"], it["line"]) for it in project.check(name)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_mermaid(project, line_end):
    text = project.write("order.mmd", MERMAID).read_text()
    project.write("order.mmd", text.replace("\n", line_end).encode())
    assert findings(project, "order.mmd") == []
    assert steps(project, "order.mmd::Order", "transition-pairs") == {
        ("pay", "Open", None),
        ("pay", "Packing, Billing", None),
        ("pack", "Packed, Billing", None),
        ("pack", "Packed, Billed", None),
        ("bill", "Packing, Billed", "send_bill()"),
        ("bill", "Packed, Billed", "send_bill()"),
        ("to Done", "Done", None),
        ("time-out", "Lost", None),
    }


def test_plantuml(project):
    project.write("all.puml", PLANTUML)
    assert findings(project, "all.puml") == []
    assert steps(project, "all.puml", "transition-pairs") == {
        ("wake", "Menu", None),
        ("wake", "Playing", "start()"),
        ("play", "Playing", "start()"),
        ("louder", "Playing", "turn_up()"),
        ("sleep", "Off", None),
    }


def test_scxml(project):
    project.write("job.scxml", SCXML)
    assert findings(project, "job.scxml") == [("unsupported", "information", 5)]
    assert steps(project, "job.scxml", "transition-pairs") == {
        ("go", "trying", None),
        ("error", "trying", None),
        ("error.fatal", "trying", None),
        ("error.fatal", "end", None),
        ("ok", "end", None),
        ("stop", "end", None),
    }
    project.write("job.scxml", SCXML.replace('target="fine"', 'target="fin"'))
    assert ("syntax", "error", 11) in findings(project, "job.scxml")
    project.write("job.scxml", "<!DOCTYPE scxml>" + SCXML.strip())
    assert findings(project, "job.scxml") == [("unsupported", "information", 5)]


def test_graphwalker_guards_are_kept(project):
    edges = [
        {"id": "e0", "name": "e_Start", "targetVertexId": "a", "actions": ["n = 0;"]},
        {"id": "e1", "name": "e_Add", "sourceVertexId": "a", "targetVertexId": "a"},
        {"id": "e2", "name": "e_Buy", "sourceVertexId": "a", "targetVertexId": "b"},
    ]
    edges[1]["actions"], edges[2]["guard"] = ["n++;"], "n >= 3"
    vertices = [{"id": "a", "name": "v_Cart"}, {"id": "b", "name": "v_Paid"}]
    model = {"name": "Cart", "startElementId": "e0", "vertices": vertices, "edges": edges}
    project.write("cart.json", json.dumps({"models": [model]}))
    [case] = project.gen("cart.json", "--technique", "transitions")
    assert case["inputs"]["events"] == ["e_Start", "e_Add", "e_Add", "e_Add", "e_Buy"]


@pytest.mark.parametrize(
    ("arrows", "expected"),
    [
        (["A --> B : go", "A --> A : go"], [("overlap", "warning", 8)]),
        (["A --> B : go on", "A --> A : go on"], [("overlap", "information", 8)]),
        (["A --> B : go [n >= 5]", "A --> A : go [n <= 5]"], [("overlap", "warning", 8)]),
        (["A --> B : go [n > 5]", "A --> A : go [n < 5]"], [("gap", "warning", 7)]),
        (["A --> B : go [n > 0]", "A --> A : go [n == 0]"], []),
        (["A --> B : go [is valid]", "A --> A : go [is not valid]"], []),
        (["state c <<choice>>", "A --> c : go", "c --> A", "c --> B"], []),
        (CHOICES, []),
        (["A --> B : go", "state A {", "Step : only words", "}"], []),
        (["A --> In : go", "state Box {", "In --> In : turn", "}", "Box --> B : go"], []),
        (["A --> Not sure : go", "Not sure --> B"], []),
        (["A --> B : go", "C --> B : go"], [("unreachable", "warning", 8)]),
        (["A --> B : go", "A --> C : stop"], [("dead-end", "warning", 8)]),
        (["A --> B : go", "A -->"], [("syntax", "error", 8)]),
    ],
)
@pytest.mark.parametrize("fence", ["```", ":::", "::: "])
def test_findings_in_a_page(project, arrows, expected, fence):
    diagram = ["stateDiagram", "[*] --> A", "B --> [*]", *arrows]
    lines = ["# Page", "", f"{fence}mermaid", *diagram, fence, "Some prose: A --> Z"]
    project.write("page.md", "\n".join(lines))
    assert findings(project, "page.md") == expected


def test_other_files_of_the_same_endings_have_no_findings(project):
    project.write("package.json", '{"models": [], "broken": ')
    project.write("latin.json", b'{"name": "\xe9\x00"}')
    project.write("talk.puml", "@startuml\nAlice -> Bob : state [*]\n@enduml\n")
    project.write("chart.mmd", "flowchart LR\n  stateDiagramme --> B\n")
    project.write("page.md", "```mermaid\nsequenceDiagram\n  A->>B: hi\n```\n")
    assert project.check() == []


def test_a_comment_binds_a_diagram(project):
    project.write("lamp.py", "class Lamp:\n  state = 'off'\n  def press(self): self.state = 'on'\n")
    lines = [
        "stateDiagram",
        '%% fencepost: for "lamp.py"::Lamp',
        "[*] --> Off",
        "Off --> On: press",
    ]
    project.write("lamp.mmd", "\n".join(lines))
    project.fencepost("gen", "lamp.mmd", "--write")
    assert "1 passed" in project.pytest().stdout


def test_a_class_takes_the_parameters_and_titles_of_a_diagram(project):
    project.write(
        "order.py",
        """
        class Order:
            state = "draft"
            def pay(self, paid, due):
                self.state = "IN_REVIEW" if paid >= due else "draft"
        """,
    )
    project.write(
        "order.mmd",
        """
        stateDiagram
        %% fencepost: for "order.py"::Order
        state "In review" as R
        state "Not sent" as Draft
        [*] --> Draft
        Draft --> R : pay(paid, due) [due <= paid]
        Draft --> Draft : pay(paid, due) [due > paid]
        """,
    )
    project.fencepost("gen", "order.mmd", "--write")
    assert "skipped" not in project.pytest().stdout
    project.write(
        "r.jsonl", '{"event": "pay", "args": {"paid": 2, "due": 1}, "state": "IN_REVIEW"}'
    )
    assert "1 of 2 transitions" in project.fencepost("replay", "order.mmd", "r.jsonl").stdout


def test_a_wildcard_is_unreachable_only_as_a_whole(project):
    chart = """
        <scxml><state id="home">
          <state id="a"><transition event="{}" target="b"/></state>
          <transition event="*" target="b"/>
        </state><final id="b"/></scxml>
    """
    project.write("a.scxml", chart.format("next"))
    assert findings(project, "a.scxml") == []
    project.write("a.scxml", chart.format("*"))
    assert findings(project, "a.scxml") == [("unreachable", "warning", 3)]
