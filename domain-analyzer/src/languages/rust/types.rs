//! Rust's types, as far as lowering and writing need them.

mod reader;

use self::reader::Reader;
use super::names::{Item, Place};
use super::outline::Kind;
use crate::files::Sources;
use crate::languages::Syntax;
use crate::model::{Name, Value, Width};

/// Those that a test can make of a list.
pub const ITERATORS: [&str; 5] = [
    OWNED_ITERATOR,
    "std::slice::Iter",
    "std::str::Chars",
    "std::iter::Peekable",
    "std::iter::Fuse",
];
pub const OWNED_ITERATOR: &str = "std::vec::IntoIter";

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
    /// A `Box`, an `Rc`, an `Arc` or one of [`ITERATORS`], with the path by which a test names it.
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
    /// Only for runs, as are those below. It has this number in the function that is being lowered.
    Closure(usize),
    /// A closure that a test passes, with its parameters and its result.
    Callback(Vec<Ty>, Box<Ty>),
    /// The argument of a const parameter.
    Constant(Value),
    /// A generic parameter that is still to be inferred.
    Variable(Name),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Storage {
    Slice,
    Vec,
    Array(Option<usize>),
    /// Its value is the list of the items that are to come.
    Iterator,
}

#[derive(Clone, Copy, Debug, PartialEq)]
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
        Self::read_with(sources, place, None, syntax)
    }

    pub fn read_with(
        sources: &Sources,
        place: &Place,
        bindings: Option<&[(Name, Ty)]>,
        syntax: Syntax,
    ) -> Self {
        Reader::new(sources, place, bindings).ty(syntax)
    }

    /// A type that is written in an item.
    pub fn within(sources: &Sources, item: &Item, syntax: Syntax) -> Self {
        let (place, has_stand_ins) = (&item.inside(), item.has_stand_ins);
        Reader { has_stand_ins, ..Reader::new(sources, place, item.bindings.as_deref()) }.ty(syntax)
    }

    /// The same for a value that a test writes, which may be of any type that has a `dyn Trait`.
    pub fn to_build(sources: &Sources, item: &Item, syntax: Syntax) -> Self {
        let place = &item.inside();
        match item.bindings.as_deref() {
            None => Self::within(sources, item, syntax),
            known => {
                Reader { is_for_values: true, ..Reader::new(sources, place, known) }.ty(syntax)
            }
        }
    }

    /// The type under a field of an item's syntax.
    pub fn of(sources: &Sources, item: &Item, field: &str) -> Option<Self> {
        Some(Self::within(sources, item, item.syntax().field(field)?))
    }

    /// A closure for the bound `Fn(A) -> B`.
    pub fn callback(
        sources: &Sources,
        place: &Place,
        known: &[(Name, Ty)],
        bound: Syntax,
    ) -> Option<Self> {
        let read = |it| Self::read_with(sources, place, Some(known), it);
        let parameters = bound.field("parameters")?.children().into_iter().map(read).collect();
        Some(Self::Callback(parameters, bound.field("return_type").map_or(Self::UNIT, read).into()))
    }

    /// The types that are written within it.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Named(item) => item.arguments().collect(),
            Self::Tuple(parts) => parts.iter().collect(),
            Self::Result(value, error) => vec![value, error],
            Self::Ref(inner)
            | Self::RefMut(inner)
            | Self::Pointer(_, inner)
            | Self::List(_, inner)
            | Self::Option(inner)
            | Self::Range(_, inner) => vec![inner],
            _ => Vec::new(),
        }
    }

    /// Whether a test holds for it or for a type within it.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|it| it.has(test))
    }

    /// Whether it is just one type.
    pub fn is_settled(&self) -> bool {
        use Ty::*;
        !self.has(&|it| {
            matches!(
                it,
                Unknown | Variable(_) | Int(None) | Float(None) | List(Storage::Array(None), _)
            )
        })
    }

    pub fn is_sized(&self, sources: &Sources) -> bool {
        let is_open = |it: &Self| matches!(it, Self::Str | Self::List(Storage::Slice, _));
        match self {
            Self::Named(item) if item.unit.is_prelude() => &*item.name != "Path",
            Self::Named(item) => {
                item.members(sources, None).last().is_none_or(|it| !is_open(&it.ty))
            }
            _ => !is_open(self),
        }
    }

    /// In bytes, where that does not depend on the compiler.
    pub fn size(&self, sources: &Sources) -> Option<i64> {
        Some(match self {
            Self::Bool => 1,
            Self::Char => 4,
            Self::Int(Some(it)) => i64::from(it.width.bits / 8),
            Self::Float(Some(bits)) => i64::from(bits / 8),
            Self::Ref(inner) | Self::RefMut(inner) | Self::Pointer("Box", inner)
                if inner.is_settled() =>
            {
                if inner.is_sized(sources) {
                    8
                } else {
                    16
                }
            }
            Self::String | Self::List(Storage::Vec, _) => 24,
            Self::List(Storage::Array(Some(count)), item) => *count as i64 * item.size(sources)?,
            Self::Named(item) if item.kind == Kind::Struct && !item.unit.is_prelude() => {
                let is_aligned = item.attributes.iter().any(|it| it.contains("align"));
                let [only] = &item.all_members(sources)[..] else { return None };
                only.size(sources).filter(|_| !is_aligned)?
            }
            _ => return None,
        })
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

    /// Whether it is a `&mut`, or an `Option` of one.
    pub fn is_loan(&self) -> bool {
        match self {
            Self::Option(inner) => inner.is_loan(),
            _ => matches!(self, Self::RefMut(_)),
        }
    }

    /// A text that differs from that of any other type.
    pub fn key(&self) -> String {
        let own = match self {
            Self::Named(item) => {
                format!("{:?} {} {}", item.unit.file.path, item.at, item.bindings.is_some())
            }
            Self::Int(integer) => format!("{integer:?}"),
            Self::Float(bits) => format!("f{bits:?}"),
            Self::Constant(value) => value.to_string(),
            Self::Callback(parameters, result) => format!("{} {}", parameters.len(), result.key()),
            Self::List(storage, _) => format!("{storage:?}"),
            Self::Pointer(name, _) => name.to_string(),
            _ => format!("{:?}", std::mem::discriminant(self)),
        };
        format!("{own}<{}>", self.parts().into_iter().map(Self::key).collect::<Vec<_>>().join(","))
    }

    /// Whether it is an `Rc` or an `Arc`, or a reference to one.
    pub fn is_counted(&self) -> bool {
        match self {
            Self::Ref(inner) | Self::RefMut(inner) => inner.is_counted(),
            _ => matches!(self, Self::Pointer("std::rc::Rc" | "std::sync::Arc", _)),
        }
    }

    pub fn is_iterator(&self) -> bool {
        matches!(self.bare(), Self::List(Storage::Iterator, _))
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
            (Self::Named(a), Self::Named(b)) if a.is(b) && a.bindings.is_some() => {
                Self::Named(a.completed_by(b))
            }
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

/// `cmp::min` of `std::cmp::min`.
pub fn standard(path: &str) -> Option<&str> {
    ["std::", "core::", "alloc::"].iter().find_map(|it| path.strip_prefix(it))
}
