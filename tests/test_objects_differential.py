"""Random methods that share and change objects: Python and Node must confirm what is expected."""

import random
import re

import pytest

from node_tools import compile_strictly, run_tests, set_up

METHODS = 30

PYTHON = """\
MISSING = object()


class Point:
    unit = 2

    def __init__(self, x=0, y=0):
        self.x, self.y, self.total = x, y, x + y

    def shift(self, by):
        self.x += by
        return self

    @property
    def size(self):
        return self.x * self.unit

    @size.setter
    def size(self, size):
        self.x = size // 2

    def __bool__(self):
        return self.x > 0

    def __eq__(self, other):
        return isinstance(other, Point) and self.x == other.x


class Far(Point):
    unit = 10

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.y -= 1

    def shift(self, by):
        return super().shift(by * 2)


ORIGIN = Point(1, 2)


def grow(items, *more):
    items.extend(more)


class Shape:
    def __init__(self, n: int):
        self.corner, self.items, self.seen = Far(n, y=n + 1), [n], {"a": n}
"""
PYTHON_START = "p, q, items, seen, r = self.corner, Point(a), self.items, self.seen, 0"
PYTHON_STEPS = """
    q = p ; p = Point(r, a) ; self.corner = q ; p.shift(a).shift(1) ; q.size = a ; r += p.size
    r += p.total + q.y ; r += p is q ; r += 1 if p else 2 ; r += p != q ; r += isinstance(q, Far)
    r += ORIGIN.size ; r += a is MISSING ; q = type(p)(a) ; p.tag = a ; r += getattr(q, "tag", 7)
    r += hasattr(p, "unit") + hasattr(a, "unit") ; setattr(p, "y", r) ; items = [*items, a]
    grow(items, a, 2) ; items.insert(-1, r) ; items += [a] ; items.reverse() ; items.sort()
    items = items.copy() ; r += items.pop() if len(items) > 1 else 0 ; items[-1] = a
    seen.update({"b": a}) ; r += seen.pop("a", 5) ; r += seen.setdefault("b", r) ; seen = dict(seen)
    seen = {**seen, "c": r} ; r += seen == {"a": a} ; r += (a, 1) < (r, 2) ; seen["d"] = p.x
    r += len({1, a} | {r}) + len({1, a} - {2}) ; r += len("%(a)s" % {"a": (a, r)})
"""
PYTHON_ENDS = ["return r, p.x, items, seen", "return p", "self.last = r", "yield from [r, q.x]"]

SCRIPT = """\
export class Point {
  unit = 2;
  total: number;
  tag?: number;
  constructor(public x = 0, public y = 0) { this.total = x + y; }
  shift(by: number) { this.x += by; return this; }
  get size() { return this.x * this.unit; }
  set size(size: number) { this.x = size - 1; }
}
export class Far extends Point {
  unit = 10;
  constructor(x: number) { super(x, x + 1); this.y -= this.unit; }
  shift(by: number) { return super.shift(by * 2); }
}
export class Farther extends Far { unit = 20; }
const ORIGIN = new Point(1, 2);
function grow(items: number[], ...more: number[]) { items.push(...more); }
export class Shape {
  corner: Point;
  items: number[];
  seen: any = { a: 1 };
  last = 0;
  constructor(n: number) { this.corner = new Farther(n); this.items = [n]; }
"""
SCRIPT_START = """
let p = this.corner, q = new Point(a), items = this.items, seen = this.seen, r = 0;
const map = new Map(), set = new Set()"""
SCRIPT_STEPS = """
    q = p ; p = new Point(r, a) ; this.corner = q ; p.shift(a).shift(1) ; q.size = a ; r += p.size
    r += p.total + q.y ; r += p === q ? 1 : 2 ; r += q instanceof Far ? 1 : 2 ; r += ORIGIN.size
    p.tag = a ; r += q.tag ?? 7 ; r += [p].includes(q) ? 1 : 2 ; items = [...items, a]
    grow(items, a, 2) ; items.unshift(r) ; items.reverse() ; r += items.pop() ?? 3
    r += items.splice(-1, 1, a, r).length ; items = items.concat(a, [1]) ; items[items.length] = a
    r += items.indexOf(a) ; items.length = 0 ; Object.assign(seen, { b: a }) ; delete seen.a
    seen = { ...seen, c: r } ; r += "a" in seen ? 1 : 2 ; seen["k" + a] = p.x ; r += seen.b ?? 5
    r += Object.keys(seen).length ; map.set(a, r).set(1, 2) ; r += (map.get(a) ?? 4) + map.size
    set.add(a).add(1) ; r += set.size ; r += `x${a}`.replace(/y/g, "").replace("1", "ab").length
"""
SCRIPT_ENDS = ["return [r, p.x, items, seen]", "return p", "this.last = r", "yield* [r, q.x]"]


def bodies(steps, ends, seed):
    """For each method a limit, the steps before it, those under it, and its last statement."""
    rng = random.Random(seed)
    steps = [it.strip() for it in re.split(r" ; |\n", steps.strip())]
    for _ in range(METHODS):
        yield rng.randint(0, 5), rng.sample(steps, 6), rng.sample(steps, 3), rng.choice(ends)


@pytest.mark.parametrize("runner", ["pytest", "unittest"])
def test_python_agrees(project, runner):
    code = PYTHON
    for at, (limit, first, then, end) in enumerate(bodies(PYTHON_STEPS, PYTHON_ENDS, runner)):
        lines = [PYTHON_START, *first, f"if a > {limit}:", *(f"    {it}" for it in then), end]
        code += f"\n    def m{at}(self, a: int):\n" + "".join(f"        {it}\n" for it in lines)
    project.write("shapes.py", code)
    project.write(
        "test_shapes.py", project.fencepost("gen", "shapes.py", "--format", runner).stdout
    )
    assert int(re.search(r"(\d+) passed", project.pytest().stdout)[1]) >= METHODS - 3


@pytest.mark.parametrize("runner", ["node", "vitest"])
def test_node_agrees(project, runner):
    code = SCRIPT
    for at, (limit, first, then, end) in enumerate(bodies(SCRIPT_STEPS, SCRIPT_ENDS, runner)):
        lines = [SCRIPT_START, *first, f"if (a > {limit}) {{ {'; '.join(then)}; }}", end]
        code += (
            f"{'*' * end.startswith('yield')}m{at}(a: number) {{\n" + ";\n".join(lines) + "\n}\n"
        )
    set_up(project)
    project.write("shapes.ts", code + "}\n")
    project.write(
        "shapes.test.ts", project.fencepost("gen", "shapes.ts", "--format", runner).stdout
    )
    compile_strictly(project, "shapes.test.ts")
    assert run_tests(project, runner, "shapes.test.ts")[0] > METHODS
