//! What a name stands for: a variable, a field, a constant or a class.

use std::sync::Arc;

use super::{Lowering, Typed, library};
use crate::languages::Syntax;
use crate::languages::java::meaning::calls;
use crate::languages::java::names::{
    Class, Found, Overload, Variable, is_assigned_once, is_constant,
};
use crate::languages::java::outline::{arguments, declared_name};
use crate::languages::java::types::{Ty, enumeration};
use crate::model::*;

pub(super) enum Meaning {
    Value(Typed),
    Class(Ty),
    /// A package, or something that a class without sources declares.
    Nothing,
}

impl Lowering<'_> {
    pub(super) fn named_value(&mut self, node: Syntax) -> Typed {
        match self.meaning(node) {
            Meaning::Value(value) => value,
            _ => self.outside(node.span(), node.text(), Ty::Unknown),
        }
    }

    pub(super) fn meaning(&mut self, node: Syntax) -> Meaning {
        let (span, name) = (node.span(), node.text());
        let value = match node.kind() {
            "identifier" => self.variable_named(span, name),
            "this" => self.this.map(|this| self.local(span, this)),
            "super" => Some(self.unknown(
                span,
                Ty::Unresolved,
                self.this.map(|it| Node::local(span, it)).into_iter().collect(),
                Effect::None,
            )),
            "field_access" => return self.member(node).unwrap_or(Meaning::Nothing),
            _ => Some(self.expression(node)),
        };
        let class = || Some(Meaning::Class(Ty::of(self.names.class_named(name)?, &[])));
        value.map(Meaning::Value).or_else(class).unwrap_or(Meaning::Nothing)
    }

    fn variable_named(&mut self, span: Span, name: &str) -> Option<Typed> {
        if let Some(local) = self.scopes.find(name) {
            return Some(self.local(span, local));
        }
        for (level, class) in self.names.class.enclosing().enumerate() {
            let field = class.field(self.sources(), name);
            match (field, self.this.filter(|_| level == 0)) {
                // In a lambda, a variable of the method hides a field.
                (Some(_), None) if self.captured.contains(name) => {
                    return Some(self.outside(span, name, Ty::Unknown));
                }
                (Some(field), Some(this)) => {
                    return Some(self.field_of(span, self.local(span, this), &field));
                }
                (Some(field), _) => return Some(self.shared_field(span, &field)),
                _ if class.has_constant(name) => {
                    return self.static_member(span, &Ty::Class(class), name);
                }
                _ if self.captured.contains(name) => {
                    return Some(self.outside(span, name, Ty::Unknown));
                }
                _ => {}
            }
        }
        let owners = self.names.static_owners(name);
        owners.into_iter().find_map(|owner| self.static_member(span, &Ty::of(owner, &[]), name))
    }

    fn member(&mut self, node: Syntax) -> Option<Meaning> {
        let (span, name) = (node.span(), node.field("field")?.text());
        // A test holds the fields of its class as locals.
        if self.is_test && node.field("object")?.kind() == "this" {
            return self.variable_named(span, name).map(Meaning::Value);
        }
        let owner = match self.meaning(node.field("object")?) {
            Meaning::Value(owner) => owner,
            Meaning::Class(Ty::Class(class)) if name == "this" => {
                let this =
                    self.this.filter(|_| class == self.names.class).map(|it| self.local(span, it));
                return Some(Meaning::Value(
                    this.unwrap_or_else(|| self.outside(span, node.text(), Ty::Class(class))),
                ));
            }
            Meaning::Class(class) => {
                let value = self.static_member(span, &class, name).map(Meaning::Value);
                let Ty::Class(class) = class else { return value };
                let inner = || Found::Source(class).member_class(self.sources(), name);
                return value.or_else(|| Some(Meaning::Class(Ty::of(inner()?, &[]))));
            }
            Meaning::Nothing => {
                let is_class =
                    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
                let class = is_class.then(|| self.names.class_named(node.text()))??;
                return Some(Meaning::Class(Ty::of(class, &[])));
            }
        };
        let field =
            if let Ty::Class(class) = &owner.ty { class.field(self.sources(), name) } else { None };
        Some(Meaning::Value(match field {
            Some(field) => self.field_of(span, owner, &field),
            None if name == "length" && matches!(owner.ty, Ty::Array(_)) => {
                Typed::new(Node::apply(span, Op::Len(Unit::Utf16), vec![owner.node]), Ty::INT)
            }
            None => self.unknown(span, Ty::Unknown, vec![owner.node], Effect::MayFail),
        }))
    }

    fn static_member(&mut self, span: Span, class: &Ty, name: &str) -> Option<Typed> {
        let Ty::Class(source) = class else {
            return library::constant(class, name)
                .map(|(value, ty)| Typed::constant(span, value, ty));
        };
        if source.has_constant(name) {
            return Some(Typed::constant(span, enumeration(source).member(name)?, class.clone()));
        }
        Some(self.shared_field(span, &source.field(self.sources(), name)?))
    }

    pub(super) fn field_of(&mut self, span: Span, owner: Typed, field: &Variable) -> Typed {
        let ty = field.ty(self.sources()).instantiated();
        let is_own = matches!(owner.node.kind, NodeKind::Local(local) if Some(local) == self.this);
        let is_scalar = ty.unboxed().is_some() || ty.is_text();
        let is_table = |written: Syntax| {
            field.modifiers.is_private
                && (written.text().starts_with("List.of(") || written.kind() == "array_initializer")
        };
        let is_stated = field.modifiers.is_final
            && field.initializer().is_some_and(|it| is_scalar || is_table(it));
        if is_own && field.modifiers.is_static {
            return self.shared_field(span, field);
        }
        if is_own
            && is_stated
            && let value @ Typed { node: Node { kind: NodeKind::Const(_), .. }, .. } =
                self.shared_field(span, field)
        {
            return value;
        }
        if let Some(table) = owner.ty.as_enum().and_then(|it| self.by_constant(it, field)) {
            let parts = vec![self.scopes.seal(Node::constant(span, table)), owner.node];
            return Typed::new(Node::apply(span, Op::Index(Lookup::Strict), parts), ty);
        }
        if field.modifiers.is_static || owner.ty.as_enum().is_some() {
            return self.unknown(span, ty, vec![owner.node], Effect::MayFail);
        }
        let mut value = Node::apply(span, Op::Field(field.slot(self.sources())), vec![owner.node]);
        // Another thread may change it between two reads.
        if field.modifiers.is_volatile {
            value = self.passed_on(calls::SAME, vec![value], &ty);
        }
        Typed::new(value, ty)
    }

    /// A static field, or one of an object that is not at hand.
    pub(super) fn shared_field(&mut self, span: Span, field: &Variable) -> Typed {
        let (sources, depth) = (self.sources(), self.depth);
        let (ty, name) = (field.ty(sources), format!("{}.{}", field.class.name, field.name));
        let read = || match is_constant(sources, field) {
            true => super::initial_value(sources, field, depth).0,
            false => Value::Unknown,
        };
        let key = format!("{} {} {depth}", field.class.key(), field.name);
        match sources.derived(field.class.path(), &key, read).filter(|it| **it != Value::Unknown) {
            Some(value) => {
                Typed::new(self.scopes.seal(Node::constant(span, Value::clone(&value))), ty)
            }
            None if field.modifiers.is_volatile => self.unknown(span, ty, Vec::new(), Effect::None),
            None => self.outside(span, &name, ty.instantiated()),
        }
    }

    fn outside(&self, span: Span, name: &str, ty: Ty) -> Typed {
        Typed::new(Node { span, kind: NodeKind::Outside(name.into(), self.model(&ty)) }, ty)
    }

    /// A map from the constants of an enum to what each gives a field.
    fn by_constant(&self, class: &Class, field: &Variable) -> Option<Value> {
        let sources = self.sources();
        let read = || {
            let values = class.constants.iter().map(|(_, span)| {
                let (mut lowering, written) =
                    (Lowering::new(class.names(sources), 0), class.unit.syntax(*span));
                lowering.given_to(field, &arguments(Some(written).filter(|it| !it.is_too_deep())?))
            });
            let values: Option<Vec<Value>> = values.collect();
            Some(Value::Map(Arc::new(enumeration(class).values().zip(values?).collect())))
        };
        let key = format!("{} {}", class.key(), field.name);
        let is_fixed =
            !field.modifiers.is_static && (field.modifiers.is_final || is_assigned_once(field));
        Option::clone(&*is_fixed.then(|| sources.derived(class.path(), &key, read))??)
    }

    /// The constant argument that a constructor does nothing with but store in a field.
    fn given_to(&mut self, field: &Variable, written: &[Syntax]) -> Option<Value> {
        let args = self.operands(written);
        // Lombok's constructor takes the fields in their order.
        if field.class.constructors().is_empty() {
            let is_given = |it: &Variable| !it.modifiers.is_static && it.initializer().is_none();
            let fields: Vec<Variable> = field.class.own_fields().filter(is_given).collect();
            let at = fields.iter().position(|it| it.name == field.name)?;
            let given = args.get(at).filter(|_| args.len() == fields.len())?.clone();
            let value = self.convert(given, &field.ty(self.sources()));
            return value.value().filter(|it| !it.is_compound()).cloned();
        }
        let types: Vec<Ty> = args.iter().map(|it| it.ty.clone()).collect();
        let chosen = Overload::choose(self.sources(), &field.class.constructors(), &types)?;
        let stores = chosen.method.syntax().field("body")?.children().into_iter().map(|it| {
            let (left, right) = it.text().strip_suffix(';')?.split_once('=')?;
            Some((left.trim().trim_start_matches("this."), right.trim()))
        });
        let stores: Vec<(&str, &str)> = stores.collect::<Option<_>>()?;
        let (_, stored) = stores.iter().find(|(left, _)| **left == *field.name)?;
        let at = chosen
            .method
            .parameters()
            .iter()
            .position(|it| declared_name(*it).text() == *stored)?;
        let declared = chosen.method.signature(self.sources()).params.get(at)?.clone();
        let given = Typed::new(self.convert(args.get(at)?.clone(), &declared), declared);
        let value = self.convert(given, &field.ty(self.sources())).value()?.clone();
        (!value.is_compound() && !chosen.gathers).then_some(value)
    }
}
