//! What every object can be asked: its class, its text, and whether it equals another.

use std::sync::Arc;

use super::library::{jdk_state, text_hash};
use super::{class_of, natives};
use crate::files::Sources;
use crate::languages::java::names::Class;
use crate::languages::java::outline::{ClassKind, last_name};
use crate::languages::java::types::Ty;
use crate::model::*;

/// The class of an array, whatever its items.
pub const ARRAY: &str = "[]";
/// Interfaces of the JDK that extend no other.
const LEAVES: &str = "Serializable Cloneable Comparable Comparator Iterable Iterator CharSequence \
    Runnable AutoCloseable Appendable";
const FINAL_CLASSES: &str = "String StringBuilder StringBuffer Class Boolean Character Byte Short \
    Integer Long Float Double []";

fn is_among(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

/// `String.class`, as the one member of an enum that has its name.
pub fn class_literal(name: &str) -> Value {
    let members = vec![(Name::from(name), Value::Unknown)];
    Value::Member(
        Arc::new(EnumType { name: name.into(), home: None, members, transparent: false }),
        0,
    )
}

/// The receiver comes first. `Objects.equals` and `String.valueOf` take null for it.
pub fn method(sources: &Sources, name: &str, operands: &[Value]) -> Option<Meaning> {
    let value = match (name, operands) {
        (_, [Value::Unknown, ..] | [_, Value::Unknown]) => return None,
        ("Objects.equals", [Value::Null, other] | [other, Value::Null]) => {
            Value::Bool(*other == Value::Null)
        }
        ("Objects.hashCode", [Value::Null]) => Value::int(0),
        ("String.valueOf", [Value::Null]) => Value::text("null"),
        (_, [Value::Null, ..]) => return None,
        ("equals" | "Objects.equals", [one, other]) => return equals(sources, one, other),
        ("hashCode" | "Objects.hashCode", [Value::Text(text)]) => {
            Value::int(text_hash(text).into())
        }
        ("hashCode" | "Objects.hashCode", [object]) => {
            return own(sources, &class_of(sources, object)?, "hashCode").map(Meaning::runs);
        }
        ("toString" | "String.valueOf", [object]) => return text(sources, object),
        ("getClass", [Value::Text(_)]) => class_literal("java.lang.String"),
        ("getClass", [object @ Value::Record(of, _)]) => {
            // A test calls setters, and completes an abstract class, in a subclass.
            let is_set =
                |it: &Field| matches!(it.source, FieldSource::Argument { default: Some(_), .. });
            let class = class_of(sources, object).filter(|it| {
                !crate::languages::java::samples::stubs::is_abstract(it)
                    && !of.fields.iter().any(is_set)
            })?;
            class_literal(&class.qualified_name())
        }
        // That of a nested class has a dollar sign.
        ("getName", [Value::Member(of, _)]) if of.home.is_none() => {
            let is_nested =
                of.name.split('.').filter(|it| it.starts_with(char::is_uppercase)).count() > 1;
            if is_nested { Value::Unknown } else { Value::Text(of.name.clone()) }
        }
        ("getSimpleName", [Value::Member(of, _)]) if of.home.is_none() => {
            Value::text(last_name(&of.name))
        }
        ("isArray", [Value::Member(of, _)]) if of.home.is_none() => Value::Bool(false),
        ("isPrimitive", [Value::Member(of, _)]) if of.home.is_none() => Value::Bool(
            crate::languages::java::types::Primitive::of_keyword(&of.name).is_some()
                || &*of.name == "void",
        ),
        _ => return None,
    };
    Some(Meaning::Gives(value))
}

/// The class's version of a method of `Object`.
fn own(sources: &Sources, class: &Class, name: &str) -> Option<Arc<Program>> {
    let params = Vec::from_iter((name == "equals").then(|| Ty::library("java.lang.Object", &[])));
    let method = class
        .methods_named(sources, name)
        .into_iter()
        .find(|it| it.has_body && it.signature(sources).params == params)?;
    super::code(sources, &method)
}

fn has_only_known_code(sources: &Sources, class: &Class) -> bool {
    class.foreign_parents(sources).iter().all(|it| is_among(LEAVES, it))
}

fn equals(sources: &Sources, one: &Value, other: &Value) -> Option<Meaning> {
    match one {
        Value::Text(_) | Value::Bool(_) | Value::Char(_) | Value::Member(..) => {
            Some(Meaning::truth(one == other))
        }
        // An `Integer` equals no `Long`.
        Value::Int(_) => (one != other).then(|| Meaning::truth(false)),
        _ => {
            let class = class_of(sources, one).filter(|it| it.kind == ClassKind::Class)?;
            if !class.methods_named(sources, "equals").is_empty() {
                return own(sources, &class, "equals").map(Meaning::runs);
            }
            let is_plain =
                has_only_known_code(sources, &class) && !class.unit.outline.imports_from("lombok");
            is_plain.then(|| identity(&[one.clone(), other.clone()], Cmp::Eq))?
        }
    }
}

/// `==` or `!=`. Equal texts and numbers may be one object or two.
pub fn identity(operands: &[Value], cmp: Cmp) -> Option<Meaning> {
    let is_same = match operands {
        [Value::Unknown, _] | [_, Value::Unknown] => return None,
        [Value::Record(_, a), Value::Record(_, b)] if Arc::ptr_eq(a, b) => true,
        [a @ Value::Record(..), b] if differ(a, b) => false,
        [a, b] if a.is_compound() && b.is_compound() => {
            return Some(Meaning::Applies(Op::Compare(cmp)));
        }
        [a @ (Value::Null | Value::Member(..)), b] => a == b,
        [a, b] if a != b => false,
        _ => return None,
    };
    Some(Meaning::truth(is_same == (cmp == Cmp::Eq)))
}

/// Whether a field tells two objects apart, which holds also for copies of constants.
fn differ(one: &Value, other: &Value) -> bool {
    let Value::Record(of, values) = one else { return false };
    let is_plain = |it: &&Value| it.is_known() && !it.is_compound();
    std::iter::zip(&of.fields, values.iter()).filter(|(_, it)| is_plain(it)).any(|(field, it)| {
        other.field(&field.name).filter(is_plain).is_some_and(|other| other != it)
    })
}

fn text(sources: &Sources, object: &Value) -> Option<Meaning> {
    let class = class_of(sources, object);
    match (object, class) {
        (_, Some(class)) if class.constant_overrides("toString") => None,
        (_, Some(class))
            if object.is_compound() || !class.methods_named(sources, "toString").is_empty() =>
        {
            let checked = |text: Value| if text == Value::Null { Value::Unknown } else { text };
            Some(Meaning::Runs(own(sources, &class, "toString")?, checked))
        }
        (Value::Member(..), None) => None,
        (Value::Record(..), _) => {
            let (kind, text) = jdk_state(object)?;
            (is_among("StringBuilder StringBuffer StringWriter", kind) && text.is_known())
                .then(|| Meaning::Gives(text.clone()))
        }
        _ => Meaning::of(Op::Native(&natives::TO_STRING).apply(std::slice::from_ref(object))),
    }
}

pub fn is_instance(sources: &Sources, value: &Value, class: &Value) -> Option<bool> {
    let name = class.as_text()?;
    let (is_jdk, simple) = (name.starts_with("java") || name == ARRAY, last_name(name));
    let is_one_of = |classes: &str| {
        let is_shared = is_among("Comparable Serializable", simple);
        (!name.starts_with("java.lang.constant."))
            .then(|| is_jdk && (is_shared || is_among(classes, simple)))
    };
    match value {
        Value::Unknown => None,
        Value::Null => Some(false),
        _ if name == "java.lang.Object" => Some(true),
        Value::Text(_) => is_one_of("String CharSequence"),
        Value::Bool(_) => is_one_of("Boolean"),
        Value::Char(_) => is_one_of("Character"),
        Value::Int(_) | Value::Float(_)
            if !is_among("Byte Short Integer Long Float Double", simple) =>
        {
            is_one_of("Number")
        }
        _ => match class_of(sources, value) {
            Some(class) => extends(sources, &class, name, is_jdk),
            None => (name == "java.lang.String").then_some(false),
        },
    }
}

fn extends(sources: &Sources, class: &Class, name: &str, is_jdk: bool) -> Option<bool> {
    let simple = last_name(name);
    if class.ancestry(sources).iter().any(|it| it.qualified_name() == name) {
        return Some(true);
    }
    if class.foreign_parents(sources).iter().any(|it| it == simple) {
        return (is_jdk && is_among(LEAVES, simple)).then_some(true);
    }
    // A supertype without sources may lead to any class but the project's own.
    let found = class.unit.qualified_class(sources, name);
    let is_own = !is_jdk && found.is_some_and(|it| matches!(Ty::of(it, &[]), Ty::Class(_)));
    let is_complete =
        has_only_known_code(sources, class) && (class.kind == ClassKind::Class || !is_jdk);
    (is_own || is_complete || is_jdk && is_among(FINAL_CLASSES, simple)).then_some(false)
}
