"""A machine's written tests run in every language, and catch each fault that is planted."""

import json
import os
import re
import sys

import pytest

import junit
import machine_samples as samples
import node_tools
from conftest import tool
from samples import only_inserts


def python(project):
    return [sys.executable, "-B", "-m", "unittest"]


def typescript(project):
    [tests] = project.root.glob("*.test.*")
    if tests.suffix == ".ts":
        node_tools.compile_strictly(project, "--outDir", "out", tests.name)
    return [tool("node"), "--import", "tsx", tests.name]


def go(project):
    [tests] = project.root.glob("*_test.go")
    assert project.run(tool("gofmt"), "-d", tests).stdout == ""
    project.run(tool("go"), "test", "-c", "-o", "../tests")
    return [project.root.parent / "tests", "-test.v"]


def java(project):
    junit.run_tests(project)
    classes = project.root.parent / "classes"
    path = f"{junit.class_path()}{os.pathsep}{classes}"
    launcher = ["org.junit.platform.console.ConsoleLauncher", "--scan-classpath", classes]
    return [tool("java"), *junit.QUICK_START, "-cp", path, *launcher]


def rust(project):
    [tests] = project.root.rglob("*.rs")
    project.run(tool("rustc"), "--test", "--edition=2021", "-Dwarnings", "-o", "../tests", tests)
    return [project.root.parent / "tests"]


# The source file, its code, the runner, and what builds the tests and gives their command.
LANGUAGES = {
    "python": ("safe.py", samples.PYTHON, "unittest", python),
    "typescript": ("safe.ts", samples.TYPESCRIPT, "node", typescript),
    "go": ("safe.go", samples.GO, "go", go),
    "java": ("src/main/java/vault/Safe.java", samples.JAVA, "junit", java),
    "rust": ("src/lib.rs", samples.RUST, "cargo", rust),
}


def set_up(project, language):
    if language == "typescript":
        node_tools.set_up(project)
    elif language == "go":
        project.write("go.mod", "module example.com/vault\n\ngo 1.21\n")


@pytest.mark.parametrize("language", LANGUAGES)
def test_bound_tests_catch_every_planted_fault(project, language):
    source, code, runner, build = LANGUAGES[language]
    set_up(project, language)
    project.write(source, code)
    project.write("safe.fence", samples.MODEL.replace("FILE", source))
    write = ["gen", "safe.fence", "--format", runner, "--write"]
    assert "adapter" not in project.fencepost(*write, "--technique", "states").stdout
    before = project.files()
    assert project.fencepost(*write).stdout.startswith("Added")
    assert all(only_inserts(text.decode(), project.read(name)) for name, text in before.items())
    assert project.fencepost(*write).stdout.startswith("Nothing to add")

    command = build(project)
    project.run(*command, env={"FENCEPOST_RECORD": str(project / "runs.jsonl")})
    [replay] = json.loads(
        project.fencepost("replay", "safe.fence", "runs.jsonl", "--format", "json").stdout
    )
    assert (len(replay["covered"]), replay["missing"]) == (samples.TRANSITIONS, [])

    for number in range(1, samples.TRANSITIONS + 1):
        for fault in (f"wrong{number}", f"missing{number}"):
            done = project.run(*command, env={"FAULT": fault}, status=None)
            report = done.stdout + done.stderr
            assert done.returncode != 0, fault
            assert re.search(r"step \d+, \w+.*: .*\. Before it: \[", report), report


@pytest.mark.parametrize("language", LANGUAGES)
def test_an_adapter_is_written_once_and_waits_to_be_filled_in(project, language):
    *_, runner, build = LANGUAGES[language]
    set_up(project, language)
    project.write("safe.fence", samples.MODEL.replace(' for "FILE"::Safe', ""))
    first = project.fencepost("gen", "safe.fence", "--format", runner, "--write")
    again = project.fencepost("gen", "safe.fence", "--technique", "transition-pairs", "--write")
    assert "adapter" in first.stdout and again.stdout.startswith("Added")
    written = project.read(re.search(r"to ([^\s,]+)", again.stdout)[1])
    assert written.count("Yours to fill in") == 1
    done = project.run(*build(project))
    assert re.search(
        "fill in the adapter|skipped [1-9]|skipped=|[1-9] tests aborted", done.stdout + done.stderr
    )


def test_a_filled_in_typescript_adapter_is_no_longer_skipped(project):
    set_up(project, "typescript")
    project.write("lamp.fence", "machine lamp { initial off; off -> lit on press }")
    project.fencepost("gen", "lamp.fence", "--format", "node", "--write")
    [tests] = project.root.glob("*.test.*")
    tests.write_text(re.sub(r"throw new Error.*", "return 'off';", tests.read_text()))
    assert "should be lit, but is off" in project.run(*typescript(project), status=1).stdout


NUMBERED = [
    (
        "python",
        "class Safe:\n  SHUT, AJAR = range(2)\n  state = SHUT\n  def pull(self): self.state = 1",
    ),
    (
        "python",
        "SHUT = -1\nAJAR = 1\nclass Safe:\n  state = SHUT\n  def pull(self): self.state = 1",
    ),
    (
        "typescript",
        "enum S { Shut = 0, Ajar }\n"
        "export class Safe { state: S = S.Shut; pull() { this.state = 1; } }",
    ),
    (
        "java",
        "package vault;\npublic class Safe { static final int SHUT = 0, AJAR = 1; int state;\n"
        "void pull() { state = 1; } }",
    ),
]


@pytest.mark.parametrize(("language", "code"), NUMBERED)
def test_states_may_be_numbers(project, language, code):
    source, _, runner, build = LANGUAGES[language]
    set_up(project, language)
    project.write(source, code)
    model = f'machine safe for "{source}"::Safe {{ initial shut; shut -> ajar on pull }}'
    project.write("safe.fence", model)
    written = project.fencepost("gen", "safe.fence", "--format", runner, "--write")
    assert "adapter" not in written.stdout
    project.run(*build(project), env={"FENCEPOST_RECORD": str(project / "runs.jsonl")})
    assert '"ajar"' in project.read("runs.jsonl")


def test_a_filled_in_adapter_is_checked_by_outputs_alone(project):
    project.write(
        "coin.mmd",
        """
        stateDiagram-v2
        [*] --> Even
        Even --> Odd : flip / heads
        Odd --> Even : flip / tails
        """,
    )
    project.fencepost("gen", "coin.mmd", "--technique", "w-method", "--write")
    assert "1 skipped" in project.pytest().stdout
    tests = project.read("test_coin_sequences.py")
    tests = re.sub(r"raise unittest.SkipTest.*", "self.sides = ['heads', 'tails'] * 9", tests)
    tests = tests.replace("raise NotImplementedError", "return None", 1)
    tests = tests.replace("raise NotImplementedError", "return self.sides.pop(0)")
    # As a formatter wraps long lines.
    tests = re.sub(r"(Replay|run.step)\(", r"\1(\n        ", tests)
    project.write("test_coin_sequences.py", tests.encode())
    assert "2 of 2 transitions covered" in project.fencepost("show", "coin.mmd").stdout
    assert "1 passed" in project.pytest().stdout
    project.write("test_coin_sequences.py", tests.replace("'tails']", "'heads']").encode())
    report = project.pytest(status=1).stdout
    assert "step 2, flip: the output should be tails, but is heads. Before it: [flip]" in report


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_a_commonjs_class_under_the_other_runners(project, runner):
    node_tools.set_up(project, devDependencies={runner: "*"})
    code = (
        "class Lamp { state = 'off'; press = () => { this.state = 'on' } }\nmodule.exports = Lamp"
    )
    project.write("lamp.js", code)
    project.write("lamp.fence", 'machine lamp for "lamp.js" { initial off; off -> on on press }')
    project.fencepost("gen", "lamp.fence", "--write")
    [tests] = project.root.glob("*.test.*")
    assert node_tools.run_tests(project, runner, tests.name) == (1, 0)
