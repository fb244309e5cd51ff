"""What planting and counting must know of each language. It shares nothing with the analyzer."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

ORDERINGS = {"<", "<=", ">", ">="}
COMPARISONS = ORDERINGS | {"==", "!=", "===", "!=="}
FUNCTIONS = {
    "function_definition",
    "function_declaration",
    "function_item",
    "method_declaration",
    "method_definition",
}
# These count as functions where a variable gives them a name.
FUNCTION_VALUES = {"arrow_function", "function_expression"}
TEST_FOLDERS = {"test", "tests", "testing", "__tests__", "benches"}


@dataclass(frozen=True)
class Grammar:
    language: str
    parser: Parser
    both: str = "&&"
    either: str = "||"


GRAMMARS = {
    ".py": Grammar("python", Parser(Language(tree_sitter_python.language())), "and", "or"),
    ".js": Grammar("typescript", Parser(Language(tree_sitter_javascript.language()))),
    ".ts": Grammar("typescript", Parser(Language(tree_sitter_typescript.language_typescript()))),
    ".rs": Grammar("rust", Parser(Language(tree_sitter_rust.language()))),
    ".java": Grammar("java", Parser(Language(tree_sitter_java.language()))),
    ".go": Grammar("go", Parser(Language(tree_sitter_go.language()))),
}


def source_files(folder: Path, language: str) -> list[Path]:
    """Those that people wrote, without the tests."""

    def counts(path: Path) -> bool:
        grammar = GRAMMARS.get(path.suffix)
        if grammar is None or grammar.language != language or not path.is_file():
            return False
        is_test = path.stem.startswith("test_") or path.stem.endswith(("_test", ".test", ".spec"))
        header = path.read_bytes()[:600].lower()
        is_made = b"generated" in header or path.stem.endswith((".min", ".d"))
        return not (is_test or is_made or TEST_FOLDERS & set(path.relative_to(folder).parts))

    return sorted(filter(counts, folder.rglob("*")))


def parse(path: Path) -> Node:
    return GRAMMARS[path.suffix].parser.parse(path.read_bytes()).root_node


def text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending.extend(reversed(node.named_children))


def operator(node: Node) -> str:
    """That of an expression with two operands, or else nothing."""
    is_binary = node.type in {"binary_expression", "comparison_operator", "boolean_operator"}
    return node.children[1].type if is_binary and node.child_count == 3 else ""


def function_name(node: Node) -> Node | None:
    if node.type in FUNCTION_VALUES and node.parent and node.parent.type == "variable_declarator":
        return node.parent.child_by_field_name("name")
    return node.child_by_field_name("name") if node.type in FUNCTIONS else None


def functions(node: Node) -> Iterator[tuple[str, Node]]:
    """The named functions that are in no other function, and in no module of tests."""
    for child in node.named_children:
        if name := function_name(child):
            yield text(name), child
        elif not (child.type == "mod_item" and "test" in text(child).partition("{")[0]):
            yield from functions(child)


def has_comparison(function: Node) -> bool:
    return any(
        node.type == "comparison_operator" or operator(node) in COMPARISONS
        for node in descendants(function)
    )


def is_callable(function: Node, path: Path) -> bool:
    """False for a Java method that is private. Fencepost names the other obstacles itself."""
    modifiers = function.named_children[0] if path.suffix == ".java" else None
    return not (modifiers and any(it.type == "private" for it in modifiers.children))
