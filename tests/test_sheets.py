"""Tables in Markdown, CSV and xlsx: as people type them, and in an editor."""

import csv
import io

import pytest

from table_files import xlsx


def markdown(*rows):
    header, *rules = (f"| {it} |" for it in rows)
    return "\n".join([header, "|---" * (header.count("|") - 1) + "|", *rules, ""])


def found(project, name=None, content=None):
    if name:
        project.write(name, content)
    return [(it["code"], *(it["witness"] or {}).values()) for it in project.check()]


CELLS = {
    "dashes and a plus": (["0-17", "19–64", "65+"], [("gap", 18)]),
    "signs": (["≤ 10", "≥ 10"], [("overlap", 10)]),
    "words": (["under 18", "18 to 64", "66 or older"], [("gap", 65)]),
    "a decimal comma": (["< 1,5", "1,6 - 2,5", "> 2,5"], [("gap", "1.5")]),
    "money": (["$0 - $999.99", "$1,000 - $5,000", "$5,000+"], [("overlap", "5000.00")]),
    "units": (["up to 2 kg", "over 2 to 5 kg", "> 6 kg"], [("gap", 6)]),
    "negative numbers": (["< -5", "-5 - -2", "-1", "> 0"], [("gap", 0)]),
    "named bounds": (["x < 1", "1 < x <= 5", "x > 5"], [("gap", 1)]),
    "dates": (
        ["before 2024-01-01", "2024-01-01 - 2024-02-28", "from 01.03.2024"],
        [("gap", "2024-02-29")],
    ),
    "times": (["< 09:00", "09:00-17:00", ">= 17:00"], [("overlap", "17:00:00")]),
    "markup": (["`< 5`", "**5**", "&gt; 6"], [("gap", 6)]),
    "per cent": (["0-49%", "50-100%"], []),
    "otherwise": (["1-5", "7-9", "otherwise"], []),
    "capitals": (["Under 5", "5 To 9", "11 And Over"], [("gap", 10)]),
    "or equal to": (["less than or equal to 5", "greater than or equal to 5"], [("overlap", 5)]),
    "but not over": (["Not over $10", "Over $10 but not over $20", "Over $21"], [("gap", 21)]),
    "German": (["bis 9,99 €", "10,00 € - 20,00 €", "ab 20,00 €"], [("overlap", "20.00")]),
    "a currency's code": (["USD 0 - USD 9", "USD 11+"], [("gap", 10)]),
    "fractions": (["0 - 0.5", "0.6 - 1"], []),
    "downwards": (["100 to 90", "89 to 80", "80 to 0"], [("overlap", 80)]),
    "steps up to": (["up to 1 kg", "up to 2 kg", "up to 5 kg", "over 6 kg"], [("gap", 6)]),
    "steps from": (["1+", "10+", "100+"], []),
    "two starts are no steps": (["under 18", "18+", "65+"], [("overlap", 65)]),
    "shifts": (["06:00-14:00", "14:00-22:00", "22:00-05:00"], [("gap", "05:59:59")]),
    "a last minute": (["06:00-17:59", "18:00-05:59"], []),
    "thousands at one end": (["under 10k", "10-50k", "50k-90k", "over 90k"], [("unsupported",)]),
    "not understood": (["< 1", "1-5", "6-8", "9-12", "ask sales"], [("unsupported",)]),
}


@pytest.mark.parametrize(("cells", "wanted"), CELLS.values(), ids=CELLS)
def test_cells_as_people_type_them(project, cells, wanted):
    rows = (f"{cell} | {at}" for at, cell in enumerate(cells))
    assert found(project, "a.md", markdown("Amount | Fee", *rows)) == wanted


TICKETS = [
    "Age | Member | Price",
    "0-17 | any | 5",
    "18-64 | yes | 8",
    "18-65 | no | 10",
    "65+ | any | 6",
]
CLASSIC = [
    "Conditions | R1 | R2 | R3",
    "Logged in | Y | Y | N",
    "Admin | Y | N | N",
    "Actions | | | ",
    "Allow | X | | ",
    "Log | | X | ",
    "Deny | | X | X",
]


def as_csv(rows, separator=","):
    return "".join(separator.join(it.strip() for it in row.split("|")) + "\r\n" for row in rows)


def test_a_finding_points_at_the_cell(project):
    project.write("a.md", "# Tickets\n\n" + markdown(*TICKETS))
    project.write("b.csv", "\ufeffTickets;;\r\n\r\n" + as_csv(TICKETS, ";"))
    rows = [[], *([""] + [it.strip() for it in row.split("|")] for row in TICKETS)]
    project.write("c.xlsx", xlsx({"Notes": [["Nothing here"]], "Tickets": rows}))
    findings = project.check()
    assert [(it["subject"], it["line"], it["column"]) for it in findings] == [
        ("Tickets", 8, 3),
        ("Tickets", 7, 1),
        ("Tickets", 6, 2),
    ]
    assert [it["witness"] for it in findings] == [{"Age": 65, "Member": False}] * 3
    assert findings[2]["cell"] == "Tickets!B6"
    assert "Tickets!B6" in project.fencepost("check", status=1).stdout


def test_a_word_is_an_input_if_it_tells_rules_apart(project):
    zones = [
        "<= 5 | home | 4",
        "5-30 | home | 9",
        "< 20 | abroad | 15",
        "21-30 | abroad | 40",
        "> 30 | any | 50",
    ]
    assert found(project, "a.md", markdown("kg | Zone | Fee", *zones)) == [
        ("overlap", 5, "home"),
        ("gap", 20, "abroad"),
    ]
    groups = ["0-18 | reduced | 5", "18-64 | full | 10", "65+ | reduced | 6"]
    assert found(project, "a.md", markdown("Age | Ticket | Fee", *groups)) == [("overlap", 18)]


def test_a_merged_cell_holds_for_all_its_rows(project):
    rows = [["Age", "Member", "Price"], ["< 18", "yes", 1], ["", "no", 2], [">= 18", "", 0.1 + 0.2]]
    assert found(project, "a.xlsx", xlsx({"Fees": rows}, merged="A2:A3")) == []
    assert project.fencepost("eval", "a.xlsx::Fees", "Age=20", "Member=true").stdout == '"0.3"\n'


@pytest.mark.parametrize("name", ["a.md", "a.csv"])
def test_rules_as_columns(project, name):
    content = markdown(*CLASSIC) if name == "a.md" else as_csv(CLASSIC)
    assert found(project, name, content) == [("gap", False, True)]
    cases = project.gen(name, "--technique", "table")
    assert cases[0]["expected"] == {"returns": {"Allow": True, "Log": False, "Deny": False}}


LAYOUTS = {
    "a blank corner": ",R1,R2,R3\nPaid,Y,Y,N\nStock,Y,N,Y\nResult,ship,wait,bill\n",
    "sections on the left": ",,Rules,,\n,,1,2,3\nConditions,Paid,Y,Y,N\n,Stock,Y,N,Y\n"
    "Actions,Ship,X,,\n,Wait,,X,\n,Bill,,,X\n",
    "no header": "Paid,Y,Y,N\nStock,Y,N,Y\nShip,X,,\nWait,,X,\nBill,,,X\n",
    "a band": "Inputs,,Outputs\nPaid,Stock,Step\nY,Y,ship\nY,N,wait\nN,Y,bill\n",
    "a policy and notes": "U,Paid,Stock,Step,Notes\n1,Y,Y,ship,\n2,Y,N,wait,rare\n3,N,Y,bill,\n",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layouts(project, text):
    project.write("a.csv", text)
    assert [it["witness"] for it in project.check()] == [{"Paid": False, "Stock": False}]


HEADERS = {
    "units": "Age,Member,Price\nyears,,$\n",
    "units in brackets": "Age,Member,Price\n(yrs),,[DKK]\n",
    "two rows": "Customer,,Ticket\nAge,Member,Price\n",
    "merged titles": "Customer,Customer,Ticket\nAge,Member,Price\n",
}


@pytest.mark.parametrize("header", HEADERS.values(), ids=HEADERS)
def test_the_second_row_of_a_header_is_no_rule(project, header):
    project.write("a.csv", header + as_csv(TICKETS[1:]))
    assert [it["witness"] for it in project.check()] == [{"Age": 65, "Member": False}]


def test_a_grade_may_come_before_its_scores(project):
    rows = ["Grade | Score", "A | 90-100", "B | 80-89", "C | 0-78"]
    assert found(project, "a.md", markdown(*rows)) == [("gap", 79)]
    rows = ["Grade | Points", "1 | 90-100", "2 | 80-90", "3 | 0-79"]
    assert found(project, "a.md", markdown(*rows)) == [("overlap", 90)]


SAVED = {
    "groups.csv": "Zone,kg,Fee\nhome,0-5,1\n,6+,2\nabroad,0-5,3\n,5+,4\n",
    "footnotes.csv": "kg,Fee\n0-5,1\n5+,2\n* with VAT,\n(c) Acme,\n",
    "zones.md": markdown("kg | Zone 1 | Zone 2", "0-5 | 1 | 2", "5+ | 3 | 4"),
    "bands.md": markdown("Band | kg | Fee", "Letter | 0-5 | 1", "Parcel | 5+ | 2"),
    "tabs.md": "| kg\t| Fee\t|\n|---\t|---\t|\n| 0-5\t| 1\t|\n| 5+\t| 2\t|\n",
    "either.md": markdown("kg | Gift | Fee", "0-5 | yes/no | 1", "5+ | yes | 2", "6+ | no | 3"),
}


def test_tables_as_people_save_them(project):
    for name, text in SAVED.items():
        project.write(name, text)
    findings = [(it["path"], it["code"], it["witness"]["kg"]) for it in project.check()]
    assert findings == [(name, "overlap", 5) for name in sorted(SAVED)]


def test_short_rows_below_a_rule_of_dashes_are_filled(project):
    page = "a | b | -> c\n---|---|---\n| - | - |\n| 1 | 2 |\n| 3 | 4 |\n"
    assert found(project, "a.md", page) == [("overlap", 1, 2), ("overlap", 3, 4)]


RANGES = ["0 | 17 | 5", "18 | 65 | 10", "65 | 79 | 6", "81 | | 0"]
AT_THE_EDGES = [("overlap", 65), ("gap", 80)]
SPLIT = {
    "from and to": (["Age from | Age to | Fee", *RANGES], AT_THE_EDGES),
    "names in code": (["min_age | max_age | fee", *RANGES], AT_THE_EDGES),
    "humps": (["minAge | maxAge | -> fee", *RANGES], AT_THE_EDGES),
    "a declared type": (["Age from: int in [0..120] | Age to | -> Fee", *RANGES], AT_THE_EDGES),
    "to and from": (
        ["Age to | Age from | Fee", "17 | 0 | 5", "65 | 18 | 10", "79 | 65 | 6", " | 81 | 0"],
        AT_THE_EDGES,
    ),
    "an open end": (["Age from | Age to | Lane", *RANGES], AT_THE_EDGES),
    "a title above": (["Age | | Fee", "From | To | ", *RANGES], AT_THE_EDGES),
    "a tax table": (
        ["Over | But not over | Rate", "0 | 100 | 1", "100 | 500 | 2", "501 | no limit | 3"],
        [("gap", 501)],
    ),
    "grades": (["Grade | Min | Max", "A | 90 | 100", "B | 80 | 89", "C | 0 | 78"], [("gap", 79)]),
    "two pairs": (
        [
            "Age from | Age to | kg from | kg to | Dose",
            "0 | 11 | 0 | 30 | 1",
            "0 | 11 | 31 | | 2",
            "12 | | 0 | 30 | 3",
            "12 | | 30 | | 4",
        ],
        [("overlap", 12, 30)],
    ),
    "a pair of outputs": (
        ["Age | -> Min dose | Max dose", "0-17 | 1 | 2", "19+ | 3 | 4"],
        [("gap", 18)],
    ),
}
OUTPUTS_FIRST = {
    "by its name": ["Price | Age | Member"],
    "by an arrow": ["-> Euros | Age | Member"],
    "by a band": ["Output | Inputs | ", "Euros | Age | Member"],
}


@pytest.mark.parametrize("name", ["a.md", "a.csv"])
@pytest.mark.parametrize(("rows", "wanted"), SPLIT.values(), ids=SPLIT)
def test_a_range_may_take_two_columns(project, name, rows, wanted):
    assert found(project, name, markdown(*rows) if name == "a.md" else as_csv(rows)) == wanted


@pytest.mark.parametrize("header", OUTPUTS_FIRST.values(), ids=OUTPUTS_FIRST)
def test_outputs_may_come_first(project, header):
    rules = ["5 | 0-17 | any", "8 | 18-64 | yes", "10 | 18-65 | no", "6 | 65+ | any"]
    assert found(project, "a.csv", as_csv(header + rules)) == [("overlap", 65, False)]


@pytest.mark.parametrize("margin", ["", "> "])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_plain_rows_mix_with_markup(project, margin, end):
    cells = ["< 0", "[0..9]", "**10-19**", "20-29", "[30..40]", "`40-49`", "50-59", "&gt; 60"]
    table = markdown("n | Fee", *(f"{cell} | {at}" for at, cell in enumerate(cells)))
    page = f"# A\n\n{table}\n```\n{table}```\n\n# B\n\n{table}"
    project.write("a.md", "".join(margin + line + end for line in page.splitlines()).encode())
    places = [(it["subject"], it["code"], it["line"]) for it in project.check()]
    assert places == [
        ("A", "overlap", 10),
        ("A", "gap", 11),
        ("B", "overlap", 36),
        ("B", "gap", 37),
    ]


def test_conditions_on_one_quantity_are_tied(project):
    rows = [
        "Rule | 1 | 2 | 3",
        "Age < 18 | Y | N | N",
        "Age >= 65 | N | Y | N",
        "Discount | X | X | ",
    ]
    assert [it for it in found(project, "a.md", markdown(*rows)) if it[0] != "mergeable"] == []


ORDINARY = [
    ["Option | Type | Default", "`--fast` | bool | -", "`--level` | 1-9 | 6", "`--name` | any | -"],
    ["Feature | Free | Pro", "Export | yes | yes", "Sync | no | yes", "API | - | yes"],
    ["Version | Supported", ">= 5.1 | yes", "4.0-5.0 | no", "< 3.0 | no"],
    ["Package | Requires | Notes", "numpy | >= 1.20 | arrays", "scipy | >= 1.5 | optional"],
    ["Status | Meaning", "200-299 | success", "400-499 | client error"],
    ["Bytes | Field", "0-3 | magic", "8-11 | length"],
    ["Age group | Population", "18-24 | 5120", "25-34 | 8340", "65+ | 700"],
    ["Year | 2021 | 2022 | 2023", "Sales | 1 | 2 | 3", "Costs | 1 | 1 | 2"],
    ["Week | Topic", "1-2 | Intro", "3-5 | Loops", "7-8 | Exam"],
    ["Time | Session", "09:00-10:00 | Keynote", "10:00-11:00 | Talks", "13:00-14:00 | Workshop"],
    ["Required | Nullable | Field", "yes | no | id", "no | yes | name", "no | yes | mail"],
    ["Framework | Plugin", ">= 12 | 3.x", "9-11 | 2.x", "6-7 | 1.4.2"],
    ["Linux | macOS | Windows", "yes | yes | no", "yes | no | no"],
    ["Parameter | Min | Max | Unit", "Voltage | 3 | 5 | V", "Current | 6 | 20 | mA"],
    ["From | To | Price", "Bonn | Paris | 40", "Paris | Rome | 90", "Bonn | Rome | 70"],
    [
        "Low | High | Sky",
        "3 | 9 | sun",
        "4 | 10 | rain",
        "9 | 12 | sun",
        "10 | 14 | fog",
        "2 | 11 | sun",
    ],
    [
        "From | To | Guest | Price",
        "2024-01-01 | 2024-01-05 | Al | 9",
        "2024-01-05 | 2024-01-09 | Bo | 8",
    ],
    ["From | To | Who", "09:00 | 10:00 | Al", "10:00 | 11:00 | Bo", "12:00 | 13:00 | Cy"],
    ["From | To | Employer", "2010 | 2014 | Acme", "2014 | 2018 | Bolt", "2018 | | Core"],
    ["From | To | Script", "1 | 2 | users", "2 | 3 | orders", "3 | 4 | index"],
    ["from | to | cost", "1 | 2 | 5", "2 | 3 | 7", "3 | 4 | 1", "4 | 1 | 2"],
    ["min | max | expected", "0 | 10 | 5", "10 | 20 | 15", "-5 | 0 | -2"],
    ["Result | Test | Platform", "pass | login | any", "fail | logout | any", "pass | login | ios"],
    ["bin_min | bin_max | density", "0 | 10 | 0.4", "10 | 20 | 0.5", "20 | 30 | 0.1"],
    ["Chest | Waist | Size", "34-36 | 28-30 | S", "38-40 | 32-34 | M", "42-44 | 36-38 | L"],
    ["Score | Home | Away", "2-1 | Ajax | PSV", "0-3 | AZ | NEC", "1-4 | PEC | RKC"],
    ["Phone | Fee", "555-1234 | 3", "555-2345 | 4", "556-9999 | 5"],
    ["age | sex | answer", "18-24 | f | yes", "25-34 | m | no", "35-44 | f | no", "18-24 | m | no"],
    ["Grade | Ages", "K | 5-6", "1 | 6-7", "2 | 7-8"],
    ["Grade | Min | Max", "G1 | 30000 | 40000", "G2 | 40000 | 55000", "G3 | 55000 | 70000"],
    ["Price | Players", "20 | 2-4", "35 | 1-5", "12 | 3-8", "40 | 2-6"],
    [
        "Priority | Box | Codec | File",
        "1 | PVR | ASTC | a",
        "2 | PVR | ETC | b",
        "3 | IMG | IMG | c",
    ],
    [
        "weight | smokes | first",
        *(f"{3000 + at} | {('0-5', '6-10', '11+')[at % 3]} | {at % 2}" for at in range(40)),
    ],
    ["a | b | c", "1 | 2 | 3", "4 | 5 | 6"],
    ["Level | Parsing", "0 | none", "1-3 | greedy", "4 | greedy", "5-7 | lazy"],
    ["Region | Length | Sms | Source", "GN | 3 | | ITU", "GN | 5 | true |", "GN | 6 | true |"],
    ["Threads | 1 | 2 | 4", "Ours | 10 | 19 | 35", "Theirs | 9 | 12 | 14"],
    [
        "id | age | smoker | income",
        *(
            f"{at} | {'18-24' if at % 3 else '65+'} | {'yes' if at % 2 else 'no'} | {at * 7}"
            for at in range(1, 400)
        ),
    ],
]


def test_ordinary_tables_and_data_get_no_finding(project):
    for at, rows in enumerate(ORDINARY):
        project.write(f"{at}.md", markdown(*rows))
        project.write(f"{at}.csv", as_csv(rows))
    project.write("binary.csv", b"\0\1\2")
    project.write("picture.pict", b"\0\1\2")
    project.write("~$locked.xlsx", b"no zip")
    project.write("huge.csv", b"1,2\n" * 4_300_000)
    assert found(project) == []


def test_a_workbook_that_unpacks_to_too_much_is_refused(project):
    project.write("a.xlsx", xlsx({"Big": [["a"]]}, padding=65))
    assert "limit of 64 MB" in project.fencepost("check", "a.xlsx", status=2).stderr


def test_an_exported_cell_is_never_a_formula(project):
    rules = '| -1, -2 | "=1+1" |\n| -5 | -n |'
    project.write(
        "a.fence", f"spec `=cmd` {{\ninput n: int\ntable {{\n| n | -> `@x` |\n{rules}\n}}\n}}"
    )
    text = project.fencepost("export", "a.fence", "--format", "csv").stdout
    cells = [cell for row in csv.reader(io.StringIO(text)) for cell in row]
    assert [it for it in cells if it.startswith(tuple("=+-@"))] == ["-5"]
    project.write("b.csv", text)
    results = [project.fencepost("eval", "b.csv::=cmd", f"n={n}").stdout for n in (-2, -5)]
    assert results == ['"=1+1"\n', "5\n"]


PRICE = """\
def price(age: int, member: bool):
    if age < 18:
        return 5
    return 8 if member else 10
"""


@pytest.mark.parametrize("ending", ["fence", "markdown", "csv", "dmn"])
def test_a_functions_table_is_exported_bound_to_it(project, ending):
    project.write("fees.py", PRICE)
    name = f"table.{ending}"
    project.write(name, project.fencepost("export", "fees.py", "--format", ending).stdout)
    assert {it["code"] for it in project.check()} == {"missing-boundary"}
    project.fencepost("gen", name, "--write")
    project.pytest()
    project.write("fees.py", PRICE.replace("< 18", "<= 18"))
    assert "spec-mismatch" in {it["code"] for it in project.check("fees.py")}


@pytest.mark.parametrize("ending", ["fence", "markdown", "csv", "dmn"])
def test_an_exported_decision_has_a_column_for_each_parameter(project, ending):
    body = "    if (a or b) and (c or x > 5):\n        return 1\n    return 0\n"
    project.write("f.py", "def f(a: bool, b: bool, c: bool, x: int):\n" + body)
    name = f"table.{ending}"
    project.write(name, project.fencepost("export", "f.py", "--format", ending).stdout)
    assert {it["code"] for it in project.check()} <= {"missing-boundary", "mergeable"}
    cases = project.gen(name, "--technique", "table")
    assert len(cases) == 7
    for case in cases:
        a, b, c, x = (case["inputs"][it] for it in "abcx")
        assert case["expected"] == {"returns": int((a or b) and (c or x > 5))}


def test_a_sheet_with_a_computed_column_is_not_bound(project):
    project.write("f.py", "def f(a: int, b: int):\n    if a > b:\n        return 1\n    return 0\n")
    assert found(project, "a.md", project.fencepost("export", "f.py").stdout) == []


def fix(editor, name, code, title):
    finding = next(it for it in editor.diagnostics(name) if it["code"] == code)
    actions = editor.about(
        "codeAction", name, range=finding["range"], context={"diagnostics": [finding]}
    )
    editor.choose(next(it for it in actions if it["title"].startswith(title)))
    editor.save_all()


FIXES = {
    "a row": (
        "a.md",
        markdown("# | Age | Member | Fee", "1 | < 18 | any | 1", "2 | 18+ | Yes | 2"),
        "gap",
        "Add",
        "| 3 | >= 18 | No | ? |\n",
    ),
    "a line": ("a.csv", "kg;Fee\r\n< 1,5;1\r\n> 2,5;2\r\n", "gap", "Add", "2\r\n[1,5..2,5];?\r\n"),
    "a column": ("a.md", markdown(*CLASSIC), "gap", "Add", "| Admin | Y | N | N | Y |\n"),
    "a CSV column": ("a.csv", as_csv(CLASSIC), "gap", "Add", "Logged in,Y,Y,N,N\r\n"),
    "two columns": ("a.csv", "From,To,Fee\n0,9,1\n10,19,2\n30,,3\n", "gap", "Add", "\n20,29,?\n"),
    "to and from": ("a.csv", "To,From,Fee\n9,0,1\n19,10,2\n,30,3\n", "gap", "Add", "\n29,20,?\n"),
    "one of two columns": (
        "a.md",
        markdown("At least | Below | Fee", "0 | 10 | 1", "10 | 21 | 2", "20 | | 3"),
        "overlap",
        "Narrow rule 2",
        "| 10 | 20 | 2 |",
    ),
    "after a short row": (
        "a.md",
        markdown("n | -> Fee | Note", "< 5 | 1 | low", "> 5 | 2") + "\nText\n",
        "gap",
        "Add",
        "| > 5 | 2 |\n| 5 | ? |  |\n\nText\n",
    ),
    "in a short row": (
        "a.md",
        markdown("Fee | From | To", "1 | 0 | 9", "3 | 21", "2 | 10 | 19"),
        "gap",
        "Widen rule 2",
        "| 3 | 20 |  |\n| 2 | 10 | 19 |\n",
    ),
    "narrowing": ("a.md", markdown(*TICKETS), "overlap", "Narrow rule 3", "| [18..64] | no | 10 |"),
    "merging": (
        "a.md",
        markdown("n | Fee", "< 5 | 1", "5-9 | 1", "10+ | 2"),
        "mergeable",
        "Merge",
        "| <= 9 | 1 |\n| 10+",
    ),
    "removal": (
        "a.md",
        markdown("n | Fee", "< 5 | 1", "< 3 | 2", "any | 3"),
        "unreachable",
        "Remove",
        "| < 5 | 1 |\n| any",
    ),
}


@pytest.mark.parametrize(("name", "text", "code", "title", "wanted"), FIXES.values(), ids=FIXES)
def test_a_quick_fix_settles_its_finding(project, start_editor, name, text, code, title, wanted):
    editor = start_editor()
    editor.open(name, text)
    fix(editor, name, code, title)
    assert wanted in project.read(name)
    assert found(project) == []
    assert project.gen(name)


SECTIONS = {
    "a.md": "# {0}\n\n" + markdown("n | Fee", "< 5 | 1", "5-9 | 1", "> {1} | 2") + "\n",
    "a.fence": "spec {0} {{\ninput n: int\ntable {{\n| n | -> fee |\n"
    "| < 5 | 1 |\n| [5..9] | 1 |\n| > {1} | 2 |\n}}\n}}\n",
}


@pytest.mark.parametrize(("name", "section"), SECTIONS.items(), ids=SECTIONS)
def test_the_tables_below_an_edit_keep_their_findings_and_fixes(
    project, start_editor, name, section
):
    def page(edge):
        return section.format("a", edge).replace("| 1 |", "| 0 |", 1) + section.format("b", 10)

    editor, fresh = start_editor(), start_editor()
    editor.open(name, page(9))
    assert len(editor.diagnostics(name)) == 2
    editor.replace(name, "> 9", "> 123456")
    fresh.open(name, page(123456))
    wanted = fresh.diagnostics(name)
    assert (len(wanted), editor.diagnostics(name)) == (3, wanted)
    editor.replace(name, "> 123456", "> 123")
    fix(editor, name, "mergeable", "Merge")
    assert project.read(name).startswith(page(123).rpartition("| < 5")[0] + "| <= 9 |")


def test_a_bound_table_has_a_hover_a_lens_and_tests(project, start_editor):
    project.write("fees.py", PRICE)
    rows = ["Age | Member | Price", "0-17 | any | 5", "18+ | yes | 8", "18+ | no | 10"]
    editor = start_editor()
    editor.open("fees.md", '# Fees\n\n<!-- fencepost: for "fees.py"::price -->\n' + markdown(*rows))
    assert "Decision table" in editor.at("hover", "fees.md", "Fees")["contents"]["value"]
    assert "edges" in editor.about("codeLens", "fees.md")[0]["command"]["title"]
    fix(editor, "fees.md", "missing-boundary", "Insert the missing")
    project.pytest()
