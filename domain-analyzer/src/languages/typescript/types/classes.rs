//! Classes as records, and enums.

use std::sync::Arc;

use super::Declared;
use crate::languages::typescript::names::{Definition, Member, Names, members, members_named};
use crate::languages::typescript::outline::*;
use crate::languages::typescript::{TypeScript, lower};
use crate::languages::{Language, Syntax};
use crate::model::*;
use crate::program::constructed;

/// The most ancestors that are looked at.
const MAX_ANCESTORS: usize = 8;

/// Whether a constructor's parameter also declares a field.
pub fn is_stored(parameter: &Parameter) -> bool {
    ["accessibility_modifier", "readonly"].iter().any(|it| parameter.whole.child(it).is_some())
}

impl Names<'_> {
    pub fn instance_type(&self, class: &Definition) -> Type {
        let (path, key) = (&class.module.file.path, class.syntax().span().start.to_string());
        let record = self.sources.derived(path, &key, || self.around(class).class_record(class));
        let while_it_is_read = || Arc::new(self.named_class(class));
        Type::Record(record.unwrap_or_else(while_it_is_read))
    }

    /// The type of a class's instances, without a look at what they hold.
    pub fn named_class(&self, class: &Definition) -> RecordType {
        let (syntax, home) = (class.syntax(), class.module.file.path.clone());
        let name = syntax.field("name").or_else(|| given_name(syntax.parent()?));
        RecordType::named(name.map_or("default", Syntax::text).into(), Some(home))
    }

    /// The constructor that a class writes, or else the one that it has anyway.
    pub fn constructor(&self, class: &Definition) -> Reference {
        match members_named(class.syntax(), "constructor").iter().find(|it| !it.is_static) {
            Some(own) => self.around(class).define(own.value).reference(),
            None => {
                let name = Some(self.named_class(class))
                    .filter(|it| self.class_of(it).is_some_and(|it| it.is(class)));
                Reference { name: name.map(|it| it.name).unwrap_or_default(), ..class.reference() }
            }
        }
    }

    /// The class whose instances are of this type.
    pub fn class_of(&self, record: &RecordType) -> Option<Definition> {
        Names::of(self.sources, record.home.as_ref()?)?.class_named(&record.name)
    }

    pub fn class_named(&self, name: &str) -> Option<Definition> {
        self.top_level(name).filter(|it| is_class(it.syntax()))
    }

    /// A class and what it extends, as far as that is in the project.
    pub fn ancestry(&self, class: &Definition) -> Vec<Definition> {
        let parent = |class: &Definition| {
            let parent = self.around(class).symbol(base(class.syntax())?).definition(self)?;
            is_class(parent.syntax()).then_some(parent)
        };
        std::iter::successors(Some(class.clone()), parent).take(MAX_ANCESTORS).collect()
    }

    /// A method or a getter of a class's instances.
    pub fn method(&self, class: &Definition, name: &str) -> Option<Definition> {
        self.ancestry(class).iter().find_map(|class| {
            let members = members_named(class.syntax(), name);
            let is_it = |it: &&Member| !it.is_static && it.whole.child("set").is_none();
            let code = members.iter().find(is_it).filter(|it| is_function(it.value))?;
            Some(self.around(class).define(code.value))
        })
    }

    fn class_record(&self, class: &Definition) -> RecordType {
        let (syntax, ancestry) = (class.syntax(), self.ancestry(class));

        let name = syntax.field("name").or_else(|| given_name(syntax.parent()?));
        let calls_unread_code = ancestry.last().is_some_and(|it| base(it.syntax()).is_some());
        let can_be_built = !calls_unread_code
            && syntax.kind() != "abstract_class_declaration"
            && !is_decorated(syntax)
            && name.is_some()
            && self.access(class).is_some();
        let mut fields: Vec<Field> = Vec::new();
        for field in ancestry.iter().flat_map(|it| self.around(it).declared_fields(it.syntax())) {
            if fields.iter().all(|it| it.name != field.name) {
                fields.push(field);
            }
        }
        let declared = RecordType {
            name: name.map_or("default", Syntax::text).into(),
            home: Some(self.file().path.clone()),
            fields,
            build: if can_be_built {
                Build::Constructor("constructor".into())
            } else {
                Build::Impossible
            },
            allowed: None,
            maker: None,
        };
        if !can_be_built {
            return declared;
        }
        let call = Call { reference: Some(self.constructor(class)), ..Call::to("constructor") };
        match TypeScript
            .resolve(self.sources, &call)
            .and_then(|(file, site)| file.lower(self.sources, &site))
        {
            Some(constructor) => constructed(declared, &constructor, self.sources),
            None => RecordType { build: Build::Impossible, ..declared },
        }
    }

    fn declared_fields(&self, class: Syntax) -> Vec<Field> {
        let own = members(class).into_iter().filter(|it| !it.is_static && !is_function(it.value));
        let fields = own.map(|member| {
            let value = member.whole.field("value");
            let value = value.map_or(Value::Undefined, |it| lower::constant(self, it));
            let declared = member.whole.field("type").map(|it| self.annotation(it));
            let ty = declared.unwrap_or_else(|| Declared::like(&value)).ty;
            Field { source: FieldSource::Initial(value), ..Field::new(member.name, ty) }
        });
        fields.collect()
    }

    pub fn enumeration(&self, definition: &Definition) -> Option<Arc<EnumType>> {
        let syntax = Some(definition.syntax()).filter(|it| it.kind() == "enum_declaration")?;
        let (path, names) = (&definition.module.file.path, self.around(definition));
        let read = || {
            let mut members: Vec<(Name, Value)> = Vec::new();
            for member in syntax.field("body")?.children() {
                let value = match (member.field("value"), members.last()) {
                    (Some(value), _) => lower::constant(&names, value),
                    (None, Some((_, before))) => Value::int(before.as_i64()? + 1),
                    (None, None) => Value::int(0),
                };
                let name = key(member.field("name").unwrap_or(member))?;
                members.push((name, Some(value).filter(Value::is_known)?));
            }
            let (name, home) = (syntax.field("name")?.text().into(), Some(path.clone()));
            Some(Arc::new(EnumType { name, home, members, transparent: true }))
        };
        Option::clone(&*self.sources.derived(path, &syntax.span().start.to_string(), read)?)
    }
}

/// What a class extends.
pub fn base(class: Syntax) -> Option<Syntax> {
    let clause = first_child(class.child("class_heritage")?)?;
    match clause.kind() {
        "implements_clause" => None,
        _ => Some(clause.field("value").unwrap_or(clause)),
    }
}
