//! Expressions.

use super::{Lowering, describe, is_number};
use crate::model::*;
use crate::specs::TokenKind;
use crate::specs::fence::ast::{Node, NodeKind, Word};
use crate::specs::fence::literals;
use crate::specs::fence::problems::excerpt;
use crate::specs::term::{Term, conjunction};

/// Parts of an expression once every name in it is spelled out.
const MAX_SIZE: usize = 50_000;

impl Lowering<'_> {
    /// `like` is the type that is wanted, which gives a bare word or a text its meaning.
    pub(super) fn value(&mut self, node: &Node, like: Option<&Type>) -> Option<Term> {
        if let Some(Type::Enum(of)) = like.map(Type::present)
            && let Some(member) =
                self.label(node).and_then(|name| self.member(of, &name, node.span))
        {
            return Some(member);
        }
        let term = match &node.kind {
            NodeKind::Name(word) => self.name(word, like)?,
            NodeKind::Literal => match literals::read(node.span.of(self.text)) {
                Ok(value) => Term::constant(value),
                Err(what) => self
                    .problems
                    .report(node.span, format!("{} is not {what}", self.quote(node)))?,
            },
            NodeKind::Text(text) => match like.map(Type::present) {
                Some(Type::Time(kind)) => self.time(*kind, text, node)?,
                _ => Term::constant(Value::text(text.as_str())),
            },
            NodeKind::Field(base, word) => self.dotted(base, word)?,
            NodeKind::Index(base, position) => self.item(base, position)?,
            NodeKind::Call(name, args) => self.call(name, args, node.span)?,
            NodeKind::Negative(operand) => self.negative(operand, like)?,
            NodeKind::Arithmetic(first, rest) => self.arithmetic(first, rest)?,
            NodeKind::If(parts) => self.choice(parts, like)?,
            NodeKind::List(items) if !node.is_unary_test() => self.list(items, like)?,
            NodeKind::Group(only) if only.len() == 1 => self.value(&only[0], like)?,
            _ => Term::test(self.logic(node)?),
        };
        self.within_limits(term, node.span)
    }

    pub(super) fn within_limits(&mut self, term: Term, span: Span) -> Option<Term> {
        if term.expr.size().max(term.defined.size()) > MAX_SIZE {
            let message = format!(
                "This is too large to check: it has over {MAX_SIZE} parts once its names are spelled out"
            );
            return self.problems.report(span, message);
        }
        Some(term)
    }

    pub(super) fn condition(&mut self, node: &Node) -> Option<Expr> {
        let term = self.value(node, None)?;
        if *term.ty.present() != Type::Bool {
            let message =
                format!("Expected a condition, but {} is {}", self.quote(node), describe(&term.ty));
            return self.problems.report(node.span, message);
        }
        Some(term.is(true))
    }

    fn logic(&mut self, node: &Node) -> Option<Expr> {
        Some(match &node.kind {
            NodeKind::Not(operand) => self.condition(operand)?.not(),
            NodeKind::And(parts) => conjunction(self.each(parts, Self::condition)?),
            NodeKind::Or(parts) => Expr::any(self.each(parts, Self::condition)?),
            NodeKind::Implies(premise, conclusion) => {
                let (premise, conclusion) = (self.condition(premise), self.condition(conclusion));
                premise?.not().or(&conclusion?)
            }
            NodeKind::Compare(first, rest) => {
                let lefts = std::iter::once(&**first).chain(rest.iter().map(|(_, node)| node));
                let links =
                    lefts.zip(rest).map(|(left, (cmp, right))| self.comparison(left, *cmp, right));
                conjunction(links.collect::<Option<Vec<_>>>()?)
            }
            NodeKind::In(item, within) if self.is_container(within, item) => {
                self.contains(within, item)?
            }
            NodeKind::In(subject, test) | NodeKind::Satisfies(subject, test) => {
                let term = self.value(subject, None)?;
                self.test(test, &term)?
            }
            NodeKind::Quantifier { name, item, list, test } => {
                self.quantifier(name, item, list, test)?
            }
            _ => {
                let input = self.subject.inputs.first().map_or("x", |input| &*input.name);
                let test = self.one_line(node.span);
                let link = if matches!(node.kind, NodeKind::Bound(..) | NodeKind::Matches(_)) {
                    ""
                } else {
                    "in "
                };
                let example = excerpt(&format!("{input} {link}{test}"));
                return self
                    .problems
                    .report(node.span, format!("Say what is tested here, as in {example}"));
            }
        })
    }

    /// Whether `item in within` looks into a list or a string, as against applying a unary test.
    fn is_container(&self, within: &Node, item: &Node) -> bool {
        let is_computed = match &within.kind {
            NodeKind::Name(word) => self.is_variable(word) && self.named_test(word).is_none(),
            NodeKind::Field(_, word) => !self.classes.contains_key(&word.name),
            NodeKind::Index(..) | NodeKind::Call(..) => true,
            _ => false,
        };
        is_computed || (matches!(within.kind, NodeKind::Text(_)) && !self.is_loose(item))
    }

    /// Whether the node takes its meaning from what it is compared with.
    pub(super) fn is_loose(&self, node: &Node) -> bool {
        match &node.kind {
            NodeKind::Name(word) => !self.is_variable(word),
            kind => matches!(kind, NodeKind::Text(_) | NodeKind::Literal | NodeKind::List(_)),
        }
    }

    fn comparison(&mut self, left: &Node, cmp: Cmp, right: &Node) -> Option<Expr> {
        if self.is_loose(left) && !self.is_loose(right) {
            return self.comparison(right, cmp.mirrored(), left);
        }
        let term = self.value(left, None)?;
        self.compare(&term, cmp, right)
    }

    pub(super) fn compare(&mut self, term: &Term, cmp: Cmp, node: &Node) -> Option<Expr> {
        if !cmp.is_ordering()
            && let Some(class) = self.own_class(node, term)
        {
            return class
                .map(|test| if cmp == Cmp::Eq { test } else { term.has_value().and(&test.not()) });
        }
        let other = self.value(node, Some(&term.ty))?;
        self.compare_terms(term, cmp, other, node)
    }

    /// `node` is where `other` is written.
    pub(super) fn compare_terms(
        &mut self,
        term: &Term,
        cmp: Cmp,
        other: Term,
        node: &Node,
    ) -> Option<Expr> {
        if other.is_null() && !cmp.is_ordering() {
            if term.has_value().as_bool() == Some(true) && term.expr.value().is_none() {
                let message = format!(
                    "{} is never null. To allow it, make its type optional: `{}?`",
                    self.show(term),
                    term.ty
                );
                return self.problems.report(node.span, message);
            }
            return Some(term.compare(cmp, &other));
        }
        let other = self.alike(term, other, node)?;
        match (term.ty.present(), other.expr.value()) {
            (Type::Enum(of), None) if cmp.is_ordering() && of.members.len().pow(2) > MAX_SIZE => {
                self.problems
                    .report(node.span, "These enums have too many members to compare by order")
            }
            (Type::Enum(_), _) if cmp.is_ordering() && term.ty.present() == other.ty.present() => {
                Some(compare_members(term, cmp, &other))
            }
            (Type::Bool | Type::List(..) | Type::Record(_) | Type::Enum(_), _)
                if cmp.is_ordering() =>
            {
                let (shown, ty) = (self.show(term), describe(&term.ty));
                self.problems.report(
                    node.span,
                    format!("{shown} is {ty}, which `{}` cannot compare", cmp.symbol()),
                )
            }
            (_, Some(Value::List(_, items))) if items.is_empty() => {
                let length = Term::apply(Op::Len(Unit::Chars), &[term], Type::INT);
                Some(length.compare(cmp, &Term::constant(Value::int(0))))
            }
            _ => Some(term.compare(cmp, &other)),
        }
    }

    /// `other`, written at `node`, as something that can be compared with `term`.
    pub(super) fn alike(&mut self, term: &Term, other: Term, node: &Node) -> Option<Term> {
        let ty = term.ty.present();
        let converted = match (ty, other.expr.value()) {
            (Type::Enum(of), Some(value @ (Value::Member(..) | Value::Text(_)))) => {
                of.member(&value.unquoted())
            }
            (Type::Time(TimeKind::Duration), Some(Value::Int(zero))) if zero.is_zero() => {
                Some(Value::Time(TimeKind::Duration, 0))
            }
            _ if are_alike(ty, &other.ty) => return Some(other),
            _ => None,
        };
        converted.map(Term::constant).or_else(|| self.mismatch(term, &other, node))
    }

    fn mismatch<T>(&mut self, term: &Term, other: &Term, node: &Node) -> Option<T> {
        let (shown, wanted, written) =
            (self.show(term), describe(&term.ty), node.span.of(self.text));
        let message =
            format!("{shown} is {wanted}, but {} is {}", self.quote(node), describe(&other.ty));
        match (term.ty.present(), &node.kind) {
            (Type::Enum(of), NodeKind::Text(text)) => {
                let message = format!("{} is not a member of {shown}", self.quote(node));
                let members = of.members.iter().map(|(name, _)| &**name);
                self.problems.unknown(
                    (text, node.span),
                    &message,
                    members,
                    &format!("Expected {wanted}"),
                )
            }
            (Type::Text, NodeKind::Literal) => {
                self.problems.replace(node.span, message, &format!("\"{written}\""))
            }
            (ty, NodeKind::Text(text)) if is_number(ty) && Num::parse(text).is_some() => {
                self.problems.replace(node.span, message, text)
            }
            (Type::Time(TimeKind::Duration), NodeKind::Literal) if is_number(&other.ty) => {
                self.problems.report(
                    node.span,
                    format!("{message}. Give it a unit, as in `{written}m` or `{written}d`"),
                )
            }
            (Type::List(..), _) if is_number(&other.ty) => self.problems.report(
                node.span,
                format!("{message}. For its length, write `len({})`", term.expr),
            ),
            _ => self.problems.report(node.span, message),
        }
    }

    /// A term's name for a message. An item goes by the name that its `all` or `any` gave it.
    pub(super) fn show(&self, term: &Term) -> String {
        let item = self.scope.items.iter().find(|(_, item)| item.expr == term.expr);
        excerpt(&item.map_or_else(|| term.expr.to_string(), |(word, _)| word.name.to_string()))
    }

    pub(super) fn time(&mut self, kind: TimeKind, text: &str, node: &Node) -> Option<Term> {
        let example = match kind {
            TimeKind::Date => "2024-01-31",
            TimeKind::TimeOfDay => "09:30",
            TimeKind::Duration => "2h30m",
            TimeKind::DateTime => "2024-01-31T09:30:00",
            TimeKind::Months => "P1Y6M",
            TimeKind::Days => "30d",
        };
        literals::time(kind, text).map(Term::constant).or_else(|| {
            let (found, wanted) = (self.quote(node), describe(&Type::Time(kind)));
            self.problems.report(node.span, format!("{found} is not {wanted} such as {example}"))
        })
    }

    fn choice(&mut self, [test, yes, no]: &[Node; 3], like: Option<&Type>) -> Option<Term> {
        let (test, then) = (self.condition(test), self.value(yes, like));
        let hint = then.as_ref().filter(|it| !it.is_null()).map(|it| &it.ty);
        let otherwise = self.value(no, like.or(hint));
        let (test, then, otherwise) = (test?, then?, otherwise?);
        let otherwise = if then.is_null() || otherwise.is_null() {
            otherwise
        } else {
            self.alike(&then, otherwise, no)?
        };
        let ty = then.ty.join(&otherwise.ty);
        let (then, otherwise) = (then.fitted_to(&ty), otherwise.fitted_to(&ty));
        let defined = Expr::choose(test.clone(), then.defined, otherwise.defined);
        Some(Term { expr: Expr::choose(test, then.expr, otherwise.expr), ty, defined })
    }

    fn list(&mut self, nodes: &[Node], like: Option<&Type>) -> Option<Term> {
        let like = if let Some(Type::List(_, item)) = like.map(Type::present) {
            Some(&**item)
        } else {
            None
        };
        let mut items = self.each(nodes, |it, node| {
            let item = it.value(node, like)?;
            // Lists of named lists would double in size unseen, since a constant counts as one part.
            if matches!(item.ty.present(), Type::List(..))
                && !matches!(node.kind, NodeKind::List(_))
            {
                return it.problems.report(node.span, "A list in a list must be written out");
            }
            Some(like.map_or(item.clone(), |like| item.fitted_to(like)))
        })?;
        let ty = items.iter().map(|item| item.ty.clone()).reduce(|a, b| a.join(&b));
        let defined = Expr::all(items.iter().map(|item| item.defined.clone()));
        let expr =
            Expr::apply(Op::MakeList(Shape::List), items.drain(..).map(|item| item.expr).collect());
        Some(Term { expr, ty: Type::list(ty.unwrap_or(Type::Any)), defined })
    }

    fn quantifier(&mut self, name: &Word, item: &Word, list: &Node, test: &Node) -> Option<Expr> {
        let items = self.value(list, None)?;
        let Type::List(_, ty) = items.ty.present() else {
            let message = format!(
                "`{}` needs a list, but {} is {}",
                name.name,
                self.quote(list),
                describe(&items.ty)
            );
            return self.problems.report(list.span, message);
        };
        // Above the items of a list that is being tested, too.
        let tested = self.scope.tested.iter().chain(self.scope.items.iter().map(|(_, term)| term));
        let levels =
            tested.flat_map(|term| term.expr.parts()).filter_map(|part| match part.kind() {
                ExprKind::Item(level) => Some(level.saturating_add(1)),
                _ => None,
            });
        let level = levels.max().unwrap_or(0);
        self.index.declare(item, TokenKind::Variable, Some(Type::clone(ty)));
        self.scope.items.push((item.clone(), Term::new(Expr::item(level), Type::clone(ty))));
        let test = self.condition(test);
        self.scope.items.pop();
        let every = |test| Expr::apply(Op::Every(level), vec![items.expr.clone(), test]);
        Some(items.has_value().and(&match &*name.name {
            "all" => every(test?),
            "any" => every(test?.not()).not(),
            _ => every(test?.not()),
        }))
    }
}

fn are_alike(a: &Type, b: &Type) -> bool {
    match (a.present(), b.present()) {
        (Type::List(_, a), Type::List(_, b)) => {
            **a == Type::Any || **b == Type::Any || are_alike(a, b)
        }
        (Type::Enum(a), Type::Enum(b)) => {
            a.members.iter().any(|(name, _)| b.member(name).is_some())
        }
        (a, b) => a == b || (is_number(a) && is_number(b)),
    }
}

/// Members are ordered as they are declared.
fn compare_members(left: &Term, cmp: Cmp, right: &Term) -> Expr {
    let Type::Enum(of) = left.ty.present() else { return Expr::truth(false) };
    let is = |term: &Term, member| term.compare(Cmp::Eq, &Term::constant(member));
    let beside = |term: &Term, cmp: Cmp, at: usize| {
        let members = of.values().enumerate().filter(|(other, _)| cmp.accepts(other.cmp(&at)));
        Expr::any(members.map(|(_, member)| is(term, member)))
    };
    match right.expr.value() {
        Some(Value::Member(_, at)) => beside(left, cmp, *at),
        _ => Expr::any(
            of.values()
                .enumerate()
                .map(|(at, member)| is(right, member).and(&beside(left, cmp, at))),
        ),
    }
}
