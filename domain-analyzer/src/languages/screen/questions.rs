//! The smallest tests of a function, each as a question about one term.

use super::flow::{is_closure, is_connective, negates};
use crate::languages::Syntax;

const NOTHING: &[&str] = &["None", "nil", "null", "undefined"];
/// They give the same again, and are no helpers of the project's.
const BUILT_IN: &[&str] = &["isinstance", "issubclass", "hasattr", "getattr", "callable", "len"];

/// They order two values, as an operator does.
const COMPARING: &[&str] =
    &["compareTo", "compare", "cmp", "isBefore", "isAfter", "before", "after", "Before", "After"];
/// Parts of the names of methods that try a closure on one item after the other.
const SEARCHING: &[&str] = &["find", "filter", "position", "index", "while", "any", "some"];

#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub node: Syntax<'a>,
    pub term: Syntax<'a>,
    pub ask: Ask,
    pub other: Option<Syntax<'a>>,
    /// The node holds where the answer is no.
    pub is_denial: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ask {
    /// Zero, false or blank.
    Empty,
    Null,
    Equal,
    Among,
    Below,
    AtMost,
    /// The term is a call, behind which there may be any test.
    Helper,
}

pub struct Questions<'a>(pub Vec<Question<'a>>);

impl Question<'_> {
    pub fn is_ordering(&self) -> bool {
        matches!(self.ask, Ask::Below | Ask::AtMost)
    }
}

impl<'a> Questions<'a> {
    /// `None` if it tests in a way that only the analysis can read.
    pub fn of(function: Syntax<'a>) -> Option<Self> {
        let (mut found, mut is_readable) = (Self(Vec::new()), true);
        function.walk(|node| {
            if node.role() == "condition" {
                found.test(node);
            }
            let is_own = node.at == function.at || node.kind() != "function_definition";
            is_readable &= found.visit(node).is_some();
            is_readable && is_own
        });
        is_readable.then_some(found)
    }

    fn visit(&mut self, node: Syntax<'a>) -> Option<()> {
        match node.kind() {
            "comparison_operator" | "binary_expression" | "boolean_operator" => {
                let mut parts = node.all_tokens();
                let Some(mut left) = parts.next() else { return Some(()) };
                while let Some((operator, right)) = parts.next().zip(parts.next()) {
                    match operator.kind() {
                        "and" | "or" | "&&" | "||" => _ = [left, right].map(|it| self.test(it)),
                        operator => self.comparison(node, left, operator, right),
                    }
                    left = right;
                }
            }
            "conditional_expression" => self.test(*node.children().get(1)?),
            "if_clause" | "assert_statement" => self.test(*node.children().first()?),
            "switch_case" | "expression_case" => self.case(node)?,
            "switch_expression" | "match_expression" => {
                let subject = bare(node.field("condition").or(node.field("value"))?).text();
                if self.0.iter().any(|it| it.is_ordering() && it.term.text() == subject) {
                    return None;
                }
            }
            "argument_list" | "arguments" => self.call(node)?,
            "range_pattern" | "case_clause" | "guard" => return None,
            "match_pattern" if node.field("condition").is_some() => return None,
            "range_expression" if node.parent()?.kind() == "parenthesized_expression" => {
                return None;
            }
            "token_tree"
                if node.all_tokens().any(|it| {
                    ask_of(it.text()).is_some_and(|it| it.0 != Ask::Equal)
                        || it.text().starts_with("..")
                }) =>
            {
                return None;
            }
            _ => {}
        }
        Some(())
    }

    fn call(&mut self, arguments: Syntax<'a>) -> Option<()> {
        let name = arguments.at_index(arguments.at - 1).text();
        for closure in arguments.all_tokens().filter(|it| is_closure(*it)) {
            let is_a_test = SEARCHING.iter().any(|it| name.to_lowercase().contains(it));
            let body = closure.field("body").filter(|_| is_a_test);
            let asked = |node| Question {
                node,
                term: node,
                ask: Ask::Helper,
                other: None,
                is_denial: false,
            };
            self.0.extend(body.map(asked));
        }
        (!COMPARING.contains(&name)).then_some(())
    }

    fn case(&mut self, case: Syntax<'a>) -> Option<()> {
        let labels = case.field("value")?;
        let is_list = labels.kind() == "expression_list";
        let switch = case.outward().find(|it| it.kind().ends_with("switch_statement"))?;
        let subject = switch.field("value").map(bare).filter(|it| it.text() != "true");
        for label in if is_list { labels.children() } else { vec![labels] } {
            match subject {
                Some(subject) => self.comparison(label, subject, "==", label),
                None => self.test(label),
            }
        }
        Some(())
    }

    /// Comparisons and junctions are read where the walk meets them.
    fn test(&mut self, mut node: Syntax<'a>) {
        while (negates(node) || node.kind() == "parenthesized_expression")
            && let Some(inner) = node.all_tokens().filter(|it| it.is_named()).last()
        {
            node = inner;
        }
        let is_compared = node.kind() == "comparison_operator"
            || node.field("operator").is_some_and(|it| ask_of(it.kind()).is_some());
        if is_compared || is_connective(node) || is_literal(node) {
            return;
        }
        let plain = Question { node, term: node, ask: Ask::Empty, other: None, is_denial: true };
        let arguments = node.field("arguments").map(Syntax::children).unwrap_or_default();
        let callee = node.field("function").or(node.field("object"));
        self.0.push(match (callee, &arguments[..]) {
            (Some(callee), _) if BUILT_IN.contains(&callee.text()) => plain,
            (_, []) => plain,
            (Some(term), [only]) if is_literal(*only) => {
                Question { term, ask: Ask::Among, other: Some(*only), is_denial: false, ..plain }
            }
            // `"a".equals(text)`
            (Some(other), [term]) if is_literal(other) => Question {
                term: *term,
                ask: Ask::Equal,
                other: Some(other),
                is_denial: false,
                node,
            },
            _ => Question { ask: Ask::Helper, is_denial: false, ..plain },
        });
    }

    fn comparison(&mut self, node: Syntax<'a>, left: Syntax<'a>, sign: &str, right: Syntax<'a>) {
        let Some((ask, is_denial)) = ask_of(sign) else { return };
        let (left, right) = (bare(left), bare(right));
        let mirrored = match ask {
            Ask::Below => Some((Ask::AtMost, !is_denial)),
            Ask::AtMost => Some((Ask::Below, !is_denial)),
            Ask::Equal => Some((ask, is_denial)),
            _ => None,
        };
        for (term, other, asked) in [(left, right, Some((ask, is_denial))), (right, left, mirrored)]
        {
            let is_term = !is_literal(term) || ask == Ask::Among;
            let Some((ask, is_denial)) = asked.filter(|_| is_term) else { continue };
            let other = Some(other).filter(|it| !NOTHING.contains(&it.text()));
            let ask = if other.is_none() { Ask::Null } else { ask };
            self.0.push(Question { node, term, ask, other, is_denial });
        }
    }
}

fn ask_of(operator: &str) -> Option<(Ask, bool)> {
    Some(match operator {
        "<" => (Ask::Below, false),
        "<=" => (Ask::AtMost, false),
        ">" => (Ask::AtMost, true),
        ">=" => (Ask::Below, true),
        "==" | "===" | "is" => (Ask::Equal, false),
        "!=" | "!==" | "is not" => (Ask::Equal, true),
        "in" => (Ask::Among, false),

        "not in" => (Ask::Among, true),
        _ => return None,
    })
}

/// Without parentheses, and for `(n = next())` the variable.
fn bare(mut node: Syntax) -> Syntax {
    while matches!(
        node.kind(),
        "parenthesized_expression" | "assignment_expression" | "named_expression"
    ) && let Some(inner) = node.all_tokens().find(|it| it.is_named())
    {
        node = inner;
    }
    node
}

pub fn is_literal(node: Syntax) -> bool {
    let text = node.text();
    let is_quoted = node.kind().contains("string") || text.starts_with('\'') && node.is_leaf();
    is_quoted
        || number(node).is_some()
        || NOTHING.contains(&text)
        || matches!(text, "true" | "false" | "True" | "False")
}

/// Of a literal, or of a character.
pub fn number(node: Syntax) -> Option<f64> {
    let text = node.text();
    let (sign, digits) = text.strip_prefix('-').map_or((1.0, text), |rest| (-1.0, rest));
    let plain = || digits.trim_end_matches(['l', 'L']).replace('_', "");
    let size = match digits.as_bytes() {
        [b'\'', letter, b'\''] => f64::from(*letter),
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&plain()[2..], 16).ok()? as f64,
        [b'0', b'0'..=b'9', ..] => return None,
        [b'0'..=b'9', ..] => plain().parse().ok()?,
        _ => return None,
    };
    Some(sign * size)
}
