//! The values of names from outside a function.

use std::sync::Arc;

use super::{functions, globals, objects};
use crate::languages::typescript::lower::{self, OF_THE_MODULE};
use crate::languages::typescript::names::{Bound, Definition, Names, Space, Symbol};
use crate::languages::typescript::outline::{
    ancestors, first_child, is_callable, is_class, is_decorated, is_function,
};
use crate::model::*;

pub fn value(names: &Names, variable: &Node) -> Option<Meaning> {
    let NodeKind::Outside(name, _) = &variable.kind else { return None };
    let name = name.trim_start_matches(OF_THE_MODULE);
    if let Some(constant) = named_constant(names, name, variable.span) {
        return Some(constant);
    }
    let definition = match names.lookup(name, variable.span) {
        Symbol::Global(global) => return globals::value(&global).map(Meaning::Gives),
        symbol => symbol.definition(names)?,
    };
    let written = definition.syntax();
    let is_nested = ancestors(written).any(is_function);
    if is_class(written) && !is_nested && !is_decorated(written) {
        let of = names.named_class(&definition);
        let is_it = names.class_of(&of).is_some_and(|it| it.is(&definition));
        return is_it.then(|| Meaning::Gives(Value::named(of.home.as_ref(), of.name)));
    }
    if is_callable(written) || is_class(written) {
        let function = if is_nested || is_class(written) {
            Value::opaque(objects::FUNCTION)
        } else {
            functions::defined(&definition)
        };
        return Some(Meaning::Constant(function));
    }
    shared_instance(names, name, variable.span, &definition)
        .or_else(|| loaded(names, &definition).filter(|_| !is_nested))
}

/// A constant that its module works out.
fn loaded(names: &Names, definition: &Definition) -> Option<Meaning> {
    let lower = || lower::evaluation(&names.around(definition), definition.syntax()).map(Arc::new);
    let key = format!("value {}", definition.span.start);
    let program =
        Option::clone(&*names.sources.derived(&definition.module.file.path, &key, lower)?)?;
    Some(Meaning::Global(
        program,
        if definition.is_fixed { unless_filled_later } else { unless_changeable },
    ))
}

fn unless_changeable(value: Value) -> Value {
    let is_steady = !value.is_compound()
        || functions::is_function(&value)
        || objects::kind(&value) == Some(super::regex::REGEXP);
    if is_steady { value } else { Value::Unknown }
}

/// An empty one is there to be filled, and an instance may be changed by its methods.
fn unless_filled_later(value: Value) -> Value {
    match &value {
        Value::List(_, parts) if !parts.is_empty() => value,
        Value::Record(of, _)
            if of.name.is_empty() && objects::entries(&value).is_some_and(|it| !it.is_empty()) =>
        {
            value
        }
        _ if super::collections::pairs(&value).is_some_and(|it| !it.is_empty()) => value,
        _ => unless_changeable(value),
    }
}

/// An object that its module keeps, of whose fields nothing is known.
fn shared_instance(
    names: &Names,
    name: &str,
    at: Span,
    definition: &Definition,
) -> Option<Meaning> {
    let (written, binding) = (definition.syntax(), names.module.binding(name, at, Space::Values)?);
    let is_own = matches!(binding.kind, Bound::Value(span) if span.contains(written.span()));
    let class = names.symbol(written.field("constructor").filter(|_| is_own)?).definition(names)?;
    let Type::Record(of) = names.instance_type(Some(&class).filter(|it| is_class(it.syntax()))?)
    else {
        return None;
    };
    of.maker.as_ref().filter(|it| it.is_foreseen)?;
    of.fields
        .iter()
        .try_fold(of.blank(), |it, field| it.with_field(&field.name, Value::Unknown))
        .map(Meaning::Gives)
}

/// `const ORIGIN = new Point()` or `Point.ORIGIN = ...`, whose capitals say that it stays as it is.
fn named_constant(names: &Names, name: &str, at: Span) -> Option<Meaning> {
    let (owner, last) = name.rsplit_once('.').unwrap_or((name, name));
    let definition =
        names.lookup(owner, at).definition(names).filter(|_| !last.contains(char::is_lowercase))?;
    let (names, class) = (names.around(&definition), definition.syntax());
    let value = if owner == name {
        Some(class).filter(|it| it.kind() == "new_expression")?
    } else {
        let target = format!("{}.{last}", class.field("name")?.text());
        let statements = names.file().root().children().into_iter().filter_map(first_child);
        let mut assignments = statements.filter(|it| it.kind() == "assignment_expression");
        let is_set_once = names.file().text.matches(&format!("{target} =")).count() == 1;
        assignments
            .find(|it| is_set_once && it.field("left").is_some_and(|it| it.text() == target))?
            .field("right")?
    };
    Some(Meaning::Global(lower::evaluation(&names, value)?.into(), |it| it))
}
