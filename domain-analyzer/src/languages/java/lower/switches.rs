//! Switch statements and switch expressions.

use super::{Lowering, Typed, compare, is_null};
use crate::languages::java::outline::{last_name, unbracketed};
use crate::languages::java::types::{Ty, enumeration};
use crate::languages::{Breakable, Syntax};
use crate::model::*;

/// Cases that are fallen into, beyond which they would nest too deeply to follow.
const MAX_LANDINGS: usize = 200;

/// Where a value goes.
#[derive(Clone, Copy)]
pub(super) enum Sink {
    Return,
    Local(LocalId),
}

pub(super) struct Yielding {
    sink: Sink,
    label: Label,
    /// Of each value so far.
    types: Vec<Ty>,
}

/// The labels that share their statements.
#[derive(Default)]
struct Group<'a> {
    labels: Vec<Syntax<'a>>,
    statements: Vec<Syntax<'a>>,
    is_arrow: bool,
    falls_through: bool,
}

impl Lowering<'_> {
    /// Returns or assigns a value. Each arm of a switch expression does so itself.
    pub(super) fn deliver(&mut self, span: Span, value: Syntax, sink: Sink, out: &mut Vec<Stmt>) {
        if unbracketed(value).kind() == "switch_expression" {
            self.switch_into(unbracketed(value), sink, out);
        } else {
            self.deliver_plainly(span, value, sink, out);
        }
    }

    /// Gives the type that the value had.
    fn deliver_plainly(
        &mut self,
        span: Span,
        value: Syntax,
        sink: Sink,
        out: &mut Vec<Stmt>,
    ) -> Ty {
        let wanted = match sink {
            Sink::Return => self.result.clone(),
            Sink::Local(local) => self.local(span, local).ty,
        };
        let value = self.hinted(value, &wanted);
        let (ty, value) = (value.ty.clone(), self.convert(value, &wanted));
        out.push(match sink {
            Sink::Return => Stmt::new(span, StmtKind::Return(Some(value))),
            Sink::Local(local) => Stmt::assign(span, local, value),
        });
        ty
    }

    pub(super) fn yield_value(&mut self, span: Span, value: Syntax, out: &mut Vec<Stmt>) {
        let Some(&Yielding { sink, label, .. }) = self.yielding.last() else { return };
        let ty = self.deliver_plainly(span, value, sink, out);
        self.yielding.last_mut().into_iter().for_each(|it| it.types.push(ty.clone()));
        if let Sink::Local(_) = sink {
            out.push(Stmt::new(span, StmtKind::Break(label)));
        }
    }

    pub(super) fn switch_value(&mut self, node: Syntax, hint: &Ty) -> Typed {
        let (span, mut setup) = (node.span(), Vec::new());
        let result = self.declare("", hint.clone());
        let types = self.switch_into(node, Sink::Local(result), &mut setup);
        let value = Node::block(span, setup, Node::local(span, result));
        match (hint, types.split_first()) {
            (Ty::Unknown, Some((ty, rest))) if rest.iter().all(|it| it == ty) => {
                Typed::new(value, ty.clone())
            }
            (Ty::Unknown, _) => self.unknown(span, Ty::Unknown, vec![value], Effect::None),
            _ => Typed::new(value, hint.clone()),
        }
    }

    fn switch_into(&mut self, node: Syntax, sink: Sink, out: &mut Vec<Stmt>) -> Vec<Ty> {
        let label = self.scopes.enter_breakable(Breakable::Switch, None);
        self.yielding.push(Yielding { sink, label, types: Vec::new() });
        self.cases(node, label, true, out);
        self.scopes.leave_breakable();
        self.yielding.pop().map_or(Vec::new(), |it| it.types)
    }

    pub(super) fn switch(&mut self, node: Syntax, out: &mut Vec<Stmt>) {
        let label = self.scopes.enter_breakable(Breakable::Switch, None);
        self.cases(node, label, false, out);
        self.scopes.leave_breakable();
    }

    /// A case that another falls into is put after a block of its own, which both of them leave.
    fn cases(&mut self, node: Syntax, label: Label, yields: bool, out: &mut Vec<Stmt>) {
        let (span, groups) = (node.span(), groups(node));
        let Some(selector) = node.field("condition").map(|it| self.selector(it, &groups, out))
        else {
            return;
        };
        let jump = |to| Stmt::new(span, StmtKind::Break(to));
        let (mut arms, mut default, mut landings) = (Vec::new(), None, Vec::new());
        let mut fallen_into = None;
        self.scopes.enter_block();
        for (at, group) in groups.iter().enumerate() {
            let tests =
                group.labels.iter().filter_map(|it| self.case_test(*it, &selector)).collect();
            let mut body = self.case_body(group, yields);
            let landing = fallen_into.take();
            if group.falls_through && at + 1 < groups.len() {
                let next = self.scopes.enter_breakable(Breakable::Block, None);
                self.scopes.leave_breakable();
                body.extend(landing.is_none().then(|| jump(next)));
                fallen_into = Some(next);
            }
            match landing {
                Some(own) => landings.push((own, std::mem::replace(&mut body, vec![jump(own)]))),
                None => {
                    _ = body.pop_if(|last| matches!(last.kind, StmtKind::Break(to) if to == label))
                }
            }
            let place = group.labels.iter().map(|it| it.span()).reduce(Span::to).unwrap_or(span);
            match group.labels.iter().find(|it| is_default(**it)) {
                Some(keyword) => default = Some((keyword.span(), body)),
                None => arms.push(Arm {
                    test: Node { span: place, ..Node::any(place, tests) },
                    body,
                    implicit: false,
                }),
            }
        }
        self.scopes.leave_block();
        // The compiler asks for it, or a constant that is added later would get there.
        if yields && default.is_none() || is_exhaustive(&selector.ty, &groups) {
            let last = default
                .take()
                .or_else(|| yields.then(|| (span, vec![Stmt::raise(span, "", Vec::new())])));
            arms.extend(last.map(|(span, body)| Arm {
                test: Node::constant(span, Value::Bool(true)),
                body,
                implicit: true,
            }));
        }
        let mut statements = vec![Stmt::new(span, StmtKind::If { arms, otherwise: default })];
        statements.extend((!landings.is_empty()).then(|| jump(label)));
        self.is_too_deep |= landings.len() > MAX_LANDINGS;
        landings.truncate(MAX_LANDINGS);
        for (own, mut body) in landings {
            statements = vec![Stmt::new(span, StmtKind::Labeled(own, statements))];
            // Only a case that falls through gets past its end, and the next block starts there.
            statements.append(&mut body);
        }
        out.push(Stmt::new(span, StmtKind::Labeled(label, statements)));
    }

    fn selector(&mut self, written: Syntax, groups: &[Group], out: &mut Vec<Stmt>) -> Typed {
        let Typed { node, ty } = self.expression(written);
        let node = self.scopes.repeatable(node, out);
        let takes_null =
            groups.iter().flat_map(|it| &it.labels).any(|it| it.child("null_literal").is_some());
        if !takes_null && !matches!(ty, Ty::Primitive(_) | Ty::Unknown) {
            out.push(Stmt::eval(self.dereferenced(node.clone())));
        }
        Typed::new(node, ty)
    }

    fn case_body(&mut self, group: &Group, yields: bool) -> Vec<Stmt> {
        let mut body = Vec::new();
        for statement in &group.statements {
            match statement.children().first() {
                Some(value)
                    if yields && group.is_arrow && statement.kind() == "expression_statement" =>
                {
                    self.yield_value(statement.span(), *value, &mut body);
                }
                _ => self.statement(*statement, &mut body),
            }
        }
        body
    }

    /// `None` for `default`.
    fn case_test(&mut self, label: Syntax, selector: &Typed) -> Option<Node> {
        let (span, parts) = (label.span(), label.children());
        let (guards, values): (Vec<_>, Vec<_>) =
            parts.into_iter().partition(|it| it.kind() == "guard");
        let mut tests: Vec<Node> = values.iter().map(|it| self.case_value(*it, selector)).collect();
        if let [only] = tests.as_mut_slice() {
            only.span = span;
        }
        let test = (!is_default(label)).then(|| Node::any(span, tests))?;
        let guards = guards.into_iter().flat_map(Syntax::children).map(|it| self.condition(it));
        Some(Node::all(span, std::iter::once(test).chain(guards).collect()))
    }

    fn case_value(&mut self, written: Syntax, selector: &Typed) -> Node {
        let (span, subject) =
            (written.span(), Node { span: written.span(), ..selector.node.clone() });
        let unknown = || Node::unknown(span, Type::Bool, Vec::new(), Effect::None);
        let value = match (written.kind(), selector.ty.as_enum()) {
            ("pattern", _) => return Node::block(span, self.bind_pattern(written), unknown()),
            ("null_literal", _) => return is_null(subject),
            (_, Some(class)) => enumeration(class).member(last_name(written.text())),
            // A bare name would be a constant of an enum that is not known.
            ("identifier", _) if selector.ty.unboxed().is_none() && !selector.ty.is_text() => None,
            _ => self.expression(written).node.value().cloned(),
        };
        value.map_or_else(unknown, |it| compare(span, subject, Cmp::Eq, Node::constant(span, it)))
    }

    pub(super) fn bind_pattern(&mut self, pattern: Syntax) -> Vec<Stmt> {
        let mut bindings = Vec::new();
        pattern.walk(|node| {
            if let ("type_pattern" | "record_pattern_component", [ty, name]) =
                (node.kind(), &node.children()[..])
            {
                bindings.push(self.bind_unknown(*name, self.names.ty(*ty)));
            }
            true
        });
        bindings
    }
}

fn groups(switch: Syntax) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for written in switch.field("body").into_iter().flat_map(Syntax::children) {
        let mut group = groups.pop_if(|it| it.statements.is_empty()).unwrap_or_default();
        for part in written.children() {
            if part.kind() == "switch_label" { &mut group.labels } else { &mut group.statements }
                .push(part);
        }
        group.is_arrow = written.kind() == "switch_rule";
        group.falls_through =
            !group.is_arrow && !group.statements.last().is_some_and(|it| jumps(*it));
        groups.push(group);
    }
    groups
}

/// Whether a statement plainly never completes.
fn jumps(statement: Syntax) -> bool {
    match statement.kind() {
        "block" => statement.children().pop().is_some_and(jumps),
        "if_statement" => {
            ["consequence", "alternative"].iter().all(|it| statement.field(it).is_some_and(jumps))
        }
        kind => ["break", "continue", "return", "throw", "yield"]
            .contains(&kind.trim_end_matches("_statement")),
    }
}

fn is_default(label: Syntax) -> bool {
    label.tokens().iter().any(|it| it.text() == "default")
}

fn is_exhaustive(ty: &Ty, groups: &[Group]) -> bool {
    let values = groups.iter().flat_map(|it| &it.labels).flat_map(|it| it.children());
    ty.as_enum().is_some_and(|class| values.count() >= class.constants.len())
}
