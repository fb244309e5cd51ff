//! Reading, setting and calling the attributes of objects and classes.

use std::sync::Arc;

use super::calling::{Args, Body};
use super::lineage::Lineage;
use super::{Asker, containers, gives, is_special, kinds, lists, texts};
use crate::languages::python::names::{Definition, Names, Symbol};
use crate::languages::python::outline::decorators;
use crate::model::*;

/// The special attributes that every object has.
const OF_EVERY_OBJECT: &str = "__class__ __delattr__ __dict__ __dir__ __doc__ __eq__ __format__ \
    __ge__ __getattribute__ __getstate__ __gt__ __hash__ __init__ __init_subclass__ __le__ __lt__ \
    __module__ __ne__ __new__ __reduce__ __reduce_ex__ __repr__ __setattr__ __sizeof__ __slots__ \
    __str__ __subclasshook__ __weakref__ __annotations__ __dataclass_fields__ __match_args__ \
    __cause__ __context__ __traceback__ __orig_class__ __orig_bases__ __parameters__";
const MISSING: Option<Meaning> = Some(Meaning::Fails(Fault::MissingField));

impl Asker<'_> {
    pub fn attribute(&self, owner: &Value, name: &str) -> Option<Meaning> {
        if let Some(value) = owner.field(name) {
            return gives(value.clone());
        }
        if let Value::Named(named) = owner {
            return self.attribute_of_class(named, name);
        }
        if let Value::Member(..) = owner
            && let Some(part) =
                Meaning::of(Op::Field(name.into()).apply(std::slice::from_ref(owner)))
        {
            return Some(part);
        }
        let Some(class) = Lineage::of_instance(self.sources, owner) else {
            return match kinds::has_attribute(owner, name)? {
                false => MISSING,
                true => containers::number_attribute(owner, name)
                    .or_else(|| gives(bound(owner.clone(), Value::text(name)))),
            };
        };
        match class.lookup(name, 0) {
            // `self.RED` is a member, and not the value that the class's body gives it.
            Some(Symbol::Value(_)) if matches!(owner, Value::Member(..)) => {
                gives(class.members()?.member(name)?)
            }
            Some(member) => self.member(&class, Some(owner), &member),
            None if is_special(name) && (lists(OF_EVERY_OBJECT, name) || class.has_model()) => None,
            None if class.is_model() && name != "keys" || class.has_own("__getattribute__") => None,
            None if class.has("__getattr__") => {
                self.special(owner, "__getattr__", Args::of(&[Value::text(name)]))
            }
            None => MISSING,
        }
    }

    fn attribute_of_class(&self, named: &Named, name: &str) -> Option<Meaning> {
        if name == "__name__" {
            let is_defined = !matches!(self.symbol(named), Some(Symbol::Value(_)));
            let is_plain = self.function(named).is_none_or(|it| !it.is_decorated());
            return gives(Value::text(named.name.rsplit('.').next()?))
                .filter(|_| is_defined && is_plain && &*named.name != "types.FunctionType");
        }
        // The models ask a class for its special methods, and mean those that `object` lacks.
        let is_probe = is_bundled(&self.caller.path) && is_special(name);
        let class = Lineage::of(self.sources, named)
            .filter(|_| !lists("dict list", &named.name) || named.home.is_some());
        let Some(class) = class else {
            return MISSING.filter(|_| is_probe && named.home.is_none() && name != "__new__");
        };
        if let Some(member) = class.members().and_then(|it| it.member(name)) {
            return gives(member);
        }
        match class.lookup(name, 0) {
            _ if name == "__eq__" && class.compares_fields() => {
                gives(Value::named(None, "_protocols.compare_fields"))
            }
            Some(Symbol::Unknown) if is_probe && name == "__ne__" && class.compares_fields() => {
                MISSING
            }
            Some(Symbol::Value(_)) if !class.is_plain() && !is_probe => None,
            Some(member) => self.member(&class, None, &member),
            None if name == "__new__"
                && class.is_plain()
                && !class.has_model()
                && !class.is_error() =>
            {
                gives(Value::named(None, "object.__new__"))
            }
            None if is_probe || class.is_plain() && !name.starts_with("__") && name != "mro" => {
                MISSING
            }
            None => None,
        }
    }

    fn function(&self, named: &Named) -> Option<Arc<Body>> {
        let Symbol::Function(function) = self.symbol(named)? else { return None };
        Body::of(self.sources, &function)
    }

    /// What reading a member of a class gives, on an instance or on the class.
    fn member(
        &self,
        class: &Lineage,
        instance: Option<&Value>,
        member: &Symbol,
    ) -> Option<Meaning> {
        let described = |definition: &Definition| {
            let instance = instance.cloned().unwrap_or(Value::Null);
            self.protocol(
                "class_attribute",
                Args::of(&[instance, class.named(), definition.named()]),
            )
        };
        let function = match member {
            Symbol::Function(function) => function,
            Symbol::Value(it) if self.is_set_on_class(it, instance.is_some()) => return None,
            Symbol::Value(it) => return self.literal(it).or_else(|| described(it)),
            other => return self.value_of(other),
        };
        let body = Body::of(self.sources, function)?;
        match instance {
            _ if body.decoration.is_kept => {
                let name = Value::text(function.short_name());
                self.protocol("kept", Args::of(&[instance?.clone(), name, function.named()]))
            }
            _ if body.decoration.is_property => {
                self.call_symbol(member, Args::of(&[instance?.clone()]))
            }
            _ if body.class.is_some() && function.short_name() != "__new__" => match body
                .is_decorated()
            {
                true => self.protocol("class_method", Args::of(&[class.named(), function.named()])),
                false => gives(bound(class.named(), function.named())),
            },
            _ if body.decoration.is_static || body.class.is_some() => gives(function.named()),
            _ if body.is_decorated() => described(function),
            Some(instance) => gives(bound(instance.clone(), function.named())),
            None => gives(function.named()),
        }
    }

    /// A call with a receiver, as the source writes it.
    pub fn method_call(&self, call: &Call, receiver: &Value, arguments: Args) -> Option<Meaning> {
        let is_property = || {
            let function = self.sources.function(call);
            function.is_some_and(|it| it.kind == FunctionKind::Property)
        };
        if call.receiver.as_ref()?.span.of(&self.caller.text).starts_with("super(") {
            self.inherited(receiver, &call.name, arguments)
        } else if &*call.name == Call::NEW_ALIKE {
            self.call(&self.type_of(receiver)?, arguments)
        } else if arguments.values.is_empty() && call.reference.is_some() && is_property() {
            self.attribute(receiver, &call.name)
        } else {
            self.method(receiver, &call.name, arguments)
        }
    }

    pub fn method(&self, receiver: &Value, name: &str, arguments: Args) -> Option<Meaning> {
        if let Some(field) = receiver.field(name) {
            return arguments.passed_to(field.clone());
        }
        let by_attribute = |arguments: Args| {
            self.protocol("call_attribute", arguments.after(&[receiver.clone(), Value::text(name)]))
        };
        match receiver {
            Value::Named(_) => by_attribute(arguments),
            Value::Record(..) if receiver.internal_kind() == Some("iterator") => match name {
                "__next__" => self.modelled("next", Args::of(std::slice::from_ref(receiver))),
                _ => None,
            },
            Value::Record(..) | Value::Member(..) => {
                match Lineage::of_instance(self.sources, receiver) {
                    Some(class) => match class.lookup(name, 0) {
                        Some(member) if self.is_plain_method(&member) => self
                            .call_symbol(&member, arguments.after(std::slice::from_ref(receiver))),
                        Some(Symbol::Unknown) => self.method_of_tuple(receiver, name, &arguments),
                        _ => by_attribute(arguments),
                    },
                    None => self.method_of_tuple(receiver, name, &arguments),
                }
            }
            _ => self.built_in_method(receiver, name, arguments),
        }
    }

    fn is_plain_method(&self, member: &Symbol) -> bool {
        let Symbol::Function(function) = member else { return false };
        Body::of(self.sources, function).is_some_and(|it| {
            !(it.is_decorated()
                || it.class.is_some()
                || it.decoration.is_property
                || it.decoration.is_static)
        })
    }

    /// A method that Python calls for an operator, if the class has one.
    pub fn special(&self, object: &Value, name: &str, arguments: Args) -> Option<Meaning> {
        let class = Lineage::of_instance(self.sources, object)?;
        let is_defined = matches!(class.lookup(name, 0)?, Symbol::Function(_) | Symbol::Value(_));
        is_defined.then(|| self.method(object, name, arguments))?
    }

    /// `super().name(...)`, where the receiver is the instance or the class.
    fn inherited(&self, receiver: &Value, name: &str, arguments: Args) -> Option<Meaning> {
        let class = match receiver {
            Value::Named(class) => Lineage::of(self.sources, class)?,
            _ => Lineage::of_instance(self.sources, receiver)?,
        };
        let is_callers = |it: &Symbol| {
            it.definition().is_some_and(|it| {
                it.file.path == self.caller.path && it.span.contains(self.caller.span)
            })
        };
        let from = class.ancestry().iter().position(is_callers)? + 1;
        match (class.lookup(name, from), name) {
            (None, "__init__") => gives(Value::Null).filter(|_| {
                arguments.unnamed().is_some_and(|it| it.is_empty() || class.is_error())
            }),
            (None, "__new__") => {
                gives(class.blank()?).filter(|_| arguments.values == [class.named()])
            }
            (Some(ref member @ Symbol::Function(ref function)), _) => {
                let body =
                    Body::of(self.sources, function).filter(|it| !it.decoration.is_property)?;
                let first = match body.class {
                    _ if name == "__new__" || body.decoration.is_static => None,
                    Some(_) => Some(class.named()),
                    None => Some(receiver.clone()),
                };
                self.call_symbol(member, arguments.after(first.as_slice()))
            }
            _ => None,
        }
    }

    fn built_in_method(&self, receiver: &Value, name: &str, arguments: Args) -> Option<Meaning> {
        let all = arguments.clone().after(std::slice::from_ref(receiver));
        if kinds::has_attribute(receiver, name) == Some(false) {
            return MISSING;
        }
        let at_once =
            texts::method(name, &all).or_else(|| containers::method(name, all.unnamed()?));
        at_once.or_else(|| match (receiver, name, &arguments.values[..]) {
            (Value::Map(_), "keys" | "values" | "items", []) => {
                self.modelled("view", Args::of(&[receiver.clone(), Value::text(name)]))
            }
            (Value::Map(_), "update", _) => self.protocol("update", all),
            (Value::List(Shape::List, _), "sort", _) => self.protocol("sort", all),
            (_, _, [items]) if items.class().is_some() && lists(containers::TAKE_ITEMS, name) => {
                Some(Meaning::Iterates(1))
            }
            _ => None,
        })
    }

    pub fn set_attribute(&self, object: &Value, name: &Name, value: &Value) -> Option<Meaning> {
        let class = Lineage::of_instance(self.sources, object);
        match class.as_ref().map(|it| it.lookup(name, 0)) {
            _ if class.is_some_and(|it| it.has_own("__setattr__")) => return None,
            Some(None) => {}
            Some(Some(Symbol::Value(it))) if !self.may_take_assignments(&it) => {}
            Some(Some(Symbol::Class(_) | Symbol::External(_))) => {}
            Some(Some(Symbol::Function(it))) => {
                let is_plain = |it: &str| {
                    it.ends_with("cached_property") || lists("staticmethod classmethod", it)
                };
                if !decorators(it.syntax()).iter().all(|it| is_plain(it.text())) {
                    let arguments = Args::of(&[object.clone(), value.clone()]);
                    return Body::of(self.sources, &it.setter()?)?.enter(arguments, &Value::Null);
                }
            }
            None if object.internal_kind() == Some("function") => {}
            None if matches!(object, Value::Record(of, _) if of.build == Build::Literal && of.home.is_none()) =>
                {}
            _ => return None,
        }
        let contents = object.with_field(name, value.clone())?;
        Some(Meaning::Changes { contents, result: Value::Null })
    }

    /// Whether the value of a class's attribute may be a descriptor with a `__set__`.
    fn may_take_assignments(&self, attribute: &Definition) -> bool {
        let Some(maker) = attribute.syntax().field("function") else { return false };
        match Names::new(self.sources, &attribute.file).around(attribute).symbol(maker) {
            Symbol::Class(it) => Lineage::new(self.sources, &it).is_none_or(|it| it.has("__set__")),
            Symbol::External(name) => {
                !lists("re.compile object set frozenset dict list tuple", &name)
            }
            _ => true,
        }
    }
}

/// The function is a name for a method of a built-in value.
pub fn bound(owner: Value, function: Value) -> Value {
    Value::internal("method", [("(of)", owner), ("(function)", function)])
}
