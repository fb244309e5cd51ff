//! Programming languages. Each lowers its functions and tests to programs, and writes tests.

mod footprint;
mod go;
mod half_typed;
mod java;
mod layout;
mod nodes;
mod parsing;
mod python;
mod repeats;
pub mod running;
mod rust;
mod scopes;
mod screen;
pub mod sequences;
mod source_file;
mod syntax;
mod tree;
mod typescript;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use layout::*;
pub use repeats::is_too_long;
pub use scopes::*;
pub use source_file::*;
pub use syntax::*;
pub use tree::Tree;

use crate::files::Sources;
use crate::model::{Call, Callee, FileEdit, Meaning, Name, Need, Program, Span, Suite, Value};

pub static LANGUAGES: &[&dyn Language] =
    &[&python::Python, &go::Go, &java::Java, &rust::Rust, &typescript::TypeScript];

pub trait Language: Sync {
    /// As `--from` and the settings take it.
    fn name(&self) -> &'static str;

    /// The names that the settings take for it.
    fn names(&self) -> Vec<&'static str> {
        vec![self.name()]
    }

    /// What editors call its dialects, each with its usual ending.
    fn language_ids(&self) -> Vec<(&'static str, &'static str)> {
        vec![(self.name(), self.extensions()[0])]
    }

    fn extensions(&self) -> &'static [&'static str];

    /// `None` past [`MAX_FILE_DEPTH`].
    fn parse(&self, path: &Path, text: &str) -> Option<Tree>;

    /// Every function of a file that is not test code, in order, nested ones too.
    /// It runs on every edit, so it looks at as little as it can.
    fn functions(&self, file: &SourceFile) -> Vec<Site>;

    /// `None` for a function that has a syntax error or no body.
    fn lower(&self, sources: &Sources, file: &Arc<SourceFile>, site: &Site) -> Option<Program>;

    /// See [`crate::model::Library::for_runs`].
    fn lower_for_runs(&self, _sources: &Sources, _function: &Program) -> Option<Program> {
        None
    }

    /// A method lowered as [`Program::is_detached`] says, if a test can call it so.
    fn detached(&self, _sources: &Sources, _method: &Program) -> Option<Program> {
        None
    }

    /// See [`crate::model::Library::can_test`].
    fn can_test(&self, _: &Sources, _: &Program, _: &[Value], _: &crate::model::Expected) -> bool {
        true
    }

    /// Whether a case has an argument that cannot be written, not even in a to-do.
    fn leaves_out(&self, _: &Sources, _: &Program, _: &crate::model::Case) -> bool {
        false
    }

    /// Follows a call's reference through imports, to a file and the function in it.
    fn resolve(&self, sources: &Sources, call: &Call) -> Option<(Arc<SourceFile>, Site)>;

    /// What a run needs to know that depends on its values: the method of an object's own class, or
    /// what a built-in method does to a list.
    fn meaning(
        &self,
        _sources: &Sources,
        _caller: &Program,
        _need: Need,
        _operands: &[Value],
    ) -> Option<Meaning> {
        None
    }

    /// See [`crate::model::Library::samples`].
    fn samples(&self, _sources: &Sources, _function: &Program) -> Option<Vec<Vec<Value>>> {
        None
    }

    /// See [`crate::model::Library::readers`].
    fn readers(
        &self,
        _sources: &Sources,
        _function: &Program,
        _argument: Option<usize>,
    ) -> Option<Vec<Arc<Program>>> {
        None
    }

    /// The text of a file of [`crate::model::BUNDLED`].
    fn bundled(&self, _path: &Path) -> Option<&'static str> {
        None
    }

    /// Whether a file at this path may hold tests for functions of the file `source`.
    fn may_hold_tests(&self, path: &Path, source: &Path) -> bool;

    /// The test code of a file as programs, in which a table of cases is an `Each` around the
    /// body. `assertRaises(E, f, 1)` is a call of `f`, and a callback that the runner calls at once
    /// is part of its test. Helpers are listed too: they are followed from the tests that call
    /// them, or else read with unknown arguments.
    fn tests(&self, sources: &Sources, file: &Arc<SourceFile>) -> Vec<Program>;

    /// Whether one of those runs only if its own file calls it.
    fn is_test_helper(&self, _program: &Program) -> bool {
        false
    }

    /// The test runners that it writes for, as `--format` and the settings take them.
    fn runners(&self) -> &'static [&'static str];

    /// A whole test file for suites of one source file, as it would be at its usual place.
    fn test_module(&self, request: &TestRequest) -> Result<String, String>;

    /// Adds suites of one source file to the project's tests. The edits only insert.
    fn insert_tests(&self, request: &TestRequest) -> Result<Vec<FileEdit>, String>;

    /// Writes the tests of a state machine.
    fn sequences(&self) -> &'static dyn sequences::SequenceWriter;

    /// Whether its tests can make a call fail, at least with some runner.
    fn mocks(&self) -> bool {
        false
    }

    /// The error with which a callee is made to fail. `None` for one that is not worth that.
    fn usual_error(
        &self,
        sources: &Sources,
        function: &Program,
        callee: &Callee,
        is_handled: bool,
    ) -> Option<Name>;

    /// How its real functions are called, when the user asks for that.
    fn toolchain(&self) -> &'static dyn running::Toolchain;
}

/// Where a function is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// With its class, if it has one: `Cart.total`.
    pub name: String,
    pub span: Span,
    pub name_span: Span,
}

pub struct TestRequest<'a> {
    pub sources: &'a Sources<'a>,
    /// At least one, each with a case or more.
    pub suites: &'a [Suite],
    /// One of the language's runners. Without it, the one that the project uses.
    pub runner: Option<&'a str>,
    /// Where new test files go. Without it, where the project keeps them.
    pub folder: Option<PathBuf>,
    /// The files that already test these functions, those with the most cases first.
    pub tested_in: Vec<crate::model::FilePath>,
}

pub fn language_of(path: &Path) -> Option<&'static dyn Language> {
    let extension = path.extension()?.to_str()?.to_ascii_lowercase();
    LANGUAGES.iter().copied().find(|language| language.extensions().contains(&extension.as_str()))
}
