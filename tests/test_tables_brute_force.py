"""Random tables under every hit policy, judged by trying every input."""

import itertools
import random
import re

import pytest

from table_files import decision, dmn, entry

NUMBERS, WORDS = range(8), ["a", "b", "c"]
PRIORITIES = [3, 1, 2]
MULTI_HIT = {
    "RULE ORDER": lambda hits: hits,
    "OUTPUT ORDER": lambda hits: sorted(hits, key=PRIORITIES.index),
    "COLLECT": lambda hits: hits,
    "COLLECT SUM": lambda hits: sum(hits) if hits else None,
    "COLLECT MIN": lambda hits: min(hits, default=None),
    "COLLECT MAX": lambda hits: max(hits, default=None),
    "COLLECT COUNT": len,
}
POLICIES = ["UNIQUE", "FIRST", "ANY", "PRIORITY"] * 4 + list(MULTI_HIT)
KINDS = {
    "integer:[0..7]": list(NUMBERS),
    'string:"a","b","c"': WORDS,
    "string": [*WORDS, "other"],
    "boolean": [False, True],
}


def random_cell(rng, kind):
    """A cell's text, and the values that it holds."""
    values = KINDS[kind]
    if rng.random() < 0.3:
        return rng.choice(["-", ""]), set(values)
    if kind == "boolean":
        truth = rng.random() < 0.5
        return str(truth).lower(), {truth}
    if kind.startswith("string"):
        held = set(rng.sample(WORDS, rng.randint(1, 2)))
        text = ", ".join(f'"{it}"' for it in sorted(held))
    else:
        low, high = sorted(rng.choices(NUMBERS, k=2))
        text, held = rng.choice(
            [
                (f"[{low}..{high}]", range(low, high + 1)),
                (f"({low - 1}..{high + 1})", range(low, high + 1)),
                (f"< {high}", range(high)),
                (f">= {low}", range(low, 8)),
                (f"{low}, > {high}", [low, *range(high + 1, 8)]),
            ]
        )
    return (f"not({text})", set(values) - set(held)) if rng.random() < 0.2 else (text, set(held))


class Table:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.name, self.policy = f"t{seed}", rng.choice(POLICIES)
        self.kinds = rng.choices(list(KINDS), k=rng.randint(1, 3))
        count = rng.choice([2, 3, 5, 8, 30])
        self.rules = [
            ([random_cell(rng, it) for it in self.kinds], rng.randint(1, 3)) for _ in range(count)
        ]
        self.points = list(itertools.product(*(KINDS[it] for it in self.kinds)))

    def xml(self):
        columns = [f"x{at}:{kind}" for at, kind in enumerate(self.kinds)]
        rows = [[*(text for text, _ in cells), str(output)] for cells, output in self.rules]
        return decision(self.name, columns, rows, self.policy, entry("outputValues", "3, 1, 2"))

    def hits(self, point):
        """The numbers of the matching rules, the winner first."""
        matches = [
            at
            for at, (cells, _) in enumerate(self.rules)
            if all(it in held for it, (_, held) in zip(point, cells))
        ]
        if self.policy == "PRIORITY":
            matches.sort(key=lambda at: PRIORITIES.index(self.rules[at][1]))
        return [at + 1 for at in matches]

    def outputs(self, point):
        return [self.rules[number - 1][1] for number in self.hits(point)]

    def point(self, inputs):
        values = [inputs[f"x{at}"] for at in range(len(self.kinds))]
        return tuple("other" if isinstance(it, str) and it not in WORDS else it for it in values)

    def clashes(self):
        pairs = {
            pair for point in self.points for pair in itertools.combinations(self.hits(point), 2)
        }
        differ = {(a, b) for a, b in pairs if self.rules[a - 1][1] != self.rules[b - 1][1]}
        return {"UNIQUE": pairs, "ANY": differ}.get(self.policy, set())

    def has_gap(self):
        return self.policy not in MULTI_HIT and not all(map(self.hits, self.points))

    def is_unused(self, number):
        matching = [self.hits(it) for it in self.points if number in self.hits(it)]
        ahead = [hits[: hits.index(number)] for hits in matching]
        if self.policy == "PRIORITY":
            return all(
                any(self.rules[it - 1][1] != self.rules[number - 1][1] for it in hits)
                for hits in ahead
            )
        return all(ahead) if self.policy == "FIRST" else not matching

    def results_without(self, number):
        return [
            [self.rules[it - 1][1] for it in self.hits(point) if it != number][:1]
            for point in self.points
        ]


TABLES = [Table(seed) for seed in range(300)]


def numbers(finding):
    return tuple(
        int(it)
        for it in re.findall(r"\d+", re.search(r"[Rr]ules? [\d and]+", finding["message"])[0])
    )


def of(table, findings, code):
    return [it for it in findings if (it["subject"], it["code"]) == (table.name, code)]


def test_findings_agree_with_trying_every_input(project):
    project.write("all.dmn", dmn(*(it.xml() for it in TABLES)))
    findings = project.check()
    for table in TABLES:
        gaps, overlaps = of(table, findings, "gap"), of(table, findings, "overlap")
        assert bool(gaps) == table.has_gap(), table.xml()
        assert not any(table.hits(table.point(it["witness"])) for it in gaps), table.xml()
        assert sum(it["count"] for it in overlaps) == len(table.clashes()), table.xml()
        for it in overlaps:
            assert set(numbers(it)) <= set(table.hits(table.point(it["witness"]))), table.xml()
        unused = {number for number in range(1, len(table.rules) + 1) if table.is_unused(number)}
        assert {numbers(it)[0] for it in of(table, findings, "unreachable")} == unused, table.xml()
        if table.policy in ("FIRST", "PRIORITY"):
            for it in of(table, findings, "redundant"):
                assert table.results_without(numbers(it)[0]) == table.results_without(0), (
                    table.xml()
                )


@pytest.mark.parametrize("ending", ["dmn", "fence", "markdown", "csv"])
def test_cases_expect_what_the_policy_gives_in_every_export(project, ending):
    tables = {it.name: it for it in TABLES[:90] if len(it.rules) < 30}
    project.write("all.dmn", dmn(*(it.xml() for it in tables.values())))
    project.write(
        f"copy.{ending}", project.fencepost("export", "all.dmn", "--format", ending).stdout
    )
    cases = project.gen(f"copy.{ending}")
    assert len({it["subject"] for it in cases}) > 0.9 * len(tables)
    for case in cases:
        table = tables[case["subject"]]
        hits = table.outputs(table.point(case["inputs"]))
        if table.policy in MULTI_HIT:
            wanted = {"returns": MULTI_HIT[table.policy](hits)}
        else:
            clash = {"UNIQUE": len(hits), "ANY": len(set(hits))}.get(table.policy, 1) > 1
            wanted = None if clash or not hits else {"returns": hits[0]}
        assert case["expected"] == wanted, (case, table.xml())


def test_the_missing_rules_close_every_gap_and_add_no_overlap(project, start_editor):
    editor = start_editor()
    for table in [it for it in TABLES if it.has_gap() and it.policy == "UNIQUE"][:25]:
        name = f"{table.name}.dmn"
        editor.open(name, dmn(table.xml()))
        gap = next(it for it in editor.diagnostics(name) if it["code"] == "gap")
        actions = editor.about(
            "codeAction", name, range=gap["range"], context={"diagnostics": [gap]}
        )
        editor.choose(next(it for it in actions if it["title"].startswith("Add")))
        editor.save_all()
        findings = project.check(name)
        assert not of(table, findings, "gap"), table.xml()
        assert sum(it["count"] for it in of(table, findings, "overlap")) == len(table.clashes())


@pytest.mark.parametrize("policy", ["unique", "first"])
@pytest.mark.parametrize("width", [4, 25])
def test_a_long_table_of_ranges(project, policy, width):
    rng = random.Random(width)
    starts = [rng.choices(range(30), k=2) for _ in range(90)]
    boxes = [[range(it, it + rng.randint(1, width)) for it in rule] for rule in starts]
    rows = (f"|[{x[0]}..{x[-1]}]|[{y[0]}..{y.stop})|{at}|\n" for at, (x, y) in enumerate(boxes))
    head = f"spec s {{\ninput x: int\ninput y: int\ntable {policy} {{\n| x | y | -> r |\n"
    project.write("a.fence", head + "".join(rows) + "}\n}\n")

    def hits(x, y):
        return [at for at, box in enumerate(boxes) if x in box[0] and y in box[1]]

    everywhere = [hits(*it) for it in itertools.product(range(60), repeat=2)]
    pairs = {pair for it in everywhere for pair in itertools.combinations(it, 2)}
    overlaps = sum(it["count"] for it in project.check() if it["code"] == "overlap")
    assert overlaps == (len(pairs) if policy == "unique" else 0)
    reached = set()
    for case in project.gen("a.fence", "--technique", "table"):
        found = hits(**case["inputs"])[: 1 if policy == "first" else None]
        assert case["expected"] == ({"returns": found[0]} if len(found) == 1 else None)
        reached.update(found)
    assert reached == ({it[0] for it in everywhere if it} if policy == "first" else set(range(90)))
