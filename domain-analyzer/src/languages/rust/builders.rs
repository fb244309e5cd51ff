//! How a test builds a struct: as a literal, by a function such as `new`, or as its default.

use std::sync::Arc;

use itertools::Itertools;

use super::names::Item;
use super::outline::Kind;
use super::records::{Member, Modeller, ordering, tuple_type};
use super::stand_ins::DEFAULT;
use super::types::{Storage, Ty};
use super::{DIALECT, lower};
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
        let members = item.members(self.sources, None);
        let field = |it: &Member| {
            let ty = it.default.clone().unwrap_or_else(|| self.nested(&it.ty, depth + 1));
            self.field(&it.name, &it.ty, ty)
        };
        let fields = members.iter().map(field).collect_vec();
        let is_short = |it: &Member| {
            let limit = match (self.is_for_runs, it.ty.item().is_scalar()) {
                (true, true) => MAX_REPEATED,
                (true, false) => MAX_SPELLED,
                _ => MAX_ARRAY_LENGTH,
            };
            array_length(it).is_none_or(|it| it <= limit)
        };
        let is_literal = members.iter().all(|it| self.sees(item, &it.visibility) && is_short(it))
            && fields.iter().all(|it| can_build(&it.ty))
            && Ty::Named(item.clone()).is_sized(self.sources);
        let (name, home) = (item.name.clone(), Some(item.unit.file.path.clone()));
        let declared = RecordType { name, home, ..RecordType::anonymous(fields, Build::Literal) };
        let is_fixed = self.is_for_runs || item.turbofish().is_some() && !item.varies();
        if is_fixed && is_literal && !item.varies() {
            let lengths = members.iter().filter_map(|it| {
                let length = Expr::apply(Op::Len(Unit::Bytes), vec![Expr::item(0).field(&it.name)]);
                Some(length.compare_to(Cmp::Eq, Value::int(array_length(it)? as i64)))
            });
            return RecordType { allowed: lengths.reduce(|a, b| a.and(&b)), ..declared };
        }
        let names = if is_fixed && self.uses_constructors { makers(item) } else { Vec::new() };
        let made = names.iter().find_map(|name| match self.is_for_runs {
            true => self.by_constructor_for_runs(item, name, &declared, depth),
            false => self.by_constructor(item, name, declared.clone()),
        });
        let made = made.or_else(|| {
            (is_fixed && item.derives("Default")).then_some(())?;
            if !self.is_for_runs {
                return Some(by_default(&members, declared.clone()));
            }
            item.arguments().all(|it| it.is_scalar() || it.is_text()).then_some(())?;
            made_by_default(lower::default_of_type(self.sources, item)?, declared.clone())
        });
        made.unwrap_or(RecordType { build: Build::Impossible, ..declared })
    }

    /// For runs an array starts at its full length, which no solver then has to find.
    fn field(&self, name: &Name, declared: &Ty, ty: Type) -> Field {
        let default = match (declared.bare(), &ty) {
            (Ty::List(Storage::Array(Some(length)), _), Type::List(_, item))
                if self.is_for_runs =>
            {
                let zero = Some(default_value(declared.item())).filter(Value::is_known);
                Some(Value::list(vec![
                    zero.unwrap_or_else(|| sample(item, &DIALECT));
                    (*length).min(MAX_REPEATED)
                ]))
            }
            _ => None,
        };
        Field {
            source: FieldSource::Argument { name: name.clone(), default },
            ..Field::new(name.clone(), ty)
        }
    }

    /// Each variant holds plain data.
    pub(super) fn enum_with_data(&self, item: &Item, depth: usize) -> Option<Type> {
        let mut of = item.enum_type()?;
        for at in 0..of.members.len() {
            let members = item.members(self.sources, Some(&of.members[at].0));
            let field = |it: &Member| self.field(&it.name, &it.ty, self.nested(&it.ty, depth + 2));
            let fields = members.iter().map(field).collect_vec();
            let value = |it: &Field| match &it.source {
                FieldSource::Argument { default: Some(default), .. } => default.clone(),
                _ => sample(&it.ty, &DIALECT),
            };
            let values = Arc::new(fields.iter().map(value).collect());
            if !members.is_empty()
                && let Some(Value::Member(filled, _)) = Value::Member(of.clone(), at)
                    .with_data(&Value::Record(tuple_type(fields), values))
            {
                of = filled;
            }
        }
        Some(Type::Enum(of))
    }

    /// A type of the prelude, of which a test has just one value.
    pub(super) fn standard(&self, item: &Item) -> Option<Type> {
        let declared = RecordType::named(item.name.clone(), None);
        (item.attribute("written").is_some() || item.derives("Default")).then_some(())?;
        // What a cell holds must have a default too.
        let value = lower::default_of_type(self.sources, item).filter(Value::is_known)?;
        Some(Type::Record(made_by_default(value, declared)?.into()))
    }

    /// Its arguments may need constructors too.
    fn by_constructor_for_runs(
        &self,
        item: &Item,
        name: &str,
        declared: &RecordType,
        depth: usize,
    ) -> Option<RecordType> {
        let maker = self.viewer.associated(self.sources, item, name)?.instance(self.sources)?;
        let types = lower::parameter_types(self.sources, &maker);
        let models = types.iter().map(|it| self.nested(it, depth + 2)).collect_vec();
        models.iter().all(can_build).then_some(())?;
        let (program, mut record) = self.made_by(item, &maker, declared.clone())?;
        for (at, field) in record.fields.iter_mut().enumerate().take(types.len()) {
            let source =
                self.field(&program.params[at].name, &types[at], models[at].clone()).source;
            (field.ty, field.source) = (models[at].clone(), source);
        }
        Some(record)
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
        self.made_by(item, &maker, declared).map(|(_, record)| record)
    }

    fn made_by(
        &self,
        item: &Item,
        maker: &Item,
        declared: RecordType,
    ) -> Option<(Program, RecordType)> {
        let block = maker.owner()?;
        let is_visible = match block.syntax().field("trait") {
            Some(implemented) => implemented.text() == "Default",
            None => self.sees(maker, &maker.visibility),
        };
        let result = Ty::of(self.sources, maker, "return_type")?;
        let makes_it = matches!(result.payload().unwrap_or(&result), Ty::Named(it) if it == item && (self.is_for_runs || it.turbofish().is_some()));
        let is_gated = [maker, &block]
            .iter()
            .any(|it| it.attribute("cfg").or(it.attribute("deprecated")).is_some());
        let is_sure = is_visible && makes_it && !is_gated;
        let program = is_sure.then(|| {
            lower::constructor(self.sources, &Item { bindings: None, ..maker.clone() })
        })??;
        let is_fed = self.is_for_runs || program.params.iter().all(|it| can_build(&it.ty));
        (!program.has_receiver() && is_fed).then_some(())?;
        let mut record = constructed(declared, &program, self.sources);
        // Only a run can tell that it gives `Some`.
        record.maker.iter_mut().for_each(|it| it.is_foreseen &= !matches!(result, Ty::Option(_)));
        (record.build != Build::Impossible).then_some((program, record))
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

fn made_by_default(value: Value, declared: RecordType) -> Option<RecordType> {
    let Value::Record(of, values) = value else { return None };
    let field = |(field, value): (&Field, &Value)| Field {
        source: FieldSource::Initial(value.clone()),
        ..field.clone()
    };
    let fields = std::iter::zip(&of.fields, values.iter()).map(field).collect();
    Some(RecordType { fields, build: Build::Constructor(DEFAULT.into()), ..declared })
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

fn can_build(ty: &Type) -> bool {
    match ty {
        Type::Record(record) => record.build != Build::Impossible,
        Type::Enum(of) => of.values().any(|it| it.is_known()),
        _ => *ty != Type::Opaque,
    }
}
