//! Calls of values: functions, closures, bound methods and classes.

use std::sync::Arc;

use super::lineage::Lineage;
use super::{Asker, containers, gives, lists};
use crate::files::Sources;
use crate::languages::python::lower::{Decoration, param_name};
use crate::languages::python::names::{Definition, Names, Symbol};
use crate::languages::python::types::named_tuple;
use crate::languages::python::{errors, library, natives};
use crate::languages::{Site, SourceFile};
use crate::model::*;
use crate::program::{Part, construct, unshared, walk};

/// The positional arguments of a call, then one for each name.
#[derive(Clone)]
pub struct Args {
    pub values: Vec<Value>,
    pub names: Vec<Name>,
}

impl Args {
    pub fn of(values: &[Value]) -> Self {
        Self { values: values.to_vec(), names: Vec::new() }
    }

    pub fn named(values: &[Value], call: &Call) -> Self {
        Self { values: values.to_vec(), names: call.names() }
    }

    pub fn after(self, first: &[Value]) -> Self {
        Self { values: [first, &self.values].concat(), ..self }
    }

    pub fn unnamed(&self) -> Option<&[Value]> {
        self.names.is_empty().then_some(&self.values)
    }

    pub fn split(&self) -> (&[Value], impl Iterator<Item = (&Name, &Value)>) {
        let (positional, named) = self.values.split_at(self.values.len() - self.names.len());
        (positional, std::iter::zip(&self.names, named))
    }

    /// A call of another value with these.
    pub fn passed_to(self, callee: Value) -> Option<Meaning> {
        let operands = [self.values, vec![callee]].concat();
        Some(Meaning::Asks(Call::of_value(&self.names).into(), operands))
    }
}

/// A function as it is before its decorators get it.
pub struct Body {
    pub program: Arc<Program>,
    pub decoration: Decoration,
    /// The parameter that takes the class.
    pub class: Option<Name>,
}

impl Body {
    pub fn of(sources: &Sources, function: &Definition) -> Option<Arc<Self>> {
        Self::at(sources, &function.file, function.span, &function.name)
    }

    /// The name is for a function that is not among those of its file.
    fn at(sources: &Sources, file: &Arc<SourceFile>, span: Span, name: &str) -> Option<Arc<Self>> {
        // By its place in a function, so that edits do not leave many old entries behind.
        let number = file.functions().partition_point(|it| it.span.start <= span.start);
        let site = number.checked_sub(1).map(|it| &file.functions()[it]);
        let key = format!("{number} {}", span.start - site.map_or(0, |it| it.span.start));
        let read = || {
            let unlisted = Site { name: name.to_owned(), span, name_span: span };
            let lowered =
                file.lower(sources, site.filter(|it| it.span == span).unwrap_or(&unlisted))?;
            let syntax = file.root().covering(span);
            let is_generator = walk(&lowered.body).any(|part| {
                matches!(part, Part::Node(Node { kind: NodeKind::Call(it), .. }) if &*it.name == Call::YIELD)
            });
            let decoration = Decoration::of(&Names::new(sources, file), syntax);
            let takes_class = decoration.takes_class || lowered.short_name() == "__new__";
            let first = syntax.field("parameters").and_then(|it| it.children().first().copied());
            let class =
                first.and_then(param_name).filter(|_| takes_class).map(|it| it.text().into());
            let program =
                Arc::new(Program { wrapped: false, is_generator, ..Arc::unwrap_or_clone(lowered) });
            Some(Arc::new(Self { program, decoration, class }))
        };
        Option::clone(&*sources.derived(&file.path, &key, read)?)
    }

    pub fn is_decorated(&self) -> bool {
        self.decoration.unknown.is_some()
    }

    /// The arguments include the object or the class of a method.
    pub fn enter(&self, arguments: Args, scope: &Value) -> Option<Meaning> {
        if !self.program.is_async {
            return self.run(arguments, scope);
        }
        let function = Value::closure(&self.program.path, self.program.span, scope.clone());
        let names = Value::list(arguments.names.into_iter().map(Value::Text).collect());
        let parts = [
            ("(function)", function),
            ("(values)", Value::list(arguments.values)),
            ("(names)", names),
        ];
        gives(Value::internal("coroutine", parts)).filter(|_| !self.program.is_generator)
    }

    fn run(&self, arguments: Args, scope: &Value) -> Option<Meaning> {
        let Args { values: mut operands, names } = arguments;
        let mut scope = Some(scope.clone()).filter(|it| *it != Value::Null);
        if let Some(name) = &self.class {
            let class = (operands.len() > names.len()).then(|| operands.remove(0))?;
            scope = Some(Value::internal("scope", [(&**name, class)]));
        }
        Some(Meaning::Enters(Entry { program: self.program.clone(), operands, names, scope }))
    }
}

impl Asker<'_> {
    pub fn call(&self, callee: &Value, arguments: Args) -> Option<Meaning> {
        match (callee, callee.internal_kind()) {
            (Value::Named(named), _) if named.home.is_none() => {
                self.external(&named.name, arguments)
            }
            (Value::Named(named), _) => self.call_symbol(&self.symbol(named)?, arguments),
            (_, Some("function")) => {
                self.body(callee)?.enter(arguments, callee.field(Value::OUTER)?)
            }
            (_, Some("method")) => match (callee.field("(of)")?, callee.field("(function)")?) {
                (owner, Value::Text(name)) => {
                    let call = Call { name: name.clone(), ..Call::on_object() };
                    let Args { values, names } = arguments.after(std::slice::from_ref(owner));
                    Some(Meaning::Asks(call.naming(&names).into(), values))
                }
                (owner, function) => {
                    self.call(function, arguments.after(std::slice::from_ref(owner)))
                }
            },
            _ if callee.is_stub(Value::STUB) => {
                gives(unshared(callee.stubbed().filter(|it| is_data(it))?))
            }
            _ if callee.is_stub(Value::SPY) => {
                let operands = [std::slice::from_ref(callee), arguments.split().0].concat();
                Some(Meaning::Asks(Call::asking(Value::SPY).into(), operands))
            }
            _ => self.special(callee, "__call__", arguments),
        }
    }

    fn body(&self, closure: &Value) -> Option<Arc<Body>> {
        let (path, span) = closure.code()?;
        Body::at(self.sources, &Names::of(self.sources, path)?.file, span, "lambda")
    }

    pub fn is_async(&self, function: &Value) -> Option<bool> {
        match (function, function.internal_kind()) {
            (_, Some("function")) => Some(self.body(function)?.program.is_async),
            (Value::Named(_), _) | (_, Some(_)) => None,
            _ if function.is_stub(Value::SPY) => None,
            _ => (function.is_known() && function.class().is_none()).then_some(false),
        }
    }

    pub fn awaited(&self, coroutine: &Value) -> Option<Meaning> {
        let list = |name| coroutine.field(name)?.items(MAX_ITEMS);
        let names = list("(names)")?.iter().map(|it| it.unquoted().into()).collect();
        let (function, values) = (coroutine.field("(function)")?, list("(values)")?);
        self.body(function)?.run(Args { values, names }, function.field(Value::OUTER)?)
    }

    pub fn call_symbol(&self, symbol: &Symbol, arguments: Args) -> Option<Meaning> {
        match symbol {
            Symbol::Function(function) => match Body::of(self.sources, function)? {
                body if !body.is_decorated() => body.enter(arguments, &Value::Null),
                body if body.class.is_some() => None,
                _ => self.protocol("call_value", arguments.after(&[function.named()])),
            },
            Symbol::Class(class) => {
                self.instantiate(&Lineage::new(self.sources, class)?, arguments)
            }
            Symbol::Value(it) => {
                built(&named_tuple(&Names::new(self.sources, &it.file), it)?, &arguments)
            }
            _ => None,
        }
    }

    /// Runs a function of `protocols.py`.
    pub fn protocol(&self, name: &str, arguments: Args) -> Option<Meaning> {
        self.modelled(&format!("_protocols.{name}"), arguments)
    }

    pub fn modelled(&self, name: &str, arguments: Args) -> Option<Meaning> {
        self.call_symbol(&library::callable(self.sources, name)?, arguments)
    }

    pub fn external(&self, name: &str, arguments: Args) -> Option<Meaning> {
        if let Some(own) = name.strip_prefix("_run.").filter(|_| is_bundled(&self.caller.path)) {
            let answer = self.built_in(own, &arguments.values);
            return answer
                .or_else(|| self.protocol(own, arguments.clone()))
                .or_else(|| self.modelled(own, arguments));
        }
        if let Some(Value::Named(same)) = natives::of_the_runtime(name) {
            return self.external(&same.name, arguments);
        }
        if errors::is_built_in(name) {
            return gives(Value::error(Value::named(None, name)));
        }
        let at_once = arguments.unnamed().and_then(|values| {
            let native = natives::function(name).filter(|_| !lists("list set dict sorted", name));
            let computed = native.and_then(|it| Meaning::of(Op::Native(it).apply(values)));
            computed.or_else(|| self.built_in(name, values))
        });
        at_once.or_else(|| self.modelled(name, arguments.clone())).or_else(|| {
            let (class, method) = name.rsplit_once('.')?;
            self.method_of_class(class, method, arguments)
        })
    }

    /// `str.lower(text)`, `dict.__init__(self)`
    fn method_of_class(&self, class: &str, name: &str, arguments: Args) -> Option<Meaning> {
        let (class, first) = (Named { home: None, name: class.into() }, arguments.values.first());
        match (&*class.name, name, first) {
            ("str", "maketrans", _) => self.protocol("make_table", arguments),
            ("dict", "fromkeys", _) => self.protocol("from_keys", arguments),
            (_, "__new__", Some(Value::Named(made))) if lists("object dict list", &class.name) => {
                gives(Lineage::of(self.sources, made)?.blank()?)
            }
            (error, "__init__", _) if errors::is_built_in(error) => gives(Value::Null),
            ("object", "__init__", _) if arguments.values.len() == 1 => gives(Value::Null),
            ("str", ..) if first.is_some_and(|it| matches!(it, Value::Text(_))) => {
                containers::method(name, arguments.unnamed()?)
            }
            _ if first.is_some_and(|it| it.class().is_some()) => {
                self.call_symbol(&Lineage::of(self.sources, &class)?.lookup(name, 0)?, arguments)
            }
            _ => None,
        }
    }

    fn instantiate(&self, class: &Lineage, arguments: Args) -> Option<Meaning> {
        if let Some(members) = class.members() {
            let [wanted] = arguments.unnamed().filter(|_| !class.has_own("_missing_"))? else {
                return None;
            };
            let mut all = members.values().zip(&members.members);
            return all
                .find(|(_, it)| it.1 == *wanted && it.1.is_known())
                .map(|it| Meaning::Gives(it.0));
        }
        let object = class.blank()?;
        if class.has_own("__new__") {
            return self.protocol("instantiate", arguments.after(&[class.named()]));
        }
        match (class.with_fields(), class.lookup("__init__", 0)) {
            (Some(record), _) => built(&record, &arguments),
            (_, Some(Symbol::Function(constructor))) => {
                let body = Body::of(self.sources, &constructor).filter(|it| !it.is_decorated())?;
                let is_constructor = body.program.kind == FunctionKind::Constructor;
                body.enter(arguments.after(&[object]), &Value::Null).filter(|_| is_constructor)
            }
            (_, None) => {
                let fits = arguments.unnamed()?.is_empty() || class.is_error();
                gives(object).filter(|_| fits)
            }
            _ => None,
        }
    }
}

/// A stub gives a new copy each time, which for an object only its constructor can make.
fn is_data(value: &Value) -> bool {
    match value {
        Value::List(_, parts) => parts.iter().all(is_data),
        Value::Record(of, parts) => of.home.is_none() && parts.iter().all(is_data),
        _ => true,
    }
}

/// A dataclass or its like, from the values of its fields.
fn built(of: &Arc<RecordType>, arguments: &Args) -> Option<Meaning> {
    let node = |value: &Value| Node::constant(Span::default(), value.clone());
    let (positional, named) = arguments.split();
    let named = Vec::from_iter(named.map(|(name, it)| (name.clone(), node(it))));
    let made =
        construct(Span::default(), of, &Vec::from_iter(positional.iter().map(node)), &named)?;
    let Value::Record(_, values) = made.partial_value() else { return None };
    let fresh = |it: &Value| if arguments.values.contains(it) { it.clone() } else { unshared(it) };
    let record = Value::Record(of.clone(), Arc::new(values.iter().map(fresh).collect()));
    (of.accepts(&record) && of.build != Build::Dictionary).then_some(Meaning::Builds(record))
}
