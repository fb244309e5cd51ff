//! Calls of methods and constructors.

use std::sync::Arc;

use super::conversions::has_stand_in;
use super::variables::Meaning;
use super::{Lowering, Typed, nodes};
use crate::languages::Syntax;
use crate::languages::java::meaning::calls;
use crate::languages::java::names::{Class, Method, Overload};
use crate::languages::java::outline::{ClassKind, arguments, last_name};
use crate::languages::java::types::{Ty, enumeration, object};
use crate::model::*;
use crate::program::construct;

const LOG_LEVELS: &[&str] = &[
    "trace", "debug", "info", "warn", "warning", "error", "severe", "config", "fine", "finer",
    "finest", "log",
];

/// A call whose arguments are lowered, though not yet converted.
pub(super) struct Invocation<'s> {
    pub span: Span,
    pub name: &'s str,
    pub args: Vec<Typed>,
}

impl Lowering<'_> {
    pub(super) fn call(&mut self, node: Syntax) -> Option<Typed> {
        let (span, name, object) = (node.span(), node.field("name")?.text(), node.field("object"));
        if object.is_some_and(|it| is_logging(it, name)) {
            let parts = self.message(&arguments(node));
            return Some(self.unknown(span, Ty::Void, parts, Effect::None));
        }
        if let Some(found) = self.stream_search(node).or_else(|| self.time_conversion(node)) {
            return Some(found);
        }
        let owner = object.map(|it| self.meaning(it));
        if let Some(Meaning::Value(optional)) = &owner
            && optional.ty.is("Optional")
        {
            return Some(self.optional_method(node, name, optional.clone()));
        }
        let call = Invocation { span, name, args: self.operands(&arguments(node)) };
        let is_stand_in = matches!(&owner, Some(Meaning::Value(it)) if has_stand_in(&it.ty));
        let (known, receiver) = match owner {
            None => (self.unqualified(&call), self.this.map(|this| Node::local(span, this))),
            // `Named.super.method()`
            Some(Meaning::Class(Ty::Class(parent)))
                if node.child("super").is_some() && parent.kind == ClassKind::Interface =>
            {
                (self.inherited(parent, &call), None)
            }
            Some(Meaning::Class(class)) => (self.static_call(&class, &call), None),
            Some(Meaning::Value(receiver)) if node.child("super").is_some() => (
                object.filter(|it| it.kind() == "super").and_then(|_| {
                    self.inherited(self.names.class.superclass(self.sources())?, &call)
                }),
                Some(receiver.node),
            ),
            Some(Meaning::Value(receiver)) => {
                (self.instance_call(&receiver, &call), Some(receiver.node))
            }
            Some(Meaning::Nothing) => (None, None),
        };
        let is_plain = node.child("super").is_none()
            && object.is_none_or(|it| it.kind() != "super")
            && !is_stand_in;
        let known =
            known.or_else(|| self.object_method(receiver.as_ref().filter(|_| is_plain)?, &call));
        let unknown =
            || Node::call(span, Call { receiver, args: nodes(&call.args), ..Call::to(name) });
        Some(known.unwrap_or_else(|| Typed::new(unknown(), Ty::Unknown)))
    }

    fn unqualified(&mut self, call: &Invocation) -> Option<Typed> {
        for (level, class) in self.names.class.enclosing().enumerate() {
            let is_built_in =
                class.kind == ClassKind::Enum && ["values", "ordinal", "name"].contains(&call.name);
            let is_component =
                class.kind == ClassKind::Record && class.field_positions.contains_key(call.name);
            if is_built_in
                || is_component
                || !class.methods_named(self.sources(), call.name).is_empty()
            {
                let this = self.this.filter(|_| level == 0).map(|this| self.local(call.span, this));
                return self.member_call(&class, this, call);
            }
        }
        let owners = self.names.static_owners(call.name);
        owners.into_iter().find_map(|owner| self.static_call(&Ty::of(owner, &[]), call))
    }

    fn static_call(&mut self, class: &Ty, call: &Invocation) -> Option<Typed> {
        match class {
            Ty::Class(class) => self.member_call(class, None, call),
            _ => self.library_function(class, call),
        }
    }

    pub(super) fn instance_call(&mut self, receiver: &Typed, call: &Invocation) -> Option<Typed> {
        match &receiver.ty {
            Ty::Class(class) => self.member_call(class, Some(receiver.clone()), call),
            _ => self.library_method(receiver, call),
        }
    }

    fn member_call(
        &mut self,
        class: &Class,
        receiver: Option<Typed>,
        call: &Invocation,
    ) -> Option<Typed> {
        let (sources, span) = (self.sources(), call.span);
        let Some(chosen) = self.choose(&class.methods_named(sources, call.name), &call.args) else {
            return self.generated_method(class, receiver, call);
        };
        let method = chosen.method.clone();
        if let Some((receiver, field)) =
            receiver.as_ref().and_then(|it| Some((it, method.gotten_field(sources)?)))
            && !class.constant_overrides(call.name)
        {
            let mut setup = Vec::new();
            let owner = self.scopes.repeatable(receiver.node.clone(), &mut setup);
            if method.is_overridable() && !self.is_test {
                let names = [method.name.clone(), field.slot(sources)]
                    .map(|it| Node::constant(span, Value::Text(it)));
                let operands =
                    std::iter::once(self.dereferenced(owner.clone())).chain(names).collect();
                setup.push(Stmt::eval(
                    self.in_a_run(span, calls::IS_GETTER, operands, Ty::Void, Effect::None).node,
                ));
            }
            let Typed { node, ty } =
                self.field_of(span, Typed::new(owner, receiver.ty.clone()), &field);
            return Some(Typed::new(Node::block(span, setup, node), ty));
        }
        let (ty, mut setup) = (method.signature(sources).result.clone().instantiated(), Vec::new());
        let is_followed = method.modifiers.is_static || receiver.is_some() || self.is_test;
        let mut receiver = receiver.map(|it| it.node);
        if let Some(node) = receiver.take_if(|it| {
            !self.is_test && !matches!(it.kind, NodeKind::Local(local) if Some(local) == self.this)
        }) {
            let node = self.scopes.repeatable(node, &mut setup);
            setup.push(Stmt::eval(self.dereferenced(node.clone())));
            receiver = Some(node);
        }
        let call = Call {
            reference: is_followed.then(|| method.reference()),
            overridable: method.is_overridable(),
            receiver: receiver
                .filter(|it| !method.modifiers.is_static || !matches!(it.kind, NodeKind::Local(_))),
            args: self.passed(&chosen, call),
            result: self.model(&ty),
            ..Call::to(call.name)
        };
        Some(Typed::new(Node::block(span, setup, Node::call(span, call)), ty))
    }

    /// `super.method()`
    fn inherited(&mut self, parent: Class, call: &Invocation) -> Option<Typed> {
        let chosen = self.choose(&parent.methods_named(self.sources(), call.name), &call.args)?;
        let ty = chosen.method.signature(self.sources()).result.clone().instantiated();
        let (reference, receiver) =
            (Some(chosen.method.reference()), Some(Node::local(call.span, self.this?)));
        let (args, result) = (self.passed(&chosen, call), self.model(&ty));
        Some(Typed::new(
            Node::call(
                call.span,
                Call { reference, receiver, args, result, ..Call::to(call.name) },
            ),
            ty,
        ))
    }

    pub(super) fn choose(&self, candidates: &[Method], args: &[Typed]) -> Option<Overload> {
        let types: Vec<Ty> = args.iter().map(|it| it.ty.clone()).collect();
        Overload::choose(self.sources(), candidates, &types)
    }

    /// One value for each parameter.
    pub(super) fn passed(&mut self, chosen: &Overload, call: &Invocation) -> Vec<Node> {
        let (signature, mut args) =
            (chosen.method.signature(self.sources()), call.args.iter().cloned());
        let mut passed = Vec::new();
        for (at, param) in signature.params.iter().enumerate() {
            if chosen.gathers && at + 1 == signature.params.len() {
                let items = args.by_ref().map(|it| self.convert(it, &param.argument(0))).collect();
                passed.push(Node::apply(call.span, Op::MakeList(Shape::List), items));
            }
            passed.extend(args.next().map(|it| self.convert(it, param)));
        }
        passed
    }

    /// The methods that the compiler gives to records and enums, and Lombok's getters of an enum.
    fn generated_method(
        &mut self,
        class: &Class,
        receiver: Option<Typed>,
        call: &Invocation,
    ) -> Option<Typed> {
        let span = call.span;
        if class.kind == ClassKind::Record && call.args.is_empty() {
            let component = class.field(self.sources(), call.name)?;
            return Some(self.field_of(span, receiver?, &component));
        }
        let constants = (class.kind == ClassKind::Enum).then(|| enumeration(class))?;
        let by_constant = |constant: Typed, value: &dyn Fn(usize) -> Value| {
            let table = constants.values().enumerate().map(|(at, it)| (it, value(at))).collect();
            let table = Node::constant(span, Value::Map(Arc::new(table)));
            Node::apply(span, Op::Index(Lookup::Strict), vec![table, constant.node])
        };
        Some(match (call.name, receiver, call.args.as_slice()) {
            ("values", _, []) => Typed::constant(
                span,
                Value::list(constants.values().collect()),
                Ty::Class(class.clone()).array(),
            ),
            ("ordinal", Some(it), []) => {
                Typed::new(by_constant(it, &|at| Value::int(at as i64)), Ty::INT)
            }
            ("name", Some(it), []) => {
                Typed::new(Node::apply(span, Op::Field("name".into()), vec![it.node]), Ty::string())
            }
            ("equals", Some(it), [other]) => self.equals(span, &it, other)?,
            (getter, Some(it), []) if class.unit.outline.imports_from("lombok") => {
                let name = getter.strip_prefix("get").or(getter.strip_prefix("is"))?;
                let field = class.own_fields().find(|it| it.name.eq_ignore_ascii_case(name))?;
                self.field_of(span, it, &field)
            }
            _ => return None,
        })
    }

    pub(super) fn creation(&mut self, node: Syntax) -> Option<Typed> {
        let (span, written) = (node.span(), node.field("type")?);
        let (ty, name) = (self.names.ty(written), last_name(written.text()));
        let call = Invocation { span, name, args: self.operands(&arguments(node)) };
        let known = match &ty {
            _ if node.child("class_body").is_some() || !node.text().starts_with("new") => None,
            Ty::Class(class) => {
                self.new_object_of(class, &call).or_else(|| self.constructed(class, &call))
            }
            _ => self.library_object(&ty, &call),
        };
        // An inner class is handed the object that makes it.
        let takes_this = node.child("class_body").is_some()
            || matches!(&ty, Ty::Class(class) if !class.modifiers.is_static);
        let this = self.this.filter(|_| takes_this).map(|this| Node::local(span, this));
        let parts = || nodes(&call.args).into_iter().chain(this).collect();
        // A library's object that is given nothing cannot reach ours.
        let is_apart = matches!(ty, Ty::Library(..)) && call.args.is_empty() && !takes_this;
        let effect = if is_apart { Effect::None } else { Effect::Any };
        let model = || self.model(&ty).present().clone();
        let unknown = || match node
            .child("class_body")
            .is_some_and(|it| call.args.is_empty() && only_declares(it))
            && self.has_no_constructor(&ty)
        {
            true => {
                crate::languages::nodes::built_in(span, calls::ANONYMOUS, model(), parts(), effect)
            }
            false => Node::unknown(span, model(), parts(), effect),
        };
        Some(Typed::new(known.unwrap_or_else(unknown), ty))
    }

    fn has_no_constructor(&self, ty: &Ty) -> bool {
        let Ty::Class(class) = ty else {
            return matches!(ty, Ty::Library(name, _) if name.starts_with("java."));
        };
        class
            .ancestry(self.sources())
            .iter()
            .all(|it| it.constructors().is_empty() && !it.has_initializer_block)
    }

    fn new_object_of(&mut self, class: &Class, call: &Invocation) -> Option<Node> {
        let (span, mut setup) = (call.span, Vec::new());
        let object = object(self.sources(), class, self.depth)?;
        let chosen = self.choose(&class.constructors(), &call.args);
        let mut args = match &chosen {
            Some(chosen) => self.passed(chosen, call),
            None if object.constructor.is_none() && object.arguments.len() == call.args.len() => {
                std::iter::zip(&call.args, &object.arguments)
                    .map(|(it, ty)| self.convert(it.clone(), ty))
                    .collect()
            }
            None => return None,
        };
        if let Some(chosen) = chosen.as_ref().filter(|_| self.is_test) {
            args = args.into_iter().map(|it| self.scopes.keep(it, &mut setup)).collect();
            let (reference, args) = (Some(chosen.method.reference()), args.clone());
            setup.push(Stmt::eval(Node::call(
                span,
                Call { reference, args, ..Call::to(class.simple_name()) },
            )));
        }
        let is_modelled =
            chosen.map(|it| it.method.span) == object.constructor.as_ref().map(|it| it.span);
        let built = construct(span, &object.record, &args, &[]).filter(|_| is_modelled);
        let unknown = || Node::unknown(span, Type::Opaque, Vec::new(), Effect::Any);
        Some(Node::block(span, setup, built.or_else(|| self.is_test.then(unknown))?))
    }
}

fn is_logging(object: Syntax, method: &str) -> bool {
    let is_logger =
        || ["log", "logger"].iter().any(|it| last_name(object.text()).eq_ignore_ascii_case(it));
    LOG_LEVELS.contains(&method) && is_logger()
        || ["System.out", "System.err"].contains(&object.text()) && method.starts_with("print")
}

/// Whether making an object of an anonymous class runs none of its code.
fn only_declares(body: Syntax) -> bool {
    body.children().iter().all(|it| {
        it.kind() == "method_declaration"
            || it.kind().ends_with("comment")
            || it.kind() == "field_declaration" && !it.text().contains(['(', '/', '['])
    })
}
