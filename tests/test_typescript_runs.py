"""Random functions with closures, callbacks, patterns and dates: Node must confirm each result."""

import random
import re

from node_tools import compile_strictly, run_tests, set_up

FUNCTIONS = 40

HEAD = """\
const MARK = Symbol("mark");
const WORD = /([a-z]+)(\\d)?/i;
const twice = (change: (n: number) => number) => (n: number) => change(change(n));
const plusTwo = twice((n) => n + 1);
const SIZES = Object.fromEntries(["s", "m"].map((name, at) => [name, at + 1]));
const toText = Object.prototype.toString;
const isEven = (n: number) => n % 2 === 0;
function padded(n: number) { return arguments.length > 1 ? arguments[1] : n; }
async function later(n: number) { return n + 1; }
function* upTo(n: number) { for (let at = 0; at < n; at++) yield at; }
function counter() { let count = 0; return { next: () => ++count, seen() { return count; } }; }
"""
START = """
let r = 0, s = "Ab1 cd-" + a, items = [3, a, 1];
let seen: any = { k: 1, twice(n: number) { return n * 2 + this.k; } };
const map = new Map<string, number>([["x", a], ["y", 2]]), bump = (by: number) => { r += by; };"""
STEPS = """
    r += padded(a) + padded(a, 7)
    bump(a) | items.forEach(bump) | r += plusTwo(a) + SIZES.m | r += seen.twice(a)
    r += ((n: number) => n + r)(2) | r += bump.call(null, 1) ?? r | bump.bind(null, 3)()
    { const it = counter(); it.next(); r += it.next() + it.seen(); } | r += await later(a)
    items = items.filter(isEven).concat(5) | items.sort((x, y) => y - x) | items.sort()
    r += items.reduce((x, y) => x * 2 + y) | r += items.findLastIndex(isEven) | r += items.at(-1)!
    items = items.flatMap((it) => [it, 1]) | items = Array.from({ length: 2 }, (_, at) => at + a)
    items = new Array(2).fill(a) | items = [...new Set([a, 1, 1])] | items = [...upTo(2), ...items]
    { const [, ...others] = items; r += others.length; } | for (const it of new Set(items)) s += it
    { const { k, ...others } = seen; r += Object.keys(others).length; } | r += seen.missing?.() ?? 4
    for (const [key, it] of map) s += key + it | map.forEach((it, key) => (s += key + it))
    s += [...map.keys()].join() | s += WORD.exec(s)?.[2] | r += s.match(/\\d/g)?.length ?? 9
    s = s.replace(/(\\w)(\\d)/, "$2$1") | s = s.replace(/[a-c]/g, (it) => it.toUpperCase())
    r += s.search(/ /) + s.split(/[ -]/).length | r += new RegExp("^" + s[0], "i").test("a") ? 1 : 2
    s += s.substr(-3, 2) + s.at(1) + s.codePointAt(0) + s.indexOf("b", 1) | s += (255).toString(16)
    s += toText.call(items) + typeof MARK + typeof bump | s += JSON.stringify({ items, s: "\\"" })
    { const it: any = {}; it[MARK] = a; r += it[MARK] + Object.keys(it).length; }
    r += Object.getPrototypeOf(seen) === Object.prototype ? 1 : 2 | s += String.fromCharCode(65)
    r += new Date(Date.UTC(2024, 13, 0, 25)).getUTCDate()
    s += new Date("2024-02-29").toISOString()
    r += new Date(5) < new Date("1970-01-01T00:00:01Z") ? new Date(86400000).getUTCDay() : 0
"""


def test_node_agrees(project):
    rng, steps = random.Random(0), [it.strip() for it in re.split(r" \| |\n", STEPS.strip())]
    code = HEAD
    for at in range(FUNCTIONS):
        chosen = [*rng.sample(steps, 2), steps[at], steps[-at - 1]]
        body = START + "".join(f"\n{it};" for it in chosen)
        end = "return a > 2 ? [r, s] : [r, s, items];"
        code += f"export async function f{at}(a: number) {{{body}\n{end}\n}}\n"
    set_up(project)
    project.write("calls.ts", f"// @ts-nocheck\n{code}")
    known = [
        case for case in project.gen("calls.ts") if case["expected"] and "obstacle" not in case
    ]
    assert len({case["subject"] for case in known}) >= FUNCTIONS - 2
    project.fencepost("gen", "--write", "calls.ts", "--format", "vitest")
    assert run_tests(project, "vitest", "calls.test.ts")[0] == len(known)


def test_functions_and_dates_are_passed_and_shared_state_is_not_guessed(project):
    source = """
        const issued: number[] = [];
        const next = (() => { let last = 0; return () => ++last; })();
        export function isDue(due: Date, now: Date) { return due.getTime() <= now.getTime(); }
        export function count(all: number[], test: (n: number) => boolean) {
          return test(0) ? all.length : all.filter(test).length - 1;
        }
        export function cubes(n: number) { return n > 0 ? [(n + 0.3) ** 3] : [(2.3 - n) ** 0.7]; }
        export const clerk: { greet?: (n: number) => number } = { greet: (n) => (n > 0 ? 1 : 2) };
        export function ticket(n: number) { return n > 0 ? next() : issued.push(n); }
        export function last(n: number) {
          const all = [];
          for (let at = 0; at < 2; at++) all.push(() => at);
          return n > 0 ? all[0]() : all[1]();
        }
    """
    set_up(project)
    project.write("desk.ts", source)
    known = [case for case in project.gen("desk.ts") if case["expected"]]
    assert {case["subject"] for case in known} - {"cubes"} == {"isDue", "count", "clerk.greet"}
    # Engines round any other power as they like.
    powers = [case["expected"]["returns"][0] for case in known if case["subject"] == "cubes"]
    assert all(isinstance(it, int) for it in powers)
    project.fencepost("gen", "--write", "desk.ts", "--format", "vitest")
    compile_strictly(project, "desk.test.ts")
    assert run_tests(project, "vitest", "desk.test.ts")[0] == len(known)


def test_a_factory_of_errors_is_not_taken_for_their_class(project):
    source = """
        export function BadInput(message) { return Object.assign(new Error(message), { code: 1 }); }
        export const OddError = (message) => new Error(message);
        export class TooMany extends Error { get hint() { return "fewer"; } }
        export function order(n) {
          if (n < 0) throw new BadInput("negative");
          if (n === 7) throw OddError("odd");
          if (n > 9) throw new TooMany("many");
          return n;
        }
    """
    set_up(project)
    project.write("order.js", source)
    written = project.fencepost("gen", "order.js::order").stdout
    assert "TooMany]" in written and "BadInput]" not in written and "OddError]" not in written


def test_an_argument_beyond_the_safe_integers_is_rounded(project):
    set_up(project)
    project.write("big.js", "export const isBig = (n) => n > 2 ** 53;\n")
    for case in project.gen("big.js"):
        assert case["expected"] == {"returns": float(case["inputs"]["n"]) > 2**53}


def test_a_literal_that_is_assigned_and_used_is_one_object(project):
    source = """
        export function group(n: number) {
          let first: number[], second: number[];
          first = second = [];
          first.push(1);
          return n > 3 ? second.length : 7;
        }
    """
    set_up(project)
    project.write("group.ts", source)
    assert {it["expected"]["returns"] for it in project.gen("group.ts")} == {1, 7}


def test_shared_and_frozen_objects_are_not_changed_and_a_spread_comes_in_order(project):
    bodies = {
        "shared": "const o = { ...DEF }; o.tags.push(n); return o.tags.length;",
        "folded": "const o = { all: DEF.tags }; o.all.push(n); return o.all.length;",
        "listed": "const [o] = [DEF]; o.size += 1; return o.size;",
        "defaulted": "return grow();",
        "frozen": "const o = Object.freeze({ a: 1 }); o.a = 2; return o.a;",
        "later": "const o = [n]; Object.freeze(o); o.push(2); return o.length;",
        "copied": "const o = { ...DEF, tags: [...DEF.tags] }; o.size++; return o.tags.push(n);",
        "thawed": "const o = { ...Object.freeze({ a: n }) }; o.a = 2; return o.a;",
        "popped": "const a = [1, n]; return [...a, a.pop()].length;",
        "counted": "const o = { a: 1, n }; return { ...o, b: o.a++ }.a;",
    }
    code = "const DEF = { tags: [1], size: 1 };\nfunction grow(o = DEF) { return ++o.size; }\n"
    for name, body in bodies.items():
        code += f"export function {name}(n) {{ if (n < 3) return 0; {body} }}\n"
    project.write("state.js", code)
    results = {
        (it["subject"], (it["expected"] or {}).get("returns")) for it in project.gen("state.js")
    }
    known = {it for it in results if it[1]}
    assert known == {("copied", 2), ("thawed", 2), ("popped", 3), ("counted", 1)}
