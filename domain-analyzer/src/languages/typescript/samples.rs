//! Arguments that no type of the model describes: functions, dates, sets and maps.

use std::sync::Arc;

use super::meaning::{date, map};
use super::names::Names;
use super::outline::parameters;
use crate::languages::has_word;
use crate::model::*;

/// 2024-01-31 and 2024-03-01, in milliseconds.
const TIMES: [i64; 2] = [1_706_659_200_000, 1_709_251_200_000];

/// For each parameter, as its annotation or its use suggests.
pub fn of_parameters(names: &Names, function: &Program) -> Vec<Vec<Value>> {
    let syntax = names.file().root().covering(function.span);
    let (written, code) = (parameters(syntax), syntax.field("body").map_or("", |it| it.text()));
    let samples = |param: &Param| {
        let own = written.iter().find(|it| it.pattern.span() == param.span);
        let annotation = own.and_then(|it| it.annotation).map_or("", |it| it.text());
        let is_used = |how: &str| {
            code.contains(&format!("{}{how}", param.name)) && has_word(code, &param.name)
        };
        match param.ty.present() {
            ty if !matches!(ty, Type::Any | Type::Opaque) => Vec::new(),
            _ if annotation.contains("=>") || annotation.is_empty() && is_used("(") => {
                [Value::Bool(true), Value::int(1), Value::text("a"), Value::Undefined]
                    .map(Value::stub)
                    .to_vec()
            }
            _ if has_word(annotation, "Date") || is_used(".getTime(") || is_used(".getUTC") => {
                TIMES.map(date).to_vec()
            }
            _ if annotation.contains("Set<") => vec![Value::List(Shape::Set, Arc::default())],
            _ if annotation.contains("Map<") => vec![map(Vec::new())],
            _ => Vec::new(),
        }
    };
    function.params.iter().map(samples).collect()
}
