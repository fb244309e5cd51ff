"""Tries many calls on a function and on its mutants, and writes a line of JSON for each call.

This runs on the user's Python, from 3.8 on, beside the driver.
"""

from __future__ import annotations

import ast
import builtins
import contextlib
import itertools
import json
import math
import operator
import os
import signal
import sys
import time
from types import CodeType
from typing import Any, Iterable, Iterator  # noqa: UP035

import fencepost_driver as driver  # type: ignore[import-not-found]

MAX_ROUNDS = 2000
# Safety nets for the work that is not counted in rounds.
CALL_SECONDS = 0.05
MAX_SLOW_CALLS = 8
PROCESS_SECONDS = 10
MAX_BYTES = 512 << 20
TOLERANCE = 1e-5
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}

Place = Any
Json = Any


class Spent(BaseException):
    """Not an Exception, so that the user's handlers let it through."""


class Probe:
    """What instrumented code reports to."""

    def __init__(self) -> None:
        self.slow_calls = 0
        self.reset(MAX_ROUNDS)

    def reset(self, rounds: int) -> None:
        self.rounds_left = rounds
        self.decisions: dict[tuple[int, int, bool], None] = {}
        self.gaps: dict[tuple[Place, int], float] = {}
        self.last: dict[Place, Any] = {}
        self.unmeasured: set[Place] = set()

    def round(self) -> None:
        self.rounds_left -= 1
        if self.rounds_left < 0:
            raise Spent

    def time_is_up(self, *_: Any) -> None:
        self.slow_calls += 1
        raise Spent

    def decision(self, place: Place, value: Any) -> bool:
        truth = bool(value)
        self.decisions[place[0], place[1], truth] = None
        return truth

    def items(self, place: Place, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self.round()
            self.decision(place, True)
            yield item
        self.decision(place, False)

    def operand(self, places: tuple[Place, Place], value: Any) -> Any:
        """Takes the places of the operand before it, if there is one, and of itself."""
        before, place = places
        self.last[place] = value
        if before:
            both, gap = (before[0], place[1]), difference(self.last[before], value)
            if gap is None:
                self.unmeasured.add(both)
            else:
                side = (both, (gap > 0) - (gap < 0))
                self.gaps[side] = min(gap, self.gaps.get(side, gap), key=abs)
        return value

    def would_differ(self, span: Json, before: str, after: str, shift: float) -> bool:
        """False only if a changed comparison is sure to have come out the same."""
        place = (span["start"], span["end"])
        gaps = [self.gaps[place, it] for it in (-1, 0, 1) if (place, it) in self.gaps]
        differs = (COMPARISONS[before](it, 0) != COMPARISONS[after](it + shift, 0) for it in gaps)
        return not gaps or place in self.unmeasured or any(differs)


def difference(left: Any, right: Any) -> float | None:
    if type(left) is str and type(right) is str:
        if len(left) == len(right) == 1:
            return ord(left) - ord(right)
        apart = sum(a != b for a, b in itertools.zip_longest(left[:40], right[:40]))
        return -apart if left < right else apart
    if all(type(it) in (int, float) and abs(it) < 1e100 for it in (left, right)):
        return float(left - right)
    return None


class Source:
    """The text of a function, from which the code of its variants is compiled."""

    def __init__(self, plan: Json, original: CodeType) -> None:
        text, (start, end) = plan["text"].encode(), plan["span"]
        start = text.rfind(b"\n", 0, start) + 1
        owner = plan["name"].split(".")[-2:-1]
        # A method needs its class for private names and for `super()`.
        head = f"class {owner[0] if owner else '_'}:\n" if text[start] in b" \t" else ""
        self.text, self.shift = head.encode() + text[start:end], start - len(head.encode())
        self.original = original
        self.lines = [0, *itertools.accumulate(map(len, self.text.splitlines(keepends=True)))]

    def place(self, node: Any) -> Place:
        start = self.lines[node.lineno - 1] + node.col_offset
        return start + self.shift, self.lines[
            node.end_lineno - 1
        ] + node.end_col_offset + self.shift

    def compiled(self, tree: Any) -> CodeType:
        def inner(code: CodeType) -> Iterator[CodeType]:
            parts = [it for it in code.co_consts if isinstance(it, CodeType)]
            return itertools.chain(parts, *map(inner, parts))

        module = compile(tree, self.original.co_filename, "exec")
        return next(it for it in inner(module) if it.co_name == self.original.co_name)

    def instrumented(self) -> CodeType:
        tree = counting_rounds(self.text)
        for node in reversed(list(ast.walk(tree))):
            self.instrument(node)
        return self.compiled(ast.fix_missing_locations(tree))

    def instrument(self, node: Any) -> None:
        if isinstance(node, (ast.If, ast.While, ast.IfExp)):
            node.test = report("decision", self.place(node.test), node.test)
        if isinstance(node, ast.comprehension):
            node.ifs = [report("decision", self.place(it), it) for it in node.ifs]
        if isinstance(node, (ast.For, ast.comprehension)):
            node.iter = report("items", self.place(node.iter), node.iter)
        if isinstance(node, ast.Compare):
            operands = [node.left, *node.comparators]
            places = [self.place(it) for it in operands]
            pairs = zip([None, *places], places)  # noqa: B905
            node.left, *node.comparators = map(report, itertools.repeat("operand"), pairs, operands)

    def guards(self) -> Iterator[tuple[int, int, tuple[int, int, bool]]]:
        """Parts of the text, each with a decision without which no run gets there."""
        for node in ast.walk(ast.parse(self.text.decode())):
            body = getattr(node, "body", None)
            block = body if isinstance(body, list) else []
            for at, branch in enumerate(block):
                if isinstance(branch, ast.If) and isinstance(
                    branch.body[-1], (ast.Return, ast.Raise)
                ):
                    yield from self.guarded(block[at + 1 :], branch, False)
            if isinstance(node, ast.If):
                yield from self.guarded(node.body, node, True)
                yield from self.guarded(node.orelse, node, False)

    def guarded(self, block: Any, branch: ast.If, truth: bool) -> Iterator[Any]:
        if block:
            yield (
                self.place(block[0])[0],
                self.place(block[-1])[1],
                (*self.place(branch.test), truth),
            )

    def mutant(self, change: Json) -> CodeType:
        start, end, new = (
            change["span"]["start"] - self.shift,
            change["span"]["end"] - self.shift,
            change["text"],
        )
        middle = b"(not (%s))" % self.text[start:end] if new is None else new.encode()
        text = self.text[:start] + middle + self.text[end:]
        return self.compiled(counting_rounds(text) if b"while" in text else text.decode())


def report(method: str, *arguments: Any) -> Any:
    callee = ast.Attribute(ast.Name("_fencepost", ast.Load()), method, ast.Load())
    nodes = [it if isinstance(it, ast.expr) else ast.Constant(it) for it in arguments]
    call = ast.Call(callee, nodes, [])
    return ast.copy_location(call, nodes[-1]) if nodes else call


def counting_rounds(text: bytes) -> Any:
    tree = ast.parse(text.decode())
    for loop in [it for it in ast.walk(tree) if isinstance(it, ast.While)]:
        loop.body.insert(0, ast.fix_missing_locations(ast.Expr(report("round"))))
    return tree


def find(plan: Json) -> tuple[Any, Any]:
    """The function itself, and what empties the cache that may wrap it."""
    modules = [it for it in sys.modules.values() if getattr(it, "__file__", None) == plan["path"]]
    found = modules[0]
    for name in plan["name"].split("."):
        found = vars(found)[name]
    forget = getattr(found, "cache_clear", None)
    for inner in ("fget", "__func__", "__wrapped__", "__wrapped__"):
        found = getattr(found, inner, found)
    return found, forget


def alike(a: Json, b: Json) -> bool:
    """Whether a test that expects the one encoded value passes on the other."""
    if not isinstance(a, (list, dict)) or type(a) is not type(b) or len(a) != len(b):
        return bool(a == b)
    if isinstance(a, dict):
        return all(alike(it, dict(b).get(key)) for key, it in a.items())
    if a and a[0] in ("int", "float") and b[0] in ("int", "float") and "float" in (a[0], b[0]):
        return a == b or math.isclose(float(a[1]), float(b[1]), rel_tol=TOLERANCE, abs_tol=1e-8)
    return all(map(alike, a, b))


class Trials:
    def __init__(self, plan: Json, names: dict[str, Any], root: str) -> None:
        self.plan, self.names, self.root = plan, names, root
        self.probe, (self.function, self.forget) = Probe(), find(plan)
        self.source = Source(plan, self.function.__code__)
        self.watched = self.source.instrumented()
        self.mutants: dict[int, CodeType | None] = {}
        guards = list(self.source.guards())
        self.needs = [
            {need for start, end, need in guards if it and start <= it["span"]["start"] < end}
            for it in plan["mutants"]
        ]
        vars(builtins)["_fencepost"] = self.probe
        self.has_timer = hasattr(signal, "setitimer")
        if self.has_timer:
            signal.signal(signal.SIGPROF, self.probe.time_is_up)

    def run(self, code: CodeType, call: CodeType, rounds: int) -> tuple[Any, BaseException | None]:
        self.function.__code__ = code
        self.probe.rounds_left = rounds
        if self.forget:
            self.forget()
        try:
            if self.has_timer:
                signal.setitimer(signal.ITIMER_PROF, CALL_SECONDS)
            try:
                return eval(call, self.names), None
            finally:
                if self.has_timer:
                    signal.setitimer(signal.ITIMER_PROF, 0)
        except BaseException as error:
            return None, error

    def mutant(self, number: int) -> CodeType | None:
        if number not in self.mutants:
            self.mutants[number] = None
            with contextlib.suppress(SyntaxError, ValueError):
                self.function.__code__ = self.source.mutant(self.plan["mutants"][number])
                self.mutants[number] = self.function.__code__
        return self.mutants[number]

    def may_differ(self, number: int) -> bool:
        """Whether the last run of the original leaves a mutant a way to show."""
        comparison = self.plan["mutants"][number]["comparison"]
        is_reached = self.needs[number] <= self.probe.decisions.keys()
        return is_reached and (not comparison or self.probe.would_differ(*comparison))

    def attempt(self, text: str, mutants: list[int]) -> Json:
        call, probe = compile(text, "<case>", "eval"), self.probe
        probe.reset(MAX_ROUNDS)
        result, error = self.run(self.watched, call, MAX_ROUNDS)
        encoded = driver.encode(result)
        is_writable = '["other", ' not in json.dumps(encoded)
        ends_well = driver.is_deliberate(error, self.root) if error else is_writable
        ends_well = ends_well and not isinstance(error, (Spent, driver.Stopped))
        rounds = 100 + 10 * (MAX_ROUNDS - probe.rounds_left)
        mutants = list(filter(self.may_differ, mutants)) if ends_well else []

        def is_killed(number: int) -> bool:
            code = self.mutant(number)
            if code is None:
                return False
            other, other_error = self.run(code, call, rounds)
            if error or other_error:
                return not (error and isinstance(other_error, type(error)))
            if type(result) in (int, str, bool) and type(other) in (int, str, bool):
                return bool(result != other)
            return not alike(encoded, driver.encode(other))

        return {
            "ends_well": ends_well,
            "raises": bool(error),
            "truth": result if type(result) is bool else None,
            "decisions": list(probe.decisions),
            "gaps": [[*place, gap] for (place, _), gap in probe.gaps.items()],
            "kills": list(filter(is_killed, mutants)),
            "runs": len(mutants),
        }


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        setup = json.load(file)
    plan = json.loads(sys.stdin.buffer.read())
    sys.argv, sys.path[0] = [""], setup["root"]
    driver.prefer_unsaved(setup["unsaved"])
    names: dict[str, Any] = {}
    with open(os.environ["FENCEPOST_ANSWERS"], "a", encoding="utf-8") as answers:
        sys.addaudithook(driver.stop_effects)
        exec(setup["imports"], names)
        trials, end = Trials(plan, names, setup["root"]), time.monotonic() + PROCESS_SECONDS
        with contextlib.suppress(ImportError, ValueError, OSError):
            import resource

            resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
        print("null", file=answers, flush=True)
        dead: set[int] = set()
        for call, mutants in zip(setup["calls"], plan["trials"]):  # noqa: B905
            tried = trials.attempt(call, [it for it in mutants if it not in dead])
            is_slow = trials.probe.slow_calls > MAX_SLOW_CALLS or time.monotonic() > end
            if driver.effects_seen or is_slow:
                break
            dead.update(tried["kills"] if plan["once"] else [])
            print(json.dumps(tried), file=answers, flush=True)
    # Waits for no thread and no exit handler of the user's.
    os._exit(0)


if __name__ == "__main__":
    main()
