//! The types that annotations and classes declare.

mod annotations;
mod enums;
mod records;

use std::sync::Arc;

pub use records::{
    can_be_built, can_be_run, is_abstract, named_tuple, own_decorator, stays_a_class,
};

use super::names::{Class, Names, Symbol};
use crate::model::{Expr, RecordType, Type};

/// What an annotation says of a value.
#[derive(Clone)]
pub struct Declared {
    pub ty: Type,
    /// What must hold of `Expr::item(0)`.
    pub allowed: Option<Expr>,
}

impl From<Type> for Declared {
    fn from(ty: Type) -> Self {
        Self { ty, allowed: None }
    }
}

/// Classes that hold each other several times over make a tree that grows without measure.
fn pruned(mut record: RecordType) -> RecordType {
    const MAX_PARTS: usize = 1000;
    for field in record.fields.iter_mut().filter(|it| it.ty.parts().nth(MAX_PARTS).is_some()) {
        field.ty = Type::Opaque;
    }
    record
}

impl Names<'_> {
    /// The type of a class's instances.
    pub fn instance_type(&self, class: &Class) -> Type {
        let compute = || {
            let (inside, ancestry) = (self.inside(class), self.ancestry(class));
            match enums::is_enum(&ancestry) {
                true => enums::read(&inside, class, &ancestry),
                false => Type::Record(Arc::new(pruned(records::read(&inside, class, &ancestry)))),
            }
        };
        self.memo(&class.definition, compute).unwrap_or(Type::Opaque)
    }

    /// The type of a class's instances if it is an enum, which is cheaper to find out.
    pub fn enum_type(&self, class: &Class) -> Option<Type> {
        enums::is_enum(&self.ancestry(class)).then(|| self.instance_type(class))
    }

    /// The class that a type was read from.
    pub fn class_of(&self, ty: &Type) -> Option<Class> {
        let (home, name) = match ty.present() {
            Type::Record(record) => (record.home.as_ref()?, &record.name),
            Type::Enum(of) => (of.home.as_ref()?, &of.name),
            _ => return None,
        };
        match Names::of(self.sources, home)?.lookup(name) {
            Symbol::Class(class) => Some(class),
            _ => None,
        }
    }
}

/// The names of the ancestors that are not of this project. One that is not known is empty.
fn outside_bases(ancestry: &[Symbol]) -> impl Iterator<Item = &str> {
    ancestry.iter().filter_map(|ancestor| match ancestor {
        Symbol::Class(_) => None,
        Symbol::External(name) => Some(name.as_str()),
        _ => Some(""),
    })
}
