//! Rust, with `#[test]` functions.
//!
//! | part | job |
//! |---|---|
//! | `outline` | lists the items of a file |
//! | `modules`, `names` | say what a path stands for |
//! | `types`, `records`, `builders`, `makers` | read types, and say how a test builds their values |
//! | `stand_ins` | picks the types and values that a test gives where any would do |
//! | `literals`, `natives` | read literals, and compute what has no `Op` |
//! | `impls`, `instances`, `bounds`, `features` | for runs: find methods, give generics their types, settle `#[cfg]` |
//! | `macro_rules`, `expanded` | for runs: expand macros, and add the items that they declare |
//! | `prelude`, `intrinsics` | for runs: the standard library, as Rust that is lowered like the user's |
//! | `lower` | turns functions and tests into programs |
//! | `macro_tests` | notes what the tests inside macros call |
//! | `write` | places and writes tests |
//! | `run` | builds the program that calls the real function |

mod bounds;
mod builders;
mod expanded;
mod features;
mod impls;
mod instances;
mod intrinsics;
mod literals;
mod lower;
mod macro_rules;
mod macro_tests;
mod makers;
mod modules;
mod names;
mod natives;
mod outline;
mod prelude;
mod records;
mod run;
mod stand_ins;
mod types;
mod write;

use std::path::Path;
use std::sync::Arc;

use super::{Language, Site, SourceFile, TestRequest};
use crate::files::Sources;
use crate::model::{
    Call, Callee, Case, Dialect, Expected, FileEdit, Meaning, Name, Need, Program, Value,
};
use names::Unit;
use outline::Outline;

pub struct Rust;

/// Ends the name of a generic function that is lowered for its callers, who choose its types.
const AS_HELPER: &str = " (called)";
/// Ends the name of a function that a program for runs calls.
const FOR_RUNS: &str = " (run)";
const PANIC: &str = "panic";
const DEBUG_PANIC: &str = "panic in a debug build";
/// The call that tells whether `debug_assert!` is on, as it is when tests run.
const IS_DEBUG_BUILD: &str = "<debug assertions>";
/// A returned error. Where its variant is known it is `Err(Refusal::TooYoung)`.
const ERR: &str = "Err";

static DIALECT: Dialect = Dialect {
    nothing: (Value::Null, "()"),
    enforces_types: true,
    integers_are_doubles: false,
    equality_by_value: true,
    shares_objects: false,
    harmless_calls: &[],
    has_null: false,
    errors: |_| &[],
};

impl Language for Rust {
    fn name(&self) -> &'static str {
        "rust"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["rs"]
    }

    fn parse(&self, _: &Path, text: &str) -> Option<super::Tree> {
        super::half_typed::parse(text, &tree_sitter_rust::LANGUAGE.into())
    }

    fn functions(&self, file: &SourceFile) -> Vec<Site> {
        let outline = Outline::of(file);
        let functions = outline.functions().filter(|(_, it)| !it.is_test);
        let mut sites: Vec<Site> = functions.map(|(at, _)| outline.site(at)).collect();
        sites.extend(lower::closure_sites(file, &outline));
        sites.sort_by_key(|site| site.span.start);
        sites
    }

    fn lower(&self, sources: &Sources, file: &Arc<SourceFile>, site: &Site) -> Option<Program> {
        let unit = Unit::open(sources, &file.path)?;
        match file.root().covering(site.span).kind() {
            "closure_expression" => lower::closure(sources, &unit, site),
            _ if site.name.ends_with(FOR_RUNS) => {
                lower::function(sources, &unit.item_at(site.span)?.bound(Vec::new()))
            }
            _ if site.name.ends_with(AS_HELPER) => {
                lower::function(sources, &unit.item_at(site.span)?)
            }
            _ => lower::function(sources, &unit.item_at(site.span)?.as_tested()),
        }
    }

    fn lower_for_runs(&self, sources: &Sources, function: &Program) -> Option<Program> {
        let item = Unit::open(sources, &function.path)?.item_at(function.span)?;
        (item.span == function.span).then_some(())?;
        lower::function(sources, &item.instance(sources)?)
    }

    fn can_test(
        &self,
        sources: &Sources,
        function: &Program,
        arguments: &[Value],
        outcome: &Expected,
    ) -> bool {
        write::can_test(sources, function, arguments, outcome)
    }

    fn leaves_out(&self, sources: &Sources, function: &Program, case: &Case) -> bool {
        write::leaves_out(sources, function, case)
    }

    fn resolve(&self, sources: &Sources, call: &Call) -> Option<(Arc<SourceFile>, Site)> {
        let reference = call.reference.as_ref()?;
        let unit = Unit::open(sources, &reference.file)?;
        let number = reference.name.trim_end_matches(FOR_RUNS);
        let at = number.parse().ok().filter(|at| *at < unit.outline.entries.len())?;
        let (function, mut site) = (unit.item(at), unit.outline.site(at));
        if reference.name.ends_with(FOR_RUNS) {
            site.name = format!("{} {at}{FOR_RUNS}", site.name);
        } else if function.is_generic()
            || function.owner().is_some_and(|it| it.is_generic())
            || function.takes_impl()
        {
            site.name = format!("{} {at}{AS_HELPER}", site.name);
        }
        Some((unit.file.clone(), site))
    }

    fn meaning(&self, _: &Sources, _: &Program, need: Need, _: &[Value]) -> Option<Meaning> {
        matches!(need, Need::Call(call) if &*call.name == IS_DEBUG_BUILD)
            .then_some(Meaning::Gives(Value::Bool(true)))
    }

    fn may_hold_tests(&self, path: &Path, source: &Path) -> bool {
        let encloses = path.parent().is_some_and(|folder| source.starts_with(folder));
        path == source
            || modules::has_test_name(path)
            || (encloses && modules::owns_its_folder(path))
    }

    fn tests(&self, sources: &Sources, file: &Arc<SourceFile>) -> Vec<Program> {
        let Some(unit) = Unit::open(sources, &file.path) else { return Vec::new() };
        let tests = unit.outline.functions().filter(|(_, it)| it.is_test);
        let programs = tests.filter_map(|(at, _)| lower::function(sources, &unit.item(at)));
        programs.chain(macro_tests::programs(file)).collect()
    }

    fn runners(&self) -> &'static [&'static str] {
        &["cargo"]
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
        let signs = [
            ")?",
            "match ",
            "let Ok(",
            "let Err(",
            ".map_err(",
            ".unwrap_or",
            ".is_err()",
            ".is_ok()",
            ".ok()",
        ];
        callee
            .lines_in(function)
            .any(|line| signs.iter().any(|it| line.contains(it)))
            .then(Name::default)
    }

    fn toolchain(&self) -> &'static dyn super::running::Toolchain {
        &Self
    }
}
