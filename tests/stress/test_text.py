"""Quotes, line ends, comment ends and markup in the user's text stay text wherever they go."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

import junit
import node_tools
from conftest import tool
from lsp_client import VS_CODE

TEXTS = [
    "a\"b'c`d",
    "\"\"\" ''' ```",
    "line\nfeed\r\nreturn\r",
    "*/ /* // # --> ]]>",
    "\\u000a \\n \\",
    "${x} {0} {} %s %d $x #{x}",
    "<img src=x> </svg></script> &amp;",
    "[link](x) ![i](x) **b** _i_ ~~s~~",
    "a | b, c; d\te",
    "=1+1",
    " é😀\u2028\u0085\u202e\x1b[0m ",
    "null",
]


def quoted(text):
    """A literal that means the same in a spec and in each language but Rust."""
    return "😀".join(json.dumps(part)[1:-1] for part in text.split("😀")).join('""')


def in_rust(text):
    return '"' + "".join(f"\\u{{{ord(it):x}}}" for it in text) + '"'


# Each text gives the next one.
STEPS = list(zip(TEXTS, TEXTS[1:] + TEXTS[:1]))


def ladder(line, spell=quoted):
    return "".join(line.format(spell(given), spell(result)) + "\n" for given, result in STEPS)


SCRIPT = ladder("  if (s === {}) return {};") + '  return "";\n}\n'
SOURCES = {
    "echo.py": "def echo(s: str) -> str:\n" + ladder("    if s == {}: return {}") + '    return ""',
    "echo.ts": "export function echo(s: string): string {\n" + SCRIPT,
    "echo.go": "package echo\nfunc echo(s string) string {\n"
    + ladder("\tif s == {} {{ return {} }}")
    + '\treturn ""\n}\n',
    "lib.rs": "pub fn echo(s: &str) -> &'static str {\n"
    + ladder("    if s == {} {{ return {}; }}", in_rust)
    + '    ""\n}\n',
    "Echo.java": "class Echo { static String echo(String s) {\n"
    + ladder("  if (s.equals({})) return {};")
    + '  return "";\n} }\n',
}
ODD_NAME = "`\"a' */ <img> \\u {0} %s $x [b](c)`"


def spec(binding=""):
    rules = ladder("    | {} | {} |") + '    | - | "" |\n'
    classes = f'{ODD_NAME}: ""\n rest: otherwise'
    return (
        f"spec {ODD_NAME} {binding} {{\n  input s: string {{ {classes} }}\n"
        f"  table first {{\n    | s | -> result |\n{rules}  }}\n}}\n"
    )


def passed_tests(project, name, runner):
    if runner in ("pytest", "unittest"):
        report = project.pytest("-o", "verbosity_subtests=1").stdout
        counts = re.findall(r"(\d+) (?:subtests )?passed", report)
        return max(map(int, counts))
    if name == "echo.ts":
        return node_tools.run_tests(project, runner, "echo.test.ts")[0]
    if name == "echo.go":
        return project.run(tool("go"), "test", "-v").stdout.count("    --- PASS")
    if name == "Echo.java":
        return junit.run_tests(project)[0]
    project.run(tool("rustc"), "--test", "--edition=2021", "-o", "tests.bin", name)
    project.run(project / "tests.bin")
    # One test runs a table of cases.
    return project.read(name).split("#[cfg(test)]")[1].count('\n            ("')


@pytest.mark.parametrize("from_spec", [False, True], ids=["function", "spec"])
@pytest.mark.parametrize(
    ("name", "runner"),
    [
        *[("echo.py", it) for it in ["pytest", "unittest"]],
        *[("echo.ts", it) for it in ["vitest", "node"]],
        ("echo.go", None),
        ("lib.rs", None),
        ("Echo.java", None),
    ],
)
def test_written_tests_pass_and_are_read_back(project, name, runner, from_spec):
    project.write(name, SOURCES[name].encode())
    project.write("go.mod", "module echo\n\ngo 1.22\n")
    if name == "echo.ts":
        node_tools.set_up(project, type="module")
    if from_spec:
        project.write("echo.fence", spec(f'for "{name}"::echo').encode())
    options = ["--technique", "table,classes", *(["--format", runner] if runner else [])]
    command = ["gen", "echo.fence" if from_spec else name, "--write", *options]
    project.fencepost(*command)
    written = project.files()
    project.fencepost(*command)
    assert project.files() == written
    assert passed_tests(project, name, runner) >= len(TEXTS)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def assert_is_text(html):
    page = Page(html)
    assert not {"img", "a", "em", "s"} & set(page.tags), html
    assert "[link](x) ![i](x) **b** _i_ ~~s~~" in page.text


MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


@pytest.mark.parametrize("name", ["echo.py", "echo.fence"])
def test_hovers_tables_and_the_report(project, start_editor, name):
    project.write(name, SOURCES.get(name, spec()).encode())
    editor = start_editor(VS_CODE)
    editor.open(name)
    place = editor.range_of(name, "echo" if name in SOURCES else ODD_NAME)["start"]
    hover = editor.about("hover", name, position=place)
    assert_is_text(MARKDOWN.render(hover["contents"]["value"]))
    view = editor.request(
        "fencepost/partitions", textDocument=editor.document(name), position=place
    )
    assert "img" not in Page(view["html"] if view else "").tags
    table = MARKDOWN.render(project.fencepost("gen", name, "--format", "markdown").stdout)
    assert_is_text(table)
    assert Page(table).tags.count("tr") == 1 + len(project.gen(name))
    report = Page(project.fencepost("report", name, "--output", "-").stdout)
    assert "img" not in report.tags and report.tags.count("script") == 1
    for command in ["show", "check"]:
        assert "\x1b" not in project.fencepost(command, name, status=None).stdout


def test_a_sheet_of_cases_holds_the_texts_and_no_formula(project):
    project.write("echo.fence", spec().encode())
    command = f'"{project.binary}" gen echo.fence --format csv > cases.txt'
    project.run("sh", "-c", command)
    rows = csv.DictReader(io.StringIO(project.read("cases.txt"), newline=""))
    assert {it.replace("=1", "'=1") for it in TEXTS} <= {row["s"] for row in rows}


@pytest.mark.parametrize("form", ["fence", "markdown", "csv", "dmn"])
def test_an_exported_table_gives_the_same_cases(project, form):
    project.write("echo.fence", spec().encode())
    name = "exported." + form.replace("markdown", "md")
    project.run("sh", "-c", f'"{project.binary}" export echo.fence --format {form} > {name}')
    cases = project.gen(name, "--technique", "table")
    assert set(STEPS) <= {(it["inputs"]["s"], it["expected"]["returns"]) for it in cases}
