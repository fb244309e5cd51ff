//! Checks on a map or a set that a function returns. Their types are read here and nowhere else.

use itertools::Itertools;

use super::super::names::Unit;
use super::super::outline::segments;
use super::super::types::Ty;
use super::checks::is_comparable;
use super::paths::Writer;
use crate::model::{Program, Shape, Value};

impl Writer<'_> {
    /// A pattern whose guard looks up each entry.
    pub fn map_pattern(&mut self, function: &Program, value: &Value) -> Option<String> {
        let item = Unit::open(self.sources, &function.path)?.item_at(function.span)?;
        let written = item.syntax().field("return_type")?;
        let name = segments(written).pop()?;
        ["HashMap", "BTreeMap", "HashSet", "BTreeSet"].contains(&&*name).then_some(())?;
        let arguments = written.field("type_arguments")?.children().into_iter();
        let types = arguments.map(|it| Ty::read(self.sources, &item.inside(), it)).collect_vec();
        let mut code = |value: &Value, at: usize| {
            self.value(value, types.get(at).filter(|it| is_comparable(it))?)
                .filter(|it| !it.contains(".into()"))
        };
        let lookups: Option<Vec<String>> = match value {
            Value::Map(entries) => entries
                .iter()
                .map(|(key, it)| {
                    Some(format!(" && all.get(&{}) == Some(&{})", code(key, 0)?, code(it, 1)?))
                })
                .collect(),
            Value::List(Shape::Set, items) => items
                .iter()
                .map(|it| Some(format!(" && all.contains(&{})", code(it, 0)?)))
                .collect(),
            _ => None,
        };
        lookups.map(|it| format!("ref all if all.len() == {}{}", it.len(), it.concat()))
    }
}
