//! Finds the calls of a function in the project's tests.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::FixedState;

use crate::files::Sources;
use crate::languages::{Language, SourceFile};
use crate::model::*;
use crate::program::{Sighting, TestCode};

/// The cases of each test file that calls the function. Calls that may be of a namesake are
/// listed only along with others, and not as sure.
pub fn existing_cases(
    sources: &Sources,
    language: &'static dyn Language,
    function: &Program,
) -> Vec<ExistingCase> {
    let Some(files) = sources
        .memo(&function.path, "test files", || test_files(sources, language, &function.path))
    else {
        return Vec::new();
    };
    let name = function.called_as();
    let class = function.name.rsplit('.').nth(1).filter(|_| function.has_receiver());
    let (likely, others): (Vec<&TestFile>, Vec<&TestFile>) = files
        .iter()
        .filter(|file| file.words.has(name))
        .partition(|file| class.is_none_or(|class| file.words.has(class)));
    let cases_in = |file: &&TestFile| {
        let read = || {
            let parsed = SourceFile::open_as(sources, &file.path, language)?;
            Some(TestCode::new(language.tests(sources, &parsed)))
        };
        let scout = || {
            Some(Option::as_ref(&*sources.memo(&file.path, "tests", read)?)?.scout(name, sources))
        };
        let sightings = sources.memo(&file.path, name, scout);
        let is_about_it = file
            .words
            .has(class.or(function.path.file_stem().and_then(|it| it.to_str())).unwrap_or(name));
        let seen = sightings.iter().flat_map(|it| it.iter()).flatten();
        seen.filter_map(|sighting| as_case(sources, function, sighting, &file.path, is_about_it))
            .collect::<Vec<_>>()
    };
    let mut cases: Vec<ExistingCase> = likely.iter().flat_map(cases_in).collect();
    if !cases.iter().any(|case| case.is_sure) {
        return Vec::new();
    }
    cases.extend(others.iter().flat_map(cases_in));
    cases
}

fn as_case(
    sources: &Sources,
    function: &Program,
    sighting: &Sighting,
    path: &FilePath,
    is_about_it: bool,
) -> Option<ExistingCase> {
    let unread = || vec![Value::Unknown; function.params.len()];
    let (inputs, is_sure) = match &sighting.call {
        None if sighting.operands.len() == function.params.len()
            && !sighting.operands.is_empty() =>
        {
            (sighting.operands.clone(), is_about_it)
        }
        None if function.kind == FunctionKind::Constructor => return None,
        None => (unread(), false),
        Some(call) => {
            match (sources.function(call), function.arguments(call, &sighting.operands)) {
                (Some(callee), _) if !callee.is(function) => return None,
                (Some(_), arguments) => (arguments.unwrap_or_else(unread), true),
                // A method of some object is no free function, though `module.f()` may be one.
                (None, Some(_))
                    if function.kind == FunctionKind::Free
                        && call.receiver.as_ref().is_some_and(|it| {
                            !matches!(
                                it.kind,
                                NodeKind::Outside(..) | NodeKind::Apply(Op::Field(_), _)
                            )
                        }) =>
                {
                    (unread(), false)
                }
                (None, Some(arguments)) => (arguments, is_about_it),
                (None, None) => (call.spread.then(unread)?, false),
            }
        }
    };
    let typed = std::iter::zip(&function.params, &inputs).map(|(param, it)| param.ty.adopt(it));
    Some(ExistingCase {
        inputs: typed.collect(),
        place: Place { path: path.clone(), span: sighting.span },
        skipped: sighting.skipped,
        is_sure,
    })
}

struct TestFile {
    path: FilePath,
    words: Arc<Words>,
}

fn test_files(sources: &Sources, language: &dyn Language, source: &FilePath) -> Vec<TestFile> {
    let listing = sources.project_files(source);
    let own = std::iter::once(source).filter(|_| listing.binary_search(source).is_err());
    let paths = listing.iter().chain(own).filter(|path| language.may_hold_tests(path, source));
    let with_words = |path: &FilePath| {
        let words =
            sources.memo(path, "words", || Words::of(&sources.read(path).unwrap_or_default()))?;
        Some(TestFile { path: path.clone(), words })
    };
    paths.filter_map(with_words).collect()
}

/// The names in a file, so that most files are never parsed.
struct Words(HashSet<u64>);

impl Words {
    fn of(text: &str) -> Self {
        let words = text.split(|it: char| !it.is_alphanumeric() && it != '_' && it != '$');
        Self(
            words
                .filter(|word| !word.is_empty())
                .map(|word| FixedState::default().hash_one(word))
                .collect(),
        )
    }

    fn has(&self, word: &str) -> bool {
        self.0.contains(&FixedState::default().hash_one(word))
    }
}
