//! Tests of some fields of a value: of a result, or of an argument after the call.

use itertools::Itertools;

use super::super::types::Ty;
use super::assertions::is_comparable;
use super::spelling::Spelling;
use crate::model::{Build, Value};

/// gofmt breaks a longer function into lines.
const MAX_ONE_LINE: usize = 90;

/// Whether it is a record with only some of its fields, or holds one.
pub fn is_partial(value: &Value) -> bool {
    match value {
        Value::Record(of, parts) => of.build != Build::Literal || parts.iter().any(is_partial),
        _ => false,
    }
}

impl Spelling<'_> {
    /// A function that tells whether a value of a type is like this one.
    pub fn predicate(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        self.attempt(|it| {
            let head = format!("func(it {}) bool", it.ty(ty)?);
            let test = it.likeness("it", value, ty, true)?;
            Some(match head.len() + test.len() <= MAX_ONE_LINE && !test.contains('\n') {
                true => format!("{head} {{ return {test} }}"),
                false => format!("{head} {{\n\t\t\treturn {test}\n\t\t}}"),
            })
        })
    }

    fn likeness(&mut self, code: &str, value: &Value, ty: &Ty, is_whole: bool) -> Option<String> {
        let plain = self.source.underlying(ty);
        Some(match (value, &plain) {
            (_, Ty::Unknown) => return None,
            (Value::Null, _) => format!("{code} == nil"),
            (Value::Text(_), Ty::Error) => format!("{code} != nil"),
            (Value::Bool(truth), Ty::Bool) if *ty == Ty::Bool => {
                format!("{}{code}", if *truth { "" } else { "!" })
            }
            (Value::Float(float), _) if plain.is_float() => {
                let tolerance =
                    if plain == Ty::Float32 { 1e-6 } else { 1e-9 } * float.abs().max(1.0);
                float.is_finite().then_some(())?;
                format!(
                    "{}(float64({code})-({float:?})) <= {tolerance:.0e}",
                    self.standard("math", "Abs")
                )
            }
            _ if plain.is_scalar() => format!("{code} == {}", self.expected(value, ty)?),
            (Value::Record(_, cell), Ty::Pointer(to)) if self.source.underlying(to).is_scalar() => {
                format!(
                    "{code} != nil && {}",
                    self.likeness(&format!("*{code}"), cell.first()?, to, false)?
                )
            }
            (Value::Record(..), _) => {
                let home = if let Ty::Named(_, home) = ty.pointee() { Some(home) } else { None };
                let members = self.source.members(ty);
                let tests = members.iter().filter(|it| &*it.name != "_").filter_map(|member| {
                    self.attempt(|it| {
                        let part = value
                            .field(&member.name)
                            .filter(|_| home.is_none_or(|home| it.can_see(&member.name, home)))?;
                        it.likeness(&format!("{code}.{}", member.name), part, &member.ty, false)
                    })
                });
                let tests = Some(tests.collect_vec()).filter(|it| !it.is_empty())?.join(" && ");
                if matches!(plain, Ty::Pointer(_)) && !is_whole {
                    format!("{code} != nil && {tests}")
                } else {
                    tests
                }
            }
            (Value::List(..) | Value::Map(_), Ty::Slice(_) | Ty::Map(..))
                if value.weight() == 0 =>
            {
                format!("len({code}) == 0")
            }
            _ => {
                let wanted = self.expected(value, ty).filter(|_| is_comparable(value, false))?;
                format!("{}({code}, {wanted})", self.standard("reflect", "DeepEqual"))
            }
        })
    }
}
