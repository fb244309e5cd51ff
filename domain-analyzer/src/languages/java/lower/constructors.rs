//! How a run makes an object: `new`, `this(...)`, `super(...)` and the initializers of fields.

use std::sync::Arc;

use super::calls::Invocation;
use super::{Lowering, Typed, anything, nodes};
use crate::files::Sources;
use crate::languages::java::DIALECT;
use crate::languages::java::meaning::calls;
use crate::languages::java::names::{Class, Method};
use crate::languages::java::outline::{ClassKind, arguments, declared_name};
use crate::languages::java::types::{Ty, blank, can_be_built};
use crate::languages::{Site, Syntax};
use crate::model::*;

/// What runs before the body of a constructor. It takes the operands of [`calls::INITIALIZE`].
pub fn initializers(sources: &Sources, class: &Class, calls_super: bool) -> Option<Arc<Program>> {
    let lower = || {
        let (mut lowering, span, mut body) =
            (Lowering::new(class.names(sources), 0), class.span, Vec::new());
        let this = lowering.declare_this(Type::Any);
        let params =
            ["this", "class", "file", "calls super"].map(|it| Param::new(it, span, Type::Any));
        params[1..].iter().for_each(|_| _ = lowering.scopes.temporary(Type::Any));
        if calls_super {
            lowering.call_parent(&Invocation { span, name: "super", args: Vec::new() }, &mut body);
        }
        for member in class
            .syntax()
            .field("body")
            .filter(|it| !it.has_error() && !it.is_too_deep())?
            .children()
        {
            if member.kind() == "block" {
                lowering.statement(member, &mut body);
            }
            let fields = class
                .own_fields()
                .filter(|it| it.declaration == member.span() && !it.modifiers.is_static);
            for field in fields {
                let Some(written) = field.initializer() else { continue };
                let value = lowering.expression_as(written, &field.ty(sources));
                let target = Target { local: this, path: vec![Step::Field(field.slot(sources))] };
                body.push(Stmt::new(member.span(), StmtKind::Assign(target, value)));
            }
        }
        let site = Site { name: class.name.to_string(), span, name_span: span };
        let sealed = lowering.scopes.sealed();
        let program =
            class.unit.file.plain_program(&site, lowering.scopes.into_locals(), body, &DIALECT);
        Some(Arc::new(Program { params: params.into(), sealed, ..program }))
    };
    Option::clone(&*sources.derived(
        class.path(),
        &format!("initializers {} {calls_super}", class.key()),
        lower,
    )?)
}

impl Lowering<'_> {
    /// What the compiler puts before the body of a constructor.
    pub(super) fn prepare(&mut self, body: Syntax, out: &mut Vec<Stmt>) {
        let Some(this) = self.this.map(|it| Node::local(body.span(), it)) else { return };
        out.push(self.clearing(this.clone()));
        if body.child("explicit_constructor_invocation").is_none() {
            out.push(self.initialization(&self.names.class, this, true));
        }
    }

    fn clearing(&self, object: Node) -> Stmt {
        Stmt::eval(
            self.in_a_run(object.span, calls::CLEAR, vec![object], Ty::Void, Effect::None).node,
        )
    }

    fn initialization(&self, class: &Class, object: Node, calls_super: bool) -> Stmt {
        let span = object.span;
        let about = [
            Value::Text(class.name.clone()),
            Value::text(class.path().to_string_lossy()),
            Value::Bool(calls_super),
        ];
        let operands =
            std::iter::once(object).chain(about.map(|it| Node::constant(span, it))).collect();
        Stmt::eval(self.in_a_run(span, calls::INITIALIZE, operands, Ty::Void, Effect::None).node)
    }

    /// `this(...)` or `super(...)`
    pub(super) fn delegate(&mut self, node: Syntax, out: &mut Vec<Stmt>) {
        let (span, class) = (node.span(), self.names.class.clone());
        let call = Invocation { span, name: "super", args: self.operands(&arguments(node)) };
        let Some(this) = self.this.map(|it| Node::local(span, it)) else { return };
        if node.text().starts_with("this") {
            return self.construct_on(this, &class, &call, out);
        }
        self.call_parent(&call, out);
        out.push(self.initialization(&class, this, false));
    }

    fn call_parent(&mut self, call: &Invocation, out: &mut Vec<Stmt>) {
        let Some(this) = self.this.map(|it| Node::local(call.span, it)) else { return };
        match self.names.class.superclass(self.sources()) {
            Some(parent) => self.construct_on(this, &parent, call, out),
            None if call.args.is_empty() => {}
            // It only keeps its arguments, in fields that no run reads.
            None if self.has_quiet_parent() => {
                out.extend(nodes(&call.args).into_iter().map(Stmt::eval))
            }
            None => out.push(anything(call.span, [nodes(&call.args), vec![this]].concat())),
        }
    }

    fn has_quiet_parent(&self) -> bool {
        let parent =
            self.names.class.syntax().field("superclass").and_then(|it| it.children().pop());
        parent.is_some_and(|it| {
            [
                "Exception",
                "RuntimeException",
                "IllegalArgumentException",
                "IllegalStateException",
                "IOException",
                "FilterInputStream",
                "FilterOutputStream",
            ]
            .contains(&self.names.ty(it).jdk_name())
        })
    }

    /// Runs a constructor of a class on an object.
    fn construct_on(
        &mut self,
        object: Node,
        class: &Class,
        call: &Invocation,
        out: &mut Vec<Stmt>,
    ) {
        if class.constructors().is_empty() && call.args.is_empty() {
            return out.push(self.initialization(class, object, true));
        }
        let Some(chosen) = self.choose(&class.constructors(), &call.args) else {
            return out.push(anything(call.span, [nodes(&call.args), vec![object]].concat()));
        };
        let args = self
            .passed(&chosen, call)
            .into_iter()
            .map(|it| self.scopes.keep(it, out))
            .collect::<Vec<_>>();
        let stored = stored(self.sources(), &chosen.method, &args);
        let (reference, receiver) = (Some(chosen.method.reference()), Some(object.clone()));
        out.push(Stmt::eval(Node::call(
            call.span,
            Call { reference, receiver, args, ..Call::to(class.simple_name()) },
        )));
        // It has done so already, but the analysis does not follow it.
        if let NodeKind::Local(local) = object.kind {
            out.extend(stored.into_iter().map(|(name, value)| {
                Stmt::new(
                    call.span,
                    StmtKind::Assign(Target { local, path: vec![Step::Field(name)] }, value),
                )
            }));
        }
    }

    /// `new`, for an object that is not just its arguments.
    pub(super) fn constructed(&mut self, class: &Class, call: &Invocation) -> Option<Node> {
        can_be_built(class).then(|| self.instance(class, call))?
    }

    /// The same, also for the empty subclass of an abstract class.
    pub(super) fn instance(&mut self, class: &Class, call: &Invocation) -> Option<Node> {
        let (span, sources, mut setup) = (call.span, self.sources(), Vec::new());
        let is_implicit = class.kind == ClassKind::Record && class.constructors().is_empty();
        let record = blank(sources, class)?;
        let keep =
            |it: &Typed| Typed::new(self.scopes.keep(it.node.clone(), &mut setup), it.ty.clone());
        let call = Invocation { args: call.args.iter().map(keep).collect(), ..*call };
        if is_implicit {
            let components = class.own_fields().filter(|it| !it.modifiers.is_static);
            let values = std::iter::zip(call.args, components)
                .map(|(it, field)| self.convert(it, &field.ty(sources)));
            return Some(Node::block(
                span,
                setup,
                Node::apply(span, Op::MakeRecord(record), values.collect()),
            ));
        }
        let chosen = self.choose(&class.constructors(), &call.args);
        let likely = chosen
            .map(|it| stored(self.sources(), &it.method, &self.passed(&it, &call)))
            .unwrap_or_default();
        let value = |field: &Field| match likely.iter().find(|(name, _)| *name == field.name) {
            Some((_, value)) => value.clone(),
            None => Node::unknown(span, field.ty.clone(), Vec::new(), Effect::None),
        };
        let fields = record.fields.iter().map(value).collect();
        let object = self.passed_on(
            calls::SAME,
            vec![Node::apply(span, Op::MakeRecord(record), fields)],
            &Ty::Class(class.clone()),
        );
        let object = self.scopes.keep(object, &mut setup);
        setup.push(self.clearing(object.clone()));
        self.construct_on(object.clone(), class, &call, &mut setup);
        Some(Node::block(span, setup, object))
    }
}

/// The final fields that a constructor gives one of its parameters, with the argument for it.
fn stored(sources: &Sources, constructor: &Method, args: &[Node]) -> Vec<(Name, Node)> {
    let (class, syntax, parameters) =
        (&constructor.class, constructor.syntax(), constructor.parameters());
    let statements = syntax.field("body").map(Syntax::children).unwrap_or_default();
    let store = |statement: Syntax| {
        let (left, right) = statement.text().strip_suffix(';')?.split_once('=')?;
        let (name, given) = (left.trim().trim_start_matches("this."), right.trim());
        let field = class.own_fields().find(|it| *it.name == *name && it.modifiers.is_final)?;
        let at = parameters.iter().position(|it| declared_name(*it).text() == given)?;
        let spelled =
            [parameters[at], field.declaration()].map(|it| it.field("type").map(Syntax::text));
        (spelled[0] == spelled[1] && !is_assigned(syntax, given))
            .then(|| Some((field.slot(sources), args.get(at)?.clone())))?
    };
    statements.into_iter().filter_map(store).collect()
}

fn is_assigned(code: Syntax, name: &str) -> bool {
    let mut is_assigned = false;
    code.walk(|node| {
        let changes = matches!(node.kind(), "assignment_expression" | "update_expression");
        is_assigned |= changes && node.children().first().is_some_and(|it| it.text() == name);
        true
    });
    is_assigned
}
