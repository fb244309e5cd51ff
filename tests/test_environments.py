"""Inputs that describe the environment: their tests are grouped by set-up, in every language."""

import re

import pytest

import junit
import node_tools
from conftest import tool

SPEC = """
    spec save for "{}" {{
      environment disk: enum(fine, full)
      environment offline: bool
      input size: int {{
        small: < 10
        large: >= 10
      }}
      table first {{
        | disk | size  | -> saved |
        | full | -     | 0        |
        | -    | small | 1        |
        | -    | large | 2        |
      }}
      combine all
    }}
"""
PYTHON = "def save(size: int) -> int:\n    return 1 if size < 10 else 2\n"


def write_twice(project, name, source, *options):
    """The text of the tests, which a second run must leave as it is."""
    project.write(name, source)
    project.write("save.fence", SPEC.format(name))
    before = project.files()
    assert [it for it in project.check("save.fence") if it["severity"] != "information"] == []
    assert "Added 8 cases" in project.fencepost("gen", "save.fence", "--write", *options).stdout
    assert "Nothing to add" in project.fencepost("gen", "save.fence", "--write", *options).stdout
    [text] = [text.decode() for path, text in project.files().items() if before.get(path) != text]
    set_ups = ["disk = full", "disk = full, offline = true", "offline = true"]
    assert sorted(re.findall(r"to do: set up ([\w =,]+)", text)) == set_ups
    return text


def test_pytest_skips_a_group_until_it_is_set_up(project):
    text = write_twice(project, "save.py", PYTHON)
    assert "2 passed, 6 skipped" in project.pytest().stdout
    project.write("test_save.py", re.sub(r"@pytest.mark.skip.*\n", "", text))
    assert "4 failed, 4 passed" in project.pytest(status=1).stdout


def test_unittest(project):
    write_twice(project, "save.py", PYTHON, "--format", "unittest")
    assert "1 passed, 3 skipped" in project.pytest().stdout


def test_go(project):
    project.write("go.mod", "module example.com/p\n\ngo 1.21\n")
    source = "package p\n\nfunc save(size int) int {\n\tif size < 10 {\n\t\treturn 1\n\t}\n"
    write_twice(project, "save.go", source + "\treturn 2\n}\n")
    assert project.run(tool("go"), "test", "-v").stdout.count("--- SKIP") == 3


def test_java(project):
    source = "class Disk {\n    static int save(int size) { return size < 10 ? 1 : 2; }\n}\n"
    project.write("pom.xml", "<project/>")
    write_twice(project, "src/main/java/Disk.java", source)
    assert junit.run_tests(project) == (2, 3)


def test_rust(project):
    project.write("Cargo.toml", '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n')
    write_twice(
        project, "src/lib.rs", "pub fn save(size: i32) -> i32 { 1 + (size >= 10) as i32 }\n"
    )
    project.run(tool("rustc"), "--test", "--edition=2021", "-Dwarnings", "src/lib.rs", "-o", "run")
    assert "1 passed; 0 failed; 3 ignored" in project.run(project / "run").stdout


@pytest.mark.parametrize("runner", ["node", "vitest"])
def test_javascript(project, runner):
    node_tools.set_up(project, type="module")
    source = "export function save(size) {\n  return size < 10 ? 1 : 2;\n}\n"
    write_twice(project, "save.js", source, "--format", runner)
    assert node_tools.run_tests(project, runner, "save.test.js")[0] == 2
