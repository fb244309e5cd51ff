//! Classes that derive from `Enum`.

use std::sync::Arc;

use super::outside_bases;
use crate::languages::python::names::{Binding, Class, Names, Symbol};
use crate::model::{EnumType, Name, Type, Value};

pub fn is_enum(ancestry: &[Symbol]) -> bool {
    outside_bases(ancestry).any(|base| base.starts_with("enum."))
}

pub fn read(names: &Names, class: &Class, ancestry: &[Symbol]) -> Type {
    let has_base = |wanted: &[&str]| outside_bases(ancestry).any(|base| wanted.contains(&base));
    let defines = |method: &str| {
        ancestry
            .iter()
            .any(|it| matches!(it, Symbol::Class(it) if it.members.get(method).is_some()))
    };
    // Flags combine into values that are no members, and these methods redefine what one is.
    if has_base(&["enum.Flag", "enum.IntFlag"])
        || ["__new__", "__eq__", "__bool__", "_generate_next_value_"].into_iter().any(defines)
    {
        return Type::Opaque;
    }
    let mut members: Vec<(Name, Value)> = Vec::new();
    for (name, binding) in class.members.iter().filter(|(name, _)| !name.starts_with('_')) {
        let written = match binding {
            Binding::Value(span) => class.definition.file.root().covering(*span),
            Binding::Variable => return Type::Opaque,
            _ => continue,
        };
        let value = match members.last() {
            _ if names.external(written) != "enum.auto" => names.evaluate(written),
            _ if has_base(&["enum.StrEnum"]) => Value::text(name.to_lowercase()),
            Some((_, last)) => {
                last.as_i64().and_then(|it| it.checked_add(1)).map_or(Value::Unknown, Value::int)
            }
            None => Value::int(1),
        };
        // A second name for a value is an alias, and no member.
        let is_alias = members.iter().any(|(other, known)| {
            **other == *written.text() || value.is_known() && *known == value
        });
        if !is_alias {
            members.push((name.clone(), value));
        }
    }
    let transparent = has_base(&["enum.IntEnum", "enum.StrEnum", "int", "str"]);
    if members.is_empty() || transparent && members.iter().any(|(_, value)| !value.is_known()) {
        return Type::Opaque;
    }
    let (name, home) = (class.definition.name.clone(), Some(class.definition.file.path.clone()));
    Type::Enum(Arc::new(EnumType { name, home, members, transparent }))
}
