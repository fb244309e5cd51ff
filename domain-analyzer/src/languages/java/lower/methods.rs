//! Methods and constructors as programs.

use std::sync::Arc;

use super::Lowering;
use crate::files::Sources;
use crate::languages::Syntax;
use crate::languages::java::DIALECT;
use crate::languages::java::names::Method;
use crate::languages::java::outline::{ClassKind, declared_name};
use crate::languages::java::types::{Ty, bounds, model};
use crate::model::*;

/// `None` for a method that has a syntax error or no body.
pub fn method(sources: &Sources, method: &Method, depth: usize) -> Option<Program> {
    let syntax = Some(method.syntax()).filter(|it| !it.has_error() && !it.is_too_deep())?;
    let mut lowering = Lowering::new(method.names(sources), depth);
    let kind = match () {
        _ if method.is_constructor => FunctionKind::Constructor,
        _ if method.modifiers.is_static => FunctionKind::Static,
        _ => FunctionKind::Method,
    };
    lowering.capture();
    let (mut params, mut body) = (Vec::new(), Vec::new());
    if kind == FunctionKind::Method {
        params.push(lowering.receiver(method, &mut body));
    }
    params.extend(lowering.parameters(method));
    if kind == FunctionKind::Constructor {
        lowering.new_object();
        lowering.prepare(syntax.field("body")?, &mut body);
    }
    lowering.statement(syntax.field("body")?, &mut body);
    if syntax.kind() == "compact_constructor_declaration" {
        body.extend(params.iter().enumerate().map(|(local, param)| {
            let field = Target { local: params.len(), path: vec![Step::Field(param.name.clone())] };
            Stmt::new(param.span, StmtKind::Assign(field, Node::local(param.span, local)))
        }));
    }
    (!lowering.is_too_deep).then(|| lowering.into_program(method, kind, params, body))
}

/// Stands for a subclass's version of a method, where that is not known. A run stops in it.
pub fn unknown_override(method: &Method) -> Arc<Program> {
    let params: Vec<Param> = (0..=method.parameters().len())
        .map(|_| Param::new("", method.name_span, Type::Any))
        .collect();
    let locals = vec![Local { name: Name::default(), ty: Type::Any, shared: false }; params.len()];
    // It is not the declared method, which a trace may be watching.
    let site = crate::languages::Site {
        name_span: Span::at(method.name_span.start),
        ..method.class.site(method)
    };
    let body = vec![super::anything(method.name_span, Vec::new())];
    let program = method.class.unit.file.plain_program(&site, locals, body, &DIALECT);
    Arc::new(Program { kind: FunctionKind::Method, params, ..program })
}

impl Lowering<'_> {
    fn own_type(&self) -> Type {
        model(&self.names, &Ty::Class(self.names.class.clone()), self.depth).present().clone()
    }

    pub(super) fn declare_this(&mut self, ty: Type) -> LocalId {
        let this = self.scopes.declare("this", ty);
        self.types.insert(this, Ty::Class(self.names.class.clone()));
        *self.this.insert(this)
    }

    fn receiver(&mut self, method: &Method, body: &mut Vec<Stmt>) -> Param {
        let ty = self.own_type();
        let this = Node::local(method.name_span, self.declare_this(ty.clone()));
        // Null can stand in for an argument that cannot be built, but not for the receiver.
        if matches!(&ty, Type::Record(record) if record.build == Build::Impossible) {
            body.push(Stmt::eval(self.dereferenced(this)));
        }
        Param::new("this", method.name_span, ty)
    }

    /// Only a record is sure to hold what its constructor was given.
    fn new_object(&mut self) {
        let mut ty = self.own_type();
        if let Type::Record(record) = &mut ty
            && self.names.class.kind != ClassKind::Record
        {
            for field in &mut Arc::make_mut(record).fields {
                field.source = FieldSource::Initial(Value::Unknown);
            }
        }
        self.declare_this(ty);
    }

    pub(super) fn parameters(&mut self, method: &Method) -> Vec<Param> {
        let signature = method.signature(self.sources());
        self.result = signature.result.clone();
        let mut params = Vec::new();
        for (declaration, ty) in std::iter::zip(method.parameters(), &signature.params) {
            let name = declared_name(declaration);
            self.declare(name.text(), ty.clone());
            params.push(Param {
                spelled: declaration.field("type").map(|it| it.text().into()),
                allowed: bounds(&self.names, declaration, ty, &Expr::item(0)),
                ..Param::new(name.text(), name.span(), model(&self.names, ty, self.depth))
            });
        }
        params
    }

    pub(super) fn capture(&mut self) {
        let class = self.names.class.clone();
        if let Some(host) = class.enclosing().filter_map(|it| it.host).last() {
            self.capture_from(class.unit.syntax(host), class.span);
        }
    }

    /// Notes the variables that the code around a local class or a lambda declares.
    pub(super) fn capture_from(&mut self, host: Syntax, inner: Span) {
        host.walk(|node| {
            let names = match node.kind() {
                "variable_declarator"
                | "formal_parameter"
                | "enhanced_for_statement"
                | "resource"
                | "catch_formal_parameter"
                | "instanceof_expression" => vec![declared_name(node)],
                "inferred_parameters" => node.children(),
                "lambda_expression" => Vec::from_iter(node.field("parameters")),
                _ => Vec::new(),
            };
            self.captured.extend(names.iter().map(|it| Name::from(it.text())));
            node.span() != inner
        });
    }

    pub(super) fn into_program(
        self,
        method: &Method,
        kind: FunctionKind,
        params: Vec<Param>,
        body: Vec<Stmt>,
    ) -> Program {
        let (class, site) = (&method.class, method.class.site(method));
        Program {
            path: class.path().clone(),
            text: class.unit.file.text.clone(),
            name: site.name,
            span: site.span,
            name_span: site.name_span,
            kind,
            params,
            body,
            result: self.model(&self.result),
            result_spelled: method.syntax().field("type").map(|it| it.text().into()),
            promises_value: !matches!(self.result, Ty::Void),
            is_async: false,
            obstacle: obstacle(method).map(String::from),
            is_generator: false,
            wrapped: class.constant_overrides(&method.name),
            sealed: self.scopes.sealed(),
            locals: self.scopes.into_locals(),
            dialect: &DIALECT,
        }
    }
}

fn obstacle(method: &Method) -> Option<&'static str> {
    let class = &method.class;
    let has_own_instances = class.kind != ClassKind::Enum && class.modifiers.is_static;
    Some(match () {
        _ if method.modifiers.is_private => "it is private",
        _ if class.enclosing().any(|it| it.host.is_some()) => "its class is local to other code",
        _ if !class.is_visible_in(class.package()) => "its class is private",
        _ if method.is_constructor && (class.modifiers.is_abstract || !has_own_instances) => {
            "its class cannot be built on its own"
        }
        _ => return None,
    })
}
