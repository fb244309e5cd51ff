"""Plants faults in real functions, by rewriting their ladders, guards and tables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from tree_sitter import Node

from grammars import GRAMMARS, ORDERINGS, descendants, functions, operator, parse, text

KINDS = ["wrong order", "and/or guard", "strict bounds", "sliver", "table rows"]
BRANCHES = {"if_statement", "if_expression", "elif_clause", "expression_case"}
LEAVING = {"return_statement", "return_expression", "raise_statement", "throw_statement"}
ROWS = {"tuple", "list", "array", "tuple_expression", "array_initializer", "literal_value"}
WRAPPERS = {"reference_expression", "composite_literal", "expression_list", "as_expression"}
DEFINITIONS = {"assignment", "const_item", "static_item", "variable_declarator", "var_spec"}
CHARACTERS = {"rune_literal", "character_literal", "char_literal"}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# A variable, a field or a length: the same value each time that it is read.
STEADY = re.compile(r"[\w.]+(\.(len|length|size)\(\))?|len\([\w.]+\)")


@dataclass(frozen=True)
class Fault:
    kind: str
    path: Path
    # The first and last line on which a warning counts as its report.
    lines: tuple[int, int]
    rewrites: tuple[tuple[Node, str], ...]

    def planted(self) -> bytes:
        """The whole file. Its lines keep their numbers, unless a rewritten test had several."""
        source = self.path.read_bytes()
        for node, code in sorted(self.rewrites, key=lambda it: -it[0].start_byte):
            source = source[: node.start_byte] + code.encode() + source[node.end_byte :]
        return source


@dataclass(frozen=True)
class Bound:
    """`term < number`, whichever way round it is written."""

    node: Node
    term: str
    symbol: str
    number: int

    @property
    def is_upper(self) -> bool:
        return self.symbol.startswith("<")


def bare(node: Node) -> Node:
    while node.type in {"parenthesized_expression", "expression_list", "literal_element"}:
        if node.named_child_count != 1:
            break
        node = node.named_children[0]
    return node


def whole_number(node: Node) -> int | None:
    if node.type in CHARACTERS and len(text(node)) == 3:
        return ord(text(node)[1])
    try:
        return int(text(node), 0)
    except ValueError:
        return None


def bound(node: Node) -> Bound | None:
    node = bare(node)
    if (symbol := operator(node)) not in ORDERINGS:
        return None
    left, _, right = node.children
    for term, limit, facing in [(left, right, symbol), (right, left, MIRRORED[symbol])]:
        if (number := whole_number(limit)) is not None and STEADY.fullmatch(text(term)):
            return Bound(node, text(term), facing, number)
    return None


def test_of(branch: Node) -> Node | None:
    field = "value" if branch.type == "expression_case" else "condition"
    return branch.child_by_field_name(field) if branch.type in BRANCHES else None


def leaves(branch: Node) -> bool:
    """Whether its body ends in a `return` or raises."""
    last = branch.child_by_field_name("consequence")
    while last and last.type in {"block", "statement_block", "statement_list"}:
        last = last.named_children[-1] if last.named_children else None
    if last and last.type == "expression_statement":
        last = last.named_children[0]
    return last is not None and last.type in LEAVING


def next_branch(branch: Node) -> Node | None:
    """What is tried only if this branch is not taken."""
    if branch.type in {"elif_clause", "expression_case"}:
        return branch.next_named_sibling
    if following := branch.child_by_field_name("alternative"):
        return following.named_children[-1] if following.type == "else_clause" else following
    parent = branch.parent
    statement = parent if parent and parent.type == "expression_statement" else branch
    following = statement.next_named_sibling if leaves(branch) else None
    is_wrapped = following and following.type == "expression_statement"
    return following.named_children[0] if following and is_wrapped else following


def ladder_faults(branch: Node, both: str) -> Iterator[tuple[str, list[tuple[Node, str]]]]:
    """For two neighbouring branches that bound one term from the same side."""
    following = next_branch(branch)
    tests = [test_of(branch), following and test_of(following)]
    first, second = (test and bound(test) for test in tests)
    if not (following and first and second) or first.term != second.term:
        return
    step = 1 if first.is_upper else -1
    if first.is_upper != second.is_upper or (second.number - first.number) * step < 5:
        return
    yield "wrong order", [(first.node, text(second.node)), (second.node, text(first.node))]
    term, strict = first.term, first.symbol[0]
    beyond = MIRRORED[strict]
    rest = next_branch(following)
    if rest is None:
        return
    # The value at the first edge now meets neither test, and drops past both.
    narrowed = f"{term} {beyond} {first.number} {both} {text(second.node)}"
    yield (
        "strict bounds",
        [(first.node, f"{term} {strict} {first.number}"), (second.node, narrowed)],
    )
    start = first.number + step * (2 if "=" in first.symbol else 1)
    yield "sliver", [(second.node, f"{term} {beyond}= {start} {both} {text(second.node)}")]


def guard_faults(branch: Node, both: str, either: str) -> Iterator[list[tuple[Node, str]]]:
    """`x < 0 or x > 9` with "and" never fires, and `x >= 0 and x <= 9` with "or" always does."""
    test = test_of(branch)
    if test is None or (symbol := operator(test := bare(test))) not in {both, either}:
        return
    left, joint, right = test.children
    one, other = bound(left), bound(right)
    if one and other and one.term == other.term and one.is_upper != other.is_upper:
        upper, lower = (one, other) if one.is_upper else (other, one)
        if upper.number != lower.number and (upper.number < lower.number) == (symbol == either):
            yield [(joint, both if symbol == either else either)]


def table_faults(table: Node) -> Iterator[list[tuple[Node, str]]]:
    """In rows that start `(0, 9)`, `(10, 19)`, the first is made to end at 10, or at 8."""
    rows = [[bare(cell) for cell in bare(row).named_children[:2]] for row in table.named_children]
    ranges = [[it for it in map(whole_number, row) if it is not None] for row in rows]
    if len(rows) < 3 or any(bare(row).type not in ROWS for row in table.named_children):
        return
    if all(len(it) == 2 and it[0] < it[1] for it in ranges):
        if all(before[1] + 1 == after[0] for before, after in pairwise(ranges)):
            yield from ([(rows[0][1], str(ranges[0][1] + step))] for step in (1, -1))


def is_named(table: Node) -> bool:
    holder = table.parent
    while holder and holder.type in WRAPPERS:
        holder = holder.parent
    return holder is not None and holder.type in DEFINITIONS


def faults(path: Path) -> Iterator[Fault]:
    root, grammar = parse(path), GRAMMARS[path.suffix]
    for _, function in functions(root):
        lines = (function.start_point.row + 1, function.end_point.row + 1)
        for branch in (it for it in descendants(function) if it.type in BRANCHES):
            for kind, rewrites in ladder_faults(branch, grammar.both):
                yield Fault(kind, path, lines, tuple(rewrites))
            for rewrites in guard_faults(branch, grammar.both, grammar.either):
                yield Fault("and/or guard", path, lines, tuple(rewrites))
    # A list that is only passed to a call, as in a test, is no table that is looked up in.
    for table in (it for it in descendants(root) if it.named_child_count >= 3 and is_named(it)):
        for rewrites in table_faults(table):
            yield Fault("table rows", path, (1, root.end_point.row + 1), tuple(rewrites))
