//! The forms of `for`.

use super::super::natives;
use super::super::outline::{Declaration, listed};
use super::super::types::{INT, RUNE, Ty};
use super::{Lowering, Role, Typed, int, length, native, without_brackets};
use crate::languages::{Breakable, Syntax};
use crate::model::*;

/// What a `range` goes through, and what its variables are given in each round.
struct Rounds {
    items: Node,
    key: Typed,
    value: Option<Typed>,
    /// Runs once the variables have their values.
    step: Option<Stmt>,
}

impl<'a> Lowering<'a> {
    pub(super) fn repeat(&mut self, node: Syntax<'a>, name: Option<&str>, out: &mut Vec<Stmt>) {
        let header = node.children().into_iter().find(|it| it.kind() != "block");
        let (mut test, mut step) = (None, Vec::new());
        match header {
            Some(clause) if clause.kind() == "range_clause" => {
                return self.range(node, clause, name, out);
            }
            Some(clause) if clause.kind() == "for_clause" => {
                self.initializer(clause, out);
                test = clause.field("condition").map(|it| self.expression(it).node);
                if let Some(update) = clause.field("update") {
                    self.statement(update, None, &mut step);
                }
            }
            Some(condition) => test = Some(self.expression(condition).node),
            None => {}
        }
        let (label, body) = self.loop_body(node, name);
        out.push(Stmt::new(node.span(), StmtKind::Loop { label, test, body, step }));
    }

    fn loop_body(&mut self, node: Syntax<'a>, name: Option<&str>) -> (Label, Vec<Stmt>) {
        let label = self.scopes.enter_breakable(Breakable::Loop, name);
        // An earlier round may have cleared an error.
        self.failures.clear();
        let body = self.block(node.field("body"));
        self.scopes.leave_breakable();
        (label, body)
    }

    fn range(
        &mut self,
        node: Syntax<'a>,
        clause: Syntax<'a>,
        name: Option<&str>,
        out: &mut Vec<Stmt>,
    ) {
        let Some(written) = clause.field("right") else { return };
        let (targets, rows, over) =
            (listed(clause, "left"), self.rows(written), self.settled(written));
        // A row of a map is never behind another.
        let is_shuffled = self.role != Role::Test && matches!(self.plain(&over.ty), Ty::Map(..));
        let rows = if is_shuffled { Vec::new() } else { rows };
        let is_used = |at: usize| targets.get(at).is_some_and(|it| it.text() != "_");
        let item_type = match self.plain(&over.ty) {
            Ty::Slice(item) | Ty::Array(_, item) if is_used(1) => self.names.model(&item),
            _ => Type::Any,
        };
        let item = self.scopes.temporary(item_type);
        let rounds =
            self.rounds(over, Node::local(written.span(), item), [is_used(0), is_used(1)], out);
        let mut body = Vec::new();
        let values = std::iter::once(rounds.key).chain(rounds.value).collect();
        self.bind(&targets, values, clause.child(":=").is_some(), &mut body);
        body.extend(rounds.step);
        let (label, rest) = self.loop_body(node, name);
        body.extend(rest);
        out.push(Stmt::new(
            node.span(),
            StmtKind::Each { label, item, items: rounds.items, rows, body },
        ));
    }

    fn rounds(
        &mut self,
        over: Typed,
        item: Node,
        [has_key, has_value]: [bool; 2],
        out: &mut Vec<Stmt>,
    ) -> Rounds {
        let span = item.span;
        let up_to = |end| Node::apply(span, Op::MakeRange, vec![int(span, 0), end, int(span, 1)]);
        let index = |list, at| Node::apply(span, Op::Index(Lookup::Strict), vec![list, at]);
        let plain = |items, key, value| Rounds { items, key, value, step: None };
        let over = self.contents(over);
        match self.plain(&over.ty) {
            // The body may change the items that are still to come.
            Ty::Slice(ty) | Ty::Array(_, ty) if self.is_for_runs => {
                let list = self.scopes.keep(over.node, out);
                let value = self.copy(index(list.clone(), item.clone()).of(Ty::clone(&ty)));
                plain(up_to(length(span, list)), item.of(INT), has_value.then_some(value))
            }
            Ty::Int(..) => plain(up_to(over.node), item.of(over.ty), None),
            Ty::Slice(_) | Ty::Array(..) if !has_value && over.node.value().is_none() => {
                plain(up_to(length(span, over.node)), item.of(INT), None)
            }
            Ty::Slice(ty) | Ty::Array(_, ty) => {
                let (key, step) = self.counter(span, has_key, out);
                Rounds {
                    items: over.node,
                    key: key.of(INT),
                    value: Some(item.of(Ty::clone(&ty))),
                    step,
                }
            }
            Ty::String => {
                let (whole, (count, step)) =
                    (self.scopes.keep(over.node, out), self.counter(span, has_key, out));
                let key = index(native(span, &natives::RUNE_OFFSETS, whole.clone()), count).of(INT);
                let key = if has_key { key } else { int(span, 0).of(INT) };
                Rounds {
                    items: native(span, &natives::TO_RUNES, whole),
                    key,
                    value: Some(item.of(RUNE)),
                    step,
                }
            }
            Ty::Map(key, value) if self.is_for_runs => {
                // A run stops unless it is empty.
                let map = self.scopes.keep(over.node, out);
                out.push(Stmt::eval(Node::apply(
                    span,
                    Op::Fit(Width::unsigned(0)),
                    vec![length(span, map.clone())],
                )));
                let part = |at, ty: &Ty| index(item.clone(), int(span, at)).of(ty.clone());
                plain(
                    Node::apply(span, Op::Entries, vec![map]),
                    part(0, &key),
                    Some(part(1, &value)),
                )
            }
            // Go shuffles a map's entries, which does not matter to a table of cases.
            Ty::Map(key, value) if self.role == Role::Test || over.node.value().is_some() => {
                // Nor to the overlaps and holes of a table. But no result may be computed from one order.
                if self.role != Role::Test {
                    out.push(Stmt::eval(self.opaque(span, Ty::Unknown, Vec::new()).node));
                }
                let part = |at, ty: &Ty| index(item.clone(), int(span, at)).of(ty.clone());
                plain(
                    Node::apply(span, Op::Entries, vec![over.node]),
                    part(0, &key),
                    Some(part(1, &value)),
                )
            }
            other => {
                let (key, value, effect) = match other {
                    Ty::Map(key, value) => (Ty::clone(&key), Ty::clone(&value), Effect::MayFail),
                    Ty::Channel(item) => (Ty::clone(&item), Ty::Unknown, Effect::Any),
                    _ => (Ty::Unknown, Ty::Unknown, Effect::Any),
                };
                // Other code runs between the rounds over a channel or a function.
                let step = Some(Stmt::eval(Node::unknown(span, Type::Any, Vec::new(), effect)));
                let items = Node::unknown(span, Type::list(Type::Any), vec![over.node], effect);
                let [key, value] = [key, value].map(|ty| self.opaque(span, ty, Vec::new()));
                Rounds { items, key, value: Some(value), step }
            }
        }
    }

    /// The number of the round, and the statement that advances it.
    pub(super) fn counter(
        &mut self,
        span: Span,
        is_needed: bool,
        out: &mut Vec<Stmt>,
    ) -> (Node, Option<Stmt>) {
        if !is_needed {
            return (int(span, 0), None);
        }
        let counter = self.scopes.temporary(Type::INT);
        out.push(Stmt::assign(span, counter, int(span, 0)));
        let next = Node::apply(span, Op::Add, vec![Node::local(span, counter), int(span, 1)]);
        (Node::local(span, counter), Some(Stmt::assign(span, counter, next)))
    }

    /// Where the rows of a table are written, if that is in this file.
    pub(super) fn rows(&self, table: Syntax<'a>) -> Vec<Span> {
        let outline = &self.names.outline;
        let literal = match (self.variable(table), outline.declarations.get(table.text())) {
            (Some((_, variable)), _) => variable.literal.map(|it| outline.node(it)),
            (_, Some(&Declaration::Variable(spec, at))) => {
                listed(outline.node(spec), "value").get(at).copied()
            }
            _ => Some(without_brackets(table)),
        };
        literal
            .map_or_else(Vec::new, |it| listed(it, "body"))
            .into_iter()
            .map(Syntax::span)
            .collect()
    }
}
