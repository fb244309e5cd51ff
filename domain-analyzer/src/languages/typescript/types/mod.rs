//! Annotations as types. What is not modelled is `Any` if a test may guess it, else `Opaque`.

mod classes;
mod objects;

use std::sync::Arc;

use itertools::Itertools;

use super::lower;
use super::names::{Definition, Names, Symbol};
use super::outline::{first_child, is_class};
use crate::languages::Syntax;
use crate::model::*;
pub use classes::{base, is_stored};

/// Levels of named and written types below which a type is opaque.
const MAX_DEPTH: usize = 12;
/// Levels of objects inside objects.
const MAX_OBJECTS: usize = 3;

#[derive(Clone)]
pub struct Declared {
    pub ty: Type,
    /// What holds of `Expr::item(0)`.
    pub allowed: Option<Expr>,
    /// The compiler accepts every value that the model allows.
    pub is_exact: bool,
}

#[derive(Clone, Copy, Default)]
struct Depth {
    types: usize,
    objects: usize,
}

impl From<Type> for Declared {
    fn from(ty: Type) -> Self {
        Self { ty, allowed: None, is_exact: true }
    }
}

impl Declared {
    fn roughly(ty: Type) -> Self {
        Self { ty, allowed: None, is_exact: false }
    }

    fn only(value: Value) -> Self {
        let ty = match value.ty() {
            Type::Int(_) | Type::Float => Type::Number,
            ty @ (Type::Text | Type::Bool | Type::Enum(_)) => ty,
            Type::Optional(..) => value.ty(),
            _ => return Self::roughly(Type::Any),
        };
        Self { ty, allowed: Some(Expr::item(0).compare_to(Cmp::Eq, value)), is_exact: true }
    }

    /// The type that the compiler infers from a first value.
    pub fn like(value: &Value) -> Self {
        match Self::only(value.clone()) {
            _ if value.is_absent() => Self::roughly(Type::Any),
            only => Self { allowed: None, ..only },
        }
    }

    pub fn or_undefined(self) -> Self {
        Self::union(vec![self, Self::only(Value::Undefined)])
    }

    fn is_absent(&self) -> bool {
        matches!(&self.ty, Type::Optional(inner, _) if **inner == Type::Any)
            && self.allowed.is_some()
    }

    fn union(members: Vec<Self>) -> Self {
        let (absent, present): (Vec<_>, Vec<_>) = members.into_iter().partition(Self::is_absent);
        let kinds = || present.iter().map(|it| it.ty.present());
        let mut union = match kinds().all_equal_value() {
            Ok(ty) => Self {
                ty: ty.clone(),
                allowed: present
                    .iter()
                    .map(|it| it.allowed.clone())
                    .collect::<Option<Vec<_>>>()
                    .map(Expr::any),
                is_exact: present.iter().all(|it| it.is_exact),
            },
            Err(_) if kinds().all(|it| *it == Type::Opaque) => Self::roughly(Type::Opaque),
            Err(_) => Self::roughly(objects::merged(&present).unwrap_or(Type::Any)),
        };
        for member in absent.iter().chain(&present) {
            if let Type::Optional(_, absent) = member.ty {
                union.ty = union.ty.or_absent(absent);
            }
        }
        let absences = absent.into_iter().filter_map(|it| it.allowed);
        union.allowed = union.allowed.map(|it| Expr::any(absences.chain([it])));
        union
    }

    fn list(item: Self) -> Self {
        let every = |test| Expr::apply(Op::Every(1), vec![Expr::item(0), test]);
        let is_flat = !matches!(item.ty.present(), Type::List(..));
        let allowed = item.allowed.as_ref().filter(|_| is_flat);
        Self {
            allowed: allowed.map(|it| every(it.substitute(&Expr::item(0), &Expr::item(1)))),
            is_exact: item.is_exact && item.allowed.is_none(),
            ty: Type::list(item.ty),
        }
    }

    /// What a JSDoc comment says of a parameter, where that is made of plain types and texts.
    pub fn documented(comment: &str, parameter: &str) -> Option<Self> {
        let (written, is_optional) = comment.split("@param").skip(1).find_map(|tag| {
            let (written, rest) = tag.trim_start().strip_prefix('{')?.split_once('}')?;
            let name = rest.split_whitespace().next()?;
            let bare = name.trim_start_matches('[').split([']', '=']).next()?;
            (bare == parameter).then_some((written, name.starts_with('[')))
        })?;
        let member = |written: &str| match written.trim() {
            quoted if quoted.starts_with(['"', '\'']) => {
                Some(Self::only(Value::text(quoted.trim_matches(['"', '\'']))))
            }
            name => match name.to_lowercase().strip_suffix("[]") {
                Some(item) => Self::built_in(item).map(Self::list),
                None => Self::built_in(&name.to_lowercase()),
            },
        };
        let union = Self::union(written.split('|').map(member).collect::<Option<_>>()?);
        Some(if is_optional { union.or_undefined() } else { union })
    }

    fn built_in(name: &str) -> Option<Self> {
        Some(match name {
            "number" => Type::Number.into(),
            "string" => Type::Text.into(),
            "boolean" => Type::Bool.into(),
            "any" | "unknown" => Type::Any.into(),
            "null" => Self::only(Value::Null),
            "undefined" | "void" => Self::only(Value::Undefined),
            "object" => Self::roughly(Type::Any),
            "function" | "date" | "regexp" => Self::roughly(Type::Opaque),
            _ => return None,
        })
    }
}

impl Names<'_> {
    pub fn annotation(&self, written: Syntax) -> Declared {
        self.read(written, Depth::default())
    }

    fn read(&self, written: Syntax, depth: Depth) -> Declared {
        let known = (depth.types < MAX_DEPTH).then(|| self.known(written, depth)).flatten();
        known.unwrap_or(Declared::roughly(Type::Opaque))
    }

    fn known(&self, written: Syntax, depth: Depth) -> Option<Declared> {
        let deeper = Depth { types: depth.types + 1, ..depth };
        let inner = || first_child(written);
        Some(match written.kind() {
            "type_annotation" | "constraint" => self.read(inner()?, depth),
            "parenthesized_type" | "readonly_type" => self.read(inner()?, deeper),
            "type_predicate_annotation" => Type::Bool.into(),
            "predefined_type" => Declared::built_in(written.text())?,
            "literal_type" => Declared::only(lower::constant(self, inner()?)),
            "template_literal_type" => Declared::roughly(Type::Text),
            "array_type" => Declared::list(self.read(inner()?, deeper)),
            "union_type" => {
                Declared::union(flattened(written).map(|it| self.read(it, deeper)).collect())
            }
            "intersection_type" => {
                objects::intersection(flattened(written).map(|it| self.read(it, deeper)).collect())?
            }
            "object_type" => self.object(written, deeper)?,
            "type_identifier" | "nested_type_identifier" => self.named(written, deeper)?,
            "generic_type" => self.generic(written, deeper)?,
            "index_type_query" | "lookup_type" => self.choice_from_constant(written)?,
            _ => return None,
        })
    }

    fn named(&self, name: Syntax, depth: Depth) -> Option<Declared> {
        match self.type_symbol(name).definition(self) {
            Some(definition) => self.defined(&definition, depth),
            None => {
                match self.enumeration(&self.type_symbol(name.field("module")?).definition(self)?) {
                    Some(of) => of.member(name.field("name")?.text()).map(Declared::only),
                    None => None,
                }
            }
        }
    }

    fn defined(&self, definition: &Definition, depth: Depth) -> Option<Declared> {
        let (names, syntax) = (self.around(definition), definition.syntax());
        let read = || match syntax.kind() {
            "type_alias_declaration" => names.known(syntax.field("value")?, depth),
            "interface_declaration" => names.interface(syntax, depth),
            "type_parameter" => {
                let bound = syntax.field("constraint").map(|it| names.read(it, depth));
                Some(Declared { is_exact: false, ..bound.unwrap_or(Type::Any.into()) })
            }
            "enum_declaration" => Some(Type::Enum(self.enumeration(definition)?).into()),
            _ if is_class(syntax) => Some(self.instance_type(definition).into()),
            _ => None,
        };
        let key = format!("{} {}", definition.span.start, depth.objects);
        Option::clone(&*self.sources.derived(&definition.module.file.path, &key, read)?)
    }

    fn generic(&self, written: Syntax, depth: Depth) -> Option<Declared> {
        let (name, arguments) =
            (written.field("name")?, written.field("type_arguments")?.children());
        let argument = |at: usize| Some(self.read(*arguments.get(at)?, depth));
        let Symbol::Global(built_in) = self.type_symbol(name) else {
            return Some(Declared { is_exact: false, ..self.named(name, depth)? });
        };
        match built_in.as_str() {
            "Array" | "ReadonlyArray" => argument(0).map(Declared::list),
            "Readonly" => argument(0),
            "Partial" => objects::partial(argument(0)?),
            "Pick" | "Omit" | "Required" => Some(Declared::roughly(argument(0)?.ty)),
            "Record" if arguments.first()?.text() == "string" => Some(dictionary(argument(1)?)),
            _ => None,
        }
    }

    /// `keyof typeof RATES`, `(typeof SIZES)[number]` and `(typeof Size)[keyof typeof Size]`
    fn choice_from_constant(&self, written: Syntax) -> Option<Declared> {
        let mut query = first_child(written)?;
        if query.kind() == "parenthesized_type" {
            query = first_child(query)?;
        }
        let name = first_child(query).filter(|_| query.kind() == "type_query")?;
        let index = written.children().get(1).map(|it| it.text());
        let choices = match (self.constant(&self.symbol(name).definition(self)?)?, index) {
            (Value::Record(of, _), None) => {
                of.fields.iter().map(|it| Value::Text(it.name.clone())).collect()
            }
            (Value::Record(_, values) | Value::List(_, values), Some(index))
                if index == "number" || index.starts_with("keyof") =>
            {
                values.to_vec()
            }
            _ => return None,
        };
        let is_numbered = |it: &Value| it.as_text().is_some_and(|it| it.parse::<f64>().is_ok());
        let is_exact = !choices.iter().any(is_numbered);
        let union = Declared::union(choices.into_iter().map(Declared::only).collect());
        Some(Declared { is_exact: is_exact && union.is_exact, ..union })
    }

    /// What a function's annotation says that a `return` gives.
    pub fn result(&self, annotation: Syntax) -> Declared {
        let promise = first_child(annotation).filter(|it| it.text().starts_with("Promise<"));
        let promised = promise.and_then(|it| first_child(it.field("type_arguments")?));
        self.annotation(promised.unwrap_or(annotation))
    }
}

fn dictionary(value: Declared) -> Declared {
    let is_exact = value.is_exact && value.allowed.is_none();
    Declared { ty: Type::Map(Arc::new(Type::Text), Arc::new(value.ty)), allowed: None, is_exact }
}

/// The members of a union or an intersection, which the grammar nests.
fn flattened(written: Syntax) -> impl Iterator<Item = Syntax> {
    let mut members = Vec::new();
    written.walk(|part| {
        members.extend((part.kind() != written.kind() && part.kind() != "comment").then_some(part));
        part.kind() == written.kind()
    });
    members.into_iter()
}
