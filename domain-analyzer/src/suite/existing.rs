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
    let files = test_files(sources, language, &function.path);
    let name = function.called_as();
    let class = function.name.rsplit('.').nth(1).filter(|_| function.has_receiver());
    let (likely, others): (Vec<&TestFile>, Vec<&TestFile>) = files
        .iter()
        .filter(|file| file.words.has(name))
        .partition(|file| class.is_none_or(|class| file.words.has(class)));
    let cases_in = |file: &&TestFile| {
        let read = || {
            let parsed = SourceFile::open_as(sources, &file.path, language)?;
            Some((
                TestCode::new(without_idle_helpers(language, language.tests(sources, &parsed))),
                parsed.landmarks(),
            ))
        };
        let scout = || {
            let code = sources.lasting(&file.path, "tests", read)?;
            let (code, landmarks) = Option::as_ref(&code)?;
            Some((code.scout(name, sources), landmarks.clone()))
        };
        let kept = sources.lasting(&file.path, name, scout);
        let Some((sightings, landmarks)) = kept.as_deref().and_then(Option::as_ref) else {
            return Vec::new();
        };
        // Tests that share a file with functions move when those are edited.
        let shared = (!landmarks.is_empty())
            .then(|| SourceFile::open_as(sources, &file.path, language))
            .flatten();
        let place = |span: Span| Place {
            path: file.path.clone(),
            span: shared.as_ref().map_or(span, |it| it.follow(span, landmarks)),
        };
        let is_about_it = file
            .words
            .has(class.or(function.path.file_stem().and_then(|it| it.to_str())).unwrap_or(name));
        let case = |it: &Sighting| as_case(sources, function, it, place(it.span), is_about_it);
        sightings.iter().filter_map(case).collect()
    };
    let mut cases: Vec<ExistingCase> = likely.iter().flat_map(cases_in).collect();
    if !cases.iter().any(|case| case.is_sure) {
        return Vec::new();
    }
    cases.extend(others.iter().flat_map(cases_in));
    cases
}

/// Whether a test file names a function and its class. A constructor goes by its class alone.
pub fn is_mentioned(
    sources: &Sources,
    language: &dyn Language,
    path: &FilePath,
    function: &str,
) -> bool {
    let names =
        function.rsplit('.').take(2).filter(|it| !matches!(*it, "__init__" | "constructor"));
    let words: Vec<u64> = names.map(Words::key).collect();
    let files = test_files(sources, language, path);
    files.iter().any(|file| words.iter().all(|it| file.words.0.contains(it)))
}

/// Leaves out the helpers that nothing names, but for others of their kind.
fn without_idle_helpers(language: &dyn Language, programs: Vec<Program>) -> Vec<Program> {
    let (mut idle, mut used): (Vec<_>, Vec<_>) =
        programs.into_iter().partition(|it| language.is_test_helper(it));
    let Some(text) = idle.first().map(|it| it.text.clone()) else { return used };
    let mut rest = text.as_bytes().to_vec();
    for span in idle.iter().flat_map(|it| [it.span, it.name_span]) {
        rest[span.range()].fill(b' ');
    }
    let mut texts = vec![Words::of([&*String::from_utf8_lossy(&rest)])];
    while let Some(words) = texts.pop() {
        for helper in idle.extract_if(.., |it| words.has(it.short_name())) {
            texts.push(Words::of([helper.span.of(&text)]));
            used.push(helper);
        }
    }
    used.sort_by_key(|it| it.span.start);
    used
}

fn as_case(
    sources: &Sources,
    function: &Program,
    sighting: &Sighting,
    place: Place,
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
    Some(ExistingCase { inputs: typed.collect(), place, skipped: sighting.skipped, is_sure })
}

struct TestFile {
    path: FilePath,
    words: Arc<Words>,
}

/// Those that may test a source file. The others are the same for its whole folder.
struct TestFiles<'a> {
    source: &'a FilePath,
    others: Arc<Vec<TestFile>>,
    own: Option<TestFile>,
}

impl TestFiles<'_> {
    fn iter(&self) -> impl Iterator<Item = &TestFile> {
        let others = self.others.iter().filter(|it| it.path.as_os_str() != self.source.as_os_str());
        others.chain(&self.own)
    }
}

fn test_files<'a>(
    sources: &Sources,
    language: &dyn Language,
    source: &'a FilePath,
) -> TestFiles<'a> {
    let with_words = |path: &FilePath| {
        let read = || Words::of([&*sources.read(path).unwrap_or_default()]);
        Some(TestFile { path: path.clone(), words: sources.lasting(path, "words", read)? })
    };
    let folder = source.parent().unwrap_or(source).into();
    let others = sources.memo(&folder, language.name(), || {
        let (listing, any_source) = (sources.project_files(source), source.with_file_name("*"));
        listing
            .iter()
            .filter(|it| language.may_hold_tests(it, &any_source))
            .filter_map(with_words)
            .collect()
    });
    let read_own = || match SourceFile::open(sources, source) {
        Some(file) => Words::of(file.text_outside_functions()),
        None => Words::of([]),
    };
    let words = language
        .may_hold_tests(source, source)
        .then(|| sources.lasting(source, "own words", read_own));
    let own = words.flatten().map(|words| TestFile { path: source.clone(), words });
    TestFiles { source, others: others.unwrap_or_default(), own }
}

/// The names in a file, so that most files are never parsed.
struct Words(HashSet<u64>);

impl Words {
    fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let is_between = |it: char| !it.is_alphanumeric() && it != '_' && it != '$';
        let words = texts.into_iter().flat_map(|text| text.split(is_between));
        Self(words.filter(|word| !word.is_empty()).map(Self::key).collect())
    }

    fn key(word: &str) -> u64 {
        FixedState::default().hash_one(word)
    }

    fn has(&self, word: &str) -> bool {
        self.0.contains(&Self::key(word))
    }
}
