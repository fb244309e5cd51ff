//! Finds the calls of a function in the project's tests.

use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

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
    cases_if_all(sources, language, function, |_| true).unwrap_or_default()
}

/// The same, but `None` at the first that is not of use, which spares reading the other files.
pub fn cases_if_all(
    sources: &Sources,
    language: &'static dyn Language,
    function: &Program,
    is_of_use: impl Fn(&ExistingCase) -> bool,
) -> Option<Vec<ExistingCase>> {
    let files = test_files(sources, language, &function.path);
    let class = class_of(function);
    let (likely, others): (Vec<&TestFile>, Vec<&TestFile>) = files
        .iter()
        .filter(|file| file.words.has(function.called_as()))
        .sorted_by_key(|file| file.path.parent() != function.path.parent())
        .partition(|file| class.is_none_or(|class| file.words.has(class)));
    let read = |files: Vec<&TestFile>| -> Option<Vec<ExistingCase>> {
        let cases = files.into_iter().flat_map(|file| cases_in(sources, language, function, file));
        cases.map(|case| is_of_use(&case).then_some(case)).collect()
    };
    let mut cases = read(likely)?;
    if !cases.iter().any(|case| case.is_sure) {
        return Some(Vec::new());
    }
    cases.extend(read(others)?);
    Some(cases)
}

fn class_of(function: &Program) -> Option<&str> {
    function.name.rsplit('.').nth(1).filter(|_| function.has_receiver())
}

fn cases_in(
    sources: &Sources,
    language: &'static dyn Language,
    function: &Program,
    file: &TestFile,
) -> Vec<ExistingCase> {
    let name = function.called_as();
    let read = || {
        let parsed = SourceFile::open_as(sources, &file.path, language)?;
        let programs = without_idle_helpers(language, language.tests(sources, &parsed));
        Some((TestCode::new(programs), parsed.landmarks()))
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
    let stem = function.path.file_stem().and_then(|it| it.to_str());
    let is_about_it = file.words.has(class_of(function).or(stem).unwrap_or(name));
    // The rounds of a loop share their call.
    let mut callees = HashMap::default();
    let case = |sighting: &Sighting| {
        let is_the_callee = sighting.call.as_ref().and_then(|call| {
            let resolve = || {
                let (file, site) =
                    call.reference.as_ref().and_then(|_| language.resolve(sources, call))?;
                Some(file.path == function.path && site.name_span == function.name_span)
            };
            *callees.entry(Arc::as_ptr(call)).or_insert_with(resolve)
        });
        let (inputs, is_sure) = arguments(function, sighting, is_the_callee, is_about_it)?;
        let typed = std::iter::zip(&function.params, &inputs).map(|(param, it)| param.ty.adopt(it));
        let span = shared.as_ref().map_or(sighting.span, |it| it.follow(sighting.span, landmarks));
        let place = Place { path: file.path.clone(), span };
        Some(ExistingCase { inputs: typed.collect(), place, skipped: sighting.skipped, is_sure })
    };
    sightings.iter().filter_map(case).collect()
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

/// What a sighting gives the function, and whether it surely is a call of it. `is_the_callee` is
/// `None` where the call cannot be followed.
fn arguments(
    function: &Program,
    sighting: &Sighting,
    is_the_callee: Option<bool>,
    is_about_it: bool,
) -> Option<(Vec<Value>, bool)> {
    let (operands, unread) = (&sighting.operands, || vec![Value::Unknown; function.params.len()]);
    let Some(call) = &sighting.call else {
        if operands.len() == function.params.len() && !operands.is_empty() {
            return Some((operands.clone(), is_about_it));
        }
        return (function.kind != FunctionKind::Constructor).then(|| (unread(), false));
    };
    // A method of some object is no free function, though `module.f()` may be one.
    let is_on_an_object = call.receiver.as_ref().is_some_and(|it| {
        !matches!(it.kind, NodeKind::Outside(..) | NodeKind::Apply(Op::Field(_), _))
    });
    match (is_the_callee, function.arguments(call, operands)) {
        (Some(false), _) => None,
        (Some(true), arguments) => Some((arguments.unwrap_or_else(unread), true)),
        (None, Some(_)) if function.kind == FunctionKind::Free && is_on_an_object => {
            Some((unread(), false))
        }
        (None, Some(arguments)) => Some((arguments, is_about_it)),
        (None, None) => call.spread.then(|| (unread(), false)),
    }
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
