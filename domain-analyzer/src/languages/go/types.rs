//! Go's static types. They say how wide an operation is, and how a test spells a value.

use std::sync::Arc;

use super::lower;
use super::names::{Found, Names};
use super::outline::{Declaration, Import, listed, names_in};
use crate::languages::Syntax;
use crate::model::{FilePath, Name, Width};

/// Levels of embedded structs through which a field or a method is looked for.
const MAX_EMBEDDING: usize = 3;

#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Unknown,
    Bool,
    Int(&'static str, Width),
    Float32,
    Float64,
    String,
    /// A whole number or a rune that takes its type from where it is used.
    UntypedInt,
    UntypedFloat,
    Nil,
    Error,
    Interface,
    Function,
    Channel(Arc<Ty>),
    Pointer(Arc<Ty>),
    Slice(Arc<Ty>),
    Array(usize, Arc<Ty>),
    Map(Arc<Ty>, Arc<Ty>),
    Struct(Arc<[Member]>),
    /// Declared in a file of the module.
    Named(Name, FilePath),
    /// Declared in a package that is not read.
    Foreign(Import, Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub name: Name,
    pub ty: Ty,
    pub is_embedded: bool,
}

pub const INT: Ty = Ty::Int("int", Width::signed(64));
pub const INT64: Ty = Ty::Int("int64", Width::signed(64));
pub const UINT64: Ty = Ty::Int("uint64", Width::unsigned(64));
pub const BYTE: Ty = Ty::Int("byte", Width::unsigned(8));
pub const RUNE: Ty = Ty::Int("rune", Width::signed(32));

const INTEGERS: [Ty; 13] = [
    INT,
    INT64,
    UINT64,
    BYTE,
    RUNE,
    Ty::Int("int8", Width::signed(8)),
    Ty::Int("int16", Width::signed(16)),
    Ty::Int("int32", Width::signed(32)),
    Ty::Int("uint", Width::unsigned(64)),
    Ty::Int("uint8", Width::unsigned(8)),
    Ty::Int("uint16", Width::unsigned(16)),
    Ty::Int("uint32", Width::unsigned(32)),
    Ty::Int("uintptr", Width::unsigned(64)),
];

/// The types that are declared inside a function, innermost last.
pub type LocalTypes = [(Name, Ty)];

/// A parameter or a result.
pub struct Parameter<'t> {
    pub name: Option<Syntax<'t>>,
    pub written: Syntax<'t>,
    /// For a variadic one, the type of each argument.
    pub ty: Ty,
    pub is_variadic: bool,
}

impl Ty {
    pub fn predeclared(name: &str) -> Option<Self> {
        Some(match name {
            "bool" => Self::Bool,
            "string" => Self::String,
            "float32" => Self::Float32,
            "float64" => Self::Float64,
            "error" => Self::Error,
            "any" => Self::Interface,
            _ => INTEGERS.into_iter().find(|it| matches!(it, Self::Int(own, _) if *own == name))?,
        })
    }

    pub fn standard(package: &str, name: &str) -> Self {
        Self::Foreign(Import::of(package), name.into())
    }

    pub fn is_standard(&self, package: &str, name: &str) -> bool {
        matches!(self, Self::Foreign(import, own) if *import.path == *package && **own == *name)
    }

    pub fn is_untyped(&self) -> bool {
        matches!(self, Self::UntypedInt | Self::UntypedFloat | Self::Nil)
    }

    pub fn is_float(&self) -> bool {
        matches!(self, Self::Float32 | Self::Float64 | Self::UntypedFloat)
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Int(..) | Self::UntypedInt)
    }

    pub fn is_scalar(&self) -> bool {
        self.is_integer() || self.is_float() || matches!(self, Self::Bool | Self::String)
    }

    /// Whether its width is that of the machine.
    pub fn is_word(&self) -> bool {
        matches!(self, Self::Int("int" | "uint" | "uintptr", _))
    }

    /// What a pointer points to, or else the type itself.
    pub fn pointee(&self) -> &Self {
        if let Self::Pointer(inner) = self { inner } else { self }
    }
}

impl<'a> Names<'a> {
    /// The type that a node spells. In a conversion, the parser takes it for an expression.
    pub fn ty(&self, node: Syntax, locals: &LocalTypes) -> Option<Ty> {
        let any = |node: Option<Syntax>| {
            Arc::new(node.and_then(|it| self.ty(it, locals)).unwrap_or(Ty::Unknown))
        };
        let (under, only) = (|field| any(node.field(field)), || node.children().pop());
        Some(match node.kind() {
            "type_identifier" | "identifier" => {
                let name = node.text();
                match locals.iter().rev().find(|(local, _)| **local == *name) {
                    Some((_, ty)) => ty.clone(),
                    None => match self.find(name) {
                        Some(found) => self.declared_type(&found, name)?,
                        None => Ty::predeclared(name)?,
                    },
                }
            }
            "qualified_type" | "selector_expression" => {
                let parts = node.children();
                let (import, name) = (self.import(parts.first()?.text())?, parts.last()?.text());
                let foreign = Ty::Foreign(import.clone(), name.into());
                if self.underlying(&foreign) != Ty::Unknown
                    || foreign.is_standard("strings", "Builder")
                {
                    return Some(foreign);
                }
                match self.find_in(import, name) {
                    Some(found) => self.declared_type(&found, name)?,
                    None => (node.kind() == "qualified_type").then_some(foreign)?,
                }
            }
            "parenthesized_type" | "parenthesized_expression" => self.ty(only()?, locals)?,
            "unary_expression" if node.text().starts_with('*') => {
                Ty::Pointer(self.ty(only()?, locals)?.into())
            }
            "pointer_type" => Ty::Pointer(any(only())),
            "slice_type" | "implicit_length_array_type" => Ty::Slice(under("element")),
            "array_type" => {
                let length = lower::constant(self, node.field("length")?)?.as_i64()?;
                Ty::Array(usize::try_from(length).ok()?, under("element"))
            }
            "map_type" => Ty::Map(under("key"), under("value")),
            "channel_type" => Ty::Channel(under("value")),
            "function_type" => Ty::Function,
            "interface_type" => Ty::Interface,
            "struct_type" => {
                let fields = only()?.children().into_iter();
                Ty::Struct(fields.flat_map(|it| members(it, &any(it.field("type")))).collect())
            }
            _ => return None,
        })
    }

    fn declared_type(&self, found: &Found, name: &str) -> Option<Ty> {
        let Declaration::Type(spec) = found.declaration else { return None };
        let named = Ty::Named(name.into(), found.home.path().clone());
        Some(match found.home.outline.node(spec).kind() {
            _ if !found.is_sure_for(self) => Ty::Unknown,
            "type_alias" => self.definition(name, found.home.path(), false),
            _ => named,
        })
    }

    /// What is left of a type without its name.
    pub fn underlying(&self, ty: &Ty) -> Ty {
        match ty {
            Ty::Named(name, home) => self.definition(name, home, true),
            Ty::Foreign(import, name) => match (&*import.path, &**name) {
                ("time", "Duration") => INT64,
                ("time", "Month" | "Weekday") => INT,
                ("context", "Context") | ("io", "Reader" | "Writer") => Ty::Interface,
                _ => Ty::Unknown,
            },
            _ => ty.clone(),
        }
    }

    /// The file that spells a struct's fields: after `type Tag compact.Tag`, that of the latter.
    pub fn home_of_fields(&self, name: &str, home: &FilePath) -> FilePath {
        match self.definition(name, home, false) {
            Ty::Named(name, home) => self.home_of_fields(&name, &home),
            _ => home.clone(),
        }
    }

    /// The right side of a type's declaration.
    fn definition(&self, name: &str, home: &FilePath, is_underlying: bool) -> Ty {
        let read = || {
            let names = Names::of(self.sources, home)?;
            let Declaration::Type(spec) = names.find(name)?.declaration else { return None };
            let spec = Some(names.outline.node(spec)).filter(|it| !it.is_too_deep())?;
            let ty = names.ty(spec.field("type")?, &type_parameters(spec))?;
            Some(if is_underlying { names.underlying(&ty) } else { ty })
        };
        let key = if is_underlying { name } else { &format!("{name} as written") };
        let defined = self.sources.memo(home, key, read);
        defined.and_then(|it| Option::clone(&it)).unwrap_or(Ty::Unknown)
    }

    /// The parameters, the receiver or the results of a function: the list under that field.
    pub fn parameters<'t>(
        &self,
        function: Syntax<'t>,
        field: &str,
        locals: &LocalTypes,
    ) -> Vec<Parameter<'t>> {
        let parameter = |name, written, is_variadic| {
            let ty = self.ty(written, locals).unwrap_or(Ty::Unknown);
            Parameter { name, written, ty, is_variadic }
        };
        if let Some(only) = function.field(field).filter(|it| it.kind() != "parameter_list") {
            return vec![parameter(None, only, false)];
        }
        let mut found = Vec::new();
        for group in listed(function, field) {
            let Some(written) = group.field("type") else { continue };
            let (names, is_variadic) = (names_in(group), group.kind().starts_with("variadic"));
            let names = (0..names.len().max(1)).map(|at| names.get(at).copied());
            found.extend(names.map(|name| parameter(name, written, is_variadic)));
        }
        found
    }

    /// The fields of a struct, or of the struct that a pointer points to.
    pub fn members(&self, ty: &Ty) -> Arc<[Member]> {
        match self.underlying(ty.pointee()) {
            Ty::Struct(members) => members,
            _ => Arc::default(),
        }
    }

    pub fn method(&self, ty: &Ty, name: &str) -> Option<(Name, Found<'a>)> {
        let Ty::Named(owner, home) = ty.pointee() else { return None };
        let name = format!("{owner}.{name}");
        let found = Names::of(self.sources, home)?.find(&name)?;
        Some((name.into(), found))
    }

    /// The embedded fields that lead to the type which has a field or a method.
    pub fn way_to(&self, ty: &Ty, name: &str) -> Option<Vec<Member>> {
        let mut level = vec![(ty.clone(), Vec::new())];
        for _ in 0..=MAX_EMBEDDING {
            let mut deeper = Vec::new();
            for (ty, way) in level {
                let members = self.members(&ty);
                if members.iter().any(|it| *it.name == *name) || self.method(&ty, name).is_some() {
                    return Some(way);
                }
                for member in members.iter().filter(|it| it.is_embedded) {
                    deeper.push((
                        member.ty.clone(),
                        [&way[..], std::slice::from_ref(member)].concat(),
                    ));
                }
            }
            level = deeper;
        }
        None
    }
}

fn members(declaration: Syntax, ty: &Ty) -> Vec<Member> {
    let names = names_in(declaration);
    if !names.is_empty() {
        let member =
            |name: Syntax| Member { name: name.text().into(), ty: ty.clone(), is_embedded: false };
        return names.into_iter().map(member).collect();
    }
    let written = declaration.field("type").and_then(|it| it.text().split('[').next());
    let name = written.and_then(|it| it.rsplit('.').next()).unwrap_or_default().into();
    let is_pointer = declaration.text().starts_with('*');
    let ty = if is_pointer { Ty::Pointer(ty.clone().into()) } else { ty.clone() };
    vec![Member { name, ty, is_embedded: true }]
}

/// Those of a function, a receiver or a type. Nothing is known of them.
pub fn type_parameters(declaration: Syntax) -> Vec<(Name, Ty)> {
    let mut names: Vec<_> =
        listed(declaration, "type_parameters").into_iter().flat_map(names_in).collect();
    if let Some(receiver) = declaration.field("receiver").filter(|it| it.text().contains('[')) {
        receiver.walk(|node| {
            names.extend(listed(node, "type_arguments"));
            true
        });
    }
    names.into_iter().map(|name| (name.text().into(), Ty::Unknown)).collect()
}
