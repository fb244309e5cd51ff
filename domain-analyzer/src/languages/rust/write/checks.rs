//! Patterns for `matches!`, which needs neither `PartialEq` nor `Debug` of a result.

use itertools::Itertools;

use super::super::ERR;
use super::super::names::Item;
use super::super::types::Ty;
use super::paths::Writer;
use super::values::{float, tuple};
use crate::model::Value;

/// Whether `assert_eq!` compiles for a type and is exact.
pub fn is_comparable(ty: &Ty) -> bool {
    match ty {
        Ty::Ref(inner) | Ty::List(_, inner) | Ty::Option(inner) => is_comparable(inner),
        Ty::Tuple(parts) => (1..=12).contains(&parts.len()) && parts.iter().all(is_comparable),
        Ty::Named(item) => ty.has_plain_equality() && item.derives("Debug"),
        _ => matches!(
            ty,
            Ty::Bool | Ty::Char | Ty::Int(_) | Ty::Str | Ty::String | Ty::Ordering | Ty::Duration
        ),
    }
}

/// A test that two floats are equal, but for rounding.
pub fn is_close(actual: &str, expected: &str, bits: u32) -> String {
    let tolerance = if bits == 32 { "1e-5" } else { "1e-9" };
    format!("f{bits}::abs({actual} - {expected}) <= {tolerance} * f{bits}::abs({expected})")
}

impl Writer<'_> {
    /// A pattern, with its guard, for all of a result that is known and can be seen.
    pub fn result_pattern(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        let mut guards = Vec::new();
        let pattern = match ty {
            Ty::Result(inner, _) => {
                format!("Ok({})", self.pattern(value, inner, &mut guards).unwrap_or("_".into()))
            }
            _ => self.pattern(value, ty, &mut guards)?,
        };
        Some(if guards.is_empty() {
            pattern
        } else {
            format!("{pattern} if {}", guards.join(" && "))
        })
    }

    /// For an error that names a variant of the function's own error type.
    pub fn error_pattern(&mut self, error: &str, ty: &Ty) -> Option<String> {
        let Ty::Named(of) = ty else { return None };
        let variant = error.strip_prefix(&format!("{ERR}({}::", of.name))?.strip_suffix(')')?;
        Some(format!("Err({})", self.variant_pattern(of, variant).filter(|_| !of.varies())?))
    }

    fn variant_pattern(&mut self, of: &Item, name: &str) -> Option<String> {
        let data = if of.variant(name)?.field("body").is_some() { " { .. }" } else { "" };
        Some(format!("{}::{name}{data}", self.name(of)?))
    }

    fn pattern(&mut self, value: &Value, ty: &Ty, guards: &mut Vec<String>) -> Option<String> {
        let name = format!("value{}", guards.len() + 1);
        let (binding, guard) = match (value, ty) {
            (Value::Unknown, _) => return None,
            (Value::Text(text), Ty::Ref(inner)) if **inner == Ty::Str => {
                return Some(format!("{text:?}"));
            }
            (_, Ty::Ref(inner)) if !matches!(**inner, Ty::List(..)) => {
                return Some(format!("&{}", self.pattern(value, inner, guards)?));
            }
            (_, Ty::Bool | Ty::Char | Ty::Int(_) | Ty::Ordering) | (Value::Null, Ty::Option(_)) => {
                return self.value(value, ty);
            }
            (_, Ty::Option(inner)) => {
                let inner = (!inner.may_be_null()).then(|| self.pattern(value, inner, guards));
                return Some(format!("Some({})", inner.flatten().unwrap_or("_".into())));
            }
            (Value::Member(of, at), Ty::Named(item)) => {
                return self.variant_pattern(item, &of.members[*at].0);
            }
            (Value::Record(_, values), Ty::Tuple(types)) => {
                let parts = std::iter::zip(values.iter(), types)
                    .map(|(it, ty)| self.pattern(it, ty, guards))
                    .collect_vec();
                parts.iter().flatten().next()?;
                return Some(tuple(parts.into_iter().map(|it| it.unwrap_or("_".into())).collect()));
            }
            (Value::Record(of, values), Ty::Named(item)) => {
                let path = self.name(item)?;
                let fields = item.members(self.sources, None).into_iter().filter_map(|it| {
                    let (at, _) = of.field(&it.name).filter(|_| self.sees(item, &it.visibility))?;
                    Some(format!(
                        "{}: {}, ",
                        it.name,
                        self.pattern(values.get(at)?, &it.ty, guards)?
                    ))
                });
                let fields: String = fields.collect();
                return (!fields.is_empty()).then(|| format!("{path} {{ {fields}.. }}"));
            }
            (Value::Float(it), Ty::Float(Some(bits))) => match float(*it, *bits)? {
                _ if it.is_nan() => ("", format!("{name}.is_nan()")),
                limit if it.is_infinite() => ("", format!("{name} == {limit}")),
                finite => ("", is_close(&name, &finite, *bits)),
            },
            (Value::Text(text), Ty::String) => ("ref ", format!("{name} == {text:?}")),
            (Value::List(_, items), _) if items.is_empty() && *ty.item() != Ty::Unknown => {
                ("ref ", format!("{name}.is_empty()"))
            }
            (Value::List(_, items), _) if is_comparable(ty.item()) => {
                let items =
                    items.iter().map(|it| self.value(it, ty.item())).collect::<Option<Vec<_>>>()?;
                ("ref ", format!("{name}[..] == [{}]", items.join(", ")))
            }
            _ => return None,
        };
        guards.push(guard);
        Some(format!("{binding}{name}"))
    }
}
