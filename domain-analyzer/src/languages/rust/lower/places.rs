//! Assignments and loans. A struct is changed by making a new one, so copies stay as they were.

use super::super::natives::WITH_ITEM;
use super::super::types::Ty;
use super::{Lowering, Sink, Typed, typed};
use crate::languages::Syntax;
use crate::model::*;

/// Fields beyond which an assignment to one forgets the whole struct.
const MAX_FIELDS: usize = 24;

/// What a place is a part of, or is a view of.
fn holder(place: Syntax) -> Option<Syntax> {
    match place.kind() {
        "field_expression" => place.field("value"),
        "index_expression" | "parenthesized_expression" => place.children().first().copied(),
        "unary_expression" if place.text().starts_with('*') => place.children().pop(),
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn root(&self, place: Syntax) -> Option<LocalId> {
        let root = std::iter::successors(Some(place), |it| holder(*it)).last()?;
        matches!(root.kind(), "identifier" | "self").then(|| self.scopes.find(root.text()))?
    }

    pub(super) fn may_change(&self, local: LocalId) -> bool {
        self.variables[local].is_mutable || self.variables[local].ty.may_lend()
    }

    pub(super) fn forget_local(&self, span: Span, local: LocalId) -> Stmt {
        let variable = &self.variables[local];
        let named = if variable.span == Span::default() { span } else { variable.span };
        Stmt::assign(span, local, self.any(named, variable.ty.clone()).node)
    }

    /// Forgets what is in a place, if it is one that can be changed.
    pub(super) fn forget(&mut self, place: Syntax) -> Vec<Stmt> {
        if !self.root(place).is_some_and(|it| self.may_change(it)) {
            return Vec::new();
        }
        let ty = self.type_of(place);
        self.store(place, self.any(place.span(), ty))
    }

    /// Forgets every local that some code mentions and may change.
    pub(super) fn forget_mentioned(&self, code: Syntax) -> Vec<Stmt> {
        let mut locals = Vec::new();
        code.walk(|it| {
            locals.extend(
                matches!(it.kind(), "identifier" | "self").then(|| self.root(it)).flatten(),
            );
            true
        });
        locals.sort_unstable();
        locals.dedup();
        locals.retain(|it| self.may_change(*it));
        let forget = |local: LocalId| match &self.variables[local].home {
            Some(home) => home.forget(code.span()),
            None => self.forget_local(code.span(), local),
        };
        locals.into_iter().map(forget).collect()
    }

    fn type_of(&self, place: Syntax) -> Ty {
        match (place.field("field"), holder(place)) {
            (Some(name), Some(owner)) => self.field_type(&self.type_of(owner), name.text()),
            (_, Some(_)) if place.kind() == "index_expression" => None,
            (_, Some(inner)) => Some(self.type_of(inner)),
            _ => self.root(place).map(|it| self.variables[it].ty.clone()),
        }
        .unwrap_or(Ty::Unknown)
    }

    /// A value that is handed on. Whoever gets a `&mut` may change what is behind it.
    pub(super) fn given(&mut self, syntax: Syntax, hint: &Ty) -> Typed {
        let value = self.expression(syntax, hint);
        if self.is_for_runs() {
            let value = if matches!(hint, Ty::Ref(_)) { self.coerced(value, hint) } else { value };
            return self.released(value);
        }
        if value.ty.may_lend() { self.lent(syntax, value) } else { value }
    }

    pub(super) fn lent(&mut self, place: Syntax, value: Typed) -> Typed {
        let (forgetting, mut setup) = (self.forget(place), Vec::new());
        if forgetting.is_empty() {
            return value;
        }
        let value = self.keep(value, &mut setup);
        value.after([setup, forgetting].concat())
    }

    pub(super) fn assignment(&mut self, syntax: Syntax) -> Option<Vec<Stmt>> {
        let (place, source) = (syntax.field("left")?, syntax.field("right")?);
        let symbol = syntax.field("operator").and_then(|it| it.text().strip_suffix('='));
        if self.is_for_runs() && (symbol.is_some() || place.kind() != "identifier") {
            return self.assign(syntax.span(), place, symbol, source);
        }
        let Some(symbol) = symbol else {
            if let Some(local) = self.root(place).filter(|_| holder(place).is_none()) {
                self.variables[local].home.is_none().then_some(())?;
                let statements = self.deliver(source, Sink::Local(local));
                self.settle(local, &self.variables[local].ty.clone());
                self.variables[local].rows.clear();
                return Some(statements);
            }
            let value = self.given(source, self.type_of(place).bare());
            return Some(self.store(place, value));
        };
        let value = self.binary(syntax.span(), place, symbol, source, &Ty::Unknown);
        Some(self.store(place, value))
    }

    pub(super) fn store(&mut self, place: Syntax, value: Typed) -> Vec<Stmt> {
        let span = place.span();
        if self.is_for_runs() {
            return vec![Stmt::eval(self.stuck(span, Ty::Unknown).node)];
        }
        let Some(local) = self.root(place) else { return self.store_anywhere(place, value) };
        let Some(owner) = holder(place) else { return vec![Stmt::assign(span, local, value.node)] };
        let ty = self.type_of(owner);
        match (place.kind(), self.model(&ty), place.field("field")) {
            ("field_expression", Type::Record(record), Some(name))
                if record.fields.len() <= MAX_FIELDS =>
            {
                let mut statements = Vec::new();
                let value = self.keep(value, &mut statements);
                let old = self.expression(owner, &Ty::Unknown).node;
                let field = |it: &Field| match *it.name == *name.text() {
                    true => value.node.clone(),
                    false => Node::apply(span, Op::Field(it.name.clone()), vec![old.clone()]),
                };
                let fields = record.fields.iter().map(field).collect();
                // The copy is not made by the struct's constructor.
                let copy = RecordType { maker: None, allowed: None, ..RecordType::clone(&record) };
                let new = Node::apply(span, Op::MakeRecord(copy.into()), fields);
                statements.extend(self.store(owner, typed(new, ty)));
                statements
            }
            ("unary_expression" | "parenthesized_expression", ..) if ty != Ty::Unknown => {
                self.store(owner, value)
            }
            ("index_expression", Type::List(..), _) if holder(owner).is_none() => {
                let at = place.children().pop().map(|it| self.expression(it, &Ty::USIZE).node);
                let target = Target { local, path: at.into_iter().map(Step::Index).collect() };
                vec![Stmt::new(span, StmtKind::Assign(target, value.node))]
            }
            _ if matches!(value.node.kind, NodeKind::Unknown { effect: Effect::None, .. }) => {
                self.store(owner, self.any(owner.span(), ty))
            }
            ("index_expression", Type::List(..), _)
                if place.child("range_expression").is_none() =>
            {
                let (mut statements, at) = (Vec::new(), place.children().pop().unwrap_or(place));
                let value = self.keep(value, &mut statements).node;
                let operands = vec![
                    self.expression(owner, &Ty::Unknown).node,
                    self.expression(at, &Ty::USIZE).node,
                    value,
                ];
                statements.extend(
                    self.store(
                        owner,
                        typed(Node::apply(span, Op::Native(&WITH_ITEM), operands), ty),
                    ),
                );
                statements
            }
            _ => {
                let change = self.unknown(owner.span(), ty, vec![value.node], Effect::Any);
                self.store(owner, change)
            }
        }
    }

    /// To a tuple of places, a static, or the result of a call.
    fn store_anywhere(&mut self, place: Syntax, value: Typed) -> Vec<Stmt> {
        let parts = vec![value.node, self.expression(place, &Ty::Unknown).node];
        let change = Stmt::eval(Node::unknown(place.span(), Type::Any, parts, Effect::Any));
        // A variable that gets its first value here is not declared `mut`.
        let unset = place.children().into_iter().filter_map(|it| self.root(it));
        let unset: Vec<_> = unset.map(|it| self.forget_local(place.span(), it)).collect();
        [vec![change], self.forget_mentioned(place), unset].concat()
    }
}
