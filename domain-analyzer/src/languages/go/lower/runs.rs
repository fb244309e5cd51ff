//! What differs for runs, where objects are shared: structs and arrays are copied, slices are
//! windows, and a nil slice or map is null.

use super::super::PANIC;
use super::super::outline::listed;
use super::super::types::{INT, Ty};
use super::super::values::POINTEE;
use super::{
    Lowering, Typed, anything, compare, contains, field, int, is_null, length, null, raise_if,
    without_brackets,
};
use crate::languages::Syntax;
use crate::languages::nodes::built_in;
use crate::model::*;

impl<'a> Lowering<'a> {
    fn is_copied(&self, ty: &Ty) -> bool {
        self.is_for_runs && matches!(self.plain(ty), Ty::Struct(_) | Ty::Array(..))
    }

    /// A value that shares nothing with this one but what its pointers, slices and maps lead to.
    pub(super) fn copy(&mut self, value: Typed) -> Typed {
        if !self.is_copied(&value.ty) || value.node.value().is_some() {
            return value;
        }
        let (span, mut setup) = (value.node.span, Vec::new());
        let whole = self.scopes.keep(value.node, &mut setup);
        let copy = match (self.plain(&value.ty), self.names.record_of(&value.ty)) {
            (Ty::Array(_, item), _) => self.copied_items(whole.clone(), &item),
            (Ty::Struct(members), Some(of)) => {
                let parts = members.iter().map(|it| {
                    self.copy(field(span, whole.clone(), &it.name).of(it.ty.clone())).node
                });
                Node::apply(span, Op::MakeRecord(of), parts.collect())
            }
            _ => self.opaque(span, Ty::Unknown, Vec::new()).node,
        };
        Node::block(span, setup, copy).of(value.ty)
    }

    pub(super) fn copied_items(&mut self, list: Node, ty: &Ty) -> Node {
        let span = list.span;
        if !self.is_copied(ty) {
            return Node {
                span,
                kind: NodeKind::Apply(
                    Op::Slice(Lookup::Strict),
                    vec![list, null(span), null(span)],
                ),
            };
        }
        let [all, item] = [(); 2].map(|()| self.scopes.temporary(Type::Any));
        let copy = self.copy(Node::local(span, item).of(ty.clone())).node;
        let push =
            Stmt::new(span, StmtKind::Assign(Target { local: all, path: vec![Step::Push] }, copy));
        let start = Stmt::assign(span, all, Node::constant(span, Value::list(Vec::new())));
        Node::block(
            span,
            vec![start, Stmt::each(span, self.new_label(), item, list, vec![push])],
            Node::local(span, all),
        )
    }

    /// With an empty slice or map for a nil one.
    pub(super) fn contents(&mut self, value: Typed) -> Typed {
        let empty = match self.plain(&value.ty) {
            Ty::Slice(_) if self.is_for_runs => Value::list(Vec::new()),
            Ty::Map(..) if self.is_for_runs => Value::Map(Default::default()),
            _ => return value,
        };
        let (span, mut setup) = (value.node.span, Vec::new());
        let whole = self.scopes.repeatable(value.node, &mut setup);
        let operands = vec![
            compare(span, whole.clone(), Cmp::Eq, null(span)),
            Node::constant(span, empty),
            whole,
        ];
        Node::block(span, setup, Node::apply(span, Op::If, operands)).of(value.ty)
    }

    /// The operand of an index or a selector, which is not copied.
    pub(super) fn owner(&mut self, node: Syntax<'a>) -> Typed {
        let owner = node.field("operand").map(|it| self.place(it));
        let owner = owner.unwrap_or_else(|| self.operand(node, "operand"));
        match self.plain(&owner.ty) {
            Ty::Pointer(to) if self.is_for_runs && matches!(self.plain(&to), Ty::Array(..)) => {
                owner.node.of(Ty::clone(&to))
            }
            _ => owner,
        }
    }

    /// `None` for a target that is not modelled.
    pub(super) fn store_for_runs(
        &mut self,
        span: Span,
        target: Syntax<'a>,
        value: &Typed,
        out: &mut Vec<Stmt>,
    ) -> Option<()> {
        let Typed { node: old, ty } = self.place(target);
        let new = self.coerce(value.clone(), &ty);
        let new = self.scopes.keep(new, out);
        let is_entry = target.kind() == "index_expression" && {
            let owner = self.owner(target);
            matches!(self.plain(&owner.ty), Ty::Map(..))
        };
        if self.is_copied(&ty) && !is_entry {
            return self.overwrite(old, new, &ty, out);
        }
        if let Some((local, _)) = self.variable(target) {
            out.push(Stmt::assign(span, local, new));
            return Some(());
        }
        let owner = self.owner(target);
        let (owner, step) = match (target.kind(), self.plain(&owner.ty)) {
            ("selector_expression", _) => {
                let name = target.field("field")?.text();
                let owner = self.promoted(span, owner, name);
                self.names.members(&owner.ty).iter().find(|it| *it.name == *name)?;
                (owner, Step::Field(name.into()))
            }
            ("index_expression", Ty::Slice(_) | Ty::Array(..)) => {
                (owner, Step::Index(self.position(target.field("index")?)))
            }
            ("index_expression", Ty::Map(key, _)) if self.plain(&key).is_scalar() => {
                let (map, written) =
                    (self.scopes.keep(owner.node, out), self.operand(target, "index"));
                out.push(raise_if(is_null(map.clone()), PANIC));
                (map.of(owner.ty), Step::Index(self.coerce(written, &key)))
            }
            ("unary_expression", _) if self.plain(&ty).is_scalar() => {
                (owner, Step::Field(POINTEE.into()))
            }
            _ => return None,
        };
        self.store_in(owner.node, step, new, out);
        Some(())
    }

    fn store_in(&mut self, owner: Node, step: Step, new: Node, out: &mut Vec<Stmt>) {
        let (span, local) = (new.span, self.scopes.temporary(Type::Any));
        out.push(Stmt::assign(span, local, owner));
        out.push(Stmt::new(span, StmtKind::Assign(Target { local, path: vec![step] }, new)));
    }

    /// Changes a struct or an array in place, since pointers may lead to it or into it.
    fn overwrite(&mut self, old: Node, new: Node, ty: &Ty, out: &mut Vec<Stmt>) -> Option<()> {
        let (span, [old, new]) = (new.span, [old, new].map(|it| self.scopes.keep(it, out)));
        match self.plain(ty) {
            Ty::Struct(members) => {
                for member in members.iter() {
                    let part = field(span, new.clone(), &member.name);
                    match self.is_copied(&member.ty) {
                        true => self.overwrite(
                            field(span, old.clone(), &member.name),
                            part,
                            &member.ty,
                            out,
                        )?,
                        false => {
                            self.store_in(old.clone(), Step::Field(member.name.clone()), part, out)
                        }
                    }
                }
                Some(())
            }
            Ty::Array(count, item) => {
                self.overwrite_items(old, new, int(span, count as i64), &item, out)
            }
            _ => None,
        }
    }

    fn overwrite_items(
        &mut self,
        old: Node,
        new: Node,
        count: Node,
        ty: &Ty,
        out: &mut Vec<Stmt>,
    ) -> Option<()> {
        let (span, at, mut body) = (count.span, self.scopes.temporary(Type::INT), Vec::new());
        let item =
            |list| Node::apply(span, Op::Index(Lookup::Strict), vec![list, Node::local(span, at)]);
        match self.is_copied(ty) {
            true => self.overwrite(item(old), item(new), ty, &mut body)?,
            false => self.store_in(old, Step::Index(Node::local(span, at)), item(new), &mut body),
        }
        let places = Node::apply(span, Op::MakeRange, vec![int(span, 0), count, int(span, 1)]);
        out.push(Stmt::each(span, self.new_label(), at, places, body));
        Some(())
    }

    /// `whole[from:to]`. The spare capacity of a slice is not modelled, so a run stops at using it.
    pub(super) fn window(&mut self, node: Syntax<'a>, whole: Typed) -> Option<Typed> {
        let (span, mut setup) = (node.span(), Vec::new());
        let (ty, is_slice) = match self.plain(&whole.ty) {
            Ty::Slice(_) => (whole.ty.clone(), true),
            Ty::Array(_, item) => (Ty::Slice(item), false),
            _ => return None,
        };
        let original = self.scopes.keep(whole.node, &mut setup);
        let items = self.contents(original.clone().of(ty.clone())).node;
        let items = if is_slice { self.scopes.keep(items, &mut setup) } else { original.clone() };
        let mut bound = |name, open| {
            let at = node.field(name).map_or(open, |it| self.position(it));
            self.scopes.keep(at, &mut setup)
        };
        let (from, to) = (bound("start", int(span, 0)), bound("end", null(span)));
        let part = Node {
            span,
            kind: NodeKind::Apply(Op::Slice(Lookup::Strict), vec![items.clone(), from.clone(), to]),
        };
        let part = built_in(span, Call::WINDOW, Type::Any, vec![part, items, from], Effect::Any);
        let part = self.scopes.keep(part, &mut setup);
        let is_nil = compare(span, original, Cmp::Eq, null(span));
        Some(
            Node::block(span, setup, Node::apply(span, Op::If, vec![is_nil, null(span), part]))
                .of(ty),
        )
    }

    /// `append(list, added...)`
    pub(super) fn appended(&mut self, span: Span, list: Typed, added: Node, item: &Ty) -> Typed {
        let (ty, mut setup) = (list.ty.clone(), Vec::new());
        let original = self.scopes.keep(list.node, &mut setup);
        let [old, added] = [original.clone(), added].map(|it| {
            let items = self.contents(it.of(ty.clone())).node;
            self.scopes.keep(items, &mut setup)
        });
        let parts = [old.clone(), added.clone()].map(|it| self.copied_items(it, item));
        let longer = Node::apply(span, Op::Add, parts.into());
        let longer =
            built_in(span, Call::WINDOW, Type::Any, vec![longer, old, null(span)], Effect::Any);
        let is_same = compare(span, length(span, added), Cmp::Eq, int(span, 0));
        Node::block(span, setup, Node::apply(span, Op::If, vec![is_same, original, longer])).of(ty)
    }

    /// `copy` and `delete`
    pub(super) fn changing_builtin(&mut self, call: Syntax<'a>, name: &str) -> Option<Typed> {
        let (span, mut setup) = (call.span(), Vec::new());
        let [target, other] =
            <[_; 2]>::try_from(self.expressions(&listed(call, "arguments"))).ok()?;
        let target = self.contents(target);
        match (name, self.plain(&target.ty)) {
            ("delete", Ty::Map(key, _)) if self.plain(&key).is_scalar() => {
                let operands = vec![target.node, self.coerce(other, &key)];
                Some(built_in(span, name, Type::Any, operands, Effect::Any).of(Ty::Unknown))
            }
            ("copy", Ty::Slice(item)) => {
                let source = self.convert(span, other, Ty::Slice(item.clone()));
                let source = self.contents(source).node;
                let operands = [target.node, self.copied_items(source, &item)];
                let [old, new] = operands.map(|it| self.scopes.keep(it, &mut setup));
                let count = Node::apply(
                    span,
                    Op::Min,
                    vec![length(span, old.clone()), length(span, new.clone())],
                );
                self.overwrite_items(old, new, count.clone(), &item, &mut setup)?;
                Some(Node::block(span, setup, count).of(INT))
            }
            _ => None,
        }
    }

    /// `target += value` reads its target twice, so that must call nothing.
    pub(super) fn guard_target(&self, target: Syntax, out: &mut Vec<Stmt>) {
        let is_call = |it: Syntax| {
            it.kind() == "call_expression"
                && it
                    .field("function")
                    .is_some_and(|it| it.text() != "len" && Ty::predeclared(it.text()).is_none())
        };
        if self.is_for_runs && contains(without_brackets(target), is_call) {
            out.push(anything(target.span(), Vec::new()));
        }
    }
}
