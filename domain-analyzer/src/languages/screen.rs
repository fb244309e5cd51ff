//! A quick look at a function's syntax, which spares most functions the analysis for warnings.
//!
//! A warning needs a test of order, two tests of one thing, a test of a table's rows, or a way to
//! fall off the end. The kinds of node are those of all the grammars.

use foldhash::HashSet;

use super::Syntax;

const ORDERING: &[&str] = &["<", "<=", ">", ">="];
const EQUATING: &[&str] = &["==", "!=", "===", "!==", "in", "not in", "is", "is not"];
const NAMES: &[&str] = &[
    "identifier",
    "attribute",
    "field_access",
    "field_expression",
    "member_expression",
    "selector_expression",
];
const SEARCHES: &[&str] =
    &["find", "find_map", "findFirst", "findIndex", "findLast", "position", "IndexFunc"];
const NOTHING: &[&str] = &["None", "nil", "null", "undefined"];

pub fn may_be_faulty(function: Syntax) -> bool {
    let (mut screen, mut found) = (Screen::default(), false);
    function.walk(|node| {
        found = found || screen.visit(node);
        !found
    });
    found || screen.has_test && may_fall_off(function)
}

#[derive(Default)]
struct Screen<'a> {
    /// Since they were last assigned.
    tested: HashSet<&'a str>,
    /// Where the test that was read last ends.
    read_to: usize,
    loop_end: usize,
    has_test: bool,
}

impl<'a> Screen<'a> {
    fn visit(&mut self, node: Syntax<'a>) -> bool {
        let kind = node.kind();
        match kind {
            "comparison_operator" | "binary_expression" if self.is_suspect(node) => return true,
            "identifier" | "field_identifier" | "property_identifier"
                if SEARCHES.contains(&node.text()) =>
            {
                return true;
            }
            "range_pattern" | "switch_case" | "case_clause" => return true,
            "range_expression" => return node.role() != "value",
            "token_tree" => {
                return ["< ", "> ", "<=", ">=", ".."].iter().any(|it| node.text().contains(it));
            }
            "short_var_declaration" | "assignment_statement" | "assignment" => {
                let targets = node.field("left").map_or("", Syntax::text).split(',');
                targets.for_each(|it| _ = self.tested.remove(it.trim()));
            }
            _ if is_loop(node) => self.loop_end = self.loop_end.max(node.span().end),
            _ => {}
        }
        if node.span().start < self.read_to || !is_test(node) {
            return false;
        }
        (self.has_test, self.read_to) = (true, node.span().end);
        let asks_a_row = node.span().start < self.loop_end && asks_a_variable(node);
        self.repeats_a_term(node) || asks_a_row
    }

    /// Whether a comparison can be at fault by itself.
    fn is_suspect(&self, comparison: Syntax) -> bool {
        let parts = comparison.tokens();
        let [left, operator, right] = parts[..] else { return true };
        let is_computed =
            |side: Syntax| side.kind().starts_with("binary") || side.kind().starts_with("paren");
        let in_loop = comparison.span().start < self.loop_end;
        match (operator.kind(), right.text()) {
            (">", "0") => is_computed(left),
            (operator, limit) if ORDERING.contains(&operator) => {
                let around = std::iter::successors(Some(comparison), |it| it.parent());
                let test = around.take(2).find(|it| it.role() == "condition");
                !test.and_then(Syntax::parent).is_some_and(is_loop)
                    || limit.starts_with(char::is_numeric)
            }
            (operator, other) if EQUATING.contains(&operator) && !NOTHING.contains(&other) => {
                in_loop || is_computed(left) || is_computed(right) || other.starts_with('-')
            }
            _ => false,
        }
    }

    fn repeats_a_term(&mut self, test: Syntax<'a>) -> bool {
        let mut repeats = false;
        test.walk(|node| {
            let is_term =
                NAMES.contains(&node.kind()) && !matches!(node.role(), "function" | "name");
            let is_plain_call = node.field("arguments").is_some_and(|it| it.text() == "()");
            let is_whole = asks_for_kind(node) || is_term || is_plain_call;
            let text = node.text();
            if is_whole
                && !matches!(text, "self" | "this")
                && !NOTHING.contains(&text)
                && node.role() != "attribute"
            {
                repeats |= !self.tested.insert(text);
            }
            !is_whole
        });
        repeats
    }
}

/// Whether a test has a call with arguments, such as `band.holds(n)` or `within(band, n)`.
fn asks_a_variable(test: Syntax) -> bool {
    let mut asks = false;
    test.walk(|node| {
        asks |= node.field("arguments").is_some_and(|it| {
            it.child("identifier").or(it.child("reference_expression")).is_some()
        }) && !asks_for_kind(node);
        true
    });
    asks
}

fn asks_for_kind(call: Syntax) -> bool {
    call.field("function").is_some_and(|it| ["isinstance", "hasattr"].contains(&it.text()))
}

fn is_loop(node: Syntax) -> bool {
    let kind = node.kind();
    ["for_", "while_", "enhanced_for", "generator"].iter().any(|it| kind.starts_with(it))
}

fn is_test(node: Syntax) -> bool {
    let is_testing =
        |it: Syntax| [ORDERING, EQUATING, &["&&", "||"]].iter().any(|all| all.contains(&it.kind()));
    match node.kind() {
        "comparison_operator" | "boolean_operator" => true,
        "binary_expression" if node.field("operator").is_some_and(is_testing) => true,
        _ => match (node.parent().map_or("", Syntax::kind), node.role()) {
            ("conditional_expression", _) => node
                .parent()
                .is_some_and(|it| it.children().get(1).is_some_and(|it| it.span() == node.span())),
            ("expression_case" | "expression_switch_statement" | "match_expression", "value") => {
                true
            }
            (_, role) => role == "condition",
        },
    }
}

/// Where a compiler does not see to that.
fn may_fall_off(function: Syntax) -> bool {
    let promised = function.field("return_type").map(|it| it.text().trim_start_matches([':', ' ']));
    let last = function.field("body").and_then(|body| body.children().pop());
    let ends = ["return_statement", "raise_statement", "throw_statement"];
    function.kind() != "function_item"
        && promised.is_some_and(|it| !matches!(it, "None" | "void"))
        && last.is_some_and(|it| !ends.contains(&it.kind()))
}

#[cfg(test)]
mod tests {
    use crate::files::{Cache, Sources};
    use crate::fixture::Fixture;
    use crate::languages::SourceFile;

    fn is_analysed(body: &str) -> bool {
        let files = Fixture::new(&format!("//- a.py\ndef f(a, b):\n    {body}\n"));
        let file =
            SourceFile::open(&Sources::new(&files, &Cache::default()), &Fixture::path("a.py"))
                .unwrap();
        file.may_be_faulty(&file.functions()[0])
    }

    #[test]
    fn tests_of_order_and_repeated_terms_are_analysed() {
        for test in
            ["a < 5", "a % 2 == 3", "a == 1 and a == 2", "small(a) or large(a)", "a.x or not a.x"]
        {
            assert!(is_analysed(&format!("return 1 if {test} else 2")), "{test}");
        }
        for test in ["a", "a is None or b == 'c'", "len(a) > 0 and b.x", "a.ok() and a.x and a.y"] {
            assert!(!is_analysed(&format!("return 1 if {test} else 2")), "{test}");
        }
    }
}
