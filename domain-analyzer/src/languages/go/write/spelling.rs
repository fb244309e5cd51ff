//! How one test file spells names, types and values, and what it must import for them.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::super::literals::quoted;
use super::super::lower::{DURATIONS, global, is_error_name};
use super::super::names::Names;
use super::super::natives::to_float32;
use super::super::outline::{Declaration, Import, Outline, is_exported};
use super::super::types::Ty;
use super::placing::Place;
use crate::languages::repeats::{repeated_item, spelled_text};
use crate::model::{FilePath, Name, Num, TimeKind, Value};

const SECOND: i64 = 1_000_000_000;

pub struct Spelling<'a> {
    pub source: Names<'a>,
    existing: Option<Arc<Outline>>,
    is_external: bool,
    added: BTreeSet<Import>,
    /// The value being spelled is a result, and not an argument.
    is_expected: bool,
    /// Something was named that only a test inside the package can see.
    pub needs_the_package: bool,
}

impl<'a> Spelling<'a> {
    pub fn new(source: Names<'a>, place: &Place) -> Self {
        Self {
            existing: place.existing.clone(),
            is_external: place.is_external,
            ..Self::inside(source)
        }
    }

    /// For a new file in the package.
    pub fn inside(source: Names<'a>) -> Self {
        let added = BTreeSet::new();
        Self {
            source,
            existing: None,
            is_external: false,
            added,
            is_expected: false,
            needs_the_package: false,
        }
    }

    pub fn missing_imports(&self) -> Vec<Import> {
        self.added.iter().cloned().collect()
    }

    pub fn standard(&mut self, package: &str, name: &str) -> String {
        self.imported(&Import::of(package), name)
    }

    fn imported(&mut self, wanted: &Import, name: &str) -> String {
        let imports = || self.existing.iter().flat_map(|it| &it.imports).chain(&self.added);
        let is_taken = |name: &str| {
            imports().any(|it| *it.name == *name)
                || !self.is_external && self.source.find(name).is_some()
        };
        let qualifier = match imports().find(|it| it.path == wanted.path && &*it.name != "_") {
            Some(import) => import.name.clone(),
            None => {
                let numbered = (2..).map(|number| Name::from(format!("{}{number}", wanted.name)));
                let free =
                    std::iter::once(wanted.name.clone()).chain(numbered).find(|it| !is_taken(it));
                let import = Import { name: free.unwrap_or_default(), path: wanted.path.clone() };
                self.added.insert(import.clone());
                import.name
            }
        };
        if &*qualifier == "." { name.to_owned() } else { format!("{qualifier}.{name}") }
    }

    /// Whether a test can use a name that a file declares, be it from inside the package.
    pub fn can_see(&mut self, name: &str, home: &FilePath) -> bool {
        let is_ours = home.parent() == Some(self.source.folder());
        self.needs_the_package |= is_ours && self.is_external && !is_exported(name);
        is_ours || is_exported(name)
    }

    /// A top-level name of a file of the module.
    pub fn declared(&mut self, name: &str, home: &FilePath) -> Option<String> {
        self.can_see(name, home).then_some(())?;
        if home.parent() == Some(self.source.folder()) && !self.is_external {
            return Some(name.to_owned());
        }
        Some(self.imported(&Names::of(self.source.sources, home)?.as_import()?, name))
    }

    /// The variable of an error that the source file calls `ErrTooOld` or `limits.ErrTooOld`.
    pub fn named_error(&mut self, written: &str) -> Option<String> {
        match written.split_once('.') {
            Some((package, name)) => {
                let import = self.source.import(package).filter(|_| is_error_name(name))?.clone();
                Some(self.imported(&import, name))
            }
            None => {
                let found = self.source.find(written).filter(|_| is_error_name(written))?;
                matches!(found.declaration, Declaration::Variable(..)).then_some(())?;
                self.declared(written, found.home.path())
            }
        }
    }

    /// Gives up the imports of an attempt that fails.
    pub fn attempt<T>(&mut self, spell: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = (self.added.clone(), self.needs_the_package);
        let spelled = spell(self);
        if spelled.is_none() {
            (self.added, self.needs_the_package) = before;
        }
        spelled
    }

    pub fn ty(&mut self, ty: &Ty) -> Option<String> {
        self.attempt(|it| {
            Some(match ty {
                Ty::Bool => "bool".into(),
                Ty::Int(name, _) => (*name).into(),
                Ty::Float32 => "float32".into(),
                Ty::Float64 => "float64".into(),
                Ty::String => "string".into(),
                Ty::Error => "error".into(),
                Ty::Pointer(to) => format!("*{}", it.ty(to)?),
                Ty::Slice(item) => format!("[]{}", it.ty(item)?),
                Ty::Array(length, item) => format!("[{length}]{}", it.ty(item)?),
                Ty::Map(key, item) => format!("map[{}]{}", it.ty(key)?, it.ty(item)?),
                Ty::Struct(members) if members.is_empty() => "struct{}".into(),
                Ty::Named(name, home) => it.declared(name, home)?,
                Ty::Foreign(import, name) => it.imported(import, name),
                _ => return None,
            })
        })
    }

    /// `None` for a value that does not fit the type, or is not wholly known.
    pub fn value(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        let plain = self.source.underlying(ty);
        if let Some(constant) = self.constant(value, ty) {
            return Some(constant);
        }
        Some(match (&plain, value) {
            (Ty::Unknown | Ty::Struct(_) | Ty::Array(..), Value::Null) => return None,
            (_, Value::Null) if !plain.is_scalar() => "nil".into(),
            (Ty::Bool, Value::Bool(truth)) => truth.to_string(),
            (Ty::String, Value::Text(text)) => {
                let repeated =
                    |it, count| format!("{}({it}, {count})", self.standard("strings", "Repeat"));
                let code = spelled_text(text, quoted, repeated);
                // Only a constant takes a named type by itself.
                if *ty == plain || code == quoted(text) {
                    code
                } else {
                    format!("{}({code})", self.ty(ty)?)
                }
            }
            (Ty::Slice(of), Value::List(_, items)) if repeated_item(items).is_some() => {
                self.long_slice(items, ty, of)?
            }
            (Ty::String, Value::Member(of, at)) => quoted(&of.members[*at].0),
            // Of an error in a result only its name is known.
            (Ty::Error, Value::Text(_)) if self.is_expected => return None,
            (Ty::Error, Value::Text(text)) => {
                format!("{}({})", self.standard("errors", "New"), quoted(text))
            }
            (Ty::Int(name, width), _) => {
                let whole = match value {
                    Value::Time(TimeKind::Duration, seconds)
                        if ty.is_standard("time", "Duration") =>
                    {
                        seconds.checked_mul(SECOND)?.into()
                    }
                    Value::Time(..) => return None,
                    _ => value.as_num().filter(Num::is_whole)?,
                };
                (width.least()..=width.greatest()).contains(&whole).then_some(())?;
                match whole.to_i64() {
                    Some(nanoseconds) if ty.is_standard("time", "Duration") => {
                        self.duration(nanoseconds)
                    }
                    Some(code @ 32..=126) if matches!(*name, "byte" | "rune") => {
                        format!("{:?}", code as u8 as char)
                    }
                    _ => Value::Int(whole).to_string(),
                }
            }
            (Ty::Float32 | Ty::Float64, _) => self.float(value.as_f64()?, ty, &plain)?,
            (Ty::Pointer(to), Value::Record(_, fields))
                if self.source.underlying(to).is_scalar() =>
            {
                format!("&[]{}{{{}}}[0]", self.ty(to)?, self.value(fields.first()?, to)?)
            }
            (Ty::Pointer(to), _) if self.source.underlying(to).is_scalar() => {
                format!("&[]{}{{{}}}[0]", self.ty(to)?, self.value(value, to)?)
            }
            (Ty::Pointer(to), _) => format!("&{}{}", self.ty(to)?, self.braces(value, to)?),
            _ => format!("{}{}", self.ty(ty)?, self.braces(value, ty)?),
        })
    }

    /// One of equal items, which a function fills unless they are zero.
    fn long_slice(&mut self, items: &[Value], ty: &Ty, of: &Ty) -> Option<String> {
        let (name, item) = (self.ty(ty)?, items.first()?);
        let made = format!("make({name}, {})", items.len());
        if !item.is_compound() && *item == self.source.zero(of) {
            return Some(made);
        }
        let lines = [
            format!("func() {name} {{"),
            format!("\tfilled := {made}"),
            "\tfor at := range filled {".into(),
            format!("\t\tfilled[at] = {}", self.value(item, of)?),
            "\t}".into(),
            "\treturn filled".into(),
            "}()".into(),
        ];
        Some(lines.join("\n\t\t"))
    }

    /// A composite literal without its type.
    fn braces(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        let parts: Vec<String> = match (self.source.underlying(ty), value) {
            (Ty::Array(length, _), Value::List(_, items)) if items.len() != length => return None,
            (Ty::Slice(ty) | Ty::Array(_, ty), Value::List(_, items)) => {
                items.iter().map(|it| self.element(it, &ty)).collect::<Option<_>>()?
            }
            (Ty::Map(key_type, ty), Value::Map(entries)) => {
                let entry = |(key, it): &(_, _)| {
                    Some(format!("{}: {}", self.element(key, &key_type)?, self.element(it, &ty)?))
                };
                entries.iter().map(entry).collect::<Option<_>>()?
            }
            (Ty::Struct(members), Value::Record(of, values)) => {
                let mut parts = Vec::new();
                for (field, value) in std::iter::zip(&of.fields, values.iter()) {
                    let member = members.iter().find(|it| it.name == field.name)?;
                    let is_zero = !value.is_compound() && *value == self.source.zero(&member.ty);
                    if is_zero || *value == Value::Null || !field.is_settable() && !self.is_expected
                    {
                        continue;
                    }
                    if let Ty::Named(_, home) = ty {
                        self.can_see(&member.name, home).then_some(())?;
                    }
                    parts.push(format!("{}: {}", member.name, self.value(value, &member.ty)?));
                }
                parts
            }
            _ => return None,
        };
        Some(format!("{{{}}}", parts.join(", ")))
    }

    fn element(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        let is_composite = value.is_compound() && !self.source.underlying(ty.pointee()).is_scalar();
        if is_composite { self.braces(value, ty.pointee()) } else { self.value(value, ty) }
    }

    /// The constant of a named type that has this value, or this name in a spec.
    fn constant(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        let Ty::Named(_, home) = ty else { return None };
        let home =
            Names::of(self.source.sources, home).filter(|it| it.underlying(ty).is_scalar())?;
        let constants = home.outline.declarations.iter().filter_map(|(name, it)| match it {
            Declaration::Constant(constant) if &**name != "_" => {
                Some((constant.spec, constant.iota, name))
            }
            _ => None,
        });
        let is_it = |name: &&Name| {
            let found = global(&home, name).filter(|it| it.ty == *ty && it.value.is_some());
            let is_named = matches!(value, Value::Member(of, at) if of.members[*at].0.eq_ignore_ascii_case(name));
            found.is_some_and(|it| is_named || it.value.as_ref() == Some(value))
        };
        let is_visible = |name: &&Name| is_exported(name) || !self.is_external;
        let name = constants.sorted().map(|(.., name)| name).filter(is_visible).find(is_it)?;
        self.declared(name, home.path())
    }

    /// As `5*time.Second + 1` where it is next to a round value.
    fn duration(&mut self, nanoseconds: i64) -> String {
        for (unit, length) in &DURATIONS[..4] {
            for (offset, suffix) in [(0, ""), (1, " + 1"), (-1, " - 1")] {
                let round =
                    nanoseconds.checked_sub(offset).filter(|it| *it != 0 && it % length == 0);
                if let Some(count) = round.map(|it| it / length) {
                    let times = if offset == 0 { " * " } else { "*" };
                    return format!("{count}{times}{}{suffix}", self.standard("time", unit));
                }
            }
        }
        nanoseconds.to_string()
    }

    fn float(&mut self, float: f64, ty: &Ty, plain: &Ty) -> Option<String> {
        let call = match float {
            _ if float.is_nan() => format!("{}()", self.standard("math", "NaN")),
            _ if float.is_infinite() => {
                format!("{}({})", self.standard("math", "Inf"), float.signum())
            }
            0.0 if float.is_sign_negative() && !self.is_expected => {
                format!("{}(0, -1)", self.standard("math", "Copysign"))
            }
            _ if *plain == Ty::Float32 && !self.is_expected && to_float32(float) != Some(float) => {
                return None;
            }
            _ => return Some(format!("{float:?}").trim_end_matches(".0").to_owned()),
        };
        Some(if *ty == Ty::Float64 { call } else { format!("{}({call})", self.ty(ty)?) })
    }

    /// A value that a result is compared with. All of it counts, not only what a test can set.
    pub fn expected(&mut self, value: &Value, ty: &Ty) -> Option<String> {
        self.is_expected = true;
        let spelled = self.value(value, ty);
        self.is_expected = false;
        spelled
    }
}
