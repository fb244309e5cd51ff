//! Patterns for `matches!`, which needs neither `PartialEq` nor `Debug` of a result.

use itertools::Itertools;

use super::super::names::Item;
use super::super::outline::gates;
use super::super::types::{Storage, Ty};
use super::super::{ERR, impls, lower};
use super::paths::Writer;
use super::values::{constructed, float, tuple};
use crate::model::Value;
use crate::program::{Ending, observe_closely};

/// Getters of one struct that a test calls.
const MAX_READINGS: usize = 3;

/// Whether `assert_eq!` compiles for a type and is exact.
pub fn is_comparable(ty: &Ty) -> bool {
    match ty {
        Ty::List(Storage::Iterator, _) => false,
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
        Some(format!("Err({})", self.variant_pattern(of, variant)?))
    }

    fn variant_pattern(&mut self, of: &Item, name: &str) -> Option<String> {
        let data = if of.variant(name).filter(|it| gates(*it).is_empty())?.field("body").is_some() {
            " { .. }"
        } else {
            ""
        };
        Some(format!("{}::{name}{data}", self.name(of)?))
    }

    fn data_pattern(
        &mut self,
        of: &Item,
        name: &str,
        data: &Value,
        guards: &mut Vec<String>,
    ) -> Option<String> {
        let path = format!("{}::{name}", self.name(of)?);
        of.written_members(self.sources, Some(name))
            .iter()
            .all(|it| it.gates.is_empty())
            .then_some(())?;
        let members = of.members(self.sources, Some(name)).into_iter();
        let parts = members.map(|it| {
            let pattern = data.field(&it.name).and_then(|part| self.pattern(part, &it.ty, guards));
            (it.name, pattern.unwrap_or("_".into()))
        });
        Some(constructed(path, of.variant(name)?, parts.collect()))
    }

    fn fields_pattern(
        &mut self,
        record: &Value,
        item: &Item,
        guards: &mut Vec<String>,
    ) -> Option<String> {
        let path = self.name(item)?;
        let fields = item.members(self.sources, None).into_iter().filter_map(|it| {
            let is_there = it.gates.is_empty() && self.sees(item, &it.visibility);
            let value = record.field(&it.name).filter(|_| is_there)?;
            Some(format!("{}: {}, ", it.name, self.pattern(value, &it.ty, guards)?))
        });
        let fields: String = fields.collect();
        (!fields.is_empty()).then(|| format!("{path} {{ {fields}.. }}"))
    }

    /// A test of what the getters of a struct give.
    fn readings(&mut self, subject: &str, record: &Value, item: &Item) -> Option<String> {
        let (sources, home) = (self.sources, self.home.clone());
        let reading = |getter: Item| {
            let syntax = getter.syntax();
            let takes_only_self =
                syntax.field("parameters")?.text() == "(&self)" && !getter.is_generic();
            let is_plain =
                getter.trait_name().is_none() && getter.attribute("deprecated").is_none();
            let is_safe = syntax.child("function_modifiers").is_none_or(|it| it.text() == "const");
            (takes_only_self && is_plain && is_safe && self.sees(&getter, &getter.visibility))
                .then_some(())?;
            let getter = getter.part_of(sources, item)?;
            let ty = getter
                .given_type(sources)
                .filter(|it| is_comparable(it) && (it.is_scalar() || it.is_text()))?;
            let run = observe_closely(
                &*lower::recipe(sources, &getter)?,
                std::slice::from_ref(record),
                sources,
            );
            let Ending::Returns(value) = run.ending else { return None };
            Some(format!("{subject}.{}() == {}", getter.name, self.value(&value, &ty)?))
        };
        let tests = impls::own_parts(sources, item, &home)
            .into_iter()
            .filter_map(reading)
            .take(MAX_READINGS)
            .join(" && ");
        (!tests.is_empty()).then_some(tests)
    }

    /// A `matches!` within a guard, whose own guards have names beyond those that are taken.
    fn nested(
        &mut self,
        subject: &str,
        taken: usize,
        pattern: impl FnOnce(&mut Self, &mut Vec<String>) -> Option<String>,
    ) -> Option<String> {
        let mut guards = vec![String::new(); taken + 1];
        let pattern = pattern(self, &mut guards)?;
        let tests = guards[taken + 1..].join(" && ");
        let guard = if tests.is_empty() { tests } else { format!(" if {tests}") };
        Some(format!("matches!({subject}, {pattern}{guard})"))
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
            (_, Ty::Named(item)) if item.unit.is_prelude() => {
                let Value::List(_, items) = value.field("keys").or(value.field("items"))? else {
                    return None;
                };
                ("ref ", format!("{name}.len() == {}", items.len()))
            }
            (Value::Member(of, at), Ty::Named(item)) => {
                let name = &of.members[*at].0;
                let plain = self.variant_pattern(item, name)?;
                let whole =
                    value.data().and_then(|data| self.data_pattern(item, name, data, guards));
                return Some(whole.unwrap_or(plain));
            }
            (Value::Record(..), Ty::Tuple(types)) => {
                let parts = (0..).zip(types).map(|(at, ty): (usize, _)| {
                    self.pattern(value.field(&at.to_string())?, ty, guards)
                });
                let parts = parts.collect_vec();
                parts.iter().flatten().next()?;
                return Some(tuple(parts.into_iter().map(|it| it.unwrap_or("_".into())).collect()));
            }
            (Value::Record(..), Ty::Named(item)) => {
                match self.fields_pattern(value, item, guards) {
                    Some(pattern) => return Some(pattern),
                    None => ("ref ", self.readings(&name, value, item)?),
                }
            }
            (Value::Float(it), Ty::Float(Some(bits))) => match float(*it, *bits)? {
                _ if it.is_nan() => ("", format!("{name}.is_nan()")),
                limit if it.is_infinite() => ("", format!("{name} == {limit}")),
                finite => ("", is_close(&name, &finite, *bits)),
            },
            (Value::Text(text), Ty::String) => ("ref ", format!("{name} == {text:?}")),
            (Value::Text(text), Ty::Pointer(..)) if ty.is_text() => {
                ("ref ", format!("&{name}[..] == {text:?}"))
            }
            (Value::Record(..), Ty::Range(false, bound)) if matches!(**bound, Ty::Int(_)) => {
                ("ref ", format!("*{name} == {}", self.value(value, ty)?))
            }
            _ if ty.is_iterator() => return None,
            (Value::List(_, items), _) if items.is_empty() && *ty.item() != Ty::Unknown => {
                ("ref ", format!("{name}.is_empty()"))
            }
            (Value::List(_, items), _)
                if is_comparable(ty.item()) && !value.to_string().contains("[]") =>
            {
                let items =
                    items.iter().map(|it| self.value(it, ty.item())).collect::<Option<Vec<_>>>()?;
                ("ref ", format!("{name}[..] == [{}]", items.join(", ")))
            }
            (Value::List(_, items), _) if *ty.item() != Ty::Unknown => {
                let test = self.nested(&format!("{name}[..]"), guards.len(), |this, inner| {
                    let part = |it| this.pattern(it, ty.item(), inner).unwrap_or("_".into());
                    Some(format!("[{}]", items.iter().map(part).join(", ")))
                });
                ("ref ", test?)
            }
            (_, Ty::Pointer("Box" | "std::rc::Rc" | "std::sync::Arc", inner)) => {
                let pattern = |this: &mut Self, guards: &mut _| this.pattern(value, inner, guards);
                ("ref ", self.nested(&format!("**{name}"), guards.len(), pattern)?)
            }
            _ => return None,
        };
        guards.push(guard);
        Some(format!("{binding}{name}"))
    }
}
