//! Values as Rust expressions. There is none for a value that does not fit its type.

use itertools::Itertools;

use super::super::builders::answer;
use super::super::lower::{NANOSECONDS, parameter_types};
use super::super::names::{Item, Unit};
use super::super::natives::narrow;
use super::super::outline::{Kind, gates};
use super::super::stand_ins::DEFAULT;
use super::super::types::{ITERATORS, Storage, Ty};
use super::paths::Writer;
use crate::languages::Syntax;
use crate::model::{Build, Name, Op, Value};

impl Writer<'_> {
    pub fn value(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        Some(match (value, ty) {
            (Value::Text(text), Ty::Ref(inner)) if **inner == Ty::Str => format!("{text:?}"),
            (Value::Record(..), _)
                if let Ty::Callback(_, result) = ty.bare()
                    && !matches!(ty, Ty::Pointer(..)) =>
            {
                let answer = self.value(&answer(result), result);
                self.closure(ty, &answer.unwrap_or("unreachable!()".into()))?
            }
            (_, Ty::Ref(inner)) => format!("&{}", self.value(value, inner)?),
            (_, Ty::RefMut(inner)) => format!("&mut {}", self.value(value, inner)?),
            (Value::Text(text), Ty::Pointer(_, inner)) if **inner == Ty::Str => {
                format!("{text:?}.into()")
            }
            (Value::List(_, items), Ty::Pointer(name, inner)) if ITERATORS.contains(name) => {
                let list = |storage| Ty::list(storage, ty.item().clone());
                match name.rsplit("::").next()? {
                    "Chars" => format!("{:?}.chars()", items.iter().map(Value::unquoted).join("")),
                    "Iter" => format!("{}.iter()", self.value(value, &list(Storage::Slice))?),
                    "IntoIter" => {
                        format!("{}.into_iter()", self.value(value, &list(Storage::Vec))?)
                    }
                    adaptor => {
                        format!("{}.{}()", self.value(value, inner)?, adaptor.to_lowercase())
                    }
                }
            }
            (_, Ty::Pointer(_, inner)) if matches!(**inner, Ty::List(Storage::Slice, _)) => {
                let owned = Ty::list(Storage::Vec, inner.item().clone());
                format!("{}.into()", self.value(value, &owned)?)
            }
            (_, Ty::Pointer(name, inner)) if !name.ends_with("Cow") => {
                let name = if *name == "Box" && !self.has_std { "std::boxed::Box" } else { name };
                format!("{name}::new({})", self.value(value, inner)?)
            }
            (Value::Record(of, values), Ty::Named(item)) if item.unit.is_prelude() => {
                of.maker.as_ref()?;
                match (item.stated("written"), &values[..]) {
                    (Some(code), [inner]) => {
                        code.replace("{}", &self.value(inner, item.arguments().next()?)?)
                    }
                    (Some(code), _) => code,
                    _ => self
                        .instance(item)
                        .map_or("Default::default()".into(), |it| it + "::default()"),
                }
            }
            (Value::Null, Ty::Tuple(parts)) if parts.is_empty() => "()".into(),
            (Value::Record(of, _), Ty::Unknown)
                if of.build == Build::Constructor(DEFAULT.into()) =>
            {
                "Default::default()".into()
            }
            (Value::Member(..), Ty::Ordering) => {
                format!("{}::cmp::Ordering::{value}", self.library())
            }
            (Value::Int(_), Ty::Duration) => {
                let nanos = value.as_i64().filter(|it| *it >= 0)?;
                let (unit, length) = NANOSECONDS.iter().find(|(_, length)| nanos % length == 0)?;
                format!("{}::time::Duration::from_{unit}({})", self.library(), nanos / length)
            }
            (Value::Bool(_), Ty::Bool) | (Value::Char(_), Ty::Char) => value.to_string(),
            (Value::Int(_), Ty::Int(Some(it))) => {
                Op::Fit(it.width).apply(std::slice::from_ref(value)).ok()?.to_string()
            }
            (Value::Int(_) | Value::Float(_), Ty::Float(Some(bits))) => {
                float(value.as_f64()?, *bits)?
            }
            (Value::Text(text), Ty::String) if self.has_std => format!("String::from({text:?})"),
            (Value::Text(text), Ty::String) => format!("std::string::String::from({text:?})"),
            (Value::Null, Ty::Option(_)) => "None".into(),
            (_, Ty::Result(inner, _)) if !inner.may_be_null() && **inner != Ty::UNIT => {
                format!("Ok({})", self.value(value, inner)?)
            }
            (_, Ty::Option(inner)) if !inner.may_be_null() => {
                format!("Some({})", self.value(value, inner)?)
            }
            (Value::List(_, items), Ty::List(storage, item)) => {
                let list = match &items[..] {
                    [first, ..]
                        if items.len() > 8 && item.is_scalar() && items.iter().all_equal() =>
                    {
                        format!("{}; {}", self.value(first, item)?, items.len())
                    }
                    _ => items
                        .iter()
                        .map(|it| self.value(it, item))
                        .collect::<Option<Vec<_>>>()?
                        .join(", "),
                };
                match storage {
                    Storage::Slice => format!("[{list}][..]"),
                    Storage::Vec if self.has_std => format!("vec![{list}]"),
                    Storage::Vec => format!("std::vec![{list}]"),
                    _ => (*storage == Storage::Array(Some(items.len())))
                        .then(|| format!("[{list}]"))?,
                }
            }
            (Value::Record(_, values), Ty::Tuple(parts)) if values.len() == parts.len() => tuple(
                std::iter::zip(values.iter(), parts)
                    .map(|(it, ty)| self.value(it, ty))
                    .collect::<Option<_>>()?,
            ),
            (Value::Record(_, ends), Ty::Range(is_closed, bound)) => {
                let ends =
                    ends.iter().map(|it| self.value(it, bound)).collect::<Option<Vec<_>>>()?;
                self.tripped.push("unused_parens");
                format!("({})", ends.join(if *is_closed { "..=" } else { ".." }))
            }
            (Value::Member(of, at), Ty::Named(item)) => {
                // If it holds no data, nothing that was worked out rests on that, so any will do.
                let name = &of.members[*at].0;
                let members = item.written_members(self.sources, Some(name));
                let data = members.into_iter().map(|it| {
                    let part = value
                        .data()
                        .map_or_else(|| sample(&it.ty), |data| data.field(&it.name).cloned());
                    Some((it.name, self.value(&part?, &it.ty)?))
                });
                let data = data.collect::<Option<_>>()?;
                let variant = item.variant(name).filter(|it| gates(*it).is_empty())?;
                constructed(format!("{}::{name}", self.instance(item)?), variant, data)
            }
            (Value::Record(..), Ty::Named(item)) if item.kind == Kind::Struct => {
                self.record(value, item)?
            }
            _ => return None,
        })
    }

    pub fn library(&self) -> &'static str {
        if self.has_std { "std" } else { "core" }
    }

    pub fn closure(&mut self, ty: &Ty, body: &str) -> Option<String> {
        Some(match ty {
            Ty::Ref(inner) => format!("&({})", self.closure(inner, body)?),
            Ty::RefMut(inner) => format!("&mut ({})", self.closure(inner, body)?),
            Ty::Callback(parameters, _) => {
                let typed = |it| self.ty(it).map_or("_".into(), |it| format!("_: {it}"));
                let closure = format!("|{}| {body}", parameters.iter().map(typed).join(", "));
                if self.casts_closures {
                    format!("({closure}) as {}", self.ty(ty)?)
                } else {
                    closure
                }
            }
            _ => return None,
        })
    }

    fn record(&mut self, record: &Value, item: &Item) -> Option<String> {
        let Value::Record(of, values) = record else { return None };
        match &of.build {
            Build::Literal
                if !(self.is_outside() && item.attribute("non_exhaustive").is_some()) =>
            {
                let fields = item.written_members(self.sources, None).into_iter().map(|it| {
                    let (at, _) = of.field(&it.name).filter(|_| self.sees(item, &it.visibility))?;
                    let gates = it
                        .gates
                        .iter()
                        .map(|it| format!("#[{}] ", it.split_whitespace().join(" ")))
                        .join("");
                    Some((
                        format!("{gates}{}", it.name).into(),
                        self.value(values.get(at)?, &it.ty)?,
                    ))
                });
                let fields = fields.collect::<Option<_>>()?;
                Some(constructed(self.instance(item)?, item.syntax(), fields))
            }
            Build::Constructor(name)
                if &**name == DEFAULT && !of.fields.iter().any(|it| it.is_settable()) =>
            {
                Some(format!("{}::default()", self.instance(item)?))
            }
            Build::Constructor(_) if of.accepts(record) => {
                let program = &of.maker.as_ref()?.program;
                let maker = Unit::find(self.sources, &program.path, program.span)?
                    .part_of(self.sources, item)?;
                let (path, _) = self.path_of(&maker)?;
                if maker.kind == Kind::Constant {
                    return Some(path);
                }
                let types = parameter_types(self.sources, &maker);
                let args = std::iter::zip(values.iter(), &types).map(|(it, ty)| self.value(it, ty));
                let args = args.collect::<Option<Vec<_>>>()?.join(", ");
                let unwrapping = match maker.given_type(self.sources)? {
                    Ty::Result(..) => ".ok().unwrap()",
                    Ty::Option(_) => ".unwrap()",
                    _ => "",
                };
                Some(format!("{path}({args}){unwrapping}"))
            }
            _ => None,
        }
    }
}

pub fn float(float: f64, bits: u32) -> Option<String> {
    Some(match float {
        f64::INFINITY => format!("f{bits}::INFINITY"),
        f64::NEG_INFINITY => format!("f{bits}::NEG_INFINITY"),
        _ if float.is_nan() => format!("f{bits}::NAN"),
        _ if bits == 32 && narrow(float) != Value::Float(float) => return None,
        _ => format!("{float:?}"),
    })
}

pub fn tuple(parts: Vec<String>) -> String {
    format!("({}{})", parts.join(", "), if parts.len() == 1 { "," } else { "" })
}

/// A struct or a variant with its fields.
pub fn constructed(path: String, declared: Syntax, fields: Vec<(Name, String)>) -> String {
    match fields.first() {
        None if declared.field("body").is_some() => format!("{path} {{}}"),
        None => path,
        Some((name, _)) if &**name == "0" => {
            format!("{path}({})", fields.iter().map(|it| &it.1).join(", "))
        }
        _ => format!(
            "{path} {{ {} }}",
            fields.iter().map(|(name, it)| format!("{name}: {it}")).join(", ")
        ),
    }
}

fn sample(ty: &Ty) -> Option<Value> {
    Some(match ty.bare() {
        Ty::Bool => Value::Bool(false),
        Ty::Char => Value::Char('a'),
        Ty::Int(_) | Ty::Float(_) => Value::int(0),
        Ty::Str | Ty::String => Value::text(""),
        Ty::List(..) => Value::list(Vec::new()),
        Ty::Option(_) => Value::Null,
        Ty::Duration => Value::int(0),
        _ => return None,
    })
}
