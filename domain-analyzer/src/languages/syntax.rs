//! A syntax node that knows its text.

use crate::model::Span;

/// Levels of nesting beyond which a function is not analysed, to keep recursion off the stack's end.
pub const MAX_SYNTAX_DEPTH: usize = 1000;

#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    node: tree_sitter::Node<'a>,
    file_text: &'a str,
}

impl<'a> Syntax<'a> {
    pub(super) fn new(node: tree_sitter::Node<'a>, file_text: &'a str) -> Self {
        Self { node, file_text }
    }

    fn wrap(self, node: tree_sitter::Node<'a>) -> Self {
        Self { node, ..self }
    }

    pub fn kind(self) -> &'a str {
        self.node.kind()
    }

    pub fn span(self) -> Span {
        self.node.byte_range().into()
    }

    pub fn text(self) -> &'a str {
        self.span().of(self.file_text)
    }

    pub fn has_error(self) -> bool {
        self.node.has_error()
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.node.child_by_field_name(name).map(|node| self.wrap(node))
    }

    /// The children under a field that repeats.
    pub fn fields(self, name: &str) -> Vec<Self> {
        let mut cursor = self.node.walk();
        self.node.children_by_field_name(name, &mut cursor).map(|node| self.wrap(node)).collect()
    }

    /// The named children, without comments.
    pub fn children(self) -> Vec<Self> {
        let mut children = self.tokens();
        children.retain(|child| child.node.is_named());
        children
    }

    /// All children, keywords and punctuation too, without comments.
    pub fn tokens(self) -> Vec<Self> {
        let mut cursor = self.node.walk();
        let children = self.node.children(&mut cursor);
        children
            .filter(|node| !node.is_extra() || node.is_error())
            .map(|it| self.wrap(it))
            .collect()
    }

    /// The first child of a kind, which may be a keyword.
    pub fn child(self, kind: &str) -> Option<Self> {
        self.tokens().into_iter().find(|child| child.kind() == kind)
    }

    /// Costs a descent from the root.
    pub fn parent(self) -> Option<Self> {
        self.node.parent().map(|node| self.wrap(node))
    }

    /// The smallest named node that holds a span.
    pub fn covering(self, span: Span) -> Self {
        let found = self.node.named_descendant_for_byte_range(span.start, span.end);
        found.map_or(self, |node| self.wrap(node))
    }

    /// Shows `visit` this node and the named nodes in it, in order and without recursion. It
    /// goes into a node only if `visit` answers true.
    pub fn walk(self, mut visit: impl FnMut(Self) -> bool) {
        self.walk_with_depth(|node, _| visit(node));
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
        let mut too_deep = false;
        self.walk_with_depth(|it, depth| {
            too_deep |= depth > MAX_SYNTAX_DEPTH;
            !too_deep && depth + it.node.descendant_count() > MAX_SYNTAX_DEPTH
        });
        too_deep
    }

    fn walk_with_depth(self, mut visit: impl FnMut(Self, usize) -> bool) {
        let (mut cursor, mut depth) = (self.node.walk(), 0);
        loop {
            let node = cursor.node();
            if node.is_named() && visit(self.wrap(node), depth) && cursor.goto_first_child() {
                depth += 1;
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                depth -= 1;
            }
        }
    }
}
