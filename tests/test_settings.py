"""fencepost.toml and ignore comments, on the command line and in an editor."""

import pytest

from samples import OVERLAP, TRIAGE


def test_severities_decide_the_exit_status(project):
    project.write("dose.py", OVERLAP)
    for severity, status in [("error", 1), ("hint", 0)]:
        project.write("fencepost.toml", f'[severity]\noverlap = "{severity}"\n')
        assert f"{severity}[overlap]" in project.fencepost("check", status=status).stdout


def test_an_excluded_file_is_checked_only_when_it_is_named(project):
    project.write("fencepost.toml", 'include = ["src"]\nexclude = ["old_*"]\n')
    for name in ["src/dose.py", "src/old_dose.py", "tools/dose.py"]:
        project.write(name, OVERLAP)
    assert [finding["path"] for finding in project.check()] == ["src/dose.py"]
    assert len(project.check("src/old_dose.py")) == 1


def test_a_comment_ignores_one_finding(project):
    ignored = OVERLAP.replace("17:", "17:  # fencepost: ignore[overlap]")
    project.write("dose.py", ignored + OVERLAP.replace("dose", "other"))
    assert [finding["subject"] for finding in project.check()] == ["other"]


def test_the_runner_and_the_folder_of_new_tests(project):
    project.write("fencepost.toml", '[tests.python]\nrunner = "unittest"\nfolder = "checks/unit"\n')
    project.write("triage.py", TRIAGE)
    project.fencepost("gen", "triage.py", "--write")
    assert "unittest.TestCase" in project.read("checks/unit/test_triage.py")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ('\nexlude = ["a"]', "Did you mean `exclude`?"),
        ('[tests.python]\nrunner = "pytst"', "Did you mean `pytest`?"),
        ('[tests.python]\nfolder = "../outside"', "inside the project"),
        ("[severity]\ngap = ", "syntax"),
    ],
)
def test_a_mistake_is_shown_at_its_place_and_stops_a_write(project, settings, said):
    project.write("fencepost.toml", settings.encode())
    project.write("triage.py", TRIAGE)
    before = project.files()
    checked = project.fencepost("check", status=2).stdout
    refused = project.fencepost("gen", "triage.py", "--write", status=2).stderr
    assert all("fencepost.toml:2:" in text and said in text for text in [checked, refused])
    assert project.files() == before
    assert list(project.root.parent.iterdir()) == [project.root]


def test_each_workspace_folder_has_its_own_settings(project, start_editor):
    project.write("one/fencepost.toml", 'severity.overlap = "off"')
    project.write("one/dose.py", OVERLAP)
    project.write("two/dose.py", OVERLAP)
    editor = start_editor(folders=[project / "one", project / "two"])
    editor.open("one/dose.py")
    editor.open("two/dose.py")
    assert (editor.codes("one/dose.py"), editor.codes("two/dose.py")) == ([], ["overlap"])


def test_an_editor_is_told_of_a_mistake_and_follows_its_repair(project, start_editor):
    project.write("fencepost.toml", 'exlude = ["dose.py"]')
    project.write("dose.py", OVERLAP)
    editor = start_editor()
    editor.open("dose.py")
    assert "fencepost.toml:1:" in editor.expect("window/showMessage")["message"]
    assert editor.codes("dose.py") == ["overlap"]
    editor.open("fencepost.toml")
    assert editor.codes("fencepost.toml") == ["syntax"]
    editor.replace("fencepost.toml", "exlude", "exclude")
    assert (editor.codes("fencepost.toml"), editor.codes("dose.py")) == ([], [])
