"""TypeScript and JavaScript: the faults that are found, and the tests that are written."""

import pytest

from node_tools import compile_strictly, run_tests, set_up

FAULTS = {
    "ladder": ("unreachable", "if (n < 20) return 1; if (n < 10) return 2; return 3;"),
    "and": ("unreachable", "if (n < 0 && n > 100) throw new RangeError('n'); return n;"),
    "or": (None, "if (n >= 0 || n <= 100) return n; throw new RangeError('n');"),
    "returned": ("gap", "if (n < 10) return 1; if (n > 10) return 2;"),
    "assigned": ("gap", "let r; if (n < 10) r = 1; else if (n > 10) r = 2; return r;"),
    "sliver": ("gap", "if (n >= 0 && n < 9) return 1; if (n > 9 && n < 20) return 2; return 3;"),
    "ternary": ("unreachable", "return n < 20 ? 1 : n < 10 ? 2 : 3;"),
    "find": ("overlap", "return SHARED.find((row) => n >= row.min && n <= row.max)?.fee;"),
    "loop": ("gap", "for (const [lo, hi, r] of HOLE) if (lo <= n && n <= hi) return r; return 0;"),
    "counter": (
        "overlap",
        "for (let i = 0; i < BANDS.length; i++) {"
        " if (n >= BANDS[i].min && n <= BANDS[i].max) return BANDS[i].fee; } return 0;",
    ),
}
TABLES = """
const SHARED = [
  { min: 0, max: 10, fee: 1 },
  { min: 10, max: 20, fee: 2 },
];
const BANDS = [{ min: 0, max: 5, fee: 1 }, { min: 5, max: 9, fee: 2 }];
const HOLE = [[0, 9, 1], [11, 20, 2], [21, 30, 3]];
"""

SHOP = """
export type Size = "small" | "large";
export enum Zone { Home, Abroad = 5 }
export interface Order { total: number; size: Size; coupon?: string; notify(): void }
export class TooHeavy extends Error {}
const RATES = { small: 1.5, large: 4 } as const;

export function shipping(weight: number, size: Size, zone: Zone = Zone.Home): number {
  if (weight <= 0) throw new RangeError(`no weight: ${weight}`);
  if (weight > 30) throw new TooHeavy("too heavy");
  return zone === Zone.Abroad ? RATES[size] * 2 : RATES[size];
}

export const discount = ({ total, coupon }: Order, cap?: number | null) =>
  coupon?.startsWith("VIP") || total >= (cap ?? 100)
    ? { rate: 0.1, label: "it's \\"off\\"" } : null;

export async function port(text: string): Promise<number> {
  const number = parseInt(text, 10);
  if (Number.isNaN(number) || number < 1 || number > 65535) throw new Error("bad port");
  return number;
}

export function stamp(when: Date, days: number) {
  return days > 7 ? when.getTime() : 0;
}

export function pad(value: string): string;
export function pad(value: number): string;
export function pad(value: string | number): string {
  return typeof value === "number" && value < 10 ? `0${value}` : `${value}`;
}

export default class Account<T = string> {
  tags: T[] = [];
  constructor(private balance: number, readonly limit = 50) {
    if (balance < 0) throw new RangeError("negative");
  }
  get isRich() { return this.balance >= 1000; }
  canPay(amount: number) { return !this.isRich && amount <= this.limit; }
  pay(amount: number) { if (amount > 0) this.balance -= amount; return this; }
  static fee(amounts: number[]) { return amounts.length > 2 ? 0 : 1; }
}
"""

GRADES = """
function grade(score, { bonus = 0 } = {}) {
  switch (true) {
    case score + bonus >= 90: return 'A';
    case score + bonus >= 50: return 'B';
    default: return 'F';
  }
}
const isAdult = (person) => person.age >= 18 && person.name != null;
function hidden(n) { return n > 3; }
"""


@pytest.mark.parametrize("ending", ["ts", "jsx"])
def test_each_kind_of_fault_is_found(project, ending):
    param = "n: number" if ending == "ts" else "n"
    functions = [f"export function {name}_({param}) {{ {it[1]} }}" for name, it in FAULTS.items()]
    project.write(f"faults.{ending}", TABLES + "\n".join(functions) + "\nfunction broken( {")
    found = {it["subject"].rstrip("_"): it["code"] for it in project.check()}
    assert found == {name: code or found.get(name, "any") for name, (code, _) in FAULTS.items()}


def write_twice(project, *args):
    project.fencepost("gen", *args, "--write")
    written = project.files()
    project.fencepost("gen", *args, "--write")
    assert project.files() == written


@pytest.mark.parametrize("runner", ["vitest", "jest", "node"])
def test_written_typescript_compiles_and_passes(project, runner):
    package = {"node": "tsx"}.get(runner, runner)
    jest = {
        "transform": {
            r"\.ts$": [
                "ts-jest",
                {"tsconfig": {"isolatedModules": True, "target": "es2022", "module": "commonjs"}},
            ]
        }
    }
    set_up(project, devDependencies={package: "*"}, **({"jest": jest} if runner == "jest" else {}))
    project.write("src/shop.ts", SHOP)
    write_twice(project, "src/shop.ts")
    compile_strictly(project, "src/shop.test.ts")
    passed, skipped = run_tests(project, runner, "src/shop.test.ts")
    assert passed >= 25 and 0 < skipped < 8
    assert project.check() == []


def test_an_object_of_a_generic_class_fits_its_column(project):
    source = """
        export class Box<T, U = T> {
          listeners: ((value: T, other: U) => void)[] = [];
          constructor(private value: T) {}
          get(n: number) { return n > 3 ? this.value : n; }
        }
    """
    set_up(project, devDependencies={"vitest": "*"})
    project.write("box.ts", source)
    project.fencepost("gen", "box.ts", "--write")
    compile_strictly(project, "box.test.ts")
    assert run_tests(project, "vitest", "box.test.ts")[0] > 0


@pytest.mark.parametrize(
    ("runner", "ending", "exports"),
    [
        ("node", "mjs", "export { isAdult }; export default grade;"),
        ("node", "cjs", "module.exports = grade; module.exports.isAdult = isAdult;"),
        ("jest", "js", "module.exports = { grade, isAdult };"),
        ("vitest", "js", "exports.grade = grade; exports.isAdult = isAdult;"),
    ],
)
def test_written_javascript_passes(project, runner, ending, exports):
    set_up(project, devDependencies={runner: "*"})
    project.write(f"grades.{ending}", GRADES + exports)
    write_twice(project, f"grades.{ending}")
    passed, skipped = run_tests(project, runner, f"grades.test.{ending}")
    assert passed >= 6 and skipped == 0
    assert "hidden" not in project.read(f"grades.test.{ending}")


def test_existing_tests_are_read_and_extended(project):
    set_up(project, type="module")
    project.write(
        "src/fee.ts",
        "export const fee = (n: number) => (n < 10 ? 1 : n < 20 ? 2 : n < 30 ? 3 : 4);",
    )
    before = (
        "import { expect, it } from 'vitest'\r\nimport * as fees from '../src/fee.js'\r\n\r\n"
        "const EDGE = 20\r\nconst costs = (n: number, fee: number) => "
        "expect(fees.fee(n)).toBe(fee)\r\n"
        "it.each([{ n: 9, fee: 1 }, { n: 10, fee: 2 }])('$n', ({ n, fee }) => costs(n, fee))\r\n"
        "it('edges', () => {\r\n\tfor (const n of [EDGE, 29]) costs(n, 3)\r\n"
        "\tcosts(EDGE - 1, 2)\r\n})\r\n"
    )
    project.write("test/fee.spec.ts", before.encode())
    assert [it["witness"] for it in project.check()] == [{"n": 30}]
    write_twice(project, "src/fee.ts", "--technique", "boundary")
    after = project.read("test/fee.spec.ts")
    assert after.replace("import { describe } from 'vitest'\r\n", "").startswith(before)
    assert "\n" not in after.replace("\r\n", "") and "fees.fee(n)).toEqual" in after
    assert run_tests(project, "vitest", "test/fee.spec.ts") == (4, 0)


def test_settings_for_javascript_choose_the_runner(project):
    project.write("fencepost.toml", '[tests.javascript]\nrunner = "vitest"\n')
    project.write("band.mjs", "export const band = (n) => (n < 5 ? 'low' : 'high');\n")
    assert "vitest" in project.fencepost("gen", "band.mjs").stdout
