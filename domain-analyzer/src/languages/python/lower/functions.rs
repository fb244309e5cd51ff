//! A function's signature, decorators and surroundings.

use std::sync::Arc;

use super::Lowering;
use crate::files::Sources;
use crate::languages::python::DIALECT;
use crate::languages::python::names::{Bindings, Class, Definition, Names, Symbol};
use crate::languages::python::outline::{self, callee, decorators, first_child, is_splat};
use crate::languages::python::types::{Declared, is_abstract, stays_a_class};
use crate::languages::{Site, SourceFile, Syntax, may_not_end};
use crate::model::*;

const OF_ABSTRACT_CLASS: &str = "its class is abstract";

/// Ends the name of an `__init__` that is called on an object, as `super().__init__()` does.
pub const AS_METHOD: &str = " as a method";
pub const SETTER: &str = "fset";
const PROPERTY_DECORATORS: &[&str] = &["property", "functools.cached_property"];
/// A call still gives what the body returns.
const TRANSPARENT_DECORATORS: &[&str] = &[
    "staticmethod",
    "classmethod",
    "abc.abstractmethod",
    "functools.cache",
    "functools.lru_cache",
    "typing.final",
    "typing.override",
    "typing.no_type_check",
];

pub fn function(sources: &Sources, file: &Arc<SourceFile>, site: &Site) -> Option<Program> {
    let definition = file.root().covering(site.span);
    let mut lowering = Lowering::inside(Names::new(sources, file), definition)?;
    if definition.kind() == "lambda" {
        return lowering.lambda_alone(definition, site);
    }
    lowering.is_test = outline::is_test_code(file);
    lowering.function(definition, site)
}

/// An `__init__` as a class inherits it, which need not be abstract as its own class is.
pub fn inherited(init: Arc<Program>) -> Arc<Program> {
    match init.obstacle.as_deref() {
        Some(OF_ABSTRACT_CLASS) => Arc::new(Program { obstacle: None, ..Program::clone(&init) }),
        _ => init,
    }
}

/// A method as a function of a stand-in: `Cart.total(SimpleNamespace(items=[]))`.
pub fn detached(names: &Names, method: &Program) -> Option<Program> {
    let is_it = |it: &&Site| it.span == method.span && method.obstacle.is_none();
    let site = names.file.functions().iter().find(is_it)?;
    let definition = names.file.root().covering(site.span);
    let mut lowering = Lowering::inside(names.clone(), definition)?;
    let is_reached = match method.kind {
        FunctionKind::Method | FunctionKind::Constructor => true,
        FunctionKind::Property => property_field(names, definition).is_some(),
        FunctionKind::Free | FunctionKind::Static => false,
    };
    // Another name is a sign of a metaclass that makes something else of the function.
    let first = definition.field("parameters").and_then(first_child).and_then(param_name);
    lowering.is_detached = is_reached
        && first?.text() == "self"
        && stays_a_class(names, &lowering.class_of_method(site)?);
    lowering.is_detached.then(|| lowering.function(definition, site))?
}

/// The attribute in which a property keeps this function of its own.
pub fn property_field(names: &Names, property: Syntax) -> Option<&'static str> {
    let [decorator] = decorators(property)[..] else { return None };
    if decorator.text().ends_with(".setter") {
        return Some(SETTER);
    }
    Decoration::of(names, property).is_property.then_some(())?;
    let ancestry = match names.symbol(decorator) {
        Symbol::Class(class) => names.ancestry(&class),
        other => vec![other],
    };
    ancestry.iter().find_map(|ancestor| match ancestor {
        Symbol::External(name) if name == "property" => Some("fget"),
        Symbol::External(name) if name == "functools.cached_property" => Some("func"),
        Symbol::Class(it) => {
            it.definition.syntax().text().contains("self.func = ").then_some("func")
        }
        _ => None,
    })
}

/// The `__init__` of a dataclass, which stores the fields and then runs `__post_init__`.
pub fn generated_constructor(
    names: &Names,
    post_init: &Definition,
    fields: &[Field],
) -> Option<Program> {
    let (definition, site, span) = (post_init.syntax(), post_init.site()?, post_init.span);
    let [receiver] = definition.field("parameters")?.children()[..] else { return None };
    let (receiver, written) =
        (param_name(receiver)?.text(), definition.field("body").filter(|it| !it.is_too_deep())?);
    let mut lowering = Lowering::inside(Names::new(names.sources, &post_init.file), definition)?;
    let arguments = fields.iter().filter_map(|field| match &field.source {
        FieldSource::Argument { name, default } => {
            let param = Param {
                default: default.clone(),
                ..Param::new(name.clone(), span, field.ty.clone())
            };
            Some((param, (field, lowering.scopes.temporary(field.ty.clone()))))
        }
        FieldSource::Initial(_) => None,
    });
    let (params, stored): (Vec<_>, Vec<_>) = arguments.unzip();
    let local = lowering.scopes.declare(receiver, Type::Any);
    let store = |(field, argument): (&Field, LocalId)| {
        let target = Target { local, path: vec![Step::Field(field.name.clone())] };
        Stmt::new(span, StmtKind::Assign(target, Node::local(span, argument)))
    };
    lowering.receiver = lowering.class_of_method(&site).map(|class| (receiver.into(), class));
    lowering.is_constructor = true;
    lowering.declare_locals(written);
    let body = stored.into_iter().map(store).chain(lowering.block(Some(written))).collect();
    Some(Program { kind: FunctionKind::Constructor, params, ..lowering.into_program(&site, body) })
}

/// What the decorators of a function make of it.
pub struct Decoration {
    pub is_property: bool,
    /// A property whose first value becomes a field.
    pub is_kept: bool,
    pub is_static: bool,
    pub takes_class: bool,
    /// Its arguments become a key.
    is_cached: bool,
    /// One that may do anything.
    pub unknown: Option<String>,
}

impl Decoration {
    pub fn of(names: &Names, function: Syntax) -> Self {
        let all: Vec<_> =
            decorators(function).into_iter().map(|it| (it, decorator_name(names, it))).collect();
        let has = |wanted: &[&str]| all.iter().any(|(_, name)| wanted.contains(&name.as_str()));
        let is_known =
            |name| PROPERTY_DECORATORS.contains(&name) || TRANSPARENT_DECORATORS.contains(&name);
        let is_setter = matches!(all[..], [(only, _)] if only.text().ends_with(".setter"));
        let unknown = all.iter().find(|(_, name)| !is_setter && !is_known(name.as_str()));
        Self {
            is_property: has(PROPERTY_DECORATORS),
            is_kept: has(&["functools.cached_property"]),
            is_static: has(&["staticmethod"]),
            is_cached: has(&["functools.cache", "functools.lru_cache"]),
            takes_class: has(&["classmethod"]),
            unknown: unknown.map(|(it, _)| callee(*it).text().to_owned()),
        }
    }
}

/// Many packages have a `cached_property` of their own.
fn decorator_name(names: &Names, decorator: Syntax) -> String {
    match decorator.text().rsplit('.').next() {
        Some("cached_property") => "functools.cached_property".into(),
        _ => names.external(decorator),
    }
}

impl<'a> Lowering<'a> {
    /// Ready for a function, in which the locals of the functions around it are outside variables.
    pub(super) fn inside(names: Names<'a>, function: Syntax) -> Option<Self> {
        if !matches!(function.kind(), "function_definition" | "lambda") || function.has_error() {
            return None;
        }
        let mut lowering = Self::new(names);
        for outer in surroundings(function).filter(|it| it.kind() == "function_definition") {
            let params = outer.field("parameters")?.children().into_iter().filter_map(param_name);
            let locals = Bindings::of(outer.field("body")?).names;
            let hidden = params.map(|it| Name::from(it.text())).chain(locals);
            lowering.aliases.extend(hidden.map(|name| (name, Symbol::Unknown)));
        }
        Some(lowering)
    }

    pub(super) fn function(mut self, definition: Syntax, site: &Site) -> Option<Program> {
        let (body, mut written) =
            (definition.field("body")?, definition.field("parameters")?.children());
        let decoration = Decoration::of(&self.names, definition);
        let class = self.class_of_method(site);
        let in_class =
            surroundings(definition).next().is_some_and(|it| it.kind() == "class_definition");
        let takes_receiver =
            in_class && !decoration.is_static && written.first().is_some_and(|it| !is_splat(*it));
        let short_name = definition.field("name")?.text();
        let kind = match () {
            _ if !in_class => FunctionKind::Free,
            _ if !takes_receiver || decoration.takes_class || short_name == "__new__" => {
                FunctionKind::Static
            }
            _ if site.name.ends_with(".__init__") && !self.is_detached => FunctionKind::Constructor,
            _ if decoration.is_property => FunctionKind::Property,
            _ => FunctionKind::Method,
        };
        let receiver = takes_receiver.then(|| written.remove(0)).and_then(param_name);
        let signature_names = class.as_ref().map_or(self.names.clone(), |it| self.names.inside(it));
        let mut params = self.params(&signature_names, &written);
        let annotation = definition.field("return_type");
        let mut result = annotation.map_or(Type::Any, |it| signature_names.annotation(it).ty);

        if let (FunctionKind::Method | FunctionKind::Property, Some(name)) = (kind, receiver) {
            let ty = match &class {
                _ if self.is_detached => Type::Any,
                Some(class) => self.names.instance_type(class),
                None => Type::Opaque,
            };
            let stood_in_for = class.as_ref().filter(|_| self.is_detached);
            let allowed = stood_in_for.and_then(|it| self.keeps_constants(it, body));
            params.insert(0, Param { allowed, ..Param::new(name.text(), name.span(), ty) });
        }
        for param in &params {
            self.scopes.declare(param.name.clone(), param.ty.clone());
        }
        match (kind, receiver) {
            (FunctionKind::Constructor, Some(name)) => {
                result = match class.as_ref().map(|it| self.names.instance_type(it)) {
                    Some(record @ Type::Record(_)) => record,
                    _ => {
                        Type::Record(Arc::new(RecordType::anonymous(Vec::new(), Build::Impossible)))
                    }
                };
                self.scopes.declare(name.text(), result.clone());
            }
            (FunctionKind::Static, Some(name)) => {
                self.aliases.insert(name.text().into(), Symbol::Unknown);
            }
            _ => {}
        }
        self.receiver =
            receiver.map(|name| Name::from(name.text())).zip(class.filter(|_| !self.is_detached));
        self.is_constructor = short_name == "__init__";
        self.declare_locals(body);
        let mut body = self.block(Some(body));
        if decoration.is_cached || decoration.is_kept {
            let span = site.name_span;
            let mut arguments = Vec::from_iter((0..params.len()).map(|it| Node::local(span, it)));
            // The constructor may have read the property that a test is about.
            arguments.extend(decoration.is_kept.then(|| super::text(span, short_name)));
            let name = if decoration.is_kept { "not yet kept" } else { Call::CACHE_KEY };
            body.insert(0, super::run_check(span, name, arguments));
        }

        let promises_value = kind != FunctionKind::Constructor
            && !self.is_generator
            && !matches!(result, Type::Any | Type::Opaque | Type::Optional(..));
        Some(Program {
            kind,
            params,
            result,
            result_spelled: annotation.map(|it| it.text().into()),
            promises_value,
            is_async: definition.child("async").is_some(),
            is_generator: self.is_generator
                && decoration.unknown.is_none()
                && definition.child("async").is_none(),
            wrapped: self.is_generator || decoration.unknown.is_some(),
            obstacle: self.obstacle(definition, site, decoration),
            ..self.into_program(site, body)
        })
    }

    /// That a stand-in has the real values of the class's constants which a method reads.
    fn keeps_constants(&mut self, class: &Class, body: Syntax) -> Option<Expr> {
        let (class, mut tests) = (Symbol::Class(class.clone()), Vec::new());
        body.walk(|node| {
            if node.field("object").is_some_and(|it| it.text() == "self")
                && let Some(name) = node.field("attribute").map(Syntax::text)
                && let Symbol::Value(definition) = self.names.member(&class, name)
                && self.names.is_same_for_subclasses(&definition)
                && let Some(value) = self.constant(&definition)
                && (value.as_num().is_some() || value.as_text().is_some())
            {
                tests.push(Expr::item(0).field(&name.into()).compare_to(Cmp::Eq, value));
            }
            true
        });
        (!tests.is_empty()).then(|| Expr::all(tests))
    }

    /// A lambda as a subject of its own, which no test can call.
    fn lambda_alone(mut self, lambda: Syntax, site: &Site) -> Option<Program> {
        let body = lambda.field("body").filter(|it| !it.is_too_deep())?;
        // The variables of the comprehensions and lambdas around it.
        for outer in ancestors(lambda).take_while(|it| !matches!(it.kind(), "block" | "module")) {
            let clauses = outer.children().into_iter().filter(|it| it.kind() == "for_in_clause");
            for bound in clauses.filter_map(|it| it.field("left")).chain(outer.field("parameters"))
            {
                bound.walk(|node| {
                    if node.kind() == "identifier" {
                        self.aliases.insert(node.text().into(), Symbol::Unknown);
                    }
                    true
                });
            }
        }
        let written = lambda.field("parameters").map(Syntax::children).unwrap_or_default();
        let params = self.params(&self.names, &written);
        for param in &params {
            self.scopes.declare(param.name.clone(), param.ty.clone());
        }
        self.declare_locals(body);
        let body = vec![Stmt::new(body.span(), StmtKind::Return(Some(self.expression(body))))];
        let obstacle = Some("it is a lambda".into());
        Some(Program { params, obstacle, ..self.into_program(site, body) })
    }

    /// A function as its decorators leave it. Those that change how it is bound are left out.
    pub(super) fn decorated(&mut self, function: Syntax) -> Node {
        let span = function.span();
        let mut value =
            super::built_in(span, Call::CLOSURE, Type::Opaque, Vec::new(), Effect::None);
        for (at, decorator) in decorators(function).into_iter().enumerate().rev() {
            let name = decorator_name(&self.names, decorator);
            let binds = PROPERTY_DECORATORS.contains(&&*name)
                || ["staticmethod", "classmethod"].contains(&&*name);
            if binds && at > 0 || !binds && !TRANSPARENT_DECORATORS.contains(&&*name) {
                value =
                    super::call_of_value(decorator.span(), self.expression(decorator), vec![value]);
            }
        }
        value
    }

    /// A default may name a variable of a function around, which the module does not know.
    fn params(&self, names: &Names, written: &[Syntax]) -> Vec<Param> {
        params(names, written, &|default| {
            let mut is_hidden = false;
            default.walk(|it| {
                is_hidden |= it.kind() == "identifier" && self.aliases.contains_key(it.text());
                true
            });
            if is_hidden { Value::Unknown } else { names.default_value(default) }
        })
    }

    /// A plain function without parameters.
    pub(super) fn into_program(self, site: &Site, body: Vec<Stmt>) -> Program {
        self.names.file.plain_program(site, self.scopes.into_locals(), body, &DIALECT)
    }

    pub(super) fn class_of_method(&self, method: &Site) -> Option<Class> {
        match self.names.lookup(method.name.rsplit_once('.')?.0) {
            Symbol::Class(class) if class.definition.span.contains(method.span) => Some(class),
            _ => None,
        }
    }

    /// Whether a decorator gives a function that takes the same arguments, and not a command,
    /// a route or a task.
    fn wraps(&self, decorator: &str) -> bool {
        self.names.function(decorator).is_some_and(|it| it.syntax().text().contains("wraps("))
    }

    /// Whether a test gets at a function by way of the definition that has its name.
    fn leads_to(&self, named: &Definition, function: &Site) -> bool {
        named.span == function.span
            || property_field(&self.names, named.syntax()) == Some("fget")
                && named.setter().is_some_and(|it| it.span == function.span)
    }

    fn obstacle(&self, definition: Syntax, site: &Site, decoration: Decoration) -> Option<String> {
        let name = definition.field("name")?.text();
        let is_mangled = site.name.contains('.') && name.starts_with("__") && !name.ends_with("__");
        let made = (name == "__init__").then(|| self.class_of_method(site)).flatten();
        let reason = match decoration.unknown {
            _ if surroundings(definition).any(|it| it.kind() == "function_definition") => {
                "it is defined inside another function"
            }
            _ if self.is_generator
                && (definition.child("async").is_some()
                    || decoration.unknown.is_some()
                    || may_not_end(definition.text())) =>
            {
                "it is a generator that a test cannot gather"
            }
            Some(decorator) if !self.wraps(&decorator) => {
                return Some(format!("@{decorator} may change how it is called"));
            }
            _ if made.is_some_and(|it| is_abstract(&self.names.ancestry(&it))) => OF_ABSTRACT_CLASS,
            _ if is_mangled => "it is private to its class",
            _ if ["__new__", "__init_subclass__", "__class_getitem__"].contains(&name) => {
                "Python calls it on a class"
            }
            _ if !self.names.function(&site.name).is_some_and(|it| self.leads_to(&it, site)) => {
                "its name is bound in more than one place"
            }
            _ if is_conditional(definition) => "it is defined only under a condition",
            _ => return None,
        };
        Some(reason.to_owned())
    }
}

/// The functions and classes around a definition, innermost first.
pub fn surroundings(definition: Syntax) -> impl Iterator<Item = Syntax> {
    ancestors(definition)
        .filter(|it| matches!(it.kind(), "function_definition" | "class_definition"))
}

fn ancestors(node: Syntax) -> impl Iterator<Item = Syntax> {
    node.outward().skip(1)
}

fn is_conditional(definition: Syntax) -> bool {
    ancestors(definition)
        .any(|it| matches!(it.kind(), "if_statement" | "try_statement" | "match_statement"))
}

pub fn param_name(param: Syntax) -> Option<Syntax> {
    let mut name = param;
    while name.kind() != "identifier" {
        name = first_child(name)?;
    }
    Some(name)
}

fn params(names: &Names, written: &[Syntax], evaluate: &dyn Fn(Syntax) -> Value) -> Vec<Param> {
    let (mut params, mut passing) = (Vec::new(), Passing::Positional);
    for param in written {
        if is_splat(*param) {
            passing = Passing::NamedOnly;
        }
        let Some(name) = param_name(*param) else { continue };
        if is_splat(*param) {
            let make = if param.text().starts_with("**") {
                Op::MakeMap
            } else {
                Op::MakeList(Shape::Tuple)
            };
            let rest = Param::new(name.text(), name.span(), make.result_type(&[]));
            params.push(Param { passing: Passing::Rest, ..rest });
            continue;
        }
        let annotation = param.field("type");
        let mut declared = annotation.map_or(Declared::from(Type::Any), |it| names.annotation(it));
        let default = param.field("value").map(evaluate);
        if default == Some(Value::Null) && declared.ty != Type::Any {
            declared = declared.optional();
        }
        params.push(Param {
            spelled: annotation.map(|it| it.text().into()),
            default: default.map(|it| if it.is_known() { it } else { Value::Unknown }),
            allowed: declared.allowed,
            passing,
            ..Param::new(name.text(), name.span(), declared.ty)
        });
    }
    params
}
