//! Objects of the JDK that a test can pass.

use std::sync::Arc;

use crate::languages::java::meaning::{class_literal, jdk_object};
use crate::languages::java::types::Ty;
use crate::model::*;

/// The types that each serves for, its class, and its code, in which `%` is the class.
const OBJECTS: &[(&str, &str, &str)] = &[
    ("StringBuilder Appendable", "java.lang.StringBuilder", "new %()"),
    ("StringBuffer", "java.lang.StringBuffer", "new %()"),
    ("StringWriter Writer", "java.io.StringWriter", "new %()"),
    ("StringReader Reader", "java.io.StringReader", "new %(\"\")"),
    ("ByteArrayOutputStream OutputStream", "java.io.ByteArrayOutputStream", "new %()"),
    ("ByteArrayInputStream InputStream", "java.io.ByteArrayInputStream", "new %(new byte[0])"),
    ("RuntimeException Exception Throwable", "java.lang.RuntimeException", "new %()"),
    ("Locale", "java.util.Locale", "%.ROOT"),
    ("Random", "java.util.Random", "new %(0)"),
    ("Date", "java.util.Date", "new %(0)"),
    ("Charset", "java.nio.charset.Charset", "%.forName(\"UTF-8\")"),
    ("Runnable", "java.lang.Runnable", "(%) () -> {}"),
    ("Consumer", "java.util.function.Consumer", "(%) any -> {}"),
    ("Predicate", "java.util.function.Predicate", "(%) any -> true"),
    ("Supplier", "java.util.function.Supplier", "(%) () -> null"),
    ("Function", "java.util.function.Function", "(%) any -> null"),
    ("Comparator", "java.util.Comparator", "(%) (one, other) -> 0"),
];

pub fn samples(ty: &Ty) -> Vec<Value> {
    if ty.is("Class") {
        return ["java.lang.String", "java.lang.Integer", "int"].map(class_literal).to_vec();
    }
    let is_wanted = |types: &str, class: &str| {
        // `java.sql.Date` is another.
        types.split(' ').any(|it| ty.is(it))
            && matches!(ty, Ty::Library(name, _) if name[..7.min(name.len())] == class[..7])
    };
    let sample = |(_, class, code): &(&str, &str, &str)| {
        let Value::Record(of, state) = jdk_object(class, Value::text("")) else { return None };
        let of = RecordType { build: Build::Constructor((*code).into()), ..RecordType::clone(&of) };
        Some(Value::Record(Arc::new(of), state))
    };
    OBJECTS.iter().filter(|it| is_wanted(it.0, it.1)).filter_map(sample).collect()
}
