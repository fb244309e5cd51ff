//! Parsed source files, and the functions in them.

use std::sync::{Arc, OnceLock};

use itertools::Itertools;

use super::tree::Tree;
use super::{Language, Site, Syntax, language_of};
use crate::files::{Shape, Sources};
use crate::model::*;

pub struct SourceFile {
    pub path: FilePath,
    pub text: Arc<str>,
    pub language: &'static dyn Language,
    pub(super) tree: Tree,
    /// In an editor.
    pub(super) is_open: bool,
    pub(super) functions: OnceLock<Vec<Site>>,
    /// Its parts are the functions.
    pub(super) shape: Arc<Shape>,
}

#[derive(Clone)]
pub struct Landmarks(Arc<[usize]>);

impl Landmarks {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl SourceFile {
    /// The file, in the language that its ending names.
    pub fn open(sources: &Sources, path: &FilePath) -> Option<Arc<Self>> {
        Self::open_as(sources, path, language_of(path)?)
    }

    pub fn open_as(
        sources: &Sources,
        path: &FilePath,
        language: &'static dyn Language,
    ) -> Option<Arc<Self>> {
        let parse = |earlier: Option<&Option<Arc<Self>>>| {
            let text = language.bundled(path).map(Arc::from).or_else(|| sources.read(path))?;
            let is_open = sources.host.is_open(path);
            let earlier = earlier.and_then(Option::as_deref).filter(|it| it.is_open && is_open);
            let edited = earlier.and_then(|it| it.edited(&text));
            let file = edited.or_else(|| Self::parse(path, &text, language, is_open))?;
            sources.set_shape(path, &file.shape);
            Some(Arc::new(file))
        };
        Option::clone(&*sources.update(path, language.name(), parse)?)
    }

    pub fn root(&self) -> Syntax<'_> {
        Syntax::root(&self.tree, &self.text)
    }

    /// Counting from 1.
    pub fn first_error_line(&self) -> Option<usize> {
        Some(self.text[..self.tree.first_error?].matches('\n').count() + 1)
    }

    pub fn functions(&self) -> &[Site] {
        self.functions.get_or_init(|| self.language.functions(self))
    }

    /// The number of the function that starts at an offset.
    pub fn function_at(&self, start: usize) -> Option<usize> {
        self.functions().binary_search_by_key(&start, |site| site.span.start).ok()
    }

    /// Among it are the file's own tests.
    pub fn text_outside_functions(&self) -> impl Iterator<Item = &str> {
        let spans =
            self.functions().iter().map(|site| site.span).chain([Span::at(self.text.len())]);
        spans.scan(0, |from, span| {
            let before = Span::new(*from, span.start).of(&self.text);
            *from = span.end.max(*from);
            Some(before)
        })
    }

    /// Where the functions of an open file end.
    pub fn landmarks(&self) -> Landmarks {
        let sites = if self.is_open { self.functions() } else { &[] };
        Landmarks(sites.iter().map(|site| site.span.end).collect())
    }

    /// Where a span outside all functions is now, given a version of the same shape that had it.
    pub fn follow(&self, span: Span, then: &Landmarks) -> Span {
        let ends =
            std::iter::zip(&*then.0, self.functions()).filter(|(end, _)| **end <= span.start);
        let Some((then, site)) = ends.max_by_key(|(end, _)| **end) else { return span };
        span.moved(*then, site.span.end)
    }

    /// False if no check can warn of a function, unless it has a spec.
    pub fn may_be_faulty(&self, site: &Site) -> bool {
        super::screen::may_be_faulty(self.root().covering(site.span))
    }

    pub fn has_comparison(&self, site: &Site) -> bool {
        let mut is_found = false;
        self.root().covering(site.span).walk(|it| {
            is_found |=
                it.field("operator").is_some_and(|it| Cmp::from_symbol(it.text()).is_some());
            !is_found
        });
        is_found
    }

    /// Makes a lasting result depend on the conditions in a function.
    pub fn use_function(&self, sources: &Sources, span: Span) {
        let rely_on = |at| sources.use_part(&self.path, &self.shape, at);
        match self.is_open.then(|| self.function_at(span.start)) {
            Some(Some(at)) => rely_on(at),
            // Such as the constructor that a class has without writing one.
            Some(None) => {
                self.functions().iter().positions(|it| it.span.touches(span)).for_each(rely_on)
            }
            None => {}
        }
    }

    pub fn lower(self: &Arc<Self>, sources: &Sources, site: &Site) -> Option<Arc<Program>> {
        self.use_function(sources, site.span);
        if self.root().covering(site.span).is_too_deep() {
            return None;
        }
        self.language.lower(sources, self, site).map(Arc::new)
    }

    /// A function of this file with no parameters and no declared result, for a lowering to fill in.
    pub fn plain_program(
        &self,
        site: &Site,
        locals: Vec<Local>,
        body: Vec<Stmt>,
        dialect: &'static Dialect,
    ) -> Program {
        Program {
            path: self.path.clone(),
            text: self.text.clone(),
            name: site.name.clone(),
            span: site.span,
            name_span: site.name_span,
            kind: FunctionKind::Free,
            params: Vec::new(),
            locals,
            body,
            result: Type::Any,
            result_spelled: None,
            promises_value: false,
            is_async: false,
            obstacle: None,
            wrapped: false,
            is_generator: false,
            sealed: Default::default(),
            dialect,
        }
    }
}

impl Library for Sources<'_> {
    fn samples(&self, function: &Program) -> Option<Vec<Vec<Value>>> {
        language_of(&function.path)?.samples(self, function)
    }

    fn readers(&self, function: &Program, argument: Option<usize>) -> Option<Vec<Arc<Program>>> {
        language_of(&function.path)?.readers(self, function, argument)
    }

    fn meaning(&self, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
        language_of(&caller.path)?.meaning(self, caller, need, operands)
    }

    fn function(&self, call: &Call) -> Option<Arc<Program>> {
        callee(self, call, |_| true)
    }

    fn helper(&self, call: &Call) -> Option<Arc<Program>> {
        callee(self, call, is_short)
    }

    fn for_runs(&self, function: &Program) -> Option<Arc<Program>> {
        let file = SourceFile::open(self, &function.path)?;
        let key = format!("for runs {}", file.function_at(function.span.start)?);
        let lower = || file.language.lower_for_runs(self, function).map(Arc::new);
        Option::clone(&*self.derived(&file.path, &key, lower)?)
    }

    fn can_test(&self, function: &Program, arguments: &[Value], outcome: &Expected) -> bool {
        language_of(&function.path)
            .is_some_and(|it| it.can_test(self, function, arguments, outcome))
    }
}

fn callee(sources: &Sources, call: &Call, is_wanted: fn(Span) -> bool) -> Option<Arc<Program>> {
    let language = language_of(&call.reference.as_ref()?.file)?;
    let (file, site) = language.resolve(sources, call).filter(|(_, site)| is_wanted(site.span))?;
    // By its number, so that edits do not leave old entries behind.
    let number = file.functions().partition_point(|it| it.span.start < site.span.start);
    let key = format!("{} {number}", site.name);
    let lower = || SourceFile::open(sources, &file.path)?.lower(sources, &site);
    Option::clone(&*sources.memo(&file.path, &key, lower)?)
}
