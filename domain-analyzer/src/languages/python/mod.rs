//! Python, with tests for pytest and unittest.
//!
//! | part | job |
//! |---|---|
//! | `parse` | turns a text into a syntax tree |
//! | `outline` | finds the functions of a file |
//! | `names` | says what a name stands for, through imports and classes |
//! | `types` | reads annotations and classes |
//! | `lower` | turns functions and tests into programs |
//! | `meaning` | says what a call or an operation does with the values of a run |
//! | `library` | models parts of the standard library, in Python |
//! | `natives` | computes the built-in functions that have no `Op` |
//! | `write` | places and writes tests |
//! | `run` | calls the real function |

mod errors;
mod library;
mod lower;
mod meaning;
mod names;
mod natives;
mod outline;
mod parse;
mod run;
#[cfg(test)]
mod tests;
mod types;
mod write;

use std::path::Path;
use std::sync::Arc;

use super::{Language, Site, SourceFile, TestRequest};
use crate::files::Sources;
use crate::model::{
    Call, Callee, Dialect, Expected, FileEdit, Meaning, Name, Need, Program, Value,
};

pub struct Python;

const HARMLESS_CALLS: &[&str] = &[
    "Lock",
    "RLock",
    "Condition",
    "Event",
    "Semaphore",
    "BoundedSemaphore",
    "threading.local",
    "Queue",
    "LifoQueue",
    "PriorityQueue",
    "getLogger",
    "deque",
    "defaultdict",
    "OrderedDict",
    "Counter",
    "WeakSet",
    "WeakKeyDictionary",
    "WeakValueDictionary",
    "itertools.count",
    "StringIO",
    "BytesIO",
    "bytearray",
    "bytes",
    "object",
    "frozenset",
    "set",
    "dict",
    "list",
    "re.compile",
    "datetime.now",
    "utcnow",
    "today",
    "time.time",
    "time_ns",
    "monotonic",
    "perf_counter",
    "uuid4",
    "Random",
    "random.random",
    "getenv",
    "environ.get",
    "getpid",
    "get_ident",
    "getcwd",
    "Path",
    "ExitStack",
];

static DIALECT: Dialect = Dialect {
    nothing: (Value::Null, "None"),
    enforces_types: false,
    integers_are_doubles: false,
    equality_by_value: true,
    shares_objects: true,
    harmless_calls: HARMLESS_CALLS,
    has_null: false,
    errors: errors::of_fault,
};

impl Language for Python {
    fn name(&self) -> &'static str {
        "python"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["py"]
    }

    fn parse(&self, _: &Path, text: &str) -> Option<super::Tree> {
        parse::parse(text)
    }

    fn functions(&self, file: &SourceFile) -> Vec<Site> {
        if outline::is_test_code(file) {
            return Vec::new();
        }
        let mut sites = [outline::sites(file), outline::lambda_sites(file)].concat();
        sites.sort_by_key(|it| it.span.start);
        sites
    }

    fn lower(&self, sources: &Sources, file: &Arc<SourceFile>, site: &Site) -> Option<Program> {
        lower::function(sources, file, site)
    }

    fn detached(&self, sources: &Sources, method: &Program) -> Option<Program> {
        lower::detached(&names::Names::of(sources, &method.path)?, method)
    }

    fn can_test(&self, _: &Sources, _: &Program, arguments: &[Value], outcome: &Expected) -> bool {
        write::can_test(arguments, outcome)
    }

    fn resolve(&self, sources: &Sources, call: &Call) -> Option<(Arc<SourceFile>, Site)> {
        let reference = call.reference.as_ref()?;
        let names = names::Names::of(sources, &reference.file)?;
        let function = match reference.name.rsplit_once('.') {
            Some((property, lower::SETTER)) => names.function(property)?.setter()?,
            _ => names.function(&reference.name)?,
        };
        let mut site = function.site()?;
        if &*call.name == "__init__" {
            site.name += lower::AS_METHOD;
        }
        Some((function.file.clone(), site))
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
        library::text(path)
    }

    fn may_hold_tests(&self, path: &Path, _source: &Path) -> bool {
        outline::has_test_name(path)
    }

    fn tests(&self, sources: &Sources, file: &Arc<SourceFile>) -> Vec<Program> {
        lower::tests(sources, file)
    }

    fn is_test_helper(&self, program: &Program) -> bool {
        let (name, before) =
            (program.short_name().to_lowercase(), &program.text[..program.span.start]);
        let is_decorated = before
            .trim_end()
            .lines()
            .next_back()
            .is_some_and(|it| it.trim_start().starts_with('@') || it.trim() == ")");
        let is_hook =
            ["test", "setup", "teardown", "async", "runtest", "pytest_", "load_tests", "__"]
                .iter()
                .any(|it| name.starts_with(it));
        program.span.of(&program.text).trim_start_matches("async ").starts_with("def ")
            && !is_hook
            && !is_decorated
    }

    fn runners(&self) -> &'static [&'static str] {
        &["pytest", "unittest"]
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
        write::usual_error(&names::Names::of(sources, &function.path)?, callee, is_handled)
    }

    fn toolchain(&self) -> &'static dyn super::running::Toolchain {
        &Self
    }
}
