"""DMN files, and the faults that other checkers have shipped."""

import json
import re

import pytest

from table_files import decision, dmn, entry


def check(project, column, cells, **options):
    rows = [[cell, str(at)] for at, cell in enumerate(cells)]
    project.write("a.dmn", dmn(decision("d", [f"x:{column}"], rows, **options)))
    return [(it["code"], (it["witness"] or {}).get("x")) for it in project.check()]


CASES = {
    "adjacent dates": ("date", ['<= date("2024-01-31")', '>= date("2024-02-01")'], []),
    "a day between dates": (
        "date",
        ['<= date("2024-02-28")', '>= @"2024-03-01"'],
        [("gap", "2024-02-29")],
    ),
    "a Camunda date has a time": (
        "date",
        ['< date and time("2024-01-01T00:00:00")', '> date and time("2024-01-01T00:00:00")'],
        [("gap", "2024-01-01T00:00:00")],
    ),
    "durations": (
        "dayTimeDuration",
        ['< duration("P1D")', '> duration("PT24H")'],
        [("gap", "P1D")],
    ),
    "months": ("yearMonthDuration", ['<= duration("P11M")', '>= duration("P1Y")'], []),
    "not of a list": ("string", ['not("a", "b")', '"a"'], [("gap", "b")]),
    "not of ranges": ("integer", ["not(< 0, [5..9])", "< 0", "[5..10]"], [("overlap", 10)]),
    "null is never a gap": ("number", ["< 0", ">= 0"], []),
    "null may match": ("number", ["null", "< 0", ">= 0"], []),
    "null is in no range": ("number", ["null", "not(< 0)", "< 0"], []),
    "null is anything": ("boolean", ["null", "-"], [("overlap", None)]),
    "any other string": ("string", ['"a"', '"b"'], [("gap", "other")]),
    "allowed values": ('string:"a", "b"', ['"a"', '"b"'], []),
    "minus one is no dash": ("integer", ["-1", ">= 0", "< -2"], [("gap", -2)]),
    "an empty cell is anything": ("integer", ["", "5"], [("overlap", 5)]),
    "numbers are dense": ("number", ["<= 5", ">= 6"], [("gap", "5.5")]),
    "an exact bound": (
        "number",
        ["< 0.1000000000000000001", "> 0.1"],
        [("overlap", "0.10000000000000000005")],
    ),
    "a cell that is beyond": ("integer", ["< 0", "is prime(?)"], []),
    "beside a cell that is beyond": ("integer", ["< 0", "is prime(?)", "< -5"], [("overlap", -6)]),
    "a duplicate under UNIQUE": ("boolean", ["true", "false", "true"], [("overlap", True)]),
    "a dead rule": ("integer:[0..9]", ["[0..9]", "> 9"], [("unreachable", None)]),
}


@pytest.mark.parametrize(("column", "cells", "wanted"), CASES.values(), ids=CASES)
def test_cells(project, column, cells, wanted):
    assert check(project, column, cells) == wanted


@pytest.mark.parametrize("policy", ["COLLECT", "COLLECT SUM", "RULE ORDER", "OUTPUT ORDER"])
def test_a_multi_hit_table_has_gaps_and_overlaps_by_design(project, policy):
    assert check(project, "integer", ["[1..5]", "[3..9]"], policy=policy) == []


@pytest.mark.parametrize("policy", ["UNIQUE", "FIRST", "ANY", "PRIORITY"])
def test_a_gap_is_a_warning_unless_there_is_a_default(project, policy):
    assert check(project, "integer", ["< 1", "> 1"], policy=policy) == [("gap", 1)]
    assert (
        check(
            project,
            "integer",
            ["< 1", "> 1"],
            policy=policy,
            output=entry("defaultOutputEntry", "7"),
        )
        == []
    )
    assert project.fencepost("eval", "a.dmn::d", "x=1").stdout == "7\n"


def test_a_rule_that_is_not_understood_gives_no_expected_value(project):
    check(project, "integer", ["is prime(?)", "> 5"])
    assert {it["expected"] is None for it in project.gen("a.dmn")} == {True}
    assert "is prime(?)" in project.fencepost("show", "a.dmn").stdout.split("Left open")[1]


def test_one_decision_feeds_another(project):
    risk = decision("risk", ["age:integer"], [["< 25", '"high"'], [">= 25", '"low"']])
    rows = [['"high"', "-", "90"], ['"low"', "true", "20"], ['"low"', "false", "30"]]
    project.write(
        "a.dmn", dmn(risk, decision("fee", ["risk:string", "member:boolean"], rows, needs=["risk"]))
    )
    evaluated = project.fencepost("eval", "a.dmn", "age=30", "member=true").stdout
    assert json.loads(evaluated) == {"risk": "low", "fee": 20}
    cases = project.gen("a.dmn::fee")
    assert {it["expected"]["returns"] for it in cases} == {20, 30, 90}
    assert all((it["inputs"]["age"] < 25) == (it["expected"]["returns"] == 90) for it in cases)


def test_thousands_of_overlaps_are_counted(project):
    check(project, "integer", [f">= {at}" for at in range(100)])
    overlaps = [it for it in project.check() if it["code"] == "overlap"]
    assert (len(overlaps), sum(it["count"] for it in overlaps)) == (50, 4950)
    assert any("4950 in all" in it["message"] for it in overlaps)


def test_entities_are_refused(project):
    secret = project.write("secret.txt", "hidden")
    declarations = f'<!ENTITY a "aaaa"><!ENTITY b "&a;&a;"><!ENTITY c SYSTEM "{secret}">'
    project.write("a.dmn", f"<!DOCTYPE definitions [{declarations}]>\n" + dmn("&b;&c;"))
    [finding] = project.check()
    assert (finding["code"], "entity, and the limit" in finding["message"]) == ("syntax", True)


def test_broken_xml_is_placed(project):
    project.write("a.dmn", dmn("<decision>\n</rule>"))
    assert [(it["code"], it["line"]) for it in project.check()] == [("syntax", 3)]


@pytest.mark.parametrize("prefix", ["", "dmn:"])
def test_plain_rules_mix_with_any_other_xml(project, prefix):
    cells = ["< 0", "[0..9]", "[10..19]", "[20..29]", "[30..39]", "[40..50]", "[50..59]", "> 59"]
    lines = dmn(decision("d", ["x:integer"], [[it, "1"] for it in cells])).splitlines()
    first = next(at for at, it in enumerate(lines) if it.startswith("<rule>"))
    lines[first + 2] = lines[first + 2].replace("[10..19]", "<![CDATA[[10..19]]]>")
    lines[first + 3] += f"<!-- {lines[first + 3]}{lines[first + 3]} -->"
    text = re.sub(r"<(/?)(?=\w)", rf"<\1{prefix}", "\n".join(lines))
    text = text.replace("xmlns=", "xmlns:dmn=") if prefix else text
    project.write("a.dmn", text)
    [overlap] = [it for it in project.check() if it["code"] != "mergeable"]
    column = text.splitlines()[first + 6].index("[50") + 1
    assert (overlap["witness"], overlap["line"], overlap["column"]) == (
        {"x": 50},
        first + 7,
        column,
    )
    project.write("a.dmn", text.replace("&gt; 59", "&nbsp;"))
    assert [(it["code"], it["line"]) for it in project.check()] == [("syntax", first + 8)]
