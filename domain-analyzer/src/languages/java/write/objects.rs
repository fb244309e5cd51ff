//! Objects as Java code: constructors, factories, setters and stubs.

use super::values::{Writer, is_generic, is_overloaded};
use crate::languages::java::names::{Class, Method};
use crate::languages::java::samples::{Way, stubs};
use crate::languages::java::types::{MAX_DEPTH, Ty, object, setter};
use crate::model::*;

impl Writer<'_, '_> {
    pub fn way(&self, value: &Value) -> Option<Way> {
        Way::of(self.imports.sources, value.class()?)
    }

    pub fn recipe(&mut self, of: &RecordType, values: &[Value], ty: &Ty) -> Option<String> {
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

    pub fn new_object(&mut self, value: &Value, class: &Class) -> Option<String> {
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
            // The compiler would infer type arguments that plain objects may not fit.
            let cast =
                if class.type_parameters.is_empty() { String::new() } else { format!("({name}) ") };
            return Some(format!("{cast}{name}.{}({arguments})", factory.name));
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
}
