"""The plugin in real Neovim: the main job, the commands, and colours with or without a compiler."""

import pytest

from neovim_driver import run_script
from samples import DEAD_BRANCHES, OVERLAP, TRIAGE, TRIAGE_TEST, only_inserts
from table_files import decision, dmn


def insert_tests(project, test_file):
    project.write("triage.py", f"{TRIAGE}\n\n{OVERLAP}")
    run_script(project, "insert.lua", test_file)


def test_cases_go_into_the_existing_test_file(project):
    before = TRIAGE_TEST.replace("\n", "\r\n")
    project.write("fencepost.toml", "")
    project.write("test_triage.py", before.encode())
    insert_tests(project, "test_triage.py")
    after = project.read("test_triage.py")
    assert only_inserts(before, after) and "\n" not in after.replace("\r\n", "")
    assert "3 passed" in project.pytest().stdout


def test_the_test_file_and_its_folder_are_created(project):
    project.write("fencepost.toml", 'tests.python.folder = "a+b [é]"')
    insert_tests(project, "a+b [é]/test_triage.py")
    assert "passed" in project.pytest().stdout


def test_the_lens_and_the_commands_need_no_settings(project):
    project.copy_examples("clinic.py", "test_clinic.py")
    health = run_script(project, "commands.lua").stderr
    assert "OK fencepost " in health and "ERROR" not in health
    tests = project.read("test_clinic.py")
    assert "99" in tests and "dose_mg(" in tests
    assert "passed" in project.pytest().stdout
    [spec] = project.root.glob("*.fence")
    assert "spec triage" in spec.read_text()


def test_the_server_is_started_for_each_language(project):
    files = [project.write(name, text) for name, text in DEAD_BRANCHES.items()]
    assert run_script(project, "languages.lua", *files).stderr.count("unreachable") == len(files)


def test_the_server_is_started_for_each_kind_of_table(project):
    tables = {
        "a.md": "| n | -> x |\n|---|---|\n| any | 1 |\n| > 5 | 2 |\n| any | 3 |\n",
        "a.csv": "n,-> x\nany,1\n> 5,2\nany,3\n",
        "a.dmn": dmn(decision("d", ["n:integer"], [["-", "1"], ["> 5", "2"]], "FIRST")),
    }
    files = [project.write(name, text) for name, text in tables.items()]
    assert run_script(project, "languages.lua", *files).stderr.count("unreachable") == len(files)


def test_a_spec_is_coloured_without_a_build_step(project):
    project.copy_examples("shipping.fence")
    report = run_script(project, "colours.lua").stderr
    assert "tree-sitter: keyword" in report and "WARNING" not in report


@pytest.mark.parametrize(("compiler", "reason"), [("", "no C compiler"), ("fencepost", "failed")])
def test_without_a_working_compiler_the_server_colours_a_spec(project, compiler, reason):
    project.copy_examples("shipping.fence")
    report = run_script(project, "colours.lua", path="", env={"CC": compiler}).stderr
    assert "server: keyword" in report and "tree-sitter: " not in report and reason in report
