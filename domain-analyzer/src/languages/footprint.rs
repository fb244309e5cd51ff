//! The part of a function's text that can matter to code which does not call it.
//!
//! Assignments, calls and declarations can: they make a table variable, or give a class a field.
//! What a condition compares cannot, and nor can a comment. The kinds of node are those of all
//! the grammars, and any kind that is not listed counts as one that matters.

use super::Syntax;
use crate::model::Span;

const COMPARING: &[&str] = &["<", "<=", ">", ">=", "==", "!=", "===", "!=="];
const JOINING: &[&str] = &["and", "or", "&&", "||"];

/// These only read their operands.
const READING: &[&str] = &[
    "attribute",
    "binary_expression",
    "binary_operator",
    "boolean_operator",
    "char_literal",
    "comparison_operator",
    "field_access",
    "field_expression",
    "interpreted_string_literal",
    "member_expression",
    "negative_literal",
    "not_operator",
    "parenthesized_expression",
    "range_pattern",
    "scoped_identifier",
    "selector_expression",
    "string",
    "string_content",
    "string_literal",
    "tuple",
    "unary_expression",
    "unary_operator",
];

pub fn footprint(function: Syntax, file_text: &str) -> String {
    let mut holes = Vec::new();
    find_holes(function, false, &mut holes);
    holes.push(Span::at(function.span().end));
    let mut from = function.span().start;
    let mut text = String::new();
    for hole in holes {
        text += Span::new(from, hole.start).of(file_text);
        from = hole.end;
    }
    text
}

/// Lists in order what does not matter.
fn find_holes(node: Syntax, in_test: bool, holes: &mut Vec<Span>) {
    let is_hole = (in_test || is_test(node) || is_docstring(node)) && only_reads(node);
    let mut from = node.span().start;
    for child in node.all_children() {
        if is_hole {
            holes.push(Span::new(from, child.span().start));
            from = child.span().end;
        }
        match child.kind() {
            kind if kind.ends_with("comment") || JOINING.contains(&kind) => {
                holes.push(child.span())
            }
            _ => find_holes(child, is_hole, holes),
        }
    }
    holes.extend(is_hole.then(|| Span::new(from, node.span().end)));
}

fn is_test(node: Syntax) -> bool {
    node.role() == "condition"
        || matches!(node.kind(), "comparison_operator" | "range_pattern")
        || node.field("operator").is_some_and(|it| COMPARING.contains(&it.kind()))
}

fn is_docstring(node: Syntax) -> bool {
    node.kind() == "string" && node.parent().is_some_and(|it| it.kind() == "expression_statement")
}

fn only_reads(node: Syntax) -> bool {
    let may_change_it = || node.text().starts_with('&') || node.text().starts_with("delete");
    node.is_leaf()
        || READING.contains(&node.kind()) && !(node.kind() == "unary_expression" && may_change_it())
}
