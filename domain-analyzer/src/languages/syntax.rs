//! A syntax node that knows its text.

use super::tree::{Entry, Tree};
use crate::model::Span;

/// Levels of nesting beyond which a function is not analysed, to keep recursion off the stack's end.
pub const MAX_SYNTAX_DEPTH: usize = 1000;
/// Those beyond which a parser that recurses may refuse a whole file.
pub const MAX_FILE_DEPTH: usize = 50_000;

#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    tree: &'a Tree,
    pub(super) at: usize,
    file_text: &'a str,
}

impl<'a> Syntax<'a> {
    pub(super) fn root(tree: &'a Tree, file_text: &'a str) -> Self {
        Self { tree, at: 0, file_text }
    }

    fn node(self) -> &'a Entry {
        &self.tree.nodes[self.at]
    }

    /// Where in the tree the nodes inside it end.
    fn end(self) -> usize {
        self.at + self.node().size as usize
    }

    pub(super) fn all_children(self) -> impl Iterator<Item = Self> {
        let end = self.end();
        let within = move |at: usize| (at < end).then_some(Self { at, ..self });
        std::iter::successors(within(self.at + 1), move |child| within(child.end()))
    }

    #[inline]
    pub fn kind(self) -> &'a str {
        match self.tree.names.kind(self.node()) {
            "" => self.text(),
            kind => kind,
        }
    }

    pub fn span(self) -> Span {
        self.node().span()
    }

    pub fn text(self) -> &'a str {
        self.span().of(self.file_text)
    }

    pub fn has_error(self) -> bool {
        self.node().has_error
    }

    /// The field of its parent that it is under, or else "".
    #[inline]
    pub fn role(self) -> &'a str {
        self.tree.names.field(self.node())
    }

    #[inline]
    pub fn field(self, name: &str) -> Option<Self> {
        self.all_children().find(|child| child.role() == name)
    }

    /// The children under a field that repeats.
    pub fn fields(self, name: &str) -> Vec<Self> {
        self.all_children().filter(|child| child.role() == name).collect()
    }

    /// The named children, without comments.
    pub fn children(self) -> Vec<Self> {
        self.all_children().filter(|it| it.node().is_named && !it.node().is_comment).collect()
    }

    /// All children, keywords and punctuation too, without comments.
    pub fn tokens(self) -> Vec<Self> {
        self.all_tokens().collect()
    }

    pub(super) fn all_tokens(self) -> impl Iterator<Item = Self> {
        self.all_children().filter(|child| !child.node().is_comment)
    }

    /// The words and signs of its text.
    pub(super) fn leaves(self) -> impl DoubleEndedIterator<Item = Self> {
        (self.at..self.end()).map(move |at| self.at_index(at)).filter(|it| it.is_leaf())
    }

    pub(super) fn is_named(self) -> bool {
        self.node().is_named
    }

    /// Whether a node is this one, or inside it.
    pub(super) fn holds(self, node: Self) -> bool {
        (self.at..self.end()).contains(&node.at)
    }

    pub(super) fn file(self) -> Self {
        self.at_index(0)
    }

    /// The first child of a kind, which may be a keyword.
    #[inline]
    pub fn child(self, kind: &str) -> Option<Self> {
        self.all_children().find(|child| child.kind() == kind && !child.node().is_comment)
    }

    pub(super) fn at_index(self, at: usize) -> Self {
        Self { at, ..self }
    }

    pub fn is_leaf(self) -> bool {
        self.node().size == 1
    }

    pub fn parent(self) -> Option<Self> {
        let up = self.node().up as usize;
        (up > 0).then(|| Self { at: self.at - up, ..self })
    }

    /// This node and those around it.
    pub fn outward(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |it| it.parent())
    }

    /// The last leaf that starts before an offset, or else this node.
    pub(super) fn leaf_before(self, offset: usize) -> Self {
        let inside = &self.tree.nodes[self.at + 1..self.end()];
        self.at_index(self.at + inside.partition_point(|node| node.span().start < offset))
    }

    /// The smallest named node that holds a span.
    pub fn covering(self, span: Span) -> Self {
        let holds = |it: &Self| {
            it.node().is_named && it.span().end >= span.end && it.span().end > span.start
        };
        let mut outward = self.leaf_before(span.start + 1).outward();
        outward.find(|it| it.at == self.at || holds(it)).unwrap_or(self)
    }

    /// Shows `visit` this node and the named nodes in it, in order and without recursion. It
    /// goes into a node only if `visit` answers true.
    pub fn walk(self, mut visit: impl FnMut(Self) -> bool) {
        let (mut next, end) = (self, self.end());
        while next.at < end {
            next.at = if next.node().is_named && visit(next) { next.at + 1 } else { next.end() };
        }
    }

    /// The nodes of a kind that compare with two constants or more, as a ladder or a guard does.
    pub fn with_bounds(self, kind: &str) -> Vec<Self> {
        let is_constant = |it: Self| {
            it.kind().ends_with("literal")
                || !it.text().rsplit(['.', ':']).take(1).any(|it| it.contains(char::is_lowercase))
        };
        let is_bound = |it: Self| {
            let orders =
                it.field("operator").is_some_and(|it| ["<", "<=", ">", ">="].contains(&it.kind()));
            it.kind() == "range_pattern" || (orders && it.children().into_iter().any(is_constant))
        };
        let (mut found, mut bounds) = (Vec::new(), Vec::new());
        self.walk(|node| {
            found.extend((node.kind() == kind).then_some(node));
            bounds.extend((!found.is_empty() && is_bound(node)).then(|| node.span().start));
            true
        });
        let before = |offset: usize| bounds.partition_point(|it| *it < offset);
        found.retain(|it| before(it.span().end) - before(it.span().start) >= 2);
        found
    }

    /// Check this before recursing into a node that is not part of a function, such as a constant.
    pub fn is_too_deep(self) -> bool {
        let (mut open, mut too_deep) = (Vec::new(), false);
        self.walk(|node| {
            while open.pop_if(|end| *end <= node.at).is_some() {}
            too_deep |= open.len() > MAX_SYNTAX_DEPTH;
            let may_be = open.len() + node.node().size as usize > MAX_SYNTAX_DEPTH;
            open.extend(may_be.then(|| node.end()));
            may_be && !too_deep
        });
        too_deep
    }
}
