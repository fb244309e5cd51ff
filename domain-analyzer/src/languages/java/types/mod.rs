//! Java's static types. They decide what an operator means, which overload is called and how a
//! value is written.

mod builders;
mod library;
mod objects;
mod validation;

use std::sync::Arc;

pub use builders::setter;
pub use library::{is_modelled, known_as, known_class};
pub use objects::{
    MAX_DEPTH, blank, can_be_built, enumeration, instance_fields, model, object, zero,
};
pub use validation::bounds;

use super::names::{Class, Found, Names};
use super::outline::{ClassKind, last_name};
use crate::languages::Syntax;
use crate::model::{Name, Shape, Type, Width};

/// Levels of type arguments and array brackets that are read.
const MAX_NESTING: usize = 8;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Primitive(Primitive),
    Boxed(Primitive),
    Array(Arc<Ty>),
    /// A class without sources: its qualified name and its type arguments.
    Library(Name, Arc<[Ty]>),
    Class(Class),
    Variable {
        is_bounded: bool,
    },
    /// A class whose name leads nowhere.
    Unresolved,
    Null,
    Void,
    /// It may be anything, a primitive too.
    Unknown,
}

/// In the order of widening.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Primitive {
    Boolean,
    Byte,
    Short,
    Char,
    Int,
    Long,
    Float,
    Double,
}

impl Primitive {
    const ALL: [Self; 8] = {
        use Primitive::*;
        [Boolean, Byte, Short, Char, Int, Long, Float, Double]
    };

    pub fn keyword(self) -> &'static str {
        ["boolean", "byte", "short", "char", "int", "long", "float", "double"][self as usize]
    }

    pub fn box_name(self) -> &'static str {
        ["Boolean", "Byte", "Short", "Character", "Integer", "Long", "Float", "Double"]
            [self as usize]
    }

    pub fn of_keyword(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.keyword() == word)
    }

    pub fn of_box(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.box_name() == name)
    }

    pub fn width(self) -> Option<Width> {
        match self {
            Self::Byte => Some(Width::signed(8)),
            Self::Short => Some(Width::signed(16)),
            Self::Char => Some(Width::unsigned(16)),
            Self::Int => Some(Width::signed(32)),
            Self::Long => Some(Width::signed(64)),
            _ => None,
        }
    }

    pub fn widens_to(self, other: Self) -> bool {
        self == other || self < other && self != Self::Boolean && other != Self::Char
    }

    /// The type in which two numbers are added or compared.
    pub fn promoted(self, other: Self) -> Self {
        self.max(other).max(Self::Int)
    }

    pub fn model(self) -> Type {
        match self {
            Self::Boolean => Type::Bool,
            Self::Char => Type::Char,
            Self::Float | Self::Double => Type::Float,
            _ => Type::Int(self.width()),
        }
    }
}

impl Ty {
    pub const BOOLEAN: Self = Self::Primitive(Primitive::Boolean);
    pub const CHAR: Self = Self::Primitive(Primitive::Char);
    pub const INT: Self = Self::Primitive(Primitive::Int);
    pub const LONG: Self = Self::Primitive(Primitive::Long);
    pub const DOUBLE: Self = Self::Primitive(Primitive::Double);

    pub fn library(name: &str, arguments: &[Self]) -> Self {
        Self::Library(name.into(), arguments.into())
    }

    pub fn string() -> Self {
        Self::library("java.lang.String", &[])
    }

    pub fn array(self) -> Self {
        Self::Array(Arc::new(self))
    }

    pub fn of(found: Found, arguments: &[Self]) -> Self {
        match found {
            Found::Source(class) => Self::Class(class),
            Found::Library(name) => {
                match name.strip_prefix("java.lang.").and_then(Primitive::of_box) {
                    Some(primitive) => Self::Boxed(primitive),
                    None => Self::Library(name, arguments.into()),
                }
            }
        }
    }

    /// The simple name of a class of the JDK, or else nothing.
    pub fn jdk_name(&self) -> &str {
        match self {
            Self::Library(name, _) if name.starts_with("java.") => last_name(name),
            Self::Boxed(primitive) => primitive.box_name(),
            _ => "",
        }
    }

    pub fn is(&self, jdk_name: &str) -> bool {
        self.jdk_name() == jdk_name
    }

    pub fn is_text(&self) -> bool {
        self.is("String") || self.is("CharSequence")
    }

    pub fn is_builder(&self) -> bool {
        self.is("StringBuilder") || self.is("StringBuffer")
    }

    pub fn takes_anything(&self) -> bool {
        self.is("Object") || *self == Self::Variable { is_bounded: false }
    }

    pub fn is_map(&self) -> bool {
        self.is("Map") || self.is("HashMap")
    }

    pub fn shape(&self) -> Option<Shape> {
        match self.jdk_name() {
            "List" | "ArrayList" | "Collection" | "Iterable" => Some(Shape::List),
            "Set" | "HashSet" | "EnumSet" => Some(Shape::Set),
            _ => None,
        }
    }

    pub fn as_enum(&self) -> Option<&Class> {
        if let Self::Class(class) = self {
            (class.kind == ClassKind::Enum).then_some(class)
        } else {
            None
        }
    }

    /// The primitive that it is or holds.
    pub fn unboxed(&self) -> Option<Primitive> {
        if let Self::Primitive(it) | Self::Boxed(it) = self { Some(*it) } else { None }
    }

    pub fn number(&self) -> Option<Primitive> {
        self.unboxed().filter(|it| *it != Primitive::Boolean)
    }

    pub fn boxed(&self) -> Self {
        self.unboxed().map_or_else(|| self.clone(), Self::Boxed)
    }

    /// As a user of a generic member sees it, for whom a type variable may be any class.
    pub fn instantiated(self) -> Self {
        if let Self::Variable { .. } = self { Self::Unresolved } else { self }
    }

    /// A type argument, or the type of an array's items.
    pub fn argument(&self, at: usize) -> Self {
        match self {
            Self::Array(item) => Self::clone(item),
            Self::Library(_, arguments) => arguments.get(at).cloned().unwrap_or(Self::Unresolved),
            _ => Self::Unknown,
        }
    }
}

impl Names<'_> {
    /// The type of a variable, a parameter or a method's result, with any brackets after its name.
    pub fn declared_type(&self, declaration: Syntax, declarator: Syntax) -> Ty {
        if declaration.kind() == "spread_parameter" {
            let written = declaration.children().into_iter().find(|it| it.kind() != "modifiers");
            return written.map_or(Ty::Unresolved, |it| self.ty(it)).array();
        }
        let ty = declaration.field("type").map_or(Ty::Unknown, |it| self.ty(it));
        with_brackets(ty, declarator.field("dimensions"))
    }

    pub fn ty(&self, written: Syntax) -> Ty {
        self.nested_type(written, MAX_NESTING)
    }

    fn nested_type(&self, written: Syntax, depth: usize) -> Ty {
        let inner = |it: Option<Syntax>| match it {
            Some(it) if depth > 0 => self.nested_type(it, depth - 1),
            _ => Ty::Unresolved,
        };
        match written.kind() {
            "void_type" => Ty::Void,
            "boolean_type" | "integral_type" | "floating_point_type" => {
                Primitive::of_keyword(written.text()).map_or(Ty::Unknown, Ty::Primitive)
            }
            "array_type" => {
                with_brackets(inner(written.field("element")), written.field("dimensions"))
            }
            "annotated_type" => inner(written.children().pop()),
            "wildcard" => Ty::Unresolved,
            _ if written.text() == "var" => Ty::Unknown,
            _ => {
                let name = written_name(written);
                let arguments =
                    written.child("type_arguments").into_iter().flat_map(Syntax::children);
                let arguments: Vec<Ty> = arguments.map(|it| inner(Some(it))).collect();
                let class = || Some(Ty::of(self.class_named(&name)?, &arguments));
                self.type_variable(&name).or_else(class).unwrap_or(Ty::Unresolved)
            }
        }
    }

    fn type_variable(&self, name: &str) -> Option<Ty> {
        let find = |declared: &[super::outline::TypeParameter]| {
            let parameter = declared.iter().find(|it| *it.name == *name)?;
            Some(Ty::Variable { is_bounded: parameter.is_bounded })
        };
        let of_method = self.method.as_ref().and_then(|method| find(&method.type_parameters));
        of_method.or_else(|| self.class.enclosing().find_map(|class| find(&class.type_parameters)))
    }
}

/// The dotted name of a class type, without annotations and type arguments.
pub fn written_name(ty: Syntax) -> String {
    let mut parts = Vec::new();
    ty.walk(|node| {
        parts.extend((node.kind() == "type_identifier").then(|| node.text()));
        node.kind() != "type_arguments"
    });
    parts.join(".")
}

pub fn with_brackets(ty: Ty, dimensions: Option<Syntax>) -> Ty {
    match dimensions.map_or(0, |it| it.text().matches('[').count()) {
        count @ ..=MAX_NESTING => (0..count).fold(ty, |ty, _| ty.array()),
        _ => Ty::Unresolved,
    }
}
