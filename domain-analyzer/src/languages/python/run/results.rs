//! Reads the values and errors that the driver reports.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value as Json;

use crate::files::normalize;
use crate::languages::python::names::{Names, Symbol};
use crate::languages::python::natives;
use crate::model::*;

/// The error names the kind of value that no test can write.
pub fn decode(names: &Names, encoded: &Json) -> Result<Value, String> {
    let parts = encoded.as_array().map(Vec::as_slice).unwrap_or_default();
    let (kind, rest) = parts.split_first().ok_or("value")?;
    let (kind, text) = (kind.as_str().unwrap_or_default(), |at: usize| rest.get(at)?.as_str());
    let items = || rest.iter().map(|it| decode(names, it)).collect::<Result<Vec<_>, _>>();
    let value = match (kind, rest) {
        ("plain", [Json::String(text)]) => Some(Value::text(text.as_str())),
        ("plain", [other]) => Some(other.as_bool().map_or(Value::Null, Value::Bool)),
        ("int", _) => text(0).and_then(Num::parse).map(Value::Int),
        ("float", _) => text(0).and_then(|it| it.parse().ok()).map(Value::Float),
        ("decimal", _) => text(0).and_then(natives::parse_decimal),
        ("date", _) => text(0).and_then(|it| Value::parse_time(TimeKind::Date, it)),
        ("time", _) => text(0).and_then(|it| Value::parse_time(TimeKind::TimeOfDay, it)),
        ("duration", [seconds]) => seconds.as_i64().map(|it| Value::Time(TimeKind::Duration, it)),
        ("list", _) => Some(Value::list(items()?)),
        ("tuple", _) => Some(Value::List(Shape::Tuple, Arc::new(items()?))),
        ("set", _) => Some(Value::List(Shape::Set, Arc::new(items()?))),
        ("dict", _) => Some(Value::Map(Arc::new(items()?.into_iter().tuples().collect()))),
        ("member" | "object", [Json::String(file), Json::String(class), content]) => {
            return instance(names, file, class, content).ok_or(class.clone());
        }
        _ => return Err(text(0).unwrap_or("value").to_owned()),
    };
    value.ok_or(kind.to_owned())
}

/// The name under which the function's file, or one that it imports, knows an error.
pub fn error(names: &Names, module: &str, class: &str) -> Name {
    let full = format!("{module}.{class}");
    let is_outside = matches!(names.lookup(class), Symbol::External(it) if it == class);
    let imports_module =
        matches!(names.lookup(&full), Symbol::External(_)) && names.globals.get(module).is_some();
    if is_outside && imports_module { full.into() } else { class.into() }
}

fn instance(names: &Names, file: &str, class: &str, content: &Json) -> Option<Value> {
    let path = normalize(Path::new(file));
    let home = Names::of(names.sources, &path)
        .filter(|_| path.starts_with(names.sources.root(&names.file.path)))?;
    let Symbol::Class(class) = home.lookup(class) else { return None };
    match home.instance_type(&class) {
        Type::Enum(of) => of.member(content.as_str()?),
        Type::Record(of) => {
            let field = |field: &Field| decode(names, content.get(&*field.name)?).ok();
            let values = of.fields.iter().map(|it| field(it).unwrap_or(Value::Unknown)).collect();
            Some(Value::Record(of, Arc::new(values)))
        }
        _ => None,
    }
}
