//! tree-sitter's grammar is the referee.

use super::parse;
use crate::languages::Syntax;
use crate::languages::tree::Tree;

const SAMPLE: &str = r#"
from __future__ import annotations
import os.path as p, sys
from a.b import (c as d, e)
from f import *

@wraps(g)
@x.y
class A(B, metaclass=(M)):
    """Text."""
    limit: int = 5
    a = b = (c, d) = e, *f

    async def m(self, a, b: int, /, c=1, *rest: str, d: T = (2), **more) -> None:
        global g, h
        async with a as b, (c) as d.e, f:
            x = [i async for i, (j, k) in (y) if i if not j for z in i]
        del a[0], b
        return await (x)

def f(a, *, b):
    if (a < b <= 3) and not a or b is not None or a not in {1, 2}:  # why
        a += -b ** 2 // (3 + 4)
    elif (n := len(a)) > 0x10:
        raise E("a" 'b', k=1.5e3, *a, **b) from None
    else:
        assert a, f"{a!r:>{b}} and {{b}} {b=}"
        # at the end
    for a, b in c, d:
        continue
    else:
        pass
    while True:
        yield from sum(x for x in (yield))
        break
    try:
        a[1:2, ::3].b(lambda x, y=1: x if y else ...)({**a, (b): c}, {k: v for k in a})
    except (A, B):
        nonlocal q; print(rb'\x', "", ((a)), ())
    finally:
        return
    match a, b:
        case [1 | -2, "a" as s, *rest] if s:
            pass
        case {"k": None, **rest} | P(0, x=Color.RED):
            pass
        case _:
            pass
"#;

/// One line for each node that is no comment, without the insides of texts.
fn outline(node: Syntax, depth: usize, lines: &mut Vec<String>) {
    let is_opaque =
        matches!(node.kind(), "string_content" | "wildcard_import" | "not in" | "is not")
            || node.kind().ends_with("_separator")
            || node.kind() == "format_specifier";
    let first_line = node.text().lines().next().unwrap_or_default();
    lines.push(format!("{depth} {}: {} `{first_line}`", node.role(), node.kind()));
    node.tokens().iter().filter(|_| !is_opaque).for_each(|it| outline(*it, depth + 1, lines));
}

fn outlined(tree: &Tree, text: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let statements = Syntax::root(tree, text).children();
    statements.into_iter().for_each(|it| outline(it, 0, &mut lines));
    lines.retain(|it| !it.contains(" block `"));
    lines
}

#[test]
fn the_tree_is_that_of_tree_sitter() {
    let referee = Tree::parse(SAMPLE, &tree_sitter_python::LANGUAGE.into()).unwrap();
    let (ours, theirs) = (outlined(&parse(SAMPLE).unwrap(), SAMPLE), outlined(&referee, SAMPLE));
    for (ours, theirs) in std::iter::zip(&ours, &theirs) {
        assert_eq!(ours, theirs);
    }
    assert_eq!(ours.len(), theirs.len());
}

fn whole_functions(text: &str) -> String {
    let (tree, mut names) = (parse(text).unwrap(), String::new());
    assert!(Syntax::root(&tree, text).has_error());
    Syntax::root(&tree, text).walk(|node| {
        if node.kind() == "function_definition" && !node.has_error() {
            names += node.field("name").unwrap().text();
        }
        true
    });
    names
}

#[test]
fn an_error_costs_only_the_function_that_holds_it() {
    for broken in [
        "x = (1 +",
        "if x:",
        "if x <",
        "return [1,",
        "x = 'a",
        "  y = 2",
        "z(a b)",
        "try:",
        "\"\"\"",
        "f(1,\n    return x",
        "else:",
        ")",
    ] {
        let text =
            format!("def a():\n    pass\ndef b():\n    x = 1\n    {broken}\ndef c():\n    pass\n");
        assert_eq!(whole_functions(&text), "ac", "{broken}");
        let methods = format!("class K:\n    {}", text.replace('\n', "\n    "));
        assert_eq!(whole_functions(&methods), "ac", "{broken}");
    }
    let documented = "def a():\n    \"\"\"\ndef c():\n    \"\"\"It's so.\"\"\"\n";
    assert_eq!(whole_functions(documented), "c");
    assert_eq!(whole_functions("def a():\n    pass\n$ 5\ndef c():\n    pass\n"), "ac");
}

#[test]
fn any_part_of_a_text_gives_a_well_formed_tree() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let start = random.usize(..SAMPLE.len());
        let end = (start + random.usize(..40)).min(SAMPLE.len());
        let text = [&SAMPLE[..start], &SAMPLE[end..]].concat();
        let tree = parse(&text).unwrap();
        assert!(tree.nodes.is_sorted_by_key(|it| it.start), "{text}");
        Syntax::root(&tree, &text).walk(|node| {
            assert!(node.parent().is_none_or(|it| it.span().contains(node.span())), "{text}");
            true
        });
    }
}

#[test]
fn a_file_that_would_outgrow_the_stack_is_refused() {
    for unit in ["(", "-", "lambda a, b: ", "a + "] {
        assert!(parse(&unit.repeat(400_000)).is_none(), "{unit}");
    }
    assert!(parse(&format!("x = [{}]", "-1, ".repeat(100_000))).is_some());
}
