//! Instances of the project's classes: their methods, properties and operators.

use std::sync::Arc;

use crate::files::Sources;
use crate::languages::python::lower::Decoration;
use crate::languages::python::names::{Definition, Names, Symbol};
use crate::languages::python::outline::decorators;
use crate::languages::python::types::own_decorator;
use crate::languages::python::{errors, natives};
use crate::model::*;

const TUPLE: &str = "typing.NamedTuple";

pub struct Instance<'a> {
    names: Names<'a>,
    value: &'a Value,
    /// Its class first.
    ancestry: Vec<Symbol>,
}

impl<'a> Instance<'a> {
    pub fn of(sources: &'a Sources<'a>, value: &'a Value) -> Option<Self> {
        let home = match value {
            Value::Member(of, _) => of.home.as_ref(),
            _ => value.class()?.home.as_ref(),
        };
        let names = Names::of(sources, home?)?;
        let ancestry = names.ancestry(&names.class_of(&value.ty())?);
        Some(Self { names, value, ancestry })
    }

    /// What the first class that has this name says, from a position in the ancestry on.
    /// `None` if none has it.
    fn lookup(&self, name: &str, from: usize) -> Option<Symbol> {
        self.ancestry[from..].iter().find_map(|ancestor| match ancestor {
            Symbol::Class(it) if self.is_set_by_decorator(&it.definition, name) => {
                Some(Symbol::Unknown)
            }
            Symbol::Class(it) => it.members.get(name).map(|_| self.names.member(ancestor, name)),
            Symbol::External(base) if base == "abc.ABC" => None,
            Symbol::External(base) if errors::is_built_in(base) => {
                ["args", "__str__", "__repr__", "errno"].contains(&name).then_some(Symbol::Unknown)
            }
            _ => Some(Symbol::Unknown),
        })
    }

    fn is_set_by_decorator(&self, class: &Definition, name: &str) -> bool {
        let mut own = decorators(class.syntax())
            .into_iter()
            .filter_map(|it| own_decorator(&self.names.around(class), it));
        own.any(|it| it.syntax().text().contains(&format!(".{name} =")))
    }

    fn has(&self, name: &str) -> bool {
        self.lookup(name, 0).is_some()
    }

    fn is_property(&self, function: &Definition) -> bool {
        Decoration::of(&self.names.around(function), function.syntax()).is_property
    }

    /// `name` is that of the call, which tells an `__init__` on an object from a new object.
    fn code(&self, function: &Definition, name: &str) -> Option<Arc<Program>> {
        let call = Call { reference: Some(function.reference()), ..Call::to(name) };
        let program = self.names.sources.function(&call)?;
        // The code of a class method takes `cls` for the class that it is written in.
        let class = self.ancestry.first()?.definition()?;
        let is_inherited =
            function.file.path != class.file.path || !class.span.contains(function.span);
        let uses_class = program.kind == FunctionKind::Static
            && function.syntax().field("body")?.text().contains("cls");
        (!(is_inherited && uses_class)).then_some(program)
    }

    pub fn method(&self, name: &str) -> Option<Arc<Program>> {
        let Symbol::Function(function) = self.lookup(name, 0)? else { return None };
        self.code(&function, name).filter(|it| it.kind != FunctionKind::Property)
    }

    pub fn call(&self, caller: &Program, call: &Call) -> Option<Meaning> {
        let is_inherited = call.receiver.as_ref()?.span.of(&caller.text).starts_with("super(");
        let is_callers = |it: &Symbol| {
            it.definition()
                .is_some_and(|it| it.file.path == caller.path && it.span.contains(caller.span))
        };
        let from = if is_inherited { self.ancestry.iter().position(is_callers)? + 1 } else { 0 };
        let is_new = &*call.name == Call::NEW_ALIKE;
        let name = if is_new { "__init__" } else { &call.name };
        let function = match self.lookup(name, from) {
            _ if !is_inherited && self.value.field(name).is_some() => return None,
            Some(Symbol::Function(function)) => function,
            None if name == "__init__" && !is_new => {
                let is_error = self
                    .ancestry
                    .iter()
                    .any(|it| matches!(it, Symbol::External(it) if errors::is_built_in(it)));
                let fits = call.named.is_empty() && (is_error || call.args.is_empty());
                return fits.then_some(Meaning::Gives(Value::Null));
            }
            _ => return None,
        };
        // A property is read by a call that refers to one. Any other calls what it gives.
        let reads =
            self.names.sources.function(call).is_some_and(|it| it.kind == FunctionKind::Property);
        self.code(&function, &call.name)
            .filter(|_| self.is_property(&function) == reads)
            .map(Meaning::runs)
    }

    pub fn attribute(&self, name: &str) -> Option<Meaning> {
        if let Some(value) = self.value.field(name) {
            return Some(Meaning::Gives(value.clone()));
        }
        match self.lookup(name, 0) {
            Some(Symbol::Function(it)) if self.is_property(&it) => {
                self.code(&it, name).map(Meaning::runs)
            }
            Some(Symbol::Function(it)) => self
                .code(&it, name)
                .filter(|it| !it.wrapped)
                .map(|_| Meaning::Constant(Value::opaque("function"))),
            Some(Symbol::Class(_)) => Some(Meaning::Constant(Value::opaque("object"))),
            Some(Symbol::Value(it)) if self.value.class().is_some() => {
                let value = self.names.around(&it).evaluate(it.syntax());
                let is_fixed = !value.is_compound() || !self.names.is_changed(&it);
                // Other code may set it on the class, as a cache or a counter.
                let is_set = ["cls", "__class__", it.name.split('.').next()?]
                    .iter()
                    .any(|class| it.file.text.contains(&format!("{class}.{name} ")));
                (value.is_known() && is_fixed && !is_set && value.class().is_none())
                    .then_some(Meaning::Constant(value))
            }
            None if !name.starts_with("__") && !self.has("__getattr__") => {
                Some(Meaning::Fails(Fault::MissingField))
            }
            _ => None,
        }
    }

    /// Whether it has an attribute, where no code runs to find that out.
    pub fn has_attribute(&self, name: &str) -> Option<bool> {
        match self.attribute(name) {
            Some(Meaning::Fails(_)) => Some(false),
            Some(Meaning::Gives(_) | Meaning::Constant(_)) => Some(true),
            _ => None,
        }
    }

    pub fn stores_plainly(&self, name: &str) -> bool {
        match self.lookup(name, 0) {
            None => true,
            Some(Symbol::Value(it)) => it.syntax().kind() != "call",
            Some(Symbol::Function(it)) => {
                decorators(it.syntax()).iter().all(|it| it.text().ends_with("cached_property"))
            }
            Some(_) => false,
        }
    }

    pub fn setter(&self, name: &str) -> Option<Arc<Program>> {
        let Symbol::Function(getter) = self.lookup(name, 0)? else { return None };
        let (file, mark) = (&getter.file, format!("{name}.setter"));
        let site = file.functions().iter().filter(|it| *it.name == *getter.name).find(|it| {
            matches!(decorators(file.root().covering(it.span))[..], [only] if only.text() == mark)
        })?;
        let program = file.lower(self.names.sources, site)?;
        Some(Arc::new(Program { wrapped: false, ..Program::clone(&program) }))
    }

    /// `class` is `class Name` for one of the project.
    pub fn is_instance(&self, class: &str) -> Option<bool> {
        any_of(self.ancestry.iter().map(|ancestor| match ancestor {
            Symbol::Class(it) => {
                let is_abstract = class.contains("abc.")
                    || class.starts_with("typing.")
                    || class.starts_with("os.");
                (!is_abstract).then_some(class.strip_prefix("class ") == Some(&it.definition.name))
            }
            Symbol::External(base) if base == TUPLE => Some(class == "tuple"),
            Symbol::External(base) if base == "abc.ABC" || base == "enum.Enum" => {
                Some(base == class)
            }
            Symbol::External(base) if errors::is_built_in(base) => Some(
                std::iter::successors(Some(&**base), |it| errors::parent(it)).any(|it| it == class),
            ),
            Symbol::External(_) => class.starts_with("class ").then_some(false),
            _ => None,
        }))
    }

    pub fn operation(&self, op: &Op, operands: &[Value]) -> Option<Meaning> {
        let special = match (op, operands) {
            (Op::Field(name), _) => return self.attribute(name),
            (Op::Native(it), [_, class]) if **it == natives::IS_INSTANCE => {
                return self.is_instance(class.as_text()?).map(Meaning::truth);
            }
            (Op::Is(kind), _) => {
                let class =
                    if *kind == Kind::List(Shape::Tuple) { "tuple" } else { "a built-in type" };
                return self.is_instance(class).map(Meaning::truth);
            }
            (Op::Truthy(_), _) if self.has("__bool__") => "__bool__",
            (Op::Truthy(_), _) if self.has("__len__") => {
                return Some(Meaning::Runs(self.method("__len__")?, |it| {
                    Truth::Python.of(&it).into()
                }));
            }
            (Op::Truthy(_), _) => return Some(Meaning::truth(true)),
            (Op::Compare(Cmp::Ne), _) if !self.has("__ne__") => {
                return Some(Meaning::Runs(self.method("__eq__")?, |it| {
                    it.as_bool().map(|it| !it).into()
                }));
            }
            (Op::Contains, _) => {
                return Some(Meaning::Runs(self.method("__contains__")?, |it| {
                    Truth::Python.of(&it).into()
                }));
            }
            (Op::Compare(Cmp::Eq), _) => "__eq__",
            (Op::Compare(Cmp::Ne), _) => "__ne__",
            (Op::Compare(Cmp::Lt), _) => "__lt__",
            (Op::Compare(Cmp::Le), _) => "__le__",
            (Op::Compare(Cmp::Gt), _) => "__gt__",
            (Op::Compare(Cmp::Ge), _) => "__ge__",
            (Op::Len(_), _) => "__len__",
            (Op::Index(_), _) => "__getitem__",
            (Op::Add, _) => "__add__",
            (Op::Sub, _) => "__sub__",
            (Op::Native(it), _) if **it == natives::STR => "__str__",
            (Op::Native(it), _) if **it == natives::REPR => "__repr__",
            // A method that was taken for one of a text.
            (Op::Native(it), _) => it.name.strip_prefix("str.")?,
            _ => return None,
        };
        self.method(special).map(Meaning::runs)
    }
}
