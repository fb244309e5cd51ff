//! Blocks, declarations, loops and jumps.

use super::super::outline::gated_children;
use super::super::types::{Storage, Ty};
use super::{Lowering, Sink, Typed, null, truth, typed};
use crate::languages::{Breakable, Syntax};
use crate::model::*;

/// Whether an expression is lowered as statements.
pub fn is_control(syntax: Syntax) -> bool {
    matches!(syntax.kind(), "block" | "unsafe_block" | "if_expression" | "match_expression")
        || matches!(syntax.kind(), "loop_expression" | "while_expression" | "for_expression")
        || matches!(syntax.kind(), "return_expression" | "break_expression" | "continue_expression")
}

impl Lowering<'_> {
    /// Statements that evaluate an expression, with each of its branches ending in the sink.
    pub(super) fn deliver(&mut self, syntax: Syntax, sink: Sink) -> Vec<Stmt> {
        self.control(syntax, sink).unwrap_or_else(|| {
            let value = match sink {
                // Such as a `break` outside any loop.
                _ if is_control(syntax) => self.unmodelled(syntax),
                Sink::Discard => self.raw(syntax, &Ty::Unknown),
                Sink::Return => self.raw(syntax, &self.result.clone()),
                Sink::Local(local) => self.given(syntax, &self.variables[local].ty.clone()),
            };
            self.pour(value, sink)
        })
    }

    pub(super) fn pour(&mut self, value: Typed, sink: Sink) -> Vec<Stmt> {
        let span = value.node.span;
        if let NodeKind::Block(statements, _) = &value.node.kind
            && matches!(statements.as_slice(), [Stmt { kind: StmtKind::Raise { .. }, .. }])
            && (!value.raises || sink == Sink::Return)
        {
            // A closure may show only here that it gives a `Result`.
            if self.is_for_runs() && value.raises {
                self.result = self.result.or(&value.ty);
            }
            return statements.clone();
        }
        match sink {
            Sink::Discard => match self.held(value).node {
                // An assignment must stand bare, for the checks to see what an arm assigns.
                Node { kind: NodeKind::Block(statements, rest), .. } if rest.value().is_some() => {
                    statements
                }
                node => vec![Stmt::eval(node)],
            },
            Sink::Return if self.is_for_runs() => self.leave(value),
            Sink::Return => {
                let is_result = matches!(self.result, Ty::Result(..));
                let value = if is_result { self.raising(value) } else { self.held(value) };
                vec![Stmt::new(span, StmtKind::Return(Some(value.node)))]
            }
            Sink::Local(local) => {
                let (value, variable) = (self.held(value), &mut self.variables[local]);
                (variable.ty, variable.rows) = (variable.ty.or(&value.ty), value.rows);
                vec![Stmt::assign(span, local, value.node)]
            }
        }
    }

    fn control(&mut self, syntax: Syntax, sink: Sink) -> Option<Vec<Stmt>> {
        let span = syntax.span();
        let label = || syntax.child("label").map(Syntax::text);
        let operand = || syntax.children().pop().filter(|it| it.kind() != "label");
        Some(match syntax.kind() {
            "block" if label().is_some() => {
                let label = self.scopes.enter_breakable(Breakable::Block, label());
                self.sinks.insert(label, sink);
                let body = self.block(syntax, sink);
                self.scopes.leave_breakable();
                vec![Stmt::new(span, StmtKind::Labeled(label, body))]
            }
            "block" => self.block(syntax, sink),
            "unsafe_block" | "parenthesized_expression" => self.deliver(operand()?, sink),
            "if_expression" => self.if_ladder(syntax, sink)?,
            "match_expression" => self.match_arms(syntax, sink)?,
            "loop_expression" | "while_expression" | "for_expression" => {
                let label = self.scopes.enter_breakable(Breakable::Loop, label());
                self.sinks.insert(label, sink);
                self.scopes.enter_block();
                let borrowing = self.is_for_runs().then(|| self.borrowing_loop(syntax, label));
                let statements = borrowing
                    .flatten()
                    .map(|it| vec![Stmt::new(span, it)])
                    .or_else(|| self.repetition(syntax, label));
                self.scopes.leave_block();
                self.scopes.leave_breakable();
                statements?
            }
            "return_expression" => match operand() {
                Some(value) => self.deliver(value, Sink::Return),
                None if self.is_for_runs() => self.leave(typed(null(span), Ty::UNIT)),
                None => vec![Stmt::new(span, StmtKind::Return(None))],
            },
            "break_expression" => {
                let label = self.scopes.break_target(label())?;
                let sink = *self.sinks.get(&label)?;
                let mut statements = operand().map(|it| self.deliver(it, sink)).unwrap_or_default();
                statements.push(Stmt::new(span, StmtKind::Break(label)));
                statements
            }
            "continue_expression" => {
                vec![Stmt::new(span, StmtKind::Continue(self.scopes.continue_target(label())?))]
            }
            _ => return None,
        })
    }

    fn repetition(&mut self, syntax: Syntax, label: Label) -> Option<Vec<Stmt>> {
        let (span, block) = (syntax.span(), syntax.field("body")?);
        let Some(written) = syntax.field("value") else {
            let mut body = Vec::new();
            let test = syntax.field("condition").map(|it| self.condition(it, &mut body));
            body.extend(self.deliver(block, Sink::Discard));
            return Some(vec![Stmt::new(
                span,
                StmtKind::Loop { label, test, body, step: Vec::new() },
            )]);
        };
        let items = if self.is_for_runs() {
            let items = self.expression(written, &Ty::Unknown);
            if self.is_stepped(&items) {
                return self.stepping_loop(syntax, label, items);
            }
            let items = self.released(items);
            self.iterated(items)
        } else {
            self.given(written, &Ty::Unknown)
        };
        let items = match items.ty.bare() {
            Ty::List(..) => items,
            _ => {
                let ty = Ty::list(Storage::Iterator, Ty::Unknown);
                let parts = vec![items.node.clone()];
                typed(Node::unknown(items.node.span, Type::list(Type::Any), parts, Effect::Any), ty)
            }
        };
        let (item, mut body) = self.bind_item(syntax.field("pattern")?, items.ty.item().clone());
        body.extend(self.deliver(block, Sink::Discard));
        Some(vec![Stmt::new(
            span,
            StmtKind::Each { label, item, items: items.node, rows: items.rows, body },
        )])
    }

    fn block(&mut self, block: Syntax, sink: Sink) -> Vec<Stmt> {
        self.scopes.enter_block();
        let (mut parts, mut statements) = (gated_children(block), Vec::new());
        parts.retain_mut(|(part, is_gated)| {
            let is_built = if *is_gated { self.is_built(*part) } else { Some(true) };
            *is_gated = is_built.is_none();
            is_built != Some(false)
        });
        let mut is_delivered = false;
        for (at, &(part, is_gated)) in parts.iter().enumerate() {
            let is_tail = at + 1 == parts.len() && !part.text().ends_with(';') && !is_gated;
            let lowered = match part.kind() {
                "let_declaration" => self.declaration(part),
                "label" | "empty_statement" | "use_declaration" | "macro_definition" => continue,
                kind if kind.ends_with("_item") => continue,
                kind => {
                    let inner = (kind == "expression_statement").then(|| part.children().pop());
                    is_delivered = is_tail;
                    let sink = if is_tail { sink } else { Sink::Discard };
                    self.deliver(inner.flatten().unwrap_or(part), sink)
                }
            };
            match is_gated {
                true => statements.extend(self.gated(part, lowered)),
                false => statements.extend(lowered),
            }
        }
        let end = Span::at(block.span().end);
        let is_open = parts.last().is_some_and(|(_, is_gated)| *is_gated);
        match sink {
            Sink::Discard => {}
            _ if is_open => {
                let value = self.unknown(end, Ty::Unknown, Vec::new(), Effect::MayFail);
                statements.extend(self.pour(value, sink));
            }
            Sink::Local(local) if !is_delivered && !ends_in_jump(&statements) => {
                statements.push(Stmt::assign(end, local, null(end)));
            }
            _ => {}
        }
        self.scopes.leave_block();
        statements
    }

    /// A statement under `#[cfg]`.
    fn gated(&mut self, part: Syntax, lowered: Vec<Stmt>) -> Vec<Stmt> {
        let span = part.span();
        let mut statements = vec![Stmt::implicit_if(self.any(span, Ty::Bool).node, lowered)];
        let declared =
            (0..self.variables.len()).filter(|it| span.contains(self.variables[*it].span));
        statements.extend(declared.map(|local| self.forget_local(span, local)));
        statements
    }

    fn declaration(&mut self, syntax: Syntax) -> Vec<Stmt> {
        let Some(pattern) = syntax.field("pattern") else { return Vec::new() };
        let declared = syntax.field("type").map_or(Ty::Unknown, |it| self.read_type(it));
        let (value, span) = (syntax.field("value"), pattern.span());
        if pattern.kind() == "identifier" && syntax.field("alternative").is_none() {
            let (span, is_mutable) =
                (self.salted(span), syntax.child("mutable_specifier").is_some());
            let ty = self.inferred.get(&span).unwrap_or(&declared).clone();
            let local = self.temporary(ty.clone());
            let statements = value.map(|it| match self.is_for_runs() && !is_control(it) {
                true => {
                    let value = self.expression(it, &ty);
                    let value = self.coerced(value, &declared);
                    vec![self.initialise(
                        local,
                        value,
                        is_mutable && may_be_replaced(syntax, pattern.text()),
                    )]
                }
                false => self.deliver(it, Sink::Local(local)),
            });
            (self.variables[local].span, self.variables[local].is_mutable) = (span, is_mutable);
            self.scopes.name(local, pattern.text());
            return statements.unwrap_or_default();
        }
        let mut statements = Vec::new();
        let subject = match value {
            Some(value) => self.subject(value, pattern, &declared, &mut statements),
            None => typed(truth(span, true), Ty::Unknown),
        };
        // The names are not in scope in the `else`.
        let otherwise = syntax.field("alternative").map(|it| self.deliver(it, Sink::Discard));
        let mut found = Default::default();
        let test = self.pattern(pattern, subject, &mut found);
        statements.append(&mut found.setup);
        if let Some(body) = otherwise {
            let arms = vec![Arm { test: test.negated(), body, implicit: true }];
            statements.push(Stmt::new(syntax.span(), StmtKind::If { arms, otherwise: None }));
        }
        statements.extend(found.bindings.into_iter().filter(|_| value.is_some()));
        statements
    }
}

fn ends_in_jump(statements: &[Stmt]) -> bool {
    use StmtKind::*;
    let last = statements.last().map(|it| &it.kind);
    matches!(last, Some(Return(_) | Raise { .. } | Break(_) | Continue(_)))
}

/// Whether the variable of a `let` may come to point elsewhere.
fn may_be_replaced(declaration: Syntax, name: &str) -> bool {
    let mut may = false;
    declaration.parent().unwrap_or(declaration).walk(|it| {
        let is_it = |field| it.field(field).is_some_and(|it| it.text() == name);
        may |= it.kind() == "assignment_expression" && is_it("left")
            || it.kind() == "macro_invocation" && it.text().contains(&format!("{name} = "))
            || it.child("mutable_specifier").is_some() && is_it("value");
        !may
    });
    may
}
