//! Comparisons, and expressions where only their truth counts.

use super::{Lowering, compare, unknown};
use crate::languages::Syntax;
use crate::languages::python::outline::bare;
use crate::model::*;

impl Lowering<'_> {
    pub(super) fn condition(&mut self, condition: Syntax) -> Node {
        let (node, span) = (bare(condition), bare(condition).span());
        match (node.kind(), node.field("operator").map(Syntax::text)) {
            ("boolean_operator", Some(word)) => {
                let operands = chain(node, word).into_iter().map(|it| self.condition(it)).collect();
                if word == "and" { Node::all(span, operands) } else { Node::any(span, operands) }
            }
            _ => truth_of(self.expression(node)),
        }
    }

    /// `a < b <= c` is `a < b and b <= c`, with `b` evaluated once.
    pub(super) fn comparison(&mut self, comparison: Syntax) -> Node {
        let (operands, operators) = (comparison.children(), comparison.fields("operators"));
        let Some(first) = operands.first() else {
            return unknown(comparison.span(), Type::Bool, Vec::new());
        };
        let (mut left, mut links) = (Some(self.expression(*first)), Vec::new());
        for (at, (pair, operator)) in operands.windows(2).zip(&operators).enumerate() {
            let (mut right, mut next) = (self.expression(pair[1]), None);
            if at + 1 < operators.len() {
                let again;
                (right, again) = self.scopes.reuse(right);
                next = Some(again);
            }
            let span = pair[0].span().to(pair[1].span());
            links.extend(left.map(|left| self.link(span, left, operator.kind(), right)));
            left = next;
        }
        Node::all(comparison.span(), links)
    }

    fn link(&mut self, span: Span, left: Node, operator: &str, right: Node) -> Node {
        match (operator, Cmp::from_symbol(operator)) {
            // The class of an object has a say, so it is not folded.
            (_, Some(cmp))
                if [&left, &right].iter().any(|it| it.value().and_then(Value::class).is_some()) =>
            {
                Node { span, kind: NodeKind::Apply(Op::Compare(cmp), vec![left, right]) }
            }
            (_, Some(cmp)) => compare(span, left, cmp, right),
            ("in", _) => self.contains(span, right, left),
            ("not in", _) => self.contains(span, right, left).negated(),
            ("is", _) => self.identity(span, left, Cmp::Eq, right),
            ("is not", _) => self.identity(span, left, Cmp::Ne, right),
            _ => unknown(span, Type::Bool, vec![left, right]),
        }
    }

    fn contains(&mut self, span: Span, container: Node, item: Node) -> Node {
        // The item is evaluated first, though the operation takes it last.
        let mut setup = Vec::new();
        let item = match container.value() {
            Some(_) => item,
            None => self.scopes.repeatable(item, &mut setup),
        };
        Node::block(span, setup, Node::apply(span, Op::Contains, vec![container, item]))
    }

    /// Identity is equality for values of which there is only one.
    pub(super) fn identity(&mut self, span: Span, left: Node, cmp: Cmp, right: Node) -> Node {
        let is_single = |node: &Node| matches!(node.value(), Some(Value::Null | Value::Member(..)));
        if let (Some(found), Some(Value::Null)) = (as_match(&left), right.value()) {
            let found = Node { span, ..found.clone() };
            return if cmp == Cmp::Ne { found } else { found.negated() };
        }
        match right.value() {
            _ if is_single(&left) || is_single(&right) => compare(span, left, cmp, right),
            Some(Value::Bool(_)) if self.ty(&left) == Type::Bool => compare(span, left, cmp, right),
            Some(Value::Bool(_)) => {
                // `1 == True`, but `1 is not True`.
                let (first, again) = self.scopes.reuse(left);
                let is_bool = Node::apply(span, Op::Is(Kind::Bool), vec![first]);
                let same = Node::all(span, vec![is_bool, compare(span, again, Cmp::Eq, right)]);
                if cmp == Cmp::Eq { same } else { same.negated() }
            }
            _ => {
                let same = Node::apply(span, Op::Native(&IDENTICAL), vec![left, right]);
                if cmp == Cmp::Eq { same } else { same.negated() }
            }
        }
    }
}

pub fn truth_of(value: Node) -> Node {
    // As a pattern, "is not blank" can be solved exactly.
    if let NodeKind::Apply(Op::Trim, text) = &value.kind
        && let Ok(not_blank) = Pattern::new(r"(?s).*[^\s\x1c-\x1f].*")
    {
        return Node::apply(value.span, Op::Matches(not_blank), text.clone());
    }
    as_match(&value).cloned().unwrap_or_else(|| value.truthy(Truth::Python))
}

/// The test behind the result of `re.match` and its like.
fn as_match(node: &Node) -> Option<&Node> {
    let NodeKind::Apply(Op::If, parts) = &node.kind else { return None };
    let [test, found, missed] = &parts[..] else { return None };
    let NodeKind::Block(_, found) = &found.kind else { return None };
    let is_match = matches!(found.value(), Some(Value::Record(of, _)) if of.home.is_none());
    (is_match && missed.value() == Some(&Value::Null)).then_some(test)
}

/// The operands of `a and b and c`.
fn chain<'a>(mut node: Syntax<'a>, word: &str) -> Vec<Syntax<'a>> {
    let mut operands = Vec::new();
    while node.field("operator").is_some_and(|it| it.text() == word)
        && let (Some(left), Some(right)) = (node.field("left"), node.field("right"))
    {
        operands.push(right);
        node = left;
    }
    operands.push(node);
    operands.reverse();
    operands
}
