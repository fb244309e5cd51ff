"""Random machines: findings, witnesses and suites agree with a search of all that can happen."""

import itertools
import random
from collections import deque

COUNT = 150


def distances(start, successors):
    found, pending = {start: 0}, deque([start])
    while pending:
        here = pending.popleft()
        for there in successors(here):
            if there not in found:
                found[there] = found[here] + 1
                pending.append(there)
    return found


def by_subject(items):
    groups = {f"m{number}": [] for number in range(COUNT)}
    for item in items:
        groups[item["subject"]].append(item)
    return groups.values()


def plain_machine(seed):
    """The target of each state and event."""
    draw = random.Random(seed)
    states = [f"s{number}" for number in range(draw.randint(2, 5))]
    cells = list(itertools.product(states, "abc"))
    return {cell: draw.choice(states) for cell in draw.sample(cells, min(len(cells), 2 + seed % 9))}


def fewest_events(table):
    """Searches every set of transitions taken. A new case starts for nothing."""
    best, layer, length = set(), {("s0", frozenset())}, 0
    reached = distances("s0", lambda here: [to for (it, _), to in table.items() if it == here])
    wanted = {cell for cell in table if cell[0] in reached}
    while all(taken != wanted for _, taken in layer):
        layer |= {("s0", taken) for _, taken in layer}
        best |= layer
        moves = ((cell, taken) for here, taken in layer for cell in table if cell[0] == here)
        layer, length = {(table[cell], taken | {cell}) for cell, taken in moves} - best, length + 1
    return wanted, length


def walked(table, case):
    here, cells = "s0", []
    for event, step in zip(case["inputs"]["events"], case["steps"], strict=True):
        cells.append((here, event))
        here = table[here, event]
        assert step == {"state": here, "output": None, "refused": False}
    assert case["expected"] == {"returns": here}
    return cells


def test_suites_of_plain_machines(project):
    tables = [plain_machine(seed) for seed in range(COUNT)]
    lines = ("\n".join(f"{a} -> {b} on {e}" for (a, e), b in it.items()) for it in tables)
    text = "".join(f"machine m{n} {{\ninitial s0\n{it}\n}}\n" for n, it in enumerate(lines))
    project.write("all.fence", text)
    techniques = ["transitions", "transition-pairs", "round-trips", "states"]
    suites = [by_subject(project.gen("all.fence", "--technique", it)) for it in techniques]
    for table, *cases in zip(tables, *suites):
        tour, pairs, trips, states = ([walked(table, case) for case in it] for it in cases)
        wanted, length = fewest_events(table)
        assert ({cell for it in tour for cell in it}, sum(map(len, tour))) == (wanted, length)
        follow = {(a, b) for a in wanted for b in wanted if table[a] == b[0]}
        assert {pair for it in pairs for pair in itertools.pairwise(it)} == follow
        entered = {table[cell] for it in states for cell in it}
        assert entered | {"s0"} == {table[cell] for cell in wanted} | {"s0"}
        loops = {
            frozenset(cells)
            for size in range(1, 6)
            for cells in itertools.permutations(wanted, size)
            if len(dict(cells)) == size
            and all(table[a] == b[0] for a, b in zip(cells, cells[1:] + cells[:1]))
        }
        assert len(trips) == len(loops)
        assert all(any(set(it[-len(loop) :]) == loop for it in trips) for loop in loops)


GUARDS = ["x < K", "x >= K", "x == K", "n < K", "n == K", "x > n", "x + n <= K and n != 1", "True"]
ACTIONS = ["n", "n", "0", "x", "(n + 1) % 4"]


def guarded_machine(seed):
    """Each transition's source, event, guard, value for n, and target."""
    draw = random.Random(seed)
    states = [f"s{number}" for number in range(draw.randint(2, 4))]

    def transition():
        guard = draw.choice(GUARDS).replace("K", str(draw.randint(0, 4)))
        source, target = draw.choices(states, k=2)
        return source, draw.choice("ab"), guard, draw.choice(ACTIONS), target

    return [transition() for _ in range(draw.randint(3, 8))]


def moves(transitions, situation, event, x):
    """The number of each transition that is enabled, and where it leads."""
    state, names = situation[0], {"n": situation[1], "x": x}
    return [
        (number, (target, eval(value, names)))
        for number, (source, on, guard, value, target) in enumerate(transitions)
        if (source, on) == (state, event) and eval(guard, names)
    ]


def expected_findings(transitions):
    """The length of the shortest witness, by code and transition; what is reached and fired."""
    inputs = list(itertools.product("ab", range(4)))
    reached = distances(
        ("s0", 0), lambda here: [to for it in inputs for _, to in moves(transitions, here, *it)]
    )
    found, fired = {}, set()
    for (here, far), (event, x) in itertools.product(reached.items(), inputs):
        enabled = [number for number, _ in moves(transitions, here, event, x)]
        written = [n for n, it in enumerate(transitions) if it[:2] == (here[0], event)]
        fired.update(enabled)
        for number in enabled[1:]:
            found.setdefault(("overlap", number), far + 1)
        if written and not enabled:
            found.setdefault(("gap", written[0]), far + 1)
    states = {state for state, _ in reached}
    for number, (source, *_) in enumerate(transitions):
        if source in states and number not in fired:
            found["unreachable", number] = 0
    return found, states, fired


def test_findings_and_suites_of_guarded_machines(project):
    machines = [guarded_machine(seed) for seed in range(COUNT)]
    head = "initial s0; var n: int = 0; events a(x: int in [0..3]), b(x: int in [0..3])"
    lines, numbers = [], {}
    for number, transitions in enumerate(machines):
        lines.append(f"machine m{number} {{ {head}")
        for at, (source, event, guard, value, target) in enumerate(transitions):
            lines.append(f"{source} -> {target} on {event} if {guard} do n = {value}")
            numbers[len(lines)] = at
        lines.append("}")
    project.write("all.fence", "\n".join(lines))
    findings = by_subject(project.check("all.fence"))
    suites = by_subject(project.gen("all.fence", "--technique", "transitions"))
    for transitions, reported, cases in zip(machines, findings, suites):
        expected, states, fired = expected_findings(transitions)
        found, lost = {}, set()
        for it in sorted(reported, key=lambda it: -len((it["witness"] or {}).get("events", []))):
            if "reaches the state" in it["message"]:
                lost.add(it["message"].split("`")[1])
            elif it["code"] != "dead-end" and "does not say" not in it["message"]:
                length = len(it["witness"]["events"]) if it["witness"] else 0
                found[it["code"], numbers[it["line"]]] = length
        assert found == expected, transitions
        assert lost == {state for it in transitions for state in (it[0], it[4])} - states

        taken = set()
        for case in cases:
            trails = {(("s0", 0), frozenset())}
            for event, step in zip(case["inputs"]["events"], case["steps"]):
                trails = {
                    (to, trail | {number})
                    for here, trail in trails
                    for number, to in moves(transitions, here, event["event"], event["args"]["x"])
                    if to[0] == step["state"]
                }
            assert trails, (transitions, case)
            taken.update(*(trail for _, trail in trails))
        assert taken == fired, transitions
