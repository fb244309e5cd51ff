//! Unary tests: what a cell, a class or a domain says of one term.

use super::{Definition, Lowering, describe, is_number, names};
use crate::model::*;
use crate::specs::fence::ast::{Node, NodeKind, Range, Word};
use crate::specs::term::{Term, conjunction};

impl Lowering<'_> {
    pub(super) fn test(&mut self, node: &Node, term: &Term) -> Option<Expr> {
        let outer = self.scope.tested.replace(term.clone());
        let test = self.unary_test(node, term);
        self.scope.tested = outer;
        Some(self.within_limits(Term::test(test?), node.span)?.expr)
    }

    fn unary_test(&mut self, node: &Node, term: &Term) -> Option<Expr> {
        let is_list = matches!(term.ty.present(), Type::List(..));
        let mut all = |parts| self.each(parts, |it, part| it.test(part, term));
        match &node.kind {
            NodeKind::Anything => Some(Expr::truth(true)),
            NodeKind::And(parts) => all(parts).map(conjunction),
            NodeKind::Group(parts) | NodeKind::Or(parts) => all(parts).map(Expr::any),
            NodeKind::List(parts) if !is_list => all(parts).map(Expr::any),
            NodeKind::Not(inner) => Some(self.test(inner, term)?.not()),
            NodeKind::Bound(cmp, bound) => self.compare(term, *cmp, bound),
            NodeKind::Range(range) => self.range(range, node, term),
            NodeKind::Matches(pattern) => self.matches(term, pattern),
            NodeKind::Name(word) if self.means_anything(word, term) => Some(Expr::truth(true)),
            _ => self.own_class(node, term).unwrap_or_else(|| self.plain_test(node, term)),
        }
    }

    fn means_anything(&self, word: &Word, term: &Term) -> bool {
        let is_member =
            matches!(term.ty.present(), Type::Enum(of) if of.member(&word.name).is_some());
        let is_defined =
            is_member || self.is_variable(word) || self.classes.contains_key(&word.name);
        (word.is("any") || word.is("_")) && !is_defined
    }

    /// The test of the term's class that a node names, if it names one.
    pub(super) fn own_class(&mut self, node: &Node, term: &Term) -> Option<Option<Expr>> {
        let is_literal = match &node.kind {
            NodeKind::Name(word) => names::keyword(word).is_some(),
            NodeKind::Text(_) => *term.ty.present() == Type::Text,
            NodeKind::Literal => {
                is_number(&term.ty) && Num::parse(node.span.of(self.text)).is_some()
            }
            _ => false,
        };
        let classes = self.classes_of(term, &self.label(node).filter(|_| !is_literal)?);
        (!classes.is_empty()).then(|| self.class_among(&classes, node.span))
    }

    /// The `let` of this name, if it holds a unary test.
    pub(super) fn named_test(&self, word: &Word) -> Option<(usize, Span)> {
        let &(Definition::Let(at), declared) = self.variables.get(&word.name)? else { return None };
        self.spec.lets[at].value.as_ref()?.is_unary_test().then_some((at, declared))
    }

    /// A value that the term equals, a list that holds it, or a condition.
    fn plain_test(&mut self, node: &Node, term: &Term) -> Option<Expr> {
        if let Some((at, declared)) = node.as_word().and_then(|word| self.named_test(word)) {
            self.index.refer(node.span, declared);
            let applied = Definition::Applied(at, term.expr.clone(), term.ty.clone());
            return Some(term.defined.and(&self.lower(applied, node.span)?.expr));
        }
        self.refuse_dashed_range(node, term)?;
        let other = self.value(node, Some(&term.ty))?;
        let is_truth = node.as_word().is_some_and(|word| !self.is_variable(word))
            && other.expr.as_bool().is_some()
            && self.label(node).is_some_and(|name| !self.classes.contains_key(&name));
        match (other.ty.present(), term.ty.present()) {
            (Type::Bool, _) if !is_truth => self.about(term, other.is(true), node),
            (Type::List(..), ty) if !matches!(ty, Type::List(..)) => self.among(term, &other, node),
            _ => self.compare_terms(term, Cmp::Eq, other, node),
        }
    }

    /// A class of one input in the column of another is a slip, though it is a condition.
    fn about(&mut self, term: &Term, test: Expr, node: &Node) -> Option<Expr> {
        let is_class =
            |word: &Word| !self.is_variable(word) && self.classes.contains_key(&word.name);
        let is_foreign = test.input_mask() != 0 && test.input_mask() & term.expr.input_mask() == 0;
        if is_foreign && self.scope.partition.is_none() && node.as_word().is_some_and(is_class) {
            let message = format!("{} is not a class of {}", self.quote(node), self.show(term));
            return self.problems.report(node.span, message);
        }
        Some(test)
    }

    /// `18-64` would otherwise pass for -46.
    fn refuse_dashed_range(&mut self, node: &Node, term: &Term) -> Option<()> {
        let is_literal = |node: &Node| match &node.kind {
            NodeKind::Negative(inner) => matches!(inner.kind, NodeKind::Literal),
            kind => matches!(kind, NodeKind::Literal),
        };
        if let NodeKind::Arithmetic(low, rest) = &node.kind
            && let [("-", high)] = &rest[..]
            && is_literal(low)
            && is_literal(high)
            && term.ty.present().is_numeric()
        {
            let range = format!("[{}..{}]", low.span.of(self.text), high.span.of(self.text));
            return self.problems.replace(
                node.span,
                format!("A range is written `{range}`"),
                &range,
            );
        }
        Some(())
    }

    fn range(&mut self, range: &Range, node: &Node, term: &Term) -> Option<Expr> {
        let (holds_low, holds_high) = range.closed.unwrap_or((true, true));
        let mut end = |node: &Option<Node>, cmp| {
            let Some(node) = node.as_ref().filter(|node| !self.is_infinite(node)) else {
                return Some((None, term.has_value()));
            };
            let bound = self.value(node, Some(&term.ty))?;
            Some((bound.expr.value().cloned(), self.compare_terms(term, cmp, bound, node)?))
        };
        let low = end(&range.low, if holds_low { Cmp::Ge } else { Cmp::Gt });
        let high = end(&range.high, if holds_high { Cmp::Le } else { Cmp::Lt });
        let ((low, above), (high, below)) = (low?, high?);
        let order = match low.zip(high) {
            Some((Value::Member(_, low), Value::Member(_, high))) => Some(low.cmp(&high)),
            ends => ends.and_then(|(low, high)| low.order(&high)),
        };
        match order {
            Some(order) if order.is_gt() => self.reversed(range, node, term),
            Some(order) if order.is_eq() && !(holds_low && holds_high) => {
                let message = format!(
                    "{} is empty, since a round bracket leaves its end out",
                    self.quote(node)
                );
                self.problems.report(node.span, message)
            }
            _ => Some(conjunction([above, below])),
        }
    }

    fn is_infinite(&self, node: &Node) -> bool {
        match &node.kind {
            NodeKind::Anything => true,
            NodeKind::Negative(inner) => self.is_infinite(inner),
            NodeKind::Name(word) => {
                ["inf", "infinity", "Infinity", "∞"].iter().any(|it| word.is(it))
                    && !self.is_variable(word)
            }
            _ => false,
        }
    }

    fn reversed<T>(&mut self, range: &Range, node: &Node, term: &Term) -> Option<T> {
        let (low, high) =
            (range.low.as_ref()?.span.of(self.text), range.high.as_ref()?.span.of(self.text));
        let (holds_low, holds_high) = range.closed.unwrap_or((true, true));
        let message = format!("{} is empty, since it ends before it starts", self.quote(node));
        if *term.ty.present() == Type::Time(TimeKind::TimeOfDay) {
            let (from, until) =
                (if holds_low { ">=" } else { ">" }, if holds_high { "<=" } else { "<" });
            let better = format!("({from} {low}, {until} {high})");
            return self.problems.replace(
                node.span,
                format!("{message}. Across midnight it takes two tests"),
                &better,
            );
        }
        let (open, close) = (if holds_high { '[' } else { '(' }, if holds_low { ']' } else { ')' });
        self.problems.replace(node.span, message, &format!("{open}{high}..{low}{close}"))
    }

    pub(super) fn matches(&mut self, term: &Term, node: &Node) -> Option<Expr> {
        let pattern = self.value(node, Some(&Type::Text))?;
        let message = match pattern.expr.value().and_then(Value::as_text).map(Pattern::new) {
            _ if *term.ty.present() != Type::Text => {
                format!(
                    "`matches` needs a string, but {} is {}",
                    self.show(term),
                    describe(&term.ty)
                )
            }
            Some(Ok(pattern)) => return Some(term.matches(pattern)),
            Some(Err(reason)) => format!("This regular expression cannot be read: {reason}"),
            None => "`matches` needs a regular expression in quotes".to_owned(),
        };
        self.problems.report(node.span, message)
    }
}
