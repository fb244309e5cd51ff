//! Everything that gives a variable, or a part of one, a new value.

use super::{Lowering, compare, effect, index, int, length, null, run_check, set_field, unknown};
use crate::languages::Syntax;
use crate::languages::python::names::{Symbol, target_names};
use crate::languages::python::natives;
use crate::languages::python::outline::{Arguments, bare, first_child, is_splat};
use crate::model::*;

const SEQUENCE_TARGETS: &[&str] =
    &["pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list"];

impl Lowering<'_> {
    pub(super) fn assignment(&mut self, assignment: Syntax) -> Vec<Stmt> {
        let (span, mut targets, mut written) = (assignment.span(), Vec::new(), assignment);
        while written.kind() == "assignment" {
            let Some(right) = written.field("right") else { return Vec::new() };
            targets.extend(written.field("left"));
            written = right;
        }
        let (mut value, mut statements) = (self.expression(written), Vec::new());
        if let [target] = targets[..] {
            return self.assign(span, target, value);
        }
        if value.value().is_some() {
            value = self.scopes.held(value, &mut statements);
        }
        value = self.kept(value, &mut statements);
        for target in targets {
            statements.extend(self.assign(span, target, value.clone()));
        }
        statements
    }

    pub(super) fn augmented_assignment(&mut self, assignment: Syntax) -> Vec<Stmt> {
        let (span, Some(target)) = (assignment.span(), assignment.field("left")) else {
            return Vec::new();
        };
        let symbol = assignment.field("operator").map(Syntax::text).unwrap_or_default();
        let (old, operand) = (self.expression(target), self.operand(assignment, "right"));
        // A list grows in place, so its other names see the new items too.
        if symbol == "+="
            && [&old, &operand].iter().any(|it| matches!(self.ty(it), Type::List(Shape::List, _)))
            && let Some(list) = self.target(target)
        {
            return vec![
                run_check(span, "is a list", vec![old]),
                self.extension(span, list, operand),
            ];
        }
        // A run finds the operator after the target, and then changes a collection in place.
        let old = Node { span: target.span(), ..old };
        let new = self.arithmetic(span, symbol.trim_end_matches('='), old, operand);
        self.assign(span, target, new)
    }

    pub(super) fn assign(&mut self, span: Span, target: Syntax, value: Node) -> Vec<Stmt> {
        let target = match target.kind() {
            "as_pattern_target" => first_child(target).unwrap_or(target),
            _ => bare(target),
        };
        if SEQUENCE_TARGETS.contains(&target.kind()) {
            return self.unpack(span, &target.children(), value);
        }
        let Some(target) = self.target(target) else {
            if let (Some(object), Some(name)) = (target.field("object"), target.field("attribute"))
            {
                return vec![set_field(span, self.expression(object), name.text(), value)];
            }
            return self.assign_to_part(span, target, value);
        };
        if target.path.is_empty() {
            self.hint(target.local, self.ty(&value));
            self.columns.insert(target.local, self.column_types(&value));
        }
        vec![Stmt::new(span, StmtKind::Assign(target, value))]
    }

    /// `items.append(item)` or `items.extend(more)` as a statement.
    pub(super) fn append(&mut self, call: Syntax) -> Option<Stmt> {
        let (span, method) = (call.span(), call.field("function")?);
        let (list, name) = (method.field("object")?, method.field("attribute")?.text());
        let [added] = Arguments::of(call).positional[..] else { return None };
        if !["append", "extend"].contains(&name) || is_splat(added) {
            return None;
        }
        let (mut target, list) = (self.target(list)?, self.expression(list));
        match (name, self.ty(&list)) {
            ("append", Type::List(..) | Type::Any) => {
                target.path.push(Step::Push);
                Some(Stmt::new(span, StmtKind::Assign(target, self.expression(added))))
            }
            (_, Type::List(..)) => {
                let items = self.iterated(added);
                Some(self.extension(span, target, items))
            }
            _ => None,
        }
    }

    fn extension(&mut self, span: Span, mut list: Target, items: Node) -> Stmt {
        let item = self.scopes.temporary(Type::Any);
        list.path.push(Step::Push);
        let push = Stmt::new(span, StmtKind::Assign(list, Node::local(span, item)));
        Stmt::each(span, self.new_label(), item, items, vec![push])
    }

    pub(super) fn delete(&mut self, statement: Syntax) -> Vec<Stmt> {
        let span = statement.span();
        let deleted = first_child(statement).into_iter().flat_map(|it| match it.kind() {
            "expression_list" => it.children(),
            _ => vec![it],
        });
        let delete = |target: Syntax| match self.scopes.find(target.text()) {
            Some(local) => {
                Stmt::assign(span, local, Node::unknown(span, Type::Any, Vec::new(), Effect::None))
            }
            None if matches!(target.fields("subscript")[..], [key] if key.kind() != "slice") => {
                let (receiver, key) =
                    (self.parts_of_target(target).pop(), self.operand(target, "subscript"));
                Stmt::eval(Node::call(
                    span,
                    Call { receiver, args: vec![key], ..Call::to("__delitem__") },
                ))
            }
            None => {
                let nothing = Node::constant(span, Value::list(Vec::new()));
                match target.fields("subscript")[..] {
                    [_] => Stmt::eval(Node::block(
                        span,
                        self.assign_to_part(span, target, nothing),
                        null(span),
                    )),
                    _ => Stmt::eval(effect(span, self.parts_of_target(target))),
                }
            }
        };
        deleted.map(delete).collect()
    }

    /// A part that is no [`Target`]. A run follows that for a slice of one.
    fn assign_to_part(&mut self, span: Span, target: Syntax, value: Node) -> Vec<Stmt> {
        let mut statements = Vec::new();
        let value = self.scopes.held(value, &mut statements);
        let is_slice = matches!(target.fields("subscript")[..], [key] if key.kind() == "slice");
        let whole = target.field("value").filter(|_| is_slice).and_then(|it| self.target(it));
        let change = match whole.map(|_| self.expression(target).kind) {
            Some(NodeKind::Apply(Op::Slice(_), parts)) => super::built_in(
                span,
                "set slice",
                Type::Any,
                [parts, vec![value]].concat(),
                Effect::Any,
            ),
            _ => effect(span, self.parts_of_target(target)),
        };
        statements.push(Stmt::eval(change));
        statements
    }

    /// The variables of a comprehension, which hide those of the function.
    pub(super) fn declare_targets(&mut self, target: Option<Syntax>) {
        for name in target.into_iter().flat_map(target_names) {
            self.scopes.declare(name, Type::Any);
        }
    }

    pub(super) fn hint(&mut self, local: LocalId, ty: Type) {
        let ty = match self.hints.get(&local) {
            Some(earlier) if *earlier != Type::Any && !self.is_test => earlier.join(&ty),
            _ if ty == Type::Any && *self.scopes.ty(local) != Type::Any => return,
            _ => ty,
        };
        self.hints.insert(local, ty);
    }

    /// A value that stays the same while its targets are assigned.
    pub(super) fn kept(&mut self, value: Node, setup: &mut Vec<Stmt>) -> Node {
        let (ty, kept) = (self.ty(&value), self.scopes.keep(value, setup));
        if let NodeKind::Local(local) = kept.kind {
            self.hint(local, ty);
        }
        kept
    }

    /// `None` for anything but a local and its plain fields and items.
    fn target(&mut self, written: Syntax) -> Option<Target> {
        if let Some(local) = self.scopes.find(written.text()) {
            return Some(Target { local, path: Vec::new() });
        }
        let (whole, step) = match (written.kind(), &written.fields("subscript")[..]) {
            ("attribute", _) if !matches!(self.callee(written), Symbol::Function(_)) => {
                (written.field("object")?, Step::Field(written.field("attribute")?.text().into()))
            }
            ("subscript", [key]) if key.kind() != "slice" => {
                (written.field("value")?, Step::Index(self.expression(*key)))
            }
            _ => return None,
        };
        let mut target = self.target(whole)?;
        target.path.push(step);
        Some(target)
    }

    fn parts_of_target(&mut self, target: Syntax) -> Vec<Node> {
        let whole = target.field("object").or_else(|| target.field("value"));
        self.expressions(whole.as_slice())
    }

    fn unpack(&mut self, span: Span, targets: &[Syntax], value: Node) -> Vec<Stmt> {
        let mut statements = Vec::new();
        let is_row = matches!(value.kind, NodeKind::Local(it) if self.scopes.is_temporary(it));
        let columns = self.column_types(&value);
        let star = targets.iter().position(|it| is_splat(*it));
        let parts: Vec<Node> = match (self.ty(&value), value.kind) {
            (_, NodeKind::Apply(Op::MakeList(Shape::Tuple | Shape::List), parts))
                if parts.len() == targets.len() && star.is_none() =>
            {
                parts.into_iter().map(|part| self.kept(part, &mut statements)).collect()
            }
            (Type::Record(of), kind) if of.fields.len() == targets.len() && star.is_none() => {
                let record = self.kept(Node { span: value.span, kind }, &mut statements);
                statements.extend(
                    (!self.is_test)
                        .then(|| run_check(span, "is a named tuple", vec![record.clone()])),
                );
                let field = |it: &Field| {
                    Node::apply(span, Op::Field(it.name.clone()), vec![record.clone()])
                };
                of.fields.iter().map(field).collect()
            }
            (ty, kind) => {
                let mut whole = Node { span: value.span, kind };
                if matches!(ty, Type::Map(..) | Type::List(Shape::Set, _)) {
                    whole = unknown(span, Type::Any, vec![whole]);
                }
                if matches!(whole.kind, NodeKind::Call(_)) && !self.is_test {
                    // It may be an iterator.
                    let mut setup = Vec::new();
                    let made = self.kept(whole, &mut setup);
                    let items = super::built_in(
                        span,
                        "unpacked",
                        Type::Any,
                        vec![made.clone()],
                        Effect::None,
                    );
                    whole = super::in_a_run(span, setup, items, made);
                }
                let whole = self.kept(whole, &mut statements);
                let is_computed = !matches!(ty, Type::Any | Type::List(Shape::Tuple, _));
                if is_computed && !self.is_test {
                    statements.push(length_check(span, whole.clone(), targets.len(), star));
                } else if !self.is_test {
                    // Only a run checks it, since a length would pass for a sign of a text.
                    let parts = vec![
                        whole.clone(),
                        int(span, targets.len() as i64),
                        super::truth(span, star.is_some()),
                    ];
                    statements.push(Stmt::eval(super::built_in(
                        span,
                        "fits",
                        Type::Any,
                        parts,
                        Effect::MayFail,
                    )));
                }
                (0..targets.len())
                    .map(|at| sequence_part(span, whole.clone(), at, targets.len(), star))
                    .collect()
            }
        };
        for (target, part) in std::iter::zip(targets, parts) {
            let inner = first_child(*target).filter(|_| is_splat(*target));
            statements.extend(self.assign(span, inner.unwrap_or(*target), part));
        }
        for (target, ty) in std::iter::zip(targets, columns).filter(|_| is_row && star.is_none()) {
            self.scopes.find(target.text()).inspect(|local| _ = self.hints.insert(*local, ty));
        }
        statements
    }
}

/// Whether a sequence has as many items as there are targets, one of which may take the rest.
pub fn fits(span: Span, whole: Node, count: usize, star: Option<usize>) -> Node {
    let (cmp, least) = if star.is_some() { (Cmp::Ge, count - 1) } else { (Cmp::Eq, count) };
    compare(span, length(span, whole), cmp, int(span, least as i64))
}

/// What the target at a position takes from a sequence.
pub fn sequence_part(
    span: Span,
    whole: Node,
    at: usize,
    count: usize,
    star: Option<usize>,
) -> Node {
    let from_end = |at: usize| int(span, at as i64 - count as i64);
    match star {
        Some(star) if at == star => {
            let end = if at + 1 == count { null(span) } else { from_end(at + 1) };
            let rest = Node::apply(
                span,
                Op::Slice(Lookup::FromEnd),
                vec![whole, int(span, at as i64), end],
            );
            super::native(span, &natives::LIST, vec![rest])
        }
        Some(star) if at > star => index(span, whole, from_end(at)),
        _ => index(span, whole, int(span, at as i64)),
    }
}

/// Too many or too few items are an error, but none that the function raises on purpose.
fn length_check(span: Span, whole: Node, count: usize, star: Option<usize>) -> Stmt {
    Stmt::eval(super::native(span, &natives::UNPACK, vec![fits(span, whole, count, star)]))
}
