//! Static final fields whose values only a run works out.

use std::sync::Arc;

use foldhash::HashSet;

use super::class_of;
use crate::files::Sources;
use crate::languages::java::lower;
use crate::languages::java::names::{
    Class, Found, Unit, Variable, is_assigned_once, is_never_filled,
};
use crate::languages::java::types::{Ty, instance_fields};
use crate::model::*;

pub fn value(sources: &Sources, caller: &Program, variable: &Node) -> Option<Meaning> {
    let field = field(sources, caller, variable)
        .filter(|it| it.modifiers.is_static && it.modifiers.is_final)?;
    let lower = || {
        is_never_filled(sources, &field)
            .then(|| lower::static_value(sources, &field))?
            .map(Arc::new)
    };
    let key = format!("value {} {}", field.class.key(), field.name);
    Option::clone(&*sources.derived(field.class.path(), &key, lower)?).map(Meaning::Once)
}

fn field(sources: &Sources, caller: &Program, variable: &Node) -> Option<Variable> {
    let NodeKind::Outside(name, _) = &variable.kind else { return None };
    let class = Unit::of(sources, &caller.path)?
        .classes()
        .filter(|it| it.span.contains(variable.span))
        .last()?;
    let (names, written) = (class.names(sources), variable.span.of(&caller.text));
    let source = |it: Found| if let Found::Source(class) = it { Some(class) } else { None };
    let (owners, last): (Vec<Class>, _) = match written.rsplit_once('.') {
        Some((owner, last)) => (Vec::from_iter(names.class_named(owner).and_then(source)), last),
        None => (
            class
                .enclosing()
                .chain(names.static_owners(written).into_iter().filter_map(source))
                .collect(),
            written,
        ),
    };
    let field = owners.iter().find_map(|it| it.field(sources, last))?;
    (**name == format!("{}.{}", field.class.name, field.name)).then_some(field)
}

/// An object that all tests share, without the fields that one of them may have changed.
pub fn shared(sources: &Sources, object: &Value) -> Option<Meaning> {
    let Value::Record(of, values) = object else { return None };
    let steady = class_of(sources, object).and_then(|class| {
        let is_steady = |it: &Variable| {
            let is_set_once = it.modifiers.is_final || is_assigned_once(it);
            is_set_once && (matches!(it.ty(sources), Ty::Class(_)) || is_never_filled(sources, it))
        };
        let find = || {
            instance_fields(sources, &class)
                .into_iter()
                .filter(is_steady)
                .map(|it| it.slot(sources))
                .collect::<HashSet<Name>>()
        };
        sources.derived(class.path(), &format!("steady {}", class.key()), find)
    });
    let value = |(field, it): (&Field, &Value)| match steady
        .as_ref()
        .is_some_and(|it| it.contains(&field.name))
    {
        true => it.clone(),
        false => Value::Unknown,
    };
    let contents = Value::Record(
        of.clone(),
        Arc::new(std::iter::zip(&of.fields, values.iter()).map(value).collect()),
    );
    Some(Meaning::Changes { contents, result: Value::Undefined })
}
