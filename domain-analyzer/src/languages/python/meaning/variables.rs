//! The values of names outside a function: constants, tables, functions and classes.

use std::sync::Arc;

use super::attributes::bound;
use super::calling::Body;
use super::{Asker, gives, kinds};
use crate::languages::python::lower::{self, param_name, surroundings};
use crate::languages::python::names::{Binding, Bindings, Definition, Names, Symbol};
use crate::languages::python::natives;
use crate::languages::python::types::named_tuple;
use crate::model::*;

/// What a name means in a function, if that is not a part of some value.
struct Resolved(Option<Symbol>);

/// The code that works out a variable, or puts a function through its decorators.
struct Evaluation(Option<Arc<Program>>);

impl Asker<'_> {
    pub fn outside(&self, variable: &Node) -> Option<Meaning> {
        let NodeKind::Outside(name, _) = &variable.kind else { return None };
        let key = format!("{} {} {name}", self.caller.name, self.caller.span.range().len());
        let resolve = || Resolved(self.resolve(name, variable.span));
        let resolved = match self.caller.name.contains("lambda") || self.caller.name.is_empty() {
            true => Arc::new(resolve()),
            false => self.sources.derived(&self.caller.path, &key, resolve)?,
        };
        self.value_of(resolved.0.as_ref()?)
    }

    fn resolve(&self, name: &str, place: Span) -> Option<Symbol> {
        let module = Names::of(self.sources, &self.caller.path)?;
        let mut parts = name.split('.');
        let (first, mut symbol) = (parts.next()?, None);
        let class_at = |span: Span| {
            let method = module.file.functions().iter().find(|it| it.span.contains(span))?;
            Some(module.lookup(method.name.rsplit_once('.')?.0))
        };
        let mut around = surroundings(module.file.root().covering(place)).peekable();
        // The body of a class, where its members are seen.
        if let Some(class) = around.peek().filter(|it| it.kind() == "class_definition") {
            let class = module.lookup(class.field("name")?.text());
            let Symbol::Class(class) = class else { return None };
            symbol =
                Some(module.inside(&class).lookup(first)).filter(|_| self.caller.name.is_empty());
        }
        for function in around.filter(|it| it.kind() == "function_definition") {
            let mut params = function.field("parameters")?.children().into_iter();
            match params.position(|it| param_name(it).is_some_and(|it| it.text() == first)) {
                _ if symbol.is_some() => {}
                // A test calls a class method on the class that it is written in.
                Some(0) if takes_class(&module, function) => symbol = Some(class_at(place)?),
                Some(_) => return None,
                None => match Bindings::of(function.field("body")?).get(first) {
                    Some(Binding::Import(import)) => symbol = Some(module.imported(import)),
                    Some(_) => return None,
                    None => {}
                },
            }
        }
        parts.try_fold(symbol.unwrap_or_else(|| module.lookup(first)), |owner, part| {
            matches!(owner, Symbol::Module(_) | Symbol::External(_))
                .then(|| module.member(&owner, part))
        })
    }

    pub fn symbol(&self, named: &Named) -> Option<Symbol> {
        Some(Names::of(self.sources, named.home.as_ref()?)?.lookup(&named.name))
    }

    pub fn value_of(&self, symbol: &Symbol) -> Option<Meaning> {
        match symbol {
            Symbol::Value(it) => self.variable(it),
            Symbol::Class(class) => gives(class.definition.named()),
            Symbol::Function(it) => {
                match (&Body::of(self.sources, it)?.class, it.name.rsplit_once('.')) {
                    (Some(_), Some((class, _))) => {
                        gives(bound(Value::named(Some(&it.file.path), class), it.named()))
                    }
                    _ => gives(it.named()),
                }
            }
            Symbol::External(name) => {
                let constant = natives::constant(name).or_else(|| natives::of_the_runtime(name));
                constant.or_else(|| kinds::external(self.sources, name)).map(Meaning::Gives)
            }
            Symbol::Module(_) | Symbol::Unknown => None,
        }
    }

    /// What a variable holds, or what the decorators have made of a function.
    pub fn held_by(&self, named: &Named) -> Option<Meaning> {
        match self.symbol(named)? {
            Symbol::Value(it) => self.variable(&it),
            Symbol::Function(it) => Some(Meaning::Global(self.evaluation(&it)?, |it| it)),
            _ => None,
        }
    }

    fn evaluation(&self, definition: &Definition) -> Option<Arc<Program>> {
        let evaluation = self.sources.derived(&definition.file.path, &definition.name, || {
            let names = Names::new(self.sources, &definition.file).around(definition);
            Evaluation(lower::evaluation(&names, definition.syntax()).map(Arc::new))
        });
        evaluation?.0.clone()
    }

    /// The value of a variable that its text alone gives.
    pub fn literal(&self, variable: &Definition) -> Option<Meaning> {
        let names = Names::new(self.sources, &variable.file);
        if variable.syntax().text() == "object()" || named_tuple(&names, variable).is_some() {
            return gives(variable.named());
        }
        let program = self.evaluation(variable)?;
        let StmtKind::Return(Some(node)) = &program.body.first()?.kind else { return None };
        let value = node.value().filter(|it| it.is_known() && it.class().is_none())?;
        let is_member = variable.name.contains('.');
        let is_constant = match is_fixed(value) {
            // A module's `None` is a hook, which other modules set.
            true => is_member || *value != Value::Null,
            false => !names.is_changed(variable) && (is_member || value.weight() > 0),
        };
        is_constant.then(|| Meaning::Constant(value.clone()))
    }

    fn variable(&self, variable: &Definition) -> Option<Meaning> {
        self.literal(variable).or_else(|| {
            let name = variable.short_name();
            // Capitals say that an object stays as it is, and no other module uses a private one.
            let stays = !name.contains(char::is_lowercase)
                || name.starts_with('_')
                || *name != *variable.name;
            let finish: fn(Value) -> Value = match stays {
                _ if Names::new(self.sources, &variable.file).is_changed(variable) => {
                    |it| only(it, is_fixed)
                }
                true => |it| only(it, |it| is_fixed(it) || it.class().is_some() || it.weight() > 0),
                false => |it| only(it, |it| is_fixed(it) || it.weight() > 0),
            };
            Some(Meaning::Global(self.evaluation(variable)?, finish))
        })
    }

    /// Whether other code may set an attribute on its class, as a cache or a counter.
    pub fn is_set_on_class(&self, attribute: &Definition, is_read_on_instance: bool) -> bool {
        let (name, names) = (attribute.short_name(), Names::new(self.sources, &attribute.file));
        let mut owners =
            ["cls", "__class__", "(self)"].into_iter().chain(attribute.name.split('.').next());
        names.is_assigned_as_attribute(name)
            && (!is_read_on_instance
                || owners.any(|it| attribute.file.text.contains(&format!("{it}.{name} "))))
    }
}

fn takes_class(names: &Names, function: crate::languages::Syntax) -> bool {
    lower::Decoration::of(names, function).takes_class
        || function.field("name").is_some_and(|it| it.text() == "__new__")
}

fn only(value: Value, is_kept: fn(&Value) -> bool) -> Value {
    if value != Value::Null && is_kept(&value) { value } else { Value::Unknown }
}

/// Whether no code can change it.
fn is_fixed(value: &Value) -> bool {
    match value {
        Value::List(Shape::Tuple, items) => items.iter().all(is_fixed),
        Value::Record(of, _) => {
            of.home.as_deref().is_some_and(is_bundled)
                && super::lists("Pattern Property partial itemgetter attrgetter function", &of.name)
        }
        _ => !value.is_compound(),
    }
}
