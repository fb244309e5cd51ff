"""`gen --run` in every language: what is recorded, what is held back, and what is left behind."""

import contextlib
import fcntl
import json
import os
import re
import select
import socket
import subprocess
import time

import pytest

import junit
import node_tools
from conftest import TIMEOUT, tool

# Each `f` behaves alike. Its `hide` gives what only a run can tell.
SOURCES = {
    "typescript": (
        "src/shop.ts",
        """
        import { hide } from "./hide.js";
        export class Line {
          constructor(public name: string, public price: number) {}
        }
        export function f(n: number): number[] {
          if (n === 1) return hide([n, 2.5]);
          if (n === 2) hide(() => { throw new RangeError("no"); })();
          if (n === 3) return hide<any>(undefined).items;
          if (n === 4) while (hide(true));
          if (n === 5) hide(process.exit)(0);
          if (n === 6) return [hide(process.pid)];
          console.log("{}");
          return hide([]);
        }
        export function line(n: number): Line {
          return hide(new Line("é", n < 1 ? 0.1 + 0.2 : n));
        }
        """,
    ),
    "go": (
        "shop.go",
        """
        package shop

        import (
            "fmt"
            "os"
            "reflect"
        )

        type Line struct {
            Name  string
            Price float64
        }

        func hide[T any](value T) T { return reflect.ValueOf(value).Interface().(T) }

        func f(n int) []float64 {
            if n == 1 { return hide([]float64{1, 2.5}) }
            if n == 2 { hide(func() { panic("no") })() }
            if n == 3 { return hide([][]float64{})[n] }
            if n == 4 { for hide(true) {} }
            if n == 5 { hide(os.Exit)(0) }
            if n == 6 { return []float64{float64(os.Getpid())} }
            fmt.Println("{}")
            return hide([]float64{})
        }

        func line(n int) Line {
            if n < 1 { return hide(Line{"é", 0.3}) }
            return hide(Line{"é", float64(n)})
        }
        """,
    ),
    "java": (
        "src/main/java/shop/Shop.java",
        """
        package shop;

        import java.util.*;

        class Shop {
            record Line(String name, double price) {}

            static <T> T hide(T value) { return new ArrayDeque<>(List.of(value)).pop(); }

            static List<Double> f(int n) {
                if (n == 1) return hide(List.of(1.0, 2.5));
                if (n == 2) Shop.<Runnable>hide(() -> { throw new IllegalStateException(); }).run();
                if (n == 3) return List.of(hide(new double[0])[n]);
                if (n == 4) while (hide(true)) {}
                if (n == 5) Runtime.getRuntime().halt(hide(0));
                if (n == 6) return List.of((double) ProcessHandle.current().pid());
                System.out.println("{}");
                return hide(List.of());
            }

            static Line line(int n) { return hide(new Line("\\u00e9", n < 1 ? 0.3 : n)); }
        }
        """,
    ),
    "rust": (
        "src/lib.rs",
        """
        #![deny(warnings)]
        use std::hint::black_box as hide;

        pub struct Line { pub name: String, pub price: f64 }

        pub fn f(n: i32) -> Vec<f64> {
            if n == 1 { return hide(vec![1.0, 2.5]); }
            if n == 2 { hide(|| panic!("no"))(); }
            if n == 3 { return vec![hide(Vec::new())[3]]; }
            if n == 4 { while hide(true) {} }
            if n == 5 { hide(std::process::exit)(0); }
            if n == 6 { return vec![std::process::id() as f64]; }
            println!("{{}}");
            hide(Vec::new())
        }

        pub fn line(n: i32) -> Line {
            hide(Line { name: "é".into(), price: if n < 1 { 0.3 } else { n as f64 } })
        }
        """,
    ),
}
DELIBERATE = {"typescript": "RangeError", "java": "IllegalStateException"}


def set_up(project, language):
    if language == "typescript":
        node_tools.set_up(project, devDependencies={"vitest": "*"})
        project.write("src/hide.ts", "export const hide = <T>(it: T): T => Reflect.get([it], 0);\n")
    if language == "go":
        project.write("go.mod", "module example.com/shop\n\ngo 1.21\n")
    if language == "rust":
        project.write("Cargo.toml", '[package]\nname = "shop"\nedition = "2021"\n')
    project.write(*SOURCES[language])
    return SOURCES[language][0]


def run_tests(project, language):
    if language == "typescript":
        assert node_tools.run_tests(project, "vitest", "src")[0] > 0
    elif language == "java":
        assert junit.run_tests(project)[0] > 0
    else:
        project.run(
            *([tool("go"), "test"] if language == "go" else [tool("cargo"), "test", "--lib"])
        )


@pytest.mark.parametrize("language", SOURCES)
def test_each_case_gets_its_own_outcome_and_nothing_is_left(project, language):
    path = set_up(project, language)
    before = sorted(project.root.rglob("*"))
    done = project.fencepost("gen", f"{path}::f", "--run", "--technique=boundary", "--format=json")
    expected = {case["inputs"]["n"]: case["expected"] for case in json.loads(done.stdout)}
    assert [expected.pop(n) for n in range(1, 7)] == [
        {"returns": [1, 2.5]},
        {"raises": DELIBERATE.get(language, "panic")},
        *[None] * 4,
    ]
    assert all(it == {"returns": []} for it in expected.values())
    assert re.search(r"Likely a fault: it fails with .*, for f\(3\)", done.stderr)
    assert "takes more than 2 seconds, for f(4) and f(5)" in done.stderr
    assert "differs from run to run, for f(6)" in done.stderr
    assert sorted(project.root.rglob("*")) == before


@pytest.mark.parametrize("language", SOURCES)
def test_a_recorded_record_is_asserted_by_a_test_that_passes(project, language):
    path = set_up(project, language)
    added = project.fencepost("gen", f"{path}::line", "--run", "--write").stdout
    assert added.startswith("Added") and "to-do" not in added
    run_tests(project, language)


# The effect is in a callee, and for all but Java in another file.
WRITERS = {
    "python": {
        "a.py": "from b import save\ndef f(n: int):\n    return save(n > 1)\n",
        "b.py": "def save(it):\n    return open(PATH, 'w').write('x')\n",
    },
    "javascript": {
        "a.js": "const b = require('./b');\nexports.f = (n) => b.save(n > 1);\n",
        "b.js": "exports.save = () => require('node:fs').writeFileSync(PATH, 'x') ?? 1;\n",
    },
    "go": {
        "a.go": "package a\nfunc f(n int) int { return store{}.save(n > 1) }\n",
        "b.go": 'package a\nimport "os"\ntype store struct{}\n'
        "func (store) save(bool) int { os.WriteFile(PATH, nil, 0o600); return len(os.Args) }\n",
    },
    "java": {
        "A.java": "class A { static int f(int n) throws Exception { return save(n > 1); }\n"
        "static int save(boolean it) throws Exception { new java.io.FileWriter(PATH).close(); "
        "return new java.util.Stack<>().push(1).hashCode(); } }\n",
    },
    "rust": {
        "main.rs": 'mod b;\nfn f(n: i32) -> usize { format!("{}", b::save(n > 1)).len() }',
        "b.rs": "use std::fs::File;\n"
        "pub fn save(_: bool) -> u8 { File::create(PATH).is_ok() as _ }\n",
    },
}


@pytest.mark.parametrize("language", WRITERS)
def test_a_function_whose_callee_writes_a_file_runs_only_if_that_is_allowed(project, language):
    made = project.root.parent / "made.txt"
    for name, text in WRITERS[language].items():
        project.write(name, text.replace("PATH", json.dumps(str(made))))
    target = f"{next(iter(WRITERS[language]))}::f"
    done = project.fencepost("gen", target, "--run", "--format=json")
    assert re.search("(not run|stopped), since it changes files", done.stderr) and not made.exists()
    assert all(case["expected"] is None for case in json.loads(done.stdout))
    assert {"returns": 1} in [
        it["expected"] for it in project.gen(target, "--run", "--allow-effects")
    ]
    assert made.exists()


def test_node_is_stopped_before_a_connection_that_the_source_does_not_show(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"require('n' + 'et')['con' + 'nect']({listener.getsockname()[1]}, '127.0.0.1')"
        project.write("a.cjs", f"exports.f = (n) => (n > 1 ? {connect} : 0);\n")
        assert (
            "stopped, since it uses the network"
            in project.fencepost("gen", "a.cjs", "--run").stderr
        )
        assert not select.select([listener], [], [], 0)[0]


@pytest.mark.parametrize("kind", ["module", "commonjs"])
def test_typescript_alone_compiles_a_project_with_aliases(project, kind):
    (project / "node_modules").mkdir()
    (project / "node_modules/typescript").symlink_to(node_tools.MODULES / "typescript")
    project.write("package.json", json.dumps({"type": kind}))
    project.write(
        "tsconfig.json", '{ // mine\n"compilerOptions": {"paths": {"#/*": ["./lib/*"]},}}'
    )
    project.write("lib/size.ts", "export enum Size { Small = 3 }\n")
    result = '{ big: n > 1, size: Size.Small * Number(atob("MQ==")) }'
    code = f"export async function f(n: number) {{ return {result}; }}"
    project.write("a.ts", f'import {{ Size }} from "#/size";\n{code}\n')
    expected = [case["expected"] for case in project.gen("a.ts", "--run", "--technique=boundary")]
    assert expected == [{"returns": {"big": big, "size": 3}} for big in (False, True)]


def test_a_coin_is_not_taken_for_a_result(project):
    tests = " + ".join(f"(n > {edge})" for edge in range(10))
    project.write(
        "a.py", f"import random\ndef f(n: int):\n    return {tests} + random.getrandbits(1)\n"
    )
    assert {str(case["expected"]) for case in project.gen("a.py", "--run")} == {"None"}


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def holding(lock):
    """Python that holds a lock for as long as it lives, and hangs where it is given a minute."""
    take = f"held = open({str(lock)!r})\nfcntl.flock(held, fcntl.LOCK_EX)"
    return f"import fcntl, time\n{take}\ntime.sleep(3600)\n"


def is_free(lock):
    with lock.open() as file, contextlib.suppress(BlockingIOError):
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return True


def test_no_child_and_no_folder_outlives_a_killed_fencepost(project):
    lock, temporary = project.write("lock", ""), project.root.parent / "temporary"
    project.write("a.py", f"{holding(lock)}def f(n: int):\n    return g(n > 1)\n")
    temporary.mkdir()
    command, variables = [project.binary, "gen", "a.py", "--run"], {"TMPDIR": str(temporary)}
    with subprocess.Popen(command, cwd=project.root, env=os.environ | variables) as fencepost:
        wait_until(lambda: not is_free(lock))
        fencepost.kill()
    wait_until(lambda: is_free(lock) and not any(temporary.iterdir()))


@pytest.mark.parametrize(
    ("language", "code"),
    [
        (
            "typescript",
            "export const counts = (n: number) => hide(new Map([['big', n > 1]]));",
        ),
        (
            "rust",
            "pub fn counts(n: i32) -> std::collections::HashMap<String, bool> {"
            'hide([("big".into(), n > 1)].into()) }',
        ),
    ],
)
def test_a_recorded_map_is_asserted_by_a_test_that_passes(project, language, code):
    path = set_up(project, language)
    project.write(path, project.read(path) + code)
    added = project.fencepost("gen", f"{path}::counts", "--run", "--write").stdout
    assert added.startswith("Added") and "to-do" not in added
    run_tests(project, language)
