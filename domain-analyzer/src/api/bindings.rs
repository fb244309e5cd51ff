//! Finds a spec's function, a function's spec, and the tests of either.

use std::sync::Arc;

use super::document::{Content, Document, no_such, read_spec};
use crate::checks::spec_mismatch::{self, Mismatch};
use crate::files::relative;
use crate::languages::{Language, Site, SourceFile, language_of};
use crate::model::*;
use crate::specs::{Vicinity, format_of};
use crate::study::{Link, Study, shown};
use crate::suite::{cases_if_all, existing_cases, is_mentioned};

/// A subject with its counterpart, if it has one.
pub(super) struct Pair<'a> {
    pub own: Study<'a>,
    pub other: Option<(Study<'a>, Link)>,
}

impl<'a> Pair<'a> {
    pub fn spec(&self) -> Option<&Study<'a>> {
        self.both().find(|study| study.flow.is_none())
    }

    pub fn function(&self) -> Option<&Study<'a>> {
        self.both().find(|study| study.flow.is_some())
    }

    pub fn link(&self) -> Option<&Link> {
        self.other.as_ref().map(|(_, link)| link)
    }

    /// The subject's inputs in a call of the function.
    pub fn inputs(&self, arguments: &[Value]) -> Vec<Value> {
        self.link_of_spec().map_or_else(|| arguments.to_vec(), |it| it.inputs(arguments))
    }

    /// The function's arguments for the subject's inputs.
    pub fn arguments(&self, inputs: &[Value]) -> Vec<Value> {
        self.link_of_spec()
            .map_or_else(|| inputs[..self.own.arity()].to_vec(), |it| it.arguments(inputs))
    }

    /// The link, if the subject is the spec.
    pub fn link_of_spec(&self) -> Option<&Link> {
        self.link().filter(|_| self.own.flow.is_none())
    }

    /// Whether there is a function that a test can call.
    pub fn is_callable(&self) -> bool {
        self.function().and_then(Study::program).is_some_and(|it| it.obstacle.is_none())
    }

    pub fn mismatches(&self) -> Vec<Mismatch> {
        let bound = self.spec().zip(self.function()).zip(self.link());
        bound
            .map(|((spec, function), link)| spec_mismatch::check(spec, function, link))
            .unwrap_or_default()
    }

    /// A result that fails an acceptance test must not be pinned as correct.
    pub fn withdraw_rejected(&self, suite: &mut Suite, cases: &mut [Case]) {
        let Some((spec, link)) = self.spec().zip(self.link()) else { return };
        for (call, case) in std::iter::zip(&mut suite.cases, cases) {
            if let Expected::Returns(value, Origin::CurrentBehaviour | Origin::Run) = &call.expected
                && let Some(test) = spec.rejection(&link.inputs(&call.inputs), value)
            {
                let reason =
                    format!("it returns {}, which fails `ensure {}`", shown(value), test.text);
                call.expected = Expected::todo(reason);
                case.expected = call.expected.clone();
            }
        }
    }

    fn both(&self) -> impl Iterator<Item = &Study<'a>> {
        std::iter::once(&self.own).chain(self.other.iter().map(|(study, _)| study))
    }
}

impl Document<'_> {
    /// The error says why a spec's binding does not hold.
    pub(super) fn pair<'s>(&'s self, own: Study<'s>) -> (Pair<'s>, Option<String>) {
        let other = match (&own.subject.binding, own.program()) {
            (Some(binding), _) => self.bound_function(&own.subject, binding).and_then(|program| {
                let function = Study::of_function(&program, &self.sources);
                Link::new(&own, &function).map(|link| Some((function, link)))
            }),
            (_, Some(program)) => Ok(self.bound_spec(program).and_then(|subject| {
                let spec = Study::of_spec(subject, &self.sources);
                Link::new(&spec, &own).ok().map(|link| (spec, link))
            })),
            _ => Ok(None),
        };
        let problem = other.as_ref().err().cloned();
        (Pair { own, other: other.unwrap_or_default() }, problem)
    }

    /// Of several overloads, the shortest that takes the spec's inputs.
    pub(super) fn bound_function(
        &self,
        spec: &Subject,
        binding: &Binding,
    ) -> Result<Arc<Program>, String> {
        let name = relative(self.path.parent().unwrap_or(&self.path), &binding.path);
        let file = match &self.content {
            Content::Code(own) => Some(own.clone()),
            Content::Spec(..) => SourceFile::open(&self.sources, &binding.path),
        };
        let file = file.ok_or_else(|| match language_of(&binding.path) {
            Some(_) => format!("the file {name} cannot be read"),
            None => format!("{name} is in none of the languages that can be read"),
        })?;
        let known = || file.functions().iter().map(|it| it.name.as_str());
        let function = known().find(|it| *it == binding.function);
        let function = function.or_else(|| known().find(|it| names(binding, it)));
        let function =
            function.ok_or_else(|| format!("in {name} {}", no_such(&binding.function, known())))?;
        let sites = file.functions().iter().filter(|it| it.name == function);
        let mut overloads = Vec::from_iter(sites.filter_map(|it| file.lower(&self.sources, it)));
        overloads.sort_by_cached_key(|it| {
            let spec = Study::of_kept_spec(spec, &self.sources);
            (Link::new(&spec, &Study::of_function(it, &self.sources)).is_err(), it.params.len())
        });
        let first = overloads.into_iter().next();
        first.ok_or_else(|| format!("`{function}` in {name} has a syntax error or no body"))
    }

    fn bound_spec(&self, function: &Program) -> Option<Subject> {
        // The name may fit a method of another class too, or an overload.
        let is_it =
            |it: Arc<Program>| it.name == function.name && it.params.len() == function.params.len();
        self.find_in_specs(&function.path, &function.name, |spec, binding| {
            self.bound_function(spec, binding).is_ok_and(is_it).then(|| spec.clone())
        })
    }

    /// Looks at each spec whose binding fits a function's name.
    fn find_in_specs<T>(
        &self,
        path: &FilePath,
        function: &str,
        look: impl Fn(&Subject, &Binding) -> Option<T>,
    ) -> Option<T> {
        let root = self.sources.root(&self.path);
        let read = |paths: &[FilePath], vicinity: Vicinity| {
            let each = paths.iter().filter_map(|path| {
                let format = format_of(path).filter(|it| it.sought_in() == vicinity)?;
                let text = self.sources.read(path)?;
                format.may_bind(&text).then(|| read_spec(&self.sources, path, format))?
            });
            each.collect::<Vec<_>>()
        };
        let specs = self.sources.memo(&root, "bound specs", || {
            read(&self.sources.project_files(&self.path), Vicinity::Project)
        })?;
        let folder = self.path.parent().unwrap_or(&root).into();
        let beside = self.sources.memo(&folder, "bound sheets", || {
            read(&self.sources.list(&folder), Vicinity::Folder)
        })?;
        let is_for_it = |it: &&Binding| names(it, function) && it.path == *path;
        let subjects = specs.iter().chain(beside.iter()).flat_map(|it| &it.subjects);
        subjects
            .filter(|it| it.machine.is_none())
            .find_map(|it| look(it, it.binding.as_ref().filter(is_for_it)?))
    }

    pub(super) fn language_of(&self, function: &Program) -> Option<&'static dyn Language> {
        match &self.content {
            Content::Code(file) => Some(file.language),
            Content::Spec(..) => language_of(&function.path),
        }
    }

    pub(super) fn calls_of(&self, function: &Program) -> Vec<ExistingCase> {
        self.language_of(function)
            .map(|it| existing_cases(&self.sources, it, function))
            .unwrap_or_default()
    }

    /// It goes by names alone, and so does not need the function to be lowered.
    pub(super) fn may_have_spec_or_tests(&self, file: &SourceFile, site: &Site) -> bool {
        is_mentioned(&self.sources, file.language, &file.path, &site.name)
            || self.find_in_specs(&file.path, &site.name, |_, _| Some(())).is_some()
    }

    /// Whether a test file has the function's name in it.
    pub(super) fn is_mentioned(&self, function: &Program) -> bool {
        let language = self.language_of(function);
        language.is_some_and(|it| is_mentioned(&self.sources, it, &function.path, &function.name))
    }

    /// As [`Self::tests`], but `None` if one of them may be any case at all.
    pub(super) fn readable_tests(&self, pair: &Pair) -> Option<Vec<ExistingCase>> {
        match pair.own.program() {
            Some(it) if pair.other.is_none() => {
                cases_if_all(&self.sources, self.language_of(it)?, it, is_readable)
            }
            _ => Some(self.tests(pair)).filter(|all| all.iter().all(is_readable)),
        }
    }

    /// The user's cases, in terms of the subject's own inputs.
    pub(super) fn tests(&self, pair: &Pair) -> Vec<ExistingCase> {
        let mut cases = pair
            .function()
            .and_then(Study::program)
            .map(|it| self.calls_of(it))
            .unwrap_or_default();
        if let Some(link) = pair.link_of_spec() {
            cases.iter_mut().for_each(|case| case.inputs = link.inputs(&case.inputs));
        }
        cases
    }
}

fn is_readable(test: &ExistingCase) -> bool {
    test.inputs.iter().any(|it| *it != Value::Unknown)
}

/// A binding may leave out the function's class.
fn names(binding: &Binding, function: &str) -> bool {
    function
        .strip_suffix(&binding.function)
        .is_some_and(|class| class.is_empty() || class.ends_with('.'))
}
