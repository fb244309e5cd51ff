//! Declarations and assignments.

use itertools::Itertools;

use super::super::outline::{Declaration, declared, listed, names_in, specs};
use super::super::types::Ty;
use super::{Lowering, Role, Typed, anything, field, int, nodes, without_brackets};
use crate::languages::Syntax;
use crate::model::*;

impl<'a> Lowering<'a> {
    pub(super) fn declaration(&mut self, node: Syntax<'a>, out: &mut Vec<Stmt>) {
        if node.kind() == "var_declaration" {
            return specs(node).into_iter().for_each(|spec| self.variables(spec, out));
        }
        for (name, declaration) in declared(node) {
            match declaration {
                Declaration::Type(spec) => {
                    let ty = self.written_type(self.names.outline.node(spec).field("type"));
                    self.local_types.push((name, self.plain(&ty)));
                }
                Declaration::Constant(constant) => {
                    let Typed { node, ty } = self.constant(constant);
                    let local = self.declare(&name, ty);
                    self.variables.entry(local).and_modify(|it| it.value = node.value().cloned());
                    out.extend(
                        node.value().is_none().then(|| Stmt::assign(node.span, local, node)),
                    );
                }
                _ => {}
            }
        }
    }

    fn variables(&mut self, spec: Syntax<'a>, out: &mut Vec<Stmt>) {
        let (names, written) = (names_in(spec), listed(spec, "value"));
        let declared = spec.field("type").map(|it| self.written_type(Some(it)));
        let values = match declared {
            Some(ty) if written.is_empty() => vec![self.zero(spec.span(), &ty).of(ty); names.len()],
            Some(ty) => {
                let values = self.values(&written, names.len(), out).into_iter();
                values.map(|it| self.coerce(it, &ty).of(ty.clone())).collect()
            }
            None => self.values(&written, names.len(), out),
        };
        self.bind(&names, values, true, out);
        self.note_literals(&names, &written);
    }

    pub(super) fn assignment(&mut self, node: Syntax<'a>, out: &mut Vec<Stmt>) {
        let targets = listed(node, "left");
        let written = match node.field("right") {
            Some(list) if list.kind() == "expression_list" => list.children(),
            only => only.into_iter().collect(),
        };
        let operator = node.field("operator").map_or("", |it| it.text().trim_end_matches('='));
        if let ([target], [value], false) = (&*targets, &*written, operator.is_empty()) {
            let value = self.expression(*value);
            return self.update(node.span(), *target, operator, value, out);
        }
        let values = self.values(&written, targets.len().max(1), out);
        if targets.is_empty() {
            return out.extend(nodes(values).into_iter().map(Stmt::eval));
        }
        let declares = node.child(":=").is_some();
        self.bind(&targets, values, declares, out);
        if declares {
            self.note_literals(&targets, &written);
        }
    }

    /// `n++` and `n--`
    pub(super) fn step(&mut self, node: Syntax<'a>, out: &mut Vec<Stmt>) {
        let operator = if node.kind() == "inc_statement" { "+" } else { "-" };
        if let Some(target) = node.children().pop() {
            self.update(node.span(), target, operator, int(node.span(), 1).of(Ty::UntypedInt), out);
        }
    }

    fn update(
        &mut self,
        span: Span,
        target: Syntax<'a>,
        operator: &str,
        value: Typed,
        out: &mut Vec<Stmt>,
    ) {
        self.guard_target(target, out);
        let old = self.expression(target);
        let new = self.arithmetic(span, old, operator, value);
        self.store(target, new, out);
    }

    fn note_literals(&mut self, names: &[Syntax], values: &[Syntax]) {
        for (name, value) in
            std::iter::zip(names, values).filter(|(_, it)| it.kind().ends_with("_literal"))
        {
            if let Some(variable) =
                self.scopes.find(name.text()).and_then(|it| self.variables.get_mut(&it))
            {
                variable.literal = Some(value.span());
            }
        }
    }

    /// Gives each target its value, all at once.
    pub(super) fn bind(
        &mut self,
        targets: &[Syntax<'a>],
        mut values: Vec<Typed>,
        declares: bool,
        out: &mut Vec<Stmt>,
    ) {
        let mut targets = targets.to_vec();
        if targets.len() > 1 {
            values = values.into_iter().map(|it| self.kept(it, out)).collect();
            // The parts go first, since their indices may be among the variables.
            let mut pairs: Vec<_> = std::iter::zip(targets, values).collect();
            pairs.sort_by_key(|(target, _)| target.kind() == "identifier");
            (targets, values) = pairs.into_iter().unzip();
            // In `a[i], a[a[i]] = ...` the second is found before the first is stored.
            let is_within = |[first, later]: [&Syntax; 2]| {
                first.kind() != "identifier" && later.text().contains(first.text())
            };
            if targets.iter().array_combinations().any(is_within) {
                out.push(anything(targets[0].span(), Vec::new()));
            }
        }
        for (target, value) in std::iter::zip(targets, values) {
            if declares && target.text() != "_" && !self.scopes.is_in_block(target.text()) {
                let Typed { node, ty } = self.settle(value);
                let local = self.declare(target.text(), ty);
                out.push(Stmt::assign(target.span().to(node.span), local, node));
            } else {
                self.store(target, value, out);
            }
        }
    }

    fn kept(&mut self, value: Typed, out: &mut Vec<Stmt>) -> Typed {
        match value.node.kind {
            NodeKind::Local(local) if self.scopes.is_temporary(local) => value,
            _ => self.scopes.keep(value.node, out).of(value.ty),
        }
    }

    fn store(&mut self, target: Syntax<'a>, value: Typed, out: &mut Vec<Stmt>) {
        let (target, span) = (without_brackets(target), target.span().to(value.node.span));
        if target.text() == "_" {
            let is_inert = matches!(value.node.kind, NodeKind::Const(_) | NodeKind::Local(_));
            return out.extend((!is_inert).then(|| Stmt::eval(value.node)));
        }
        if self.is_for_runs {
            if self.store_for_runs(span, target, &value, out).is_none() {
                out.push(anything(span, Vec::new()));
            }
            return self.failures.clear();
        }
        if let Some((local, variable)) = self.variable(target) {
            let is_addressed = variable.is_addressed;
            let value = self.coerce(value, &variable.ty);
            self.failures.retain(|it| *it != local);
            // What was read through a pointer to it no longer holds.
            let change = is_addressed.then(|| anything(span, Vec::new()));
            out.push(Stmt::assign(span, local, value));
            return out.extend(change);
        }
        if self.store_part(span, target, &value, out).is_some() {
            return;
        }
        out.push(anything(span, vec![self.settle(value).node]));
        // A struct or an array that a local holds by value has changed with its part.
        if let Some((local, variable)) = self.variable(root(target))
            && (self.role == Role::Test
                || matches!(self.plain(&variable.ty), Ty::Struct(_) | Ty::Array(..) | Ty::Unknown))
        {
            out.push(Stmt::assign(
                span,
                local,
                self.opaque(span, variable.ty.clone(), Vec::new()).node,
            ));
        }
    }

    /// `local.field = value` and `local[key] = value`
    fn store_part(
        &mut self,
        span: Span,
        target: Syntax<'a>,
        value: &Typed,
        out: &mut Vec<Stmt>,
    ) -> Option<()> {
        let owner = target.field("operand")?;
        let (local, variable) = self.variable(owner)?;
        let owner_type = variable.ty.clone();
        let (step, ty) = match (target.kind(), self.plain(&owner_type)) {
            ("selector_expression", plain) => {
                let (name, members) =
                    (target.field("field")?.text(), self.names.members(&owner_type));
                let ty = &members.iter().find(|it| *it.name == *name)?.ty;
                if let Ty::Struct(_) = plain {
                    // A new value, since copies of the old one must not see the change.
                    let part = |other: &str| match other == name {
                        true => self.coerce(value.clone(), ty),
                        false => field(span, Node::local(span, local), other),
                    };
                    let parts = members.iter().map(|it| part(&it.name)).collect();
                    let whole = Node::apply(
                        span,
                        Op::MakeRecord(self.names.record_of(&owner_type)?),
                        parts,
                    );
                    self.store(owner, whole.of(owner_type), out);
                    return Some(());
                }
                (Step::Field(name.into()), ty.clone())
            }
            ("index_expression", Ty::Slice(item) | Ty::Array(_, item)) if !self.has_slicing => {
                (Step::Index(self.position(target.field("index")?)), Ty::clone(&item))
            }
            ("index_expression", Ty::Map(key, item)) => {
                let written = self.operand(target, "index");
                (Step::Index(self.coerce(written, &key)), Ty::clone(&item))
            }
            _ => return None,
        };
        let target = Target { local, path: vec![step] };
        out.push(Stmt::new(span, StmtKind::Assign(target, self.coerce(value.clone(), &ty))));
        Some(())
    }

    /// Notes that code which is not followed may assign the variable that an expression is part of.
    pub(super) fn share(&mut self, expression: Syntax, is_addressed: bool) {
        let root = root(expression);
        let Some((local, variable)) = self.variable(root) else { return };
        let is_elsewhere =
            matches!(self.plain(&variable.ty), Ty::Pointer(_) | Ty::Slice(_) | Ty::Map(..));
        if root.span() == expression.span() || !is_elsewhere {
            self.scopes.share(local);
            self.failures.retain(|it| *it != local);
            self.variables.entry(local).and_modify(|it| it.is_addressed |= is_addressed);
        }
    }
}

/// The `a` of `a.b[c]`.
fn root(expression: Syntax) -> Syntax {
    let expression = without_brackets(expression);
    expression.field("operand").map_or(expression, root)
}
