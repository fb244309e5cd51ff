//! One file as it is now, and the subjects in it.

use std::sync::Arc;

use super::{Analyzer, Error};
use crate::files::Sources;
use crate::languages::{LANGUAGES, MAX_FILE_DEPTH, SourceFile, language_of};
use crate::model::{FilePath, Place, Span};
use crate::program::Flow;
use crate::specs::{Editing, Format, Reading, format_named, format_of};
use crate::study::{Study, listed};

pub struct Document<'a> {
    pub(super) sources: Sources<'a>,
    pub(super) path: FilePath,
    text: Arc<str>,
    pub(super) content: Content,
}

#[derive(Clone)]
pub(super) enum Content {
    Spec(&'static dyn Format, Arc<Reading>),
    Code(Arc<SourceFile>),
}

/// A subject's name and place.
#[derive(Clone, Copy)]
pub(super) struct Heading<'a> {
    pub name: &'a str,
    pub span: Span,
    pub name_span: Span,
}

impl<'a> Document<'a> {
    pub(super) fn open(
        sources: Sources<'a>,
        path: &FilePath,
        from: Option<&str>,
    ) -> Result<Self, Error> {
        let (format, language) = match from {
            Some(name) => {
                (format_named(name), LANGUAGES.iter().copied().find(|it| it.name() == name))
            }
            None => (format_of(path), language_of(path)),
        };
        if format.is_none() && language.is_none() {
            return Err(Error(format!(
                "no reader takes this kind of file; there are {}",
                listed(Analyzer::readers())
            )));
        }
        let spec = format
            .and_then(|format| Some(Content::Spec(format, read_spec(&sources, path, format)?)));
        let content =
            spec.or_else(|| SourceFile::open_as(&sources, path, language?).map(Content::Code));
        let text = sources.read(path).ok_or(Error("the file cannot be read".into()))?;
        let too_deep = || Error(format!("it is nested more than {MAX_FILE_DEPTH} levels deep"));
        let content = content.ok_or_else(too_deep)?;
        Ok(Self { sources, path: path.clone(), text, content })
    }

    /// Makes the same document for another thread.
    pub(super) fn twin(&self) -> impl FnOnce() -> Self + Send + use<'a> {
        let (host, cache) = (self.sources.host, self.sources.cache);
        let (path, text, content) = (self.path.clone(), self.text.clone(), self.content.clone());
        move || Self { sources: Sources::new(host, cache), path, text, content }
    }

    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// The subjects of this name, or without one all that have something to test. The error
    /// names the subjects that there are.
    pub fn select(&self, name: Option<&str>) -> Result<Vec<usize>, Error> {
        let headings = self.headings();
        let Some(name) = name.map(|name| name.replace("::", ".")) else {
            return Ok((0..headings.len())
                .filter(|at| self.compares(*at) || self.study_if_conditional(*at).is_some())
                .collect());
        };
        let named = |fits: &dyn Fn(&str) -> bool| {
            (0..headings.len()).filter(|at| fits(headings[*at].name)).collect::<Vec<_>>()
        };
        let mut found = named(&|it| it == name);
        if found.is_empty() {
            found = named(&|it| it.ends_with(&format!(".{name}")));
        }
        if found.is_empty() {
            Err(Error(no_such(&name, headings.iter().map(|it| it.name))))
        } else {
            Ok(found)
        }
    }

    /// The innermost subject that a selection touches.
    pub fn subject_at(&self, selection: Span) -> Option<usize> {
        let touched =
            self.headings().into_iter().enumerate().filter(|(_, it)| it.span.touches(selection));
        touched
            .min_by_key(|(_, it)| (!it.span.contains(selection), it.span.range().len()))
            .map(|(at, _)| at)
    }

    /// Where the name at an offset is defined: in a spec, or the function that a spec is for.
    pub fn definition(&self, offset: usize) -> Option<Place> {
        let Content::Spec(_, reading) = &self.content else { return None };
        let mut bindings =
            reading.subjects.iter().filter_map(|it| Some((it, it.binding.as_ref()?)));
        if let Some((spec, binding)) = bindings.find(|it| it.1.span.touches(Span::at(offset))) {
            let function = self.bound_function(spec, binding).ok()?;
            return Some(Place { path: function.path.clone(), span: function.name_span });
        }
        let span = self.editing()?.occurrences(&self.text, offset)?.definition;
        Some(Place { path: self.path.clone(), span })
    }

    pub fn editing(&self) -> Option<&'static dyn Editing> {
        if let Content::Spec(format, _) = self.content { format.editing() } else { None }
    }

    pub(super) fn headings(&self) -> Vec<Heading<'_>> {
        match &self.content {
            Content::Spec(_, reading) => reading
                .subjects
                .iter()
                .map(|it| Heading { name: &it.name, span: it.span, name_span: it.name_span })
                .collect(),
            Content::Code(file) => file
                .functions()
                .iter()
                .map(|it| Heading { name: &it.name, span: it.span, name_span: it.name_span })
                .collect(),
        }
    }

    /// They end early if the request is cancelled.
    pub(super) fn subjects(&self) -> impl Iterator<Item = usize> {
        (0..self.headings().len()).take_while(|_| !self.sources.host.cancelled())
    }

    /// A result about one subject, which holds no offsets unless it pins their file.
    pub(super) fn kept<T: Send + Sync + 'static>(
        &self,
        subject: usize,
        compute: impl FnOnce() -> T,
    ) -> Option<Arc<T>> {
        self.sources.lasting(&self.path, &subject.to_string(), compute)
    }

    pub(super) fn study(&self, subject: usize) -> Result<Study<'_>, Error> {
        let study = self.study_where(subject, |_| true);
        study.ok_or_else(|| {
            Error("the function has a syntax error, no body, or is nested too deeply".into())
        })
    }

    /// Whether a function has a comparison, even one that only a run can settle.
    fn compares(&self, subject: usize) -> bool {
        let Content::Code(file) = &self.content else { return false };
        file.functions().get(subject).is_some_and(|site| {
            let is_run = |it: std::sync::Arc<crate::model::Program>| {
                crate::model::Library::for_runs(&self.sources, &it).is_some()
            };
            file.has_comparison(site) && file.lower(&self.sources, site).is_some_and(is_run)
        })
    }

    /// A spec, or a function that tests something.
    pub(super) fn study_if_conditional(&self, subject: usize) -> Option<Study<'_>> {
        let study = self.study_where(subject, Flow::may_have_edges);
        study.filter(|it| it.flow.as_ref().is_none_or(Flow::tests_something))
    }

    fn study_where(
        &self,
        subject: usize,
        is_wanted: fn(&crate::model::Program) -> bool,
    ) -> Option<Study<'_>> {
        match &self.content {
            Content::Spec(_, reading) => {
                Some(Study::of_kept_spec(reading.subjects.get(subject)?, &self.sources))
            }
            Content::Code(file) => {
                let program = file.lower(&self.sources, file.functions().get(subject)?)?;
                is_wanted(&program).then(|| Study::of_function(&program, &self.sources))
            }
        }
    }
}

pub(super) fn read_spec(
    sources: &Sources,
    path: &FilePath,
    format: &dyn Format,
) -> Option<Arc<Reading>> {
    let read = sources.update(path, format.name(), |earlier: Option<&(Arc<str>, Arc<Reading>)>| {
        let text = sources.read(path).unwrap_or_default();
        let kept = earlier.and_then(|(before, it)| it.after_edit(format, path, before, &text));
        let reading = kept.unwrap_or_else(|| format.read_among(sources, path, &text));
        (text, Arc::new(reading))
    });
    read.map(|it| it.1.clone())
}

/// Says that a name is not among some others, and which is closest.
pub(super) fn no_such<'n>(name: &str, known: impl Iterator<Item = &'n str> + Clone) -> String {
    const MAX_LISTED: usize = 8;
    let closest = known.clone().min_by_key(|it| strsim::damerau_levenshtein(it, name));
    match closest {
        None => format!("there is no `{name}`, nor any other spec or function"),
        Some(closest) if known.clone().count() > MAX_LISTED => {
            format!("there is no `{name}`; the closest is `{closest}`")
        }
        Some(_) => {
            format!("there is no `{name}`, only {}", listed(known.map(|it| format!("`{it}`"))))
        }
    }
}
