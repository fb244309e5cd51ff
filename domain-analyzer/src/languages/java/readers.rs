//! The getters and fields through which a test sees the state of an object.

use std::sync::Arc;

use itertools::Itertools;

use super::lower;
use super::names::{Class, Method};
use super::types::{Ty, instance_fields};
use crate::files::Sources;
use crate::model::*;

const MAX_READERS: usize = 24;
/// Those whose text is all their state.
const TEXTS: [&str; 5] = ["StringBuilder", "StringBuffer", "Appendable", "Writer", "StringWriter"];

#[derive(Clone)]
pub struct Reader {
    /// That of the field which it gives, or else its own.
    pub name: Name,
    /// What follows the dot.
    pub access: String,
    pub ty: Ty,
    pub program: Arc<Program>,
}

/// For a test of the class `tested`. Those that give a field come first.
pub fn of(sources: &Sources, tested: &Class, ty: &Ty) -> Vec<Reader> {
    let reader = |(name, access): (Name, String)| {
        let (program, ty) = lower::reader(sources, tested, ty, &name, &access)?;
        is_data(&ty).then(|| Reader { name, access, ty, program: Arc::new(program) })
    };
    let only = |name: &str, access: &str| Vec::from_iter(reader((name.into(), access.into())));
    match ty {
        Ty::Class(class) if class.is_visible_in(tested.package()) => {
            let find = || {
                let members = members(sources, class, tested.package())
                    .into_iter()
                    .unique_by(|it| it.0.clone());
                members.filter_map(reader).take(MAX_READERS).collect_vec()
            };
            let key = format!("readers {} {}", class.key(), tested.path().display());
            sources.derived(class.path(), &key, find).map_or(Vec::new(), |it| it.to_vec())
        }
        Ty::Array(_) => only("length", "length"),
        _ if ty.shape().is_some() && !ty.is("Iterable") || ty.is_map() => only("size", "size()"),
        _ if TEXTS.contains(&ty.jdk_name()) => only("text", "toString()"),
        _ => Vec::new(),
    }
}

/// The name and the access of each member that may tell something.
fn members(sources: &Sources, class: &Class, package: &str) -> Vec<(Name, String)> {
    let is_open = |owner: &Class, is_public: bool| {
        is_public || owner.package() == package && class.package() == package
    };
    let is_reader = |it: &Method| {
        let is_declared = !it.is_constructor && !it.modifiers.is_static && !it.modifiers.is_private;
        is_declared
            && is_open(&it.class, it.modifiers.is_public)
            && it.parameters().is_empty()
            && it.syntax().child("throws").is_none()
            && &*it.name != "hashCode"
    };
    let ancestry = class.ancestry(sources);
    let methods = ancestry
        .iter()
        .flat_map(Class::own_methods)
        .filter(is_reader)
        .unique_by(|it| it.name.clone());
    let (getters, others): (Vec<_>, Vec<_>) =
        methods.map(|it| (it.gotten_field(sources), it)).partition(|it| it.0.is_some());
    let call = |(field, it): (Option<super::names::Variable>, Method)| {
        (field.map_or(it.name.clone(), |it| it.name.clone()), format!("{}()", it.name))
    };
    let is_record = class.kind == super::outline::ClassKind::Record;
    let fields = instance_fields(sources, class).into_iter().unique_by(|it| it.name.clone());
    let fields = fields.filter(|it| {
        is_record || !it.modifiers.is_private && is_open(&it.class, it.modifiers.is_public)
    });
    let fields = fields
        .map(|it| (it.name.clone(), format!("{}{}", it.name, if is_record { "()" } else { "" })));
    getters.into_iter().map(call).chain(fields).chain(others.into_iter().map(call)).collect()
}

/// Whether a test can write its values, and compare them with `equals`.
fn is_data(ty: &Ty) -> bool {
    let is_scalar = |it: &Ty| {
        it.unboxed().is_some() || it.is("String") || it.as_enum().is_some() || it.is("LocalDate")
    };
    is_scalar(ty)
        || (matches!(ty, Ty::Array(_)) || ty.is("List") || ty.is("Set"))
            && is_scalar(&ty.argument(0))
}
