//! Calls of the project's own functions, methods and classes.

use super::functions::{Decoration, SETTER};
use super::{Lowering, built_in, effect, in_a_run, null, text};
use crate::languages::Syntax;
use crate::languages::python::names::{Class, Definition, Symbol, dotted};
use crate::languages::python::natives;
use crate::languages::python::outline::{Arguments, bare};
use crate::languages::python::types::{can_be_built, named_tuple};
use crate::model::*;
use crate::program::construct;

const LOG_METHODS: &[&str] =
    &["debug", "info", "warn", "warning", "error", "exception", "critical"];

impl Lowering<'_> {
    pub(super) fn call(&mut self, call: Syntax) -> Node {
        let (span, arguments) = (call.span(), Arguments::of(call));
        let Some(function) = call.field("function").map(bare) else {
            return effect(span, Vec::new());
        };
        if self.is_test
            && let Some(node) = self.assertion(span, function, &arguments)
        {
            return node;
        }
        if self.is_logging(function, &arguments) {
            return self.logging(span, function, &arguments);
        }
        self.call_of(span, function, &arguments)
    }

    pub(super) fn call_of(&mut self, span: Span, function: Syntax, arguments: &Arguments) -> Node {
        let name = function.field("attribute").unwrap_or(function).text();
        if let Some(call) = self.is_test.then(|| self.accessor(function, name)).flatten() {
            return Node::call(span, self.with_arguments(call, arguments));
        }
        match self.symbol(function) {
            Symbol::Function(definition) => {
                let call = self.with_arguments(Call::to(definition.short_name()), arguments);
                let is_exact = self.is_test || !self.takes_another_class(function, &definition);
                let call = if is_exact { self.referring(call, &definition) } else { call };
                let callee = call.reference.is_none().then(|| named(function));
                return Node::call(span, Call { callee, ..call });
            }
            Symbol::Class(class) => return self.instantiation(span, function, &class, arguments),
            Symbol::Value(definition) => {
                if let Some(record) = named_tuple(&self.names, &definition) {
                    let callee = Some(named(function));
                    let call = Call { result: Type::Record(record), callee, ..Call::to(name) };
                    return made(span, self.with_arguments(call, arguments));
                }
            }
            Symbol::External(name) if !arguments.has_splat() => {
                if let Some(node) = self.built_in(span, &name, arguments) {
                    return node;
                }
            }
            _ => {}
        }
        if let Some(node) = self.on_own_class(span, function, arguments) {
            return node;
        }
        let is_value = |it: &Syntax| match self.symbol(*it) {
            Symbol::External(name) => natives::constant(&name).is_some(),
            symbol => !matches!(symbol, Symbol::Module(_)),
        };
        let Some(object) = function.field("object").filter(is_value) else {
            return self.call_of_value(span, function, name, arguments);
        };
        if let Some(node) = self.compiled_match(span, object, name, arguments) {
            return node;
        }
        self.method_call(span, object, name, arguments)
    }

    /// `Cart.total.fget` and its like, by which a test calls a function of a property.
    fn accessor(&self, function: Syntax, field: &str) -> Option<Call> {
        let owner = function.field("object").filter(|_| ["fget", "func", SETTER].contains(&field));
        let Symbol::Function(property) = self.symbol(owner?) else { return None };
        let mut reference = property.reference();
        if field == SETTER {
            reference.name = format!("{}.{SETTER}", reference.name).into();
        }
        Some(Call { reference: Some(reference), ..Call::to(property.short_name()) })
    }

    fn call_of_value(
        &mut self,
        span: Span,
        function: Syntax,
        name: &str,
        arguments: &Arguments,
    ) -> Node {
        let (is_named, mut setup) = (dotted(function).is_some(), Vec::new());
        let callee = match self.symbol(function) {
            Symbol::External(name) => Node::constant(span, Value::named(None, name)),
            _ => self.expression(function),
        };
        let callee = Some(if is_named { callee } else { self.scopes.keep(callee, &mut setup) });
        let call = Call { callee, ..if is_named { Call::to(name) } else { Call::asking("") } };
        Node::block(span, setup, Node::call(span, self.with_arguments(call, arguments)))
    }

    /// Whether a class method that uses `cls` is called on a class that only inherits it.
    fn takes_another_class(&self, function: Syntax, method: &Definition) -> bool {
        let class = function.field("object").map(|it| self.symbol(it));
        let is_inherited =
            |it: &Definition| it.file.path != method.file.path || !it.span.contains(method.span);
        method.name.contains('.')
            && class.as_ref().and_then(Symbol::definition).is_some_and(is_inherited)
            && method.syntax().field("body").is_some_and(|it| it.text().contains("cls"))
    }

    /// `cls(...)`, `cls.method(...)`, `type(self)(...)` and `self.__class__(...)`. A subclass may be meant.
    fn on_own_class(
        &mut self,
        span: Span,
        function: Syntax,
        arguments: &Arguments,
    ) -> Option<Node> {
        if let Some(object) = self.whose_class(function) {
            let call =
                Call { receiver: Some(self.expression(object)), ..Call::to(Call::NEW_ALIKE) };
            return Some(Node::call(span, self.with_arguments(call, arguments)));
        }
        let (own, class) = self
            .receiver
            .clone()
            .filter(|(it, _)| &**it == "cls" && self.scopes.find(it).is_none())?;
        if *function.text() == *own {
            let call = Call { callee: Some(named(function)), ..Call::asking("") };
            return Some(Node::call(span, self.with_arguments(call, arguments)));
        }
        let Symbol::Function(method) = self.callee(function) else { return None };
        let is_own = method.file.path == class.definition.file.path
            && class.definition.span.contains(method.span);
        let callee = Some(named(function));
        let call = Call { overridable: true, callee, ..Call::to(method.short_name()) };
        let is_exact = is_own || !method.syntax().field("body")?.text().contains("cls");
        is_exact.then(|| {
            let call = self.with_arguments(call, arguments);
            Node::call(span, self.referring(call, &method))
        })
    }

    /// The object in `type(object)` and `object.__class__`.
    pub(super) fn whose_class<'s>(&self, class: Syntax<'s>) -> Option<Syntax<'s>> {
        match (class.field("function"), &Arguments::of(class).positional[..]) {
            (Some(function), [object]) if self.external(function) == "type" => Some(*object),
            _ => class.field("object").filter(|_| class.text().ends_with(".__class__")),
        }
    }

    fn method_call(
        &mut self,
        span: Span,
        object: Syntax,
        name: &str,
        arguments: &Arguments,
    ) -> Node {
        let inherited = self.inherited(object, name);
        let receiver = match (&inherited, &self.receiver) {
            (Some(_), Some((own, _))) => match self.scopes.find(own) {
                Some(local) => Node::local(object.span(), local),
                None => {
                    Node { span: object.span(), kind: NodeKind::Outside(own.clone(), Type::Opaque) }
                }
            },
            _ => self.expression(object),
        };
        let overridable = inherited.is_none();
        let member = inherited.unwrap_or_else(|| self.member(object, &receiver, name));
        // After a mixin may come a class that it does not know.
        let is_mixin = arguments.has_splat()
            || self.receiver.as_ref().is_some_and(|(_, it)| it.definition.name.contains("Mixin"));
        if !is_mixin && matches!(&member, Symbol::External(it) if it == "object.__init__") {
            return null(span);
        }
        let may_be_built_in = !self.is_receiver(object) && overridable && !arguments.has_splat();
        let call = self.with_arguments(Call { overridable, ..Call::to(name) }, arguments);
        let call = Call { receiver: Some(receiver), ..call };
        match member {
            Symbol::Function(method) if !self.is_property(&method) => {
                Node::call(span, self.referring(call, &method))
            }
            _ if may_be_built_in => {
                self.built_in_method(span, &call).unwrap_or_else(|| Node::call(span, call))
            }
            _ => Node::call(span, call),
        }
    }

    /// What `super().name` stands for.
    fn inherited(&self, object: Syntax, name: &str) -> Option<Symbol> {
        let (_, class) = self.receiver.as_ref()?;
        object.field("function").filter(|it| self.external(*it) == "super")?;
        let ancestry = self.names.ancestry(class);
        let mut members = ancestry.iter().skip(1).filter_map(|base| match base {
            Symbol::Class(it) => it.members.get(name).map(|_| self.names.member(base, name)),
            Symbol::External(it) if it == "abc.ABC" => None,
            _ => Some(Symbol::Unknown),
        });
        Some(members.next().unwrap_or_else(|| Symbol::External(format!("object.{name}"))))
    }

    /// What the class of an object has under a name.
    pub(super) fn member(&self, object: Syntax, lowered: &Node, name: &str) -> Symbol {
        let class = match &self.receiver {
            Some((_, class)) if self.is_receiver(object) => Some(class.clone()),
            _ => self.names.class_of(&self.ty(lowered)),
        };
        class.map_or(Symbol::Unknown, |class| self.names.member(&Symbol::Class(class), name))
    }

    /// As `symbol`, and also for a member of `self`.
    pub(super) fn callee(&self, function: Syntax) -> Symbol {
        match (function.field("object"), function.field("attribute"), &self.receiver) {
            (Some(object), Some(name), Some((_, class))) if self.is_receiver(object) => {
                self.names.member(&Symbol::Class(class.clone()), name.text())
            }
            _ => self.symbol(function),
        }
    }

    fn is_property(&self, method: &Definition) -> bool {
        Decoration::of(&self.names.around(method), method.syntax()).is_property
    }

    /// Ties a call to the function that it runs, unless the call gives something else than the
    /// function returns. A test still reaches the function then.
    pub(super) fn referring(&self, call: Call, function: &Definition) -> Call {
        let (names, definition) = (self.names.around(function), function.syntax());
        let is_plain = definition.child("async").is_none()
            && !definition.text().contains("yield")
            && Decoration::of(&names, definition).unknown.is_none();
        let annotation = definition.field("return_type").filter(|_| is_plain);
        Call {
            reference: (is_plain || self.is_test).then(|| function.reference()),
            result: annotation.map_or(Type::Any, |it| names.annotation(it).ty),
            ..call
        }
    }

    pub(super) fn with_arguments(&mut self, call: Call, arguments: &Arguments) -> Call {
        let args = self.expressions(&arguments.positional);
        let named =
            arguments.named.iter().map(|(name, value)| ((*name).into(), self.expression(*value)));
        Call { args, named: named.collect(), spread: arguments.has_splat(), ..call }
    }

    pub(super) fn all_arguments(&mut self, arguments: &Arguments) -> Vec<Node> {
        let named = arguments.named.iter().map(|(_, value)| value);
        arguments.positional.iter().chain(named).map(|it| self.expression(*it)).collect()
    }

    fn instantiation(
        &mut self,
        span: Span,
        written: Syntax,
        class: &Class,
        arguments: &Arguments,
    ) -> Node {
        let result = self.names.instance_type(class);
        let call = Call { callee: Some(named(written)), ..Call::to(class.definition.short_name()) };
        let call = self.with_arguments(call, arguments);
        let constructor = self.names.member(&Symbol::Class(class.clone()), "__init__");
        let Symbol::Function(constructor) = constructor else {
            return made(span, Call { result, ..call });
        };
        let result = match result {
            // Its type is still being read.
            Type::Opaque => Type::Record(
                RecordType::named(
                    class.definition.name.clone(),
                    Some(class.definition.file.path.clone()),
                )
                .into(),
            ),
            known => known,
        };
        let mut call = Call { result, ..self.referring(call, &constructor) };
        if !self.is_test {
            call.reference.take_if(|_| !can_be_built(&self.names, &self.names.ancestry(class)));
            let is_foreseen = matches!(&call.result, Type::Record(of) if of.maker.as_ref().is_none_or(|it| it.is_foreseen));
            return if is_foreseen { made(span, call) } else { Node::call(span, call) };
        }
        // It is a case of the constructor too.
        let mut setup = Vec::new();
        let mut kept = |it: &Node| self.scopes.repeatable(it.clone(), &mut setup);
        let args = call.args.iter().map(&mut kept).collect();
        let named = call.named.iter().map(|(name, it)| (name.clone(), kept(it))).collect();
        let call = Call { args, named, ..call };
        setup.push(Stmt::eval(Node::call(span, call.clone())));
        Node::block(span, setup, made(span, call))
    }

    /// It does nothing, unless the logger or its owner is one that a test has made up.
    fn logging(&mut self, span: Span, function: Syntax, arguments: &Arguments) -> Node {
        let name = function.field("attribute").unwrap_or(function).text();
        let call = self.with_arguments(Call::to(name), arguments);
        let parts =
            Node::unknown(span, Type::Any, call.operands().cloned().collect(), Effect::None);
        let nothing = Node::block(span, vec![Stmt::eval(parts)], null(span));
        let is_local = |it: &Syntax| {
            dotted(*it).is_some_and(|it| {
                self.scopes.find(it.split('.').next().unwrap_or_default()).is_some()
            })
        };
        let Some(logger) = function.field("object").filter(is_local) else { return nothing };
        let field = logger.field("attribute").map(|it| text(span, it.text()));
        let owner = self.expression(logger.field("object").unwrap_or(logger));
        let test = built_in(
            span,
            "is made up",
            Type::Bool,
            std::iter::once(owner).chain(field).collect(),
            Effect::MayFail,
        );
        let call = Node::call(span, Call { receiver: Some(self.expression(logger)), ..call });
        let exact = Node::apply(span, Op::If, vec![test, call, nothing.clone()]);
        in_a_run(span, Vec::new(), exact, nothing)
    }

    fn is_logging(&self, function: Syntax, arguments: &Arguments) -> bool {
        let logger = function.field("object").map(|it| it.field("attribute").unwrap_or(it).text());
        let logger = logger.unwrap_or_default().trim_matches('_').to_lowercase();
        let is_logger =
            ["log", "logger", "logging"].contains(&logger.rsplit('_').next().unwrap_or_default());
        let is_own_class = |it| matches!(self.symbol(it), Symbol::Class(_));
        is_logger
            && function.field("attribute").is_some_and(|it| LOG_METHODS.contains(&it.text()))
            && !function.field("object").is_some_and(is_own_class)
            || match function.text() {
                "print" => {
                    self.external(function) == "print"
                        && arguments.named("file").is_none_or(|it| it.text().starts_with("sys."))
                }
                _ => {
                    function.text().ends_with("warn") && self.external(function) == "warnings.warn"
                }
            }
    }
}

/// A function or a class as a value.
pub(super) fn named(name: Syntax) -> Node {
    let whole = dotted(name).unwrap_or_default();
    Node { span: name.span(), kind: NodeKind::Outside(whole.into(), Type::Opaque) }
}

/// The object that a call of a class gives, or else the call.
fn made(span: Span, call: Call) -> Node {
    let object = match &call.result {
        _ if call.spread => None,
        Type::Record(of) if of.build == Build::Dictionary => {
            let entries = call.named.iter().flat_map(|(key, it)| [text(span, key), it.clone()]);
            call.args.is_empty().then(|| Node::apply(span, Op::MakeMap, entries.collect()))
        }
        Type::Record(of) => construct(span, of, &call.args, &call.named),
        _ => None,
    };
    object.unwrap_or_else(|| Node::call(span, call))
}
