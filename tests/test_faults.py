"""`gen --technique faults`: the written tests make a call fail, and they pass."""

import pytest

import node_tools


def add(project, path):
    added = project.fencepost("gen", path, "--technique=faults", "--write").stdout
    assert project.fencepost("gen", path, "--technique=faults", "--write").stdout.startswith("Noth")
    return added


def test_pytest_mocks_imports_arguments_and_fields(project):
    project.write("rates.py", "def fetch(currency):\n    raise SystemExit('really called')\n")
    project.write(
        "shop.py",
        """
        import json
        from rates import fetch

        class Unpriced(Exception):
            pass

        def price(amount: int):
            if amount <= 0:
                return 0
            try:
                return amount * fetch("EUR")
            except TimeoutError:
                return -1
            except json.JSONDecodeError:
                raise Unpriced()

        def stock(client, item: str):
            if item == "":
                return 0
            return client.in_stock(item)

        class Cart:
            def __init__(self, store):
                self.store = store

            def total(self, n: int):
                try:
                    return self.store.load(n)
                except KeyError:
                    return None
        """,
    )
    cases = project.gen("shop.py::price", "--technique=faults")
    assert {case["covers"][0]: case["expected"] for case in cases} == {
        "fetch fails with TimeoutError": {"returns": -1},
        "fetch fails with json.JSONDecodeError": {"raises": "Unpriced"},
    }
    add(project, "shop.py")
    assert "4 passed" in project.pytest().stdout
    project.write("shop.py", project.read("shop.py").replace("except KeyError", "except OSError"))
    assert "1 failed" in project.pytest(status=1).stdout


SHOP = """
    import fs from "node:fs";
    import { rate } from "./rates";

    export async function price(amount: number): Promise<number> {
      if (amount <= 0) return 0;
      try {
        return amount * (await rate("EUR"));
      } catch {
        return -1;
      }
    }

    export function read(path: string): string {
      try {
        return fs.readlinkSync(path);
      } catch {
        throw new RangeError("unreadable");
      }
    }

    export function stock(client: { count(item: string): number }, item: string): number {
      return item === "" ? 0 : client.count(item);
    }
"""


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_vitest_and_jest_mock_modules_and_arguments(project, runner):
    options = {"tsconfig": {"esModuleInterop": True, "isolatedModules": True, "target": "es2022"}}
    jest = {"transform": {r"\.ts$": ["ts-jest", options]}}
    node_tools.set_up(
        project, devDependencies={runner: "*"}, **{"jest": jest} if runner == "jest" else {}
    )
    project.write("rates.ts", "export async function rate(_: string) { return process.pid; }\n")
    project.write("shop.ts", SHOP)
    add(project, "shop.ts")
    assert node_tools.run_tests(project, runner, "shop.test.ts") == (3, 0)
    node_tools.compile_strictly(project, "shop.test.ts")


def test_jest_mocks_what_is_required(project):
    node_tools.set_up(project, devDependencies={"jest": "*"})
    project.write("rates.js", "exports.rate = () => process.pid;\n")
    body = "try { return n * rate(); } catch { return -1; }"
    project.write(
        "shop.js", f"const {{ rate }} = require('./rates');\nexports.f = (n) => {{ {body} }};"
    )
    add(project, "shop.js::f")
    assert node_tools.run_tests(project, "jest", "shop.test.js") == (1, 0)


def test_a_runner_without_mocks_gets_a_to_do(project):
    project.write("go.mod", "module shop\n")
    project.write(
        "shop.go",
        """
        package shop
        import "os"
        func Size(name string) int {
            data, err := os.ReadFile(name)
            if err != nil { return -1 }
            return len(data)
        }
        """,
    )
    assert "1 to-do" in add(project, "shop.go")
    assert "arrange that os.ReadFile fails" in project.run("go", "test", "-v").stdout
