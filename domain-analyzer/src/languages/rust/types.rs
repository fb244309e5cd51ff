//! Rust's types, as far as lowering and writing need them.

use super::names::{Item, Namespace, Place, Symbol};
use super::outline::{Kind, segments};
use super::stand_ins::{meeting, stand_in};
use crate::files::Sources;
use crate::languages::Syntax;
use crate::model::{Name, Width};

/// Types inside types, and aliases of aliases.
const MAX_DEPTH: usize = 12;

#[derive(Clone, PartialEq)]
pub enum Ty {
    Unknown,
    Bool,
    Char,
    /// Without a kind for a literal whose type is not settled yet.
    Int(Option<Integer>),
    /// The number of bits, if that is settled.
    Float(Option<u32>),
    Str,
    String,
    Ref(Box<Ty>),
    RefMut(Box<Ty>),
    /// A `Box`, an `Rc` or an `Arc`, with the path by which a test names it.
    Pointer(&'static str, Box<Ty>),
    Ordering,
    /// Its value is a number of nanoseconds.
    Duration,
    List(Storage, Box<Ty>),
    Tuple(Vec<Ty>),
    /// A `Range`, or a `RangeInclusive` if it is closed.
    Range(bool, Box<Ty>),
    /// Its value is null for `None`.
    Option(Box<Ty>),
    /// With its error. In a variable its value is null for any `Err`.
    Result(Box<Ty>, Box<Ty>),
    /// A struct or an enum.
    Named(Item),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Slice,
    Vec,
    Array(Option<usize>),
    /// Its value is the list of the items that are to come.
    Iterator,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Integer {
    pub width: Width,
    /// `usize` or `isize`, which are run with 64 bits.
    pub is_pointer_sized: bool,
}

impl Ty {
    pub const UNIT: Self = Self::Tuple(Vec::new());
    pub const USIZE: Self =
        Self::Int(Some(Integer { width: Width::unsigned(64), is_pointer_sized: true }));
    pub const U8: Self = Self::int(Width::unsigned(8));

    pub const fn int(width: Width) -> Self {
        Self::Int(Some(Integer { width, is_pointer_sized: false }))
    }

    pub fn list(storage: Storage, item: Self) -> Self {
        Self::List(storage, item.into())
    }

    pub fn primitive(name: &str) -> Option<Self> {
        Some(match (name, name.split_at_checked(1)?) {
            ("bool", _) => Self::Bool,
            ("char", _) => Self::Char,
            ("str", _) => Self::Str,
            (_, ("f", bits @ ("32" | "64"))) => Self::Float(bits.parse().ok()),
            (_, (sign @ ("i" | "u"), bits @ ("8" | "16" | "32" | "64" | "128" | "size"))) => {
                let width = Width { bits: bits.parse().unwrap_or(64), signed: sign == "i" };
                Self::Int(Some(Integer { width, is_pointer_sized: bits == "size" }))
            }
            _ => return None,
        })
    }

    pub fn read(sources: &Sources, place: &Place, syntax: Syntax) -> Self {
        Reader { sources, place, arguments: Vec::new(), depth: 0, has_stand_ins: false }.ty(syntax)
    }

    /// A type that is written in an item.
    pub fn within(sources: &Sources, item: &Item, syntax: Syntax) -> Self {
        let (place, has_stand_ins) = (&item.inside(), item.has_stand_ins);
        Reader { sources, place, arguments: Vec::new(), depth: 0, has_stand_ins }.ty(syntax)
    }

    /// The type under a field of an item's syntax.
    pub fn of(sources: &Sources, item: &Item, field: &str) -> Option<Self> {
        Some(Self::within(sources, item, item.syntax().field(field)?))
    }

    /// Without references.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Ref(inner) | Self::RefMut(inner) | Self::Pointer(_, inner) => inner.bare(),
            _ => self,
        }
    }

    /// What a `Some` or an `Ok` holds.
    pub fn payload(&self) -> Option<&Self> {
        match self.bare() {
            Self::Option(inner) | Self::Result(inner, _) => Some(inner),
            _ => None,
        }
    }

    pub fn item(&self) -> &Self {
        if let Self::List(_, item) = self.bare() { item } else { &Self::Unknown }
    }

    pub fn width(&self) -> Option<Width> {
        if let Self::Int(Some(integer)) = self.bare() { Some(integer.width) } else { None }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self.bare(), Self::Bool | Self::Char | Self::Int(_) | Self::Float(_))
    }

    pub fn is_text(&self) -> bool {
        matches!(self.bare(), Self::Str | Self::String)
    }

    /// Whether null may be one of its values, so that it cannot stand for a `Some` of itself.
    pub fn may_be_null(&self) -> bool {
        self.payload().is_some() || *self.bare() == Self::Unknown
    }

    /// Whether whoever is given it may change what the giver has.
    pub fn may_lend(&self) -> bool {
        match self {
            Self::Unknown | Self::RefMut(_) => true,
            Self::Tuple(parts) => parts.iter().any(Self::may_lend),
            _ => false,
        }
    }

    /// Whether `==` is the comparison of the values that stand for it.
    pub fn has_plain_equality(&self) -> bool {
        match self.bare() {
            Self::List(_, inner) | Self::Option(inner) => inner.has_plain_equality(),
            Self::Tuple(parts) => parts.iter().all(Self::has_plain_equality),
            Self::Named(item) => item.derives("PartialEq") && item.is_unit_enum(),
            Self::Ordering | Self::Duration => true,
            other => other.is_scalar() || other.is_text(),
        }
    }

    /// This type, with what it leaves open taken from another.
    pub fn or(&self, other: &Self) -> Self {
        match (self, other.bare()) {
            (Self::Unknown, _) => other.clone(),
            (Self::Int(None), settled @ Self::Int(_))
            | (Self::Float(None), settled @ Self::Float(_)) => settled.clone(),
            (Self::Ref(a), b) => Self::Ref(a.or(b).into()),
            (Self::List(storage, a), Self::List(_, b)) => Self::list(*storage, a.or(b)),
            (Self::Option(a), Self::Option(b)) => Self::Option(a.or(b).into()),
            (Self::Result(a, error), Self::Result(b, _)) => {
                Self::Result(a.or(b).into(), error.clone())
            }
            (Self::Tuple(a), Self::Tuple(b)) if a.len() == b.len() => {
                Self::Tuple(std::iter::zip(a, b).map(|(a, b)| a.or(b)).collect())
            }
            _ => self.clone(),
        }
    }
}

struct Reader<'a> {
    sources: &'a Sources<'a>,
    place: &'a Place,
    /// The parameters of the alias that is being read.
    arguments: Vec<(Name, Ty)>,
    depth: usize,
    has_stand_ins: bool,
}

impl Reader<'_> {
    fn ty(&mut self, syntax: Syntax) -> Ty {
        self.depth += 1;
        let ty = if self.depth > MAX_DEPTH { None } else { self.known(syntax) };
        self.depth -= 1;
        ty.unwrap_or(Ty::Unknown)
    }

    fn known(&mut self, syntax: Syntax) -> Option<Ty> {
        Some(match syntax.kind() {
            "primitive_type" => Ty::primitive(syntax.text())?,
            "unit_type" => Ty::UNIT,
            "tuple_type" => {
                Ty::Tuple(syntax.children().into_iter().map(|it| self.ty(it)).collect())
            }
            "reference_type" => {
                let inner = self.ty(syntax.field("type")?).into();
                let is_mutable = syntax.child("mutable_specifier").is_some();
                if is_mutable { Ty::RefMut(inner) } else { Ty::Ref(inner) }
            }
            "array_type" => {
                let array = |length: Syntax| Storage::Array(self.length(length));
                let storage = syntax.field("length").map_or(Storage::Slice, array);
                Ty::list(storage, self.ty(syntax.field("element")?))
            }
            "abstract_type" | "bounded_type" if self.has_stand_ins => {
                meeting(syntax.text().strip_prefix("impl ")?)?.0
            }
            "type_identifier" | "scoped_type_identifier" | "generic_type" => self.named(syntax)?,
            _ => return None,
        })
    }

    /// A number, or a constant that is written as one.
    fn length(&self, written: Syntax) -> Option<usize> {
        written.text().parse().ok().or_else(|| {
            match self.place.resolve(self.sources, &segments(written), Namespace::Values) {
                Symbol::Item(it) if it.attribute("cfg").is_none() => {
                    it.syntax().field("value")?.text().parse().ok()
                }
                _ => None,
            }
        })
    }

    fn named(&mut self, syntax: Syntax) -> Option<Ty> {
        if self.has_stand_ins
            && let Some((ty, _)) = stand_in(self.place, syntax.text())
        {
            return Some(ty);
        }
        if let Some((_, ty)) = self.arguments.iter().find(|(name, _)| **name == *syntax.text()) {
            return Some(ty.clone());
        }
        if syntax.text() == "Self" {
            return Some(self.ty(self.place.impl_block()?.syntax().field("type")?));
        }
        let given = syntax.field("type_arguments").map(Syntax::children).unwrap_or_default();
        let given: Vec<Ty> =
            given.into_iter().filter(|it| it.kind() != "lifetime").map(|it| self.ty(it)).collect();
        let argument = |at: usize| Box::new(given.get(at).cloned().unwrap_or(Ty::Unknown));
        let path = segments(syntax);
        let name = match self.place.resolve(self.sources, &path, Namespace::Types) {
            Symbol::Item(item) if item.kind == Kind::Alias => return self.alias(&item, given),
            Symbol::Item(item) => {
                let are_given = |all: Vec<(Ty, String)>| all.iter().map(|it| &it.0).eq(&given);
                let has_stand_ins =
                    !given.is_empty() && item.stand_ins(&item.inside()).is_some_and(are_given);
                return (item.kind != Kind::Trait)
                    .then_some(Ty::Named(Item { has_stand_ins, ..item }));
            }
            Symbol::External(name) => name,
            _ => path.last().filter(|it| &***it == "Result")?.to_string(),
        };
        let is_standard = !name.contains("::") || standard(&name).is_some();
        let is_sized = !matches!(*argument(0), Ty::Unknown | Ty::Str | Ty::List(Storage::Slice, _));
        Some(match name.rsplit("::").next()? {
            "Box" if is_standard && is_sized => Ty::Pointer("Box", argument(0)),
            "Rc" if is_standard && is_sized => Ty::Pointer("std::rc::Rc", argument(0)),
            "Arc" if is_standard && is_sized => Ty::Pointer("std::sync::Arc", argument(0)),
            "Ordering" if standard(&name) == Some("cmp::Ordering") => Ty::Ordering,
            "Duration" if standard(&name) == Some("time::Duration") => Ty::Duration,
            "Result" if name.ends_with("fmt::Result") => Ty::Result(Ty::UNIT.into(), argument(1)),
            "Result" => Ty::Result(argument(0), argument(1)),
            "Option" if is_standard => Ty::Option(argument(0)),
            "Vec" if is_standard => Ty::List(Storage::Vec, argument(0)),
            "String" if is_standard => Ty::String,
            name @ ("Range" | "RangeInclusive") if is_standard && argument(0).is_scalar() => {
                Ty::Range(name != "Range", argument(0))
            }
            _ => return None,
        })
    }

    fn alias(&self, alias: &Item, given: Vec<Ty>) -> Option<Ty> {
        let (syntax, place) = (alias.syntax(), &alias.inside());
        let parameters = syntax.field("type_parameters").map(Syntax::children).unwrap_or_default();
        let names = parameters.into_iter().filter(|it| it.kind() == "type_parameter");
        let names = names.filter_map(|it| Some(it.field("name")?.text().into()));
        let mut reader =
            Reader { place, arguments: names.zip(given).collect(), has_stand_ins: false, ..*self };
        Some(reader.ty(syntax.field("type")?))
    }
}

/// `cmp::min` of `std::cmp::min`.
pub fn standard(path: &str) -> Option<&str> {
    ["std::", "core::", "alloc::"].iter().find_map(|it| path.strip_prefix(it))
}
