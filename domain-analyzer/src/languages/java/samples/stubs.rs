//! Anonymous subclasses whose missing methods do nothing, for classes that the project has none of.

use itertools::Itertools;

use crate::files::Sources;
use crate::languages::has_word;
use crate::languages::java::names::{Class, Method};
use crate::languages::java::outline::ClassKind;
use crate::languages::java::types::{Ty, zero};
use crate::model::Value;

const MAX_METHODS: usize = 4;
/// Those that ask nothing of a class.
const MARKERS: [&str; 2] = ["Serializable", "Cloneable"];
const OF_OBJECT: [&str; 4] = ["equals", "hashCode", "toString", "clone"];

pub fn is_abstract(class: &Class) -> bool {
    class.modifiers.is_abstract || class.kind == ClassKind::Interface
}

/// The methods that a subclass has to write. `None` if a test cannot write them all.
pub fn missing(sources: &Sources, class: &Class) -> Option<Vec<Method>> {
    let is_open = is_abstract(class)
        && class.kind != ClassKind::Enum
        && (class.modifiers.is_static || class.kind == ClassKind::Interface)
        && class.syntax().kind() != "annotation_type_declaration"
        && !class.syntax().child("modifiers").is_some_and(|it| has_word(it.text(), "sealed"))
        && class.foreign_parents(sources).iter().all(|it| MARKERS.contains(&it.as_str()));
    let ancestry = is_open.then(|| class.ancestry(sources))?;
    let names = ancestry
        .iter()
        .flat_map(Class::own_methods)
        .filter(|it| !it.has_body)
        .map(|it| it.name.clone());
    let methods =
        names.unique().flat_map(|it| class.methods_named(sources, &it)).filter(|it| !it.has_body);
    let methods = methods.take(MAX_METHODS + 1).collect_vec();
    (methods.len() <= MAX_METHODS && methods.iter().all(|it| can_be_written(sources, class, it)))
        .then_some(methods)
}

/// With erased types. A parent's type variable may stand for any class here.
fn can_be_written(sources: &Sources, class: &Class, method: &Method) -> bool {
    let signature = method.signature(sources);
    let is_erased = |ty: &Ty| match ty {
        Ty::Variable { is_bounded } => !is_bounded && method.class == *class,
        Ty::Array(item) => matches!(**item, Ty::Primitive(_) | Ty::Library(..)),
        Ty::Class(other) => other.modifiers.is_public && other.is_visible_in(""),
        _ => !matches!(ty, Ty::Unknown | Ty::Unresolved),
    };
    let is_protected =
        || method.syntax().child("modifiers").is_some_and(|it| has_word(it.text(), "protected"));
    (method.modifiers.is_public || method.class.kind == ClassKind::Interface || is_protected())
        && (method.modifiers.is_abstract || method.class.kind == ClassKind::Interface)
        && !OF_OBJECT.contains(&&*method.name)
        && signature.params.iter().chain([&signature.result]).all(is_erased)
}

/// What such a method returns.
pub fn result(sources: &Sources, method: &Method) -> Value {
    match &method.signature(sources).result {
        ty if ty.is("Optional") => Value::Null,
        ty if ty.is("String") => Value::text(""),
        ty => zero(ty),
    }
}
