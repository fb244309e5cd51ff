//! The expressions by which a test gets an object: `new`, a static factory or a constant.

use std::sync::Arc;

use crate::files::Sources;

use crate::languages::java::lower;
use crate::languages::java::names::{Class, Method, Unit, Variable};
use crate::languages::java::outline::{ClassKind, declared_name};
use crate::languages::java::types::{Ty, can_be_built, instance_fields};
use crate::model::*;

const MAX_CONSTANTS: usize = 3;

pub enum Way {
    /// Without a constructor for the one that the compiler adds. An abstract class is stubbed.
    New(Class, Option<Method>),
    Factory(Method),
    Constant(Variable),
}

impl Way {
    /// Those that a class declares. Each kind has its plainest among the first.
    pub fn all(sources: &Sources, class: &Class) -> Vec<Self> {
        let is_own = |ty: &Ty| matches!(ty, Ty::Class(it) if class.ancestry(sources).contains(it));
        let mut constructors: Vec<_> = class.constructors().into_iter().map(Some).collect();
        if constructors.is_empty() {
            constructors.push(None);
        }
        constructors
            .retain(|_| can_be_built(class) || super::stubs::missing(sources, class).is_some());
        let factories = class
            .own_methods()
            .filter(|it| it.modifiers.is_static && is_own(&it.signature(sources).result));
        let constants = class.own_fields().filter(|it| {
            it.modifiers.is_static
                && it.modifiers.is_final
                && !it.modifiers.is_private
                && is_own(&it.ty(sources))
        });
        let mut ways: Vec<Self> =
            constructors.into_iter().map(|it| Self::New(class.clone(), it)).collect();
        ways.extend(
            factories.map(Self::Factory).chain(constants.take(MAX_CONSTANTS).map(Self::Constant)),
        );
        ways.sort_by_cached_key(|way| {
            let is_plain =
                |it: &&Ty| it.unboxed().is_some() || it.is_text() || it.as_enum().is_some();
            way.parameters(sources).iter().filter(|it| !is_plain(it)).count()
        });
        ways
    }

    /// The one whose [`Self::recipe`] this is.
    pub fn of(sources: &Sources, recipe: &RecordType) -> Option<Self> {
        let maker = recipe.maker.as_ref().filter(|it| it.is_recipe)?;
        let unit = Unit::of(sources, &maker.program.path)?;
        let around = unit.classes().filter(|it| it.span.contains(maker.program.span));
        let mut ways = around.flat_map(|it| Self::all(sources, &it));
        ways.find(|it| recipe.build == Build::Constructor(it.key()))
    }

    fn key(&self) -> Name {
        match self {
            Self::New(_, Some(method)) | Self::Factory(method) => method.reference().name,
            Self::New(class, None) => class.key().into(),
            Self::Constant(field) => format!("{} {}", field.class.key(), field.name).into(),
        }
    }

    pub fn owner(&self) -> &Class {
        match self {
            Self::New(class, _) => class,
            Self::Factory(method) => &method.class,
            Self::Constant(field) => &field.class,
        }
    }

    pub fn method(&self) -> Option<&Method> {
        if let Self::New(_, Some(it)) | Self::Factory(it) = self { Some(it) } else { None }
    }

    pub fn is_visible_in(&self, package: &str) -> bool {
        let is_open = match self {
            Self::Constant(field) => field.modifiers.is_public || field.class.package() == package,
            _ => self.method().is_none_or(|it| it.is_visible_in(package)),
        };
        is_open && self.owner().is_visible_in(package)
    }

    /// The class that the compiler takes it for.
    pub fn result(&self, sources: &Sources) -> Option<Class> {
        let ty = match self {
            Self::New(class, _) => return Some(class.clone()),
            Self::Factory(method) => method.signature(sources).result.clone(),
            Self::Constant(field) => field.ty(sources),
        };
        if let Ty::Class(class) = ty { Some(class) } else { None }
    }

    pub fn parameters(&self, sources: &Sources) -> Vec<Ty> {
        match self {
            Self::New(class, None) if class.kind == ClassKind::Record => {
                instance_fields(sources, class).iter().map(|it| it.ty(sources)).collect()
            }
            _ => self.method().map_or(Vec::new(), |it| it.signature(sources).params.clone()),
        }
    }

    /// The type of the records that hold its arguments.
    pub fn recipe(&self, sources: &Sources) -> Option<Arc<RecordType>> {
        let (owner, types) = (self.owner(), self.parameters(sources));
        let (name, program) = match self {
            Self::New(..) => (owner.name.to_string(), lower::new_object(sources, owner, &types)?),
            Self::Factory(it) => {
                (format!("{}.{}", owner.name, it.name), lower::method(sources, it, 0)?)
            }
            Self::Constant(it) => {
                (format!("{}.{}", owner.name, it.name), lower::read_static(sources, it))
            }
        };
        let names: Vec<Name> = match self.method() {
            Some(it) => {
                it.parameters().into_iter().map(|it| declared_name(it).text().into()).collect()
            }
            None => instance_fields(sources, owner)
                .iter()
                .take(types.len())
                .map(|it| it.name.clone())
                .collect(),
        };
        Some(Arc::new(RecordType {
            fields: names.into_iter().map(|it| Field::new(it, Type::Any)).collect(),
            build: Build::Constructor(self.key()),
            maker: Some(Maker { program: Arc::new(program), is_foreseen: false, is_recipe: true }),
            ..RecordType::named(name.into(), Some(owner.path().clone()))
        }))
    }
}

/// Whether `new` may not give one.
pub fn needs_subclass(class: &Class) -> bool {
    !can_be_built(class) || class.constructors().iter().all(|it| !it.modifiers.is_public)
}
