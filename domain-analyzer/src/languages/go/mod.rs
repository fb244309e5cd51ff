//! Go, with table-driven tests for `go test`.
//!
//! | part | job |
//! |---|---|
//! | `outline` | lists what one file declares and imports |
//! | `names` | finds a declaration in the package, or in another package of the module |
//! | `tables` | tells a table that never changes from a variable |
//! | `types` | reads Go's types, which choose the operations |
//! | `values` | gives the model's type and the zero value for each of them |
//! | `literals` | reads numbers, runes and strings |
//! | `lower` | turns functions and tests into programs |
//! | `natives` | computes the library functions that have no `Op` |
//! | `write` | places and writes tests |
//! | `run` | builds the program that calls the real function |

mod literals;
mod lower;
mod names;
mod natives;
mod outline;
mod run;
mod tables;
#[cfg(test)]
mod tests;
mod types;
mod values;
mod write;

use std::path::Path;
use std::sync::Arc;

use super::{Language, Site, SourceFile, TestRequest};
use crate::files::Sources;
use crate::model::*;

pub struct Go;

const PANIC: &str = "panic";
/// An error that has no name of its own.
const ERROR: &str = "error";

static DIALECT: Dialect = Dialect {
    nothing: (Value::Null, "nil"),
    enforces_types: true,
    integers_are_doubles: false,
    equality_by_value: false,
    shares_objects: false,
    harmless_calls: &[],
    has_null: true,
    errors: |fault| match fault {
        Fault::DivisionByZero | Fault::OutOfRange => &[PANIC],
        _ => &[],
    },
};

/// For runs a pointer is the very record that it points to, and a struct is copied where Go does so.
static DIALECT_FOR_RUNS: Dialect =
    Dialect { shares_objects: true, nothing: (Value::Null, "nil"), ..DIALECT };

impl Language for Go {
    fn name(&self) -> &'static str {
        "go"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn parse(&self, _: &Path, text: &str) -> Option<super::Tree> {
        super::half_typed::parse(text, &tree_sitter_go::LANGUAGE.into())
    }

    fn functions(&self, file: &SourceFile) -> Vec<Site> {
        if outline::is_test(&file.path) { Vec::new() } else { outline::sites(file) }
    }

    fn lower(&self, sources: &Sources, file: &Arc<SourceFile>, site: &Site) -> Option<Program> {
        lower::function(&names::Names::of(sources, &file.path)?, site)
    }

    fn lower_for_runs(&self, sources: &Sources, function: &Program) -> Option<Program> {
        let site = Site {
            name: function.name.clone() + lower::FOR_RUNS,
            span: function.span,
            name_span: function.name_span,
        };
        lower::function(&names::Names::of(sources, &function.path)?, &site)
    }

    fn can_test(
        &self,
        sources: &Sources,
        function: &Program,
        arguments: &[Value],
        outcome: &Expected,
    ) -> bool {
        let case = Case { expected: outcome.clone(), ..Case::open(arguments.to_vec()) };
        names::Names::of(sources, &function.path)
            .is_some_and(|it| write::can_test(it, function, &case))
    }

    fn meaning(&self, _: &Sources, _: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
        let (Need::Call(call), [Value::Map(entries), key]) = (need, operands) else { return None };
        (call.is_built_in && &*call.name == "delete" && key.is_key()).then_some(())?;
        let kept = entries.iter().filter(|(it, _)| it.equals(key) != Some(true)).cloned();
        Some(Meaning::Changes {
            contents: Value::Map(Arc::new(kept.collect())),
            result: Value::Null,
        })
    }

    fn resolve(&self, sources: &Sources, call: &Call) -> Option<(Arc<SourceFile>, Site)> {
        let reference = call.reference.as_ref()?;
        let names = names::Names::of(sources, &reference.file)?;
        let file = &names.outline.file;
        let wanted = reference.name.trim_end_matches(lower::FOR_RUNS);
        let site = file.functions().iter().find(|it| it.name == wanted)?;
        let name = format!("{}{}", reference.name, lower::AS_HELPER);
        Some((file.clone(), Site { name, ..*site }))
    }

    fn may_hold_tests(&self, path: &Path, _source: &Path) -> bool {
        outline::is_test(path)
    }

    fn tests(&self, sources: &Sources, file: &Arc<SourceFile>) -> Vec<Program> {
        names::Names::of(sources, &file.path).map_or_else(Vec::new, |names| lower::tests(&names))
    }

    fn runners(&self) -> &'static [&'static str] {
        &["go"]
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
        _: bool,
    ) -> Option<Name> {
        callee.lines_in(function).any(|line| super::has_word(line, "err")).then(Name::default)
    }

    fn toolchain(&self) -> &'static dyn super::running::Toolchain {
        &Self
    }
}
