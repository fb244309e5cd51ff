"""`fencepost gen` and `fencepost show`."""

import csv
import io

import pytest

from samples import TRIAGE, TRIAGE_TEST, only_inserts, write_telltale, write_triage


def test_json_has_inputs_expected_values_and_labels(project):
    project.copy_examples("clinic.py")
    cases = project.gen("clinic.py::triage", "--technique", "boundary")
    results = {case["inputs"]["pulse"]: case["expected"]["returns"] for case in cases}
    assert results == {49: "slow", 50: "normal", 99: "normal", 100: "fast"}
    assert all(case["subject"] == "triage" and case["covers"] for case in cases)


def test_the_default_is_code_for_a_function_and_else_a_table(project):
    project.write("triage.py", TRIAGE)
    project.copy_examples("age.fence")
    before = project.files()
    assert "| age " in project.fencepost("gen", "age.fence").stdout
    module = project.fencepost("gen", "triage.py").stdout
    assert module == project.fencepost("gen", "triage.py", "--format", "pytest").stdout
    assert project.files() == before
    project.write("test_it.py", module)
    assert "passed" in project.pytest().stdout


def test_tsv_is_a_row_of_names_and_a_row_a_case(project):
    project.copy_examples("age.fence")
    table = project.fencepost("gen", "age.fence", "--technique", "boundary", "--format", "tsv")
    heading, *rows = table.stdout.splitlines()
    assert (heading, sorted(map(int, rows))) == ("age", [0, 1, 61, 62, 120, 121])


def test_no_csv_cell_is_a_formula(project):
    project.write(
        "cell.py", 'def cell(n: int):\n    return "=1+1,\\"x\\"" if n < -5 else "plain"\n'
    )
    table = project.fencepost("gen", "cell.py", "--technique", "boundary", "--format", "csv")
    rows = {row["n"]: row["expected"] for row in csv.DictReader(io.StringIO(table.stdout))}
    assert rows == {"-6": '\'=1+1,"x"', "-5": "plain"}


def test_missing_leaves_out_what_is_tested(project):
    write_triage(project)
    cases = project.gen("triage.py", "--technique", "boundary", "--missing")
    assert sorted(case["inputs"]["pulse"] for case in cases) == [99, 100]


@pytest.mark.parametrize(
    ("args", "said"),
    [
        (["gen", "triage.py::triag"], "triage"),
        (["show", "triage.py::other"], "triage"),
        (["gen", "none.py::triage"], "none.py"),
        (["gen", "triage.py", "--technique", "boundry"], "boundary"),
        (["gen", "triage.py", "--write", "--format", "csv"], "--write"),
        (["gen", "broken.fence"], "broken.fence:3:"),
        (["show", "."], "folder"),
    ],
)
def test_a_wrong_request_is_explained(project, args, said):
    project.write("triage.py", TRIAGE)
    project.write("broken.fence", "spec a {\n  input n: int {\n    low: < \n    high: >= 5\n")
    done = project.fencepost(*args, status=2)
    assert done.stdout == "" and said in done.stderr


def test_show_prints_the_classes(project):
    project.copy_examples("ticket.fence", "ticket.py")
    text = project.fencepost("show", "ticket.fence::ticket_price").stdout
    assert all(name in text for name in ["child", "adult", "senior", "too_old"])


def test_show_says_why_there_is_nothing(project):
    project.write("a.py", "def f(n):\n    if n < :\n        return 1\n")
    done = project.fencepost("show", "a.py")
    assert done.stdout == "" and "syntax error" in done.stderr


def test_code_runs_only_with_run(project):
    write_telltale(project)
    for args in (["check"], ["show", "code_of.py"], ["gen", "code_of.py", "--write"]):
        project.fencepost(*args)
    assert not (project / "ran").exists()
    assert all(case["expected"] for case in project.gen("code_of.py", "--run"))
    assert (project / "ran").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_write_keeps_every_byte_and_adds_nothing_the_second_time(project, encoding):
    text = ("# café\n" + TRIAGE_TEST).replace("\n", "\r\n")
    write_triage(project, text.encode(encoding))
    (project / "test_triage.py").chmod(0o640)
    assert "test_triage.py" in project.fencepost("gen", "triage.py", "--write").stdout

    written = project.files()
    assert sorted(written) == ["test_triage.py", "triage.py"]
    assert only_inserts(text.encode(encoding), written["test_triage.py"])
    after = written["test_triage.py"].decode(encoding)
    assert "100" in after and "\n" not in after.replace("\r\n", "")
    assert (project / "test_triage.py").stat().st_mode & 0o777 == 0o640
    project.fencepost("gen", "triage.py", "--write")
    assert project.files() == written


def test_write_follows_a_symbolic_link(project):
    project.write("triage.py", TRIAGE)
    (project / "test_triage.py").symlink_to(project.write("kept/real.txt", TRIAGE_TEST))
    project.fencepost("gen", "triage.py", "--write")
    assert (project / "test_triage.py").is_symlink()
    assert "100" in project.read("kept/real.txt")


@pytest.mark.parametrize(
    ("encoding", "mode", "reason"), [("utf-8", 0o444, "read-only"), ("latin-1", 0o644, "UTF-8")]
)
def test_write_refuses_what_it_could_harm(project, encoding, mode, reason):
    write_triage(project, ("# café\n" + TRIAGE_TEST).encode(encoding))
    (project / "test_triage.py").chmod(mode)
    before = project.files()
    error = project.fencepost("gen", "triage.py", "--write", status=2).stderr
    assert "test_triage.py" in error and reason in error
    assert project.files() == before


def test_a_write_that_runs_out_of_room_leaves_the_old_file(project):
    test = TRIAGE_TEST + "# padding\n" * 1000
    write_triage(project, test)
    script = 'trap "" XFSZ; ulimit -f 4; exec "$0" gen triage.py --write'
    assert "cannot write" in project.run("sh", "-c", script, project.binary, status=2).stderr
    assert project.files() == {"triage.py": TRIAGE.encode(), "test_triage.py": test.encode()}
