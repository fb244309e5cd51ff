"""The main job in real Neovim: open, diagnostic, hover, action, undo, save, and the tests pass."""

from conftest import ROOT, tool
from samples import OVERLAP, TRIAGE, TRIAGE_TEST, only_inserts


def insert_tests(project, test_file):
    project.write("triage.py", f"{TRIAGE}\n\n{OVERLAP}")
    home = str(project.root.parent / "neovim")
    env = {f"XDG_{kind}_HOME": home for kind in ["STATE", "CACHE", "DATA"]}
    script = ROOT / "tests" / "neovim.lua"
    command = [tool("nvim"), "--clean", "--headless", "-l", script, project.binary, test_file]
    project.run(*command, env=env)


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
