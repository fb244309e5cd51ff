//! Values and types as Java code.

use super::Imports;
use super::texts::{escaped, plain, string};
use crate::languages::java::names::Method;
use crate::languages::java::outline::ClassKind;
use crate::languages::java::types::{Primitive, Ty};
use crate::languages::repeats::spelled_text;
use crate::model::*;

/// A limit of the class file format.
const MAX_LITERAL_BYTES: usize = 20_000;

pub struct Writer<'w, 'a> {
    pub imports: &'w mut Imports<'a>,
    /// The function may add to a list that it is given.
    pub needs_mutable_lists: bool,
    /// What the test has to declare, for the checked exceptions of what it calls.
    pub throws: Option<&'static str>,
}

impl Writer<'_, '_> {
    /// `None` for a type that the test cannot name.
    pub fn ty(&mut self, ty: &Ty) -> Option<String> {
        Some(match ty {
            Ty::Primitive(primitive) => primitive.keyword().into(),
            Ty::Boxed(primitive) => primitive.box_name().into(),
            Ty::Array(item) => self.raw_type(item)? + "[]",
            Ty::Class(class) => {
                class.is_visible_in(&self.imports.package).then(|| self.imports.class(class))?
            }
            Ty::Variable { is_bounded: false } => "Object".into(),
            Ty::Library(name, arguments) => {
                let is_exact = |it: &Ty| !matches!(it, Ty::Variable { .. }) && !is_generic(it);
                let arguments: Option<Vec<String>> =
                    arguments.iter().map(|it| is_exact(it).then(|| self.ty(it))?).collect();
                let arguments =
                    arguments.filter(|it| !it.is_empty()).map(|it| format!("<{}>", it.join(", ")));
                self.imports.library(name) + &arguments.unwrap_or_default()
            }
            _ => return None,
        })
    }

    pub fn raw_type(&mut self, ty: &Ty) -> Option<String> {
        match ty {
            Ty::Library(name, _) => Some(self.imports.library(name)),
            _ => self.ty(ty),
        }
    }

    pub fn note_call(&mut self, callee: &Method) {
        let Some(clause) = callee.syntax().child("throws") else { return };
        let are_exceptions = clause.children().iter().all(|it| it.text().ends_with("Exception"));
        self.throws = self.throws.max(Some(if are_exceptions { "Exception" } else { "Throwable" }));
    }

    /// An argument that leaves the compiler no choice between overloads.
    pub fn argument(
        &mut self,
        value: &Value,
        ty: &Ty,
        name: &str,
        is_overloaded: bool,
    ) -> Option<String> {
        let code = self.literal(value, ty, name)?;
        let is_exact = match ty {
            _ if matches!(value, Value::Null | Value::Unknown) => false,
            Ty::Class(class) if is_recipe(value) => {
                code.starts_with('(')
                    || self.way(value).and_then(|it| it.result(self.imports.sources)).as_ref()
                        == Some(class)
            }
            _ if code.starts_with('(')
                && value.class().is_none()
                && !matches!(ty, Ty::Boxed(_))
                && !ty.takes_anything() =>
            {
                true
            }
            Ty::Primitive(_) | Ty::Class(_) | Ty::Array(_) => true,
            _ => ty.is("String") || ty.is("BigDecimal") || ty.is("LocalDate"),
        };
        Some(match ty {
            _ if is_exact || !is_overloaded => code,
            _ if code.starts_with('-') || value.as_text().is_some() && code.contains(" + ") => {
                format!("({}) ({code})", self.raw_type(ty)?)
            }
            _ => format!("({}) {code}", self.raw_type(ty)?),
        })
    }

    /// `None` for a value that does not fit the type. What the user has to supply is a call of
    /// `fail`, which compiles as any type.
    pub fn literal(&mut self, value: &Value, ty: &Ty, name: &str) -> Option<String> {
        match (value, ty) {
            (Value::Unknown, _) => Some(format!(
                "{}({})",
                self.imports.assertion("fail"),
                string(&format!("supply {name}"))
            )),
            (Value::Null | Value::Undefined, _) if ty.is("Optional") => {
                Some(self.member("java.util.Optional", "empty()"))
            }
            (_, _) if ty.is("Optional") => {
                let content = self.literal(value, &ty.argument(0), name)?;
                Some(self.member("java.util.Optional", &format!("of({content})")))
            }
            (Value::Null | Value::Undefined, _) => {
                (!matches!(ty, Ty::Primitive(_))).then(|| "null".into())
            }
            (_, Ty::Primitive(primitive) | Ty::Boxed(primitive)) => {
                self.primitive(value, *primitive)
            }
            (Value::Record(of, values), _) if is_recipe(value) => self.recipe(of, values, ty),
            (Value::Record(of, _), _) if of.home.is_none() => {
                let Build::Constructor(code) = &of.build else { return None };
                Some(code.replace('%', &self.imports.library(&of.name)))
            }
            (Value::Member(of, _), _) if of.home.is_none() && ty.is("Class") => {
                let is_named =
                    Primitive::of_keyword(&of.name).is_some() || of.name.starts_with("java.lang.");
                is_named.then(|| {
                    format!(
                        "({}) {}.class",
                        self.imports.library("java.lang.Class"),
                        self.imports.library(&of.name)
                    )
                })
            }
            (Value::Record(..), Ty::Class(class)) => self.new_object(value, class),
            (Value::List(_, items), Ty::Array(item)) => self.array(items, item, name),
            (Value::List(shape, items), _) => self.collection(*shape, items, ty, name),
            (Value::Map(entries), _) if ty.is_map() => self.map(entries, ty, name),
            _ => {
                let text = plain(value, ty)?;
                Some(match ty.jdk_name() {
                    "BigDecimal" => format!("new {}({})", self.ty(ty)?, string(&text)),
                    "LocalDate" => format!("{}.parse({})", self.ty(ty)?, string(&text)),
                    _ if ty.as_enum().is_some() => format!("{}.{text}", self.ty(ty)?),
                    _ => Some(spelled_text(&text, string, |it, count| {
                        format!("{it}.repeat({count})")
                    }))
                    .filter(|it| it.len() <= MAX_LITERAL_BYTES)?,
                })
            }
        }
    }

    pub fn member(&mut self, class: &str, member: &str) -> String {
        format!("{}.{member}", self.imports.library(class))
    }

    fn primitive(&mut self, value: &Value, primitive: Primitive) -> Option<String> {
        let text = plain(value, &Ty::Primitive(primitive))?;
        Some(match (primitive, text.as_str()) {
            (Primitive::Char, _) => format!("'{}'", escaped(&text, '\'')),
            (_, "NaN") => format!("{}.NaN", primitive.box_name()),
            (_, "Infinity") => format!("{}.POSITIVE_INFINITY", primitive.box_name()),
            (_, "-Infinity") => format!("{}.NEGATIVE_INFINITY", primitive.box_name()),
            (Primitive::Byte | Primitive::Short, _) => format!("({}) {text}", primitive.keyword()),
            (Primitive::Long, _) => text + "L",
            (Primitive::Float, _) => text + "f",
            _ => text,
        })
    }

    /// Whether `equals` tells that a result is this value.
    pub fn is_comparable(&self, value: &Value, ty: &Ty) -> bool {
        match (value, ty) {
            (Value::Unknown | Value::List(Shape::Tuple, _), _) => false,
            (Value::Null, _) => true,
            _ if ty.is("Optional") => self.is_comparable(value, &ty.argument(0)),
            (Value::List(_, items), Ty::Library(..)) => {
                items.iter().all(|it| self.is_comparable(it, &ty.argument(0)))
            }
            (Value::Map(entries), _) => entries.iter().all(|(key, value)| {
                self.is_comparable(key, &ty.argument(0))
                    && self.is_comparable(value, &ty.argument(1))
            }),
            (Value::Record(of, values), Ty::Class(class)) => {
                let components = class
                    .own_fields()
                    .filter(|it| !it.modifiers.is_static)
                    .map(|it| it.ty(self.imports.sources));
                class.kind == ClassKind::Record
                    && of.build != Build::Impossible
                    && of.fields.iter().all(Field::is_settable)
                    && values
                        .iter()
                        .zip(components)
                        .all(|(value, ty)| self.is_comparable(value, &ty))
            }
            _ => !value.is_compound() && !ty.is("BigDecimal"),
        }
    }
}

/// Whether it is one of the samples, which a test makes in a way of its own.
pub fn is_recipe(value: &Value) -> bool {
    value.class().and_then(|it| it.maker.as_ref()).is_some_and(|it| it.is_recipe)
}

/// Whether the type that a test can spell lacks arguments that this one has.
pub fn is_generic(ty: &Ty) -> bool {
    match ty {
        Ty::Class(class) => !class.type_parameters.is_empty(),
        Ty::Array(item) => matches!(**item, Ty::Variable { .. }) || is_generic(item),
        Ty::Library(_, arguments) => arguments
            .iter()
            .any(|it| matches!(it, Ty::Variable { .. } | Ty::Unresolved) || is_generic(it)),
        _ => false,
    }
}

pub fn is_overloaded(namesakes: &[Method], arity: usize) -> bool {
    let rivals = |it: &&Method| {
        let parameters = it.parameters();
        parameters.len() == arity
            || parameters.last().is_some_and(|it| it.kind() == "spread_parameter")
    };
    // A lone null could also be one of a variable number of arguments.
    let is_variadic =
        |it: &Method| it.parameters().last().is_some_and(|it| it.kind() == "spread_parameter");
    namesakes.iter().filter(rivals).count() > 1 || namesakes.iter().any(is_variadic)
}
