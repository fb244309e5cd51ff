//! The ways in which a test can get an object: a constructor, a static factory, and then setters.

use std::cmp::Reverse;

use super::{Ty, instance_fields, model};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::languages::java::names::{Class, Method, Variable};
use crate::languages::java::outline::{ClassKind, arguments, declared_name};
use crate::model::*;

const MAX_TRIED: usize = 3;

/// Those worth trying, the one that lets a test set the most first.
pub fn makers(sources: &Sources, class: &Class) -> Vec<Option<Method>> {
    let delegates = |constructor: &Method| {
        let first = constructor
            .syntax()
            .field("body")
            .and_then(|it| it.child("explicit_constructor_invocation"));
        first.is_some_and(|it| it.text().starts_with("this") || !arguments(it).is_empty())
    };
    let mut makers = class.constructors();
    if class.kind == ClassKind::Record {
        makers.retain(|it| !delegates(it));
    } else if !makers.is_empty() && makers.iter().all(|it| it.modifiers.is_private) {
        makers.extend(class.own_methods().filter(|it| is_factory(sources, it)));
    }
    makers.sort_by_cached_key(|it| {
        let params = &it.signature(sources).params;
        let is_opaque = |ty: &Ty| match ty {
            Ty::Class(other) => {
                other == class || other.modifiers.is_abstract || other.kind == ClassKind::Interface
            }
            _ => *model(&it.names(sources), ty, 0).present() == Type::Opaque,
        };
        // One that parses a text or reads a clock leaves a test no say over the fields.
        let is_indirect = !it.is_constructor
            && (params.is_empty() || !params.iter().all(|it| it.unboxed().is_some()));
        let access = (delegates(it), !it.modifiers.is_public);
        (
            it.modifiers.is_private,
            params.iter().any(is_opaque),
            is_indirect,
            access,
            Reverse(params.len()),
        )
    });
    let simplest = makers
        .iter()
        .skip(MAX_TRIED)
        .min_by_key(|it| (it.modifiers.is_private, it.parameters().len()))
        .cloned();
    makers.into_iter().take(MAX_TRIED).chain(simplest).map(Some).collect()
}

fn is_factory(sources: &Sources, method: &Method) -> bool {
    let has_subclass =
        || method.class.inner().any(|it| it.superclass(sources).as_ref() == Some(&method.class));
    method.modifiers.is_static
        && method.signature(sources).result == Ty::Class(method.class.clone())
        && !method.syntax().text().contains("null")
        && !has_subclass()
}

/// Makes the fields that have a setter arguments, which keep their first value unless it matters.
pub fn with_setters(sources: &Sources, class: &Class, record: &mut RecordType) {
    // A test calls them in the initializer of an anonymous subclass.
    let is_open = class.kind == ClassKind::Class
        && !class.modifiers.is_final
        && !class.syntax().text().contains("sealed ");
    let is_known = record
        .maker
        .as_ref()
        .is_none_or(|it| it.is_foreseen && it.program.kind == FunctionKind::Constructor);
    let variables = instance_fields(sources, class);
    // A subclass could set only one of two fields that share a name.
    let is_alone =
        |it: &&Variable| variables.iter().filter(|other| other.name == it.name).count() == 1;
    for variable in variables.iter().filter(|_| is_open && is_known).filter(is_alone) {
        let is_taken = |it: &Field| matches!(&it.source, FieldSource::Argument { name, .. } if *name == variable.name);
        let Some((at, field)) =
            record.field(&variable.name).filter(|_| !record.fields.iter().any(is_taken))
        else {
            continue;
        };
        let is_plain = field.ty.present().is_numeric()
            || matches!(field.ty.present(), Type::Bool | Type::Text | Type::Enum(_));
        if let FieldSource::Initial(first) = field.source.clone()
            && first.is_known()
            && is_plain
            && setter(sources, variable).is_some()
        {
            record.fields[at].source =
                FieldSource::Argument { name: variable.name.clone(), default: Some(first) };
        }
    }
}

/// What a subclass writes before and after a value to set a field to it, and does nothing else.
pub fn setter(sources: &Sources, field: &Variable) -> Option<(String, &'static str)> {
    let only_stores = |method: &Method| {
        let statements = method.syntax().field("body").map(Syntax::children).unwrap_or_default();
        let statements =
            statements.iter().map(|it| it.text().split_whitespace().collect::<String>());
        let [parameter] = method.parameters()[..] else { return false };
        let given = declared_name(parameter).text();
        let stores = |it: &str| {
            it == format!("this.{}={given};", field.name)
                || (*field.name != *given && it == format!("{}={given};", field.name))
        };
        let statements: Vec<String> = statements.filter(|it| it != "returnthis;").collect();
        matches!(&statements[..], [only] if stores(only))
            && method.signature(sources).params == [field.ty(sources)]
    };
    let is_alone = |method: &Method| {
        field.class.own_methods().filter(|it| it.name == method.name).count() == 1
    };
    let mut methods = field.class.own_methods().filter(|it| {
        it.modifiers.is_public && !it.is_constructor && it.syntax().child("throws").is_none()
    });
    let method = methods
        .find(|it| only_stores(it) && is_alone(it))
        .map(|it| (format!("{}(", it.name), ");"));
    let is_assignable = field.modifiers.is_public && !field.modifiers.is_final;
    method.or_else(|| is_assignable.then(|| (format!("{} = ", field.name), ";")))
}
