//! How the model holds the values of each Go type.
//!
//! | Go | the model |
//! |---|---|
//! | a struct, or a pointer to one | a record |
//! | a pointer to a number, a Boolean or a string | a record with the one field `value` |
//! | an error | null, or the error's name as a text |
//! | a nil slice or map | an empty one |

use std::sync::Arc;

use super::names::Names;
use super::outline::is_exported;
use super::types::{Member, Ty};
use crate::model::*;

pub const POINTEE: &str = "value";
/// Levels of structs and containers that a test builds.
const MAX_DEPTH: usize = 4;
const MAX_ARRAY_LENGTH: usize = 256;

impl Names<'_> {
    pub fn model(&self, ty: &Ty) -> Type {
        self.model_within(ty, MAX_DEPTH)
    }

    fn model_within(&self, ty: &Ty, depth: usize) -> Type {
        let inner = |ty: &Ty| self.model_within(ty, depth.saturating_sub(2));
        match self.underlying(ty) {
            Ty::Unknown | Ty::Nil => Type::Any,
            Ty::Bool => Type::Bool,
            Ty::Int(_, width) => Type::Int(Some(width)),
            Ty::UntypedInt => Type::INT,
            Ty::Float32 | Ty::Float64 | Ty::UntypedFloat => Type::Float,
            Ty::String => Type::Text,
            Ty::Error => Type::Text.optional(),
            Ty::Slice(item) | Ty::Array(_, item) => Type::list(self.item_model(&item, depth)),
            Ty::Map(key, item) => {
                Type::Map(self.item_model(&key, 0).into(), self.item_model(&item, depth).into())
            }
            Ty::Struct(_) if depth > 0 => self.record(ty, depth).map_or(Type::Opaque, Type::Record),
            Ty::Pointer(to) => match self.underlying(&to) {
                Ty::Struct(_) if depth == MAX_DEPTH => self.model(&to).optional(),
                Ty::Struct(_) => inner(&to).optional(),
                scalar if scalar.is_scalar() => Type::Record(self.cell(&to)).optional(),
                _ => Type::Opaque,
            },
            _ => Type::Opaque,
        }
    }

    fn item_model(&self, item: &Ty, depth: usize) -> Type {
        match self.underlying(item) {
            Ty::Unknown => Type::Opaque,
            plain if depth == 0 && !plain.is_scalar() => Type::Opaque,
            _ => self.model_within(item, depth.saturating_sub(1)),
        }
    }

    /// What a pointer to a scalar points to.
    pub fn cell(&self, scalar: &Ty) -> Arc<RecordType> {
        RecordType::anonymous(vec![Field::new(POINTEE, self.model(scalar))], Build::Literal).into()
    }

    pub fn record_of(&self, ty: &Ty) -> Option<Arc<RecordType>> {
        self.record(ty.pointee(), MAX_DEPTH)
    }

    fn record(&self, ty: &Ty, depth: usize) -> Option<Arc<RecordType>> {
        let Ty::Named(name, home) = ty else {
            let Ty::Struct(members) = ty else { return None };
            let fields = members.iter().map(|it| self.field(it, depth, true)).collect();
            return Some(RecordType::anonymous(fields, Build::Literal).into());
        };
        let is_ours = home.parent() == Some(self.folder());
        let read = || {
            let names = Names::of(self.sources, home)?;
            let Ty::Struct(members) = names.underlying(ty) else { return None };
            let sees_all = is_ours && names.home_of_fields(name, home).parent() == home.parent();
            let fields = members.iter().map(|it| names.field(it, depth, sees_all)).collect();
            let (name, home) = (name.clone(), Some(home.clone()));
            Some(Arc::new(RecordType {
                name,
                home,
                fields,
                build: Build::Literal,
                allowed: None,
                maker: None,
            }))
        };
        Option::clone(&*self.sources.derived(home, &format!("{name} {depth} {is_ours}"), read)?)
    }

    /// A test leaves out the fields that it cannot name or cannot build.
    fn field(&self, member: &Member, depth: usize, is_ours: bool) -> Field {
        let plain = self.underlying(&member.ty);
        let ty = match self.model_within(&member.ty, depth - 1) {
            Type::Any => Type::Opaque,
            ty => ty,
        };
        let is_visible = &*member.name != "_" && (is_ours || is_exported(&member.name));
        let is_buildable = match (&plain, ty.present()) {
            (Ty::Array(..), _) | (_, Type::Opaque) => false,
            (_, Type::List(_, item) | Type::Map(_, item)) => *item.present() != Type::Opaque,
            _ => true,
        };
        if is_visible && is_buildable {
            return Field::new(member.name.clone(), ty);
        }
        // Storing into a nil map panics, which the model's empty map would not show.
        let zero =
            if let Ty::Map(..) = plain { Value::Unknown } else { self.zero_within(&member.ty, 0) };
        Field { source: FieldSource::Initial(zero), ..Field::new(member.name.clone(), ty) }
    }

    /// `Unknown` where it is not modelled.
    pub fn zero(&self, ty: &Ty) -> Value {
        if ty.is_standard("strings", "Builder") {
            Value::text("")
        } else {
            self.zero_within(ty, MAX_DEPTH)
        }
    }

    /// In which a nil slice or map is null.
    pub fn zero_for_runs(&self, ty: &Ty, depth: usize) -> Value {
        match self.underlying(ty) {
            Ty::Slice(_) | Ty::Map(..) => Value::Null,
            Ty::Array(length, item) if length <= (MAX_ARRAY_LENGTH * 8) >> depth => {
                Value::list(vec![self.zero_for_runs(&item, depth + 2); length])
            }
            Ty::Struct(members) if depth <= MAX_DEPTH => {
                self.record_of(ty).map_or(Value::Unknown, |of| {
                    Value::Record(
                        of,
                        Arc::new(
                            members
                                .iter()
                                .map(|it| self.zero_for_runs(&it.ty, depth + 1))
                                .collect(),
                        ),
                    )
                })
            }
            Ty::Array(..) | Ty::Struct(_) => Value::Unknown,
            _ if depth == 0 => self.zero(ty),
            _ => self.zero_within(ty, 0),
        }
    }

    /// A type of the model, in which the fields that a test leaves out start as they do for runs.
    pub fn model_for_runs(&self, model: &Type, ty: &Ty) -> Type {
        match (model, self.underlying(ty.pointee())) {
            (Type::Optional(inner, _), _) => self.model_for_runs(inner, ty).optional(),
            (Type::List(_, model), Ty::Slice(item) | Ty::Array(_, item)) => {
                Type::list(self.model_for_runs(model, &item))
            }
            (Type::Map(key, model), Ty::Map(_, item)) => {
                Type::Map(key.clone(), self.model_for_runs(model, &item).into())
            }
            (Type::Record(of), Ty::Struct(members)) => {
                let field = |(field, member): (&Field, &Member)| match field.is_settable() {
                    true => {
                        Field { ty: self.model_for_runs(&field.ty, &member.ty), ..field.clone() }
                    }
                    false => Field {
                        source: FieldSource::Initial(self.zero_for_runs(&member.ty, 1)),
                        ..field.clone()
                    },
                };
                let fields = std::iter::zip(&of.fields, members.iter()).map(field).collect();
                Type::Record(RecordType { fields, ..RecordType::clone(of) }.into())
            }
            _ => model.clone(),
        }
    }

    fn zero_within(&self, ty: &Ty, depth: usize) -> Value {
        match self.underlying(ty) {
            Ty::Unknown => Value::Unknown,
            Ty::Bool => Value::Bool(false),
            Ty::Int(..) | Ty::UntypedInt => Value::int(0),
            Ty::Float32 | Ty::Float64 | Ty::UntypedFloat => Value::Float(0.0),
            Ty::String => Value::text(""),
            Ty::Slice(_) => Value::list(Vec::new()),
            Ty::Map(..) => Value::Map(Arc::default()),
            Ty::Array(length, item) if length <= MAX_ARRAY_LENGTH && depth > 0 => {
                Value::list(vec![self.zero_within(&item, depth / 2); length])
            }
            Ty::Struct(members) if depth > 0 => {
                self.record(ty, depth).map_or(Value::Unknown, |of| {
                    let fields = members.iter().map(|it| self.zero_within(&it.ty, depth - 1));
                    Value::Record(of, Arc::new(fields.collect()))
                })
            }
            Ty::Array(..) | Ty::Struct(_) => Value::Unknown,
            _ => Value::Null,
        }
    }
}
