//! Values and types as Java code, and as the cells of a `@CsvSource`.

use itertools::Itertools;

use super::Imports;
use crate::languages::java::names::{Class, Method};
use crate::languages::java::natives::shortest;
use crate::languages::java::outline::ClassKind;
use crate::languages::java::samples::{Way, stubs};
use crate::languages::java::types::setter;
use crate::languages::java::types::{MAX_DEPTH, Primitive, Ty, object};
use crate::model::*;

/// The limits of the class file format and of JUnit's CSV reader.
const MAX_LITERAL_BYTES: usize = 20_000;
const MAX_CELL_BYTES: usize = 200;
const MAX_MAP_ENTRIES: usize = 10;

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

    fn raw_type(&mut self, ty: &Ty) -> Option<String> {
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
            Ty::Boxed(_) if code.starts_with('-') => format!("({}) ({code})", self.ty(ty)?),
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
            (Value::List(_, items), Ty::Array(item)) => Some(format!(
                "new {} {{{}}}",
                self.ty(ty)?,
                self.items(items.iter(), item, name)?.join(", ")
            )),
            (Value::List(shape, items), _) => self.collection(*shape, items, ty, name),
            (Value::Map(entries), _) if ty.is_map() => self.map(entries, ty, name),
            _ => {
                let text = plain(value, ty)?;
                Some(match ty.jdk_name() {
                    "BigDecimal" => format!("new {}({})", self.ty(ty)?, string(&text)),
                    "LocalDate" => format!("{}.parse({})", self.ty(ty)?, string(&text)),
                    _ if ty.as_enum().is_some() => format!("{}.{text}", self.ty(ty)?),
                    _ => (text.len() <= MAX_LITERAL_BYTES).then(|| string(&text))?,
                })
            }
        }
    }

    fn member(&mut self, class: &str, member: &str) -> String {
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

    fn items<'v>(
        &mut self,
        items: impl Iterator<Item = &'v Value>,
        ty: &Ty,
        name: &str,
    ) -> Option<Vec<String>> {
        items.map(|item| self.literal(item, ty, name)).collect()
    }

    fn collection(&mut self, shape: Shape, items: &[Value], ty: &Ty, name: &str) -> Option<String> {
        let item = ty.argument(0);
        let is_set = ty.shape()? == Shape::Set || shape == Shape::Set && ty.is("Collection");
        if matches!(item, Ty::Array(_)) && !items.is_empty()
            || ty.is("EnumSet")
            || is_set && !items.iter().all_unique()
        {
            return None;
        }
        let has_null = items.iter().any(|it| matches!(it, Value::Null | Value::Unknown));
        let written = match items {
            // Alone, it would be taken for the array of the items.
            [only] if has_null => self.argument(only, &item, name, true)?,
            _ => self.items(items.iter(), &item, name)?.join(", "),
        };
        let (factory, copy) = match (has_null, is_set) {
            (true, _) => (self.member("java.util.Arrays", "asList"), is_set),
            (_, true) => (self.member("java.util.Set", "of"), ty.is("HashSet")),
            _ => (self.member("java.util.List", "of"), false),
        };
        let copy = copy || ty.is("ArrayList") || self.needs_mutable_lists;
        let class = if is_set { "java.util.HashSet" } else { "java.util.ArrayList" };
        Some(self.copied(copy, class, format!("{factory}({written})")))
    }

    fn map(&mut self, entries: &[(Value, Value)], ty: &Ty, name: &str) -> Option<String> {
        let has_null = entries.iter().any(|(key, value)| key.is_absent() || value.is_absent());
        if has_null || entries.len() > MAX_MAP_ENTRIES {
            return None;
        }
        let keys = self.items(entries.iter().map(|it| &it.0), &ty.argument(0), name)?;
        let values = self.items(entries.iter().map(|it| &it.1), &ty.argument(1), name)?;
        let map = self.member(
            "java.util.Map",
            &format!("of({})", keys.iter().interleave(&values).join(", ")),
        );
        Some(self.copied(ty.is("HashMap") || self.needs_mutable_lists, "java.util.HashMap", map))
    }

    fn copied(&mut self, is_copied: bool, class: &str, code: String) -> String {
        if is_copied { format!("new {}<>({code})", self.imports.library(class)) } else { code }
    }

    fn way(&self, value: &Value) -> Option<Way> {
        Way::of(self.imports.sources, value.class()?)
    }

    fn recipe(&mut self, of: &RecordType, values: &[Value], ty: &Ty) -> Option<String> {
        let (sources, way) = (self.imports.sources, Way::of(self.imports.sources, of)?);
        let (owner, types) = (way.owner(), way.parameters(sources));
        way.method().inspect(|it| self.note_call(it));
        let namesakes = match &way {
            Way::Factory(it) => owner.methods_named(sources, &it.name),
            _ => owner.constructors(),
        };
        let is_overloaded = is_overloaded(&namesakes, types.len());
        // The object may keep a list, and add to it.
        let needs_mutable_lists = std::mem::replace(&mut self.needs_mutable_lists, true);
        let arguments = itertools::izip!(values, &types, &of.fields)
            .map(|(value, ty, field)| self.argument(value, ty, &field.name, is_overloaded));
        let arguments = arguments.collect::<Option<Vec<_>>>();
        self.needs_mutable_lists = needs_mutable_lists;
        let (class, arguments) = (self.imports.class(owner), arguments?.join(", "));
        let code = match &way {
            Way::New(..) if stubs::is_abstract(owner) => {
                format!("new {class}({arguments}) {{{}}}", self.stubs(owner)?)
            }
            Way::New(..) => format!("new {class}({arguments})"),
            Way::Factory(it) => format!("{class}.{}({arguments})", it.name),
            Way::Constant(it) => format!("{class}.{}", it.name),
        };
        // Its type arguments may not be those that are asked for.
        let is_raw = matches!(&way, Way::New(..)) && Ty::Class(owner.clone()) == *ty;
        Some(if is_generic(ty) && !is_raw { format!("({}) {code}", self.ty(ty)?) } else { code })
    }

    /// The body of an anonymous subclass.
    fn stubs(&mut self, class: &Class) -> Option<String> {
        let sources = self.imports.sources;
        let stub = |method: &Method| {
            let signature = method.signature(sources);
            let params = signature
                .params
                .iter()
                .enumerate()
                .map(|(at, ty)| Some(format!("{} unused{at}", self.raw_type(ty)?)));
            let params = params.collect::<Option<Vec<_>>>()?.join(", ");
            let (result, body) = match &signature.result {
                Ty::Void => ("void".into(), String::new()),
                ty => (
                    self.raw_type(ty)?,
                    format!(" return {}; ", self.literal(&stubs::result(sources, method), ty, "")?),
                ),
            };
            Some(format!(" public {result} {}({params}) {{{body}}} ", method.name))
        };
        Some(
            stubs::missing(sources, class)?
                .iter()
                .map(stub)
                .collect::<Option<String>>()?
                .replace("  ", " "),
        )
    }

    fn new_object(&mut self, value: &Value, class: &Class) -> Option<String> {
        let Value::Record(of, values) = value else { return None };
        let object = object(self.imports.sources, class, MAX_DEPTH)?;
        let is_buildable =
            of.build != Build::Impossible && object.is_visible_in(class, &self.imports.package);
        if !is_buildable || of.name != class.name || values.len() < object.arguments.len() {
            return None;
        }
        object.constructor.iter().for_each(|it| self.note_call(it));
        let factory = object.constructor.as_ref().filter(|it| !it.is_constructor);
        let namesakes = factory
            .map_or(class.constructors(), |it| class.methods_named(self.imports.sources, &it.name));
        let is_overloaded = is_overloaded(&namesakes, object.arguments.len());
        let arguments = itertools::izip!(values.iter(), &object.arguments, &of.fields)
            .map(|(value, ty, field)| self.argument(value, ty, &field.name, is_overloaded));
        let arguments = arguments.collect::<Option<Vec<_>>>()?.join(", ");
        let name = self.imports.class(class);
        if let Some(factory) = factory {
            return Some(format!("{name}.{}({arguments})", factory.name));
        }
        let later = std::iter::zip(&of.fields, values.iter()).skip(object.arguments.len());
        let settings = later
            .map(|(field, value)| self.setting(class, field, value))
            .collect::<Option<String>>()?;
        let initializer =
            if settings.is_empty() { settings } else { format!(" {{{{{settings} }}}}") };
        Some(format!("new {name}({arguments}){initializer}"))
    }

    /// The statement that sets a field once the constructor has run. It is empty if none is needed.
    fn setting(&mut self, class: &Class, field: &Field, value: &Value) -> Option<String> {
        let sources = self.imports.sources;
        if !matches!(&field.source, FieldSource::Argument { default: Some(first), .. } if first != value)
        {
            return Some(String::new());
        }
        let variable = class.field(sources, &field.name)?;
        let (before, after) = setter(sources, &variable)?;
        Some(format!(
            " {before}{}{after}",
            self.literal(value, &variable.ty(sources), &field.name)?
        ))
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
fn is_generic(ty: &Ty) -> bool {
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

/// The text from which JUnit makes a value of this type.
fn plain(value: &Value, ty: &Ty) -> Option<String> {
    let number = || value.as_num().filter(|_| !matches!(value, Value::Time(..)));
    match (ty.unboxed(), value) {
        (Some(Primitive::Boolean), _) => Some(value.as_bool()?.to_string()),
        (Some(Primitive::Char), Value::Char(_) | Value::Text(_)) => {
            Some(value.unquoted()).filter(|it| it.encode_utf16().count() == 1)
        }
        (Some(Primitive::Char), _) => {
            plain(&Type::Char.value_at(&number()?), ty).filter(|_| value.as_i64().is_some())
        }
        (Some(Primitive::Double), _) => Some(Value::Float(value.as_f64()?).to_string()),
        (Some(Primitive::Float), _) => {
            let float = Value::Float(value.as_f64()?);
            (shortest(value.as_f64()? as f32) == float).then(|| float.to_string())
        }
        (Some(whole), _) => {
            let number = number().filter(Num::is_whole)?;
            Some(Op::Fit(whole.width()?).apply(&[Value::Int(number)]).ok()?.to_string())
        }
        (None, Value::Time(TimeKind::Date, _)) if ty.is("LocalDate") => {
            value.as_date().filter(|it| it.year() > 0).map(|it| it.to_string())
        }
        (None, Value::Decimal(number, places)) if ty.is("BigDecimal") => {
            Some(number.with_places(number.places()?.max(*places)))
        }
        (None, _) if ty.is("BigDecimal") => {
            number().filter(|it| it.places().is_some()).map(|it| it.to_string())
        }
        (None, Value::Member(..) | Value::Text(_)) => {
            let fits = ty.is_text() || ty.takes_anything() && value.as_text().is_some();
            Some(value.unquoted())
                .filter(|it| fits || ty.as_enum().is_some_and(|class| class.has_constant(it)))
        }
        _ => None,
    }
}

/// `None` for a value that needs code.
pub fn cell(value: &Value, ty: &Ty) -> Option<String> {
    let is_scalar = ty.unboxed().is_some()
        || ty.as_enum().is_some()
        || ["String", "CharSequence", "BigDecimal", "LocalDate"].contains(&ty.jdk_name());
    if value.is_absent() || !is_scalar {
        return is_scalar.then(String::new);
    }
    let text = plain(value, ty)
        .filter(|it| it.len() <= MAX_CELL_BYTES && !it.contains(char::is_control))?;
    let is_bare = !text.is_empty()
        && text.trim() == text
        && !text.starts_with(['\'', '#'])
        && !text.contains('|');
    Some(if is_bare { text } else { format!("'{}'", text.replace('\'', "''")) })
}

pub fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text, '"'))
}

/// In ASCII, since the compiler may read the file in any encoding.
fn escaped(text: &str, quote: char) -> String {
    let escape = |character: char| match character {
        '\n' => r"\n".into(),
        '\r' => r"\r".into(),
        '\t' => r"\t".into(),
        _ if character == quote || character == '\\' => format!(r"\{character}"),
        ' '..='~' => character.to_string(),
        _ => character
            .encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!(r"\u{unit:04x}"))
            .collect(),
    };
    text.chars().map(escape).collect()
}
