//! Parses a file, and after an edit no more of it than the edit needs.

use std::sync::{Arc, OnceLock};

use tree_sitter::{InputEdit, Parser, Point};

use super::footprint::footprint;
use super::tree::Tree;
use super::{Language, Site, SourceFile, Syntax};
use crate::files::{Shape, without_lone_returns};
use crate::model::{FilePath, Span, is_short};

impl SourceFile {
    /// Only a file that `is_open` keeps what makes its next parse quick.
    pub(super) fn parse(
        path: &FilePath,
        text: Arc<str>,
        language: &'static dyn Language,
        is_open: bool,
        earlier: Option<&Self>,
    ) -> Option<Self> {
        let (grammar, source) = (language.grammar(path), without_lone_returns(&text));
        let mut parser = Parser::new();
        parser.set_language(&grammar).ok()?;
        let mut parsed = None;
        if let Some((earlier, mut tree)) = earlier.and_then(|it| Some((it, it.editable.clone()?))) {
            let edit = difference(&without_lone_returns(&earlier.text), &source);
            tree.edit(&edit);
            let tree = parser.parse(&*source, Some(&tree))?;
            if let Some(file) = earlier.with_function_edited(&text, &tree, &edit) {
                return Some(file);
            }
            // How the parser gets past an error depends on what it reuses.
            parsed = Some(tree).filter(|it| !it.root_node().has_error());
        }
        let parsed = parsed.or_else(|| parser.parse(&*source, None))?;
        Some(Self {
            path: path.clone(),
            text: text.clone(),
            language,
            tree: Tree::new(parsed.root_node(), &grammar),
            editable: is_open.then_some(parsed),
            functions: OnceLock::new(),
            shape: Arc::new(Shape::default()),
        })
    }

    /// The file after an edit that matters only to one function, and to those that run it.
    fn with_function_edited(
        &self,
        text: &Arc<str>,
        parsed: &tree_sitter::Tree,
        edit: &InputEdit,
    ) -> Option<Self> {
        let edited = Span::new(edit.start_byte, edit.old_end_byte);
        let holds_edit =
            |site: &&Site| site.span.start < edited.start && site.span.contains(edited);
        let moved = |offset: usize| match offset < edited.end {
            true => offset,
            false => offset + edit.new_end_byte - edit.old_end_byte,
        };
        let old = self.root().covering(self.functions().iter().rfind(holds_edit)?.span);
        let (start, end) = (old.span().start, moved(old.span().end));
        let node = parsed.root_node().named_descendant_for_byte_range(start, end)?;
        let is_whole = !old.has_error() && !node.has_error() && !old.is_too_deep();
        if !is_whole || node.byte_range() != (start..end) || node.kind() != old.kind() {
            return None;
        }
        let tree = self.tree.with_replaced(old.at, node);
        let new = Syntax::root(&tree, text).covering(Span::new(start, end));
        if tree.nodes.len() != parsed.root_node().descendant_count()
            || new.is_too_deep()
            || is_short(old.span()) != is_short(new.span())
            || footprint(old, &self.text) != footprint(new, text)
        {
            return None;
        }
        let move_span = |it: Span| Span::new(moved(it.start), moved(it.end));
        let sites = self.functions().iter();
        let changed = sites.clone().enumerate().filter(|(_, site)| holds_edit(site));
        let shape = Arc::new(self.shape.with_changed(changed.map(|(at, _)| at)));
        let sites = sites.map(|it| Site {
            name: it.name.clone(),
            span: move_span(it.span),
            name_span: move_span(it.name_span),
        });
        Some(Self {
            path: self.path.clone(),
            text: text.clone(),
            language: self.language,
            tree,
            editable: Some(parsed.clone()),
            functions: Vec::from_iter(sites).into(),
            shape,
        })
    }
}

/// The one stretch of bytes in which two texts differ.
fn difference(old: &str, new: &str) -> InputEdit {
    const BLOCK: usize = 256;
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let blocks = matching(old.chunks_exact(BLOCK), new.chunks_exact(BLOCK)) * BLOCK;
    let start = blocks + matching(old[blocks..].iter(), new[blocks..].iter());
    let (old_rest, new_rest) = (&old[start..], &new[start..]);
    let blocks = matching(old_rest.rchunks_exact(BLOCK), new_rest.rchunks_exact(BLOCK)) * BLOCK;
    let same_end =
        blocks + matching(old_rest.iter().rev().skip(blocks), new_rest.iter().rev().skip(blocks));
    let (old_end_byte, new_end_byte) = (old.len() - same_end, new.len() - same_end);
    let start_position = after(Point::default(), &old[..start]);
    InputEdit {
        start_byte: start,
        old_end_byte,
        new_end_byte,
        start_position,
        old_end_position: after(start_position, &old[start..old_end_byte]),
        new_end_position: after(start_position, &new[start..new_end_byte]),
    }
}

fn matching<T: PartialEq>(a: impl Iterator<Item = T>, b: impl Iterator<Item = T>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).count()
}

fn after(point: Point, text: &[u8]) -> Point {
    let row = point.row + memchr::memchr_iter(b'\n', text).count();
    let column =
        memchr::memrchr(b'\n', text).map_or(point.column + text.len(), |at| text.len() - at - 1);
    Point { row, column }
}
