//! Parsed source files, and the functions in them.

use std::sync::{Arc, OnceLock};

use tree_sitter::{InputEdit, Parser, Point, Tree};

use super::{Language, Site, Syntax, language_of};
use crate::files::{Sources, without_lone_returns};
use crate::model::*;

pub struct SourceFile {
    pub path: FilePath,
    pub text: Arc<str>,
    pub language: &'static dyn Language,
    tree: Tree,
    functions: OnceLock<Vec<Site>>,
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
            let text = sources.read(path)?;
            let source = without_lone_returns(&text);
            let edited = earlier.and_then(Option::as_ref).map(|it| it.tree_edited_to(&source));
            let mut parser = Parser::new();
            parser.set_language(&language.grammar(path)).ok()?;
            let tree = parser.parse(source.as_bytes(), edited.as_ref())?;
            let functions = OnceLock::new();
            Some(Arc::new(Self { path: path.clone(), text, language, tree, functions }))
        };
        Option::clone(&*sources.update(path, language.name(), parse)?)
    }

    pub fn root(&self) -> Syntax<'_> {
        Syntax::new(self.tree.root_node(), &self.text)
    }

    /// Counting from 1.
    pub fn first_error_line(&self) -> Option<usize> {
        let mut place = Some(self.root()).filter(|it| it.has_error())?;
        while let Some(inner) = place.tokens().into_iter().find(|it| it.has_error()) {
            place = inner;
        }
        Some(self.text[..place.span().start].matches('\n').count() + 1)
    }

    pub fn functions(&self) -> &[Site] {
        self.functions.get_or_init(|| self.language.functions(self))
    }

    pub fn lower(self: &Arc<Self>, sources: &Sources, site: &Site) -> Option<Arc<Program>> {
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
            dialect,
        }
    }

    /// This tree, told of the one stretch of bytes in which the new text differs.
    fn tree_edited_to(&self, new: &str) -> Tree {
        let old = without_lone_returns(&self.text);
        let (old, new) = (old.as_bytes(), new.as_bytes());
        let start = std::iter::zip(old, new).take_while(|(a, b)| a == b).count();
        let ends = std::iter::zip(old[start..].iter().rev(), new[start..].iter().rev());
        let same_end = ends.take_while(|(a, b)| a == b).count();
        let point = |before: &[u8]| Point {
            row: before.iter().filter(|byte| **byte == b'\n').count(),
            column: before.iter().rev().take_while(|byte| **byte != b'\n').count(),
        };
        let (old_end_byte, new_end_byte) = (old.len() - same_end, new.len() - same_end);
        let mut tree = self.tree.clone();
        tree.edit(&InputEdit {
            start_byte: start,
            old_end_byte,
            new_end_byte,
            start_position: point(&old[..start]),
            old_end_position: point(&old[..old_end_byte]),
            new_end_position: point(&new[..new_end_byte]),
        });
        tree
    }
}

impl Library for Sources<'_> {
    fn meaning(&self, caller: &Program, need: Need, operands: &[Value]) -> Option<Meaning> {
        language_of(&caller.path)?.meaning(self, caller, need, operands)
    }

    fn function(&self, call: &Call) -> Option<Arc<Program>> {
        let language = language_of(&call.reference.as_ref()?.file)?;
        let (file, site) = language.resolve(self, call)?;
        // By position among its namesakes, so that edits do not leave old entries behind.
        let namesakes = file.functions().iter().filter(|it| it.name == site.name);
        let key = format!("{} {}", site.name, namesakes.take_while(|it| **it != site).count());
        let lower = || SourceFile::open(self, &file.path)?.lower(self, &site);
        Option::clone(&*self.memo(&file.path, &key, lower)?)
    }
}
