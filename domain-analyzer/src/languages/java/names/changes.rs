//! Tells constants from fields that may change.

use super::{Class, Variable};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::languages::java::outline::ClassKind;
use crate::languages::java::types::Ty;
use crate::model::Span;

/// Whether a field always holds what it is declared with, in all its parts.
pub fn is_constant(sources: &Sources, field: &Variable) -> bool {
    let Some(written) = field.initializer().filter(|_| field.modifiers.is_final) else {
        return false;
    };
    let ty = field.ty(sources);
    let is_collection = ty.shape().is_some() || ty.is_map();
    let is_fixed = is_collection
        && written.kind() == "method_invocation"
        && !written.text().starts_with("EnumSet");
    let is_filled = !matches!(ty, Ty::Array(_))
        || written.text().ends_with('}')
        || written.text().ends_with("values()");
    let is_table = is_collection || matches!(ty, Ty::Array(_));
    has_fixed_parts(sources, &ty) && is_filled && (is_fixed || !is_table || is_only_read(field))
}

/// Whether a field holds no array or collection that other code may change.
pub fn is_never_filled(sources: &Sources, field: &Variable) -> bool {
    let ty = field.ty(sources);
    let is_fixed = |written: Syntax| {
        ["List.of(", "Set.of(", "Map.of(", "Collections.empty"]
            .iter()
            .any(|it| written.text().starts_with(it))
    };
    match &ty {
        Ty::Primitive(_) | Ty::Boxed(_) | Ty::Class(_) => true,
        _ if matches!(ty, Ty::Array(_)) || ty.shape().is_some() || ty.is_map() => {
            field.initializer().is_some_and(|it| {
                is_fixed(it)
                    || it.text().ends_with("[0]")
                    || field.modifiers.is_private && is_only_read(field)
            })
        }
        _ => ["String", "Object", "Class", "BigDecimal", "LocalDate"].contains(&ty.jdk_name()),
    }
}

fn has_fixed_parts(sources: &Sources, ty: &Ty) -> bool {
    match ty {
        Ty::Class(class) if class.kind != ClassKind::Enum => {
            let ancestry = class.ancestry(sources);
            let mut fields =
                ancestry.iter().flat_map(Class::own_fields).filter(|it| !it.modifiers.is_static);
            fields.all(|it| {
                let ty = it.ty(sources);
                let is_scalar = ty.unboxed().is_some()
                    || ty.as_enum().is_some()
                    || ["String", "BigDecimal", "LocalDate"].contains(&ty.jdk_name());
                is_scalar && (it.modifiers.is_final || is_assigned_once(&it))
            })
        }
        Ty::Array(item) => has_fixed_parts(sources, item),
        Ty::Library(_, arguments) => arguments.iter().all(|it| has_fixed_parts(sources, it)),
        _ => true,
    }
}

/// Whether only constructors assign a private field.
pub fn is_assigned_once(field: &Variable) -> bool {
    let mut is_changed = false;
    let outermost = field.class.enclosing().last();
    outermost.iter().for_each(|class| {
        class.syntax().walk(|node| {
            let assigned = match node.kind() {
                "assignment_expression" => node.field("left"),
                "update_expression" => node.children().pop(),
                _ => None,
            };
            is_changed |=
                assigned.is_some_and(|it| it.text().rsplit('.').next() == Some(&field.name));
            node.kind() != "constructor_declaration"
        });
    });
    field.modifiers.is_private && !is_changed
}

/// Whether its file does nothing with an array or a collection but look into it.
fn is_only_read(field: &Variable) -> bool {
    const READS: &[&str] =
        &["length", "size", "get", "getOrDefault", "contains", "containsKey", "stream", "clone"];
    let (unit, mut is_only_read) = (&field.class.unit, true);
    for (start, name) in unit.file.text.match_indices(&*field.name) {
        let mut used = unit.syntax(Span::new(start, start + name.len()));
        if used.kind() != "identifier" || used.text() != name {
            continue;
        }
        let is = |it: Option<Syntax>, used: Syntax| it.is_some_and(|it| it.span() == used.span());
        let mut is_item = false;
        while let Some(whole) =
            used.parent().filter(|it| is(it.field("array"), used) || is(it.field("field"), used))
        {
            (used, is_item) = (whole, whole.kind() == "array_access");
        }
        is_only_read &= used.parent().is_some_and(|user| match user.kind() {
            "update_expression" => false,
            "assignment_expression" => is_item && !is(user.field("left"), used),
            "variable_declarator" => is_item || is(user.field("name"), used),
            "field_access" | "method_invocation" => {
                is_item
                    || user
                        .field("field")
                        .or(user.field("name"))
                        .is_some_and(|it| READS.contains(&it.text()))
            }
            "argument_list" => {
                let is_streamed = |call: Syntax| {
                    ["Arrays.stream(", "Stream.of("].iter().any(|it| call.text().starts_with(it))
                };
                is_item || user.parent().is_some_and(is_streamed)
            }
            kind => is_item || kind == "enhanced_for_statement",
        });
        if !is_only_read {
            break;
        }
    }
    is_only_read
}
