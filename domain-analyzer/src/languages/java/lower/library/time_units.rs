//! Constants that are written as `TimeUnit.MINUTES.toMillis(5)`.

use crate::languages::Syntax;
use crate::languages::java::lower::{Lowering, Typed};
use crate::languages::java::outline::arguments;
use crate::languages::java::types::Ty;
use crate::model::Value;

/// Each with the method that converts to it, and its nanoseconds.
const UNITS: [(&str, &str, i64); 7] = [
    ("NANOSECONDS", "toNanos", 1),
    ("MICROSECONDS", "toMicros", 1_000),
    ("MILLISECONDS", "toMillis", 1_000_000),
    ("SECONDS", "toSeconds", 1_000_000_000),
    ("MINUTES", "toMinutes", 60_000_000_000),
    ("HOURS", "toHours", 3_600_000_000_000),
    ("DAYS", "toDays", 86_400_000_000_000),
];

impl Lowering<'_> {
    pub(in super::super) fn time_conversion(&mut self, call: Syntax) -> Option<Typed> {
        let unit = call.field("object")?.text().strip_prefix("TimeUnit.")?;
        let method = call.field("name")?.text();
        let from = UNITS.iter().find(|it| it.0 == unit)?.2;
        let to = UNITS.iter().find(|it| it.1 == method)?.2;
        (self.names.class_named("TimeUnit")?.qualified_name() == "java.util.concurrent.TimeUnit")
            .then_some(())?;
        let count = self.expression(*arguments(call).first()?).node.value()?.as_i64()?;
        Some(Typed::constant(call.span(), Value::int(count.checked_mul(from)? / to), Ty::LONG))
    }
}
