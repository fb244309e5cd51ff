"""The binary under test, a project in a temporary folder to run it in, and an editor."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from lsp_client import HELIX, Editor

ROOT = Path(__file__).resolve().parent.parent
# Far beyond any test's needs: it only turns a hang into a failure.
TIMEOUT = 300


def run(*command, cwd, status=0, env=None, timeout=TIMEOUT):
    """Runs a program, and asserts its exit status unless that is None."""
    done = subprocess.run(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=timeout,
    )
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def tool(name):
    """The path of a program that a test needs. A missing one fails the test."""
    return shutil.which(name) or pytest.fail(f"{name} is not on PATH; scripts/test installs it")


class Project:
    """A folder of files, in which `fencepost` and test runners are run."""

    def __init__(self, root, binary):
        self.root = root
        self.binary = binary

    def __truediv__(self, name):
        return self.root / name

    def write(self, name, content):
        """Writes bytes as they are, and text dedented and without its first line break."""
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path = self / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        return path

    def read(self, name):
        """The text, with its line ends as they are."""
        return (self / name).read_bytes().decode()

    def copy_examples(self, *names):
        for name in names:
            self.write(name, (ROOT / "examples" / name).read_bytes())

    def files(self):
        """The bytes of every file, by its relative path."""
        paths = (path for path in self.root.rglob("*") if path.is_file())
        return {path.relative_to(self.root).as_posix(): path.read_bytes() for path in paths}

    def run(self, *command, status=0, env=None):
        return run(*command, cwd=self.root, status=status, env=env)

    def fencepost(self, *args, status=0):
        return self.run(self.binary, *args, status=status)

    def check(self, *args):
        """The findings of `check --format json`."""
        done = self.fencepost("check", "--format", "json", *args, status=None)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)

    def gen(self, *args):
        """The cases of `gen --format json`."""
        return json.loads(self.fencepost("gen", "--format", "json", *args).stdout)

    def pytest(self, *args, status=0):
        """Runs the project's own tests, and leaves no files behind."""
        command = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", *args]
        return self.run(*command, status=status)


@pytest.fixture(scope="session")
def binary():
    """The one that FENCEPOST names, or else a fresh debug build."""
    if named := os.environ.get("FENCEPOST"):
        return Path(named).resolve()
    command = ["cargo", "build", "--quiet", "--message-format=json-render-diagnostics"]
    messages = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True)
    programs = [json.loads(line).get("executable") for line in messages.stdout.splitlines()]
    return next(Path(path) for path in programs if path and Path(path).stem == "fencepost")


@pytest.fixture
def project(tmp_path, binary):
    root = tmp_path.resolve() / "project"
    root.mkdir()
    return Project(root, binary)


@pytest.fixture
def start_editor(project):
    """Starts a server for a client with these capabilities, by default in the project's folder."""
    editors = []

    def start(capabilities=HELIX, folders=(project.root,), options=None, **hello):
        editors.append(Editor(project, capabilities, folders, options, **hello))
        return editors[-1]

    yield start
    for editor in editors:
        editor.stop()


def pytest_addoption(parser):
    parser.addoption("--rounds", type=int, help="edits or insertions for each test in tests/stress")
    parser.addoption("--seconds", type=int, help="for each format in tests/stress/test_fuzz.py")
    parser.addoption("--code", type=Path, help="a folder of real code for them")
