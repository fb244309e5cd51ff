"""What the examples must give. FENCEPOST_EXAMPLES names another copy of them to test."""

import os
from decimal import Decimal

import pytest

from conftest import ROOT

EXAMPLES = ROOT / os.environ.get("FENCEPOST_EXAMPLES", "examples")


@pytest.fixture(autouse=True)
def examples(project):
    for path in filter(os.path.isfile, EXAMPLES.iterdir()):
        project.write(path.name, path.read_bytes())


def warnings(project, name):
    return [it for it in project.check(name) if it["severity"] in ("error", "warning")]


def inputs(project, name, technique):
    return [case["inputs"] for case in project.gen(name, "--technique", technique)]


@pytest.mark.parametrize(
    "name", ["age.fence", "transfer.fence", "dispenser.fence", "test_clinic.py"]
)
def test_sound_files_get_no_warning(project, name):
    assert warnings(project, name) == []


def test_triangle(project):
    [overlap] = warnings(project, "triangle.fence")
    assert (overlap["code"], overlap["subject"]) == ("overlap", "triangle")
    assert "equilateral" in overlap["message"] and "isosceles" in overlap["message"]
    assert overlap["witness"]["a"] == overlap["witness"]["b"] == overlap["witness"]["c"]


def test_order(project):
    [overlap] = warnings(project, "order.fence")
    [items] = overlap["witness"].values()
    assert (overlap["code"], overlap["subject"]) == ("overlap", "file_order")
    assert len(set(items)) <= 1


def test_shipping(project):
    found = [(it["code"], *it["witness"].values()) for it in warnings(project, "shipping.fence")]
    assert sorted(found) == [("gap", "20.0", "abroad"), ("overlap", "5.0", "home")]


def test_ticket(project):
    [mismatch] = warnings(project, "ticket.fence")
    assert (mismatch["code"], mismatch["subject"]) == ("spec-mismatch", "ticket_price")
    assert mismatch["witness"] == {"age": 65, "member": False}
    assert "| senior" in project.read("ticket.fence").splitlines()[mismatch["line"] - 1]
    [place] = [it for it in mismatch["related"] if it["path"] == "ticket.py"]
    assert "age > 65" in project.read("ticket.py").splitlines()[place["line"] - 1]


def test_clinic(project):
    gap, dead, overlap, untested = project.check("clinic.py")
    assert [
        (it["subject"], it["code"], it["severity"]) for it in (gap, dead, overlap, untested)
    ] == [
        ("weight_band", "gap", "warning"),
        ("fever_level", "unreachable", "warning"),
        ("dose_mg", "overlap", "warning"),
        ("triage", "missing-boundary", "information"),
    ]
    assert 24.9 < gap["witness"]["bmi"] < 25
    assert (dead["witness"], overlap["witness"]) == (None, {"age": 12})
    assert "pulse < 100" in project.read("clinic.py").splitlines()[untested["line"] - 1]
    assert "99" in untested["message"] and "100" in untested["message"]


def test_cases_for_age(project):
    def ages(technique):
        return sorted(case["age"] for case in inputs(project, "age.fence", technique))

    edges = [0, 1, 61, 62, 120, 121]
    assert [sum(age >= start for start in (1, 62, 121)) for age in ages("classes")] == [0, 1, 2, 3]
    assert ages("boundary") == edges
    assert ages("boundary3") == sorted([*edges, -1, 2, 60, 63, 119, 122])


def test_cases_for_transfer(project):
    assert len(inputs(project, "transfer.fence", "classes")) == 6
    amounts, codes = zip(*(it.values() for it in inputs(project, "transfer.fence", "boundary")))
    assert set(map(Decimal, ["0.00", "0.01", "500.00", "500.01"])) <= set(map(Decimal, amounts))
    assert {5, 6, 7} <= set(map(len, codes))


def test_cases_for_ticket(project):
    cases = project.gen("ticket.fence", "--technique", "table")
    outcomes = {outcome for case in cases for outcome in case["expected"].values()}
    assert outcomes == {5, 8, 10, 6, "ValueError"}


def test_written_tests_for_ticket_fail_only_at_65(project):
    project.fencepost("gen", "ticket.fence", "--write")
    report = project.pytest("--tb=short", "--showlocals", status=1).stdout
    ages = {line.split()[-1] for line in report.splitlines() if line.split()[:2] == ["age", "="]}
    assert ages == {"65"}
    project.write("ticket.py", project.read("ticket.py").replace("> 65", ">= 65"))
    project.pytest()


def test_detector(project):
    [gap] = warnings(project, "detector.fence")
    assert (gap["code"], gap["subject"]) == ("gap", "detector")
    assert gap["witness"] == {"events": ["z", "c", "z", "other"], "state": "zcz", "event": "other"}
