//! The values of named constants.

use super::{Definition, Names, Symbol};
use crate::languages::Syntax;
use crate::languages::python::lower;
use crate::languages::python::outline::decorators;
use crate::model::{Name, Shape, Value};

const CALLABLES: &[&str] = &["bool", "dict", "float", "int", "len", "list", "repr", "str", "tuple"];

#[derive(Clone)]
struct Constant(Option<Value>);

impl Names<'_> {
    /// The value of a name that nothing changes. Parts of a table may be `Unknown`.
    pub fn constant(&self, definition: &Definition) -> Option<Value> {
        let compute = || {
            let around = self.around(definition);
            let value = around.evaluate(definition.syntax());
            let is_constant = value != Value::Unknown && !around.may_change(definition, &value);
            Constant(is_constant.then_some(value))
        };
        self.memo(definition, compute)?.0
    }

    /// Whether every instance and subclass is taken to have a class's own value for an attribute.
    pub fn is_same_for_subclasses(&self, attribute: &Definition) -> bool {
        let name = attribute.short_name();
        let assignments = self.around(attribute).changes().class_attributes.get(name).copied();
        // A flag is there for subclasses to set, also in other modules.
        let is_flag = matches!(attribute.syntax().text(), "True" | "False");
        !name.contains(char::is_lowercase) && assignments.unwrap_or(0) <= 1 && !is_flag
    }

    /// The value of an expression outside any function.
    pub fn evaluate(&self, expression: Syntax) -> Value {
        match expression.is_too_deep() {
            true => Value::Unknown,
            false => lower::expression(self, expression).partial_value(),
        }
    }

    /// The default of a parameter, which may also be a class, a function, a marker or bytes.
    pub fn default_value(&self, expression: Syntax) -> Value {
        let named = |it: &Definition| Value::named(Some(&it.file.path), it.name.clone());
        match (self.symbol(expression), self.evaluate(expression)) {
            (_, known) if known != Value::Unknown => known,
            (Symbol::Class(it), _) => named(&it.definition),
            (Symbol::Function(it), _) if decorators(it.syntax()).is_empty() => named(&it),
            (Symbol::Value(it), _) if it.syntax().text() == "object()" => named(&it),
            (Symbol::External(name), _) if CALLABLES.contains(&&*name) => Value::named(None, name),
            _ => lower::bytes_literal(expression).map_or(Value::Unknown, Value::Bytes),
        }
    }

    pub fn text(&self, expression: Syntax) -> Option<Name> {
        self.evaluate(expression).as_text().map(Name::from)
    }

    /// Whether its module may change the contents of a container.
    pub fn is_changed(&self, container: &Definition) -> bool {
        self.around(container).changes().containers.contains(container.short_name())
    }

    /// Whether its module assigns an attribute of this name, on whatever.
    pub fn is_assigned_as_attribute(&self, name: &str) -> bool {
        self.changes().attributes.contains(name)
    }

    fn may_change(&self, definition: &Definition, value: &Value) -> bool {
        let name = definition.short_name();
        let is_to_be_filled = match value {
            Value::List(Shape::List | Shape::Set, items) => items.is_empty(),
            Value::Map(entries) => entries.is_empty(),
            // A hook, which other modules set.
            Value::Null => true,
            _ => false,
        };
        is_to_be_filled
            || *definition.name != *name && self.changes().attributes.contains(name)
            || is_mutable(value) && self.is_changed(definition)
    }
}

fn is_mutable(value: &Value) -> bool {
    match value {
        Value::List(Shape::Tuple, items) => items.iter().any(is_mutable),
        _ => value.is_compound(),
    }
}
