//! Java, with tests for JUnit 5.
//!
//! | part | job |
//! |---|---|
//! | `outline` | lists the classes and members of a file |
//! | `names` | finds classes, fields and overloads, through imports and inheritance |
//! | `types` | Java's static types, and what a test can build of them |
//! | `literals`, `regex` | read what is spelled out |
//! | `lower` | turns methods and tests into programs |
//! | `natives` | computes the library functions that have no `Op` |
//! | `meaning` | answers what depends on the values of a run: their classes, and changes to them |
//! | `samples` | finds objects that a test can pass, by trying constructors, factories and subclasses |
//! | `readers` | lists the getters by which a test sees an object |
//! | `write` | places and writes tests |
//! | `run` | builds the program that calls the real function |

mod literals;
mod lower;
mod meaning;
mod names;
mod natives;
mod outline;
mod readers;
mod regex;
mod run;
mod samples;
#[cfg(test)]
mod tests;
mod types;
mod write;

use std::path::Path;
use std::sync::Arc;

use super::{Language, Site, SourceFile, TestRequest};
use crate::files::Sources;
use crate::model::{Call, Callee, Dialect, Fault, FileEdit, Meaning, Name, Need, Program, Value};
use names::{Method, Unit};
use outline::Outline;

pub struct Java;

static DIALECT: Dialect = Dialect {
    nothing: (Value::Undefined, "nothing"),
    enforces_types: true,
    integers_are_doubles: false,
    equality_by_value: false,
    shares_objects: true,
    harmless_calls: &[],
    has_null: true,
    errors: exceptions,
};

fn exceptions(fault: Fault) -> &'static [&'static str] {
    macro_rules! unchecked {
        ($($name:literal),+) => { &[$($name),+, "RuntimeException", "Exception"] };
    }
    match fault {
        Fault::DivisionByZero | Fault::Overflow => unchecked!("ArithmeticException"),
        Fault::OutOfRange => unchecked!(
            "IndexOutOfBoundsException",
            "ArrayIndexOutOfBoundsException",
            "StringIndexOutOfBoundsException"
        ),
        Fault::BadValue => unchecked!("NumberFormatException", "IllegalArgumentException"),
        Fault::WrongType | Fault::MissingKey => unchecked!("NullPointerException"),
        Fault::MissingField | Fault::Unassigned => &[],
    }
}

impl Language for Java {
    fn name(&self) -> &'static str {
        "java"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["java"]
    }

    fn parse(&self, _: &Path, text: &str) -> Option<super::Tree> {
        super::half_typed::parse(text, &tree_sitter_java::LANGUAGE.into())
    }

    fn functions(&self, file: &SourceFile) -> Vec<Site> {
        let outline = Outline::of(file.root());
        if outline.is_test_code() {
            return Vec::new();
        }
        let mut sites = outline.sites();
        sites.extend(lower::lambda_sites(file, &outline));
        sites.sort_by_key(|site| site.span.start);
        sites
    }

    fn lower(&self, sources: &Sources, file: &Arc<SourceFile>, site: &Site) -> Option<Program> {
        let unit = Unit::of(sources, &file.path)?;
        match unit.method_at(site.name_span) {
            Some(method) => lower::method(sources, &method, types::MAX_DEPTH),
            None => lower::lambda(sources, &unit, site),
        }
    }

    fn resolve(&self, sources: &Sources, call: &Call) -> Option<(Arc<SourceFile>, Site)> {
        let method = Method::referred(sources, call.reference.as_ref()?)?;
        Some((method.class.unit.file.clone(), method.class.site(&method)))
    }

    fn meaning(
        &self,
        sources: &Sources,
        caller: &Program,
        need: Need,
        operands: &[Value],
    ) -> Option<Meaning> {
        match need {
            Need::Call(call) => meaning::of_call(sources, call, operands),
            Need::Outside(variable) => meaning::statics::value(sources, caller, variable),
            _ => None,
        }
    }

    fn samples(&self, sources: &Sources, function: &Program) -> Option<Vec<Vec<Value>>> {
        Some(samples::of_parameters(sources, &Method::of(sources, function)?, function))
    }

    fn readers(
        &self,
        sources: &Sources,
        function: &Program,
        argument: Option<usize>,
    ) -> Option<Vec<Arc<Program>>> {
        let method = Method::of(sources, function)?;
        let ty = method.seen_type(sources, argument)?;
        let is_record =
            matches!(&ty, types::Ty::Class(it) if it.kind == outline::ClassKind::Record);
        let is_compared = is_record && argument.is_none()
            || ty.unboxed().is_some()
            || ty.is("String")
            || ty.is("Optional");
        (!is_compared).then(|| {
            readers::of(sources, &method.class, &ty).into_iter().map(|it| it.program).collect()
        })
    }

    fn may_hold_tests(&self, path: &Path, _source: &Path) -> bool {
        write::is_test_path(path)
    }

    fn tests(&self, sources: &Sources, file: &Arc<SourceFile>) -> Vec<Program> {
        Unit::of(sources, &file.path).map_or(Vec::new(), |unit| lower::tests(sources, &unit))
    }

    fn runners(&self) -> &'static [&'static str] {
        &["junit"]
    }

    fn test_module(&self, request: &TestRequest) -> Result<String, String> {
        write::test_module(request)
    }

    fn insert_tests(&self, request: &TestRequest) -> Result<Vec<FileEdit>, String> {
        write::insert_tests(request)
    }

    fn sequences(&self) -> &'static dyn super::sequences::SequenceWriter {
        &write::sequences::Writer
    }

    fn usual_error(
        &self,
        _: &Sources,
        function: &Program,
        callee: &Callee,
        is_handled: bool,
    ) -> Option<Name> {
        let passes_errors_on = super::has_word(function.span.of(&function.text), "throws");
        (is_handled || passes_errors_on && callee.written.contains('.')).then(Name::default)
    }

    fn toolchain(&self) -> &'static dyn super::running::Toolchain {
        &Self
    }
}
