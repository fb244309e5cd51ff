//! Structs and enums, and the model's type for each of Rust's.

use std::sync::Arc;

use super::builders::written_as;
use super::names::{Item, Place};
use super::outline::{Kind, gated_children, gates, is_gate};
use super::stand_ins::default_of;
use super::types::{ITERATORS, Storage, Ty};
use super::{features, literals, lower};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::model::{Build, EnumType, Field, Name, Num, RecordType, Type, Value, Width};

/// Records inside records.
pub const MAX_DEPTH: usize = 3;
/// The same for runs, which leave lists and options empty beyond `MAX_DEPTH`.
const MAX_DEPTH_FOR_RUNS: usize = 7;

pub const RANGE_ENDS: [&str; 2] = ["start", "end"];

pub struct Member {
    /// A number for a field of a tuple struct.
    pub name: Name,
    pub ty: Ty,
    pub visibility: Name,
    /// The `cfg(...)` of each attribute in front of it.
    pub gates: Vec<Name>,
    /// What a test gives it, if its type is not modelled.
    pub default: Option<Type>,
}

impl Item {
    pub fn variants(&self) -> Vec<Syntax<'_>> {
        let body = self.syntax().field("body").map(Syntax::children).unwrap_or_default();
        body.into_iter().filter(|it| it.kind() == "enum_variant").collect()
    }

    pub fn variant(&self, name: &str) -> Option<Syntax<'_>> {
        self.variants().into_iter().find(|it| it.field("name").is_some_and(|it| it.text() == name))
    }

    pub fn is_unit_enum(&self) -> bool {
        self.kind == Kind::Enum && self.variants().iter().all(|it| it.field("body").is_none())
    }

    /// Whether its fields or variants depend on a `#[cfg]`.
    pub fn varies(&self) -> bool {
        self.syntax().field("body").is_some_and(|it| it.children().into_iter().any(is_gate))
    }

    /// The fields of this struct, or of one of this enum's variants.
    pub fn members(&self, sources: &Sources, variant: Option<&str>) -> Vec<Member> {
        let mut members = self.read_members(sources, variant, Ty::within);
        let fails = |it: &Name| features::holds(sources, &self.unit.file.path, it) == Some(false);
        members.retain(|it| self.bindings.is_none() || !it.gates.iter().any(fails));
        members
    }

    /// The same as a test has to give them: those of every build, with a type for each `dyn Trait`.
    pub fn written_members(&self, sources: &Sources, variant: Option<&str>) -> Vec<Member> {
        self.read_members(sources, variant, Ty::to_build)
    }

    fn read_members(
        &self,
        sources: &Sources,
        variant: Option<&str>,
        read: fn(&Sources, &Self, Syntax) -> Ty,
    ) -> Vec<Member> {
        let holder = variant.map_or(Some(self.syntax()), |name| self.variant(name));
        let body = holder.and_then(|it| it.field("body")).map(gated_children).unwrap_or_default();
        let (mut members, mut visibility) = (Vec::new(), "");
        for (part, is_gated) in body {
            let gates = if is_gated {
                gates(part).into_iter().map(Name::from).collect()
            } else {
                Vec::new()
            };
            let (name, ty) = match (part.kind(), part.field("name"), part.field("type")) {
                ("visibility_modifier", ..) => {
                    visibility = part.text();
                    continue;
                }
                ("field_declaration", Some(name), Some(ty)) => {
                    visibility = part.child("visibility_modifier").map_or("", Syntax::text);
                    (name.text().into(), ty)
                }
                ("enum_variant", ..) => continue,
                _ => (members.len().to_string().into(), part),
            };
            let (written, ty) = (ty, read(sources, self, ty));
            let default = (*ty.bare() == Ty::Unknown)
                .then(|| default_of(sources, &self.inside(), written))
                .flatten();
            members.push(Member {
                name,
                ty,
                default,
                gates,
                visibility: std::mem::take(&mut visibility).into(),
            });
        }
        members
    }

    /// The types of the fields of this struct, or of all this enum's variants.
    pub fn all_members(&self, sources: &Sources) -> Vec<Ty> {
        let variants = self.variants().into_iter().filter_map(|it| it.field("name"));
        let holders = variants.map(|it| Some(it.text())).chain([None]);
        holders.flat_map(|it| self.members(sources, it)).map(|it| it.ty).collect()
    }

    /// A variant with data is a member too. Its data is not modelled.
    pub fn enum_type(&self, sources: &Sources) -> Option<Arc<EnumType>> {
        let (is_for_runs, varies) = (self.bindings.is_some(), self.varies());
        let stated = |it: Syntax| {
            let literal = literals::value(it).map(|it| it.0);
            let computed =
                || lower::value_of(sources, &self.inside(), &[], it.text(), &self.tag_type());
            literal.or_else(|| is_for_runs.then(computed)?)?.as_num()
        };
        let mut next = Some(Num::ZERO);
        let member = |variant: Syntax| {
            let number = variant.field("value").map_or(next.take(), stated);
            next = number
                .as_ref()
                .filter(|_| !varies || gates(variant).is_empty())
                .map(|it| it + &Num::ONE);
            Some((variant.field("name")?.text().into(), number.map_or(Value::Unknown, Value::Int)))
        };
        let members: Vec<_> = self.variants().into_iter().map(member).collect::<Option<_>>()?;
        let (name, home) = (self.name.clone(), Some(self.unit.file.path.clone()));
        let is_modelled = !members.is_empty() && (is_for_runs || !varies);
        is_modelled.then(|| Arc::new(EnumType { name, home, members, transparent: false }))
    }

    fn tag_type(&self) -> Ty {
        let words =
            self.attribute("repr").unwrap_or_default().split(|it: char| !it.is_alphanumeric());
        words.chain(["isize"]).find_map(Ty::primitive).unwrap_or(Ty::Unknown)
    }
}

/// Gives types as a test in one module can build them.
#[derive(Clone)]
pub struct Modeller<'a> {
    pub sources: &'a Sources<'a>,
    pub viewer: Place,
    /// False while a constructor is read, which would otherwise wait for itself.
    pub uses_constructors: bool,
    pub is_for_runs: bool,
}

impl Modeller<'_> {
    pub fn ty(&self, ty: &Ty) -> Type {
        self.nested(ty, 0)
    }

    pub(super) fn nested(&self, ty: &Ty, depth: usize) -> Type {
        match ty {
            Ty::Pointer(name, _) if ITERATORS.contains(name) => {
                self.nested(&Ty::list(Storage::Vec, ty.item().clone()), depth)
            }
            Ty::Ref(inner) | Ty::RefMut(inner) | Ty::Pointer(_, inner) => self.nested(inner, depth),
            Ty::Ordering => Type::Enum(ordering()),
            Ty::Duration => Type::Int(Some(Width::unsigned(94))),
            Ty::Bool => Type::Bool,
            Ty::Char => Type::Char,
            Ty::Int(_) => Type::Int(ty.width()),
            Ty::Float(_) => Type::Float,
            Ty::Str | Ty::String => Type::Text,
            Ty::List(Storage::Array(None), _) => Type::Opaque,
            Ty::List(Storage::Iterator, _) if self.is_for_runs => Type::Opaque,
            Ty::List(Storage::Vec | Storage::Slice, item)
                if depth >= MAX_DEPTH && self.is_for_runs && !item.is_scalar() =>
            {
                Type::list(Type::Opaque)
            }
            Ty::Option(inner) if depth >= MAX_DEPTH && self.is_for_runs && !inner.is_scalar() => {
                Type::Opaque.optional()
            }
            Ty::Result(inner, _) if self.is_for_runs => {
                match inner.may_be_null() || **inner == Ty::UNIT {
                    true => Type::Opaque,
                    false => self.nested(inner, depth),
                }
            }
            Ty::Callback(..) => written_as("closure", Vec::new()),
            Ty::List(_, item) => Type::list(self.nested(item, depth)),
            Ty::Option(inner) | Ty::Result(inner, _) if inner.may_be_null() => {
                Type::Opaque.optional()
            }
            Ty::Option(inner) | Ty::Result(inner, _) => self.nested(inner, depth).optional(),
            Ty::Range(_, bound) => Type::Record(tuple_type(
                RANGE_ENDS.map(|it| Field::new(it, self.nested(bound, depth))).into(),
            )),
            Ty::Tuple(parts) if !parts.is_empty() => {
                let field =
                    |(at, it): (usize, _)| Field::new(at.to_string(), self.nested(it, depth));
                Type::Record(tuple_type(parts.iter().enumerate().map(field).collect()))
            }
            Ty::Tuple(_) if self.is_for_runs => Type::Opaque.optional(),
            Ty::Named(item) if item.unit.is_prelude() => {
                self.standard(item, depth).unwrap_or(Type::Opaque)
            }
            Ty::Named(item)
                if depth < if self.is_for_runs { MAX_DEPTH_FOR_RUNS } else { MAX_DEPTH } =>
            {
                self.named(item, depth).unwrap_or(Type::Opaque)
            }
            _ => Type::Opaque,
        }
    }

    fn named(&self, item: &Item, depth: usize) -> Option<Type> {
        let Place { unit, scope } = &self.viewer;
        let key =
            (item.at, item.has_stand_ins, depth, self.uses_constructors, &unit.file.path, scope);
        let (path, key) = (&item.unit.file.path, (key, Ty::Named(item.clone()).key()));
        let read = || {
            item.reread(self.sources)?;
            match item.kind {
                Kind::Enum if self.is_for_runs => self.enum_with_data(item, depth),
                Kind::Enum => item.enum_type(self.sources).map(Type::Enum),
                _ => Some(Type::Record(Arc::new(self.record(item, depth)))),
            }
        };
        Option::clone(&*self.sources.memo(path, &format!("type {key:?}"), read)?)
    }

    pub(super) fn sees(&self, item: &Item, visibility: &str) -> bool {
        self.viewer.sees(self.sources, &item.place(), visibility)
    }
}

/// A tuple is a record whose fields are numbers.
pub fn tuple_type(fields: Vec<Field>) -> Arc<RecordType> {
    Arc::new(RecordType::anonymous(fields, Build::Literal))
}

pub fn ordering() -> Arc<EnumType> {
    let members = [("Less", -1), ("Equal", 0), ("Greater", 1)]
        .map(|(name, it)| (name.into(), Value::int(it)));
    Arc::new(EnumType {
        name: "Ordering".into(),
        home: None,
        members: members.into(),
        transparent: false,
    })
}
