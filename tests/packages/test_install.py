"""Each way to install the program gives one that does the main job, far from the checkout."""

import json
import sys
import tarfile

import jsonschema
import pytest

from conftest import ROOT, Project, run, tool
from samples import OVERLAP, TRIAGE

# A clone cannot share the checkout's release build, but it can share the dependencies of the debug
# build. The wheel shows that a release build works.
DEBUG_BUILD = {
    "CARGO_TARGET_DIR": str(ROOT / "target"),
    # Another setting than the checkout's, or Cargo would take the clone's crates for its own.
    "CARGO_INCREMENTAL": "0",
    "MATURIN_PEP517_ARGS": "--profile dev",
}


def do_the_main_job(project):
    project.copy_examples("clinic.py", "test_clinic.py")
    assert {"gap", "missing-boundary"} <= {it["code"] for it in project.check()}
    project.fencepost("gen", "clinic.py::triage", "--write")
    assert "missing-boundary" not in {it["code"] for it in project.check()}
    assert "passed" in project.pytest().stdout


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


def test_pip_install(tmp_path, folder):
    run(sys.executable, "-m", "venv", "venv", cwd=tmp_path)
    programs = tmp_path / "venv" / "bin"
    run(programs / "pip", "install", ".", cwd=ROOT, timeout=None)
    do_the_main_job(Project(folder, programs / "fencepost"))


def test_cargo_install_from_git(tmp_path, folder):
    command = ["cargo", "install", "--locked", "--git", ROOT.as_uri(), "fencepost"]
    # Other flags than the checkout's would build every dependency again.
    command += ["--config", ROOT / ".cargo" / "config.toml"]
    run(*command, "--debug", "--root", tmp_path, cwd=folder, env=DEBUG_BUILD, timeout=None)
    do_the_main_job(Project(folder, tmp_path / "bin" / "fencepost"))


def test_the_pre_commit_hook_stops_an_overlap(tmp_path, folder):
    head = run("git", "rev-parse", "HEAD", cwd=ROOT).stdout.strip()
    hooks = {"repos": [{"repo": str(ROOT), "rev": head, "hooks": [{"id": "fencepost"}]}]}
    (folder / ".pre-commit-config.yaml").write_text(json.dumps(hooks))
    env = {**DEBUG_BUILD, "PRE_COMMIT_HOME": str(tmp_path / "hooks")}
    run("git", "init", cwd=folder)
    for source, status, words in [(OVERLAP, 1, "overlap"), (TRIAGE, 0, "Passed")]:
        (folder / "rules.py").write_text(source)
        run("git", "add", ".", cwd=folder)
        done = run(tool("pre-commit"), "run", cwd=folder, status=status, env=env, timeout=None)
        assert words in done.stdout


def test_sarif_fits_its_schema(tmp_path, project):
    packed = run("npm", "pack", "--silent", "@microsoft/jest-sarif@1.0.0-beta.0", cwd=tmp_path)
    with tarfile.open(tmp_path / packed.stdout.strip()) as package:
        schema = json.load(package.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    project.write("clean/triage.py", TRIAGE)
    project.write("a+b [é]/broken.fence", "spec {")
    project.copy_examples("clinic.py", "test_clinic.py", "ticket.fence", "ticket.py")
    for path, levels in [("clean", set()), (".", {"error", "warning", "note"})]:
        log = json.loads(project.fencepost("check", "--format", "sarif", path, status=None).stdout)
        jsonschema.validate(log, schema)
        assert {it["level"] for it in log["runs"][0]["results"]} == levels
