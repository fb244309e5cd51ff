//! How a test builds a struct: as a literal, by a function such as `new`, or as its default.

use std::sync::Arc;

use itertools::Itertools;

use super::makers::with_recipe;
use super::names::Item;
use super::outline::{Kind, gates};
use super::records::{Member, Modeller, ordering, tuple_type};
use super::stand_ins::DEFAULT;
use super::types::{Storage, Ty};
use super::{DIALECT, impls, lower};
use crate::model::*;
use crate::program::{constructed, sample};

const MAX_TRIED: usize = 4;
const MAX_ARRAY_LENGTH: usize = 256;
/// The same for an array of one number, which is written once.
const MAX_REPEATED: usize = 4096;
/// The same for runs, where each item is written.
const MAX_SPELLED: usize = 16;

impl Modeller<'_> {
    pub(super) fn record(&self, item: &Item, depth: usize) -> RecordType {
        let members = item.written_members(self.sources, None);
        let field = |it: &Member| {
            let ty = it.default.clone().unwrap_or_else(|| self.nested(&it.ty, depth + 1));
            let field = self.field(&it.name, &it.ty, ty);
            // It may be missing, so no two values may differ in it.
            match self.is_for_runs && !it.gates.is_empty() {
                true => Field { source: FieldSource::Initial(plain(&field)), ..field },
                false => field,
            }
        };
        let is_seen = members.iter().all(|it| self.sees(item, &it.visibility));
        let fields =
            members.iter().filter(|_| is_seen || !self.is_for_runs).map(field).collect_vec();
        let is_short = |it: &Member| {
            let limit = match (self.is_for_runs, it.ty.item().is_scalar()) {
                (true, true) => MAX_REPEATED,
                (true, false) => MAX_SPELLED,
                _ => MAX_ARRAY_LENGTH,
            };
            array_length(it).is_none_or(|it| it <= limit)
        };
        let may_vary = self.is_for_runs && members.first().is_some_and(|it| &*it.name != "0");
        let is_literal = is_seen
            && members.iter().all(is_short)
            && fields.iter().all(|it| can_build(&it.ty))
            && Ty::Named(item.clone()).is_sized(self.sources)
            && (may_vary || !item.varies());
        let (name, home) = (item.name.clone(), Some(item.unit.file.path.clone()));
        let declared = RecordType { name, home, ..RecordType::anonymous(fields, Build::Literal) };
        let is_fixed = self.is_for_runs || item.turbofish().is_some() && !item.varies();
        if is_fixed && is_literal {
            let lengths = members.iter().filter_map(|it| {
                let length = Expr::apply(Op::Len(Unit::Bytes), vec![Expr::item(0).field(&it.name)]);
                Some(length.compare_to(Cmp::Eq, Value::int(array_length(it)? as i64)))
            });
            return RecordType { allowed: lengths.reduce(|a, b| a.and(&b)), ..declared };
        }
        let made = match self.is_for_runs {
            true => self.uses_constructors.then(|| self.made(item, &declared, depth)).flatten(),
            false => is_fixed
                .then(|| {
                    let made = makers(item)
                        .iter()
                        .find_map(|it| self.by_constructor(item, it, declared.clone()));
                    made.or_else(|| {
                        item.derives("Default").then(|| by_default(&members, declared.clone()))
                    })
                })
                .flatten(),
        };
        made.unwrap_or(RecordType { build: Build::Impossible, ..declared })
    }

    /// For runs an array starts at its full length, which no solver then has to find.
    pub(super) fn full_array(&self, declared: &Ty, ty: &Type) -> Option<Value> {
        let (Ty::List(Storage::Array(Some(length)), _), Type::List(_, item)) =
            (declared.bare(), ty)
        else {
            return None;
        };
        let zero = || Some(default_value(declared.item())).filter(Value::is_known);
        let item = self.is_for_runs.then(|| zero().unwrap_or_else(|| sample(item, &DIALECT)))?;
        Some(Value::list(vec![item; (*length).min(MAX_REPEATED)]))
    }

    pub(super) fn field(&self, name: &Name, declared: &Ty, ty: Type) -> Field {
        let default = self.full_array(declared, &ty);
        Field {
            source: FieldSource::Argument { name: name.clone(), default },
            ..Field::new(name.clone(), ty)
        }
    }

    /// Each variant holds plain data. One that some builds lack holds what is unknown.
    pub(super) fn enum_with_data(&self, item: &Item, depth: usize) -> Option<Type> {
        let mut of = item.enum_type(self.sources)?;
        for (at, variant) in item.variants().into_iter().enumerate() {
            let members = item.written_members(self.sources, Some(&of.members[at].0));
            let field = |it: &Member| self.field(&it.name, &it.ty, self.nested(&it.ty, depth + 2));
            let is_gated = item.varies() && !gates(variant).is_empty()
                || members.iter().any(|it| !it.gates.is_empty());
            let fields = match is_gated {
                true => vec![Field::new("cfg", Type::Opaque)],
                false => members.iter().map(field).collect_vec(),
            };
            let values = Arc::new(fields.iter().map(plain).collect());
            if !fields.is_empty()
                && let Some(Value::Member(filled, _)) = Value::Member(of.clone(), at)
                    .with_data(&Value::Record(tuple_type(fields), values))
            {
                of = filled;
            }
        }
        Some(Type::Enum(of))
    }

    /// A type of the prelude. A test gives it what its `written` has a hole for, or else nothing.
    pub(super) fn standard(&self, item: &Item, depth: usize) -> Option<Type> {
        let declared = RecordType::named(item.name.clone(), None);
        let record = match item.stated("written") {
            Some(code) if code.contains("{}") => {
                let new =
                    impls::standard(self.sources, &Ty::Named(item.clone()), "new", false).pop()?;
                self.recipe(item, &new, &declared, depth.saturating_sub(1))?
            }
            None if !item.derives("Default") => return None,
            _ => with_recipe(declared, DEFAULT, lower::recipe(self.sources, item)?),
        };
        Some(Type::Record(record.into()))
    }

    /// The struct as one of its functions makes it.
    pub fn by_constructor(
        &self,
        item: &Item,
        name: &str,
        declared: RecordType,
    ) -> Option<RecordType> {
        let maker = self
            .uses_constructors
            .then(|| self.viewer.associated(self.sources, item, name))??
            .as_tested();
        let maker = &maker;
        let block = maker.owner()?;
        let is_visible = match block.syntax().field("trait") {
            Some(implemented) => implemented.text() == "Default",
            None => self.sees(maker, &maker.visibility),
        };
        let result = Ty::of(self.sources, maker, "return_type")?;
        let makes_it = matches!(result.payload().unwrap_or(&result), Ty::Named(it) if it == item && it.turbofish().is_some());
        let is_gated = [maker, &block]
            .iter()
            .any(|it| it.attribute("cfg").or(it.attribute("deprecated")).is_some());
        let is_sure = is_visible && makes_it && !is_gated;
        let program = is_sure.then(|| {
            lower::constructor(self.sources, &Item { bindings: None, ..maker.clone() })
        })??;
        let is_fed = program.params.iter().all(|it| can_build(&it.ty));
        (!program.has_receiver() && is_fed).then_some(())?;
        let mut record = constructed(declared, &program, self.sources);
        // Only a run can tell that it gives `Some`.
        record.maker.iter_mut().for_each(|it| it.is_foreseen &= !matches!(result, Ty::Option(_)));
        (record.build != Build::Impossible).then_some(record)
    }
}

/// The names of the functions that may make a struct, the likeliest first.
fn makers(item: &Item) -> Vec<Name> {
    let (outline, block) = (&item.unit.outline, format!("impl {}", item.name));
    let is_maker = |function: &Item| {
        let (syntax, owner) = (function.syntax(), function.owner());
        owner.is_some_and(|it| it.kind == Kind::Impl && *it.name == *block)
            && syntax.field("parameters").is_some_and(|it| it.child("self_parameter").is_none())
            && syntax
                .field("return_type")
                .is_some_and(|it| it.text().contains("Self") || it.text().contains(&*item.name))
    };
    let own = outline.functions().map(|(at, _)| item.unit.item(at)).filter(is_maker);
    let own = own.map(|it| it.name.clone()).filter(|it| {
        !it.contains("unchecked") && !["from", "from_str", "try_from"].contains(&&**it)
    });
    std::iter::once("new".into()).chain(own).unique().take(MAX_TRIED).collect()
}

/// As `#[derive(Default)]` makes it.
fn by_default(members: &[Member], mut record: RecordType) -> RecordType {
    for (field, member) in std::iter::zip(&mut record.fields, members) {
        field.source = FieldSource::Initial(default_value(&member.ty));
    }
    RecordType { build: Build::Constructor(DEFAULT.into()), ..record }
}

pub fn plain(field: &Field) -> Value {
    match &field.source {
        FieldSource::Argument { default: Some(default), .. } => default.clone(),
        _ => sample(&field.ty, &DIALECT),
    }
}

/// A type of which a test writes one value in a fixed way.
pub fn written_as(name: &str, fields: Vec<Field>) -> Type {
    let build = Build::Constructor(DEFAULT.into());
    Type::Record(Arc::new(RecordType { name: name.into(), ..RecordType::anonymous(fields, build) }))
}

pub fn default_value(ty: &Ty) -> Value {
    match ty {
        Ty::Bool => Value::Bool(false),
        Ty::Int(_) | Ty::Duration => Value::int(0),
        Ty::Float(_) => Value::Float(0.0),
        Ty::String => Value::text(""),
        Ty::List(Storage::Vec, _) => Value::list(Vec::new()),
        Ty::Option(_) => Value::Null,
        _ => Value::Unknown,
    }
}

/// What each call of a test's closure gives. If that is unknown, it must not be called.
pub fn answer(result: &Ty) -> Value {
    match result {
        Ty::Ordering => Value::Member(ordering(), 1),
        Ty::Tuple(parts) if parts.is_empty() => Value::Null,
        _ => default_value(result),
    }
}

fn array_length(member: &Member) -> Option<usize> {
    if let Ty::List(Storage::Array(length), _) = member.ty.bare() { *length } else { None }
}

pub fn can_build(ty: &Type) -> bool {
    match ty {
        Type::Record(record) => record.build != Build::Impossible,
        Type::Enum(of) => of.values().any(|it| it.is_known()),
        _ => *ty != Type::Opaque,
    }
}
