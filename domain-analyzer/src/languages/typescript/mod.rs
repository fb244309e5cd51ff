//! TypeScript and JavaScript, with tests for Vitest, Jest and node:test.
//!
//! | part | job |
//! |---|---|
//! | `outline` | finds the functions of a file |
//! | `literals` | reads numbers, strings and regular expressions |
//! | `names` | says what a name stands for, through scopes, imports and exports |
//! | `types` | reads annotations, enums and classes |
//! | `lower` | turns functions and tests into programs |
//! | `meaning` | says what a call or an operation does with the values of a run |
//! | `samples` | suggests functions, dates and collections as arguments |
//! | `natives` | computes the built-in functions that have no `Op` |
//! | `write` | places and writes tests |
//! | `run` | builds the program that calls the real function |

mod literals;
mod lower;
mod meaning;
mod names;
mod natives;
mod outline;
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
use crate::model::{Call, Callee, Dialect, FileEdit, Meaning, Name, Need, Program, Value};
use names::Names;

pub struct TypeScript;

static DIALECT: Dialect = Dialect {
    nothing: (Value::Undefined, "undefined"),
    enforces_types: false,
    integers_are_doubles: true,
    equality_by_value: false,
    shares_objects: true,
    harmless_calls: &[],
    has_null: false,
    // Where other languages fail, JavaScript mostly goes on with NaN or undefined.
    errors: |_| &[],
};

impl Language for TypeScript {
    fn name(&self) -> &'static str {
        "typescript"
    }

    fn names(&self) -> Vec<&'static str> {
        vec![self.name(), "javascript"]
    }

    fn language_ids(&self) -> Vec<(&'static str, &'static str)> {
        let ids = ["typescript", "typescriptreact", "javascript", "javascriptreact"];
        std::iter::zip(ids, ["ts", "tsx", "js", "jsx"]).collect()
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"]
    }

    fn parse(&self, path: &Path, text: &str) -> Option<super::Tree> {
        let grammar = match extension(path).as_str() {
            "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
            "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
            _ => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        };
        super::half_typed::parse(text, &grammar.into())
    }

    fn functions(&self, file: &SourceFile) -> Vec<Site> {
        if outline::has_test_name(&file.path) { Vec::new() } else { outline::sites(file) }
    }

    fn lower(&self, sources: &Sources, file: &Arc<SourceFile>, site: &Site) -> Option<Program> {
        lower::function(&Names::of(sources, &file.path)?, site)
    }

    fn resolve(&self, sources: &Sources, call: &Call) -> Option<(Arc<SourceFile>, Site)> {
        let reference = call.reference.as_ref()?;
        let names = Names::of(sources, &reference.file)?;
        let site = match reference.name.parse::<usize>() {
            Ok(number) => names.file().functions().get(number)?.clone(),
            // The constructor that a class does not write goes by the name of the class.
            Err(_) => outline::implicit_constructor(names.class_named(&reference.name)?.syntax()),
        };
        Some((names.file().clone(), site))
    }

    fn meaning(
        &self,
        sources: &Sources,
        caller: &Program,
        need: Need,
        operands: &[Value],
    ) -> Option<Meaning> {
        meaning::of(sources, caller, need, operands)
    }

    fn bundled(&self, path: &Path) -> Option<&'static str> {
        meaning::bundled(path)
    }

    fn samples(&self, sources: &Sources, function: &Program) -> Option<Vec<Vec<Value>>> {
        Some(samples::of_parameters(&Names::of(sources, &function.path)?, function))
    }

    fn may_hold_tests(&self, path: &Path, _source: &Path) -> bool {
        outline::has_test_name(path) || outline::is_in_test_folder(path)
    }

    fn tests(&self, sources: &Sources, file: &Arc<SourceFile>) -> Vec<Program> {
        Names::of(sources, &file.path).map(|names| lower::tests(&names)).unwrap_or_default()
    }

    fn is_test_helper(&self, program: &Program) -> bool {
        program.name != outline::ANONYMOUS && program.obstacle.is_some()
    }

    fn runners(&self) -> &'static [&'static str] {
        &["vitest", "jest", "node"]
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

    fn mocks(&self) -> bool {
        true
    }

    fn usual_error(
        &self,
        sources: &Sources,
        function: &Program,
        callee: &Callee,
        is_handled: bool,
    ) -> Option<Name> {
        write::usual_error(&Names::of(sources, &function.path)?, function, callee, is_handled)
    }

    fn toolchain(&self) -> &'static dyn super::running::Toolchain {
        &Self
    }
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn is_typed(path: &Path) -> bool {
    extension(path).contains("ts")
}
