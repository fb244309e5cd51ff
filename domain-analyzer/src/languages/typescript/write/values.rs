//! Values as expressions.

use itertools::Itertools;

use super::Imports;
use crate::languages::repeats::{repeated_item, spelled_text};
use crate::languages::typescript::meaning;
use crate::languages::typescript::names::Names;
use crate::model::*;

const KEYWORDS: &str = "arguments await break case catch class const continue debugger default \
    delete do else enum eval export extends false finally for function if implements import in \
    instanceof interface let new null package private protected public return static super switch \
    this throw true try typeof var void while with yield";

pub const CAST: &str = " as never";

/// A file's quotes and semicolons.
#[derive(Clone)]
pub struct Style {
    quote: char,
    has_semicolons: bool,
}

impl Style {
    pub fn of(text: &str) -> Self {
        let quote =
            if text.matches('\'').count() > text.matches('"').count() + 1 { '\'' } else { '"' };
        let has_semicolons =
            text.trim().is_empty() || text.lines().any(|it| it.trim_end().ends_with(';'));
        Self { quote, has_semicolons }
    }

    pub fn finish(&self, code: &str) -> String {
        let lines = code
            .split('\n')
            .map(|it| if self.has_semicolons { it } else { it.trim_end_matches(';') });
        lines.collect_vec().join("\n")
    }

    pub fn quoted(&self, text: &str) -> String {
        let escaped = text.chars().map(|character| match character {
            '\n' => r"\n".into(),
            '\t' => r"\t".into(),
            _ if character == self.quote || character == '\\' => format!(r"\{character}"),
            _ if character.is_control()
                || matches!(character, '\u{2028}'..='\u{202e}' | '\u{feff}') =>
            {
                format!(r"\u{:04x}", character as u32)
            }
            _ => character.to_string(),
        });
        format!("{0}{1}{0}", self.quote, escaped.collect::<String>())
    }

    pub fn key(&self, name: &str) -> String {
        match name {
            "__proto__" => format!("[{}]", self.quoted(name)),
            _ if is_word(name) => name.into(),
            _ => self.quoted(name),
        }
    }

    pub fn member(&self, owner: &str, name: &str) -> String {
        if is_word(name) {
            format!("{owner}.{name}")
        } else {
            format!("{owner}[{}]", self.quoted(name))
        }
    }
}

fn is_word(name: &str) -> bool {
    name.starts_with(|it: char| !it.is_numeric())
        && name.chars().all(|it| it.is_alphanumeric() || "_$".contains(it))
}

pub fn is_identifier(name: &str) -> bool {
    is_word(name) && !KEYWORDS.split_whitespace().any(|it| it == name)
}

/// `None` for a value that a test cannot write.
pub fn literal(value: &Value, imports: &mut Imports) -> Option<String> {
    Some(match value {
        Value::Null | Value::Undefined | Value::Bool(_) | Value::Int(_) | Value::Decimal(..) => {
            value.to_string()
        }
        Value::Float(_) => value.to_string().trim_end_matches(".0").into(),
        Value::Text(_) | Value::Char(_) => spelled_text(
            &value.unquoted(),
            |it| imports.style.quoted(it),
            |it, count| format!("{it}.repeat({count})"),
        ),
        Value::Member(of, at) => match class_or_enum(of.home.as_ref(), &of.name, imports) {
            Some(name) => imports.style.member(&name, &of.members[*at].0),
            None => literal(&of.members[*at].1, imports)?,
        },
        Value::List(shape, items) => {
            let array = array(items, imports)?;
            if *shape == Shape::Set { format!("new Set({array})") } else { array }
        }

        Value::Map(entries) => {
            object(entries.iter().map(|(key, it)| (key.unquoted(), it)), imports)?
        }
        Value::Record(..) if value.stubbed().is_some() => match literal(value.stubbed()?, imports)?
        {
            object if object.starts_with('{') => format!("(() => ({object}))"),
            result => format!("(() => {result})"),
        },
        Value::Record(..) if meaning::pairs(value).is_some_and(|it| it.is_empty()) => {
            "new Map()".into()
        }
        Value::Record(..) if value.internal_kind().is_some() => {
            let instant = jiff::Timestamp::from_millisecond(meaning::time(value)?).ok()?;
            format!("new Date({})", imports.style.quoted(&format!("{instant:.3}")))
        }
        Value::Record(of, values) => {
            let fields =
                std::iter::zip(&of.fields, values.iter()).filter(|(it, _)| it.is_settable());
            match of.build {
                Build::Impossible => return None,
                Build::Constructor(_) => {
                    let mut passed = fields.collect_vec();
                    while passed.pop_if(|(field, value)| is_default(field, value)).is_some() {}
                    let class = class_or_enum(of.home.as_ref(), &of.name, imports)?;
                    let arguments = passed.iter().map(|(field, value)| {
                        let code = literal(value, imports)?;
                        Some(cast(
                            code,
                            field.spelled.is_some() && fits(value, &field.ty, imports),
                            imports,
                        ))
                    });
                    let arguments = arguments.collect::<Option<Vec<_>>>()?.join(", ");
                    let is_cast = imports.is_typed && arguments.contains(CAST);
                    let types = is_cast.then(|| open_type_arguments(of, imports)).flatten();
                    format!("new {class}{}({arguments})", types.unwrap_or_default())
                }
                _ => {
                    let written = fields.filter(|(field, value)| !is_default(field, value));
                    object(written.map(|(field, it)| (field.name.to_string(), it)), imports)?
                }
            }
        }
        Value::Unknown | Value::Time(..) | Value::Range { .. } => return None,
        Value::Named(class) if class.home.is_some() => {
            class_or_enum(class.home.as_ref(), &class.name, imports)?
        }
        Value::Named(global) => Some(global.name.to_string()).filter(|it| is_identifier(it))?,
        Value::Bytes(_) => return None,
    })
}

fn array(items: &[Value], imports: &mut Imports) -> Option<String> {
    let Some(item) = repeated_item(items) else {
        let items = items.iter().map(|it| literal(it, imports)).collect::<Option<Vec<_>>>()?;
        return Some(format!("[{}]", items.join(", ")));
    };
    let item = literal(item, imports)?;
    let item = if item.starts_with('{') { format!("({item})") } else { item };
    Some(format!("Array.from({{ length: {} }}, () => {item})", items.len()))
}

/// Tells the compiler to accept a value that it might not.
pub fn cast(code: String, is_accepted: bool, imports: &Imports) -> String {
    if is_accepted || !imports.is_typed { code } else { code + CAST }
}

/// `<any>` for a generic class, whose type the compiler would otherwise take from a cast.
fn open_type_arguments(class: &RecordType, imports: &Imports) -> Option<String> {
    let names = Names::of(imports.project.source.sources, class.home.as_ref()?)?;
    let definition = names.class_named(&class.name)?;
    let parameters = definition.syntax().field("type_parameters")?.children();
    Some(format!("<{}>", parameters.iter().map(|_| "any").join(", ")))
}

pub fn object<'v>(
    entries: impl Iterator<Item = (String, &'v Value)>,
    imports: &mut Imports,
) -> Option<String> {
    let entries = entries.map(|(key, value)| {
        Some(format!("{}: {}", imports.style.key(&key), literal(value, imports)?))
    });
    let entries = entries.collect::<Option<Vec<_>>>()?.join(", ");
    Some(if entries.is_empty() { "{}".into() } else { format!("{{ {entries} }}") })
}

fn is_default(field: &Field, value: &Value) -> bool {
    matches!(&field.source, FieldSource::Argument { default: Some(default), .. } if default == value)
}

pub fn class_or_enum(home: Option<&FilePath>, name: &str, imports: &mut Imports) -> Option<String> {
    let names = Names::of(imports.project.source.sources, home?)?;
    imports.defined(&names.top_level(name)?, name)
}

/// Whether the compiler takes a value's literal for this type.
pub fn fits(value: &Value, ty: &Type, imports: &mut Imports) -> bool {
    match (ty, value) {
        (Type::Any, _) | (Type::Optional(_, Absent::Null | Absent::Either), Value::Null) => true,
        (Type::Optional(_, Absent::Undefined | Absent::Either), Value::Undefined) => true,
        (Type::Optional(inner, _), _) => fits(value, inner, imports),
        (Type::Number | Type::Float, Value::Int(_) | Value::Float(_) | Value::Decimal(..)) => true,
        (Type::Text, Value::Text(_)) | (Type::Bool, Value::Bool(_)) => true,
        (Type::Enum(of), Value::Member(..)) => {
            class_or_enum(of.home.as_ref(), &of.name, imports).is_some()
        }
        (Type::List(_, item), Value::List(Shape::List, items)) => {
            // The compiler forgets the literal types in what a function returns.
            let is_plain = matches!(**item, Type::Number | Type::Float | Type::Text | Type::Bool);
            (is_plain || repeated_item(items).is_none())
                && items.iter().all(|it| fits(it, item, imports))
        }
        (Type::Map(_, item), Value::Map(entries)) => {
            entries.iter().all(|(_, it)| fits(it, item, imports))
        }
        (Type::Record(of), Value::Record(given, _)) if of.home.is_some() => of.name == given.name,
        (Type::Record(of), Value::Record(_, values)) => {
            of.fields.len() == values.len()
                && of.accepts(value)
                && std::iter::zip(&of.fields, values.iter())
                    .all(|(field, it)| fits(it, &field.ty, imports))
        }
        _ => false,
    }
}

/// Whether comparing a result with the literal checks just this value.
pub fn is_comparable(value: &Value) -> bool {
    match value {
        Value::List(_, items) => items.iter().all(is_comparable),
        Value::Map(entries) => entries.iter().all(|(_, it)| is_comparable(it)),
        Value::Record(of, values) => {
            let is_plain =
                |(field, it): (&Field, &Value)| !field.is_settable() || is_comparable(it);
            of.build != Build::Impossible
                && of.home.is_none()
                && std::iter::zip(&of.fields, values.iter()).all(is_plain)
        }
        _ => true,
    }
}
