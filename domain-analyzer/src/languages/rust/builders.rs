//! How a test builds a struct: as a literal, by a function such as `new`, or as its default.

use itertools::Itertools;

use super::lower;
use super::names::Item;
use super::outline::Kind;
use super::records::{Member, Modeller};
use super::stand_ins::DEFAULT;
use super::types::{Storage, Ty};
use crate::model::*;
use crate::program::constructed;

const MAX_TRIED: usize = 4;
const MAX_ARRAY_LENGTH: usize = 256;

impl Modeller<'_> {
    pub(super) fn record(&self, item: &Item, depth: usize) -> RecordType {
        let members = item.members(self.sources, None);
        let field = |it: &Member| {
            Field::new(
                it.name.clone(),
                it.default.clone().unwrap_or_else(|| self.nested(&it.ty, depth + 1)),
            )
        };
        let fields = members.iter().map(field).collect_vec();
        let is_short = |it: &Member| array_length(it).is_none_or(|it| it <= MAX_ARRAY_LENGTH);
        let is_literal = members.iter().all(|it| self.sees(item, &it.visibility) && is_short(it))
            && fields.iter().all(|it| can_build(&it.ty));
        let (name, home) = (item.name.clone(), Some(item.unit.file.path.clone()));
        let declared = RecordType { name, home, ..RecordType::anonymous(fields, Build::Literal) };
        let is_fixed = item.turbofish().is_some() && !item.varies();
        if is_fixed && is_literal {
            let lengths = members.iter().filter_map(|it| {
                let length = Expr::apply(Op::Len(Unit::Bytes), vec![Expr::item(0).field(&it.name)]);
                Some(length.compare_to(Cmp::Eq, Value::int(array_length(it)? as i64)))
            });
            return RecordType { allowed: lengths.reduce(|a, b| a.and(&b)), ..declared };
        }
        let names = if is_fixed && self.uses_constructors { makers(item) } else { Vec::new() };
        let made = names.iter().find_map(|name| self.by_constructor(item, name, declared.clone()));
        let made = made.or_else(|| {
            (is_fixed && item.derives("Default")).then(|| by_default(&members, declared.clone()))
        });
        made.unwrap_or(RecordType { build: Build::Impossible, ..declared })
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
        let block = maker.owner()?;
        let is_visible = match block.syntax().field("trait") {
            Some(implemented) => implemented.text() == "Default",
            None => self.sees(&maker, &maker.visibility),
        };
        let result = Ty::of(self.sources, &maker, "return_type")?;
        let makes_it = matches!(result.payload().unwrap_or(&result), Ty::Named(it) if it == item && it.turbofish().is_some());
        let is_gated = [&maker, &block]
            .iter()
            .any(|it| it.attribute("cfg").or(it.attribute("deprecated")).is_some());
        let is_sure = is_visible && makes_it && !is_gated;
        let program = is_sure.then(|| lower::constructor(self.sources, &maker))??;
        (!program.has_receiver() && program.params.iter().all(|it| can_build(&it.ty)))
            .then_some(())?;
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

fn array_length(member: &Member) -> Option<usize> {
    if let Ty::List(Storage::Array(length), _) = member.ty.bare() { *length } else { None }
}

fn can_build(ty: &Type) -> bool {
    match ty {
        Type::Record(record) => record.build != Build::Impossible,
        _ => *ty != Type::Opaque,
    }
}
