//! A function's signature and surroundings.

use std::sync::Arc;

use super::*;
use crate::languages::typescript::DIALECT;
use crate::languages::typescript::names::{Member, members};
use crate::languages::typescript::outline::*;
use crate::languages::typescript::types::{Declared, base, is_stored};
use crate::languages::{Site, may_not_end};

pub fn function(names: &Names, site: &Site) -> Option<Program> {
    let function = names.file().root().covering(site.span);
    if is_class(function) && !function.has_error() {
        return Lowering::new(names, site.span).implicit_constructor(function, site);
    }
    if !is_function(function) || function.has_error() {
        return None;
    }
    Lowering::new(names, site.span).function(function, site)
}

/// A field that a literal may leave out.
pub fn optional_field(name: Name, ty: Type) -> Field {
    let source = FieldSource::Argument { name: name.clone(), default: Some(Value::Undefined) };
    Field { source, ..Field::new(name, ty) }
}

impl Lowering<'_> {
    pub(super) fn function(mut self, function: Syntax, site: &Site) -> Option<Program> {
        let (names, body) = (self.names, function.field("body")?);
        let class = ancestors(function).take(3).find(|it| is_class(*it));
        let member =
            class.and_then(|it| members(it).into_iter().find(|it| it.value.span() == site.span));
        let kind = match &member {
            None if self.is_closure && function.kind() != "arrow_function" => FunctionKind::Method,
            None if site.name.contains('.') => FunctionKind::Static,
            None => FunctionKind::Free,
            Some(member) if member.is_static => FunctionKind::Static,
            Some(member) if *member.name == *"constructor" => FunctionKind::Constructor,
            Some(_) if function.child("get").is_some() => FunctionKind::Property,
            Some(_) => FunctionKind::Method,
        };
        self.class = class.filter(|_| member.is_some()).map(|it| names.define(it));
        let instance = self.class.as_ref().map_or(Type::Opaque, |it| names.instance_type(it));
        let (mut params, written) = (Vec::new(), parameters(function));
        if matches!(kind, FunctionKind::Method | FunctionKind::Property) {
            self.this = Some(self.scopes.declare("this", instance.clone()));
            params.push(Param::new("this", site.name_span, instance.clone()));
        }
        let (first, comment) = (params.len(), documentation(&names.file().text, site.span));
        for parameter in &written {
            params.push(self.parameter(parameter, comment, &params));
        }
        let mut statements = Vec::new();
        if kind == FunctionKind::Constructor {
            self.this = Some(self.scopes.declare("this", instance.clone()));
        }
        for (local, parameter) in (first..).zip(&written) {
            self.unpack(parameter, local, &params[local], &mut statements);
        }
        if kind == FunctionKind::Constructor {
            // Fields get their first values as soon as there is an object.
            let all = body.children();
            let is_super = |it: &Syntax| {
                it.text().strip_prefix("super").is_some_and(|it| it.trim_start().starts_with('('))
            };
            let (before, after) =
                all.split_at(all.iter().position(is_super).map_or(0, |at| at + 1));
            statements.extend(self.statements(before));
            self.initialize_fields(class?, &written, &mut statements);
            statements.extend(self.statements(after));
        } else if body.kind() == "statement_block" {
            statements.extend(self.block(Some(body)));
        } else {
            statements.push(Stmt::new(body.span(), StmtKind::Return(Some(self.expression(body)))));
        }
        let annotation = function.field("return_type");
        let result = match kind {
            FunctionKind::Constructor => instance,
            _ => annotation.map_or(Type::Any, |it| names.result(it).ty),
        };
        let is_generator = function.child("*").is_some();
        let obstacle = self.obstacle(function, site, member.as_ref());
        Some(Program {
            kind,
            params,
            promises_value: annotation.is_some()
                && !matches!(result, Type::Any | Type::Opaque | Type::Optional(..)),
            result,
            is_async: function.child("async").is_some(),
            is_generator: is_generator && obstacle.is_none(),
            wrapped: is_generator || member.is_some_and(|it| is_decorated(it.whole)),
            obstacle: obstacle.map(String::from),
            ..self.into_program(site, statements)
        })
    }

    /// It passes its arguments on, and gives the fields their first values.
    fn implicit_constructor(mut self, class: Syntax, site: &Site) -> Option<Program> {
        let (names, definition) = (self.names, self.names.define(class));
        let (mut params, mut statements, mut call) = (Vec::new(), Vec::new(), None);
        if let Some(written) = base(class) {
            let reference = Some(names.constructor(names.ancestry(&definition).get(1)?));
            let inherited = Call { reference, ..Call::to("constructor") };
            params = names.sources.function(&inherited)?.params.clone();
            call = Some((written.span(), inherited));
        }
        params.iter_mut().for_each(|it| it.span = site.name_span);
        let args = params
            .iter()
            .map(|it| Node::local(it.span, self.scopes.declare(it.name.clone(), it.ty.clone())))
            .collect();
        let result = Type::Record(Arc::new(names.named_class(&definition)));
        let this = self.scopes.declare("this", result.clone());
        (self.this, self.class) = (Some(this), Some(definition));
        if let Some((span, call)) = call {
            statements.push(Stmt::eval(Node::call(
                span,
                Call { receiver: Some(Node::local(span, this)), args, ..call },
            )));
        }
        self.initialize_fields(class, &[], &mut statements);
        let wrapped = params.iter().any(|it| it.passing == Passing::Rest);
        Some(Program {
            kind: FunctionKind::Constructor,
            params,
            result,
            wrapped,
            ..self.into_program(site, statements)
        })
    }

    /// A plain function without parameters.
    pub(super) fn into_program(mut self, site: &Site, body: Vec<Stmt>) -> Program {
        self.hoisted.extend(body);
        let (sealed, locals) = (self.scopes.sealed(), self.scopes.into_locals());
        Program { sealed, ..self.names.file().plain_program(site, locals, self.hoisted, &DIALECT) }
    }

    /// `spelled` is set only if the compiler accepts every value that the model allows.
    fn parameter(&mut self, written: &Parameter, comment: &str, earlier: &[Param]) -> Param {
        let is_rest = written.pattern.kind() == "rest_pattern";
        let pattern = first_child(written.pattern).filter(|_| is_rest).unwrap_or(written.pattern);
        let default = written.default.map(|it| constant(self.names, it));
        let declared = written.annotation.map(|it| self.names.annotation(it));
        let declared = declared.or_else(|| Declared::documented(comment, pattern.text()));
        let mut declared = declared.unwrap_or_else(|| match (pattern.kind(), &default) {
            ("object_pattern", _) => Declared { is_exact: false, ..self.shape(pattern).into() },
            (_, Some(default)) => Declared::like(default),
            _ => Type::Any.into(),
        });
        let default = match default {
            Some(value)
                if value.is_known() && pattern.kind() == "identifier" && !value.is_compound() =>
            {
                if let Type::Optional(inner, Absent::Undefined) = declared.ty {
                    declared.ty = Type::clone(&inner);
                }
                Some(value)
            }
            None if written.whole.kind() != "optional_parameter" => None,
            _ => {
                declared = declared.or_undefined();
                Some(Value::Undefined)
            }
        };
        let is_taken = |name: &String| earlier.iter().any(|it| *it.name == **name);
        let name = match pattern.kind() {
            "identifier" => pattern.text().to_owned(),
            _ => Some("options".to_owned())
                .filter(|it| !is_taken(it))
                .unwrap_or(format!("options{}", earlier.len() + 1)),
        };
        // Each parameter has a local of its own, also if a name is repeated.
        if self.typed_local(pattern, declared.ty.clone()).is_none_or(|it| it != earlier.len()) {
            self.scopes.declare(name.as_str(), declared.ty.clone());
        }
        let spelled = written.annotation.and_then(first_child).map_or("", Syntax::text);
        Param {
            spelled: declared.is_exact.then(|| spelled.into()),
            default,
            allowed: declared.allowed,
            passing: if is_rest { Passing::Rest } else { Passing::Positional },
            ..Param::new(name, pattern.span(), declared.ty)
        }
    }

    /// The object that a pattern without a type takes apart.
    fn shape(&self, pattern: Syntax) -> Type {
        let field = |part: Syntax| {
            let name = key(part.field("key").or(part.field("left")).unwrap_or(part))?;
            Some(match part.field("value").unwrap_or(part).field("right") {
                Some(default) => optional_field(
                    name,
                    Declared::like(&constant(self.names, default)).or_undefined().ty,
                ),
                None => Field::new(name, Type::Any),
            })
        };
        let parts = pattern.children().into_iter().filter(|it| it.kind() != "rest_pattern");
        Type::Record(Arc::new(RecordType::anonymous(
            parts.filter_map(field).collect(),
            Build::Literal,
        )))
    }

    /// Works out a default that is not a plain constant, and takes a pattern apart.
    fn unpack(&mut self, written: &Parameter, local: LocalId, param: &Param, out: &mut Vec<Stmt>) {
        let span = written.whole.span();
        if let Some(default) = written.default.filter(|_| param.default == Some(Value::Undefined)) {
            let mut default = self.expression(default);
            if let Some(value) = default.value() {
                default = Node::constant(span, param.ty.adopt(value));
            }
            let value = self.or_default(Node::local(span, local), default);
            out.push(Stmt::assign(span, local, value));
        }
        if matches!(written.pattern.kind(), "object_pattern" | "array_pattern") {
            self.bind(span, written.pattern, Node::local(span, local), out);
        }
    }

    fn initialize_fields(&mut self, class: Syntax, parameters: &[Parameter], out: &mut Vec<Stmt>) {
        let stored = parameters
            .iter()
            .filter(|it| is_stored(it))
            .map(|it| (it.pattern.text().into(), it.pattern));
        let fields =
            members(class).into_iter().filter(|it| !it.is_static && !is_function(it.value));
        let initialized = fields.filter_map(|it| Some((it.name, it.whole.field("value")?)));
        for (name, value) in stored.chain(initialized) {
            let target = self.this.map(|local| Target { local, path: vec![Step::Field(name)] });
            let value = self.expression(value);
            out.extend(target.map(|it| Stmt::new(value.span, StmtKind::Assign(it, value))));
        }
    }

    fn obstacle(
        &self,
        function: Syntax,
        site: &Site,
        member: Option<&Member>,
    ) -> Option<&'static str> {
        let owner = self.class.clone().filter(|_| member.is_some_and(|it| !it.is_static));
        let is_accessor =
            function.child("set").is_some() || owner.is_none() && function.child("get").is_some();
        let is_abstract =
            owner.as_ref().is_some_and(|it| it.syntax().kind() == "abstract_class_declaration");
        Some(match () {
            _ if site.name == ANONYMOUS => "it has no name",
            _ if ancestors(function).any(is_function) => "it is defined inside another function",
            _ if function.child("*").is_some()
                && (function.child("async").is_some()
                    || may_not_end(function.text())
                    || member.is_some_and(|it| is_decorated(it.whole))) =>
            {
                "it is a generator that a test cannot gather"
            }
            _ if is_accessor => "it is an accessor",
            _ if is_abstract => "its class is abstract",
            _ if owner.is_some() && member.is_none_or(|it| !it.is_public()) => {
                "it is private to its class"
            }
            _ if self
                .names
                .access(&owner.clone().unwrap_or(self.names.define(function)))
                .is_none() =>
            {
                "it is not exported"
            }
            _ => return None,
        })
    }
}
