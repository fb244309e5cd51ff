"""`fencepost report`, `check --min-edges` and the `fencepost/partitions` request."""

import html
import json
import re

import pytest


@pytest.fixture(autouse=True)
def clinic(project):
    project.copy_examples("clinic.py", "test_clinic.py")


def names(page):
    return re.findall(r'<span class="name"><b>(.*?)</b>', page)


def test_the_report_lists_the_worst_first_and_traces_cases(project):
    project.fencepost("report")
    page = project.read("fencepost-report.html")
    assert names(page) == ["weight_band", "dose_mg", "fever_level", "triage"]
    rows = html.unescape(page).split("<tr>")
    [written] = [row for row in rows if "<code>pulse = 49<" in row]
    [missing] = [row for row in rows if "<code>pulse = 99<" in row]
    assert '→ "slow"' in written
    assert "test_clinic.py:" in written
    assert "edge pulse = 99" in missing
    assert any("pulse <= 49</code><td>rule 1<td>" in row for row in rows)
    assert not re.search(r"\b(src|href)=|url\(", page)


def test_users_text_stays_text(project):
    project.write("a&b.py", "def f(n):\n    return '</svg><script>' if n < 5 else '\"><img>'\n")
    page = project.fencepost("report", "a&b.py", "--output", "-").stdout
    assert (page.count("<script>"), page.count("<img>")) == (1, 0)
    assert "&lt;/svg&gt;&lt;script&gt;" in page
    assert "a&amp;b.py:1" in page


def test_a_report_never_replaces_a_source_file(project):
    before = project.files()
    project.fencepost("report", "--output", "clinic.py", status=2)
    assert project.files() == before


@pytest.mark.parametrize(("least", "status"), [("50", 0), ("50.1", 1)])
def test_a_threshold_on_tested_edges(project, least, status):
    source = project.read("clinic.py")
    project.write("clinic.py", source[source.index("def triage") :])
    done = project.fencepost("check", "--format", "json", "--min-edges", least, status=status)
    assert "2 of 4 edges tested: 50%" in done.stderr
    assert {it["code"] for it in json.loads(done.stdout)} == {"missing-boundary"}


@pytest.mark.parametrize("least", ["101", "nan", "most"])
def test_a_threshold_is_a_percentage(project, least):
    assert "0 to 100" in project.fencepost("check", "--min-edges", least, status=2).stderr


def test_the_partitions_request_leads_to_conditions(start_editor):
    editor = start_editor()
    editor.open("clinic.py")
    position = editor.range_of("clinic.py", '"slow"')["start"]
    answer = editor.request(
        "fencepost/partitions", textDocument=editor.document("clinic.py"), position=position
    )
    assert answer["subject"] == "triage"
    where = editor.range_of("clinic.py", "pulse < 100")
    places = (f"{where[end]['line']}:{where[end]['character']}" for end in ("start", "end"))
    assert f'data-range="{"-".join(places)}"' in answer["html"]
    assert "<script" not in answer["html"]
