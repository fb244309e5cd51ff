//! Java's types as the model sees them, and how a test builds an object.

use std::sync::Arc;

use super::builders::{makers, with_setters};
use super::{Primitive, Ty, bounds};
use crate::files::Sources;
use crate::languages::has_word;
use crate::languages::java::lower;
use crate::languages::java::names::{Class, Method, Names, Variable};
use crate::languages::java::outline::ClassKind;
use crate::model::*;
use crate::program::constructed;

/// How many objects deep an argument is built. Without a limit, the types of one parameter would
/// lead to most classes of a project.
pub const MAX_DEPTH: usize = 2;

const USUAL_PLACES: usize = 2;

/// A class as a record, whose first fields are the arguments of one constructor.
pub struct Object {
    pub record: Arc<RecordType>,
    /// Or a static factory. `None` for the one that the compiler adds.
    pub constructor: Option<Method>,
    pub arguments: Vec<Ty>,
}

/// Every reference may be null. An `Optional` is its content, or null.
pub fn model(names: &Names, ty: &Ty, depth: usize) -> Type {
    let argument = |at| Arc::new(model(names, &ty.argument(at), depth));
    let present = match ty {
        Ty::Primitive(primitive) => return primitive.model(),
        Ty::Unknown | Ty::Void => return Type::Any,
        Ty::Boxed(primitive) => primitive.model(),
        Ty::Array(_) => Type::List(Shape::List, argument(0)),
        Ty::Class(class) if !class.constants.is_empty() => Type::Enum(enumeration(class)),
        Ty::Class(class) => match object(names.sources, class, depth) {
            Some(object) if object.is_visible_in(class, names.class.package()) => {
                Type::Record(object.record.clone())
            }
            Some(object) => Type::Record(Arc::new(RecordType {
                build: Build::Impossible,
                ..RecordType::clone(&object.record)
            })),
            None => Type::Opaque,
        },
        // A string stands in where any object will do.
        _ if ty.is_text() || ty.takes_anything() => Type::Text,
        _ if ty.is_map() => Type::Map(argument(0), argument(1)),
        _ if ty.is("BigDecimal") => Type::Decimal(decimal_places(names)),
        _ if ty.is("LocalDate") => Type::Time(TimeKind::Date),
        _ if ty.is("Optional") => Type::clone(&argument(0)),
        _ => ty.shape().map_or(Type::Opaque, |shape| Type::List(shape, argument(0))),
    };
    present.optional()
}

pub fn enumeration(class: &Class) -> Arc<EnumType> {
    let members = class.constants.iter().map(|(name, _)| (name.clone(), Value::Unknown)).collect();
    let (name, home) = (class.name.clone(), Some(class.path().clone()));
    Arc::new(EnumType { name, home, members, transparent: false })
}

/// As fine as the finest `BigDecimal` that the file spells out.
fn decimal_places(names: &Names) -> u32 {
    let file = &names.class.unit.file;
    let finest = || {
        let starts = ["BigDecimal(", "BigDecimal.valueOf("];
        let numbers = starts.iter().flat_map(|start| file.text.split(start).skip(1));
        let places = numbers.filter_map(|it| {
            let fraction = it.trim_start_matches(|c: char| c.is_ascii_digit() || "\"-".contains(c));
            Some(fraction.strip_prefix('.')?.bytes().take_while(u8::is_ascii_digit).count())
        });
        places.max().unwrap_or(0).clamp(USUAL_PLACES, 18) as u32
    };
    names
        .sources
        .lasting(&file.path, "decimal places", finest)
        .map_or(USUAL_PLACES as u32, |it| *it)
}

/// `None` at depth 0, where objects are not looked into.
pub fn object(sources: &Sources, class: &Class, depth: usize) -> Option<Arc<Object>> {
    let inner_depth = depth.checked_sub(1)?;
    let read = || {
        if !can_be_built(class) {
            let record = RecordType { build: Build::Impossible, ..declared(sources, class, None) };
            return Object { record: Arc::new(record), constructor: None, arguments: Vec::new() };
        }
        // Every depth uses the constructor that the first one chose.
        if let Some(shallow) = object(sources, class, inner_depth) {
            return Object::through(sources, class, shallow.constructor.clone(), inner_depth);
        }
        let tried =
            makers(sources, class).into_iter().map(|it| Object::through(sources, class, it, 0));
        // The best is one of which all is known. Failing that, one with plain arguments most likely runs.
        let mut fallback: Option<(_, Object)> = None;
        for object in tried {
            let can_be_called = object.record.build != Build::Impossible
                && !object.constructor.iter().any(|it| it.modifiers.is_private);
            if can_be_called && object.record.maker.as_ref().is_some_and(|it| it.is_foreseen) {
                return object;
            }
            let rank = (
                can_be_called,
                object.arguments.iter().all(|it| it.unboxed().is_some() || it.is_text()),
            );
            if fallback.as_ref().is_none_or(|(best, _)| rank > *best) {
                fallback = Some((rank, object));
            }
        }
        fallback.map_or_else(|| Object::through(sources, class, None, 0), |(_, object)| object)
    };
    sources.derived(class.path(), &format!("{} {depth}", class.key()), read)
}

impl Object {
    fn through(
        sources: &Sources,
        class: &Class,
        constructor: Option<Method>,
        depth: usize,
    ) -> Self {
        let names = class.names(sources);
        let mut record = declared(sources, class, constructor.as_ref());
        let is_factory = constructor.as_ref().is_some_and(|it| !it.is_constructor);
        for field in record.fields.iter_mut().filter(|_| is_factory) {
            field.source = FieldSource::Initial(Value::Unknown);
        }
        let mut arguments = Vec::new();
        if let Some(constructor) = &constructor {
            arguments.clone_from(&constructor.signature(sources).params);
            record = match lower::method(sources, constructor, depth) {
                Some(program) => {
                    constructed(record, &Program { obstacle: None, ..program }, &Helpers(sources))
                }
                None => RecordType { build: Build::Impossible, ..record },
            };
            // A factory's other fields are known only to a run.
            record.maker.iter_mut().for_each(|it| it.is_foreseen &= !is_factory);
        } else if class.kind == ClassKind::Record {
            arguments = instance_fields(sources, class).iter().map(|it| it.ty(sources)).collect();
            for (field, ty) in std::iter::zip(&mut record.fields, &arguments) {
                *field = Field::new(field.name.clone(), model(&names, ty, depth));
            }
        }
        with_setters(sources, class, &mut record);
        for field in class.own_fields() {
            let slot = field.slot(sources);
            if record.field(&slot).is_some_and(|(_, it)| it.is_settable()) {
                let value = Expr::item(0).field(&slot);
                let stated = bounds(&names, field.declaration(), &field.ty(sources), &value);
                record.allowed = record.allowed.into_iter().chain(stated).reduce(|a, b| a.and(&b));
            }
        }
        Self { record: Arc::new(record), constructor, arguments }
    }

    pub fn is_visible_in(&self, class: &Class, package: &str) -> bool {
        class.is_visible_in(package) && self.constructor.iter().all(|it| it.is_visible_in(package))
    }
}

/// Lowers the helpers of a constructor without the objects that they mention, one of which is
/// being worked out.
struct Helpers<'a>(&'a Sources<'a>);

impl Library for Helpers<'_> {
    fn function(&self, call: &Call) -> Option<Arc<Program>> {
        let method = Method::referred(self.0, call.reference.as_ref()?)?;
        lower::method(self.0, &method, 0).map(Arc::new)
    }
}

pub fn can_be_built(class: &Class) -> bool {
    // Lombok adds constructors that the text does not show.
    let is_generated = class.kind == ClassKind::Class
        && class.constructors().is_empty()
        && class.unit.outline.imports_from("lombok")
        && class.fields.iter().any(|field| !field.modifiers.is_static);
    matches!(class.kind, ClassKind::Class | ClassKind::Record)
        && class.modifiers.is_static
        && !class.modifiers.is_abstract
        && !is_generated
}

pub fn instance_fields(sources: &Sources, class: &Class) -> Vec<Variable> {
    let ancestry = class.ancestry(sources);
    ancestry.iter().flat_map(Class::own_fields).filter(|it| !it.modifiers.is_static).collect()
}

/// The fields, as they are when the constructor's body starts.
fn declared(sources: &Sources, class: &Class, constructor: Option<&Method>) -> RecordType {
    let mut fields: Vec<Field> = Vec::new();
    for field in instance_fields(sources, class) {
        let ty = field.ty(sources);
        let is_known = field.class == *class && !class.has_initializer_block && can_be_built(class);
        let value = match field.initializer() {
            _ if !is_known => Value::Unknown,
            // A copy of it would take the changes that it refuses or shares.
            Some(_) => match lower::initial_value(sources, &field, 0) {
                (value, false) => value,
                (_, true) => Value::Unknown,
            },
            None => zero(&ty),
        };
        let may_be_filled = value.is_compound()
            && constructor.is_some_and(|it| has_word(it.syntax().text(), &field.name));
        let source = FieldSource::Initial(if may_be_filled { Value::Unknown } else { value });
        let ty = model(&class.names(sources), &ty, 0);
        fields.push(Field { source, ..Field::new(field.slot(sources), ty) });
    }
    let (name, home) = (class.name.clone(), Some(class.path().clone()));
    RecordType {
        name: name.clone(),
        home,
        fields,
        build: Build::Constructor(name),
        allowed: None,
        maker: None,
    }
}

/// An object that a run makes. All its fields are part of its value, and no test can write it.
pub fn blank(sources: &Sources, class: &Class) -> Option<Arc<RecordType>> {
    let read = || {
        let field = |it: &Variable| {
            Field::new(it.slot(sources), model(&class.names(sources), &it.ty(sources), 0))
        };
        let fields = instance_fields(sources, class).iter().map(field).collect();
        let (name, home) = (class.name.clone(), Some(class.path().clone()));
        RecordType { name, home, ..RecordType::anonymous(fields, Build::Impossible) }
    };
    sources.derived(class.path(), &format!("blank {}", class.key()), read)
}

/// What a field or an item of an array starts as.
pub fn zero(ty: &Ty) -> Value {
    match ty {
        Ty::Primitive(Primitive::Boolean) => Value::Bool(false),
        Ty::Primitive(number) => number.model().value_at(&Num::ZERO),
        _ if ty.is("Optional") => Value::Unknown,
        _ => Value::Null,
    }
}
